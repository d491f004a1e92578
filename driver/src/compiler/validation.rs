//! Compares what a program does after a pass with what it did before any.
//!
//! Both runs are on the interpreter, with no input, files or clock, so they repeat exactly.

use flint_ir::{CapturingHost, Diagnostic, Ending, Form, Interpreter, Outcome, Span};

/// A pass may add calls, but one that multiplies them by this much has surely made a loop.
const MARGIN: u64 = 10;

/// What the program did before the passes.
pub(crate) struct Reference {
    outcome: Outcome,
    fuel: u64,
}

impl Reference {
    /// How many calls a program is given, if nothing is known of it: a few seconds' worth.
    pub(crate) const FUEL: u64 = 20_000_000;

    pub(crate) fn new(program: &impl Form, fuel: u64) -> Self {
        Self { outcome: run(program, fuel), fuel }
    }

    /// Conversion drops the values that a program returns.
    pub(super) fn without_results(mut self) -> Self {
        if let Ending::Returned(values) = &mut self.outcome.ending {
            values.clear();
        }
        self
    }

    /// A warning, if the run stopped early and so vouches for only part of the behaviour.
    pub(super) fn shortcoming(&self) -> Option<Diagnostic> {
        let (span, reason) = match &self.outcome.ending {
            Ending::OutOfFuel => (Span::NONE, format!("it makes more than {} calls", self.fuel)),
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
        let after = run(program, if is_complete { self.fuel * MARGIN } else { self.fuel });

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

fn run(program: &impl Form, fuel: u64) -> Outcome {
    let interpreter = Interpreter::new(program).with_fuel(fuel).without_weak_pointers();
    interpreter.capture(CapturingHost::default())
}

fn quote_line(text: &[u8], line: usize) -> String {
    let found = text.split_inclusive(|&byte| byte == b'\n').nth(line);
    found.map_or("nothing".into(), |line| format!("\"{}\"", line.escape_ascii()))
}
