//! Reads `--database-url`. No message quotes it, since any part of a mistyped one may be the password.

use anyhow::{Context, Result, ensure};
use sqlx::ConnectOptions;
use sqlx::postgres::PgConnectOptions;
use url::Url;

/// The driver ignores others, so that a misspelt `sslmode` would send the password in the clear.
const PARAMETERS: [&str; 12] = [
    "sslmode",
    "sslrootcert",
    "sslcert",
    "sslkey",
    "host",
    "hostaddr",
    "port",
    "dbname",
    "user",
    "password",
    "application_name",
    "options",
];

pub(in crate::store) fn parse(text: &str) -> Result<PgConnectOptions> {
    let form = "--database-url takes postgres://USER:PASSWORD@HOST:PORT/DATABASE, with any / ? # or @ in a name or \
                a password written as %2F %3F %23 %40";
    let url = Url::parse(text.trim()).context(form)?;
    let has_stray_sign = url.path().contains('@') || url.query().is_some_and(|query| query.contains('@'));
    let is_postgres = ["postgres", "postgresql"].contains(&url.scheme()) && url.has_authority();
    ensure!(is_postgres && !has_stray_sign && url.fragment().is_none(), form);
    ensure!(
        url.query_pairs().all(|(name, _)| PARAMETERS.contains(&&*name)),
        "--database-url has an unknown parameter. It takes {}",
        PARAMETERS.join(", ")
    );
    let options = PgConnectOptions::from_url(&url).ok().context(
        "--database-url has a bad sslmode, port or hostaddr. sslmode is disable, prefer, require, verify-ca or \
         verify-full",
    )?;
    Ok(match options.get_application_name() {
        Some(_) => options,
        None => options.application_name("warpschool"),
    })
}
