//! The sources in an exercise's folder: starters cut from solutions, and answers known to be wrong.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;
use serde::de::IntoDeserializer;
use warpschool_api::{FindingKind, Language, Mismatch, Report, Verdict};

use crate::ExerciseError;
use crate::compare::{NOT_ON_DEVICE, residual};
use crate::exercise::Spanned;
use crate::exercise::files::TextFile;

/// In `wrong/edits.toml`. Each is a copy of a solution, and a run of `validate`.
const MAX_EDITED_ANSWERS: usize = 32;
const BEGIN: &str = "// BEGIN SOLUTION";
const END: &str = "// END SOLUTION";

/// A solution without its markers, and with its marked regions cut out.
pub(super) struct Cut {
    pub solution: String,
    /// Absent where the solution marks no region.
    pub starter: Option<String>,
}

pub(super) fn cut(file: &TextFile) -> Result<Cut, ExerciseError> {
    let (mut solution, mut starter) = (String::new(), String::new());
    let (mut open, mut regions) = (None, 0);
    let error = |line, problem: String| Err(ExerciseError::new(&file.name, Some(line), problem));
    for (number, line) in (1..).zip(file.text.lines()) {
        let code = line.trim_start();
        if let Some(prompt) = code.strip_prefix(BEGIN) {
            if open.replace(number).is_some() {
                return error(number, format!("the region before this one has no `{END}`"));
            }
            let prompt = prompt.trim_start_matches(':').trim();
            let indent = &line[..line.len() - code.len()];
            starter +=
                &format!("{indent}// {}\n", if prompt.is_empty() { "Your code goes here." } else { prompt });
            regions += 1;
        } else if code.starts_with(END) {
            if open.take().is_none() {
                return error(number, format!("no `{BEGIN}` comes before this"));
            }
        } else if open.is_none() && resembles_begin(code) {
            return error(number, format!("write exactly `{BEGIN}`, on a line of its own"));
        } else {
            solution.extend([line, "\n"]);
            if open.is_none() {
                starter.extend([line, "\n"]);
            }
        }
    }
    match open {
        Some(number) => error(number, format!("this region has no `{END}`")),
        None => Ok(Cut { solution, starter: (regions > 0).then_some(starter) }),
    }
}

/// Taken for a plain comment, a mistyped marker would leave its region in the starter.
fn resembles_begin(line: &str) -> bool {
    line.split('/').skip(1).any(|comment| {
        comment.replace([' ', '\t', '*', '_', '-'], "").to_ascii_lowercase().starts_with("beginsolution")
    })
}

#[derive(Debug, Clone)]
pub(super) struct WrongAnswer {
    pub file: TextFile,
    /// Where it is written, which for an edit is not its name.
    pub path: String,
    pub language: Language,
    pub reason: Reason,
}

impl WrongAnswer {
    const HEADER: &str = "// Fails with ";

