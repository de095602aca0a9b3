//! `warpschool bench`

use std::fs;
use std::num::NonZero;
use std::path::PathBuf;
use std::time::Instant;

use anstream::{eprintln, println};
use anyhow::{Context, Error, Result, bail};
use warpschool_api::{GpuMeasurement, GpuTimes, Language, LessonSpeed, SpeedRow};
use warpschool_judge::{
    Benchmark, BufferPlan, CasePlan, Code, Content, Course, Exercise, Lesson, Plan, Role, Scalar, Workload,
};
use warpschool_sandbox::Sandbox;
use warpschool_sandbox::jail::Cancel;

use crate::{embedded, judging};

#[derive(clap::Args)]
pub struct Arguments {
    /// The ids of the lessons to time [default: all]
    lessons: Vec<String>,
    /// Also write each lesson's figures to LESSON/speed.toml in this folder
    #[arg(long, value_name = "FOLDER")]
    save: Option<PathBuf>,
    /// Also compare these exercises' large cases with the GPU's own copy
    #[arg(long, value_name = "IDS", value_delimiter = ',')]
    bandwidth: Vec<String>,
}

struct Bench {
    sandbox: Sandbox,
    course: Course,
    threads: usize,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let threads = std::thread::available_parallelism().map_or(1, NonZero::get);
    let bench = Bench { sandbox: embedded::sandbox()?, course: embedded::course()?, threads };
    if let Some(id) = arguments.lessons.iter().find(|id| bench.course.chapter(id).is_none()) {
        bail!("there is no lesson `{id}`");
    }
    let gpu = bench.sandbox.hardware(Language::Cuda).map(|hardware| hardware.info().name.clone());
    let gpu = gpu.inspect_err(|why| eprintln!("{why} Only the references are timed.")).ok();
    let cpu = processor_name()?;
    println!("Milliseconds. GPU: {}. CPU: {cpu}, {threads} threads.\n", gpu.as_deref().unwrap_or("none"));
    println!(
        "| Lesson | Case | One thread | All threads | Naive | Tuned | Naive, with transfers | Tuned, with transfers \
         | Tuning gains |\n|---|---|---|---|---|---|---|---|---|"
    );
    for Lesson { chapter, benchmarks, .. } in bench.course.lessons() {
        let id = &chapter.entry.id;
        if !(arguments.lessons.is_empty() || arguments.lessons.contains(id)) {
            continue;
        }
        let time = |benchmark: &Benchmark| {
            bench.time(id, benchmark, gpu.is_some()).with_context(|| format!("{id}, \"{}\"", benchmark.name))
        };
        let rows: Vec<_> = benchmarks.iter().filter_map(|it| time(it).transpose()).collect::<Result<_>>()?;
        if let (Some(folder), Some(gpu), false) = (&arguments.save, &gpu, rows.is_empty()) {
            let speed = LessonSpeed { gpu: gpu.clone(), cpu: cpu.clone(), cpu_threads: threads as u32, rows };
            fs::create_dir_all(folder.join(id))?;
            fs::write(folder.join(id).join(Lesson::SPEED_FILE), Lesson::speed_file(&speed))?;
        }
    }
    if gpu.is_some() && !arguments.bandwidth.is_empty() {
        println!("\n| Exercise | MB moved | GB/s | A copy of as much, GB/s | Share |\n|---|---|---|---|---|");
        arguments.bandwidth.iter().try_for_each(|id| bench.compare_with_copy(id))?;
    }
    Ok(())
}

fn processor_name() -> Result<String> {
    let about = fs::read_to_string("/proc/cpuinfo")?;
    let name = about.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    Ok(name.map_or("unknown", |(_, name)| name.trim()).into())
}

/// A measurement has no more.
fn three_digits(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}

fn times(measurement: GpuMeasurement) -> Result<GpuTimes> {
    match measurement {
        GpuMeasurement::Times(times) => Ok(times),
        GpuMeasurement::Problem(why) => bail!(why),
    }
}

