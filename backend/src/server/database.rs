//! Looks after the installation's database.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use warpschool_classroom_api::Link;

use super::App;
use super::accounts::{self, links};
use crate::store::{Location, Store};

const PRUNING_PERIOD: Duration = Duration::from_secs(10 * 60);

/// Never ends.
pub(super) async fn keep_pruning(app: Arc<App>) {
    loop {
        match app.store.prune().await {
            Ok(0) => {}
            Ok(rows) => tracing::info!(rows, "pruned the database"),
            Err(cause) => tracing::warn!(cause = format!("{cause:#}"), "cannot prune the database"),
        }
        tokio::time::sleep(PRUNING_PERIOD).await;
    }
}

/// A link that sets an account's password, for whoever can read the database anyway.
#[tokio::main]
pub async fn reset_link(location: &Location, handle: &str) -> Result<Link> {
    location.expect_installation().await?;
    let db = &mut Store::open(location).await?.db();
    let account = accounts::by_handle(db, handle).await?;
    links::issue(db, &account.with_context(|| format!("{handle} has no account"))?, None).await
}
