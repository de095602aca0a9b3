//! The settings of `warpschool serve`.

use std::num::NonZero;

use ipnet::IpNet;
use url::Url;

use super::{networks, site};
use crate::{logs, store};

#[derive(clap::Args)]
pub struct Settings {
    /// The address to listen on. 0.0.0.0:8080 serves other machines too; port 0 picks a free port
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080", value_parser = host_and_port)]
    pub listen: String,
    /// The address by which users reach the server, such as https://warpschool.example.edu
    #[arg(long, value_name = "URL", value_parser = site::parse)]
    pub public_url: Option<Url>,
    /// The addresses or networks of the reverse proxies whose X-Forwarded-For is believed
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = networks::parse)]
    pub trusted_proxies: Vec<IpNet>,
    /// The addresses or networks that may read /metrics, if they come through no proxy
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = networks::parse, default_value = "127.0.0.1,::1")]
    pub metrics_from: Vec<IpNet>,
    /// Once told to stop, how long to go on serving while /readyz fails, so that a load balancer can notice
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub drain_seconds: u32,
    /// After that, how long requests and gradings in hand have to finish
    #[arg(long, value_name = "N", default_value_t = 30)]
    pub shutdown_seconds: u32,
    #[command(flatten)]
    pub location: store::Location,
    #[command(flatten)]
    pub limits: store::Limits,
    #[command(flatten)]
    pub runner: super::runner::Settings,
    /// Compilations and runs that one browser may ask for each minute
    #[arg(long, value_name = "N", default_value = "120")]
    pub runs_per_minute: NonZero<u32>,
    /// The same for one network address, which a whole class may share
    #[arg(long, value_name = "N", default_value = "3000")]
    pub address_runs_per_minute: NonZero<u32>,
    /// Compile and run code only for those who have signed in, whatever the administration page says
    #[arg(long)]
    pub no_anonymous_runs: bool,
    #[command(flatten)]
    pub campus: super::campus::Settings,
    #[command(flatten)]
    pub logs: logs::Settings,
}

/// Whether the host is this machine shows when the server listens.
fn host_and_port(text: &str) -> Result<String, &'static str> {
    let parts = text
        .rsplit_once(':')
        .filter(|(host, port)| !host.is_empty() && !host.contains('/') && port.parse::<u16>().is_ok());
    parts.map(|_| text.into()).ok_or("it must be HOST:PORT, such as 127.0.0.1:8080")
}
