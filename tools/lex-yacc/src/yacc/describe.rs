//! The listing of the states that `%verbose` asks for.

use super::automaton::Item;
use super::grammar::{Grammar, Symbol};
use super::table::Action;
use super::{Parser, conflicts};
use crate::Output;
use crate::writer::Writer;

pub fn states(parser: &Parser<'_>) -> Output {
    let Parser { grammar, automaton, table, .. } = parser;
    let terminal = |index| grammar.name(Symbol::Terminal(index));
    let action = |action| match action {
        Action::Shift(next) => format!("shift {next}"),
        Action::Reduce(rule) if rule == grammar.goal() => "accept".to_owned(),
        Action::Reduce(rule) => format!("reduce by rule {rule}"),
    };
    let conflicts = |out: &mut Writer<'_>, range: std::ops::Range<usize>| {
        for conflict in &table.conflicts[range] {
            let (state, name) = (conflict.state, terminal(conflict.terminal));
            let (chosen, lost) = (action(conflict.chosen), action(Action::Reduce(conflict.loser)));
            writeln!(out, "conflict in state {state} on {name}: {chosen}, not {lost}");
        }
    };
    let first_conflict = |state| table.conflicts.partition_point(|it| it.state < state);

    let mut out = Writer::new(parser.file, ".desc");
    writeln!(out, "{} states, {}\n", table.rows.len(), conflicts::tally(parser));
    conflicts(&mut out, 0..table.conflicts.len());
    for (index, (state, row)) in automaton.states.iter().zip(&table.rows).enumerate() {
        out.text("\n");
        conflicts(&mut out, first_conflict(index)..first_conflict(index + 1));
        writeln!(out, "state {index}:\n");
        // The other items follow from these.
        let is_telling = |item: &&Item| {
            item.dot > 0 || item.rule == grammar.goal() || item.next(grammar).is_none()
        };
        for &item in state.items.iter().filter(is_telling) {
            writeln!(out, "\t{}", show(grammar, item));
        }
        out.text("\n");
        for (&index, &entry) in &row.actions {
            writeln!(out, "\t{}\t{}", terminal(index), action(entry));
        }
        for (nonterminal, next) in state.gotos() {
            writeln!(out, "\t{}\tgoto {next}", grammar.name(Symbol::Nonterminal(nonterminal)));
        }
        let default = row.default.map(|rule| action(Action::Reduce(rule)));
        writeln!(out, "\t.\t{}", default.as_deref().unwrap_or("error"));
    }
    out.finish()
}

fn show(grammar: &Grammar<'_>, item: Item) -> String {
    let rule = &grammar.rules[item.rule];
    let mut words: Vec<&str> = rule.right.iter().map(|&symbol| grammar.name(symbol)).collect();
    words.insert(item.dot, ".");
    match rule.written {
        Some((_, written)) => {
            format!("{} : {}  (rule {})", written.left.text, words.join(" "), item.rule)
        }
        None => words.join(" "),
    }
}
