//! The parts of a page.

use leptos::prelude::*;

use super::{icon, set_title};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Info,
    Passed,
    Warning,
    Failed,
}

impl Tone {
    /// Its `data-tone` in styles/base.css, and its icon.
    pub fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Plain => ("idle", "info"),
            Self::Info => ("busy", "info"),
            Self::Passed => ("passed", "passed"),
            Self::Warning => ("warning", "warning"),
            Self::Failed => ("failed", "failed"),
        }
    }
}

pub fn page(title: &str, buttons: Vec<AnyView>, parts: Vec<AnyView>) -> AnyView {
    page_of("page", title, buttons, parts)
}

pub fn narrow_page(title: &str, parts: Vec<AnyView>) -> AnyView {
    page_of("page narrow", title, Vec::new(), parts)
}

pub fn page_of(class: &'static str, title: &str, buttons: Vec<AnyView>, parts: Vec<AnyView>) -> AnyView {
    set_title(title);
    view! { <div class=class><header><h1>{title.to_owned()}</h1>{actions(buttons)}</header>{parts}</div> }
        .into_any()
}

pub fn card(heading: &str, parts: Vec<AnyView>) -> AnyView {
    card_with(heading, Vec::new(), parts)
}

pub fn card_with(heading: &str, buttons: Vec<AnyView>, parts: Vec<AnyView>) -> AnyView {
    view! {
        <section class="card" aria-label=heading.to_owned()>
            <header><h2>{heading.to_owned()}</h2>{actions(buttons)}</header>
            {parts}
        </section>
    }
    .into_any()
}

pub fn actions(buttons: Vec<AnyView>) -> AnyView {
    group("actions", buttons)
}

pub fn group(class: &'static str, parts: Vec<AnyView>) -> AnyView {
    view! { <div class=class>{parts}</div> }.into_any()
}

pub fn paragraph(text: &str) -> AnyView {
    view! { <p class="verbatim">{text.to_owned()}</p> }.into_any()
}

pub fn note(text: &str) -> AnyView {
    view! { <p class="muted">{text.to_owned()}</p> }.into_any()
}

pub fn notice(tone: Tone, text: &str) -> AnyView {
    notice_with(tone, text, ().into_any())
}

pub fn notice_with(tone: Tone, text: &str, action: AnyView) -> AnyView {
    let (name, picture) = tone.names();
    view! {
        <div class="notice" data-tone=name role=(tone == Tone::Failed).then_some("alert")>
            {icon(picture)}<p>{text.to_owned()}</p>{action}
        </div>
    }
    .into_any()
}

pub fn tag(tone: Tone, text: &str) -> AnyView {
    view! { <span class="tag" data-tone=tone.names().0>{text.to_owned()}</span> }.into_any()
}

pub fn link(text: &str, address: &str) -> AnyView {
    view! { <a href=address.to_owned() rel=super::app::link_relation()>{text.to_owned()}</a> }.into_any()
}

pub fn empty(heading: &str, what_next: &str) -> AnyView {
    view! { <div class="empty"><strong>{heading.to_owned()}</strong><p>{what_next.to_owned()}</p></div> }
        .into_any()
}

pub fn facts(facts: Vec<(&str, AnyView)>) -> AnyView {
    let fact =
        |(term, value): (&str, AnyView)| view! { <div><dt>{term.to_owned()}</dt><dd>{value}</dd></div> };
    view! { <dl class="facts">{facts.into_iter().map(fact).collect_view()}</dl> }.into_any()
}
