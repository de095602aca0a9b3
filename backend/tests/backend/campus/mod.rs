//! Campus sign-in and LTI: against a mock that can misbehave, and in `peers` against what others wrote.

mod accounts;
mod browser;
mod launches;
mod mock;
mod peers;
mod protocol;
mod rosters;
mod tokens;

use std::sync::Arc;

use serde_json::{Value, json};
use warpschool_classroom_api::*;

pub use self::browser::Browser;
pub use self::mock::{Canned, Mock};
use crate::school::{School, User};
use crate::server::{Reply, Server};

const CLIENT: &str = "warpschool";
const LEARNER: &str = "http://purl.imsglobal.org/vocab/lis/v2/membership#Learner";
const INSTRUCTOR: &str = "http://purl.imsglobal.org/vocab/lis/v2/membership#Instructor";

pub fn claim(name: &str) -> String {
    format!("https://purl.imsglobal.org/spec/{name}")
}

pub fn registration(address: &str) -> LmsRegistration {
    LmsRegistration {
        name: "Example LMS".into(),
        issuer: address.into(),
        client_id: CLIENT.into(),
        deployments: vec!["1".into()],
        authorization_url: format!("{address}/authorize"),
        token_url: format!("{address}/token"),
        keys_url: format!("{address}/jwks"),
        verifies_addresses: true,
        instructors_may_teach: true,
        ..LmsRegistration::default()
    }
}

/// Gives the registration's route.
pub fn register(school: &School, registration: &LmsRegistration) -> String {
    let id: String = school.administrator.post("/api/administration/lms", registration).json();
    format!("/api/administration/lms/{id}")
}

fn school_with_provider(issuer: &str) -> School {
    let flags = ["--oidc-issuer", issuer, "--oidc-client-id", CLIENT, "--oidc-client-secret", "s3cret"];
    School::on(Server::start(&[&flags[..], &["--oidc-login-claim", "netid"]].concat()))
}

/// A school whose provider and LMS are one mock, with the course linked.
fn campus() -> (School, Mock) {
    let mock = Mock::start();
    let school = school_with_provider(&mock.address);
    register(&school, &registration(&mock.address));
    mock.link(&school, &school.course, "gpu-101");
    (school, mock)
}

impl Mock {
    /// The claims of a student's launch from the course `gpu-101`, whose address is `NAME@example.edu`.
    pub fn student(&self, name: &str) -> Value {
        let scopes = ["score", "lineitem"].map(|scope| claim(&format!("lti-ags/scope/{scope}")));
        json!({
            "sub": name, "name": name, "email": format!("{name}@example.edu"),
            claim("lti/claim/message_type"): "LtiResourceLinkRequest",
            claim("lti/claim/version"): "1.3.0",
            claim("lti/claim/deployment_id"): "1",
            claim("lti/claim/target_link_uri"): "https://elsewhere.example/",
            claim("lti/claim/resource_link"): { "id": "link" },
            claim("lti/claim/roles"): [LEARNER],
            claim("lti/claim/context"): { "id": "gpu-101", "title": "GPU 101" },
            claim("lti-ags/claim/endpoint"): { "scope": scopes, "lineitems": format!("{}/columns", self.address) },
            claim("lti-nrps/claim/namesroleservice"): { "context_memberships_url": format!("{}/members", self.address) },
        })
    }

    pub fn teacher(&self, name: &str, context: &str) -> Value {
        let mut claims = self.student(name);
        claims[claim("lti/claim/roles")] = json!([INSTRUCTOR]);
        claims[claim("lti/claim/context")]["id"] = context.into();
        claims
    }

    /// The school's instructor opens Warpschool from an LMS's course for the first time.
    pub fn link(&self, school: &School, course: &str, context: &str) {
        let mut browser = Browser::of(&school.instructor);
        browser.launch(self, self.teacher("instructor", context));
        browser.choose(Some(ArrivalChoice::PresentAccount)).json::<Arrival>();
        let arrival: Arrival = browser.choose(Some(ArrivalChoice::Course { id: course.into() })).json();
        assert_eq!(arrival.step, ArrivalStep::Done { next: format!("/courses/{course}/assignments") });
    }

    /// A launch in a new browser, which must need no choice. Gives who is signed in, and the page that they land on.
    pub fn admit(&self, server: &Arc<Server>, claims: Value) -> (User, String) {
        let mut browser = Browser::new(server);
        match browser.launch(self, claims).json::<Arrival>().step {
            ArrivalStep::Done { next } => (browser.user(), next),
            step => panic!("the launch stopped at {step:?}"),
        }
    }
}

/// A provider's claims of someone whose verified address is `NAME@example.edu`.
fn person(subject: &str, name: &str) -> Value {
    json!({ "sub": subject, "name": name, "email": format!("{name}@example.edu"), "email_verified": true })
}

fn with(mut claims: Value, name: &str, value: Value) -> Value {
    claims[name] = value;
    claims
}

fn members(school: &School) -> Vec<Member> {
    school.instructor.get(&school.path("/members")).json()
}

/// The reply is a refusal that has these words, and signs nobody in.
#[track_caller]
fn assert_refused(reply: &Reply, words: &str) {
    let text = html_escape::decode_html_entities(&reply.text()).into_owned();
    assert!(reply.status() >= 400 && text.contains(words), "{} lacks `{words}`: {text}", reply.status());
    assert!(!format!("{:?}", reply.0.headers()).contains("warpschool_session"));
}
