use warpschool_api::{Language, SimulatedPoint, SweepPoint, TabCode};
use warpschool_judge::{Course, Exercise, Workload, simulate_point};

use crate::{edited, folder, replaced, text, vector_add};

const SIZES: usize = 0;
const BLOCK_SIZES: usize = 1;

fn point(sweep: usize, point: usize) -> Exercise {
    let files = edited(vector_add(), "exercise.toml", "set = { n = 524_288 }", "set = { n = 2048 }");
    Exercise::load("test", &files).unwrap().at_point(SweepPoint { sweep, point }).unwrap()
}

fn simulate(point: &Exercise, shader: &str) -> SimulatedPoint {
    pollster::block_on(simulate_point(point, TabCode::Wgsl(shader.into()))).unwrap()
}

fn solution() -> String {
    text(&vector_add(), "solution.wgsl")
}

#[test]
fn a_point_counts_its_kernels_and_transfers() {
    let SimulatedPoint { counts, problem: None, .. } = simulate(&point(SIZES, 1), &solution()) else {
        panic!("the solution fails")
    };
    let [kernel] = &counts.kernels[..] else { panic!("{counts:?}") };
    assert_eq!(
        (kernel.launches, kernel.blocks, kernel.block_threads, kernel.footprint),
        (1, 4, 256, 3 * 4096)
    );
    assert_eq!((kernel.counters.global_load_sectors, counts.traffic.uploaded_bytes), (256, 2 * 4096));
}

#[test]
fn a_shader_takes_the_swept_block_size_and_is_checked_with_it() {
    let narrow = simulate(&point(BLOCK_SIZES, 0), &solution());
    assert_eq!((narrow.problem, narrow.counts.kernels[0].blocks), (None, 64));
    assert!(narrow.shader.unwrap().contains("@workgroup_size(32)"));

    let counts_on_256 = replaced(&solution(), "let i = id.x;", "let i = group.x * 256 + id.x % 256;");
    let counts_on_256 =
        replaced(&counts_on_256, "id: vec3u", "id: vec3u, @builtin(workgroup_id) group: vec3u");
    assert_eq!(simulate(&point(BLOCK_SIZES, 3), &counts_on_256).problem, None);
    assert!(simulate(&point(BLOCK_SIZES, 0), &counts_on_256).problem.is_some());

    let too_wide = simulate(&point(BLOCK_SIZES, 4), &solution());
    assert!(too_wide.problem.is_some_and(|problem| problem.contains("256")));
    assert_eq!(too_wide.counts.kernels[0].block_threads, 512);
}

/// A chart with no time at either of them would have nothing to extrapolate from.
#[test]
fn each_built_in_shader_passes_at_the_first_two_points_of_its_sweeps() {
    let mut problems = Vec::new();
    for content in Course::load(&folder("")).unwrap().iter() {
        let Some(shader) = content.solution(Language::Wgsl) else { continue };
        for at in
            (0..content.view().sweeps.len()).flat_map(|sweep| [0, 1].map(|point| SweepPoint { sweep, point }))
        {
            let problem = simulate(&content.exercise().at_point(at).unwrap(), shader).problem;
            problems.extend(problem.map(|problem| format!("{}, {at:?}: {problem}", content.entry().id)));
        }
    }
    assert_eq!(problems, [""; 0]);
}

#[test]
fn a_reference_is_timed_even_by_a_coarse_clock() {
    const TICK: f64 = 0.002;
    let (workload, started) = (Workload::new(&point(SIZES, 0)).unwrap(), std::time::Instant::now());
    let seconds =
        workload.reference_seconds_on(1, || (started.elapsed().as_secs_f64() / TICK).floor() * TICK);
    assert!(seconds.unwrap().is_normal());
}
