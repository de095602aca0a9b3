//! A caller's place in a course, and what is within its reach.
//!
//! A student reaches themselves. An assistant also reaches the students who share a section with them or, having
//! no section, those who have none. An instructor reaches everyone.

use anyhow::anyhow;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use warpschool_classroom_api::{Account, Member, Role};

use super::Caller;
use crate::server::courses::members;
use crate::server::error::Error;
use crate::store::{Db, Word, sql};

/// What a course's path may name. Given the id as `$1` and the course as `$2`, the query finds it within the
/// course, and gives the person whose it is, or null.
const OBJECTS: &[(&str, &str)] = &[
    ("person", "SELECT person FROM members WHERE person = $1 AND course = $2"),
    ("exercise", "SELECT NULL FROM exercises WHERE id = $1 AND course = $2"),
    ("lesson", "SELECT NULL FROM lessons WHERE id = $1 AND course = $2"),
    ("section", "SELECT NULL FROM sections WHERE id = $1 AND course = $2"),
    ("assignment", "SELECT NULL FROM assignments WHERE id = $1 AND course = $2"),
    ("item", "SELECT NULL FROM items WHERE id = $1 AND course = $2"),
    ("extension", "SELECT person FROM extensions WHERE id = $1 AND course = $2"),
    ("submission", "SELECT person FROM submissions WHERE id = $1 AND course = $2"),
    (
        "comment",
        "SELECT person FROM line_comments AS own JOIN submissions ON submissions.id = submission
         WHERE own.id = $1 AND course = $2",
    ),
    ("request", "SELECT person FROM regrade_requests WHERE id = $1 AND course = $2"),
    (
        "regrade",
        "SELECT NULL FROM regrades JOIN items ON items.id = item WHERE regrades.id = $1 AND course = $2",
    ),
];

/// Parameters that name nothing by themselves. A handler looks for them within an object of the same path.
const PLAIN_PARAMETERS: &[&str] = &["course", "number"];

/// The changes that an archived course still takes.
const OPEN_WHEN_ARCHIVED: &[&str] =
    &["/archived", "/copies", "/student-view", "/erasure", "/gradebook/lms", "/replay"];

pub fn assert_parameters_are_known(path: &str) {
    for name in super::openapi::parameters(path).filter(|_| path.contains("{course}")) {
        let is_known = PLAIN_PARAMETERS.contains(&name) || OBJECTS.iter().any(|&(own, _)| own == name);
        assert!(is_known, "nothing says who may reach the `{name}` of {path}");
    }
}

#[derive(Debug, Clone)]
pub struct Seat {
    pub course: String,
    pub time_zone: String,
    pub is_archived: bool,
    pub account: Account,
    /// `Student` too for staff who view the course as one.
    pub role: Role,
    pub is_student_view: bool,
    /// Ids.
    pub sections: Vec<String>,
}

impl Seat {
    /// Absent for a visitor, an outsider and a dropped member.
    pub async fn find(db: &mut Db, caller: &Caller, course: &str) -> Result<Option<Self>, Error> {
        let Some(account) = caller.account.clone() else { return Ok(None) };
        let find = sql!(
            "SELECT role, time_zone, is_archived FROM members JOIN courses ON courses.id = course
             WHERE course = $1 AND person = $2 AND is_dropped = 0",
            course,
            account.id
        );
        let Some((Word::<Role>(role), time_zone, is_archived)) = find.maybe(db).await? else {
            return Ok(None);
        };
        let is_student_view = role.is_staff() && caller.student_view.as_deref() == Some(course);
        Ok(Some(Self {
            course: course.into(),
            time_zone,
            is_archived,
            role: if is_student_view { Role::Student } else { role },
            is_student_view,
            sections: members::sections_of(db, course, &account.id).await?,
            account,
        }))
    }

    /// What is out of reach is not found, so that nobody learns that it exists.
    pub(super) async fn admit(
        db: &mut Db,
        caller: &Caller,
        least: Role,
        parameters: &[(&str, &str)],
    ) -> Result<Self, Error> {
        let course = parameters.iter().find(|&&(name, _)| name == "course").map_or("", |&(_, id)| id);
        let seat = Self::find(db, caller, course).await?;
        let seat = seat.ok_or_else(|| Error::not_found("You are in no course with this address."))?;
        if seat.role < least {
            let who = if least == Role::Instructor { "instructors" } else { "staff" };
            return Err(Error::forbidden(&format!("Only the course's {who} may do this.")));
        }
        for &(name, id) in parameters {
            let Some(&(_, query)) = OBJECTS.iter().find(|&&(own, _)| own == name) else { continue };
            let is_within_reach = match sql!(query, id, course).maybe::<Option<String>>(db).await? {
                Some(Some(owner)) => seat.reaches(db, &owner).await?,
                Some(None) => true,
                None => false,
            };
            if !is_within_reach {
                return Err(Error::not_found(&format!("You have no such {name} in this course.")));
            }
        }
        Ok(seat)
    }

    pub(super) fn refuse_if_archived(&self, path: &str) -> Result<(), Error> {
        if self.is_archived && !OPEN_WHEN_ARCHIVED.iter().any(|end| path.ends_with(end)) {
            return Err(Error::conflict("This course is archived, so nothing in it can change."));
        }
        Ok(())
    }

    pub async fn reaches(&self, db: &mut Db, person: &str) -> Result<bool, Error> {
        if person == self.account.id {
            return Ok(true);
        }
        Ok(members::find(db, &self.course, person).await?.is_some_and(|member| self.reaches_member(&member)))
    }

    fn reaches_member(&self, member: &Member) -> bool {
        let shares_section = match &self.sections[..] {
            [] => member.sections.is_empty(),
            own => own.iter().any(|section| member.sections.contains(section)),
        };
        member.account.id == self.account.id
            || self.role == Role::Instructor
            || (self.role == Role::Assistant && member.role == Role::Student && shares_section)
    }

    /// Everyone within reach, the dropped too, by name.
    pub async fn members(&self, db: &mut Db) -> Result<Vec<Member>, Error> {
        let mut members = members::all(db, &self.course).await?;
        members.retain(|member| self.reaches_member(member));
        Ok(members)
    }

    /// The enrolled students within reach, by name.
    pub async fn students(&self, db: &mut Db) -> Result<Vec<Member>, Error> {
        let mut members = self.members(db).await?;
        members.retain(|member| member.role == Role::Student && !member.is_dropped);
        Ok(members)
    }
}

impl<S: Sync> FromRequestParts<S> for Seat {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Error> {
        Ok(parts.extensions.get().cloned().ok_or_else(|| anyhow!("{} is no route of a course", parts.uri))?)
    }
}
