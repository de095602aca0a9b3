//! The pages: the catalogue, an exercise and the playground.
#![cfg(target_arch = "wasm32")]

mod app;
mod catalogue;
mod chapter;
mod chart;
mod debugger;
mod exercise;
mod inspect;
mod lack;
mod pictures;
mod playground;
mod profile;
mod report;
mod runner;
mod scaling;
mod server;
mod timeline;
mod tools;
mod underline;
mod worker;

use warpschool_kit::{editor, split, storage, tabs, widgets};
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| leptos::logging::error!("{panic}")));
    leptos::mount::mount_to_body(app::App);
}
