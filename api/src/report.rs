use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Counters, Diagnostic, Finding, LaunchReport, Number, ProgramReport};

/// All that is known of one run: of an answer to an exercise, or of a whole program, which has no cases.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Report {
    pub version: u32,
    pub verdict: Verdict,
    /// The verdict's reason in a sentence or two. Code stands between backticks.
    pub summary: String,
    /// Absent where nothing ran.
    pub device: Option<DeviceInfo>,
    pub diagnostics: Vec<Diagnostic>,
    /// Those of all cases, merged.
    pub findings: Vec<Finding>,
    /// A program's launches, or those of the case that `featured_case` names.
    pub launches: Vec<LaunchReport>,
    pub featured_case: Option<String>,
    /// What the student's code printed.
    pub printed: String,
    /// A whole program's time. Cases have their own.
    pub time: Option<Timing>,
    pub cases: Vec<CaseReport>,
    pub budgets: Vec<BudgetReport>,
    /// Present where a whole program ran. Of a program exercise, it tells of the featured case.
    pub program: Option<ProgramReport>,
}

impl Report {
    pub const VERSION: u32 = 1;

    pub fn new(verdict: Verdict, summary: impl Into<String>) -> Self {
        Self {
            version: Self::VERSION,
            verdict,
            summary: summary.into(),
            device: None,
            diagnostics: Vec::new(),
            findings: Vec::new(),
            launches: Vec::new(),
            featured_case: None,
            printed: String::new(),
            time: None,
            cases: Vec::new(),
            budgets: Vec::new(),
            program: None,
        }
    }

    pub fn compile_error(diagnostics: Vec<Diagnostic>) -> Self {
        Self { diagnostics, ..Self::new(Verdict::CompileError, "The code does not compile.") }
    }

    pub fn passed(&self) -> bool {
        self.verdict == Verdict::Passed
    }

    /// Every case passes, though a budget may be missed.
    pub fn has_right_output(&self) -> bool {
        !self.cases.is_empty() && self.cases.iter().all(|case| case.status == CaseStatus::Passed)
    }
}

impl Default for Report {
    fn default() -> Self {
        Self::new(Verdict::NotJudged, "")
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Passed,
    /// A wrong answer, a missed budget, an error finding or a failed program.
    Failed,
    /// The code does not compile, or lacks the kernel or the parameters that the exercise calls.
    CompileError,
    /// The fault is not the student's: a lost device, say, or a broken exercise.
    NotJudged,
}

impl Verdict {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Passed => 0,
            Self::Failed | Self::CompileError => 1,
            Self::NotJudged => 2,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum DeviceKind {
    /// The only kind that gives findings and counters.
    Simulator,
    Gpu,
    /// A CPU behind a GPU's interface, such as SwiftShader, lavapipe or PoCL.
    Software,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct DeviceInfo {
    pub kind: DeviceKind,
    /// Such as "NVIDIA H200 through CUDA".
    pub name: String,
}

impl DeviceInfo {
    pub fn simulator() -> Self {
        Self { kind: DeviceKind::Simulator, name: "Warpschool simulator".into() }
    }
}

impl fmt::Display for DeviceInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            DeviceKind::Software => write!(f, "{} (software, not a GPU)", self.name),
            DeviceKind::Simulator | DeviceKind::Gpu => f.write_str(&self.name),
        }
    }
}

/// A time, which always says where it came from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Timing {
    pub seconds: f64,
    pub source: TimeSource,
    /// The device that was measured, or the cost model's preset.
    pub device: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum TimeSource {
    /// By a GPU's own clock.
    Gpu,
    /// On a software device. It says nothing of a GPU's speed.
    Software,
    Modelled,
}

impl Timing {
    /// Such as "modelled for a laptop GPU".
    pub fn provenance(&self) -> String {
        match self.source {
            TimeSource::Gpu => format!("measured on {}", self.device),
            TimeSource::Software => format!("measured on {} (software, not a GPU)", self.device),
            TimeSource::Modelled => format!("modelled for {}", self.device),
        }
    }
}

impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}", duration_text(self.seconds), self.provenance())
    }
}

