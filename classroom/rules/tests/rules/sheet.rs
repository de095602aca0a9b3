use std::io::{Cursor, Read, Write};

use proptest::prelude::*;
use warpschool_classroom_rules::{FileError, roster, sheet};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::samples::{cells, sample, seeded};

fn refusal(bytes: &[u8]) -> String {
    roster::read(bytes, None).unwrap_err().to_string()
}

/// A sample workbook, with a text replaced in all its parts.
fn edited(name: &str, old: &str, new: &str) -> Vec<u8> {
    let mut archive = ZipArchive::new(Cursor::new(sample(name))).unwrap();
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..archive.len() {
        let (mut part, mut text) = (archive.by_index(index).unwrap(), String::new());
        part.read_to_string(&mut text).unwrap();
        writer
            .start_file(part.name().unwrap(), SimpleFileOptions::default().compression_level(Some(1)))
            .unwrap();
        writer.write_all(text.replacen(old, new, 1).as_bytes()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

#[test]
fn a_refusal_names_its_cause() {
    assert_eq!(refusal(b" \n,,\n"), "The file is empty.");
    assert_eq!(refusal(b"%PDF-1.7"), "The file is a PDF, not a table. Export it as CSV or .xlsx.");
    assert!(refusal(b"<!DOCTYPE html><p>Sign in").contains("a web page"));
    assert!(refusal(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR").contains("binary data"));
    assert!(refusal(&sample("workbook.xlsx")[..900]).starts_with("The workbook cannot be read"));
    let mut damaged = sample("workbook.xls");
    (damaged[1601], damaged[1969]) = (182, 255);
    assert!(refusal(&damaged).starts_with("The workbook cannot be read"));
    let open_quote = b"Name,Email\nAda,a@x.edu\n\"Bo,b@x.edu\nCy,c@x.edu\n";
    assert_eq!(refusal(open_quote), "A quotation mark opens on line 3 and never closes.");
}

#[test]
fn size_and_rows_are_limited() {
    assert_eq!(refusal(&vec![b'a'; sheet::MAX_BYTES + 1]), "The file is larger than 8 MB.");
    assert!(refusal("a\n".repeat(sheet::MAX_ROWS + 1).as_bytes()).contains("more than 20000 rows"));
}

#[test]
fn a_small_workbook_cannot_expand_without_limit() {
    let padded = edited("workbook.xlsx", "Made-up people", &" ".repeat(65 << 20));
    assert_eq!(roster::read(&padded, None), Err(FileError::Expansion));
    let repeated = edited(
        "workbook.ods",
        "<table:table-row>",
        "<table:table-row table:number-rows-repeated=\"900000\">",
    );
    assert_eq!(roster::read(&repeated, None), Err(FileError::Expansion));
    let sheets: String =
        (2..9000).map(|id| format!("<sheet name=\"{id}\" sheetId=\"{id}\" r:id=\"rId1\"/>")).collect();
    assert_eq!(
        roster::read(&edited("workbook.xlsx", "</sheets>", &(sheets + "</sheets>")), None),
        Err(FileError::Expansion)
    );
    let stray = "<row r=\"1048576\"><c r=\"CA1048576\"><v>1</v></c></row></sheetData>";
    assert_eq!(roster::read(&edited("workbook.xlsx", "</sheetData>", stray), None).unwrap().entries.len(), 5);
}

#[test]
fn formulas_are_defused_and_numbers_are_not() {
    let row = ["=1+1", " @SUM(A1)", "+cmd|x", "-2+3", "\t=A1", "a;=A1", "-1.5", "-", "a-b"].map(String::from);
    let written = cells(&sheet::write_csv([row.to_vec()]));
    assert_eq!(
        written[0],
        ["'=1+1", "' @SUM(A1)", "'+cmd|x", "'-2+3", "\t'=A1", "a;'=A1", "-1.5", "-", "a-b"]
    );
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_written_cell_keeps_its_text_and_is_no_formula(row in prop::collection::vec("[=+@a1 ,;\"\t\n-]{0,6}", 2..5)) {
        let written = cells(&sheet::write_csv([row.clone()])).remove(0);
        prop_assert_eq!(written.iter().map(|cell| cell.replace('\'', "")).collect::<Vec<_>>(), row);
        for part in written.iter().flat_map(|cell| cell.split([';', '\t', '\n'])).map(str::trim) {
            let is_sum = part.starts_with(['+', '-']) && part[1..].contains(['a', '+', '-', '=']);
            prop_assert!(!part.starts_with(['=', '@']) && !is_sum);
        }
    }
}
