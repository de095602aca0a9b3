use std::path::Path;

use anyhow::{Result, ensure};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, raw_sql};
use warpschool_api::Language;
use warpschool_classroom_api::{GradeState, Gradebook};

use crate::class::{foundations, solution};
use crate::load::{Answer, assign, enrol};
use crate::measure::{Site, heading, percentile, row, timed};

const ASSIGNMENTS: usize = 10;
const ITEMS_EACH: usize = 5;
const ATTEMPTS: usize = 2;

/// Grading a whole term would take an hour, so one student's graded work is copied to the others.
const COPY_WORK: &str = "
    CREATE TEMP TABLE copies AS
    SELECT lower(hex(randomblob(18))) AS copy, id AS original, members.person AS owner
    FROM submissions JOIN members USING (course) WHERE members.person <> submissions.person AND lms_id IS NOT NULL;
    INSERT INTO submissions
        (id, course, person, item, number, request_key, submitted_at, language, sha256, seed, is_automatic, is_free)
    SELECT copy, course, owner, item, number, request_key, submitted_at, language, sha256, seed, is_automatic, is_free
    FROM copies JOIN submissions ON id = original;
    INSERT INTO scores (submission, version, outcome, passes_visible_cases)
    SELECT copy, version, outcome, passes_visible_cases FROM copies JOIN scores ON submission = original;";

pub fn run(students: usize) -> Result<()> {
    let site = Site::new()?;
    let (school, exercises) = (&site.school, foundations()?);
    let (student, address) = (enrol(school, students, 1).remove(0), &school.server.address);
    let mut exercises = exercises.iter().map(String::as_str).cycle();
    for assignment in 0..ASSIGNMENTS {
        let chosen: Vec<_> = exercises.by_ref().take(ITEMS_EACH).collect();
        for (item, exercise) in assign(school, &format!("Lab {assignment}"), &chosen).iter().zip(chosen) {
            let (language, source) = Language::ALL
                .into_iter()
                .rev()
                .find_map(|language| Some((language, solution(exercise, language).ok()?)))
                .expect("an exercise has a solution");
            for attempt in 0..ATTEMPTS {
                student.verdict(
                    address,
                    &student.submit(address, &Answer::new(item, language, &source, attempt))?,
                )?;
            }
        }
    }
    copy_work(&site.data.path().join("warpschool.sqlite"))?;

    let book: Gradebook = school.instructor.get(&school.path("/gradebook")).json();
    let scored =
        book.rows.iter().flat_map(|row| &row.items).filter(|grade| grade.state == GradeState::Scored).count();
    let items = ASSIGNMENTS * ITEMS_EACH;
    ensure!(scored == students * items, "the gradebook has {scored} scores");
    let median = |route: &str| {
        let once = |_| {
            let (reply, seconds) = timed(|| school.instructor.get(&school.path(route)));
            ensure!(reply.status() == 200, "{route}: {}", reply.text());
            Ok(seconds)
        };
        (0..5).map(once).collect::<Result<Vec<_>>>().map(|times| percentile(&times, 50))
    };
    heading(&format!(
        "A gradebook of {students} students by {items} exercises, with {ATTEMPTS} attempts at each"
    ));
    let baseline = format!("The list of members: {}", median("/members")?);
    row("As JSON, median of 5", &median("/gradebook")?, "1 s", &baseline);
    row("As CSV, median of 5", &median("/gradebook.csv?items=true")?, "", &baseline);
    row("The server's peak memory", &site.memory("VmHWM"), "300 MB", "");
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
async fn copy_work(database: &Path) -> Result<()> {
    let mut connection = SqliteConnectOptions::new().filename(database).connect().await?;
    raw_sql(COPY_WORK).execute(&mut connection).await?;
    Ok(())
}
