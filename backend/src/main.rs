fn main() -> std::process::ExitCode {
    warpschool::cli::main()
}
