//! Asks ptxas what it gives each kernel. Occupancy follows from that.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::jail::{Cancel, Jail, JailError, Limits, SCRATCH};
use crate::{SOURCE_DIR, Sandbox};

pub const FLAGS: [&str; 2] = ["-arch=sm_80", "-v"];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resources {
    pub registers: u32,
    pub shared_bytes: u32,
    pub local_bytes: u32,
}

/// By symbol. What ptxas refuses has none, and is left to the simulator to explain.
pub fn count_registers(
    sandbox: &Sandbox,
    ptx: &str,
    cancel: &Cancel,
) -> Result<BTreeMap<String, u32>, JailError> {
    let (toolchain, path) = (sandbox.toolchain(), format!("{SOURCE_DIR}/kernel.ptx"));
    let jail = Jail::new(toolchain, toolchain.program("ptxas")?, Limits::KERNEL_COMPILER).with_toolchain();
    let jail = jail.cancelled_by(cancel).file(&path, ptx).args(FLAGS);
    let outcome = jail.args([path, "-o".into(), format!("{SCRATCH}/kernel.cubin")]).run()?;
    let log = String::from_utf8_lossy(&outcome.stderr);
    let counted = read_resources(&log).map(|(symbol, resources)| (symbol, resources.registers));
    Ok(counted.filter(|&(_, registers)| registers > 0).collect())
}

/// Reads what `ptxas -v` says of each kernel.
pub fn read_resources(log: &str) -> impl Iterator<Item = (String, Resources)> {
    log.split("Compiling entry function '").skip(1).filter_map(|about| {
        let before = |words: &str| about.split_once(words)?.0.rsplit(' ').next()?.parse().ok();
        let [registers, shared_bytes, local_bytes] =
            [" registers", " bytes smem", " bytes stack frame"].map(|words| before(words).unwrap_or(0));
        Some((about.split_once('\'')?.0.into(), Resources { registers, shared_bytes, local_bytes }))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kernel_gets_its_own_figures() {
        let log = "ptxas info    : 28 bytes gmem\n\
            ptxas info    : Compiling entry function 'plain' for 'sm_80'\n\
            ptxas info    : Function properties for plain\n    0 bytes stack frame, 0 bytes spill stores\n\
            ptxas info    : Used 8 registers, used 0 barriers, 360 bytes cmem[0]\n\
            ptxas info    : Compiling entry function 'tiled' for 'sm_80'\n    16 bytes stack frame\n\
            ptxas info    : Used 32 registers, used 1 barriers, 2048 bytes smem, 380 bytes cmem[0]\n";
        let expected = [
            ("plain".into(), Resources { registers: 8, shared_bytes: 0, local_bytes: 0 }),
            ("tiled".into(), Resources { registers: 32, shared_bytes: 2048, local_bytes: 16 }),
        ];
        assert_eq!(read_resources(log).collect::<Vec<_>>(), expected);
    }
}
