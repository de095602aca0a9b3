//! Data files as arrays of numbers. A name is a path, with any choices after it: `data/weather.csv#rain`.

mod image;
mod npy;
mod number;
mod table;

use warpschool_judge::{Data, Fault};

use crate::folder::{extension, find, missing};
use crate::{Files, Problem, text};

/// In one file.
pub(crate) const MAX_VALUES: usize = 1 << 22;

/// What is wrong with a file, and on which line.
struct Malformed(Option<usize>, String);

impl From<String> for Malformed {
    fn from(problem: String) -> Self {
        Self(None, problem)
    }
}

pub(crate) fn is_data(path: &str) -> bool {
    matches!(&*extension(path), "npy" | "png" | "csv" | "tsv" | "txt")
}

pub(crate) fn read(files: &Files, name: &str) -> Result<Data, Fault> {
    let mut parts = name.split('#').map(str::trim);
    let path = parts.next().unwrap_or_default().replace('\\', "/");
    let (path, choices) = (path.trim_start_matches("./"), &parts.collect::<Vec<_>>());
    let (path, bytes) = find(files, path).ok_or_else(|| Fault::Named(missing(files, path)))?;
    let data = match &*extension(path) {
        _ if !is_data(path) => return Err(Fault::Named("a data file ends in .npy, .csv or .png".into())),
        "npy" if !choices.is_empty() => return Err(Fault::Named("a .npy file takes no `#`".into())),
        "npy" => npy::read(bytes).map_err(Malformed::from),
        "png" => image::read(bytes, choices).map_err(Malformed::from),
        _ => table::read(&text(bytes), choices),
    };
    data.map_err(|Malformed(line, problem)| Fault::Elsewhere(Problem::new(path, line, problem)))
}

/// The number of values, which must be known to be small before any is read.
fn count(shape: &[u64]) -> Result<usize, String> {
    match shape.iter().copied().fold(1, u64::saturating_mul) {
        0 => Err("the file holds no values".into()),
        count if count <= MAX_VALUES as u64 => Ok(count as usize),
        _ => Err(format!("its shape is {shape:?}, and a file holds at most {MAX_VALUES} values")),
    }
}
