//! Shared memory as it is now, and a buffer as the case leaves it. Choosing an element goes to its writer.

use leptos::ev::{Event, KeyboardEvent};
use leptos::prelude::*;
use warpschool_api::{ArrayId, ArrayView, Cell, Deed, Language, Move, Scene};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};

use super::Debugger;
use super::lanes::short;
use crate::report::section;
use crate::widgets::{counted, grouped};

pub fn view(debugger: Debugger, scene: &Scene) -> AnyView {
    let title = match debugger.bench.language.get_untracked() {
        Language::Cuda => "Shared memory",
        Language::OpenCl => "Local memory",
        Language::Wgsl => "Workgroup memory",
    };
    let shared = (!scene.shared.is_empty()).then(|| {
        let body = view! {
            <p class="muted">"As it is now. This line reads the dashed elements and writes the boxed ones. Choose one to see who wrote it."</p>
            {scene.shared.iter().map(|each| array(debugger, each)).collect_view()}
        };
        section(title, body.into_any())
    });
    let choice = |name: &String| {
        let is_shown = scene.buffer.as_ref().is_some_and(|shown| shown.name == *name);
        let wanted = (!is_shown).then(|| name.clone());
        let choose = move |_| {
            let wanted = wanted.clone();
            debugger.order(|look| look.buffer = wanted);
        };
        view! { <button class="code" aria-pressed=is_shown.to_string() on:click=choose>{name.clone()}</button> }
    };
    let buffers = view! {
        <p class="muted">"As they are at the end. Open one, and choose an element to see who wrote it."</p>
        <div class="segments warps" role="group" aria-label="Buffer">{scene.buffers.iter().map(choice).collect_view()}</div>
        {scene.buffer.as_ref().map(|each| array(debugger, each))}
    };
    view! { {shared}{section("Buffers", buffers.into_any())} }.into_any()
}

/// The cell of an event, by its number on the page.
fn cell_of(event: &Event) -> Option<(Element, u32)> {
    let cell = event.target()?.dyn_into::<Element>().ok()?;
    let index = cell.get_attribute("data-cell")?.parse().ok()?;
    Some((cell, index))
}

/// One cell is in the tab order, and the arrow keys move among them.
fn move_focus(event: &KeyboardEvent, columns: u32) -> Option<()> {
    let (cell, index) = cell_of(event)?;
    let step = match event.key().as_str() {
        "ArrowRight" => 1,
        "ArrowLeft" => -1,
        "ArrowDown" => columns as i32,
        "ArrowUp" => -(columns as i32),
        _ => return None,
    };
    event.prevent_default();
    let wanted = format!("[data-cell='{}']", index.checked_add_signed(step)?);
    cell.closest("table").ok()??.query_selector(&wanted).ok()??.unchecked_ref::<HtmlElement>().focus().ok()
}

fn array(debugger: Debugger, array: &ArrayView) -> AnyView {
    let &ArrayView { ref id, ref name, columns, length, first, page_length, cell_bytes, .. } = array;
    let cell = |index: u32, Cell { path, value, deed }: &Cell| {
        let (class, doing) = match deed {
            None => ("", ""),
            Some(Deed::Read) => ("read", ", read on this line"),
            Some(_) if matches!(id, ArrayId::Buffer(_)) => ("written", ""),
            Some(_) => ("written", ", written on this line"),
        };
        let label = |value: Option<&str>| format!("{name}{path} = {}{doing}", value.unwrap_or("unset"));
        let shown = value.as_deref().map(short);
        view! {
            <td
                class=if value.is_some() { class.to_owned() } else { format!("{class} unset") }
                tabindex=if index == 0 { "0" } else { "-1" }
                data-cell=index
                title=label(value.as_deref())
                aria-label=label(shown.as_deref())
            >{shown.clone().unwrap_or_else(|| "?".into())}</td>
        }
    };
    let row = |(row, cells): (u32, &[Cell])| {
        // Of `[2][0]`, the row is `[2]`.
        let start = &cells[0].path;
        let heading = start.strip_suffix("[0]").filter(|row| !row.is_empty()).unwrap_or(start);
        let heading = if heading.is_empty() { name } else { heading }.to_owned();
        let cells = (row * columns..).zip(cells).map(|(index, each)| cell(index, each));
        view! { <tr><th scope="row">{heading}</th>{cells.collect_view()}</tr> }
    };
    let own = id.clone();
    let ask = move |event: &Event| {
        if let Some((_, index)) = cell_of(event) {
            event.prevent_default();
            debugger.go(Move::Writer { array: own.clone(), offset: (first + index) * cell_bytes });
        }
    };
    let (click, press) = (ask.clone(), ask);
    let press = move |event: KeyboardEvent| match event.key().as_str() {
        "Enter" | " " => press(&event),
        _ => _ = move_focus(&event, columns),
    };
    let turn = |label: &'static str, to: Option<u32>| {
        let id = id.clone();
        let turn = move |_| {
            let page = to.map(|to| (id.clone(), to));
            debugger.order(|look| _ = look.pages.splice(..0, page));
        };
        view! { <button class="link" aria-disabled=to.is_none().to_string() on:click=turn>{label}</button> }
    };
    let pages = (length > page_length).then(|| {
        let last = length.min(first + page_length) - 1;
        view! {
            <span>{format!("Showing {} to {}.", grouped(first.into()), grouped(last.into()))}</span>
            {turn("Earlier", first.checked_sub(page_length))}
            {turn("Later", (last + 1 < length).then_some(last + 1))}
        }
    });
    view! {
        <figure class="array">
            <figcaption>
                <strong class="code">{name.clone()}</strong>
                <span>{format!("{}, {} unset.", counted(length.into(), "number"), grouped(array.unset_count.into()))}</span>
                {pages}
            </figcaption>
            <div>
                <table role="grid" aria-label=name.clone() on:click=move |event| click(&event) on:keydown=press>
                    <tbody>{(0..).zip(array.cells.chunks(columns as usize)).map(row).collect_view()}</tbody>
                </table>
            </div>
        </figure>
    }
    .into_any()
}