impl Bench {
    fn content(&self, id: &str) -> Result<&Content> {
        self.course.get(id).with_context(|| format!("there is no exercise `{id}`"))
    }

    fn time_kernels(&self, content: &Content, case: &Exercise, source: &str) -> Result<GpuTimes> {
        times(judging::time_on_gpu(&self.sandbox, content, case, Language::Cuda, source, &Cancel::default())?)
    }

    /// Prints the row, and returns it where it is whole.
    fn time(&self, lesson: &str, benchmark: &Benchmark, has_gpu: bool) -> Result<Option<SpeedRow>> {
        let Benchmark { name, naive, tuned, .. } = benchmark;
        let (workload, started) = (Workload::new(&tuned.case)?, Instant::now());
        let reference = |threads| {
            workload.reference_seconds_on(threads, || started.elapsed().as_secs_f64()).map_err(Error::msg)
        };
        let mut seconds = vec![reference(1)?, reference(self.threads)?];
        if has_gpu {
            let [naive, tuned] =
                [naive, tuned].map(|it| self.time_kernels(self.content(it.case.id())?, &it.case, &it.source));
            let both = [naive?, tuned?];
            seconds.extend(both.iter().map(|times| times.kernel_seconds));
            seconds.extend(both.iter().map(|times| times.kernel_seconds + times.transfer_seconds));
        }
        let cell =
            |index: usize| seconds.get(index).map_or(String::new(), |it| three_digits(it * 1e3).to_string());
        let gain = if has_gpu { format!("{:.1}×", seconds[2] / seconds[3]) } else { String::new() };
        println!("| {lesson} | {name} | {} | {gain} |", (0..6).map(cell).collect::<Vec<_>>().join(" | "));
        let rounded: Vec<f64> = seconds.into_iter().map(three_digits).collect();
        let [one_thread, all_threads, naive, tuned, naive_with_transfers, tuned_with_transfers] = rounded[..]
        else {
            return Ok(None);
        };
        let (name, note) = (name.clone(), None);
        Ok(Some(SpeedRow {
            name,
            one_thread,
            all_threads,
            naive,
            tuned,
            naive_with_transfers,
            tuned_with_transfers,
            note,
        }))
    }

    /// Takes it that the solution moves each buffer once.
    fn compare_with_copy(&self, id: &str) -> Result<()> {
        let content = self.content(id)?;
        let case =
            content.exercise().with_large_case().with_context(|| format!("`{id}` has no large case"))?;
        let source = content.solution(Language::Cuda).with_context(|| format!("`{id}` is not in CUDA"))?;
        let plan = Workload::new(&case)?.plan;
        let elements: u64 = plan.cases[0].buffers.iter().map(|buffer| buffer.elements).sum();
        let kernel = self.time_kernels(content, &case, source)?.kernel_seconds;

        let half = |name: &str| BufferPlan {
            name: name.into(),
            scalar: Scalar::F32,
            role: Role::Scratch,
            elements: elements.div_ceil(2),
            contents: None,
        };
        let cases = vec![CasePlan { buffers: vec![half("a"), half("b")], ..CasePlan::default() }];
        let copying = Plan { script: "copy(b, a);".into(), cases, ..plan };
        let (sandbox, cancel) = (&self.sandbox, &Cancel::default());
        let ptx =
            sandbox.compile(Language::Cuda, source, cancel)?.ptx.context("the solution does not compile")?;
        let (hardware, code) =
            (sandbox.hardware(Language::Cuda).map_err(Error::msg)?, Code::compiled(Language::Cuda, ptx));
        let copy = times(sandbox.measure_on(hardware, source, &code, &copying, cancel)?)?.kernel_seconds;

        let megabytes = (elements * Scalar::BYTES) as f64 / 1e6;
        let [own_rate, copy_rate] = [kernel, copy].map(|seconds| megabytes / 1e3 / seconds);
        println!(
            "| {id} | {megabytes:.0} | {own_rate:.0} | {copy_rate:.0} | {:.0}% |",
            100.0 * copy / kernel
        );
        Ok(())
    }
}
