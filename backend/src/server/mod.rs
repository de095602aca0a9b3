//! The HTTP server. `warpschool_api`'s module `http` lists the routes, and [`error`] has the error policy.

mod capabilities;
mod error;
mod exercises;
mod extract;
mod jobs;
mod pages;
mod programs;
mod queue;
mod sweeps;
mod visitors;

use std::net::SocketAddr;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread;

use anyhow::{Context, Result};
use axum::http::StatusCode;
use axum::routing::{any, get};
use axum::serve::ListenerExt;
use axum::{Json, Router, middleware};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::OnceCell;
use utoipa::openapi::{Info, OpenApi, Paths};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use warpschool_api::{Capabilities, ErrorCode};
use warpschool_judge::{Content, Course};
use warpschool_sandbox::{Sandbox, toolchain};

use self::error::Error;
pub use self::pages::CONTENT_POLICY;
use self::queue::Queue;
use self::visitors::RateLimits;
use crate::embedded;
use crate::store::Store;

#[derive(clap::Args)]
pub struct Settings {
    /// The address to listen on. 0.0.0.0:8080 serves other machines too; port 0 picks a free port
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080")]
    listen: String,
    /// The folder of the database [default: warpschool/data in the user's data folder]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Compilations and runs at once [default: one for each core, and at least 2]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Compilations and runs that may wait
    #[arg(long, value_name = "N", default_value_t = 500)]
    queue: usize,
    /// Compilations and runs that one browser may ask for each minute
    #[arg(long, value_name = "N", default_value = "120")]
    runs_per_minute: NonZero<u32>,
    /// The same for one network address, which a whole class may share
    #[arg(long, value_name = "N", default_value = "3000")]
    address_runs_per_minute: NonZero<u32>,
}

/// What stored runs may take of the database, and what the compile cache may.
const TABLE_BYTES: i64 = 512 << 20;

struct App {
    course: Course,
    sandbox: Sandbox,
    store: Store,
    queue: Queue,
    rate_limits: RateLimits,
    capabilities: OnceCell<Capabilities>,
    baselines: sweeps::Baselines,
}

impl App {
    fn content(&self, id: &str) -> Result<&Content, Error> {
        self.course.get(id).ok_or_else(|| Error::not_found("There is no such exercise."))
    }
}

/// Serves until the process is interrupted or told to end.
#[tokio::main]
pub async fn serve(settings: Settings) -> Result<()> {
    let Settings { listen, data, jobs, queue, runs_per_minute, address_runs_per_minute } = settings;
    let listener = TcpListener::bind(&listen).await;
    let listener =
        listener.with_context(|| format!("cannot listen on {listen} (--listen takes HOST:PORT)"))?;
    let data = data.unwrap_or_else(|| toolchain::data_folder().join("data"));
    let store = Store::open(&data, TABLE_BYTES).await;
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let app = Arc::new(App {
        course: embedded::course()?,
        sandbox: embedded::sandbox()?,
        store: store.with_context(|| format!("cannot open the database in {}", data.display()))?,
        queue: Queue::new(jobs.map_or(cores.max(2), NonZero::get), queue),
        rate_limits: RateLimits::new(runs_per_minute, address_runs_per_minute),
        capabilities: OnceCell::new(),
        baselines: sweeps::Baselines::default(),
    });
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    anstream::println!("Warpschool is at http://{}", listener.local_addr()?);
    tokio::spawn(capabilities::announce(app.clone()));

    // Without this, a reply's last packet can wait 40 ms for an acknowledgement.
    let listener = listener.tap_io(|connection| _ = connection.set_nodelay(true));
    let service = router(app.clone()).into_make_service_with_connect_info::<SocketAddr>();
    tokio::select! {
        ended = axum::serve(listener, service) => ended?,
        () = app.rate_limits.forget_idle_visitors() => {}
        _ = interrupt.recv() => {}
        _ = terminate.recv() => {}
    }
    Ok(())
}

fn router(app: Arc<App>) -> Router {
    let document = OpenApi::new(Info::new("Warpschool", env!("CARGO_PKG_VERSION")), Paths::new());
    let (api, document) = OpenApiRouter::with_openapi(document)
        .routes(routes!(health))
        .routes(routes!(capabilities::capabilities))
        .routes(routes!(exercises::catalogue))
        .routes(routes!(exercises::chapter))
        .routes(routes!(exercises::exercise))
        .routes(routes!(jobs::compile))
        .routes(routes!(jobs::run))
        .routes(routes!(jobs::stored_run))
        .routes(routes!(programs::run_program))
        .routes(routes!(sweeps::cpu_times))
        .routes(routes!(sweeps::gpu_times))
        .split_for_parts();
    let no_route = async || Error::not_found("There is no such route. /api/openapi.json lists them.");
    let wrong_method = Error::new(ErrorCode::BadRequest, "This route does not take that method.");
    api.route("/api/openapi.json", get(Json(document)))
        .route("/api/{*rest}", any(no_route))
        .merge(pages::routes())
        .method_not_allowed_fallback((StatusCode::METHOD_NOT_ALLOWED, wrong_method))
        .layer(middleware::from_fn(visitors::greet))
        .layer(middleware::map_response(pages::add_common_headers))
        .with_state(app)
}

/// Whether the server is up
#[utoipa::path(get, path = "/healthz", responses((status = 200, body = str)))]
async fn health() -> &'static str {
    "ok"
}
