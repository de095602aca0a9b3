//! Works through the queue of [`jobs`], and tells those who wait.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::{Notify, broadcast};
use tokio::time::{sleep, timeout};
use warpschool_classroom_rules::grade::Outcome;

use super::jobs::{self, Job};
use super::{exams, judging, leases};
use crate::server::error::Error;
use crate::server::runner::judgement::Judgement;
use crate::server::runner::{Urgency, killed_its_workers};
use crate::server::{App, metrics};
use crate::store::new_id;

/// After so many failures of ours a job gives up, and waits for staff.
const MAX_TRIES: u32 = 3;
const PAUSE: Duration = Duration::from_secs(1);
/// How often it looks whether another server has given a verdict that someone here waits for.
const GLANCE: Duration = Duration::from_millis(300);

pub struct Grader {
    /// Names this process in its leases.
    id: String,
    running: Mutex<Vec<Job>>,
    /// What other servers had in hand at the last look.
    elsewhere: Mutex<Vec<Job>>,
    has_news: Notify,
    news: broadcast::Sender<News>,
}

#[derive(Clone)]
pub(super) enum News {
    /// A job of this submission has ended here.
    Ended(String),
    /// The submissions that any server has yet to grade.
    Waiting(Arc<HashSet<String>>),
}

impl News {
    pub fn may_concern(&self, submission: &str) -> bool {
        match self {
            Self::Ended(own) => own == submission,
            Self::Waiting(all) => !all.contains(submission),
        }
    }
}

impl Default for Grader {
    fn default() -> Self {
        let (running, elsewhere, has_news) = Default::default();
        Self { id: new_id(), running, elsewhere, has_news, news: broadcast::Sender::new(256) }
    }
}

impl Grader {
    pub(super) fn wake(&self) {
        self.has_news.notify_one();
    }

    pub(super) fn subscribe(&self) -> broadcast::Receiver<News> {
        self.news.subscribe()
    }

    pub(super) fn is_running(&self, submission: &str) -> bool {
        let has_it = |jobs| locked(jobs).iter().any(|job| job.submission == submission);
        has_it(&self.running) || has_it(&self.elsewhere)
    }
}

fn locked(jobs: &Mutex<Vec<Job>>) -> MutexGuard<'_, Vec<Job>> {
    jobs.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts jobs until the server stops. An [`Error`] has been logged where it arose, and the job that met it is
/// still in the queue.
pub async fn keep_grading(app: Arc<App>) {
    if app.store.is_shared() {
        tokio::spawn(keep_leases(app.clone()));
        tokio::spawn(watch_other_servers(app.clone()));
    }
    let grading = async {
        while !app.stopping.is_cancelled() {
            if start_jobs(&app).await.is_err() {
                app.stopping.run_until_cancelled(sleep(PAUSE)).await;
            }
            app.stopping.run_until_cancelled(timeout(PAUSE, app.grader.has_news.notified())).await;
        }
    };
    let ending_exams = async {
        while !app.stopping.is_cancelled() {
            _ = exams::send_drafts(&app).await;
            app.stopping.run_until_cancelled(sleep(PAUSE)).await;
        }
    };
    tokio::join!(grading, ending_exams);
}

fn lease_milliseconds(app: &App) -> i64 {
    app.runner.failover.as_millis() as i64
}

/// A failure shows in [`start_jobs`] too, which logs it.
async fn keep_leases(app: Arc<App>) {
    loop {
        sleep(app.runner.failover / 4).await;
        if !locked(&app.grader.running).is_empty() {
            _ = leases::renew(&mut app.store.db(), &app.grader.id, lease_milliseconds(&app)).await;
        }
    }
}

/// One query serves all who wait here, however many they are.
async fn watch_other_servers(app: Arc<App>) {
    loop {
        sleep(GLANCE).await;
        if app.grader.news.receiver_count() > 0
            && let Ok(waiting) = jobs::ungraded(&mut app.store.db()).await
        {
            _ = app.grader.news.send(News::Waiting(Arc::new(waiting.into_iter().collect())));
        }
    }
}

async fn start_jobs(app: &Arc<App>) -> Result<(), Error> {
    let (grader, db, is_shared) = (&app.grader, &mut app.store.db(), app.store.is_shared());
    // Taken first, so that a job which ends meanwhile is not started again.
    let (running, slots) = (locked(&grader.running).clone(), app.runner.grading_slots());
    let elsewhere = if is_shared { leases::of_others(db, &grader.id).await? } else { Vec::new() };
    locked(&grader.elsewhere).clone_from(&elsewhere);
    if running.iter().filter(|job| !job.is_background).count() >= slots {
        return Ok(());
    }
    let live = running.iter().chain(&elsewhere).filter(|job| !job.is_background);
    let busy: Vec<_> = live.map(|job| &*job.person).collect();
    let mut front = jobs::front(db, 32 + (2 * slots + elsewhere.len()) as u32, &busy).await?;
    front.retain(|job| !elsewhere.iter().any(|other| other.is_same(job)));
    for job in choose(front, running, slots) {
        if is_shared && !leases::take(db, &job, &grader.id, lease_milliseconds(app)).await? {
            grader.wake();
            continue;
        }
        locked(&grader.running).push(job.clone());
        app.tasks.spawn(run(Running { app: app.clone(), job }));
    }
    Ok(())
}

