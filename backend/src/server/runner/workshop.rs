//! Where tasks are done: in a server that has no workers, and in each worker. It knows of no database.

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use anyhow::anyhow;
use serde::Serialize;
use tokio::runtime::Handle;
use tokio::sync::mpsc;
use warpschool_api::{ApiError, ErrorCode, ProgramEvent, ProgramRequest, Report};
use warpschool_authoring::{self as authoring, Check, LoadError, Suggestions};
use warpschool_classroom_api::PublishingCheck;
use warpschool_judge::{Content, Course, Files, Selection};
use warpschool_sandbox::jail::Cancel;
use warpschool_sandbox::{Sandbox, program};

use super::task::{Authored, Code, Origin, Step, Suggested, Task};
use super::{baselines, judgement};
use crate::embedded;
use crate::judging::{self, Answer};
use crate::server::cache::Cache;
use crate::server::error::{self, Error};
use crate::server::studio::file_problem;

const CACHE_BYTES: usize = 64 << 20;
/// A client that reads nothing for this long loses its run, and so its place.
pub const READER_PATIENCE: Duration = Duration::from_secs(15);

/// Awaited only by a workshop that does not have the exercise loaded.
pub type FetchFiles<'a> = Pin<Box<dyn Future<Output = Result<Files, Error>> + Send + 'a>>;

pub type Events = mpsc::Sender<ProgramEvent>;

/// JSON of a `Result<T, ApiError>`, where the task says what `T` is.
pub type Output = Vec<u8>;

pub struct Workshop {
    pub sandbox: Sandbox,
    course: Arc<Course>,
    stored: Cache<Stored>,
}

struct Stored {
    content: Content,
    files: Files,
}

/// Runs work that blocks. Dropping it ends the work's jails, and the turn lasts until they have ended.
struct Bench {
    workshop: Arc<Workshop>,
    turn: Arc<dyn Send + Sync>,
    cancel: Cancel,
}

impl Drop for Bench {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

impl Workshop {
    pub fn new(course: Arc<Course>) -> anyhow::Result<Arc<Self>> {
        Ok(Arc::new(Self { sandbox: embedded::sandbox()?, course, stored: Cache::new(CACHE_BYTES) }))
    }

    pub async fn perform(
        self: &Arc<Self>,
        task: Task,
        files: FetchFiles<'_>,
        events: Events,
        turn: Arc<dyn Send + Sync>,
    ) -> Output {
        let bench = Bench { workshop: self.clone(), turn, cancel: Cancel::default() };
        bench.perform(task, files, events).await.unwrap_or_else(failure)
    }
}

pub fn failure(Error(error): Error) -> Output {
    serde_json::to_vec(&Err::<(), _>(error)).expect("an error is plain data")
}

fn success(value: impl Serialize) -> Result<Output, Error> {
    Ok(serde_json::to_vec(&Ok::<_, ApiError>(value)).map_err(anyhow::Error::from)?)
}

impl Bench {
    async fn perform(&self, task: Task, files: FetchFiles<'_>, events: Events) -> Result<Output, Error> {
        match task {
            Task::Compile { language, source } => {
                self.run(move |own, cancel| success(own.sandbox.compile(language, &source, cancel)?)).await
            }
            Task::Program(request) => {
                self.run(move |own, cancel| success(run_program(&own.sandbox, request, &events, cancel)?))
                    .await
            }
            Task::OnExercise(Origin::BuiltIn { id }, step) => {
                self.run(move |own, cancel| {
                    let content =
                        own.course.get(&id).ok_or_else(|| anyhow!("no built-in exercise is {id}"))?;
                    take_step(&own.sandbox, content, &Files::new(), step, cancel)
                })
                .await
            }
            Task::OnExercise(Origin::Stored { lesson, id, revision }, step) => {
                let name = format!("{lesson}/{id}#{revision}");
                match (self.workshop.stored.get(&name, self.load(lesson, id, files)).await, step) {
                    (Ok(it), step) => {
                        self.run(move |own, cancel| {
                            take_step(&own.sandbox, &it.content, &it.files, step, cancel)
                        })
                        .await
                    }
                    (Err(Err(error)), _) => Err(error),
                    (Err(Ok(problems)), Step::Load | Step::Validate | Step::Suggest) => {
                        success(Authored::<()>::Err(problems))
                    }
                    (Err(Ok(problems)), _) => {
                        Err(cannot_load(format!("{name} does not load: {}", problems[0])))
                    }
                }
            }
        }
    }

