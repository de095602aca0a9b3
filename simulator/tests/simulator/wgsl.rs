//! WGSL's interface, its counters, and what Chromium's software adapter cannot be asked about.

use warpschool_api::{Counters, Span};
use warpschool_simulator::{
    Argument, BindingAccess, BindingLayout, Gpu, Launch, Limits, Member, Module, Outcome, ParamKind,
};

/// Runs `main` with one buffer for each binding that it uses. An empty one has 128 words that are unset.
pub fn run(source: &str, workgroups: u32, buffers: &mut [Vec<u32>]) -> Outcome {
    let module = Module::from_wgsl(source).unwrap();
    let block = module.kernel("main").unwrap().workgroup_size.unwrap();
    let mut gpu = Gpu::new(Limits { warp_instructions: 1_000_000, ..Limits::default() });
    let program = gpu.load(module, None).unwrap();
    let mut addresses = Vec::new();
    for words in buffers.iter() {
        let address =
            gpu.allocate(None, if words.is_empty() { 512 } else { 4 * words.len() as u64 }).unwrap();
        gpu.write(address, &words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>()).unwrap();
        addresses.push(address);
    }
    let arguments: &Vec<_> =
        &addresses.iter().map(|address| Argument::Bytes(address.to_le_bytes().into())).collect();
    let grid = [workgroups, 1, 1];
    let outcome = gpu.launch(&Launch {
        program,
        kernel: "main",
        grid,
        block,
        dynamic_shared_bytes: 0,
        arguments,
        turn: None,
    });
    for (words, address) in buffers.iter_mut().zip(addresses) {
        let mut bytes = vec![0; 4 * words.len()];
        gpu.read(address, &mut bytes).unwrap();
        *words = bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect();
    }
    outcome
}

/// What a workgroup of 64 leaves in `out`, and its counters.
fn run_body(head: &str, element: &str, words: usize, body: &str) -> (Vec<u32>, Counters) {
    let source = format!(
        "{head}\n@group(0) @binding(0) var<storage, read_write> out: array<{element}>;
        @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) t: u32) {{ {body} }}"
    );
    let mut buffers = [vec![0; words]];
    let outcome = run(&source, 1, &mut buffers);
    assert_eq!(outcome.findings, []);
    (buffers.concat(), outcome.report.counters)
}

#[test]
fn each_entry_point_has_the_bindings_that_it_uses() {
    let module = Module::from_wgsl(
        "struct Params { n: u32, scale: vec2f }
        @group(0) @binding(2) var<uniform> params: Params;
        @group(0) @binding(1) var<storage, read_write> sums: array<atomic<i32>>;
        @group(0) @binding(0) var<storage> points: array<vec3f>;
        fn count() -> u32 { return params.n; }
        @compute @workgroup_size(8, 4) fn first() { atomicAdd(&sums[count()], 1); _ = &points; }
        @fragment fn paint() {}
        @compute @workgroup_size(1) fn second() {}",
    )
    .unwrap();
    let [first, second] = module.kernels() else { panic!("{module:?}") };
    assert_eq!((&first.name[..], first.line, first.workgroup_size), ("first", Some(6), Some([8, 4, 1])));
    assert!(second.params.is_empty());
    let binding = |binding, access, layout| ParamKind::Binding { group: 0, binding, access, layout };
    let array = |scalar: &str, stride| BindingLayout::Array { scalar: scalar.into(), stride };
    let member = |name: &str, type_name: &str, offset| Member {
        name: name.into(),
        type_name: type_name.into(),
        offset,
    };
    let members = BindingLayout::Struct(vec![member("n", "u32", 0), member("scale", "vec2<f32>", 8)]);
    let found = first.params.iter().map(|param| (param.name.as_deref().unwrap(), param.kind.clone()));
    let expected = [
        ("points", binding(0, BindingAccess::Read, array("f32", 16))),
        ("sums", binding(1, BindingAccess::ReadWrite, array("i32", 4))),
        ("params", binding(2, BindingAccess::Uniform, members)),
    ];
    assert_eq!(found.collect::<Vec<_>>(), expected);
}

