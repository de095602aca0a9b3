//! Warpschool as a tool in an LMS, by LTI 1.3: launches, links to assignments, rosters and scores.

mod columns;
mod entrance;
mod launches;
mod outbox;
pub mod platforms;
mod reconcile;
mod roster;
mod status;

use std::sync::Arc;

use anyhow::{Context, Result};
use tokio::sync::OnceCell;
use utoipa_axum::routes;
use warpschool_campus::lti::{Key, Platform, Services, Tool};

pub use self::entrance::Entrance;
use super::App;
use super::access::{Access, Routes};
use crate::store::sql;

pub fn routes(routes: Routes) -> Routes {
    routes
        .route(Access::Anyone, routes!(launches::keys))
        .route(Access::CrossSite, routes!(launches::login, launches::posted_login))
        .route(Access::CrossSite, routes!(launches::launch))
        .route(Access::Anyone, routes!(launches::return_link))
        .route(Access::Administrator, routes!(platforms::list, platforms::register))
        .route(Access::Administrator, routes!(platforms::change, platforms::remove))
        .route(Access::Instructor, routes!(status::status, status::unlink))
        .route(Access::Instructor, routes!(status::send_again))
        .route(Access::Instructor, routes!(columns::connect))
        .route(Access::Instructor, routes!(roster::preview))
        .route(Access::Instructor, routes!(roster::import))
}

pub fn start(app: &Arc<App>) {
    tokio::spawn(columns::keep_seeking(app.clone()));
    app.tasks.spawn(reconcile::keep_reconciling(app.clone()));
    app.tasks.spawn(outbox::keep_sending(app.clone()));
}

#[derive(Default)]
pub struct Lms {
    tool: Tool,
    key: OnceCell<Key>,
}

/// The first server that needs the key makes it.
async fn key(app: &App) -> Result<&Key> {
    let load = async {
        let db = &mut app.store.db();
        let find = || sql!("SELECT value FROM settings WHERE name = 'lti-key'");
        if find().maybe::<String>(db).await?.is_none() {
            let der = tokio::task::spawn_blocking(Key::generate).await??;
            let insert = "INSERT INTO settings (name, value) VALUES ('lti-key', $1) ON CONFLICT DO NOTHING";
            sql!(insert, hex::encode(der)).run(db).await?;
        }
        Key::from_der(&hex::decode(find().one::<String>(db).await?)?).context("the LTI key is damaged")
    };
    app.lms.key.get_or_try_init(|| load).await
}

async fn services<'a>(app: &'a App, platform: &'a Platform) -> Result<Services<'a>> {
    Ok(Services { tool: &app.lms.tool, key: key(app).await?, platform })
}

pub async fn scores_waiting(app: &App) -> anyhow::Result<u32> {
    crate::store::sql!("SELECT COUNT(*) FROM lti_scores WHERE state = 'waiting'")
        .one(&mut app.store.db())
        .await
}
