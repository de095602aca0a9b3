//! Answers to the built-in exercises, judged on the simulator.

use warpschool_api::{CaseStatus, DeviceInfo, ElementState, FindingKind, Language, Verdict};
use warpschool_judge::{CaseRun, Content, Execution, Exercise, Selection, compare, prepare, validate};

use crate::{EVERY_CASE, edited, folder, judge, judge_with, replaced, text, vector_add};

const SUM: &str = "c[i] = a[i] + b[i];";

fn vector_add_with(from: &str, to: &str) -> warpschool_api::Report {
    judge(&vector_add(), &replaced(&text(&vector_add(), "solution.wgsl"), from, to))
}

#[test]
fn the_solution_passes_with_the_counters_of_the_lesson() {
    let report = vector_add_with(SUM, SUM);
    assert_eq!(
        (report.verdict, report.summary.as_str()),
        (Verdict::Passed, "All 5 cases pass, within budget.")
    );
    let counters = &report.launches[0].counters;
    assert_eq!((counters.global_load_sectors, counters.global_store_sectors), (256, 128));
    assert_eq!(
        (report.cases[0].traffic.uploaded_bytes, report.cases[0].traffic.downloaded_bytes),
        (8192, 4096)
    );
}

#[test]
fn wrong_and_never_written_elements_are_told_apart() {
    let report =
        vector_add_with(SUM, "if (i == 5u) { c[i] = 0.5; } else if (i < 1000u) { c[i] = a[i] + b[i]; }");
    let mismatch = &report.cases[0].mismatches[0];
    assert_eq!((mismatch.first_index, mismatch.wrong, mismatch.never_written), (5, 25, 24));
    let states: Vec<_> = mismatch.map.states().collect();
    assert_eq!(
        [states[4], states[5], states[1000]],
        [ElementState::Right, ElementState::Wrong, ElementState::NeverWritten]
    );
    let expected = mismatch.expected;
    assert_eq!(
        report.cases[0].message.as_deref().unwrap(),
        format!(
            "`c[5]` is 0.5, but should be {expected}. 25 of 1024 elements are wrong, 24 of them never written."
        )
    );
}

#[test]
fn a_large_map_stays_small_and_keeps_one_wrong_element() {
    let files = edited(folder("foundations/image-invert"), "exercise.toml", "height = 37", "height = 301");
    let source = replaced(
        &text(&files, "solution.wgsl"),
        "row < params.height",
        "row < params.height && (row != 300u || column != 69u)",
    );
    let mismatch = judge(&files, &source).cases[0].mismatches[0].clone();
    assert_eq!((mismatch.first_position(), mismatch.map.cell_shape), (vec![300, 69], [4, 2]));
    assert_eq!((mismatch.map.rows, mismatch.map.columns), (76, 40));
    assert_eq!(mismatch.map.cells.match_indices('x').map(|(at, _)| at).collect::<Vec<_>>(), [75 * 40 + 34]);
}

#[test]
fn nan_and_infinity_never_pass() {
    for bits in ["0x7fc00000u", "0x7f800000u"] {
        let report = vector_add_with(SUM, &format!("c[i] = bitcast<f32>({bits} + params.n * 0u);"));
        assert!(report.cases.iter().all(|case| case.status == CaseStatus::Failed));
        assert!(!report.cases[0].mismatches[0].actual.unwrap().0.is_finite());
    }
}

#[test]
fn the_tolerance_is_as_tight_as_it_says() {
    assert_eq!(vector_add_with(SUM, "c[i] = (a[i] + b[i]) * 1.0000005;").verdict, Verdict::Passed);
    assert_eq!(vector_add_with(SUM, "c[i] = (a[i] + b[i]) * 1.000002;").verdict, Verdict::Failed);
}

#[test]
fn a_race_fails_a_case_whose_output_is_right() {
    let racy = "if (i == 1u) { c[0] = a[0] + b[0] + 0.0 * c[0]; } c[i] = a[i] + b[i];";
    let report = vector_add_with(SUM, racy);
    assert!(report.findings.iter().any(|finding| finding.kind == FindingKind::Race));
    assert!(report.cases[0].mismatches.is_empty());
    assert!(report.cases[0].message.as_ref().unwrap().starts_with("The output is right, but only by luck."));
    assert_eq!(report.verdict, Verdict::Failed);
}

#[test]
fn an_endless_loop_ends_the_run_at_its_first_case() {
    let report = vector_add_with(SUM, "for (var j = 0u; j < params.n; j *= 2u) { c[i] = a[i]; }");
    assert_eq!((report.verdict, report.findings[0].kind), (Verdict::Failed, FindingKind::EndlessLoop));
    assert!(report.cases[1..].iter().all(|case| case.status == CaseStatus::Skipped));
}

#[test]
fn a_missed_budget_names_the_line_that_wastes_most() {
    let files = folder("foundations/grid-stride");
    let source = replaced(
        &text(&files, "solution.wgsl"),
        "y[i] = max(x[i], 0.0);",
        "let far = x[i * 8u % params.n];\ny[i] = max(x[i], 0.0 * min(far * far, 1.0));",
    );
    let line = 1 + source.lines().position(|line| line.contains("let far")).unwrap();
    assert_eq!(
        judge(&files, &source).summary.rsplit_once("at most").unwrap().1,
        format!(" 4. Line {line} costs most.")
    );
}

