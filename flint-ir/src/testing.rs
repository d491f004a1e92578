//! Property tests for passes, under the feature `testing`: a generator of well-typed programs, and
//! the laws that passes obey.
//!
//! ```
//! # use flint_ir::{Diagnostic, Pass, Program, Report};
//! # struct MyPass;
//! # impl Pass for MyPass {
//! #     fn name(&self) -> &'static str { "mine" }
//! #     fn description(&self) -> &'static str { "Does nothing" }
//! #     fn run(&self, _: &mut Program, _: &mut Report) -> Result<(), Diagnostic> { Ok(()) }
//! # }
//! flint_ir::testing::assert_sound(&MyPass);
//! ```
//!
//! Runs are repeatable. `FLINT_CASES` in the environment sets how many programs each property
//! meets, and `FLINT_SEED` chooses other programs.

mod generate;
pub mod laws;
mod nested;
mod strategy;

use std::cell::Cell;

use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};

pub use self::generate::Generator;
pub use self::nested::nested_abstractions;
pub use self::strategy::{Sample, Shrinker};
use crate::{Pass, Program};

/// Tests on generated programs that a pass [keeps their types and their behaviour](laws::is_sound).
///
/// # Panics
///
/// If it does not, with a program that shows it, reduced.
#[track_caller]
pub fn assert_sound(pass: &dyn Pass) {
    assert_for_all(Generator::default(), 200, |program| laws::is_sound(program, &[pass]).map(drop));
}

/// Tests a property on so many generated programs, unless `FLINT_CASES` says otherwise.
///
/// # Panics
///
/// If the property fails or panics, with a program that shows it, reduced.
#[track_caller]
pub fn assert_for_all(
    generator: Generator,
    cases: u32,
    property: impl Fn(&Program) -> Result<(), laws::Violation>,
) {
    let mut runner = TestRunner::new(config(cases));
    let (tried, last_seed) = (Cell::new(0), Cell::new(None));
    let outcome = runner.run(&generator, |sample| {
        if last_seed.replace(Some(sample.seed)) != Some(sample.seed) {
            tried.set(tried.get() + 1);
        }
        property(&sample.program).map_err(|violation| TestCaseError::fail(violation.to_string()))
    });
    match outcome {
        Ok(()) => {}
        Err(TestError::Fail(reason, sample)) => {
            panic!("program {} breaks a law: {reason}\n\n{sample:?}", tried.get())
        }
        Err(TestError::Abort(reason)) => panic!("the property was not tested: {reason}"),
    }
}

/// The settings that [`assert_for_all`] uses, for properties that are written with `proptest!`.
pub fn config(cases: u32) -> Config {
    Config {
        cases: setting("FLINT_CASES").unwrap_or(cases),
        rng_seed: RngSeed::Fixed(setting("FLINT_SEED").unwrap_or(0)),
        max_shrink_iters: 100_000,
        failure_persistence: None,
        ..Config::default()
    }
}

fn setting<T: std::str::FromStr>(name: &str) -> Option<T> {
    let text = std::env::var(name).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{name} should be a number, not `{text}`")))
}
