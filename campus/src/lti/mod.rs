//! LTI 1.3 with its three services: deep linking, names and roles, and grades.

mod deep_linking;
mod grades;
mod key;
mod launch;
mod members;
mod roles;
mod services;

use jsonwebtoken::jwk::Jwk;
use url::Url;

pub use self::deep_linking::{DeepLinking, Resource};
pub use self::grades::{Grades, LineItem, Score, scores_url};
pub use self::key::Key;
pub use self::launch::{Context, Launch, Login};
pub use self::members::Member;
pub use self::roles::Role;
pub use self::services::Services;
use crate::http::{self, Failure};
use crate::recent::Recent;

/// The custom parameter that names what a link leads to.
const RESOURCE_PARAMETER: &str = "warpschool_assignment";

/// What an administrator has registered of an LMS.
#[derive(Debug, Clone)]
pub struct Platform {
    pub issuer: String,
    pub client_id: String,
    pub deployments: Vec<String>,
    pub authorization_url: Url,
    pub token_url: Url,
    pub keys_url: Url,
    /// The `aud` of a request for an access token, where that is not the token URL.
    pub token_audience: Option<String>,
    /// Where its services are, besides the hosts of the three URLs.
    pub service_origins: Vec<Url>,
    pub verifies_addresses: bool,
}

impl Platform {
    /// An address from a claim or a header gets a token of ours only if the registration covers it.
    pub fn allowed(&self, address: &str) -> Result<Url, Failure> {
        let unfit =
            |why| Failure::refused(format!("The LMS named \"{}\", but {why}.", http::excerpt(address)));
        let url = http::secure_url(address).map_err(unfit)?;
        let own = [&self.authorization_url, &self.token_url, &self.keys_url];
        if own.into_iter().chain(&self.service_origins).any(|it| it.origin() == url.origin()) {
            return Ok(url);
        }
        Err(Failure::refused(format!(
            "The LMS named {}, which its registration does not list. An administrator of Warpschool can add it \
             to the other addresses.",
            url.origin().ascii_serialization()
        )))
    }
}

/// What has lately been fetched from the platforms.
#[derive(Default)]
pub struct Tool {
    keys: Recent<Vec<Jwk>>,
    access_tokens: Recent<String>,
}
