//! One launch of a kernel of `kernels.cu` on the simulator, natively or as a wasm module.

use serde::{Deserialize, Serialize};
use warpschool_simulator::{Argument, Gpu, Launch, Limits, Module};

/// A kernel takes `inputs` buffers of `words` floats, an output that starts as zeros, and `n`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Workload {
    pub kernel: String,
    pub n: u32,
    pub words: u32,
    pub inputs: u32,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    /// Multiply-adds for the product, and elements for the others.
    pub work: u64,
}

impl Workload {
    /// `side` is the matrix's or image's; the other kernels get as many elements.
    pub fn new(kernel: &str, side: u32) -> Self {
        let words = side * side;
        let (n, grid, block) = match kernel {
            "product" => (side, [side / 16, side / 16, 1], [16, 16, 1]),
            "stencil" => (side, [side / 32, side / 8, 1], [32, 8, 1]),
            _ => (words, [words / 256, 1, 1], [256, 1, 1]),
        };
        let (inputs, work_per_word) = if kernel == "product" { (2, side) } else { (1, 1) };
        Self {
            kernel: kernel.to_owned(),
            n,
            words,
            inputs,
            grid,
            block,
            work: u64::from(words) * u64::from(work_per_word),
        }
    }

    /// Each buffer's contents, made only when it is asked for.
    pub fn buffers(&self) -> impl Iterator<Item = Vec<u8>> {
        (0..=self.inputs).map(|buffer| {
            let scale = if buffer < self.inputs { 1.0 / 16_777_216.0 } else { 0.0 };
            let value = |index: u32| ((index + buffer).wrapping_mul(2_654_435_761) >> 8) as f32 * scale;
            (0..self.words).flat_map(|index| value(index).to_le_bytes()).collect()
        })
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Job {
    pub workload: Workload,
    /// With none, only the profile pass runs.
    pub check: Option<String>,
    pub profile: String,
}

impl Job {
    /// Gives the launch's whole outcome and a hash of its output, as text. `timed` gets the launch alone.
    pub fn run(&self, timed: impl FnOnce(&mut dyn FnMut())) -> String {
        let Workload { kernel, n, grid, block, .. } = &self.workload;
        let module = |ptx: &str| Module::from_ptx(ptx).expect("nvcc's PTX loads");
        let mut gpu = Gpu::new(Limits::default());
        let program = match &self.check {
            Some(check) => gpu.load(module(check), Some(module(&self.profile))),
            None => gpu.load_unchecked(module(&self.profile)),
        };
        let (mut arguments, mut output) = (Vec::new(), 0);
        for bytes in self.workload.buffers() {
            output = gpu.allocate(None, bytes.len() as u64).expect("the buffers fit");
            gpu.write(output, &bytes).expect("the buffer is there");
            arguments.push(Argument::Bytes(output.to_le_bytes().to_vec()));
        }
        arguments.push(Argument::Bytes(n.to_le_bytes().to_vec()));

        let program = program.expect("the program has few variables");
        let launch = Launch {
            program,
            kernel,
            grid: *grid,
            block: *block,
            dynamic_shared_bytes: 0,
            arguments: &arguments,
            turn: None,
        };
        let mut outcome = None;
        timed(&mut || outcome = Some(gpu.launch(&launch)));
        let hash = (0..u64::from(self.workload.words)).fold(0u32, |hash, index| {
            let mut word = [0; 4];
            gpu.read(output + 4 * index, &mut word).expect("the output is there");
            hash.wrapping_mul(31).wrapping_add(u32::from_le_bytes(word))
        });
        format!("{outcome:?} {hash:08x}")
    }
}

/// The host feeds a job's JSON in and takes the outcome out a byte at a time, which needs no bindings.
#[cfg(target_arch = "wasm32")]
mod exports {
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        /// Negative at the end.
        safe fn next_byte() -> i32;
        safe fn put_byte(byte: u8);
        safe fn toggle_clock();
    }

    #[unsafe(no_mangle)]
    extern "C" fn run() {
        let json: Vec<u8> = std::iter::from_fn(|| u8::try_from(next_byte()).ok()).collect();
        let job: super::Job = serde_json::from_slice(&json).expect("the host sends a job");
        let outcome = job.run(|launch| {
            toggle_clock();
            launch();
            toggle_clock();
        });
        outcome.bytes().for_each(|byte| put_byte(byte));
    }
}
