//! The exercise as students will read it, after each save.

use warpschool_api::ExerciseView;

use super::desk::Desk;
use super::entry_tags;
use crate::shell::*;

pub fn view(desk: Desk) -> AnyView {
    let latest = Memo::new(move |last: Option<&Option<ExerciseView>>| {
        desk.draft.read().preview.clone().or_else(|| last.cloned().flatten())
    });
    let is_behind = Memo::new(move |_| desk.draft.read().preview.is_none());
    let warning = move || {
        is_behind
            .get()
            .then(|| notice(Tone::Warning, "The preview waits until the problem below the editor is mended."))
    };
    (warning, move || latest.get().map(exercise)).into_any()
}

fn exercise(view: ExerciseView) -> AnyView {
    let section =
        |heading: String, body: AnyView| view! { <section><h3>{heading}</h3>{body}</section> }.into_any();
    let mut parts = vec![
        view! { <h2 class="preview-title">{view.entry.title.clone()}</h2> }.into_any(),
        group("tags", entry_tags(&view.entry)),
        rich_text(view.statement_html),
    ];
    for (language, starter) in view.starters {
        parts.push(section(
            format!("Starter in {language}"),
            view! { <pre class="output" tabindex="0">{starter}</pre> }.into_any(),
        ));
    }
    parts.extend(
        (1..).zip(view.hints_html).map(|(number, html)| section(format!("Hint {number}"), rich_text(html))),
    );
    parts.extend(view.explanation_html.map(|html| section("After passing".into(), rich_text(html))));
    group("stack", parts)
}
