//! Counts how often each line of the user's code runs, and each way out of each choice.
//!
//! ```text
//! fun sign n =              fun sign n = (count 0;
//!   if n < 0 then ~1          if n < 0 then (count 1; ~1)
//!   else 1                    else (count 2; 1))
//! ```
//!
//! A counter goes before each arm of a choice, and before the first expression on each line. No count
//! is worked out from the flow of control, so exceptions and continuations cannot spoil one. A counter
//! is a word of C's memory, and the passes keep its updates as they keep any other effect. Nothing is
//! added after a tail call.
//!
//! The typed tree is changed before it is lowered: a counted expression becomes a sequence of itself
//! alone, which none of lowering's shortcuts sees through. The copies of a functor's body share their
//! counters, and code that is never lowered has counters that stay zero.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use flint_ir::{Name, Primitive, Sources, Span, Term, TypeId};
use hashbrown::{HashMap, HashSet};

use super::Lowerer;
use crate::typed::{
    Declaration, Expression, ExpressionId, ExpressionKind, MatchId, Program, Tree, VariableId,
};
use crate::types::Types;

/// What the counters of a program mean. Everything is listed once, in the order of the source.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Coverage {
    /// How many counters there are.
    pub counters: u32,
    /// Code that starts on each line. A line has run as often as the busiest.
    pub lines: Vec<Count>,
    /// The calls of each function that has a name.
    pub functions: Vec<(Name, Count)>,
    /// The ways out of each `if`, `while`, `andalso` and `orelse`, and the rules of each match.
    pub choices: Vec<Vec<Count>>,
}

/// How often control has come to a place.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Count {
    /// The place.
    pub span: Span,
    /// The counters whose sum it is.
    pub added: Vec<u32>,
    /// One to take from that sum.
    pub subtracted: Option<u32>,
}

impl Count {
    fn of(span: Span, counter: u32) -> Self {
        Self { span, added: vec![counter], subtracted: None }
    }
}

/// The update that a sequence of one expression stands for.
#[derive(Clone, Copy)]
pub(super) struct Probe {
    moment: Moment,
    address: i64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Moment {
    Before,
    After,
}

pub(super) type Probes = HashMap<ExpressionId, Probe>;

/// Marks the expressions to count, for counters that lie from the address `base` on.
pub(super) fn instrument(
    program: &mut Program,
    sources: &Sources,
    base: i64,
) -> (Coverage, Probes) {
    let mut walk = Walk {
        tree: &program.tree,
        types: &program.types,
        sources,
        coverage: Coverage::default(),
        counters: HashMap::new(),
        counted: BTreeMap::new(),
        seen: HashSet::new(),
        line: None,
        owner: None,
    };
    program.user.iter().for_each(|declaration| walk.declaration(declaration));
    walk.unapplied_functors();
    let Walk { mut coverage, counters, counted, .. } = walk;

    coverage.counters = counters.len() as u32;
    coverage.lines.sort();
    coverage.lines.dedup();
    coverage.functions.sort_by_key(|(_, calls)| calls.span);
    // The applications of a functor share a count, which goes by what their names have in common.
    coverage.functions.dedup_by(|(other, repeated), (name, calls)| {
        let is_shared = repeated.span == calls.span;
        if is_shared && other != name {
            *name = common_ending(*name, *other);
        }
        is_shared
    });
    coverage.choices.sort();
    coverage.choices.dedup();

    let (expressions, mut probes) = (&mut program.tree.expressions, Probes::new());
    for (expression, updates) in counted {
        let Expression { ty, span, .. } = expressions[expression];
        let mut outer = expression;
        for (moment, counter) in updates {
            let empty = ExpressionKind::Sequence(Box::new([]));
            let kind = std::mem::replace(&mut expressions[outer].kind, empty);
            let inner = expressions.alloc(Expression { kind, ty, span });
            expressions[outer].kind = ExpressionKind::Sequence(Box::new([inner]));
            probes.insert(outer, Probe { moment, address: base + 8 * i64::from(counter) });
            outer = inner;
        }
    }
    (coverage, probes)
}

impl Lowerer<'_> {
    pub(super) fn counted(&mut self, expression: ExpressionId, probe: Probe) -> Term {
        let value = (probe.moment == Moment::After).then(|| self.atom(expression));
        let [address, one] = [probe.address, 1].map(|it| self.builder.program.constants.int(it));
        let count = self.perform(Primitive::PointerLoad, &[TypeId::INT], &[address]);
        let count = self.perform(Primitive::Add, &[TypeId::INT], &[count, one]);
        self.perform(Primitive::PointerStore, &[TypeId::INT], &[address, count]);
        value.map_or_else(|| self.term(expression), Term::value)
    }
}

