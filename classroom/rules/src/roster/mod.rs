//! Reads a class list: an LMS's export, a spreadsheet, or pasted addresses.

mod cells;
mod headings;
pub(crate) mod layout;
mod pasted;
pub(crate) mod person;

use std::collections::{HashMap, HashSet};

use warpschool_classroom_api::{Roster, RosterColumns, RosterEntry, SkippedRow};

pub use self::cells::address;
use self::layout::Layout;
use crate::sheet::{FileError, MAX_ROWS, Row, Source, at_most, tidy};

const SAMPLE_ROWS: usize = 5;
const EXCERPT_CHARACTERS: usize = 120;

/// `columns` corrects the ones that an earlier call found. A table in which none is recognised comes back with
/// its headings and no entries.
pub fn read(bytes: &[u8], columns: Option<&RosterColumns>) -> Result<Roster, FileError> {
    let source = Source::open(bytes)?;
    let text = match &source {
        Source::Text(text) => Some(text.clone()),
        Source::Workbook(_) => None,
    };
    let (mut rows, other_sheets) = match source.into_table(layout::fit) {
        Ok((table, other_sheets)) => (table.rows, other_sheets),
        // Thousands of addresses on a line are too wide for a table, and a fine list.
        Err(FileError::TooMany { what: "columns", .. })
            if text.as_ref().is_some_and(|text| text.contains('@')) =>
        {
            Default::default()
        }
        Err(error) => return Err(error),
    };

    if let Some(layout) = Layout::of(&rows) {
        layout.rejoin_names(&mut rows);
    }
    let mut class = Class::default();
    // Tabs and bars part a table's cells, and never a list.
    let may_be_list = columns.is_none() && text.as_ref().is_some_and(|text| !text.contains(['\t', '|']));
    let is_list = |layout: &Layout| {
        may_be_list
            && layout.headings.iter().all(|heading| headings::field(heading).is_none())
            && pasted::are_logins(&rows)
    };
    match (Layout::of(&rows).filter(|layout| !is_list(layout)), text) {
        (Some(layout), _) => read_table(&rows, layout, columns, &mut class)?,
        (None, Some(text)) => pasted::read((1..).zip(text.lines()), &mut class),
        (None, None) => {
            let cells = rows.iter().flat_map(|row| row.cells.iter().map(|cell| (row.number, cell.as_str())));
            pasted::read(cells, &mut class);
        }
    }
    at_most(class.len(), MAX_ROWS, "people")?;
    // Once, since one student may have thousands of rows.
    for entry in &mut class.roster.entries {
        let mut seen = HashSet::new();
        entry.sections.retain(|section| seen.insert(section.clone()));
    }
    for name in other_sheets {
        class.skip(
            1,
            &format!("Sheet \"{name}\""),
            "Only one sheet is read. Save this one as a file of its own.",
        );
    }
    Ok(class.roster)
}

fn read_table(
    rows: &[Row],
    mut layout: Layout,
    chosen: Option<&RosterColumns>,
    class: &mut Class,
) -> Result<(), FileError> {
    let width = layout.headings.len();
    if let Some(chosen) = chosen {
        if let Some(column) = layout::used(chosen).find(|&column| column >= width) {
            return Err(FileError::NoSuchColumn(column.saturating_add(1)));
        }
        layout.columns = chosen.clone();
    }
    let body = layout.body(rows);
    if layout.columns.email.or(layout.columns.login).is_some() {
        let above = rows[..layout.header.unwrap_or(0)].iter();
        for row in above.filter(|row| row.filled().any(|cell| cell.contains('@'))) {
            class.skip(row.number, &row_text(row), "This row is above the headings.");
        }
        // With no address and no known heading to go by, the first student looks just like headings.
        let is_guess = layout.columns.email.is_none()
            && layout.headings.iter().all(|heading| headings::field(heading).is_none());
        if let Some(row) = layout.header.filter(|_| is_guess).map(|header| &rows[header]) {
            let reason = "This row is taken for the headings. If it is a student, put headings above it.";
            class.skip(row.number, &row_text(row), reason);
        }
        let sections =
            body.iter().filter_map(|row| Some(row.cell(layout.columns.section?))).collect::<HashSet<_>>();
        for row in body {
            match person::student(row, &layout, &sections) {
                Ok(entry) => class.add(entry, &row_text(row)),
                Err(reason) => class.skip(row.number, &row_text(row), &reason),
            }
        }
    }

    // Rows of students show what a column holds better than the rows that an LMS puts above them.
    let first = class.roster.entries.first().map_or(0, |entry| entry.row);
    let shown = body.iter().filter(|row| row.number >= first).take(SAMPLE_ROWS);
    class.roster.sample =
        shown.map(|row| (0..width).map(|column| excerpt(row.raw(column))).collect()).collect();
    let label = |(heading, number): (&String, usize)| {
        if heading.is_empty() { format!("Column {number}") } else { excerpt(heading) }
    };
    class.roster.headings = layout.headings.iter().zip(1..).map(label).collect();
    class.roster.columns = layout.columns;
    Ok(())
}

pub(crate) fn row_text(row: &Row) -> String {
    excerpt(&row.filled().take(6).collect::<Vec<_>>().join(", "))
}

fn excerpt(text: &str) -> String {
    match text.char_indices().nth(EXCERPT_CHARACTERS) {
        Some((end, _)) => tidy(&text[..end]) + "…",
        None => tidy(text),
    }
}

/// The roster so far, with each student in it once.
#[derive(Default)]
struct Class {
    roster: Roster,
    /// An entry's place, by its address and by its login.
    places: HashMap<String, usize>,
}

impl Class {
    fn add(&mut self, entry: RosterEntry, text: &str) {
        let keys: Vec<_> = entry.email.iter().chain(&entry.login).map(|key| key.to_lowercase()).collect();
        let Some((key, &place)) = keys.iter().find_map(|key| self.places.get_key_value(key)) else {
            self.places.extend(keys.into_iter().map(|key| (key, self.roster.entries.len())));
            return self.roster.entries.push(entry);
        };
        // A registrar lists a student once for each section.
        let first = &mut self.roster.entries[place];
        first.sections.extend(entry.sections);
        if first.name.is_empty() {
            first.name = entry.name;
        }
        let reason = format!("Row {} already has {key}.", first.row);
        self.skip(entry.row, text, &reason);
    }

    fn skip(&mut self, row: usize, text: &str, reason: &str) {
        self.roster.skipped.push(SkippedRow { row, text: excerpt(text), reason: reason.into() });
    }

    fn len(&self) -> usize {
        self.roster.entries.len() + self.roster.skipped.len()
    }

    fn is_overfull(&self) -> bool {
        self.len() > MAX_ROWS
    }
}
