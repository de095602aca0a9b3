//! An exercise's threads, CPU work, devices and links, all on virtual time.

use warpschool_api::{DeviceChoice, DeviceSetup, FindingKind, Link, PeerTraffic, Report, Setup, TraceKind};
use warpschool_judge::{BufferPlan, CasePlan, CaseRun, Plan, Role, Scalar, Value};
use warpschool_sandbox::jail::Cancel;
use warpschool_sandbox::program::execute_plan;

use crate::SANDBOX;

const SCENES: &str = include_str!("turns.cu");
const GIVEN: &str = r#"void halve(float* out, int microseconds) {
    *out /= 2;
    cpu_work("halve", 1e3 * microseconds, out, 1);
}"#;

#[derive(Clone, Copy)]
enum Scene {
    Queue,
    Directives,
    Library,
    Cores,
    Devices,
    Links,
    TwoChains,
    HostResult,
    OwnCharge,
    Deadlock,
    EarlyRead,
    PointerTwin,
    Strays,
}

fn execute(source: &str, scene: Scene, setup: Setup, seed: i64) -> Result<CaseRun, Box<Report>> {
    let out = BufferPlan {
        name: "out".into(),
        scalar: Scalar::F32,
        role: Role::Output,
        elements: if matches!(scene, Scene::Strays) { 512 } else { 1 },
        contents: None,
    };
    let parameters =
        [("scene", scene as i64), ("seed", seed)].map(|(name, value)| (name.into(), Value::Integer(value)));
    let plan = Plan {
        kernels: vec!["solve(float* out, int scene, int seed)".parse().unwrap()],
        script: String::new(),
        is_students_script: false,
        manual_transfers: false,
        instruction_budget: 1_000_000,
        given: GIVEN.into(),
        cases: vec![CasePlan { parameters: parameters.into(), buffers: vec![out], setup }],
        pictured: Vec::new(),
    };
    let executed =
        execute_plan(&SANDBOX, source, &plan, DeviceChoice::Simulator, &Cancel::default()).unwrap();
    executed.map(|(mut execution, _)| execution.cases.remove(0))
}

fn play_seeded(scene: Scene, setup: Setup, seed: i64) -> CaseRun {
    // The first test to come builds the scenes, and the others find them in the cache.
    static BUILT: std::sync::Once = std::sync::Once::new();
    BUILT.call_once(|| _ = execute(SCENES, Scene::HostResult, Setup::default(), 0));
    execute(SCENES, scene, setup, seed).unwrap()
}

fn play(scene: Scene, setup: Setup) -> CaseRun {
    let run = play_seeded(scene, setup, 0);
    assert_eq!((&run.failure, &run.findings[..]), (&None, &[][..]));
    run
}

/// The starts and ends of all work of one kind.
fn times(run: &CaseRun, kind: TraceKind) -> Vec<(u64, u64)> {
    let trace = run.program.iter().flat_map(|program| &program.trace);
    trace.filter(|event| event.kind == kind).map(|event| (event.start_ns, event.end_ns)).collect()
}

fn lengths(run: &CaseRun, kind: TraceKind) -> Vec<u64> {
    times(run, kind).into_iter().map(|(start, end)| end - start).collect()
}

fn with_devices(devices: &[(f64, u32)]) -> Setup {
    Setup {
        devices: devices.iter().map(|&(speed, node)| DeviceSetup { speed, node }).collect(),
        ..Setup::default()
    }
}

#[test]
fn real_delays_change_nothing() {
    for scene in [Scene::Queue, Scene::Directives, Scene::Library, Scene::Devices] {
        let setup = with_devices(&[(0.01, 0), (0.02, 0), (0.01, 0)]);
        let first = play(scene, setup.clone());
        for seed in 1..4 {
            assert_eq!(play_seeded(scene, setup.clone(), seed), first);
        }
    }
}

#[test]
fn a_queue_gives_each_task_to_the_thread_that_is_free_first() {
    let run = play(Scene::Queue, Setup::default());
    assert_eq!((&*run.printed, run.schedule.cpu_ns, run.schedule.overlap_ns), ("011110", 1_600_000, 800_000));
    let line = SCENES.lines().position(|line| line.contains("halve(&ignored")).map(|index| index as u32 + 1);
    let work = run.program.unwrap().trace.into_iter().find(|event| event.kind == TraceKind::CpuWork).unwrap();
    assert_eq!((&*work.name, work.file.as_deref(), work.line), ("halve", Some("solution.cu"), line));
}

#[test]
fn directives_share_out_work_and_exclude_each_other() {
    assert_eq!(play(Scene::Directives, Setup::default()).printed, "21577 1 11\n");
}