/// A time in the unit that suits it.
pub fn duration_text(seconds: f64) -> String {
    match seconds {
        1.0.. => format!("{seconds:.2} s"),
        1e-3.. => format!("{:.2} ms", seconds * 1e3),
        _ => format!("{:.1} µs", seconds * 1e6),
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum CaseStatus {
    Passed,
    Failed,
    /// Not run, since an earlier case ended the run.
    #[default]
    Skipped,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct CaseReport {
    pub name: String,
    /// Such as "n = 1000". Empty for a hidden case.
    pub parameters: String,
    /// A hidden case tells its status and nothing of its data.
    pub hidden: bool,
    pub status: CaseStatus,
    /// What the case is worth.
    pub points: u32,
    /// Why it did not pass. Code stands between backticks.
    pub message: Option<String>,
    /// The buffers that hold wrong values.
    pub mismatches: Vec<Mismatch>,
    /// Summed over the case's launches.
    pub counters: Counters,
    pub traffic: Traffic,
    /// The kernels' time.
    pub time: Option<Timing>,
}

/// What the host asked of the device.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Traffic {
    pub launches: u64,
    pub uploads: u64,
    pub uploaded_bytes: u64,
    pub downloads: u64,
    pub downloaded_bytes: u64,
    /// A simulated program's own, of any kind of CUDA memory.
    pub allocations: u64,
    /// The most device and managed memory that a simulated program held at once.
    pub peak_allocated_bytes: u64,
}

/// How one buffer differs from what it should hold.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Mismatch {
    pub buffer: String,
    /// The slowest axis comes first: rows, then columns.
    pub shape: Vec<u64>,
    /// The buffer is an input, which had to stay as it was.
    pub is_input: bool,
    /// How many elements are wrong, the never-written ones among them.
    pub wrong: u64,
    pub never_written: u64,
    /// The first wrong element, as an index into the flat buffer.
    pub first_index: u64,
    pub expected: Number,
    /// Absent where that element was never written.
    pub actual: Option<Number>,
    /// The largest error that passes.
    pub allowed_error: f64,
    pub map: ElementMap,
}

impl Mismatch {
    pub fn elements(&self) -> u64 {
        self.shape.iter().product()
    }

    /// `first_index`, axis by axis.
    pub fn first_position(&self) -> Vec<u64> {
        let mut rest = self.first_index;
        let mut position = self.shape.clone();
        for axis in position.iter_mut().rev() {
            let length = (*axis).max(1);
            (*axis, rest) = (rest % length, rest / length);
        }
        position
    }
}

/// A picture of which elements are right. A flat buffer has one row, which a viewer may wrap; the leading
/// axes of any other are stacked as rows.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ElementMap {
    pub rows: u32,
    pub columns: u32,
    /// The rows and columns of elements that one cell covers. A cell shows the worst of them.
    pub cell_shape: [u32; 2],
    /// One character for each cell, row by row: `.` right, `?` never written, `x` wrong.
    pub cells: String,
}

impl ElementMap {
    pub const MAX_CELLS: usize = 4096;

    pub fn states(&self) -> impl Iterator<Item = ElementState> {
        self.cells.chars().map(|symbol| match symbol {
            '.' => ElementState::Right,
            '?' => ElementState::NeverWritten,
            _ => ElementState::Wrong,
        })
    }
}

/// In order from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ElementState {
    Right,
    NeverWritten,
    Wrong,
}

impl ElementState {
    pub fn symbol(self) -> char {
        match self {
            Self::Right => '.',
            Self::NeverWritten => '?',
            Self::Wrong => 'x',
        }
    }
}

/// A limit on a counter, or on a ratio of counters, and how the answer fared.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct BudgetReport {
    /// Such as "Sectors per load request".
    pub name: String,
    /// The case that came closest to the limit, or went furthest past it.
    pub case: String,
    pub value: f64,
    pub at_least: Option<f64>,
    pub at_most: Option<f64>,
    pub met: bool,
    /// For a missed budget, the line that costs most.
    pub line: Option<u32>,
    /// The figures in a sentence. Code stands between backticks.
    pub message: String,
    pub advice: Option<String>,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mismatch(actual: f64) -> Mismatch {
        Mismatch {
            buffer: "c".into(),
            shape: vec![3, 5],
            is_input: false,
            wrong: 1,
            never_written: 0,
            first_index: 7,
            expected: Number(1.5),
            actual: Some(Number(actual)),
            allowed_error: 1e-6,
            map: ElementMap { rows: 1, columns: 3, cell_shape: [1, 1], cells: ".x?".into() },
        }
    }

    #[test]
    fn any_value_survives_json_and_postcard() {
        for actual in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.1, 3.0] {
            let case = CaseReport { mismatches: vec![mismatch(actual)], ..CaseReport::default() };
            let report = Report { cases: vec![case], ..Report::new(Verdict::Failed, "Wrong.") };
            let json = serde_json::to_string(&report).unwrap();
            assert_eq!(serde_json::from_str::<Report>(&json).unwrap(), report);
            let bytes = postcard::to_stdvec(&report).unwrap();
            assert_eq!(postcard::from_bytes::<Report>(&bytes).unwrap(), report);
        }
    }

    #[test]
    fn a_flat_index_splits_into_row_and_column() {
        assert_eq!(mismatch(0.0).first_position(), [1, 2]);
    }

    #[test]
    fn a_software_time_says_so() {
        let time = Timing { seconds: 0.0025, source: TimeSource::Software, device: "llvmpipe".into() };
        assert_eq!(time.to_string(), "2.50 ms, measured on llvmpipe (software, not a GPU)");
    }
}
