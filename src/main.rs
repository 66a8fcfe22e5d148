fn main() -> std::process::ExitCode {
    clipwright::cli::main()
}