    pub fn parse(file: TextFile, language: Language) -> Result<Self, ExerciseError> {
        let header = file.text.lines().next().and_then(|line| line.strip_prefix(Self::HEADER));
        let reason = header.and_then(|header| Reason::parse(header.split([':', '.']).next()?.trim()));
        let Some(reason) = reason else {
            let problem =
                format!("start with `{}REASON: why`, where REASON is {}", Self::HEADER, Reason::choices());
            return Err(file.error_at(0, problem));
        };
        Ok(Self { path: file.name.clone(), file, language, reason })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Edits {
    #[serde(rename = "version")]
    _version: u32,
    answers: Vec<EditedAnswer>,
}

type Replacements = Option<Spanned<Vec<(Spanned<String>, String)>>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EditedAnswer {
    name: Spanned<String>,
    fails_with: Spanned<String>,
    #[serde(rename = "why")]
    _why: String,
    cuda: Replacements,
    opencl: Replacements,
    wgsl: Replacements,
}

/// The wrong answers that a file gives as edits of the solutions.
pub(super) fn edited(
    file: &TextFile,
    solutions: &BTreeMap<Language, String>,
) -> Result<Vec<WrongAnswer>, ExerciseError> {
    let mut answers = Vec::new();
    let declared = file.parse_toml::<Edits>(1)?.answers;
    if let Some(extra) = declared.get(MAX_EDITED_ANSWERS) {
        return Err(file.error(&extra.name, format!("this file has at most {MAX_EDITED_ANSWERS} answers")));
    }
    for EditedAnswer { name, fails_with, cuda, opencl, wgsl, .. } in declared {
        let reason = Reason::parse(fails_with.get_ref());
        let reason = reason.ok_or_else(|| file.error(&fails_with, format!("use {}", Reason::choices())))?;
        let edits = [(Language::Cuda, cuda), (Language::OpenCl, opencl), (Language::Wgsl, wgsl)];
        if edits.iter().all(|(_, replacements)| replacements.is_none()) {
            return Err(file.error(&name, "this answer needs `cuda`, `opencl` or `wgsl`"));
        }
        for (language, replacements) in edits.into_iter().filter_map(|(it, edit)| Some((it, edit?))) {
            let missing = || file.error(&replacements, format!("there is no {language} solution to edit"));
            let mut text = solutions.get(&language).ok_or_else(missing)?.clone();
            for (old, new) in replacements.get_ref() {
                match text.matches(old.get_ref()).count() {
                    1 => text = text.replace(old.get_ref(), new),
                    count => {
                        let problem =
                            format!("this text stands {count} times in the {language} solution, not once");
                        return Err(file.error(old, problem));
                    }
                }
            }
            let name = format!("\"{}\" in {language}", name.get_ref());
            answers.push(WrongAnswer {
                file: TextFile { name, text },
                path: file.name.clone(),
                language,
                reason,
            });
        }
    }
    Ok(answers)
}

/// Why an answer must fail.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Reason {
    Finding(FindingKind),
    WrongOutput,
    NeverWritten,
    InputChanged,
    Budget,
    CompileError,
    NotOnDevice,
}

impl Reason {
    const OTHERS: [(&str, Self); 6] = [
        ("wrong-output", Self::WrongOutput),
        ("never-written", Self::NeverWritten),
        ("input-changed", Self::InputChanged),
        ("budget", Self::Budget),
        ("compile-error", Self::CompileError),
        ("not-on-device", Self::NotOnDevice),
    ];

    fn choices() -> String {
        format!(
            "a kind of finding, such as race, or one of {}",
            Self::OTHERS.map(|(name, _)| name).join(", ")
        )
    }

    fn parse(name: &str) -> Option<Self> {
        let kind: Result<_, serde::de::value::Error> = FindingKind::deserialize(name.into_deserializer());
        let other = Self::OTHERS.iter().find(|(known, _)| *known == name).map(|&(_, reason)| reason);
        kind.ok().map(Self::Finding).or(other)
    }

    pub fn is_shown_by(self, report: &Report) -> bool {
        let has =
            |test: fn(&Mismatch) -> bool| report.cases.iter().flat_map(|case| &case.mismatches).any(test);
        match self {
            Self::Finding(kind) => {
                report.findings.iter().any(|finding| finding.kind == kind && finding.is_error())
            }
            Self::WrongOutput => {
                has(|mismatch| !mismatch.is_input && mismatch.wrong > mismatch.never_written)
                    || report
                        .cases
                        .iter()
                        .flat_map(|case| &case.message)
                        .any(|why| why.starts_with(residual::TOO_LARGE))
            }
            Self::NeverWritten => has(|mismatch| mismatch.never_written > 0),
            Self::InputChanged => has(|mismatch| mismatch.is_input),
            // The budget alone must stand in the way, or the answer proves nothing about it.
            Self::Budget => {
                report.budgets.iter().any(|budget| !budget.met)
                    && report.cases.iter().all(|case| case.message.is_none())
            }
            Self::CompileError => report.verdict == Verdict::CompileError,
            Self::NotOnDevice => {
                report.cases.iter().any(|case| case.message.as_deref() == Some(NOT_ON_DEVICE))
            }
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Finding(kind) => kind.id(),
            other => Self::OTHERS.iter().find(|(_, reason)| reason == other).map_or("", |(name, _)| name),
        })
    }
}
