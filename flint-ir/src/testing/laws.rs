//! The laws of passes, each as a check on one program.

use std::fmt;

use crate::{
    CapturingHost, Diagnostic, Interpreter, Kind, Outcome, Pass, Program, Report, Term, Type,
    check, parse,
};

/// How a law was broken.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation(String);

impl Violation {
    /// A violation with this description.
    pub fn new(description: impl Into<String>) -> Self {
        Self(description.into())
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
pub fn behaviour(program: &Program) -> Option<Outcome> {
    Some(run(program, FUEL)).filter(|outcome| outcome.ending.is_complete())
}

/// Runs passes in turn and gives the result. Each must keep the program well typed, and keep its
/// [`behaviour`] if it has one: its output, the order of that output, and how it ends.
///
/// # Errors
///
/// Naming the first pass that does not, or that refuses the program.
pub fn is_sound(program: &Program, passes: &[&dyn Pass]) -> Result<Program, Violation> {
    let expected = behaviour(program);
    let mut program = program.clone();
    for (position, pass) in passes.iter().enumerate() {
        let name = || match passes.len() {
            1 => format!("`{}`", pass.name()),
            _ => format!("`{}` (pass {})", pass.name(), position + 1),
        };
        apply(*pass, &mut program)?;
        // The interpreter checks the program too, so a good run needs no other check.
        let actual = expected.as_ref().map(|_| run(&program, FUEL * SLOWDOWN));
        if expected.is_some() && actual == expected {
            continue;
        }
        check(&program)
            .map_err(|error| Violation::of(format!("{} breaks typing", name()), &error))?;
        if let (Some(expected), Some(actual)) = (&expected, actual) {
            return Err(Violation(format!(
                "{} changes behaviour\nbefore: {expected:?}\n after: {actual:?}",
                name()
            )));
        }
    }
    Ok(program)
}

/// Printing a program and parsing the text gives a well-typed program that prints the same and
/// behaves the same.
///
/// # Errors
///
/// If it does not.
pub fn round_trips(program: &Program) -> Result<(), Violation> {
    let text = program.to_string();
    let again = parse(&text).map_err(|error| Violation(format!("the text is refused: {error}")))?;
    check(&again).map_err(|error| Violation::of("the text is ill typed".into(), &error))?;
    if again.to_string() != text || again.size() != program.size() {
        return Err(Violation(format!("the text is read as another program:\n{again}")));
    }
    holds(behaviour(&again) == behaviour(program), || "the text behaves differently".into())
}

/// A pass does not add to a program's [size](Program::size).
///
/// # Errors
///
/// If it does.
pub fn never_grows(program: &Program, pass: &dyn Pass) -> Result<(), Violation> {
    never_raises_count(program, pass, "terms", Program::size)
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
pub fn is_idempotent(program: &Program, pass: &dyn Pass) -> Result<(), Violation> {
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

fn never_raises_count(
    program: &Program,
    pass: &dyn Pass,
    noun: &str,
    count: fn(&Program) -> usize,
) -> Result<(), Violation> {
    let mut result = program.clone();
    apply(pass, &mut result)?;
    let (before, after) = (count(program), count(&result));
    holds(after <= before, || format!("`{}` turns {before} {noun} into {after}", pass.name()))
}

/// Remarks are on, so that the code which words them is tested too.
fn apply(pass: &dyn Pass, program: &mut Program) -> Result<(), Violation> {
    pass.run(program, &mut Report::with_remarks())
        .map_err(|error| Violation::of(format!("`{}` refuses the program", pass.name()), &error))
}

fn run(program: &Program, fuel: u64) -> Outcome {
    Interpreter::new(program).with_fuel(fuel).capture(CapturingHost::default())
}

fn holds(condition: bool, description: impl FnOnce() -> String) -> Result<(), Violation> {
    if condition { Ok(()) } else { Err(Violation(description())) }
}
