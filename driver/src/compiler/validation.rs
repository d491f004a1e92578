//! Compares what a program does after a pass with what it did before any.
//!
//! Both runs are on the interpreter, with no input, files or clock, so they repeat exactly.

use flint_ir::{CapturingHost, Diagnostic, Ending, Form, Interpreter, Outcome, Span};

/// A pass may add calls, but one that multiplies them by this much has surely made a loop.
const MARGIN: u64 = 10;

const LEAST_FUEL: u64 = 200_000;

/// What a run may do.
#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    /// How many calls it may make.
    pub(crate) fuel: u64,
    pub(crate) has_weak_pointers: bool,
}

impl Allowance {
    /// For a program of which nothing is known: a few seconds' worth of calls. It ends at the first
    /// weak pointer, which a pass may make empty sooner.
    pub(crate) const STANDARD: Self = Self { fuel: 20_000_000, has_weak_pointers: false };

    pub(crate) fn run(self, program: &impl Form) -> Outcome {
        let mut interpreter = Interpreter::new(program).with_fuel(self.fuel);
        if !self.has_weak_pointers {
            interpreter = interpreter.without_weak_pointers();
        }
        interpreter.capture(CapturingHost::default())
    }
}

/// What the program did before the passes.
pub(crate) struct Reference {
    outcome: Outcome,
    allowance: Allowance,
}

impl Reference {
    pub(crate) fn new(program: &impl Form, allowance: Allowance) -> Self {
        // The less fuel a run is known to need, the sooner a pass that makes it loop is blamed.
        let mut fuel = allowance.fuel.min(LEAST_FUEL);
        loop {
            let tried = Allowance { fuel, ..allowance };
            let outcome = tried.run(program);
            if !matches!(outcome.ending, Ending::OutOfFuel) || fuel == allowance.fuel {
                return Self { outcome, allowance: tried };
            }
            fuel = allowance.fuel.min(fuel * MARGIN);
        }
    }

    /// Conversion drops the values that a program returns.
    pub(super) fn without_results(mut self) -> Self {
        if let Ending::Returned(values) = &mut self.outcome.ending {
            values.clear();
        }
        self
    }

    /// A warning, if the run stopped early and so vouches for only part of the behaviour.
    pub(crate) fn shortcoming(&self) -> Option<Diagnostic> {
        let (span, reason) = match &self.outcome.ending {
            Ending::OutOfFuel => {
                (Span::NONE, format!("it makes more than {} calls", self.allowance.fuel))
            }
            Ending::Stuck(error) => (error.span, error.message.clone()),
            _ => return None,
        };
        let message = format!("only the start of the program's output can be validated: {reason}");
        Some(Diagnostic::warning(span, message))
    }

    /// How `program` behaves differently, if it does.
    pub(super) fn change(&self, program: &impl Form) -> Option<Diagnostic> {
        let before = &self.outcome;
        let is_complete = before.ending.is_complete();
        let fuel = self.allowance.fuel * if is_complete { MARGIN } else { 1 };
        let after = Allowance { fuel, ..self.allowance }.run(program);

        let has_fallen_short = before.stdout.len() > after.stdout.len();
        if let Ending::Stuck(error) = &after.ending
            && (is_complete || has_fallen_short)
        {
            let mut error = Diagnostic::clone(error);
            error.message.insert_str(0, "it is stuck: ");
            return Some(error);
        }

        let streams = [
            ("standard output", &before.stdout, &after.stdout),
            ("standard error", &before.stderr, &after.stderr),
        ];
        for (name, old, new) in streams {
            let common = old.iter().zip(new).take_while(|(old, new)| old == new).count();
            let agree = if is_complete { old == new } else { common == old.len().min(new.len()) };
            if !agree {
                let line = old[..common].iter().filter(|&&byte| byte == b'\n').count();
                return Some(
                    Diagnostic::error(Span::NONE, format!("line {} of {name} differs", line + 1))
                        .with_note(format!("before: {}", quote_line(old, line)))
                        .with_note(format!(" after: {}", quote_line(new, line))),
                );
            }
        }
        (is_complete && before.ending != after.ending).then(|| {
            Diagnostic::error(Span::NONE, "it ends differently")
                .with_note(format!("before: {}", before.ending))
                .with_note(format!(" after: {}", after.ending))
        })
    }
}

fn quote_line(text: &[u8], line: usize) -> String {
    let found = text.split_inclusive(|&byte| byte == b'\n').nth(line);
    found.map_or("nothing".into(), |line| format!("\"{}\"", line.escape_ascii()))
}
