//! The types of Standard ML, as one graph.
//!
//! Inference binds unknowns in place, and every traversal visits a shared node once, so a type that
//! is huge as a tree stays cheap.
//!
//! **Time.** A clock ticks whenever an unknown, a parameter or a type name is made, and each node
//! records a time no earlier than that of any of these inside it. This is the level of Rémy's
//! generalisation, made finer so that one number answers four questions:
//!
//! - an unknown made since a `val` began, and not since tied to an older one, can be generalised;
//! - a type name or explicit type variable escapes its scope if an older unknown is bound to it;
//! - the occurs check skips every node older than the unknown;
//! - instantiation skips every node older than the scheme's parameters.
//!
//! Lowering needs only [`Types::view`], [`Types::list`] and [`Types::datatype`].

mod flexible;
mod history;
mod names;
mod print;
mod proofs;
mod reveal;
mod scheme;
mod unify;

pub(crate) use flexible::UnresolvedRecord;
pub(crate) use history::{Era, Moment};
pub(crate) use names::*;
pub(crate) use print::{Printer, Vocabulary};
pub(crate) use scheme::{Scheme, TypeFunction};
pub(crate) use unify::{Class, Conflict};

use flint_ir::Name;
use hashbrown::HashMap;

use crate::journal::{Arena, JournalMap};
use crate::syntax::ast::Label;

/// The most nodes that a program's types may have in all, which bounds the memory they take.
pub(crate) const NODE_LIMIT: usize = 16_000_000;

/// The deepest that a type may be. Traversals recurse on depth, and this bounds their stack.
pub(crate) const DEPTH_LIMIT: u32 = 100_000;

/// The most type variables that one declaration may generalise. Each is a node that nothing shares,
/// and later stages spend far more on it than on the node.
pub(crate) const PARAMETER_LIMIT: usize = 100_000;

/// A node of the graph. Equal types need not have equal ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TypeId(u32);

impl TypeId {
    /// The type of whatever has an error. It unifies with anything, so one mistake is one message.
    pub(crate) const ERROR: Self = Self(0);
    pub(crate) const UNIT: Self = Self(1);

