//! A short, seeded campaign against each fuzz target.

use std::process::Command;

/// Gives the exit status, the report, and the names of the files that are left.
fn fuzz(arguments: &[&str]) -> (Option<i32>, String, Vec<String>) {
    let findings = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_flint-suite"));
    command.arg("fuzz").current_dir(env!("CARGO_MANIFEST_DIR"));
    // The whole corpus has the manual in it, and a change of wording should not change the mutants.
    for folder in ["programs/language", "../frontend/tests", "../flint-ir/tests", "../cps/tests"] {
        command.args(["--corpus", folder]);
    }
    let output = command.args(arguments).arg("--findings").arg(findings.path());
    let output = output.output().unwrap();
    let report = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    let entries = findings.path().read_dir().unwrap();
    let left = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    (output.status.code(), report, left.collect())
}

#[test]
fn no_mutant_finds_a_fault() {
    let campaigns = [
        ("parser", "1000"),
        ("mlb", "300"),
        ("elaborator", "300"),
        ("passes", "100"),
        ("flint", "500"),
        ("cps", "500"),
    ];
    for (target, cases) in campaigns {
        let (status, report, left) = fuzz(&[target, "--cases", cases, "--timeout", "300"]);
        assert!(status == Some(0) && left.is_empty(), "{target}: {report}");
        // Mutants that all fare alike would test little.
        assert!(
            !report.contains(" 0 accepted") && !report.contains(" 0 kinds"),
            "{target}: {report}"
        );
    }
}

#[test]
fn a_hang_leaves_its_cause() {
    let (status, report, left) = fuzz(&["passes", "--timeout", "0"]);
    assert!(status == Some(1) && report.contains("still at work"), "{report}");
    assert_eq!(left, ["mutant.sml"]);
}
