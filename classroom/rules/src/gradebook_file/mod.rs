//! A gradebook as a file: plain CSV, or an LMS's own export with the scores filled in.

mod fill;
mod lms;
mod people;

pub use fill::fill;

use crate::sheet::write_csv;

/// An assignment, or a total.
#[derive(Debug, Clone, PartialEq)]
pub struct Column {
    pub title: String,
    pub out_of: f64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mark {
    Points(f64),
    Missing,
    Pending,
    Excused,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Student {
    pub name: String,
    pub email: Option<String>,
    pub login: Option<String>,
    pub lms_id: Option<String>,
    pub student_number: Option<String>,
    pub sections: Vec<String>,
    /// One for each column.
    pub marks: Vec<Mark>,
}

/// It starts with a byte-order mark, without which Excel garbles accents.
pub fn plain_csv(columns: &[Column], students: &[Student]) -> Vec<u8> {
    let headings = ["Name", "Email", "Login", "LMS ID", "Student number", "Sections"].map(String::from);
    let titles = columns.iter().map(|column| format!("{} (out of {})", column.title, number(column.out_of)));
    let rows = students.iter().map(|student| {
        let keys = [&student.email, &student.login, &student.lms_id, &student.student_number];
        let marks = student.marks.iter().map(|mark| match mark {
            Mark::Points(points) => number(*points),
            Mark::Missing => "missing".into(),
            Mark::Pending => "pending".into(),
            Mark::Excused => "excused".into(),
        });
        let person =
            [student.name.clone()].into_iter().chain(keys.map(|key| key.clone().unwrap_or_default()));
        person.chain([student.sections.join("; ")]).chain(marks).collect()
    });
    let header = headings.into_iter().chain(titles).collect();
    ["\u{feff}".as_bytes(), &write_csv([header].into_iter().chain(rows))].concat()
}

/// At most two decimals, so that no importer takes the point for a thousands separator.
pub fn number(points: f64) -> String {
    // Adding zero turns -0 into 0.
    ((points * 100.0).round() / 100.0 + 0.0).to_string()
}
