//! Imports a class list, after showing what that would do.

use warpschool_classroom_api::{Roster, RosterAction, RosterChange, RosterColumns, RosterPlan};

use crate::shell::{self, *};

type Column = fn(&mut RosterColumns) -> &mut Option<usize>;

const COLUMNS: [(&str, Column); 8] = [
    ("Whole name", |it| &mut it.name),
    ("Given name", |it| &mut it.given_name),
    ("Family name", |it| &mut it.family_name),
    ("Email address", |it| &mut it.email),
    ("Login", |it| &mut it.login),
    ("LMS id", |it| &mut it.lms_id),
    ("Student number", |it| &mut it.student_number),
    ("Section", |it| &mut it.section),
];

#[derive(Clone, Copy)]
struct Import {
    /// Within the course's routes.
    route: &'static str,
    bytes: RwSignal<Option<Vec<u8>>>,
    /// Absent until the instructor corrects one.
    columns: RwSignal<Option<RosterColumns>>,
    drops: RwSignal<bool>,
}

impl Import {
    fn new(route: &'static str) -> Self {
        Self { route, bytes: RwSignal::default(), columns: RwSignal::default(), drops: RwSignal::default() }
    }

    fn request(self, step: &str) -> impl Future<Output = Result<RosterPlan, ServerError>> + use<> {
        let columns = self.columns.get().and_then(|columns| serde_json::to_string(&columns).ok());
        let columns = columns.map(|json| format!("&columns={}", api::encoded(&json))).unwrap_or_default();
        let address =
            course_api(&format!("{}{step}?drop_unlisted={}{columns}", self.route, self.drops.get()));
        let bytes = self.bytes.get().unwrap_or_default();
        async move { api::upload(Method::POST, &address, &bytes).await }
    }
}

pub fn page() -> AnyView {
    let import = Import::new("roster");
    let (chosen, pasted) = (RwSignal::new(None::<ChosenFile>), RwSignal::<String>::default());
    let take = move |bytes: Vec<u8>| {
        import.columns.set(None);
        import.bytes.set(Some(bytes));
    };
    Effect::new(move || _ = chosen.get().map(|file| take(file.bytes)));
    let hint = "A gradebook or list from Canvas, Moodle, Blackboard, Brightspace or Excel, just as it was downloaded.";
    let source = card(
        "The list",
        vec![
            file("File", ".csv,.tsv,.txt,.xls,.xlsx,.ods", chosen).hint(hint).view(),
            form(
                "Preview these",
                vec![textarea("Or paste addresses", pasted).required().view()],
                move || async move {
                    take(pasted.get_untracked().into());
                    Ok(())
                },
            ),
        ],
    );
    let has_list = Memo::new(move |_| import.bytes.read().is_some());
    // A refusal takes the place of the last list's preview, which must not be imported by mistake.
    let fetch = move || {
        let plan = import.request("/preview");
        async move { Ok(plan.await) }
    };
    let show = move |plan: Result<RosterPlan, ServerError>, _| match plan {
        Ok(plan) => (columns(import, &plan.file), preview(import, plan)).into_any(),
        Err(error) => notice(Tone::Failed, &error.to_string()),
    };
    let rest = move || has_list.get().then(|| load_with(fetch, show));
    shell::page(
        "Import a roster",
        vec![button("Back to people").leads_to(&course_link("people"))],
        vec![source, rest.into_any()],
    )
}

pub fn from_lms() -> AnyView {
    let import = Import::new("lms/roster");
    let show = move |plan: RosterPlan, _| match plan.changes.iter().any(|change| change.row.is_some()) {
        true => preview(import, plan),
        false => {
            empty("The LMS lists no student", "Enrol them there and publish the course. Then come back.")
        }
    };
    let back = button("Back to the LMS page").leads_to(&course_link("settings/lms"));
    shell::page("Roster from the LMS", vec![back], vec![load_with(move || import.request("/preview"), show)])
}

