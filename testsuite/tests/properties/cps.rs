//! Conversion and the passes on CPS, against the checker and the interpreter.

use flint_ir::testing::laws::Violation;
use flint_ir::testing::{Generator, assert_for_all, config, laws};
use flint_ir::{Pass, Program, Report};
use flintc::cps;
use flintc::{Compiler, Error, Level, Pipeline, Specialization};
use proptest::prelude::*;

fn generator() -> Generator {
    Generator::default().with_escapes(false)
}

/// Converts a program after the lambda passes of a level.
fn convert(program: &Program, level: Level, mode: Specialization) -> Result<cps::Program, Error> {
    let (mut compiler, mut program) = (Compiler::new(), program.clone());
    compiler.pipeline = Pipeline::standard(level, mode);
    compiler.run_lambda_passes(&mut program)?;
    compiler.convert(&program)
}

#[test]
fn conversion_and_each_pass_keep_the_behaviour() {
    let passes = Pipeline::default().cps;
    for (level, mode) in [(Level::O0, Specialization::Full), (Level::O2, Specialization::Shape)] {
        assert_for_all(generator(), 60, |program| {
            let converted =
                convert(program, level, mode).map_err(|it| Violation::new(it.to_string()))?;
            let expected = laws::behaviour(program);
            if expected.is_some() && laws::behaviour(&converted) != expected {
                return Err(Violation::new(format!("in CPS: {:?}", cps::interpret(&converted))));
            }
            laws::is_sound(&converted, &passes.iter().collect::<Vec<_>>()).map(drop)
        });
    }
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn passes_are_sound_with_any_fuel(fuel in 0..12u64, sample in generator()) {
        let mut program = convert(&sample.program, Level::O1, Specialization::Full)?;
        let expected = laws::behaviour(&program);
        for pass in Pipeline::default().cps.iter() {
            pass.run(&mut program, &mut Report::default().with_fuel(Some(fuel))).unwrap();
            prop_assert!(cps::check(&program).is_ok(), "after `{}`", pass.name());
        }
        prop_assert!(expected.is_none() || laws::behaviour(&program) == expected);
    }

    /// Dropping dead code and joining straight code take none, so `simplify` is left out.
    #[test]
    fn no_optional_pass_changes_a_program_without_fuel(sample in generator()) {
        let required = Pipeline::standard(Level::O0, Specialization::Full).cps;
        let mut program = convert(&sample.program, Level::O1, Specialization::Full)?;
        for pass in Pipeline::default().cps.iter() {
            if !required.contains(pass.name()) && pass.name() != cps::Simplify.name() {
                let mut starved = program.clone();
                pass.run(&mut starved, &mut Report::default().with_fuel(Some(0))).unwrap();
                prop_assert_eq!(starved.to_string(), program.to_string(), "{}", pass.name());
            }
            pass.run(&mut program, &mut Report::default()).unwrap();
        }
    }
}
