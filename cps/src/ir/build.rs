//! Adds code to the continuations of a function.

use flint_ir::Primitive;

use super::{
    ContinuationId, Function, Operation, Representation, Statement, Test, Transfer, Value, Values,
    Variable,
};

impl Function {
    pub(crate) fn jump(&mut self, from: ContinuationId, target: ContinuationId, arguments: Values) {
        self[from].transfer = Transfer::Jump { target, arguments };
    }

    pub(crate) fn parameter(&mut self, label: ContinuationId, held: Representation) -> Variable {
        let parameter = self.temporary(held);
        self[label].parameters.push(parameter);
        parameter
    }

    /// Ends a continuation with a test. Returns those that run if it holds, and if not.
    pub(crate) fn branch(&mut self, label: ContinuationId, test: Test) -> [ContinuationId; 2] {
        let [then, otherwise] = [(); 2].map(|()| self.continuation(&[]));
        self[label].transfer = Transfer::Branch { test, then, otherwise };
        [then, otherwise]
    }

    /// Adds a statement at the end of a continuation.
    pub(crate) fn bind(
        &mut self,
        label: ContinuationId,
        held: Representation,
        operation: Operation,
    ) -> Value {
        let result = self.temporary(held);
        self[label].statements.push(Statement::bind(result, operation));
        result.into()
    }

    /// The same, for a primitive whose result is held as its first operand is.
    pub(crate) fn apply(
        &mut self,
        label: ContinuationId,
        primitive: Primitive,
        operands: &[Value],
    ) -> Value {
        self.bind(
            label,
            self.representation(operands[0]),
            Operation::primitive(primitive, operands),
        )
    }
}
