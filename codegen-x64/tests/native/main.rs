//! Compiles programs in IR text, runs them, and compares them with the reference interpreter.

mod control;
mod memory;
mod primitives;
mod vectors;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Output};
use std::sync::Mutex;

use flint_codegen_x64::{elf, generate};
use flint_cps::{Close, Globalize, Schedule, Sweep};
use flint_ir::{Pass, Program, Report, interpret};

/// Functions that every test program can use.
const PRELUDE: &str = r#"
    data list a = nil | cons(a, list a)
    noinline fn print(text: string) -> () =
      let _ = sys.write_string(1, text, 0, vector.length(text))
      return
    noinline fn show(n: int) -> () =
      do print(intinf.to_string(intinf.from_int(n), 10))
      print("\n")
"#;

#[track_caller]
fn parse(source: &str) -> Program {
    let program = flint_ir::parse(&format!("{PRELUDE}{source}")).expect("the input should parse");
    flint_ir::check(&program).expect("the input should be well typed");
    program
}

/// Only the passes that are required run, so that the code generator meets every constant.
fn to_cps(program: &Program) -> flint_cps::Program {
    let mut report = Report::default();
    let mut program = flint_cps::convert(program, &mut report).expect("the input should convert");
    for pass in [&Globalize as &dyn Pass<_>, &Close, &Sweep, &Schedule] {
        pass.run(&mut program, &mut report).expect("the input should be within the limits");
    }
    program
}

/// Runs a program natively, with these run-time options.
fn execute(program: &Program, options: &str) -> Output {
    execute_cps(&to_cps(program), options)
}

fn execute_cps(program: &flint_cps::Program, options: &str) -> Output {
    // A child that another thread forks would hold the file open for writing.
    static FORKING: Mutex<()> = Mutex::new(());
    let image = generate(program).expect("the input should be within the limits");
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("program");
    let _alone = FORKING.lock().unwrap();
    fs::write(&path, elf::executable(&image).unwrap()).unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o700)).unwrap();
    Command::new(&path).env("FLINT_RUNTIME", options).output().unwrap()
}

/// Checks that native code does what the interpreter does, with and without collector stress, and
/// returns what both printed.
#[track_caller]
fn agree(source: &str) -> String {
    let program = parse(source);
    let expected = interpret(&program);
    assert!(expected.ending.is_complete(), "{}", expected.ending);
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    for options in ["", "stress"] {
        let actual = execute(&program, options);
        assert_eq!(
            actual.stderr.escape_ascii().to_string(),
            expected.stderr.escape_ascii().to_string()
        );
        assert_eq!(actual.status.code(), Some(expected.exit_status().into()), "{}", actual.status);
        assert_eq!(
            String::from_utf8_lossy(&actual.stdout),
            text(&expected.stdout),
            "with `{options}`"
        );
    }
    text(&expected.stdout)
}

/// What a program prints natively, where the interpreter cannot run it or would take too long.
#[track_caller]
fn prints(source: &str) -> String {
    let output = execute(&parse(source), "");
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// `item(0), item(1), ...`.
fn commas(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(", ")
}
