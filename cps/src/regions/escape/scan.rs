//! What each statement, transfer and call of a function does to its classes.

use std::cell::OnceCell;
use std::convert::identity;

use flint_ir::Primitive;
use smallvec::{SmallVec, smallvec};

use super::classes::{Class, Classes, Facts, GLOBAL, Node};
use super::{Frame, Summaries, Summary, Target};
use crate::graph::Lists;
use crate::regions::extent::Position;
use crate::{
    Call, ContinuationId, Function, FunctionId, Operation, Representation, Routine, Statement,
    Table, Transfer, Value, Variable,
};

/// The most variables that are looked at to find where one has its object from.
const ORIGINS: usize = 24;

/// A sequence that is known to be no larger than this is of no interest.
const SHORT_BYTES: i64 = 1024;

/// What a scan learns besides the classes.
#[derive(Default)]
pub(super) struct Findings {
    pub writes: Vec<(Position, Target)>,
    pub births: OnceCell<Table<Variable, Position>>,
    pub written_ports: u32,
    /// What it passes to tail calls that leave its group.
    pub passed_on: SmallVec<[Class; 4]>,
    pub hands_over: bool,
    pub allocates: bool,
    pub has_loop: bool,
    /// Whether it has a sequence or a call that a region could be for.
    pub is_promising: bool,
    /// Whether it makes a long sequence, or calls what allocates in bulk.
    pub is_bulky: bool,
}

/// One walk over a function.
pub(super) struct Scan<'a> {
    frame: Frame<'a>,
    classes: &'a mut Classes,
    summaries: &'a Summaries,
    /// If it is recursive, the functions that share its classes, in order.
    group: &'a [(FunctionId, Frame<'a>)],
    position: Position,
    origins: OnceCell<Origins>,
    findings: Findings,
}

