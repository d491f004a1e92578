//! Takes a program through the stages, and does the timing and checking for every pass.

mod bisection;
mod form;
mod validation;

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::time::{Duration, Instant};

use flint_codegen_x64::{HeapChecks, elf};
use flint_frontend::{Input, Outcome, Phase};
use flint_ir::{Diagnostic, Form, Pass, Report, Sources, Span};
use flint_source::FileKind;

pub(crate) use self::form::Staged;
pub(crate) use self::validation::{Allowance, Reference};
use crate::ledger::{Ledger, Role};
use crate::profile::Profiling;
use crate::{
    Bug, Error, Executable, Observer, Passes, Pipeline, Product, Stage, Step, link, stack,
};

/// The settings of a compilation, and its stages.
///
/// Each stage runs on a stack of its own that is deep enough for any program, and does its parallel
/// work in rayon's global pool. A pass that panics is an [`Error::Bug`].
///
/// ```
/// use flintc::{Compiler, Input};
///
/// let text = br#"let _ = sys.write_string(1, "hello", 0, 5)  return"#;
/// let executable = Compiler::new().compile(Input::Text { name: "hello.flint", text })?;
/// assert_eq!(executable.load()?.command().output()?.stdout, b"hello");
/// # Ok::<(), flintc::Error>(())
/// ```
#[derive(Default)]
#[non_exhaustive]
pub struct Compiler<'a> {
    /// How to read and type-check SML.
    pub frontend: flint_frontend::Options,
    /// The passes.
    pub pipeline: Pipeline,
    /// Whether the checker runs after every step.
    pub verify: bool,
    /// Whether the interpreter runs after every pass, to see that the behaviour is kept.
    pub validate: bool,
    /// How many more [optional rewrites](Report::permits) the passes may make, if there is a limit.
    pub fuel: Option<u64>,
    /// Whether a pass that fails verification or validation is narrowed down to one rewrite.
    pub bisect: bool,
    /// Whether passes are asked for remarks.
    pub remarks: bool,
    /// Run-time options to build into the executable, a word each.
    pub runtime_options: Vec<String>,
    /// Whether the executable goes without what only explains it: symbols, places and paths.
    pub strip: bool,
    /// The oldest processor that the executable must run on.
    pub processor: crate::Processor,
    /// The C to link with.
    pub linkage: crate::Linkage,
    /// Who hears of each step, and of warnings.
    pub observer: Option<&'a mut dyn Observer>,
    pub(crate) ledger: Ledger,
    /// Each stage would say again that the program cannot be validated to its end.
    pub(crate) has_warned_of_validation: bool,
    pub(crate) profiling: Option<Profiling>,
    /// What the front end last read. A pipe cannot be read again.
    pub(crate) sources: Sources,
}

/// A step that has run, and that the observer has yet to hear of.
struct Taken {
    name: &'static str,
    stage: Stage,
    start: Instant,
    elapsed: Duration,
    phases: Vec<Phase>,
    report: Report,
}

