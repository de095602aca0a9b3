//! The facts of one student or of a class, with what the grade function makes of them.

use warpschool_classroom_api::{Member, Named};
use warpschool_classroom_rules::grade::{
    Assignment, Audience, Item, ItemStanding, Record, Standing, Syllabus, Window, grade,
};

use super::facts::{self, Place};
use crate::server::access::Seat;
use crate::server::error::Error;
use crate::store::{Db, now};

pub struct Book {
    pub syllabus: Syllabus,
    pub record: Record,
    pub standing: Standing,
    pub audience: Audience,
    pub now: i64,
}

/// One item of a [`Book`].
pub struct Line<'a> {
    pub place: Place,
    pub assignment: &'a Assignment,
    pub item: &'a Item,
    pub window: &'a Window,
    pub standing: &'a ItemStanding,
}

pub fn audience(seat: &Seat) -> Audience {
    if seat.role.is_staff() { Audience::Staff } else { Audience::Student }
}

impl Book {
    pub fn new(syllabus: Syllabus, record: Record, now: i64, audience: Audience) -> Self {
        Self { standing: grade(&syllabus, &record, now, audience), syllabus, record, audience, now }
    }

    /// A person's, as the seat may see it.
    pub async fn open(db: &mut Db, seat: &Seat, person: &str) -> Result<Self, Error> {
        let (now, syllabus) = (now(), facts::syllabus(db, &seat.course).await?);
        Ok(Self::new(syllabus, facts::record(db, &seat.course, person).await?, now, audience(seat)))
    }

    pub async fn own(db: &mut Db, seat: &Seat) -> Result<Self, Error> {
        Self::open(db, seat, &seat.account.id).await
    }

    /// The places of the assignments that its reader may know of.
    pub fn listed(&self) -> impl Iterator<Item = usize> {
        let all = self.syllabus.assignments.iter().enumerate();
        all.filter(|(_, it)| it.is_published || self.audience == Audience::Staff).map(|(place, _)| place)
    }

    pub fn find(&self, assignment: &str) -> Result<usize, Error> {
        let found = self.listed().find(|&place| self.syllabus.assignments[place].id == assignment);
        found.ok_or_else(facts::no_such_assignment)
    }

    pub fn shows_items(&self, assignment: usize) -> bool {
        self.audience == Audience::Staff || self.standing.assignments[assignment].window.shows_items(self.now)
    }

    /// What its reader may not see yet is not found.
    pub fn line(&self, item: &str) -> Result<Line<'_>, Error> {
        let place = Place::of(&self.syllabus, item)?;
        self.shows_items(place.assignment).then(|| self.line_at(place)).ok_or_else(facts::no_such_item)
    }

    pub fn line_at(&self, place: Place) -> Line<'_> {
        let ((assignment, item), own) =
            (place.within(&self.syllabus), &self.standing.assignments[place.assignment]);
        Line { place, assignment, item, window: &own.window, standing: &own.items[place.item] }
    }
}

/// The students within a member of staff's reach, by name.
pub struct Class {
    pub syllabus: Syllabus,
    pub students: Vec<(Member, Record)>,
    now: i64,
}

impl Class {
    pub async fn open(db: &mut Db, seat: &Seat) -> Result<Self, Error> {
        let (syllabus, members) = (facts::syllabus(db, &seat.course).await?, seat.students(db).await?);
        let mut records = facts::records(db, &seat.course).await?;
        let with_record = |member: Member| {
            let record = records.remove(&member.account.id).unwrap_or_default();
            (member, record)
        };
        Ok(Self { syllabus, students: members.into_iter().map(with_record).collect(), now: now() })
    }

    pub fn standing(&self, record: &Record) -> Standing {
        grade(&self.syllabus, record, self.now, Audience::Staff)
    }

    pub fn standing_at(&self, record: &Record, place: Place) -> ItemStanding {
        self.standing(record).assignments.swap_remove(place.assignment).items.swap_remove(place.item)
    }
}

pub fn name_of(member: &Member) -> Named {
    Named { id: member.account.id.clone(), name: member.account.name.clone() }
}
