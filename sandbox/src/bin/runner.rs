//! Does inside a jail whatever touches a student's code. It holds no lesson, reference or solution.

fn main() -> std::io::Result<()> {
    warpschool_sandbox::runner::main()
}
