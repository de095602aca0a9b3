//! The grade function. A test named for a fault is one that another grader had.

mod deadlines;
mod points;
mod properties;
mod reports;

use warpschool_api::{ExerciseEntry, Language};
use warpschool_classroom_api::{AssignmentRules, Criterion, Grade, Marks, Points};
use warpschool_classroom_rules::clock::Clock;
use warpschool_classroom_rules::grade::{
    Assignment, Attempt, Audience, Extension, Item, ItemStanding, ItemTerms, Outcome, Record, Standing,
    Syllabus, Window, grade,
};
use warpschool_classroom_rules::score::Score;

const HOUR: i64 = 3_600_000;

/// In 2026 its clocks go forward on 8 March, and back on 1 November.
fn new_york() -> Clock {
    Clock::new("America/New_York").unwrap()
}

fn at(local: &str) -> i64 {
    new_york().read(local).unwrap()
}

fn scored(share: f64) -> Outcome {
    Outcome::Scored(Score { correctness: share, findings: share, budgets: share })
}

/// It is worth 10 points.
fn item(id: &str) -> Item {
    let exercise = ExerciseEntry {
        id: id.into(),
        lesson: String::new(),
        title: id.into(),
        idea: String::new(),
        kind: Default::default(),
        difficulty: Default::default(),
        prerequisites: Vec::new(),
        languages: Language::ALL.into(),
    };
    let terms = ItemTerms { points: Points::default(), ..ItemTerms::default() };
    Item { id: id.into(), version: format!("{id}@1"), exercise, terms }
}

/// It has one item of the same id, and takes late work for a week at 10% a day.
fn assignment(clock: &Clock, id: &str, due: i64) -> Assignment {
    Assignment {
        id: id.into(),
        is_published: true,
        opens: clock.add_days(due, -7),
        due,
        closes: Some(clock.add_days(due, 7)),
        rules: AssignmentRules { penalty_per_day: 10.0, ..AssignmentRules::default() },
        items: vec![item(id)],
        ..Assignment::default()
    }
}

/// One student's course, whose first assignment is `a`.
#[derive(Debug, Clone)]
struct Term {
    syllabus: Syllabus,
    record: Record,
    now: i64,
}

impl Term {
    fn due(local: &str) -> Self {
        let assignments = vec![assignment(&new_york(), "a", at(local))];
        let syllabus = Syllabus { clock: new_york(), late_days: 0, assignments };
        Self { syllabus, record: Record::default(), now: at("2027-06-01T00:00") }
    }

    fn first(&mut self) -> &mut Assignment {
        &mut self.syllabus.assignments[0]
    }

    fn add_rubric(&mut self, points: f64) {
        self.first().items[0].terms.rubric.push(Criterion {
            id: "style".into(),
            title: "Style".into(),
            points,
        });
    }

    fn submit_to(&mut self, item: &str, at: i64, outcome: Outcome) -> &mut Attempt {
        let attempts = self.record.attempts.entry(item.into()).or_default();
        attempts.push(Attempt { at, outcome, ..Attempt::default() });
        attempts.last_mut().unwrap()
    }

    fn submit(&mut self, local: &str, outcome: Outcome) -> &mut Attempt {
        self.submit_to("a", at(local), outcome)
    }

    fn extend(&mut self, extension: Extension) {
        self.record.extensions.entry("a".into()).or_default().push(extension);
    }

    fn marks(&mut self) -> &mut Marks {
        self.record.marks.entry("a".into()).or_default()
    }

    fn seen_by(&self, audience: Audience) -> Standing {
        grade(&self.syllabus, &self.record, self.now, audience)
    }

    fn standing(&self) -> Standing {
        self.seen_by(Audience::Staff)
    }

    fn window(&self) -> Window {
        self.standing().assignments[0].window
    }

    fn item(&self) -> ItemStanding {
        self.standing().assignments[0].items[0].clone()
    }

    fn grade(&self) -> Grade {
        self.item().grade
    }

    fn text(&self) -> String {
        self.grade().text()
    }
}
