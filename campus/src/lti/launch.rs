//! The login that a platform starts, and the launch that it ends in.

use std::collections::HashMap;
use std::time::Duration;

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, AlgorithmFamily, DecodingKey, Validation};
use reqwest::Method;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::{DeepLinking, Grades, Platform, RESOURCE_PARAMETER, Role, Tool};
use crate::http::{self, Failure, excerpt};
use crate::{CLOCK_SKEW, Names, Refusal, Terms, User, is_identifier};

const KEYS_LIFE: Duration = Duration::from_secs(600);

/// A platform's request that the tool start a launch.
pub struct Login<'a> {
    pub issuer: &'a str,
    client_id: Option<&'a str>,
    deployment: Option<&'a str>,
    hint: &'a str,
    message_hint: Option<&'a str>,
}

impl<'a> Login<'a> {
    /// The error is the name of a field that is missing.
    pub fn read(fields: &'a HashMap<String, String>) -> Result<Self, &'static str> {
        let field = |name| fields.get(name).map(String::as_str).filter(|value| !value.is_empty());
        let required = |name| field(name).ok_or(name);
        let (issuer, hint, _) = (required("iss")?, required("login_hint")?, required("target_link_uri")?);
        let deployment = field("lti_deployment_id").or(field("deployment_id"));
        Ok(Self {
            issuer,
            hint,
            deployment,
            client_id: field("client_id"),
            message_hint: field("lti_message_hint"),
        })
    }

    pub fn is_from(&self, platform: &Platform) -> bool {
        platform.issuer == self.issuer && self.client_id.is_none_or(|id| id == platform.client_id)
    }

    /// This tells apart the registrations of one issuer, where the login names no client.
    pub fn names_deployment_of(&self, platform: &Platform) -> bool {
        platform.deployments.iter().any(|it| Some(it.as_str()) == self.deployment)
    }

    /// Where to send the browser.
    pub fn answer(&self, platform: &Platform, redirect: &Url, state: &str, nonce: &str) -> Url {
        let mut url = platform.authorization_url.clone();
        url.query_pairs_mut()
            .extend_pairs([
                ("scope", "openid"),
                ("response_type", "id_token"),
                ("response_mode", "form_post"),
                ("prompt", "none"),
                ("client_id", &platform.client_id),
                ("redirect_uri", redirect.as_str()),
                ("login_hint", self.hint),
                ("state", state),
                ("nonce", nonce),
            ])
            .extend_pairs(self.message_hint.map(|hint| ("lti_message_hint", hint)));
        url
    }
}

/// A course of the platform's.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Context {
    pub id: String,
    pub title: Option<String>,
}

/// A launch that has passed every check.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Launch {
    pub user: User,
    pub deployment: String,
    pub role: Option<Role>,
    pub context: Option<Context>,
    /// The key of the [`super::Resource`] that the link was made for.
    pub resource: Option<String>,
    pub grades: Option<Grades>,
    pub members_url: Option<String>,
    /// Present where the platform asks for a link.
    pub deep_linking: Option<DeepLinking>,
}

impl Tool {
    pub async fn verify(&self, platform: &Platform, token: &str, nonce: &str) -> Result<Launch, Refusal> {
        let url = platform.keys_url.as_str();
        let claims = match self.keys.get(url).map(|keys| verified_claims(platform, token, &keys)) {
            Some(verdict) if !verdict.as_ref().is_err_and(Refusal::may_be_rotation) => verdict,
            _ => verified_claims(platform, token, &self.keys.keep(url, fetch_keys(url).await?, KEYS_LIFE)),
        }?;
        if claims["nonce"] != nonce {
            return Err(Refusal::Nonce);
        }
        read(platform, &claims)
    }
}

async fn fetch_keys(url: &str) -> Result<Vec<Jwk>, Failure> {
    #[derive(Deserialize)]
    struct Set {
        keys: Vec<Value>,
    }
    let set: Set = http::send(http::request(Method::GET, url)?).await?.success()?.json()?;
    // A key of a kind that we do not know spoils no other.
    Ok(set.keys.iter().filter_map(|key| Jwk::deserialize(key).ok()).collect())
}

