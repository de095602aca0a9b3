//! Calls a platform's services, with an access token for each scope.

use std::collections::HashSet;
use std::time::Duration;

use reqwest::header::{ACCEPT, LINK};
use reqwest::{Method, RequestBuilder};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{Key, Platform, Tool};
use crate::http::{self, Failure, Outlook, Reply};

/// At Canvas's 50 to a page, these are 50,000 people.
const MAX_PAGES: usize = 1000;
const MAX_ENTRIES: usize = 50_000;
const MAX_TOKEN_SECONDS: u64 = 3600;

#[derive(Clone, Copy)]
pub struct Services<'a> {
    pub tool: &'a Tool,
    pub key: &'a Key,
    pub platform: &'a Platform,
}

#[derive(Deserialize)]
struct Grant {
    access_token: String,
    #[serde(default)]
    expires_in: Value,
}

impl Services<'_> {
    fn token_name(&self, scope: &str) -> String {
        format!("{} {} {scope}", self.platform.token_url, self.platform.client_id)
    }

    pub(super) async fn access_token(&self, scope: &str) -> Result<String, Failure> {
        if let Some(token) = self.tool.access_tokens.get(&self.token_name(scope)) {
            return Ok(token);
        }
        let Platform { client_id, token_url, token_audience, .. } = self.platform;
        let audience = token_audience.as_deref().unwrap_or(token_url.as_str());
        let assertion = self.key.sign(json!({ "iss": client_id, "sub": client_id, "aud": audience }), "jti");
        let request = http::request(Method::POST, token_url.as_str())?.form(&[
            ("grant_type", "client_credentials"),
            ("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"),
            ("client_assertion", &assertion),
            ("scope", scope),
        ]);
        // No fault of whatever was to be sent, which can go once the registration is mended.
        let reply = http::send(request).await?.success().map_err(|Failure { message, outlook }| Failure {
            message: format!("The LMS gave no access token. {message}"),
            outlook: if let Outlook::Unavailable(_) = outlook { outlook } else { Outlook::Unavailable(None) },
        });
        let grant: Grant = reply?.json()?;
        let life = Duration::from_secs(grant.expires_in.as_u64().unwrap_or(60).min(MAX_TOKEN_SECONDS));
        let life = life.saturating_sub(http::TIME_LIMIT);
        Ok(self.tool.access_tokens.keep(&self.token_name(scope), grant.access_token, life))
    }

    pub(super) async fn call(
        &self,
        method: Method,
        url: &str,
        scope: &str,
        complete: impl FnOnce(RequestBuilder) -> RequestBuilder,
    ) -> Result<Reply, Failure> {
        let request = http::request(method, self.platform.allowed(url)?.as_str())?;
        let reply = http::send(complete(request.bearer_auth(self.access_token(scope).await?))).await?;
        if reply.status == 401 {
            self.tool.access_tokens.forget(&self.token_name(scope));
        }
        reply.success()
    }

    /// The entries of every page, or a failure: never a part of them.
    pub(super) async fn all_pages<Page: DeserializeOwned, Entry>(
        &self,
        first: &str,
        scope: &str,
        media_type: &str,
        entries_of: fn(Page) -> Vec<Entry>,
    ) -> Result<Vec<Entry>, Failure> {
        let (mut entries, mut read, mut url) = (Vec::new(), HashSet::new(), self.platform.allowed(first)?);
        while read.len() < MAX_PAGES && entries.len() <= MAX_ENTRIES && read.insert(url.clone()) {
            let reply =
                self.call(Method::GET, url.as_str(), scope, |it| it.header(ACCEPT, media_type)).await?;
            entries.extend(entries_of(reply.json()?));
            let links = reply.headers.get_all(LINK).iter().map(|it| String::from_utf8_lossy(it.as_bytes()));
            let links = links.collect::<Vec<_>>().join(",");
            let Some(next) = http::next_link(&links) else { return Ok(entries) };
            url =
                url.join(next).map_err(|_| Failure::refused("The LMS's next page has no address.".into()))?;
        }
        Err(Failure::refused(format!(
            "The LMS's list goes round in a circle, or has over {MAX_PAGES} pages or {MAX_ENTRIES} entries."
        )))
    }
}
