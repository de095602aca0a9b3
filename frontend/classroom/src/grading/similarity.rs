//! Pairs of similar answers, side by side.

use warpschool_classroom_api::{LineRange, SimilarAnswer, SimilarPair, Submission};

use super::work::reader;
use super::{item_link, submission_link, under};
use crate::shell::*;

const CAUTION: &str = "Names, comments, the starter and what much of the class shares are ignored. A likeness is no \
    proof: short kernels often have one natural form. No grade is changed.";

pub fn view(item: &str) -> AnyView {
    let back = item_link(item);
    load(course_api(&format!("items/{item}/similarity")), move |pairs: Vec<SimilarPair>, _| {
        let cells = |pair: &SimilarPair| {
            let (title, shown) = (names(pair), pair.clone());
            let compare = button("Compare").named(&format!("Compare {title}")).wide();
            vec![
                names(pair).into_any(),
                format!("{:.0}%", 100.0 * pair.share).into_any(),
                grouped(pair.tokens as u64).into_any(),
                compare.opens(&title, move |_| side_by_side(&shown)),
            ]
        };
        let list = match pairs.is_empty() {
            true => empty("No similar answers", "No two students share much code of their own."),
            false => paged_table(
                "Similar answers",
                &["Students", "Own code shared", "Tokens", "Code"],
                pairs,
                names,
                cells,
            ),
        };
        under(("Submissions", &back), page("Similar answers", Vec::new(), vec![note(CAUTION), list]))
    })
}

fn names(pair: &SimilarPair) -> String {
    format!("{} and {}", pair.first.person.name, pair.second.person.name)
}

fn side_by_side(pair: &SimilarPair) -> AnyView {
    let chosen = RwSignal::new(None::<usize>);
    let (first, second): (Vec<_>, Vec<_>) =
        pair.passages.iter().map(|passage| (passage.first, passage.second)).unzip();
    let lines = |range: LineRange| format!("{}–{}", range.start, range.end);
    let passages = pair.passages.iter().enumerate();
    let passages = passages
        .map(|(index, it)| (Some(index), format!("Lines {} and {}", lines(it.first), lines(it.second))));
    let options: Vec<_> = [(None, "All that they share".to_owned())].into_iter().chain(passages).collect();
    let sides = vec![side(&pair.first, first, chosen), side(&pair.second, second, chosen)];
    (choice("Shaded lines", chosen, &options).view(), group("two-answers", sides)).into_any()
}

fn side(answer: &SimilarAnswer, ranges: Vec<LineRange>, chosen: RwSignal<Option<usize>>) -> AnyView {
    let ranges = StoredValue::new(ranges);
    let code =
        load(course_api(&format!("submissions/{}", answer.submission)), move |submission: Submission, _| {
            let (editor, code) = reader(&submission);
            Effect::new(move || {
                let shown =
                    chosen.get().map_or_else(|| ranges.get_value(), |index| vec![ranges.read_value()[index]]);
                editor.highlighted.set(shown.into_iter().flat_map(|range| range.start..=range.end).collect());
            });
            code
        });
    let name = &answer.person.name;
    view! { <section aria-label=name.clone()><h3>{link(name, &submission_link(&answer.submission))}</h3>{code}</section> }.into_any()
}
