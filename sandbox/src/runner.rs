//! The runner's tasks, and the way to and from them: a request on standard input and a reply on standard
//! output, both in postcard.

use std::fs::File;
use std::io::{self, Read, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::jail::{Jail, JailError, Outcome};
use crate::{cuda, execute, opencl};

/// The runner's whole program. Its first argument names the task.
pub fn main() -> io::Result<()> {
    match std::env::args().nth(1).unwrap_or_default().as_str() {
        "nvrtc" => answer(cuda::nvrtc::build_here),
        "simulate" => answer(execute::simulate_here),
        "find-hardware" => answer(execute::find_hardware_here),
        "find-opencl" => answer(opencl::platform::find_here),
        "run-on-hardware" => answer(execute::run_on_hardware_here),
        "measure-on-hardware" => answer(execute::measure_on_hardware_here),
        "build-program" => answer(crate::program::build_here),
        "find-line" => answer(crate::reference::find_line_here),
        "serve-program" => crate::program::serve_here(),
        unknown => {
            Err(io::Error::other(format!("`{unknown}` is no task. Only `warpschool` runs this program.")))
        }
    }
}

/// Sends a request to the runner in this jail. The inner error is a runner that ended with no reply.
pub fn call<Reply: DeserializeOwned>(
    jail: Jail,
    request: &impl Serialize,
) -> Result<Result<Reply, Outcome>, JailError> {
    let outcome = jail.input(postcard::to_stdvec(request).map_err(io::Error::other)?).run()?;
    if !outcome.ending.is_success() {
        return Ok(Err(outcome));
    }
    Ok(Ok(postcard::from_bytes(&outcome.stdout).map_err(io::Error::other)?))
}

/// The runner's side of [`call`].
pub fn answer<Request: DeserializeOwned, Reply: Serialize>(
    task: impl FnOnce(Request) -> Reply,
) -> io::Result<()> {
    let mut request = Vec::new();
    io::stdin().read_to_end(&mut request)?;
    // Drivers and kernels print to standard output, which must hold the reply alone.
    let mut replies = File::from(rustix::io::fcntl_dupfd_cloexec(io::stdout(), 0)?);
    rustix::stdio::dup2_stdout(io::stderr())?;
    let decoded = postcard::from_bytes(&request).map_err(io::Error::other)?;
    drop(request);
    let reply = task(decoded);
    replies.write_all(&postcard::to_stdvec(&reply).map_err(io::Error::other)?)
}
