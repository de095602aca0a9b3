//! An exercise in which the student writes the host code too. `validate` runs its known wrong answers.

use serde_json::json;
use warpschool_api::{CaseStatus, Report, Run, Verdict};

use crate::server::Server;

const KERNEL: &str = "__global__ void add(const float* a, const float* b, float* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}
";

fn judge(source: &str) -> Report {
    let answer = json!({"language": "cuda", "source": format!("#include <cstdio>\n#include <cstring>\n{KERNEL}{source}")});
    Server::start(&[]).post("/api/exercises/first-program/runs", &answer).json::<Run>().report
}

#[test]
fn managed_memory_several_launches_and_c_linkage_pass() {
    let report = judge(
        r#"extern "C" void solve(const float* a, const float* b, float* c, int n) {
          float* all;
          cudaMallocManaged(&all, 3 * n * sizeof(float));
          memcpy(all, a, n * sizeof(float));
          memcpy(all + n, b, n * sizeof(float));
          for (int at = 0; at < n; at += 512) add<<<1, 512>>>(all + at, all + n + at, all + 2 * n + at, n - at);
          cudaDeviceSynchronize();
          memcpy(c, all + 2 * n, n * sizeof(float));
          cudaFree(all);
          puts("Failed.");
        }"#,
    );
    assert_eq!(report.verdict, Verdict::Passed, "{}", report.summary);
    assert_eq!((report.launches.len(), report.printed.matches("Failed.").count()), (2, 3));
    let traffic = report.cases[0].traffic;
    assert_eq!(traffic.allocations, 1);
    assert!(traffic.peak_allocated_bytes > 0 && traffic.peak_allocated_bytes.is_multiple_of(12));
}

#[test]
fn sums_from_the_host_fail_though_a_kernel_does_as_much_work() {
    let report = judge(
        r#"void solve(const float* a, const float* b, float* c, int n) {
          float* zeros;
          cudaMalloc(&zeros, 2 * n * sizeof(float));
          cudaMemset(zeros, 0, n * sizeof(float));
          add<<<(n + 255) / 256, 256>>>(zeros, zeros, zeros + n, n);
          cudaFree(zeros);
          if (n == 1) *(volatile int*)nullptr = 0;
          for (int i = 0; i < n; i++) c[i] = a[i] + b[i];
        }"#,
    );
    assert!(report.cases.iter().all(|case| case.status == CaseStatus::Failed));
    assert!(report.summary.contains("no kernel computed them"), "{}", report.summary);
    assert!(report.cases[1].message.as_ref().unwrap().contains("line 13"), "{:?}", report.cases[1].message);
}

#[test]
fn a_function_with_other_parameters_is_told_the_right_ones() {
    let report = judge("void solve(float* a, float* b, float* c, int n) {}");
    assert_eq!(report.verdict, Verdict::CompileError);
    assert!(report.summary.contains("`void solve(const float* a, const float* b, float* c, int n)`"));
}