impl Compiler<'_> {
    /// A compiler with the standard pipeline.
    pub fn new() -> Self {
        Self::default()
    }

    /// Runs every stage.
    ///
    /// # Errors
    ///
    /// Here and in each stage: if the program is refused, or a step or the observer fails.
    pub fn compile(&mut self, input: Input<'_>) -> Result<Executable, Error> {
        stack::deep(|| {
            let mut converted = match self.read_cps(input)? {
                Some(program) => program,
                None => {
                    let mut program = self.lower(input)?;
                    self.run_lambda_passes(&mut program)?;
                    let converted = self.convert(&program)?;
                    drop_elsewhere(program);
                    converted
                }
            };
            self.run_cps_passes(&mut converted)?;
            let executable = self.emit(&converted);
            drop_elsewhere(converted);
            executable
        })
    }

    /// Finds a program's errors, and makes nothing.
    pub fn check(&mut self, input: Input<'_>) -> Result<(), Error> {
        if self.read_cps(input)?.is_some() {
            return Ok(());
        } else if kind_of_text(input)? == Some(FileKind::Lambda) {
            return self.lower(input).map(drop);
        }
        let (outcome, taken) = self.front_end("check", input, flint_frontend::check)?;
        self.accept(outcome)?;
        self.announce(&taken, Product::Nothing)
    }

    /// Shows the observer the syntax trees of an SML program. No other stage needs this one.
    pub fn parse(&mut self, input: Input<'_>) -> Result<(), Error> {
        stack::deep(|| {
            let (outcome, taken) = self.front_end("parse", input, flint_frontend::parse)?;
            if outcome.has_errors() {
                return self.accept(outcome).map(drop);
            }
            self.announce(&taken, Product::Syntax(&outcome.syntax, &outcome.sources))
        })
    }

    /// Turns SML into the lambda IR. A single `.flint` file is parsed and checked instead.
    pub fn lower(&mut self, input: Input<'_>) -> Result<flint_ir::Program, Error> {
        stack::deep(|| {
            match kind_of_text(input)? {
                Some(FileKind::Lambda) => {
                    return self.read("lower", input, flint_ir::parse_and_check);
                }
                Some(_) => {
                    return Err(Error::message("the program is CPS, which has no lambda IR"));
                }
                None => {}
            }
            let (outcome, taken) = self.front_end("lower", input, flint_frontend::compile)?;
            let program = self.accept(outcome)?.expect("an accepted program should be lowered");
            self.conclude(&taken, &program)?;
            Ok(program)
        })
    }

    /// Runs the pipeline's passes on the lambda IR.
    pub fn run_lambda_passes(&mut self, program: &mut flint_ir::Program) -> Result<(), Error> {
        self.run_passes(&self.pipeline.lambda.clone(), program)
    }

    /// Converts a specialized program to CPS.
    pub fn convert(&mut self, program: &flint_ir::Program) -> Result<flint_cps::Program, Error> {
        stack::deep(|| {
            let convert = |report: &mut Report| flint_cps::convert(program, report);
            let (converted, taken) = self.take("convert", Stage::Cps, convert)?;
            let converted = converted.map_err(|error| Error::refused(error, &program.sources))?;
            let result = self.conclude(&taken, &converted).and_then(|()| {
                let reference = self.reference(program)?.map(Reference::without_results);
                reference.map_or(Ok(()), |it| self.validate("convert", &it, &converted))
            });
            result.map_err(|error| with_input(error, program))?;
            Ok(converted)
        })
    }

    /// Parses and checks a single `.cps` file, in place of conversion. Other input gives `None`.
    pub fn read_cps(&mut self, input: Input<'_>) -> Result<Option<flint_cps::Program>, Error> {
        let is_cps = kind_of_text(input)? == Some(FileKind::Cps);
        is_cps.then(|| self.read("convert", input, flint_cps::parse_file)).transpose()
    }

    /// Runs the pipeline's passes on CPS, of which closure conversion is one.
    pub fn run_cps_passes(&mut self, program: &mut flint_cps::Program) -> Result<(), Error> {
        self.run_passes(&self.pipeline.cps.clone(), program)
    }

    /// Generates machine code for a closed program, and joins it with the runtime.
    pub fn emit(&mut self, program: &flint_cps::Program) -> Result<Executable, Error> {
        stack::deep(|| {
            let checks = self.profiling.as_ref().map_or(HeapChecks::Merged, Profiling::heap_checks);
            let mut image = self.generate(program, |processor| {
                flint_codegen_x64::generate_with(program, processor, checks)
            })?;
            image.runtime_options.clone_from(&self.runtime_options);
            image.profile = self.profiling.as_mut().map(|it| it.request(&image, &program.sources));
            image.is_stripped = self.strip;
            let (linkage, ledger) = (self.linkage.clone(), self.ledger.clone());
            let (bytes, taken) = self.take("link", Stage::BackEnd, |_| {
                let stub = linkage.prepare(&mut image, &program.sources, &ledger)?;
                // A folder that has been removed has no name, and no source to show.
                let directory = std::env::current_dir().unwrap_or_default();
                let provenance =
                    elf::Provenance { sources: &program.sources, directory: &directory };
                elf::executable_from(&stub, &image, (!image.is_stripped).then_some(provenance))
                    .map_err(|error| Error::message(error.to_string()))
            })?;
            self.announce(&taken, Product::Nothing)?;
            bytes.map(Executable::new)
        })
    }

    /// The step that makes machine code, by a call of `generate`.
    pub(crate) fn generate(
        &mut self,
        program: &flint_cps::Program,
        generate: impl FnOnce(crate::Processor) -> Result<elf::Image, flint_codegen_x64::Error>,
    ) -> Result<elf::Image, Error> {
        if !program.is_closed() {
            return Err(Error::message("code can be generated only after closure conversion"));
        }
        let processor = self.processor;
        let (image, taken) = self.take("asm", Stage::BackEnd, |_| generate(processor))?;
        let image = image.map_err(|error| {
            Error::refused(Diagnostic::error(error.span(), error.to_string()), &program.sources)
        })?;
        self.announce(&taken, Product::Machine(program, &image))?;
        Ok(image)
    }

    /// Takes a program that the top level has lowered through all the passes.
    pub(crate) fn optimise_phrase(
        &mut self,
        program: &mut flint_ir::Program,
    ) -> Result<flint_cps::Program, Error> {
        let ((), taken) = self.take("lower", Stage::FrontEnd, |_| ())?;
        self.conclude(&taken, program)?;
        self.run_lambda_passes(program)?;
        let mut converted = self.convert(program)?;
        self.run_cps_passes(&mut converted)?;
        Ok(converted)
    }

    fn front_end(
        &mut self,
        name: &'static str,
        input: Input<'_>,
        run: fn(Input<'_>, &flint_frontend::Options) -> Outcome,
    ) -> Result<(Outcome, Taken), Error> {
        let mut options = self.frontend.clone();
        options.counters = self.profiling.as_ref().map_or(options.counters, Profiling::counters);
        let (outcome, taken) = self.take(name, Stage::FrontEnd, |_| run(input, &options))?;
        self.note_inputs(&outcome.sources)?;
        self.sources = outcome.sources.clone();
        let phases = outcome.phases.clone();
        Ok((outcome, Taken { phases, ..taken }))
    }

    /// Comes before anything is written.
    fn note_inputs(&self, sources: &Sources) -> Result<(), Error> {
        sources.paths_read().try_for_each(|path| self.ledger.note_input(path))?;
        Ok(self.linkage.enter_files(&self.ledger)?)
    }

    fn accept(&mut self, outcome: Outcome) -> Result<Option<flint_ir::Program>, Error> {
        if outcome.has_errors() {
            return Err(Box::new(outcome).into());
        }
        outcome.diagnostics.iter().for_each(|warning| self.warn(warning, &outcome.sources));
        if let Some(path) = &self.linkage.header {
            self.ledger.write(Role::Header, path, link::header(&outcome.c_declarations))?;
        }
        if let Some(profiling) = &mut self.profiling {
            profiling.coverage = outcome.coverage;
        }
        Ok(outcome.program)
    }

    /// IR text is the user's, so it is always checked, and a fault in it is no bug of ours.
    fn read<P: Staged>(
        &mut self,
        name: &'static str,
        input: Input<'_>,
        parse: fn(String, Vec<u8>) -> Result<P, flint_ir::ParseError>,
    ) -> Result<P, Error> {
        if self.linkage.header.is_some() {
            return Err(Error::message("a header needs SML, since IR text has no types of C"));
        }
        let mut sources = Sources::default();
        let file = match input {
            Input::Files([path]) => sources.read(path, Span::NONE),
            Input::Text { name, text } => sources.receive(name, text.into(), Span::NONE),
            _ => unreachable!("IR text comes alone"),
        };
        let file = file.map_err(|error| Error::refused(*error, &sources))?;
        self.note_inputs(&sources)?;
        let (program, taken) = self.take(name, Stage::FrontEnd, |_| {
            let program = parse(file.path().into(), file.text().into())?;
            program.check().map_err(|error| Error::refused(error, program.sources()))?;
            Ok::<_, Error>(program)
        })?;
        let program = program?;
        self.announce(&taken, program.product())?;
        Ok(program)
    }

    fn run_passes<P: Staged>(&mut self, passes: &Passes<P>, program: &mut P) -> Result<(), Error> {
        stack::deep(|| {
            let reference = self.reference(program)?;
            passes.iter().try_for_each(|pass| self.apply(pass, program, reference.as_ref()))
        })
    }

    /// Runs one pass, the checker if it is wanted, and then the search for a change in behaviour.
    pub(crate) fn apply<P: Staged>(
        &mut self,
        pass: &dyn Pass<P>,
        program: &mut P,
        reference: Option<&Reference>,
    ) -> Result<(), Error> {
        let input = (self.verify || self.validate).then(|| program.clone());
        let (sources, fuel) = (program.sources().clone(), self.fuel);
        let run = |report: &mut Report| pass.run(program, report).map_err(Box::new);
        let result = self.take(pass.name(), P::STAGE, run).and_then(|(result, taken)| {
            result.map_err(|error| Error::refused(*error, &sources))?;
            self.conclude(&taken, program)?;
            reference.map_or(Ok(()), |reference| self.validate(pass.name(), reference, program))
        });
        let (Err(Error::Bug(_)), Some(input)) = (&result, &input) else { return result };
        result.map_err(|mut error| {
            if let Error::Bug(bug) = &mut error
                && self.bisect
            {
                let is_right = |program: &P| {
                    program.check().is_ok()
                        && reference.is_none_or(|it| it.change(program).is_none())
                };
                bisection::narrow(pass, input, fuel, is_right, &mut bug.diagnostic);
                bug.sources = sources;
            }
            with_input(error, input)
        })
    }

    /// Times `work`, and blames a panic in it on the step.
    fn take<T>(
        &mut self,
        name: &'static str,
        stage: Stage,
        work: impl FnOnce(&mut Report) -> T,
    ) -> Result<(T, Taken), Error> {
        if let Some(observer) = &mut self.observer {
            observer.starting(name);
        }
        let report = if self.remarks { Report::with_remarks() } else { Report::default() };
        let mut report = report.with_fuel(self.fuel);
        let start = Instant::now();
        let result = panic::catch_unwind(AssertUnwindSafe(|| work(&mut report)));
        let result = result.map_err(|payload| {
            let diagnostic = Diagnostic::error(Span::NONE, panic_message(payload.as_ref()));
            blame(name, "panicked", diagnostic, &Sources::default())
        })?;
        self.fuel = self.fuel.map(|fuel| fuel.saturating_sub(report.permitted()));
        let (elapsed, phases) = (start.elapsed(), Vec::new());
        Ok((result, Taken { name, stage, start, elapsed, phases, report }))
    }

    /// Shows the observer what a step made, and then verifies it.
    fn conclude<P: Staged>(&mut self, taken: &Taken, program: &P) -> Result<(), Error> {
        self.announce(taken, program.product())?;
        if !(self.verify || self.validate) {
            return Ok(());
        }
        let (verdict, checking) =
            self.take("verify", taken.stage, |_| program.check().map_err(Box::new))?;
        self.announce(&checking, Product::Nothing)?;
        verdict.map_err(|error| {
            blame(taken.name, "made a program that the checker rejects", *error, program.sources())
        })
    }

    /// What a program does, if passes are to be validated.
    fn reference<P: Staged>(&mut self, program: &P) -> Result<Option<Reference>, Error> {
        if !self.validate {
            return Ok(None);
        }
        let run = |_: &mut Report| Reference::new(program, Allowance::STANDARD);
        let (reference, taken) = self.take("validate", P::STAGE, run)?;
        self.announce(&taken, Product::Nothing)?;
        if let Some(warning) = reference.shortcoming()
            && !std::mem::replace(&mut self.has_warned_of_validation, true)
        {
            self.warn(&warning, program.sources());
        }
        Ok(Some(reference))
    }

    fn validate<P: Staged>(
        &mut self,
        pass: &'static str,
        reference: &Reference,
        program: &P,
    ) -> Result<(), Error> {
        let (change, taken) = self.take("validate", P::STAGE, |_| reference.change(program))?;
        self.announce(&taken, Product::Nothing)?;
        change.map_or(Ok(()), |change| {
            Err(blame(pass, "changed what the program does", change, program.sources()))
        })
    }

    fn announce(&mut self, taken: &Taken, product: Product<'_>) -> Result<(), Error> {
        let Some(observer) = &mut self.observer else { return Ok(()) };
        let &Taken { name, stage, start, elapsed, ref phases, ref report } = taken;
        Ok(observer.finished(&Step { name, stage, start, elapsed, phases, report, product })?)
    }

    fn warn(&mut self, warning: &Diagnostic, sources: &Sources) {
        if let Some(observer) = &mut self.observer {
            observer.warning(warning, sources);
        }
    }
}

