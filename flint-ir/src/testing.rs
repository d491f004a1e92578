//! Tests for passes, under the feature `testing`: a generator of well-typed programs, the [`laws`]
//! that passes obey, and [snapshots](snapshot). `flintc::testing` has all this, and also tries a pass
//! on CPS or on SML.
//!
//! Runs are repeatable. `FLINT_CASES` in the environment sets how many programs each property
//! meets, and `FLINT_SEED` chooses other programs.

mod generate;
pub mod laws;
mod nested;
mod snapshot;
mod strategy;

use std::cell::Cell;

use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};

pub use proptest;

pub use self::generate::Generator;
pub use self::nested::nested_abstractions;
pub use self::snapshot::{Snapshot, snapshot};
pub use self::strategy::{Sample, Shrinker};
use crate::{Pass, Program};

/// Tests on generated programs that a pass [keeps their types and their behaviour](laws::is_sound).
///
/// # Panics
///
/// If it does not, with a program that shows it, reduced. Or if it changes none of them.
#[track_caller]
pub fn assert_sound(pass: &dyn Pass) {
    let (tried, has_fired) = (Cell::new(0), Cell::new(false));
    assert_for_all(Generator::default(), 200, |program| {
        let result = laws::is_sound(program, &[pass])?;
        tried.update(|tried| tried + 1);
        has_fired.update(|has_fired| has_fired || result.to_string() != program.to_string());
        Ok(())
    });
    assert!(has_fired.get(), "{}", laws::Violation::never_fired(pass.name(), tried.get()));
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

/// The seeds of so many programs, as `FLINT_CASES` and `FLINT_SEED` allow.
pub fn seeds(cases: u32) -> impl Iterator<Item = u64> {
    let first = setting::<u64>("FLINT_SEED").unwrap_or(0).rotate_left(32);
    (0..config(cases).cases).map(move |case| first.wrapping_add(case.into()))
}

fn setting<T: std::str::FromStr>(name: &str) -> Option<T> {
    let text = std::env::var(name).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{name} should be a number, not `{text}`")))
}
