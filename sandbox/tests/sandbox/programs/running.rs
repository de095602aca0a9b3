use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use warpschool_api::FindingKind::*;
use warpschool_api::{DeviceChoice, OccupancyLimit, Preset, Report, Setup, Severity, TraceKind, Verdict};
use warpschool_sandbox::jail::Cancel;
use warpschool_sandbox::program::{self, Event, Executable, Files, Options, Simulation, Stdin};

use super::sources;
use crate::SANDBOX;

const SCENES: &str = include_str!("scenes.cu");

static BUILT: LazyLock<Executable> = LazyLock::new(|| {
    let sources = sources(&[("scenes.cu", SCENES)]);
    program::build(&SANDBOX, &sources, DeviceChoice::Simulator, &Cancel::default(), || {}).unwrap().unwrap()
});

fn play_with(scene: &str, mut options: Options) -> Report {
    options.arguments.insert(0, scene.into());
    program::execute(&SANDBOX, &BUILT, options, &Cancel::default(), |_| {}).unwrap().report
}

fn play(scene: &str) -> Report {
    play_with(scene, Options::default())
}

fn line_with(text: &str) -> Option<u32> {
    SCENES.lines().position(|line| line.ends_with(text)).map(|index| index as u32 + 1)
}

fn marked(scene: &str) -> Option<u32> {
    line_with(&format!("// HERE {scene}"))
}

#[test]
fn each_fault_of_the_host_is_the_one_finding_on_its_line() {
    let errors = [
        (
            "dereference",
            InvalidPointer,
            "The host uses a pointer to the device memory allocated on line 26, which",
        ),
        (
            "result-on-device",
            InvalidPointer,
            "`cudaMalloc` is given a pointer to memory that the host cannot use.",
        ),
        ("wild-copy", InvalidCopy, "`cudaMemcpy` is given a pointer to memory that the host cannot use."),
        (
            "swapped",
            InvalidCopy,
            "The destination of this `cudaMemcpy` must be on the device, but it is host",
        ),
        (
            "memset",
            InvalidCopy,
            "`cudaMemset` writes 8192 bytes from byte 4 of the device memory allocated on",
        ),
        (
            "small-buffer",
            InvalidCopy,
            "`cudaMemcpy` writes 8192 bytes of a host buffer that holds only 2048.",
        ),
        ("no-blocks", InvalidLaunch, "`fill` is launched with no blocks. The kernel does not run."),
        ("wrong-free", InvalidPointer, "`cudaFree` is given the pinned host memory allocated on line 27."),
        (
            "free-managed",
            InvalidPointer,
            "`free` or `delete` is given the managed memory allocated on line 28.",
        ),
        ("delete-pinned", InvalidPointer, "`free` or `delete` is given the pinned host memory"),
        ("free-device", InvalidPointer, "`free` or `delete` is given the device memory"),
        (
            "dead-stream",
            InvalidPointer,
            "The stream given to `<<<...>>>` was never created, or has been destroyed.",
        ),
        ("stream-race", Race, ""),
        (
            "early-read",
            Race,
            "The host reads the pinned host memory allocated on line 27 while the `cudaMemcpyAsync`",
        ),
        ("early-write", Race, "The host writes the pinned host memory"),
        (
            "early-managed",
            Race,
            "The host reads the managed memory allocated on line 28 while the kernel `fill`",
        ),
        ("early-variable", Race, "The host reads `answer` while the kernel `think` launched on line"),
        (
            "wrong-device",
            InvalidPointer,
            "`fill` runs on device 1, but is given the device memory allocated on",
        ),
        (
            "double-free",
            UseAfterFree,
            "`cudaFree` is given the device memory allocated on line 26, which was already",
        ),
        (
            "copy-freed",
            UseAfterFree,
            "`cudaMemcpy` reads the device memory allocated on line 26, which was freed",
        ),
        (
            "read-freed",
            UseAfterFree,
            "The host reads the managed memory allocated on line 28, which was freed",
        ),
    ];
    let warnings = [
        ("leak", Leak, "This device memory (100 bytes) is never freed."),
        ("too-much", InvalidPointer, "`cudaMalloc` cannot have 3221225472 bytes, so it fails."),
        (
            "short-grid",
            Uninitialized,
            "`cudaMemcpy` copies 8192 bytes of the device memory allocated on line 44, but nothing has written 1024",
        ),
        ("lost-print", Race, "The program ends without waiting for this kernel"),
    ];
    for (cases, severity, verdict) in
        [(&errors[..], Severity::Error, Verdict::Failed), (&warnings, Severity::Warning, Verdict::Passed)]
    {
        for &(scene, kind, start) in cases {
            let report = play(scene);
            let [finding] = &report.findings[..] else {
                panic!("{scene}: {} {:?}", report.summary, report.findings)
            };
            let place = (finding.file.as_deref(), finding.line);
            assert_eq!(
                (finding.kind, finding.severity, place),
                (kind, severity, (Some("scenes.cu"), marked(scene))),
                "{scene}"
            );
            assert!(finding.message.starts_with(start), "{scene}: {}", finding.message);
            assert_eq!(report.verdict, verdict, "{scene}");
        }
    }
}

#[test]
fn a_crash_names_its_signal_and_line() {
    let cases = [
        ("null", "SIGSEGV", "It used a null pointer."),
        ("recursion", "SIGSEGV", "endless recursion."),
        ("divide", "SIGFPE", "of scenes.cu."),
        ("throw", "SIGABRT", "of scenes.cu."),
    ];
    for (scene, signal, end) in cases {
        let report = play(scene);
        let crash = report.program.unwrap().crash.unwrap();
        assert_eq!(
            (&*crash.signal, crash.line, &*report.printed),
            (signal, marked(scene), "start\n"),
            "{scene}"
        );
        assert!(report.summary.contains(signal) && report.summary.ends_with(end), "{}", report.summary);
    }
}

