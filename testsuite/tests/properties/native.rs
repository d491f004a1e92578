//! Native code, against the interpreter.

use std::cell::Cell;
use std::process::Stdio;

use flint_ir::testing::laws::{self, Violation};
use flint_ir::testing::{Generator, assert_for_all};
use flint_ir::{Outcome, Program};
use flintc::{Compiler, Error, Executable, Level, Pipeline, Specialization};
use rustix::process::{Pid, Resource, Rlimit, prlimit};

/// Code that is compiled wrongly may loop.
const CPU_SECONDS: u64 = 5;

#[derive(Clone, Copy)]
struct Trial {
    level: Level,
    specialization: Specialization,
    /// The run-time options of each run.
    runs: &'static [&'static str],
    /// Whether the checkers run after every pass.
    verify: bool,
}

const STANDARD: Trial = Trial {
    level: Level::O2,
    specialization: Specialization::Full,
    runs: &["", "stress"],
    verify: true,
};

#[test]
fn optimised_code_agrees() {
    STANDARD.repeat(150);
}

#[test]
fn shared_code_agrees() {
    Trial { specialization: Specialization::Shape, ..STANDARD }.repeat(100);
}

#[test]
fn unoptimised_code_agrees() {
    Trial { level: Level::O0, ..STANDARD }.repeat(100);
}

/// Only programs of this size have their top-level code cut into chunks.
#[test]
fn code_in_several_chunks_agrees() {
    for level in [Level::O0, Level::O2] {
        let trial = Trial { level, ..STANDARD };
        let generator = Generator::default().with_size(4000).with_escapes(false);
        assert_for_all(generator, 8, |program| trial.agrees(program));
    }
}

#[test]
fn escaping_abstractions_agree_or_are_refused() {
    let trial = Trial { level: Level::O1, runs: &[""], ..STANDARD };
    let (agreed, refused) = (Cell::new(0), Cell::new(0));
    assert_for_all(Generator::default().with_escapes(true), 100, |program| {
        if let Err(Error::Refused { .. }) = trial.compile(&mut program.clone()) {
            refused.update(|count| count + 1);
            return Ok(());
        }
        agreed.update(|count| count + 1);
        trial.agrees(program)
    });
    let (agreed, refused) = (agreed.get(), refused.get());
    assert!(agreed > refused, "only {agreed} programs were compiled, and {refused} refused");
}

/// As cheap as a case can be: the interpreter before the passes and after them, and one native run.
#[test]
#[ignore = "it takes minutes"]
fn long_run() {
    let trial = Trial { runs: &[""], verify: false, ..STANDARD };
    let generator = Generator::default().with_size(100).with_escapes(false);
    assert_for_all(generator, 100_000, |program| trial.agrees(program));
}

impl Trial {
    fn repeat(self, cases: u32) {
        let generator = Generator::default().with_escapes(false);
        assert_for_all(generator, cases, |program| self.agrees(program));
    }

    fn agrees(self, program: &Program) -> Result<(), Violation> {
        let Some(expected) = laws::behaviour(program) else { return Ok(()) };
        let mut optimised = program.clone();
        let executable =
            self.compile(&mut optimised).map_err(|error| Violation::new(error.to_string()))?;
        let after = laws::behaviour(&optimised);
        if after.as_ref() != Some(&expected) {
            return Err(Violation::new(format!("the passes turn {expected:?}\ninto {after:?}")));
        }
        self.runs.iter().try_for_each(|options| compare(&executable, options, &expected))
    }

    fn compile(self, program: &mut Program) -> Result<Executable, Error> {
        let mut compiler = Compiler::new();
        compiler.pipeline = Pipeline::standard(self.level, self.specialization);
        compiler.verify = self.verify;
        compiler.run_lambda_passes(program)?;
        let mut converted = compiler.convert(program)?;
        compiler.run_cps_passes(&mut converted)?;
        compiler.emit(&converted)
    }
}

fn compare(executable: &Executable, options: &str, expected: &Outcome) -> Result<(), Violation> {
    let loaded = executable.load().unwrap();
    let mut command = loaded.command();
    command.env("FLINT_RUNTIME", options).stdout(Stdio::piped()).stderr(Stdio::piped());
    let child = command.spawn().unwrap();
    let limit = Rlimit { current: Some(CPU_SECONDS), maximum: Some(CPU_SECONDS) };
    prlimit(Some(Pid::from_child(&child)), Resource::Cpu, limit).unwrap();
    let actual = child.wait_with_output().unwrap();
    if (&actual.stdout, &actual.stderr) == (&expected.stdout, &expected.stderr)
        && actual.status.code() == Some(expected.exit_status().into())
    {
        return Ok(());
    }
    Err(Violation::new(format!(
        "with the options `{options}`\ninterpreted: {expected:?}\n     native: {actual:?}"
    )))
}
