//! Assignment and Grade Services: a platform's columns, which it calls line items, and their scores.

use reqwest::header::{ACCEPT, CONTENT_TYPE};
use reqwest::{Method, RequestBuilder};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::{Resource, Services};
use crate::http::Failure;

const SCORE_SCOPE: &str = "https://purl.imsglobal.org/spec/lti-ags/scope/score";
const WRITE_SCOPE: &str = "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem";
const READ_SCOPE: &str = "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem.readonly";
const SCORE_TYPE: &str = "application/vnd.ims.lis.v1.score+json";
const ITEM_TYPE: &str = "application/vnd.ims.lis.v2.lineitem+json";
const LIST_TYPE: &str = "application/vnd.ims.lis.v2.lineitemcontainer+json";

/// What a launch offers of this service, under the specification's names.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Grades {
    #[serde(default)]
    scope: Vec<String>,
    lineitems: Option<String>,
    lineitem: Option<String>,
}

impl Grades {
    fn allows(&self, scope: &str) -> bool {
        self.scope.iter().any(|it| it == scope)
    }

    /// The column of the link that was followed.
    pub fn own_column(&self) -> Option<&str> {
        self.lineitem.as_deref().filter(|url| !url.is_empty() && self.allows(SCORE_SCOPE))
    }

    /// Where the course's columns are listed, and whether one may be added there.
    pub fn columns(&self) -> Option<(&str, bool)> {
        let may_read = self.allows(SCORE_SCOPE) && (self.allows(READ_SCOPE) || self.allows(WRITE_SCOPE));
        Some((self.lineitems.as_deref().filter(|_| may_read)?, self.allows(WRITE_SCOPE)))
    }
}

#[derive(Debug, Clone, Deserialize)]
pub struct LineItem {
    #[serde(rename = "id")]
    pub url: String,
    /// A [`Resource`]'s key.
    #[serde(rename = "resourceId")]
    pub resource: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Score {
    pub subject: String,
    /// With none, the platform clears the score that it has.
    pub points: Option<f64>,
    pub maximum: f64,
    pub comment: Option<String>,
    /// In milliseconds. A platform takes a score only if this is in a later second than the last one's.
    pub time: i64,
}

/// A line item's address may have a query, as Moodle's does.
pub fn scores_url(mut line_item: Url) -> Url {
    line_item.set_path(&format!("{}/scores", line_item.path().trim_end_matches('/')));
    line_item
}

fn with_body(request: RequestBuilder, media_type: &str, body: &Value) -> RequestBuilder {
    request.header(CONTENT_TYPE, media_type).body(body.to_string())
}

impl Services<'_> {
    pub async fn line_items(&self, url: &str, may_add: bool) -> Result<Vec<LineItem>, Failure> {
        self.all_pages(url, if may_add { WRITE_SCOPE } else { READ_SCOPE }, LIST_TYPE, |page| page).await
    }

    pub async fn add_line_item(&self, url: &str, resource: &Resource) -> Result<LineItem, Failure> {
        let complete =
            |it: RequestBuilder| with_body(it.header(ACCEPT, ITEM_TYPE), ITEM_TYPE, &resource.line_item());
        self.call(Method::POST, url, WRITE_SCOPE, complete).await?.json()
    }

    /// Fetches the one access token that scores which are sent at once then share.
    pub async fn prepare_for_scores(&self) -> Result<(), Failure> {
        self.access_token(SCORE_SCOPE).await.map(drop)
    }

    pub async fn send_score(&self, line_item: &str, score: &Score) -> Result<(), Failure> {
        let time = jiff::Timestamp::from_millisecond(score.time).unwrap_or_default();
        let mut body = json!({
            "userId": score.subject,
            "timestamp": format!("{:.3}", time.display_with_offset(jiff::tz::Offset::UTC)),
            "activityProgress": if score.points.is_some() { "Completed" } else { "Initialized" },
            // Platforms pass over a score with any other.
            "gradingProgress": "FullyGraded",
        });
        if let Some(points) = score.points {
            (body["scoreGiven"], body["scoreMaximum"]) = (points.into(), score.maximum.into());
        }
        if let Some(comment) = &score.comment {
            body["comment"] = comment.as_str().into();
        }
        let url = scores_url(self.platform.allowed(line_item)?);
        self.call(Method::POST, url.as_str(), SCORE_SCOPE, |it| with_body(it, SCORE_TYPE, &body))
            .await
            .map(drop)
    }
}