#[test]
fn a_program_that_gives_up_fails_and_is_not_blamed_for_leaks() {
    let report = play("give-up");
    assert_eq!((report.verdict, &*report.summary), (Verdict::Failed, "The program exited with code 3."));
    assert_eq!(report.findings, []);
}

#[test]
fn what_is_endless_ends_at_a_stated_limit_with_the_output_so_far() {
    let cases = [
        ("printing", 20, "limit of 1 MB of output"),
        ("allocating", 20, "ran out of memory at its limit of 2048 MB"),
        ("sleeping", 2, "limit of 2 s"),
        ("forking", 2, "limit of 2 s"),
        ("spinning", 20, "The program was stopped, and 1 fault was found."),
    ];
    for (scene, host_seconds, words) in cases {
        let simulation = Simulation { warp_instructions: 1_000_000, ..Simulation::default() };
        let report = play_with(scene, Options { host_seconds, simulation, ..Options::default() });
        assert!(
            report.verdict == Verdict::Failed && report.summary.contains(words),
            "{scene}: {}",
            report.summary
        );
        assert!(report.printed.starts_with("start\n") && !report.printed.contains("end"), "{scene}");
    }
}

#[test]
fn an_exercises_limit_counts_processor_time_and_not_sleep() {
    let options = || Options { host_seconds: 1, is_sleep_counted: false, ..Options::default() };
    assert_eq!(play_with("napping", options()).verdict, Verdict::Passed);
    let summary = play_with("busy", options()).summary;
    assert!(summary.contains("limit of 1 s"), "{summary}");
}

#[test]
fn a_run_can_be_stopped() {
    let (cancel, options) =
        (Cancel::default(), Options { arguments: vec!["sleeping".into()], ..Options::default() });
    let stop_at_output = |event: Event| _ = matches!(event, Event::Stdout(_)).then(|| cancel.cancel());
    let report = program::execute(&SANDBOX, &BUILT, options, &cancel, stop_at_output).unwrap().report;
    assert_eq!((report.verdict, &*report.summary), (Verdict::NotJudged, "The program was stopped."));
}

#[test]
fn arguments_input_and_files_go_in_and_new_files_come_out() {
    let options = Options {
        arguments: vec!["files".into(), "two words".into()],
        stdin: Stdin::Bytes(b"40".into()),
        inputs: [("data/in.txt".into(), b"2".into())].into(),
        ..Options::default()
    };
    let mut aside = Vec::new();
    let finished = program::execute(&SANDBOX, &BUILT, options, &Cancel::default(), |event| {
        if let Event::Stderr(bytes) = event {
            aside.extend_from_slice(bytes);
        }
    });
    assert_eq!(finished.unwrap().files, Files::from([("data/out.txt".into(), b"42 two words".into())]));
    assert_eq!(aside, b"aside");
}

#[test]
fn each_device_has_its_own_variables_and_peers_reach_each_other() {
    let report = play("devices");
    assert_eq!((&*report.printed, &report.findings[..]), ("start\n2 1 2\nend\n", &[][..]));
}

#[test]
fn events_tell_the_time_of_the_trace_and_every_run_tells_the_same() {
    let report = play("clocks");
    let program = report.program.as_ref().unwrap();
    let marks: Vec<_> = program.trace.iter().filter(|event| event.kind == TraceKind::Event).collect();
    assert_eq!(report.printed, format!("start\n{} 1\nend\n", marks[1].end_ns - marks[0].end_ns));
    assert_eq!((program.traffic.launches, program.traffic.uploaded_bytes), (200, 8192));
    assert_eq!(program.counters.global_store_requests, 200 * 64);
    assert_eq!(play("clocks"), report);

    let simulation = Simulation { setup: Setup::new(Preset::Laptop, 2), ..Simulation::default() };
    let on_laptop = play_with("clocks", Options { simulation, ..Options::default() });
    let occupancy =
        |report: &Report| report.launches[0].occupancy.map(|it| (it.resident_blocks, it.limited_by));
    assert_eq!(
        [&report, &on_laptop].map(occupancy),
        [8, 6].map(|blocks| Some((blocks, OccupancyLimit::Warps)))
    );
    assert!(on_laptop.time.unwrap().seconds > report.time.unwrap().seconds);
}

fn call_names() -> Vec<&'static str> {
    let table = include_str!("../../../src/program/runtime/calls.rs").split_once("const CALLS").unwrap().1;
    table.split_once("};").unwrap().0.split('"').skip(1).step_by(2).collect()
}

proptest! {
    #![proptest_config(Config { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 0, ..Config::default() })]

    /// In the scene, the words 10 to 13 become real pointers and handles.
    #[test]
    fn no_message_breaks_the_runner(
        calls in prop::collection::vec(prop::sample::select(call_names()), 30),
        words in prop::collection::vec(prop_oneof![6 => 0..14u64, 1 => Just(u64::MAX), 1 => any::<u64>()], 30 * 32),
    ) {
        let stdin = Stdin::Bytes(words.iter().flat_map(|word| word.to_le_bytes()).collect());
        let arguments = calls.into_iter().map(String::from).collect();
        let report = play_with("nonsense", Options { arguments, stdin, host_seconds: 2, ..Options::default() });
        prop_assert!(!report.summary.contains("simulator"), "{}", report.summary);
    }
}
