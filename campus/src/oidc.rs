//! Signs in through an OpenID Connect provider, by the code flow with PKCE.

use std::time::{Duration, SystemTime};

use openidconnect::core::{
    CoreAuthenticationFlow, CoreClient, CoreClientAuthMethod, CoreIdToken,
    CoreJwsSigningAlgorithm as Algorithm, CoreProviderMetadata,
};
use openidconnect::{
    AuthType, AuthorizationCode, ClaimsVerificationError as Claims, ClientId, ClientSecret, CsrfToken,
    DiscoveryError, EndpointMaybeSet, EndpointNotSet, EndpointSet, IssuerUrl, Nonce, OAuth2TokenResponse,
    PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, RequestTokenError, Scope,
    SignatureVerificationError as Signature, TokenResponse,
};
use reqwest::Method;
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use crate::http::{self, Adapter, Failure};
use crate::recent::Recent;
use crate::{CLOCK_SKEW, Names, Refusal, Terms, User, is_identifier};

const DISCOVERY_LIFE: Duration = Duration::from_secs(600);

/// Those with a public key. With any other, whoever knows the client's secret could sign.
const ALGORITHMS: [Algorithm; 9] = [
    Algorithm::RsaSsaPkcs1V15Sha256,
    Algorithm::RsaSsaPkcs1V15Sha384,
    Algorithm::RsaSsaPkcs1V15Sha512,
    Algorithm::RsaSsaPssSha256,
    Algorithm::RsaSsaPssSha384,
    Algorithm::RsaSsaPssSha512,
    Algorithm::EcdsaP256Sha256,
    Algorithm::EcdsaP384Sha384,
    Algorithm::EdDsa,
];

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;

pub struct Registration {
    pub issuer: String,
    pub client_id: String,
    pub client_secret: Option<String>,
    /// The claim that holds a login, or an address, which users cannot choose for themselves.
    pub login_claim: Option<String>,
}

/// The secrets of one sign-in, from its start to the provider's answer.
pub struct Attempt<'a> {
    pub redirect: Url,
    pub nonce: &'a str,
    /// PKCE's: 43 to 128 letters and digits.
    pub verifier: &'a str,
}

/// It is first asked when someone signs in.
pub struct Provider {
    pub registration: Registration,
    discovered: Recent<CoreProviderMetadata>,
}

impl Provider {
    pub fn new(registration: Registration) -> Self {
        Self { registration, discovered: Recent::default() }
    }

    async fn client(&self, attempt: &Attempt<'_>) -> Result<Client, Failure> {
        let Registration { issuer, client_id, client_secret, .. } = &self.registration;
        let metadata = match self.discovered.get(issuer) {
            Some(metadata) => metadata,
            None => self.discovered.keep(issuer, discover(issuer).await?, DISCOVERY_LIFE),
        };
        let methods = metadata.token_endpoint_auth_methods_supported();
        let takes_basic = methods.is_none_or(|all| all.contains(&CoreClientAuthMethod::ClientSecretBasic));
        let (id, secret) = (ClientId::new(client_id.clone()), client_secret.clone().map(ClientSecret::new));
        Ok(CoreClient::from_provider_metadata(metadata, id, secret)
            .set_auth_type(if takes_basic { AuthType::BasicAuth } else { AuthType::RequestBody })
            .set_redirect_uri(RedirectUrl::from_url(attempt.redirect.clone())))
    }

    /// Where to send the browser.
    pub async fn start(&self, attempt: &Attempt<'_>, state: &str) -> Result<Url, Failure> {
        let (state, nonce) = (CsrfToken::new(state.into()), Nonce::new(attempt.nonce.into()));
        let verifier = PkceCodeVerifier::new(attempt.verifier.into());
        let client = self.client(attempt).await?;
        let request = client
            .authorize_url(CoreAuthenticationFlow::AuthorizationCode, || state, || nonce)
            .add_scopes(["email", "profile"].map(|scope| Scope::new(scope.into())))
            .set_pkce_challenge(PkceCodeChallenge::from_code_verifier_sha256(&verifier));
        Ok(request.url().0)
    }

