//! Tables in CSV and its kin: [rows, columns], below any title and header.

use csv::{ReaderBuilder, StringRecord, Trim};
use warpschool_judge::{Data, did_you_mean};

use super::Malformed;
use super::number::{Mark, Readings};

/// A comma comes late, since it may be a decimal mark.
const SEPARATORS: [u8; 5] = *b"\t;|, ";
/// For a single column.
const NO_SEPARATOR: u8 = 0x1f;
/// The rows in which to look for the separator and the header.
const SAMPLE_ROWS: usize = 100;
const MAX_COLUMNS: usize = 1 << 14;
const BY_NUMBER: &str = "mend the file, or pick the column by its number, as in `#2`";

struct Row {
    line: usize,
    cells: StringRecord,
}

impl Row {
    fn filled(&self) -> impl Iterator<Item = (usize, &str)> {
        self.cells.iter().enumerate().filter(|(_, cell)| !cell.is_empty())
    }

    /// The exact spelling comes first, since `t` and `T` may stand side by side.
    fn columns_named(&self, name: &str) -> Vec<usize> {
        // NumPy starts a header with `#`.
        let plain = |text: &str| {
            text.replace(['#', '_', '-'], " ").to_lowercase().split_whitespace().collect::<String>()
        };
        let mut found: Vec<_> = self.filled().filter(|(_, cell)| plain(cell) == plain(name)).collect();
        let is_exact = |(_, cell): &(usize, &str)| cell.trim_start_matches(['#', ' ']) == name;
        if found.iter().any(is_exact) {
            found.retain(is_exact);
        }
        found.into_iter().map(|(column, _)| column).collect()
    }

    fn has_headings(&self, names: &[&str]) -> bool {
        names.iter().all(|name| !self.columns_named(name).is_empty())
    }
}

/// Those that are not empty. `text` has `\n` line ends.
fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).trim(Trim::All).delimiter(separator);
    let row = move |cells: StringRecord| {
        // A record's place is the end of the one before, so empty lines lie between.
        let (line, byte) =
            cells.position().map_or((1, 0), |place| (place.line() as usize, place.byte() as usize));
        let line = line + text.as_bytes()[byte..].iter().take_while(|&&byte| byte == b'\n').count();
        let is_kept = |cell: &&str| !matches!(*cell, "" | "#");
        Row { line, cells: if separator == b' ' { cells.iter().filter(is_kept).collect() } else { cells } }
    };
    builder
        .from_reader(text.as_bytes())
        .into_records()
        .map_while(Result::ok)
        .map(row)
        .filter(|row| row.filled().next().is_some())
}

fn separator(text: &str, choices: &[&str]) -> u8 {
    let splits_most = |&separator: &u8| {
        let widths: Vec<_> = rows(text, separator).take(SAMPLE_ROWS).map(|row| row.cells.len()).collect();
        // The last row counts most, since titles come first.
        let split =
            widths.iter().chain(widths.last()).chain(widths.last()).filter(|&&width| width > 1).count();
        2 * split > widths.len() + 2
    };
    // Under a lone heading, `1,5` is one number.
    let is_lone = |row: Row| choices.len() == 1 && row.has_headings(choices);
    let found = SEPARATORS.into_iter().find(splits_most).unwrap_or(NO_SEPARATOR);
    let is_split_header = |row: Row| row.cells.len() > 1 && row.has_headings(choices);
    let is_one_column = rows(text, NO_SEPARATOR).take(SAMPLE_ROWS).any(is_lone)
        && !rows(text, found).take(SAMPLE_ROWS).any(is_split_header);
    if is_one_column { NO_SEPARATOR } else { found }
}