fn verified_claims(platform: &Platform, token: &str, keys: &[Jwk]) -> Result<Value, Refusal> {
    let header = jsonwebtoken::decode_header(token).map_err(|error| match error.kind() {
        // `none` is no algorithm to the library.
        ErrorKind::Json(cause) if cause.to_string().starts_with("unknown variant") => Refusal::Algorithm,
        _ => Refusal::malformed(error),
    })?;
    if header.alg != Algorithm::RS256 {
        return Err(Refusal::Algorithm);
    }
    let named = keys.iter().filter(|key| header.kid.is_some() && key.common.key_id == header.kid);
    let key = named
        .filter_map(|key| DecodingKey::from_jwk(key).ok())
        .find(|it| it.family() == AlgorithmFamily::Rsa);
    let mut validation = Validation::new(Algorithm::RS256);
    validation.leeway = CLOCK_SKEW;
    validation.set_required_spec_claims(&["exp", "iss", "aud"]);
    validation.set_audience(&[&platform.client_id]);
    let decoded = jsonwebtoken::decode::<Value>(token, &key.ok_or(Refusal::UnknownKey)?, &validation);
    let claims = decoded.map(|it| it.claims).map_err(|error| match error.kind() {
        ErrorKind::InvalidSignature => Refusal::Signature,
        ErrorKind::ExpiredSignature => Refusal::Expired,
        ErrorKind::InvalidAudience => Refusal::Audience,
        _ => Refusal::malformed(error),
    })?;
    if claims["iss"] != *platform.issuer {
        return Err(Refusal::Issuer);
    }
    Terms::deserialize(&claims).map_err(Refusal::malformed)?.check(&platform.client_id)?;
    Ok(claims)
}

pub(super) fn claim_name(name: &str) -> String {
    format!("https://purl.imsglobal.org/spec/{name}")
}

fn claim<T: DeserializeOwned>(claims: &Value, name: &str) -> Result<T, Refusal> {
    T::deserialize(&claims[claim_name(name)]).map_err(|error| match claims.get(claim_name(name)) {
        Some(_) => Refusal::malformed(format!("the claim {name} has {error}")),
        None => Refusal::malformed(format!("it lacks the claim {name}")),
    })
}

fn read(platform: &Platform, claims: &Value) -> Result<Launch, Refusal> {
    let within = |name: &str, field: &str| claims[claim_name(name)][field].as_str().map(String::from);
    let deployment: String = claim(claims, "lti/claim/deployment_id")?;
    if !platform.deployments.contains(&deployment) {
        return Err(Refusal::Deployment(excerpt(&deployment)));
    }
    let version: String = claim(claims, "lti/claim/version")?;
    if version != "1.3.0" {
        return Err(Refusal::Unsupported(format!("its version is {}, not 1.3.0", excerpt(&version))));
    }
    let deep_linking = match &*claim::<String>(claims, "lti/claim/message_type")? {
        "LtiResourceLinkRequest" => {
            // It must be there. The browser is never sent to it.
            claim::<String>(claims, "lti/claim/target_link_uri")?;
            let link = within("lti/claim/resource_link", "id");
            link.ok_or_else(|| Refusal::malformed("it lacks the claim lti/claim/resource_link"))?;
            None
        }
        "LtiDeepLinkingRequest" => {
            Some(claim::<DeepLinking>(claims, "lti-dl/claim/deep_linking_settings")?.checked(platform)?)
        }
        other => return Err(Refusal::Unsupported(format!("its type is {}", excerpt(other)))),
    };
    let subject = claims["sub"].as_str().filter(|it| !it.is_empty()).ok_or(Refusal::Anonymous)?;
    let context: Option<Context> = claim(claims, "lti/claim/context")?;
    if !is_identifier(subject) || context.as_ref().is_some_and(|context| !is_identifier(&context.id)) {
        return Err(Refusal::malformed("the id of its user or its course is empty, too long or no text"));
    }
    Ok(Launch {
        user: User {
            subject: subject.into(),
            name: Names::deserialize(claims).unwrap_or_default().whole(),
            email: claims["email"].as_str().filter(|_| platform.verifies_addresses).map(Into::into),
            login: None,
        },
        deployment,
        role: Role::of(&claim::<Vec<String>>(claims, "lti/claim/roles")?),
        context,
        resource: within("lti/claim/custom", RESOURCE_PARAMETER).filter(|key| is_identifier(key)),
        grades: claim(claims, "lti-ags/claim/endpoint")?,
        members_url: within("lti-nrps/claim/namesroleservice", "context_memberships_url"),
        deep_linking,
    })
}
