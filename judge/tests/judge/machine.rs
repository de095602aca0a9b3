//! A program exercise's `[machine]`, its given code, and the budgets on its timeline.

use warpschool_api::{DeviceSetup, Link, Preset, Setup};
use warpschool_judge::{Content, Exercise, ExerciseError, Files, Selection, prepare};

use crate::{edited, folder, text, vector_add, with_file};

fn with_table(files: Files, table: &str) -> Files {
    let definition = format!("{}\n{table}", text(&files, "exercise.toml"));
    with_file(files, "exercise.toml", &definition)
}

fn program(table: &str) -> Result<Exercise, ExerciseError> {
    Exercise::load("test", &with_table(folder("host-code/first-program"), table))
}

#[test]
fn each_case_has_the_machine_that_its_parameters_give() {
    let table = r#"[machine]
        preset = "laptop"
        devices = [{}, { speed = "1.0 / n", node = 1 }]
        cores = 2
        node_link = { gigabytes_per_second = 2, latency_microseconds = "n" }"#;
    let prepared = prepare(&program(table).unwrap(), Selection::default()).unwrap();
    for (case, n) in prepared.plan().cases.iter().zip([1000.0, 1.0, 4099.0]) {
        let expected = Setup {
            devices: vec![DeviceSetup { speed: 1.0, node: 0 }, DeviceSetup { speed: 1.0 / n, node: 1 }],
            cores: 2,
            node_link: Some(Link { rate: 2.0, latency_ns: 1e3 * n }),
            ..Setup::new(Preset::Laptop, 2)
        };
        assert_eq!(case.setup, expected);
    }
}

#[test]
fn a_machine_that_cannot_be_is_refused() {
    for (keys, message) in [
        ("devices = []", "a machine has 1 to 8 devices"),
        ("devices = [{ speed = \"n - 1\" }]", "and is 0"),
        ("cores = 1.5", "expected a whole number, found 1.5"),
        ("queues = 0", "between 1 and 128"),
        ("host_link = { gigabytes_per_second = 1, latency_microseconds = -1 }", "and is -1"),
    ] {
        let error = program(&format!("[machine]\n{keys}")).unwrap_err();
        assert!(error.message.contains(message) && error.line.is_some(), "{keys}: {error}");
    }
    for files in [with_table(vector_add(), "[machine]"), with_file(vector_add(), "given.cpp", "")] {
        assert!(Exercise::load("test", &files).unwrap_err().message.starts_with("only a program exercise"));
    }
}

#[test]
fn a_parameter_may_have_the_name_of_a_timelines_count() {
    let files = edited(vector_add(), "exercise.toml", "n = 1024", "imbalance = 2\nn = 1024");
    assert!(Exercise::load("test", &files).is_ok());
}

#[test]
fn the_given_code_is_shown_as_text() {
    let files = with_file(folder("host-code/first-program"), "given.cpp", "/*\n```\n<b> */\n");
    let content = Content::load("lesson", "test", files).unwrap();
    assert!(content.view().statement_html.contains("<code>/*\n```\n&lt;b&gt; */\n</code>"));
}
