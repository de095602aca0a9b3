//! Tables as people save them, in text or in a workbook, and CSV that is safe to open.

mod delimited;
mod workbook;
mod write;

use unicode_normalization::UnicodeNormalization;

pub use write::write_csv;

pub const MAX_BYTES: usize = 8 << 20;
pub const MAX_ROWS: usize = 20_000;
const MAX_COLUMNS: usize = 2_000;
pub(crate) const MAX_CELLS: usize = 1_000_000;
/// How many rows tell what kind of table a file holds.
pub(crate) const TELLING_ROWS: usize = 100;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum FileError {
    #[error("The file is empty.")]
    Empty,
    #[error("The file is larger than {} MB.", MAX_BYTES >> 20)]
    TooLarge,
    #[error("The table has more than {limit} {what}. Split it, or delete what is not needed.")]
    TooMany { limit: usize, what: &'static str },
    #[error("The workbook unpacks to more than {} MB. Save the sheet as CSV.", workbook::MAX_UNPACKED >> 20)]
    Expansion,
    #[error("The workbook cannot be read ({0}). Save it as .xlsx with no password, or as CSV.")]
    Workbook(String),
    #[error("The file is {0}, not a table. Export it as CSV or .xlsx.")]
    NotATable(&'static str),
    #[error("A quotation mark opens on line {0} and never closes.")]
    OpenQuote(usize),
    #[error("The table has no column {0}.")]
    NoSuchColumn(usize),
    #[error("{0}")]
    Gradebook(String),
}

/// A row that holds something.
#[derive(Debug, Clone)]
pub(crate) struct Row {
    /// Counts from 1.
    pub number: usize,
    /// As the file has them, without empty ones at the end.
    pub cells: Vec<String>,
}

impl Row {
    pub fn raw(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell.trim())
    }

    pub fn cell(&self, column: usize) -> String {
        tidy(self.raw(column))
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|cell| cell.trim()).filter(|cell| !cell.is_empty())
    }
}

#[derive(Default)]
pub(crate) struct Table {
    pub rows: Vec<Row>,
    cells: usize,
}

impl Table {
    fn first_rows(&self) -> &[Row] {
        &self.rows[..self.rows.len().min(TELLING_ROWS)]
    }

    fn push(&mut self, number: usize, mut cells: Vec<String>) -> Result<(), FileError> {
        let Some(last) = cells.iter().rposition(|cell| !cell.trim().is_empty()) else { return Ok(()) };
        cells.truncate(last + 1);
        cells.shrink_to_fit();
        self.cells += cells.len();
        self.rows.push(Row { number, cells });
        at_most(self.rows.len(), MAX_ROWS, "rows")?;
        at_most(last + 1, MAX_COLUMNS, "columns")?;
        at_most(self.cells, MAX_CELLS, "cells")
    }
}

pub(crate) fn at_most(count: usize, limit: usize, what: &'static str) -> Result<(), FileError> {
    if count > limit { Err(FileError::TooMany { limit, what }) } else { Ok(()) }
}

/// How well a table's first rows fit what the caller looks for. It decides between sheets, and between separators.
pub(crate) type Fit = fn(&[Row]) -> usize;

pub(crate) enum Source {
    /// Lines end in `\n`.
    Text(String),
    /// Each visible sheet, by name.
    Workbook(Vec<(String, Table)>),
}

impl Source {
    pub fn open(bytes: &[u8]) -> Result<Self, FileError> {
        at_most(bytes.len(), MAX_BYTES, "bytes").map_err(|_| FileError::TooLarge)?;
        if let Some(sheets) = workbook::read(bytes) {
            return sheets.map(Self::Workbook);
        }
        let text = decode(bytes).replace("\r\n", "\n").replace('\r', "\n");
        let start = text.trim_start().chars().take(20).collect::<String>().to_lowercase();
        let starts = |marks: &[&str]| marks.iter().any(|mark| start.starts_with(mark));
        if !text.contains(char::is_alphanumeric) {
            Err(FileError::Empty)
        } else if starts(&["%pdf"]) {
            Err(FileError::NotATable("a PDF"))
        } else if starts(&["<!doctype", "<html", "<?xml", "<table", "<meta"]) {
            Err(FileError::NotATable("a web page or XML"))
        } else if text.matches('\0').count() * 100 > text.len() {
            Err(FileError::NotATable("binary data, or text in an unknown encoding"))
        } else {
            Ok(Self::Text(text))
        }
    }

    /// The table that fits best, and the names of other sheets that fit at all.
    pub fn into_table(self, fit: Fit) -> Result<(Table, Vec<String>), FileError> {
        let (table, others) = match self {
            Self::Text(text) => (delimited::read(&text, fit)?, Vec::new()),
            Self::Workbook(mut sheets) => {
                let fit = |table: &Table| fit(table.first_rows());
                sheets.sort_by_cached_key(|(_, table)| std::cmp::Reverse((fit(table), table.cells > 0)));
                let mut sheets = sheets.into_iter();
                let (_, best) = sheets.next().unwrap_or_default();
                (best, sheets.filter(|(_, table)| fit(table) > 0).map(|(name, _)| name).collect())
            }
        };
        if table.rows.is_empty() {
            Err(FileError::Empty)
        } else {
            Ok((delimited::unwrapped(table, fit), others))
        }
    }
}

fn decode(bytes: &[u8]) -> String {
    let mut detector = chardetng::EncodingDetector::new(chardetng::Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, chardetng::Utf8Detection::Allow).decode(bytes).0.into_owned()
}

/// One line with single spaces, composed accents, plain apostrophes and nothing invisible.
pub(crate) fn tidy(text: &str) -> String {
    let is_invisible = |each: char| {
        matches!(each, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}')
            || matches!(each, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let words = text.split(|each: char| each.is_whitespace() || each.is_control());
    let words = words.map(|word| word.replace(is_invisible, "")).filter(|word| !word.is_empty());
    let line = words.collect::<Vec<_>>().join(" ");
    if line.is_ascii() { line } else { line.replace('\u{2019}', "'").nfc().collect() }
}

/// The words of a heading or a title, in lower case and without accents or punctuation.
pub(crate) fn words(text: &str) -> Vec<String> {
    let plain: String = text.nfkd().filter(|each| !('\u{300}'..='\u{36f}').contains(each)).nfc().collect();
    plain
        .split(|each: char| !each.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

/// What stays of a heading however it is spelled: `E-Mail` and `email` give the same.
pub(crate) fn folded(text: &str) -> String {
    words(text).concat()
}
