//! Reads the facts from which grades are computed.

use std::collections::HashMap;

use anyhow::Result;
use warpschool_classroom_api::{Marks, Named};
use warpschool_classroom_rules::clock::Clock;
use warpschool_classroom_rules::grade::{Assignment, Attempt, Item, Outcome, Record, Syllabus};

use crate::server::error::Error;
use crate::store::{Cursor, Db, Json, Read, sql};

/// Without its items.
impl Read for Assignment {
    fn read(row: &mut Cursor) -> Result<Self> {
        let (id, revision, title, instructions, is_published, is_released, opens, due, closes, Json(rules)) =
            row.read()?;
        let items = Vec::new();
        Ok(Self {
            id,
            revision,
            title,
            instructions,
            is_published,
            is_released,
            opens,
            due,
            closes,
            rules,
            items,
        })
    }
}

impl Read for Named {
    fn read(row: &mut Cursor) -> Result<Self> {
        Ok(Self { id: row.read()?, name: row.read()? })
    }
}

pub async fn named(db: &mut Db, person: &str) -> Result<Named> {
    sql!("SELECT id, name FROM people WHERE id = $1", person).one(db).await
}

/// The assignments come by due time.
pub async fn syllabus(db: &mut Db, course: &str) -> Result<Syllabus> {
    let policy = sql!(
        "SELECT time_zone, COALESCE(late_days, 0) FROM courses LEFT JOIN grading_policies ON course = id
         WHERE id = $1",
        course
    );
    let (zone, late_days): (String, u32) = policy.one(db).await?;
    let assignments = sql!(
        "SELECT id, revision, title, instructions, is_published, is_released, opens_at, due_at, closes_at, rules
         FROM assignments WHERE course = $1 ORDER BY due_at, title, id",
        course
    );
    let mut assignments: Vec<Assignment> = assignments.all(db).await?;
    let items = sql!(
        "SELECT assignment, items.id, version, entry, terms
         FROM items JOIN exercise_versions ON exercise_versions.id = version
         WHERE items.course = $1 ORDER BY place",
        course
    );
    let items: Vec<(String, _, _, _, _)> = items.all(db).await?;
    for (owner, id, version, Json(exercise), Json(terms)) in items {
        if let Some(assignment) = assignments.iter_mut().find(|it| it.id == owner) {
            assignment.items.push(Item { id, version, exercise, terms });
        }
    }
    Ok(Syllabus { clock: Clock::new(&zone)?, late_days, assignments })
}

/// Where an item is in a syllabus, and so in a standing.
#[derive(Clone, Copy)]
pub struct Place {
    pub assignment: usize,
    pub item: usize,
}

impl Place {
    pub fn of(syllabus: &Syllabus, id: &str) -> Result<Self, Error> {
        let mut assignments = syllabus.assignments.iter().enumerate();
        let found = assignments.find_map(|(assignment, it)| {
            Some(Self { assignment, item: it.items.iter().position(|item| item.id == id)? })
        });
        found.ok_or_else(no_such_item)
    }

    pub fn within(self, syllabus: &Syllabus) -> (&Assignment, &Item) {
        let assignment = &syllabus.assignments[self.assignment];
        (assignment, &assignment.items[self.item])
    }

    pub fn title(self, syllabus: &Syllabus) -> String {
        let (assignment, item) = self.within(syllabus);
        format!("{}: {}", assignment.title, item.exercise.title)
    }
}

pub fn no_such_item() -> Error {
    Error::not_found("You have no such item in this course.")
}

pub fn no_such_assignment() -> Error {
    Error::not_found("You have no such assignment in this course.")
}

pub fn assignment<'a>(syllabus: &'a Syllabus, id: &str) -> Result<&'a Assignment, Error> {
    syllabus.assignments.iter().find(|it| it.id == id).ok_or_else(no_such_assignment)
}

pub async fn record(db: &mut Db, course: &str, person: &str) -> Result<Record> {
    Ok(records_between(db, course, person, person).await?.remove(person).unwrap_or_default())
}

/// By person. One of whom nothing is known is absent.
pub async fn records(db: &mut Db, course: &str) -> Result<HashMap<String, Record>> {
    records_between(db, course, "", "z").await
}

/// A range of ids lets one student and the whole class share each statement, and its index.
async fn records_between(
    db: &mut Db,
    course: &str,
    first: &str,
    last: &str,
) -> Result<HashMap<String, Record>> {
    let mut records = HashMap::<String, Record>::new();
    let between = |text| sql!(text, course, first, last);

    // One row for each student, since a large class's 100,000 rows would take a second just to fetch.
    let submissions = between(
        r#"SELECT person, '[' || string_agg(
               '["' || item || '",' || number || ',' || submitted_at || ',' || is_automatic || ',' || is_free
                    || ',' || COALESCE(outcome, '"waiting"') || ']', ',') || ']'
           FROM submissions JOIN items ON items.id = item
           LEFT JOIN scores ON submission = submissions.id AND scores.version = items.version
           WHERE submissions.course = $1 AND person BETWEEN $2 AND $3 GROUP BY person"#,
    );
    for (person, text) in submissions.all::<(String, String)>(db).await? {
        let mut rows: Vec<(&str, u32, i64, u8, u8, Outcome)> = serde_json::from_str(&text)?;
        rows.sort_by_key(|&(_, number, ..)| number);
        let attempts = &mut records.entry(person).or_default().attempts;
        for (item, _, at, is_automatic, is_free, outcome) in rows {
            let attempt = Attempt { at, outcome, is_automatic: is_automatic != 0, is_free: is_free != 0 };
            attempts.entry(item.into()).or_default().push(attempt);
        }
    }

    let marks =
        between("SELECT person, item, marks FROM marks WHERE course = $1 AND person BETWEEN $2 AND $3");
    for (person, item, Json(marks)) in marks.all::<(String, String, Json<Marks>)>(db).await? {
        records.entry(person).or_default().marks.insert(item, marks);
    }
    let starts = between(
        "SELECT person, assignment, started_at FROM exam_starts WHERE course = $1 AND person BETWEEN $2 AND $3",
    );
    for (person, assignment, at) in starts.all(db).await? {
        records.entry(person).or_default().starts.insert(assignment, at);
    }
    let extensions = between(
        "SELECT person, assignment, terms FROM extensions WHERE course = $1 AND person BETWEEN $2 AND $3
         UNION ALL
         SELECT own.person, assignment, terms
         FROM member_sections AS own JOIN extensions ON extensions.section = own.section
         WHERE own.course = $1 AND own.person BETWEEN $2 AND $3",
    );
    for (person, assignment, Json(terms)) in extensions.all(db).await? {
        records.entry(person).or_default().extensions.entry(assignment).or_default().push(terms);
    }
    Ok(records)
}
