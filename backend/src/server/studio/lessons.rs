//! A course's own lessons: a text, and exercises in order.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use utoipa_axum::routes;
use warpschool_api::{Catalogue, ErrorCode, ExerciseEntry, LessonEntry};
use warpschool_authoring as authoring;
use warpschool_classroom_api::{CourseCatalogue, CourseLesson, LessonChange, LessonExercise, LessonOrder};

use super::{aside, drafts};
use crate::server::access::{Access, Routes, Seat};
use crate::server::error::{Error, Reply};
use crate::server::extract::{Body, Parameters};
use crate::server::grading::Sight;
use crate::server::library::versions;
use crate::server::{App, text};
use crate::store::{Db, new_id, sql};

const MAX_LESSONS: u32 = 100;
const MAX_EXERCISES_IN_LESSON: usize = 100;
const MAX_TEXT_BYTES: usize = 64 << 10;

pub fn routes(routes: Routes) -> Routes {
    routes
        .route(Access::Member, routes!(course_lessons))
        .route(Access::Member, routes!(course_catalogue))
        .route(Access::Instructor, routes!(create_lesson))
        .route(Access::Instructor, routes!(change_lesson, delete_lesson))
        .route(Access::Instructor, routes!(order_lessons))
}

/// Without their `html`.
async fn all(app: &App, seat: &Seat, with_hidden: bool) -> Result<Vec<CourseLesson>, Error> {
    let (db, course) = (&mut app.store.db(), &seat.course);
    let mut published = versions::latest_in(db, course).await?;
    if !seat.role.is_staff() && !published.is_empty() {
        let sight = Sight::of(db, seat).await?;
        published.retain(|it| sight.shows(&it.key) || !sight.conceals(&it.entry.id));
    }
    let published: HashMap<_, _> = published.iter().map(|it| (&*it.entry.id, &it.entry)).collect();
    let links = sql!(
        "SELECT lesson, exercise, exercises.title FROM lesson_exercises JOIN lessons ON lessons.id = lesson
         LEFT JOIN exercises ON exercises.id = exercise WHERE lessons.course = $1 ORDER BY lesson_exercises.place",
        course
    );
    let mut exercises = HashMap::<String, Vec<_>>::new();
    for (lesson, id, draft_title) in links.all::<(String, String, Option<String>)>(db).await? {
        let entry =
            app.course.get(&id).map(|it| it.entry()).or_else(|| published.get(&*id).copied()).cloned();
        let title = entry.as_ref().map(|entry| entry.title.clone()).or(draft_title.filter(|_| with_hidden));
        exercises.entry(lesson).or_default().extend(title.map(|title| LessonExercise { id, title, entry }));
    }
    let lessons = sql!(
        "SELECT id, revision, title, markdown, is_shown FROM lessons WHERE course = $1 ORDER BY place, id",
        course
    );
    let lessons = lessons.all(db).await?.into_iter().map(|(id, revision, title, markdown, is_shown)| {
        let exercises = exercises.remove::<String>(&id).unwrap_or_default();
        CourseLesson { id, revision, title, markdown, html: String::new(), is_shown, exercises }
    });
    Ok(lessons.filter(|lesson| lesson.is_shown || with_hidden).collect())
}

async fn seen_from(app: &App, seat: &Seat) -> Reply<Vec<CourseLesson>> {
    let mut lessons = all(app, seat, seat.role.is_staff()).await?;
    let rendered = aside(move || {
        for lesson in &mut lessons {
            let plain = |_| html_escape::encode_text(&lesson.markdown).into_owned();
            lesson.html = authoring::markdown(&lesson.markdown).unwrap_or_else(plain);
        }
        lessons
    });
    Ok(Json(rendered.await?))
}

/// The course's lessons, in order. A student gets those that are shown, with their published exercises
#[utoipa::path(get, path = "/api/courses/{course}/lessons", responses((status = 200, body = Vec<CourseLesson>)))]
async fn course_lessons(State(app): State<Arc<App>>, seat: Seat) -> Reply<Vec<CourseLesson>> {
    seen_from(&app, &seat).await
}

/// The shown lessons and their published exercises, without their texts
#[utoipa::path(get, path = "/api/courses/{course}/catalogue", responses((status = 200, body = CourseCatalogue)))]
async fn course_catalogue(State(app): State<Arc<App>>, seat: Seat) -> Reply<CourseCatalogue> {
    let title = sql!("SELECT title FROM courses WHERE id = $1", seat.course).one(&mut app.store.db()).await?;
    let entry = |CourseLesson { id, title, exercises, .. }| {
        let entries = exercises.into_iter().filter_map(|exercise| exercise.entry);
        let exercises = entries.map(|entry| ExerciseEntry { lesson: id.clone(), ..entry }).collect();
        LessonEntry { id, title, summary: String::new(), exercises }
    };
    let lessons = all(&app, &seat, false).await?.into_iter().map(entry).collect();
    Ok(Json(CourseCatalogue { id: seat.course, title, catalogue: Catalogue { lessons } }))
}

