use warpschool_api::{
    Counters, CpuTimes, DeviceInfo, DeviceKind, GpuTimes, KernelWork, Preset, RunCounts, SimulatedPoint,
    Traffic,
};
use warpschool_timing::{BreakEven, Origin, Sample, Scaling, Series, is_worth_timing};

/// A kernel over all pairs of `n` numbers.
fn all_pairs(n: u64, block_threads: u32) -> Option<SimulatedPoint> {
    let kernel = KernelWork {
        name: "pairs".into(),
        launches: 1,
        blocks: n / u64::from(block_threads),
        block_threads,
        counters: Counters {
            warp_instructions: n * n / 8,
            global_store_sectors: n / 8,
            ..Counters::default()
        },
        footprint: 8 * n,
        ..KernelWork::default()
    };
    let traffic = Traffic { launches: 1, uploads: 1, uploaded_bytes: 4 * n, ..Traffic::default() };
    let counts = RunCounts { kernels: vec![kernel], traffic, buffer_bytes: 8 * n };
    Some(SimulatedPoint { counts, ..SimulatedPoint::default() })
}

/// As the page goes through a sweep.
fn swept(values: &[u64], simulate: impl Fn(u64) -> Option<SimulatedPoint>) -> Scaling {
    let mut scaling = Scaling::new(values.iter().map(|&value| value as f64));
    for (index, &value) in values.iter().enumerate() {
        match scaling.is_worth_simulating(index) {
            true => scaling.points[index].simulated = simulate(value),
            false => scaling.points[index].is_extrapolated = true,
        }
    }
    scaling
}

fn origins(scaling: &Scaling, series: Series) -> Vec<Origin> {
    scaling
        .samples(Preset::Laptop)
        .iter()
        .filter(|sample| sample.series == series)
        .map(|sample| sample.origin)
        .collect()
}

#[test]
fn what_is_too_long_to_simulate_follows_the_power_of_the_last_two_points() {
    let scaling = swept(&[256, 1024, 4096, 16_384, 1 << 20], |n| all_pairs(n, 256));
    use Origin::{Extrapolated, Modelled};
    assert_eq!(
        origins(&scaling, Series::Kernels),
        [Modelled, Modelled, Modelled, Extrapolated, Extrapolated]
    );
    assert_eq!(scaling.counts(4), all_pairs(1 << 20, 256).map(|point| point.counts));
}

#[test]
fn a_size_at_which_the_code_is_wrong_has_no_time_and_none_follows_from_it() {
    let wrong_beyond_1024 =
        |n| Some(SimulatedPoint { problem: (n > 1024).then(|| "Wrong.".into()), ..all_pairs(n, 256)? });
    let scaling = swept(&[256, 1024, 2048, 4096, 8192], wrong_beyond_1024);
    assert_eq!(origins(&scaling, Series::Kernels), [Origin::Modelled; 2]);
    assert_eq!(scaling.points.iter().filter(|point| point.problem().is_some()).count(), 1);
}

#[test]
fn every_block_size_is_simulated() {
    let scaling = swept(&[32, 64, 128, 256], |threads| all_pairs(8192, threads as u32));
    assert!(scaling.varies_blocks());
    assert_eq!(origins(&scaling, Series::Kernels), [Origin::Modelled; 4]);
}

#[test]
fn a_software_adapters_time_is_never_a_sample() {
    let mut scaling = Scaling::new([1.0, 2.0]);
    for (point, kind) in scaling.points.iter_mut().zip([DeviceKind::Software, DeviceKind::Gpu]) {
        point.gpu = Some(GpuTimes {
            device: DeviceInfo { kind, name: "=it, \"quoted\"".into() },
            kernel_seconds: 0.25,
            transfer_seconds: 0.5,
        });
    }
    let expected = "\"n\",series,seconds,source,device\r\n\
        2,\"GPU, kernels alone\",2.5000e-1,measured,\"'=it, \"\"quoted\"\"\"\r\n\
        2,\"GPU, with transfers\",7.5000e-1,measured,\"'=it, \"\"quoted\"\"\"\r\n";
    assert_eq!(Sample::csv(&scaling.samples(Preset::Laptop), "n"), expected);
}

/// The CPU takes `n` seconds on one thread and half that on all, and the last of it is extrapolated.
fn break_even(gpu_seconds: [f64; 3]) -> Option<BreakEven> {
    let mut scaling = Scaling::new([1.0, 10.0, 100.0]);
    for (point, kernel_seconds) in scaling.points.iter_mut().zip(gpu_seconds) {
        let one = Some(point.value).filter(|&n| n < 100.0);
        point.cpu = Some(CpuTimes {
            processor: String::new(),
            one_thread_seconds: one,
            all_threads_seconds: one.map(|one| one / 2.0),
        });
        let device = DeviceInfo { kind: DeviceKind::Gpu, name: String::new() };
        point.gpu = Some(GpuTimes { device, kernel_seconds, transfer_seconds: 0.0 });
    }
    assert_eq!(
        origins(&scaling, Series::AllThreads),
        [Origin::Measured, Origin::Measured, Origin::Extrapolated]
    );
    let samples = scaling.samples(Preset::Laptop);
    BreakEven::of(&Sample::best_known(&samples, Series::Kernels), &samples)
}

#[test]
fn the_break_even_point_is_the_last_crossing_with_the_faster_cpu() {
    for gpu in [[20.0; 3], [0.1, 20.0, 20.0]] {
        let Some(BreakEven::At { value, seconds }) = break_even(gpu) else { panic!("{gpu:?} never crosses") };
        assert!((value - 40.0).abs() < 1e-9 && (seconds - 20.0).abs() < 1e-9, "{value}, {seconds}");
    }
    assert_eq!(break_even([0.1; 3]), Some(BreakEven::Always));
    assert_eq!(break_even([0.1, 0.1, 60.0]), Some(BreakEven::Never));
}

#[test]
fn a_reference_is_timed_until_its_growth_passes_two_seconds() {
    let cubic = [(128.0, 0.025), (256.0, 0.2)];
    assert!(is_worth_timing(&[], 1e9) && is_worth_timing(&cubic, 512.0));
    assert!(!is_worth_timing(&cubic, 1024.0) && !is_worth_timing(&cubic[1..], 1024.0));
}
