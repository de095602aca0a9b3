//! Connections, none of which a slow or silent client can hold for ever.

use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::{TcpListener, TcpStream};
use tokio_util::task::TaskTracker;

use super::App;
use super::router::router;

/// For a request's head to come, and for a client to take more of a reply. Proxies keep an idle connection for a
/// minute, and must be the ones who close it, or a request could be lost on its way.
const PATIENCE: Duration = Duration::from_secs(75);
/// For a request's body to come, and for a reply to be taken.
pub const PATIENCE_WHEN_STOPPING: Duration = Duration::from_secs(3);

/// The usual limit of 1,024 open files is less than a class's browsers open. Each jail has a limit of its own.
pub fn allow_many() {
    let limit = getrlimit(Resource::Nofile);
    _ = setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit });
}

/// Ends, and closes the port, when the server stops.
pub(super) async fn accept(app: Arc<App>, mut listener: TcpListener, open: TaskTracker) {
    let router = router(app.clone());
    while let Some((stream, peer)) = app.stopping.run_until_cancelled(Listener::accept(&mut listener)).await {
        open.spawn(converse(app.clone(), router.clone(), stream, peer));
    }
}

async fn converse(app: Arc<App>, router: Router, stream: TcpStream, peer: SocketAddr) {
    // Without this, a reply's last packet can wait 40 ms for an acknowledgement.
    _ = stream.set_nodelay(true);
    _ = rustix::net::sockopt::set_tcp_user_timeout(&stream, PATIENCE.as_millis() as u32);
    let (router, tasks) = (TowerToHyperService::new(router), app.tasks.clone());
    let service = service_fn(move |mut request: hyper::Request<hyper::body::Incoming>| {
        request.extensions_mut().insert(ConnectInfo(peer));
        tasks.track_future(router.call(request))
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(PATIENCE);
    let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), service));
    if app.stopping.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        _ = connection.await;
    }
}
