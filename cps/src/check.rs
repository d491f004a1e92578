//! The checker: the invariants of [`Function`], and that representations agree.
//!
//! There are no types left, so it cannot tell whether a load suits the object that it reads.

mod nesting;
mod regions;
mod vectors;

use flint_abi::POINTER_TAGS;
use flint_ir::{Diagnostic, OperandType, Primitive, TypeClass};
use rayon::prelude::*;

use crate::text::Printer;
use crate::{
    Address, Call, Callee, Comparison, Contents, ContinuationId, Dominators, Function, FunctionId,
    Key, Operation, Predecessors, Program, Record, RegionOperation, Representation, Routine,
    Statement, StaticId, Table, Test, Transfer, Value, Variable, position,
};

/// Checks that a program is well formed, before or after closure conversion.
///
/// # Errors
///
/// The first fault, with the text of the function that has it as a note.
pub fn check(program: &Program) -> Result<(), Diagnostic> {
    match first_fault(program) {
        None => Ok(()),
        Some(Fault::InStatic(object, fault)) => {
            Err(Diagnostic::error(program[object].span, format!("in static data, {fault}")))
        }
        Some(Fault::InCode(id, Place { label, .. }, fault)) => {
            let message = format!("in `{}` at k{}, {fault}", program[id].name, position(label));
            let lines = Printer::new(program, false).function(id).into_iter().flatten();
            let text: String = lines.map(|(line, _)| line + "\n").collect();
            Err(Diagnostic::error(program[id].span, message).with_note(text))
        }
    }
}

/// A rule that is broken, and where.
pub(crate) enum Fault {
    InStatic(StaticId, &'static str),
    InCode(FunctionId, Place, &'static str),
}

/// A line of a continuation: 0 is its head, then come its statements and its transfer.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub label: ContinuationId,
    pub line: usize,
}

impl Place {
    fn head(label: ContinuationId) -> Self {
        Self { label, line: 0 }
    }
}

pub(crate) fn first_fault(program: &Program) -> Option<Fault> {
    let main = &program[program.main];
    if !(main.parameters().is_empty() && main.results.is_empty() && main.closure.is_none()) {
        let fault = "the main function takes or returns something";
        return Some(Fault::InCode(program.main, Place::head(Function::ENTRY), fault));
    }
    let in_static = program.statics.iter().find_map(|(id, object)| {
        if let Contents::Slot(Representation::Vector(_)) = object.contents {
            return Some(Fault::InStatic(id, "a slot holds a vector"));
        }
        let Contents::Record(record) = &object.contents else { return None };
        let is_constant = record.fields.iter().all(|field| field.value.is_constant());
        let outcome = require(is_constant, "a field is not a constant");
        Some(Fault::InStatic(id, outcome.and_then(|()| check_record(main, record)).err()?))
    });
    let functions: Vec<_> = program.functions.iter().collect();
    let check = |(id, function)| {
        check_function(program, function)
            .err()
            .map(|(place, fault)| Fault::InCode(id, place, fault))
    };
    in_static
        .or_else(|| functions.into_par_iter().find_map_first(check))
        .or_else(|| nesting::check(program).err())
}

type Outcome = Result<(), &'static str>;

fn require(holds: bool, fault: &'static str) -> Outcome {
    if holds { Ok(()) } else { Err(fault) }
}

fn check_function(program: &Program, function: &Function) -> Result<(), (Place, &'static str)> {
    for (label, continuation) in function.continuations.iter() {
        let mut exists = true;
        let transfer = &continuation.transfer;
        transfer
            .for_each_successor(|target| exists &= position(target) < function.continuations.len());
        require(exists, "an edge leads nowhere").map_err(|fault| (Place::head(label), fault))?;
    }
    let predecessors = Predecessors::new(function);
    for label in function.labels() {
        let outcome = match predecessors.of(label).next() {
            first if label == Function::ENTRY => {
                require(first.is_none(), "an edge leads to the entry")
            }
            first => require(
                first.is_some_and(|first| first < label),
                "no earlier continuation leads here",
            ),
        };
        outcome.map_err(|fault| (Place::head(label), fault))?;
    }
    let dominators = Dominators::new(&predecessors);
    let bindings = Table::new(&function.variables, None);
    let place = Place::head(Function::ENTRY);
    let mut checker = Checker { program, function, predecessors, dominators, bindings, place };
    for label in function.labels() {
        checker.place = Place::head(label);
        checker.continuation().map_err(|fault| (checker.place, fault))?;
    }
    regions::check(function)?;
    vectors::check(function, &checker.predecessors)
}

struct Checker<'a> {
    program: &'a Program,
    function: &'a Function,
    predecessors: Predecessors,
    dominators: Dominators,
    bindings: Table<Variable, Option<ContinuationId>>,
    place: Place,
}

