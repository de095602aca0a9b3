//! Compares one buffer with what it should hold.

use std::collections::BTreeMap;

use warpschool_api::{ElementMap, ElementState, Mismatch, Number};

use crate::exercise::format::Comparator;
use crate::prepare::Expectation;
use crate::{BufferPlan, Role, Scalar};

/// `actual` has the buffer's full length.
pub(super) fn mismatch(
    buffer: &BufferPlan,
    expectation: &Expectation,
    comparator: &Comparator,
    actual: &[u8],
) -> Option<Mismatch> {
    let scalar = buffer.scalar;
    let is_input = buffer.role == Role::Input;
    let original = buffer.contents.as_ref().map_or(&[][..], |contents| contents.as_chunks().0);
    let actual = actual.as_chunks().0;
    // With manual transfers an input may never have reached the device.
    if is_input && (actual == original || actual.iter().all(is_poison)) {
        return None;
    }
    let reordered = matches!(comparator, Comparator::Set).then(|| in_order_of(actual, expectation, scalar));
    let values = reordered.as_ref().unwrap_or(&expectation.values);
    let expected = |index: usize| {
        if is_input { scalar.decode(original[index]) } else { as_compared(values[index], scalar, comparator) }
    };
    let allowed_error = allowed_errors(comparator, expectation);
    // Only a comparison that holds can pass, so NaN never does, unless the reference masks the element.
    let state = |(index, word): (usize, &[u8; 4])| match (scalar.decode(*word) - expected(index)).abs() {
        _ if expected(index).is_nan() => ElementState::Right,
        error if error <= allowed_error(index) => ElementState::Right,
        _ if is_poison(word) && !is_input => ElementState::NeverWritten,
        _ => ElementState::Wrong,
    };
    let states: Vec<ElementState> = actual.iter().enumerate().map(state).collect();
    let first = states.iter().position(|&state| state != ElementState::Right)?;
    let count = |wanted| states.iter().filter(|&&state| state == wanted).count() as u64;
    Some(Mismatch {
        buffer: buffer.name.clone(),
        shape: expectation.shape.clone(),
        is_input,
        wrong: buffer.elements - count(ElementState::Right),
        never_written: count(ElementState::NeverWritten),
        first_index: first as u64,
        expected: Number(expected(first)),
        actual: (states[first] == ElementState::Wrong).then(|| Number(scalar.decode(actual[first]))),
        allowed_error: allowed_error(first),
        map: element_map(&states, &expectation.shape),
    })
}

/// An exact comparison is with the reference's value as the buffer would hold it.
pub(crate) fn as_compared(value: f64, scalar: Scalar, comparator: &Comparator) -> f64 {
    match comparator {
        Comparator::Exact | Comparator::Set if !value.is_nan() => scalar.decode(scalar.encode(value)),
        _ => value,
    }
}

/// How far the element at each index may be off.
pub(crate) fn allowed_errors(comparator: &Comparator, expectation: &Expectation) -> impl Fn(usize) -> f64 {
    let largest = expectation.values.iter().fold(0.0, |largest: f64, value| largest.max(value.abs()));
    move |index| match *comparator {
        Comparator::Exact | Comparator::Set => 0.0,
        Comparator::Tolerance(share) => share * largest,
        Comparator::Absolute(error) => error,
        Comparator::StandardErrors(count) => count * expectation.standard_errors[index],
        Comparator::Residual { .. } => f64::MAX,
    }
}

/// Moves each expected row to where the student has it. The missing ones take the places of the strays.
fn in_order_of(actual: &[[u8; 4]], expectation: &Expectation, scalar: Scalar) -> Vec<f64> {
    let width = actual.len() / expectation.shape[0] as usize;
    let mut rows: Vec<&[f64]> = expectation.values.chunks(width).collect();
    let places: Vec<usize> = (0..rows.len()).filter(|&place| !rows[place][0].is_nan()).collect();
    // Adding zero makes the two zeros one.
    let key = |values: &mut dyn Iterator<Item = f64>| -> Vec<[u8; 4]> {
        values.map(|value| scalar.encode(value + 0.0)).collect()
    };
    let mut unplaced = BTreeMap::<_, Vec<&[f64]>>::new();
    for &place in &places {
        unplaced.entry(key(&mut rows[place].iter().copied())).or_default().push(rows[place]);
    }
    let mut strays = Vec::new();
    for place in places {
        let given = key(&mut actual[place * width..][..width].iter().map(|&word| scalar.decode(word)));
        match unplaced.get_mut(&given).and_then(Vec::pop) {
            Some(row) => rows[place] = row,
            None => strays.push(place),
        }
    }
    for (place, missing) in strays.into_iter().zip(unplaced.into_values().flatten()) {
        rows[place] = missing;
    }
    rows.concat()
}

