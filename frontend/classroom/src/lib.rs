//! The pages of accounts, courses, authoring and grading.
#![cfg(target_arch = "wasm32")]

mod accounts;
mod courses;
mod grading;
mod routes;
pub mod shell;
mod studio;

use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(start)]
fn report_panics() {
    std::panic::set_hook(Box::new(|panic| leptos::logging::error!("{panic}")));
}

#[wasm_bindgen]
pub fn start() {
    leptos::mount::mount_to_body(shell::App);
}
