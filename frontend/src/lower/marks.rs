//! Carries attributes from the variables of the source to those of the IR.
//!
//! The built-in ones become properties of a function. For a curried one that is its last stage,
//! which has the code: the others only collect arguments, and should vanish.

use flint_ir::{Atom, Binding, Body, FunctionId, Program, Term, Variable};

use super::Lowerer;
use crate::typed::{Marks, VariableId};

impl Lowerer<'_> {
    pub(super) fn is_marked(&self, source: VariableId) -> bool {
        self.tree.variables[source].marks != Marks::default()
    }

    /// Marks `holder`, and the `function` that it is bound to.
    pub(super) fn mark(
        &mut self,
        source: VariableId,
        holder: Variable,
        function: Option<FunctionId>,
    ) {
        if !self.is_marked(source) {
            return;
        }
        let Marks { inlining, forbids_allocation, attributes } = self.tree.variables[source].marks;
        let program = &mut *self.builder.program;
        program[holder].attributes = attributes;
        let Some(mut function) = function else { return };
        while let Some((stage, next)) = next_stage(program, function) {
            (program[stage].attributes, function) = (attributes, next);
        }
        program[function].inlining = inlining;
        program[function].forbids_allocation = forbids_allocation;
    }

    /// Marks a value that has just been lowered, and gives the atom that stands for it. Only a
    /// temporary can take the marks itself.
    pub(super) fn mark_value(&mut self, source: VariableId, value: Atom) -> Atom {
        if !self.is_marked(source) {
            return value;
        }
        let temporaries = [self.names.value, self.names.function];
        let holder =
            value.variable().filter(|&it| temporaries.contains(&self.builder.program[it].name));
        let holder =
            holder.unwrap_or_else(|| self.builder.bind(self.names.value, Term::value(value)));
        let function = self.latest_function.filter(|&(variable, _)| variable == holder);
        self.mark(source, holder, function.map(|(_, function)| function));
        holder.into()
    }
}

/// The function that this one does nothing but return.
fn next_stage(program: &Program, function: FunctionId) -> Option<(Variable, FunctionId)> {
    let Body { bindings, tail: Term::Return(results) } = &program[program[function].body] else {
        return None;
    };
    let (Binding { variables, term: Term::Functions(group) }, before) = bindings.split_last()?
    else {
        return None;
    };
    let only_selects = before.iter().all(|it| matches!(it.term, Term::Select { .. }));
    (only_selects && results[..] == [variables[0].into()]).then(|| (variables[0], group[0]))
}
