use warpschool_simulator::{Argument, Gpu, Launch, Limits, Module, Outcome};

/// Wraps a body in a kernel `k`, where `%data` points to the buffer, `%t` is the thread's number in
/// the grid, and `%own` points to that element.
pub fn kernel(declarations: &str, body: &str) -> String {
    format!(
        r#".version 8.0
        .target sm_80
        .address_size 64
        .file 1 "/src/kernel.cu"
        {declarations}
        .visible .entry k(.param .u64 data) {{
            .reg .pred %p<8>; .reg .b32 %r<16>, %t; .reg .f32 %f<8>; .reg .b64 %rd<8>, %data, %own;
            .loc 1 1 0
            ld.param.u64 %data, [data];
            mov.u32 %r0, %ctaid.x; mov.u32 %r1, %ntid.x; mov.u32 %r2, %tid.x;
            mad.lo.u32 %t, %r0, %r1, %r2;
            mad.wide.u32 %own, %t, 4, %data;
            {body}
            ret;
        }}"#
    )
}

/// Runs a module's first kernel on one buffer, and gives the buffer back.
pub fn run(module: Module, blocks: u32, threads: u32, data: &[u32]) -> (Outcome, Vec<u32>) {
    let mut gpu = Gpu::new(Limits { warp_instructions: 2_000_000, ..Limits::default() });
    let kernel = module.kernels()[0].symbol.clone();
    let program = gpu.load(module, None).unwrap();
    let mut bytes: Vec<u8> = data.iter().flat_map(|word| word.to_le_bytes()).collect();
    let address = gpu.allocate(Some("data"), bytes.len() as u64).unwrap();
    gpu.write(address, &bytes).unwrap();
    let outcome = gpu.launch(&Launch {
        program,
        kernel: &kernel,
        grid: [blocks, 1, 1],
        block: [threads, 1, 1],
        dynamic_shared_bytes: 0,
        arguments: &[Argument::Bytes(address.to_le_bytes().to_vec())],
        turn: None,
    });
    gpu.read(address, &mut bytes).unwrap();
    (outcome, bytes.chunks(4).map(|word| u32::from_le_bytes(word.try_into().unwrap())).collect())
}

pub fn run_ptx(ptx: &str, blocks: u32, threads: u32, data: &[u32]) -> (Outcome, Vec<u32>) {
    run(Module::from_ptx(ptx).unwrap(), blocks, threads, data)
}
