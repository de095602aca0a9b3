//! Hashes passwords with Argon2id, and throttles guesses.

use std::net::IpAddr;
use std::num::NonZero;
use std::sync::Arc;

use anyhow::anyhow;
use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use tokio::sync::Semaphore;
use warpschool_api::ErrorCode;
use warpschool_classroom_api::MIN_PASSWORD_CHARACTERS;

use super::secrets;
use crate::server::error::Error;
use crate::server::visitors::spend;
use crate::store::{Db, Store, now, sql};

const MAX_PASSWORD_BYTES: usize = 1024;

pub struct Passwords {
    /// A hash takes 19 MB, and a whole class may sign in at once.
    turns: Arc<Semaphore>,
    /// This server's own, so that a flood does not reach the database.
    by_network: DefaultKeyedRateLimiter<IpAddr>,
}

impl Default for Passwords {
    fn default() -> Self {
        let [rate, burst] = [10, 1500].map(|count| NonZero::new(count).expect("neither is zero"));
        Self {
            turns: Arc::new(Semaphore::new(2)),
            by_network: RateLimiter::keyed(Quota::per_second(rate).allow_burst(burst)),
        }
    }
}

/// Allows `burst` tries at once, and then one more every so many `seconds`, on all servers together.
async fn spend_try(db: &mut Db, subject: &str, burst: i64, seconds: i64) -> Result<(), Error> {
    // What was typed as a handle may be a password.
    let (subject, now, period) = (secrets::hash(subject), now(), 1000 * seconds);
    let held = sql!("SELECT forgiven_at FROM password_tries WHERE subject = $1", subject).maybe(db).await?;
    let forgiven_at = now.max(held.unwrap_or(now)) + period;
    let wait = forgiven_at - burst * period - now;
    if wait > 0 {
        let reason = "There were too many tries at this account's password.";
        return Err(Error::later(ErrorCode::RateLimited, reason, (wait / 1000) as u32 + 1));
    }
    let save = "INSERT INTO password_tries (subject, forgiven_at) VALUES ($1, $2)
                ON CONFLICT (subject) DO UPDATE SET forgiven_at = $2";
    sql!(save, subject, forgiven_at).run(db).await?;
    Ok(())
}

impl Passwords {
    /// Counts a try at a code or a link.
    pub fn note_try(&self, network: IpAddr) -> Result<(), Error> {
        spend(&self.by_network, &network, "Your network has tried to sign in too often.")
    }

    /// Counts a try at this account's password.
    pub async fn note_guess(&self, store: &Store, account: &str, network: IpAddr) -> Result<(), Error> {
        self.note_try(network)?;
        let mut db = store.begin().await?;
        // The tight limit goes by network too, so that someone elsewhere cannot lock a student out with it.
        spend_try(&mut db, &format!("{network} {account}"), 10, 30).await?;
        spend_try(&mut db, &format!("anywhere {account}"), 50, 15).await?;
        Ok(db.commit().await?)
    }

    pub fn forget_old_tries(&self) {
        self.by_network.retain_recent();
    }

    /// Refuses a password that is not fit to be chosen.
    pub async fn hash(&self, password: String) -> Result<String, Error> {
        if password.chars().count() < MIN_PASSWORD_CHARACTERS {
            return Err(Error::bad_request(&format!(
                "A password needs at least {MIN_PASSWORD_CHARACTERS} characters."
            )));
        }
        if password.len() > MAX_PASSWORD_BYTES {
            return Err(Error::bad_request(&format!(
                "A password may have at most {MAX_PASSWORD_BYTES} bytes."
            )));
        }
        let hash = self.in_turn(move || Argon2::default().hash_password(password.as_bytes())).await?;
        Ok(hash.map_err(|error| anyhow!("cannot hash a password: {error}"))?.to_string())
    }

    /// Takes as long with no hash, so that the time does not tell who has an account.
    pub async fn matches(&self, password: String, hash: Option<String>) -> Result<bool, Error> {
        self.in_turn(move || match hash.and_then(|hash| PasswordHash::new(&hash).ok()) {
            Some(hash) => Argon2::default().verify_password(password.as_bytes(), &hash).is_ok(),
            None => {
                std::hint::black_box(Argon2::default().hash_password(password.as_bytes()).is_ok());
                false
            }
        })
        .await
    }

    async fn in_turn<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Error> {
        let turn = self.turns.clone().acquire_owned().await.map_err(anyhow::Error::from)?;
        let work = tokio::task::spawn_blocking(move || {
            let _held = turn;
            work()
        });
        Ok(work.await.map_err(anyhow::Error::from)?)
    }
}
