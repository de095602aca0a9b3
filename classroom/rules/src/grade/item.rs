//! One student's grade on one item.

use warpschool_classroom_api::{Counting, Grade, GradeState, Marks, hundredths};

use super::{Assignment, Attempt, Audience, Item, Lateness, Outcome, Record};
use crate::score::Score;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ItemStanding {
    pub grade: Grade,
    /// The place among the attempts of the one that counts.
    pub counted: Option<usize>,
    /// The rubric's points so far, where any are given.
    pub rubric: Option<f64>,
    /// One for each attempt.
    pub lateness: Vec<Lateness>,
    pub attempts_used: u32,
}

pub(super) fn stand(
    assignment: &Assignment,
    item: &Item,
    record: &Record,
    lateness: Vec<Lateness>,
    is_past_due: bool,
    audience: Audience,
) -> ItemStanding {
    let (attempts, marks) = (record.attempts_at(&item.id), record.marks.get(&item.id));
    let mut standing = ItemStanding {
        grade: Grade { possible: item.possible(), ..Grade::default() },
        attempts_used: attempts.iter().filter(|attempt| attempt.costs_attempt()).count() as u32,
        lateness,
        ..ItemStanding::default()
    };
    let shown = marks.filter(|_| audience.sees_marks(assignment));
    let is_marked = shown.is_some_and(|it| it.override_points.is_some() || given(item, it).next().is_some());
    standing.grade.state = if marks.is_some_and(|marks| marks.is_excused) {
        GradeState::Excused
    } else if attempts.is_empty() && !is_marked {
        if is_past_due { GradeState::Missing } else { GradeState::NotDue }
    } else if audience.sees_points(assignment) {
        add_points(&mut standing, assignment.rules.counts, item, attempts, shown)
    } else {
        GradeState::Withheld
    };
    standing
}

/// The points of each criterion that is marked.
fn given<'a>(item: &'a Item, marks: &'a Marks) -> impl Iterator<Item = f64> + 'a {
    item.terms.rubric.iter().filter_map(|it| Some(marks.rubric.get(&it.id)?.min(it.points)))
}

fn add_points(
    standing: &mut ItemStanding,
    counts: Counting,
    item: &Item,
    attempts: &[Attempt],
    marks: Option<&Marks>,
) -> GradeState {
    let marked: Vec<f64> = marks.into_iter().flat_map(|marks| given(item, marks)).collect();
    let rubric = hundredths(marked.iter().sum());
    let worth = |index: usize, score: Score| {
        let earned = score.points(item.terms.points).total() + rubric;
        hundredths(earned * (100.0 - standing.lateness[index].penalty) / 100.0)
    };
    // Where the last counts, an exam's unsent draft still counts only if it is better.
    let is_sent = |it: &Attempt| matches!(it.outcome, Outcome::Scored(_)) && !it.is_automatic;
    let first = match counts {
        Counting::Best => 0,
        Counting::Last => attempts.iter().rposition(is_sent).unwrap_or(0),
    };
    let candidates = || attempts.iter().enumerate().skip(first);
    let scored = candidates().filter_map(|(index, attempt)| match attempt.outcome {
        Outcome::Scored(score) => Some((index, worth(index, score))),
        _ => None,
    });
    // Of equals the least late counts, and of those the newest.
    let days = |index: usize| standing.lateness[index].days;
    let best = scored.max_by(|a, b| a.1.total_cmp(&b.1).then(days(b.0).cmp(&days(a.0))));
    let is_pending = candidates().any(|(index, attempt)| {
        matches!(attempt.outcome, Outcome::Waiting | Outcome::OurFault)
            && (counts == Counting::Last || best.is_none_or(|(_, best)| worth(index, Score::FULL) > best))
    });
    // Code that never compiled can still earn a rubric's points, as late as it first came.
    let unscored = || if attempts.is_empty() { rubric } else { worth(0, Score::default()) };
    let points = best.map_or_else(unscored, |(_, points)| points);
    let overriding = marks.and_then(|marks| marks.override_points);

    standing.counted = best.map(|(index, _)| index);
    standing.rubric = (!marked.is_empty()).then_some(rubric);
    standing.grade.is_late =
        standing.lateness.get(standing.counted.unwrap_or(0)).is_some_and(|it| it.days > 0);
    standing.grade.is_overridden = overriding.is_some();
    standing.grade.points = Some(overriding.unwrap_or(points));
    match overriding {
        None if is_pending && item.possible() > 0.0 => GradeState::Pending,
        None if marked.len() < item.terms.rubric.len() => GradeState::Unmarked,
        _ => GradeState::Scored,
    }
}
