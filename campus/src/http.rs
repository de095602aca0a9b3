//! Every outgoing request: limited in time and size, never in the clear beyond loopback, and never redirected.

use std::error::Error;
use std::pin::Pin;
use std::sync::LazyLock;
use std::time::Duration;

use openidconnect::{AsyncHttpClient, HttpRequest, HttpResponse};
use reqwest::header::{HeaderMap, RETRY_AFTER};
use reqwest::{Client, ClientBuilder, Method, RequestBuilder, redirect};
use serde::de::DeserializeOwned;
use url::{Host, Url};

pub const TIME_LIMIT: Duration = Duration::from_secs(20);
/// A platform may give a whole class in one page.
const MAX_REPLY_BYTES: usize = 32 << 20;
const MAX_EXCERPT_CHARACTERS: usize = 200;

/// Why a request came to nothing, as a sentence.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub message: String,
    pub outlook: Outlook,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outlook {
    /// The other system is down or busy, and may have said for how long.
    Unavailable(Option<Duration>),
    /// It holds something as recent, so a later request may be taken.
    Outdated,
    /// The same request will be refused again.
    Refused,
}

impl Failure {
    pub(crate) fn unavailable(message: String) -> Self {
        Self { message, outlook: Outlook::Unavailable(None) }
    }

    pub(crate) fn refused(message: String) -> Self {
        Self { message, outlook: Outlook::Refused }
    }
}

/// The start of another system's text, on one line.
pub fn excerpt(text: &str) -> String {
    let words = text.split(|it: char| it.is_whitespace() || it.is_control()).filter(|it| !it.is_empty());
    let line: String =
        words.flat_map(|word| word.chars().chain([' '])).take(MAX_EXCERPT_CHARACTERS).collect();
    line.trim_end_matches([' ', '.']).into()
}

