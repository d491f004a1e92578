//! The time that each lambda pass takes, on generated programs of three sizes and on deeply nested
//! abstractions. A benchmark is named `PASS/SERIES/SIZE`, and a filter picks some:
//!
//! ```text
//! cargo bench -p flint-testsuite --features benchmarks -- 'derive/.*/10000$'
//! ```

use std::cell::LazyCell;
use std::time::Duration;

use criterion::{BatchSize, Criterion, SamplingMode};
use flint_ir::testing::{Generator, nested_abstractions};
use flint_ir::{Pass, Program, Report};
use flintc::Pipeline;

const TERMS: [usize; 3] = [10_000, 100_000, 1_000_000];
const DEPTHS: [usize; 3] = [30, 300, 3_000];

fn main() {
    let started = flint_ir::on_deep_stack(|| {
        let criterion =
            Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(300));
        let mut criterion =
            criterion.measurement_time(Duration::from_secs(2)).configure_from_args();
        for terms in TERMS {
            let generator = Generator::default().with_size(terms).with_escapes(false);
            measure(&mut criterion, &format!("generated/{terms}"), || generator.program(1));
        }
        for depth in DEPTHS {
            measure(&mut criterion, &format!("nested/{depth}"), || nested_abstractions(depth));
        }
        criterion.final_summary();
    });
    started.expect("a thread should start");
}

/// Each pass gets what it would in the standard pipeline, where it first occurs. The passes on
/// polymorphism get the program as it is, since contraction would leave little of it.
fn measure(criterion: &mut Criterion, name: &str, make: impl Fn() -> Program) {
    let pipeline = Pipeline::default().lambda;
    let passes: Vec<_> = pipeline.iter().collect();
    for (position, pass) in passes.iter().enumerate() {
        if passes[..position].iter().any(|earlier| earlier.name() == pass.name()) {
            continue;
        }
        let earlier = if matches!(pass.name(), "derive" | "clone") { 0 } else { position };
        // Nothing is made for a benchmark that the filter leaves out.
        let input = LazyCell::new(|| {
            passes[..earlier].iter().fold(make(), |program, &pass| run(pass, program))
        });
        let mut group = criterion.benchmark_group(pass.name());
        group.sampling_mode(SamplingMode::Flat).bench_function(name, |bencher| {
            bencher.iter_batched(
                || Program::clone(&input),
                |program| run(*pass, program),
                BatchSize::PerIteration,
            );
        });
    }
}

fn run(pass: &dyn Pass, mut program: Program) -> Program {
    pass.run(&mut program, &mut Report::default())
        .expect("the program should be within the limits");
    program
}
