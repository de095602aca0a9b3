use warpschool_api::{DeviceChoice, FindingKind, ProgramEvent, ProgramRequest, Report, Verdict};
use warpschool_sandbox::jail::Cancel;
use warpschool_sandbox::program;

use super::{run, sources};
use crate::SANDBOX;

fn only_error(report: &Report) -> (&str, Option<u32>) {
    assert_eq!(report.verdict, Verdict::CompileError);
    (&report.diagnostics[0].message, report.diagnostics[0].span.map(|span| span.line))
}

#[test]
fn sources_keep_their_private_kernels_apart() {
    let unit = |value| {
        format!(
            "#include \"../all.h\"\nnamespace {{ __device__ int own = {value}; }}\n\
             static __global__ void set(int *p) {{ *p = own; }}\n\
             static Job job([](int *p) {{ set<<<1, 1>>>(p); }});"
        )
    };
    let header = "#pragma once\n#include <cuda_runtime.h>\nstruct Job { Job(void (*work)(int *)); };";
    let main = "#include <stdio.h>\n#include \"all.h\"\nextern \"C\" int twice(int);\n\
        void (*jobs[2])(int *); int count;\nJob::Job(void (*work)(int *)) { jobs[count++] = work; }\n\
        int main() { int *p; cudaMallocManaged(&p, 4);\n\
        for (auto job : jobs) { job(p); cudaDeviceSynchronize(); printf(\"%d \", twice(*p)); }\ncudaFree(p); }";
    let (one, two, c) = (unit(1), unit(2), "int twice(int class) { return 2 * class; }");
    let report = run(&[
        ("a/k (1).cu", &one),
        ("b/k (1).cu", &two),
        ("all.h", header),
        ("main.cpp", main),
        ("twice.c", c),
    ]);
    assert_eq!((&*report.printed, &report.findings[..]), ("2 4 ", &[][..]), "{report:?}");
}

#[test]
fn linked_sources_share_device_code_and_each_thread_has_its_own_default_stream() {
    let main = "// nvcc: -rdc=true -O2 -DSTART=20 --default-stream per-thread\n#include <stdio.h>\n\
        extern __device__ int more(int);\n__global__ void show() { printf(\"%d\", more(START)); }\n\
        int main() {\nshow<<<1, 1>>>();\ncudaDeviceSynchronize(); }";
    let report = run(&[
        ("main.cu", main),
        ("more.cu", "__device__ int step = 3; __device__ int more(int x) { return x + step; }"),
    ]);
    assert_eq!(report.printed, "23", "{report:?}");
    let launch = &report.program.unwrap().trace[0];
    assert_eq!((launch.stream, launch.line), (Some(1), Some(6)));
}

#[test]
fn a_line_of_another_file_is_told_with_its_file() {
    let header = "__global__ void set(int *p) { *p = 1; }\n\
        int *start() { int *p; cudaMallocManaged(&p, 4);\nset<<<1, 1>>>(p); return p; }";
    let main =
        "#include \"start.h\"\nint main() { int *p = start(), seen = *p;\ncudaFree(p); return !seen; }";
    let report = run(&[("main.cu", main), ("start.h", header)]);
    let [finding] = &report.findings[..] else { panic!("{report:?}") };
    let message = "The host reads the managed memory allocated on line 2 of start.h while the kernel `set` \
        launched on line 3 of start.h may still be writing it.";
    assert_eq!((&*finding.message, finding.line, finding.other_line), (message, Some(2), None));
}

#[test]
fn a_race_between_two_files_marks_only_the_line_of_its_own() {
    let header = "\n\n__device__ void put(int *p) { p[threadIdx.x] = threadIdx.x; }\n\
        __global__ void fill(int *p) { p[0] = 7; }";
    let main = "#include \"put.h\"\n\
        __global__ void shift(int *p) { put(p); p[64 + threadIdx.x] = p[(threadIdx.x + 1) % 32]; }\n\
        int main() { int *p; cudaStream_t s; cudaMalloc(&p, 512); cudaMemset(p, 0, 512);\n\
        shift<<<1, 32>>>(p); cudaDeviceSynchronize(); cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking);\n\
        fill<<<1, 1>>>(p);\n\
        cudaMemsetAsync(p, 0, 4, s);\n\
        cudaDeviceSynchronize(); cudaStreamDestroy(s); cudaFree(p); }";
    let report = run(&[("main.cu", main), ("put.h", header)]);
    let [within, between] = &report.findings[..] else { panic!("{report:?}") };
    for (finding, line, other) in [(within, 2, "on line 3 of put.h"), (between, 6, "on line 4 of put.h")] {
        assert_eq!(
            (finding.file.as_deref(), finding.line, finding.other_line),
            (Some("main.cu"), Some(line), None)
        );
        assert!(finding.message.contains(other), "{finding:?}");
    }
}

