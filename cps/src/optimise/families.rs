//! The functions that must return in the same way.
//!
//! A tail call hands its caller's return continuation on, so a pass that changes what a function
//! returns must change all that tail calls connect it with: its *family*.

use crate::graph::Partition;
use crate::{CallGraph, Callee, FunctionId, Program, Table};

/// A family is named by its first function.
pub(super) struct Families {
    names: Table<FunctionId, FunctionId>,
    /// For each family, whether every caller of it and every function in it is known.
    is_closed: Table<FunctionId, bool>,
}

impl Families {
    pub fn new(program: &Program, graph: &CallGraph) -> Self {
        let mut partition = Partition::new(program.functions.len());
        let mut open = Vec::new();
        for (caller, function) in program.functions.iter() {
            open.extend((function.top_level || graph.escapes(caller)).then_some(caller));
            for call in graph.calls_in(caller).iter().filter(|call| call.is_tail) {
                match call.callee {
                    Callee::Known(callee) => partition.unite(caller, callee),
                    Callee::Unknown => open.push(caller),
                }
            }
        }
        let mut is_closed = Table::new(&program.functions, true);
        open.into_iter().for_each(|member| is_closed[partition.class(member)] = false);
        Self { names: is_closed.keys().map(|it| partition.class(it)).collect(), is_closed }
    }

    pub fn of(&self, function: FunctionId) -> FunctionId {
        self.names[function]
    }

    /// The family that a callee is in, if its way of returning may be changed.
    pub fn changeable(&self, callee: Callee) -> Option<FunctionId> {
        Some(self.of(callee.known()?)).filter(|&family| self.is_closed[family])
    }
}