    /// A dense index, below [`Types::len`].
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// Type parameters or arguments. Resolving a flexible record can change a list's contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TypeList(u32);

impl TypeList {
    pub(crate) const EMPTY: Self = Self(0);
}

/// The outermost constructor of a type, once elaboration is over.
#[derive(Clone, Copy, Debug)]
pub(crate) enum View<'a> {
    /// Bound by a declaration or a datatype, whose list of parameters holds this very id.
    Parameter {
        id: TypeId,
        is_equality: bool,
    },
    Primitive(Primitive, &'a [TypeId]),
    /// The arguments are for [`Datatype::parameters`]; see also [`Types::captured`].
    Datatype(DatatypeId, &'a [TypeId]),
    /// The labels are sorted.
    Record(&'a [Label], &'a [TypeId]),
    Function(TypeId, TypeId),
    /// A type of a functor's formal parameter, or an error. Code that is lowered has none.
    Formal,
}

/// A reading of the clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Time(u32);

impl Time {
    /// Basis files are elaborated on demand, yet must seem older than all the user's code. So they
    /// have a clock of their own, which stays below this.
    const USER: Self = Self(1 << 28);
}

/// Every type, type name and datatype of a program.
#[derive(Debug)]
pub(crate) struct Types {
    nodes: Vec<Node>,
    children: Vec<TypeId>,
    lists: Vec<Children>,
    label_sets: Vec<Box<[Label]>>,
    label_set_ids: HashMap<Vec<Label>, LabelSet>,
    /// The labels of the tuples met so far, by width.
    tuple_label_sets: JournalMap<usize, LabelSet>,
    names: Arena<TypeNameInfo>,
    datatypes: Arena<Datatype>,
    /// The abbreviations without parameters that nodes were declared as, for messages.
    spellings: JournalMap<TypeId, Name>,
    /// The opaque names that nodes were applications of, before they were revealed.
    hiders: HashMap<TypeId, TypeName>,
    records: flexible::Records,
    proofs: proofs::Proofs,
    history: history::History,
    clock: Time,
    other_clock: Time,
    /// How many Basis files are being elaborated.
    library_depth: usize,
    /// Numbers the traversals: a node has been visited if its `mark` is the traversal's.
    traversal: u32,
    depth: u32,
    is_too_deep: bool,
    has_too_many_parameters: bool,
    pub builtin: Builtin,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    kind: Kind,
    time: Time,
    mark: u32,
    /// What the traversal `mark` made of this node.
    image: TypeId,
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    Link(TypeId),
    Unknown {
        is_equality: bool,
        class: Option<Class>,
    },
    /// An unknown that must be a record with at least some fields.
    Flexible(flexible::FlexibleId),
    /// A generalised unknown or, with a name, an explicit type variable.
    Parameter {
        is_equality: bool,
        name: Option<Name>,
    },
    Compound(Head, Children),
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Head {
    Name(TypeName),
    Record(LabelSet),
    Function,
}

/// A sorted set of labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct LabelSet(u32);

/// A run of [`Types::children`].
#[derive(Clone, Copy, Debug, Default)]
struct Children {
    start: u32,
    end: u32,
}

impl Children {
    fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl Types {
    /// The outermost constructor of `ty`.
    pub(crate) fn view(&self, ty: TypeId) -> View<'_> {
        let id = self.canonical(ty);
        match self.node(id).kind {
            Kind::Parameter { is_equality, .. } => View::Parameter { id, is_equality },
            Kind::Unknown { .. } => View::Record(&[], &[]),
            Kind::Compound(head, children) => {
                let children = &self.children[children.range()];
                match head {
                    Head::Function => View::Function(children[0], children[1]),
                    Head::Record(label_set) => View::Record(self.labels(label_set), children),
                    Head::Name(name) => match self.names[name].definition {
                        Definition::Primitive(primitive) => View::Primitive(primitive, children),
                        Definition::Datatype(datatype) => View::Datatype(datatype, children),
                        Definition::Opaque(_) | Definition::Formal => View::Formal,
                    },
                }
            }
            Kind::Link(_) | Kind::Flexible(_) | Kind::Error => View::Formal,
        }
    }

    /// The node that `ty` has been unified with. Key a memo table by this.
    pub(crate) fn canonical(&self, mut ty: TypeId) -> TypeId {
        while let Kind::Link(next) = self.node(ty).kind {
            ty = next;
        }
        ty
    }

    pub(crate) fn list(&self, list: TypeList) -> &[TypeId] {
        &self.children[self.lists[list.0 as usize].range()]
    }

    /// How many nodes there are.
    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(crate) fn datatype_ids(&self) -> impl Iterator<Item = DatatypeId> {
        self.datatypes.iter().map(|(id, _)| id)
    }

    /// Abbreviations and opaque types can stack up to a depth that no traversal has met. If they
    /// have, notes that the limit is passed, and says of each node whether it is too deep.
    pub(crate) fn find_too_deep(&mut self) -> Option<Vec<bool>> {
        let mut depths = vec![0; self.nodes.len()];
        let mut stack: Vec<_> = (0..self.nodes.len() as u32).rev().map(TypeId).collect();
        while let Some(&ty) = stack.last() {
            let parts = match &self.node(ty).kind {
                _ if depths[ty.index()] > 0 => {
                    stack.pop();
                    continue;
                }
                Kind::Link(target) => std::slice::from_ref(target),
                Kind::Compound(_, children) => &self.children[children.range()],
                _ => &[],
            };
            let waiting = stack.len();
            stack.extend(parts.iter().filter(|part| depths[part.index()] == 0));
            if stack.len() == waiting {
                let below = parts.iter().map(|part| depths[part.index()]).max().unwrap_or(0);
                depths[ty.index()] =
                    below + u32::from(!matches!(self.node(ty).kind, Kind::Link(_)));
            }
        }
        self.is_too_deep |= depths.iter().any(|&depth| depth > DEPTH_LIMIT);
        self.is_too_deep.then(|| depths.into_iter().map(|depth| depth > DEPTH_LIMIT).collect())
    }

    /// Whether the types have passed a limit, after which no answer about them can be trusted.
    pub(crate) fn is_exhausted(&self) -> bool {
        self.is_too_deep
            || self.has_too_many_parameters
            || self.nodes.len() + self.children.len() / 4 > NODE_LIMIT
    }

    pub(crate) fn is_too_deep(&self) -> bool {
        self.is_too_deep
    }

    pub(crate) fn has_too_many_parameters(&self) -> bool {
        self.has_too_many_parameters
    }

    /// A time later than everything made so far, and no later than anything still to come.
    pub(crate) fn tick(&mut self) -> Time {
        self.clock.0 += 1;
        self.clock
    }

    /// Interrupts a declaration for a Basis file, until [`Self::leave_library`].
    pub(crate) fn enter_library(&mut self) {
        self.suspend_records();
        if self.library_depth == 0 {
            std::mem::swap(&mut self.clock, &mut self.other_clock);
        }
        self.library_depth += 1;
    }

    pub(crate) fn leave_library(&mut self) {
        self.resume_records();
        self.library_depth -= 1;
        if self.library_depth == 0 {
            std::mem::swap(&mut self.clock, &mut self.other_clock);
        }
    }

    pub(crate) fn unknown(&mut self) -> TypeId {
        self.leaf(Kind::Unknown { is_equality: false, class: None })
    }

    /// Confines a new unknown to the types in `class`.
    pub(crate) fn overload(&mut self, unknown: TypeId, class: Class) {
        self.node_mut(unknown).kind = Kind::Unknown { is_equality: false, class: Some(class) };
    }

    /// An explicit type variable, which is an equality type if its name has two primes.
    pub(crate) fn variable(&mut self, name: Name) -> TypeId {
        let is_equality = name.as_str().starts_with("''");
        self.leaf(Kind::Parameter { is_equality, name: Some(name) })
    }

    pub(crate) fn function(&mut self, argument: TypeId, result: TypeId) -> TypeId {
        self.compound(Head::Function, &[argument, result])
    }

    pub(crate) fn apply(&mut self, name: TypeName, arguments: &[TypeId]) -> TypeId {
        if !arguments.is_empty() {
            return self.compound(Head::Name(name), arguments);
        }
        if let Some(ty) = self.names[name].constant {
            return ty;
        }
        let ty = self.compound(Head::Name(name), &[]);
        self.name_mut(name).constant = Some(ty);
        ty
    }

    pub(crate) fn tuple(&mut self, components: &[TypeId]) -> TypeId {
        let width = components.len();
        let label_set = self.tuple_label_sets.get(&width).copied().unwrap_or_else(|| {
            let labels: Vec<_> = (1..=width as u32).map(Label::Number).collect();
            let label_set = self.label_set(&labels);
            self.tuple_label_sets.insert(width, label_set);
            label_set
        });
        self.compound(Head::Record(label_set), components)
    }

    pub(crate) fn record(&mut self, mut fields: Vec<(Label, TypeId)>) -> TypeId {
        fields.sort_unstable_by_key(|&(label, _)| label);
        let (labels, types): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
        let label_set = self.label_set(&labels);
        self.compound(Head::Record(label_set), &types)
    }

    pub(crate) fn new_list(&mut self, types: &[TypeId]) -> TypeList {
        if types.is_empty() {
            return TypeList::EMPTY;
        }
        let children = self.store(types);
        self.lists.push(children);
        TypeList(self.lists.len() as u32 - 1)
    }

    /// The same type as `ty`, which messages will call `name` if it is a record or a function.
    pub(crate) fn spelled(&mut self, ty: TypeId, name: Name) -> TypeId {
        let node = *self.node(self.canonical(ty));
        let Kind::Compound(Head::Record(_) | Head::Function, _) = node.kind else { return ty };
        let copy = self.push(node.kind, node.time);
        self.spellings.insert(copy, name);
        copy
    }

    /// The abbreviation that `ty` was declared as.
    pub(crate) fn spelling(&self, ty: TypeId) -> Option<Name> {
        self.spellings.get(&self.canonical(ty)).copied()
    }

    /// The nodes in `roots` that an abbreviation might stand for, from left to right. Each comes with
    /// its type name, if it applies one.
    pub(crate) fn compounds_in(&mut self, roots: &[TypeId]) -> Vec<(TypeId, Option<TypeName>)> {
        let mut compounds = Vec::new();
        self.for_each_node(roots, Time(0), |ty, kind| match kind {
            Kind::Compound(_, parts) if parts.range().is_empty() => {}
            Kind::Compound(Head::Name(name), _) => compounds.push((ty, Some(name))),
            Kind::Compound(..) => compounds.push((ty, None)),
            _ => {}
        });
        compounds
    }

    /// Whether an earlier error has left a hole in one of `roots`.
    pub(crate) fn have_error(&mut self, roots: &[TypeId]) -> bool {
        let mut found = false;
        self.for_each_node(roots, Time(0), |ty, _| found |= ty == TypeId::ERROR);
        found
    }

    /// Makes `unit` of an explicit type variable that no declaration turned out to bind.
    pub(crate) fn retire(&mut self, variable: TypeId) {
        self.node_mut(variable).kind = Kind::Link(TypeId::UNIT);
    }

    pub(crate) fn is_error(&self, ty: TypeId) -> bool {
        self.canonical(ty) == TypeId::ERROR
    }

    /// The argument and result of `ty`, if it is already known to be a function.
    pub(crate) fn as_function(&mut self, ty: TypeId) -> Option<(TypeId, TypeId)> {
        let ty = self.find(ty);
        match self.view(ty) {
            View::Function(argument, result) => Some((argument, result)),
            _ => None,
        }
    }

    /// The labels and fields of `ty`, if it is already known to be a particular record.
    pub(crate) fn as_record(&self, ty: TypeId) -> Option<(&[Label], &[TypeId])> {
        let Kind::Compound(Head::Record(label_set), fields) = self.node(self.canonical(ty)).kind
        else {
            return None;
        };
        Some((self.labels(label_set), &self.children[fields.range()]))
    }

    /// Calls `visit` once on each type name in `roots`.
    pub(crate) fn for_each_name(&mut self, roots: &[TypeId], mut visit: impl FnMut(TypeName)) {
        self.for_each_node(roots, Time(0), |_, kind| {
            if let Kind::Compound(Head::Name(name), _) = kind {
                visit(name);
            }
        });
    }

    /// The parameters in `roots` that were made at or after `since`.
    pub(crate) fn parameters_in(&mut self, roots: &[TypeId], since: Time) -> Vec<TypeId> {
        let mut parameters = Vec::new();
        self.for_each_node(roots, since, |ty, kind| {
            if let Kind::Parameter { .. } = kind {
                parameters.push(ty);
            }
        });
        parameters
    }

    /// Whether `ty` has an unknown that was made at or after `since`, and that no class confines.
    pub(crate) fn has_unknown(&mut self, ty: TypeId, since: Time) -> bool {
        let mut found = false;
        self.for_each_node(&[ty], since, |_, kind| {
            found |= matches!(kind, Kind::Unknown { class: None, .. });
        });
        found
    }

    /// Visits the nodes under `roots` that are no older than `since`, from left to right.
    fn for_each_node(
        &mut self,
        roots: &[TypeId],
        since: Time,
        mut visit: impl FnMut(TypeId, Kind),
    ) {
        let traversal = self.begin_traversal();
        let mut stack: Vec<_> = roots.iter().rev().copied().collect();
        while let Some(ty) = stack.pop() {
            let ty = self.find(ty);
            let Node { kind, time, mark, .. } = *self.node(ty);
            if time < since || mark == traversal {
                continue;
            }
            self.set_image(ty, ty, traversal);
            visit(ty, kind);
            match kind {
                Kind::Compound(_, children) => {
                    stack.extend(self.children[children.range()].iter().rev());
                }
                Kind::Flexible(record) => stack.extend(self.records.fields(record).rev()),
                _ => {}
            }
        }
    }

    /// As [`Self::canonical`], and makes the next search short.
    #[inline]
    fn find(&mut self, ty: TypeId) -> TypeId {
        if let Kind::Link(_) = self.node(ty).kind { self.find_and_shorten(ty) } else { ty }
    }

    #[inline(never)]
    fn find_and_shorten(&mut self, mut ty: TypeId) -> TypeId {
        let root = self.canonical(ty);
        while let Kind::Link(next) = self.node(ty).kind
            && next != root
        {
            self.node_mut(ty).kind = Kind::Link(root);
            ty = next;
        }
        root
    }

    /// Runs `step` one level further into a type, or gives `fallback` if that passes a limit.
    fn deeper<T>(&mut self, fallback: T, step: impl FnOnce(&mut Self) -> T) -> T {
        self.is_too_deep |= self.depth >= DEPTH_LIMIT;
        if self.is_exhausted() {
            return fallback;
        }
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        result
    }

    fn begin_traversal(&mut self) -> u32 {
        self.traversal += 1;
        self.traversal
    }

    fn leaf(&mut self, kind: Kind) -> TypeId {
        let time = self.tick();
        self.push(kind, time)
    }

    fn compound(&mut self, head: Head, children: &[TypeId]) -> TypeId {
        let time_of = |&child: &TypeId| self.node(self.canonical(child)).time;
        let time = children.iter().map(time_of).fold(self.head_time(head), Time::max);
        let children = self.store(children);
        self.push(Kind::Compound(head, children), time)
    }

    fn head_time(&self, head: Head) -> Time {
        match head {
            Head::Name(name) => self.names[name].time,
            Head::Record(_) | Head::Function => Time(0),
        }
    }

    fn push(&mut self, kind: Kind, time: Time) -> TypeId {
        self.nodes.push(Node { kind, time, mark: 0, image: TypeId::ERROR });
        TypeId(self.nodes.len() as u32 - 1)
    }

    fn store(&mut self, types: &[TypeId]) -> Children {
        let start = self.children.len() as u32;
        self.children.extend_from_slice(types);
        Children { start, end: self.children.len() as u32 }
    }

    fn label_set(&mut self, labels: &[Label]) -> LabelSet {
        *self.label_set_ids.entry_ref(labels).or_insert_with(|| {
            self.label_sets.push(labels.into());
            LabelSet(self.label_sets.len() as u32 - 1)
        })
    }

    fn labels(&self, label_set: LabelSet) -> &[Label] {
        &self.label_sets[label_set.0 as usize]
    }

    fn node(&self, ty: TypeId) -> &Node {
        &self.nodes[ty.index()]
    }

    /// Marks `ty` as visited. A mark means nothing after its traversal, so it has no history.
    fn set_image(&mut self, ty: TypeId, image: TypeId, traversal: u32) {
        let node = &mut self.nodes[ty.index()];
        (node.mark, node.image) = (traversal, image);
    }

    fn set_time(&mut self, ty: TypeId, time: Time) {
        if self.node(ty).time != time {
            self.node_mut(ty).time = time;
        }
    }
}
