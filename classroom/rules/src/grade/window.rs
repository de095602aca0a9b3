//! When one student may work on one assignment.

use warpschool_classroom_api::Phase;

use super::{Assignment, Extension, Record};
use crate::clock::{Clock, MINUTE};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Window {
    is_published: bool,
    grace: i64,
    pub opens: i64,
    /// Of a started exam, the end of the student's time.
    pub due: i64,
    /// With the grace period.
    pub closes: i64,
    pub exam_minutes: Option<u32>,
    pub started: Option<i64>,
    pub attempts: Option<u32>,
    pub is_extended: bool,
}

impl Window {
    pub fn of(clock: &Clock, assignment: &Assignment, record: &Record) -> Self {
        let extensions = record.extensions.get(&assignment.id).map_or(&[][..], Vec::as_slice);
        Self::new(clock, assignment, extensions, record.starts.get(&assignment.id).copied())
    }

    /// Of several extensions the kindest holds, for each term by itself.
    pub fn new(
        clock: &Clock,
        assignment: &Assignment,
        extensions: &[Extension],
        started: Option<i64>,
    ) -> Self {
        let (rules, common) = (&assignment.rules, assignment.due);
        let moved = |it: &Extension| clock.add_days(common, it.days.into()).max(it.due.unwrap_or(common));
        let mut due = extensions.iter().map(moved).fold(common, i64::max);
        let mut closes = match assignment.closes {
            Some(closes) if due > common => clock.move_along(closes, common, due).max(closes).max(due),
            closes => closes.unwrap_or(due),
        };
        let multiplier = extensions.iter().filter_map(|it| it.time_multiplier).fold(1.0, f64::max);
        let exam_minutes = rules.exam_minutes.map(|minutes| (f64::from(minutes) * multiplier).round() as u32);
        if let (Some(own), Some(usual)) = (exam_minutes, rules.exam_minutes) {
            // Extra time is no use if the common end cuts it off.
            due += i64::from(own - usual) * MINUTE;
            due = started.map_or(due, |started| due.min(started + i64::from(own) * MINUTE));
            closes = due;
        }
        let extra_attempts = extensions.iter().map(|it| it.extra_attempts).max().unwrap_or(0);
        let grace = i64::from(rules.grace_minutes) * MINUTE;
        Self {
            is_published: assignment.is_published,
            grace,
            opens: assignment.opens,
            due,
            closes: closes + grace,
            exam_minutes,
            // A start outlasts the exam's becoming an ordinary assignment.
            started: started.filter(|_| exam_minutes.is_some()),
            attempts: rules.attempts.map(|attempts| attempts + extra_attempts),
            is_extended: !extensions.is_empty(),
        }
    }

    pub fn phase(&self, now: i64) -> Phase {
        match whole_second(now) {
            _ if !self.is_published => Phase::Unpublished,
            now if now < self.opens => Phase::Upcoming,
            now if self.awaits_start() && now < self.due => Phase::Ready,
            now if self.awaits_start() || now > self.closes => Phase::Closed,
            now if self.is_past_due(now) => Phase::Late,
            _ => Phase::Open,
        }
    }

    /// Whether the student may see the exercises.
    pub fn shows_items(&self, now: i64) -> bool {
        self.is_published && now >= self.opens && !self.awaits_start()
    }

    pub fn is_past_due(&self, now: i64) -> bool {
        whole_second(now) > self.due + self.grace
    }

    /// The days begun since the due time. What an exam took is never late.
    pub fn days_late(&self, clock: &Clock, at: i64) -> u32 {
        if self.exam_minutes.is_some() {
            0
        } else {
            clock.days_until(self.due, whole_second(at) - self.grace)
        }
    }

    fn awaits_start(&self) -> bool {
        self.exam_minutes.is_some() && self.started.is_none()
    }
}

/// A receipt shows whole seconds, so one that shows the due time is on time.
fn whole_second(at: i64) -> i64 {
    at - at.rem_euclid(1000)
}