    /// Gives about how many bytes it takes, too. It fails with the author's problems, or with ours.
    async fn load(
        &self,
        lesson: String,
        id: String,
        files: FetchFiles<'_>,
    ) -> Result<(Arc<Stored>, usize), Result<Vec<warpschool_classroom_api::FileProblem>, Error>> {
        let files = files.await.map_err(Err)?;
        let loading = self.run(move |own, cancel| {
            let content = whose_fault(authoring::load(&own.sandbox, &lesson, &id, &files, cancel))?;
            Ok(content.map(|content| Stored { content, files }))
        });
        let stored = loading.await.map_err(Err)?.map_err(Ok)?;
        let files: usize = stored.files.values().map(Vec::len).sum();
        let prepared: usize = stored.content.view().definition.values().map(String::len).sum();
        Ok((Arc::new(stored), 3 * files + 2 * prepared))
    }

    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Workshop, &Cancel) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let (workshop, turn, cancel) = (self.workshop.clone(), self.turn.clone(), self.cancel.clone());
        let work = tokio::task::spawn_blocking(move || {
            let _held = turn;
            work(&workshop, &cancel)
        });
        work.await.map_err(anyhow::Error::from)?
    }
}

fn run_program(
    sandbox: &Sandbox,
    request: ProgramRequest,
    events: &Events,
    cancel: &Cancel,
) -> Result<Report, Error> {
    let runtime = Handle::current();
    Ok(program::run_request(sandbox, request, cancel, |event| {
        if !cancel.is_cancelled() && runtime.block_on(events.send_timeout(event, READER_PATIENCE)).is_err() {
            cancel.cancel();
        }
    })?)
}

fn take_step(
    sandbox: &Sandbox,
    content: &Content,
    files: &Files,
    step: Step,
    cancel: &Cancel,
) -> Result<Output, Error> {
    match step {
        Step::Load => success(Authored::Ok(content.view())),
        Step::Validate => {
            let describe = |Check { name, problem, file }| PublishingCheck { name, problem, file };
            let checks = whose_fault(authoring::validate(sandbox, content, cancel).map_err(LoadError::from))?;
            success(checks.map(|checks| checks.into_iter().map(describe).collect::<Vec<_>>()))
        }
        Step::Suggest => {
            let suggested = whose_fault(authoring::suggest(sandbox, content, files, cancel))?;
            success(suggested.map(|Suggestions { changes, file, text }| Suggested { changes, file, text }))
        }
        Step::Run { code: Code { language, source, compiled }, device } => {
            let (answer, mut drawn) = (Answer { language, source: &source, device, compiled }, Vec::new());
            let report =
                judging::judge_and_draw(sandbox, content, answer, Selection::default(), cancel, &mut drawn)?;
            success((report, drawn))
        }
        Step::Grade { code, seed } => success(judgement::grade(sandbox, content, code, seed, cancel)?),
        Step::Time { code, gpu } => success(judgement::time(sandbox, content, code, &gpu, cancel)?),
        Step::GpuTimes { code: Code { language, source, .. }, at } => {
            let point = content.exercise().at_point(at).ok_or_else(baselines::no_such_point)?;
            success(judging::time_on_gpu(sandbox, content, &point, language, &source, cancel)?)
        }
        Step::CpuTimes { at, known } => success(baselines::time(content, at, known, cancel)?),
    }
}

/// Our fault is an error, and the author's is a reply.
fn whose_fault<T>(loaded: Result<T, LoadError>) -> Result<Authored<T>, Error> {
    match loaded {
        Ok(loaded) => Ok(Ok(loaded)),
        Err(LoadError::Problems(problems)) => Ok(Err(problems.into_iter().map(file_problem).collect())),
        Err(LoadError::Unavailable(cause)) => Err(cannot_load(cause)),
    }
}

pub fn cannot_load(cause: String) -> Error {
    error::log(anyhow!(cause));
    Error::new(ErrorCode::Unavailable, "The server cannot load this exercise. Its log has the cause.")
}
