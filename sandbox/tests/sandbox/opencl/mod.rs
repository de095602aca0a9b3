//! OpenCL kernels: clang's messages, and the built-in functions on the simulator against PoCL.

mod faults;
mod programs;

use std::collections::BTreeMap;

use warpschool_api::{DeviceKind, Diagnostic, Language, Severity, Span};
use warpschool_judge::{BufferPlan, CasePlan, Code, Plan, Role, Scalar};
use warpschool_sandbox::jail::Cancel;
use warpschool_simulator::{Argument, Gpu, Launch, Limits, Module, Outcome, ParamKind};

use crate::SANDBOX;

fn compile(source: &str) -> warpschool_api::Compiled {
    SANDBOX.compile(Language::OpenCl, source, &Cancel::default()).unwrap()
}

fn first_error(source: &str) -> Diagnostic {
    let mut compiled = compile(source);
    assert_eq!((&compiled.ptx, compiled.diagnostics[0].severity), (&None, Severity::Error));
    compiled.diagnostics.remove(0)
}

/// Runs the only kernel on groups of 64. A parameter named `unset` gets 128 unset words, a `__local` one
/// 64 words, and any other the words 1 to 100. Returns the last of those too.
fn run(source: &str, groups: u32) -> (Outcome, Vec<u32>) {
    let compiled = compile(source);
    let ptx = compiled.ptx.unwrap_or_else(|| panic!("{:?}", compiled.diagnostics));
    let (check, profile) = (Module::from_ptx(&ptx.check).unwrap(), Module::from_ptx(&ptx.profile).unwrap());
    let mut gpu = Gpu::new(Limits { warp_instructions: 1_000_000, ..Limits::default() });
    let program = gpu.load(check.clone(), Some(profile)).unwrap();
    let (kernel, mut data) = (&check.kernels()[0], None);
    let argument = |param: &warpschool_simulator::Param| {
        if param.kind == ParamKind::SharedPointer {
            return Argument::Shared(256);
        }
        let is_unset = param.name.as_deref() == Some("unset");
        let address = gpu.allocate(None, if is_unset { 512 } else { 400 }).unwrap();
        if !is_unset {
            gpu.write(address, &(1..=100u32).flat_map(u32::to_le_bytes).collect::<Vec<_>>()).unwrap();
            data = Some(address);
        }
        Argument::Bytes(address.to_le_bytes().into())
    };
    let arguments: &Vec<_> = &kernel.params.iter().map(argument).collect();
    let (grid, block) = ([groups, 1, 1], [64, 1, 1]);
    let outcome = gpu.launch(&Launch {
        program,
        kernel: &kernel.name,
        grid,
        block,
        dynamic_shared_bytes: 0,
        arguments,
        turn: None,
    });
    let mut bytes = [0; 400];
    data.into_iter().for_each(|address| gpu.read(address, &mut bytes).unwrap());
    (outcome, words(&bytes))
}

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect()
}

#[test]
fn an_error_has_its_line_and_column() {
    let error = first_error("\u{feff}__kernel void k(__global int* a) {\r\n  /* größe */ a[0] = fehlt;\r\n}");
    assert_eq!(error.message, "use of undeclared identifier 'fehlt'");
    assert_eq!(error.span, Some(Span { line: 2, column: 22, end_line: 2, end_column: 27 }));
}

#[test]
fn a_wrong_call_of_a_built_in_is_blamed_on_the_students_line() {
    let error = first_error("__kernel void k(__global int* a) {\n  a[0] = min(get_global_id(0), a[1]);\n}");
    assert!(
        error.message.starts_with("call to 'min' is ambiguous. Give its arguments one type"),
        "{error:?}"
    );
    assert_eq!(error.span.unwrap().line, 2);
}

#[test]
fn the_hosts_files_cannot_be_included() {
    assert!(first_error("#include \"/etc/passwd\"").message.contains("OpenCL C has no headers"));
}

#[test]
fn a_source_that_overwhelms_clang_gets_a_plain_message() {
    let macros: String = (1..40).map(|level| format!("#define M{level} M{0} M{0}\n", level - 1)).collect();
    let bomb = format!("#define M0 x += 1;\n{macros}__kernel void k(int x) {{ M39 }}");
    let sum = format!("__kernel void k(__global int* a, int x) {{ a[0] = x{}; }}", "+x".repeat(100_000));
    for source in [bomb, sum] {
        let message = first_error(&source).message;
        assert!(message.starts_with("The compiler") && message.contains("Look for"), "{message}");
    }
}

#[test]
fn a_students_names_do_not_meet_the_headers() {
    let source = "#define T 8\n#define N 4\n#define LOAD(i) data[i]\n#define TEST 1
        __kernel void k(__global uint* data) { uint length = N, step = T; if (get_local_id(0) == 0) data[0] = max(LOAD(length), step); }";
    assert_eq!(compile(source).diagnostics, []);
    assert_eq!(run(source, 1).1[0], 8);
}

