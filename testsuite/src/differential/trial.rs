//! Interprets one text, and then compiles and runs it in each mode.

use std::process::Command;
use std::time::Duration;
use std::{env, fmt, io};

use flintc::ir::{self, Ending, Errno, Host, Interpreter};
use flintc::{Compiler, Error, Input, Level, Pipeline, Specialization, cps};

use super::property::{Property, Run};
use crate::{feeding, process};

/// The interpreter has finished the same program, so this much longer means a hang.
const PATIENCE: Duration = Duration::from_secs(20);

/// The top level also has to compile it.
const FEEDING_PATIENCE: Duration = Duration::from_secs(600);

/// Workers wait for each other at every collection, and on a busy machine each wait is for a turn on a core.
const PATIENCE_WITH_TASKS: Duration = Duration::from_secs(120);

/// How often a program that forks is run in search of a fault that has been seen.
const ATTEMPTS_WITH_TASKS: usize = 8;

/// A few programs may use the fuel of this many, since one that is dear need not be endless.
const LEAST_FUEL_SHARES: usize = 8;

/// It shares no factor with the numbers of modes and dialects, so every combination has its turn.
const VERIFIED_ONE_IN: u64 = 7;

pub(super) struct Trial {
    property: Property,
    modes: Vec<Mode>,
    runs: Vec<Run>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Mode {
    level: Level,
    specialization: Specialization,
    /// Whether it is built for this processor, and not for any.
    is_native: bool,
    /// Whether the checker runs after every pass.
    verify: bool,
    /// Whether the top level runs it.
    is_fed: bool,
}

pub(super) enum Verdict {
    Agreed {
        lines: usize,
    },
    /// The interpreter ran out of fuel.
    Endless {
        output: String,
    },
    Fault(Fault),
}

pub(super) struct Fault {
    /// None if the fault came before any native code.
    mode: Option<Mode>,
    symptom: Symptom,
    pub details: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Symptom {
    Refused,
    Bug { step: &'static str },
    Stuck,
    Uncaught,
    Ending(Run),
    Output(Run),
}

impl Trial {
    /// Every level runs in both modes, verified. With the number of a `turn`, the levels alternate
    /// between the modes instead, and few are verified. Programs with tasks, which are run more often,
    /// then meet one level.
    pub fn new(property: Property, turn: Option<u64>) -> Self {
        let mut modes = Vec::new();
        for (index, &level) in (0..).zip(property.levels()) {
            for (parity, specialization) in
                [(0, Specialization::Full), (1, Specialization::AllShapes)]
            {
                let has_turn = |turn| {
                    let is_resting = property.has_tasks() && turn / 2 % 2 != index;
                    (turn + index) % 2 == parity && !is_resting
                };
                if turn.is_none_or(has_turn) {
                    let verify = turn.is_none_or(|turn| turn % VERIFIED_ONE_IN == index);
                    modes.push(Mode {
                        level,
                        specialization,
                        is_native: parity == 1,
                        verify,
                        is_fed: false,
                    });
                }
            }
        }
        Self { property, modes, runs: property.runs(turn) }
    }

    /// The one mode is that of the top level.
    pub fn at_prompt(property: Property) -> Self {
        let (level, specialization) = Default::default();
        let mode = Mode { level, specialization, is_native: false, verify: true, is_fed: true };
        Self { property, modes: vec![mode], runs: property.runs(None) }
    }

    /// The trial that does only what it takes to see this fault.
    pub fn narrowed_to(&self, fault: &Fault) -> Self {
        let attempts = if self.property.has_tasks() { ATTEMPTS_WITH_TASKS } else { 1 };
        let runs = fault.run().map_or_else(Vec::new, |run| vec![run; attempts]);
        Self { property: self.property, modes: fault.mode.into_iter().collect(), runs }
    }

    /// Whether the text has a fault like this one.
    pub fn has(&self, fault: &Fault, text: &str, programs: usize) -> io::Result<bool> {
        let verdict = self.judge(text, programs)?;
        Ok(
            matches!(verdict, Verdict::Fault(found) if (found.mode, found.symptom) == (fault.mode, fault.symptom)),
        )
    }

    /// The text is so many programs, without their prelude.
    pub fn judge(&self, text: &str, programs: usize) -> io::Result<Verdict> {
        let text = self.property.prelude().to_owned() + text;
        let input = Input::Text { name: "batch.sml", text: text.as_bytes() };
        let mut compiler = Compiler::new();
        compiler.frontend.default_annotations.push("allowFFI true".into());
        let program = match compiler.lower(input) {
            Ok(program) => program,
            Err(error) => return Ok(Verdict::Fault(Fault::of_compiler(None, error)?)),
        };

        let mut host = Recorder::default();
        let fuel = self.property.fuel() * programs.max(LEAST_FUEL_SHARES) as u64;
        let ending = Interpreter::new(&program).with_fuel(fuel).run(&mut host);
        let output = String::from_utf8_lossy(&host.output).into_owned();
        let symptom = match ending {
            Ending::OutOfFuel => return Ok(Verdict::Endless { output }),
            Ending::Stuck(_) => Some(Symptom::Stuck),
            _ => (ending.exit_status() != 0).then_some(Symptom::Uncaught),
        };
        if let Some(symptom) = symptom {
            let details =
                format!("{ending}, after `{}`", output.lines().last().unwrap_or_default());
            return Ok(Verdict::Fault(Fault { mode: None, symptom, details }));
        }

        for &mode in &self.modes {
            if let Some(fault) = self.compare(mode, (&text, &program), &output)? {
                return Ok(Verdict::Fault(fault));
            }
        }
        Ok(Verdict::Agreed { lines: output.lines().count() })
    }

    fn compare(
        &self,
        mode: Mode,
        (text, program): (&str, &ir::Program),
        expected: &str,
    ) -> io::Result<Option<Fault>> {
        let compiled = match (!mode.is_fed).then(|| mode.compile(program.clone())).transpose() {
            Ok(compiled) => compiled,
            Err(error) => return Fault::of_compiler(Some(mode), error).map(Some),
        };
        let (converted, executable) = compiled.unzip();
        let executable = executable.map(|it| it.load()).transpose()?;
        // It frees objects of every size, and so sees what native code would get away with.
        if self.property == Property::Regions
            && let Some(converted) = converted
            && let ending @ Ending::Stuck(_) =
                Interpreter::new(&converted).run(&mut Recorder::default())
        {
            let (symptom, details) = (Symptom::Stuck, ending.to_string());
            return Ok(Some(Fault { mode: Some(mode), symptom, details }));
        }
        let phrases =
            mode.is_fed.then(|| feeding::one_at_a_time(text.as_bytes(), &Default::default()));
        let phrases = phrases.transpose()?;
        let patience = match (mode.is_fed, self.property.has_tasks()) {
            (true, _) => FEEDING_PATIENCE,
            (false, true) => PATIENCE_WITH_TASKS,
            (false, false) => PATIENCE,
        };
        for &run in &self.runs {
            let mut command = executable.as_ref().map_or_else(top_level, |it| Ok(it.command()))?;
            command.env("FLINT_RUNTIME", run.to_string());
            let finished =
                process::run(&mut command, phrases.as_ref().map(|it| it.path()), patience)?;
            let output = feeding::without_warnings(&finished.output);
            let output = String::from_utf8_lossy(&output);
            let (symptom, details) = if finished.ending.code() != Some(0) {
                let last = output.lines().last().unwrap_or_default();
                (Symptom::Ending(run), format!("{}, after `{last}`", finished.ending))
            } else if let Some(difference) = self.difference(expected, &output) {
                (Symptom::Output(run), difference)
            } else {
                continue;
            };
            return Ok(Some(Fault { mode: Some(mode), symptom, details }));
        }
        Ok(None)
    }

    fn difference(&self, interpreted: &str, native: &str) -> Option<String> {
        fn lines(text: &str) -> impl Iterator<Item = &str> {
            text.lines().chain(["nothing more"])
        }
        let mut pairs = (1..).zip(lines(interpreted).zip(lines(native)));
        let (line, (ours, theirs)) =
            pairs.find(|(_, (ours, theirs))| !self.property.allows(ours, theirs))?;
        Some(format!("line {line} is `{ours}` on the interpreter, and `{theirs}` natively"))
    }
}

fn top_level() -> io::Result<Command> {
    let mut command = Command::new(env::current_exe()?);
    command.arg("flintc").args(feeding::COMMAND).args(["--verify", "--jobs=1"]);
    Ok(command)
}

impl Mode {
    fn compile(
        self,
        mut program: ir::Program,
    ) -> Result<(cps::Program, flintc::Executable), Error> {
        let mut compiler = Compiler::new();
        compiler.pipeline = Pipeline::standard(self.level, self.specialization);
        compiler.verify = self.verify;
        if self.is_native {
            compiler.processor = flintc::Processor::native();
        }
        compiler.run_lambda_passes(&mut program)?;
        let mut converted = compiler.convert(&program)?;
        compiler.run_cps_passes(&mut converted)?;
        let executable = compiler.emit(&converted)?;
        Ok((converted, executable))
    }
}

impl Fault {
    fn of_compiler(mode: Option<Mode>, error: Error) -> io::Result<Self> {
        let details = error.to_string();
        let symptom = match error {
            Error::Io(error) => return Err(error),
            Error::Bug(bug) => Symptom::Bug { step: bug.step },
            _ => Symptom::Refused,
        };
        // The warnings about matches would hide the error.
        let details = details[details.find("error").unwrap_or(0)..].to_owned();
        Ok(Self { mode, symptom, details })
    }

    /// The run that showed it.
    fn run(&self) -> Option<Run> {
        match self.symptom {
            Symptom::Ending(run) | Symptom::Output(run) => Some(run),
            _ => None,
        }
    }

    pub fn is_refusal(&self) -> bool {
        self.symptom == Symptom::Refused
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.symptom {
            Symptom::Refused => write!(formatter, "it is refused"),
            Symptom::Bug { step } => write!(formatter, "`{step}` fails"),
            Symptom::Stuck => write!(formatter, "the interpreter is stuck"),
            Symptom::Uncaught => write!(formatter, "it fails on the interpreter"),
            Symptom::Ending(_) => write!(formatter, "it fails"),
            Symptom::Output(_) => write!(formatter, "it prints something else"),
        }?;
        if self.mode.is_some_and(|mode| mode.is_fed) {
            write!(formatter, " at the top level")?;
        } else if let Some(Mode { level, specialization, is_native, verify, .. }) = self.mode {
            let specialization = format!("{specialization:?}").to_lowercase();
            let verify = if verify { " --verify" } else { "" };
            let cpu = if is_native { " --cpu=native" } else { "" };
            write!(formatter, " with -{level:?} --specialize={specialization}{cpu}{verify}")?;
        }
        if let Some(options) = self.run().map(|run| run.to_string()).filter(|it| !it.is_empty()) {
            write!(formatter, ", under FLINT_RUNTIME='{options}'")?;
        }
        Ok(())
    }
}

/// A host that keeps both output streams as one, and tells a program how much it could reach.
#[derive(Default)]
struct Recorder {
    output: Vec<u8>,
    reachable: u64,
}

/// The measure of `sys.measure` that says what the last full collection kept.
const LAST_LIVE: i64 = 6;

impl Host for Recorder {
    fn read(&mut self, _: i64, _: &mut [u8]) -> Result<usize, Errno> {
        Ok(0)
    }

    fn write(&mut self, _: i64, bytes: &[u8]) -> Result<usize, Errno> {
        self.output.extend(bytes);
        Ok(bytes.len())
    }

    fn arguments(&self) -> Vec<Vec<u8>> {
        vec![b"batch".to_vec()]
    }

    fn measure(&mut self, which: i64) -> i64 {
        if which == LAST_LIVE { self.reachable as i64 } else { 0 }
    }

    fn collected(&mut self, bytes: u64) {
        self.reachable = bytes;
    }
}