#[test]
fn a_hidden_case_tells_nothing_of_its_data() {
    let source = replaced(
        &text(&vector_add(), "solution.wgsl"),
        SUM,
        "c[i + u32(params.n == 769u) * 123456u] = a[i] + b[i];",
    );
    let report = judge_with(&vector_add(), &source, Selection { reveal_hidden: false, ..EVERY_CASE });
    assert_eq!((report.verdict, report.cases[4].status), (Verdict::Failed, CaseStatus::Failed));
    let everything = format!("{report:?}");
    assert!(!everything.contains("123456") && !everything.contains("769"), "{everything}");
}

#[test]
fn a_kernel_that_does_not_fit_the_call_is_told_how_to() {
    for (from, to, message) in [
        (
            "fn vector_add",
            "fn main",
            "The exercise launches `vector_add`, but the code has only `main`. Declare it as `@compute @workgroup_size(…) fn vector_add`.",
        ),
        (
            "workgroup_size(256)",
            "workgroup_size(8, 8)",
            "`vector_add` declares the workgroup size (8, 8), but the exercise launches (256).",
        ),
        (
            "@group(0) @binding(1)",
            "@group(1) @binding(1)",
            "`b` is at `@group(1) @binding(1)`, where the exercise binds nothing. In group 0, from binding 0 on, it binds `a`, `b`, `c`, the uniform.",
        ),
        (
            "n: u32,",
            "spare: f32, n: u32,",
            "`params` does not match the numbers at `@binding(3)`. Declare `struct Params { n: i32 }` and `var<uniform> params: Params`.",
        ),
    ] {
        let report = vector_add_with(from, to);
        assert_eq!((report.verdict, report.summary.as_str()), (Verdict::CompileError, message));
    }
}

#[test]
fn swapped_bindings_are_named() {
    let source =
        text(&vector_add(), "solution.wgsl").replace("read> a:", "read> B:").replace("read> b:", "read> a:");
    let report = judge(&vector_add(), &source.replace("read> B:", "read> b:"));
    assert_eq!(report.verdict, Verdict::CompileError);
    assert_eq!(report.summary, "`b` is at `@binding(0)`, but the exercise binds it at `@binding(1)`.");
}

/// The checks that do not hold. The other languages need compilers, which `warpschool validate` has.
fn problems(mut files: warpschool_judge::Files) -> Vec<String> {
    files.retain(|name, _| !name.ends_with(".cu") && !name.ends_with(".cl"));
    let content = Content::load("lesson", "test", files.clone()).unwrap();
    let checks = pollster::block_on(validate(&content, async |_: &Content, _, source: &str| {
        crate::simulate(&files, source, EVERY_CASE).await
    }));
    checks.into_iter().filter_map(|check| Some(format!("{}: {}", check.name, check.problem?))).collect()
}

/// `warpschool validate` checks the whole course.
#[test]
fn a_sound_exercise_is_fit_to_publish() {
    assert_eq!(problems(vector_add()), [""; 0]);
}

#[test]
fn validation_refuses_an_exercise_that_laziness_passes() {
    let files = edited(vector_add(), "exercise.toml", "distinct = [-50, 150]", "constant = 0");
    assert!(problems(files.clone())[0].starts_with("a copy of `a` fails: It passes."));
    let files = edited(files, "exercise.toml", "distinct = [-100, 100]", "constant = 0");
    assert!(problems(files)[0].starts_with("zeros fail: It passes."));
}

#[test]
fn validation_holds_a_wrong_answer_to_its_reason() {
    let found = problems(edited(vector_add(), "wrong/no-guard.wgsl", "out-of-bounds", "budget"));
    assert!(
        found.len() == 1
            && found[0].starts_with("wrong/no-guard.wgsl fails with budget: It fails otherwise."),
        "{found:?}"
    );
}

#[test]
fn validation_holds_large_cases_to_the_limits_of_webgpu() {
    assert_eq!(
        problems(edited(vector_add(), "exercise.toml", "16_000_003", "17_000_000")),
        ["WebGPU's default limits suffice: In \"sixteen million\", a grid is longer than 65535 workgroups."]
    );
}

#[test]
fn what_is_printed_bears_its_case_and_a_hidden_case_prints_nothing() {
    let exercise = Exercise::load("test", &vector_add()).unwrap();
    let prepared = prepare(&exercise, Selection { reveal_hidden: false, ..EVERY_CASE }).unwrap();
    let mut cases = vec![CaseRun::default(); 5];
    cases[1].add_printed("Passed.\nAll pass.");
    cases[4].add_printed("a secret");
    let report = compare(
        &prepared,
        Language::Cuda,
        &Execution { device: DeviceInfo::simulator(), cases, error: None },
    );
    assert_eq!(report.printed, "[one element] Passed.\n[one element] All pass.\n");
    assert_eq!(report.verdict, Verdict::Failed);
}
