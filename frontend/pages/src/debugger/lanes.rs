//! The block's warps, and the chosen warp's lanes with their variables.

use leptos::prelude::*;
use warpschool_api::{Activity, Move, Standing, VariableView};

use super::{Debugger, own_lane};
use crate::report::section;

const WARP: u32 = warpschool_api::cost::WARP;

/// A class, which gives it a shape of its own, and its words.
fn told(activity: Activity) -> (&'static str, &'static str) {
    match activity {
        Activity::Active => ("active", "active"),
        Activity::Waiting => ("waiting", "waiting"),
        Activity::AtBarrier => ("barrier", "at a barrier"),
        Activity::NotStarted => ("unstarted", "not started"),
        Activity::Finished => ("finished", "finished"),
    }
}

fn sign(activity: Activity) -> impl IntoView {
    view! { <span class=format!("icon lane-{}", told(activity).0) aria-hidden="true"></span> }
}

fn label(name: String, Standing { activity, line }: Standing) -> String {
    format!("{name}: {}{}", told(activity).1, line.map(|line| format!(", line {line}")).unwrap_or_default())
}

/// A float with three digits, to fit a cell.
pub fn short(value: &str) -> String {
    match value.parse::<f64>() {
        Ok(number) if value.len() > 5 && value.contains(['.', 'e']) => match number.abs() {
            ..1e-2 | 1e5.. => format!("{number:.1e}"),
            size => format!("{number:.*}", (2.0 - size.log10().floor().max(-1.0)).max(0.0) as usize),
        },
        _ => value.to_owned(),
    }
}

pub fn view(debugger: Debugger) -> AnyView {
    let thread = debugger.part(|scene| scene.spot.thread);
    let (warps, lanes) =
        (debugger.part(|scene| scene.warps.clone()), debugger.part(|scene| scene.lanes.clone()));
    let activities = debugger.part(|scene| scene.lanes.iter().map(|lane| lane.activity).collect::<Vec<_>>());
    let choose = move |thread: u32| debugger.go_from(move |spot| spot.thread = thread, Move::Stay);
    let warp = move |(index, standing): (u32, Standing)| {
        let (label, is_own) = (label(format!("Warp {index}"), standing), index == thread.get() / WARP);
        view! {
            <button title=label.clone() aria-label=label aria-pressed=is_own.to_string() on:click=move |_| choose(index * WARP)>
                {sign(standing.activity)}{index}
            </button>
        }
    };
    // The thread's own field is the keyboard's way to a lane.
    let lane = move |(index, activity): (u32, Activity)| {
        let (label, own) = (label(format!("Lane {index}"), Standing { activity, line: None }), thread.get());
        let is_own = index == own % WARP;
        view! {
            <th scope="col" class:own=is_own>
                <button tabindex="-1" title=label.clone() aria-label=label on:click=move |_| choose(own / WARP * WARP + index)>
                    {sign(activity)}{index}
                </button>
            </th>
        }
    };
    let names =
        debugger.part(|scene| scene.variables.iter().map(|each| each.name.clone()).collect::<Vec<_>>());
    let variable = move |name: String| {
        let shown = debugger.part(move |scene| {
            Some((scene.variables.iter().find(|each| each.name == name)?.clone(), own_lane(scene)))
        });
        move || shown.get().map(|(variable, own)| row(&variable, &activities.read(), own))
    };
    let body = view! {
        <div class="segments warps" role="group" aria-label="Warps">{move || (0..).zip(warps.get()).map(warp).collect_view()}</div>
        <ul class="lane-groups" aria-label="Lanes">{move || groups(lanes.get())}</ul>
        <div class="lanes" role="group" tabindex="0" aria-label="Variables">
            <table>
                <thead>
                    <tr>
                        <th scope="col"><span>"Variable"</span><span>"in lane "{move || thread.get() % WARP}</span></th>
                        {move || (0..).zip(activities.get()).map(lane).collect_view()}
                    </tr>
                </thead>
                <tbody><For each=move || names.get() key=String::clone children=variable /></tbody>
            </table>
        </div>
    };
    section("Warps and lanes", body.into_any())
}

fn groups(mut lanes: Vec<Standing>) -> AnyView {
    lanes.sort_by_key(|each| (each.activity, each.line));
    let group = |group: &[Standing]| {
        let line = group[0].line.map(|line| format!(" on line {line}")).unwrap_or_default();
        view! { <li>{sign(group[0].activity)}{format!("{} {}{line}", group.len(), told(group[0].activity).1)}</li> }
    };
    lanes.chunk_by(|a, b| a == b).map(group).collect_view().into_any()
}

fn row(VariableView { name, values, has_changed }: &VariableView, lanes: &[Activity], own: usize) -> AnyView {
    let cell = |(index, (value, lane)): (usize, (&String, &Activity))| {
        let class = match lane {
            _ if index == own => "own",
            Activity::Active => "",
            _ => "muted",
        };
        view! { <td class=class title=value.clone()>{short(value)}</td> }
    };
    let cells = match values.iter().all(|value| *value == values[0]) {
        true => view! { <td class="same" colspan=values.len()><span>"the same in every lane"</span></td> }
            .into_any(),
        false => values.iter().zip(lanes).enumerate().map(cell).collect_view().into_any(),
    };
    view! {
        <tr class:changed=*has_changed>
            <th scope="row" title=has_changed.then_some("The last line changed this")>
                <span>{name.clone()}</span>" "<span>{values[own].clone()}</span>
            </th>
            {cells}
        </tr>
    }
    .into_any()
}
