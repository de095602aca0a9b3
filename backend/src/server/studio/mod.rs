//! Authoring in the browser: a course's own exercises, their drafts and versions, and its lessons.
//!
//! Staff may read all of it, and instructors change it. Students read the lessons that are shown.

mod drafts;
mod exercises;
mod files;
mod lessons;
mod publishing;

use warpschool_authoring::Problem;
use warpschool_classroom_api::FileProblem;

use super::access::Routes;
use super::error::Error;

pub fn routes(routes: Routes) -> Routes {
    routes.with(exercises::routes).with(files::routes).with(publishing::routes).with(lessons::routes)
}

pub fn file_problem(Problem { file, line, message }: Problem) -> FileProblem {
    FileProblem { file, line: line.map(|line| line as u32), message }
}

fn refusal(problem: Problem) -> Error {
    Error::bad_request(&file_problem(problem).to_string())
}

/// For work that needs no jail, and may yet take a while.
async fn aside<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Error> {
    Ok(tokio::task::spawn_blocking(work).await.map_err(anyhow::Error::from)?)
}
