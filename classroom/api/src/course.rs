use serde::{Deserialize, Serialize};

use crate::{Account, Roster};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Student,
    /// A teaching assistant: sees and marks the students of their own sections.
    Assistant,
    Instructor,
}

impl Role {
    pub fn is_staff(self) -> bool {
        self != Self::Student
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Student => "Student",
            Self::Assistant => "TA",
            Self::Instructor => "Instructor",
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CourseSettings {
    pub title: String,
    /// An IANA name, such as `Europe/Berlin`. Deadlines are typed and shown in it.
    pub time_zone: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CourseEntry {
    pub id: String,
    pub title: String,
    pub is_archived: bool,
    /// The caller's. Absent only in the administrator's list.
    pub role: Option<Role>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Course {
    pub id: String,
    pub title: String,
    pub time_zone: String,
    /// An archived course can be read, and not changed.
    pub is_archived: bool,
    /// The caller's, which is `student` while they view the course as one.
    pub role: Role,
    pub is_student_view: bool,
    pub sections: Vec<Section>,
    /// For staff, while joining is open.
    pub join_code: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Section {
    pub id: String,
    pub name: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Switch {
    pub on: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Join {
    pub join_code: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CourseCopy {
    pub title: String,
    /// Every date moves by so many days, and keeps its time on the course's clock.
    pub shift_days: i32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Member {
    pub account: Account,
    pub role: Role,
    /// Ids.
    pub sections: Vec<String>,
    /// These three are as the roster wrote them.
    pub login: Option<String>,
    pub lms_id: Option<String>,
    pub student_number: Option<String>,
    /// A dropped member cannot open the course. Their work is kept.
    pub is_dropped: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NewMember {
    pub name: String,
    /// An address or a login.
    pub handle: String,
    pub role: Role,
    #[serde(default)]
    pub sections: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct MemberChange {
    pub role: Role,
    pub sections: Vec<String>,
    pub is_dropped: bool,
}

/// What importing a roster would do, or has done.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RosterPlan {
    /// The file as it was read, less its entries, which are in `changes`.
    pub file: Roster,
    pub changes: Vec<RosterChange>,
    pub new_sections: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RosterChange {
    pub action: RosterAction,
    /// In the file, from 1. Absent for a student whom it does not list.
    pub row: Option<usize>,
    pub name: String,
    pub handle: String,
    pub sections: Vec<String>,
    pub reason: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum RosterAction {
    Add,
    /// Was dropped, and is listed again.
    Restore,
    Update,
    Drop,
    /// Is not listed, and stays, since dropping was not asked for.
    Keep,
    Skip,
    Unchanged,
}
