//! Each rule of each pass on a small program, beside a near miss that must stay.

mod analysis;
mod calls;
mod cells;
mod close;
mod convert;
mod exceptions;
mod halts;
mod holes;
mod peel;
mod ranges;
mod redundancy;
mod results;
mod simplify;
mod sink;
mod text;
mod thread;
mod unbox;

use flint_cps::{Program, check, parse};
use flint_ir::{Pass, Report};

/// What stands before the functions of a test in CPS text.
const PREAMBLE: &str = "\
static @Failure = {0: #1}
static @Stop = {0: #3}

chunk main()
    return ()

";

/// Runs `passes` on the functions in `source`, and gives the remarks and then the new functions.
#[track_caller]
fn run(passes: &[&dyn Pass<Program>], source: &str) -> String {
    let program = parse(&format!("{PREAMBLE}{source}")).expect("the input should be well formed");
    apply(passes, program).replacen(PREAMBLE, "", 1)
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

/// Every step must leave a program that is well formed, and that reads back from its text.
#[track_caller]
fn apply(passes: &[&dyn Pass<Program>], mut program: Program) -> String {
    let verify = |program: &Program| {
        check(program).unwrap_or_else(|error| panic!("{}\n{program}", error.message));
        let text = program.listing().as_file().to_string();
        let again = parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert_eq!(again.listing().as_file().to_string(), text);
    };
    verify(&program);
    let mut report = Report::with_remarks();
    for pass in passes {
        pass.run(&mut program, &mut report).expect("the program should be within the limits");
        verify(&program);
    }
    let remarks = report.remarks().into_iter().map(|remark| format!("; {}\n", remark.message));
    remarks.chain([program.to_string()]).collect()
}
