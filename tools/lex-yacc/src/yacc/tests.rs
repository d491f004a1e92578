//! The table of a random grammar without conflicts accepts just what the grammar derives.

use std::collections::BTreeSet;

use fastrand::Rng;
use flint_source::{Origin, Sources};

use super::automaton::INITIAL;
use super::grammar::Symbol;
use super::table::Action;
use super::{Automaton, Derivations, Grammar, Specification, Table, lookahead};

const LONGEST: usize = 5;
const END: usize = 3;

/// The sentences up to the length [`LONGEST`].
fn sentences(grammar: &Grammar<'_>) -> BTreeSet<Vec<usize>> {
    let mut derived = vec![BTreeSet::<Vec<usize>>::new(); grammar.nonterminals.len()];
    loop {
        let before = derived.clone();
        for rule in &grammar.rules {
            let Some((left, _)) = rule.written else { continue };
            derived[left].extend(rule.right.iter().fold(
                BTreeSet::from([vec![]]),
                |starts, &next| {
                    let ends = match next {
                        Symbol::Terminal(terminal) => &BTreeSet::from([vec![terminal]]),
                        Symbol::Nonterminal(nonterminal) => &before[nonterminal],
                    };
                    let pairs =
                        starts.iter().flat_map(|a| ends.iter().map(move |b| [&a[..], b].concat()));
                    pairs.filter(|text| text.len() <= LONGEST).collect()
                },
            ));
        }
        if derived == before {
            return derived.swap_remove(grammar.start);
        }
    }
}

fn accepts(
    grammar: &Grammar<'_>,
    automaton: &Automaton,
    table: &Table,
    mut input: &[usize],
) -> bool {
    let mut stack = vec![INITIAL];
    loop {
        let row = &table.rows[stack[stack.len() - 1]];
        let action = row.actions.get(input.first().unwrap_or(&END)).copied();
        match action.or(row.default.map(Action::Reduce)) {
            None => return false,
            Some(Action::Shift(next)) => {
                stack.push(next);
                input = &input[1..];
            }
            Some(Action::Reduce(rule)) => {
                let Some((left, written)) = grammar.rules[rule].written else { return true };
                stack.truncate(stack.len() - written.right.len());
                let transitions = &automaton.states[stack[stack.len() - 1]].transitions;
                stack.push(transitions[&Symbol::Nonterminal(left)]);
            }
        }
    }
}

#[test]
fn a_table_accepts_the_language_of_its_grammar() {
    let random = &mut Rng::with_seed(1);
    let digits =
        |length: u32, number: usize| (0..length).map(move |at| number / 3_usize.pow(at) % 3);
    let inputs: Vec<Vec<usize>> = (0..=LONGEST as u32)
        .flat_map(|length| (0..3_usize.pow(length)).map(move |it| digits(length, it).collect()))
        .collect();
    let mut tried = 0;
    while tried < 300 {
        let mut text =
            "%% %name N %pos int %eop END %term A | B | C | END %nonterm x | y | z %%".to_owned();
        for left in ["x", "x", "y", "y", "z", "z"] {
            let length = random.usize(..4);
            let right = (0..length).map(|_| ["A", "B", "C", "x", "y", "z"][random.usize(..6)]);
            text += &format!(" {left} : {} ()", right.collect::<Vec<_>>().join(" "));
        }
        let file = Sources::default().add("test", text.clone().into_bytes(), Origin::User).unwrap();
        let specification = Specification::parse(&file, &mut Vec::new()).unwrap();
        let grammar = Grammar::new(&specification, &mut Vec::new()).unwrap();
        let (automaton, derivations) =
            (Automaton::new(&grammar).unwrap(), Derivations::new(&grammar));
        let lookaheads = lookahead::lookaheads(&grammar, &automaton, &derivations);
        let table = Table::new(&grammar, &automaton, &lookaheads, random.bool());
        let is_productive = |index| derivations.length(Symbol::Nonterminal(index)).is_some();
        if !table.conflicts.is_empty() || !(0..3).all(is_productive) {
            continue;
        }
        tried += 1;
        let sentences = sentences(&grammar);
        let accepted = inputs.iter().filter(|input| accepts(&grammar, &automaton, &table, input));
        assert_eq!(accepted.cloned().collect::<BTreeSet<_>>(), sentences, "{text}");
        let shortest = derivations.backwards(&grammar, vec![Symbol::Nonterminal(grammar.start)]);
        let least = sentences.iter().map(Vec::len).min();
        assert_eq!(Some(shortest.count()).filter(|&length| length <= LONGEST), least, "{text}");
    }
}
