//! The ways to make a program smaller. None need keep its behaviour, or even keep it well formed.

use std::mem::take;

use flint_ir::{IntWidth, Primitive};
use smallvec::smallvec;

use crate::interpreter::Trace;
use crate::optimise::{Surroundings, merge_call, shrink, sweep_dead};
use crate::{
    Callee, Contents, Continuation, ContinuationId, Free, Function, FunctionId, Operation, Program,
    Representation, Statement, StaticId, Substitution, Table, Transfer, Uses, Value, Values,
    Variable, sweep,
};

#[derive(Clone, Copy)]
pub(super) enum Edit {
    Function(fn(&mut Function, Surroundings<'_>)),
    Continuation(Cut),
    /// Drops a statement, and gives its uses a stand-in.
    Drop(StandIn),
    /// The same for a parameter or a free variable.
    Pin(StandIn),
    /// Ends the program with a number as its status, instead of going on to print it.
    Expose,
    /// Makes a static record point to nothing.
    Hollow,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cut {
    /// Makes a continuation that did not run unreachable.
    Abandon,
    /// Keeps the one edge that was taken.
    Follow,
    /// Keeps the edge with this number.
    Keep(usize),
    /// Goes on as if a call had returned.
    Skip,
    /// Returns in place of any other transfer.
    Return,
    /// Ends the program at the start of a continuation.
    Exit,
    /// Names the function that an unknown call reached.
    Resolve,
    /// Puts the callee in the place of a call.
    Merge,
    /// Puts the target in the place of a jump that passes nothing.
    Join,
}

#[derive(Clone, Copy)]
pub(super) enum StandIn {
    /// The value that the variable last had.
    Seen,
    /// An operand of its statement, or what the first jump passes to it.
    Operand,
}

#[derive(Clone, Copy)]
pub(super) enum Site {
    Function(FunctionId),
    Continuation(FunctionId, ContinuationId),
    Statement(FunctionId, ContinuationId, usize),
    Variable(FunctionId, ContinuationId, Variable),
    Static(StaticId),
}

impl Edit {
    /// Those that remove most come first.
    pub const ALL: &[Self] = &[
        Self::Continuation(Cut::Abandon),
        Self::Continuation(Cut::Follow),
        Self::Continuation(Cut::Skip),
        Self::Function(shrink),
        Self::Function(|function, _| sweep_dead(function)),
        Self::Continuation(Cut::Join),
        Self::Drop(StandIn::Seen),
        Self::Continuation(Cut::Exit),
        Self::Expose,
        Self::Continuation(Cut::Keep(0)),
        Self::Continuation(Cut::Keep(1)),
        Self::Continuation(Cut::Return),
        Self::Continuation(Cut::Resolve),
        Self::Continuation(Cut::Merge),
        Self::Pin(StandIn::Seen),
        Self::Pin(StandIn::Operand),
        Self::Drop(StandIn::Operand),
        Self::Hollow,
    ];

    /// In the order of the program.
    pub fn sites(self, program: &Program, trace: &Trace) -> Vec<Site> {
        let mut sites = Vec::new();
        if let Self::Hollow = self {
            let records = program.statics.iter();
            let records = records.filter(|(_, it)| matches!(it.contents, Contents::Record(_)));
            return records.map(|(id, _)| Site::Static(id)).collect();
        }
        for (id, function) in program.functions.iter() {
            for (label, continuation) in function.continuations.iter() {
                let is_entry = label == Function::ENTRY;
                let variable = |variable| Site::Variable(id, label, variable);
                match self {
                    Self::Function(_) if is_entry => sites.push(Site::Function(id)),
                    Self::Continuation(cut) if cut.suits(function, trace, id, label) => {
                        sites.push(Site::Continuation(id, label));
                    }
                    Self::Drop(_) => {
                        let indices = 0..continuation.statements.len();
                        sites.extend(indices.map(|index| Site::Statement(id, label, index)));
                    }
                    Self::Pin(_) => {
                        let free = function.free.iter().filter(|_| is_entry).map(|it| it.local);
                        let all = free.chain(continuation.parameters.iter().copied());
                        sites.extend(all.map(variable));
                    }
                    Self::Expose => {
                        let is_number = |&it: &Variable| {
                            matches!(trace.value(id, it), Some(Value::Int(..) | Value::Real(..)))
                        };
                        sites.extend(continuation.bound().filter(is_number).map(variable));
                    }
                    _ => {}
                }
            }
        }
        sites
    }

    pub fn apply(self, original: &Program, trace: &Trace, sites: &[Site]) -> Program {
        let mut program = original.clone();
        let substitutions = original.functions.values().map(Substitution::new);
        let mut substitutions: Table<FunctionId, _> = substitutions.collect();
        let seen = |id, variable| seen(original, trace, id, variable);
        // Backwards, so that the index of each statement still holds at its turn.
        for &site in sites.iter().rev() {
            match (self, site) {
                (Self::Function(change), Site::Function(id)) => {
                    change(&mut program[id], Surroundings::of(original));
                }
                (Self::Continuation(cut), Site::Continuation(id, label)) => {
                    cut.apply(&mut program[id], original, trace, id, label);
                }
                (Self::Drop(stand_in), Site::Statement(id, label, index)) => {
                    let Statement { result, operation, .. } =
                        program[id][label].statements.remove(index);
                    let Some(result) = result else { continue };
                    let operand = match stand_in {
                        StandIn::Operand => operand_like(&original[id], &operation, result),
                        StandIn::Seen => None,
                    };
                    substitutions[id].insert(result, operand.unwrap_or_else(|| seen(id, result)));
                }
                (Self::Pin(stand_in), Site::Variable(id, label, variable)) => {
                    let passed = drop_parameter(&mut program[id], label, variable);
                    let passed = passed.filter(|_| matches!(stand_in, StandIn::Operand));
                    substitutions[id]
                        .insert(variable, passed.unwrap_or_else(|| seen(id, variable)));
                }
                (Self::Expose, Site::Variable(id, label, variable)) => {
                    expose(&mut program[id], label, variable);
                }
                (Self::Hollow, Site::Static(id)) => {
                    let Contents::Record(record) = &mut program[id].contents else { continue };
                    let fields = record.fields.iter_mut().map(|field| &mut field.value);
                    for value in fields.filter(|value| matches!(value, Value::Static { .. })) {
                        *value = Value::UNIT;
                    }
                }
                _ => unreachable!("a site suits its edit"),
            }
        }
        for (id, function) in program.functions.iter_mut() {
            function.for_each_operand_mut(|value| substitutions[id].apply(value));
            function.reorder();
            if !function.free.is_empty() {
                let uses = Uses::new(function);
                function.free.retain(|free| !uses.of(free.local).is_empty());
            }
        }
        sweep::sweep(&mut program);
        program
    }
}

impl Cut {
    fn suits(
        self,
        function: &Function,
        trace: &Trace,
        id: FunctionId,
        label: ContinuationId,
    ) -> bool {
        let (transfer, has_run) = (&function[label].transfer, trace.has_run(id, label));
        let targets = targets(transfer);
        let callee = transfer.call().map(|call| call.callee);
        match self {
            _ if function[label].is_bare_exit() => false,
            Self::Abandon => !has_run,
            Self::Follow => {
                let taken = targets.iter().filter(|&&target| trace.has_run(id, target));
                targets.len() > 1 && taken.count() == 1
            }
            Self::Keep(edge) => targets.len() > edge.max(1),
            Self::Skip => callee.is_some(),
            Self::Return => !matches!(transfer, Transfer::Return(_)),
            Self::Exit => has_run,
            Self::Join => {
                matches!(transfer, Transfer::Jump { target, arguments } if arguments.is_empty() && *target > label)
            }
            Self::Resolve => callee == Some(Callee::Unknown) && trace.callee(id, label).is_some(),
            Self::Merge => callee.and_then(Callee::known).is_some_and(|callee| callee != id),
        }
    }

    fn apply(
        self,
        function: &mut Function,
        original: &Program,
        trace: &Trace,
        id: FunctionId,
        label: ContinuationId,
    ) {
        let transfer = &original[id][label].transfer;
        let as_seen = |target: ContinuationId| {
            let parameters = original[id][target].parameters.iter();
            let arguments = parameters.map(|&it| seen(original, trace, id, it)).collect();
            Transfer::Jump { target, arguments }
        };
        let blanks: Values = function.results.iter().copied().map(Value::blank).collect();
        match (self, transfer) {
            (Self::Abandon, _) => {
                function[label].statements.clear();
                function[label].transfer = Transfer::Unreachable;
            }
            (Self::Follow | Self::Keep(_), _) => {
                let mut targets = targets(transfer).into_iter();
                let target = match self {
                    Self::Keep(edge) => targets.nth(edge),
                    _ => targets.find(|&target| trace.has_run(id, target)),
                };
                let target = target.expect("the site has such an edge");
                if self != Self::Follow || !keep_result(function, label, target) {
                    function[label].transfer = as_seen(target);
                }
            }
            (Self::Skip, &Transfer::Call { next, .. }) => function[label].transfer = as_seen(next),
            (Self::Skip | Self::Return, _) => function[label].transfer = Transfer::Return(blanks),
            (Self::Exit, _) => {
                function[label].statements.clear();
                exit(function, label, Value::int(EXIT_STATUS));
            }
            (Self::Resolve, _) => {
                if let Some(call) = function[label].transfer.call_mut()
                    && let Some(callee) = trace.callee(id, label)
                {
                    call.callee = Callee::Known(callee);
                    call.closure
                        .take_if(|it| it.is_constant() && original[callee].closure.is_none());
                }
            }
            (Self::Join, _) => {
                let Continuation { statements, transfer, span, .. } =
                    function[targets(transfer)[0]].clone();
                function[label].statements.extend(statements);
                (function[label].transfer, function[label].span) = (transfer, span);
            }
            (Self::Merge, _) => merge(function, original, id, label),
        }
    }
}

/// Neither that of a program that returns, nor that of one that raises.
const EXIT_STATUS: i64 = 2;

fn targets(transfer: &Transfer) -> Vec<ContinuationId> {
    let mut targets = Vec::new();
    transfer.for_each_successor(|target| targets.push(target));
    targets
}

/// The constant that a variable last had, or else any.
fn seen(program: &Program, trace: &Trace, id: FunctionId, variable: Variable) -> Value {
    trace.value(id, variable).unwrap_or(Value::blank(program[id][variable].representation))
}

fn operand_like(function: &Function, operation: &Operation, result: Variable) -> Option<Value> {
    let mut found = None;
    operation.for_each_operand(|value| {
        let suits = function.representation(value) == function[result].representation;
        found = found.or(value.variable().filter(|_| suits));
    });
    found.map(Value::from)
}

/// Takes a parameter from a continuation that only jumps lead to, and gives what the first one passed.
fn drop_parameter(
    function: &mut Function,
    label: ContinuationId,
    parameter: Variable,
) -> Option<Value> {
    let index = function[label].parameters.iter().position(|&it| it == parameter)?;
    let mut first = None;
    for continuation in function.continuations.values_mut() {
        if matches!(continuation.transfer, Transfer::Jump { target, .. } if target == label) {
            first = first.or(Some(continuation.arguments_mut().remove(index)));
        }
    }
    first.inspect(|_| _ = function[label].parameters.remove(index))
}

/// Merges a known call. A nested callee must be defined by the caller, and loses its closure.
fn merge(function: &mut Function, original: &Program, id: FunctionId, label: ContinuationId) {
    let Some(mut call) = function[label].transfer.call().cloned() else { return };
    let Callee::Known(known) = call.callee else { return };
    let mut callee = original[known].clone();
    for free in take(&mut callee.free) {
        let mut variable = free.variable;
        if free.owner != id {
            variable = function.variables.alloc(callee[free.local]);
            function.free.push(Free { local: variable, ..free });
        }
        callee[Function::ENTRY].parameters.push(free.local);
        call.arguments.push(variable.into());
    }
    *function[label].transfer.call_mut().expect("it has just been found") = call;
    merge_call(function, label, callee, false);
    for continuation in function.continuations.values_mut() {
        continuation.statements.retain(|it| it.operation != Operation::Closure(known));
    }
}

/// Drops the other edge of a transfer that passes a result to `target`. Says whether it is one.
fn keep_result(function: &mut Function, label: ContinuationId, target: ContinuationId) -> bool {
    match function[label].transfer {
        Transfer::Call { next, ref mut handler, .. } if next == target => *handler = None,
        Transfer::Checked { arithmetic, left, right, next, .. } if next == target => {
            let result = function.copy(function[next].parameters[0]);
            let operation = Operation::primitive(arithmetic.wrapping(), &[left, right]);
            let site = function[label].span;
            function[label].statements.push(Statement::bind(result, operation).at(site));
            function[label].transfer =
                Transfer::Jump { target, arguments: smallvec![result.into()] };
        }
        _ => return false,
    }
    true
}

/// Exits as soon as a number is bound.
fn expose(function: &mut Function, label: ContinuationId, number: Variable) {
    let mut statements = take(&mut function[label].statements);
    let binding = statements.iter().position(|statement| statement.result == Some(number));
    statements.truncate(binding.map_or(0, |index| index + 1));
    let held = function[number].representation;
    let mut apply = |primitive, operand: Value| {
        let result = function.temporary(Representation::INT);
        statements.push(Statement::bind(result, Operation::primitive(primitive, &[operand])));
        Value::from(result)
    };
    let status = match held {
        Representation::Int(IntWidth::W64) => number.into(),
        Representation::Int(_) => apply(Primitive::SignExtend, number.into()),
        _ => apply(Primitive::RealTruncate, number.into()),
    };
    function[label].statements = statements;
    exit(function, label, status);
}

fn exit(function: &mut Function, label: ContinuationId, status: Value) {
    let exit = Operation::primitive(Primitive::SystemExit, &[status]);
    function[label].statements.push(Statement::effect(exit));
    function[label].transfer = Transfer::Unreachable;
}