impl<'a> Scan<'a> {
    pub fn new(
        frame: Frame<'a>,
        classes: &'a mut Classes,
        summaries: &'a Summaries,
        group: &'a [(FunctionId, Frame<'a>)],
    ) -> Self {
        let (position, origins) = (Position::START, OnceCell::new());
        Self { frame, classes, summaries, group, position, origins, findings: Findings::default() }
    }

    pub fn run(mut self) -> Findings {
        for (label, continuation) in self.frame.function.continuations.iter() {
            for (index, statement) in continuation.statements.iter().enumerate() {
                self.position = Position::before(label, index);
                self.statement(statement);
            }
            self.position = Position::before(label, continuation.statements.len());
            self.transfer(&continuation.transfer);
        }
        self.findings
    }

    fn class(&self, value: Value) -> Option<Class> {
        match value {
            Value::Variable(variable) => self.frame.of(variable),
            Value::Static { object, .. } => self.summaries.is_root[object].then_some(GLOBAL),
            _ => None,
        }
    }

    fn unite(&mut self, one: Option<Class>, other: Option<Class>) {
        if let Some((one, other)) = one.zip(other) {
            self.classes.unite(one, other);
        }
    }

    /// Notes that an object of one class may point to one of the other.
    fn hold(&mut self, holder: Option<Class>, held: Option<Class>) {
        if let Some((holder, held)) = holder.zip(held) {
            let contents = self.classes.contents(holder);
            self.classes.unite(contents, held);
        }
    }

    fn allocate(&mut self, result: Option<Class>, facts: Facts) {
        result.into_iter().for_each(|class| self.classes.note(class, facts));
    }

    fn statement(&mut self, Statement { result, operation, .. }: &Statement) {
        let result = result.and_then(|result| self.frame.of(result));
        match *operation {
            Operation::Allocate { ref record, .. } => {
                self.findings.allocates = true;
                self.allocate(result, Facts::FRESH);
                let traced = &record.fields[..record.traced.into()];
                traced.iter().for_each(|field| self.hold(result, self.class(field.value)));
            }
            Operation::AllocateSequence { element, length } => {
                let is_long = may_be_long(element, length);
                self.findings.allocates = true;
                self.findings.is_bulky |= is_long;
                self.findings.is_promising |= is_long;
                self.allocate(result, if is_long { Facts::LONG } else { Facts::FRESH });
            }
            Operation::Sibling { closure, .. } => self.unite(result, self.class(closure)),
            Operation::Load { address, .. } => self.hold(self.class(address.base), result),
            Operation::Store { address, value, barrier } => {
                self.hold(self.class(address.base), self.class(value));
                // The barrier is the collector's affair, and a store may do without one for its reasons.
                if barrier || self.class(value).is_some() {
                    self.write(address.base);
                }
            }
            Operation::Primitive { primitive: Primitive::ArrayCopy, ref operands } => {
                let source = self.class(operands[2]).map(|class| self.classes.contents(class));
                self.hold(self.class(operands[0]), source);
                self.write(operands[0]);
            }
            // An exception may travel as the last result. Nothing may write below the stack pointer
            // meanwhile, so like a fresh object it keeps total regions from ending.
            Operation::Primitive { primitive: Primitive::ExceptionMark, .. } => {
                self.allocate(self.frame.results().last().flatten(), Facts::FRESH);
            }
            Operation::Primitive { primitive, ref operands } if !keeps_operands(primitive) => {
                if result.is_some() {
                    self.allocate(result, Facts::FRESH);
                    operands.iter().for_each(|&operand| self.unite(result, self.class(operand)));
                }
            }
            // C can keep no pointer, since objects move, but it can run what the program exports.
            Operation::Foreign { pure, .. } if !pure && self.summaries.has_exports => {
                self.write_among(GLOBAL);
            }
            Operation::Primitive { .. } | Operation::Routine { routine: Routine::Share, .. } => {
                operation.for_each_operand(|value| self.unite(Some(GLOBAL), self.class(value)));
                self.unite(Some(GLOBAL), result);
                self.write_among(GLOBAL);
            }
            Operation::Foreign { .. }
            | Operation::Vector { .. }
            | Operation::Cast(_)
            | Operation::Routine {
                routine: Routine::SequenceFill | Routine::BigCompare | Routine::BigFitsInt,
                ..
            } => {}
            Operation::Closure(_) | Operation::Region(_) => {
                unreachable!("the program is closed, and has no regions yet")
            }
        }
    }

    fn transfer(&mut self, transfer: &Transfer) {
        let frame = self.frame;
        let parameters =
            |label: ContinuationId| frame.function[label].parameters.iter().map(|&it| frame.of(it));
        match *transfer {
            Transfer::Jump { target, ref arguments } => {
                self.findings.has_loop |= target <= self.position.label;
                parameters(target).zip(arguments).for_each(|(a, &b)| self.unite(a, self.class(b)));
            }
            Transfer::Return(ref results) => {
                frame.results().zip(results).for_each(|(a, &b)| self.unite(a, self.class(b)));
            }
            Transfer::Raise(exception) | Transfer::Reraise(exception) => {
                self.unite(Some(frame.exception()), self.class(exception));
            }
            Transfer::Call { ref call, next, handler } => {
                let caught = handler.and_then(|handler| parameters(handler).next().flatten());
                self.call(call, parameters(next), caught.unwrap_or(frame.exception()));
                if let Some(callee) = call.callee.known() {
                    let count = frame.function[next].parameters.len();
                    // What a function of the same group gives is not known yet.
                    self.findings.is_promising |= match &self.summaries.functions[callee] {
                        Some(it) => {
                            it.wants_total(handler.is_some()) || it.gives_long(count).any(identity)
                        }
                        None => parameters(next).any(|class| class.is_some()),
                    };
                }
            }
            Transfer::TailCall(ref call) => {
                self.call(call, frame.results(), frame.exception());
                if let Some(callee) = call.callee.known()
                    && let Some(summary) = &self.summaries.functions[callee]
                {
                    self.findings.hands_over |= summary.hands_over;
                    let variables = call.arguments.iter().filter_map(|it| it.variable());
                    self.findings.passed_on.extend(variables.filter_map(|it| frame.of(it)));
                }
            }
            Transfer::Branch { .. }
            | Transfer::Switch { .. }
            | Transfer::Checked { .. }
            | Transfer::Unreachable => {}
        }
    }

    fn call(&mut self, call: &Call, results: impl Iterator<Item = Option<Class>>, raised: Class) {
        let given = || [call.closure].into_iter().chain(call.arguments.iter().copied().map(Some));
        let inputs = given().map(|value| self.class(value?));
        let ports: SmallVec<[_; 8]> = inputs.chain(results).chain([Some(raised)]).collect();
        let count = ports.len() - call.arguments.len() - 2;
        let Some(callee) = call.callee.known() else {
            ports.into_iter().for_each(|port| self.unite(Some(GLOBAL), port));
            return self.write_among(GLOBAL);
        };
        let Some(summary) = &self.summaries.functions[callee] else {
            let index = self.group.binary_search_by_key(&callee, |&(id, _)| id);
            let (_, frame) = self.group[index.expect("a callee has had its turn, or shares it")];
            return ports.into_iter().zip(frame.ports()).for_each(|(a, b)| self.unite(a, b));
        };
        self.findings.is_bulky |= summary.is_bulky;
        self.findings.allocates |= summary.gives_fresh(count);
        let mut copies: SmallVec<[_; 8]> = smallvec![None; summary.nodes.len()];
        self.instantiate(summary, &mut copies, GLOBAL, GLOBAL);
        for (node, port) in summary.ports.iter().zip(ports) {
            if let Some((node, port)) = node.zip(port) {
                self.instantiate(summary, &mut copies, node, port);
            }
        }
        for (index, value) in given().take(u32::BITS as usize).enumerate() {
            if let Some(value) = value.filter(|_| summary.written_ports >> index & 1 == 1) {
                self.write(value);
            }
        }
    }

    /// Makes a class stand for a node of a summary, and its contents for the node's.
    fn instantiate(
        &mut self,
        summary: &Summary,
        copies: &mut [Option<Class>],
        mut node: Class,
        mut class: Class,
    ) {
        loop {
            if let Some(copy) = copies[node as usize].replace(class) {
                return self.classes.unite(copy, class);
            }
            let Node { contents, facts } = summary.nodes[node as usize];
            self.classes.note(class, facts);
            if facts.include(Facts::WRITTEN) {
                self.write_among(class);
            }
            let Some(contents) = contents else { return };
            (node, class) = (contents, self.classes.contents(class));
        }
    }

    fn write_among(&mut self, class: Class) {
        self.classes.note(class, Facts::WRITTEN);
        self.findings.writes.push((self.position, Target::Among(class)));
    }

    /// Notes a store into an object. A class would confuse a new cell with the list that it is to
    /// point to, so this first tries to trace the object to allocations and parameters.
    fn write(&mut self, object: Value) {
        let Some(class) = self.class(object) else { return };
        let Some((since, ports)) = object.variable().and_then(|it| self.trace(it)) else {
            return self.write_among(class);
        };
        self.findings.written_ports |= ports;
        self.findings.writes.push((self.position, Target::Since(since)));
    }

    /// The earliest variable that hands its object on to this one, and the ports among those.
    fn trace(&self, variable: Variable) -> Option<(Position, u32)> {
        let function = self.frame.function;
        let births = self.findings.births.get_or_init(|| Position::of_variables(function));
        let origins = self.origins.get_or_init(|| origins(function));
        let mut seen: SmallVec<[Variable; ORIGINS]> = smallvec![variable];
        let (mut next, mut ports) = (0, 0);
        while let Some(&variable) = seen.get(next) {
            next += 1;
            if births[variable] == Position::START {
                let port = self.frame.received().position(|it| it == Some(variable))?;
                // The calls within a group have been scanned before its ports are known.
                ports |= 1_u32.checked_shl(port as u32).filter(|_| self.group.is_empty())?;
            } else if let Some(statement) = births[variable].statement(function) {
                let (Operation::Allocate { .. } | Operation::AllocateSequence { .. }) =
                    statement.operation
                else {
                    return None;
                };
            } else if origins.of(variable).is_empty() || origins.of(variable).len() > ORIGINS {
                return None;
            }
            for &value in origins.of(variable).iter().filter(|&&it| self.class(it).is_some()) {
                let origin = value.variable().filter(|_| seen.len() < ORIGINS)?;
                if !seen.contains(&origin) {
                    seen.push(origin);
                }
            }
        }
        Some((seen.into_iter().map(|variable| births[variable]).min()?, ports))
    }
}

