//! The grades that may leave the server: each student's as that student sees it.

use std::collections::HashMap;

use anyhow::Result;
use tokio::task::block_in_place;
use warpschool_classroom_api::Grade;
use warpschool_classroom_rules::grade::{Audience, grade};

use super::facts;
use crate::server::error::Error;
use crate::store::{Db, now};

pub struct Published {
    /// Each assignment's id, and whether it is both published and released.
    pub assignments: Vec<(String, bool)>,
    /// By person, one for each assignment. An unpublished assignment's is the default.
    pub grades: HashMap<String, Vec<Grade>>,
}

pub async fn published(db: &mut Db, course: &str, students: Vec<String>) -> Result<Published> {
    let (syllabus, mut records, now) =
        (facts::syllabus(db, course).await?, facts::records(db, course).await?, now());
    let of_student = |person: String| {
        let standing = grade(&syllabus, &records.remove(&person).unwrap_or_default(), now, Audience::Student);
        let grades =
            syllabus.assignments.iter().zip(standing.assignments).map(|(it, own)| match it.is_published {
                true => own.grade,
                false => Grade::default(),
            });
        (person, grades.collect())
    };
    let grades = block_in_place(|| students.into_iter().map(of_student).collect());
    let assignments = syllabus.assignments.into_iter().map(|it| (it.id, it.is_published && it.is_released));
    Ok(Published { assignments: assignments.collect(), grades })
}

pub async fn title_and_maximum(db: &mut Db, course: &str, assignment: &str) -> Result<(String, f64), Error> {
    let syllabus = facts::syllabus(db, course).await?;
    facts::assignment(&syllabus, assignment).map(|it| (it.title.clone(), it.possible()))
}
