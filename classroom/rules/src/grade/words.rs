//! The rules, and what they come to, in sentences.

use warpschool_classroom_api::{Counting, GradeState, HiddenFeedback, LateCost, Marks};

use super::{Assignment, Attempt, Item, ItemStanding, Lateness, Outcome, Window};

pub fn counted(count: u32, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn rules(assignment: &Assignment, window: &Window) -> Vec<String> {
    let (rules, mut all) = (&assignment.rules, Vec::new());
    if let Some(minutes) = window.exam_minutes {
        let time = counted(minutes, "minute");
        all.push(format!("A timed exam: you have {time} from when you start, but not past the due time."));
        all.push("When time is up, your last saved code is submitted, if you have an attempt left.".into());
    }
    if rules.grace_minutes > 0 {
        all.push(format!("There is a grace period of {}.", counted(rules.grace_minutes, "minute")));
    }
    if assignment.closes.is_none() {
        all.push("Late work is not taken.".into());
    } else {
        if rules.max_late_days > 0 {
            all.push(format!("Late work spends your late days first: at most {} here.", rules.max_late_days));
        }
        all.push(match rules.penalty_per_day {
            0.0 => "Late work has no penalty.".into(),
            penalty => format!("Late work loses {penalty}% for each day begun that no late day covers."),
        });
    }
    if let Some(attempts) = window.attempts {
        let attempts = counted(attempts, "attempt");
        all.push(format!("You have {attempts} at each exercise. Code that does not compile costs none."));
    }
    let counts = if rules.counts == Counting::Best { "best" } else { "last" };
    all.push(format!("Your {counts} submission counts."));
    let feedback = match rules.hidden_feedback {
        HiddenFeedback::Nothing => "Hidden cases and points show when grades are released.",
        HiddenFeedback::Verdicts => {
            "You see at once if hidden cases pass, and points when grades are released."
        }
        HiddenFeedback::Points => "You see automatic points at once, and marks when grades are released.",
    };
    all.push(feedback.into());
    all
}

pub fn late_cost(lateness: Lateness) -> Option<LateCost> {
    let Lateness { days, covered, spent, penalty } = lateness;
    let mut text = format!("{} late.", counted(days, "day"));
    if spent > 0 {
        text += &format!(" It spends {}.", counted(spent, "late day"));
    } else if covered > 0 {
        text += " It spends no further late day.";
    }
    text += &if penalty > 0.0 {
        format!(" It loses {penalty}% of its points.")
    } else {
        " There is no penalty.".into()
    };
    (days > 0).then_some(LateCost { days_late: days, text })
}

/// `marks` are those that the reader may see.
pub fn explanation(
    item: &Item,
    attempts: &[Attempt],
    marks: Option<&Marks>,
    standing: &ItemStanding,
) -> Vec<String> {
    let mut all = Vec::new();
    if let Some(index) = standing.counted
        && let Outcome::Scored(score) = attempts[index].outcome
    {
        let (offer, earned) = (item.terms.points, score.points(item.terms.points));
        all.push(format!(
            "Submission {} counts: {} of {} for correctness, {} of {} for clean findings, {} of {} for budgets.",
            index + 1,
            earned.correctness,
            offer.correctness,
            earned.findings,
            offer.findings,
            earned.budgets,
            offer.budgets
        ));
    }
    all.extend(standing.rubric.map(|points| format!("The rubric adds {points}.")));
    if standing.grade.is_late {
        all.extend(late_cost(standing.lateness[standing.counted.unwrap_or(0)]).map(|cost| cost.text));
    }
    if let Some(Marks { override_points: Some(points), reason, is_excused: false, .. }) = marks {
        all.push(format!("Staff set the grade to {points}: {reason}"));
    }
    let remark = match standing.grade.state {
        GradeState::Pending => Some("A submission that may change this is not graded yet."),
        GradeState::Unmarked => Some("The rubric's points are still to come."),
        GradeState::Excused => Some("This exercise is excused, and does not count."),
        GradeState::Withheld => Some("Points show when grades are released."),
        GradeState::NotDue | GradeState::Missing | GradeState::Scored => None,
    };
    all.extend(remark.map(String::from));
    all
}
