//! Turns the rules into one deterministic automaton, by Thompson's construction and then the subset
//! construction. It moves on classes of bytes that no pattern tells apart.

use fixedbitset::FixedBitSet;
use flint_source::Span;
use indexmap::IndexSet;

use super::pattern::{Pattern, PatternId, Patterns};
use super::specification::Specification;
use crate::{Fallible, fail};

/// How many parts the rules may have once names and counts are written out, which can be
/// exponentially more than the file has.
const EXPANSION_LIMIT: usize = 1_000_000;

/// How many moves may be made, and nodes visited, to find the states, of which there can be
/// exponentially many.
const WORK_LIMIT: usize = 30_000_000;

/// The state from which nothing matches.
pub const DEAD: usize = 0;

pub struct Automaton {
    /// The class of each byte.
    pub classes: Vec<usize>,
    pub states: Vec<State>,
    /// For each start state, where to begin within a line and where at its start.
    pub starts: Vec<[usize; 2]>,
}

pub struct State {
    /// The next state for each class.
    pub moves: Vec<usize>,
    /// The rules that match all that was read, in the file's order.
    pub accepts: Vec<usize>,
}

impl Automaton {
    pub fn new(specification: &Specification<'_>) -> Fallible<Self> {
        let Specification { patterns, rules, start_states, .. } = specification;
        let mut graph = Graph { patterns, nodes: Vec::new(), budget: EXPANSION_LIMIT };
        // Where the rules begin, within a line and at its start: those of each start state, and
        // those of them all.
        let mut entries = vec![[Vec::new(), Vec::new()]; start_states.len()];
        let mut common = [Vec::new(), Vec::new()];
        for (index, rule) in rules.iter().enumerate() {
            let accept = graph.add(Node::Accept(index));
            let Some(entry) = graph.before(rule.pattern, accept) else {
                return fail(rule.span, "this rule is too large once it is written out in full");
            };
            let enter = |[within_line, at_line_start]: &mut [Vec<usize>; 2]| {
                within_line.extend((!rule.at_line_start).then_some(entry));
                at_line_start.push(entry);
            };
            match &rule.start_states {
                Some(states) => states.iter().for_each(|&state| enter(&mut entries[state])),
                None => enter(&mut common),
            }
        }

        let classes = byte_classes(&patterns.sets);
        let class_count = classes.iter().max().map_or(0, |last| last + 1);
        let classes_of_sets: Vec<IndexSet<usize>> = (patterns.sets.iter())
            .map(|set| set.ones().map(|byte| classes[byte]).collect())
            .collect();

        let mut subsets = Subsets::new(&graph.nodes);
        let mut starts = Vec::new();
        for own in &entries {
            let pair = [0, 1].map(|at| subsets.state_of([&own[at][..], &common[at]].concat()));
            let [Some(within_line), Some(at_line_start)] = pair else {
                let rule = rules.iter().find(|it| it.start_states.is_none()).unwrap_or(&rules[0]);
                return fail(rule.span, "too many rules apply in too many start states");
            };
            starts.push([within_line, at_line_start]);
        }
        let mut states = Vec::new();
        while states.len() < subsets.all.len() {
            let Some(state) = subsets.state(states.len(), &classes_of_sets, class_count) else {
                let span = busiest_rule(specification, &graph.nodes, &subsets.all[states.len()]);
                return fail(span, "this rule gives the lexer too many states");
            };
            states.push(state);
        }
        Ok(Self { classes, states, starts })
    }
}

/// Numbers the bytes so that two have one number if they are in just the same `sets`.
fn byte_classes(sets: &IndexSet<FixedBitSet>) -> Vec<usize> {
    let mut memberships = IndexSet::new();
    let membership = |byte| sets.iter().map(|set| set.contains(byte)).collect::<Vec<_>>();
    (0..256).map(|byte| memberships.insert_full(membership(byte)).0).collect()
}

/// The rule with the most nodes in `subset`, which is the likely cause of too many states.
fn busiest_rule(specification: &Specification<'_>, nodes: &[Node], subset: &[usize]) -> Span {
    // A rule's nodes follow its `Accept`.
    let firsts: Vec<usize> =
        (0..nodes.len()).filter(|&node| matches!(nodes[node], Node::Accept(_))).collect();
    let rule_of = |node: usize| firsts.partition_point(|&first| first <= node) - 1;
    let busiest = subset.chunk_by(|&a, &b| rule_of(a) == rule_of(b)).max_by_key(|run| run.len());
    specification.rules[busiest.map_or(0, |run| rule_of(run[0]))].span
}

