use std::path::Path;

use proptest::test_runner::{Config, RngSeed};

pub const TEXT_SAMPLES: [&str; 6] = [
    "canvas-gradebook.csv",
    "moodle-grades.csv",
    "blackboard-gradecenter.xls",
    "brightspace-grades.csv",
    "excel-semicolon-cp1252.csv",
    "excel-title-row-bom.csv",
];
pub const WORKBOOKS: [&str; 3] = ["workbook.xlsx", "workbook.xls", "workbook.ods"];

pub fn sample(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/rosters").join(name)).unwrap()
}

pub fn cells(csv: &[u8]) -> Vec<Vec<String>> {
    let reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(csv);
    reader.into_records().map(|record| record.unwrap().iter().map(String::from).collect()).collect()
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() }
}