fn is_poison(word: &[u8; 4]) -> bool {
    *word == BufferPlan::POISON.to_le_bytes()
}

fn element_map(states: &[ElementState], shape: &[u64]) -> ElementMap {
    let width = shape.last().map_or(1, |&width| width as usize);
    let height = states.len() / width;
    let mut cell = [1, 1];
    let size = |cell: [usize; 2]| (height.div_ceil(cell[0]), width.div_ceil(cell[1]));
    while let (rows, columns) = size(cell)
        && rows * columns > ElementMap::MAX_CELLS
    {
        cell[usize::from(columns >= rows)] *= 2;
    }
    let (rows, columns) = size(cell);
    let mut cells = vec![ElementState::Right; rows * columns];
    for (index, &state) in states.iter().enumerate() {
        let worst = &mut cells[index / width / cell[0] * columns + index % width / cell[1]];
        *worst = state.max(*worst);
    }
    ElementMap {
        rows: rows as u32,
        columns: columns as u32,
        cell_shape: cell.map(|length| length as u32),
        cells: cells.into_iter().map(ElementState::symbol).collect(),
    }
}

pub(super) fn describe(mismatch: &Mismatch) -> String {
    let Mismatch { buffer, wrong, never_written, expected, .. } = mismatch;
    let mut element = format!("`{buffer}[{}]`", mismatch.first_index);
    if let [row, column] = mismatch.first_position()[..] {
        element += &format!(" (row {row}, column {column})");
    }
    let elements = mismatch.elements();
    let first = match mismatch.actual {
        Some(actual) if mismatch.is_input => {
            return format!(
                "`{buffer}` is an input and must not change, but {element} went from {expected} to {actual}."
            );
        }
        None if *never_written == elements => return format!("Nothing was written to `{buffer}`."),
        None => format!("{element} was never written; it should be {expected}."),
        Some(actual) => format!("{element} is {actual}, but should be {expected}."),
    };
    let verb = |count: u64, one, many| if count == 1 { one } else { many };
    let share = format!("{wrong} of {elements} elements");
    match *never_written {
        _ if elements == 1 => first,
        0 => format!("{first} {share} {} wrong.", verb(*wrong, "is", "are")),
        unset if unset == *wrong => format!("{first} {share} {} never written.", verb(unset, "was", "were")),
        unset => format!("{first} {share} are wrong, {unset} of them never written."),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first_wrong(comparator: Comparator, values: [f64; 3], actual: [f32; 3]) -> Option<u64> {
        let buffer = BufferPlan {
            name: "x".into(),
            scalar: Scalar::F32,
            role: Role::Output,
            elements: 3,
            contents: None,
        };
        let expectation =
            Expectation { shape: vec![3], values: values.into(), standard_errors: vec![1.0, 0.1, 0.0] };
        let bytes = actual.map(f32::to_le_bytes).concat();
        mismatch(&buffer, &expectation, &comparator, &bytes).map(|mismatch| mismatch.first_index)
    }

    #[test]
    fn each_element_has_its_own_standard_error() {
        assert_eq!(first_wrong(Comparator::StandardErrors(4.0), [0.0; 3], [3.0, 0.3, 0.0]), None);
        assert_eq!(first_wrong(Comparator::StandardErrors(4.0), [0.0; 3], [3.0, 0.5, 0.0]), Some(1));
    }

    #[test]
    fn a_masked_element_may_hold_anything_but_no_other_may() {
        let masked = [1.0, 2.0, f64::NAN];
        assert_eq!(first_wrong(Comparator::Tolerance(0.1), masked, [1.1, 2.0, f32::NAN]), None);
        assert_eq!(first_wrong(Comparator::Tolerance(0.1), masked, [1.0, f32::NAN, 0.0]), Some(1));
        assert_eq!(first_wrong(Comparator::Set, masked, [2.0, 1.0, 9.0]), None);
        assert_eq!(first_wrong(Comparator::Set, masked, [2.0, 9.0, 1.0]), Some(1));
    }
}
