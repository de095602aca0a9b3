//! The server's start and its stop.

use std::io::Write;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use tokio::time::{sleep, timeout};
use tokio_util::task::TaskTracker;
use tracing::{info, warn};
use warpschool_classroom_api::Link;

use super::accounts::links;
use super::connections::{self, PATIENCE_WHEN_STOPPING};
use super::{App, Settings, background, memory};
use crate::signals::Signals;

/// For the jails of work that was cut short to be ended.
const LAST_MOMENT: Duration = Duration::from_secs(1);

/// Serves until the process is interrupted or told to end.
pub fn serve(settings: &Settings) -> Result<()> {
    memory::return_large_blocks();
    connections::allow_many();
    let runtime = Runtime::new()?;
    let ended = runtime.block_on(run(settings));
    runtime.shutdown_timeout(LAST_MOMENT);
    ended
}

async fn run(settings: &Settings) -> Result<()> {
    let listen = &settings.listen;
    let listener = TcpListener::bind(listen).await;
    let listener = listener.with_context(|| format!("cannot listen on {listen} (the setting `listen`)"))?;
    let app = Arc::new(App::open(settings).await?);
    let setup = links::for_first_administrator(&app.store).await?;
    let mut signals = Signals::new()?;
    greet(&app, listener.local_addr()?, setup);
    background::start(&app);
    let open = TaskTracker::new();
    open.spawn(connections::accept(app.clone(), listener, open.clone()));

    signals.next().await;
    tokio::select! {
        () = stop(&app, &open, settings) => info!("stopped"),
        () = signals.next() => warn!("stopped at once, by a second signal"),
    }
    Ok(())
}

/// Standard output has this alone. The link is a secret, and so stays out of the log.
fn greet(app: &App, address: SocketAddr, setup: Option<Link>) {
    let site =
        app.public_url.as_ref().map_or(format!("http://{address}"), |url| url.origin().ascii_serialization());
    let offer = |Link { path, .. }| format!("To teach with it, create its administrator at {site}{path}\n");
    let greeting = format!("Warpschool is at http://{address}\n{}", setup.map(offer).unwrap_or_default());
    // In one write, so that a script which reads the first line has the second too.
    _ = std::io::stdout().write_all(greeting.as_bytes());
    info!(version = env!("CARGO_PKG_VERSION"), %address, "listening");
}

async fn stop(app: &App, connections: &TaskTracker, settings: &Settings) {
    info!("stopping once the work in hand is done; a second signal ends it at once");
    app.is_draining.store(true, Ordering::Relaxed);
    // A load balancer sends requests until it has seen that this server is not ready.
    sleep(Duration::from_secs(settings.drain_seconds.into())).await;
    app.stopping.cancel();
    app.tasks.close();
    connections.close();
    if timeout(Duration::from_secs(settings.shutdown_seconds.into()), app.tasks.wait()).await.is_err() {
        warn!(tasks = app.tasks.len(), "out of time; stored submissions will be graded later");
        return;
    }
    // All that is left is for clients to read their replies.
    _ = timeout(PATIENCE_WHEN_STOPPING, connections.wait()).await;
    _ = timeout(LAST_MOMENT, app.store.close()).await;
}
