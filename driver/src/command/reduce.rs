//! `flintc reduce`: shrinks a program while a command succeeds on it, or while a pass fails on it.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{fs, io, panic, thread};

use clap::Args;
use flint_ir::{
    CapturingHost, Diagnostic, Ending, Interpreter, PrintOptions, Program, Sources, Span,
};
use rustix::process::{Pid, Signal, kill_process_group};

use super::messages;
use crate::files::Scratch;
use crate::ledger::{Ledger, Role};
use crate::{Bug, Compiler, Error, Input, Pipeline};

#[derive(Args, Debug, PartialEq)]
pub(super) struct Reduce {
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// A shell command that must go on succeeding. It gets a .flint file in place of {}, or else
    /// as its last word [default: --validate must go on blaming the same pass]
    #[arg(long, value_name = "CMD")]
    pub test: Option<String>,
    /// The passes to validate, as for `opt` [default: the whole pipeline]
    #[arg(long, value_name = "PASS,...", value_delimiter = ',', conflicts_with = "test")]
    pub passes: Option<Vec<String>>,
    /// Keep the smallest program so far in this file [default: print it at the end]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

/// The most calls that the original may make, if it is to be known to end.
const MOST_FUEL: u64 = 1 << 24;

/// A test has this many times as long as it took on the original, and a second more.
const PATIENCE: u32 = 5;

/// How much of a failing test's standard error is shown.
const COMPLAINT_LINES: usize = 5;

impl Reduce {
    /// Gives what is left to print.
    pub(super) fn run(&self, compiler: &mut Compiler<'_>) -> Result<String, Error> {
        // Reading the program back drops its sources and dead nodes, which every candidate copies.
        let original = compiler.lower(Input::Files(&self.files))?;
        let original = flint_ir::parse(&text(&original))?;
        let reduced = match &self.test {
            Some(command) => self.while_command_succeeds(original, command, &compiler.ledger),
            None => self.while_pass_fails(original, compiler),
        }?;
        Ok(if self.output.is_some() { String::new() } else { text(&reduced) })
    }

    fn while_command_succeeds(
        &self,
        original: Program,
        command: &str,
        ledger: &Ledger,
    ) -> Result<Program, Error> {
        let mut test = Test::new(command)?;
        let start = Instant::now();
        test.demand_success(&original)?;
        test.limit = start.elapsed() * PATIENCE + Duration::from_secs(1);
        self.search(original, ledger, |candidate| test.succeeds(candidate))
    }

    fn while_pass_fails(&self, original: Program, given: &Compiler<'_>) -> Result<Program, Error> {
        let names_convert = |names: &Vec<String>| names.iter().any(|name| name == super::CONVERT);
        let converts = self.passes.as_ref().is_none_or(names_convert);
        let whole = Trial { pipeline: given.pipeline.clone(), fuel: given.fuel, converts };
        let _quiet = QuietPanics::new();
        let Some(bug) = whole.bug(&original) else {
            return Err(Error::message(
                "no pass goes wrong on this program; give a command with `--test`",
            ));
        };
        let (trial, original) = whole.isolate(&bug).unwrap_or((whole, original));
        messages::print(&format!("{}\n", headline(&bug)));
        self.search(original, &given.ledger, |candidate| Ok(trial.repeats(&bug, candidate)))
    }

    /// If the original runs to an end on the interpreter, so must each candidate. Otherwise a
    /// reduction could keep its symptom by looping or by being undefined.
    fn search(
        &self,
        original: Program,
        ledger: &Ledger,
        mut is_interesting: impl FnMut(&Program) -> io::Result<bool>,
    ) -> Result<Program, Error> {
        let (fuel, size) = (fuel_to_end(&original), original.size());
        let save = |program: &Program| {
            self.output.iter().try_for_each(|path| ledger.write(Role::Result, path, text(program)))
        };
        save(&original)?;
        let (mut tests, mut failure) = (0, None);
        let reduced = flint_ir::reduce(original, |candidate| {
            if failure.is_some() || fuel.is_some_and(|fuel| !ending(candidate, fuel).is_complete())
            {
                return false;
            }
            tests += 1;
            let verdict = is_interesting(candidate)
                .and_then(|is| if is { save(candidate).map(|()| true) } else { Ok(false) });
            verdict.map_err(|error| failure = Some(error)).unwrap_or(false)
        });
        failure.map_or(Ok(()), Err)?;
        messages::print(&format!("reduced {size} terms to {} in {tests} tests\n", reduced.size()));
        Ok(reduced)
    }
}

fn text(program: &Program) -> String {
    program.display(&PrintOptions::default().with_version(true).with_sites(true)).to_string()
}

fn ending(program: &Program, fuel: u64) -> Ending {
    Interpreter::new(program).with_fuel(fuel).capture(CapturingHost::default()).ending
}

/// Ample fuel for the program, if it runs to an end.
fn fuel_to_end(program: &Program) -> Option<u64> {
    let mut fuel = 1 << 12;
    loop {
        match ending(program, fuel) {
            Ending::OutOfFuel if fuel < MOST_FUEL => fuel *= 4,
            ending => return ending.is_complete().then_some(fuel * 2),
        }
    }
}

/// Passes to validate on each candidate.
struct Trial {
    pipeline: Pipeline,
    fuel: Option<u64>,
    /// Whether the passes on CPS run too.
    converts: bool,
}

impl Trial {
    fn bug(&self, program: &Program) -> Option<Box<Bug>> {
        let (pipeline, mut program) = (self.pipeline.clone(), program.clone());
        let mut compiler =
            Compiler { pipeline, validate: true, fuel: self.fuel, ..Compiler::new() };
        let mut result = compiler.run_lambda_passes(&mut program);
        if result.is_ok() && self.converts {
            result =
                compiler.convert(&program).and_then(|mut cps| compiler.run_cps_passes(&mut cps));
        }
        if let Err(Error::Bug(bug)) = result { Some(bug) } else { None }
    }

