//! All of `flintc`, with the two example passes added. `--disable-pass` leaves either out.

use flint_example_passes::{CountCalls, Reuse};

fn main() -> std::process::ExitCode {
    flintc::CommandLine::new()
        .customise(|pipeline| {
            pipeline.lambda.push_front(CountCalls);
            pipeline.lambda.insert_after("equality", Reuse)
        })
        .main()
}
