//! The functions that must return in the same way.
//!
//! A tail call hands its caller's return continuation on, so a pass that changes what a function
//! returns must change all that tail calls connect it with: its *family*.

use rayon::prelude::*;

use crate::{Callee, Contents, Function, FunctionId, Program, Transfer, id, position};

/// A family is named by its first function.
pub(super) struct Families {
    names: Vec<FunctionId>,
    /// For each family, whether every caller of it and every function in it is known.
    is_closed: Vec<bool>,
}

impl Families {
    pub fn new(program: &Program) -> Self {
        let functions: Vec<_> = program.functions.values().collect();
        let links: Vec<_> = functions.into_par_iter().map(Links::new).collect();
        let mut names: Vec<FunctionId> = (0..links.len()).map(id).collect();
        for (caller, links) in links.iter().enumerate() {
            for &callee in &links.tail_callees {
                let [one, other] = [id(caller), callee].map(|it| root(&mut names, it));
                names[position(one.max(other))] = one.min(other);
            }
        }
        // A function's parent in the forest comes before it, and so is done.
        (0..names.len()).for_each(|function| names[function] = names[position(names[function])]);

        let mut is_closed = vec![true; names.len()];
        let mut open =
            |function: FunctionId| is_closed[position(names[position(function)])] = false;
        for ((id, function), links) in program.functions.iter().zip(&links) {
            links.stored.iter().copied().for_each(&mut open);
            if links.has_unknown_tail || function.top_level || id == program.main {
                open(id);
            }
        }
        for object in program.statics.values() {
            if let Contents::Record(record) = &object.contents {
                record.fields.iter().filter_map(|field| field.value.code()).for_each(&mut open);
            }
        }
        Self { names, is_closed }
    }

    pub fn of(&self, function: FunctionId) -> FunctionId {
        self.names[position(function)]
    }

    /// The family that a callee is in, if its way of returning may be changed.
    pub fn changeable(&self, callee: Callee) -> Option<FunctionId> {
        let Callee::Known(function) = callee else { return None };
        Some(self.of(function)).filter(|&family| self.is_closed[position(family)])
    }
}

fn root(parents: &mut [FunctionId], mut function: FunctionId) -> FunctionId {
    while parents[position(function)] != function {
        let parent = parents[position(function)];
        parents[position(function)] = parents[position(parent)];
        function = parent;
    }
    function
}

#[derive(Default)]
struct Links {
    tail_callees: Vec<FunctionId>,
    has_unknown_tail: bool,
    /// The functions whose code it puts into closures.
    stored: Vec<FunctionId>,
}

impl Links {
    fn new(function: &Function) -> Self {
        let mut links = Self::default();
        for continuation in function.continuations.values() {
            continuation.for_each_operand(|value| links.stored.extend(value.code()));
            if let Transfer::TailCall(call) = &continuation.transfer {
                match call.callee {
                    Callee::Known(callee) => links.tail_callees.push(callee),
                    Callee::Unknown => links.has_unknown_tail = true,
                }
            }
        }
        links
    }
}