struct Walk<'a> {
    tree: &'a Tree,
    types: &'a Types,
    sources: &'a Sources,
    coverage: Coverage,
    counters: HashMap<(Span, Moment), u32>,
    counted: BTreeMap<ExpressionId, Vec<(Moment, u32)>>,
    /// The spans of the expressions and of the first rules of the matches that have been walked.
    seen: HashSet<Span>,
    /// The start of a line that has a counter which runs whenever the next expression does.
    line: Option<u32>,
    /// What qualifies the names of functions here.
    owner: Option<Name>,
}

impl Walk<'_> {
    fn declaration(&mut self, declaration: &Declaration) {
        let (structure, value) = self.tree.owners(declaration);
        let owner = self.owner.or(structure);
        match *declaration {
            Declaration::Val { parameters, expression, span, .. } => {
                match (&self.tree.expressions[expression].kind, value) {
                    (&ExpressionKind::Fn(rules), Some(name)) => {
                        self.seen.insert(self.span(expression));
                        self.function(name.within(owner), span, rules);
                    }
                    // A type abstraction may have no effect.
                    _ if !self.types.list(parameters).is_empty() => self.value(expression),
                    _ => {
                        self.line_at(span, expression);
                        self.expression(expression);
                    }
                }
            }
            Declaration::Functions { ref functions, .. } => {
                functions
                    .iter()
                    .for_each(|&(function, rules)| self.clauses(function, owner, rules));
            }
            Declaration::Exception(..) => {}
        }
    }

    fn clauses(&mut self, function: VariableId, owner: Option<Name>, rules: MatchId) {
        let variable = &self.tree.variables[function];
        self.function(variable.name.within(owner), variable.span, rules);
    }

    fn function(&mut self, name: Name, span: Span, rules: MatchId) {
        let outer = self.owner.replace(name);
        let added: Vec<_> = self.rules(rules, false).into_iter().flat_map(|it| it.added).collect();
        self.owner = outer;
        if added.is_empty() {
            return;
        }
        let calls = Count { span, added, subtracted: None };
        // A line that starts a clause has the count of that clause.
        if self.line_of(span) != self.line_of(self.tree.matches[rules].rules[0].span) {
            self.coverage.lines.push(calls.clone());
        }
        self.coverage.functions.push((name, calls));
    }

    /// Walks a non-expansive expression, in which only the bodies of functions are counted.
    fn value(&mut self, expression: ExpressionId) {
        self.seen.insert(self.span(expression));
        match self.tree.expressions[expression].kind {
            ExpressionKind::Fn(rules) => _ = self.rules(rules, false),
            _ => self.operands(expression).into_iter().for_each(|operand| self.value(operand)),
        }
    }

    fn expression(&mut self, expression: ExpressionId) {
        use ExpressionKind::{AndAlso, Case, Fn, Handle, If, Let, OrElse, While};
        let Expression { ref kind, span, .. } = self.tree.expressions[expression];
        self.seen.insert(span);
        // Making a closure is not running its line.
        if self.line_of(span) != self.line && !matches!(kind, Fn(_)) {
            self.line_at(span, expression);
        }
        if let Let(declarations, _) = kind {
            declarations.iter().for_each(|declaration| self.declaration(declaration));
        }
        self.operands(expression).into_iter().for_each(|operand| self.expression(operand));
        match *kind {
            Fn(rules) | Case(_, rules) => _ = self.rules(rules, false),
            Handle(_, rules) => _ = self.rules(rules, true),
            If(_, then, otherwise) => {
                let arms = [then, otherwise].map(|arm| self.arm(self.span(arm), arm));
                self.choice(arms);
            }
            AndAlso(test, rest) | OrElse(test, rest) | While(test, rest) => {
                let (tested, onward) =
                    (self.counter(test, Moment::After), self.arm(self.span(rest), rest));
                let stopped = tested.zip(onward.as_ref()).map(|(tested, onward)| Count {
                    subtracted: Some(onward.added[0]),
                    ..Count::of(self.span(test), tested)
                });
                self.choice([onward, stopped]);
            }
            _ => {}
        }
    }

    /// The parts that run whenever an expression does, as the source has them.
    fn operands(&mut self, expression: ExpressionId) -> Vec<ExpressionId> {
        use ExpressionKind::*;
        match self.tree.expressions[expression].kind {
            Literal(_) | Value(..) | Selector(_) | Fn(_) => Vec::new(),
            Primitive(_) | Import { .. } | Foreign(_) => Vec::new(),
            Record(ref fields) => fields.iter().map(|field| field.1).collect(),
            Tuple(ref parts) | List(ref parts) | Vector(ref parts) | Sequence(ref parts) => {
                parts.to_vec()
            }
            Apply(operator, pair) if self.span(pair).start < self.span(operator).start => {
                self.seen.insert(self.span(operator));
                vec![pair]
            }
            Apply(function, argument) => vec![function, argument],
            Let(_, first) | Case(first, _) | Handle(first, _) | Raise(first) => vec![first],
            If(first, ..) | AndAlso(first, _) | OrElse(first, _) | While(first, _) => vec![first],
        }
    }

    /// Gives the count of each rule. Even one rule of a handler is a choice, since it may not run.
    fn rules(&mut self, rules: MatchId, is_handler: bool) -> Vec<Count> {
        let rules = &self.tree.matches[rules].rules;
        self.seen.insert(rules[0].span);
        let counts: Vec<_> = rules.iter().filter_map(|it| self.arm(it.span, it.body)).collect();
        if counts.len() > usize::from(!is_handler) {
            self.coverage.choices.push(counts.clone());
        }
        // A line with several rules has run whenever one of them has.
        let lines: Vec<_> = counts
            .chunk_by(|one, next| self.line_of(one.span) == self.line_of(next.span))
            .map(|rules| Count {
                added: rules.iter().flat_map(|rule| rule.added.clone()).collect(),
                ..rules[0].clone()
            })
            .collect();
        self.coverage.lines.extend(lines);
        counts
    }

    /// Walks code that starts at `span`, and that may not run when the code around it does.
    fn arm(&mut self, span: Span, body: ExpressionId) -> Option<Count> {
        let count = self.line_at(span, body);
        self.expression(body);
        self.line = None;
        count
    }

    fn choice(&mut self, arms: [Option<Count>; 2]) {
        self.coverage.choices.extend(arms.into_iter().collect::<Option<Vec<_>>>());
    }

    /// Says that the line on which `span` starts runs when `expression` does.
    fn line_at(&mut self, span: Span, expression: ExpressionId) -> Option<Count> {
        let count = Count::of(span, self.counter(expression, Moment::Before)?);
        self.coverage.lines.push(count.clone());
        self.line = self.line_of(span);
        Some(count)
    }

    /// Only the user's code has counters.
    fn counter(&mut self, expression: ExpressionId, moment: Moment) -> Option<u32> {
        let (span, next) = (self.span(expression), self.counters.len() as u32);
        self.line_of(span)?;
        let counter = *self.counters.entry((span, moment)).or_insert(next);
        let updates = self.counted.entry(expression).or_default();
        if !updates.contains(&(moment, counter)) {
            updates.push((moment, counter));
        }
        Some(counter)
    }

    /// Walks the bodies of functors as they were checked, where no application has copied them. The
    /// tree has their nodes but not their declarations, so the outermost are found by their spans.
    fn unapplied_functors(&mut self) {
        let tree = self.tree;
        let variables: BTreeMap<_, _> =
            tree.variables.iter().map(|(id, variable)| (variable.span.start, id)).collect();
        let expressions = tree.expressions.iter().map(|(id, it)| (it.span, Ok(id)));
        let matches = tree.matches.iter().map(|(id, it)| (it.rules[0].span, Err(id)));
        let is_unseen = |&(span, _): &_| !self.seen.contains(&span) && self.line_of(span).is_some();
        let mut nodes: Vec<_> = expressions.chain(matches).filter(is_unseen).collect();
        nodes.sort_by_key(|&(span, _)| (span.start, Reverse(span.end)));
        for (span, node) in nodes {
            self.line = None;
            match node {
                _ if self.seen.contains(&span) => {}
                Ok(expression) => self.expression(expression),
                // A function is declared before the variables of its patterns.
                Err(rules) => match variables.range(span.start..span.end).map(|it| *it.1).min() {
                    Some(function) => self.clauses(function, None, rules),
                    None => _ = self.rules(rules, false),
                },
            }
        }
    }

    fn span(&self, expression: ExpressionId) -> Span {
        self.tree.expressions[expression].span
    }

    /// Where the line of `span` starts, if the user wrote it.
    fn line_of(&self, span: Span) -> Option<u32> {
        let file = self.sources.file(span).filter(|_| !self.sources.is_library(span))?;
        Some(span.start - file.line_up_to(file.range(span).start).1.len() as u32)
    }
}

fn common_ending(one: Name, other: Name) -> Name {
    let pairs = one.as_str().rsplit('.').zip(other.as_str().rsplit('.'));
    let mut parts: Vec<_> = pairs.map_while(|(one, other)| (one == other).then_some(one)).collect();
    parts.reverse();
    if parts.is_empty() { one } else { Name::new(&parts.join(".")) }
}
