//! Gives each request an id, a line in the log and its place in the metrics.
//!
//! A path can hold a join code and a query a token, so only the route's pattern is told.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Instant;

use axum::extract::{ConnectInfo, MatchedPath, Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use tracing::{Instrument, debug, error_span, info};

use super::accounts::secrets;
use super::{App, metrics};

/// As nginx has it: the client hung up before the reply.
const ABANDONED: u16 = 499;
const METHODS: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];
/// These would drown the rest.
const ROUTINE: [&str; 4] = ["/healthz", "/readyz", "/metrics", "/assets/{*name}"];

/// The address of whoever sent the request, behind any trusted proxies.
#[derive(Clone, Copy)]
pub struct Client(pub IpAddr);

/// Tells of the request when dropped, as it also is when the client hangs up.
struct Exchange {
    method: &'static str,
    route: Option<MatchedPath>,
    client: IpAddr,
    began: Instant,
    status: u16,
}

pub(super) async fn observe(
    State(app): State<Arc<App>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    mut request: Request,
    next: Next,
) -> Response {
    let id = hex::encode(secrets::random::<8>());
    // Of the highest level, so that an error bears the id whatever else is left out.
    let span = error_span!("request", id = id.as_str());
    let reply = async move {
        let client = app.proxies.client_behind(peer.ip(), request.headers());
        request.extensions_mut().insert(Client(client));
        let method = METHODS.into_iter().find(|it| request.method().as_str() == *it).unwrap_or("other");
        let route = request.extensions().get().cloned();
        let exchange = Exchange { method, route, client, began: Instant::now(), status: ABANDONED };
        exchange.end(next.run(request).await)
    };
    ([("x-request-id", id)], reply.instrument(span).await).into_response()
}

impl Exchange {
    fn end(mut self, response: Response) -> Response {
        self.status = response.status().as_u16();
        response
    }
}

impl Drop for Exchange {
    fn drop(&mut self) {
        let (method, route) = (self.method, self.route.as_ref().map_or("unknown", MatchedPath::as_str));
        let status = if std::thread::panicking() { 500 } else { self.status };
        let duration = self.began.elapsed();
        metrics::count_request(method, route, status, duration);
        let (duration_ms, client) = (duration.as_micros() as f64 / 1000.0, self.client);
        if ROUTINE.contains(&route) && status < 400 {
            debug!(method, route, status, duration_ms, %client, "request");
        } else {
            info!(method, route, status, duration_ms, %client, "request");
        }
    }
}
