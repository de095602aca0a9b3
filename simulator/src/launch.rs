//! A launch: the check pass, and then the profile pass from the same memory.

use warpschool_api::{Finding, FindingKind, LaunchReport};

use crate::exec::{Build, Geometry, Grid, Log};
use crate::gpu::Program;
use crate::memory::Memory;
use crate::observe::{Budget, Checks, Concurrent, Findings, History, Work};
use crate::{Gpu, Limits, Probe, ProgramId};

/// What starting a grid counts against the budget, so that endless child launches end.
const GRID_COST: u64 = 2000;
const MAX_CHILD_REPORTS: usize = 10_000;

#[derive(Debug, Clone, Copy)]
pub struct Launch<'a> {
    pub program: ProgramId,
    /// A symbol or a plain name.
    pub kernel: &'a str,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared_bytes: u32,
    pub arguments: &'a [Argument],
    /// With none, the launch comes after all before it.
    pub turn: Option<&'a Turn>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Argument {
    /// Little-endian. An address is 8 bytes.
    Bytes(Vec<u8>),
    /// The size in bytes of an OpenCL `__local` argument.
    Shared(u32),
}

/// A vector clock: this is operation number `clock[stream]`, from 1, of its stream, and comes after
/// the first `clock[s]` operations of each other stream `s`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Turn {
    pub stream: usize,
    pub clock: Vec<u64>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Outcome {
    pub report: LaunchReport,
    pub findings: Vec<Finding>,
    pub printed: String,
    /// Why the launch ended early or never began. Its finding is the last. A stray index or a race
    /// does not end a launch.
    pub stopped_by: Option<FindingKind>,
    /// The launches that kernels made, up to 10,000.
    pub children: Vec<LaunchReport>,
}

impl Gpu {
    pub fn launch(&mut self, launch: &Launch) -> Outcome {
        let Self { limits, memory, history, programs, probe } = self;
        if probe.as_ref().is_some_and(Probe::has_seen_enough) {
            return Outcome { stopped_by: Some(FindingKind::InvalidLaunch), ..Outcome::default() };
        }
        let Program { check, profile, is_checked } = &programs[launch.program.0];
        memory.capacity = limits.memory_bytes;
        let profile = profile.as_ref().and_then(|build| Some((build, launch.grid_in(build).ok()?)));
        let check_grid = match launch.grid_in(check) {
            Ok(grid) => grid,
            Err(refusal) => return launch.refused(check, *refusal),
        };
        let name = check.module.kernels()[check_grid.kernel].name.clone();
        let concurrent = history.begin(Work::Kernel(name), launch.turn);
        let mut check_pass = Pass {
            build: check,
            limits,
            races: is_checked.then_some((history, &concurrent)),
            counts: profile.is_none(),
        };
        let Some((profile, profile_grid)) = profile else { return check_pass.run(check_grid, memory, probe) };

        memory.begin_trial();
        let mut checked = check_pass.run(check_grid, memory, probe);
        if checked.stopped_by.is_some() {
            memory.keep_trial();
            return checked;
        }
        memory.undo_trial();
        let mut profiled =
            Pass { build: profile, limits, races: None, counts: true }.run(profile_grid, memory, probe);
        // Both passes see a refused child launch; only an end is news.
        checked.findings.extend(profiled.findings.pop().filter(|_| profiled.stopped_by.is_some()));
        Outcome { findings: checked.findings, ..profiled }
    }
}

impl Launch<'_> {
    fn grid_in(&self, build: &Build) -> Result<Grid, Box<Finding>> {
        let missing = || {
            Finding::error(FindingKind::InvalidLaunch, format!("There is no kernel named `{}`.", self.kernel))
        };
        let grid = Grid {
            kernel: build.module.kernel_index(self.kernel).ok_or_else(missing)?,
            geometry: Geometry { grid: self.grid, block: self.block },
            dynamic_shared_bytes: self.dynamic_shared_bytes,
            arguments: self.arguments.to_vec(),
        };
        grid.refusal(&build.module).map_or(Ok(grid), |refusal| Err(refusal.into()))
    }

    fn refused(&self, build: &Build, refusal: Finding) -> Outcome {
        let kernel = build.module.kernel(self.kernel).map_or(self.kernel, |kernel| &kernel.name).to_owned();
        let report = LaunchReport { kernel, grid: self.grid, block: self.block, ..Default::default() };
        Outcome { report, stopped_by: Some(refusal.kind), findings: vec![refusal], ..Default::default() }
    }
}

struct Pass<'a> {
    build: &'a Build,
    limits: &'a Limits,
    /// Given for the check pass.
    races: Option<(&'a mut History, &'a Concurrent)>,
    counts: bool,
}

impl Pass<'_> {
    /// Runs a grid and then its descendants, each child's before the next child. A probe sees only the first.
    fn run(&mut self, grid: Grid, memory: &mut Memory, probe: &mut Option<Probe>) -> Outcome {
        let budget = Budget::new(self.limits.warp_instructions);
        let mut log = Log {
            findings: Findings::default(),
            printed: String::new(),
            printed_limit: self.limits.printed_bytes,
            budget,
            probe: probe.take(),
        };
        let (mut pending, mut reports, mut stop) = (vec![grid], Vec::new(), None);
        while let Some(grid) = pending.pop().filter(|_| stop.is_none()) {
            let checks = self.races.as_mut().map(|(history, concurrent)| Checks::new(history, concurrent));
            let ran = grid.run(self.build, memory, &mut log, checks, self.counts);
            *probe = log.probe.take().or(probe.take());
            log.budget.spend(GRID_COST * ran.children.len() as u64);
            pending.extend(ran.children.into_iter().rev());
            reports.extend((reports.len() <= MAX_CHILD_REPORTS).then_some(ran.report));
            stop = ran.stop;
        }
        let report = reports.remove(0);
        Outcome {
            report,
            findings: log.findings.list,
            printed: log.printed,
            stopped_by: stop.map(|stop| stop.0),
            children: reports,
        }
    }
}
