//! All of `flintc`, with the example passes added. `--enable-pass` turns on those that are off.

use flint_example_passes::{
    ConvertClosures, CountCalls, Defunctionalise, Hoist, Reuse, map_fusion,
};

fn main() -> std::process::ExitCode {
    flintc::CommandLine::new()
        .customise(|pipeline| {
            pipeline.lambda.push_front(CountCalls);
            pipeline.lambda.push_front(map_fusion().expect("the rule is well typed"));
            pipeline.lambda.push(ConvertClosures);
            pipeline.lambda.push(Defunctionalise);
            for name in ["map-fusion", "convert-closures", "defunctionalise"] {
                pipeline.lambda.turn_off(name)?;
            }
            pipeline.cps.insert_before("redundancy", Hoist)?;
            pipeline.lambda.insert_after("equality", Reuse)
        })
        .main()
}