#[test]
fn the_libraries_waits_join_clocks_and_take_no_real_time() {
    assert_eq!(play(Scene::Library, Setup { cores: 3, ..Setup::default() }).printed, "1 7200.0004 3\n");
}

#[test]
fn more_threads_than_cores_gain_nothing() {
    let work = times(
        &play(Scene::Cores, Setup { cores: 2, cpu_speed: 0.5, ..Setup::default() }),
        TraceKind::CpuWork,
    );
    assert_eq!(work[7].1 - work[0].0, 8 * 200_000 / 2);
}

#[test]
fn a_slower_device_takes_longer_and_leaves_the_other_idle() {
    let run = play(Scene::Devices, with_devices(&[(0.03, 0), (0.01, 0)]));
    let [fast, slow] = lengths(&run, TraceKind::Kernel)[..] else { panic!("two kernels") };
    assert!((slow - 2200).abs_diff(3 * (fast - 2200)) <= 3, "{fast} {slow}");
    let schedule = run.schedule;
    assert_eq!(schedule.imbalance, 2.0 * slow as f64 / (fast + slow) as f64);
    assert_eq!(schedule.idle_ns, 2 * schedule.makespan_ns - fast - slow);
    assert_eq!((schedule.launching_threads, schedule.host_launches, schedule.device_waits), (2, 2, 2));
}

#[test]
fn each_link_has_its_rate_and_latency_and_cannot_be_got_round() {
    let link = |rate, latency_ns| Some(Link { rate, latency_ns });
    let setup = Setup {
        host_link: link(0.5, 1e6),
        device_link: link(0.25, 2e4),
        node_link: link(0.125, 3e5),
        ..with_devices(&[(1.0, 0), (1.0, 0), (1.0, 1)])
    };
    let run = play(Scene::Links, setup);
    assert_eq!(lengths(&run, TraceKind::Download), [1_002_000]);
    assert_eq!(lengths(&run, TraceKind::Copy), [24_000, 308_000, 308_000]);
    let copies = times(&run, TraceKind::Copy);
    assert_eq!(copies[2].0 - copies[1].0, 8000, "a message leaves while the last is on its way");
    assert_eq!(run.schedule.peers, PeerTraffic { copies: 3, bytes: 3000, node_copies: 2, node_bytes: 2000 });
    assert!(run.schedule.kernel_ns > 1_000_000, "a kernel pays for pinned memory");
    assert_eq!(run.printed, "cudaErrorPeerAccessUnsupported");
}

#[test]
fn one_queue_holds_a_kernel_behind_another_streams() {
    let turns = [None, Some(1)].map(|queues| {
        let run = play(Scene::TwoChains, Setup { queues, ..with_devices(&[(0.001, 0)]) });
        (run.schedule.makespan_ns / lengths(&run, TraceKind::Kernel)[0], run.schedule.concurrent_kernels)
    });
    assert_eq!(turns, [(2, 2), (3, 2)]);
}

#[test]
fn only_a_given_routine_makes_the_hosts_result_count() {
    let is_from_host = [0, 1].map(|seed| play_seeded(Scene::HostResult, Setup::default(), seed).is_from_host);
    assert_eq!(is_from_host, [true, false]);
    let findings = play_seeded(Scene::OwnCharge, Setup::default(), 0).findings;
    assert!(findings[0].message.starts_with("CPU work that is declared outside"), "{findings:?}");
}

#[test]
fn a_result_may_equal_a_value_of_the_hosts_by_chance() {
    assert!(!play(Scene::PointerTwin, Setup::default()).is_from_host);
    let is_from_host = [2, 3].map(|strays| play_seeded(Scene::Strays, Setup::default(), strays).is_from_host);
    assert_eq!(is_from_host, [false, true]);
}

#[test]
fn a_deadlock_is_told_at_once() {
    let findings = play_seeded(Scene::Deadlock, Setup::default(), 0).findings;
    assert!(findings[0].message.starts_with("Every host thread is waiting"), "{findings:?}");
}

#[test]
fn another_threads_wait_orders_nothing_until_it_is_over() {
    let findings = play_seeded(Scene::EarlyRead, with_devices(&[(0.001, 0)]), 0).findings;
    assert_eq!(findings.iter().map(|finding| finding.kind).collect::<Vec<_>>(), [FindingKind::Race]);
}

#[test]
fn tasks_are_unsupported_rather_than_mistimed() {
    let source = "#include <omp.h>\nvoid solve(float* out, int, int) {\n#pragma omp task\n*out = 0;\n}";
    let report = execute(source, Scene::Queue, Setup::default(), 0).unwrap_err();
    assert_eq!(report.summary, "In an exercise, this part of OpenMP (`GOMP_task`) is not supported here.");
}