#[test]
fn what_is_not_supported_is_named_at_its_line() {
    let calls = "#include <cuda.h>\n#include <cuda_runtime.h>\n#include <curand.h>\nint main() {\n\
        cudaIpcCloseMemHandle(0);\ncuInit(0);\ncurandDestroyGenerator(0); }";
    let cases = [
        ("\n#include <cublas_v2.h>", vec![("cuBLAS (`cublas_v2.h`)", 2)]),
        (
            calls,
            vec![
                ("The runtime call `cudaIpcCloseMemHandle`", 5),
                ("CUDA's driver API (`cuInit`)", 6),
                ("cuRAND's host API (`curandDestroyGenerator`)", 7),
            ],
        ),
    ];
    for (source, expected) in cases {
        let report = run(&[("main.cpp", source)]);
        let found: Vec<_> = report
            .findings
            .iter()
            .map(|finding| (finding.kind, finding.message.clone(), finding.line))
            .collect();
        let expected = expected.iter().map(|&(what, line)| {
            (FindingKind::Unsupported, format!("{what} is not supported here."), Some(line))
        });
        assert_eq!(found, expected.collect::<Vec<_>>(), "{report:?}");
        assert_eq!((report.verdict, report.diagnostics.len()), (Verdict::Failed, 0));
    }
}

#[test]
fn errors_of_the_compiler_and_the_linker_are_explained() {
    let withdrawn = run(&[("main.cu", "int main() {\n  cudaThreadSynchronize();\n}")]);
    let message =
        "identifier \"cudaThreadSynchronize\" is undefined\nCUDA 13 calls this `cudaDeviceSynchronize`.";
    assert_eq!(only_error(&withdrawn), (message, Some(2)));
    let undefined = run(&[("main.cpp", "void cudaSetUp();\nint main() { cudaSetUp(); }")]);
    assert_eq!(
        only_error(&undefined),
        ("`cudaSetUp()` is declared, but none of the program's sources defines it.", Some(2))
    );
    assert_eq!(only_error(&run(&[("main.cpp", "")])), ("The program has no `main` function.", None));
    assert!(
        only_error(&run(&[("main.cpp", "#include \"/etc/passwd\"")]))
            .0
            .ends_with("No such file or directory")
    );
}

#[test]
fn an_unchanged_program_is_built_once() {
    let source = format!("// {:?}\nint main() {{}}", std::time::SystemTime::now());
    let mut builds = 0;
    for _ in 0..2 {
        let sources = sources(&[("main.cpp", &source)]);
        program::build(&SANDBOX, &sources, DeviceChoice::Simulator, &Cancel::default(), || builds += 1)
            .unwrap()
            .unwrap();
    }
    assert_eq!(builds, 1);
}

#[test]
fn a_request_streams_whole_characters_and_keeps_its_files_in_its_folder() {
    let source =
        "#include <unistd.h>\nint main() { write(1, \"\\xc3\", 1); usleep(50000); write(1, \"\\xa9\", 1); }";
    let run = |input: &str| {
        let files = [("main.c".into(), source.into()), (input.into(), String::new())].into();
        let mut printed = String::new();
        let report = program::run_request(
            &SANDBOX,
            ProgramRequest { files, ..Default::default() },
            &Cancel::default(),
            |event| {
                if let ProgramEvent::Stdout { text } = event {
                    printed.push_str(&text);
                }
            },
        );
        (report.unwrap().verdict, printed)
    };
    assert_eq!(run("in.txt"), (Verdict::Passed, "é".into()));
    assert_eq!(run("/etc/ld.so.preload").0, Verdict::CompileError);
}