/// The chosen columns, and the header's number of cells. The first of the rows in `top` has the headings.
fn by_heading(top: &[Row], choices: &[&str], width: usize) -> Result<(Vec<usize>, usize), Malformed> {
    let mut headers: Vec<_> = top.iter().filter(|row| row.has_headings(choices)).collect();
    // A title may hold a heading's word too.
    let is_full = |row: &&Row| row.filled().count() == width;
    if headers.iter().any(is_full) {
        headers.retain(is_full);
    }
    let (header, mut columns) = (headers[headers.len() - 1], Vec::new());
    for name in choices {
        let found: Vec<_> = headers.iter().flat_map(|row| row.columns_named(name)).collect();
        if found.iter().any(|&column| column != found[0]) {
            let problem = format!("`{name}` stands above more than one column; {BY_NUMBER}");
            return Err(Malformed(Some(header.line), problem));
        }
        columns.push(found[0]);
    }
    Ok((columns, header.cells.len()))
}

/// The columns to read, how many rows lie above the values, and the cells of a header that picked them.
fn layout(sample: &[Row], choices: &[&str]) -> Result<(Vec<usize>, usize, Option<usize>), Malformed> {
    let is_number = |(_, cell): (usize, &str)| Readings::of(cell).is_number();
    let mut widths: Vec<_> = sample.iter().map(|row| row.filled().count()).collect();
    widths.sort_unstable();
    let width = widths.get(widths.len() / 2).copied().unwrap_or_default();
    let is_heading = |row: &&Row| {
        !row.filled().any(is_number) || row.filled().count() < width && !row.filled().all(is_number)
    };
    let numbered =
        choices.iter().map(|name| name.parse::<usize>().ok()?.checked_sub(1)).collect::<Option<Vec<_>>>();
    let header = sample.iter().position(|row| row.has_headings(choices));
    // `2021` is a heading in `city,2020,2021`, which has no such number of columns.
    let is_header = |row: &Row| !row.filled().all(is_number);
    let is_beyond =
        |columns: &[usize]| sample.iter().all(|row| columns.iter().all(|it| *it >= row.cells.len()));
    let numbered = numbered.filter(|columns| {
        choices.is_empty() || !(is_beyond(columns) && header.is_some_and(|at| is_header(&sample[at])))
    });

    let (columns, above) = match (numbered, header) {
        (Some(columns), _) => (columns, 0),
        (None, Some(first)) => {
            let units = sample[first + 1..].iter().take_while(|row| !row.filled().any(is_number)).count();
            let above = first + 1 + units;
            let (columns, headings) = by_heading(&sample[first..above], choices, width)?;
            return Ok((columns, above, Some(headings)));
        }
        (None, None) => {
            let headings: Vec<_> =
                sample.iter().take_while(is_heading).flat_map(Row::filled).map(|(_, it)| it).collect();
            let name = choices.iter().find(|name| !headings.contains(name)).unwrap_or(&choices[0]);
            let mend = did_you_mean(name, headings);
            return Err(format!("no column has the heading `{name}`{mend}").into());
        }
    };
    // A title may hold a number, such as a year, if a header stands between it and the first row of numbers.
    let first = sample[above..]
        .iter()
        .position(|row| row.filled().count() >= width && row.filled().all(is_number))
        .unwrap_or(0);
    let header = sample[above..][..first].iter().rposition(|row| !row.filled().any(is_number));
    let above = above + header.unwrap_or(0);
    let top = sample[above..].iter().take_while(is_heading).count();
    // Above `Tue,8,wet`, `Mon,7,` is no title, but a row with an empty cell.
    let is_like_body = |row: &&Row| {
        let below = |column: usize| sample.get(above + top).and_then(|body| body.cells.get(column));
        let is_alike =
            |cell: (usize, &str)| is_number(cell) == below(cell.0).is_some_and(|it| is_number((cell.0, it)));
        row.filled().any(is_number) && row.filled().all(is_alike)
    };
    let gapped = sample[above..][..top].iter().rev().take_while(is_like_body).count();
    let above = above + top - gapped;
    if !choices.is_empty() {
        return Ok((columns, above, None));
    }
    let used = || sample[above..].iter().flat_map(Row::filled).map(|(column, _)| column);
    Ok((
        used().min().zip(used().max()).map_or_else(Vec::new, |(first, last)| (first..=last).collect()),
        above,
        None,
    ))
}

