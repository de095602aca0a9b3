use std::collections::BTreeMap;
use std::sync::Arc;

use warpschool_api::{ExerciseEntry, ExerciseKind, ExerciseView, Language};

use super::answers::{self, WrongAnswer};
use super::markdown;
use crate::exercise::Spanned;
use crate::exercise::files::TextFile;
use crate::exercise::{DEFINITION_FILE, GIVEN_FILE, SCRIPT_FILE};
use crate::supply::BuiltIn;
use crate::{Exercise, ExerciseError, Files, Supplier};

/// All of an exercise's folder: its definition, its text and its answers.
#[derive(Debug, Clone)]
pub struct Content {
    pub(super) exercise: Exercise,
    pub(super) view: ExerciseView,
    solutions: BTreeMap<Language, String>,
    marked_solutions: BTreeMap<Language, TextFile>,
    pub(super) wrong_answers: Vec<WrongAnswer>,
}

impl Content {
    /// For an exercise that needs only built-in functions, and is trusted to give them sound parameters.
    pub fn load(lesson: &str, id: &str, files: Files) -> Result<Self, ExerciseError> {
        Self::load_with(lesson, id, files, Arc::new(BuiltIn))
    }

    /// Its view is not whole until it is [packed](Content::packed).
    pub fn load_with(
        lesson: &str,
        id: &str,
        files: Files,
        supplier: Arc<dyn Supplier>,
    ) -> Result<Self, ExerciseError> {
        let exercise = Exercise::load_with(id, &files, supplier)?;
        let mut marked_solutions = BTreeMap::new();
        let (mut solutions, mut starters) = (BTreeMap::new(), BTreeMap::new());
        for language in Language::ALL {
            let named = |stem| format!("{stem}.{}", language.extension());
            let Some(file) = TextFile::find(&files, &named("solution"))? else { continue };
            let error = |problem: String| ExerciseError::new(&file.name, None, problem);
            if exercise.kind() == ExerciseKind::Program && language != Language::Cuda {
                return Err(error("a program exercise is in CUDA alone".into()));
            }
            let cut = answers::cut(&file)?;
            let starter = TextFile::find(&files, &named("starter"))?.map(|own| own.text).or(cut.starter);
            let missing = || {
                format!(
                    "mark a region with `// BEGIN SOLUTION` and `// END SOLUTION`, or add {}",
                    named("starter")
                )
            };
            starters.insert(language, starter.ok_or_else(|| error(missing()))?);
            solutions.insert(language, cut.solution);
            marked_solutions.insert(language, file);
        }
        if solutions.is_empty() {
            return Err(ExerciseError::new(
                "solution.cu",
                None,
                "add this file, solution.cl or solution.wgsl",
            ));
        }

        let definition = &exercise.definition;
        let mut statement = TextFile::require(&files, "README.md")?;
        statement.text.extend(exercise.given.as_ref().map(given_section));
        let explanation = TextFile::find(&files, "explanation.md")?;
        let hint_html = |hint: &Spanned<String>| {
            let text = TextFile { name: DEFINITION_FILE.into(), text: hint.get_ref().clone() };
            markdown::to_html(&text, &files).map_err(|error| exercise.file.error(hint, error.message))
        };
        let view = ExerciseView {
            entry: ExerciseEntry {
                id: id.into(),
                lesson: lesson.into(),
                title: definition.title.clone(),
                idea: definition.idea.clone(),
                kind: definition.kind,
                difficulty: definition.difficulty,
                prerequisites: definition.prerequisites.iter().map(|id| id.get_ref().clone()).collect(),
                languages: solutions.keys().copied().collect(),
            },
            statement_html: markdown::to_html(&statement, &files)?,
            statement_markdown: statement.text,
            hints_html: definition.hints.iter().map(hint_html).collect::<Result<_, _>>()?,
            explanation_html: explanation.map(|file| markdown::to_html(&file, &files)).transpose()?,
            starters,
            sweeps: exercise.sweeps(),
            definition: public_definition(&exercise)?,
            has_pictures: exercise.has_pictures(),
            application: exercise.application(),
        };
        let wrong_answers = wrong_answers(&files, &solutions)?;
        Ok(Self { exercise, view, solutions, marked_solutions, wrong_answers })
    }

    pub fn exercise(&self) -> &Exercise {
        &self.exercise
    }

    /// The same answers and text, for a variation of the exercise.
    pub fn with_exercise(&self, exercise: Exercise) -> Self {
        Self { exercise, ..self.clone() }
    }

    pub fn entry(&self) -> &ExerciseEntry {
        &self.view.entry
    }

    pub fn view(&self) -> &ExerciseView {
        &self.view
    }

    pub fn solution(&self, language: Language) -> Option<&str> {
        self.solutions.get(&language).map(String::as_str)
    }

    /// Each solution's language, file name and text as written, so that a report gives the author's own lines.
    pub fn marked_solutions(&self) -> impl Iterator<Item = (Language, &str, &str)> {
        self.marked_solutions
            .iter()
            .map(|(&language, file)| (language, file.name.as_str(), file.text.as_str()))
    }
}

/// The code is indented, since it could hold a fence.
fn given_section(given: &TextFile) -> String {
    let code: String = given.text.lines().flat_map(|line| ["    ", line, "\n"]).collect();
    format!("\n\n## The given code\n\nThis is linked with your answer.\n\n{code}")
}

/// Written afresh from the parsed file, so that an author's comments are left behind with the hidden cases.
fn public_definition(exercise: &Exercise) -> Result<BTreeMap<String, String>, ExerciseError> {
    let parsed = exercise.file.text.parse::<toml::Table>();
    let mut table = parsed.map_err(|error| exercise.file.error_at(0, error.message()))?;
    table.remove("hints");
    if let Some(cases) = table.get_mut("cases").and_then(toml::Value::as_array_mut) {
        // A tab can prepare a large case only from built-in functions.
        let has_own_code = !exercise.own_functions().is_empty();
        let has_data =
            |case| exercise.definition.buffers.keys().any(|it| exercise.data_file(case, it).is_some());
        let mut is_withheld =
            exercise.cases().iter().map(|case| case.hidden || case.large && (has_own_code || has_data(case)));
        cases.retain(|_| is_withheld.next() == Some(false));
    }
    let code = [(SCRIPT_FILE, &exercise.script), (GIVEN_FILE, &exercise.given)].into_iter();
    let code = code.filter_map(|(name, file)| Some((name.into(), file.as_ref()?.text.clone())));
    Ok(code.chain([(DEFINITION_FILE.into(), table.to_string())]).collect())
}

fn wrong_answers(
    files: &Files,
    solutions: &BTreeMap<Language, String>,
) -> Result<Vec<WrongAnswer>, ExerciseError> {
    let mut answers = Vec::new();
    for path in files.keys().filter(|path| path.to_ascii_lowercase().starts_with("wrong/")) {
        if path.eq_ignore_ascii_case("wrong/edits.toml") {
            answers.extend(answers::edited(&TextFile::require(files, path)?, solutions)?);
            continue;
        }
        let language = path.rsplit_once('.').and_then(|(_, extension)| Language::from_extension(extension));
        let Some(language) = language.filter(|language| solutions.contains_key(language)) else {
            return Err(ExerciseError::new(path, None, "no solution has this file's extension"));
        };
        answers.push(WrongAnswer::parse(TextFile::require(files, path)?, language)?);
    }
    Ok(answers)
}
