//! The laws of passes, each as a check on one program. Those that do not speak of types or of nested
//! functions serve either IR.

use std::fmt;

use crate::{
    CapturingHost, Diagnostic, Form, Interpreter, Kind, Outcome, Pass, Program, Report, Term, Type,
};

/// How a law was broken.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation(String);

impl Violation {
    /// A violation with this description.
    pub fn new(description: impl Into<String>) -> Self {
        Self(description.into())
    }

    /// A law holds, but only because the pass has left every program as it was.
    pub fn never_fired(pass: &str, programs: usize) -> Self {
        Self(format!(
            "`{pass}` never fired: it changed 0 of {programs} programs, so nothing has been tested.\n\
             Try it on programs that have what it looks for, with `flintc::testing::Law`"
        ))
    }

    fn of(what: String, error: &Diagnostic) -> Self {
        let notes = error.notes.iter().map(|note| format!("\n{note}"));
        Self(format!("{what}: {}{}", error.message, notes.collect::<String>()))
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Violation {}

/// The calls that a program may make. Generated programs need far fewer; their reductions may loop.
const FUEL: u64 = 200_000;

/// How many times more calls a pass may cause, as it does when it generates equality.
const SLOWDOWN: u64 = 20;

/// What a program does, if that is defined and it soon ends.
pub fn behaviour(program: &impl Form) -> Option<Outcome> {
    Some(outcome(program)).filter(|outcome| outcome.ending.is_complete())
}

pub(super) fn outcome(program: &impl Form) -> Outcome {
    run(program, FUEL)
}

/// Runs passes in turn and gives the result. Each must keep the program well formed, and keep its
/// [`behaviour`] if it has one: its output, the order of that output, and how it ends.
///
/// # Errors
///
/// Naming the first pass that does not, or that refuses the program.
pub fn is_sound<P: Form>(program: &P, passes: &[&dyn Pass<P>]) -> Result<P, Violation> {
    let expected = behaviour(program);
    let mut program = program.clone();
    for (pass, position) in passes.iter().zip(1..) {
        let result = keeps(&mut program, *pass, expected.as_ref(), &mut Report::with_remarks());
        result.map_err(|violation| match passes.len() {
            1 => violation,
            _ => Violation(format!("at pass {position}, {violation}")),
        })?;
    }
    Ok(program)
}

/// Runs a pass, which must keep the program well formed and doing what is `expected`.
pub(super) fn keeps<P: Form>(
    program: &mut P,
    pass: &dyn Pass<P>,
    expected: Option<&Outcome>,
    report: &mut Report,
) -> Result<(), Violation> {
    let name = pass.name();
    pass.run(program, report).map_err(|error| refusal(name, &error))?;
    // The interpreter checks the program too, so a good run needs no other check.
    let actual = expected.map(|_| run(program, FUEL * SLOWDOWN));
    if expected.is_some() && actual.as_ref() == expected {
        return Ok(());
    }
    let is_rejected = format!("`{name}` makes a program that the checker rejects");
    program.check().map_err(|error| Violation::of(is_rejected, &error))?;
    expected.zip(actual).map_or(Ok(()), |(before, after)| {
        Err(Violation(format!("`{name}` changes behaviour\nbefore: {before:?}\n after: {after:?}")))
    })
}

/// Printing a program and parsing the text gives a well-formed program that prints the same and
/// behaves the same.
///
/// # Errors
///
/// If it does not.
pub fn round_trips<P: Form>(program: &P) -> Result<(), Violation> {
    let text = program.to_text(false);
    let again =
        P::from_text(&text).map_err(|error| Violation(format!("the text is refused: {error}")))?;
    if again.to_text(false) != text || again.size() != program.size() {
        return Err(Violation(format!("the text is read as another program:\n{again}")));
    }
    holds(behaviour(&again) == behaviour(program), || "the text behaves differently".into())
}

/// A pass does not add to a program's [size](Form::size).
///
/// # Errors
///
/// If it does.
pub fn never_grows<P: Form>(program: &P, pass: &dyn Pass<P>) -> Result<(), Violation> {
    never_raises_count(program, pass, "terms", P::size)
}

/// A pass does not add to the number of functions.
///
/// # Errors
///
/// If it does.
pub fn copies_no_function(program: &Program, pass: &dyn Pass) -> Result<(), Violation> {
    never_raises_count(program, pass, "functions", |program| {
        let mut count = 0;
        program.walk(program.main, &mut |_, term| {
            if let Term::Functions(functions) = term {
                count += functions.len();
            }
        });
        count
    })
}

/// A second run of a pass changes nothing.
///
/// # Errors
///
/// If it does.
pub fn is_idempotent<P: Form>(program: &P, pass: &dyn Pass<P>) -> Result<(), Violation> {
    let mut program = program.clone();
    apply(pass, &mut program)?;
    let once = program.to_string();
    apply(pass, &mut program)?;
    holds(program.to_string() == once, || {
        format!("a second run of `{}` turns\n{once}into\n{program}", pass.name())
    })
}

/// A program has no abstraction, as after cloning in the mode `full`.
///
/// # Errors
///
/// Naming one that it has.
pub fn is_monomorphic(program: &Program) -> Result<(), Violation> {
    abstracts_only_over(program, |_| false)
}

/// A program's abstractions are all over `box`, as after cloning in the mode `shape`.
///
/// # Errors
///
/// Naming one that is not.
pub fn abstracts_only_over_box(program: &Program) -> Result<(), Violation> {
    abstracts_only_over(program, Kind::is_boxed)
}

fn abstracts_only_over(program: &Program, allowed: fn(Kind) -> bool) -> Result<(), Violation> {
    let mut offender = None;
    program.walk(program.main, &mut |variables, _| {
        for &variable in variables {
            if let Type::Forall { binder, .. } = program.types[program[variable].ty]
                && !program.types[binder].iter().all(|constraint| allowed(constraint.kind))
            {
                offender.get_or_insert(program[variable].name);
            }
        }
    });
    offender.map_or(Ok(()), |name| Err(Violation(format!("`{name}` is still polymorphic"))))
}

fn never_raises_count<P: Form>(
    program: &P,
    pass: &dyn Pass<P>,
    noun: &str,
    count: fn(&P) -> usize,
) -> Result<(), Violation> {
    let mut result = program.clone();
    apply(pass, &mut result)?;
    let (before, after) = (count(program), count(&result));
    holds(after <= before, || format!("`{}` turns {before} {noun} into {after}", pass.name()))
}

/// Remarks are on, so that the code which words them is tested too.
fn apply<P: Form>(pass: &dyn Pass<P>, program: &mut P) -> Result<(), Violation> {
    pass.run(program, &mut Report::with_remarks()).map_err(|error| refusal(pass.name(), &error))
}

fn refusal(pass: &str, error: &Diagnostic) -> Violation {
    Violation::of(format!("`{pass}` refuses the program"), error)
}

fn run(program: &impl Form, fuel: u64) -> Outcome {
    Interpreter::new(program).with_fuel(fuel).capture(CapturingHost::default())
}

fn holds(condition: bool, description: impl FnOnce() -> String) -> Result<(), Violation> {
    if condition { Ok(()) } else { Err(Violation(description())) }
}
