//! Fills the scores into the gradebook file that an LMS exported.

use warpschool_classroom_api::{ColumnChoice, ColumnMatch, FillOptions, FilledGradebook};
use warpschool_kit::widgets::save_text;

use super::{page_under, words};
use crate::shell::*;

const STEPS: &str = "Export the gradebook from Canvas, Moodle, Blackboard or Brightspace, and choose that file here. \
    You get it back with the scores filled in, to import there. Warpschool keeps no copy of it.";

pub fn view() -> AnyView {
    let (chosen, missing_as_zero) = (RwSignal::new(None::<ChosenFile>), RwSignal::new(false));
    let fields = vec![
        paragraph(STEPS),
        file("The LMS's file", ".csv,.tsv,.txt,.xls,.xlsx,.ods", chosen).view(),
        checkbox("Write missing work as 0", missing_as_zero)
            .hint("Otherwise its cell stays as it is.")
            .view(),
    ];
    let filled = move || chosen.get().map(|file| afresh(untrack(|| fill(file.bytes, missing_as_zero))));
    let parts = vec![card("The file", fields), filled.into_any()];
    page_under(("Gradebook", &course_link("gradebook")), "Fill an LMS's file", Vec::new(), parts)
}

fn fill(bytes: Vec<u8>, missing_as_zero: RwSignal<bool>) -> AnyView {
    let bytes = StoredValue::new(bytes);
    let ask = move |options: FillOptions| async move {
        let options = api::encoded(&serde_json::to_string(&options).expect("they are plain data"));
        let address = course_api(&format!("gradebook/lms?options={options}"));
        api::upload::<FilledGradebook>(Method::POST, &address, &bytes.get_value()).await
    };
    // The first answer gives the columns to choose from, and each choice then asks again.
    load_with(
        move || ask(FillOptions::default()),
        move |first, _| {
            let offered = first.offered.iter().map(|it| (Some(it.column), it.heading.clone()));
            let options: Vec<_> = [(None, "Leave it out".to_owned())].into_iter().chain(offered).collect();
            let columns: Vec<_> =
                first.matches.iter().map(|it| (it.assignment, RwSignal::new(it.column))).collect();
            let field = |(it, &(_, column)): (&ColumnMatch, _)| choice(&it.title, column, &options).view();
            let fields = fields_row(first.matches.iter().zip(&columns).map(field).collect());
            let wanted = move || {
                let choices = columns
                    .iter()
                    .map(|&(assignment, column)| ColumnChoice { assignment, column: column.get() });
                FillOptions { choices: choices.collect(), missing_as_zero: missing_as_zero.get() }
            };
            let wanted = Memo::new(move |_| wanted());
            // It is filled once more to be saved, so that it holds the choices and the scores of that moment.
            let save =
                button("Download the filled file").icon("download").primary().runs(move || async move {
                    let filled = ask(wanted.get()).await?;
                    save_text(&filled.file_name, &filled.csv);
                    Ok(())
                });
            let outcome = load_with(move || ask(wanted.get()), |filled, _| outcome(filled));
            (
                card(&format!("Columns in {}", first.lms.name()), vec![fields]),
                card_with("What it will hold", vec![save], vec![outcome]),
            )
                .into_any()
        },
    )
}

fn outcome(filled: FilledGradebook) -> AnyView {
    let mut parts =
        vec![paragraph(&format!("{} filled in.", counted(filled.scores_written as u64, "score")))];
    parts.push(words::sentences(&filled.notes));
    let rows =
        filled.unmatched_rows.iter().map(|row| format!("Row {}: {}. {}", row.row, row.text, row.reason));
    for (heading, names) in [
        ("In the file and not in the course", rows.collect()),
        ("In the course and not in the file", filled.unmatched_students),
    ] {
        if !names.is_empty() {
            parts.push(paged_table(heading, &[heading], names, String::clone, |name| vec![paragraph(name)]));
        }
    }
    parts.into_any()
}
