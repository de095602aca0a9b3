//! `warpschool check`

use std::path::{Path, PathBuf};

use anstream::{print, println};
use anyhow::{Context, Result, bail};
use warpschool_api::{Language, Report, Verdict};
use warpschool_judge::Content;
use warpschool_sandbox::Sandbox;
use warpschool_sandbox::jail::Cancel;

use super::{Device, files, gradescope, render};
use crate::embedded;
use crate::judging::{self, Answer};

#[derive(clap::Args)]
pub struct Arguments {
    /// A built-in exercise's id, or an exercise's folder
    exercise: PathBuf,
    /// The answer: a .cu, .cl or .wgsl file
    file: PathBuf,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// With `gpu`, an answer that passes on the simulator is also run and timed on hardware
    #[arg(long, value_enum, default_value_t)]
    device: Device,
    #[command(flatten)]
    grading: gradescope::Arguments,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let judged = judge(arguments);
    arguments.grading.write(&judged, &arguments.file)?;
    if arguments.json {
        let json = match &judged {
            Ok((report, _)) => serde_json::to_string_pretty(report),
            Err(error) => {
                serde_json::to_string_pretty(&Report::new(Verdict::NotJudged, format!("{error:#}")))
            }
        };
        println!("{}", json?);
    }
    let (report, source) = judged?;
    if !arguments.json {
        let path = arguments.file.display().to_string();
        print!("{}{}", render::remarks(&report, |_| Some((&path, &source))), render::results(&report));
    }
    Ok(report.verdict)
}

/// Also returns the source.
fn judge(arguments: &Arguments) -> Result<(Report, String)> {
    let Arguments { exercise, file, device, .. } = arguments;
    let language = file.extension().and_then(|extension| Language::from_extension(extension.to_str()?));
    let language = language.with_context(|| {
        format!("{} must end in .cu, .cl or .wgsl, which tells its language", file.display())
    })?;
    let sandbox = embedded::sandbox()?;
    let (content, source) = (find_exercise(&sandbox, exercise)?, files::read_source(file)?);
    let answer = Answer { language, source: &source, device: (*device).into(), compiled: None };
    let mut report =
        judging::judge(&sandbox, &content, answer, arguments.grading.selection()?, &Cancel::default())?;

    // The compilers knew the file by another name.
    let diagnostics = report.diagnostics.iter_mut().map(|diagnostic| &mut diagnostic.file);
    for name in diagnostics.chain(report.findings.iter_mut().map(|finding| &mut finding.file)).flatten() {
        *name = file.display().to_string();
    }
    Ok((report, source))
}

/// A student's own folder may bear a built-in exercise's name, and does not hide it.
pub fn find_exercise(sandbox: &Sandbox, name: &Path) -> Result<Content> {
    match embedded::exercise(&name.to_string_lossy().to_lowercase())? {
        Some(content) if !name.join("exercise.toml").exists() => Ok(content),
        _ if name.is_dir() => Ok(files::load_exercise(sandbox, name, &files::read_folder(name)?)?),
        _ => bail!(
            "`{}` is neither a folder nor an exercise's id. `warpschool exercises` lists the ids.",
            name.display()
        ),
    }
}
