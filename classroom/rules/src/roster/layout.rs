//! Finds a table's header, and which column holds what.

use std::cmp::Reverse;
use std::collections::HashSet;

use warpschool_classroom_api::RosterColumns;

use super::cells::{address, is_login};
use super::headings::{self, Field, LOOSE};
use super::pasted::{self, Item};
use crate::sheet::{Row, TELLING_ROWS, folded};

pub struct Layout {
    /// The header's place among the rows.
    pub header: Option<usize>,
    /// One for each column, empty where it has none.
    pub headings: Vec<String>,
    pub columns: RosterColumns,
    /// What goes before the family name, and what after it.
    pub family_parts: [Option<usize>; 2],
    pub role: Option<usize>,
    pub status: Option<usize>,
}

/// How much these rows look like a class list.
pub fn fit(rows: &[Row]) -> usize {
    let headings = rows.iter().map(header_merit).max().unwrap_or(0);
    3 * headings + rows.iter().filter(|row| has_address(row)).count()
}

fn has_address(row: &Row) -> bool {
    row.filled().any(|cell| address(cell).is_some())
}

/// Such as `Jane Doe <jd@example.edu>`.
fn is_mailbox(cell: &str) -> bool {
    cell.contains('@') && cell.contains('<')
}

/// How many different things the row names, if it could be a header.
fn header_merit(row: &Row) -> usize {
    if has_address(row) || row.filled().any(is_mailbox) {
        return 0;
    }
    let fields: HashSet<_> = row.filled().filter_map(headings::field).map(|(field, _)| field).collect();
    let names_people =
        fields.iter().any(|field| !matches!(field, Field::Section | Field::Role | Field::Status));
    if names_people { fields.len() } else { 0 }
}

/// The middle one of the rows' numbers of filled cells.
fn usual_width(rows: &[Row]) -> usize {
    let mut widths: Vec<_> = rows.iter().map(|row| row.filled().count()).collect();
    widths.sort_unstable();
    widths.get(widths.len() / 2).copied().unwrap_or(0)
}

fn named_header(rows: &[Row]) -> Option<usize> {
    // One cell above wider rows is a title, even if it reads "Students".
    let is_title = |index: usize| rows[index].filled().count() == 1 && usual_width(&rows[index + 1..]) > 1;
    // Further down a list, a lone `sid` or `ad` is somebody's login.
    let is_listed = |row: &Row| {
        row.filled().all(|cell| address(cell).is_some() || (is_login(cell) && cell == cell.to_lowercase()))
    };
    let is_stray = |index: usize| {
        is_title(index) || rows[..if rows.len() == 1 { 1 } else { index }].iter().any(is_listed)
    };
    let merits = rows.iter().map(header_merit).enumerate();
    let merits = merits.filter(|&(index, merit)| merit > 1 || (merit == 1 && !is_stray(index)));
    merits.min_by_key(|&(_, merit)| Reverse(merit)).map(|(index, _)| index)
}

/// Whether rows with no header are columns of data, and not a list of addresses or logins.
fn is_tabular(rows: &[Row]) -> bool {
    if usual_width(rows) < 2 || rows.iter().any(|row| row.filled().any(is_mailbox)) {
        return false;
    }
    let addresses = |row: &Row| row.filled().filter(|cell| cell.contains('@')).count();
    match rows {
        [only] => addresses(only) == 1,
        _ => rows.iter().filter(|row| addresses(row) < row.filled().count()).count() * 2 > rows.len(),
    }
}

impl Layout {
    /// Nothing where the rows are a plain list.
    pub fn of(rows: &[Row]) -> Option<Self> {
        let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let rows = &rows[..rows.len().min(TELLING_ROWS)];
        let header = match named_header(rows) {
            Some(header) => Some(header),
            None if is_tabular(rows) => unknown_header(rows),
            None => return None,
        };
        let headings: Vec<_> = (0..width)
            .map(|column| header.map(|header| rows[header].cell(column)).unwrap_or_default())
            .collect();
        // Canvas's "Name your first kernel (5101)" holds scores, not first names.
        let from_canvas = is_canvas(&headings);
        let field = |heading: &String| headings::field(heading).filter(|_| !(from_canvas && has_id(heading)));
        let fields = headings.iter().map(field).collect();
        let survey =
            Survey { headings: &headings, fields, body: &rows[header.map_or(0, |header| header + 1)..] };
        let (columns, role, status) =
            (survey.columns(), survey.named(Field::Role), survey.named(Field::Status));
        let family_parts = [Field::FamilyPrefix, Field::SecondFamilyName].map(|field| survey.named(field));
        Some(Self { header, headings, columns, family_parts, role, status })
    }

