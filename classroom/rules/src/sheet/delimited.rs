//! Text whose cells are parted by commas, semicolons, tabs or bars.

use std::collections::BTreeMap;

use super::{FileError, Fit, MAX_CELLS, Row, TELLING_ROWS, Table, at_most, folded};

/// Of two that do equally well the later wins, since it is the less likely to stand inside a cell.
const SEPARATORS: [u8; 4] = *b",|;\t";

pub fn read(text: &str, fit: Fit) -> Result<Table, FileError> {
    // Saving a file again keeps Excel's `sep=` line but may change the separator, so the line is only dropped.
    let first_line = text.lines().next().unwrap_or_default();
    let is_hint = first_line.contains('=') && folded(first_line) == "sep";
    let text = if is_hint { &text[first_line.len()..] } else { text };
    let start = text.match_indices('\n').nth(2 * TELLING_ROWS).map_or(text, |(end, _)| &text[..end]);
    let merit = |&separator: &u8| {
        let table = parse(&close_up(start, separator).0, separator).ok()?;
        Some((fit(&table.rows), regularity(&table.rows)))
    };
    let separator = SEPARATORS.into_iter().max_by_key(merit).unwrap_or(b',');
    match close_up(text, separator) {
        (text, None) => parse(&text, separator),
        (_, Some(line)) => Err(FileError::OpenQuote(line)),
    }
}

/// A spreadsheet that opens a file with the wrong separator puts each line in one cell, and saves it so.
pub fn unwrapped(table: Table, fit: Fit) -> Table {
    if table.rows.iter().any(|row| row.cells.len() > 1) {
        return table;
    }
    let lines: Vec<_> = table.rows.iter().map(|row| row.cells[0].replace('\n', " ")).collect();
    match read(&lines.join("\n"), fit) {
        Ok(mut inner) if fit(inner.first_rows()) > fit(table.first_rows()) => {
            inner.rows.iter_mut().for_each(|row| row.number = table.rows[row.number - 1].number);
            inner
        }
        _ => table,
    }
}

/// How many rows have the commonest width, of those that the separator parts at all.
fn regularity(rows: &[Row]) -> usize {
    let mut widths = BTreeMap::new();
    for row in rows.iter().filter(|row| row.cells.len() > 1) {
        *widths.entry(row.cells.len()).or_insert(0) += 1;
    }
    widths.into_values().max().unwrap_or(0)
}

/// Drops the spaces before a quoted cell, which would make its quotes part of the text. Also gives the line
/// of a quote that never closes, which would swallow the rest of the file.
fn close_up(text: &str, separator: u8) -> (String, Option<usize>) {
    let mut closed = String::with_capacity(text.len());
    let (mut line, mut open_since) = (1, None);
    // Where the cell starts, while it holds only spaces.
    let mut blank_from = Some(0);
    let mut characters = text.chars().peekable();
    while let Some(each) = characters.next() {
        match (each, open_since, blank_from) {
            ('"', Some(_), _) if characters.peek() == Some(&'"') => closed.extend(characters.next()),
            ('"', Some(_), _) => open_since = None,
            ('"', None, Some(start)) => {
                closed.truncate(start);
                open_since = Some(line);
            }
            _ => {}
        }
        closed.push(each);
        line += usize::from(each == '\n');
        if open_since.is_none() && (each == '\n' || each == char::from(separator)) {
            blank_from = Some(closed.len());
        } else if each != ' ' {
            blank_from = None;
        }
    }
    (closed, open_since)
}

fn parse(text: &str, separator: u8) -> Result<Table, FileError> {
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .from_reader(text.as_bytes());
    let mut table = Table::default();
    // Text in memory, read with no fixed width, gives no errors.
    for record in reader.records().flatten() {
        at_most(record.len(), MAX_CELLS, "cells")?;
        // A record's position lies before the empty lines above it.
        let line = record.position().map_or(0, |at| {
            let rest = &text.as_bytes()[at.byte() as usize..];
            at.line() as usize + rest.iter().take_while(|&&each| each == b'\n').count()
        });
        table.push(line, record.iter().map(String::from).collect())?;
    }
    Ok(table)
}