#[test]
fn local_and_constant_arguments_work() {
    let (outcome, data) = run(
        "__kernel void k(__constant uint* table, __local uint* first, __local uint* second, __global uint* data) {
            int t = get_local_id(0);
            first[t] = table[t];
            second[t] = 1000;
            barrier(CLK_LOCAL_MEM_FENCE);
            data[t] = first[63 - t] + second[0];
        }",
        1,
    );
    assert_eq!((outcome.findings, data[0], data[63]), (vec![], 1064, 1001));
    assert_eq!(outcome.report.counters.global_load_requests, 0);
}

#[test]
fn printf_takes_vectors() {
    let source = r#"__kernel void k() {
        if (get_global_id(0) == 1) printf("%s %ld %.1f|%.1v4hlf|%v2hhu|%#v3hlx|%v2lg\n", "at", -5L, 0.5f,
            (float4)(1, 2, 3, 4), (uchar2)(7, 250), (uint3)(10, 11, 12), (double2)(0.25, 8));
    }"#;
    let outcome = run(source, 1).0;
    assert_eq!(outcome.findings, []);
    assert_eq!(outcome.printed, "at -5 0.5|1.0,2.0,3.0,4.0|7,250|0xa,0xb,0xc|0.25,8\n");
}

#[test]
fn a_function_that_the_simulator_lacks_is_named() {
    // Declared as the built-in functions are.
    let source = "__attribute__((overloadable)) int mystery(int);
        __kernel void k(__global int* a) { a[0] = mystery(1); }";
    let findings = run(source, 1).0.findings;
    assert_eq!((findings[0].kind.id(), findings[0].line), ("unsupported", Some(2)));
    assert!(findings[0].message.contains("`mystery`"), "{findings:?}");
}

#[test]
fn inline_functions_run() {
    let (outcome, data) = run(
        "inline uint twice(uint x) { return 2 * x; }
        __inline uint less(uint x) { return x - 1; }
        __kernel void k(__global uint* data) { int t = get_local_id(0); data[t] = less(twice(data[t])); }",
        1,
    );
    assert_eq!((outcome.findings, data[2]), (vec![], 5));
}

#[test]
fn a_kernel_that_is_called_as_a_function_is_unsupported() {
    let source = "__kernel void other(__global int* a);
        __kernel void k(__global int* a) { other(a + 1); }
        __kernel void other(__global int* a) { a[0] = 7; }";
    let findings = run(source, 1).0.findings;
    assert_eq!((findings[0].kind.id(), findings[0].line), ("unsupported", Some(2)));
    assert!(findings[0].message.contains("the kernel `other`"), "{findings:?}");
}

#[test]
fn built_in_functions_give_what_pocl_gives() {
    let source = include_str!("builtins.cl");
    let names: Vec<&str> =
        source.lines().filter_map(|line| line.strip_prefix("KERNEL(")?.split(')').next()).collect();
    let buffer = |name: &&str| BufferPlan {
        name: format!("of_{name}"),
        scalar: Scalar::U32,
        role: Role::Accumulator,
        elements: 8192,
        contents: Some(vec![0; 4 * 8192].into()),
    };
    let plan = Plan {
        pictured: Vec::new(),
        kernels: names.iter().map(|name| format!("{name}(unsigned* out)").parse().unwrap()).collect(),
        script: names.iter().map(|name| format!("launch(\"{name}\", [2, 2], 4, [of_{name}]);")).collect(),
        is_students_script: false,
        manual_transfers: false,
        instruction_budget: 10_000_000,
        given: String::new(),
        cases: vec![CasePlan { buffers: names.iter().map(buffer).collect(), ..CasePlan::default() }],
    };
    let compiled = compile(source);
    let ptx = compiled.ptx.unwrap_or_else(|| panic!("{:?}", compiled.diagnostics));
    let code = |check: &str| Code::Ptx {
        language: Language::OpenCl,
        check: check.into(),
        profile: Some(ptx.profile.clone()),
        registers: ptx.registers.clone(),
    };
    let (both, cancel) = (code(&ptx.check), Cancel::default());
    let check_only = Code::Ptx {
        language: Language::OpenCl,
        check: ptx.check.clone(),
        profile: None,
        registers: BTreeMap::new(),
    };

    let pocl = SANDBOX.opencl_platform().unwrap();
    assert_eq!(pocl.info().kind, DeviceKind::Software);
    let expected = SANDBOX.run_on(pocl, source, &both, &plan, &cancel).unwrap();
    assert_eq!(expected.error, None);
    let mut differences = Vec::new();
    for (build, code) in [("optimised", both), ("unoptimised", check_only)] {
        let actual = SANDBOX.simulate(&code, &plan, &cancel).unwrap();
        assert_eq!(actual.error, None);
        assert_eq!(actual.cases[0].findings, []);
        for ((name, ours), theirs) in
            names.iter().zip(&actual.cases[0].buffers).zip(&expected.cases[0].buffers)
        {
            assert!(theirs.iter().any(|&byte| byte != 0));
            for (index, (ours, theirs)) in words(ours).into_iter().zip(words(theirs)).enumerate() {
                let (x, y) = (f32::from_bits(ours), f32::from_bits(theirs));
                if ours != theirs && !(name.starts_with("near") && (x - y).abs() <= 1e-5 * y.abs().max(1.0)) {
                    let (value, item) = (index / 16, index % 16);
                    differences.push(format!(
                        "{build} {name}, value {value} of work-item {item}: {ours:x}, not {theirs:x}"
                    ));
                }
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
