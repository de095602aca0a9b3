//! What a campus speaks: the client's side of OpenID Connect, and the tool's side of LTI 1.3.
//!
//! Nothing here is stored. The caller keeps states and nonces, and sees that each is used once.

pub mod http;
pub mod lti;
pub mod oidc;
mod recent;
mod refusal;

pub use self::refusal::Refusal;

/// How far another system's clock may be from ours, in seconds.
const CLOCK_SKEW: u64 = 60;

/// Who a provider or a platform says that someone is.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct User {
    /// The issuer's lasting id for them.
    pub subject: String,
    pub name: Option<String>,
    /// These two are absent unless the issuer is trusted to have checked them.
    pub email: Option<String>,
    pub login: Option<String>,
}

/// The claims that name a person, which both protocols share.
#[derive(Debug, Default, serde::Deserialize)]
struct Names {
    name: Option<String>,
    given_name: Option<String>,
    family_name: Option<String>,
}

impl Names {
    fn whole(self) -> Option<String> {
        let parts = [self.given_name, self.family_name].into_iter().flatten().collect::<Vec<_>>().join(" ");
        self.name.into_iter().chain([parts]).find(|name| !name.trim().is_empty())
    }
}

/// Both protocols allow an id 255 characters.
fn is_identifier(text: &str) -> bool {
    (1..=255).contains(&text.len()) && !text.contains(char::is_control)
}

/// The times and audiences of a token whose signature is right.
#[derive(serde::Deserialize)]
struct Terms {
    iat: f64,
    nbf: Option<f64>,
    aud: serde_json::Value,
    azp: Option<String>,
}

impl Terms {
    /// What `jsonwebtoken` and `openidconnect` leave to their callers.
    fn check(&self, client_id: &str) -> Result<(), Refusal> {
        let latest = (jsonwebtoken::get_current_timestamp() + CLOCK_SKEW) as f64;
        if self.iat > latest || self.nbf.is_some_and(|start| start > latest) {
            return Err(Refusal::NotYetValid);
        }
        let has_several = self.aud.as_array().is_some_and(|audiences| audiences.len() > 1);
        let is_ours = self.azp.as_ref().map_or(!has_several, |party| party == client_id);
        is_ours.then_some(()).ok_or(Refusal::Audience)
    }
}
