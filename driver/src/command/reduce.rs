//! `flintc reduce`: shrinks a program while a command succeeds on it, or while a pass fails on it.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{fs, io, panic, thread};

use clap::Args;
use flint_ir::{Diagnostic, Form, Sources, Span};
use rustix::process::{Pid, Signal, kill_process_group};

use super::{CONVERT, messages};
use crate::compiler::{Allowance, Staged};
use crate::files::Scratch;
use crate::ledger::{Ledger, Role};
use crate::{Bug, Compiler, Error, Input, Passes, Pipeline, reduction};

#[derive(Args, Debug, PartialEq)]
pub(super) struct Reduce {
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// A shell command that must go on succeeding. It gets a .flint or .cps file in place of {}, or else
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

/// A test has this many times as long as it took on the original, and a second more.
const PATIENCE: u32 = 5;

/// How much of a failing test's standard error is shown.
const COMPLAINT_LINES: usize = 5;

impl Reduce {
    /// Gives what is left to print.
    pub(super) fn run(&self, compiler: &mut Compiler<'_>) -> Result<String, Error> {
        let input = Input::Files(&self.files);
        let converts = self.passes.as_ref().is_none_or(|all| all.iter().any(|it| it == CONVERT));
        let trial = Trial { pipeline: compiler.pipeline.clone(), fuel: compiler.fuel, converts };
        let text = match compiler.read_cps(input)? {
            Some(program) => self.reduce(&program, &compiler.ledger, &trial, Trial::bug_in_cps),
            None => self.reduce(&compiler.lower(input)?, &compiler.ledger, &trial, Trial::bug),
        }?;
        Ok(if self.output.is_some() { String::new() } else { text })
    }

    fn reduce<P: Form>(
        &self,
        original: &P,
        ledger: &Ledger,
        trial: &Trial,
        bug_in: fn(&Trial, &P) -> Option<Box<Bug>>,
    ) -> Result<String, Error> {
        // Reading the program back drops its sources and dead nodes, which every candidate copies.
        let original = P::from_text(&original.to_text(true))?;
        if let Some(command) = &self.test {
            let mut test = Test::new(command)?;
            let start = Instant::now();
            test.demand_success(&original)?;
            test.limit = start.elapsed() * PATIENCE + Duration::from_secs(1);
            return self.search(original, ledger, |candidate, _| test.succeeds(candidate));
        }
        let _quiet = QuietPanics::new();
        let Some(bug) = bug_in(trial, &original) else {
            return Err(Error::message(
                "no pass goes wrong on this program; give a command with `--test`",
            ));
        };
        messages::print(&format!("{}\n", bug.headline()));
        let alone = self.reduce_input(&bug, &trial.pipeline.lambda, ledger);
        alone.or_else(|| self.reduce_input(&bug, &trial.pipeline.cps, ledger)).unwrap_or_else(
            || {
                self.search(original, ledger, |candidate, _| {
                    Ok(bug_in(trial, candidate).is_some_and(|it| it.headline() == bug.headline()))
                })
            },
        )
    }

    /// Shrinks the input of the wrong pass, if it is one of these and goes wrong alone. Earlier passes
    /// would fold a reduction away before it got there.
    fn reduce_input<P: Staged>(
        &self,
        bug: &Bug,
        passes: &Passes<P>,
        ledger: &Ledger,
    ) -> Option<Result<String, Error>> {
        let pass = passes.iter().find(|pass| pass.name() == bug.step)?;
        let input = P::from_text(bug.input.as_ref()?).ok()?;
        let repeats = |program: &P, allowance| reduction::repeats(bug, pass, program, allowance);
        repeats(&input, Allowance::STANDARD).then(|| {
            self.search(input, ledger, |program, allowance| Ok(repeats(program, allowance)))
        })
    }

    fn search<P: Form>(
        &self,
        original: P,
        ledger: &Ledger,
        mut is_interesting: impl FnMut(&P, Allowance) -> io::Result<bool>,
    ) -> Result<String, Error> {
        let size = original.size();
        let save = |program: &P| {
            let write = |path| ledger.write(Role::Result, path, program.to_text(true));
            self.output.as_deref().map_or(Ok(()), write)
        };
        save(&original)?;
        let (mut tests, mut failure) = (0, None);
        let most = Allowance { has_weak_pointers: self.test.is_some(), ..Allowance::STANDARD };
        let reduced = reduction::reduce(original, most, |candidate, allowance| {
            if failure.is_some() {
                return false;
            }
            tests += 1;
            let verdict = is_interesting(candidate, allowance)
                .and_then(|is| if is { save(candidate).map(|()| true) } else { Ok(false) });
            verdict.map_err(|error| failure = Some(error)).unwrap_or(false)
        });
        failure.map_or(Ok(()), Err)?;
        messages::print(&format!("reduced {size} terms to {} in {tests} tests\n", reduced.size()));
        if let Some(path) = &self.output
            && path.extension().is_none_or(|extension| extension != P::EXTENSION)
        {
            let (path, extension) = (path.display(), P::EXTENSION);
            messages::print(&format!(
                "flintc reads `{path}` once its name ends in `.{extension}`\n"
            ));
        }
        Ok(reduced.to_text(true))
    }
}

/// Passes to validate.
struct Trial {
    pipeline: Pipeline,
    fuel: Option<u64>,
    /// Whether the passes on CPS run too.
    converts: bool,
}

impl Trial {
    fn bug(&self, program: &flint_ir::Program) -> Option<Box<Bug>> {
        self.validate(program, |compiler, program| {
            compiler.run_lambda_passes(program)?;
            if !self.converts {
                return Ok(());
            }
            compiler.convert(program).and_then(|mut cps| compiler.run_cps_passes(&mut cps))
        })
    }

    fn bug_in_cps(&self, program: &flint_cps::Program) -> Option<Box<Bug>> {
        self.validate(program, |compiler, program| compiler.run_cps_passes(program))
    }

    fn validate<P: Form>(
        &self,
        program: &P,
        run: impl FnOnce(&mut Compiler<'_>, &mut P) -> Result<(), Error>,
    ) -> Option<Box<Bug>> {
        let (pipeline, fuel) = (self.pipeline.clone(), self.fuel);
        let mut compiler = Compiler { pipeline, validate: true, fuel, ..Compiler::new() };
        match run(&mut compiler, &mut program.clone()) {
            Err(Error::Bug(bug)) => Some(bug),
            _ => None,
        }
    }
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
    fn demand_success(&self, program: &impl Form) -> Result<(), Error> {
        let path = self.write(program)?;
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

    fn succeeds(&self, program: &impl Form) -> io::Result<bool> {
        let path = self.write(program)?;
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

    fn write<P: Form>(&self, program: &P) -> io::Result<PathBuf> {
        let path = self.scratch.path().join("candidate").with_extension(P::EXTENSION);
        fs::write(&path, program.to_text(true)).map(|()| path)
    }

    fn command(&self, path: &Path) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", &self.script, "sh"]).arg(path);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }
}
