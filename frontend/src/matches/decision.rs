//! Builds the graph of tests for a match.
//!
//! A subproblem is a list of *rows*: the rules that may still apply, each with what it still
//! requires. If the first row requires nothing, it wins. Otherwise we switch on a place that it
//! needs, and deal the rows out to the arms in one pass.

use std::hash::Hash;
use std::ops::{Index, Range};

use hashbrown::HashMap;
use la_arena::{Arena, ArenaMap, Idx};

use super::requirement::{
    AlternativeId, Bindings, Head, PlaceId, Places, RequirementId, RequirementKind, Rules,
};
use crate::syntax::NESTING_LIMIT;
use crate::syntax::ast::Literal;
use crate::typed::{PatternId, Tree, VariableId};
use crate::types::{Primitive, Types, View};

/// How to find the first rule that matches. Index it with a [`NodeId`].
pub(crate) struct Decision<'tree> {
    rules: Rules<'tree>,
    /// A node comes after all that it leads to. Some are not reachable from the root.
    nodes: Arena<Node<'tree>>,
    pub root: NodeId<'tree>,
}

pub(crate) type NodeId<'tree> = Idx<Node<'tree>>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node<'tree> {
    /// No rule matches.
    Fail,
    /// A rule matches, by these alternatives of those or-patterns that bind variables.
    Leaf { rule: usize, chosen: Vec<AlternativeId<'tree>> },
    /// There is at least one arm, and a default unless the arms cover the type.
    Switch {
        place: PlaceId<'tree>,
        arms: Vec<(Head<'tree>, NodeId<'tree>)>,
        default: Option<NodeId<'tree>>,
    },
}

impl<'tree> Node<'tree> {
    pub(crate) fn successors(&self) -> impl Iterator<Item = NodeId<'tree>> {
        let (arms, default) = match self {
            Self::Switch { arms, default, .. } => (&arms[..], *default),
            Self::Fail | Self::Leaf { .. } => (&[][..], None),
        };
        arms.iter().map(|&(_, target)| target).chain(default)
    }
}

impl<'tree> Decision<'tree> {
    /// A graph to generate code from, whose size is linear in that of the patterns. It fails only
    /// if a single rule needs too many tests, or its or-patterns combine in too many ways.
    pub(crate) fn compact<'rule>(
        tree: &'tree Tree,
        types: &Types,
        rules: impl Iterator<Item = &'rule [PatternId]>,
    ) -> Option<Self> {
        Self::build(Rules::new(tree, types, rules), types, |planner, all, fail| {
            planner.solve_or_cut(all, fail)
        })
    }

    /// A graph in which every path can be taken, unless finding one takes too long. Steps beyond
    /// those in proportion to the patterns come out of `reserve`.
    pub(super) fn exact<'rule>(
        tree: &'tree Tree,
        types: &Types,
        rules: impl Iterator<Item = &'rule [PatternId]>,
        reserve: &mut Reserve,
    ) -> Option<Self> {
        Self::build(Rules::new(tree, types, rules), types, |planner, all, fail| {
            let loan = reserve.steps.min(Budget::EXTRA_STEPS);
            let root = planner.attempt(all, fail, |size| Budget::extended(size, loan));
            reserve.steps -= loan.saturating_sub(planner.budget.steps);
            root
        })
    }

    fn build(
        rules: Rules<'tree>,
        types: &Types,
        plan: impl FnOnce(&mut Planner<'tree, '_>, Range<usize>, NodeId<'tree>) -> Option<NodeId<'tree>>,
    ) -> Option<Self> {
        let mut nodes = Table::default();
        let fail = nodes.intern(Node::Fail);
        let (cells, choices, solved, budget) = Default::default();
        let mut planner =
            Planner { rules: &rules, types, nodes, cells, choices, solved, fail, budget };
        let root = plan(&mut planner, 0..rules.rules.len(), fail)?;
        let nodes = planner.nodes.values;
        Some(Self { rules, nodes, root })
    }

    pub(crate) fn places(&self) -> &Places<'tree> {
        &self.rules.places
    }

    /// The variables of a leaf with their places, in the same order for every leaf of a rule.
    pub(crate) fn bindings(&self, rule: usize, chosen: &[AlternativeId<'tree>]) -> Bindings<'tree> {
        let parts = [&self.rules.rules[rule].0].into_iter().chain(chosen);
        let mut bindings: Bindings<'tree> =
            parts.flat_map(|&part| &self.rules.alternatives[part].bindings).copied().collect();
        bindings.sort_unstable_by_key(|&(variable, _)| variable);
        bindings
    }

    /// The variables of a rule, sorted.
    pub(crate) fn variables(&self, rule: usize) -> Vec<VariableId> {
        let bindings = self.nodes.values().find_map(|node| match node {
            Node::Leaf { rule: own, chosen } if *own == rule => Some(self.bindings(rule, chosen)),
            _ => None,
        });
        bindings.into_iter().flatten().map(|(variable, _)| variable).collect()
    }

    /// The leaves that can be reached.
    pub(crate) fn leaves(&self) -> Vec<NodeId<'tree>> {
        let reached = self.uses().0;
        let is_leaf = |&node: &NodeId<'tree>| matches!(self[node], Node::Leaf { .. });
        reached.iter().map(|(node, _)| node).filter(is_leaf).collect()
    }

    /// How many edges lead to each reachable node, and to each rule. The root has one.
    pub(crate) fn uses(&self) -> (ArenaMap<NodeId<'tree>, usize>, Vec<usize>) {
        let mut of_nodes = ArenaMap::with_capacity(self.nodes.len());
        let mut of_rules = vec![0; self.rules.rules.len()];
        of_nodes.insert(self.root, 1);
        for (id, node) in self.nodes.iter().rev() {
            let Some(&uses) = of_nodes.get(id) else { continue };
            if let Node::Leaf { rule, .. } = node {
                of_rules[*rule] += uses;
            }
            for successor in node.successors() {
                *of_nodes.entry(successor).or_default() += 1;
            }
        }
        (of_nodes, of_rules)
    }

    pub(super) fn nodes(&self) -> impl Iterator<Item = (NodeId<'tree>, &Node<'tree>)> {
        self.nodes.iter()
    }
}

