//! The gradebook, and its files. Each file is made from the page's own figures.

use std::collections::HashMap;
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use tokio::task::block_in_place;
use warpschool_classroom_api::{
    FillOptions, FilledGradebook, Grade, GradeState, Gradebook, GradebookAssignment, GradebookRow, Member,
    Named,
};
use warpschool_classroom_rules::grade::{Assignment, Item, Record};
use warpschool_classroom_rules::gradebook_file::{Column, Mark, Student, fill, plain_csv};

use super::book::{Class, name_of};
use crate::server::App;
use crate::server::access::Seat;
use crate::server::download::Download;
use crate::server::error::{Error, Reply};
use crate::server::extract::{Query, Upload};
use crate::store::sql;

async fn open(app: &App, seat: &Seat) -> Result<(Class, Gradebook), Error> {
    let db = &mut app.store.db();
    let mut class = Class::open(db, seat).await?;
    class.syllabus.assignments.retain(|assignment| assignment.is_published);
    let sections = sql!("SELECT id, name FROM sections WHERE course = $1", seat.course);
    let sections: HashMap<String, String> = sections.all(db).await?.into_iter().collect();
    let column = |it: &Assignment| GradebookAssignment {
        id: it.id.clone(),
        title: it.title.clone(),
        possible: it.possible(),
        is_released: it.is_released,
        items: it
            .items
            .iter()
            .map(|it| Named { id: it.id.clone(), name: it.exercise.title.clone() })
            .collect(),
    };
    let row = |(member, record): &(Member, Record)| {
        let standing = class.standing(record);
        let mut sections: Vec<_> =
            member.sections.iter().filter_map(|id| sections.get(id).cloned()).collect();
        sections.sort();
        GradebookRow {
            person: name_of(member),
            handle: member.account.handle().into(),
            sections,
            assignments: standing.assignments.iter().map(|it| it.grade).collect(),
            items: standing.assignments.iter().flat_map(|it| &it.items).map(|it| it.grade).collect(),
            total: standing.total,
            late_days_left: standing.late_days_left,
        }
    };
    let rows = block_in_place(|| class.students.iter().map(row).collect());
    let book = Gradebook { assignments: class.syllabus.assignments.iter().map(column).collect(), rows };
    Ok((class, book))
}

/// Every grade of the students within reach
#[utoipa::path(get, path = "/api/courses/{course}/gradebook", responses((status = 200, body = Gradebook)))]
pub async fn gradebook(State(app): State<Arc<App>>, seat: Seat) -> Reply<Gradebook> {
    Ok(Json(open(&app, &seat).await?.1))
}

fn mark(grade: &Grade) -> Mark {
    match (grade.state, grade.points) {
        (GradeState::Scored, Some(points)) => Mark::Points(points),
        (GradeState::Missing, _) => Mark::Missing,
        (GradeState::Excused, _) => Mark::Excused,
        _ => Mark::Pending,
    }
}

fn assignment_columns(book: &Gradebook) -> Vec<Column> {
    book.assignments.iter().map(|it| Column { title: it.title.clone(), out_of: it.possible }).collect()
}

fn students(class: &Class, book: &Gradebook, marks: impl Fn(&GradebookRow) -> Vec<Mark>) -> Vec<Student> {
    let student = |((member, _), row): (&(Member, Record), &GradebookRow)| Student {
        name: member.account.name.clone(),
        email: member.account.email.clone(),
        login: member.login.clone().or_else(|| member.account.login.clone()),
        lms_id: member.lms_id.clone(),
        student_number: member.student_number.clone(),
        sections: row.sections.clone(),
        marks: marks(row),
    };
    class.students.iter().zip(&book.rows).map(student).collect()
}

#[derive(Deserialize)]
pub struct Detail {
    #[serde(default)]
    items: bool,
}

/// The gradebook as CSV
#[utoipa::path(
    get,
    path = "/api/courses/{course}/gradebook.csv",
    params(("items" = Option<bool>, Query, description = "Adds a column for each exercise")),
    responses((status = 200, body = str, content_type = "text/csv"))
)]
pub async fn gradebook_csv(
    State(app): State<Arc<App>>,
    seat: Seat,
    Query(Detail { items }): Query<Detail>,
) -> Result<Download, Error> {
    let (class, book) = open(&app, &seat).await?;
    let mut columns = assignment_columns(&book);
    for assignment in class.syllabus.assignments.iter().filter(|_| items) {
        let title = |item: &Item| format!("{}: {}", assignment.title, item.exercise.title);
        columns.extend(
            assignment.items.iter().map(|item| Column { title: title(item), out_of: item.possible() }),
        );
    }
    // What is possible differs between students, so the total is a share.
    columns.push(Column { title: "Total so far".into(), out_of: 100.0 });
    let students = students(&class, &book, |row| {
        let share = row.total.points.map(|points| 100.0 * points / row.total.possible);
        let total = Grade { points: share.filter(|share| share.is_finite()), ..row.total };
        row.assignments.iter().chain(row.items.iter().filter(|_| items)).chain([&total]).map(mark).collect()
    });
    Ok(Download { name: "gradebook.csv".into(), bytes: block_in_place(|| plain_csv(&columns, &students)) })
}

#[derive(Deserialize)]
pub struct Filling {
    options: Option<String>,
}

/// Fills the assignments' scores into a gradebook file that an LMS exported
#[utoipa::path(
    post,
    path = "/api/courses/{course}/gradebook/lms",
    params(("options" = Option<String>, Query, description = "JSON with `choices` and `missing_as_zero`")),
    request_body(content = Vec<u8>, content_type = "application/octet-stream"),
    responses((status = 200, body = FilledGradebook))
)]
pub async fn fill_lms_file(
    State(app): State<Arc<App>>,
    seat: Seat,
    Query(Filling { options }): Query<Filling>,
    Upload(bytes): Upload,
) -> Reply<FilledGradebook> {
    let options = serde_json::from_str::<FillOptions>(options.as_deref().unwrap_or("{}"));
    let options =
        options.map_err(|problem| Error::bad_request(&format!("The options cannot be read: {problem}.")))?;
    let (class, book) = open(&app, &seat).await?;
    let students = students(&class, &book, |row| row.assignments.iter().map(mark).collect());
    let filled = block_in_place(|| fill(&bytes, &assignment_columns(&book), &students, &options));
    Ok(Json(filled.map_err(|problem| Error::bad_request(&problem.to_string()))?))
}
