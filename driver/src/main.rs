//! The `flintc` command.

fn main() -> std::process::ExitCode {
    flintc::CommandLine::new().main()
}
