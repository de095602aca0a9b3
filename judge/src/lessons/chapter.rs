//! A lesson's own files: `lesson.toml`, the chapter and the measured speed.

use serde::Deserialize;
use warpschool_api::{Chapter, LessonEntry, LessonSpeed, ReferenceFile};

use super::{Content, markdown};
use crate::exercise::Spanned;
use crate::exercise::files::TextFile;
use crate::{Exercise, ExerciseError, Files};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Definition {
    #[serde(rename = "version")]
    _version: u32,
    title: String,
    #[serde(default)]
    summary: String,
    #[serde(default)]
    order: u32,
    #[serde(default)]
    reference_files: Vec<String>,
    application: Option<Spanned<String>>,
    #[serde(default)]
    benchmarks: Vec<DeclaredBenchmark>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DeclaredBenchmark {
    name: String,
    case: Spanned<String>,
    /// An exercise's id for its CUDA solution, or `ID/FILE`.
    naive: String,
    tuned: String,
    /// What the figures mean, where they surprise.
    note: Option<String>,
}

/// Two answers to the same work, to be timed on hardware.
#[derive(Debug, Clone)]
pub struct Benchmark {
    pub name: String,
    pub naive: Contender,
    pub tuned: Contender,
}

#[derive(Debug, Clone)]
pub struct Contender {
    /// Its exercise, with the timed case alone.
    pub case: Exercise,
    /// In CUDA.
    pub source: String,
}

#[derive(Debug, Clone)]
pub struct Lesson {
    pub chapter: Chapter,
    pub benchmarks: Vec<Benchmark>,
    pub(super) order: u32,
}

impl Lesson {
    pub const SPEED_FILE: &str = "speed.toml";

    pub(super) fn load(id: &str, files: &Files, contents: &[Content]) -> Result<Self, ExerciseError> {
        let file = TextFile::require(files, "lesson.toml")?;
        let Definition { title, summary, order, reference_files, application, benchmarks, .. } =
            file.parse_toml(1)?;
        let exercise = |id: &str| contents.iter().map(Content::exercise).find(|it| it.id() == id);
        if let Some(id) = &application
            && exercise(id.get_ref()).is_none_or(|it| it.definition.application.is_none())
        {
            return Err(file.error(id, "no exercise of this lesson has this id and an [application]"));
        }
        let resolve = |DeclaredBenchmark { name, case, naive, tuned, .. }: &DeclaredBenchmark| {
            let contender = |answer: &str| {
                let (id, source) = answer.split_once('/').unwrap_or((answer, "solution.cu"));
                let source = TextFile::require(files, &format!("{id}/{source}"))?.text;
                let timed = exercise(id).and_then(|exercise| exercise.with_only_case(case.get_ref()));
                let case = timed.ok_or_else(|| file.error(case, format!("`{id}` has no such case")))?;
                Ok(Contender { case, source })
            };
            Ok(Benchmark { name: name.clone(), naive: contender(naive)?, tuned: contender(tuned)? })
        };
        let resolved = benchmarks.iter().map(resolve).collect::<Result<_, ExerciseError>>()?;

        let measured = TextFile::find(files, Self::SPEED_FILE)?;
        let mut speed: Option<LessonSpeed> = measured.map(|file| file.parse_toml(1)).transpose()?;
        for row in speed.iter_mut().flat_map(|speed| &mut speed.rows) {
            row.note = benchmarks.iter().find(|it| it.name == row.name).and_then(|it| it.note.clone());
        }
        let text = TextFile::find(files, "README.md")?;
        let exercises = contents.iter().map(|content| content.entry().clone()).collect();
        let unread = |name| ReferenceFile { name, text: String::new() };
        let chapter = Chapter {
            entry: LessonEntry { id: id.into(), title, summary, exercises },
            text_html: text.map(|text| markdown::to_html(&text, files)).transpose()?.unwrap_or_default(),
            references: reference_files.into_iter().map(unread).collect(),
            application: application.map(Spanned::into_inner),
            speed,
        };
        Ok(Self { chapter, benchmarks: resolved, order })
    }

    pub fn speed_file(speed: &LessonSpeed) -> String {
        let figures = toml::to_string(speed).expect("TOML has texts and numbers");
        format!("# Written by `./x bench lessons`. Times are in seconds.\nversion = 1\n{figures}")
    }

    /// Fills in the text of the reference's files, without their tests.
    pub(super) fn read_references(&mut self, sources: &Files) -> Result<(), ExerciseError> {
        for ReferenceFile { name, text } in &mut self.chapter.references {
            let whole = TextFile::require(sources, name)?.text;
            *text = whole.split("\n#[cfg(test)]\nmod ").next().unwrap_or_default().into();
        }
        Ok(())
    }
}
