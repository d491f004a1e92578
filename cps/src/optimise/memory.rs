//! Which stores can change what a load reads.
//!
//! Memory falls into a few *classes* that cannot overlap: refs and the elements of sequences, each
//! by what they hold, static refs by their address, and the later fields of objects by their offset. A class has a *version* at each point of a
//! function, which changes wherever the class may. Two loads of one address at one version read the
//! same value.

use flint_ir::Effects;

use crate::{
    Address, Continuation, ContinuationId, Dominators, Function, Loops, Operation, Predecessors,
    Representation, Table, Value, position,
};

/// A number below [`CLASSES`].
pub(super) type Class = usize;
/// A bit for each class.
pub(super) type Classes = u32;

const CLASSES: usize = 23;
/// Three classes each: for traced words, integers and reals.
const REFS: Class = 0;
const ELEMENTS: Class = 3;
/// Bytes can be read as numbers of any kind, and a C address can point into them.
const BYTES: Class = 6;
/// No memory, but a class that changes at every call.
pub(super) const CALLS: Class = 7;
/// Fields at any offset but zero share seven classes, which parts a run of words or of half words.
const FIELDS: Class = 8;
/// Static refs share the remaining classes.
const STATICS: Class = 15;

const EVERYTHING: Classes = Classes::MAX;
const EVERY_STATIC: Classes = EVERYTHING << STATICS;

/// The class of the place at which a value of this representation is loaded or stored.
pub(super) fn class(function: &Function, address: Address, held: Representation) -> Class {
    match address {
        _ if function.representation(address.base) != Representation::Traced => BYTES,
        Address { index: Some(_), scale: 1, .. } => BYTES,
        Address { index: Some(_), .. } => ELEMENTS + kind(held),
        Address { offset, .. } if offset != 0 => {
            FIELDS + offset.unsigned_abs() as usize / 4 % (STATICS - FIELDS)
        }
        Address { base: Value::Static { object, .. }, .. } => {
            STATICS + position(object) % (CLASSES - STATICS)
        }
        _ => REFS + kind(held),
    }
}

fn kind(held: Representation) -> usize {
    match held {
        Representation::Traced => 0,
        Representation::Int(_) => 1,
        Representation::Real(_) => 2,
        Representation::Vector(shape) => kind(shape.lane.scalar()),
    }
}

/// The classes that an operation may change.
pub(super) fn changed_by(function: &Function, operation: &Operation) -> Classes {
    let &Operation::Store { address, value, .. } = operation else {
        return if operation.effects().contains(Effects::WRITES) { EVERYTHING } else { 0 };
    };
    let held = function.representation(value);
    overlapping(class(function, address, held), held)
}

/// The classes that a store into this one may change.
pub(super) fn overlapping(class: Class, held: Representation) -> Classes {
    // A ref that is reached through a variable may be a static one.
    match class {
        class @ REFS..ELEMENTS => 1 << class | EVERY_STATIC,
        class @ STATICS.. => 1 << class | 1 << (REFS + kind(held)),
        class => 1 << class,
    }
}

/// The classes that a continuation may change, the call at its end included.
pub(super) fn changed_in(function: &Function, continuation: &Continuation) -> Classes {
    let by_call = if continuation.transfer.call().is_some() { EVERYTHING } else { 0 };
    let statements = continuation.statements.iter();
    statements.fold(by_call, |changed, it| changed | changed_by(function, &it.operation))
}

/// Follows the versions along a walk that takes each continuation after its forward predecessors.
pub(super) struct Versions<'a> {
    predecessors: &'a Predecessors,
    dominators: &'a Dominators,
    /// For each loop's header, what the loop may change.
    changed_in_loop: Table<ContinuationId, Classes>,
    at_exit: Table<ContinuationId, [u32; CLASSES]>,
    current: [u32; CLASSES],
    latest: u32,
}

impl<'a> Versions<'a> {
    pub fn new(
        function: &Function,
        predecessors: &'a Predecessors,
        dominators: &'a Dominators,
    ) -> Self {
        let mut changed_in_loop = Table::new(&function.continuations, 0);
        if function.labels().any(|label| predecessors.is_loop_header(label)) {
            let loops = Loops::new(predecessors, dominators);
            for label in function.labels().rev() {
                let Some(header) = loops.innermost(label) else { continue };
                changed_in_loop[header] |= changed_in(function, &function[label]);
                if let Some(outer) = loops.outer(header).filter(|_| label == header) {
                    changed_in_loop[outer] |= changed_in_loop[header];
                }
            }
        }
        let (at_exit, current) = (Table::new(&function.continuations, [0; CLASSES]), [0; CLASSES]);
        Self { predecessors, dominators, changed_in_loop, at_exit, current, latest: 0 }
    }

    pub fn enter(&mut self, label: ContinuationId) {
        let mut changed = self.changed_in_loop[label];
        let mut sources = self.predecessors.of(label);
        let Some(first) = sources.next() else { return };
        self.current = self.at_exit[first];
        for source in sources {
            if source < label {
                let versions = self.current.iter().zip(self.at_exit[source]);
                for (class, (&one, other)) in versions.enumerate() {
                    changed |= Classes::from(one != other) << class;
                }
            } else if !self.dominators.dominates(label, source) {
                // This closes a loop with several entries, whose extent we do not know.
                changed = EVERYTHING;
            }
        }
        self.change(changed);
    }

    pub fn change(&mut self, classes: Classes) {
        if classes != 0 {
            self.latest += 1;
            for class in (0..CLASSES).filter(|class| classes >> class & 1 == 1) {
                self.current[class] = self.latest;
            }
        }
    }

    pub fn leave(&mut self, label: ContinuationId, is_call: bool) {
        self.change(if is_call { EVERYTHING } else { 0 });
        self.at_exit[label] = self.current;
    }

    pub fn of(&self, class: Class) -> u32 {
        self.current[class]
    }
}
