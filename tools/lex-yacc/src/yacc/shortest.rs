//! The shortest input that each nonterminal derives, and the shortest that leads to each state.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::automaton::{Automaton, INITIAL};
use super::grammar::{Grammar, Symbol};
use super::table::{Action, Table};

/// For each nonterminal that derives any input, the least length and the rule to begin with.
pub struct Derivations(Vec<Option<(usize, usize)>>);

impl Derivations {
    /// Knuth's generalisation of Dijkstra's algorithm: a rule is a candidate once all the
    /// nonterminals in it are settled.
    pub fn new(grammar: &Grammar<'_>) -> Self {
        let mut derivations = Self(vec![None; grammar.nonterminals.len()]);
        let mut users = vec![Vec::new(); grammar.nonterminals.len()];
        let mut unsettled = vec![0_usize; grammar.rules.len()];
        let mut candidates = BinaryHeap::new();
        for (index, rule) in grammar.rules.iter().enumerate() {
            for &symbol in &rule.right {
                if let Symbol::Nonterminal(nonterminal) = symbol {
                    users[nonterminal].push(index);
                    unsettled[index] += 1;
                }
            }
            candidates
                .extend((unsettled[index] == 0).then_some(Reverse((rule.right.len(), index))));
        }
        while let Some(Reverse((length, rule))) = candidates.pop() {
            let Some((left, _)) = grammar.rules[rule].written else { continue };
            if derivations.0[left].is_some() {
                continue;
            }
            derivations.0[left] = Some((length, rule));
            for &user in &users[left] {
                unsettled[user] -= 1;
                if unsettled[user] == 0 {
                    let parts = grammar.rules[user].right.iter();
                    let lengths = parts.filter_map(|&symbol| derivations.length(symbol));
                    candidates.push(Reverse((lengths.fold(0, usize::saturating_add), user)));
                }
            }
        }
        derivations
    }

    pub fn length(&self, symbol: Symbol) -> Option<usize> {
        match symbol {
            Symbol::Terminal(_) => Some(1),
            Symbol::Nonterminal(index) => self.0[index].map(|(length, _)| length),
        }
    }

    /// The terminals of the shortest input that `symbols` derive, from the last to the first. There
    /// can be exponentially many.
    pub fn backwards(
        &self,
        grammar: &Grammar<'_>,
        mut symbols: Vec<Symbol>,
    ) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            loop {
                match symbols.pop()? {
                    Symbol::Terminal(terminal) => return Some(terminal),
                    Symbol::Nonterminal(index) => {
                        if let Some((1.., rule)) = self.0[index] {
                            symbols.extend(&grammar.rules[rule].right);
                        }
                    }
                }
            }
        })
    }
}

/// The cheapest way to each state that some input reaches.
pub struct Routes(Vec<Option<Route>>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Route {
    length: usize,
    /// The state before, and the symbol read there.
    step: Option<(usize, Symbol)>,
}

impl Routes {
    /// Dijkstra's algorithm, over the transitions that precedence has left in the table.
    pub fn new(automaton: &Automaton, table: &Table, derivations: &Derivations) -> Self {
        let mut routes = vec![None; automaton.states.len()];
        let mut frontier = BinaryHeap::from([Reverse((Route { length: 0, step: None }, INITIAL))]);
        while let Some(Reverse((route, state))) = frontier.pop() {
            if routes[state].is_some() {
                continue;
            }
            routes[state] = Some(route);
            for (&symbol, &next) in &automaton.states[state].transitions {
                let is_dropped = matches!(symbol, Symbol::Terminal(terminal)
                    if table.rows[state].actions.get(&terminal) != Some(&Action::Shift(next)));
                if let Some(length) = derivations.length(symbol).filter(|_| !is_dropped) {
                    let length = route.length.saturating_add(length);
                    frontier.push(Reverse((Route { length, step: Some((state, symbol)) }, next)));
                }
            }
        }
        Self(routes)
    }

    /// The length of the shortest input that reaches `state`.
    pub fn length(&self, state: usize) -> Option<usize> {
        self.0[state].map(|route| route.length)
    }

    /// The symbols on the parser's stack after that input.
    pub fn stack(&self, state: usize) -> Vec<Symbol> {
        let step_to = |state: usize| self.0[state]?.step;
        let steps = std::iter::successors(step_to(state), |&(before, _)| step_to(before));
        let mut symbols: Vec<Symbol> = steps.map(|(_, symbol)| symbol).collect();
        symbols.reverse();
        symbols
    }
}
