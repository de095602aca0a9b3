//! Who is at the far end of a request, which may have come through proxies.

use std::net::{IpAddr, SocketAddr};

use axum::http::HeaderMap;
use ipnet::IpNet;

pub struct Networks(pub Vec<IpNet>);

/// An address stands for the network of itself alone.
pub fn parse(text: &str) -> Result<IpNet, &'static str> {
    let text = text.trim();
    let network = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
    network.map_err(|_| "it must be an address or a network, such as 127.0.0.1 or 10.0.0.0/8")
}

impl Networks {
    pub fn contain(&self, address: IpAddr) -> bool {
        self.0.iter().any(|network| network.contains(&address.to_canonical()))
    }

    /// The nearest hop that is none of these proxies. Each proxy adds its own peer to `X-Forwarded-For`, so what
    /// stands before that hop is the client's own word.
    pub fn client_behind(&self, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
        let lists = headers.get_all("x-forwarded-for").iter().rev();
        let mut hops = lists.flat_map(|list| list.as_bytes().rsplit(|&byte| byte == b',')).map_while(hop);
        let mut client = peer;
        while self.contain(client)
            && let Some(next) = hops.next()
        {
            client = next;
        }
        client.to_canonical()
    }
}

/// Some proxies add the port.
fn hop(entry: &[u8]) -> Option<IpAddr> {
    let text = str::from_utf8(entry).ok()?.trim();
    text.parse().or_else(|_| text.parse::<SocketAddr>().map(|it| it.ip())).ok()
}

pub fn is_forwarded(headers: &HeaderMap) -> bool {
    ["forwarded", "x-forwarded-for", "x-forwarded-proto", "x-real-ip"]
        .iter()
        .any(|name| headers.contains_key(*name))
}
