//! All of `flintc`, with the example passes added. `--disable-pass` leaves any out.

use flint_example_passes::{ConvertClosures, CountCalls, Defunctionalise, Reuse};

fn main() -> std::process::ExitCode {
    flintc::CommandLine::new()
        .customise(|pipeline| {
            pipeline.lambda.push_front(CountCalls);
            pipeline.lambda.push(ConvertClosures);
            pipeline.lambda.turn_off("convert-closures")?;
            pipeline.lambda.push(Defunctionalise);
            pipeline.lambda.insert_after("equality", Reuse)
        })
        .main()
}
