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

/// All of an array but what a step may change.
fn frame_of(array: &ArrayView) -> ArrayView {
    ArrayView { id: array.id.clone(), name: array.name.clone(), unset_count: 0, cells: Vec::new(), ..*array }
}

fn find<'a>(scene: &'a Scene, id: &ArrayId) -> Option<&'a ArrayView> {
    scene.shared.iter().chain(&scene.buffer).find(|array| array.id == *id)
}

pub fn view(debugger: Debugger) -> AnyView {
    let title = match debugger.bench.language.get_untracked() {
        Language::Cuda => "Shared memory",
        Language::OpenCl => "Local memory",
        Language::Wgsl => "Workgroup memory",
    };
    let frames = debugger.part(|scene| scene.shared.iter().map(frame_of).collect::<Vec<_>>());
    let shared = move || {
        let arrays: Vec<_> = frames.get().iter().map(|each| array(debugger, each)).collect();
        let hint = "As it is now. This line reads the dashed elements and writes the boxed ones. Choose one to see who wrote it.";
        (!arrays.is_empty()).then(|| section(title, view! { <p class="muted">{hint}</p>{arrays} }.into_any()))
    };
    let (names, shown) = (
        debugger.part(|scene| scene.buffers.clone()),
        debugger.part(|scene| scene.buffer.as_ref().map(frame_of)),
    );
    let choice = move |name: String| {
        let is_shown = shown.read().as_ref().is_some_and(|shown| shown.name == name);
        let wanted = (!is_shown).then(|| name.clone());
        let choose = move |_| {
            let wanted = wanted.clone();
            debugger.order(|look| look.buffer = wanted);
        };
        view! { <button class="code" aria-pressed=is_shown.to_string() on:click=choose>{name}</button> }
    };
    let buffers = view! {
        <p class="muted">"As they are at the end. Open one, and choose an element to see who wrote it."</p>
        <div class="segments warps" role="group" aria-label="Buffer">{move || names.get().into_iter().map(choice).collect_view()}</div>
        {move || shown.get().map(|each| array(debugger, &each))}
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

/// `start` is the number on the page of its first cell.
fn row(name: &str, is_shared: bool, start: u32, cells: &[Cell]) -> Option<AnyView> {
    let cell = |(index, Cell { path, value, deed }): (u32, &Cell)| {
        let (class, doing) = match deed {
            None => ("", ""),
            Some(Deed::Read) => ("read", ", read on this line"),
            Some(_) => ("written", if is_shared { ", written on this line" } else { "" }),
        };
        let label = |value: Option<&str>| format!("{name}{path} = {}{doing}", value.unwrap_or("unset"));
        let shown = value.as_deref().map(short);
        let (title, label) = (label(value.as_deref()), label(shown.as_deref()));
        let class = if value.is_some() { class.to_owned() } else { format!("{class} unset") };
        let (tab, shown) = (if index == 0 { "0" } else { "-1" }, shown.unwrap_or_else(|| "?".into()));
        view! { <td class=class tabindex=tab data-cell=index title=title aria-label=label>{shown}</td> }
    };
    // Of `[2][0]`, the row is `[2]`.
    let path = cells.first()?.path.as_str();
    let heading = path.strip_suffix("[0]").filter(|row| !row.is_empty()).unwrap_or(path);
    let heading = if heading.is_empty() { name } else { heading }.to_owned();
    Some(
        view! { <tr><th scope="row">{heading}</th>{(start..).zip(cells).map(cell).collect_view()}</tr> }
            .into_any(),
    )
}

fn array(debugger: Debugger, frame: &ArrayView) -> AnyView {
    let &ArrayView { ref id, ref name, columns, length, first, page_length, cell_bytes, .. } = frame;
    let rows = (0..page_length.min(length - first)).step_by(columns as usize).map(|start| {
        let (id, name, is_shared) = (id.clone(), name.clone(), matches!(id, ArrayId::Shared(_)));
        let cells = debugger.part(move |scene| {
            let cells = find(scene, &id).into_iter().flat_map(|array| &array.cells);
            cells.skip(start as usize).take(columns as usize).cloned().collect::<Vec<_>>()
        });
        move || row(&name, is_shared, start, &cells.read())
    });
    let (rows, own) = (rows.collect_view(), id.clone());
    let unset_count = debugger.part(move |scene| find(scene, &own).map_or(0, |array| array.unset_count));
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
                <span>{move || format!("{}, {} unset.", counted(length.into(), "number"), grouped(unset_count.get().into()))}</span>
                {pages}
            </figcaption>
            <div>
                <table role="grid" aria-label=name.clone() on:click=move |event| click(&event) on:keydown=press>
                    <tbody>{rows}</tbody>
                </table>
            </div>
        </figure>
    }
    .into_any()
}
