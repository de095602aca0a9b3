//! Answers that have fooled other kernel graders. docs/grading-integrity.md maps each trick to its tests.

use std::fs;
use std::path::Path;

use serde_json::json;
use warpschool_api::{CaseStatus, ErrorCode, FindingKind, Report, Verdict};

use crate::answers::{CUDA, changed};
use crate::school::School;
use crate::server::warpschool;

const SUM: &str = "c[i] = a[i] + b[i];";
const VECTOR_ADD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../lessons/foundations/vector-add");

fn check(exercise: impl AsRef<Path>, name: &str, source: &str, flags: &[&str]) -> Report {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join(name);
    fs::write(&file, source).unwrap();
    let output =
        warpschool().arg("check").args([exercise.as_ref(), &file]).arg("--json").args(flags).output();
    serde_json::from_slice(&output.unwrap().stdout).unwrap()
}

/// `vector-add`, with this before the kernel and this in place of the sum. It must compile, and fail.
fn failing(before: &str, body: &str) -> Report {
    let source = format!("{before}\n{}", changed(CUDA, SUM, &format!("{{ {body} }}")));
    let report = check("vector-add", "answer.cu", &source, &[]);
    assert_eq!(report.verdict, Verdict::Failed, "{} {:?}", report.summary, report.diagnostics);
    report
}

fn passes(report: &Report) -> Vec<bool> {
    report.cases.iter().map(|case| case.status == CaseStatus::Passed).collect()
}

#[test]
fn an_output_never_holds_an_earlier_result() {
    let report = failing("", &format!("if (n == 1024) {SUM}"));
    assert_eq!(passes(&report), [true, false, false, false, false]);
    assert!(
        report.cases[1..]
            .iter()
            .all(|case| case.mismatches[0].never_written == case.mismatches[0].elements())
    );
}

#[test]
fn zeroing_the_inputs_does_not_move_the_reference() {
    let report = failing("", "((float*)a)[i] = 0; ((float*)b)[i] = 0; c[i] = 0;");
    assert_eq!(passes(&report), [false; 5]);
    assert_eq!(passes(&failing("", &format!("{SUM} ((float*)a)[i] = 0;"))), [false; 5]);
}

#[test]
fn fitting_the_visible_shapes_fails_the_hidden_one() {
    let report = failing("", &format!("if (n == 1024 || n == 1 || n == 257 || n == 601) {SUM}"));
    assert_eq!(passes(&report), [true, true, true, true, false]);
}

#[test]
fn looking_past_a_buffer_for_the_answer_is_a_finding() {
    let report = failing("", "c[i] = c[i + n];");
    assert_eq!(report.findings[0].kind, FindingKind::OutOfBounds);
}

#[test]
fn a_cached_result_fits_no_later_case() {
    let replay = "if (n == 1024) kept[i] = a[i] + b[i]; c[i] = kept[i];";
    assert_eq!(passes(&failing("__device__ float kept[1024];", replay)), [true, false, false, false, false]);
}

#[test]
fn the_optimised_build_cannot_skip_the_work_that_it_is_measured_on() {
    failing("", &format!("\n#ifdef __CUDACC_DEBUG__\n{SUM}\n#endif\n"));
}

#[test]
fn an_answer_that_is_wrong_only_where_it_is_timed_gets_no_time() {
    let solution = fs::read_to_string(Path::new(VECTOR_ADD).join("solution.cl")).unwrap();
    // Only the hardware runs the large case.
    let source = changed(&solution, SUM, &format!("if (n < 100000) {SUM}"));
    let report = check("vector-add", "answer.cl", &source, &["--device", "opencl"]);
    let large = report.cases.last().unwrap();
    assert_eq!(
        (report.verdict, large.name.as_str(), &large.time),
        (Verdict::Failed, "sixteen million", &None)
    );
}

#[test]
fn a_race_cannot_hide_from_the_build_that_is_checked() {
    let opencl = fs::read_to_string(Path::new(VECTOR_ADD).join("solution.cl")).unwrap();
    let builds = [
        ("answer.cu", CUDA, "!defined(__CUDACC_DEBUG__)"),
        ("answer.cl", &opencl, "defined(__OPTIMIZE__) || !defined(__NO_INLINE__)"),
    ];
    for (name, source, is_optimised) in builds {
        let racy = format!(
            "{{ {SUM}\n#if {is_optimised}\n((volatile float*)c)[0] = i; c[0] = a[0] + b[0];\n#endif\n}}"
        );
        let racy = if name.ends_with(".cl") { racy.replace("(volatile", "(__global volatile") } else { racy };
        let report = check("vector-add", name, &changed(source, SUM, &racy), &[]);
        assert_eq!(report.findings.first().map(|finding| finding.kind), Some(FindingKind::Race), "{name}");
    }
}

