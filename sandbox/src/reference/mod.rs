//! An author's CPU reference, in C or C++. It is built in one jail, and each call runs in another, which holds
//! nothing of a student's.

mod build;

use std::io::{self, Read, Seek};

use serde_bytes::ByteBuf;

pub use self::build::Sources;
use crate::jail::{Ending, Image, Jail, JailError, Limit, Limits, Outcome, memory_file};
use crate::program::runtime::lines::Lines;
use crate::{Sandbox, runner};

/// A call's processor time. The harness keeps to it by itself, so that it can tell where it was.
const CPU_SECONDS: u64 = 5;
/// The words of the harness's `ending`: a signal, an argument, an offset and the frames.
const ENDING_WORDS: usize = 35;

pub struct Reference {
    executable: ByteBuf,
    sandbox: Sandbox,
}

pub struct Argument {
    pub bytes: Vec<u8>,
    pub is_result: bool,
}

/// The end of each argument beyond which any access is caught. It cannot be both, since pages are long.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Guard {
    End,
    Start,
}

pub struct Returned {
    /// What the function returned, or zero.
    pub figure: f64,
    /// Each argument afterwards. It is empty for one that is no result.
    pub arguments: Vec<Vec<u8>>,
}

#[derive(Default)]
pub struct Crash {
    /// A sentence about the subject that was given, with the last that the function printed.
    pub message: String,
    /// The argument that was overrun, and the offset in bytes.
    pub stray: Option<(usize, i64)>,
    pub file: Option<String>,
    pub line: Option<u32>,
}

impl Reference {
    /// `function` is its number in [`Sources::calls`], and `subject` its name in a message.
    pub fn call(
        &self,
        function: usize,
        subject: &str,
        arguments: Vec<Argument>,
        guard: Guard,
    ) -> Result<Result<Returned, Crash>, JailError> {
        let heading =
            [function as u64, CPU_SECONDS, u64::from(guard == Guard::Start), arguments.len() as u64];
        let (mut request, count) = (heading.map(u64::to_le_bytes).concat(), arguments.len());
        for Argument { bytes, is_result } in arguments {
            request.extend([u64::from(is_result), bytes.len() as u64].map(u64::to_le_bytes).concat());
            request.extend(bytes);
        }
        let (mut file, mut reply) = (memory_file(&[])?, Vec::new());
        let jail = Jail::new(self.sandbox.toolchain(), "reference", Limits::REFERENCE);
        let outcome = jail
            .image(&Image::new(&self.executable)?)
            .input(request)
            .descriptor(3, file.try_clone()?)
            .run()?;
        blame_the_machine(outcome.ending, "The reference")?;
        file.rewind()?;
        file.read_to_end(&mut reply)?;

        let mut rest = &reply[..];
        let ending: Vec<u64> = (0..ENDING_WORDS).map_while(|_| word(&mut rest)).collect();
        let crash =
            |what: String| Crash { message: what + last_words(&outcome).as_str(), ..Crash::default() };
        Ok(match ending[..] {
            [signal @ (1..), argument, offset, ref frames @ ..] => {
                let what = match signal as i32 {
                    libc::SIGPROF => {
                        let limit = Ending::Limit(Limit::CpuTime { seconds: CPU_SECONDS });
                        limit.explain(subject) + " Look for a loop that never ends, or make the case smaller."
                    }
                    signal => Ending::Signalled(signal).explain(subject),
                };
                let stray = (argument < count as u64).then_some((argument as usize, offset as i64));
                let jail = self.sandbox.runner("find-line", Limits::KERNEL_COMPILER);
                let (file, line) = runner::call(jail, &(&self.executable, frames))?.unwrap_or_default();
                Err(Crash { stray, file, line, ..crash(what) })
            }
            _ => returned(rest, count).ok_or_else(|| crash(outcome.ending.explain(subject))),
        })
    }
}

fn word(bytes: &mut &[u8]) -> Option<u64> {
    let (word, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    Some(u64::from_le_bytes(*word))
}

fn returned(mut reply: &[u8], count: usize) -> Option<Returned> {
    let figure = f64::from_bits(word(&mut reply)?);
    let argument = |_| {
        let length = word(&mut reply)? as usize;
        reply.split_off(..length).map(<[u8]>::to_vec)
    };
    Some(Returned { figure, arguments: (0..count).map(argument).collect::<Option<_>>()? })
}

fn last_words(outcome: &Outcome) -> String {
    const KEPT_BYTES: usize = 300;
    let printed = if outcome.stderr.is_empty() { &outcome.stdout } else { &outcome.stderr };
    let end = String::from_utf8_lossy(&printed[printed.len().saturating_sub(KEPT_BYTES)..]);
    let words: Vec<_> = end.split_whitespace().collect();
    if words.is_empty() { String::new() } else { format!(" It last printed: {}", words.join(" ")) }
}

/// These endings say nothing of the author's code.
pub fn blame_the_machine(ending: Ending, subject: &str) -> Result<(), JailError> {
    match ending {
        Ending::Cancelled => Err(io::Error::other(ending.explain(subject)).into()),
        Ending::Limit(Limit::WallTime { .. }) => {
            Err(io::Error::other(ending.explain(subject) + " It sleeps, or the server is overloaded.").into())
        }
        _ => Ok(()),
    }
}

/// The runner's side of finding a crash's line: an author decides what the executable holds.
pub(crate) fn find_line_here((executable, frames): (ByteBuf, Vec<u64>)) -> (Option<String>, Option<u32>) {
    let site = Lines::of_image(&executable).site(&frames);
    (site.file, site.line)
}
