//! The RSA key with which the tool signs.

use jsonwebtoken::errors::{ErrorKind, Result};
use jsonwebtoken::jwk::{Jwk, JwkSet, PublicKeyUse, ThumbprintHash};
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use openidconnect::Nonce;
use rsa::pkcs1::EncodeRsaPrivateKey;
use rsa::rand_core::UnwrapErr;
use serde_json::Value;

const BITS: usize = 2048;
const TOKEN_SECONDS: u64 = 300;
/// A platform whose clock is behind would take a token for one from the future.
const BACKDATED_SECONDS: u64 = 30;

pub struct Key {
    private: EncodingKey,
    public: Jwk,
}

impl Key {
    /// A new key as PKCS #1 DER. It takes a while.
    pub fn generate() -> Result<Vec<u8>> {
        let key = rsa::PrivateKey::new(&mut UnwrapErr(getrandom::SysRng), BITS);
        let der = key.and_then(|key| Ok(key.to_pkcs1_der()?));
        Ok(der.map_err(|error| ErrorKind::InvalidRsaKey(error.to_string()))?.as_bytes().to_vec())
    }

    pub fn from_der(der: &[u8]) -> Result<Self> {
        let private = EncodingKey::from_rsa_der(der);
        let mut public = Jwk::from_encoding_key(&private, Algorithm::RS256)?;
        public.common.key_id = Some(public.thumbprint(ThumbprintHash::SHA256)?);
        public.common.public_key_use = Some(PublicKeyUse::Signature);
        Ok(Self { private, public })
    }

    pub fn published(&self) -> JwkSet {
        JwkSet { keys: vec![self.public.clone()] }
    }

    /// Gives the claims their times, and a random id under the name `unique`.
    pub(super) fn sign(&self, mut claims: Value, unique: &str) -> String {
        let now = jsonwebtoken::get_current_timestamp();
        claims["iat"] = (now - BACKDATED_SECONDS).into();
        claims["exp"] = (now + TOKEN_SECONDS).into();
        claims[unique] = Nonce::new_random().secret().as_str().into();
        let header = Header { kid: self.public.common.key_id.clone(), ..Header::new(Algorithm::RS256) };
        jsonwebtoken::encode(&header, &claims, &self.private).expect("a key that was read can sign")
    }
}