/// A large program takes a while to free, and nothing need wait for that.
fn drop_elsewhere(program: impl Send + 'static) {
    rayon::spawn(move || drop(program));
}

/// Which IR the input is the text of, if it is not SML.
pub(crate) fn kind_of_text(input: Input<'_>) -> Result<Option<FileKind>, Error> {
    let kind = |path: &Path| {
        FileKind::of(path).filter(|it| matches!(it, FileKind::Lambda | FileKind::Cps))
    };
    match input {
        Input::Text { name, .. } => Ok(kind(name.as_ref())),
        Input::Files([path]) => Ok(kind(path)),
        Input::Files(paths) if let Some(path) = paths.iter().find(|path| kind(path).is_some()) => {
            let name = path.display();
            Err(Error::message(format!(
                "`{name}` is a whole program, and cannot go with other files"
            )))
        }
        _ => Ok(None),
    }
}

fn blame(step: &'static str, deed: &str, mut diagnostic: Diagnostic, sources: &Sources) -> Error {
    diagnostic.message = format!("the pass `{step}` {deed}: {}", diagnostic.message);
    Error::Bug(Box::new(Bug { step, diagnostic, sources: sources.clone(), input: None }))
}

fn with_input(mut error: Error, input: &impl Form) -> Error {
    if let Error::Bug(bug) = &mut error {
        bug.input = Some(input.to_text(true));
    }
    error
}

fn panic_message(payload: &(dyn Any + Send)) -> &str {
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message")
}
