//! Short, seeded campaigns of generated SML.

use std::process::Command;

use flintc::testing::sml::{Dialect, Program};

/// Requires that nearly all of so many programs are compared, and that none disagrees.
fn agree(property: &str, programs: usize, batch: usize) {
    let findings = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_flint-suite"));
    command
        .arg("generate")
        .args(property.split(' '))
        .args(["--shrink", "0", "--findings"])
        .arg(findings.path());
    command.args([format!("--programs={programs}"), format!("--batch={batch}")]);
    let output = command.output().unwrap();
    let report = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success(), "{report}");
    let totals = report.lines().last().unwrap();
    let agreed: usize = totals.split(' ').next().unwrap().parse().unwrap();
    assert!(agreed * 10 >= programs * 9, "{report}");
}

#[test]
fn every_mode_prints_what_the_interpreter_does() {
    agree("behaviour", 100, 20);
}

#[test]
fn optimised_code_keeps_what_the_interpreter_can_reach() {
    agree("space", 40, 4);
}

#[test]
fn fast_loops_leave_what_the_interpreter_does() {
    agree("loops", 100, 100);
}

#[test]
fn mutable_fields_behave_as_refs() {
    agree("records", 50, 10);
}

#[test]
fn no_temporary_outlives_its_region() {
    agree("regions", 30, 15);
}

#[test]
fn the_top_level_prints_what_the_interpreter_does() {
    agree("behaviour --prompt", 10, 2);
}

// In five batches, each mode has a turn, and each number of workers meets every schedule.
#[test]
fn tasks_without_races_print_what_a_sequential_run_does() {
    agree("forks --rotate", 50, 10);
}

#[test]
fn tasks_that_race_read_only_what_was_written() {
    agree("races --rotate", 50, 10);
}

#[test]
fn programs_reach_the_whole_language() {
    let dialect = Dialect { continuations: true, threads: true };
    let text: String =
        (0..300).map(|seed| Program::generate(seed, dialect, 5).to_string()).collect();
    let features = [
        "functor ",
        ":> ",
        "where type",
        "eqtype",
        "datatype ",
        "exception ",
        "fun (''a",
        "\nand ",
        "while ",
        "raise ",
        "...}",
        "Int5.",
        "Int64.",
        "IntInf.",
        "Word8.",
        "Word31.",
        "Real32.",
        "Array.update",
        "Vector.",
        "mapStream",
        "Cont.throw",
        "jump ",
        "parallel ",
        "yield ",
    ];
    for feature in features {
        assert!(text.contains(feature), "no program has `{feature}`");
    }
}

#[test]
fn a_seed_always_gives_the_same_program() {
    let text = |seed| Program::generate(seed, Dialect::default(), 5).declarations[1..].concat();
    assert_eq!(text(3), text(3));
    assert_ne!(text(3), text(4));
}

#[test]
fn generation_ends_for_every_seed() {
    // Phrases with no size left can still have parts, such as an exception that carries others.
    let dialect = Dialect { continuations: true, threads: true };
    for seed in (600..800).chain(50_900..51_000) {
        let program = Program::generate(seed, dialect, 2);
        assert!(program.declarations.concat().len() < 1 << 20, "seed {seed}");
    }
}
