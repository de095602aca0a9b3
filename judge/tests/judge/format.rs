//! `exercise.toml`, and the inputs that follow from it.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use warpschool_judge::{Exercise, Files, Plan, Selection, prepare};

use crate::{edited, text, vector_add, with_file};

fn plan(files: &Files, selection: Selection) -> Plan {
    prepare(&Exercise::load("test", files).unwrap(), selection).unwrap().plan().clone()
}

#[test]
fn each_fault_is_named_at_its_line() {
    for (from, to, message) in [
        ("version = 1", "version = 2\nnovelty = 1", "this release reads version 1, not 2"),
        ("order = 1", "odrer = 1", "unknown field `odrer`"),
        ("reference = \"vector_add\"", "reference = \"add\"", "there is no such reference"),
        ("set = { n = 1 }", "set = { m = 1 }", "`m` is not under [parameters]"),
        ("set = { n = 1 }", "set = { n = 1.5 }", "`n` is a whole number"),
        ("name = \"one element\"", "name = \"four full blocks\"", "an earlier case has this name"),
        ("n = 16_000_003", "n = 2_000_000_000", "more than 67108864 elements"),
        ("n = 1024", "in = 3\nn = 1024", "`in` is a reserved word"),
        ("n = 1024", "barriers = 3\nn = 1024", "already names a parameter or a counter"),
        ("shape = [\"n\"]", "shape = [\"size\"]", "in `size`: nothing is named `size`"),
        ("shape = [\"n\"]", "shape = [\"n - 1\"]", "expected a whole number of at least 1, found 0"),
        (", fill = { distinct = [-100, 100] }", "", "needs a `fill`"),
        (", compare = { tolerance = 1e-6 }", "", "needs `compare"),
        ("tolerance = 1e-6", "tolerance = nan", "a tolerance lies between 0 and 1"),
        ("float* c, int n", "double* c, int n", "`double* c` must be a named `float`"),
        ("float* c, int n", "float* d, int n", "no buffer of `f32` is named `d`"),
        ("ceil_div(n, block)", "ceil_div(n, 0)", "cannot take ceil_div(1024, 0)"),
        ("ceil_div(n, block)", "loop {}", "in `loop {}`"),
        ("count = \"global_load_sectors\"", "count = \"sectors\"", "nothing is named `sectors`"),
        ("when = \"n == 1024\"", "when = \"n\"", "expected true or false"),
    ] {
        let original = text(&vector_add(), "exercise.toml");
        let line = 1 + original[..original.find(from).unwrap()].matches('\n').count();
        let error = Exercise::load("test", &edited(vector_add(), "exercise.toml", from, to)).unwrap_err();
        assert!(error.message.contains(message), "{to}: {error}");
        assert_eq!((error.file.as_str(), error.line), ("exercise.toml", Some(line)), "{error}");
    }
}

#[test]
fn a_reference_that_does_not_fit_the_buffers_says_what_it_needs() {
    let files = edited(vector_add(), "exercise.toml", "reference = \"vector_add\"", "reference = \"relu\"");
    let error = prepare(&Exercise::load("test", &files).unwrap(), Selection::default()).unwrap_err();
    assert_eq!(error.message, "for \"four full blocks\", the reference needs an input `x` of shape [1024]");
}

#[test]
fn a_file_saved_on_windows_gives_the_same_plan() {
    let mut files = vector_add();
    let saved = format!("\u{feff}{}", text(&files, "exercise.toml").replace('\n', "\r\n"));
    files.remove("exercise.toml");
    let files = with_file(files, "Exercise.TOML", &saved);
    assert_eq!(plan(&files, Selection::default()), plan(&vector_add(), Selection::default()));
}

#[test]
fn only_hidden_cases_depend_on_the_secret() {
    let [open, first, second] = [None, Some(1), Some(2)]
        .map(|secret| plan(&vector_add(), Selection { secret, ..Selection::default() }).cases);
    assert_eq!((open.len(), first.len()), (4, 5));
    assert_eq!(first[..4], open);
    assert_eq!(second[..4], open);
    assert_ne!(first[4], second[4]);
}

#[test]
fn a_plan_holds_no_expected_value_and_crosses_as_bytes() {
    let plan = plan(&vector_add(), Selection::default());
    assert!(plan.cases.iter().all(|case| case.buffers[2].name == "c" && case.buffers[2].contents.is_none()));
    assert_eq!(postcard::from_bytes::<Plan>(&postcard::to_stdvec(&plan).unwrap()).unwrap(), plan);
}

/// Stored grades can be repeated only while this holds.
#[test]
fn the_inputs_never_change() {
    let plan = plan(&vector_add(), Selection::default());
    let first = plan.cases[0].buffers[0].initial_bytes();
    let values: Vec<f32> = first.as_chunks().0[..3].iter().map(|&word| f32::from_le_bytes(word)).collect();
    assert_eq!(values, [56.700016, 86.85332, -69.28357]);
}

#[test]
fn distinct_integers_are_distinct() {
    let from = "a = { type = \"f32\", shape = [\"n\"], role = \"input\", fill = { distinct = [-100, 100] } }";
    let extra =
        "keys = { type = \"i32\", shape = [\"n\"], role = \"input\", fill = { distinct = [0, 1500] } }";
    let files = edited(vector_add(), "exercise.toml", from, &format!("{from}\n{extra}"));
    let keys = plan(&files, Selection::default()).cases[0].buffers[3].initial_bytes();
    assert_eq!(keys.as_chunks::<4>().0.iter().collect::<std::collections::BTreeSet<_>>().len(), 1024);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_file_loads_or_is_refused_at_one_of_its_lines(
        at in 500..1600_usize,
        length in 0..6_usize,
        insert in r#"[-0-9a-c"(){}\[\],.=*/ \n]{0,3}"#,
    ) {
        let mut damaged = text(&vector_add(), "exercise.toml");
        damaged.replace_range(at..at + length, &insert);
        let outcome = Exercise::load("test", &with_file(Files::new(), "exercise.toml", &damaged));
        if let Err(error) = outcome.and_then(|exercise| prepare(&exercise, Selection::default())) {
            prop_assert!(error.line.unwrap_or(1) <= damaged.lines().count() + 1);
            prop_assert!(!error.message.is_empty());
        }
    }
}
