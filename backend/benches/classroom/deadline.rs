use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::class::{Class, at_once, confirm};
use crate::gradebook;
use crate::load::scattered;
use crate::measure::{Site, heading, percentile, row, time_text, timed};

#[derive(clap::Args)]
pub struct Settings {
    #[arg(long, default_value_t = 300)]
    students: usize,
    /// The span within which they submit
    #[arg(long, default_value_t = 300)]
    seconds: usize,
    /// Answers from each student within that span
    #[arg(long, default_value_t = 1)]
    each: usize,
    /// Answers that the students then send as fast as they can
    #[arg(long, default_value_t = 3000)]
    burst: usize,
    /// Students in the gradebook of 50 exercises
    #[arg(long, default_value_t = 1000)]
    gradebook: usize,
}

/// In seconds from the start of the request.
struct Waits {
    receipt: f64,
    verdict: f64,
}

pub fn run(settings: &Settings) -> Result<()> {
    ensure!(settings.students > 0, "a class needs a student");
    let class = Class::new(Site::new()?, settings.students)?;
    let idle = class.site.memory("VmRSS");
    let alone = class.judge_alone()?;
    let memory = || {
        let baseline = format!("Before the first answer: {idle}");
        row("The server's peak memory", &class.site.memory("VmHWM"), "300 MB", &baseline);
    };

    let (answers, seconds) = (settings.students * settings.each, settings.seconds);
    heading(&format!("{} students submit {answers} answers within {seconds} s", settings.students));
    let (waits, bare) = class.beside_baseline(|| class.deadline(settings))?;
    let (receipts, verdicts): (Vec<_>, Vec<_>) =
        waits.iter().map(|waits| (waits.receipt, waits.verdict)).unzip();
    for (name, percent, goal) in [("median", 50, ""), ("p99", 99, "200 ms")] {
        let baseline =
            format!("`/healthz` and a bare synced write, meanwhile: {}", percentile(&bare, percent));
        row(&format!("Receipt, {name}"), &percentile(&receipts, percent), goal, &baseline);
    }
    for (name, percent, goal) in [("median", 50, ""), ("p95", 95, "10 s")] {
        let baseline = format!("`warpschool check` alone: {}", percentile(&alone, percent));
        row(&format!("Verdict, {name}"), &percentile(&verdicts, percent), goal, &baseline);
    }
    memory();

    if settings.burst > 0 {
        heading(&format!("A burst of {} answers", settings.burst));
        let (ends, bare) = class.beside_baseline(|| class.burst(answers, settings.burst))?;
        let (accepted, graded): (Vec<_>, Vec<_>) = ends.iter().map(|end| (end.receipt, end.verdict)).unzip();
        let serially =
            |each: &[f64]| time_text(each.iter().sum::<f64>() / each.len() as f64 * ends.len() as f64);
        let baseline = format!("As many of `/healthz` and a bare synced write, in turn: {}", serially(&bare));
        row(&format!("{} accepted, after", ends.len()), &percentile(&accepted, 100), "All", &baseline);
        let baseline = format!("As many of `warpschool check`, in turn: {}", serially(&alone));
        row(&format!("{} graded, after", ends.len()), &percentile(&graded, 100), "All", &baseline);
        memory();
    }
    drop(class);
    gradebook::run(settings.gradebook)
}

impl Class {
    /// Meanwhile, ten times a second, times the least that a receipt could cost.
    fn beside_baseline<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<(T, Vec<f64>)> {
        let is_done = AtomicBool::new(false);
        let probe = || -> Result<Vec<f64>> {
            let mut times = Vec::new();
            while times.is_empty() || !is_done.load(Ordering::Relaxed) {
                let ((_, written), seconds) =
                    timed(|| (self.site.school.server.get("/healthz"), self.site.bare_write(&[1; 1000])));
                written?;
                times.push(seconds);
                thread::sleep(Duration::from_millis(100));
            }
            Ok(times)
        };
        thread::scope(|scope| {
            let probe = scope.spawn(probe);
            let result = work();
            is_done.store(true, Ordering::Relaxed);
            Ok((result?, probe.join().expect("the probe does not panic")?))
        })
    }

    /// Each answer comes at its own moment, whether or not earlier ones have been graded.
    fn deadline(&self, settings: &Settings) -> Result<Vec<Waits>> {
        let address = &self.site.school.server.address;
        at_once(settings.students * settings.each, |number| {
            let (student, answer) = (&self.students[number % self.students.len()], self.answer(number));
            thread::sleep(Duration::from_millis(
                scattered((number, "moment"), 1000 * settings.seconds + 1) as u64
            ));
            let start = Instant::now();
            let receipt = student.submit(address, &answer)?;
            let until_receipt = start.elapsed().as_secs_f64();
            confirm(number, student.verdict(address, &receipt)?)?;
            Ok(Waits { receipt: until_receipt, verdict: start.elapsed().as_secs_f64() })
        })
    }

    /// The waits count from the start of the burst.
    fn burst(&self, first: usize, answers: usize) -> Result<Vec<Waits>> {
        let (address, start) = (&self.site.school.server.address, Instant::now());
        let waits = at_once(self.students.len(), |who| {
            let student = &self.students[who];
            let send = |number| {
                Ok((number, student.submit(address, &self.answer(number))?, start.elapsed().as_secs_f64()))
            };
            let sent = (first + who..first + answers)
                .step_by(self.students.len())
                .map(send)
                .collect::<Result<Vec<_>>>()?;
            let wait = |(number, receipt, accepted)| {
                confirm(number, student.verdict(address, &receipt)?)?;
                Ok(Waits { receipt: accepted, verdict: start.elapsed().as_secs_f64() })
            };
            sent.into_iter().map(wait).collect::<Result<Vec<_>>>()
        })?;
        Ok(waits.into_iter().flatten().collect())
    }
}
