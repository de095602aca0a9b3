//! A class, and the differing answers that it gives to the Foundations exercises.

use std::path::Path;
use std::{fs, thread};

use anyhow::{Result, ensure};
use serde_json::Value;
use warpschool_api::{ExerciseView, Language};
use warpschool_classroom_api::SubmissionState;

use crate::load::{Answer, Student, assign, enrol, scattered};
use crate::measure::{Site, timed};
use crate::server::warpschool;

const FOUNDATIONS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../lessons/foundations");
/// How many answers the baseline judges.
const ALONE: usize = 30;

/// An exercise's solution or its starter, in one language.
struct Model {
    exercise: String,
    item: String,
    language: Language,
    solution: String,
    starter: String,
}

pub struct Class {
    pub site: Site,
    pub students: Vec<Student>,
    models: Vec<Model>,
}

/// The ids of the Foundations exercises.
pub fn foundations() -> Result<Vec<String>> {
    let listed: Vec<Value> =
        serde_json::from_slice(&warpschool().args(["exercises", "--json"]).output()?.stdout)?;
    let own = listed.iter().filter(|entry| entry["lesson"] == "foundations");
    Ok(own.filter_map(|entry| Some(entry["id"].as_str()?.to_string())).collect())
}

pub fn solution(exercise: &str, language: Language) -> Result<String> {
    Ok(fs::read_to_string(
        Path::new(FOUNDATIONS).join(exercise).join("solution").with_extension(language.extension()),
    )?)
}

impl Class {
    pub fn new(site: Site, students: usize) -> Result<Self> {
        let mut models = Vec::new();
        for exercise in foundations()? {
            let view: ExerciseView = site.school.instructor.get(&format!("/api/exercises/{exercise}")).json();
            let item = assign(&site.school, &exercise, &[&exercise]).remove(0);
            for (language, starter) in view.starters {
                let solution = solution(&exercise, language)?;
                models.push(Model {
                    exercise: exercise.clone(),
                    item: item.clone(),
                    language,
                    solution,
                    starter,
                });
            }
        }
        Ok(Self { students: enrol(&site.school, students, students), site, models })
    }

    fn model(&self, number: usize) -> &Model {
        &self.models[scattered(number, self.models.len())]
    }

    /// No two are the same. One in four is the starter, which is wrong.
    pub fn answer(&self, number: usize) -> Answer {
        let model = self.model(number);
        Answer::new(
            &model.item,
            model.language,
            if is_right(number) { &model.solution } else { &model.starter },
            number,
        )
    }

    pub fn judge_alone(&self) -> Result<Vec<f64>> {
        let judge = |number| {
            let Answer { language, source, .. } = self.answer(number);
            let file = self.site.data.path().join("answer").with_extension(language.extension());
            fs::write(&file, source)?;
            let (output, seconds) =
                timed(|| warpschool().args(["check", &self.model(number).exercise]).arg(file).output());
            ensure!(output?.status.success() == is_right(number), "`check` misjudged answer {number}");
            Ok(seconds)
        };
        (0..ALONE.min(self.students.len())).map(judge).collect()
    }
}

fn is_right(number: usize) -> bool {
    !number.is_multiple_of(4)
}

pub fn confirm(number: usize, state: SubmissionState) -> Result<()> {
    let is_wrong = matches!(state, SubmissionState::Failed | SubmissionState::CompileError);
    ensure!(
        if is_right(number) { state == SubmissionState::Passed } else { is_wrong },
        "answer {number} ended as {state:?}"
    );
    Ok(())
}

/// Each on a thread of its own.
pub fn at_once<T: Send>(count: usize, work: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
    thread::scope(|scope| {
        let work = &work;
        let threads: Vec<_> = (0..count).map(|number| scope.spawn(move || work(number))).collect();
        threads.into_iter().map(|thread| thread.join().expect("a student does not panic")).collect()
    })
}