/// A student has one live job running at most. Background jobs start only while no live one waits, and leave a
/// slot for the next.
fn choose(front: Vec<Job>, mut running: Vec<Job>, slots: usize) -> Vec<Job> {
    let (before, mut live_work_waits) = (running.len(), false);
    for job in front {
        if running.iter().any(|it| it.is_same(&job)) {
            continue;
        }
        let mut live = running.iter().filter(|it| !it.is_background);
        let may_start = if job.is_background {
            !live_work_waits && running.len() < (slots - 1).max(1)
        } else {
            live.clone().count() < slots && live.all(|it| it.person != job.person)
        };
        live_work_waits |= !may_start && !job.is_background;
        running.extend(may_start.then_some(job));
    }
    running.split_off(before)
}

/// Frees its slot however the job ends.
struct Running {
    app: Arc<App>,
    job: Job,
}

impl Drop for Running {
    fn drop(&mut self) {
        locked(&self.app.grader.running).retain(|job| *job != self.job);
        _ = self.app.grader.news.send(News::Ended(self.job.submission.clone()));
        self.app.grader.wake();
    }
}

async fn run(running: Running) {
    let Running { app, job } = &running;
    let done = if job.device.is_empty() { grade(app, job).await } else { time(app, job).await };
    if done.is_err() {
        // The database takes no write, as on a full disk. Grading it again at once would only heat the room.
        app.stopping.run_until_cancelled(sleep(5 * PAUSE)).await;
    }
}

async fn grade(app: &Arc<App>, job: &Job) -> Result<(), Error> {
    let urgency = if job.is_background { Urgency::Background } else { Urgency::Live };
    let judgement = match judging::judge(app, &job.submission, &job.version, urgency).await {
        Ok(judgement) => judgement,
        Err(error) if try_later(app, job, &error).await? => return Ok(()),
        Err(error) => {
            tracing::error!(
                submission = job.submission,
                cause = error.0.message,
                "could not grade a submission"
            );
            Judgement::our_fault(&error.0.message)
        }
    };
    let mut db = app.store.begin().await?;
    let is_new = job.finish(&mut db, &judgement).await?;
    db.commit().await?;
    if is_new {
        metrics::count_grading(match judgement.outcome {
            Outcome::CompileError => "compile-error",
            Outcome::OurFault => "our-fault",
            outcome if outcome.is_pass() => "passed",
            _ => "failed",
        });
    }
    Ok(())
}

async fn time(app: &Arc<App>, job: &Job) -> Result<(), Error> {
    let seconds = match judging::time(app, job).await {
        Ok(seconds) => seconds,
        Err(error) if try_later(app, job, &error).await? => return Ok(()),
        Err(_) => None,
    };
    let mut db = app.store.begin().await?;
    job.finish_timing(&mut db, seconds).await?;
    Ok(db.commit().await?)
}

/// False where the job has had its tries. What passes with time, such as a full queue, uses up none.
async fn try_later(app: &App, job: &Job, error: &Error) -> Result<bool, Error> {
    let (failures, seconds) = match error.0.retry_after_seconds {
        Some(seconds) => (job.failures, seconds),
        None => (job.failures + 1, (job.failures + 1).pow(2)),
    };
    if failures >= MAX_TRIES || killed_its_workers(error) {
        return Ok(false);
    }
    job.postpone(&mut app.store.db(), failures, 1000 * i64::from(seconds)).await?;
    Ok(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A name's letter is the student; a capital makes it a regrade.
    fn jobs(names: &str) -> Vec<Job> {
        let job = |name: &str| Job {
            submission: name.into(),
            version: String::new(),
            device: String::new(),
            is_background: name.starts_with(char::is_uppercase),
            failures: 0,
            person: name[..1].to_lowercase(),
            item: String::new(),
        };
        names.split_whitespace().map(job).collect()
    }

    fn chosen(front: &str, running: &str, slots: usize) -> String {
        let names: Vec<_> =
            choose(jobs(front), jobs(running), slots).into_iter().map(|it| it.submission).collect();
        names.join(" ")
    }

    #[test]
    fn one_student_holds_one_slot() {
        assert_eq!(chosen("a1 a2 a3 b1 c1", "", 2), "a1 b1");
        assert_eq!(chosen("a1 a2 b1", "a1", 2), "b1");
    }

    #[test]
    fn regrades_yield_to_live_work() {
        assert_eq!(chosen("A1 B1 C1 D1", "", 3), "A1 B1");
        assert_eq!(chosen("a1 b1 C1 D1", "C1", 2), "a1 b1");
        assert_eq!(chosen("a1 a2 C1", "a1", 4), "");
        assert_eq!(chosen("A1 B1", "", 1), "A1");
    }
}