#[test]
fn columns_count_characters_whatever_the_line_ends() {
    for (mark, end) in [("", "\n"), ("\u{feff}", "\r\n"), ("", "\r")] {
        let source = format!("{mark}// größe{end}fn f() {{{end}  let größe = /* é */ fehlt;{end}}}");
        let span = Module::from_wgsl(&source).unwrap_err()[0].span;
        assert_eq!(span, Some(Span { line: 3, column: 23, end_line: 3, end_column: 28 }));
    }
}

#[test]
fn a_texture_is_refused_by_name() {
    let source = "@group(0) @binding(0) var image: texture_2d<f32>;
        @compute @workgroup_size(1) fn main() { _ = textureLoad(image, vec2(0), 0); }";
    let message = Module::from_wgsl(source).unwrap_err().remove(0).message;
    assert_eq!(message, "`image` is not a buffer. The simulator has no textures or samplers.");
}

#[test]
fn a_vector_is_one_request() {
    let (_, counters) = run_body("", "vec4f", 256, "out[t] += vec4(1);");
    assert_eq!((counters.global_load_requests, counters.global_load_sectors), (2, 32));
    assert_eq!((counters.global_store_requests, counters.global_store_sectors), (2, 32));
}

#[test]
fn uniform_buffers_and_constant_tables_are_no_global_loads() {
    let source = "@group(0) @binding(0) var<storage, read_write> out: array<u32>;
        @group(0) @binding(1) var<uniform> n: u32;
        const TABLE = array(3u, 5u);
        @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) t: u32) { out[t] = n * TABLE[t]; }";
    let mut buffers = [vec![0; 2], vec![7]];
    assert_eq!(run(source, 1, &mut buffers).report.counters.global_load_requests, 0);
    assert_eq!(buffers[0], [21, 35]);
}

#[test]
fn a_column_of_a_tile_meets_one_bank() {
    let conflicts = |width| {
        let head = format!("var<workgroup> tile: array<array<u32, {width}>, 64>;");
        run_body(&head, "u32", 64, "out[t] = tile[t][0];").1.shared_bank_conflicts
    };
    assert_eq!((conflicts(32), conflicts(33)), (62, 0));
}

#[test]
fn an_open_array_takes_the_rest_of_its_buffer() {
    let source = "struct List { count: u32, items: array<vec2u> }
        @group(0) @binding(0) var<storage, read_write> list: List;
        @compute @workgroup_size(1) fn main() { list.count = arrayLength(&list.items); list.items[1].y = 9; }";
    let mut buffers = [vec![0; 7]];
    assert_eq!(run(source, 1, &mut buffers).findings, []);
    assert_eq!(buffers[0], [2, 0, 0, 0, 0, 9, 0]);
}

#[test]
fn a_subgroup_has_32_invocations() {
    let (sums, _) =
        run_body("enable subgroups;", "u32", 64, "out[t] = subgroupAdd(t) + u32(subgroupElect());");
    assert_eq!([sums[0], sums[31], sums[32], sums[63]], [497, 496, 1521, 1520]);
}

#[test]
fn halves_are_rounded_after_each_operation_and_packed_in_memory() {
    let body = "let x = 2048h + f16(t); out[t] = vec2(x + 1h, sqrt(f16(t))); out[t].y *= bitcast<vec2h>(0x40000000u + t).y;";
    let (words, _) = run_body("enable f16;", "vec2h", 64, body);
    // Past 2048 halves are even, and a tie goes to a multiple of four.
    assert_eq!([words[0], words[1], words[4], words[2] & 0xffff], [0x6800, 0x4000_6800, 0x4400_6802, 0x6802]);
}

/// As the specification says. Chromium on SwiftShader keeps the last round's value.
#[test]
fn a_variable_in_a_loop_starts_as_zero_in_every_round() {
    let body =
        "for (var i = 0; i < 3; i++) { var n: u32; var a: array<u32, 70>; n++; a[t]++; out[t] += n + a[t]; }";
    assert_eq!(run_body("", "u32", 64, body).0, [6; 64]);
}
