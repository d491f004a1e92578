//! The LR(0) automaton of a grammar.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use super::grammar::{Grammar, Symbol};
use crate::{Fallible, fail};

/// How many items the states may have in all. There can be exponentially many states. A grammar of
/// Standard ML uses under a hundredth of this.
const ITEM_LIMIT: usize = 10_000_000;

/// The state in which a parse begins.
pub const INITIAL: usize = 0;

pub struct Automaton {
    pub states: Vec<State>,
}

pub struct State {
    /// The items that lead here, and then those that they predict.
    pub items: Vec<Item>,
    pub transitions: BTreeMap<Symbol, usize>,
    /// The rules that are complete, in the file's order.
    pub complete: Vec<usize>,
}

/// A rule, of which `dot` symbols have been read.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Item {
    pub rule: usize,
    pub dot: usize,
}

impl Item {
    pub fn next(self, grammar: &Grammar<'_>) -> Option<Symbol> {
        grammar.rules[self.rule].right.get(self.dot).copied()
    }
}

impl Automaton {
    pub fn new(grammar: &Grammar<'_>) -> Fallible<Self> {
        let mut kernels = IndexSet::from([vec![Item { rule: grammar.goal(), dot: 0 }]]);
        let (mut states, mut size) = (Vec::new(), 0);
        // The last state in which each nonterminal was predicted.
        let mut predicted = vec![None; grammar.nonterminals.len()];
        while let Some(kernel) = kernels.get_index(states.len()) {
            let mut items = kernel.clone();
            let mut successors = BTreeMap::<Symbol, Vec<Item>>::new();
            let mut complete = Vec::new();
            for index in 0.. {
                let Some(&item) = items.get(index) else { break };
                let Some(symbol) = item.next(grammar) else {
                    complete.push(item.rule);
                    continue;
                };
                successors.entry(symbol).or_default().push(Item { dot: item.dot + 1, ..item });
                if let Symbol::Nonterminal(next) = symbol
                    && predicted[next].replace(states.len()) != Some(states.len())
                {
                    let rules = &grammar.nonterminals[next].rules;
                    items.extend(rules.iter().map(|&rule| Item { rule, dot: 0 }));
                }
            }
            size += items.len();
            if size > ITEM_LIMIT {
                return fail(grammar.span(items[0].rule), "the parser has too many states");
            }
            complete.sort_unstable();
            let transitions = successors.into_iter().map(|(symbol, mut kernel)| {
                kernel.sort_unstable();
                (symbol, kernels.insert_full(kernel).0)
            });
            states.push(State { items, transitions: transitions.collect(), complete });
        }
        Ok(Self { states })
    }
}

impl State {
    /// Each terminal that can be read here, in order, with the state after it.
    pub fn shifts(&self) -> impl Iterator<Item = (usize, usize)> {
        self.transitions.iter().filter_map(|(symbol, &next)| match *symbol {
            Symbol::Terminal(terminal) => Some((terminal, next)),
            Symbol::Nonterminal(_) => None,
        })
    }

    /// The same for nonterminals.
    pub fn gotos(&self) -> impl Iterator<Item = (usize, usize)> {
        self.transitions.iter().filter_map(|(symbol, &next)| match *symbol {
            Symbol::Nonterminal(nonterminal) => Some((nonterminal, next)),
            Symbol::Terminal(_) => None,
        })
    }
}