/// The nondeterministic automaton.
struct Graph<'a> {
    patterns: &'a Patterns<'a>,
    nodes: Vec<Node>,
    budget: usize,
}

enum Node {
    Byte { set: usize, next: usize },
    Fork(Vec<usize>),
    Accept(usize),
}

impl Graph<'_> {
    /// A node that matches `pattern` and goes on to `next`, unless the budget runs out.
    fn before(&mut self, pattern: PatternId, next: usize) -> Option<usize> {
        self.budget = self.budget.checked_sub(1)?;
        match self.patterns[pattern] {
            Pattern::Byte(set) => Some(self.add(Node::Byte { set, next })),
            Pattern::Sequence(ref parts) => {
                parts.iter().rev().try_fold(next, |next, &part| self.before(part, next))
            }
            Pattern::Choice(ref choices) => {
                let entries = choices.iter().map(|&choice| self.before(choice, next));
                let fork = Node::Fork(entries.collect::<Option<_>>()?);
                Some(self.add(fork))
            }
            Pattern::Repeat { body, least, most: None } => {
                let again = self.add(Node::Fork(Vec::new()));
                let once = self.before(body, again)?;
                self.nodes[again] = Node::Fork(vec![once, next]);
                let entry = if least == 0 { again } else { once };
                (1..least).try_fold(entry, |next, _| self.before(body, next))
            }
            Pattern::Repeat { body, least, most: Some(most) } => {
                let optional = (least..most).try_fold(next, |more, _| {
                    let once = self.before(body, more)?;
                    Some(self.add(Node::Fork(vec![once, next])))
                })?;
                (0..least).try_fold(optional, |next, _| self.before(body, next))
            }
        }
    }

    fn add(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }
}

/// The sets of nodes that are states of the deterministic automaton.
struct Subsets<'a> {
    nodes: &'a [Node],
    /// Each is sorted, and leaves out forks, so that more of them are equal.
    all: IndexSet<Vec<usize>>,
    /// The work that may still be done. A method gives `None` when it runs out.
    budget: usize,
    /// The last search that met each node.
    met: Vec<usize>,
    search: usize,
}

impl<'a> Subsets<'a> {
    fn new(nodes: &'a [Node]) -> Self {
        let all = IndexSet::from([Vec::new()]);
        Self { nodes, all, budget: WORK_LIMIT, met: vec![0; nodes.len()], search: 0 }
    }

    /// What the subset at `index` accepts, and where it moves.
    fn state(
        &mut self,
        index: usize,
        classes_of_sets: &[IndexSet<usize>],
        class_count: usize,
    ) -> Option<State> {
        self.budget = self.budget.checked_sub(class_count)?;
        let (mut targets, mut accepts) = (vec![Vec::new(); class_count], Vec::new());
        for &node in &self.all[index] {
            match self.nodes[node] {
                Node::Byte { set, next } => {
                    self.budget = self.budget.checked_sub(classes_of_sets[set].len())?;
                    classes_of_sets[set].iter().for_each(|&class| targets[class].push(next));
                }
                Node::Accept(rule) => accepts.push(rule),
                Node::Fork(_) => unreachable!("a subset holds no forks"),
            }
        }
        let moves = targets.into_iter().map(|nodes| self.state_of(nodes)).collect::<Option<_>>()?;
        Some(State { moves, accepts })
    }

    /// The state for all the nodes that `pending` lead to without reading a byte.
    fn state_of(&mut self, mut pending: Vec<usize>) -> Option<usize> {
        if pending.is_empty() {
            return Some(DEAD);
        }
        self.search += 1;
        let mut subset = Vec::new();
        while let Some(node) = pending.pop() {
            self.budget = self.budget.checked_sub(1)?;
            if std::mem::replace(&mut self.met[node], self.search) != self.search {
                match &self.nodes[node] {
                    Node::Fork(branches) => pending.extend(branches),
                    Node::Byte { .. } | Node::Accept(_) => subset.push(node),
                }
            }
        }
        subset.sort_unstable();
        Some(self.all.insert_full(subset).0)
    }
}
