//! `warpschool backup`, `restore` and `move-to-postgres`.

use std::path::PathBuf;

use anyhow::{Result, bail};

use crate::signals::Signals;
use crate::store::{self, Copied, Location};

#[derive(clap::Args)]
pub struct Backup {
    /// The backup
    file: PathBuf,
    #[command(flatten)]
    location: Location,
}

pub fn back_up(Backup { file, location }: &Backup) -> Result<()> {
    let copied = unless_stopped(store::back_up(location, file))?;
    anstream::println!("Wrote {copied} to {}, from {location}.", file.display());
    Ok(())
}

pub fn restore(Backup { file, location }: &Backup) -> Result<()> {
    let copied = unless_stopped(store::restore(location, file))?;
    anstream::println!("Restored {copied} into {location}.");
    Ok(())
}

pub fn move_to_postgres(location: &Location) -> Result<()> {
    let copied = unless_stopped(store::move_to_postgres(location))?;
    anstream::println!("Copied {copied} into {location}, and every count agrees.");
    anstream::println!("Give each server that --database-url from now on. The SQLite folder is as it was.");
    Ok(())
}

/// Dropping the work removes its unfinished file, which dying of the signal would leave behind.
#[tokio::main]
async fn unless_stopped(work: impl Future<Output = Result<Copied>>) -> Result<Copied> {
    let mut signals = Signals::new()?;
    tokio::select! {
        copied = work => copied,
        () = signals.next() => bail!("stopped by a signal"),
    }
}
