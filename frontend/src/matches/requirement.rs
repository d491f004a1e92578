//! Patterns, restated as what they require of which parts of a value.
//!
//! `(SOME 1, _, x)` requires that field 1 is `SOME`, and then that its payload is 1; and it binds
//! `x` to field 3. Wildcards, records and variables require nothing, so they cost nothing later.

use std::ops::Index;

use hashbrown::{HashMap, HashSet};
use la_arena::{Arena, Idx};

use crate::syntax::ast::Literal;
use crate::typed::{ExceptionId, PatternId, PatternKind, Tree, VariableId};
use crate::types::{Constructor, TypeId, Types, View};

/// What one arm of a switch looks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Head<'tree> {
    Constructor(Constructor),
    /// Functors are expanded and aliases resolved, so distinct declarations have distinct tags.
    Exception(ExceptionId),
    /// A number or a string.
    Literal(&'tree Literal),
    /// Apart from the literals, since it may also come from inside a string.
    Character(u32),
    /// A vector with this many elements.
    Length(u32),
}

pub(crate) type PlaceId<'tree> = Idx<Place<'tree>>;

/// A part of the values that are being matched.
#[derive(Debug)]
pub(crate) struct Place<'tree> {
    pub step: Step<'tree>,
    /// Known once a pattern other than the cells of a list pattern has stood here.
    pub ty: Option<TypeId>,
}

/// How to reach a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Step<'tree> {
    /// One of the values. A `fun` with curried parameters has several.
    Root(u32),
    Field(PlaceId<'tree>, u32),
    /// The argument of a constructor, which exists only once a switch has found that head.
    Payload(PlaceId<'tree>, Head<'tree>),
    /// What a `ref` holds.
    Contents(PlaceId<'tree>),
    Element(PlaceId<'tree>, u32),
}

impl<'tree> Step<'tree> {
    pub(crate) fn parent(self) -> Option<PlaceId<'tree>> {
        match self {
            Self::Root(_) => None,
            Self::Field(parent, _)
            | Self::Payload(parent, _)
            | Self::Contents(parent)
            | Self::Element(parent, _) => Some(parent),
        }
    }
}

/// The places that the patterns of one match mention.
#[derive(Debug, Default)]
pub(crate) struct Places<'tree> {
    places: Arena<Place<'tree>>,
    ids: HashMap<Step<'tree>, PlaceId<'tree>>,
}

impl<'tree> Places<'tree> {
    pub(crate) fn find(&self, step: Step<'tree>) -> Option<PlaceId<'tree>> {
        self.ids.get(&step).copied()
    }

    /// `place`, its parent, and so on up to a root.
    pub(crate) fn ancestry(&self, place: PlaceId<'tree>) -> impl Iterator<Item = PlaceId<'tree>> {
        std::iter::successors(Some(place), |&place| self[place].step.parent())
    }

    fn intern(&mut self, step: Step<'tree>) -> PlaceId<'tree> {
        let place = Place { step, ty: None };
        *self.ids.entry(step).or_insert_with(|| self.places.alloc(place))
    }
}

impl<'tree> Index<PlaceId<'tree>> for Places<'tree> {
    type Output = Place<'tree>;

    fn index(&self, place: PlaceId<'tree>) -> &Place<'tree> {
        &self.places[place]
    }
}

pub(super) type RequirementId<'tree> = Idx<Requirement<'tree>>;
pub(super) type AlternativeId<'tree> = Idx<Alternative<'tree>>;

#[derive(Debug)]
pub(super) struct Requirement<'tree> {
    pub place: PlaceId<'tree>,
    pub kind: RequirementKind<'tree>,
}

#[derive(Debug)]
pub(super) enum RequirementKind<'tree> {
    /// This head, and then these requirements on what lies under it.
    Head(Head<'tree>, Vec<RequirementId<'tree>>),
    /// Any of these; the first that holds gives the bindings.
    Or(Vec<AlternativeId<'tree>>),
}

/// The patterns of a rule, or one alternative of an or-pattern.
#[derive(Debug, Default)]
pub(crate) struct Alternative<'tree> {
    pub(super) requirements: Vec<RequirementId<'tree>>,
    /// Leaves out the variables of the or-patterns inside.
    pub(super) bindings: Bindings<'tree>,
}

pub(crate) type Bindings<'tree> = Vec<(VariableId, PlaceId<'tree>)>;

/// The rules of one match.
#[derive(Debug, Default)]
pub(super) struct Rules<'tree> {
    pub places: Places<'tree>,
    pub requirements: Arena<Requirement<'tree>>,
    pub alternatives: Arena<Alternative<'tree>>,
    /// Each rule, with the number of requirements that it has at any depth.
    pub rules: Vec<(AlternativeId<'tree>, usize)>,
}

impl<'tree> Rules<'tree> {
    pub(super) fn new<'rule>(
        tree: &'tree Tree,
        types: &Types,
        patterns: impl Iterator<Item = &'rule [PatternId]>,
    ) -> Self {
        let patterns: Vec<_> = patterns.collect();
        let mut reader = Reader { tree, types, rules: Self::default(), measured: HashSet::new() };
        reader.read_rules(&patterns);
        // A string may have come before the first vector pattern at its place.
        if !reader.measured.is_empty() {
            reader.rules = Self { places: reader.rules.places, ..Self::default() };
            reader.read_rules(&patterns);
        }
        reader.rules
    }

    pub(super) fn has_or_patterns(&self) -> bool {
        self.alternatives.len() > self.rules.len()
    }
}