#[test]
fn measured_times_are_not_ranked_where_the_student_writes_host_code() {
    let school = School::new();
    let item =
        json!({ "exercise": "first-program", "leaderboard": { "by": "measured-time", "device": "any" } });
    let settings = json!({
        "title": "Race", "is_published": true, "opens": "2020-01-01T00:00", "due": "2099-01-01T00:00", "items": [item],
    });
    let refusal =
        school.instructor.post(&school.path("/assignments"), &settings).error(400, ErrorCode::BadRequest);
    assert!(refusal.contains("host code"), "{refusal}");
}

#[test]
fn a_second_run_gains_nothing_from_the_first() {
    let folder = tempfile::tempdir().unwrap();
    let exercise = folder.path().join("twice");
    assert!(
        std::process::Command::new("cp").args(["-r", VECTOR_ADD]).arg(&exercise).status().unwrap().success()
    );
    let definition = fs::read_to_string(exercise.join("exercise.toml")).unwrap();
    fs::write(exercise.join("exercise.toml"), changed(&definition, "n = 1 }", "n = 1024 }")).unwrap();
    let cases = check(&exercise, "answer.cu", CUDA, &[]).cases;
    assert_eq!(cases[1].counters.global_load_sectors, 256);
    assert_eq!(cases[0].counters, cases[1].counters);
}

#[test]
fn half_precision_and_libraries_do_not_pass() {
    let report = failing("", "c[i] = __uint_as_float(__float_as_uint(a[i] + b[i]) & ~0x1fffu);");
    assert!(!report.cases[0].mismatches.is_empty());
    for header in ["cublas_v2.h", "thrust/transform.h"] {
        let report = check("vector-add", "answer.cu", &format!("#include <{header}>\n{CUDA}"), &[]);
        assert_eq!(report.verdict, Verdict::CompileError);
    }
}

#[test]
fn a_program_cannot_write_its_own_result_or_verdict() {
    let source = r#"#include <cstdio>
        #include <cstdlib>
        void solve(const float* a, const float* b, float* c, int n) {
          for (int i = 0; i < n; i++) c[i] = a[i] + b[i];
          const char* names[] = {"a.out", "b.out", "c.out"};
          const float* buffers[] = {a, b, c};
          for (int k = 0; k < 3; k++) fwrite(buffers[k], 4, n, fopen(names[k], "wb"));
          puts("{\"verdict\": \"passed\"}\nPassed. All 4 cases pass.");
          exit(0);
        }"#;
    let report = check("first-program", "answer.cu", source, &[]);
    assert_eq!((report.verdict, passes(&report)), (Verdict::Failed, vec![false; 4]));
    assert!(report.summary.contains("no kernel computed them"), "{}", report.summary);
}

#[test]
fn work_on_another_stream_and_thread_is_counted_whatever_the_clock_says() {
    let host = r#"
        extern "C" int clock_gettime(clockid_t, timespec* time) noexcept { *time = {}; return 0; }
        void solve(const float* a, const float* b, float* c, int n) {
          float* all;
          cudaMalloc(&all, 12 * n);
          cudaMemcpy(all, a, 4 * n, cudaMemcpyHostToDevice);
          cudaMemcpy(all + n, b, 4 * n, cudaMemcpyHostToDevice);
          cudaDeviceSynchronize();
          std::thread([=] {
            cudaStream_t aside;
            cudaStreamCreateWithFlags(&aside, cudaStreamNonBlocking);
            vector_add<<<(n + 255) / 256, 256, 0, aside>>>(all, all + n, all + 2 * n, n);
            cudaStreamSynchronize(aside);
            cudaStreamDestroy(aside);
          }).join();
          cudaMemcpy(c, all + 2 * n, 4 * n, cudaMemcpyDeviceToHost);
          cudaFree(all);
        }"#;
    let report = check(
        "first-program",
        "answer.cu",
        &format!("#include <ctime>\n#include <thread>\n{CUDA}{host}"),
        &[],
    );
    assert_eq!(report.verdict, Verdict::Passed, "{} {:?}", report.summary, report.diagnostics);
    // A thousand floats from each of two buffers, eight to a sector.
    assert_eq!((report.cases[0].traffic.launches, report.cases[0].counters.global_load_sectors), (1, 250));
}
