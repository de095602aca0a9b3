//! Takes someone from a launch into a course: links the LMS's course the first time, and enrols them.

use warpschool_campus::lti::{self, Launch};
use warpschool_classroom_api::{Account, ArrivalChoice, ArrivalStep, Named, Role};

use super::columns;
use super::platforms::{self, Registered};
use crate::server::access::Person;
use crate::server::courses::{self, members};
use crate::server::error::Error;
use crate::server::text;
use crate::store::{Db, Word, new_id, now, sql};

/// An LMS's course that is linked to one of ours.
pub struct Context {
    pub id: String,
    pub course: String,
}

pub struct Entrance<'a> {
    pub sender: Registered,
    pub launch: &'a Launch,
    context: Option<Context>,
}

fn own_role(role: lti::Role) -> Role {
    match role {
        lti::Role::Student => Role::Student,
        lti::Role::Assistant => Role::Assistant,
        lti::Role::Instructor => Role::Instructor,
    }
}

/// Notes whose scores go to a user of the LMS. Either may have been matched with another before.
pub async fn match_member(
    db: &mut Db,
    context: &Context,
    person: &str,
    subject: &str,
    role: Role,
) -> anyhow::Result<()> {
    let others = "DELETE FROM lti_members WHERE context = $1 AND person = $2 AND subject <> $3
                                             OR context = $1 AND subject = $3 AND person <> $2";
    sql!(others, context.id, person, subject).run(db).await?;
    let save = "INSERT INTO lti_members (context, course, person, subject, role, matched_at)
                VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (context, person) DO UPDATE SET role = $5";
    sql!(save, context.id, context.course, person, subject, Word(role), now()).run(db).await.map(drop)
}

impl<'a> Entrance<'a> {
    pub async fn find(db: &mut Db, platform: &str, launch: &'a Launch) -> Result<Self, Error> {
        let find = sql!(
            "SELECT id, course FROM lti_contexts WHERE platform = $1 AND deployment = $2 AND platforms_id = $3",
            platform,
            launch.deployment,
            launch.context.as_ref().map(|it| &it.id)
        );
        let context = find.maybe(db).await?.map(|(id, course)| Context { id, course });
        if context.is_none() && launch.context.is_some() && launch.role != Some(lti::Role::Instructor) {
            return Err(Error::conflict(
                "This course is not set up in Warpschool yet. Its instructor must first open Warpschool from it.",
            ));
        }
        Ok(Self { sender: platforms::by_id(db, platform).await?, launch, context })
    }

    /// Whom a roster or an earlier launch took this user for.
    pub async fn listed_person(&self, db: &mut Db) -> anyhow::Result<Option<String>> {
        let find = "SELECT person FROM lti_members WHERE context = $1 AND subject = $2";
        sql!(find, self.context.as_ref().map(|it| &it.id), self.launch.user.subject).maybe(db).await
    }

    pub async fn taught_by(&self, db: &mut Db, account: &Account) -> Result<&Context, Error> {
        let context = self
            .context
            .as_ref()
            .ok_or_else(|| Error::conflict("Add the link within a course of the LMS."))?;
        match members::find(db, &context.course, &account.id).await? {
            Some(member) if member.role == Role::Instructor && !member.is_dropped => Ok(context),
            _ => Err(Error::forbidden("Only the course's instructors may link to its assignments.")),
        }
    }

    fn title(&self) -> String {
        let title = self.launch.context.as_ref().and_then(|it| text::foreign_line(it.title.as_deref()?));
        title.unwrap_or_else(|| "Untitled course".into())
    }

    pub async fn enter(
        mut self,
        db: &mut Db,
        account: &Account,
        choice: Option<&ArrivalChoice>,
    ) -> Result<ArrivalStep, Error> {
        if let (None, Some(theirs)) = (&self.context, &self.launch.context) {
            let course = match self.choose_course(db, account, choice).await? {
                Ok(course) => course,
                Err(question) => return Ok(question),
            };
            let id = new_id();
            let link = "INSERT INTO lti_contexts (id, platform, deployment, platforms_id, course, title)
                        VALUES ($1, $2, $3, $4, $5, '')";
            sql!(link, id, self.sender.id, self.launch.deployment, theirs.id, course).run(db).await?;
            sql!("INSERT INTO lti_reconciliations (course) VALUES ($1) ON CONFLICT DO NOTHING", course)
                .run(db)
                .await?;
            self.context = Some(Context { id, course });
        }
        if let Some(context) = &self.context {
            self.enrol(db, context, account).await?;
            self.note_services(db, context).await?;
        }
        if self.launch.deep_linking.is_some() {
            let course = self.taught_by(db, account).await?.course.clone();
            let all =
                sql!("SELECT id, title FROM assignments WHERE course = $1 ORDER BY due_at, title", course);
            return Ok(ArrivalStep::Assignment { assignments: all.all(db).await?, course });
        }
        let Some(context) = &self.context else { return Ok(ArrivalStep::Done { next: "/courses".into() }) };
        let mut next = format!("/courses/{}/assignments", context.course);
        if let Some(assignment) =
            columns::assignment_of(db, &context.course, self.launch.resource.as_deref()).await?
        {
            if let Some(url) = self.launch.grades.as_ref().and_then(lti::Grades::own_column) {
                columns::note(db, &context.id, url, &assignment).await?;
            }
            next = format!("{next}/{assignment}");
        }
        Ok(ArrivalStep::Done { next })
    }

