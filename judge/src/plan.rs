//! What *execute* is given and what it gives back. Both cross the jail's wall, so they are plain data, and
//! neither holds an expected value.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use warpschool_api::{
    BufferCounters, DeviceInfo, Finding, LaunchReport, ProgramReport, Schedule, Setup, Traffic,
};

use crate::{DeviceError, Scalar, Signature, Totals, Value};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub kernels: Vec<Signature>,
    /// The host script, run once for each case.
    pub script: String,
    /// The script comes from the answer, by [`Plan::for_answer`], and its errors are the student's.
    pub is_students_script: bool,
    /// The script, not the judge, moves inputs to the device and results back.
    pub manual_transfers: bool,
    /// The warp instructions that a simulator grants each case.
    pub instruction_budget: u64,
    /// C++ routines that are linked with a program.
    pub given: String,
    pub cases: Vec<CasePlan>,
    /// The buffers that pictures show, by their index.
    pub pictured: Vec<usize>,
}

impl Plan {
    pub const SCRIPT_OPENING: &str = "/* HOST SCRIPT";

    /// The plan to execute for this source. Empty lines before its script keep the source's line numbers.
    pub fn for_answer(&self, source: &str) -> Cow<'_, Self> {
        if !self.is_students_script {
            return Cow::Borrowed(self);
        }
        let opening = source.to_ascii_uppercase().find(Self::SCRIPT_OPENING);
        let script = opening.and_then(|start| {
            let (script, _) = source[start + Self::SCRIPT_OPENING.len()..].split_once("*/")?;
            Some(format!("{} {script}", "\n".repeat(source[..start].matches('\n').count())))
        });
        Cow::Owned(Self { script: script.unwrap_or_default(), ..self.clone() })
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CasePlan {
    pub parameters: BTreeMap<String, Value>,
    pub buffers: Vec<BufferPlan>,
    /// What a program is timed on.
    pub setup: Setup,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BufferPlan {
    pub name: String,
    pub scalar: Scalar,
    pub role: Role,
    /// Never zero.
    pub elements: u64,
    /// Absent for a buffer that is not generated.
    pub contents: Option<ByteBuf>,
}

impl BufferPlan {
    /// Fills what is unset. As an `f32` it is a signalling NaN, so any arithmetic on it changes its bits.
    pub const POISON: u32 = 0x7fa5_a5a5;

    pub fn bytes(&self) -> u64 {
        self.elements * Scalar::BYTES
    }

    pub fn without_contents(&self) -> Self {
        Self { name: self.name.clone(), contents: None, ..*self }
    }

    pub fn poison(&self) -> Vec<u8> {
        Self::POISON.to_le_bytes().repeat(self.elements as usize)
    }

    /// The contents. Where there are none, an accumulator holds zeros and any other buffer poison.
    pub fn initial_bytes(&self) -> Vec<u8> {
        match &self.contents {
            Some(contents) => contents.to_vec(),
            None if self.role == Role::Accumulator => vec![0; self.bytes() as usize],
            None => self.poison(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "lessons", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// Generated, and must stay as it is.
    Input,
    /// Starts unset, and is compared.
    Output,
    /// Starts at zero, and is compared.
    Accumulator,
    /// Generated, and is compared.
    InPlace,
    /// Starts unset, and may end as anything.
    Scratch,
}

impl Role {
    pub fn is_generated(self) -> bool {
        matches!(self, Self::Input | Self::InPlace)
    }

    pub fn is_result(self) -> bool {
        matches!(self, Self::Output | Self::Accumulator | Self::InPlace)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Execution {
    pub device: DeviceInfo,
    /// In the plan's order. The list is shorter than the plan's where something ended the run.
    pub cases: Vec<CaseRun>,
    /// What kept the next case from running to its end.
    pub error: Option<DeviceError>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CaseRun {
    /// Each buffer as the case left it, in the plan's order. A scratch buffer's is empty, and a case that
    /// was stopped has none.
    pub buffers: Vec<ByteBuf>,
    /// The pictured buffers that `buffers` lacks, as they were on the device.
    pub pictured: BTreeMap<usize, ByteBuf>,
    pub findings: Vec<Finding>,
    /// The first [`CaseRun::LISTED_LAUNCHES`].
    pub launches: Vec<LaunchReport>,
    pub totals: Totals,
    pub kernels: BTreeMap<String, Totals>,
    pub traffic: Traffic,
    pub printed: String,
    /// The kernels' time by the device's own clock.
    pub seconds: Option<f64>,
    /// Why the case fails whatever its buffers hold, where no finding says so.
    pub failure: Option<String>,
    /// A program's results hold values that none of its kernels made.
    pub is_from_host: bool,
    /// How a program ended, with the start of its trace.
    pub program: Option<ProgramReport>,
    /// Of the whole of its trace.
    pub schedule: Schedule,
}

impl CaseRun {
    pub const LISTED_LAUNCHES: usize = 32;
    pub const PRINTED_BYTES: usize = 16 * 1024;

    /// `parameters` has the buffers' counters under the names in the kernel's signature.
    pub fn add_launch(&mut self, launch: LaunchReport, parameters: &[BufferCounters]) {
        self.traffic.launches += 1;
        self.totals.add(&launch, parameters);
        self.kernels.entry(launch.kernel.clone()).or_default().add(&launch, parameters);
        if self.launches.len() < Self::LISTED_LAUNCHES {
            self.launches.push(launch);
        }
    }

    /// Keeps the first [`CaseRun::PRINTED_BYTES`], and says so where more follow.
    pub fn add_printed(&mut self, text: &str) {
        let Some(room) = Self::PRINTED_BYTES.checked_sub(self.printed.len()) else { return };
        self.printed.push_str(&text[..text.floor_char_boundary(room)]);
        if text.len() > room {
            self.printed.push_str("\n[The rest of this case's output is left out.]\n");
        }
    }
}
