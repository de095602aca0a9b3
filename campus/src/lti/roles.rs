use serde::{Deserialize, Serialize};

const MEMBERSHIP: &str = "http://purl.imsglobal.org/vocab/lis/v2/membership";

/// A role in a course. Those in the institution or the system say nothing of one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Student,
    Assistant,
    Instructor,
}

impl Role {
    pub fn of(roles: &[String]) -> Option<Self> {
        // A role in a course may also be written as its bare name.
        let names =
            || roles.iter().map(|it| it.strip_prefix(MEMBERSHIP).unwrap_or(it).trim_start_matches('#'));
        // Assistants carry the instructor's role too.
        if names().any(|it| it.starts_with("/Instructor#TeachingAssistant") || it == "/Instructor#Grader") {
            return Some(Self::Assistant);
        }
        [("TeachingAssistant", Self::Assistant), ("Instructor", Self::Instructor), ("Learner", Self::Student)]
            .into_iter()
            .find_map(|(name, role)| names().any(|it| it == name).then_some(role))
    }
}
