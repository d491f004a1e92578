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

const SETTINGS: [(Level, Specialization); 4] = [
    (Level::O0, Specialization::Full),
    (Level::O1, Specialization::Full),
    (Level::O2, Specialization::Full),
    (Level::O2, Specialization::AllShapes),
];

#[test]
fn optimised_code_agrees() {
    STANDARD.repeat(150);
}

#[test]
fn shared_code_agrees() {
    Trial { specialization: Specialization::AllShapes, ..STANDARD }.repeat(100);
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

/// All that native code may refuse is `equal` at a datatype that is not regular.
#[test]
fn packages_and_polymorphic_values_agree() {
    let generator = Generator::default().with_boxed_escapes();
    for (level, specialization) in SETTINGS {
        let (trial, refused) = (Trial { level, specialization, ..STANDARD }, Cell::new(0));
        assert_for_all(generator, 30, |program| match trial.agrees(program) {
            Err(violation) if violation.to_string().contains("`equal` has no machine code") => {
                refused.update(|count| count + 1);
                Ok(())
            }
            outcome => outcome,
        });
        assert!(refused.get() * 4 <= flint_ir::testing::config(30).cases, "{refused:?} refused");
    }
}

/// Each ends with a comment that says what it prints.
#[test]
fn written_programs_beyond_sml_agree() {
    const PRINT: &str = r#"
        fn print(n: int) -> () =
          let text = intinf.to_string(intinf.from_int(n), 10)
          let _ = sys.write_string(1, " ", 0, 1)
          let _ = sys.write_string(1, text, 0, vector.length(text))
          return
    "#;
    for source in [
        include_str!("written/fixed_points.flint"),
        include_str!("written/monads.flint"),
        include_str!("written/packages.flint"),
        include_str!("written/recursion.flint"),
    ] {
        let program =
            flint_ir::parse_and_check("written", [PRINT, source].concat().into_bytes()).unwrap();
        let (_, expected) = source.trim_end().rsplit_once("; prints").unwrap();
        assert_eq!(String::from_utf8_lossy(&laws::behaviour(&program).unwrap().stdout), expected);
        laws::round_trips(&program).unwrap();
        for (level, specialization) in SETTINGS {
            Trial { level, specialization, ..STANDARD }.agrees(&program).unwrap();
        }
    }
}

#[test]
fn what_needs_a_hidden_representation_is_refused_at_its_place() {
    let refusal = |source: &str| {
        let mut program = flint_ir::parse(source).unwrap();
        let error = STANDARD.compile(&mut program).expect_err("it is refused").to_string();
        error.lines().take(2).collect::<String>()
    };
    let stored = "tfn id[a] = fn(x: a) => x
        let f = ref.get(ref.new(id))
        sys.exit(f[int](1))";
    assert_eq!(refusal(stored), "error: `id` is still polymorphic in `a` --> <text>:1:5");
    let compared = r#"noinline fn hide() = pack[string]("a") as exists[t: eq box] t
        unpack hide() as [t] x => if equal(x, x) then sys.exit(1) else return"#;
    assert_eq!(refusal(compared), "error: `equal` has no machine code --> <text>:2:38");
    let hashed = compared
        .replace("if equal(x, x) then sys.exit(1) else return", "sys.exit(structure.hash(0, x))");
    assert_eq!(refusal(&hashed), "error: `structure.hash` has no machine code --> <text>:2:44");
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
