//! Rewrites one function to use the static data and the slots of a plan.

use std::mem::take;

use flint_abi::pointer_tag_offset;
use hashbrown::HashMap;

use super::{Access, Plan};
use crate::nesting::Nesting;
use crate::{
    Address, Callee, ContinuationId, Field, Function, FunctionId, Operation, Representation,
    Statement, Value, Variable,
};

pub(super) fn apply(plan: &Plan, nesting: &Nesting, owner: FunctionId, function: &mut Function) {
    let (statements, loaded) = Default::default();
    Rewriter { plan, nesting, owner, function, statements, loaded }.run();
}

struct Rewriter<'a> {
    plan: &'a Plan,
    nesting: &'a Nesting,
    owner: FunctionId,
    function: &'a mut Function,
    /// The new statements of the current continuation, and the slots that they have loaded.
    statements: Vec<Statement>,
    loaded: HashMap<Variable, Variable>,
}

impl Rewriter<'_> {
    fn run(mut self) {
        let mut free = take(&mut self.function.free);
        free.retain(|free| self.access(free.local).is_none());
        self.function.free = free;
        self.function.labels().for_each(|label| self.continuation(label));
    }

    fn access(&self, variable: Variable) -> Option<Access> {
        self.plan.accesses.get(&self.nesting.global(self.owner, variable)).copied()
    }

    fn continuation(&mut self, label: ContinuationId) {
        let mut continuation = take(&mut self.function[label]);
        self.loaded.clear();
        let mut unsaved = continuation.parameters.to_vec();
        for mut statement in continuation.statements {
            // Stores wait for the end of a run of closures, which must stay consecutive.
            if !matches!(statement.operation, Operation::Closure(_)) {
                unsaved.drain(..).for_each(|variable| self.save(variable));
            }
            if let Some(Access::Constant(object)) = statement.result.and_then(|it| self.access(it))
            {
                self.initialise(object, &statement.operation);
            } else {
                statement.operation.for_each_operand_mut(|value| self.resolve(value));
                unsaved.extend(statement.result);
                self.statements.push(statement);
            }
        }
        unsaved.into_iter().for_each(|variable| self.save(variable));
        continuation.transfer.for_each_operand_mut(|value| self.resolve(value));
        if let Some(call) = continuation.transfer.call_mut()
            && let Callee::Known(callee) = call.callee
            && !self.plan.reads_closure[callee]
        {
            call.closure.take_if(|closure| closure.is_constant());
        }
        continuation.statements = take(&mut self.statements);
        self.function[label] = continuation;
    }

    /// Stores into a static ref what was not known before the program ran.
    fn initialise(&mut self, object: Value, operation: &Operation) {
        let Operation::Allocate { record, pointer_tag } = operation else { return };
        for &Field { offset, mut value } in &record.fields {
            self.resolve(&mut value);
            if let Value::Variable(variable) = value {
                let offset = offset as i32 - pointer_tag_offset(*pointer_tag);
                self.store(Address::field(object, offset), variable);
            }
        }
    }

    fn save(&mut self, variable: Variable) {
        if let Some(Access::Slot(slot)) = self.access(variable) {
            self.store(Address::field(Value::address_of(slot), 0), variable);
        }
    }

    fn store(&mut self, address: Address, variable: Variable) {
        let barrier = self.function[variable].representation == Representation::Traced;
        let store = Operation::Store { address, value: variable.into(), barrier };
        self.statements.push(Statement::effect(store));
    }

    fn resolve(&mut self, value: &mut Value) {
        let Value::Variable(variable) = *value else { return };
        let slot = match self.access(variable) {
            Some(Access::Constant(constant)) => return *value = constant,
            Some(Access::Slot(slot)) => slot,
            None => return,
        };
        if !self.nesting.is_bound_in(self.nesting.global(self.owner, variable), self.owner) {
            *value = Value::Variable(*self.loaded.entry(variable).or_insert_with(|| {
                let copy = self.function.copy(variable);
                // The load counts as immutable, because the one store comes before every load.
                let load = Operation::select(Value::address_of(slot), 0);
                self.statements.push(Statement::bind(copy, load));
                copy
            }));
        }
    }
}
