//! Runs every program test in every mode, and sees that the runner notices what it should.

use std::fs;
use std::process::Command;

fn suite() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_flint-suite"));
    command.arg("run");
    command
}

#[test]
fn every_program_prints_what_is_expected() {
    let output = suite().output().unwrap();
    let report = [output.stdout, output.stderr].concat();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&report));
}

#[test]
fn the_runner_notices_each_kind_of_failure() {
    let folder = tempfile::tempdir().unwrap();
    let cases = [
        ("accepted", "(* test: rejected *) val x = 1", ""),
        ("ill-typed", "val x : int = true", ""),
        ("output", r#"val () = print "a""#, "b"),
        ("right", r#"val () = print "a""#, "a"),
        ("status", "val () = OS.Process.exit OS.Process.failure", ""),
    ];
    for (name, source, expected) in cases {
        fs::write(folder.path().join(format!("{name}.sml")), source).unwrap();
        fs::write(folder.path().join(format!("{name}.ok")), expected).unwrap();
    }
    let output = suite().args(["--modes=full", "."]).current_dir(&folder).output().unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    let summary = "failed: ./accepted.sml\nfailed: ./ill-typed.sml\nfailed: ./output.sml\n\
                   failed: ./status.sml\n1 passed, 4 failed\n";
    assert!(output.status.code() == Some(1) && report.ends_with(summary), "{report}");
}

#[test]
fn the_benchmarks_are_accepted() {
    let folders =
        ["benchmarks", "parallel"].map(|name| format!("{}/{name}", env!("CARGO_MANIFEST_DIR")));
    for entry in folders.iter().flat_map(|folder| fs::read_dir(folder).unwrap()) {
        flintc::Compiler::new().check(flintc::Input::Files(&[entry.unwrap().path()])).unwrap();
    }
}
