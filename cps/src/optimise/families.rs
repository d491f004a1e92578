//! The functions that must return in the same way.
//!
//! A tail call hands its caller's return continuation on, so a pass that changes what a function
//! returns must change all that tail calls connect it with: its *family*.

use super::survey;
use crate::graph::Partition;
use crate::{Callee, Contents, Function, FunctionId, Program, Transfer, id, position};

/// A family is named by its first function.
pub(super) struct Families {
    names: Vec<FunctionId>,
    /// For each family, whether every caller of it and every function in it is known.
    is_closed: Vec<bool>,
}

impl Families {
    pub fn new(program: &Program) -> Self {
        let tail_callees = survey(program, |_, function, _| tail_callees(function));
        let mut is_open = escaping(program);
        let mut partition = Partition::new(is_open.len());
        for (caller, callees) in tail_callees.into_iter().enumerate() {
            is_open[caller] |= program[id::<Function>(caller)].top_level;
            for callee in callees {
                match callee {
                    Callee::Known(callee) => partition.unite(caller, position(callee)),
                    Callee::Unknown => is_open[caller] = true,
                }
            }
        }
        let names: Vec<_> = (0..is_open.len()).map(|it| id(partition.class(it))).collect();
        let mut is_closed = vec![true; names.len()];
        names
            .iter()
            .zip(is_open)
            .for_each(|(&name, is_open)| is_closed[position(name)] &= !is_open);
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

fn tail_callees(function: &Function) -> Vec<Callee> {
    let callees = function.continuations.values().filter_map(|it| match &it.transfer {
        Transfer::TailCall(call) => Some(call.callee),
        _ => None,
    });
    callees.collect()
}

/// For each function, whether it may have callers that do not name it: it is in a closure, or is
/// where the program starts.
pub(super) fn escaping(program: &Program) -> Vec<bool> {
    let in_code = survey(program, |_, function, _| {
        let mut stored = Vec::new();
        for continuation in function.continuations.values() {
            continuation.for_each_operand(|value| stored.extend(value.code()));
        }
        stored
    });
    let in_statics = program.statics.values().flat_map(|object| match &object.contents {
        Contents::Record(record) => &record.fields[..],
        _ => &[],
    });
    let in_statics = in_statics.filter_map(|field| field.value.code());
    let mut escapes = vec![false; program.functions.len()];
    for function in in_code.into_iter().flatten().chain(in_statics).chain([program.main]) {
        escapes[position(function)] = true;
    }
    escapes
}
