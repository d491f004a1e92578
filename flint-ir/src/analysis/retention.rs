//! How much memory an operand keeps alive. A pass asks before it puts off the operand's last use.

use std::cell::OnceCell;

use crate::{Atom, BoundedTypes, Definitions, Program, Type, TypeId};

/// The most terms that are read to find what a closure holds.
const LARGEST_CLOSURE: usize = 200;

/// Tells the values that are space safe to keep for longer than the program does.
pub struct Retention<'a> {
    program: &'a Program,
    definitions: &'a Definitions,
    bounded: OnceCell<BoundedTypes>,
}

impl<'a> Retention<'a> {
    /// Reads nothing until it is asked.
    pub fn new(program: &'a Program, definitions: &'a Definitions) -> Self {
        Self { program, definitions, bounded: OnceCell::new() }
    }

    /// Whether a value is known to keep only a bounded amount of memory alive: by its type, or as a
    /// function that uses only such values.
    pub fn holds_little(&self, value: Atom) -> bool {
        value.variable().is_none() || self.search(value, &mut { LARGEST_CLOSURE })
    }

    /// Whether each element of a list, a vector or an array has a [bounded](BoundedTypes) type.
    pub fn has_bounded_elements(&self, sequence: Atom) -> bool {
        let types = &self.program.types;
        match types[self.program.declared_type(sequence)] {
            Type::Vector(element) | Type::Array(element) => self.is_bounded(element),
            Type::Data(_, arguments) => types[arguments].iter().all(|&it| self.is_bounded(it)),
            _ => false,
        }
    }

    fn is_bounded(&self, ty: TypeId) -> bool {
        let types = &self.program.types;
        self.bounded.get_or_init(|| BoundedTypes::new(types)).contains(types, ty)
    }

    fn search(&self, value: Atom, fuel: &mut usize) -> bool {
        let (program, definitions) = (self.program, self.definitions);
        if self.is_bounded(program.declared_type(value)) {
            return true;
        }
        let known = definitions.function(program, value);
        // What the library defines at its top level can reach only the library's own state.
        if let Some(own) = known.map(|(own, _)| own).or(value.variable())
            && program.library_name(own).is_some()
            && definitions.place(own).is_some_and(|place| place.body == program.main)
        {
            return true;
        }
        let Some((own, function)) = known else { return false };
        let (body, mut free) = (program[function].body, Vec::new());
        let mut bodies = vec![body];
        while let Some(inner) = bodies.pop() {
            let Some(left) = fuel.checked_sub(program[inner].bindings.len() + 1) else {
                return false;
            };
            *fuel = left;
            for term in program[inner].terms() {
                term.for_each_operand(|atom| free.extend(atom.variable()));
                program.for_each_body(term, |_, nested| bodies.push(nested));
            }
        }
        free.into_iter().all(|variable| {
            variable == own
                || definitions.is_bound_within(variable, body)
                || self.search(variable.into(), fuel)
        })
    }
}
