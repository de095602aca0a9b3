//! `warpschool link`: the way back in for an administrator who has lost their password.

use anyhow::Result;

use crate::server;
use crate::store::Location;

#[derive(clap::Args)]
pub struct Arguments {
    /// The account's address or login
    handle: String,
    #[command(flatten)]
    location: Location,
}

pub fn run(Arguments { handle, location }: Arguments) -> Result<()> {
    let link = server::reset_link(&location, &handle)?;
    anstream::eprintln!("Add this to the server's address. It works once:");
    anstream::println!("{}", link.path);
    Ok(())
}
