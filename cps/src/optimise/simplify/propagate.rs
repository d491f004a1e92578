//! The forward step: parameters that always get one value, and whatever folds.

use super::Leave;
use crate::optimise::Surroundings;
use crate::optimise::fold::{Definitions, Folder};
use crate::optimise::substitution::Substitution;
use crate::{ContinuationId, Function, Predecessors, Table, Transfer, Value};

/// A sweep settles one level of nested loops, so this is the depth that one round sees through.
const SWEEPS: usize = 8;

/// Replaces the uses of variables, and leaves their bindings dead. Returns whether an edge was cut.
pub(super) fn propagate(
    function: &mut Function,
    surroundings: Surroundings<'_>,
    permits: Leave<'_>,
) -> bool {
    let mut propagation = Propagation {
        predecessors: Predecessors::new(function),
        definitions: Definitions::new(function),
        substitution: Substitution::new(function),
        reached: Table::new(&function.continuations, true),
        function,
        surroundings,
        permits,
    };
    propagation.loop_parameters();
    propagation.walk()
}

struct Propagation<'a> {
    function: &'a mut Function,
    surroundings: Surroundings<'a>,
    permits: Leave<'a>,
    predecessors: Predecessors,
    definitions: Definitions,
    substitution: Substitution,
    /// False only for a continuation that the walk has passed, and found no way into.
    reached: Table<ContinuationId, bool>,
}

impl Propagation<'_> {
    /// A value that goes round a loop unchanged may pass several joins on the way, which come after
    /// the loop's header. So these are found before the walk.
    fn loop_parameters(&mut self) {
        let has_loop = self.function.labels().any(|label| self.predecessors.is_loop_header(label));
        for _ in 0..if has_loop { SWEEPS } else { 0 } {
            let labels = self.function.labels().chain(self.function.labels().rev());
            if !labels.fold(false, |found, label| self.parameters(label) | found) {
                break;
            }
        }
    }

    /// Replaces each parameter that only ever receives itself or one other value.
    fn parameters(&mut self, label: ContinuationId) -> bool {
        let (function, mut found) = (&*self.function, false);
        'parameters: for (index, &parameter) in function[label].parameters.iter().enumerate() {
            if self.substitution.replaces(parameter) {
                continue;
            }
            let mut only = None;
            for source in self.predecessors.of(label).filter(|&from| self.reached[from]) {
                let Transfer::Jump { target, arguments } = &function[source].transfer else {
                    return false;
                };
                if *target != label {
                    continue;
                }
                let argument = self.substitution.resolve(arguments[index]);
                if argument != Value::from(parameter) && *only.get_or_insert(argument) != argument {
                    continue 'parameters;
                }
            }
            if let Some(value) = only
                && (self.permits)("parameters replaced", function[parameter].span)
            {
                self.substitution.insert(parameter, value);
                found = true;
            }
        }
        found
    }

    fn walk(&mut self) -> bool {
        let mut entered = Table::new(&self.function.continuations, false);
        let mut is_cut = false;
        for label in self.function.labels() {
            // A loop with several entries may be entered only from a later continuation.
            let may_run = label == Function::ENTRY || self.predecessors.is_loop_header(label);
            if !(entered[label] || may_run) {
                self.reached[label] = false;
                continue;
            }
            self.parameters(label);
            (0..self.function[label].statements.len()).for_each(|at| self.statement(label, at));
            let transfer = &mut self.function[label].transfer;
            transfer.for_each_operand_mut(|value| self.substitution.apply(value));
            if let Some(folded) = self.folder().transfer(&self.function[label].transfer)
                && (self.permits)("tests folded", self.function[label].span)
            {
                self.function[label].transfer = folded;
                is_cut = true;
            }
            let transfer = &self.function[label].transfer;
            transfer.for_each_successor(|target| entered[target] = true);
        }
        is_cut
    }

    fn statement(&mut self, label: ContinuationId, index: usize) {
        let statement = &mut self.function[label].statements[index];
        statement.operation.for_each_operand_mut(|value| self.substitution.apply(value));
        let Some(result) = statement.result else { return };
        let site = statement.span;
        let held = self.function[result].representation;
        let operation = &self.function[label].statements[index].operation;
        if let Some(operation) = self.folder().operation(operation, held)
            && (self.permits)("operations rewritten", site)
        {
            self.function[label].statements[index].operation = operation;
        }
        let operation = &self.function[label].statements[index].operation;
        if let Some(value) = self.folder().value(operation, held)
            && (self.permits)("operations folded", site)
        {
            self.substitution.insert(result, value);
        }
    }

    fn folder(&self) -> Folder<'_> {
        let Self { function, definitions, surroundings, .. } = self;
        Folder { function, definitions, surroundings: *surroundings }
    }
}
