use png::{BitDepth, ColorType};
use proptest::prelude::*;
use warpschool_authoring::read;
use warpschool_judge::Workload;

use crate::{files_of, seeded, utf16};

/// What a buffer of this type and shape gets from a file, or the problem.
fn fill(scalar: &str, shape: &[usize], name: &str, bytes: impl Into<Vec<u8>>) -> Result<Vec<f64>, String> {
    let definition = format!(
        "version = 1\ntitle = 'T'\nreference = 'reference'\ncases = [{{ name = 'only' }}]\n[buffers]\n\
         a = {{ type = '{scalar}', shape = {shape:?}, role = 'input', fill = {{ file = '{name}' }} }}\n\
         b = {{ type = 'i32', shape = [1], role = 'output' }}\n\
         [[kernels]]\nsignature = 'f(int* b)'\nlaunch = {{ grid = [1], block = [1] }}"
    );
    let mut files = files_of("kernel");
    files.insert("exercise.toml".into(), definition.into());
    files.insert(name.split('#').next().unwrap().into(), bytes.into());
    let workload = read("lesson", "test", &files).and_then(|content| Workload::new(content.exercise()));
    let buffer = workload.map_err(|problem| problem.to_string())?.plan.cases.remove(0).buffers.remove(0);
    Ok(buffer.initial_bytes().as_chunks().0.iter().map(|&word| buffer.scalar.decode(word)).collect())
}

#[test]
fn a_table_loads_as_people_save_it() {
    for text in [
        "1.5,-2\n3,1234.25\n",
        "x,y\r\n1.5,-2\r\n3,1234.25",
        "1.5,-2\r3,1234.25\r",
        "\u{feff}x;y\n1,5;-2\n3;1234,25\n",
        "sep=;\nx;y\n1,5;-2\n3;1.234,25\n",
        "x\ty\n1,5\t−2\n3\t1\u{a0}234,25\n",
        "Results,2025,\n,,\nx,y,\n1.5,-2,\n,,\n\n3,\"1,234.25\",\n,,\n",
        "Results of the run\n\nx,y\n\"1,5\",-2\n3,\"1234,25\"\n",
        "# x y\n1.5e+00   -2.0e+00\n 3.0e+00 1.23425e+03\n",
        ";x;y\n;1.5; -2\n;+3;1234.25\n",
    ] {
        assert_eq!(fill("f32", &[2, 2], "a.csv", text), Ok(vec![1.5, -2.0, 3.0, 1234.25]), "{text}");
    }
}

#[test]
fn a_column_is_picked_by_its_heading_or_number() {
    let table = "Day;Temp °C;Rain\nMon;1,5;7\nTue;2;8\n";
    let windows_1252: Vec<u8> = table.chars().map(|each| each as u8).collect();
    for bytes in [table.into(), utf16(table), windows_1252, "Temp °C\n1,5\n2\n".into()] {
        assert_eq!(fill("f32", &[2], "a.csv#temp °c", bytes), Ok(vec![1.5, 2.0]));
    }
    assert_eq!(fill("f32", &[2, 2], "a.csv#3#2", table), Ok(vec![7.0, 1.5, 8.0, 2.0]));
    assert_eq!(fill("f32", &[2], "a.csv#x", "x\n1,5\n2,5\n"), Ok(vec![1.5, 2.5]));
}

#[test]
fn a_first_row_with_an_empty_cell_is_no_title() {
    for top in ["", "day,rain,note\n", "Results,2025,\nday,rain,note\n"] {
        let text = format!("{top}Mon,7,\nTue,8,wet\nWed,9,wet\n");
        assert_eq!(fill("f32", &[3], "a.csv#2", text), Ok(vec![7.0, 8.0, 9.0]), "{top}");
    }
    assert_eq!(fill("f32", &[2], "a.csv#2", "Year,2025\n1,7,3\n2,8,4\n"), Ok(vec![7.0, 8.0]));
}

