//! Flow classes: which values can meet, found by unification.
//!
//! Two values are in one class if either can reach a place that the other can. A class has *parts*,
//! which mirror its type: a record's fields, a cell's contents, and for a function a *row* of
//! parameters and a row of results. A constructor's fields are a row too. Since every value of a
//! class is made and used alike, a typed rewrite may change the representation of a whole class.
//!
//! Parts are made only when the program takes a value apart, so the work is almost linear however
//! large the types are as trees. A tail call puts the callee's results in the caller's class, and
//! so stays a tail call whatever is decided. Where a value meets shared code, goes into a package
//! or leaves the program, its class is *fixed*, with all its parts. Code that knows it by a type variable
//! cannot be followed, so every way in and out must be fixed alike.

mod unifier;

use flint_ir::{
    Atom, Datatype, DatatypeId, Pattern, Program, SideTable, Type, TypeId, Types, Variable,
    VariableMap,
};

/// A class of values or of rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Class(u32);

impl Class {
    /// The values whose types hold no record, no ref, no function and no sequence of numbers other
    /// than bytes, and so never change.
    pub(crate) const PLAIN: Self = Self(0);

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// One position in a row or in a record, or the contents of a cell. Slots are numbered densely.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Slot(u32);

impl Slot {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy)]
struct Node {
    parent: Class,
    /// The parts are the consecutive nodes from `first`; the slot of each has the node's number.
    first: u32,
    count: u32,
    is_fixed: bool,
}

/// The classes of a program's values. Every class that it gives out stands for itself.
pub(crate) struct Flow {
    nodes: Vec<Node>,
    variables: VariableMap<Class>,
    /// Under the first variable of a binding whose term is control: the row of its results.
    results: VariableMap<Class>,
    /// The rows of the constructors whose fields may change, by their positions.
    constructors: SideTable<Datatype, Vec<Class>>,
    compared: Vec<TypeId>,
}

impl Flow {
    pub(crate) fn new(program: &Program) -> Self {
        let mut flow = unifier::unify(program);
        flow.finish();
        flow
    }

    /// The bound on the numbers of classes and of slots.
    pub(crate) fn size(&self) -> usize {
        self.nodes.len()
    }

    #[inline]
    pub(crate) fn class(&self, atom: impl Into<Atom>) -> Class {
        atom.into().variable().map_or(Class::PLAIN, |variable| self.root(self.variables[variable]))
    }

    /// The row of a function's parameters.
    pub(crate) fn parameters(&self, function: impl Into<Atom>) -> Class {
        self.part(self.class(function), 0)
    }

    /// The row of a function's results.
    pub(crate) fn results(&self, function: impl Into<Atom>) -> Class {
        self.part(self.class(function), 1)
    }

    /// The row that a bound control term gives to `variables`.
    pub(crate) fn bound_results(&self, variables: &[Variable]) -> Class {
        variables.first().map_or(Class::PLAIN, |&first| self.root(self.results[first]))
    }

    /// The row of the fields of a constructor of `ty`.
    pub(crate) fn fields(&self, types: &Types, ty: TypeId, pattern: Pattern) -> Class {
        let (Type::Data(datatype, _), Pattern::Constructor(constructor)) = (types[ty], pattern)
        else {
            return Class::PLAIN;
        };
        self.constructors[datatype]
            .get(constructor as usize)
            .map_or(Class::PLAIN, |&row| self.root(row))
    }

    /// The constructors that the program mentions and whose fields may change, in order.
    pub(crate) fn constructors(&self, types: &Types) -> Vec<(DatatypeId, usize, Class)> {
        let rows = types.datatypes().flat_map(|(id, _)| {
            self.constructors[id].iter().enumerate().map(move |(at, &row)| (id, at, self.root(row)))
        });
        rows.filter(|&(_, _, row)| row != Class::PLAIN).collect()
    }

    /// The types at which the program uses `same`.
    pub(crate) fn compared_types(&self) -> &[TypeId] {
        &self.compared
    }

    /// The classes, in order.
    pub(crate) fn classes(&self) -> impl Iterator<Item = Class> {
        (0..self.size() as u32).map(Class).filter(|&class| self.root(class) == class)
    }

    /// For each class, whether it or a part of it, at any depth, is one of these `classes` or has
    /// one of these `slots`.
    pub(crate) fn holders(
        &self,
        classes: impl Iterator<Item = Class>,
        slots: impl Iterator<Item = Slot>,
    ) -> Vec<bool> {
        let (mut is_given, mut known) = (vec![false; self.size()], vec![None; self.size()]);
        slots.for_each(|slot| is_given[slot.index()] = true);
        classes.for_each(|class| known[class.index()] = Some(true));
        self.classes().for_each(|class| _ = self.holds(class, &is_given, &mut known));
        known.into_iter().map(|answer| answer == Some(true)).collect()
    }

    /// The classes that may change mirror their types, and so have no cycles.
    fn holds(&self, class: Class, is_given: &[bool], known: &mut [Option<bool>]) -> bool {
        if let Some(answer) = known[class.index()] {
            return answer;
        }
        let first = self.nodes[class.index()].first as usize;
        let answer = (0..self.open_parts(class))
            .any(|at| is_given[first + at] || self.holds(self.part(class, at), is_given, known));
        known[class.index()] = Some(answer);
        answer
    }

    /// The class of one part. It is plain if the program never takes the class apart.
    #[inline]
    pub(crate) fn part(&self, class: Class, position: usize) -> Class {
        let Node { first, count, .. } = self.nodes[class.index()];
        if count == 0 { Class::PLAIN } else { self.root(Class(first + position as u32)) }
    }

    /// One slot of a class, unless the class is fixed or is never taken apart.
    #[inline]
    pub(crate) fn slot(&self, class: Class, position: usize) -> Option<Slot> {
        let Node { first, count, is_fixed, .. } = self.nodes[class.index()];
        (count > 0 && !is_fixed).then(|| Slot(first + position as u32))
    }

    /// How many parts a class has, if it may change and is ever taken apart; otherwise zero.
    pub(crate) fn open_parts(&self, class: Class) -> usize {
        let node = self.nodes[class.index()];
        if node.is_fixed { 0 } else { node.count as usize }
    }

    pub(crate) fn is_fixed(&self, class: Class) -> bool {
        self.nodes[class.index()].is_fixed
    }

    fn root(&self, class: Class) -> Class {
        self.nodes[class.index()].parent
    }

    fn find(&mut self, mut class: Class) -> Class {
        loop {
            let parent = self.nodes[class.index()].parent;
            if parent == class {
                return class;
            }
            let grandparent = self.nodes[parent.index()].parent;
            self.nodes[class.index()].parent = grandparent;
            class = grandparent;
        }
    }

    /// Points every node at its root, and fixes the parts of what is fixed.
    fn finish(&mut self) {
        let all = (0..self.nodes.len() as u32).map(Class);
        for class in all.clone() {
            self.nodes[class.index()].parent = self.find(class);
        }
        let is_fixed_root =
            |&class: &Class| self.root(class) == class && self.nodes[class.index()].is_fixed;
        let mut waiting: Vec<_> = all.filter(is_fixed_root).collect();
        while let Some(class) = waiting.pop() {
            for position in 0..self.nodes[class.index()].count as usize {
                let part = self.part(class, position);
                if !std::mem::replace(&mut self.nodes[part.index()].is_fixed, true) {
                    waiting.push(part);
                }
            }
        }
    }
}