fn columns(import: Import, file: &Roster) -> Option<AnyView> {
    let option = |(index, heading): (usize, &String)| {
        let example = file.sample.iter().filter_map(|row| row.get(index)).find(|cell| !cell.is_empty());
        (
            index.to_string(),
            example.map_or_else(|| heading.clone(), |example| format!("{heading} ({example})")),
        )
    };
    let options: Vec<_> = [(String::new(), "None".into())]
        .into_iter()
        .chain(file.headings.iter().enumerate().map(option))
        .collect();
    let field = |(label, column): (&str, Column)| {
        let found = file.columns.clone();
        let choice =
            RwSignal::new(column(&mut found.clone()).map(|index| index.to_string()).unwrap_or_default());
        let correct = move |choice: &String, _: Option<&String>, _: Option<()>| {
            let mut columns = import.columns.get_untracked().unwrap_or_else(|| found.clone());
            *column(&mut columns) = choice.parse().ok();
            import.columns.set(Some(columns));
        };
        Effect::watch(move || choice.get(), correct, false);
        select(label, choice, options.clone()).view()
    };
    (file.headings.len() > 1)
        .then(|| card("Columns", vec![group("roster-columns", COLUMNS.map(field).into())]))
}

fn words(action: RosterAction) -> (Tone, &'static str) {
    match action {
        RosterAction::Add => (Tone::Passed, "Added"),
        RosterAction::Restore => (Tone::Passed, "Taken back"),
        RosterAction::Update => (Tone::Info, "Updated"),
        RosterAction::Drop => (Tone::Failed, "Dropped"),
        RosterAction::Keep => (Tone::Plain, "Kept"),
        RosterAction::Skip => (Tone::Warning, "Skipped"),
        RosterAction::Unchanged => (Tone::Plain, "Unchanged"),
    }
}

/// A whole row would push the reason for skipping it out of sight.
fn shortened(text: &str) -> String {
    text.char_indices().nth(36).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

fn preview(import: Import, RosterPlan { file, mut changes, new_sections }: RosterPlan) -> AnyView {
    let lists_nobody = changes.iter().all(|change| change.row.is_none());
    changes.retain(|_| !lists_nobody);
    changes.extend(file.skipped.into_iter().map(|skipped| RosterChange {
        action: RosterAction::Skip,
        row: Some(skipped.row),
        name: shortened(&skipped.text),
        handle: String::new(),
        sections: Vec::new(),
        reason: skipped.reason,
    }));
    changes.sort_by_key(|change| change.action);
    let count = |run: &[RosterChange]| {
        let (tone, word) = words(run[0].action);
        tag(tone, &format!("{} {}", grouped(run.len() as u64), word.to_lowercase()))
    };
    let counts = group("tags", changes.chunk_by(|one, next| one.action == next.action).map(count).collect());
    let has = |actions: &[RosterAction]| changes.iter().any(|change| actions.contains(&change.action));
    let dropping = has(&[RosterAction::Drop, RosterAction::Keep]).then(|| {
        checkbox("Drop the students who are not in this list", import.drops)
            .hint("Their work is kept, and you can take them back.")
            .view()
    });
    let sections =
        (!new_sections.is_empty()).then(|| note(&format!("New sections: {}.", new_sections.join(", "))));
    let verdict = if lists_nobody {
        notice(Tone::Warning, "Nobody was found. Choose the column of addresses or logins.")
    } else if has(&[RosterAction::Add, RosterAction::Restore, RosterAction::Update, RosterAction::Drop]) {
        form("Import", Vec::new(), move || async move {
            untrack(|| import.request("")).await?;
            announce("The roster is imported.");
            reload_course();
            go(&course_link("people"));
            Ok(())
        })
    } else {
        notice(Tone::Info, "The course has all of this already, so there is nothing to import.")
    };
    let searched = |it: &RosterChange| format!("{} {} {}", it.name, it.handle, words(it.action).1);
    let list = paged_table(
        "Changes",
        &["Name", "Signs in as", "Sections", "Row", "Will be", "Why"],
        changes,
        searched,
        |it| {
            let (tone, word) = words(it.action);
            let texts = [
                it.name.clone(),
                it.handle.clone(),
                it.sections.join(", "),
                it.row.map(|row| row.to_string()).unwrap_or_default(),
            ];
            texts.into_iter().map(IntoAny::into_any).chain([tag(tone, word), paragraph(&it.reason)]).collect()
        },
    );
    card(
        "Preview",
        [Some(counts), sections, dropping, Some(verdict), Some(list)].into_iter().flatten().collect(),
    )
}
