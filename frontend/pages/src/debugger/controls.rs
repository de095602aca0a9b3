//! The buttons that move, and the choice of case, launch, block and thread. They outlive each scene, and so keep the focus.

use leptos::ev;
use leptos::prelude::*;
use warpschool_api::{Direction, Language, Move, Spot};

use super::Debugger;
use super::story::note;
use crate::widgets::{icon, listen};

impl Debugger {
    fn run_on(self, direction: Direction) {
        self.go(Move::Continue(direction, self.breakpoints.get_untracked()));
    }

    fn step(self, direction: Direction) {
        self.go(Move::Step(direction));
    }
}

pub fn view(debugger: Debugger) -> AnyView {
    use Direction::{Backwards, Forwards};
    listen(ev::keydown, move |event| {
        let direction = if event.shift_key() { Backwards } else { Forwards };
        match event.key().as_str() {
            "F8" => debugger.run_on(direction),
            "F10" => debugger.step(direction),
            _ => return,
        }
        event.prevent_default();
    });
    let button = |label: &'static str,
                  picture,
                  keys: &'static str,
                  act: fn(Debugger, Direction),
                  direction| {
        view! {
            <button class="button" title=keys aria-keyshortcuts=keys on:click=move |_| act(debugger, direction)>
                {icon(picture)}{label}
            </button>
        }
    };
    let editor = debugger.bench.editor;
    let is_set = move || debugger.breakpoints.read().contains(&editor.line.get());
    let scrub = move |event| {
        let time = event_target_value(&event).parse().unwrap_or(0);
        debugger.go_from(move |spot| spot.time = time, Move::Scrub);
    };
    let cases = debugger.part(|scene| scene.cases.clone());
    let shape = debugger.part(|scene| (scene.launch_count, scene.grid, scene.block));
    view! {
        <div class="debug-bar">
            <div class="actions" role="group" aria-label="Move">
                {button("Reverse", "rewind", "Shift+F8", Debugger::run_on, Backwards)}
                {button("Back", "step-back", "Shift+F10", Debugger::step, Backwards)}
                {button("Step", "step", "F10", Debugger::step, Forwards)}
                {button("Continue", "continue", "F8", Debugger::run_on, Forwards)}
                <button
                    class="button quiet"
                    title="Or click left of a line's number, or press F9 in the code"
                    aria-pressed=move || is_set().to_string()
                    on:click=move |_| editor.toggle_breakpoint(editor.line.get_untracked())
                >
                    <span class="dot" aria-hidden="true"></span>"Break on line "{editor.line}
                </button>
            </div>
            <div aria-live="polite">
                <p class="debug-status">{move || debugger.read(|scene| scene.status.clone())}</p>
                {move || debugger.read(|scene| scene.note.as_deref().map(note))}
            </div>
        </div>
        <div class="debug-where">
            {move || case_menu(debugger, cases.get())}
            {move || pickers(debugger, shape.get())}
            <label class="time">
                "Time"
                <input
                    type="range"
                    prop:max=move || debugger.read(|scene| scene.duration)
                    prop:value=move || debugger.read(|scene| scene.spot.time)
                    on:input=scrub
                    on:keydown=move |event| {
                        // One tick would only come back to the same line.
                        match event.key().as_str() {
                            "ArrowRight" | "ArrowUp" => debugger.step(Forwards),
                            "ArrowLeft" | "ArrowDown" => debugger.step(Backwards),
                            _ => return,
                        }
                        event.prevent_default();
                    }
                />
            </label>
        </div>
    }
    .into_any()
}

fn case_menu(debugger: Debugger, cases: Vec<String>) -> Option<AnyView> {
    let option = |name: &String| {
        let own = name.clone();
        view! { <option value=name.clone() prop:selected=move || debugger.read(|scene| scene.case == own)>{name.clone()}</option> }
    };
    let choose = move |event| {
        let case = event_target_value(&event);
        debugger.finding.set(None);
        debugger.order(|look| (look.case, look.from, look.to) = (case, Spot::default(), Move::Start));
    };
    let options = cases.iter().map(option).collect_view();
    (cases.len() > 1)
        .then(|| view! { <label>"Case"<select on:change=choose>{options}</select></label> }.into_any())
}

fn pickers(debugger: Debugger, (launches, grid, block): (u32, [u32; 3], [u32; 3])) -> AnyView {
    let (block_word, thread_word) = match debugger.bench.language.get() {
        Language::Cuda => ("Block", "Thread"),
        Language::OpenCl => ("Work-group", "Work-item"),
        Language::Wgsl => ("Workgroup", "Invocation"),
    };
    let kernel = move || debugger.read(|scene| scene.kernel.clone());
    view! {
        {picker(debugger, "Launch", [launches, 1, 1], |spot| &mut spot.launch, Move::Start)}
        {(launches > 1).then(|| view! { <code>{kernel}</code> })}
        {picker(debugger, block_word, grid, |spot| &mut spot.block, Move::Start)}
        {picker(debugger, thread_word, block, |spot| &mut spot.thread, Move::Stay)}
    }
    .into_any()
}

/// A field for each axis that has a choice, of a number that counts with x fastest.
fn picker(
    debugger: Debugger,
    name: &'static str,
    size: [u32; 3],
    number: fn(&mut Spot) -> &mut u32,
    then: Move,
) -> Option<AnyView> {
    let axes = size.iter().rposition(|&length| length > 1)? + 1;
    let field = |axis: usize| {
        let (stride, last) =
            (size[..axis].iter().fold(1u32, |all, &each| all.saturating_mul(each)), size[axis] - 1);
        let coordinate = move |number: u32| number / stride % (last + 1);
        let then = then.clone();
        let choose = move |event| {
            let wanted = (event_target_value(&event).parse().unwrap_or(0.0) as u32).min(last);
            let change = move |spot: &mut Spot| {
                let number = number(spot);
                *number =
                    (*number - coordinate(*number) * stride).saturating_add(wanted.saturating_mul(stride));
            };
            debugger.go_from(change, then.clone());
        };
        view! {
            <input
                class="code"
                type="number"
                min="0"
                max=last
                title=format!("0 to {last}")
                aria-label=if axes == 1 { name.to_owned() } else { format!("{name} {}", ["x", "y", "z"][axis]) }
                prop:value=move || debugger.read(|scene| coordinate(*number(&mut { scene.spot })))
                on:change=choose
            />
        }
    };
    Some(view! { <div class="picker"><span aria-hidden="true">{name}</span>{(0..axes).map(field).collect_view()}</div> }.into_any())
}
