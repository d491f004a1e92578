//! Each rule of each pass on a small program, beside a near miss that must stay.

mod analysis;
mod calls;
mod cells;
mod close;
mod convert;
mod exceptions;
mod halts;
mod holes;
mod interpreter;
mod lists;
mod loops;
mod peel;
mod ranges;
mod redundancy;
mod regions;
mod results;
mod schedule;
mod simplify;
mod sink;
mod text;
mod thread;
mod trials;
mod unbox;
mod unfold;
mod unroll;

use flint_cps::{Program, parse};
use flint_ir::testing::{Snapshot, laws};
use flint_ir::{Pass, Report};

/// What stands before the functions of a test in CPS text.
const STATICS: &str = "static @Failure = {0: #1}\nstatic @Stop = {0: #3}\n";
const MAIN: &str = "\nchunk main()\n    return ()\n\n";

/// Runs `passes` on the functions in `source`, and gives the remarks and then the new functions. If they
/// change anything, they must also keep the behaviour of some [`trials`].
#[track_caller]
fn run(passes: &[&dyn Pass<Program>], source: &str) -> String {
    let preamble = format!("{STATICS}{MAIN}");
    let program = parse(&format!("{preamble}{source}")).expect("the input should be well formed");
    let snapshot = apply(passes, program.clone());
    if !snapshot.ends_with(&program.to_string()) {
        let trials = trials::of(&program, source);
        assert!(!trials.is_empty(), "no function runs to an end on any of the arguments");
        for trial in trials {
            laws::is_sound(&trial, passes).unwrap_or_else(|error| panic!("{error}\n{trial}"));
        }
    }
    snapshot.replacen(&preamble, "", 1)
}

/// Checks that a pass changes nothing, and gives its remarks.
#[track_caller]
fn keeps(pass: &dyn Pass<Program>, source: &str) -> String {
    let (before, after) = (run(&[], source), run(&[pass], source));
    let (remarks, code): (Vec<_>, Vec<_>) = after.lines().partition(|line| line.starts_with(';'));
    assert_eq!(code, before.lines().collect::<Vec<_>>());
    remarks.join("\n")
}

/// As [`run`], for a whole program in the lambda IR.
#[track_caller]
fn compile(passes: &[&dyn Pass<Program>], source: &str) -> String {
    let source = flint_ir::parse(source).expect("the input should parse");
    flint_ir::check(&source).expect("the input should be well typed");
    let program = flint_cps::convert(&source, &mut Report::default());
    apply(passes, program.expect("the input should convert"))
}

/// Every step must also leave a program that reads back from its text.
#[track_caller]
fn apply(passes: &[&dyn Pass<Program>], program: Program) -> String {
    let reads_back = |snapshot: Snapshot<Program>| {
        laws::round_trips(snapshot.program()).unwrap_or_else(|error| panic!("{error}"));
        snapshot
    };
    let start = reads_back(Snapshot::new(program));
    passes.iter().fold(start, |snapshot, &pass| reads_back(snapshot.run(pass))).to_string()
}
