//! Takes one test through its modes.

use std::ffi::OsStr;
use std::os::unix::process::CommandExt;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use clap::ValueEnum;
use similar::TextDiff;
use tempfile::TempDir;

use super::{Case, Mode, Suite};
use crate::feeding;
use crate::process::{self, Finished, excerpt};

/// How the expected outputs of MLton's suite say that the program fails.
const NONZERO_STATUS: &[u8] = b"Nonzero exit status.\n";

pub(super) struct Trial<'a> {
    suite: &'a Suite,
    case: &'a Case,
    /// The source's folder.
    home: PathBuf,
    scratch: TempDir,
    expected: Option<Vec<u8>>,
    should_update: bool,
}

/// Why a test failed, ready to print.
type Failure = String;

impl<'a> Trial<'a> {
    pub(super) fn new(suite: &'a Suite, case: &'a Case) -> io::Result<Self> {
        let mut home = path::absolute(&case.source)?;
        home.pop();
        let expected = case.expected.as_ref().map(fs::read).transpose()?;
        let scratch = tempfile::tempdir()?;
        Ok(Self { suite, case, home, scratch, expected, should_update: suite.update })
    }

    pub(super) fn first_failure(mut self) -> io::Result<Option<Failure>> {
        if self.suite.rejected || self.case.directives.is_rejected {
            let finished = self.compile(&[], &self.scratch.path().join("rejected"))?;
            return self.judge(&finished, 1);
        }
        for &mode in &self.suite.modes {
            if self.case.directives.excluded.contains(&mode) {
                continue;
            }
            if let Some(failure) = self.attempt(mode)? {
                let mode = mode.to_possible_value().expect("every mode should have a name");
                return Ok(Some(format!("in mode {}, {failure}", mode.get_name())));
            }
        }
        Ok(None)
    }

    fn attempt(&mut self, mode: Mode) -> io::Result<Option<Failure>> {
        let optimisation: &[_] = match mode {
            Mode::Full | Mode::Stress => &["-O2"],
            Mode::Shape => &["--specialize=shape", "--pass-option=clone.large=0"],
            Mode::Unoptimised => &["-O0"],
            Mode::Prompt => return self.feed(),
            Mode::Interpret => {
                return match self.interpret(&[])? {
                    None => {
                        Ok(self.interpret(&["--after=schedule"])?.map(|it| format!("in CPS, {it}")))
                    }
                    failure => Ok(failure),
                };
            }
        };
        let executable = self.scratch.path().join(optimisation[0]);
        if !executable.exists() {
            let Finished { ending, output } = self.compile(optimisation, &executable)?;
            if ending.code() != Some(0) {
                return Ok(Some(format!("it did not compile ({ending})\n{}", excerpt(&output))));
            }
        }
        let mut command = Command::new(executable);
        command.arg0(Path::new(".").join(self.case.source.file_stem().unwrap_or_default()));
        command.env("FLINT_RUNTIME", if mode == Mode::Stress { "stress" } else { "" });
        let finished = self.execute(&mut command, self.case.input().as_deref())?;
        self.judge(&finished, self.case.directives.status)
    }

    /// Compiles in the source's folder, so that messages do not depend on where that is.
    fn compile(&self, flags: &[&str], executable: &Path) -> io::Result<Finished> {
        let mut command = self.flintc()?;
        command.args(flags).arg(self.file_name()).arg("-o").arg(executable);
        process::run(command.current_dir(&self.home), None, self.suite.patience())
    }

    fn interpret(&mut self, flags: &[&str]) -> io::Result<Option<Failure>> {
        let mut command = self.flintc()?;
        command.arg("interpret").args(flags).arg(self.home.join(self.file_name())).arg("--");
        let mut finished = self.execute(&mut command, self.case.input().as_deref())?;
        if let Ok(mut text) = str::from_utf8(&finished.output) {
            // Flags that are meant for the native modes get a warning each.
            while let Some((_, rest)) =
                text.strip_prefix("warning: `-").and_then(|it| it.split_once("\n\n"))
            {
                text = rest;
            }
            finished.output = text.replace(&format!("{}/", self.home.display()), "").into();
        }
        self.judge(&finished, self.case.directives.status)
    }