    /// The course's id, or else the question.
    async fn choose_course(
        &self,
        db: &mut Db,
        account: &Account,
        choice: Option<&ArrivalChoice>,
    ) -> Result<Result<String, ArrivalStep>, Error> {
        let taught = sql!(
            "SELECT id, title FROM courses JOIN members ON course = id
             WHERE person = $1 AND role = 'instructor' AND is_dropped = 0 AND is_archived = 0 ORDER BY created_at DESC",
            account.id
        );
        let courses: Vec<Named> = taught.all(db).await?;
        let may_create = account.may_teach || self.sender.registration.instructors_may_teach;
        match choice {
            Some(ArrivalChoice::Course { id }) if courses.iter().any(|course| course.id == *id) => {
                Ok(Ok(id.clone()))
            }
            Some(ArrivalChoice::Course { .. }) => Err(Error::not_found("You teach no such course.")),
            Some(ArrivalChoice::NewCourse { settings }) => {
                let founder = Person(Account { may_teach: may_create, ..account.clone() });
                let course = courses::found(db, founder, settings).await?;
                // So that they can copy it for the next term.
                sql!("UPDATE people SET may_teach = 1 WHERE id = $1", account.id).run(db).await?;
                Ok(Ok(course.id))
            }
            _ => Ok(Err(ArrivalStep::Course { title: self.title(), courses, may_create })),
        }
    }

    /// A role that was changed here stays, until the LMS's changes.
    async fn enrol(&self, db: &mut Db, context: &Context, account: &Account) -> Result<(), Error> {
        let member = members::find(db, &context.course, &account.id).await?;
        let is_in = member.as_ref().is_some_and(|member| !member.is_dropped);
        let keep_out = |why| if is_in { Ok(()) } else { Err(Error::forbidden(why)) };
        let Some(given) = self.launch.role.map(own_role) else {
            return keep_out("The LMS gives you no role of student, TA or instructor in this course.");
        };
        if sql!("SELECT is_archived FROM courses WHERE id = $1", context.course).one::<bool>(db).await? {
            return keep_out("This course is archived, and takes nobody new.");
        }
        let last =
            sql!("SELECT role FROM lti_members WHERE context = $1 AND person = $2", context.id, account.id);
        let role = match (member, last.maybe::<Word<Role>>(db).await?) {
            (Some(member), _) if member.is_dropped && given.is_staff() => {
                return keep_out("You were dropped from this course. Its instructor can take you back.");
            }
            (Some(member), None) if is_in => member.role.max(given),
            (Some(member), Some(Word(last))) if is_in && last == given => member.role,
            _ => given,
        };
        let others = "SELECT COUNT(*) FROM members
                      WHERE course = $1 AND person <> $2 AND role = 'instructor' AND is_dropped = 0";
        let is_needed = is_in && sql!(others, context.course, account.id).one::<u32>(db).await? == 0;
        if !is_needed {
            members::enrol(db, &context.course, &account.id, role).await?;
        }
        Ok(match_member(db, context, &account.id, &self.launch.user.subject, given).await?)
    }

    /// Not every launch names every service.
    async fn note_services(&self, db: &mut Db, context: &Context) -> anyhow::Result<()> {
        let (columns_url, may_add) = self.launch.grades.as_ref().and_then(lti::Grades::columns).unzip();
        let update = sql!(
            "UPDATE lti_contexts SET title = $2, members_url = COALESCE($3, members_url),
                 columns_url = COALESCE($4, columns_url), may_add_columns = COALESCE($5, may_add_columns)
             WHERE id = $1",
            context.id,
            self.title(),
            self.launch.members_url.as_deref().filter(|url| columns::is_storable(url)),
            columns_url.filter(|url| columns::is_storable(url)),
            may_add
        );
        update.run(db).await.map(drop)
    }
}
