//! What the server does besides answering requests.

use std::sync::Arc;
use std::time::Duration;

use super::{App, database, grading};

/// A task of `app.tasks` must end once `app.stopping` is cancelled, since the stop waits for it. One of
/// `tokio::spawn` is dropped wherever it stands.
pub(super) fn start(app: &Arc<App>) {
    tokio::spawn(watch_workers(app.clone()));
    tokio::spawn(database::keep_pruning(app.clone()));
    tokio::spawn(super::campus::sign_ins::keep_pruning(app.clone()));
    super::lms::start(app);
    tokio::spawn(forget_idle_visitors(app.clone()));
    app.tasks.spawn(grading::keep_grading(app.clone()));
}

async fn watch_workers(app: Arc<App>) {
    app.runner.keep_watch().await;
}

async fn forget_idle_visitors(app: Arc<App>) {
    loop {
        tokio::time::sleep(Duration::from_secs(10)).await;
        app.rate_limits.forget_idle_visitors();
        app.passwords.forget_old_tries();
    }
}
