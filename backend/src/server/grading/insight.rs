//! What staff can learn from a whole class's submissions. None of it changes a grade.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use warpschool_classroom_api::{
    CommonFault, ItemInsight, Likeness, Named, SimilarAnswer, SimilarPair, StuckStudent,
};
use warpschool_classroom_rules::faults::Fault;
use warpschool_classroom_rules::grade::{Assignment, Item, Window};
use warpschool_classroom_rules::similarity::{self, Answer};
use warpschool_sandbox::clean_source;

use super::book::{Class, name_of};
use super::{facts, jobs, marks};
use crate::server::access::Seat;
use crate::server::error::Reply;
use crate::server::extract::Parameters;
use crate::server::{App, library};
use crate::store::{Json as Stored, sql};

const STUCK_AFTER: usize = 3;
const MAX_FAULTS: usize = 20;

/// By person: each graded submission's id and faults, the oldest first.
type Histories = HashMap<String, Vec<(String, BTreeSet<Fault>)>>;

/// For each of an assignment's items, who is stuck, and what goes wrong most
#[utoipa::path(get, path = "/api/courses/{course}/assignments/{assignment}/insight", responses((status = 200, body = Vec<ItemInsight>)))]
pub async fn class_insight(
    State(app): State<Arc<App>>,
    seat: Seat,
    path: Parameters,
) -> Reply<Vec<ItemInsight>> {
    let db = &mut app.store.db();
    let (class, mut insights) = (Class::open(db, &seat).await?, Vec::new());
    let assignment = facts::assignment(&class.syllabus, &path["assignment"])?;
    for item in &assignment.items {
        let find = "SELECT person, id, faults FROM submissions JOIN reports ON submission = id
                    WHERE item = $1 AND version = $2 ORDER BY person, number";
        let mut histories = Histories::new();
        for (person, id, Stored(faults)) in sql!(find, item.id, item.version).all(db).await? {
            histories.entry(person).or_default().push((id, faults));
        }
        insights.push(insight(&class, assignment, item, &histories));
    }
    Ok(Json(insights))
}

fn insight(class: &Class, assignment: &Assignment, item: &Item, histories: &Histories) -> ItemInsight {
    let (mut passed, mut trying, mut not_started) = (0, 0, 0);
    let (mut stuck, mut common) = (Vec::new(), BTreeMap::<&Fault, CommonFault>::new());
    for (member, record) in &class.students {
        let attempts = record.attempts_at(&item.id);
        let has_passed = attempts.iter().any(|attempt| attempt.outcome.is_pass());
        match attempts {
            [] => not_started += 1,
            _ if has_passed => passed += 1,
            _ => trying += 1,
        }
        let Some(history @ [.., (last, last_faults)]) = histories.get(&member.account.id).map(Vec::as_slice)
        else {
            continue;
        };
        let met: BTreeMap<_, _> =
            history.iter().flat_map(|(id, faults)| faults.iter().map(move |it| (it, id))).collect();
        for (fault, example) in met {
            let Fault { kind, place } = fault.clone();
            let new = CommonFault { kind, place, students: 0, still: 0, example: example.clone() };
            let entry = common.entry(fault).or_insert(new);
            entry.students += 1;
            entry.still += u32::from(last_faults.contains(fault));
        }
        let used = attempts.iter().filter(|attempt| attempt.costs_attempt()).count() as u32;
        let allowed = Window::of(&class.syllabus.clock, assignment, record).attempts;
        if !has_passed && (history.len() >= STUCK_AFTER || allowed.is_some_and(|allowed| used >= allowed)) {
            let kinds: BTreeSet<_> = last_faults.iter().map(|fault| fault.kind.clone()).collect();
            let (submissions, faults) = (attempts.len() as u32, kinds.into_iter().collect());
            stuck.push(StuckStudent {
                person: name_of(member),
                submissions,
                submission: last.clone(),
                faults,
            });
        }
    }
    stuck.sort_by_key(|student| Reverse(student.submissions));
    let mut faults: Vec<_> = common.into_values().collect();
    faults.sort_by_key(|fault| Reverse(fault.students));
    faults.truncate(MAX_FAULTS);
    let item = Named { id: item.id.clone(), name: item.exercise.title.clone() };
    ItemInsight { item, passed, trying, not_started, stuck, faults }
}

/// Pairs of students within reach whose counting submissions are alike, the likest first
#[utoipa::path(get, path = "/api/courses/{course}/items/{item}/similarity", responses((status = 200, body = Vec<SimilarPair>)))]
pub async fn similar_pairs(
    State(app): State<Arc<App>>,
    seat: Seat,
    path: Parameters,
) -> Reply<Vec<SimilarPair>> {
    let list = marks::list(&app, &seat, &path["item"]).await?;
    let content = library::content(&app, &list.version).await?;
    let (mut owners, mut sources) = (Vec::new(), Vec::new());
    for row in list.rows {
        let Some(submission) = row.submission else { continue };
        let work = jobs::work(&mut app.store.db(), &submission).await?;
        sources.push((clean_source(&work.source), content.view.starters.get(&work.language)));
        owners.push(SimilarAnswer { person: row.person, submission });
    }
    let answers = sources
        .iter()
        .map(|(source, starter)| Answer { source, starter: starter.map_or("", String::as_str) });
    let pair = |Likeness { first, second, share, tokens, passages }| SimilarPair {
        first: owners[first].clone(),
        second: owners[second].clone(),
        share,
        tokens,
        passages,
    };
    let found = tokio::task::block_in_place(|| similarity::compare(&answers.collect::<Vec<_>>()));
    Ok(Json(found.into_iter().map(pair).collect()))
}
