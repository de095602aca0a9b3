//! Every student's grades.

use std::rc::Rc;

use warpschool_classroom_api::{Grade, Gradebook, GradebookRow};

use super::{marking_link, words};
use crate::shell::*;

pub fn view() -> AnyView {
    load(course_api("gradebook"), |book: Gradebook, _| {
        if book.assignments.is_empty() || book.rows.is_empty() {
            let nothing =
                empty("Nothing to show yet", "The gradebook needs a published assignment and a student.");
            return page("Gradebook", Vec::new(), vec![nothing]);
        }
        let (book, by_item) = (StoredValue::new_local(Rc::new(book)), RwSignal::new(false));
        let export = move || {
            let address = if by_item.get() { "gradebook.csv?items=true" } else { "gradebook.csv" };
            button("Export CSV").icon("download").downloads(&course_api(address))
        };
        let buttons = vec![
            checkbox("Show each exercise", by_item).view(),
            export.into_any(),
            button("Fill an LMS's file").leads_to(&course_link("gradebook/lms")),
        ];
        let grid = move || {
            let by_item = by_item.get();
            afresh(untrack(|| grid(book.get_value(), by_item)))
        };
        let key = note(
            "Missing counts as 0, and Excused does not count. Pending waits for the grader. A dash is work that is not due yet.",
        );
        page_of("page wide gradebook", "Gradebook", buttons, vec![grid.into_any(), key])
    })
}

fn grid(book: Rc<Gradebook>, by_item: bool) -> AnyView {
    let mut headings = vec!["Student".to_owned(), "Total".into()];
    for assignment in &book.assignments {
        let withheld = if assignment.is_released { "" } else { ", not released" };
        match by_item {
            true => headings
                .extend(assignment.items.iter().map(|item| format!("{}\n{}", assignment.title, item.name))),
            false => headings.push(format!("{}\nof {}{withheld}", assignment.title, assignment.possible)),
        }
    }
    headings.extend(["Sections".into(), "Late days left".into()]);
    let headings: Vec<_> = headings.iter().map(String::as_str).collect();
    let searched = |&index: &usize| {
        let row = &book.rows[index];
        format!("{} {} {}", row.person.name, row.handle, row.sections.join(" "))
    };
    let shown = book.clone();
    paged_table("Gradebook", &headings, (0..book.rows.len()).collect(), searched, move |&index| {
        cells(&shown, &shown.rows[index], by_item)
    })
}

fn cells(book: &Gradebook, row: &GradebookRow, by_item: bool) -> Vec<AnyView> {
    let own = course_link(&format!("gradebook/students/{}", row.person.id));
    let mut cells = vec![link(&row.person.name, &own), words::grade(&row.total)];
    let cell = |grade: &Grade, address: String| {
        view! { <a class="cell" href=address>{words::short_grade(grade)}</a> }.into_any()
    };
    if by_item {
        let items = book.assignments.iter().flat_map(|assignment| &assignment.items);
        cells.extend(
            items.zip(&row.items).map(|(item, grade)| cell(grade, marking_link(&item.id, &row.person.id))),
        );
    } else {
        cells.extend(book.assignments.iter().zip(&row.assignments).map(|(assignment, grade)| {
            match &assignment.items[..] {
                [item] => cell(grade, marking_link(&item.id, &row.person.id)),
                _ => cell(grade, own.clone()),
            }
        }));
    }
    cells.extend([row.sections.join(", ").into_any(), row.late_days_left.to_string().into_any()]);
    cells
}