impl<'tree> Index<NodeId<'tree>> for Decision<'tree> {
    type Output = Node<'tree>;

    fn index(&self, node: NodeId<'tree>) -> &Node<'tree> {
        &self.nodes[node]
    }
}

/// The steps that all the intricate matches of a program may still take between them.
pub(super) struct Reserve {
    steps: usize,
}

impl Default for Reserve {
    fn default() -> Self {
        Self { steps: 3 * Budget::EXTRA_STEPS }
    }
}

/// What one attempt may still spend.
#[derive(Clone, Copy, Default)]
struct Budget {
    /// Rows and requirements looked at, which bounds the time.
    steps: usize,
    /// Edges made, which bounds the code.
    edges: usize,
    /// Tests on one path, which bounds the stack here and in later stages.
    depth: usize,
}

impl Budget {
    /// About a second's work.
    const EXTRA_STEPS: usize = 8_000_000;

    /// For patterns with `size` requirements. Backtracking needs one or two edges for each, so a
    /// tree may be a few times larger than that.
    fn proportional(size: usize) -> Self {
        Self { steps: 20_000 + 256 * size, edges: 128 + 4 * size, depth: DEPTH_LIMIT }
    }

    /// For when there is no other way.
    fn extended(size: usize, extra_steps: usize) -> Self {
        let Self { steps, edges, depth } = Self::proportional(size);
        Self { steps: steps + extra_steps, edges: edges + 200_000, depth }
    }

    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps = self.steps.checked_sub(steps)?;
        Some(())
    }
}

/// The most tests that one rule may need.
pub(crate) const DEPTH_LIMIT: usize = NESTING_LIMIT as usize;

/// How many of the first row's requirements compete to be tested next.
const CANDIDATES: usize = 4;

/// A rule that may still apply. Its lists are hash-consed, so it is cheap to copy and to compare.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Row<'tree> {
    rule: usize,
    pending: List<RequirementId<'tree>>,
    chosen: List<AlternativeId<'tree>>,
}

struct Planner<'tree, 'plan> {
    rules: &'plan Rules<'tree>,
    types: &'plan Types,
    nodes: Table<Node<'tree>>,
    cells: Table<Cell<RequirementId<'tree>>>,
    choices: Table<Cell<AlternativeId<'tree>>>,
    solved: HashMap<Vec<Row<'tree>>, NodeId<'tree>>,
    /// Where the current attempt goes if none of its rules matches.
    fail: NodeId<'tree>,
    budget: Budget,
}

