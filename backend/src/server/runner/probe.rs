//! What this machine can do, found by trying.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::Mutex;
use warpschool_api::{Capabilities, DeviceInfo, Language};
use warpschool_sandbox::Sandbox;
use warpschool_sandbox::jail::Cancel;

use super::workshop::Workshop;
use crate::server::error::Error;

/// A missing compiler is looked for again, since `warpschool setup` may have run meanwhile.
const LACK_LASTS: Duration = Duration::from_secs(10);

/// What was found, and when.
#[derive(Default)]
pub struct Abilities(Mutex<Option<(Capabilities, Instant)>>);

impl Abilities {
    pub async fn get(&self, workshop: &Arc<Workshop>) -> Result<Capabilities, Error> {
        let mut known = self.0.lock().await;
        if let Some((found, at)) = &*known
            && (found.unavailable.is_empty() || at.elapsed() < LACK_LASTS)
        {
            return Ok(found.clone());
        }
        let workshop = workshop.clone();
        let found = tokio::task::spawn_blocking(move || probe(&workshop.sandbox)).await;
        Ok(known.insert((found.map_err(anyhow::Error::from)?, Instant::now())).0.clone())
    }

    /// None while they are being looked for.
    pub fn devices(&self) -> BTreeMap<Language, DeviceInfo> {
        self.0.try_lock().ok().and_then(|known| Some(known.as_ref()?.0.devices.clone())).unwrap_or_default()
    }
}

/// It blocks, and leaves the compilers in memory for the first student.
pub fn probe(sandbox: &Sandbox) -> Capabilities {
    let mut found = Capabilities { version: env!("CARGO_PKG_VERSION").into(), ..Capabilities::default() };
    for language in Language::ALL {
        // The tab needs nothing of the server to judge WGSL.
        if language != Language::Wgsl
            && let Err(cause) = sandbox.compile(language, "", &Cancel::default())
        {
            tracing::warn!(%language, "a language is unavailable");
            found.unavailable.insert(language, Error::from(cause).0.message);
        } else if let Ok(hardware) = sandbox.hardware(language) {
            tracing::info!(%language, device = %hardware.info(), "found a device");
            found.devices.insert(language, hardware.info().clone());
        }
    }
    found
}
