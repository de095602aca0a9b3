//! The programs that the page's Download writes, built and run.

use std::fs;
use std::process::Command;

use warpschool_api::Language;
use warpschool_judge::{Code, Exercise, Selection, SimulatorDevice, prepare, standalone};
use warpschool_sandbox::toolchain::Toolchain;

use crate::server::warpschool;

/// `c = a + b`, the long way round: with every function of a script, and a loop that ends on a value read back.
const DEFINITION: &str = r#"
version = 1
title = "Sums"
reference = "vector_add"
transfers = "manual"
cases = [{ name = "secret", hidden = true }, { name = "100% \"odd\"", set = { n = 37 } }]
parameters = { n = 64 }
kernels = [{ signature = "turns(const float* a, float* c, int* turns, float share, unsigned int n)" }]
[buffers]
a = { type = "f32", shape = ["n"], role = "input", fill = { constant = 8 } }
b = { type = "f32", shape = ["n"], role = "input", fill = { distinct = [0, 37] } }
c = { type = "f32", shape = ["n"], role = "output", compare = COMPARE }
sum = { type = "f32", shape = ["n"], role = "scratch" }
turns = { type = "i32", shape = [2], role = "scratch" }
"#;

const SCRIPT: &str = "
upload(a); upload(b); copy(sum, b); zero(turns); write(turns, 0, -4);
while read(turns, 0) < 0 { launch(\"turns\", [ceil_div(n, 16), 1], [8, 2], [a, sum, turns, 0.25, n]); }
download(c, sum);
";

/// It has the name of a buffer, and takes `unsigned` where the exercise says `int`.
const OPENCL: &str = r#"// "Quoted", \back, $ID$, ??/ and é.
__kernel void turns(__global const float* a, __global float* c, __global unsigned* turns, float share, int n) {
    int i = get_group_id(0) * 16 + get_local_id(1) * 8 + get_local_id(0);
    if (i < n) c[i] += share * a[i];
    if (i == 0) turns[0] += 1;
}"#;

/// The same kernel, for the device that the script reads from.
const WGSL: &str = "
struct Numbers { share: f32, n: u32 }
@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read_write> c: array<f32>;
@group(0) @binding(2) var<storage, read_write> count: array<i32>;
@group(0) @binding(3) var<uniform> numbers: Numbers;
@compute @workgroup_size(8, 2) fn turns(@builtin(global_invocation_id) id: vec3u) {
    if (id.x + id.y == 0) { count[0] += 1; c[0] += numbers.share * a[0]; }
}";

fn program(
    exercise: &Exercise,
    language: Language,
    source: &str,
    wgsl: Option<&str>,
) -> Result<String, String> {
    let prepared = prepare(exercise, Selection { secret: Some(1), ..Selection::default() }).unwrap();
    let device = wgsl.map(|wgsl| SimulatorDevice::new(Code::Wgsl(wgsl.into())));
    pollster::block_on(standalone(&prepared, language, source, device))
}

fn sums(compare: &str) -> Exercise {
    // Whole numbers add up exactly, in any order.
    let fill = if compare == "\"set\"" { "constant = 3" } else { "distinct = [0, 37]" };
    let definition = DEFINITION.replace("COMPARE", compare).replace("distinct = [0, 37]", fill);
    let files = [("exercise.toml".into(), definition), ("host.rhai".into(), SCRIPT.into())];
    Exercise::from_definition("sums", &files.into()).unwrap()
}

/// The exit code, and all that was printed.
fn run(name: &str, program: &str) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), program).unwrap();
    let output = warpschool().args(["run", name]).current_dir(&folder).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn cuda_builds_with_plain_nvcc_and_follows_the_script() {
    let source = OPENCL
        .replace("__global ", "")
        .replace("__kernel", "__global__")
        .replace("get_group_id(0)", "blockIdx.x")
        .replace("get_local_id(0)", "threadIdx.x")
        .replace("get_local_id(1)", "threadIdx.y");
    let text = program(&sums("{ tolerance = 1e-6 }"), Language::Cuda, &source, Some(WGSL)).unwrap();
    assert!(text.contains(&source) && text.contains("ws_turn < 4;"), "{text}");
    let (code, printed) = run("sums.cu", &text);
    assert!(code == 0 && printed.contains("Passed the case \"100% \"odd\"\"."), "{printed}");

    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("sums.cu"), text).unwrap();
    let tools = Toolchain::find().program("nvcc").unwrap().parent().unwrap().display().to_string();
    let mut nvcc = Command::new("nvcc");
    let built = nvcc
        .env("PATH", format!("{tools}:/usr/bin:/bin"))
        .arg("sums.cu")
        .current_dir(&folder)
        .output()
        .unwrap();
    assert!(built.status.success() && built.stderr.is_empty(), "{}", String::from_utf8_lossy(&built.stderr));
}

#[test]
fn opencl_passes_a_right_answer_and_names_a_wrong_element() {
    let wrong = OPENCL.replace("i < n", "i < n - 1");
    for (compare, complaint) in [("{ absolute = 1e-4 }", "c[36] is "), ("\"set\"", "1 of 37 rows are wrong")]
    {
        let text = |source| program(&sums(compare), Language::OpenCl, source, Some(WGSL)).unwrap();
        let (code, printed) = run("sums.c", &text(OPENCL));
        assert!(code == 0 && printed.contains("Passed"), "{printed}");
        let (code, printed) = run("sums.c", &text(&wrong));
        assert!(code == 1 && printed.contains(complaint) && printed.contains("Failed the case"), "{printed}");
    }
}

#[test]
fn a_program_exercise_gets_a_main_and_keeps_its_flags() {
    let definition = include_str!("../../../lessons/host-code/first-program/exercise.toml");
    let exercise =
        Exercise::from_definition("first", &[("exercise.toml".into(), definition.into())].into()).unwrap();
    let solution = include_str!("../../../lessons/host-code/first-program/solution.cu");
    let source = format!("// nvcc: -DPLUS=+\n{}", solution.replace("a[i] + b[i]", "a[i] PLUS b[i]"));
    let (code, printed) = run("first.cu", &program(&exercise, Language::Cuda, &source, None).unwrap());
    assert!(code == 0 && printed.contains("c: 1000 elements, off by at most"), "{printed}");
}

#[test]
fn a_script_that_reads_back_needs_kernels_that_run() {
    let refusal = |wgsl| program(&sums("\"exact\""), Language::OpenCl, OPENCL, wgsl).unwrap_err();
    assert!(refusal(None).contains("code that compiles"));
    let endless = WGSL.replace("count[0] += 1;", "while (a[0] > 0) { count[0] = 1; }");
    assert!(refusal(Some(&endless)).contains("to their end"));
}

#[test]
fn a_program_exercise_brings_its_given_routines() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../lessons/hybrid-rodinia/hybrid-srad");
    let exercise = Exercise::load("srad", &warpschool_judge::read_folder(folder.as_ref()).unwrap()).unwrap();
    let solution = fs::read_to_string(format!("{folder}/solution.cu")).unwrap();
    let (code, printed) = run("srad.cu", &program(&exercise, Language::Cuda, &solution, None).unwrap());
    assert!(code == 0 && printed.contains("Passed the case"), "{printed}");
}
