//! An exam's time, on the server's clock.

use std::time::Duration;

use js_sys::Date;
use warpschool_classroom_api::AssignmentView;

use crate::shell::*;

const HURRY_SECONDS: i64 = 300;
const TICK: Duration = Duration::from_millis(250);

/// The whole seconds until a moment of the server's, down to zero.
fn seconds_until(at: i64, server_now: i64) -> Memo<i64> {
    // The browser's clock may be wrong, so it is trusted only for how much time passes.
    let end = Date::now() + (at - server_now) as f64;
    let seconds_left = move || ((end - Date::now()) / 1000.0).ceil().max(0.0) as i64;
    let ticking = RwSignal::new(seconds_left());
    every(TICK, move || ticking.set(seconds_left()));
    Memo::new(move |_| ticking.get())
}

/// Acts once when that moment has come, unless the calling view is gone by then.
pub fn when(at: i64, server_now: i64, act: impl Fn() + 'static) {
    let left = seconds_until(at, server_now);
    Effect::new(move || _ = (left.get() == 0).then(|| untrack(&act)));
}

/// While an exam takes work, the time that is left of it.
pub fn view(assignment: &AssignmentView, closed: impl Fn() + 'static) -> Option<AnyView> {
    if assignment.started.is_none() || !assignment.phase.takes_work() {
        return None;
    }
    // Work is taken all through the closing second.
    when(assignment.closes.at + 1000, assignment.now, closed);
    let left = seconds_until(assignment.due.at, assignment.now);
    let is_short = Memo::new(move |_| left.get() <= HURRY_SECONDS);
    let reading =
        move || format!("{}:{:02}:{:02} left", left.get() / 3600, left.get() / 60 % 60, left.get() % 60);
    let view = view! {
        <span class="tag countdown" role="timer" data-tone=move || if is_short.get() { "failed" } else { "busy" }>
            {icon("timer")}{reading}
        </span>
        <span class="unseen" aria-live="assertive">{move || is_short.get().then_some("Five minutes or less are left.")}</span>
    };
    Some(view.into_any())
}
