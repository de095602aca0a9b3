//! Names and Role Provisioning Services: who is in a platform's course.

use serde::Deserialize;
use serde_json::Value;

use super::{Role, Services};
use crate::http::Failure;
use crate::{Names, User, is_identifier};

const SCOPE: &str = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly";
const MEDIA_TYPE: &str = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json";
const TEST_USER: &str = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser";

#[derive(Debug, Clone)]
pub struct Member {
    pub user: User,
    pub role: Option<Role>,
    pub student_number: Option<String>,
    pub is_active: bool,
    /// The account behind the platform's student view.
    pub is_test: bool,
}

#[derive(Deserialize)]
struct Page {
    members: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    user_id: Value,
    roles: Vec<String>,
    status: Option<String>,
    email: Option<String>,
    lis_person_sourcedid: Option<String>,
    #[serde(flatten)]
    names: Names,
}

impl Services<'_> {
    pub async fn members(&self, url: &str) -> Result<Vec<Member>, Failure> {
        let member = |entry: Entry| {
            let subject = match entry.user_id {
                Value::String(id) if is_identifier(&id) => id,
                Value::Number(id) => id.to_string(),
                _ => return Err(Failure::refused("The LMS lists a member who has no id.".into())),
            };
            let email = entry.email.filter(|_| self.platform.verifies_addresses);
            Ok(Member {
                user: User { subject, name: entry.names.whole(), email, login: None },
                role: Role::of(&entry.roles),
                student_number: entry.lis_person_sourcedid.filter(|number| is_identifier(number)),
                is_active: entry.status.is_none_or(|status| status.eq_ignore_ascii_case("active")),
                is_test: entry.roles.iter().any(|role| role == TEST_USER),
            })
        };
        self.all_pages(url, SCOPE, MEDIA_TYPE, |page: Page| page.members)
            .await?
            .into_iter()
            .map(member)
            .collect()
    }
}
