//! Has a stored submission judged.

use std::sync::Arc;

use super::jobs::{self, Job, Work};
use crate::server::error::Error;
use crate::server::jobs::with_cached_build;
use crate::server::runner::judgement::Judgement;
use crate::server::runner::{Client, Code, Step, Urgency};
use crate::server::{App, library};

/// An error is never the student's, and may pass.
pub async fn judge(
    app: &Arc<App>,
    submission: &str,
    version: &str,
    urgency: Urgency,
) -> Result<Judgement, Error> {
    let exercise = library::content(app, version).await?;
    let Work { language, seed, source } = jobs::work(&mut app.store.db(), submission).await?;
    let code = with_cached_build(app, language, source).await;
    exercise.take(app, Client::Grader(urgency), Step::Grade { code, seed }).await
}

pub async fn time(app: &Arc<App>, job: &Job) -> Result<Option<f64>, Error> {
    let exercise = library::content(app, &job.version).await?;
    let Work { language, source, .. } = jobs::work(&mut app.store.db(), &job.submission).await?;
    let step = Step::Time { code: Code { language, source, compiled: None }, gpu: job.device.clone() };
    exercise.take(app, Client::Grader(Urgency::Background), step).await
}
