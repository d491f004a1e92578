//! What contraction knows about each variable: how often it is used, and what it holds.

use std::num::NonZeroU32;

use flint_ir::{Atom, Atoms, Census, Operation, Term, TypeList, Variable, VariableMap, Variables};

/// What a variable holds.
#[derive(Clone, Debug)]
pub(super) enum Fact {
    /// A record that is built from these fields.
    Record(Atoms),
    /// A value that is built by this constructor from these fields.
    Constructed(u32, Atoms),
    /// A package that hides these types, as they are written where it is bound, and has these contents.
    Packed(TypeList, Atoms),
    /// The result of a pure operation in this stretch.
    Computed(Operation, Stretch),
    /// A field of a record.
    Field(Atom, u32),
    /// Within an arm: a value that matched this constructor, giving these fields.
    Matched(u32, Atoms),
    /// A tag that no other binding makes.
    NewTag,
}

/// A run of code within one function and one binder that has no call in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Stretch(u32);

impl Stretch {
    /// Moves on to the next.
    pub(super) fn end(&mut self) {
        self.0 += 1;
    }
}

pub(super) struct Knowledge {
    /// The counts when the run began.
    pub(super) census: Census,
    entries: VariableMap<Entry>,
    facts: Vec<Fact>,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    /// Uses gained since the census, less those lost.
    change: i32,
    /// A position in `facts`, from one.
    fact: Option<NonZeroU32>,
    /// The variable is dead, and its term has already let go of its operands.
    released: bool,
}

impl Knowledge {
    pub(super) fn new(census: Census) -> Self {
        Self { census, entries: VariableMap::default(), facts: Vec::new() }
    }

    #[inline]
    pub(super) fn uses(&self, variable: Variable) -> u32 {
        let uses = self.census.uses(variable).checked_add_signed(self.entries[variable].change);
        uses.expect("no use is released twice")
    }

    pub(super) fn acquire(&mut self, atom: Atom) {
        if let Atom::Variable(variable) = atom {
            self.entries[variable].change += 1;
        }
    }

    /// Forgets one use. A record that loses its last use lets go of its fields at once, and not
    /// only on the way back: a function among them may be down to one use, which is still to come.
    #[inline]
    pub(super) fn release(&mut self, atom: Atom) {
        let Atom::Variable(variable) = atom else { return };
        self.entries[variable].change -= 1;
        if self.uses(variable) == 0 {
            self.release_operands(variable);
        }
    }

    fn release_operands(&mut self, dead: Variable) {
        let mut waiting = Variables::from_slice(&[dead]);
        while let Some(dead) = waiting.pop() {
            let Some(
                Fact::Record(operands)
                | Fact::Constructed(_, operands)
                | Fact::Packed(_, operands)
                | Fact::Computed(Operation { operands, .. }, _),
            ) = self.fact(dead.into())
            else {
                continue;
            };
            for operand in Atoms::from_slice(operands).iter().filter_map(|it| it.variable()) {
                self.entries[operand].change -= 1;
                waiting.extend((self.uses(operand) == 0).then_some(operand));
            }
            self.entries[dead].released = true;
        }
    }

    pub(super) fn is_released(&self, variable: Variable) -> bool {
        self.entries[variable].released
    }

    /// Moves all the uses of `variable` to `atom`.
    pub(super) fn transfer(&mut self, variable: Variable, atom: Atom) {
        let uses = self.uses(variable) as i32;
        self.entries[variable].change -= uses;
        if let Atom::Variable(heir) = atom {
            self.entries[heir].change += uses;
        }
    }

    #[inline]
    pub(super) fn fact(&self, atom: Atom) -> Option<&Fact> {
        let position = self.entries[atom.variable()?].fact?;
        Some(&self.facts[position.get() as usize - 1])
    }

    /// Notes what binding `variable` to `term`, in `stretch`, says about it.
    pub(super) fn learn(&mut self, variable: Variable, term: &Term, stretch: Stretch) {
        let fact = match term {
            Term::Record(fields) => Fact::Record(Atoms::from_slice(fields)),
            Term::Construct { constructor, fields, .. } => {
                Fact::Constructed(*constructor, Atoms::from_slice(fields))
            }
            Term::Pack { witnesses, contents, .. } => {
                Fact::Packed(*witnesses, Atoms::from_slice(&[*contents]))
            }
            Term::Select { record, field } => Fact::Field(*record, *field),
            Term::Primitive(operation) if operation.primitive.makes_tag() => Fact::NewTag,
            Term::Primitive(operation) if operation.primitive.effects().is_empty() => {
                Fact::Computed(operation.clone(), stretch)
            }
            _ => return,
        };
        self.assume(variable, fact);
    }

    pub(super) fn assume(&mut self, variable: Variable, fact: Fact) {
        self.facts.push(fact);
        self.entries[variable].fact = NonZeroU32::new(self.facts.len() as u32);
    }

    pub(super) fn forget(&mut self, variable: Variable) {
        self.entries[variable].fact = None;
    }
}
