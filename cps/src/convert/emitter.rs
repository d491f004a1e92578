//! Writes the code of one function, a statement at a time.

use std::mem::{replace, take};

use flint_ir::{Primitive, Span};
use hashbrown::HashMap;
use smallvec::smallvec;

use super::Context;
use crate::{
    Arithmetic, Call, Comparison, ContinuationId, Function, Operation, Representation, Statement,
    Test, Transfer, Value, Values, Variables,
};

pub(super) struct Emitter {
    pub function: Function,
    /// The site of what is being written.
    pub site: Span,
    /// Whether a raise that is a jump leaves a mark.
    marks_raises: bool,
    current: ContinuationId,
    /// The bare exit that raises each built-in exception.
    exits: HashMap<Value, ContinuationId>,
    /// Where the body will be moved, if the function calls itself in its tail.
    header: Option<ContinuationId>,
}

impl Emitter {
    pub fn new(function: Function, marks_raises: bool) -> Self {
        Self {
            function,
            site: Span::NONE,
            marks_raises,
            current: Function::ENTRY,
            exits: HashMap::new(),
            header: None,
        }
    }

    pub fn finish(&mut self) -> Function {
        let empty = Function::new(self.function.name, self.function.span);
        let mut function = replace(&mut self.function, empty);
        if let Some(target) = self.header {
            function[target] = take(&mut function[Function::ENTRY]);
            let mut parameters = function[target].parameters.clone();
            parameters.iter_mut().for_each(|parameter| *parameter = function.copy(*parameter));
            let arguments = parameters.iter().map(|&parameter| parameter.into()).collect();
            function[Function::ENTRY].parameters = parameters;
            function[Function::ENTRY].transfer = Transfer::Jump { target, arguments };
        }
        function
    }

    /// A new continuation with no parameters.
    pub fn label(&mut self) -> ContinuationId {
        self.function.continuation(&[])
    }

    /// A new continuation with no parameters, which seldom runs.
    pub fn cold_label(&mut self) -> ContinuationId {
        let label = self.label();
        self.function[label].cold = true;
        label
    }

    /// A new continuation, and the values that it receives.
    pub fn join(
        &mut self,
        representations: impl IntoIterator<Item = Representation>,
    ) -> (ContinuationId, Values) {
        let declare = |representation| self.function.temporary(representation);
        let parameters: Variables = representations.into_iter().map(declare).collect();
        let values = parameters.iter().map(|&parameter| parameter.into()).collect();
        (self.function.continuation(&parameters), values)
    }

    /// A new continuation that only makes this transfer.
    pub fn stub(&mut self, transfer: Transfer) -> ContinuationId {
        let label = self.label();
        (self.function[label].transfer, self.function[label].span) = (transfer, self.site);
        label
    }

    pub fn current(&self) -> ContinuationId {
        self.current
    }

    /// Makes `label` the continuation that statements are added to.
    pub fn resume(&mut self, label: ContinuationId) {
        self.current = label;
    }

    /// Has what follows written to a continuation that nothing reaches.
    pub fn resume_nowhere(&mut self) {
        self.current = self.label();
    }

    pub fn end(&mut self, transfer: Transfer) {
        let continuation = &mut self.function[self.current];
        (continuation.transfer, continuation.span) = (transfer, self.site);
    }

    pub fn emit(&mut self, operation: Operation, representation: Representation) -> Value {
        let result = self.function.temporary(representation);
        self.function[self.current]
            .statements
            .push(Statement::bind(result, operation).at(self.site));
        result.into()
    }

    pub fn effect(&mut self, operation: Operation) {
        self.function[self.current].statements.push(Statement::effect(operation).at(self.site));
    }

    /// Applies a primitive whose result is held as its first operand is.
    pub fn apply(&mut self, primitive: Primitive, operands: &[Value]) -> Value {
        let representation = self.function.representation(operands[0]);
        self.emit(Operation::primitive(primitive, operands), representation)
    }

    pub fn jump(&mut self, target: ContinuationId, value: Value) {
        self.end(Transfer::Jump { target, arguments: smallvec![value] });
    }

    /// Carries on if the test holds, and leaves for `otherwise` if not.
    pub fn require(&mut self, test: Test, otherwise: ContinuationId) {
        let then = self.label();
        self.end(Transfer::Branch { test, then, otherwise });
        self.resume(then);
    }

    /// Leaves for `then` if the two are equal, and carries on if not.
    pub fn leave_if_equal(&mut self, left: Value, right: Value, then: ContinuationId) {
        let (test, otherwise) = (Test::Compare(Comparison::Equal, left, right), self.label());
        self.end(Transfer::Branch { test, then, otherwise });
        self.resume(otherwise);
    }

    /// Carries on with the result, or leaves for `overflow`.
    pub fn checked(
        &mut self,
        arithmetic: Arithmetic,
        left: Value,
        right: Value,
        overflow: ContinuationId,
    ) -> Value {
        let (next, result) = self.join([self.function.representation(left)]);
        self.end(Transfer::Checked { arithmetic, left, right, next, overflow });
        self.resume(next);
        result[0]
    }

    pub fn raise(&mut self, exception: Value, handler: Option<ContinuationId>) {
        let Some(target) = handler else { return self.end(Transfer::Raise(exception)) };
        let mark = self.marks_raises.then(|| Statement::mark(self.site));
        self.function[self.current].statements.extend(mark);
        self.jump(target, exception);
    }

    pub fn reraise(&mut self, exception: Value, handler: Option<ContinuationId>) {
        match handler {
            Some(target) => self.jump(target, exception),
            None => self.end(Transfer::Reraise(exception)),
        }
    }

    /// A target for one edge on which a check has failed.
    pub fn failure(&mut self, exception: Value, handler: Option<ContinuationId>) -> ContinuationId {
        if let (None, Some(&exit)) = (handler, self.exits.get(&exception)) {
            return exit;
        }
        let label = self.cold_label();
        let check = replace(&mut self.current, label);
        self.raise(exception, handler);
        self.resume(check);
        if handler.is_none() {
            // Many checks share this, so the site of a failure is that of the check.
            self.function[label].span = Span::NONE;
            self.exits.insert(exception, label);
        }
        label
    }

    /// Ends with these results.
    pub fn give(&mut self, results: Values, returns: Option<ContinuationId>) {
        self.end(match returns {
            Some(target) => Transfer::Jump { target, arguments: results },
            // The program's results are discarded.
            None if self.function.top_level => Transfer::Return(Values::new()),
            None => Transfer::Return(results),
        });
    }

    /// Ends with a tail call of the function itself, which is a loop.
    pub fn restart(&mut self, arguments: Values) {
        let target = self.header.unwrap_or_else(|| self.label());
        self.header = Some(target);
        self.end(Transfer::Jump { target, arguments });
    }

    pub fn call(
        &mut self,
        call: Call,
        results: impl Iterator<Item = Representation>,
        context: Context,
    ) {
        let (call, mut results) = (Box::new(call), results.peekable());
        let discards = self.function.top_level && results.peek().is_some();
        if context == Context::default() && !discards {
            return self.end(Transfer::TailCall(call));
        }
        let handler = context.handler.map(|target| {
            let (landing, arguments) = self.join([Representation::Traced]);
            self.function[landing].transfer = Transfer::Jump { target, arguments };
            landing
        });
        let (next, results) = self.join(results);
        self.end(Transfer::Call { call, next, handler });
        self.resume(next);
        self.give(results, context.returns);
    }
}
