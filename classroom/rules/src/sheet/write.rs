/// UTF-8 with commas and `\n`. A cell that a spreadsheet would take for a formula gets an apostrophe before it.
pub fn write_csv(rows: impl IntoIterator<Item = Vec<String>>) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    for row in rows {
        writer.write_record(row.iter().map(|cell| defuse(cell))).expect("memory takes any record");
    }
    writer.into_inner().expect("memory needs no flush")
}

/// A spreadsheet in another locale starts a new cell after a semicolon or a tab, whatever the quotes say.
fn defuse(cell: &str) -> String {
    let parts = cell.split_inclusive([';', '\t', '\n', '\r']);
    parts.flat_map(|part| [if is_formula(part) { "'" } else { "" }, part]).collect()
}

fn is_formula(text: &str) -> bool {
    let text = text.trim_start_matches(|each: char| each.is_whitespace() || each == '"');
    match text.strip_prefix(['-', '+']) {
        // A signed number stays one, and a lone dash is Moodle's "no grade".
        Some(rest) => !rest.chars().all(|each| each.is_ascii_digit() || matches!(each, '.' | ',')),
        None => text.starts_with(['=', '@', '＝', '＋', '－', '＠']),
    }
}
