//! Signing in through the campus's provider or an LMS, and what a course exchanges with an LMS.

use serde::{Deserialize, Serialize};

use crate::{Account, CourseSettings, Named};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SignInMethods {
    /// The label of the button that leads to `/oidc/login`, where there is a provider.
    pub campus: Option<String>,
}

/// The ways into one's own account.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct OwnSignIns {
    pub has_password: bool,
    /// The names of the provider and the LMSes that are connected to it.
    pub connections: Vec<String>,
}

/// Takes a sign-in or a launch further, once its token has been checked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ArrivalRequest {
    pub ticket: String,
    pub choice: Option<ArrivalChoice>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum ArrivalChoice {
    /// The account to which this browser is signed in.
    PresentAccount,
    NewAccount,
    Course {
        id: String,
    },
    NewCourse {
        settings: CourseSettings,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Arrival {
    /// Who is signed in now.
    pub account: Option<Account>,
    /// The account was made with a join code, and has just passed to the owner of its address.
    pub has_lost_password: bool,
    pub step: ArrivalStep,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum ArrivalStep {
    Done {
        next: String,
    },
    /// Which account is theirs? `taken` is their address or login, where an account has it already.
    Account {
        name: String,
        taken: Option<String>,
    },
    /// Which course does the LMS's course of this title lead to?
    Course {
        title: String,
        courses: Vec<Named>,
        may_create: bool,
    },
    /// Which assignment does the new link lead to? The answer goes to `/lti/return`.
    Assignment {
        course: String,
        assignments: Vec<Named>,
    },
}

/// An LMS, as an administrator registers it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LmsRegistration {
    pub name: String,
    pub issuer: String,
    pub client_id: String,
    #[serde(default)]
    pub deployments: Vec<String>,
    pub authorization_url: String,
    pub token_url: String,
    pub keys_url: String,
    /// Absent where it is the token URL.
    pub token_audience: Option<String>,
    /// Where its services are, besides the hosts of the three URLs.
    #[serde(default)]
    pub service_origins: Vec<String>,
    /// Its users cannot give themselves another person's address.
    #[serde(default)]
    pub verifies_addresses: bool,
    /// Whoever teaches in it may create courses here.
    #[serde(default)]
    pub instructors_may_teach: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RegisteredLms {
    pub id: String,
    pub registration: LmsRegistration,
    pub linked_courses: u32,
    /// Why scores are not getting through.
    pub problem: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LmsAdministration {
    /// These three are what to enter in an LMS.
    pub login_url: String,
    pub launch_url: String,
    pub keys_url: String,
    pub platforms: Vec<RegisteredLms>,
}

/// A course's dealings with LMSes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LmsStatus {
    pub links: Vec<LmsLink>,
    /// Enrolled students whom no LMS has named, and whose scores therefore go nowhere.
    pub unmatched_students: u32,
    pub assignments: Vec<LmsAssignment>,
    /// The first 500 scores that have met a problem, the refused first.
    pub problems: Vec<LmsProblem>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LmsLink {
    pub platform: String,
    /// Of the LMS's course.
    pub title: String,
    pub has_roster: bool,
    /// Why scores are not getting through.
    pub problem: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LmsAssignment {
    pub assignment: Named,
    pub is_released: bool,
    pub columns: u32,
    /// Numbers of scores.
    pub sent: u32,
    pub waiting: u32,
    pub refused: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LmsProblem {
    pub student: String,
    pub assignment: String,
    /// Otherwise it will be tried again.
    pub is_refused: bool,
    pub message: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Resending {
    /// All of this assignment's scores. Absent, those of the course that have met a problem.
    pub assignment: Option<String>,
}
