//! Whole OpenCL host programs, on PoCL in the jail.

use warpschool_api::{DeviceKind, Report, Verdict};
use warpschool_sandbox::jail::Cancel;
use warpschool_sandbox::program::{self, Options, Sources};

use crate::SANDBOX;

fn run(files: &[(&str, &str)], options: Options) -> Report {
    let sources = Sources::new(files.iter().map(|&(name, text)| (name.into(), text.into())));
    let finished =
        program::run(&SANDBOX, &sources, Default::default(), options, &Cancel::default(), |_| {}).unwrap();
    assert!(!finished.files.contains_key("squares.cl"));
    finished.report
}

/// As a textbook writes it: for a GPU, with the kernel in a file.
const HOST: &str = r#"
    #include <CL/cl.h>
    #include <stdio.h>
    int main(void) {
        static char text[4096];
        const char *source = text;
        if (!fread(text, 1, sizeof text - 1, fopen("squares.cl", "r"))) return 2;
        cl_platform_id platform;
        cl_device_id device;
        clGetPlatformIDs(1, &platform, NULL);
        if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL)) return 3;
        cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
        cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
        cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
        if (clBuildProgram(program, 1, &device, "-I.", NULL, NULL)) return 4;
        cl_kernel kernel = clCreateKernel(program, "squares", NULL);
        int out[8];
        size_t items = 8;
        cl_mem buffer = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof out, NULL, NULL);
        clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL);
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof out, out, 0, NULL, NULL);
        printf("%d %d\n", out[2], out[7]);
    }"#;

fn run_kernel(body: &str, options: Options) -> Report {
    let kernel = format!(
        "#include \"plus.h\"\n__kernel void squares(volatile __global int* out) {{ int i = get_global_id(0); {body} }}"
    );
    run(&[("main.c", HOST), ("squares.cl", &kernel), ("plus.h", "#define PLUS 1\n")], options)
}

#[test]
fn a_c_program_that_asks_for_a_gpu_runs_and_is_said_to_be_on_a_cpu() {
    let report = run_kernel("out[i] = i * i + PLUS;", Options::default());
    assert_eq!((report.verdict, &*report.printed), (Verdict::Passed, "5 50\n"), "{report:?}");
    assert_eq!((report.device.unwrap().kind, report.time), (DeviceKind::Software, None));
    let [warning] = &report.diagnostics[..] else { panic!("{:?}", report.diagnostics) };
    assert!(warning.message.contains("(PoCL), which is no GPU"), "{warning:?}");
}

#[test]
fn the_cpp_bindings_work_under_their_old_name() {
    let main = r#"
        #define __CL_ENABLE_EXCEPTIONS
        #include <CL/cl.hpp>
        #include <iostream>
        int main() {
            cl::Context context(CL_DEVICE_TYPE_GPU);
            cl::CommandQueue queue(context);
            cl::Program program(context, "kernel void k(global int* a) { a[get_global_id(0)] *= 3; }", true);
            std::vector<int> numbers = {1, 2, 3};
            cl::Buffer buffer(context, numbers.begin(), numbers.end(), false);
            cl::KernelFunctor<cl::Buffer>(program, "k")(cl::EnqueueArgs(queue, cl::NDRange(3)), buffer);
            cl::copy(queue, buffer, numbers.begin(), numbers.end());
            std::cout << numbers[2] << std::endl;
        }"#;
    let report = run(&[("main.cpp", main)], Options::default());
    assert_eq!((report.verdict, &*report.printed), (Verdict::Passed, "9\n"), "{report:?}");
}

#[test]
fn a_kernel_that_crashes_or_never_ends_fails_its_program() {
    let report = run_kernel("out[(long)i << 40] = 1;", Options::default());
    assert_eq!(report.verdict, Verdict::Failed);
    assert_eq!(report.program.unwrap().crash.unwrap().signal, "SIGSEGV");
    let report = run_kernel("for (;;) out[i]++;", Options { host_seconds: 3, ..Options::default() });
    assert!(report.verdict == Verdict::Failed && report.summary.contains("limit of 3 s"), "{report:?}");
}
