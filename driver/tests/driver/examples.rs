//! The programs in `examples/` that use continuations, threads and C.

use crate::Project;

#[track_caller]
fn prints(name: &str, expected: &str) {
    let source = format!("{}/../examples/{name}.sml", env!("CARGO_MANIFEST_DIR"));
    let project = Project::with(&[]);
    project.output(&format!("flintc --verify --default-ann 'allowFFI true' '{source}' -o example"));
    assert_eq!(project.output("./example"), expected);
    assert_eq!(project.output("FLINT_RUNTIME=stress ./example"), expected);
}

#[test]
fn generator() {
    prints("generator", "true\nfalse\n");
}

#[test]
fn channels() {
    prints("channels", "2 3 5 7 11 13 17 19 23 29 31 37 41 43 47\n");
}

#[test]
fn qsort() {
    prints("qsort", "0.151 ~0.178 0.224 ~0.260 0.300 ~0.397 0.765 1.000\n");
}
