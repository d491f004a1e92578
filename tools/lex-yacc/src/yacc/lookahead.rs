//! LALR(1) lookaheads, by the method of DeRemer and Pennello.
//!
//! A *goto* is a state with a nonterminal that can be read there. What may follow a goto is what the
//! next state shifts, perhaps after empty nonterminals, and what may follow the goto of each rule
//! that it can end. A complete rule's lookahead is what may follow the gotos at which it began.

use std::collections::{HashMap, VecDeque};

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;

use super::automaton::{Automaton, INITIAL};
use super::grammar::{Grammar, Symbol};
use super::shortest::Derivations;

/// The terminals before which a rule may be reduced, by state and rule.
pub type Lookaheads = HashMap<(usize, usize), FixedBitSet>;

pub fn lookaheads(
    grammar: &Grammar<'_>,
    Automaton { states }: &Automaton,
    derivations: &Derivations,
) -> Lookaheads {
    let is_nullable = |symbol| derivations.length(symbol) == Some(0);
    let after = |state: usize, symbol| states[state].transitions[&symbol];
    let gotos: IndexSet<(usize, usize)> = (states.iter().enumerate())
        .flat_map(|(index, state)| state.gotos().map(move |(nonterminal, _)| (index, nonterminal)))
        .collect();
    let goto = |state, nonterminal| {
        gotos.get_index_of(&(state, nonterminal)).expect("an item's next symbol has a transition")
    };

    let mut follow = vec![FixedBitSet::with_capacity(grammar.terminals.len()); gotos.len()];
    follow[goto(INITIAL, grammar.start)].extend(grammar.ends.iter().copied());
    let mut readers = vec![Vec::new(); gotos.len()];
    for (index, &(state, nonterminal)) in gotos.iter().enumerate() {
        let next = after(state, Symbol::Nonterminal(nonterminal));
        follow[index].extend(states[next].shifts().map(|(terminal, _)| terminal));
        for (empty, _) in states[next].gotos().filter(|it| is_nullable(Symbol::Nonterminal(it.0))) {
            readers[goto(next, empty)].push(index);
        }
    }
    propagate(&mut follow, &readers);

    let mut enders = vec![Vec::new(); gotos.len()];
    let mut beginnings = Vec::new();
    for (index, &(first, nonterminal)) in gotos.iter().enumerate() {
        for &rule in &grammar.nonterminals[nonterminal].rules {
            let right = &grammar.rules[rule].right;
            let last_solid = right.iter().rposition(|&symbol| !is_nullable(symbol)).unwrap_or(0);
            let mut state = first;
            for (position, &symbol) in right.iter().enumerate() {
                if let Symbol::Nonterminal(ender) = symbol
                    && position >= last_solid
                {
                    enders[index].push(goto(state, ender));
                }
                state = after(state, symbol);
            }
            beginnings.push((state, rule, index));
        }
    }
    propagate(&mut follow, &enders);

    let accepting = after(INITIAL, Symbol::Nonterminal(grammar.start));
    let mut lookaheads = Lookaheads::new();
    lookaheads.insert((accepting, grammar.goal()), grammar.ends.iter().copied().collect());
    for (state, rule, index) in beginnings {
        lookaheads.entry((state, rule)).or_default().union_with(&follow[index]);
    }
    lookaheads
}

/// Grows `sets` until each is a subset of its `heirs`.
fn propagate(sets: &mut [FixedBitSet], heirs: &[Vec<usize>]) {
    let mut pending: VecDeque<usize> = (0..sets.len()).collect();
    let mut is_pending = vec![true; sets.len()];
    while let Some(index) = pending.pop_front() {
        is_pending[index] = false;
        let set = sets[index].clone();
        for &heir in &heirs[index] {
            if !set.is_subset(&sets[heir]) {
                sets[heir].union_with(&set);
                if !std::mem::replace(&mut is_pending[heir], true) {
                    pending.push_back(heir);
                }
            }
        }
    }
}