/// What the jumps of a function pass to each parameter.
type Origins = Lists<Variable, Value>;

fn origins(function: &Function) -> Origins {
    let mut pairs = Vec::new();
    for continuation in function.continuations.values() {
        if let Transfer::Jump { target, ref arguments } = continuation.transfer {
            pairs
                .extend(function[target].parameters.iter().copied().zip(arguments.iter().copied()));
        }
    }
    Lists::group(function.variables.len(), &pairs)
}

pub(in crate::regions) fn may_be_long(element: Representation, length: Value) -> bool {
    !matches!(length, Value::Int(_, count) if count <= SHORT_BYTES / i64::from(element.bytes()))
}

/// Whether the runtime may remember an operand or the result, or hand out what it has remembered. The
/// result of any other primitive is fresh, or shares with its operands.
fn keeps_operands(primitive: Primitive) -> bool {
    use Primitive::*;
    !(Operation::is_arithmetic(primitive)
        || matches!(
            primitive,
            StringCompare
                | StringEqual
                | ExceptionTrace
                | ExceptionBacktrace
                | SystemOpen
                | SystemClose
                | SystemRead
                | SystemWrite
                | SystemWriteString
                | SystemExit
                | SystemArguments
                | SystemEnvironment
                | SystemErrorMessage
                | SystemMeasure
                | SystemCollect
                | SystemSize
                | ControlPending
                | WeakTouch
                | ForeignAddress
                | RealEqual
                | RealLess
                | RealLessOrEqual
                | RealDigits
                | RealParse
                | SetRoundingMode
                | GetRoundingMode
                | BigAdd
                | BigSubtract
                | BigMultiply
                | BigNegate
                | BigAbsolute
                | BigDivide
                | BigModulo
                | BigQuotient
                | BigRemainder
                | BigAnd
                | BigOr
                | BigXor
                | BigShiftLeft
                | BigShiftRight
                | BigBitLength
                | BigFromInt
                | BigFromWord
                | BigToInt
                | BigLowBits
                | BigToString
                | BigFromString
                | BigEqual
                | BigLess
                | BigLessOrEqual
        ))
}
