//! Where the variables of one function are used, and where they are live.

use crate::graph::Lists;
use crate::{
    ContinuationId, Free, Function, FunctionId, Operation, Predecessors, Table, Value, Variable,
};

/// The operands that name each variable of a function.
pub struct Uses(Lists<Variable, Use>);

/// A place where a variable is an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    /// The continuation.
    pub label: ContinuationId,
    /// The index of the statement in it, or `None` for its transfer.
    pub statement: Option<u32>,
}

impl Uses {
    /// Before closure conversion, what a nested function captures does not count.
    pub fn new(function: &Function) -> Self {
        Self::with_captures(function, |_| &[])
    }

    /// A [`Closure`](Operation::Closure) uses what its function `captures`.
    pub(crate) fn with_captures<'a>(
        function: &Function,
        captures: impl Fn(FunctionId) -> &'a [Free],
    ) -> Self {
        let mut uses = Vec::new();
        for (label, continuation) in function.continuations.iter() {
            let mut note = |value: Value, statement| {
                uses.extend(value.variable().map(|variable| (variable, Use { label, statement })));
            };
            for (statement, index) in continuation.statements.iter().zip(0..) {
                statement.operation.for_each_operand(|value| note(value, Some(index)));
                if let Operation::Closure(nested) = statement.operation {
                    captures(nested).iter().for_each(|it| note(it.variable.into(), Some(index)));
                }
            }
            continuation.transfer.for_each_operand(|value| note(value, None));
        }
        Self(Lists::group(function.variables.len(), &uses))
    }

    /// One for each operand, in the order of the code.
    pub fn of(&self, variable: Variable) -> &[Use] {
        self.0.of(variable)
    }
}

/// The variables that are bound before each continuation, and may be used in it or after it.
pub struct Liveness(Lists<ContinuationId, Variable>);

impl Liveness {
    /// Walks back from each variable's uses to its binding. The cost follows the size of the answer,
    /// which is quadratic for a function that keeps many variables across many continuations.
    pub fn new(function: &Function, predecessors: &Predecessors, uses: &Uses) -> Self {
        Self::among(function, predecessors, uses, |_| true)
    }

    /// The same for the vectors alone, if the function has any.
    pub fn of_vectors(function: &Function, predecessors: &Predecessors) -> Option<Self> {
        let is_vector = |variable: Variable| function.is_vector(variable.into());
        function
            .has_vectors()
            .then(|| Self::among(function, predecessors, &Uses::new(function), is_vector))
    }

    fn among(
        function: &Function,
        predecessors: &Predecessors,
        uses: &Uses,
        is_wanted: impl Fn(Variable) -> bool,
    ) -> Self {
        Self::within(function, predecessors, uses, is_wanted, usize::MAX)
            .expect("there is no limit")
    }

    /// The same for the wanted variables, unless the size of the answer passes a limit.
    pub(crate) fn within(
        function: &Function,
        predecessors: &Predecessors,
        uses: &Uses,
        is_wanted: impl Fn(Variable) -> bool,
        limit: usize,
    ) -> Option<Self> {
        let mut homes = Table::new(&function.variables, Function::ENTRY);
        for (label, continuation) in function.continuations.iter() {
            continuation.bound().for_each(|variable| homes[variable] = label);
        }
        let mut last_live = Table::new(&function.continuations, None);
        let (mut live, mut pending) = (Vec::new(), Vec::new());
        for (variable, &home) in homes.iter().filter(|&(variable, _)| is_wanted(variable)) {
            pending.extend(uses.of(variable).iter().map(|place| place.label));
            while let Some(label) = pending.pop() {
                if label != home && last_live[label].replace(variable) != Some(variable) {
                    live.push((label, variable));
                    pending.extend(predecessors.of(label));
                }
            }
            if live.len() > limit {
                return None;
            }
        }
        Some(Self(Lists::group(function.continuations.len(), &live)))
    }

    /// In increasing order. A continuation's own parameters are not among them.
    pub fn on_entry(&self, label: ContinuationId) -> &[Variable] {
        self.0.of(label)
    }

    /// Whether a variable is among those [`on_entry`](Self::on_entry).
    pub fn is_live(&self, variable: Variable, label: ContinuationId) -> bool {
        self.on_entry(label).binary_search(&variable).is_ok()
    }
}