#[test]
fn a_heading_picks_its_own_column_or_is_refused() {
    for (name, text) in [
        ("a.csv#rain", "Rain\nday,rain\n1,7\n2,8\n"),
        ("a.csv#rain", "Rain,\nday,rain\n,mm\n1,7\n2,8\n"),
        ("a.csv#rain", "# Rain in Oslo\n# day rain\n1 7\n2 8\n"),
        ("a.csv#2021", "city,2020,2021\nOslo,1,7\nBern,2,8\n"),
        ("a.csv#T", "t,T\n1,7\n2,8\n"),
    ] {
        assert_eq!(fill("f32", &[2], name, text), Ok(vec![7.0, 8.0]), "{text}");
    }
    for (text, expected) in [
        ("x,x\n1,7\n2,8\n", "a.csv:1: `x` stands above more than one column"),
        ("x y\n0 7 1\n1 8 2\n", "a.csv:2: the header has 2 cells, and this row 3"),
        ("day,x\n1,7,5\n2,8,5\n", "a.csv:2: the header has 2 cells, and this row 3"),
        ("max temp x y\n1 7 3\n2 8 4\n", "a.csv:2: the header has 4 cells, and this row 3"),
    ] {
        let problem = fill("f32", &[2], "a.csv#x", text).unwrap_err();
        assert!(problem.starts_with(expected), "{problem}");
    }
}

#[test]
fn a_bad_table_is_named_at_its_line() {
    for (name, text, expected) in [
        ("a.csv", "x,y\n1,2\n\n\n3,n/a\n", "a.csv:5: `n/a` in column 2 is no finite number"),
        ("a.csv", "x,y\r\n1,\r\n3,4\r\n", "a.csv:2: column 2 is empty"),
        ("a.csv", "1,2\n3,NaN\n", "a.csv:2: `NaN` in column 2"),
        ("a.csv", "1;2\n3;1,234\n", "a.csv:2: in `1,234` the mark may be"),
        ("a.csv#x#y", "day,x,y\nMon,,2\nTue,3,4\n", "a.csv:2: column 2 is empty"),
        ("a.csv", "x,y\n1,2\n3,4\n5,6\n7,8\nEnd\n", "a.csv:6: `End` in column 1"),
        ("a.csv", "x,y\n", "a.csv: no row holds numbers"),
        ("a.csv", "", "a.csv: no row holds numbers"),
        ("a.csv#rian", "rain,y\n1,2\n", "a.csv: no column has the heading `rian`; did you mean `rain`?"),
        (
            "a.csv",
            "1,2\n3,4\n5,6\n",
            "exercise.toml:6: for \"only\", a.csv has the shape [3, 2], but `a` has [2, 2]",
        ),
        ("a.csv", "1,2\n3,4.5\n", "exercise.toml:6: in a.csv, element 3 is 4.5"),
    ] {
        let problem = fill("i32", &[2, 2], name, text).unwrap_err();
        assert!(problem.starts_with(expected), "{problem}");
    }
}

fn npy(kind: &str, order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': {kind}, 'fortran_order': {order}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

#[test]
fn an_array_loads_in_either_order_and_any_plain_type() {
    for bytes in [
        npy("'<f8'", "False", "(2, 3)", &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0].map(f64::to_le_bytes).concat()),
        npy("'>i2'", "False", "(6,)", &[1, 2, 3, 4, 5, 6].map(i16::to_be_bytes).concat()),
        npy("'|u1'", "True", "(2, 3)", &[1, 4, 2, 5, 3, 6]),
    ] {
        assert_eq!(fill("f32", &[2, 3], "a.npy", bytes), Ok(vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0]));
    }
}

