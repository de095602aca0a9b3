//! The connection to NATS.

use std::path::PathBuf;
use std::time::Duration;

use async_nats::connection::State;
use async_nats::{Client, ConnectOptions, Event, jetstream};
use futures_util::StreamExt;
use percent_encoding::percent_decode_str;
use url::{Host, Url};

/// How long a request waits for its reply.
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(clap::Args, Clone, Default)]
#[group(id = "nats")]
pub struct Settings {
    /// The NATS server that carries jobs to workers: nats://USER:PASSWORD@HOST:PORT, or tls://…
    #[arg(long, value_name = "URL", hide_env_values = true)]
    pub nats_url: Option<String>,
    /// A NATS credentials file, in place of a user in the URL
    #[arg(long, value_name = "FILE")]
    pub nats_credentials: Option<PathBuf>,
    /// The certificate, in PEM, of the authority that signed the NATS server's [default: the system's]
    #[arg(long, value_name = "FILE")]
    pub nats_ca: Option<PathBuf>,
}

/// No message holds a password.
#[derive(Debug, thiserror::Error)]
pub enum LinkError {
    #[error("`nats-url` is not set: give it as nats://USER:PASSWORD@HOST:PORT")]
    Unset,
    #[error("`nats-url` must look like nats://USER:PASSWORD@HOST:PORT or tls://USER:PASSWORD@HOST:PORT")]
    Malformed,
    #[error("cannot read `nats-credentials`: {0}")]
    Credentials(std::io::Error),
    #[error("cannot connect to `nats-url` at {address}: {cause}")]
    Refused { address: String, cause: async_nats::ConnectError },
    #[error(
        "the NATS server of `nats-url` lets anyone in, who could then forge grades: give it users, as \
         deploy/nats.conf does"
    )]
    Open,
    #[error("cannot use JetStream at `nats-url` (is it enabled, and is this the servers' user?): {0}")]
    JetStream(String),
}

/// It connects again by itself, for as long as it takes.
#[derive(Clone)]
pub struct Link {
    pub(crate) client: Client,
    pub(crate) jetstream: jetstream::Context,
}

impl Settings {
    pub fn is_set(&self) -> bool {
        self.nats_url.is_some()
    }

    async fn options(&self, url: &Url) -> Result<ConnectOptions, LinkError> {
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let mut options = match (url.username(), url.password()) {
            ("", None) => ConnectOptions::new(),
            (token, None) => ConnectOptions::with_token(decoded(token)),
            (user, Some(password)) => {
                ConnectOptions::with_user_and_password(decoded(user), decoded(password))
            }
        };
        if let Some(file) = &self.nats_credentials {
            options = options.credentials_file(file).await.map_err(LinkError::Credentials)?;
        }
        Ok(match &self.nats_ca {
            Some(file) => options.add_root_certificates(file.clone()).require_tls(true),
            None => options,
        })
    }
}

impl Link {
    pub async fn for_server(settings: &Settings) -> Result<Self, LinkError> {
        Self::open(settings, "server").await
    }

    pub async fn for_worker(settings: &Settings) -> Result<Self, LinkError> {
        Self::open(settings, "worker").await
    }

    /// Each role has its own inboxes, so that NATS can keep workers from reading the servers'.
    async fn open(settings: &Settings, role: &str) -> Result<Self, LinkError> {
        let url = Url::parse(settings.nats_url.as_ref().ok_or(LinkError::Unset)?.trim()).ok();
        let url = url.filter(|url| ["nats", "tls"].contains(&url.scheme())).ok_or(LinkError::Malformed)?;
        let host = url.host_str().ok_or(LinkError::Malformed)?;
        let address = format!("{}://{host}:{}", url.scheme(), url.port().unwrap_or(4222));
        let options = settings.options(&url).await?.name(format!("warpschool {role}"));
        let options = options
            .custom_inbox_prefix(format!("_INBOX.{role}"))
            .request_timeout(Some(PATIENCE))
            .ping_interval(Duration::from_secs(5))
            .reconnect_delay_callback(|tries| {
                Duration::from_millis(100 * tries.saturating_sub(1).min(10) as u64)
            })
            .event_callback(async |event| log(&event));
        let client =
            options.connect(&address).await.map_err(|cause| LinkError::Refused { address, cause })?;
        if !client.server_info().auth_required && !is_loopback(host) {
            return Err(LinkError::Open);
        }
        let mut jetstream = jetstream::new(client.clone());
        jetstream.set_timeout(PATIENCE);
        Ok(Self { client, jetstream })
    }

    /// It changes nothing.
    pub async fn check_jetstream(&self) -> Result<(), LinkError> {
        let first = self.jetstream.stream_names().next().await.transpose();
        first.map(drop).map_err(|cause| LinkError::JetStream(cause.to_string()))
    }

    pub fn is_connected(&self) -> bool {
        self.client.connection_state() == State::Connected
    }

    /// The most bytes of a job or a result that one message takes, beside its headers.
    pub(crate) fn piece_bytes(&self) -> usize {
        (self.client.max_payload() / 2).clamp(1, 512 << 10)
    }
}

fn is_loopback(host: &str) -> bool {
    match Host::parse(host) {
        Ok(Host::Domain(name)) => name == "localhost",
        Ok(Host::Ipv4(address)) => address.is_loopback(),
        Ok(Host::Ipv6(address)) => address.is_loopback(),
        Err(_) => false,
    }
}

fn log(event: &Event) {
    match event {
        Event::Connected => tracing::info!("connected to NATS"),
        // One comes for each try to connect again.
        Event::ClientError(cause) => tracing::debug!(%cause, "cannot reach NATS"),
        _ => tracing::warn!(%event, "trouble with NATS"),
    }
}
