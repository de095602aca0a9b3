//! Writes scores into an LMS's export, and leaves every other cell as it is.

use std::collections::HashSet;

use warpschool_classroom_api::{
    ColumnMatch, FillOptions, FilledGradebook, Lms, LmsColumn, RosterEntry, SkippedRow,
};

use super::lms::{self, Slot};
use super::{Column, Mark, Student, number, people};
use crate::roster::layout::{self, Layout};
use crate::roster::{person, row_text};
use crate::sheet::{FileError, MAX_CELLS, Row, Source, at_most, folded, write_csv};

pub fn fill(
    bytes: &[u8],
    columns: &[Column],
    students: &[Student],
    options: &FillOptions,
) -> Result<FilledGradebook, FileError> {
    let (table, _) = Source::open(bytes)?.into_table(layout::fit)?;
    let layout = Layout::of(&table.rows).filter(|layout| {
        let found = &layout.columns;
        found.email.or(found.login).or(found.lms_id).or(found.student_number).is_some()
    });
    let Some((header, layout)) = layout.and_then(|layout| Some((layout.header?, layout))) else {
        let cause =
            "The file has no headed column of ids, logins or addresses. Upload the LMS's gradebook export.";
        return Err(FileError::Gradebook(cause.into()));
    };
    let (lms, body, width) =
        (lms::recognise(&layout.headings), layout.body(&table.rows), layout.headings.len());
    at_most(body.len() * width, 2 * MAX_CELLS, "cells")?;
    let slots = lms::slots(lms, &layout, body);
    let chosen = choose(columns, &slots, options)?;

    let offer =
        |slot: &Slot| LmsColumn { column: slot.column, heading: layout.headings[slot.column].clone() };
    let matches = columns.iter().zip(&chosen).enumerate().map(|(assignment, (column, slot))| ColumnMatch {
        assignment,
        title: column.title.clone(),
        column: slot.map(|slot| slot.column),
    });
    let mut filled = FilledGradebook {
        lms,
        file_name: format!("grades-for-{}.csv", lms.name().to_lowercase()),
        csv: String::new(),
        offered: slots.iter().map(offer).collect(),
        matches: matches.collect(),
        scores_written: 0,
        unmatched_rows: Vec::new(),
        unmatched_students: Vec::new(),
        notes: Vec::new(),
    };
    let owners = match_people(body, &layout, students, &mut filled);

    let padded =
        |row: &Row| row.cells.iter().cloned().chain(std::iter::repeat(String::new())).take(width).collect();
    let mut rows: Vec<Vec<String>> = table.rows[header..].iter().map(padded).collect();
    for (assignment, (column, slot)) in columns.iter().zip(chosen).enumerate() {
        let Some(slot) = slot else { continue };
        if let Some(obstacle) = lms::obstacle(lms, &layout.headings[slot.column]) {
            filled.notes.push(format!("{}: {obstacle}", column.title));
            continue;
        }
        let cells = rows[1..].iter_mut().zip(&owners).filter_map(|(row, owner)| {
            Some((&mut row[slot.column], *students[(*owner)?].marks.get(assignment)?))
        });
        write_column(cells, column, slot, options, &mut filled);
        filled.notes.extend(lms::warning(lms, &layout.headings[slot.column]));
    }
    if slots.is_empty() {
        let how = match lms {
            Lms::Moodle => " with the display type Real",
            Lms::Brightspace => " with Points grade ticked",
            Lms::Canvas | Lms::Blackboard => "",
        };
        filled.notes.push(format!(
            "The file has no column for points. Create the assignments in the LMS, and export again{how}."
        ));
    }
    lms::arrange(lms, &layout, &mut rows).map_err(FileError::Gradebook)?;
    filled.csv = String::from_utf8_lossy(&write_csv(rows)).into_owned();
    Ok(filled)
}

