//! Places the kernel under a modelled machine's roof.

use std::sync::Arc;

use leptos::prelude::*;
use serde::Serialize;
use warpschool_api::cost::Machine;
use warpschool_api::{Preset, RooflinePoint};

use super::Run;
use crate::chart::{chart, json};
use crate::report::{rounded, section};

#[derive(Serialize)]
struct Drawing {
    peak: f64,
    bandwidth: f64,
    now: Option<RooflinePoint>,
    before: Option<RooflinePoint>,
}

fn verdict(machine: &Machine, RooflinePoint { intensity, ceiling, rate }: RooflinePoint) -> String {
    let ridge = machine.peak_gflops() / machine.memory_rate;
    let limit = match intensity < ridge {
        true => format!("Below {ridge:.0}, memory sets the roof, and only moving fewer bytes raises it"),
        false => format!("Above {ridge:.0}, arithmetic sets the roof"),
    };
    format!(
        "Your code does {} flops for each byte of global memory that it moves. {limit}: {} GFLOP/s. Modelled for {} \
         that it fills, with no cache, it reaches {:.0}% of that.",
        rounded(intensity),
        rounded(ceiling.round()),
        machine.name,
        100.0 * rate / ceiling,
    )
}

pub fn view(run: Arc<Run>, before: Option<Arc<Run>>) -> AnyView {
    let preset = RwSignal::new(Preset::default());
    let machine = move || Machine::of(preset.get());
    let now = Memo::new(move |_| run.profile.roofline(machine()));
    if now.get_untracked().is_none() {
        let text = "A roofline sets floating-point operations against bytes of global memory, and this run lacks one of the two.";
        return section("Roofline", view! { <p class="muted">{text}</p> }.into_any());
    }
    let data = move || {
        let (machine, now) = (machine(), now.get());
        let before = before
            .as_ref()
            .and_then(|before| before.profile.roofline(machine))
            .filter(|&point| Some(point) != now);
        json(&Drawing { peak: machine.peak_gflops(), bandwidth: machine.memory_rate, now, before })
    };
    let button = |(label, choice): (&'static str, Preset)| {
        view! { <button aria-pressed=move || (preset.get() == choice).to_string() on:click=move |_| preset.set(choice)>{label}</button> }
    };
    let buttons = [("Data-centre GPU", Preset::DataCentre), ("Laptop GPU", Preset::Laptop)].map(button);
    let body = view! {
        <div class="segments" role="group" aria-label="Machine">{buttons}</div>
        <p>{move || now.get().map(|point| verdict(machine(), point))}</p>
        {chart("roofline", data, |_| {})}
    };
    section("Roofline", body.into_any())
}