    /// The same pass must go wrong in the same way, or one bug could be reduced to another.
    fn repeats(&self, bug: &Bug, program: &Program) -> bool {
        self.bug(program).is_some_and(|again| headline(&again) == headline(bug))
    }

    /// A wrong lambda pass alone, and its input. Earlier passes would fold a reduction away before
    /// it got there.
    fn isolate(&self, bug: &Bug) -> Option<(Self, Program)> {
        let input = flint_ir::parse(bug.input.as_ref()?).ok()?;
        let mut alone = Self { pipeline: self.pipeline.clone(), fuel: None, converts: false };
        alone.pipeline.lambda.reorder([bug.step]).ok()?;
        alone.repeats(bug, &input).then_some((alone, input))
    }
}

/// Which pass did what, without the particulars.
fn headline(bug: &Bug) -> &str {
    let message = &bug.diagnostic.message;
    message.split_once(": ").map_or(message, |(headline, _)| headline)
}

/// While this lives, panics are not printed. A search may provoke thousands.
struct QuietPanics(Option<PanicHook>);

type PanicHook = Box<dyn Fn(&panic::PanicHookInfo<'_>) + Send + Sync>;

impl QuietPanics {
    fn new() -> Self {
        let hook = panic::take_hook();
        panic::set_hook(Box::new(|_| {}));
        Self(Some(hook))
    }
}

impl Drop for QuietPanics {
    fn drop(&mut self) {
        if let Some(hook) = self.0.take().filter(|_| !thread::panicking()) {
            panic::set_hook(hook);
        }
    }
}

/// The user's command.
struct Test {
    script: String,
    scratch: Scratch,
    limit: Duration,
}

impl Test {
    fn new(command: &str) -> io::Result<Self> {
        let script = match command.contains("{}") {
            true => command.replace("{}", "\"$1\""),
            false => format!("{command} \"$1\""),
        };
        Ok(Self { script, scratch: Scratch::new()?, limit: Duration::MAX })
    }

    /// Runs the test with no limit, and says all that it can if that fails.
    fn demand_success(&self, program: &Program) -> Result<(), Error> {
        let path = self.scratch.path().join("candidate.flint");
        fs::write(&path, text(program))?;
        let mut command = self.command(&path);
        let output = command.env("TMPDIR", self.scratch.path()).stderr(Stdio::piped()).output()?;
        if output.status.success() {
            return Ok(());
        }
        let mut error =
            Diagnostic::error(Span::NONE, "the test does not succeed on the program as it is")
                .with_note(format!(
                    "`{}`, with the IR's file as $1, ended with {}",
                    self.script, output.status
                ));
        let complaints = String::from_utf8_lossy(&output.stderr);
        error.notes.extend(
            complaints.lines().take(COMPLAINT_LINES).map(|line| format!("it said: {line}")),
        );
        Err(Error::refused(error, &Sources::default()))
    }

    fn succeeds(&self, program: &Program) -> io::Result<bool> {
        let path = self.scratch.path().join("candidate.flint");
        fs::write(&path, text(program))?;
        // A compiler that fails saves its input, and thousands of those should not pile up.
        let litter = tempfile::tempdir_in(self.scratch.path())?;
        let mut child =
            self.command(&path).env("TMPDIR", litter.path()).process_group(0).spawn()?;
        let (group, (done, finished)) = (Pid::from_child(&child), mpsc::channel::<()>());
        let limit = self.limit;
        let watchdog = thread::spawn(move || {
            if finished.recv_timeout(limit) == Err(mpsc::RecvTimeoutError::Timeout) {
                _ = kill_process_group(group, Signal::KILL);
            }
        });
        let status = child.wait();
        drop(done);
        watchdog.join().expect("the watchdog does not panic");
        Ok(status?.success())
    }

    fn command(&self, path: &Path) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", &self.script, "sh"]).arg(path);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }
}
