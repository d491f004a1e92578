//! The lexer generator: a specification, then one deterministic automaton for all its rules, then a
//! table and a loop that finds the longest match.

mod automaton;
mod emit;
mod pattern;
mod specification;
#[cfg(test)]
mod tests;

use flint_source::{Diagnostic, SourceFile};

use self::automaton::Automaton;
use self::specification::Specification;
use crate::{Fallible, FirstPosition, Generated};

pub fn generate(
    file: &SourceFile,
    first_position: FirstPosition,
    generated: &mut Generated,
) -> Fallible<()> {
    let specification = Specification::parse(file, &mut generated.diagnostics)?;
    let automaton = Automaton::new(&specification)?;
    generated.diagnostics.extend(hidden_rules(&specification, &automaton));
    generated.code.push(emit::lexer(file, &specification, &automaton, first_position));
    Ok(())
}

/// Warns of each rule that no input can select.
fn hidden_rules(specification: &Specification<'_>, automaton: &Automaton) -> Vec<Diagnostic> {
    let mut selected = vec![false; specification.rules.len()];
    // `REJECT` passes a match on to the later rules.
    let candidates = if specification.rejects { usize::MAX } else { 1 };
    for &rule in automaton.states.iter().flat_map(|state| state.accepts.iter().take(candidates)) {
        selected[rule] = true;
    }
    let hidden = specification.rules.iter().zip(selected).filter(|(_, selected)| !selected);
    hidden
        .map(|(rule, _)| {
            Diagnostic::warning(rule.span, "this rule can never be chosen")
                .with_note("earlier rules match all that it matches")
        })
        .collect()
}
