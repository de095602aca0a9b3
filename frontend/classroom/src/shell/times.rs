//! Times as people read them. script/time.ts does the work.

use std::time::Duration;

use leptos::prelude::*;
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(raw_module = "warpschool-host")]
extern "C" {
    #[wasm_bindgen(js_name = timeText)]
    fn written(time: f64, zone: &str) -> String;

    #[wasm_bindgen(js_name = clockReading)]
    fn reading(time: f64, zone: &str) -> String;
}

fn zone() -> String {
    untrack(super::course::current).map(|course| course.time_zone).unwrap_or_default()
}

/// On the course's clock, and on the reader's too where that differs. Outside a course, on the reader's.
pub fn time(time: i64) -> AnyView {
    time_as(time, &time_text(time))
}

pub fn time_text(time: i64) -> String {
    written(time as f64, &zone())
}

/// As [`time`], where the words for the course's clock are given.
pub fn time_as(time: i64, text: &str) -> AnyView {
    let local = (clock_reading(time) != reading(time as f64, ""))
        .then(|| view! { " "<small>{format!("{} your time", written(time as f64, ""))}</small> });
    view! { <span class="time">{text.to_owned()}{local}</span> }.into_any()
}

/// What the course's clock reads then, as a field takes it.
pub fn clock_reading(time: i64) -> String {
    reading(time as f64, &zone())
}

/// For as long as the calling view lives.
pub fn every(period: Duration, act: impl Fn() + 'static) {
    if let Ok(handle) = set_interval_with_handle(act, period) {
        on_cleanup(move || handle.clear());
    }
}
