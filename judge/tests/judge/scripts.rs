//! Host scripts.

use warpschool_api::{Report, Traffic, Verdict};
use warpschool_judge::Files;

use crate::{edited, folder, judge, text, vector_add, with_file};

const ADD: &str = "launch(\"vector_add\", ceil_div(n, 256), 256, [a, b, c, n]);";

/// Vector addition, with a scratch buffer `spare`.
pub fn scripted(script: &str) -> Files {
    let files = edited(vector_add(), "exercise.toml", "launch = {", "# {");
    let spare = "[buffers]\nspare = { type = \"f32\", shape = [\"n\"], role = \"scratch\" }";
    let files = edited(files, "exercise.toml", "[buffers]", spare);
    let definition = text(&files, "exercise.toml");
    let unbudgeted = definition.split("[[budgets]]").next().unwrap();
    with_file(with_file(files, "exercise.toml", unbudgeted), "host.rhai", script)
}

/// Adds by way of every kind of step. The loop's length is a value that only the device knows.
pub const EVERY_STEP: &str = r#"
    fn add(n, x, y, sum) { launch("vector_add", ceil_div(n, 256), 256, [x, y, sum, n]); }
    zero(spare);
    write(spare, 0, 3);
    while read(spare, 0) > 0.0 { write(spare, 0, read(spare, 0) - 1.0); }
    add(n, a, spare, c);
    add(n, b, c, spare);
    copy(c, spare);
"#;

fn run(script: &str) -> Report {
    judge(&scripted(script), &text(&vector_add(), "solution.wgsl"))
}

#[test]
fn a_replayed_script_takes_each_step_once() {
    let report = run(EVERY_STEP);
    assert_eq!(report.verdict, Verdict::Passed, "{}", report.summary);
    let expected = Traffic {
        launches: 2,
        uploads: 2 + 4,
        uploaded_bytes: 8192 + 16,
        downloads: 7 + 1,
        downloaded_bytes: 28 + 4096,
        ..Traffic::default()
    };
    assert_eq!(report.cases[0].traffic, expected);
}

#[test]
fn keeping_daisyworld_on_the_device_moves_a_hundredth_of_the_bytes() {
    let files = folder("daisyworld/daisyworld-step");
    let resident = "
        upload(white); upload(black);
        let now = [white, black]; let next = [next_white, next_black];
        for step in 0..steps {
            let grid = [ceil_div(width, 32), ceil_div(height, 8)];
            launch(\"daisy_step\", grid, [32, 8], [now[0], now[1], next[0], next[1], width, height, luminosity]);
            let old = now; now = next; next = old;
        }
        download(white, now[0]); download(black, now[1]);";
    let moved = |files: &Files| {
        let report = judge(files, &text(files, "solution.wgsl"));
        assert_eq!(report.verdict, Verdict::Passed, "{}", report.summary);
        report.cases[1].traffic.uploaded_bytes + report.cases[1].traffic.downloaded_bytes
    };
    assert_eq!((moved(&files), moved(&with_file(files.clone(), "host.rhai", resident))), (1_638_400, 16_384));
}

#[test]
fn with_manual_transfers_a_result_that_is_not_downloaded_is_never_written() {
    let files = scripted(&format!("upload(a); upload(b); {ADD}"));
    let files = edited(files, "exercise.toml", "version = 1", "version = 1\ntransfers = \"manual\"");
    let report = judge(&files, &text(&files, "solution.wgsl"));
    assert_eq!(report.cases[0].message.as_deref(), Some("Nothing was written to `c`."));
}

#[test]
fn a_faulty_script_is_the_fault_of_the_exercise() {
    for (script, message) in [
        ("\nlaunch(\"add\", 1, 256, []);", "on line 2: the exercise declares no kernel `add`."),
        (
            "launch(\"vector_add\", 0, 256, [a, b, c, n]);",
            "a grid is one to three whole numbers, each at least 1.",
        ),
        ("launch(\"vector_add\", 1, 256, [a, b, n, c]);", "`c` takes a buffer of `f32`."),
        ("launch(\"vector_add\", 1, 256, [a, b, c, 1.5]);", "for `n`, 1.5 is no `int`."),
        ("read(a, n);", "index 1024 lies outside a buffer of 1024 elements."),
        ("loop { try { read(a, 0); } catch {} }", "still running after 5000000 steps."),
        ("loop { zero(spare); }", "at most 20000 launches and transfers."),
        ("fn f() { f() } f();", "Stack overflow."),
        ("let x = ;", "on line 1: Unexpected ';'."),
    ] {
        let report = run(script);
        assert_eq!(report.verdict, Verdict::NotJudged);
        assert!(report.summary.ends_with(message), "{script}: {}", report.summary);
    }
}

#[test]
fn many_launches_share_one_instruction_budget() {
    let files = scripted(&format!("for i in 0..100 {{ {ADD} }}"));
    let files = edited(files, "exercise.toml", "version = 1", "version = 1\ninstruction_budget = 5000");
    let report = judge(&files, &text(&files, "solution.wgsl"));
    assert_eq!(report.findings[0].kind, warpschool_api::FindingKind::EndlessLoop);
    assert!((2..100).contains(&report.cases[0].traffic.launches));
}
