//! What this machine can do, found once by trying.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use warpschool_api::{Capabilities, Language};
use warpschool_sandbox::Sandbox;
use warpschool_sandbox::jail::Cancel;

use super::App;
use super::error::Error;

/// What this server can do
#[utoipa::path(get, path = "/api/capabilities", responses((status = 200, body = Capabilities)))]
pub async fn capabilities(State(app): State<Arc<App>>) -> Result<Json<Capabilities>, Error> {
    let prober = app.clone();
    let found =
        app.capabilities.get_or_try_init(|| tokio::task::spawn_blocking(move || probe(&prober.sandbox)));
    Ok(Json(found.await.map_err(anyhow::Error::from)?.clone()))
}

/// Tells the operator at the start, and so has the compilers in memory before the first student comes.
pub async fn announce(app: Arc<App>) {
    let Ok(Json(found)) = capabilities(State(app)).await else { return };
    for language in found.unavailable.keys() {
        anstream::eprintln!("warning: {language} is unavailable");
    }
    for (language, device) in found.devices {
        anstream::eprintln!("{language} can also run on {device}");
    }
}

fn probe(sandbox: &Sandbox) -> Capabilities {
    let mut found = Capabilities { version: env!("CARGO_PKG_VERSION").into(), ..Capabilities::default() };
    for language in Language::ALL {
        // The tab needs nothing of the server to judge WGSL.
        if language != Language::Wgsl
            && let Err(cause) = sandbox.compile(language, "", &Cancel::default())
        {
            found.unavailable.insert(language, Error::from(cause).0.message);
        } else if let Ok(hardware) = sandbox.hardware(language) {
            found.devices.insert(language, hardware.info().clone());
        }
    }
    found
}
