//! Labelled fields, each tied to a signal.

use std::cell::Cell;

use leptos::prelude::*;
use web_sys::{Event, HtmlInputElement};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ChosenFile {
    pub name: String,
    pub bytes: Vec<u8>,
}

enum Control {
    Line(RwSignal<String>),
    Lines(RwSignal<String>),
    /// Each option's value and label.
    Choice(RwSignal<String>, Vec<(String, String)>),
    Tick(RwSignal<bool>),
    File(&'static str, RwSignal<Option<ChosenFile>>),
}

pub struct Field {
    label: String,
    control: Control,
    hint: Option<String>,
    kind: &'static str,
    autocomplete: &'static str,
    range: Option<(String, String)>,
    is_required: bool,
    is_disabled: bool,
    is_code: bool,
}

fn field(label: &str, control: Control) -> Field {
    Field {
        label: label.into(),
        control,
        hint: None,
        kind: "text",
        autocomplete: "off",
        range: None,
        is_required: false,
        is_disabled: false,
        is_code: false,
    }
}

pub fn text(label: &str, value: RwSignal<String>) -> Field {
    field(label, Control::Line(value))
}

pub fn textarea(label: &str, value: RwSignal<String>) -> Field {
    field(label, Control::Lines(value))
}

pub fn select(label: &str, value: RwSignal<String>, options: Vec<(String, String)>) -> Field {
    field(label, Control::Choice(value, options))
}

/// As [`select`], for values of any type.
pub fn choice<T: Clone + PartialEq + Send + Sync + 'static>(
    label: &str,
    value: RwSignal<T>,
    options: &[(T, impl AsRef<str>)],
) -> Field {
    let values: Vec<T> = options.iter().map(|(value, _)| value.clone()).collect();
    let first = values.iter().position(|each| *each == *value.read_untracked()).unwrap_or_default();
    let place = RwSignal::new(first.to_string());
    let take = move |place: &String, _: Option<&String>, _| {
        value.set(values[place.parse().unwrap_or(first)].clone())
    };
    Effect::watch(move || place.get(), take, false);
    let option =
        |(place, (_, label)): (usize, &(T, _))| (place.to_string(), AsRef::<str>::as_ref(label).to_owned());
    select(label, place, options.iter().enumerate().map(option).collect())
}

pub fn checkbox(label: &str, value: RwSignal<bool>) -> Field {
    field(label, Control::Tick(value))
}

pub fn file(label: &str, accept: &'static str, value: RwSignal<Option<ChosenFile>>) -> Field {
    field(label, Control::File(accept, value))
}

pub fn number(label: &str, value: RwSignal<Option<f64>>) -> Field {
    let write = |number: Option<f64>| number.map(|number| number.to_string()).unwrap_or_default();
    let (typed, agreed) =
        (RwSignal::new(write(value.get_untracked())), StoredValue::new(value.get_untracked()));
    let take = move |typed: &String, _: Option<&String>, _| {
        agreed.set_value(typed.parse().ok());
        value.set(agreed.get_value());
    };
    Effect::watch(move || typed.get(), take, false);
    // The text is rewritten only when the value changes elsewhere, so that "1." can become "1.5".
    Effect::new(move || {
        if value.get() != agreed.get_value() {
            typed.set(write(value.get()));
        }
    });
    text(label, typed).kind("number")
}

/// A clock's reading, such as `2026-11-01T23:59`. The server knows the zone.
pub fn date_time(label: &str, value: RwSignal<String>) -> Field {
    let range = Some(("2000-01-01T00:00".into(), "2199-12-31T23:59".into()));
    Field { range, ..text(label, value).kind("datetime-local") }
}

pub fn fields_row(fields: Vec<AnyView>) -> AnyView {
    view! { <div class="fields-row">{fields}</div> }.into_any()
}

