//! The wgpu device, on whichever adapter this machine has.

use warpschool_api::{DeviceKind, Language, Report, TimeSource, Verdict};
use warpschool_judge::{Course, Exercise, Files, Selection, WebGpu, compare, confirm, execute, prepare};

use crate::{EVERY_CASE, edited, folder, judge, scripts, text, vector_add};

pub fn adapter() -> Option<WebGpu> {
    pollster::block_on(WebGpu::request()).inspect_err(|why| println!("skipped: {why}")).ok()
}

fn run(gpu: &WebGpu, exercise: &Exercise, source: &str, large: bool) -> Report {
    let prepared = prepare(exercise, Selection { large, ..EVERY_CASE }).unwrap();
    compare(
        &prepared,
        Language::Wgsl,
        &pollster::block_on(execute(&prepared.plan().for_answer(source), &mut gpu.device(source))),
    )
}

fn run_files(gpu: &WebGpu, files: &Files, source: &str) -> Report {
    run(gpu, &Exercise::load("test", files).unwrap(), &text(files, source), false)
}

#[test]
fn every_solution_passes_and_says_where_its_time_came_from() {
    let Some(gpu) = adapter() else { return };
    let is_gpu = gpu.info().kind == DeviceKind::Gpu;
    for content in Course::load(&folder("")).unwrap().iter() {
        let Some(solution) = content.solution(Language::Wgsl) else { continue };
        let report = run(&gpu, content.exercise(), solution, is_gpu);
        assert!(report.passed(), "{}: {}", content.entry().id, report.summary);
        for time in report.cases.iter().filter_map(|case| case.time.as_ref()) {
            assert_eq!(time.source, if is_gpu { TimeSource::Gpu } else { TimeSource::Software });
        }
    }
}

#[test]
fn outputs_are_poisoned_and_inputs_watched() {
    let Some(gpu) = adapter() else { return };
    let report = run_files(&gpu, &vector_add(), "wrong/thread-index-only.wgsl");
    assert_eq!(report.cases[0].mismatches[0].never_written, 768);
    assert!(run_files(&gpu, &vector_add(), "wrong/sums-into-input.wgsl").cases[0].mismatches[0].is_input);
}

#[test]
fn a_script_reads_back_as_on_the_simulator() {
    let Some(gpu) = adapter() else { return };
    let files = scripts::scripted(&format!(
        "for i in 0..130 {{ add(n, a, b, c); add(n, a, b, c); }} {}",
        scripts::EVERY_STEP
    ));
    let (simulated, hardware) =
        (judge(&files, &text(&files, "solution.wgsl")), run_files(&gpu, &files, "solution.wgsl"));
    assert_eq!(hardware.cases[0].traffic, simulated.cases[0].traffic);
    let confirmed = confirm(simulated.clone(), hardware);
    assert_eq!((confirmed.verdict, confirmed.device), (Verdict::Passed, Some(gpu.info())));
    assert_eq!(confirmed.launches, simulated.launches);
}

#[test]
fn a_refused_launch_is_not_judged_and_leaves_the_device_usable() {
    let Some(gpu) = adapter() else { return };
    let report = run_files(
        &gpu,
        &edited(vector_add(), "exercise.toml", "\"ceil_div(n, block)\"", "70000"),
        "solution.wgsl",
    );
    assert_eq!(report.verdict, Verdict::NotJudged);
    assert!(report.summary.starts_with("WebGPU refused the run"), "{}", report.summary);
    assert!(run_files(&gpu, &vector_add(), "solution.wgsl").passed());
}

#[test]
fn a_lost_device_says_so() {
    let Some(gpu) = adapter() else { return };
    gpu.close();
    let report = run_files(&gpu, &vector_add(), "solution.wgsl");
    assert!(gpu.is_lost() && report.summary.starts_with("The WebGPU device was lost"), "{}", report.summary);
    assert_eq!(report.verdict, Verdict::NotJudged);
}
