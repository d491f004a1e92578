//! The generator's own promises, without which the other properties would prove little.

use std::collections::BTreeSet;

use flint_ir::testing::laws::{self, Violation};
use flint_ir::testing::{Generator, assert_for_all};
use flint_ir::{Census, Depth, Primitive, Program, Term, Type, check, interpret, reduce};

#[test]
fn programs_are_well_typed_and_end() {
    assert_for_all(Generator::default(), 300, |program| match laws::behaviour(program) {
        Some(_) => Ok(()),
        None => Err(Violation::new("it is ill typed, undefined or too slow")),
    });
}

#[test]
fn programs_have_the_size_that_is_asked_for() {
    for size in [100, 1_000, 30_000] {
        let program = Generator::default().with_size(size).program(1);
        assert!((size..size + 500).contains(&program.size()), "{} for {size}", program.size());
        assert!(interpret(&program).ending.is_complete());
    }
}

#[test]
fn a_seed_always_gives_the_same_program() {
    let text = |seed| Generator::default().program(seed).to_string();
    assert_eq!(text(3), text(3));
    assert_ne!(text(3), text(4));
}

#[test]
fn programs_reach_the_whole_language() {
    let programs: Vec<_> = (0..400).map(|seed| Generator::default().program(seed)).collect();
    let mut unused: BTreeSet<_> = Primitive::ALL.iter().map(|each| each.name()).collect();
    let (mut deepest, mut escapes, mut printing) = (Depth::TOP, 0, 0);
    let (mut unpackings, mut constructors) = (0, 0);
    for program in &programs {
        let census = Census::new(program);
        program.walk(program.main, &mut |variables, term| {
            if let Term::Primitive(operation) | Term::Branch { test: operation, .. } = term {
                unused.remove(operation.primitive.name());
            }
            unpackings += usize::from(matches!(term, Term::Unpack { .. }));
            constructors +=
                term.type_parameters().iter().filter(|it| it.constraint.kind.arity() > 0).count();
            for &variable in variables {
                let is_abstraction =
                    matches!(program.types[program[variable].ty], Type::Forall { .. });
                escapes += usize::from(is_abstraction && census.escapes(variable));
                deepest = deepest.max(program[variable].depth);
            }
        });
        printing += usize::from(interpret(program).stdout.len() > 10);
    }
    let outside = ["sys.", "pointer.", "c.", "structure.", "object.", "fork.", "top."];
    let interrupts =
        ["control.on_interrupt", "control.catch", "control.pending", "control.take_pending"];
    let traces =
        ["exn.trace", "exn.reraise", "exn.mark", "exn.backtrace", "exn.payload", "tag.described"];
    unused.retain(|name| {
        !outside.iter().chain(&interrupts).chain(&traces).any(|family| name.starts_with(family))
    });
    assert_eq!(unused, BTreeSet::new());
    assert!(deepest >= Depth::new(4) && escapes >= 20, "{deepest:?}, {escapes} escapes");
    assert!(unpackings >= 50 && constructors >= 50, "{unpackings} and {constructors}");
    assert!(printing >= 360, "only {printing} programs print much");
}

#[test]
fn reduction_offers_only_well_typed_programs_and_gets_small() {
    for seed in 0..10 {
        let generator = Generator::default();
        let program =
            if seed < 6 { generator } else { generator.with_boxed_escapes() }.program(seed);
        let Some(&wanted) = interpret(&program).stdout.iter().rfind(|&&byte| byte != b' ') else {
            continue;
        };
        let reduced = reduce(program, |candidate: &Program| {
            check(candidate).unwrap_or_else(|error| panic!("{error:?} in\n{candidate}"));
            laws::behaviour(candidate).is_some_and(|outcome| outcome.stdout.contains(&wanted))
        });
        assert!(reduced.size() <= 15, "from seed {seed}:\n{reduced}");
    }
}