impl<'tree> Planner<'tree, '_> {
    fn solve_or_cut(&mut self, rules: Range<usize>, fail: NodeId<'tree>) -> Option<NodeId<'tree>> {
        if rules.len() == 1 {
            return self.attempt(rules, fail, |size| Budget::extended(size, Budget::EXTRA_STEPS));
        }
        self.attempt(rules.clone(), fail, Budget::proportional).or_else(|| {
            let middle = rules.start.midpoint(rules.end);
            let later = self.solve_or_cut(middle..rules.end, fail)?;
            self.solve_or_cut(rules.start..middle, later)
        })
    }

    fn attempt(
        &mut self,
        rules: Range<usize>,
        fail: NodeId<'tree>,
        budget: impl FnOnce(usize) -> Budget,
    ) -> Option<NodeId<'tree>> {
        let all = self.rules;
        self.budget = budget(all.rules[rules.clone()].iter().map(|(_, size)| size + 1).sum());
        self.fail = fail;
        self.solved = HashMap::new();
        let row = |rule: usize| {
            let pending =
                self.cells.prepend(&all.alternatives[all.rules[rule].0].requirements, None);
            Row { rule, pending, chosen: None }
        };
        let rows = rules.map(row).collect();
        self.solve(rows)
    }

    fn solve(&mut self, rows: Vec<Row<'tree>>) -> Option<NodeId<'tree>> {
        self.budget.depth = self.budget.depth.checked_sub(1)?;
        let node = self.solve_deeper(rows)?;
        self.budget.depth += 1;
        Some(node)
    }

    fn solve_deeper(&mut self, mut rows: Vec<Row<'tree>>) -> Option<NodeId<'tree>> {
        self.budget.spend(rows.len())?;
        match rows.iter().position(|row| row.pending.is_none()) {
            Some(0) => {
                let mut chosen: Vec<_> = self.choices.items(rows[0].chosen).collect();
                chosen.sort_unstable();
                return Some(self.nodes.intern(Node::Leaf { rule: rows[0].rule, chosen }));
            }
            // No row after a sure one can be reached.
            Some(sure) => rows.truncate(sure + 1),
            None if rows.is_empty() => return Some(self.fail),
            None => {}
        }
        if let Some(&node) = self.solved.get(&rows) {
            return Some(node);
        }
        let place = self.choose(&rows);
        let node = match self.expand_or_patterns(&rows, place)? {
            Expansion::Rows(expanded) => self.solve(expanded)?,
            Expansion::Unchanged => self.switch(&rows, place)?,
        };
        self.solved.insert(rows, node);
        Some(node)
    }

    /// The place that the longest run of rows from the top needs, and the leftmost of equals.
    fn choose(&self, rows: &[Row<'tree>]) -> PlaceId<'tree> {
        let mut best = None;
        for place in self.places_of(rows[0]).take(CANDIDATES) {
            let needs =
                |row: &&Row<'tree>| self.places_of(**row).take(CANDIDATES).any(|p| p == place);
            let run = rows.iter().take_while(needs).count();
            if best.is_none_or(|(_, longest)| run > longest) {
                best = Some((place, run));
            }
        }
        best.expect("the first row requires something").0
    }

    fn places_of(&self, row: Row<'tree>) -> impl Iterator<Item = PlaceId<'tree>> {
        self.cells.items(row.pending).map(|requirement| self.rules.requirements[requirement].place)
    }

    /// Makes a row of each alternative of the or-patterns that have a say about `place`. Others
    /// wait, so that independent or-patterns do not multiply.
    fn expand_or_patterns(
        &mut self,
        rows: &[Row<'tree>],
        place: PlaceId<'tree>,
    ) -> Option<Expansion<'tree>> {
        let rules = self.rules;
        if !rules.has_or_patterns() {
            return Some(Expansion::Unchanged);
        }
        let mut expanded = Vec::with_capacity(rows.len());
        for &row in rows {
            let found = self.remove(row, |kind, at| match kind {
                RequirementKind::Or(alternatives) => {
                    rules.places.ancestry(place).any(|outer| outer == at).then_some(alternatives)
                }
                RequirementKind::Head(..) => None,
            })?;
            let Some((alternatives, rest)) = found else {
                expanded.push(row);
                continue;
            };
            for &id in alternatives {
                let alternative = &rules.alternatives[id];
                let binds = if alternative.bindings.is_empty() { &[][..] } else { &[id] };
                let pending = self.cells.prepend(&alternative.requirements, rest);
                expanded.push(Row {
                    pending,
                    chosen: self.choices.prepend(binds, row.chosen),
                    ..row
                });
            }
        }
        Some(if expanded == rows { Expansion::Unchanged } else { Expansion::Rows(expanded) })
    }

    fn switch(&mut self, rows: &[Row<'tree>], place: PlaceId<'tree>) -> Option<NodeId<'tree>> {
        let mut groups: Vec<(Head<'tree>, Vec<Row<'tree>>)> = Vec::new();
        let mut positions = HashMap::new();
        let mut indifferent = Vec::new();
        for &row in rows {
            let found = self.remove(row, |kind, at| match kind {
                RequirementKind::Head(head, inner) if at == place => Some((*head, inner)),
                _ => None,
            })?;
            let Some(((head, inner), rest)) = found else {
                self.budget.spend(groups.len())?;
                groups.iter_mut().for_each(|(_, group)| group.push(row));
                indifferent.push(row);
                continue;
            };
            let position = *positions.entry(head).or_insert(groups.len());
            if position == groups.len() {
                self.budget.spend(indifferent.len())?;
                groups.push((head, indifferent.clone()));
            }
            groups[position].1.push(Row { pending: self.cells.prepend(inner, rest), ..row });
        }

        let is_complete = self.head_count(place, groups[0].0) == Some(groups.len());
        let default = if is_complete { None } else { Some(self.solve(indifferent)?) };
        let mut arms = Vec::with_capacity(groups.len());
        for (head, group) in groups {
            let target = self.solve(group)?;
            if Some(target) != default {
                arms.push((head, target));
            }
        }
        if arms.is_empty() {
            return default;
        }
        self.budget.edges = self.budget.edges.checked_sub(arms.len() + 1)?;
        Some(self.nodes.intern(Node::Switch { place, arms, default }))
    }

    /// How many heads the type at `place` has, if a match could list them all.
    fn head_count(&self, place: PlaceId<'tree>, sample: Head<'tree>) -> Option<usize> {
        match sample {
            Head::Constructor(constructor) => {
                Some(self.types.datatype(constructor.datatype).constructors.len())
            }
            Head::Literal(Literal::Int(_) | Literal::Word(_)) | Head::Character(_) => {
                match self.types.view(self.rules.places[place].ty?) {
                    View::Primitive(Primitive::Char, _) => Some(256),
                    View::Primitive(Primitive::Int(bits) | Primitive::Word(bits), _) => {
                        1_usize.checked_shl(bits.into())
                    }
                    _ => None,
                }
            }
            Head::Literal(_) | Head::Exception(_) | Head::Length(_) => None,
        }
    }
}

impl<'tree, 'plan> Planner<'tree, 'plan> {
    /// Takes the first requirement that `wanted` accepts out of a row, and gives the others too.
    /// The outer `None` means that the budget is spent.
    fn remove<T>(
        &mut self,
        row: Row<'tree>,
        wanted: impl Fn(&'plan RequirementKind<'tree>, PlaceId<'tree>) -> Option<T>,
    ) -> Option<Option<(T, List<RequirementId<'tree>>)>> {
        let rules = self.rules;
        let mut skipped = Vec::new();
        let mut rest = row.pending;
        while let Some(cell) = rest {
            self.budget.spend(1)?;
            let Cell { item, next } = self.cells.values[cell];
            let requirement = &rules.requirements[item];
            if let Some(found) = wanted(&requirement.kind, requirement.place) {
                return Some(Some((found, self.cells.prepend(&skipped, next))));
            }
            skipped.push(item);
            rest = next;
        }
        Some(None)
    }
}

enum Expansion<'tree> {
    Unchanged,
    Rows(Vec<Row<'tree>>),
}

/// An arena in which equal values have one id.
struct Table<T> {
    values: Arena<T>,
    ids: HashMap<T, Idx<T>>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { values: Arena::new(), ids: HashMap::new() }
    }
}

impl<T: Clone + Eq + Hash> Table<T> {
    fn intern(&mut self, value: T) -> Idx<T> {
        *self.ids.entry(value).or_insert_with_key(|value| self.values.alloc(value.clone()))
    }
}

type List<T> = Option<Idx<Cell<T>>>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Cell<T> {
    item: T,
    next: List<T>,
}

impl<T: Copy + Eq + Hash> Table<Cell<T>> {
    fn prepend(&mut self, items: &[T], rest: List<T>) -> List<T> {
        items.iter().rev().fold(rest, |next, &item| Some(self.intern(Cell { item, next })))
    }

    fn items(&self, list: List<T>) -> impl Iterator<Item = T> {
        std::iter::successors(list, |&cell| self.values[cell].next)
            .map(|cell| self.values[cell].item)
    }
}