async fn checked(app: &App, course: &str, mut change: LessonChange) -> Result<LessonChange, Error> {
    change.title = text::line("The title", &change.title)?;
    if change.markdown.len() > MAX_TEXT_BYTES {
        let limit = format!("A lesson's text may take {} KB.", MAX_TEXT_BYTES >> 10);
        return Err(Error::new(ErrorCode::TooLarge, limit));
    }
    if change.exercises.len() > MAX_EXERCISES_IN_LESSON {
        return Err(Error::bad_request(&format!(
            "A lesson holds at most {MAX_EXERCISES_IN_LESSON} exercises."
        )));
    }
    let (own, mut listed) = (drafts::all(&mut app.store.db(), course).await?, BTreeSet::new());
    for id in &change.exercises {
        if app.course.get(id).is_none() && !own.iter().any(|exercise| exercise.id == *id) {
            return Err(Error::bad_request(
                "One of the exercises is neither built in nor this course's own.",
            ));
        }
        if !listed.insert(id) {
            return Err(Error::bad_request("An exercise is listed twice."));
        }
    }
    aside(move || match authoring::markdown(&change.markdown) {
        Ok(_) => Ok(change),
        Err(problem) => {
            let line = problem.line.map(|line| format!(", line {line}")).unwrap_or_default();
            Err(Error::bad_request(&format!("The text{line}: {}", problem.message)))
        }
    })
    .await?
}

async fn add(db: &mut Db, course: &str, lesson: &LessonChange) -> anyhow::Result<()> {
    let id = new_id();
    let add = sql!(
        "INSERT INTO lessons (id, course, place, revision, title, markdown, is_shown)
         SELECT $1, $2, COALESCE(MAX(place), 0) + 1, 1, $3, $4, $5 FROM lessons WHERE course = $2",
        id,
        course,
        lesson.title,
        lesson.markdown,
        lesson.is_shown
    );
    add.run(db).await?;
    set_exercises(db, &id, &lesson.exercises).await
}

async fn set_exercises(db: &mut Db, lesson: &str, exercises: &[String]) -> anyhow::Result<()> {
    sql!("DELETE FROM lesson_exercises WHERE lesson = $1", lesson).run(db).await?;
    for (place, exercise) in (0_u32..).zip(exercises) {
        let add = "INSERT INTO lesson_exercises (lesson, place, exercise) VALUES ($1, $2, $3)";
        sql!(add, lesson, place, exercise).run(db).await?;
    }
    Ok(())
}

/// Adds a lesson at the end, and gives all of them
#[utoipa::path(
    post,
    path = "/api/courses/{course}/lessons",
    request_body = LessonChange,
    responses((status = 200, body = Vec<CourseLesson>))
)]
async fn create_lesson(
    State(app): State<Arc<App>>,
    seat: Seat,
    Body(lesson): Body<LessonChange>,
) -> Reply<Vec<CourseLesson>> {
    let lesson = checked(&app, &seat.course, lesson).await?;
    let mut db = app.store.begin().await?;
    let count = sql!("SELECT COUNT(*) FROM lessons WHERE course = $1", seat.course);
    if count.one::<u32>(&mut db).await? >= MAX_LESSONS {
        return Err(Error::conflict(&format!("A course holds at most {MAX_LESSONS} lessons.")));
    }
    add(&mut db, &seat.course, &lesson).await?;
    db.commit().await?;
    seen_from(&app, &seat).await
}

/// Changes a lesson, and gives all of them
#[utoipa::path(
    put,
    path = "/api/courses/{course}/lessons/{lesson}",
    request_body = LessonChange,
    responses((status = 200, body = Vec<CourseLesson>))
)]
async fn change_lesson(
    State(app): State<Arc<App>>,
    seat: Seat,
    path: Parameters,
    Body(lesson): Body<LessonChange>,
) -> Reply<Vec<CourseLesson>> {
    let lesson = checked(&app, &seat.course, lesson).await?;
    let change = sql!(
        "UPDATE lessons SET revision = revision + 1, title = $3, markdown = $4, is_shown = $5
         WHERE id = $1 AND revision = $2",
        &path["lesson"],
        lesson.base,
        lesson.title,
        lesson.markdown,
        lesson.is_shown
    );
    let mut db = app.store.begin().await?;
    if change.run(&mut db).await? == 0 {
        return Err(Error::conflict("The lesson has been changed elsewhere since you opened it."));
    }
    set_exercises(&mut db, &path["lesson"], &lesson.exercises).await?;
    db.commit().await?;
    seen_from(&app, &seat).await
}

/// Deletes a lesson. Its exercises stay
#[utoipa::path(delete, path = "/api/courses/{course}/lessons/{lesson}", responses((status = 200)))]
async fn delete_lesson(State(app): State<Arc<App>>, path: Parameters) -> Result<(), Error> {
    sql!("DELETE FROM lessons WHERE id = $1", &path["lesson"]).run(&mut app.store.db()).await?;
    Ok(())
}

/// Puts the lessons in a new order
#[utoipa::path(
    put,
    path = "/api/courses/{course}/lesson-order",
    request_body = LessonOrder,
    responses((status = 200))
)]
async fn order_lessons(
    State(app): State<Arc<App>>,
    seat: Seat,
    Body(LessonOrder { lessons }): Body<LessonOrder>,
) -> Result<(), Error> {
    let mut db = app.store.begin().await?;
    let known: Vec<String> =
        sql!("SELECT id FROM lessons WHERE course = $1", seat.course).all(&mut db).await?;
    if lessons.len() != known.len() || !known.iter().all(|id| lessons.contains(id)) {
        return Err(Error::conflict("These are not the course's lessons as they are now. Reload the page."));
    }
    for (place, id) in (0_u32..).zip(&lessons) {
        sql!("UPDATE lessons SET place = $2 WHERE id = $1", id, place).run(&mut db).await?;
    }
    Ok(db.commit().await?)
}
