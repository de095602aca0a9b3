//! `warpschool validate`

use std::path::{Path, PathBuf};

use anstream::println;
use anyhow::{Result, ensure};
use warpschool_api::{DeviceKind, Language, Report, Verdict};
use warpschool_authoring::validate_on;
use warpschool_judge::{Check, Content, Course, ExerciseError, Files};
use warpschool_sandbox::Sandbox;
use warpschool_sandbox::jail::Cancel;

use super::render::{self, printable};
use super::{Device, author, files, parallel};
use crate::embedded;

#[derive(clap::Args)]
pub struct Arguments {
    /// One exercise, or a tree of them [default: the built-in lessons]
    folder: Option<PathBuf>,
    /// With `gpu`, the solutions must also pass on hardware
    #[arg(long, value_enum, default_value_t)]
    device: Device,
    /// List the checks that hold too
    #[arg(long)]
    verbose: bool,
}

enum Subject {
    BuiltIn(Box<Content>),
    Folder(PathBuf, Files),
    Broken(ExerciseError),
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let exercises = match &arguments.folder {
        Some(folder) => read_tree(folder)?,
        None => embedded::course()?.iter().map(|content| Subject::BuiltIn(content.clone().into())).collect(),
    };
    ensure!(!exercises.is_empty(), "there is no exercise here: no folder holds an exercise.toml");
    let (sandbox, total) = (embedded::sandbox()?, exercises.len());
    let results = parallel::map(exercises, None, |subject| validate(&sandbox, subject, arguments));
    let passed = results.into_iter().map(|holds| holds.map(usize::from)).sum::<Result<usize>>()?;
    println!("{passed} passed, {} failed", total - passed);
    Ok(if passed == total { Verdict::Passed } else { Verdict::Failed })
}

/// A whole course is first read as one, which checks its lessons and prerequisites.
fn read_tree(folder: &Path) -> Result<Vec<Subject>> {
    let tree = files::read_folder(folder)?;
    let read = |lesson: &str, id: &str, files: Files| warpschool_authoring::read(lesson, id, &files);
    let error = if files::folders_with(&tree, "lesson.toml").any(|lesson| lesson.matches('/').count() == 1) {
        Course::load_with(&tree, &read).err()
    } else if tree.contains_key("lesson.toml") {
        Course::load_lesson(&files::names(folder).1, &tree, &read).err()
    } else {
        None
    };
    if let Some(error) = error {
        return Ok(vec![Subject::Broken(files::within(folder, error))]);
    }
    let exercises = files::folders_with(&tree, "exercise.toml").map(|exercise| {
        let own = tree
            .iter()
            .filter_map(|(path, bytes)| Some((path.strip_prefix(exercise)?.into(), bytes.clone())));
        Subject::Folder(folder.join(exercise), own.collect())
    });
    Ok(exercises.collect())
}

/// Prints one exercise's result, and returns whether all its checks hold.
fn validate(sandbox: &Sandbox, subject: Subject, arguments: &Arguments) -> Result<bool> {
    let loaded = match subject {
        Subject::BuiltIn(content) => Ok(*content),
        Subject::Folder(folder, own) => files::load_exercise(sandbox, &folder, &own),
        Subject::Broken(error) => Err(error.into()),
    };
    let content = match loaded {
        Ok(content) => content,
        Err(error) => return author::refuse(error).map(|_| false),
    };
    let mut details = String::new();
    let mut note = |language: Language, report: &Report| details.extend(hardware_line(language, report));
    let checks = validate_on(sandbox, &content, arguments.device.into(), &Cancel::default(), &mut note)?;
    for Check { name, problem, .. } in &checks {
        match problem {
            Some(problem) => details += &format!("       expected that {name}: {problem}\n"),
            None if arguments.verbose => details += &format!("       {name}\n"),
            None => {}
        }
    }
    let holds = checks.iter().all(|check| check.problem.is_none());
    let lines = printable(&format!("{} ({} checks)\n{details}", content.entry().id, checks.len()));
    println!("{} {}", render::mark(holds), lines.trim_end());
    Ok(holds)
}

/// Names the hardware that a solution passed on, with its slowest case.
fn hardware_line(language: Language, report: &Report) -> Option<String> {
    let device =
        report.device.as_ref().filter(|device| device.kind != DeviceKind::Simulator && report.passed())?;
    let timed = report.cases.iter().filter_map(|case| Some((case, case.time.as_ref()?)));
    Some(match timed.max_by(|(_, one), (_, other)| one.seconds.total_cmp(&other.seconds)) {
        Some((case, time)) => format!("       {language}, \"{}\": {time}\n", case.name),
        None => format!("       {language} passes on {device}\n"),
    })
}
