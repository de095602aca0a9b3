//! Tells visitors apart, and limits how often each may ask for work.
//!
//! A class shares one network address, so the tight limit goes by a random cookie. Anyone can make up
//! cookies, so a loose limit goes by address as well. All who send no cookie from one address are one visitor.

use std::hash::Hash;
use std::net::{IpAddr, Ipv6Addr};
use std::num::NonZero;

use axum::Extension;
use axum::extract::Request;
use axum::http::{HeaderMap, header};
use axum::middleware::Next;
use axum::response::{AppendHeaders, IntoResponse, Response};
use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use uuid::Uuid;
use warpschool_api::ErrorCode;

use super::error::Error;
use super::requests::Client;

const COOKIE: &str = "warpschool_visitor=";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Visitor {
    pub network: IpAddr,
    pub cookie: Option<Uuid>,
}

/// Adds the [`Visitor`] to the request, and gives a cookie to one who has none.
pub async fn greet(
    Extension(Client(client)): Extension<Client>,
    mut request: Request,
    next: Next,
) -> Response {
    let visitor = Visitor { network: network(client), cookie: cookie(request.headers()) };
    let needs_cookie = visitor.cookie.is_none() && request.uri().path().starts_with("/api/");
    request.extensions_mut().insert(visitor);
    let gift = || {
        AppendHeaders([(
            header::SET_COOKIE,
            format!("{COOKIE}{}; Path=/api; HttpOnly; SameSite=Lax", Uuid::new_v4()),
        )])
    };
    (needs_cookie.then(gift), next.run(request).await).into_response()
}

fn cookie(headers: &HeaderMap) -> Option<Uuid> {
    let lists = headers.get_all(header::COOKIE).iter().filter_map(|list| list.to_str().ok());
    lists.flat_map(|list| list.split(';')).find_map(|pair| pair.trim().strip_prefix(COOKIE)?.parse().ok())
}

/// One IPv6 machine can choose among all the addresses of its /64.
fn network(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

pub struct RateLimits {
    visitors: DefaultKeyedRateLimiter<Visitor>,
    networks: DefaultKeyedRateLimiter<IpAddr>,
}

impl RateLimits {
    /// Each limit is for a minute, and may be spent all at once.
    pub fn new(visitor: NonZero<u32>, network: NonZero<u32>) -> Self {
        Self {
            visitors: RateLimiter::keyed(Quota::per_minute(visitor)),
            networks: RateLimiter::keyed(Quota::per_minute(network)),
        }
    }

    pub fn spend(&self, visitor: Visitor) -> Result<(), Error> {
        // The visitor's comes first, so that one who is refused spends nothing of the class's allowance.
        spend(&self.visitors, &visitor, "You have asked for too many runs.")?;
        spend(&self.networks, &visitor.network, "Your network has asked for too many runs.")
    }

    pub fn forget_idle_visitors(&self) {
        self.visitors.retain_recent();
        self.networks.retain_recent();
    }
}

pub fn spend<K: Hash + Eq + Clone>(
    limiter: &DefaultKeyedRateLimiter<K>,
    key: &K,
    reason: &str,
) -> Result<(), Error> {
    limiter.check_key(key).map_err(|until| {
        let wait = until.wait_time_from(limiter.clock().now());
        Error::later(ErrorCode::RateLimited, reason, wait.as_secs() as u32 + 1)
    })
}
