//! The fields of an assignment's rules.

use warpschool_classroom_api::{AssignmentRules, AssignmentSettings, Counting, HiddenFeedback};

use crate::shell::*;

const STRICT: &str = "strict";
const LATE: &str = "late";
const EXAM: &str = "exam";

const KINDS: [(&str, &str); 3] =
    [(STRICT, "No late work"), (LATE, "Late work is taken"), (EXAM, "Timed exam")];
const COUNTINGS: [(Counting, &str); 2] = [(Counting::Best, "The best"), (Counting::Last, "The last")];
const FEEDBACKS: [(HiddenFeedback, &str); 3] = [
    (HiddenFeedback::Verdicts, "Their verdicts and kinds of fault"),
    (HiddenFeedback::Points, "Those, and the automatic points"),
    (HiddenFeedback::Nothing, "Nothing"),
];

#[derive(Clone, Copy)]
pub struct Rules {
    kind: RwSignal<&'static str>,
    closes: RwSignal<String>,
    grace: RwSignal<Option<f64>>,
    penalty: RwSignal<Option<f64>>,
    late_days: RwSignal<Option<f64>>,
    minutes: RwSignal<Option<f64>>,
    attempts: RwSignal<Option<f64>>,
    counts: RwSignal<Counting>,
    feedback: RwSignal<HiddenFeedback>,
}

impl Rules {
    pub fn new(AssignmentSettings { rules, closes, .. }: &AssignmentSettings) -> Self {
        let figure = |figure: Option<u32>| RwSignal::new(figure.map(f64::from));
        Self {
            kind: RwSignal::new(match (rules.exam_minutes, closes) {
                (Some(_), _) => EXAM,
                (None, Some(_)) => LATE,
                (None, None) => STRICT,
            }),
            closes: RwSignal::new(closes.clone().unwrap_or_default()),
            grace: figure(Some(rules.grace_minutes)),
            penalty: RwSignal::new(Some(rules.penalty_per_day)),
            late_days: figure(Some(rules.max_late_days)),
            minutes: figure(rules.exam_minutes.or(Some(60))),
            attempts: figure(rules.attempts),
            counts: RwSignal::new(rules.counts),
            feedback: RwSignal::new(rules.hidden_feedback),
        }
    }

    pub fn closes(self) -> Option<String> {
        (self.kind.get() == LATE).then(|| self.closes.get())
    }

    pub fn read(self) -> AssignmentRules {
        let only =
            |kind: &str, figure: RwSignal<Option<f64>>| figure.get().filter(|_| self.kind.get() == kind);
        AssignmentRules {
            grace_minutes: self.grace.get().unwrap_or_default() as u32,
            penalty_per_day: only(LATE, self.penalty).unwrap_or_default(),
            max_late_days: only(LATE, self.late_days).unwrap_or_default() as u32,
            attempts: self.attempts.get().map(|attempts| attempts as u32),
            counts: self.counts.get(),
            exam_minutes: only(EXAM, self.minutes).map(|minutes| minutes as u32),
            hidden_feedback: self.feedback.get(),
        }
    }

    pub fn timing(self) -> AnyView {
        let grace = number("Grace period, in minutes", self.grace).hint("Work within it is on time.");
        let particulars = move || {
            let kind = self.kind.get();
            afresh(untrack(|| match kind {
                LATE => self.lateness(),
                EXAM => self.exam(),
                _ => ().into_any(),
            }))
        };
        let row = fields_row(vec![
            choice("Deadline", self.kind, &KINDS).view(),
            grace.whole().range(0.0, 1440.0).view(),
        ]);
        (row, particulars).into_any()
    }

    fn lateness(self) -> AnyView {
        let penalty = number("Penalty per day, in percent", self.penalty)
            .hint("For each day begun that no late day covers.");
        let days = number("Late days allowed here", self.late_days)
            .hint("Out of each student's allowance for the course.");
        fields_row(vec![
            date_time("Closes", self.closes).hint("No work is taken after this.").required().view(),
            penalty.range(0.0, 100.0).view(),
            days.whole().range(0.0, 365.0).view(),
        ])
    }

    fn exam(self) -> AnyView {
        let hint =
            "Each student starts between the opening and the due time, and gets hidden cases of their own.";
        number("Length, in minutes", self.minutes).hint(hint).whole().range(1.0, 10_080.0).required().view()
    }

    pub fn attempts(self) -> AnyView {
        let attempts = number("Attempts for each exercise", self.attempts)
            .hint("Empty for no limit. A compile error costs none.");
        fields_row(vec![
            attempts.whole().range(1.0, 100.0).view(),
            choice("The submission that counts", self.counts, &COUNTINGS).view(),
            choice("What hidden cases tell before release", self.feedback, &FEEDBACKS).view(),
        ])
    }
}
