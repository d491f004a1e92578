//! Each rule of each pass on a small program, beside a near miss that must stay.

mod cloning;
mod datatypes;
mod derive;
mod equality;
mod flatten;
mod flatten_data;
mod propagate;
mod prune;

use flint_ir::{Pass, Report, check, interpret, parse};

/// Runs `passes` on `source`, and gives the first one's remarks and then the new program. Every
/// step must keep the program well typed and its behaviour the same.
#[track_caller]
fn run(passes: &[&dyn Pass], source: &str) -> String {
    let mut program = parse(source).expect("the input should parse");
    check(&program).expect("the input should be well typed");
    let behaviour = interpret(&program);
    assert!(behaviour.ending.is_complete(), "{behaviour:?}");

    let mut reports = passes.iter().map(|pass| {
        let mut report = Report::with_remarks();
        pass.run(&mut program, &mut report).expect("the program should be within the limits");
        check(&program).unwrap_or_else(|error| panic!("{}\n{program}", error.message));
        assert_eq!(interpret(&program), behaviour, "\n{program}");
        report
    });
    let first = reports.next().expect("there is a pass");
    reports.for_each(drop);
    let remarks = first.remarks().into_iter().map(|remark| format!("; {}\n", remark.message));
    remarks.chain([program.to_string()]).collect()
}
