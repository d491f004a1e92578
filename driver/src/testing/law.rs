//! The law that a pass keeps programs well formed and behaving the same, tried on many programs.

use std::path::{Path, PathBuf};

use flint_ir::testing::laws::Violation;
use flint_ir::testing::{Generator, seeds};
use flint_ir::{Form, Pass};

use super::{folder, sml};
use crate::compiler::{Allowance, Reference, Staged};
use crate::{Compiler, Error, Input, reduction, stack};

/// Tests [the law of soundness](Law) for a pass on either IR, on 200 generated programs.
///
/// # Panics
///
/// If it is broken, with a program that shows it, reduced. Or if the pass changes none of them.
#[track_caller]
pub fn assert_sound<P: Subject>(pass: &dyn Pass<P>) {
    Law::soundness(pass).assert();
}

/// A test of a pass on many programs.
///
/// The pass must leave each well formed, and printing and ending as it did on the interpreter. It
/// must also change at least one that runs to an end, or nothing has been shown.
///
/// ```
/// use flintc::cps::Redundancy;
/// use flintc::testing::Law;
///
/// Law::soundness(&Redundancy).after("unbox").on_generated_sml().with_cases(1).assert();
/// ```
#[must_use = "a law is tested by `assert` or `check`"]
pub struct Law<'a, P> {
    pass: &'a dyn Pass<P>,
    programs: Programs,
    cases: Option<u32>,
    after: &'a str,
}

enum Programs {
    Ir(Generator),
    Sml,
    Folder(PathBuf),
}

/// What a law that holds was tried on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// How many programs.
    pub programs: usize,
    /// How many of them the pass changed.
    pub changed: usize,
    /// How many of those run to an end. Of the others, only the start of the output is compared.
    pub compared: usize,
}

/// An IR that laws are tested on: [`ir::Program`](crate::ir::Program) or
/// [`cps::Program`](crate::cps::Program).
#[expect(private_bounds, reason = "no other IR has a place in the pipeline")]
pub trait Subject: Form + Prepared {}

impl Subject for flint_ir::Program {}

impl Subject for flint_cps::Program {}

/// Generated programs end within far fewer calls, and use weak pointers only in ways that are defined.
const GENERATED: Allowance = Allowance { fuel: 200_000, has_weak_pointers: true };

/// The most parts of a generated SML program.
const SML_PARTS: usize = 12;

impl<'a, P: Subject> Law<'a, P> {
    /// The law for this pass, on generated IR. A lambda pass gets programs as they are made, and a
    /// pass on CPS gets them after `simplify`.
    pub fn soundness(pass: &'a dyn Pass<P>) -> Self {
        let programs = Programs::Ir(Generator::default().with_escapes(P::ALLOWS_ESCAPES));
        Self { pass, programs, cases: None, after: P::USUAL_PLACE }
    }

    /// Gives the pass each program as it is after the last run of a step of the standard pipeline.
    /// That may also be `lower` or `convert`.
    pub fn after(self, step: &'a str) -> Self {
        Self { after: step, ..self }
    }

    /// Tries the programs of this generator.
    pub fn on_generated_ir(self, generator: Generator) -> Self {
        Self { programs: Programs::Ir(generator), ..self }
    }

    /// Tries 20 programs of [generated SML](sml), which use the Basis Library.
    pub fn on_generated_sml(self) -> Self {
        Self { programs: Programs::Sml, ..self }
    }

    /// Tries each `.sml`, `.mlb`, `.cm`, `.flint` or `.cps` file in a folder, apart from the sources that
    /// one of the others includes. They run with no input, files or clock.
    pub fn on_folder(self, folder: impl AsRef<Path>) -> Self {
        Self { programs: Programs::Folder(folder.as_ref().into()), ..self }
    }

    /// Generates so many programs, unless `FLINT_CASES` says otherwise.
    pub fn with_cases(self, cases: u32) -> Self {
        Self { cases: Some(cases), ..self }
    }

    /// Tests the law.
    ///
    /// # Panics
    ///
    /// With what [`check`](Self::check) finds.
    #[track_caller]
    pub fn assert(self) {
        if let Err(violation) = self.check() {
            panic!("{violation}");
        }
    }

    /// Tests the law.
    ///
    /// # Errors
    ///
    /// If the pass goes wrong: with how, at which rewrite, and a reduced program that shows it. Also if
    /// it never fires, or if a program cannot be compiled.
    pub fn check(self) -> Result<Tally, Violation> {
        let mut tally = Tally::default();
        let verdict = stack::deep(|| Ok(self.try_all(&mut tally)));
        verdict.map_err(|error| Violation::new(error.to_string()))??;
        let Tally { programs, changed, compared } = tally;
        let name = self.pass.name();
        match (changed, compared) {
            (0, _) => Err(Violation::never_fired(name, programs)),
            (_, 0) => Err(Violation::new(format!(
                "`{name}` was not tested: it changed {changed} of {programs} programs, \
                 but none of those runs to an end on the interpreter"
            ))),
            _ => Ok(tally),
        }
    }