struct Reader<'tree, 'types> {
    tree: &'tree Tree,
    types: &'types Types,
    rules: Rules<'tree>,
    /// Where a vector pattern stands. The heads of a switch must exclude each other, so a string
    /// there is read as the vector of its characters.
    measured: HashSet<PlaceId<'tree>>,
}

impl<'tree> Reader<'tree, '_> {
    fn read_rules(&mut self, rules: &[&[PatternId]]) {
        for &patterns in rules {
            let earlier = self.rules.requirements.len();
            let mut rule = Alternative::default();
            for (index, &pattern) in (0..).zip(patterns) {
                self.read(pattern, Step::Root(index), &mut rule.requirements, &mut rule.bindings);
            }
            let rules = &mut self.rules;
            rules.rules.push((rules.alternatives.alloc(rule), rules.requirements.len() - earlier));
        }
    }

    fn read(
        &mut self,
        pattern: PatternId,
        step: Step<'tree>,
        required: &mut Vec<RequirementId<'tree>>,
        bindings: &mut Bindings<'tree>,
    ) {
        let pattern = &self.tree.patterns[pattern];
        if matches!(pattern.kind, PatternKind::Wildcard) {
            return;
        }
        let place = self.rules.places.intern(step);
        self.rules.places.places[place].ty = Some(pattern.ty);
        let mut inner = Vec::new();
        let (head, argument) = match &pattern.kind {
            PatternKind::Wildcard => return,
            PatternKind::Variable(variable) => return bindings.push((*variable, place)),
            PatternKind::Layered(variable, pattern) => {
                bindings.push((*variable, place));
                return self.read(*pattern, step, required, bindings);
            }
            PatternKind::Ref(contents) => {
                return self.read(*contents, Step::Contents(place), required, bindings);
            }
            PatternKind::Record(fields) => {
                let View::Record(labels, _) = self.types.view(pattern.ty) else {
                    panic!("a record pattern has a record type");
                };
                for (label, field) in fields {
                    let index = labels.binary_search(label).expect("the type has every label");
                    self.read(*field, Step::Field(place, index as u32), required, bindings);
                }
                return;
            }
            PatternKind::List(elements) => {
                return required.push(self.read_list(elements, place, bindings));
            }
            PatternKind::Or(patterns) => {
                let alternatives = patterns.iter().map(|&pattern| {
                    let mut new = Alternative::default();
                    self.read(pattern, step, &mut new.requirements, &mut new.bindings);
                    self.rules.alternatives.alloc(new)
                });
                let kind = RequirementKind::Or(alternatives.collect());
                return required.push(self.rules.requirements.alloc(Requirement { place, kind }));
            }
            PatternKind::Vector(elements) => {
                self.measured.insert(place);
                for (index, &element) in (0..).zip(elements) {
                    self.read(element, Step::Element(place, index), &mut inner, bindings);
                }
                (Head::Length(elements.len() as u32), None)
            }
            PatternKind::Literal(Literal::String(codes)) if self.measured.contains(&place) => {
                let View::Primitive(_, &[character]) = self.types.view(pattern.ty) else {
                    panic!("a string is a vector");
                };
                for (index, &code) in (0..).zip(codes.iter()) {
                    let element = self.rules.places.intern(Step::Element(place, index));
                    self.rules.places.places[element].ty = Some(character);
                    inner.push(self.require(element, Head::Character(code), Vec::new()));
                }
                (Head::Length(codes.len() as u32), None)
            }
            &PatternKind::Literal(Literal::Char(code)) => (Head::Character(code), None),
            PatternKind::Literal(literal) => (Head::Literal(literal), None),
            PatternKind::Constructor(which, argument) => (Head::Constructor(*which), *argument),
            PatternKind::Exception(which, argument) => (Head::Exception(*which), *argument),
        };
        if let Some(argument) = argument {
            self.read(argument, Step::Payload(place, head), &mut inner, bindings);
        }
        required.push(self.require(place, head, inner));
    }

    /// Reads `[a, b]` as `a :: b :: nil`.
    fn read_list(
        &mut self,
        elements: &[PatternId],
        mut place: PlaceId<'tree>,
        bindings: &mut Bindings<'tree>,
    ) -> RequirementId<'tree> {
        let datatype = self.types.builtin.list_datatype;
        let [nil, cons] = [0, 1].map(|index| Head::Constructor(Constructor { datatype, index }));
        let mut cells = Vec::with_capacity(elements.len());
        for &element in elements {
            let cell = self.rules.places.intern(Step::Payload(place, cons));
            let mut inner = Vec::new();
            self.read(element, Step::Field(cell, 0), &mut inner, bindings);
            cells.push((place, inner));
            place = self.rules.places.intern(Step::Field(cell, 1));
        }
        let end = self.require(place, nil, Vec::new());
        cells.into_iter().rev().fold(end, |rest, (place, mut inner)| {
            inner.push(rest);
            self.require(place, cons, inner)
        })
    }

    fn require(
        &mut self,
        place: PlaceId<'tree>,
        head: Head<'tree>,
        inner: Vec<RequirementId<'tree>>,
    ) -> RequirementId<'tree> {
        let kind = RequirementKind::Head(head, inner);
        self.rules.requirements.alloc(Requirement { place, kind })
    }
}
