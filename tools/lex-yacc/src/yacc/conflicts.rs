//! Warns of conflicts, and of rules that the parser can never use.
//!
//! One ambiguity shows in many states and before many terminals, so the conflicts between the same
//! rules share one warning, which shows the one with the shortest input.

use std::collections::BTreeMap;

use flint_source::{Diagnostic, Span};
use indexmap::IndexSet;

use super::Parser;
use super::grammar::Symbol;
use super::shortest::{Derivations, Routes};
use super::table::{Action, Conflict};

/// How many terminals of an input are shown, and how many of a list.
const TERMINAL_LIMIT: usize = 40;

/// How many of the rules that would shift are shown.
const SHIFTER_LIMIT: usize = 3;

pub fn report(parser: &Parser<'_>, derivations: &Derivations) -> Vec<Diagnostic> {
    let mut groups = BTreeMap::<(usize, Option<usize>), Vec<&Conflict>>::new();
    for conflict in &parser.table.conflicts {
        let rival = match conflict.chosen {
            Action::Shift(_) => None,
            Action::Reduce(rule) => Some(rule),
        };
        groups.entry((conflict.loser, rival)).or_default().push(conflict);
    }
    let routes = Routes::new(&parser.automaton, &parser.table, derivations);
    let reporter = Reporter { parser, derivations, routes };
    let mut warnings: Vec<_> = groups.into_values().map(|group| reporter.warning(group)).collect();
    warnings.extend(unused_rules(parser, derivations));
    if parser.table.conflicts.len() > 1 {
        let message =
            format!("the parser `{}` has {}", parser.specification.name.text, tally(parser));
        warnings.push(Diagnostic::warning(Span::NONE, message));
    }
    warnings
}

/// How many conflicts there are of each kind, counting each state and terminal.
pub fn tally(parser: &Parser<'_>) -> String {
    let all = &parser.table.conflicts;
    let shifts = all.iter().filter(|it| matches!(it.chosen, Action::Shift(_))).count();
    format!("{shifts} shift/reduce and {} reduce/reduce conflicts", all.len() - shifts)
}

struct Reporter<'a> {
    parser: &'a Parser<'a>,
    derivations: &'a Derivations,
    routes: Routes,
}

impl Reporter<'_> {
    fn warning(&self, mut group: Vec<&Conflict>) -> Diagnostic {
        let grammar = &self.parser.grammar;
        group.sort_by_key(|conflict| self.routes.length(conflict.state).unwrap_or(usize::MAX));
        let &Conflict { state, terminal, chosen, loser } = group[0];
        let (span, name) = (grammar.span(loser), grammar.name(Symbol::Terminal(terminal)));
        let mut warning = match chosen {
            Action::Shift(next) => {
                let shifters = self.parser.automaton.states[next].items.iter().filter_map(|item| {
                    Some(grammar.rules[item.rule].written?.1.right[item.dot.checked_sub(1)?].span)
                });
                let warning =
                    Diagnostic::warning(span, format!("shift/reduce conflict on `{name}`"))
                        .with_help(format!(
                            "a precedence for both the rule and `{name}` would settle it"
                        ));
                shifters.take(SHIFTER_LIMIT).fold(warning, |warning, shifter| {
                    warning.with_label(shifter, "but the parser shifts this")
                })
            }
            Action::Reduce(rule) => {
                Diagnostic::warning(span, format!("reduce/reduce conflict on `{name}`"))
                    .with_label(grammar.span(rule), "but the parser reduces this earlier rule")
            }
        };
        warning = warning.with_label(span, format!("this could be reduced before `{name}`"));
        warning = warning.with_note(match self.input(state) {
            Some(input) => format!("a shortest input that reaches it: {input}. {name}"),
            None => "no input reaches it".to_owned(),
        });
        if group.len() > 1 {
            let terminals: IndexSet<usize> = group.iter().map(|it| it.terminal).collect();
            let mut names = self.names(terminals.iter().copied());
            names.extend((terminals.len() > names.len()).then_some("..."));
            let (count, names) = (group.len(), names.join(" "));
            warning = warning.with_note(format!("this stands for {count} conflicts, on: {names}"));
        }
        warning
    }

    /// The end of a shortest input that reaches `state`, with a space after each terminal.
    fn input(&self, state: usize) -> Option<String> {
        let length = self.routes.length(state)?;
        let stack = self.routes.stack(state);
        let mut names = self.names(self.derivations.backwards(&self.parser.grammar, stack));
        names.extend((length > names.len()).then_some("..."));
        Some(names.iter().rev().flat_map(|&name| [name, " "]).collect())
    }

    fn names(&self, terminals: impl Iterator<Item = usize>) -> Vec<&str> {
        let name = |terminal| self.parser.grammar.name(Symbol::Terminal(terminal));
        terminals.take(TERMINAL_LIMIT).map(name).collect()
    }
}

fn unused_rules(parser: &Parser<'_>, derivations: &Derivations) -> Vec<Diagnostic> {
    let Parser { grammar, automaton, table, .. } = parser;
    let mut is_reduced = vec![false; grammar.rules.len()];
    for row in &table.rows {
        for action in row.actions.values().copied().chain(row.default.map(Action::Reduce)) {
            if let Action::Reduce(rule) = action {
                is_reduced[rule] = true;
            }
        }
    }
    let mut is_reached = vec![false; grammar.nonterminals.len()];
    for (nonterminal, _) in automaton.states.iter().flat_map(|state| state.gotos()) {
        is_reached[nonterminal] = true;
    }

    let mut warnings = Vec::new();
    for (index, nonterminal) in grammar.nonterminals.iter().enumerate() {
        let name = nonterminal.declaration.name;
        let fault = match (is_reached[index], nonterminal.rules.is_empty()) {
            (false, true) => continue,
            (false, false) => "cannot be reached from the start symbol",
            (true, true) => "has no rules",
            _ if derivations.length(Symbol::Nonterminal(index)).is_none() => "matches no input",
            _ => {
                let idle = nonterminal.rules.iter().filter(|&&rule| !is_reduced[rule]);
                let warn =
                    |&rule| Diagnostic::warning(grammar.span(rule), "this rule is never reduced");
                warnings.extend(idle.map(warn));
                continue;
            }
        };
        warnings.push(Diagnostic::warning(name.span, format!("`{}` {fault}", name.text)));
    }
    warnings
}
