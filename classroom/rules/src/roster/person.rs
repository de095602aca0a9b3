//! Reads one row of a table as a student, or says why it is none.

use std::collections::HashSet;

use warpschool_classroom_api::RosterEntry;

use super::cells::{self, address, identifier, is_blank, is_login};
use super::layout::Layout;
use super::pasted::{self, Item};
use crate::sheet::{Row, folded, words};

pub(super) const MAX_CELL_CHARACTERS: usize = 300;

/// The starts of words for roles other than a student's.
const STAFF: &str = "teach instructor professor lecturer tutor assistant grader marker observer designer builder \
    manager admin staff faculty guest trainer dozent lehr enseignant profesor docent";
const STUDENTS: &str = "student learner teilnehmer etudiant estudiante";
const GONE: &str = "dropped drop withdrawn withdrew inactive suspended deleted unenrolled cancelled canceled \
    waitlisted waitlist abgemeldet inaktiv";

/// `sections` holds the cells of the section column.
pub fn student(row: &Row, layout: &Layout, sections: &HashSet<String>) -> Result<RosterEntry, String> {
    let entry = read(row, layout, sections)?;
    let is_unreachable = entry.email.is_none() && entry.login.is_none();
    let objection = not_a_person(row, &entry)
        .or(is_unreachable.then_some("The row has no address and no login."))
        .map(String::from)
        .or_else(|| other_role(&row.cell(layout.role?)))
        .or_else(|| gone(&layout.headings[layout.status?], &row.cell(layout.status?)));
    objection.map_or(Ok(entry), Err)
}

/// Whoever the row names.
pub fn read(row: &Row, layout: &Layout, sections: &HashSet<String>) -> Result<RosterEntry, String> {
    let cell = |column: Option<usize>| {
        let text = column.map(|column| row.cell(column)).unwrap_or_default();
        if text.chars().count() > MAX_CELL_CHARACTERS {
            return Err(format!("A cell is longer than {MAX_CELL_CHARACTERS} characters."));
        }
        Ok(text)
    };
    // Null is a family name.
    let is_name = |text: &str| text == "Null" || !is_blank(text);
    let name_in = |column| cell(column).map(|text| if is_name(&text) { text } else { String::new() });
    let columns = &layout.columns;
    let mut name = cells::whole_name(&name_in(columns.name)?);
    if name.is_empty() {
        let [before, after] = layout.family_parts;
        let family = [name_in(before)?, name_in(columns.family_name)?, name_in(after)?].join(" ");
        name = cells::joined_name(&name_in(columns.given_name)?, family.trim());
    }

    let (login_cell, email_cell) = (cell(columns.login)?, cell(columns.email)?);
    let repeats =
        |column: usize| !layout.headings[column].is_empty() && layout.headings[column] == row.cell(column);
    if columns.email.or(columns.login).is_some_and(repeats) {
        return Err("This row repeats the headings.".into());
    }
    let login = identifier(&login_cell).filter(|login| is_login(login));
    let mut email = address(email_cell.trim_start_matches('#'));
    if email.is_none() {
        let mut items = pasted::items(&email_cell);
        // Beside a name, loose words are part of a mistyped address, whose rest may be someone else's.
        let is_whole = |item: &Item| match item {
            Item::Person { name: shown, .. } => shown.is_empty() || name.is_empty() || *shown == name,
            Item::Other(_) => name.is_empty(),
        };
        let is_bare = email_cell.matches('@').count() == 1 && !email_cell.contains(['<', '(']);
        if is_bare && !items.iter().all(is_whole) {
            items.clear();
        }
        for item in items {
            if let (Item::Person { name: shown, email: found }, None) = (item, &email) {
                email = Some(found);
                name = if name.is_empty() { shown } else { name };
            }
        }
    }
    if email.is_none() && !is_blank(&email_cell) && (login.is_none() || email_cell.contains('@')) {
        return Err(format!("`{email_cell}` is not an address."));
    }

    Ok(RosterEntry {
        row: row.number,
        name,
        email: email.or_else(|| address(login.as_deref()?)),
        login,
        lms_id: identifier(&cell(columns.lms_id)?),
        student_number: identifier(&cell(columns.student_number)?),
        sections: cells::sections(&cell(columns.section)?, sections),
    })
}

pub fn not_a_person(row: &Row, entry: &RosterEntry) -> Option<&'static str> {
    let (name, login) = (folded(&entry.name), entry.login.as_deref().unwrap_or_default().to_lowercase());
    let label = folded(row.filled().next().unwrap_or_default());
    let is_nameless = entry.email.is_none() && (name.is_empty() || name == label);
    // Canvas gives its test student a login of 40 hexadecimal digits, whatever it calls it.
    let is_test = (login.len() == 40
        && login.chars().all(|each| each.is_ascii_hexdigit())
        && entry.email.is_none()
        && entry.student_number.is_none())
        || (name == "teststudent" && (entry.email.is_none() || entry.lms_id.is_some()))
        || login.ends_with("_previewuser")
        || name == "zzdemozzstudent";
    if is_test {
        Some("This is the LMS's test student.")
    } else if is_nameless
        && ["pointspossible", "manualposting", "muted", "total", "average"].contains(&label.as_str())
    {
        Some("This row is about the columns, not a student.")
    } else {
        None
    }
}

fn other_role(role: &str) -> Option<String> {
    let words = words(role);
    let is_any =
        |starts: &str| words.iter().any(|word| starts.split(' ').any(|start| word.starts_with(start)));
    let is_staff = is_any(STAFF) || words.iter().any(|word| word == "ta" || word == "taenrollment");
    (is_staff && !is_any(STUDENTS)).then(|| format!("The role is {role}, not student."))
}

fn gone(heading: &str, status: &str) -> Option<String> {
    let (word, first) = (folded(status), words(status).into_iter().next().unwrap_or_default());
    // Blackboard keeps those who left, as unavailable.
    let has_left = GONE.split(' ').any(|gone| word == gone || first == gone)
        || (word == "no" && folded(heading) == "availability");
    has_left.then(|| format!("{heading} is {status}."))
}