#[test]
fn a_bad_array_is_refused_with_its_cause() {
    for (bytes, cause) in [
        (b"1,2".into(), "no .npy file"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff".into(), "no .npy file"),
        (npy("'<f4'", "False", "(2,)", &[0; 5]), "cut short"),
        (npy("'<f4'", "False", "(100000, 100000)", &[]), "at most 4194304 values"),
        (npy("'<f4'", "False", "(4294967296, 4294967296)", &[]), "a.npy: it"),
        (npy("'<c8'", "False", "(2,)", &[0; 16]), "of type `<c8`"),
        (npy(&"[".repeat(2000), "False", "(2,)", &[]), "no array of plain numbers"),
        (npy("'<f4'", "False", "(2,)", &[0.0, f32::NAN].map(f32::to_le_bytes).concat()), "element 1 is NaN"),
    ] {
        let problem = fill("f32", &[2], "a.npy", bytes).unwrap_err();
        assert!(problem.contains(cause), "{problem}");
    }
}

fn image([width, height]: [u32; 2], colour: ColorType, depth: BitDepth, data: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    encoder.write_header().unwrap().write_image_data(data).unwrap();
    bytes
}

#[test]
fn an_image_gives_levels_to_integers_and_shares_to_floats() {
    let colour = image([2, 1], ColorType::Rgba, BitDepth::Eight, &[255, 0, 0, 9, 0, 0, 255, 9]);
    assert_eq!(fill("f32", &[1, 2, 3], "a.png", &*colour), Ok(vec![1.0, 0.0, 0.0, 0.0, 0.0, 1.0]));
    assert_eq!(fill("u32", &[1, 2], "a.png#grey", &*colour), Ok(vec![76.0, 29.0]));
    let deep = image([1, 1], ColorType::Grayscale, BitDepth::Sixteen, &[1, 2]);
    assert_eq!(fill("i32", &[4], "a.png#rgba", deep), Ok(vec![258.0, 258.0, 258.0, 65_535.0]));

    let huge = image([8000, 1000], ColorType::Grayscale, BitDepth::One, &vec![0; 1_000_000]);
    assert!(fill("f32", &[1], "a.png", huge).unwrap_err().contains("at most 4194304 values"));
    assert!(fill("f32", &[1], "a.png", &colour[..45]).unwrap_err().starts_with("a.png: it is damaged"));
}

#[test]
fn a_file_with_more_channels_or_columns_says_how_to_choose() {
    let grey_as_colour = image([2, 2], ColorType::Rgb, BitDepth::Eight, &[7; 12]);
    assert!(fill("f32", &[2, 2], "a.png", grey_as_colour).unwrap_err().ends_with("as in `a.png#grey`"));
    assert!(fill("f32", &[2], "a.csv", ",rain\n0,7\n1,8\n").unwrap_err().ends_with("as in `a.csv#2`"));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_text_fills_the_buffer_or_is_refused(text in "[-0-9x,;. \t\n\"°]{0,24}", choice in "|#x|#2") {
        match fill("f32", &[2], &format!("a.csv{choice}"), text) {
            Ok(values) => prop_assert!(values.iter().all(|value| value.is_finite())),
            Err(problem) => prop_assert!(problem.contains("a.csv")),
        }
    }

    #[test]
    fn a_table_of_either_custom_gives_its_numbers(quarters: [i16; 6], is_continental: bool) {
        let values = quarters.map(|quarters| f64::from(quarters) / 4.0);
        let mut text: String = values.chunks(2).map(|row| format!("{};{}\n", row[0], row[1])).collect();
        text = if is_continental { text.replace('.', ",") } else { text.replace(';', ",") };
        prop_assert_eq!(fill("f32", &[3, 2], "a.csv", text), Ok(values.into()));
    }

    #[test]
    fn a_damaged_array_or_image_never_panics(place: prop::sample::Index, byte: u8) {
        let array = npy("'|u1'", "True", "(2, 1)", &[1, 2]);
        let picture = image([2, 1], ColorType::Grayscale, BitDepth::Eight, &[1, 2]);
        for (name, mut bytes) in [("a.npy", array), ("a.png", picture)] {
            *place.get_mut(&mut bytes) = byte;
            prop_assert!(fill("f32", &[2], name, bytes).map_or_else(|it| it.contains(name), |it| it.len() == 2));
        }
    }
}
