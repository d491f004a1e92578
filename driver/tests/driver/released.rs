//! Files that `flintc opt` wrote in version 0.1.0 still run. They must never be written again.

use crate::Project;

/// Each program checks its own results, and reports success by raising an exception.
#[track_caller]
fn raises(name: &str, text: &str, exception: &str) {
    let project = Project::with(&[(name, text)]);
    for level in ["-O0", "-O2"] {
        let script = format!("flintc run --verify {level} {name}");
        project.assert_fails(&script, 1, &format!("unhandled exception: {exception}\n"));
    }
}

#[test]
fn polymorphic_lambda_ir() {
    raises("tree.flint", include_str!("released/tree.flint"), "Fail: six");
}

#[test]
fn cps_before_closure_conversion() {
    raises("tree.cps", include_str!("released/tree.cps"), "Fail: six");
}

#[test]
fn closed_cps_with_slots_and_the_fact_grows() {
    raises("slots.cps", include_str!("released/slots.cps"), "Sum");
}