    /// In a file typed by hand, the comma of an unquoted `Lund, Ada` parts a name and shifts the row.
    pub fn rejoin_names(&self, rows: &mut [Row]) {
        let (Some(header), Some(name)) = (self.header, self.columns.name) else { return };
        let width = rows[header].cells.len();
        for Row { cells, .. } in rows[header + 1..].iter_mut().filter(|row| row.cells.len() == width + 1) {
            if cells.get(name + 1).is_some_and(|rest| rest.starts_with(' ') && !rest.contains('@')) {
                let rest = cells.remove(name + 1);
                cells[name] += &format!(",{rest}");
            }
        }
    }

    pub fn describes_people(&self, column: usize) -> bool {
        headings::field(&self.headings[column]).is_some() || used(&self.columns).any(|used| used == column)
    }

    pub fn body<'a>(&self, rows: &'a [Row]) -> &'a [Row] {
        &rows[self.header.map_or(0, |header| header + 1)..]
    }
}

/// Headings in words that we do not know: a full row with no digits, just above the first address. With no
/// address to go by, the first full row, unless it has digits, as data has.
fn unknown_header(rows: &[Row]) -> Option<usize> {
    let width = usual_width(rows);
    let is_full = |row: &Row| row.filled().count() >= width;
    let index = match rows.iter().position(|row| has_address(row) && row.filled().count() > 1) {
        Some(first) => first.checked_sub(1)?,
        None => rows.iter().position(is_full)?,
    };
    let is_data = |cell: &str| cell.contains('@') || cell.chars().all(|each| each.is_ascii_digit());
    (is_full(&rows[index]) && !rows[index].filled().any(is_data)).then_some(index)
}

pub fn used(columns: &RosterColumns) -> impl Iterator<Item = usize> {
    let RosterColumns { name, given_name, family_name, email, login, lms_id, student_number, section } =
        *columns;
    [name, given_name, family_name, email, login, lms_id, student_number, section].into_iter().flatten()
}

/// Where a heading stands, given as `folded` spells it.
pub fn position(headings: &[String], wanted: &str) -> Option<usize> {
    headings.iter().position(|heading| folded(heading) == wanted)
}

pub fn is_canvas(headings: &[String]) -> bool {
    let at = |wanted| position(headings, wanted);
    at("sisloginid").or(at("sisuserid")).is_some()
        || (at("student"), at("id"), at("section")) == (Some(0), Some(1), Some(2))
}

/// Canvas heads an assignment's column `Title (id)`.
fn has_id(heading: &str) -> bool {
    let bracketed = heading.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    bracketed.is_some_and(|(_, id)| id.parse::<u64>().is_ok())
}

/// A table's headings and first rows.
struct Survey<'a> {
    headings: &'a [String],
    fields: Vec<Option<(Field, usize)>>,
    body: &'a [Row],
}

