//! `warpschool roster`

use std::io::Write;
use std::path::PathBuf;

use anstream::eprintln;
use anyhow::{Context, Result, bail};
use warpschool_classroom_api::RosterEntry;
use warpschool_classroom_rules::{roster, sheet};

use super::files;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a class list as `name,email` CSV, sorted by email
    Preview {
        /// An export from Canvas, Moodle, Blackboard or Brightspace, a spreadsheet, or a list of addresses
        file: PathBuf,
        /// Give a student who has only a login the address LOGIN@DOMAIN
        #[arg(long)]
        domain: Option<String>,
    },
}

pub fn run(Command::Preview { file, domain }: &Command) -> Result<()> {
    let roster = roster::read(&files::read_bytes(file)?, None).with_context(|| file.display().to_string())?;
    for row in &roster.skipped {
        eprintln!("Skipped row {} ({}): {}", row.row, row.text, row.reason);
    }
    if roster.entries.is_empty() {
        if roster.headings.is_empty() || roster.columns.email.or(roster.columns.login).is_some() {
            bail!("{} lists no students.", file.display());
        }
        bail!(
            "{} has no column of addresses or logins. Head one `Email` or `Login`. Its columns are: {}.",
            file.display(),
            roster.headings.join(", ")
        );
    }

    let line = |entry: RosterEntry| {
        let from_login = entry.login.as_ref().zip(domain.as_ref());
        let from_login = from_login.and_then(|(login, domain)| {
            roster::address(&format!("{login}@{}", domain.trim_start_matches('@')))
        });
        let name =
            if entry.name.is_empty() && entry.email.is_none() { entry.login } else { Some(entry.name) };
        (entry.email.or(from_login).unwrap_or_default(), name.unwrap_or_default())
    };
    let mut lines: Vec<_> = roster.entries.into_iter().map(line).collect();
    lines.sort();
    let unaddressed = lines.iter().filter(|(email, _)| email.is_empty()).count();
    if unaddressed > 0 {
        eprintln!(
            "{unaddressed} of {} have a login and no address. `--domain` makes addresses of logins.",
            lines.len()
        );
    }
    let rows =
        [("email".into(), "name".into())].into_iter().chain(lines).map(|(email, name)| vec![name, email]);
    Ok(std::io::stdout().write_all(&sheet::write_csv(rows))?)
}
