use std::fs;

use anyhow::{Result, ensure};
use warpschool_classroom_api::{RosterAction, RosterPlan};

use crate::load;
use crate::measure::{Site, heading, row, time_text, timed};
use crate::server::warpschool;

#[derive(clap::Args)]
pub struct Settings {
    #[arg(long, default_value_t = 5000)]
    students: usize,
}

pub fn run(&Settings { students }: &Settings) -> Result<()> {
    let (site, roster) = (Site::new()?, load::roster(students));
    let file = site.data.path().join("roster.csv");
    fs::write(&file, &roster)?;
    let (printed, reading) = timed(|| warpschool().args(["roster", "preview"]).arg(&file).output());
    ensure!(printed?.status.success(), "the roster cannot be read");
    let (written, writing) = timed(|| site.bare_write(roster.as_bytes()));
    written?;
    let baseline =
        format!("`roster preview`: {}. A bare synced write: {}", time_text(reading), time_text(writing));

    heading(&format!("A Canvas roster of {students} students, {} KB", roster.len() / 1000));
    let steps = [
        ("Preview", "/roster/preview", students),
        ("Import", "/roster", students),
        ("Second import", "/roster", 0),
    ];
    for (figure, route, expected) in steps {
        let (reply, seconds) =
            timed(|| site.school.instructor.upload("POST", &site.school.path(route), roster.as_bytes()));
        let changes = reply.json::<RosterPlan>().changes;
        let count = |action| changes.iter().filter(|change| change.action == action).count();
        let added = count(RosterAction::Add);
        ensure!((added, count(RosterAction::Update)) == (expected, 0), "{figure} made the wrong changes");
        row(&format!("{figure}: {added} added"), &time_text(seconds), "2 s", &baseline);
    }
    Ok(())
}