impl Survey<'_> {
    fn values(&self, column: usize) -> Vec<&str> {
        self.body.iter().map(|row| row.raw(column)).filter(|cell| !cell.is_empty()).collect()
    }

    fn mostly(&self, column: usize, holds: impl Fn(&str) -> bool) -> bool {
        let values = self.values(column);
        values.iter().filter(|value| holds(value)).count() * 2 > values.len()
    }

    /// A teacher's address or a department's name repeats from row to row.
    fn varies(&self, column: usize) -> bool {
        let values = self.values(column);
        values.iter().collect::<HashSet<_>>().len() * 2 > values.len()
    }

    fn named(&self, wanted: Field) -> Option<usize> {
        let ranked = self.fields.iter().enumerate().filter_map(|(column, field)| {
            let (_, rank) = field.filter(|&(field, _)| field == wanted)?;
            Some((self.values(column).is_empty(), rank, column))
        });
        ranked.min().map(|(_, _, column)| column)
    }

    fn columns(&self) -> RosterColumns {
        let mut columns = RosterColumns {
            name: self.named(Field::Name),
            given_name: self.named(Field::GivenName),
            family_name: self.named(Field::FamilyName),
            email: self.email(),
            login: self.named(Field::Login),
            lms_id: self.named(Field::LmsId),
            student_number: self.named(Field::StudentNumber),
            section: self.named(Field::Section),
        };
        // A bare `ID` is Canvas's own, and anywhere else the school's.
        if let Some(id) = position(self.headings, "id").filter(|_| is_canvas(self.headings)) {
            columns.lms_id = Some(id);
            columns.student_number = columns.student_number.filter(|&column| column != id);
        }
        // "Student" may head names, numbers or addresses.
        columns.name = columns.name.filter(|&column| {
            !self.mostly(column, |cell| address(cell).is_some() || !cell.contains(char::is_alphabetic))
        });
        self.settle_names(&mut columns);
        columns
    }

    fn email(&self) -> Option<usize> {
        let holds_address = |cell: &str| {
            cell.contains('@') && pasted::items(cell).iter().any(|item| matches!(item, Item::Person { .. }))
        };
        let ranked = self.headings.iter().enumerate().filter_map(|(column, heading)| {
            let rank = match self.fields[column] {
                Some((Field::Email, rank)) if rank < LOOSE => {
                    self.values(column).into_iter().any(holds_address).then_some(rank)?
                }
                _ if headings::is_of_others(heading) || !self.mostly(column, holds_address) => return None,
                Some((Field::Login, _)) => LOOSE,
                _ if !self.varies(column) => return None,
                Some((Field::Email, _)) => LOOSE + 1,
                _ => LOOSE + 2,
            };
            Some((headings::is_secondary(heading), rank, column))
        });
        let plainly_named = || {
            self.named(Field::Email)
                .filter(|&column| self.fields[column].is_some_and(|(_, rank)| rank < LOOSE))
        };
        ranked.min().map(|(_, _, column)| column).or_else(plainly_named)
    }

    fn settle_names(&self, columns: &mut RosterColumns) {
        let is_within = |part: usize, whole: usize| {
            self.body.iter().filter(|row| row.raw(whole).contains(row.raw(part))).count() * 2
                > self.body.len()
        };
        (columns.name, columns.given_name, columns.family_name) =
            match (columns.name, columns.given_name, columns.family_name) {
                (_, Some(given), Some(family)) => (None, Some(given), Some(family)),
                (Some(name), Some(given), None) if !is_within(given, name) => (None, Some(given), Some(name)),
                (Some(name), None, Some(family)) if !is_within(family, name) => {
                    (None, Some(name), Some(family))
                }
                (Some(name), ..) => (Some(name), None, None),
                (None, None, None) if columns.email.or(columns.login).is_some() => self.unlabelled_names(),
                half => half,
            };
    }

    /// The whole name, or the given and the family name, by what the columns hold.
    fn unlabelled_names(&self) -> (Option<usize>, Option<usize>, Option<usize>) {
        let is_name = |cell: &str| {
            !cell.contains(|each: char| each.is_ascii_digit() || "@_/:".contains(each))
                && cell.contains(|each: char| each.is_alphabetic() && !each.is_lowercase())
        };
        let holds_names = |column: usize| {
            self.fields.get(column) == Some(&None)
                && !headings::is_of_others(&self.headings[column])
                && self.mostly(column, is_name)
                && self.varies(column)
        };
        let Some(first) = (0..self.headings.len()).find(|&column| holds_names(column)) else {
            return (None, None, None);
        };
        let is_whole = self.values(first).iter().all(|name| name.contains([' ', ',']));
        if is_whole || !holds_names(first + 1) {
            return (Some(first), None, None);
        }
        // An address such as `alund@…` tells which of the two is the family name.
        let initial_and_family = |given: usize, family: usize| {
            let fits = |row: &&Row| {
                let start =
                    folded(row.raw(given)).chars().take(1).collect::<String>() + &folded(row.raw(family));
                row.filled().filter_map(address).any(|email| email.starts_with(&start))
            };
            self.body.iter().filter(fits).count()
        };
        if initial_and_family(first + 1, first) > initial_and_family(first, first + 1) {
            (None, Some(first + 1), Some(first))
        } else {
            (None, Some(first), Some(first + 1))
        }
    }
}
