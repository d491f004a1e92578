//! Decides what the parser does in each state before each terminal.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::automaton::Automaton;
use super::grammar::{Grammar, Precedence};
use super::lookahead::Lookaheads;
use super::specification::Associativity;

pub struct Table {
    pub rows: Vec<Row>,
    pub conflicts: Vec<Conflict>,
}

#[derive(Default)]
pub struct Row {
    /// By terminal.
    pub actions: BTreeMap<usize, Action>,
    /// The rule to reduce before any other terminal, which is an error otherwise.
    pub default: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    /// Read the terminal, and go to this state.
    Shift(usize),
    /// Reduce by this rule.
    Reduce(usize),
}

/// A choice that precedence does not settle.
pub struct Conflict {
    pub state: usize,
    pub terminal: usize,
    pub chosen: Action,
    /// The rule that is not reduced.
    pub loser: usize,
}

impl Table {
    pub fn new(
        grammar: &Grammar<'_>,
        automaton: &Automaton,
        lookaheads: &Lookaheads,
        use_defaults: bool,
    ) -> Self {
        let mut table = Self { rows: Vec::new(), conflicts: Vec::new() };
        for (index, state) in automaton.states.iter().enumerate() {
            let mut row = Row::default();
            let mut conflict = |terminal, chosen, loser| {
                table.conflicts.push(Conflict { state: index, terminal, chosen, loser });
            };
            for &rule in &state.complete {
                for terminal in lookaheads[&(index, rule)].ones() {
                    let chosen = *row.actions.entry(terminal).or_insert(Action::Reduce(rule));
                    if chosen != Action::Reduce(rule) {
                        conflict(terminal, chosen, rule);
                    }
                }
            }
            let mut forbids = false;
            for (terminal, next) in state.shifts() {
                let shift = Action::Shift(next);
                let Some(Action::Reduce(rule)) = row.actions.insert(terminal, shift) else {
                    continue;
                };
                match settle(grammar.rules[rule].precedence, grammar.terminals[terminal].precedence)
                {
                    Verdict::Shift => {}
                    Verdict::Reduce => drop(row.actions.insert(terminal, Action::Reduce(rule))),
                    Verdict::Error => forbids |= row.actions.remove(&terminal).is_some(),
                    Verdict::Unsettled => conflict(terminal, shift, rule),
                }
            }
            // A wrong default is caught before the next shift, unless it hides a `%nonassoc` error.
            if let [rule] = state.complete[..]
                && use_defaults
                && !forbids
                && rule != grammar.goal()
            {
                row.reduce_by_default(rule);
            }
            table.rows.push(row);
        }
        table
    }
}

impl Row {
    fn reduce_by_default(&mut self, rule: usize) {
        let before = self.actions.len();
        self.actions.retain(|_, action| *action != Action::Reduce(rule));
        self.default = (self.actions.len() < before).then_some(rule);
    }
}

/// What precedence says when a rule could be reduced or a terminal shifted.
enum Verdict {
    Shift,
    Reduce,
    Error,
    Unsettled,
}

fn settle(rule: Option<Precedence>, terminal: Option<Precedence>) -> Verdict {
    let Some((rule, terminal)) = rule.zip(terminal) else { return Verdict::Unsettled };
    match (terminal.level.cmp(&rule.level), terminal.associativity) {
        (Ordering::Greater, _) | (Ordering::Equal, Associativity::Right) => Verdict::Shift,
        (Ordering::Less, _) | (Ordering::Equal, Associativity::Left) => Verdict::Reduce,
        (Ordering::Equal, Associativity::Neither) => Verdict::Error,
    }
}
