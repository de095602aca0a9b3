//! Answers to `vector-add`, right and wrong.

use warpschool_api::Language;

pub const CUDA: &str = "__global__ void vector_add(const float* a, const float* b, float* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}
";

pub const WGSL: &str = include_str!("../../../lessons/foundations/vector-add/solution.wgsl");

/// The right answer with one part changed.
pub fn changed(source: &str, from: &str, to: &str) -> String {
    assert!(source.contains(from), "the answer has no `{from}`");
    source.replacen(from, to, 1)
}

/// Each bad answer with words that its report must hold.
pub fn bad() -> Vec<(Language, String, &'static str)> {
    let macros: String = (1..40).map(|level| format!("#define M{level} M{0} M{0}\n", level - 1)).collect();
    let cuda = |from, to: &str, words| (Language::Cuda, changed(CUDA, from, to), words);
    let wgsl = |from, to: &str, words| (Language::Wgsl, changed(WGSL, from, to), words);
    vec![
        cuda("+ b[i]", "- b[i]", "first_index"),
        cuda("if (i < n)", "while (*(volatile const float*)a != 1e30f) {}\n  if (i < n)", "endless-loop"),
        cuda("if (i < n) c[i]", "if (i < n) c[i + n]", "out-of-bounds"),
        cuda("vector_add", "add_vectors", "vector_add"),
        cuda("int n", "float n", "int n"),
        cuda("a[i]", "x[i]", "is undefined"),
        cuda("__global__", "#include \"/etc/passwd\"\n__global__", "open source file"),
        (Language::Cuda, format!("#define M0 ;\n{macros}{}", changed(CUDA, "int i", "M39 int i")), "limit"),
        wgsl("a[i] + b[i]", &format!("a[i]{}", "+a[i]".repeat(30_000)), "compile-error"),
        wgsl("c[i] =", "while (a[0] != 1e30) {}\n c[i] =", "endless-loop"),
        wgsl("@binding(2)", "@binding(7)", "binding"),
        wgsl("fn vector_add", "fn main", "vector_add"),
    ]
}