/// An error with its causes, which say more than it does.
pub(crate) fn causes(error: &(dyn Error + 'static)) -> String {
    let chain = std::iter::successors(Some(error), |&error| error.source());
    excerpt(&chain.map(ToString::to_string).collect::<Vec<_>>().join(": "))
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

/// An address to which a secret may travel.
pub fn secure_url(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text).map_err(|_| "it must be a whole address, which starts with https://")?;
    if url.scheme() != "https" && !(url.scheme() == "http" && is_loopback(&url)) {
        return Err("it must start with https://");
    }
    if !url.username().is_empty() || url.password().is_some() {
        return Err("it must hold no user name or password");
    }
    Ok(url)
}

/// `reqwest` panics without it. A second call changes nothing.
#[expect(deprecated, reason = "sqlx and async-nats use ring too; docs/threat-model.md says what it lacks")]
pub fn install_cryptography() {
    _ = rustls::crypto::ring::default_provider().install_default();
}

fn client(builder: ClientBuilder) -> Result<Client, String> {
    install_cryptography();
    let agent = concat!("Warpschool/", env!("CARGO_PKG_VERSION"));
    let builder = builder.user_agent(agent).redirect(redirect::Policy::none()).timeout(TIME_LIMIT);
    builder.build().map_err(|error| causes(&error))
}

pub(crate) fn request(method: Method, url: &str) -> Result<RequestBuilder, Failure> {
    // Made at first use, so that a host without root certificates still serves all else.
    static REMOTE: LazyLock<Result<Client, String>> = LazyLock::new(|| client(Client::builder()));
    static LOCAL: LazyLock<Result<Client, String>> = LazyLock::new(|| client(Client::builder().no_proxy()));
    let unfit = |why| Failure::refused(format!("\"{}\" is not asked: {why}.", excerpt(url)));
    let url = secure_url(url).map_err(unfit)?;
    match &**(if is_loopback(&url) { &LOCAL } else { &REMOTE }) {
        Ok(client) => Ok(client.request(method, url)),
        Err(cause) => Err(Failure::unavailable(format!("This server cannot make requests: {cause}."))),
    }
}

pub(crate) struct Reply {
    host: String,
    pub status: u16,
    pub headers: HeaderMap,
    body: Vec<u8>,
}

pub(crate) async fn send(request: RequestBuilder) -> Result<Reply, Failure> {
    let silent = |error: reqwest::Error| {
        let host = error.url().and_then(Url::host_str).unwrap_or("The other server").to_owned();
        Failure::unavailable(format!("{host} does not answer: {}.", causes(&error.without_url())))
    };
    let mut response = request.send().await.map_err(silent)?;
    let (host, mut body) = (response.url().host_str().unwrap_or_default().to_owned(), Vec::new());
    while let Some(chunk) = response.chunk().await.map_err(silent)? {
        if body.len() + chunk.len() > MAX_REPLY_BYTES {
            return Err(Failure::unavailable(format!("{host} sent more than {} MB.", MAX_REPLY_BYTES >> 20)));
        }
        body.extend_from_slice(&chunk);
    }
    Ok(Reply { host, status: response.status().as_u16(), headers: response.headers().clone(), body })
}

impl Reply {
    pub fn success(self) -> Result<Self, Failure> {
        if (200..300).contains(&self.status) {
            return Ok(self);
        }
        let text = excerpt(&String::from_utf8_lossy(&self.body));
        let says = |words| text.to_lowercase().contains(words);
        let unavailable = Outlook::Unavailable(retry_after(&self.headers));
        let outlook = match self.status {
            // Moodle's answer to an old score, and Canvas's.
            409 => Outlook::Outdated,
            400 if says("timestamp") => Outlook::Outdated,
            // Canvas throttles with this.
            403 if says("rate limit") => unavailable,
            // A redirect most often leads to a notice of maintenance.
            300..400 | 401 | 408 | 425 | 429 | 500.. => unavailable,
            _ => Outlook::Refused,
        };
        let colon = if text.is_empty() { "" } else { ": " };
        Err(Failure { message: format!("{} answered {}{colon}{text}.", self.host, self.status), outlook })
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        serde_json::from_slice(&self.body).map_err(|error| {
            Failure::unavailable(format!("The reply of {} cannot be read: {}.", self.host, causes(&error)))
        })
    }
}

/// The header holds seconds or a date.
pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    text.parse().map(Duration::from_secs).ok().or_else(|| {
        let date = jiff::fmt::rfc2822::parse(text).ok()?.timestamp();
        date.duration_since(jiff::Timestamp::now()).try_into().ok()
    })
}

/// The target of `rel="next"` in a `Link` header, just as it is written. A target may hold commas and semicolons.
pub fn next_link(header: &str) -> Option<&str> {
    let is_next = |parameter: &str| {
        parameter.split_once('=').is_some_and(|(name, value)| {
            let mut relations = value.split(['"', ',', ' ', '\t']);
            name.trim().eq_ignore_ascii_case("rel") && relations.any(|it| it.eq_ignore_ascii_case("next"))
        })
    };
    let mut links = header.split('<').skip(1).filter_map(|link| link.split_once('>'));
    links.find(|(_, parameters)| parameters.split(';').any(is_next)).map(|(target, _)| target.trim())
}

/// Carries the requests of `openidconnect`.
pub(crate) struct Adapter;

impl<'c> AsyncHttpClient<'c> for Adapter {
    type Error = Failure;
    type Future = Pin<Box<dyn Future<Output = Result<HttpResponse, Failure>> + Send + 'c>>;

    fn call(&'c self, asked: HttpRequest) -> Self::Future {
        Box::pin(async move {
            let (parts, body) = asked.into_parts();
            let asked = request(parts.method, &parts.uri.to_string())?.headers(parts.headers).body(body);
            let Reply { headers, body, .. } = send(asked).await?.success()?;
            let mut response = HttpResponse::new(body);
            *response.headers_mut() = headers;
            Ok(response)
        })
    }
}
