//! Fills in `signatures.sig.in` and `parser.sml.in`, which says how the table is encoded.

use std::collections::HashMap;

use super::grammar::{Grammar, Symbol, Terminal};
use super::table::Action;
use super::{Parser, actions};
use crate::Output;
use crate::writer::Writer;

pub fn signatures(parser: &Parser<'_>) -> Output {
    let Parser { specification, grammar, .. } = parser;
    let fill = |out: &mut Writer<'_>, hole: &str| match hole {
        "name" => out.text(specification.name.text),
        "more" => {
            specification.options.token_specifications.into_iter().for_each(|it| out.code(it))
        }
        "tokens" => {
            for Terminal { declaration, .. } in &grammar.terminals {
                write!(out, "\n  val {} : ", declaration.name.text);
                if let Some(ty) = declaration.ty {
                    out.text("( ");
                    out.code(ty);
                    out.text("    ) * ");
                }
                out.text("'a * 'a -> (svalue, 'a) token");
            }
        }
        _ => unreachable!("the signatures' template has no hole `{hole}`"),
    };
    Writer::new(parser.file, ".sig").expand(include_str!("signatures.sig.in"), |_| false, fill)
}

pub fn functor(parser: &Parser<'_>) -> Output {
    let Parser { specification, grammar, table, .. } = parser;
    let options = &specification.options;
    let has = |feature: &str| match feature {
        "plain" => options.header.is_none(),
        "header" => options.header.is_some(),
        "more" => options.token_specifications.is_some(),
        _ => unreachable!("the parser's template has no feature `{feature}`"),
    };
    let values = actions::Values { grammar, is_delayed: !options.pure };
    let fill = |out: &mut Writer<'_>, hole: &str| match hole {
        "name" => out.text(specification.name.text),
        "header" => options.header.into_iter().for_each(|code| out.code(code)),
        "declarations" => out.code(specification.declarations),
        "position type" => out.code(specification.position_type),
        "argument" | "argument type" => match options.argument {
            Some((pattern, ty)) => out.code(if hole == "argument" { pattern } else { ty }),
            None => out.text(if hole == "argument" { "()" } else { "unit" }),
        },
        "table" => out.numbers(&encode(parser)),
        "states" => write!(out, "{}", table.rows.len()),
        "rules" => write!(out, "{}", grammar.goal()),
        "keywords" => true_for(out, grammar, |terminal| terminal.is_keyword),
        "unshiftable" => true_for(out, grammar, |terminal| terminal.is_unshiftable),
        "insertable" => {
            let is_bare = |&index: &usize| grammar.terminals[index].declaration.ty.is_none();
            out.text(&list((0..grammar.terminals.len()).filter(is_bare)));
        }
        "changes" => {
            for change in &grammar.changes {
                let (from, to) = (change.from.iter().copied(), change.to.iter().copied());
                write!(out, "({}, {}) ::\n        ", list(from), list(to));
            }
        }
        "names" => {
            for index in 0..grammar.terminals.len() {
                let name = grammar.name(Symbol::Terminal(index));
                write!(out, "LrTable.T {index} => \"{name}\"\n         | ");
            }
        }
        "value types" => values.types(out),
        "value constructors" => values.constructors(out),
        "inserted values" => values.inserted(out),
        "result type" => out.text(&values.result_type()),
        "extract" => values.extract(out),
        "actions" => values.actions(out),
        "tokens" => values.tokens(out),
        _ => unreachable!("the parser's template has no hole `{hole}`"),
    };
    Writer::new(parser.file, ".sml").expand(include_str!("parser.sml.in"), has, fill)
}

/// The first clauses of a predicate on terminals.
fn true_for(out: &mut Writer<'_>, grammar: &Grammar<'_>, holds: fn(&Terminal<'_>) -> bool) {
    for (index, _) in grammar.terminals.iter().enumerate().filter(|(_, it)| holds(it)) {
        write!(out, "LrTable.T {index} => true\n         | ");
    }
}

fn list(terminals: impl Iterator<Item = usize>) -> String {
    let elements: Vec<String> = terminals.map(|index| format!("LrTable.T {index}")).collect();
    format!("[{}]", elements.join(", "))
}

fn encode(Parser { grammar, automaton, table, .. }: &Parser<'_>) -> Vec<usize> {
    const ERROR: usize = 0;
    let code = |action| match action {
        Action::Reduce(rule) if rule == grammar.goal() => 1,
        Action::Shift(state) => 2 + state,
        Action::Reduce(rule) => 2 + table.rows.len() + rule,
    };
    let mut numbers = Vec::new();
    let mut lists = Vec::new();
    let mut offsets = HashMap::new();
    for (state, row) in automaton.states.iter().zip(&table.rows) {
        numbers.push(row.default.map_or(ERROR, |rule| code(Action::Reduce(rule))));
        let actions = row.actions.iter().map(|(&terminal, &action)| (terminal, code(action)));
        for pairs in [actions.collect::<Vec<_>>(), state.gotos().collect()] {
            numbers.push(*offsets.entry(pairs).or_insert_with_key(|pairs| {
                let offset = 3 * table.rows.len() + lists.len();
                lists.extend(pairs.iter().flat_map(|&(key, entry)| [key + 1, entry]).chain([0]));
                offset
            }));
        }
    }
    numbers.append(&mut lists);
    numbers
}
