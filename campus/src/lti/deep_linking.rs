//! Answers a platform that asks for something to link to.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::launch::claim_name;
use super::{Key, Platform, RESOURCE_PARAMETER};
use crate::Refusal;

const LINK: &str = "ltiResourceLink";

/// What the platform asked for, under the specification's names.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct DeepLinking {
    pub deep_link_return_url: String,
    accept_types: Vec<String>,
    #[serde(default)]
    accept_presentation_document_targets: Vec<String>,
    accept_lineitem: Option<bool>,
    data: Option<Value>,
}

/// Something that a platform can link to, and keep a column of scores for.
pub struct Resource {
    /// It comes back with each launch, also from a copy of the platform's course.
    pub key: String,
    pub title: String,
    pub maximum: f64,
}

impl DeepLinking {
    pub(super) fn checked(self, platform: &Platform) -> Result<Self, Refusal> {
        platform.allowed(&self.deep_link_return_url)?;
        if !self.accept_types.iter().any(|kind| kind == LINK) {
            return Err(Refusal::Unsupported("this place in the LMS takes no link to a tool".into()));
        }
        Ok(self)
    }

    /// The form field `JWT` for the return URL. With no resource, it says that nothing was chosen.
    pub fn answer(
        &self,
        platform: &Platform,
        deployment: &str,
        key: &Key,
        launch: &Url,
        chosen: Option<&Resource>,
    ) -> String {
        let items = Vec::from_iter(chosen.map(|resource| self.item(launch, resource)));
        let mut claims = json!({
            "iss": platform.client_id,
            "aud": platform.issuer,
            claim_name("lti/claim/deployment_id"): deployment,
            claim_name("lti/claim/message_type"): "LtiDeepLinkingResponse",
            claim_name("lti/claim/version"): "1.3.0",
            claim_name("lti-dl/claim/content_items"): items,
        });
        if let Some(data) = &self.data {
            claims[claim_name("lti-dl/claim/data")] = data.clone();
        }
        key.sign(claims, "nonce")
    }

    fn item(&self, launch: &Url, resource: &Resource) -> Value {
        let custom = json!({ RESOURCE_PARAMETER: resource.key });
        let mut item = json!({ "type": LINK, "title": resource.title, "url": launch, "custom": custom });
        if resource.maximum > 0.0 && self.accept_lineitem != Some(false) {
            item["lineItem"] = resource.line_item();
        }
        if self.accept_presentation_document_targets.iter().any(|target| target == "window") {
            item["window"] = json!({ "targetName": "_blank" });
        }
        item
    }
}

impl Resource {
    pub(super) fn line_item(&self) -> Value {
        json!({ "label": self.title, "scoreMaximum": self.maximum, "resourceId": self.key })
    }
}
