//! `flintc profile` and `flintc coverage`: build a program that records, run it, and report.

mod coverage;
mod export;
mod page;
mod supervise;
mod table;
mod witness;

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PathBufValueParser, TypedValueParser};
use flint_abi::profile::Measure;

use super::arguments::{Action, Run, Settings};
use super::{messages, status};
use crate::error::{cannot_write, describe};
use crate::ledger::{Ledger, Role};
use crate::profile::Profiling;
use crate::profile::calls::Tree;
use crate::profile::recording::{Recording, SharedMemory};
use crate::{Compiler, Error, Executable, Input};

#[derive(Args, Debug, PartialEq)]
pub(super) struct Profile {
    #[command(flatten)]
    pub run: Run,
    /// Have a row for each source line, not for each function
    #[arg(long)]
    lines: bool,
    /// Measure the bytes that each line allocates
    #[arg(long)]
    allocation: bool,
    /// Measure what is alive at the peak, by the line that allocated it
    #[arg(long, conflicts_with = "allocation")]
    live: bool,
    /// The most rows to print
    #[arg(long, value_name = "N", default_value_t = 20)]
    rows: usize,
    /// Also write a page (.html), folded stacks (.folded) or a profile for speedscope (.json)
    #[arg(short, long = "output", value_name = "FILE")]
    #[arg(value_parser = PathBufValueParser::new().try_map(Output::new))]
    outputs: Vec<Output>,
}

#[derive(Args, Debug, PartialEq)]
pub(super) struct Coverage {
    #[command(flatten)]
    pub run: Run,
    /// The LCOV file to write
    #[arg(short, long, value_name = "FILE", default_value = "lcov.info")]
    #[arg(value_parser = PathBufValueParser::new().try_map(tracefile))]
    output: PathBuf,
}

#[derive(Clone, Debug, PartialEq)]
struct Output {
    format: Format,
    path: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Format {
    Page,
    Folded,
    Speedscope,
}

impl Output {
    fn new(path: PathBuf) -> Result<Self, &'static str> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let format = match extension.as_encoded_bytes() {
            b"html" | b"htm" => Format::Page,
            b"folded" | b"collapsed" | b"txt" => Format::Folded,
            b"json" | b"speedscope" => Format::Speedscope,
            _ => return Err("the extension chooses the format: .html, .folded or .json"),
        };
        Ok(Self { format, path })
    }
}

fn tracefile(path: PathBuf) -> Result<PathBuf, &'static str> {
    match Output::new(path.clone()) {
        Ok(Output { format: Format::Page, .. }) => {
            Err("coverage is written as LCOV, which `genhtml` makes into pages")
        }
        _ => Ok(path),
    }
}

/// Either command.
#[derive(Clone, Copy)]
pub(super) enum Request<'a> {
    Profile(&'a Profile),
    Coverage(&'a Coverage),
}

/// A request whose program has been built.
pub(super) struct Job<'a> {
    request: Request<'a>,
    shows_basis: bool,
    subject: Subject,
}

enum Subject {
    Program(Executable, Profiling, SharedMemory),
    /// What a program that ran alone has left.
    Recorded(Recording),
}

