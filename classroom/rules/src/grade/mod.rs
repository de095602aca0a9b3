//! The one function that computes every grade. It stores nothing, so a changed date, extension or mark shows
//! at once, and everywhere alike.

mod facts;
mod item;
mod window;
pub mod words;

use warpschool_classroom_api::{Grade, GradeState, HiddenFeedback, Phase, hundredths};

pub use self::facts::*;
pub use self::item::ItemStanding;
pub use self::window::Window;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    Staff,
    Student,
}

impl Audience {
    pub fn sees_marks(self, assignment: &Assignment) -> bool {
        self == Self::Staff || assignment.is_released
    }

    pub fn sees_points(self, assignment: &Assignment) -> bool {
        self.sees_marks(assignment) || assignment.rules.hidden_feedback == HiddenFeedback::Points
    }

    pub fn sees_hidden_verdicts(self, assignment: &Assignment) -> bool {
        self.sees_marks(assignment) || assignment.rules.hidden_feedback != HiddenFeedback::Nothing
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Standing {
    /// One for each of the syllabus's.
    pub assignments: Vec<AssignmentStanding>,
    pub total: Grade,
    pub late_days_left: u32,
}

#[derive(Debug, Clone, PartialEq)]
pub struct AssignmentStanding {
    pub window: Window,
    pub grade: Grade,
    pub items: Vec<ItemStanding>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Lateness {
    pub days: u32,
    /// How many of them late days cover, and how many of those this submission spent.
    pub covered: u32,
    pub spent: u32,
    /// In percent.
    pub penalty: f64,
}

pub fn grade(syllabus: &Syllabus, record: &Record, now: i64, audience: Audience) -> Standing {
    let windows: Vec<_> =
        syllabus.assignments.iter().map(|it| Window::of(&syllabus.clock, it, record)).collect();
    let (lateness, late_days_left) = spend_late_days(syllabus, record, &windows);
    let mut assignments = Vec::new();
    for ((assignment, window), lateness) in syllabus.assignments.iter().zip(windows).zip(lateness) {
        let stand = |(item, lateness)| {
            item::stand(assignment, item, record, lateness, window.is_past_due(now), audience)
        };
        let items: Vec<_> = assignment.items.iter().zip(lateness).map(stand).collect();
        assignments.push(AssignmentStanding { window, grade: of_assignment(assignment, &items), items });
    }
    let is_in_total = |it: &&AssignmentStanding| {
        it.window.phase(now) != Phase::Unpublished
            && !matches!(it.grade.state, GradeState::NotDue | GradeState::Withheld)
    };
    let total = sum(assignments.iter().filter(is_in_total).map(|it| it.grade));
    Standing { assignments, total: Grade { is_late: false, is_overridden: false, ..total }, late_days_left }
}

/// Late days go in the order of submitting, whatever the scores. So the cost that a student is shown is the
/// cost that stays, and it tells nothing of hidden cases. The result is by assignment, item and attempt.
fn spend_late_days(
    syllabus: &Syllabus,
    record: &Record,
    windows: &[Window],
) -> (Vec<Vec<Vec<Lateness>>>, u32) {
    let (mut all, mut late) = (Vec::new(), Vec::new());
    for (place, (assignment, window)) in syllabus.assignments.iter().zip(windows).enumerate() {
        let mut items = Vec::new();
        for (index, item) in assignment.items.iter().enumerate() {
            let attempts = record.attempts_at(&item.id);
            let is_excused = record.marks.get(&item.id).is_some_and(|marks| marks.is_excused);
            for (number, attempt) in attempts.iter().enumerate().filter(|_| !is_excused) {
                let days = window.days_late(&syllabus.clock, attempt.at);
                let spends = assignment.is_published && attempt.outcome.may_score();
                late.extend((days > 0).then_some((attempt.at, place, index, number, days, spends)));
            }
            items.push(vec![Lateness::default(); attempts.len()]);
        }
        all.push(items);
    }
    late.sort_unstable();
    let (mut left, mut held) = (syllabus.late_days, vec![0; windows.len()]);
    for (_, place, index, number, days, spends) in late {
        let rules = &syllabus.assignments[place].rules;
        let covered = days.min(rules.max_late_days).min(held[place] + left);
        let spent = if spends { covered.saturating_sub(held[place]) } else { 0 };
        (held[place], left) = (held[place] + spent, left - spent);
        let penalty = hundredths(f64::from(days - covered) * rules.penalty_per_day).min(100.0);
        all[place][index][number] = Lateness { days, covered, spent, penalty };
    }
    (all, left)
}

/// With some items excused, the rest are scaled up: an LMS's column is worth the same for everyone.
fn of_assignment(assignment: &Assignment, items: &[ItemStanding]) -> Grade {
    let (grade, possible) = (sum(items.iter().map(|item| item.grade)), assignment.possible());
    // What is not excused is worth nothing, and cannot stand for the whole.
    if grade.possible == 0.0 && possible > 0.0 {
        return Grade { state: GradeState::Excused, possible, ..Grade::default() };
    }
    let scale = if grade.possible > 0.0 { possible / grade.possible } else { 1.0 };
    Grade { points: grade.points.map(|points| hundredths(points * scale)), possible, ..grade }
}

fn sum(grades: impl Iterator<Item = Grade> + Clone) -> Grade {
    use GradeState::{Excused, Missing, NotDue, Pending, Scored, Unmarked, Withheld};
    let has = |state: &GradeState| grades.clone().any(|grade| grade.state == *state);
    let state = [Withheld, Pending, Unmarked, Scored, Missing, NotDue, Excused].into_iter().find(has);
    let state = state.unwrap_or(NotDue);
    let counted = grades.filter(|grade| grade.state != Excused);
    let points = hundredths(counted.clone().filter_map(|grade| grade.points).sum());
    Grade {
        state,
        points: matches!(state, Pending | Unmarked | Scored).then_some(points),
        possible: hundredths(counted.clone().map(|grade| grade.possible).sum()),
        is_late: counted.clone().any(|grade| grade.is_late),
        is_overridden: counted.clone().any(|grade| grade.is_overridden),
    }
}
