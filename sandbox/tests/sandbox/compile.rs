//! NVRTC in its jail, on good sources and bad.

use std::fs;

use warpschool_api::{Compiled, Language, Severity, Span};
use warpschool_sandbox::Sandbox;
use warpschool_sandbox::jail::Cancel;
use warpschool_sandbox::toolchain::Toolchain;

use crate::users::public_folder;
use crate::{RUNNER, SANDBOX};

fn compile(source: &str) -> Compiled {
    SANDBOX.compile(Language::Cuda, source, &Cancel::default()).unwrap()
}

/// The first message about a source that must not compile.
fn refusal(source: &str) -> String {
    let compiled = compile(source);
    assert_eq!((compiled.ptx, compiled.diagnostics[0].severity), (None, Severity::Error));
    compiled.diagnostics[0].message.clone()
}

#[test]
fn makes_a_debug_build_and_an_optimised_one() {
    let compiled = compile("__global__ void twice(float* x) {\n  x[threadIdx.x] *= 2;\n}\n");
    assert_eq!(compiled.diagnostics, []);
    let ptx = compiled.ptx.unwrap();
    assert!(ptx.check.contains(".target sm_80, debug") && ptx.check.contains("\"/src/kernel.cu\""));
    assert!(ptx.profile.contains(".target sm_80\n") && ptx.profile.contains(".loc\t1 2 "));
}

#[test]
fn places_an_error_by_line_and_character_however_the_file_was_saved() {
    let source = "__global__ void k(float* c) {\n\tint unused;\n\tc[0] = /* é→ */ missing;\n}\n";
    for source in
        [source.into(), format!("\u{feff}{}", source.replace('\n', "\r\n")), source.replace('\n', "\r")]
    {
        let diagnostics = compile(&source).diagnostics;
        assert_eq!(diagnostics[0].message, "identifier \"missing\" is undefined");
        assert_eq!(diagnostics[0].span, Some(Span { line: 3, column: 18, end_line: 3, end_column: 25 }));
        assert_eq!((diagnostics[1].severity, diagnostics[1].span.unwrap().line), (Severity::Warning, 2));
    }
}

#[test]
fn takes_the_includes_that_textbooks_use() {
    let headers = "stdio.h math.h cmath stdint.h cstdint float.h limits.h assert.h cuda_runtime.h cuda_fp16.h \
                   cooperative_groups.h";
    let includes: String = headers.split(' ').map(|name| format!("#include <{name}>\n")).collect();
    let compiled = compile(&format!(
        "{includes}constexpr float lowest = -INFINITY;
        static_assert(FLT_MAX > 3.4e38f && lowest < -FLT_MAX && INT_MIN == -2147483648LL && sizeof(uint64_t) == 8);
        __global__ void k(float* x, uint n, std::uint32_t m) {{
          assert(n < m);
          cooperative_groups::this_thread_block().sync();
          x[0] = std::sqrt(x[1]) * M_PI + __half2float(__float2half(x[2]));
          x[1] = pow(x[1], 0.25) + pow(2, n) + std::pow(2, x[2]) + pow(x[3], 2);
          printf(\"%f\", NAN);
        }}"
    ));
    assert_eq!(compiled.diagnostics, []);
    assert!(compiled.ptx.is_some());
}

#[test]
fn explains_host_code() {
    assert!(refusal("int main() {}").starts_with("This is host code"));
}

#[test]
fn a_function_that_is_never_defined_is_an_error_at_its_declaration() {
    let sources = [
        (
            Language::Cuda,
            "__device__ float half_square(float);\n__device__ float square(float);\n\
             __global__ void k(float* x) { *x = square(half_square(*x)); printf(\"%f\", *x); }\n\
             __device__ float square(double x) { return x * x; }\n\
             __noinline__ __device__ float half_square(float x) { return x * x / 2; }",
            18,
        ),
        (
            Language::OpenCl,
            "float half_square(float);\nfloat square(float);\n\
             kernel void k(global float* x) { *x = square(half_square(*x)); printf(\"%f\", *x); }\n\
             __attribute__((noinline)) float half_square(float x) { return x * x / 2; }",
            7,
        ),
    ];
    for (language, source, column) in sources {
        let compiled = SANDBOX.compile(language, source, &Cancel::default()).unwrap();
        let ([error], None) = (&compiled.diagnostics[..], &compiled.ptx) else { panic!("{compiled:?}") };
        assert!(
            error.message.starts_with("the function \"square\" is declared and called, but never defined")
        );
        assert_eq!(error.span, Some(Span { line: 2, column, end_line: 2, end_column: column + 6 }));
    }
}

#[test]
fn says_how_to_include_cub() {
    assert!(refusal("#include <cub/cub.cuh>\n").contains("<cub/block/block_reduce.cuh>"));
}

#[test]
fn an_include_cannot_read_the_hosts_files() {
    let folder = public_folder();
    let secret = folder.path().join("secret.h");
    fs::write(&secret, "the secret").unwrap();
    for path in
        [secret.display().to_string(), format!("../..{}", secret.display()), "/proc/self/environ".into()]
    {
        let message = refusal(&format!("#include \"{path}\"\n"));
        assert!(message.contains("open source file") && !message.contains("the secret"), "{message}");
    }
}

#[test]
fn refuses_a_source_of_ten_megabytes() {
    assert_eq!(
        refusal(&" ".repeat(10 << 20)),
        "The source is too large: it has 10240 KB, and the limit is 256 KB."
    );
}

#[test]
fn refuses_a_nul_character() {
    assert!(refusal("__global__ void k() {}\0").contains("NUL"));
}

#[test]
fn a_macro_bomb_ends_at_a_limit() {
    let macros: String = (1..40).map(|level| format!("#define M{level} M{0} M{0}\n", level - 1)).collect();
    let message = refusal(&format!("#define M0 x[0]++;\n{macros}__global__ void k(int* x) {{ M39 }}"));
    assert!(
        message.starts_with("The compiler") && message.contains("limit") && message.contains("macro"),
        "{message}"
    );
}

#[test]
fn an_expression_of_thirty_thousand_terms_compiles_or_is_explained() {
    let compiled =
        compile(&format!("__global__ void k(float* y, float x) {{ *y = x{}; }}", "+x".repeat(30_000)));
    let is_explained = || compiled.diagnostics[0].message.contains("Look for");
    assert!(compiled.ptx.is_some() || is_explained(), "{:?}", compiled.diagnostics);
}

#[test]
fn a_missing_toolchain_is_no_compile_error() {
    let sandbox = Sandbox::new(Toolchain::at("/absent"), &RUNNER).unwrap();
    let error = sandbox.compile(Language::Cuda, "", &Cancel::default()).unwrap_err();
    assert!(
        error.to_string().starts_with("CUDA is not in the toolchain at /absent. Run `warpschool setup`"),
        "{error}"
    );
}

#[test]
fn ptxas_counts_each_kernels_registers() {
    let sources = [
        (Language::Cuda, "__global__ void k(float* x) { x[threadIdx.x] *= 2; }"),
        (Language::OpenCl, "__kernel void k(__global float* x) { x[get_global_id(0)] *= 2; }"),
    ];
    for (language, source) in sources {
        let ptx = crate::SANDBOX.compile(language, source, &Default::default()).unwrap().ptx.unwrap();
        assert!(matches!(Vec::from_iter(ptx.registers.into_values())[..], [4..=16]), "{language}");
    }
}
