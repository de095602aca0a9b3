//! NumPy's `.npy` arrays, of any real or integer type.

use std::io;

use npyz::{DType, Deserialize, NpyFile, Order, TypeChar};
use warpschool_judge::Data;

const MEND: &str = "save it with `numpy.save(path, array.astype(\"float32\"))`";

pub(super) fn read(bytes: &[u8]) -> Result<Data, String> {
    let damaged = |error: io::Error| format!("it is damaged or cut short ({error}); {MEND}");
    let other_type = || format!("it is no array of plain numbers; {MEND}");
    if !has_plain_header(bytes).ok_or_else(|| format!("it is no .npy file; {MEND}"))? {
        return Err(other_type());
    }
    let file = NpyFile::new(bytes).map_err(damaged)?;
    let (shape, order) = (file.shape().to_vec(), file.order());
    super::count(&shape)?;
    let DType::Plain(kind) = file.dtype() else { return Err(other_type()) };
    let values = match (kind.type_char(), kind.size_field()) {
        (TypeChar::Float, 4) => all::<f32>(file, f64::from),
        (TypeChar::Float, 8) => all::<f64>(file, f64::from),
        (TypeChar::Int, 1) => all::<i8>(file, f64::from),
        (TypeChar::Int, 2) => all::<i16>(file, f64::from),
        (TypeChar::Int, 4) => all::<i32>(file, f64::from),
        (TypeChar::Int, 8) => all::<i64>(file, |value| value as f64),
        (TypeChar::Uint, 1) => all::<u8>(file, f64::from),
        (TypeChar::Uint, 2) => all::<u16>(file, f64::from),
        (TypeChar::Uint, 4) => all::<u32>(file, f64::from),
        (TypeChar::Uint, 8) => all::<u64>(file, |value| value as f64),
        (TypeChar::Bool, 1) => all::<bool>(file, f64::from),
        _ => return Err(format!("its elements are of type `{kind}`; {MEND}")),
    };
    let values = values.map_err(damaged)?;
    let values = if order == Order::Fortran { by_rows(&values, &shape) } else { values };
    Ok(Data { shape, values, unit: 1.0 })
}

/// The library trusts the header's length, and parses nested brackets without a limit.
fn has_plain_header(bytes: &[u8]) -> Option<bool> {
    const MAX_BYTES: usize = 4096;
    let (length, rest) = match bytes.strip_prefix(b"\x93NUMPY")? {
        [1, _, a, b, rest @ ..] => (u32::from_le_bytes([*a, *b, 0, 0]), rest),
        [_, _, a, b, c, d, rest @ ..] => (u32::from_le_bytes([*a, *b, *c, *d]), rest),
        _ => return None,
    };
    let header = rest.get(..length as usize)?;
    Some(header.len() <= MAX_BYTES && header.iter().filter(|byte| b"([{".contains(byte)).count() <= 2)
}

fn all<T: Deserialize>(file: NpyFile<&[u8]>, convert: fn(T) -> f64) -> io::Result<Vec<f64>> {
    Ok(file.into_vec()?.into_iter().map(convert).collect())
}

/// From an order in which the first axis is the fastest.
fn by_rows(values: &[f64], shape: &[u64]) -> Vec<f64> {
    let axes: Vec<usize> =
        shape.iter().rev().filter(|&&length| length > 1).map(|&length| length as usize).collect();
    let place = |index| {
        axes.iter()
            .fold((index, 0), |(rest, place), length| (rest / length, place * length + rest % length))
            .1
    };
    (0..values.len()).map(|index| values[place(index)]).collect()
}