    fn try_all(&self, tally: &mut Tally) -> Result<(), Violation> {
        let mut compiler = self.compiler()?;
        match &self.programs {
            Programs::Ir(generator) => seeds(self.cases.unwrap_or(200)).try_for_each(|seed| {
                let input = P::from_lambda(&mut compiler, generator.program(seed));
                self.try_one(&format!("the program of seed {seed}"), input, GENERATED, tally)
            }),
            Programs::Sml => seeds(self.cases.unwrap_or(20)).try_for_each(|seed| {
                let dialect = sml::Dialect { continuations: seed % 4 == 2, threads: seed % 4 == 3 };
                let program = sml::Program::generate(seed, dialect, SML_PARTS);
                let text = format!("{}{program}", sml::PRELUDE);
                let source = Input::Text { name: "generated.sml", text: text.as_bytes() };
                let input = P::from_input(&mut compiler, source);
                self.try_one(&format!("the SML of seed {seed}"), input, GENERATED, tally)
            }),
            Programs::Folder(folder) => {
                let paths =
                    folder::programs(folder).map_err(|it| Violation::new(it.to_string()))?;
                paths.into_iter().filter(|path| P::can_read(path)).try_for_each(|path| {
                    let name = format!("`{}`", path.display());
                    let input = P::from_input(&mut compiler, Input::Files(&[path]));
                    self.try_one(&name, input, Allowance::STANDARD, tally)
                })
            }
        }
    }

    /// One whose pipeline ends where the pass is to run.
    fn compiler(&self) -> Result<Compiler<'static>, Violation> {
        let mut compiler = Compiler::new();
        match compiler.pipeline.stop_after(self.after) {
            Ok(is_cps) if is_cps == (P::STAGE == crate::Stage::Cps) => Ok(compiler),
            Ok(_) => {
                let (name, step) = (self.pass.name(), self.after);
                Err(Violation::new(format!("`{name}` works on another IR than `{step}` makes")))
            }
            Err(unknown) => Err(Violation::new(unknown.to_string())),
        }
    }

    fn try_one(
        &self,
        name: &str,
        input: Result<P, Error>,
        allowance: Allowance,
        tally: &mut Tally,
    ) -> Result<(), Violation> {
        let fail = |what: String| Violation::new(format!("{name} {what}"));
        let input = input.map_err(|error| fail(format!("cannot be compiled:\n{error}")))?;
        let reference = Reference::new(&input, allowance);
        let bug = match reduction::validate(self.pass, &input, &reference, false) {
            Ok(output) => {
                let is_changed =
                    output.size() != input.size() || output.to_string() != input.to_string();
                tally.programs += 1;
                tally.changed += usize::from(is_changed);
                tally.compared += usize::from(is_changed && reference.shortcoming().is_none());
                return Ok(());
            }
            Err(Error::Bug(bug)) => bug,
            Err(error) => return Err(fail(format!("is refused by the pass:\n{error}"))),
        };
        let size = input.size();
        let reduced = reduction::reduce(input, allowance, |candidate, allowance| {
            reduction::repeats(&bug, self.pass, candidate, allowance)
        });
        // Once it is read back, the message points into the text that is shown.
        let text = reduced.to_text(false);
        let shown = P::from_text(&text).unwrap_or(reduced);
        let again =
            reduction::validate(self.pass, &shown, &Reference::new(&shown, allowance), true);
        let error = again.err().unwrap_or(Error::Bug(bug));
        let reduced = shown.size();
        Err(fail(format!(
            "breaks a law:\n{error}reduced from a size of {size} to {reduced}:\n\n{text}"
        )))
    }
}

/// How a program gets to be the input of a pass on an IR.
pub(crate) trait Prepared: Staged {
    const USUAL_PLACE: &'static str;
    /// Whether generated programs may have abstractions that escape.
    const ALLOWS_ESCAPES: bool;

    fn can_read(path: &Path) -> bool;

    fn from_lambda(compiler: &mut Compiler<'_>, program: flint_ir::Program) -> Result<Self, Error>;

    fn from_input(compiler: &mut Compiler<'_>, input: Input<'_>) -> Result<Self, Error> {
        let program = compiler.lower(input)?;
        Self::from_lambda(compiler, program)
    }
}

impl Prepared for flint_ir::Program {
    const USUAL_PLACE: &'static str = "lower";
    const ALLOWS_ESCAPES: bool = true;

    fn can_read(path: &Path) -> bool {
        path.extension().is_none_or(|extension| extension != flint_cps::Program::EXTENSION)
    }

    fn from_lambda(compiler: &mut Compiler<'_>, mut program: Self) -> Result<Self, Error> {
        compiler.run_lambda_passes(&mut program).map(|()| program)
    }
}

impl Prepared for flint_cps::Program {
    const USUAL_PLACE: &'static str = "simplify";
    const ALLOWS_ESCAPES: bool = false;

    fn can_read(_: &Path) -> bool {
        true
    }

    fn from_lambda(compiler: &mut Compiler<'_>, program: flint_ir::Program) -> Result<Self, Error> {
        let program = flint_ir::Program::from_lambda(compiler, program)?;
        let mut converted = compiler.convert(&program)?;
        compiler.run_cps_passes(&mut converted).map(|()| converted)
    }

    fn from_input(compiler: &mut Compiler<'_>, input: Input<'_>) -> Result<Self, Error> {
        let Some(mut program) = compiler.read_cps(input)? else {
            let program = compiler.lower(input)?;
            return Self::from_lambda(compiler, program);
        };
        compiler.run_cps_passes(&mut program).map(|()| program)
    }
}