/// Each assignment's column: the instructor's choice, or else the only free one with its title.
fn choose<'a>(
    columns: &[Column],
    slots: &'a [Slot],
    options: &FillOptions,
) -> Result<Vec<Option<&'a Slot>>, FileError> {
    let mut taken = HashSet::new();
    let mut chosen = vec![None; columns.len()];
    let mut open: Vec<_> = columns.iter().map(|column| Some(folded(&column.title))).collect();
    for choice in &options.choices {
        let refuse = |cause: String| Err(FileError::Gradebook(cause));
        let Some(title) = open.get_mut(choice.assignment) else {
            return refuse(format!("The gradebook has no assignment at place {}.", choice.assignment));
        };
        *title = None;
        let Some(column) = choice.column else { continue };
        let title = &columns[choice.assignment].title;
        let Some(slot) = slots.iter().find(|slot| slot.column == column) else {
            return refuse(format!("The column chosen for {title} cannot take scores."));
        };
        if !taken.insert(column) {
            return refuse(format!("The column chosen for {title} is also chosen for another assignment."));
        }
        chosen[choice.assignment] = Some(slot);
    }
    for (slot, title) in chosen.iter_mut().zip(&open) {
        let Some(wanted) = title else { continue };
        let mut named =
            slots.iter().filter(|slot| slot.titles.contains(wanted) && !taken.contains(&slot.column));
        let is_unique = open.iter().filter(|other| *other == title).count() == 1;
        if let (Some(only), None, true) = (named.next(), named.next(), is_unique) {
            taken.insert(only.column);
            *slot = Some(only);
        }
    }
    Ok(chosen)
}

/// Each row's student.
fn match_people(
    body: &[Row],
    layout: &Layout,
    students: &[Student],
    filled: &mut FilledGradebook,
) -> Vec<Option<usize>> {
    let read: Vec<_> = body.iter().map(|row| person::read(row, layout, &HashSet::new())).collect();
    let entries: Vec<RosterEntry> = read.iter().map(|entry| entry.clone().unwrap_or_default()).collect();
    let found = people::find(&entries, students);
    for ((row, entry), student) in body.iter().zip(read).zip(&found.students) {
        let reason = match (entry, student) {
            (Err(reason), _) => reason,
            (Ok(entry), Err(reason)) if person::not_a_person(row, &entry).is_none() => reason.to_string(),
            _ => continue,
        };
        filled.unmatched_rows.push(SkippedRow { row: row.number, text: row_text(row), reason });
    }
    let present: HashSet<_> = found.students.iter().flatten().collect();
    let absent = students.iter().enumerate().filter(|(place, _)| !present.contains(place));
    filled.unmatched_students.extend(absent.map(|(_, student)| {
        let account = student.email.as_ref().or(student.login.as_ref()).map(|account| format!("({account})"));
        format!("{} {}", student.name, account.unwrap_or_default()).trim().to_string()
    }));
    if found.by_short_name > 0 {
        let who = count(found.by_short_name, "student");
        filled.notes.push(format!("Found {who} by taking a login for the part of an address before the @."));
    }
    found.students.into_iter().map(Result::ok).collect()
}

fn write_column<'a>(
    cells: impl Iterator<Item = (&'a mut String, Mark)>,
    Column { title, out_of }: &Column,
    slot: &Slot,
    options: &FillOptions,
    filled: &mut FilledGradebook,
) {
    let (lms, name) = (filled.lms, filled.lms.name());
    let theirs =
        slot.out_of.filter(|&theirs| theirs > 0.0 && *out_of > 0.0 && number(theirs) != number(*out_of));
    let scale = theirs.map_or(1.0, |theirs| theirs / out_of);
    let [mut missing, mut pending, mut excused, mut unassigned, mut above] = [0; 5];
    for (cell, mark) in cells {
        if lms == Lms::Canvas && cell == "N/A" {
            unassigned += 1;
            continue;
        }
        let mut write = |text: String| {
            *cell = text;
            filled.scores_written += 1;
        };
        match mark {
            Mark::Points(points) => {
                above += usize::from(points > *out_of && lms != Lms::Canvas);
                write(number(points * scale));
            }
            Mark::Missing if options.missing_as_zero => write(number(0.0)),
            Mark::Excused if lms == Lms::Canvas => write("EX".into()),
            Mark::Missing => missing += 1,
            Mark::Pending => pending += 1,
            Mark::Excused => excused += 1,
        }
    }

    let mut note = |text: String| filled.notes.push(format!("{title}: {text}"));
    if let Some(theirs) = theirs {
        note(format!("scores are scaled from {} points to {name}'s {}.", number(*out_of), number(theirs)));
    }
    let remarks = [
        (missing, "with missing work: the cell is left as it was.".into()),
        (pending, "whose grade is pending: the cell is left as it was.".into()),
        (
            excused,
            format!("excused: {name} cannot import that, so the cell is left as it was. Excuse them there."),
        ),
        (unassigned, format!("to whom {name} does not assign it: the cell is left as it was.")),
        (above, format!("above the maximum, which {name} may cap or refuse.")),
    ];
    for (students, remark) in remarks.into_iter().filter(|(students, _)| *students > 0) {
        note(format!("{} {remark}", count(students, "student")));
    }
}

fn count(how_many: usize, noun: &str) -> String {
    format!("{how_many} {noun}{}", if how_many == 1 { "" } else { "s" })
}