impl Checker<'_> {
    fn continuation(&mut self) -> Outcome {
        let (function, continuation) = (self.function, &self.function[self.place.label]);
        if self.place.label == Function::ENTRY {
            function.closure.into_iter().try_for_each(|closure| self.bind(closure))?;
            for free in &function.free {
                self.bind(free.local)?;
                let outer = self.program[free.owner][free.variable].representation;
                self.expect(free.local.into(), outer)?;
            }
        }
        continuation.parameters.iter().try_for_each(|&parameter| self.bind(parameter))?;
        for statement in &continuation.statements {
            self.place.line += 1;
            let (mut outcome, is_record) =
                (Ok(()), matches!(statement.operation, Operation::Allocate { .. }));
            statement
                .operation
                .for_each_operand(|value| outcome = outcome.and(self.operand(value, is_record)));
            outcome.and_then(|()| self.statement(statement))?;
            statement.result.into_iter().try_for_each(|result| self.bind(result))?;
        }
        self.place.line += 1;
        let mut outcome = Ok(());
        continuation
            .transfer
            .for_each_operand(|value| outcome = outcome.and(self.operand(value, false)));
        outcome.and_then(|()| self.transfer(&continuation.transfer))
    }

    fn bind(&mut self, variable: Variable) -> Outcome {
        let earlier = self.bindings[variable].replace(self.place.label);
        require(earlier.is_none(), "a variable is bound twice")
    }

    fn operand(&self, value: Value, is_field: bool) -> Outcome {
        match value {
            Value::Variable(variable) => {
                let binding = self.bindings[variable];
                let dominates = |binding| self.dominators.dominates(binding, self.place.label);
                require(
                    binding.is_some_and(dominates),
                    "a variable is used where it is not in scope",
                )
            }
            Value::Code(_) | Value::Infix(_) => {
                require(is_field, "a part of a closure is used alone")
            }
            _ => Ok(()),
        }
    }

    fn held(&self, value: Value) -> Representation {
        self.function.representation(value)
    }

    fn expect(&self, value: Value, wanted: Representation) -> Outcome {
        require(self.held(value) == wanted, "a value has the wrong representation")
    }

    fn expect_all(
        &self,
        values: &[Value],
        wanted: impl Iterator<Item = Representation>,
    ) -> Outcome {
        let held = values.iter().map(|&value| self.held(value));
        require(held.eq(wanted), "values are passed in the wrong number or representation")
    }

    fn statement(&self, Statement { result, operation, .. }: &Statement) -> Outcome {
        use Representation::Traced;
        let result = result.map(|result| self.function[result].representation);
        let gives =
            |wanted| require(result == wanted, "a result is missing, extra or held wrongly");
        match operation {
            Operation::Primitive { primitive, operands } => {
                self.primitive(*primitive, operands, result)
            }
            Operation::Routine { routine, operands } => {
                let (count, result) = match routine {
                    Routine::SequenceFill => (1, None),
                    Routine::Share => (2, None),
                    Routine::BigCompare => (2, Some(Representation::INT)),
                    Routine::BigFitsInt => (1, Some(Representation::INT)),
                };
                self.expect_all(operands, std::iter::repeat_n(Traced, count))?;
                gives(result)
            }
            Operation::Vector { operation, operands } => {
                let held: Vec<_> = operands.iter().map(|&operand| self.held(operand)).collect();
                let suits = result.is_some_and(|result| operation.accepts(&held, result));
                require(suits, "a vector operation does not suit its operands or its result")
            }
            Operation::Foreign { .. } => require(result != Some(Traced), "C returns a traced word"),
            &Operation::Cast(value) if self.held(value) == Traced => {
                gives(Some(Representation::INT))
            }
            &Operation::Cast(value) => {
                self.expect(value, Representation::INT).and(gives(Some(Traced)))
            }
            Operation::Allocate { record, pointer_tag } => {
                require(*pointer_tag < POINTER_TAGS, "a pointer tag is too large")?;
                check_record(self.function, record).and(gives(Some(Traced)))
            }
            Operation::Region(RegionOperation::Begin(_)) => gives(Some(Representation::INT)),
            Operation::Region(RegionOperation::End { .. }) => gives(None),
            &Operation::Region(RegionOperation::Adopt { value, .. }) => {
                self.expect(value, Traced).and(gives(None))
            }
            &(Operation::AllocateSequence { element, length }
            | Operation::Region(RegionOperation::Sequence { element, length, .. })) => {
                require(element.shape().is_none(), "a sequence holds vectors")?;
                self.expect(length, Representation::INT).and(gives(Some(Traced)))
            }
            &Operation::Sibling { closure, .. } => {
                self.expect(closure, Traced).and(gives(Some(Traced)))
            }
            &Operation::Load { address, .. } => {
                self.address(address).and(require(result.is_some(), "a load has no result"))
            }
            &Operation::Store { address, value, barrier } => {
                require(!barrier || self.held(value) == Traced, "a raw store has a barrier")?;
                self.address(address).and(gives(None))
            }
            Operation::Closure(_) => gives(Some(Traced)),
        }
    }

    /// Matches the operands and the result against the primitive's row of the table.
    fn primitive(
        &self,
        primitive: Primitive,
        operands: &[Value],
        result: Option<Representation>,
    ) -> Outcome {
        let signature = primitive.signature();
        require(is_statement(primitive), "a primitive must be spelled out, or be a transfer")?;
        require(
            operands.len() == signature.operands.len()
                && result.is_some() == signature.result.is_some(),
            "a primitive has the wrong number of operands or results",
        )?;
        let held = operands.iter().map(|&operand| self.held(operand)).chain(result);
        let mut first_argument = None;
        let swaps =
            matches!(primitive, Primitive::RefCompareAndSwap | Primitive::ArrayCompareAndSwap);
        let is_in_class = |index: usize, held: Representation| match signature.classes[index] {
            _ if swaps => held.shape().is_none(),
            TypeClass::Integer => matches!(held, Representation::Int(_)),
            TypeClass::Float => matches!(held, Representation::Real(_)),
            _ => held == Representation::Traced,
        };
        let suits = |(slot, held): (&OperandType, Representation)| match slot {
            OperandType::A => is_in_class(0, held) && *first_argument.get_or_insert(held) == held,
            OperandType::B => is_in_class(1, held),
            OperandType::Int | OperandType::Bool => held == Representation::INT,
            _ => held == Representation::Traced,
        };
        let all_suit = signature.operands.iter().chain(&signature.result).zip(held).all(suits);
        require(all_suit, "a primitive's operand or result has the wrong representation")
    }

    fn address(&self, Address { base, index, scale, .. }: Address) -> Outcome {
        let is_pointer = matches!(self.held(base), Representation::Traced | Representation::INT);
        require(is_pointer && matches!(scale, 1 | 2 | 4 | 8), "an address is malformed")?;
        index.map_or(Ok(()), |index| self.expect(index, Representation::INT))
    }

    fn transfer(&self, transfer: &Transfer) -> Outcome {
        let function = self.function;
        match transfer {
            Transfer::Jump { target, arguments } => self.expect_all(arguments, self.takes(*target)),
            &Transfer::Branch { test, then, otherwise } => {
                match test {
                    Test::IsImmediate(value) => self.expect(value, Representation::Traced)?,
                    Test::Compare(comparison, left, right) => {
                        let is_defined = match self.held(left) {
                            Representation::Traced => comparison == Comparison::Equal,
                            Representation::Real(_) => !comparison.is_unsigned(),
                            Representation::Int(_) => true,
                            Representation::Vector(_) => false,
                        };
                        require(is_defined, "a comparison does not suit its operands")?;
                        self.expect(right, self.held(left))?;
                    }
                }
                self.edge(then, &[]).and(self.edge(otherwise, &[]))
            }
            Transfer::Switch { scrutinee, key, cases, default } => {
                let suits = match self.held(*scrutinee) {
                    Representation::Traced => true,
                    Representation::Int(_) => *key == Key::Bits,
                    Representation::Real(_) | Representation::Vector(_) => false,
                };
                require(suits, "a switch's key does not suit its scrutinee")?;
                let is_sorted = !cases.is_empty() && cases.is_sorted_by(|a, b| a.0 < b.0);
                require(is_sorted, "a switch has no cases, or has them out of order")?;
                let is_possible = *key != Key::PointerTag
                    || cases.iter().all(|(tag, _)| (0..POINTER_TAGS.into()).contains(tag));
                require(is_possible, "a switch has a case that no tag can equal")?;
                let mut targets = cases.iter().map(|(_, target)| target).chain(default);
                targets.try_for_each(|&target| self.edge(target, &[]))
            }
            &Transfer::Checked { left, right, next, overflow, .. } => {
                let held = self.held(left);
                require(matches!(held, Representation::Int(_)), "only integers overflow")?;
                self.expect(right, held).and(self.edge(next, &[held])).and(self.edge(overflow, &[]))
            }
            Transfer::Call { call, next, handler } => {
                let results: Vec<_> = self.takes(*next).collect();
                self.call(call, &results).and(self.edge(*next, &results))?;
                handler.map_or(Ok(()), |handler| self.edge(handler, &[Representation::Traced]))
            }
            Transfer::TailCall(call) => self.call(call, &function.results),
            Transfer::Return(results) => self.expect_all(results, function.results.iter().copied()),
            &(Transfer::Raise(exception) | Transfer::Reraise(exception)) => {
                self.expect(exception, Representation::Traced)
            }
            Transfer::Unreachable => Ok(()),
        }
    }

    fn takes(&self, label: ContinuationId) -> impl Iterator<Item = Representation> {
        self.function[label].parameters.iter().map(|&parameter| self.held(parameter.into()))
    }

    /// An edge that is not a jump.
    fn edge(&self, target: ContinuationId, passed: &[Representation]) -> Outcome {
        require(
            self.takes(target).eq(passed.iter().copied()),
            "a target has the wrong parameters",
        )?;
        let is_private =
            self.predecessors.only(target).is_some() || self.function[target].is_bare_exit();
        require(is_private, "an edge that is not a jump leads to a join")
    }

    fn call(&self, call: &Call, results: &[Representation]) -> Outcome {
        call.closure.map_or(Ok(()), |closure| self.expect(closure, Representation::Traced))?;
        let Callee::Known(callee) = call.callee else {
            return require(
                call.closure.is_some(),
                "an unknown function is called with no closure",
            );
        };
        let callee = &self.program[callee];
        require(call.closure.is_some() || callee.closure.is_none(), "a call lacks the closure")?;
        require(callee.results[..] == *results, "a call expects other results than it gets")?;
        let parameters =
            callee.parameters().iter().map(|&parameter| callee[parameter].representation);
        self.expect_all(&call.arguments, parameters)
    }
}