impl Field {
    pub fn hint(self, hint: &str) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    /// The input's `type`.
    pub fn kind(self, kind: &'static str) -> Self {
        Self { kind, ..self }
    }

    pub fn autocomplete(self, autocomplete: &'static str) -> Self {
        Self { autocomplete, ..self }
    }

    pub fn range(self, least: f64, most: f64) -> Self {
        Self { range: Some((least.to_string(), most.to_string())), ..self }
    }

    /// A number without a fraction.
    pub fn whole(self) -> Self {
        self.kind("whole")
    }

    pub fn disabled(self, is_disabled: bool) -> Self {
        Self { is_disabled, ..self }
    }

    pub fn code(self) -> Self {
        Self { is_code: true, ..self }
    }

    pub fn view(self) -> AnyView {
        thread_local! {
            static COUNT: Cell<u32> = const { Cell::new(0) };
        }
        let id = format!("field-{}", COUNT.replace(COUNT.get() + 1));
        let hint_id = self.hint.as_ref().map(|_| format!("{id}-hint"));
        let hint = self.hint.clone().map(|hint| view! { <p class="hint" id=hint_id.clone()>{hint}</p> });
        let class = if matches!(self.control, Control::Tick(_)) { "entry tick" } else { "entry" };
        let label = view! { <label for=id.clone()>{self.label.clone()}</label> };
        view! { <div class=class>{label}{self.control(id, hint_id)}{hint}</div> }.into_any()
    }

    fn control(self, id: String, hint: Option<String>) -> AnyView {
        let (required, disabled, class) =
            (self.is_required, self.is_disabled, self.is_code.then_some("code"));
        match self.control {
            Control::Line(value) => {
                let (least, most) = self.range.unzip();
                view! {
                    <input
                        id=id class=class aria-describedby=hint required=required disabled=disabled
                        type=if self.kind == "whole" { "number" } else { self.kind }
                        step=(self.kind == "number").then_some("any")
                        autocomplete=self.autocomplete min=least max=most
                        prop:value=move || value.get()
                        on:input=move |event| value.set(event_target_value(&event))
                    />
                }
                .into_any()
            }
            Control::Lines(value) => view! {
                <textarea
                    id=id class=class aria-describedby=hint required=required disabled=disabled rows="3"
                    prop:value=move || value.get()
                    on:input=move |event| value.set(event_target_value(&event))
                ></textarea>
            }
            .into_any(),
            Control::Choice(value, options) => {
                let option = |(own, label): (String, String)| {
                    view! { <option value=own.clone() prop:selected=move || *value.read() == own>{label}</option> }
                };
                view! {
                    <select
                        id=id aria-describedby=hint required=required disabled=disabled
                        on:change=move |event| value.set(event_target_value(&event))
                    >{options.into_iter().map(option).collect_view()}</select>
                }
                .into_any()
            }
            Control::Tick(value) => view! {
                <input
                    id=id type="checkbox" aria-describedby=hint required=required disabled=disabled
                    prop:checked=move || value.get()
                    on:change=move |event| value.set(event_target_checked(&event))
                />
            }
            .into_any(),
            Control::File(accept, value) => view! {
                <input
                    id=id type="file" accept=accept aria-describedby=hint required=required disabled=disabled
                    on:change=move |event| read_file(&event, value)
                />
            }
            .into_any(),
        }
    }
}

fn read_file(event: &Event, value: RwSignal<Option<ChosenFile>>) {
    value.set(None);
    let Some(file) = event_target::<HtmlInputElement>(event).files().and_then(|files| files.get(0)) else {
        return;
    };
    wasm_bindgen_futures::spawn_local(async move {
        let buffer = wasm_bindgen_futures::JsFuture::from(file.array_buffer()).await.ok();
        let bytes = buffer.map(|buffer| js_sys::Uint8Array::new(&buffer).to_vec());
        value.try_set(bytes.map(|bytes| ChosenFile { name: file.name(), bytes }));
    });
}
