//! Fetches the parts of the values that are being matched, each at most once on any path.

use flint_ir::{self as ir, Arm, Atom, Atoms, Primitive, Term, TypeId, TypeVec, Variables};
use hashbrown::HashMap;

use super::Lowerer;
use super::expression::record;
use crate::matches::{Head, PlaceId, Places, Step};
use crate::syntax::ast::Literal;

/// A value to be matched.
#[derive(Clone)]
pub(super) enum Subject {
    Whole(Atom),
    /// A record that has not been built, and need not be unless a variable is bound to it.
    Fields(Atoms),
}

/// The places whose values are in scope.
pub(super) struct Fetched<'m, 'tree> {
    places: &'m Places<'tree>,
    wholes: HashMap<PlaceId<'tree>, Atom>,
    fields: HashMap<PlaceId<'tree>, Atoms>,
    /// The keys of both tables in the order of their arrival, with whether each is of `wholes`.
    trail: Vec<(PlaceId<'tree>, bool)>,
}

impl<'m, 'tree> Fetched<'m, 'tree> {
    pub(super) fn new(places: &'m Places<'tree>, subjects: Vec<Subject>) -> Self {
        let (wholes, fields, trail) = Default::default();
        let mut fetched = Self { places, wholes, fields, trail };
        for (index, subject) in (0..).zip(subjects) {
            if let Some(root) = places.find(Step::Root(index)) {
                fetched.insert(root, subject);
            }
        }
        fetched
    }

    pub(super) fn insert(&mut self, place: PlaceId<'tree>, subject: Subject) {
        self.trail.push((place, matches!(subject, Subject::Whole(_))));
        match subject {
            Subject::Whole(atom) => _ = self.wholes.insert(place, atom),
            Subject::Fields(fields) => _ = self.fields.insert(place, fields),
        }
    }

    pub(super) fn mark(&self) -> usize {
        self.trail.len()
    }

    /// Forgets what has been fetched since `mark`, as its scope ends.
    pub(super) fn undo(&mut self, mark: usize) {
        for (place, is_whole) in self.trail.drain(mark..) {
            match is_whole {
                true => _ = self.wholes.remove(&place),
                false => _ = self.fields.remove(&place),
            }
        }
    }
}

impl Lowerer<'_> {
    /// The value at `place`, whose ancestors are known to have the heads on the way to it.
    pub(super) fn fetch<'tree>(
        &mut self,
        fetched: &mut Fetched<'_, 'tree>,
        place: PlaceId<'tree>,
    ) -> Atom {
        self.fetch_payload(fetched, place);
        if let Some(&atom) = fetched.wholes.get(&place) {
            return atom;
        }
        let atom = match (fetched.fields.get(&place), fetched.places[place].step) {
            (Some(fields), _) => self.bind(record(fields.clone())),
            (None, Step::Field(parent, field)) => {
                self.fetch_payload(fetched, parent);
                match fetched.fields.get(&parent) {
                    Some(fields) => fields[field as usize],
                    None => {
                        let record = self.fetch(fetched, parent);
                        self.bind(Term::Select { record, field })
                    }
                }
            }
            (None, Step::Contents(parent)) => {
                let (cell, contents) = self.fetch_container(fetched, parent);
                self.perform(Primitive::RefGet, &[contents], &[cell])
            }
            (None, Step::Element(parent, index)) => {
                let (vector, element) = self.fetch_container(fetched, parent);
                let index = self.builder.program.constants.int(index.into());
                self.perform(Primitive::VectorGetUnchecked, &[element], &[vector, index])
            }
            (None, Step::Root(_) | Step::Payload(..)) => unreachable!("it has been fetched"),
        };
        fetched.insert(place, Subject::Whole(atom));
        atom
    }

    /// The ref or vector at `place`, and the type of what it holds.
    pub(super) fn fetch_container<'tree>(
        &mut self,
        fetched: &mut Fetched<'_, 'tree>,
        place: PlaceId<'tree>,
    ) -> (Atom, TypeId) {
        let container = self.fetch(fetched, place);
        let ty = self.builder.type_of(container);
        (container, self.ir_types().parts(ty)[0])
    }

    /// The pattern of the arm for a constructor or an exception, and variables for its fields.
    pub(super) fn arm_head(&mut self, scrutinee: Atom, head: Head<'_>) -> (ir::Pattern, Variables) {
        let (pattern, fields) = match head {
            Head::Constructor(constructor) => {
                let ty = self.builder.type_of(scrutinee);
                let fields = self.ir_types().constructor_fields(ty, constructor.index);
                (ir::Pattern::Constructor(constructor.index), self.ir_types().to_vec(fields))
            }
            Head::Exception(exception) => {
                let tag = self.tag(exception);
                let ty = self.builder.type_of(tag);
                (ir::Pattern::Exception(tag), self.ir_types().parts(ty))
            }
            Head::Literal(literal) => {
                let ty = self.builder.type_of(scrutinee);
                (int_pattern(self.literal(literal, ty)), TypeVec::new())
            }
            Head::Character(code) => {
                return self.arm_head(scrutinee, Head::Literal(&Literal::Char(code)));
            }
            Head::Length(length) => {
                (int_pattern(self.builder.program.constants.int(length.into())), TypeVec::new())
            }
        };
        (
            pattern,
            fields.into_iter().map(|ty| self.builder.variable(self.names.value, ty)).collect(),
        )
    }

    /// Records that `fields` hold the argument of `head` at `place`.
    pub(super) fn note_payload<'tree>(
        &self,
        fetched: &mut Fetched<'_, 'tree>,
        place: PlaceId<'tree>,
        head: Head<'tree>,
        fields: &[ir::Variable],
    ) {
        let Some(payload) = fetched.places.find(Step::Payload(place, head)) else { return };
        let subject = match head {
            Head::Constructor(constructor) if self.types.constructor(constructor).is_spread => {
                Subject::Fields(fields.iter().map(|&field| field.into()).collect())
            }
            _ => Subject::Whole(fields[0].into()),
        };
        fetched.insert(payload, subject);
    }

    /// If `place` is the argument of a constructor that no switch in scope has found, takes the
    /// constructor on trust. That is for the variables of a polymorphic `val`, which is tested first.
    fn fetch_payload<'tree>(&mut self, fetched: &mut Fetched<'_, 'tree>, place: PlaceId<'tree>) {
        let Step::Payload(parent, head) = fetched.places[place].step else { return };
        if fetched.wholes.contains_key(&place) || fetched.fields.contains_key(&place) {
            return;
        }
        let scrutinee = self.fetch(fetched, parent);
        let (pattern, fields) = self.arm_head(scrutinee, head);
        let results = self.arm_head(scrutinee, head).1;
        let body = self.body(|_| Term::values(&fields));
        let default = Some(self.body(|_| Term::Unreachable));
        let arms = vec![Arm { pattern, fields, body }];
        self.builder.push(results.clone(), Term::Switch { scrutinee, arms, default });
        self.note_payload(fetched, parent, head, &results);
    }
}

pub(super) fn int_pattern(constant: Atom) -> ir::Pattern {
    ir::Pattern::Int(constant.constant().expect("an integer is a constant"))
}