/// Whether conversion leaves a primitive as it is. [`Operation::Primitive`] has the list.
fn is_statement(primitive: Primitive) -> bool {
    use Primitive::*;
    match primitive {
        ExceptionTrace | ExceptionMark | ExceptionBacktrace => true,
        _ if Operation::is_arithmetic(primitive) => true,
        ArrayCopy | StringCompare | StringEqual => true,
        RefCompareAndSwap | ArrayCompareAndSwap => true,
        BigNegate | BigToInt | ControlOnInterrupt => false,
        _ => {
            let is_family = |family| primitive.name().starts_with(family);
            !primitive.is_test()
                && ["real.", "intinf.", "sys.", "control.", "fork.", "weak.", "c.", "top."]
                    .into_iter()
                    .any(is_family)
        }
    }
}

fn check_record(function: &Function, record: &Record) -> Outcome {
    let (mut end, mut traced) = (0, 0);
    for field in &record.fields {
        let held = function.representation(field.value);
        require(field.offset >= end, "the fields of a record overlap")?;
        require(field.offset.is_multiple_of(held.bytes()), "a field is not aligned")?;
        let is_scanned = field.offset < 8 * u32::from(record.traced);
        require(is_scanned == (held == Representation::Traced), "traced fields do not come first")?;
        end = field.offset + held.bytes();
        traced += u16::from(is_scanned);
    }
    require(traced == record.traced, "a traced word has no field")?;
    require(0 < end && end <= 8 * u32::from(record.words), "a record has the wrong size")
}
