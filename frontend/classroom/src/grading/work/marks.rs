//! The rubric, the comment, an override and an excuse.

use std::cell::RefCell;
use std::collections::HashMap;

use warpschool_classroom_api::{Criterion, ItemWork, Marks};

use super::Work;
use crate::grading::words;
use crate::shell::*;

thread_local! {
    /// What was typed and not saved, by its work's address, so that a look at another student loses none of it.
    static UNSAVED: RefCell<HashMap<String, Marks>> = RefCell::default();
}

pub fn released(work: &ItemWork) -> AnyView {
    let marks = work.marks.as_ref().filter(|marks| marks.revision > 0);
    marks.map(|marks| card("Marks", vec![summary(marks, &work.item.rubric)])).into_any()
}

fn summary(marks: &Marks, rubric: &[Criterion]) -> AnyView {
    let line = |criterion: &Criterion| match marks.rubric.get(&criterion.id) {
        Some(points) => format!("{points} / {}", criterion.points),
        None => "Not marked yet".into(),
    };
    let mut lines: Vec<_> =
        rubric.iter().map(|criterion| (criterion.title.as_str(), line(criterion).into_any())).collect();
    lines.extend(marks.override_points.map(|points| ("Override", words::points(points).into_any())));
    lines.extend(marks.is_excused.then(|| ("Excused", "Yes".into_any())));
    for (name, text) in [("Reason", &marks.reason), ("Comment", &marks.comment)] {
        lines.extend((!text.is_empty()).then(|| (name, paragraph(text))));
    }
    facts(lines)
}

#[derive(Clone, Copy)]
struct Fields {
    /// The one that is being edited.
    revision: RwSignal<u32>,
    rubric: StoredValue<Vec<(Criterion, RwSignal<Option<f64>>)>>,
    comment: RwSignal<String>,
    override_points: RwSignal<Option<f64>>,
    reason: RwSignal<String>,
    is_excused: RwSignal<bool>,
}

impl Fields {
    fn new(rubric: &[Criterion]) -> Self {
        Self {
            revision: RwSignal::default(),
            rubric: StoredValue::new(
                rubric.iter().map(|criterion| (criterion.clone(), RwSignal::default())).collect(),
            ),
            comment: RwSignal::default(),
            override_points: RwSignal::default(),
            reason: RwSignal::default(),
            is_excused: RwSignal::default(),
        }
    }

    fn show(self, marks: Marks) {
        for (criterion, points) in self.rubric.get_value() {
            points.set(marks.rubric.get(&criterion.id).copied());
        }
        self.revision.set(marks.revision);
        self.comment.set(marks.comment);
        self.override_points.set(marks.override_points);
        self.reason.set(marks.reason);
        self.is_excused.set(marks.is_excused);
    }

    fn read(self) -> Marks {
        let rubric = self.rubric.get_value().into_iter();
        Marks {
            revision: self.revision.get(),
            rubric: rubric.filter_map(|(criterion, points)| Some((criterion.id, points.get()?))).collect(),
            comment: self.comment.get(),
            override_points: self.override_points.get(),
            reason: self.reason.get(),
            is_excused: self.is_excused.get(),
        }
    }

    fn view(self) -> Vec<AnyView> {
        let line = |(criterion, points): (Criterion, _)| {
            number(&format!("{} (of {})", criterion.title, criterion.points), points)
                .range(0.0, criterion.points)
                .view()
        };
        let mut fields: Vec<_> = self.rubric.get_value().into_iter().map(line).collect();
        fields.extend([
            textarea("Comment to the student", self.comment).view(),
            number("Override the points", self.override_points)
                .hint("In place of all points and any late penalty.")
                .view(),
            text("Reason for the override", self.reason).view(),
            checkbox("Excused", self.is_excused).hint("The exercise does not count for this student.").view(),
        ]);
        fields
    }
}

pub fn editor(work: Work) -> AnyView {
    let (first, address) = (work.now.get_untracked(), work.address);
    let fields = Fields::new(&first.item.rubric);
    fields.show(first.marks.unwrap_or_default());
    let saved = RwSignal::new(fields.read());
    if let Some(unsaved) = UNSAVED.with_borrow(|unsaved| unsaved.get(&address.get_value()).cloned()) {
        fields.show(unsaved);
    }
    let is_changed = Memo::new(move |_| fields.read() != saved.get());
    Effect::new(move || {
        UNSAVED.with_borrow_mut(|unsaved| match is_changed.get() {
            true => unsaved.insert(address.get_value(), fields.read()),
            false => unsaved.remove(&address.get_value()),
        });
    });
    warn_before_leaving(|| UNSAVED.with_borrow(|unsaved| !unsaved.is_empty()));

    let theirs = RwSignal::new(None::<Marks>);
    let latest = move || work.now.read_untracked().marks.clone().unwrap_or_default();
    let take_theirs = move || {
        fields.show(latest());
        theirs.set(None);
    };
    let conflict = move || {
        let marks = summary(&theirs.get()?, &first.item.rubric);
        let advice = note("Yours are still in the fields above. Save them again to replace these.");
        let parts = (marks, advice, actions(vec![button("Keep theirs").on(take_theirs)]));
        Some(
            view! { <section class="their-marks" aria-label="The other marker's marks"><h3>"The other marker's marks"</h3>{parts}</section> },
        )
    };
    let parts = fields.view().into_iter().chain([conflict.into_any()]).collect();
    let form = form("Save the marks", parts, move || async move {
        let sent = fields.read();
        match api::put(&format!("{}/marks", address.get_value()), &sent).await {
            Ok(now) => work.now.set(now),
            Err(error) => {
                if error.code() == Some(ErrorCode::Conflict)
                    && work.fetch().await.is_ok()
                    && latest().revision != sent.revision
                {
                    fields.revision.set(latest().revision);
                    saved.set(latest());
                    theirs.set(Some(latest()));
                }
                return Err(error.into());
            }
        }
        // What was typed while the request was on its way stays, and is not saved yet.
        fields.revision.set(latest().revision);
        saved.set(Marks { revision: latest().revision, ..sent });
        theirs.set(None);
        announce("The marks are saved.");
        Ok(())
    });
    card_with(
        "Marks",
        vec![(move || is_changed.get().then(|| tag(Tone::Warning, "Not saved"))).into_any()],
        vec![form],
    )
}
