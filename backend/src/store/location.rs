//! The settings that say where the database is.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use sqlx::postgres::PgConnectOptions;
use warpschool_sandbox::toolchain;

use super::{postgres, schema, sqlite};

#[derive(Clone, Default, clap::Args)]
pub struct Location {
    /// The folder of the SQLite database [default: warpschool/data in the user's data folder]
    #[arg(long, value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// A PostgreSQL database, in place of SQLite: postgres://USER:PASSWORD@HOST:PORT/DATABASE
    #[arg(long, value_name = "URL", hide_env_values = true)]
    pub database_url: Option<String>,
}

pub(super) enum Place {
    Folder(PathBuf),
    Postgres(Box<PgConnectOptions>),
}

impl Location {
    pub fn folder(folder: &Path) -> Self {
        Self { data: Some(folder.into()), database_url: None }
    }

    pub fn postgres(url: &str) -> Self {
        Self { data: None, database_url: Some(url.into()) }
    }

    pub(super) fn data_folder(&self) -> PathBuf {
        self.data.clone().unwrap_or_else(|| toolchain::data_folder().join("data"))
    }

    pub(super) fn place(&self) -> Result<Place> {
        Ok(match &self.database_url {
            Some(url) => Place::Postgres(postgres::parse(url)?.into()),
            None => Place::Folder(self.data_folder()),
        })
    }

    /// Fails unless it holds an installation that this release can read. Like `examine`, it changes nothing.
    pub async fn expect_installation(&self) -> Result<()> {
        let version = self.place()?.version().await.with_context(|| format!("cannot open {self}"))?;
        ensure!(
            version > 0,
            "there is no installation in {self}. Give the server's --data or --database-url"
        );
        Ok(())
    }

    /// Says what a server would find there, or why it could not use it.
    pub async fn examine(&self) -> Result<String> {
        let place = self.place()?;
        let look = async {
            let version = place.version().await?;
            match &place {
                Place::Folder(folder) => sqlite::check(folder).await?,
                Place::Postgres(options) => postgres::check(&mut postgres::snapshot(options).await?).await?,
            }
            anyhow::Ok(version)
        };
        Ok(match look.await.with_context(|| format!("cannot use {self}"))? {
            0 => format!("{self} is empty, and the first start sets it up"),
            schema::LATEST => format!("{self} is up to date, at schema {}", schema::LATEST),
            older => {
                format!("{self} is at schema {older}, and the next start upgrades it to {}", schema::LATEST)
            }
        })
    }
}

impl Place {
    async fn version(&self) -> Result<i64> {
        match self {
            Self::Folder(folder) => sqlite::version(folder).await,
            Self::Postgres(options) => schema::version(&mut postgres::snapshot(options).await?).await,
        }
    }
}

/// Names the setting, and never shows the password.
impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.place() {
            Ok(Place::Folder(folder)) => {
                write!(formatter, "the SQLite database in {} (--data)", folder.display())
            }
            Ok(Place::Postgres(options)) => {
                let name = options.get_database().unwrap_or(options.get_username());
                let host = options.get_socket().map_or(options.get_host().into(), |it| it.to_string_lossy());
                write!(
                    formatter,
                    "the PostgreSQL database {name} at {host}:{} (--database-url)",
                    options.get_port()
                )
            }
            Err(_) => formatter.write_str("the database of --database-url"),
        }
    }
}
