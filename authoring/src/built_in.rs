//! Built-in functions, as an author's exercise calls them. With the author's parameters one may run for hours or
//! fill the memory, so a server runs them in a jail too: in a copy of itself, with no student's code beside it.

use std::collections::BTreeMap;
use std::io;
use std::sync::OnceLock;

use warpschool_judge::{Arrays, Call, Fault, Inputs, call_built_in};
use warpschool_sandbox::jail::{Image, Jail, JailError, Limits};
use warpschool_sandbox::reference::blame_the_machine;
use warpschool_sandbox::runner;
use warpschool_sandbox::toolchain::Toolchain;

use crate::supplier::unavailable;

/// With this argument, a program that has called [`confine`] must call [`answer`].
pub const COMMAND: &str = "call-built-in";

/// Set once confined. The copy is made when it is first needed.
static OWN_IMAGE: OnceLock<OnceLock<Image>> = OnceLock::new();

type Request = (String, BTreeMap<String, f64>, Arrays, u32);

pub fn confine() {
    OWN_IMAGE.get_or_init(OnceLock::new);
}

pub fn answer() -> io::Result<()> {
    runner::answer(|(function, parameters, buffers, seed): Request| {
        call_built_in(&function, &Inputs { parameters, buffers, seed })
    })
}

pub(crate) fn call(toolchain: &Toolchain, call: &Call) -> Result<Arrays, Fault> {
    match OWN_IMAGE.get() {
        Some(image) => call_in_jail(toolchain, image, call).map_err(unavailable)?,
        None => call_built_in(call.function, call.inputs),
    }
    .map_err(Fault::Named)
}

fn call_in_jail(
    toolchain: &Toolchain,
    kept: &OnceLock<Image>,
    Call { function, inputs, .. }: &Call,
) -> Result<Result<Arrays, String>, JailError> {
    let image = match kept.get() {
        Some(image) => image,
        None => {
            let image = Image::new(&std::fs::read("/proc/self/exe")?)?;
            kept.get_or_init(|| image)
        }
    };
    let jail = Jail::new(toolchain, "warpschool", Limits::BUILT_IN_REFERENCE).image(image).arg(COMMAND);
    let jail = jail.env("RAYON_NUM_THREADS", "1").env("MALLOC_ARENA_MAX", "2");
    match runner::call(jail, &(function, &inputs.parameters, &inputs.buffers, inputs.seed))? {
        Ok(reply) => Ok(reply),
        Err(outcome) => {
            blame_the_machine(outcome.ending, "The reference")?;
            let ending = outcome.ending.explain(&format!("the built-in `{function}`"));
            Ok(Err(format!("{ending} These parameters or inputs do not suit it")))
        }
    }
}
