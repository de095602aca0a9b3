//! The programs of `tests/cuda-corpus/device`, which try the simulator itself.

use std::fs;

use warpschool_api::Report;

use super::run;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/cuda-corpus/device");

fn read(name: &str, extension: &str) -> String {
    fs::read_to_string(format!("{FOLDER}/{name}.{extension}")).unwrap()
}

fn report_of(name: &str) -> Report {
    run(&[("main.cu", &read(name, "cu"))])
}

/// Names the first line that differs, which for PTX is the instruction.
fn assert_lines(actual: &str, expected: &str) {
    actual.lines().zip(expected.lines()).for_each(|(actual, expected)| assert_eq!(actual, expected));
    assert_eq!(actual.lines().count(), expected.lines().count());
}

macro_rules! prints_what_the_gpu_printed {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            let report = report_of(stringify!($name));
            assert_eq!(report.findings, [], "{}", report.summary);
            assert_lines(&report.printed, &read(stringify!($name), "txt"));
        }
    )*};
}

prints_what_the_gpu_printed!(
    async_copy_and_grid_sync,
    cub_device_wide,
    curand_device,
    device_heap_and_classes,
    libdevice_maths,
    ptx_instructions,
    sound_patterns,
    wmma_shapes
);

#[test]
fn subtle_faults_are_found_on_their_lines_and_worded_as_recorded() {
    let mut findings = report_of("subtle_faults").findings;
    findings.sort_by_key(|finding| finding.line);

    let source = read("subtle_faults", "cu");
    let marked = (1..)
        .zip(source.lines())
        .filter_map(|(number, line)| Some((Some(number), line.split_once("// BUG: ")?.1)));
    let found = findings.iter().map(|finding| (finding.line, finding.kind.id()));
    assert_eq!(found.collect::<Vec<_>>(), marked.collect::<Vec<_>>());

    let worded = findings
        .iter()
        .map(|finding| format!("{}\n    {}\n", finding.message, finding.advice.as_ref().unwrap()));
    assert_lines(&worded.collect::<String>(), &read("subtle_faults", "txt"));
}