pub(super) fn read(text: &str, choices: &[&str]) -> Result<Data, Malformed> {
    if text.contains('\0') {
        return Err(String::from("it is not text; save it from the spreadsheet as CSV in UTF-8").into());
    }
    let text = &text.replace("\r\n", "\n").replace('\r', "\n");
    let separator = separator(text, choices);
    let sample: Vec<_> = rows(text, separator).take(SAMPLE_ROWS).collect();
    if let Some(row) = sample.iter().find(|row| row.cells.len() > MAX_COLUMNS) {
        return Err(Malformed(Some(row.line), format!("a table has at most {MAX_COLUMNS} columns")));
    }
    let (columns, above, headings) = layout(&sample, choices)?;
    let body = || rows(text, separator).skip(above);

    let (mut readings, mut height) = (Vec::new(), 0);
    for row in body() {
        let error = |problem: String| Malformed(Some(row.line), problem);
        let is_outside = |column: usize| columns.binary_search(&column).is_err();
        if let Some((column, cell)) =
            row.filled().find(|&(column, _)| choices.is_empty() && is_outside(column))
        {
            return Err(error(format!(
                "column {} holds `{}`, but is empty in the rows above",
                column + 1,
                short(cell)
            )));
        }
        // Row names, a decimal comma or, between spaces, a missing cell would put another column there.
        let cells = row.filled().map(|(column, _)| column + 1).max().unwrap_or_default();
        if let Some(headings) = headings.filter(|&it| cells > it || separator == b' ' && cells < it) {
            return Err(error(format!("the header has {headings} cells, and this row {cells}; {BY_NUMBER}")));
        }
        height += 1;
        super::count(&[height, columns.len() as u64])?;
        for &column in &columns {
            readings.push(number(row.cells.get(column).unwrap_or_default(), column).map_err(error)?);
        }
    }
    if readings.is_empty() {
        return Err(String::from("no row holds numbers").into());
    }

    let is_proved = |mark| readings.iter().any(|it| it.proves() == Some(mark));
    let mark = match (is_proved(Mark::Point), is_proved(Mark::Comma)) {
        (true, false) => Some(Mark::Point),
        (false, true) => Some(Mark::Comma),
        // Where neither semicolons nor commas hint at another custom, `1.234` is what it seems.
        (false, false) if separator != b';' && !body().any(|row| row.cells.as_slice().contains(',')) => {
            Some(Mark::Point)
        }
        _ => None,
    };
    let values =
        readings.iter().enumerate().map(|(index, it)| it.value(mark).ok_or(index)).collect::<Result<_, _>>();
    let values = values.map_err(|index| {
        let row = body().nth(index / columns.len());
        let cell =
            row.as_ref().and_then(|row| row.cells.get(columns[index % columns.len()])).unwrap_or_default();
        let problem = format!(
            "in `{cell}` the mark may be a decimal one, or may part thousands. Save the file with no marks \
             between thousands, and with other than three decimals"
        );
        Malformed(row.as_ref().map(|row| row.line), problem)
    })?;
    Ok(Data { shape: vec![height, columns.len() as u64], values, unit: 1.0 })
}

fn number(cell: &str, column: usize) -> Result<Readings, String> {
    match Readings::of(cell) {
        readings if readings.is_number() => Ok(readings),
        _ if cell.is_empty() => Err(format!("column {} is empty; fill it in, or remove the row", column + 1)),
        _ => Err(format!(
            "`{}` in column {} is no finite number. Mend it, remove the row, or pick other columns by writing \
             `#heading` after the file's name",
            short(cell),
            column + 1
        )),
    }
}

fn short(cell: &str) -> &str {
    &cell[..cell.floor_char_boundary(40)]
}
