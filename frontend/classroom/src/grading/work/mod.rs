//! One person's work on one item: a student reads it here, and staff mark it.

mod comments;
mod marks;
mod submission;

use warpschool_classroom_api::{ExamAnswer, ItemWork, MarkingList, Submission, SubmissionEntry};

pub use self::submission::reader;

use super::{
    assignment_link, exercise_link, is_live, is_staff, item_link, marking_link, requests, students, under,
    words,
};
use crate::shell::*;

/// The page's data. It is fetched again in place, so that what is being typed elsewhere on the page stays.
#[derive(Clone, Copy)]
pub struct Work {
    pub now: RwSignal<ItemWork>,
    address: StoredValue<String>,
}

impl Work {
    pub fn new(first: ItemWork, address: String) -> Self {
        Self { now: RwSignal::new(first), address: StoredValue::new(address) }
    }

    pub async fn fetch(self) -> Result<(), ServerError> {
        let Some(address) = self.address.try_get_value() else { return Ok(()) };
        self.now.try_set(api::get(&address).await?);
        Ok(())
    }

    /// What is shown stays where this fails.
    pub fn refresh(self) {
        wasm_bindgen_futures::spawn_local(async move { _ = self.fetch().await });
    }

    /// A view of a part of the work, made anew only when that part changes.
    pub fn part<T: Clone + PartialEq + Send + Sync + 'static>(
        self,
        pick: fn(&ItemWork) -> T,
        show: impl Fn(T) -> AnyView + Send + 'static,
    ) -> AnyView {
        let part = Memo::new(move |_| self.now.with(pick));
        let view = move || {
            let part = part.get();
            afresh(untrack(|| show(part)))
        };
        view.into_any()
    }
}

pub fn own(item: &str) -> AnyView {
    view(course_api(&format!("items/{item}")), None)
}

pub fn of_student(item: &str, person: &str, shown: Option<String>) -> AnyView {
    view(format!("{}/{person}", students::address(item)), shown)
}

pub fn of_submission(id: &str) -> AnyView {
    load(course_api(&format!("submissions/{id}")), |it: Submission, _| match is_staff() {
        true => of_student(&it.item, &it.person.id, Some(it.entry.receipt.id)),
        false => view(course_api(&format!("items/{}", it.item)), Some(it.entry.receipt.id)),
    })
}

fn view(address: String, shown: Option<String>) -> AnyView {
    load(address.clone(), move |first: ItemWork, _| {
        let usual = first.submissions.iter().find(|entry| entry.counts).or(first.submissions.first());
        let shown = RwSignal::new(shown.clone().or(usual.map(|entry| entry.receipt.id.clone())));
        let work = Work::new(first.clone(), address.clone());
        let code = move || match shown.get() {
            Some(id) => afresh(untrack(|| submission::view(&id, work))),
            None if is_staff() => {
                empty("Nothing is submitted", "Marks, an override or an excuse can still be given.")
            }
            None => empty(
                "Nothing is submitted",
                "Open the exercise, and choose Submit when your answer is ready.",
            ),
        };
        let side = vec![
            work.part(
                |work| (work.item.grade, work.explanation.clone()),
                |(grade, explanation)| {
                    card_with("Grade", vec![words::grade(&grade)], vec![words::sentences(&explanation)])
                },
            ),
            if is_staff() && is_live() { marks::editor(work) } else { marks::released(&first) },
            requests::of_work(work),
            work.part(|work| work.submissions.clone(), move |entries| history(entries, shown)),
        ];
        let mut main = vec![code.into_any()];
        main.extend(first.draft.as_ref().filter(|_| is_staff()).map(saved_answer));
        let columns = vec![group("work-columns", vec![group("column", main), group("column", side)])];
        let ItemWork { assignment, item, person, .. } = first;
        if is_staff() {
            let page = page(&person.name, vec![neighbours(item.id.clone(), person.id)], columns);
            return under((&format!("{}: {}", assignment.title, item.title), &item_link(&item.id)), page);
        }
        let open = button("Open the exercise").primary().leaves_for(&exercise_link(&item));
        under((&assignment.title, &assignment_link(&assignment.id)), page(&item.title, vec![open], columns))
    })
}

fn saved_answer(answer: &ExamAnswer) -> AnyView {
    let about = note(&format!("In {}, as it was last typed. Only a submission is graded.", answer.language));
    let source = answer.source.clone();
    let code = view! { <pre class="output" tabindex="0">{source}</pre> }.into_any();
    card("Saved answer", vec![about, code])
}

fn neighbours(item: String, person: String) -> AnyView {
    load(students::address(&item), move |MarkingList { rows, .. }, _| {
        let Some(place) = rows.iter().position(|row| row.person.id == person) else { return ().into_any() };
        let step = |label, step| match place.checked_add_signed(step).and_then(|place| rows.get(place)) {
            Some(row) => button(label).leads_to(&marking_link(&item, &row.person.id)),
            None => button(label).disabled(true).on(|| ()),
        };
        actions(vec![
            note(&format!("{} of {}", place + 1, rows.len())),
            step("Previous student", -1),
            step("Next student", 1),
        ])
    })
}

fn history(entries: Vec<SubmissionEntry>, shown: RwSignal<Option<String>>) -> AnyView {
    let row = |entry: &SubmissionEntry| {
        let id = StoredValue::new(Some(entry.receipt.id.clone()));
        let is_shown = move || (shown.get() == id.get_value()).to_string();
        let remarks = [
            (entry.counts, Tone::Info, "Counts"),
            (entry.late.is_some(), Tone::Warning, "Late"),
            (entry.is_automatic, Tone::Plain, "When time was up"),
        ];
        let remarks = remarks.map(|(holds, tone, word)| holds.then(|| tag(tone, word)));
        view! {
            <li>
                <button type="button" aria-pressed=is_shown on:click=move |_| shown.set(id.get_value())>
                    <span>
                        <strong>{format!("Submission {}", entry.receipt.number)}</strong>" "
                        <span class="muted">{time_text(entry.receipt.submitted.at)}</span>
                    </span>" "
                    <span class="tags">
                        {words::state(entry.state)}{entry.points.map(|it| tag(Tone::Plain, &words::points(it.total())))}{remarks}
                    </span>
                </button>
            </li>
        }
    };
    let list = view! { <ul class="submissions">{entries.iter().map(row).collect_view()}</ul> };
    (!entries.is_empty()).then(|| card("Submissions", vec![list.into_any()])).into_any()
}
