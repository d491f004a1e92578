//! The lambda passes and the text form, against the checker and the interpreter.

use flint_ir::testing::{Generator, assert_for_all, config, laws, nested_abstractions};
use flint_ir::{Census, Pass, PrintOptions, Program, Report};
use flintc::lcontract::Contract;
use flintc::specialize::{Cloning, Derive};
use flintc::{Compiler, Level, Passes, Pipeline, Specialization};
use proptest::prelude::*;

fn standard(level: Level, specialization: Specialization) -> Passes<Program> {
    Pipeline::standard(level, specialization).lambda
}

fn is_sound(program: &Program, passes: &Passes<Program>) -> Result<Program, laws::Violation> {
    laws::is_sound(program, &passes.iter().collect::<Vec<_>>())
}

fn names() -> Vec<&'static str> {
    let mut names: Vec<_> = Pipeline::default().lambda.iter().map(Pass::name).collect();
    names.sort_unstable();
    names.dedup();
    names
}

#[test]
fn each_pass_is_sound_alone() {
    for name in names() {
        let mut passes = Pipeline::default().lambda;
        passes.reorder([name]).unwrap();
        assert_for_all(Generator::default(), 100, |program| is_sound(program, &passes).map(drop));
        let with_packages = Generator::default().with_boxed_escapes();
        assert_for_all(with_packages, 25, |program| is_sound(program, &passes).map(drop));
    }
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn compaction_keeps_the_text_and_nothing_else(sample in Generator::default()) {
        let mut program = sample.program.clone();
        Cloning::default().run(&mut program, &mut Report::default()).unwrap();
        let options = PrintOptions::default().with_sites(true);
        let text = program.display(&options).to_string();
        program.compact();
        prop_assert_eq!(program.display(&options).to_string(), text);
        prop_assert!(flint_ir::check(&program).is_ok());

        let (mut variables, mut bodies) = (0, 1);
        program.walk(program.main, &mut |bound, term| {
            variables += bound.len();
            program.for_each_body(term, |binders, _| {
                (variables, bodies) = (variables + binders.len(), bodies + 1);
            });
        });
        prop_assert_eq!((program.variables.len(), program.bodies.len()), (variables, bodies));
        prop_assert_eq!(Census::new(&program).size(), program.size());
    }

    #[test]
    fn passes_are_sound_in_any_order(
        order in prop::collection::vec(prop::sample::select(names()), 2..10),
        mode in prop::sample::select(&[Specialization::Full, Specialization::AllShapes][..]),
        sample in Generator::default(),
    ) {
        let mut passes = standard(Level::O2, mode);
        passes.reorder(order).unwrap();
        is_sound(&sample.program, &passes)?;
    }

    #[test]
    fn passes_are_sound_with_any_fuel(fuel in 0..200u64, sample in Generator::default()) {
        let mut compiler = Compiler::new();
        compiler.fuel = Some(fuel);
        let mut program = sample.program.clone();
        compiler.run_lambda_passes(&mut program)?;
        if let Some(expected) = laws::behaviour(&sample.program) {
            prop_assert_eq!(laws::behaviour(&program), Some(expected));
        }
    }
}

#[test]
fn the_full_pipeline_is_sound() {
    let passes = standard(Level::O2, Specialization::Full);
    assert_for_all(Generator::default(), 120, |program| is_sound(program, &passes).map(drop));
}

#[test]
fn the_shape_pipeline_is_sound() {
    let passes = standard(Level::O2, Specialization::AllShapes);
    assert_for_all(Generator::default(), 120, |program| is_sound(program, &passes).map(drop));
}

#[test]
fn no_abstraction_survives_full_cloning() {
    let passes = standard(Level::O0, Specialization::Full);
    assert_for_all(Generator::default().with_escapes(false), 150, |program| {
        laws::is_monomorphic(&is_sound(program, &passes)?)
    });
}

#[test]
fn only_abstractions_over_box_survive_cloning_by_shape() {
    let cloning = Cloning::new(Specialization::AllShapes);
    assert_for_all(Generator::default().with_escapes(false), 150, |program| {
        laws::abstracts_only_over_box(&laws::is_sound(program, &[&Derive, &cloning])?)
    });
}

#[test]
fn deeply_nested_abstractions_keep_their_meaning() {
    let program = nested_abstractions(40);
    assert_eq!(laws::behaviour(&program).unwrap().ending.to_string(), "returned 40");
    is_sound(&program, &standard(Level::O2, Specialization::AllShapes)).unwrap();
    laws::is_monomorphic(&laws::is_sound(&program, &[&Derive]).unwrap()).unwrap();
}

#[test]
fn derivation_copies_no_function() {
    assert_for_all(Generator::default(), 200, |program| laws::copies_no_function(program, &Derive));
}

#[test]
fn a_second_derivation_changes_nothing() {
    assert_for_all(Generator::default().with_escapes(false), 200, |program| {
        laws::is_idempotent(program, &Derive)
    });
}

#[test]
fn contraction_never_grows_a_program() {
    assert_for_all(Generator::default(), 200, |program| laws::never_grows(program, &Contract));
}

#[test]
fn text_round_trips_after_every_pass() {
    let passes = standard(Level::O2, Specialization::AllShapes);
    assert_for_all(Generator::default(), 25, |program| {
        laws::round_trips(program)?;
        let mut program = program.clone();
        passes.iter().try_for_each(|pass| {
            program = laws::is_sound(&program, &[pass])?;
            laws::round_trips(&program)
        })
    });
}