impl<'a> Request<'a> {
    pub(super) fn prepare(
        self,
        input: Input<'_>,
        compiler: &mut Compiler<'_>,
        settings: &Settings,
    ) -> Result<Box<Job<'a>>, Error> {
        for path in self.outputs() {
            compiler.ledger.claim(Role::Result, path)?;
            // A run may be long, and should not be in vain.
            let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
            folder
                .map(std::fs::metadata)
                .transpose()
                .map_err(|error| cannot_write(path, &error))?;
        }
        let subject = match self.run().recording() {
            Some(path) => {
                compiler.ledger.note_input(path)?;
                Subject::Recorded(self.fitting(Recording::load(path)?, path)?)
            }
            None => {
                let memory = SharedMemory::new()?;
                compiler.profiling =
                    Some(Profiling::new(self.measure(), Some(memory.path()?), input)?);
                let executable = compiler.compile(input)?;
                let profiling = compiler.profiling.take().expect("it has just been set");
                Subject::Program(executable, profiling, memory)
            }
        };
        Ok(Box::new(Job { request: self, shows_basis: settings.show_basis, subject }))
    }

    fn run(self) -> &'a Run {
        match self {
            Self::Profile(Profile { run, .. }) | Self::Coverage(Coverage { run, .. }) => run,
        }
    }

    fn outputs(self) -> Vec<&'a Path> {
        match self {
            Self::Profile(profile) => profile.outputs.iter().map(|it| &*it.path).collect(),
            Self::Coverage(coverage) => vec![&coverage.output],
        }
    }

    fn measure(self) -> Measure {
        match self {
            Self::Profile(Profile { allocation: true, .. }) => Measure::Allocation,
            Self::Profile(Profile { live: true, .. }) => Measure::Live,
            Self::Profile(_) => Measure::Time,
            Self::Coverage(_) => Measure::Counts,
        }
    }

    /// A recording has one measure, which was chosen when its program was built.
    fn fitting(self, recording: Recording, path: &Path) -> Result<Recording, Error> {
        let (path, found) = (path.display(), recording.legend.measure);
        if self.run().words().len() > 1 {
            return Err(Error::message(format!("`{path}` is a profile, and takes no arguments")));
        } else if found == self.measure()
            || (found, self.measure()) == (Measure::Allocation, Measure::Time)
        {
            return Ok(recording);
        }
        let (what, command) = (table::title(found), found.command());
        Err(Error::message(format!("`{path}` records {what}: use `flintc {command} {path}`")))
    }
}

impl Action {
    /// The file to report on, if it is no program but what one has recorded.
    pub(super) fn recording(&self) -> Option<&Path> {
        match self {
            Self::Profile(Profile { run, .. }) | Self::Coverage(Coverage { run, .. }) => {
                run.recording()
            }
            _ => None,
        }
    }
}

impl Run {
    fn recording(&self) -> Option<&Path> {
        let [path] = &self.files[..] else { return None };
        Recording::is_in(path).then_some(path)
    }
}

impl Job<'_> {
    /// Gives the program's exit status. If a signal ended it, the same signal ends this process.
    pub(super) fn finish(self, ledger: &Ledger) -> Result<u8, Error> {
        let Self { request, shows_basis, subject } = self;
        let words = request.run().words();
        let (recording, ending) = match subject {
            Subject::Recorded(recording) => (recording, None),
            Subject::Program(executable, profiling, memory) => {
                let ending = supervise::run(&executable, &words).map_err(|error| {
                    Error::message(format!("cannot run the program: {}", describe(&error)))
                })?;
                let legend = profiling.legend.expect("emission should have made the legend");
                (memory.read(legend)?, Some(ending))
            }
        };
        match request {
            Request::Profile(profile) => {
                profile.report(&recording, shows_basis, &words[0].to_string_lossy(), ledger)?;
            }
            Request::Coverage(Coverage { output, .. }) => {
                let files = coverage::tally(&recording);
                messages::print(&coverage::table(&files));
                write(output, coverage::lcov(&files), ledger)?;
            }
        }
        Ok(ending.map_or(status::SUCCESS, supervise::pass_on))
    }
}

impl Profile {
    fn report(
        &self,
        recording: &Recording,
        shows_basis: bool,
        program: &str,
        ledger: &Ledger,
    ) -> Result<(), Error> {
        let legend = &recording.legend;
        let lines = Tree::new(recording, shows_basis);
        let functions = lines.by_function();
        let chosen =
            if self.lines || legend.measure != Measure::Time { &lines } else { &functions };
        messages::print(&table::render(recording, chosen, self.rows));
        let stacks = if self.lines { &lines } else { &functions };
        self.outputs.iter().try_for_each(|Output { format, path }| {
            let text = match format {
                Format::Page => page::render(recording, &functions, &lines, program),
                Format::Folded => export::folded(legend, stacks),
                Format::Speedscope => export::speedscope(legend, stacks, program),
            };
            write(path, text, ledger)
        })
    }
}

fn write(path: &Path, text: String, ledger: &Ledger) -> Result<(), Error> {
    ledger.write(Role::Result, path, text)?;
    messages::print(&format!("wrote {}\n", path.display()));
    Ok(())
}