    /// Standard input cannot be both the program's text and its input, so a program that has any
    /// is loaded from a file, as a project is.
    fn feed(&mut self) -> io::Result<Option<Failure>> {
        let (source, directives) = (self.home.join(self.file_name()), &self.case.directives);
        let mut options = flintc::frontend::Options::default();
        let annotations =
            directives.flags.iter().filter_map(|it| it.strip_prefix("--default-ann="));
        options.default_annotations.extend(annotations.map(String::from));
        let phrases = feeding::one_at_a_time(&fs::read(&source)?, &options)?;
        let is_loaded =
            self.case.input().is_some() || source.extension().is_some_and(|it| it == "mlb");
        let input = if is_loaded { self.case.input() } else { Some(phrases.path().into()) };
        let stress = (!directives.excluded.contains(&Mode::Stress)).then_some("stress");
        for runtime in [""].into_iter().chain(stress) {
            let mut command = self.flintc()?;
            command.args(feeding::COMMAND).args(is_loaded.then_some(&source)).arg("--");
            let mut finished =
                self.execute(command.env("FLINT_RUNTIME", runtime), input.as_deref())?;
            finished.output = feeding::without_warnings(&finished.output);
            if let Some(failure) = self.judge(&finished, directives.status)? {
                return Ok(Some(if runtime.is_empty() {
                    failure
                } else {
                    format!("under stress, {failure}")
                }));
            }
        }
        Ok(None)
    }

    fn flintc(&self) -> io::Result<Command> {
        let mut command = self.suite.flintc.command()?;
        command.args(["--verify", "--jobs=1"]);
        if self.suite.mlton || self.case.directives.as_mlton {
            command.arg("--as-mlton");
        }
        command.args(self.suite.flintc.flags()).args(&self.case.directives.flags);
        Ok(command)
    }

    fn file_name(&self) -> &OsStr {
        self.case.source.file_name().unwrap_or_default()
    }

    fn execute(&self, command: &mut Command, input: Option<&Path>) -> io::Result<Finished> {
        let empty = tempfile::tempdir_in(&self.scratch)?;
        command.current_dir(if self.suite.in_place { &self.home } else { empty.path() });
        command.args(&self.case.directives.arguments);
        process::run(command, input, self.suite.patience())
    }

    fn judge(&mut self, finished: &Finished, status: i32) -> io::Result<Option<Failure>> {
        let Finished { ending, output } = finished;
        if std::mem::take(&mut self.should_update) && ending.code() == Some(status) {
            let beside = || self.case.source.with_extension("ok");
            fs::write(self.case.expected.clone().unwrap_or_else(beside), output)?;
            self.expected = Some(output.clone());
        }
        let expected = self.expected.as_deref().unwrap_or(output);
        let (expected, has_right_status) = match expected.strip_suffix(NONZERO_STATUS) {
            Some(rest) => (rest, ending.code() != Some(0) && *ending != process::Ending::TimedOut),
            None => (expected, ending.code() == Some(status)),
        };
        Ok(match (has_right_status, expected == output) {
            (true, true) => None,
            (true, false) => Some(format!("its output differs\n{}", difference(expected, output))),
            (false, true) => Some(format!("it ended wrongly ({ending})\n{}", excerpt(output))),
            (false, false) => {
                Some(format!("it ended wrongly ({ending})\n{}", difference(expected, output)))
            }
        })
    }
}

fn difference(expected: &[u8], actual: &[u8]) -> String {
    let (expected, actual) = (String::from_utf8_lossy(expected), String::from_utf8_lossy(actual));
    let patience = std::time::Duration::from_secs(1);
    let diff = TextDiff::configure().timeout(patience).diff_lines(&*expected, &*actual);
    excerpt(
        diff.unified_diff().context_radius(1).header("expected", "actual").to_string().as_bytes(),
    )
}
