//! A picture of which elements are wrong. Each state has its own shape as well as its own colour.

use std::fmt::Write;

use leptos::prelude::*;
use warpschool_api::{ElementState, Mismatch};
use web_sys::{Element, MouseEvent, PointerEvent};

use super::WriterFinder;
use crate::widgets::grouped;

/// A cell's side in the drawing's units.
const CELL: usize = 10;

/// A click gives `on_pick` the index of the first element in a cell.
pub fn view(mismatch: &Mismatch, on_pick: Option<WriterFinder>) -> AnyView {
    let states: Vec<_> = mismatch.map.states().collect();
    // A flat buffer wraps at a whole number of warps.
    let columns = match (mismatch.map.rows, mismatch.map.columns as usize) {
        (1, columns @ ..=256) => columns.min(32),
        (1, ..=2048) => 64,
        (1, _) => 128,
        (_, columns) => columns,
    }
    .max(1);
    let rows = states.len().div_ceil(columns);
    let counts = [
        (ElementState::Right, mismatch.elements().saturating_sub(mismatch.wrong)),
        (ElementState::Wrong, mismatch.wrong.saturating_sub(mismatch.never_written)),
        (ElementState::NeverWritten, mismatch.never_written),
    ]
    .map(|(state, count)| (state, format!("{} {}", grouped(count), word(state))));
    let label =
        format!("Elements of {}: {}", mismatch.buffer, counts.clone().map(|(_, text)| text).join(", "));
    let legend = counts.map(|(state, text)| view! { <span>{drawing(&[state], 1)}{text}</span> });
    let picture = drawing(&states, columns);
    let cell_pixels = (640 / columns).min(320 / rows.max(1)).clamp(4, 16);

    let pointed = RwSignal::new(String::new());
    let cell_at = move |event: &MouseEvent| {
        let bounds = event_target::<Element>(event).get_bounding_client_rect();
        let column = (f64::from(event.client_x()) - bounds.left()) / bounds.width() * columns as f64;
        let row = (f64::from(event.client_y()) - bounds.top()) / bounds.height() * rows as f64;
        row as usize * columns + (column as usize).min(columns - 1)
    };
    let (is_pickable, picked, cells) = (on_pick.is_some(), mismatch.clone(), states.len());
    let pick = move |event: MouseEvent| {
        if let (Some(on_pick), cell) = (&on_pick, cell_at(&event))
            && cell < cells
        {
            on_pick(first_in(&picked, cell as u64));
        }
    };
    let mismatch = mismatch.clone();
    let point = move |event: PointerEvent| {
        let cell = cell_at(&event);
        let text =
            states.get(cell).map(|&state| format!("{}: {}", covered(&mismatch, cell as u64), word(state)));
        pointed.set(text.unwrap_or_default());
    };
    view! {
        <figure class="element-map">
            <div
                role="img"
                aria-label=label
                style=format!("max-width: {}px", columns * cell_pixels)
                class:pickable=is_pickable
                on:click=pick
                on:pointermove=point
                on:pointerleave=move |_| pointed.set(String::new())
            >
                {picture}
            </div>
            <figcaption>{legend}<span class="code">{pointed}</span></figcaption>
        </figure>
    }
    .into_any()
}

fn word(state: ElementState) -> &'static str {
    match state {
        ElementState::Right => "right",
        ElementState::Wrong => "wrong",
        ElementState::NeverWritten => "never written",
    }
}

fn first_in(mismatch: &Mismatch, cell: u64) -> u64 {
    let (columns, [rows_each, columns_each]) =
        (u64::from(mismatch.map.columns.max(1)), mismatch.map.cell_shape.map(u64::from));
    cell / columns * rows_each * mismatch.shape.last().copied().unwrap_or(1) + cell % columns * columns_each
}

/// Names the elements under a cell.
fn covered(mismatch: &Mismatch, cell: u64) -> String {
    let width = mismatch.shape.last().copied().unwrap_or(1).max(1);
    let range = |index: u64, size: u32, length: u64| {
        let first = index * u64::from(size);
        let last = (first + u64::from(size)).min(length).saturating_sub(1);
        if last > first { format!("{first}…{last}") } else { first.to_string() }
    };
    let (columns, [cell_rows, cell_columns]) =
        (u64::from(mismatch.map.columns.max(1)), mismatch.map.cell_shape);
    let column = range(cell % columns, cell_columns, width);
    match mismatch.shape.len() {
        1 => format!("{}[{column}]", mismatch.buffer),
        _ => {
            format!("row {}, column {column}", range(cell / columns, cell_rows, mismatch.elements() / width))
        }
    }
}

/// One path for each state, however many cells there are.
fn drawing(states: &[ElementState], columns: usize) -> AnyView {
    let outline = |wanted: ElementState, shape: &str| {
        let cells = states.iter().enumerate().filter(|&(_, &state)| state == wanted);
        cells.fold(String::new(), |mut path, (cell, _)| {
            _ = write!(path, "M{} {}{shape}", cell % columns * CELL, cell / columns * CELL);
            path
        })
    };
    let square = "m.5 .5h9v9h-9z";
    view! {
        <svg viewBox=format!("0 0 {} {}", columns * CELL, states.len().div_ceil(columns) * CELL) aria-hidden="true">
            <path class="right" d=outline(ElementState::Right, square) />
            <path class="wrong" d=outline(ElementState::Wrong, square) />
            <path class="cross" d=outline(ElementState::Wrong, "m3 3l4 4m0-4l-4 4") />
            <path class="never-written" d=outline(ElementState::NeverWritten, "m1.5 1.5h7v7h-7z") />
        </svg>
    }
    .into_any()
}
