//! Mounts one of the drawings in script/charts, whose code is loaded only when a page shows it.

use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;

#[wasm_bindgen(raw_module = "warpschool-host")]
extern "C" {
    type Chart;

    #[wasm_bindgen(js_name = mountChart, catch)]
    async fn mount_chart(name: &str, parent: &web_sys::HtmlElement, tell: JsValue) -> Result<Chart, JsValue>;

    #[wasm_bindgen(method)]
    fn update(this: &Chart, data: JsValue);

    #[wasm_bindgen(method)]
    fn dispose(this: &Chart);
}

pub fn json(data: &impl serde::Serialize) -> JsValue {
    serde_json::to_string(data).ok().and_then(|text| js_sys::JSON::parse(&text).ok()).unwrap_or(JsValue::NULL)
}

/// The drawing follows `data`. `on_message` hears what it tells, such as a line that the user picked.
pub fn chart(
    name: &'static str,
    data: impl Fn() -> JsValue + 'static,
    on_message: impl Fn(String) + 'static,
) -> AnyView {
    let frame = NodeRef::<Div>::new();
    let (mounted, has_failed) = (RwSignal::new_local(None::<Chart>), RwSignal::new(false));
    frame.on_load(move |frame| {
        spawn_local(async move {
            match mount_chart(name, &frame, Closure::<dyn Fn(String)>::new(on_message).into_js_value()).await
            {
                // It comes back if the view was left meanwhile.
                Ok(chart) => mounted.try_set(Some(chart)).flatten().iter().for_each(Chart::dispose),
                Err(_) => _ = has_failed.try_set(true),
            }
        });
    });
    on_cleanup(move || _ = mounted.try_update_untracked(|chart| chart.take().map(|chart| chart.dispose())));
    Effect::new(move || _ = mounted.read().as_ref().map(|chart| chart.update(data())));
    let failure =
        || view! { <p role="alert">"This drawing could not be loaded. Reload the page to try again."</p> };
    view! { <div class=format!("chart chart-{name}") node_ref=frame></div>{move || has_failed.get().then(failure)} }
        .into_any()
}
