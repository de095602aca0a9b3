//! `warpschool exercises`

use anstream::println;
use anyhow::Result;

use crate::embedded;

#[derive(clap::Args)]
pub struct Arguments {
    /// Print a JSON array
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let course = embedded::course()?;
    let catalogue = course.catalogue();
    if arguments.json {
        println!("{}", serde_json::to_string_pretty(&catalogue.exercises().collect::<Vec<_>>())?);
        return Ok(());
    }
    let width = catalogue.exercises().map(|entry| entry.id.len()).max().unwrap_or_default();
    for lesson in &catalogue.lessons {
        println!("{}", lesson.title);
        for entry in &lesson.exercises {
            let languages: Vec<_> = entry.languages.iter().map(|language| language.id()).collect();
            println!("  {:width$}  {:16}  {}", entry.id, languages.join(" "), entry.title);
        }
    }
    Ok(())
}