    /// Trades the code that the browser brought back for who they are.
    pub async fn finish(&self, attempt: &Attempt<'_>, code: &str) -> Result<User, Refusal> {
        let client = self.client(attempt).await?;
        let exchange =
            client.exchange_code(AuthorizationCode::new(code.into())).map_err(Refusal::malformed)?;
        let exchange = exchange.set_pkce_verifier(PkceCodeVerifier::new(attempt.verifier.into()));
        let tokens = exchange.request_async(&Adapter).await.map_err(|error| match error {
            RequestTokenError::Request(failure) => failure.into(),
            other => Refusal::Malformed(http::causes(&other)),
        })?;
        let token = tokens.id_token().ok_or_else(|| Refusal::malformed("the provider sent no ID token"))?;
        let mut claims = match self.verify(&client, token, attempt.nonce) {
            Err(refusal) if refusal.may_be_rotation() => {
                self.discovered.forget(&self.registration.issuer);
                self.verify(&self.client(attempt).await?, token, attempt.nonce)
            }
            verdict => verdict,
        }?;
        // The code flow lets a provider keep the rest out of the token.
        let lacks = |claim: &str| claims[claim].is_null();
        let login = self.registration.login_claim.as_deref();
        // Okta's token has the address, but not the word that it is verified.
        let is_in_doubt = lacks("email_verified") && login != Some("email");
        if let Some(url) = client.user_info_url()
            && (lacks("email") || is_in_doubt || login.is_some_and(lacks))
        {
            let request = http::request(Method::GET, url)?.bearer_auth(tokens.access_token().secret());
            let mut more: serde_json::Map<_, _> = http::send(request).await?.success()?.json()?;
            if more.get("sub") != claims.get("sub") {
                return Err(Refusal::malformed("the provider's user information is of another subject"));
            }
            // An address and the word that it is verified must come from the same place.
            let has_another = more.get("email").is_some_and(Value::is_string);
            let keeps_own = !lacks("email") && (is_verified(&claims) || !has_another);
            more.retain(|name, _| !(keeps_own && name.starts_with("email")));
            let own = claims.as_object().into_iter().flatten();
            let own = own.filter(|(name, _)| keeps_own || !name.starts_with("email"));
            more.extend(own.map(|(name, value)| (name.clone(), value.clone())));
            claims = more.into();
        }
        self.user(&claims)
    }

    fn verify(&self, client: &Client, token: &CoreIdToken, nonce: &str) -> Result<Value, Refusal> {
        let verifier = client
            .id_token_verifier()
            .set_allowed_algs(ALGORITHMS)
            .set_other_audience_verifier_fn(|_| true)
            .set_time_fn(|| (SystemTime::now() - Duration::from_secs(CLOCK_SKEW)).into());
        token.claims(&verifier, &Nonce::new(nonce.into())).map_err(|error| match error {
            Claims::Expired(_) => Refusal::Expired,
            Claims::InvalidAudience(_) => Refusal::Audience,
            Claims::InvalidIssuer(_) => Refusal::Issuer,
            Claims::InvalidNonce(_) => Refusal::Nonce,
            Claims::SignatureVerification(Signature::NoMatchingKey) => Refusal::UnknownKey,
            Claims::SignatureVerification(
                Signature::NoSignature | Signature::DisallowedAlg(_) | Signature::UnsupportedAlg(_),
            ) => Refusal::Algorithm,
            Claims::SignatureVerification(_) => Refusal::Signature,
            other => Refusal::malformed(other),
        })?;
        // Verified just now. The library's own type drops the claims that it does not know.
        let claims: Value =
            jsonwebtoken::dangerous::insecure_decode_claims(token.to_string()).map_err(Refusal::malformed)?;
        Terms::deserialize(&claims).map_err(Refusal::malformed)?.check(&self.registration.client_id)?;
        Ok(claims)
    }

    fn user(&self, claims: &Value) -> Result<User, Refusal> {
        let text = |claim: &str| claims[claim].as_str().map(String::from);
        // A login may be a student number.
        let login = |claim: &str| text(claim).or_else(|| claims[claim].as_u64().map(|it| it.to_string()));
        Ok(User {
            subject: text("sub")
                .filter(|it| is_identifier(it))
                .ok_or(Refusal::malformed("`sub` is no id"))?,
            name: Names::deserialize(claims).unwrap_or_default().whole(),
            email: text("email").filter(|_| is_verified(claims)),
            login: self.registration.login_claim.as_deref().and_then(login),
        })
    }
}

fn is_verified(claims: &Value) -> bool {
    claims["email_verified"] == true || claims["email_verified"] == "true"
}

async fn discover(issuer: &str) -> Result<CoreProviderMetadata, Failure> {
    let url = IssuerUrl::new(issuer.into()).map_err(|error| Failure::refused(error.to_string()))?;
    CoreProviderMetadata::discover_async(url, &Adapter).await.map_err(|error| match error {
        DiscoveryError::Request(failure) => failure,
        other => {
            Failure::refused(format!("The provider's configuration is unfit: {}.", http::causes(&other)))
        }
    })
}
