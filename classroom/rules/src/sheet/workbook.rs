//! The sheets of an .xlsx, .xls or .ods workbook.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Cursor, Read};

use calamine::{Data, Ods, Reader, SheetType, SheetVisible, Xls, XlsOptions, Xlsx};
use zip::ZipArchive;

use super::{FileError, MAX_BYTES, MAX_CELLS, MAX_COLUMNS, Table, at_most};

pub const MAX_UNPACKED: u64 = 64 << 20;

type Sheets = Vec<(String, Table)>;

/// Nothing if the bytes are no workbook. A file's name does not tell: Blackboard calls text `.xls`.
pub fn read(bytes: &[u8]) -> Option<Result<Sheets, FileError>> {
    // calamine panics on some damaged files.
    std::panic::catch_unwind(|| read_any(bytes)).unwrap_or_else(|_| Some(Err(unreadable("it is damaged"))))
}

fn read_any(bytes: &[u8]) -> Option<Result<Sheets, FileError>> {
    match bytes {
        [b'P', b'K', 3, 4, ..] => Some(read_zipped(bytes)),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            let mut options = XlsOptions::default();
            options.max_cells = MAX_CELLS;
            Some(Xls::new_with_options(Cursor::new(bytes), options).map_err(unreadable).and_then(read_whole))
        }
        _ => None,
    }
}

fn unreadable(error: impl Display) -> FileError {
    FileError::Workbook(error.to_string())
}

fn read_zipped(bytes: &[u8]) -> Result<Sheets, FileError> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    // The sizes that a zip states may be false.
    let (mut room, mut largest) = (MAX_UNPACKED, 0);
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(unreadable)?;
        let size = io::copy(&mut part.take(room + 1), &mut io::sink()).map_err(unreadable)?;
        room = room.checked_sub(size).ok_or(FileError::Expansion)?;
        largest = largest.max(size);
    }
    let mut content = String::new();
    match archive.by_name("content.xml") {
        Ok(mut part) => part.read_to_string(&mut content).map_err(unreadable)?,
        Err(_) => return read_xlsx(Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?, largest),
    };
    limit_repeats(&content)?;
    read_whole(Ods::new(Cursor::new(bytes)).map_err(unreadable)?)
}

/// An .ods file can repeat a row or a cell millions of times in a few bytes, and the reader makes every copy.
/// Repeats of nothing are harmless at the end of a row or a sheet, where every such file has them.
fn limit_repeats(content: &str) -> Result<(), FileError> {
    let repeats = |element: &str, name: &str| {
        let tag = element.split('>').next().unwrap_or_default();
        let count = tag.split_once(name).and_then(|(_, rest)| rest.split(['"', '\'']).nth(1));
        count.map_or(1, |count| count.parse::<u32>().unwrap_or(u32::MAX) as usize)
    };
    let holds_something =
        |xml: &str| xml.contains(":value") || xml.contains("-value") || xml.contains(":formula");
    let (mut area, mut bytes) = (0usize, 0usize);
    for sheet in content.split("</table:table>") {
        let (mut rows, mut height, mut width) = (0, 0, 0);
        for row in sheet.split("<table:table-row").skip(1) {
            let (copies, mut columns) = (repeats(row, "number-rows-repeated"), 0);
            rows += copies;
            for cell in row.split("table-cell") {
                let cell_copies = repeats(cell, "number-columns-repeated");
                // A closing tag's piece starts with `>` too, and at worst doubles the count.
                columns += cell_copies;
                if holds_something(cell) {
                    (height, width) = (rows, width.max(columns));
                    bytes =
                        bytes.saturating_add(cell.len().saturating_mul(cell_copies).saturating_mul(copies));
                }
            }
        }
        area = area.saturating_add(height.saturating_mul(width));
    }
    if area > 2 * MAX_CELLS || bytes as u64 > MAX_UNPACKED { Err(FileError::Expansion) } else { Ok(()) }
}

fn visible_sheets<R: Read + io::Seek>(book: &impl Reader<R>) -> Vec<String> {
    let sheets = book.sheets_metadata().iter();
    let shown =
        sheets.filter(|sheet| sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet);
    shown.map(|sheet| sheet.name.clone()).collect()
}

/// Cell by cell, since a stray cell far from the rest would make a whole range huge.
fn read_xlsx(mut book: Xlsx<Cursor<&[u8]>>, largest_part: u64) -> Result<Sheets, FileError> {
    let (mut cells, names) = (Cells::default(), visible_sheets(&book));
    // All the sheets may name one part, which is then read again for each.
    if names.len() as u64 * largest_part > 4 * MAX_UNPACKED {
        return Err(FileError::Expansion);
    }
    for name in names {
        let mut reader = book.worksheet_cells_reader(&name).map_err(unreadable)?;
        while let Some(cell) = reader.next_cell().map_err(unreadable)? {
            let (row, column) = cell.get_position();
            cells.put(row as usize, column as usize, &cell.get_value().clone().into())?;
        }
        cells.end_sheet(name.clone())?;
    }
    Ok(cells.sheets)
}

fn read_whole<'a, Book: Reader<Cursor<&'a [u8]>>>(mut book: Book) -> Result<Sheets, FileError>
where
    Book::Error: Display,
{
    let mut cells = Cells::default();
    for name in visible_sheets(&book) {
        let range = book.worksheet_range(&name).map_err(unreadable)?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            cells.put(top as usize + row, left as usize + column, value)?;
        }
        cells.end_sheet(name)?;
    }
    Ok(cells.sheets)
}

/// Gathers a workbook's cells within the limits.
#[derive(Default)]
struct Cells {
    sheets: Sheets,
    rows: BTreeMap<usize, Vec<String>>,
    count: usize,
    bytes: usize,
}

impl Cells {
    fn put(&mut self, row: usize, column: usize, value: &Data) -> Result<(), FileError> {
        let text = value.to_string();
        if text.is_empty() {
            return Ok(());
        }
        // Many cells may share one long text.
        self.bytes += text.len();
        at_most(self.bytes, 2 * MAX_BYTES, "bytes of text")?;
        at_most(column + 1, MAX_COLUMNS, "columns")?;
        let cells = self.rows.entry(row).or_default();
        if cells.len() <= column {
            self.count += column + 1 - cells.len();
            cells.resize(column + 1, String::new());
        }
        cells[column] = text;
        at_most(self.count, MAX_CELLS, "cells")
    }

    fn end_sheet(&mut self, name: String) -> Result<(), FileError> {
        let mut table = Table::default();
        for (row, cells) in std::mem::take(&mut self.rows) {
            table.push(row + 1, cells)?;
        }
        self.sheets.push((name, table));
        Ok(())
    }
}
