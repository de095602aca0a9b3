//! `warpschool validate`

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::thread;

use anstream::println;
use anyhow::{Result, ensure};
use warpschool_api::{DeviceChoice, DeviceKind, Language, Report, Verdict};
use warpschool_judge::{Check, Content, Course, ExerciseError};
use warpschool_sandbox::Sandbox;
use warpschool_sandbox::jail::Cancel;

use super::check::EVERY_CASE;
use super::render::{self, printable};
use super::{Device, files};
use crate::embedded;
use crate::judging::{self, Answer, JudgingError};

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

type Loaded = Result<Content, ExerciseError>;

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let exercises = match &arguments.folder {
        Some(folder) => load_tree(folder)?,
        None => embedded::course()?.iter().cloned().map(Ok).collect(),
    };
    ensure!(!exercises.is_empty(), "there is no exercise here: no folder holds an exercise.toml");
    let (sandbox, total) = (embedded::sandbox()?, exercises.len());
    let remaining = Mutex::new(exercises.into_iter());
    let next = || remaining.lock().ok()?.next();
    let work = || -> Result<usize, JudgingError> {
        std::iter::from_fn(next).map(|loaded| Ok(usize::from(validate(&sandbox, loaded, arguments)?))).sum()
    };
    let passed = thread::scope(|scope| {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        workers
            .into_iter()
            .map(|worker| worker.join().expect("validation does not panic"))
            .sum::<Result<usize, _>>()
    })?;
    println!("{passed} passed, {} failed", total - passed);
    Ok(if passed == total { Verdict::Passed } else { Verdict::Failed })
}

/// A whole course is loaded as one, which also checks its lessons and prerequisites.
fn load_tree(folder: &Path) -> Result<Vec<Loaded>> {
    let tree = files::read_folder(folder)?;
    if files::folders_with(&tree, "lesson.toml").any(|lesson| lesson.matches('/').count() == 1) {
        return Ok(match Course::load(&tree) {
            Ok(course) => course.iter().cloned().map(Ok).collect(),
            Err(error) => vec![Err(files::within(folder, error))],
        });
    }
    if tree.contains_key("lesson.toml") {
        let id = folder.file_name().unwrap_or_default().to_string_lossy();
        return Ok(match Course::load_lesson(&id, &tree) {
            Ok((_, contents)) => contents.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(files::within(folder, error))],
        });
    }
    let exercises = files::folders_with(&tree, "exercise.toml").map(|exercise| {
        let own = tree
            .iter()
            .filter_map(|(path, bytes)| Some((path.strip_prefix(exercise)?.into(), bytes.clone())));
        files::load_exercise(&folder.join(exercise), own.collect())
    });
    Ok(exercises.collect())
}

/// Prints one exercise's result, and returns whether all its checks hold.
fn validate(sandbox: &Sandbox, loaded: Loaded, arguments: &Arguments) -> Result<bool, JudgingError> {
    let content = match loaded {
        Ok(content) => content,
        Err(error) => {
            println!("{} {}", render::mark(false), printable(&error.to_string()));
            return Ok(false);
        }
    };
    let (mut obstacle, mut details) = (None, String::new());
    let judge = async |content: &Content, language: Language, source: &str| {
        let is_solution = content.solution(language) == Some(source);
        let device = arguments.device.into();
        let can_run_it = device != DeviceChoice::OpenCl || language == Language::OpenCl;
        let device = if is_solution && can_run_it { device } else { DeviceChoice::Simulator };
        let answer = Answer { language, source, device, compiled: None };
        let report = judging::judge(sandbox, content, answer, EVERY_CASE, &Cancel::default());
        let report = report.unwrap_or_else(|error| {
            let report = Report::new(Verdict::NotJudged, error.to_string());
            if matches!(error, JudgingError::Jail(_) | JudgingError::NoHardware(_)) {
                obstacle = Some(error);
            }
            report
        });
        details += &hardware_line(language, &report).unwrap_or_default();
        report
    };
    let checks = pollster::block_on(warpschool_judge::validate(&content, judge));
    if let Some(error) = obstacle {
        return Err(error);
    }
    for Check { name, problem } in &checks {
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
