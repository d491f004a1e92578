//! Tail recursion modulo cons: a recursive call whose result only fills a field becomes a loop.
//!
//! ```text
//! before                                   after
//! function copy(list)                      function copy(list)
//!     .. return (#1)                           .. return (#1)
//!     .. call copy(rest) to k1                 .. first = allocate mutable {0: x, 8: #1}
//! k1(tail):                                       jump k2(rest, first)
//!     cell = allocate {0: x, 8: tail}      k2(list, last):
//!     return (cell)                            .. store [last + 8], #1
//!                                                 return (first)
//!                                              .. cell = allocate mutable {0: x, 8: #1}
//!                                                 store [last + 8], cell barrier
//!                                                 jump k2(rest, cell)
//! ```
//!
//! The record is allocated before the call, with a *hole* where the result belongs, and a second
//! copy of the body fills a hole instead of returning. Nothing else can reach the records until the
//! last hole is filled, and only pure statements move, so effects keep their order. So `map`, `@`
//! and `merge` run in constant stack, with no frames for the collector to scan.
//!
//! The hole is filled once, which would be wrong if a continuation could be resumed twice.

use std::mem::take;

use flint_abi::pointer_tag_offset;
use flint_ir::{Diagnostic, Pass, Report};
use smallvec::smallvec;

use super::simplify::shrink;
use super::{Surroundings, each_function_by_id, subgraph};
use crate::{
    Address, Callee, ContinuationId, Function, FunctionId, Mutability, Operation, Program,
    Representation, Statement, Transfer, Value, Variable,
};

/// The most statements and transfers in a function that is copied.
const LARGEST: usize = 400;

/// Turns recursion under a constructor into a loop.
#[derive(Clone, Copy, Debug)]
pub struct Holes;

impl Pass<Program> for Holes {
    fn name(&self) -> &'static str {
        "holes"
    }

    fn description(&self) -> &'static str {
        "turn recursion under a constructor into a loop that fills a hole"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        program.prepare_to_move_code(self.name())?;
        // A call that returned twice would fill its hole twice, and change a list that is in use.
        if program.reenters() {
            return Ok(());
        }
        each_function_by_id(program, report, |id, function, surroundings, report| {
            let is_site = |&label: &_| Site::find(function, id, label, surroundings).is_some();
            if !function.labels().any(|label| is_site(&label)) {
                return;
            }
            let (name, size) = (function.name, function.size());
            if size <= LARGEST && !report.permits("functions made loops", function.span) {
                return;
            }
            report.remark(function.span, || match size {
                ..=LARGEST => format!("`{name}` becomes a loop: it recurses under a constructor"),
                _ => format!(
                    "`{name}` stays recursive: it has {size} operations, and the limit is {LARGEST}"
                ),
            });
            if size <= LARGEST {
                rewrite(function, id, surroundings);
                shrink(function, surroundings);
            }
        });
        Ok(())
    }
}

/// A call of the function itself, after which it only builds records around the result.
struct Site {
    next: ContinuationId,
    /// The statement of `next` that stores the result, and the field.
    statement: usize,
    field: usize,
}

impl Site {
    fn find(
        function: &Function,
        id: FunctionId,
        label: ContinuationId,
        surroundings: Surroundings<'_>,
    ) -> Option<Self> {
        let &Transfer::Call { ref call, next, handler: None } = &function[label].transfer else {
            return None;
        };
        let (&[result], Transfer::Return(returned)) =
            (&function[next].parameters[..], &function[next].transfer)
        else {
            return None;
        };
        if call.callee != Callee::Known(id) || function.results[..] != [Representation::Traced] {
            return None;
        }
        // The result, and the records around it so far. Only the outermost may be mentioned, once.
        let (mut nest, mut site) = (vec![Value::from(result)], None);
        for (index, Statement { result, operation, .. }) in
            function[next].statements.iter().enumerate()
        {
            let mut mentions = 0;
            operation.for_each_operand(|value| mentions += usize::from(nest.contains(&value)));
            if !operation.effects().is_repeatable(surroundings.rounding_varies) || mentions > 1 {
                return None;
            } else if mentions == 1 {
                let Operation::Allocate { record, .. } = operation else { return None };
                let field = record.fields.iter().position(|it| Some(&it.value) == nest.last())?;
                site.get_or_insert(Self { next, statement: index, field });
                nest.push((*result)?.into());
            }
            if nest.len() > LARGEST {
                return None;
            }
        }
        site.filter(|_| nest.last() == returned.first())
    }
}

/// The variables of the loop that say where its result goes.
#[derive(Clone, Copy)]
struct Destination {
    /// The outermost record, which is what the function returns in the end.
    whole: Variable,
    holder: Variable,
    /// The distance to the hole from the word before the holder, so that it is not negative.
    offset: Variable,
}

fn rewrite(function: &mut Function, id: FunctionId, surroundings: Surroundings<'_>) {
    let originals: Vec<_> = function.labels().collect();
    // For the time of the copy, the closure is a parameter like the others.
    let closure = function.closure;
    function[Function::ENTRY].parameters.extend(closure);
    let header = subgraph::copy(function, &originals);
    if closure.is_some() {
        function[Function::ENTRY].parameters.pop();
    }
    let [whole, holder] = [(); 2].map(|()| function.temporary(Representation::Traced));
    let offset = function.temporary(Representation::INT);
    function[header].parameters.extend([whole, holder, offset]);

    for label in function.labels() {
        let destination = (label >= header).then_some(Destination { whole, holder, offset });
        if let Some(site) = Site::find(function, id, label, surroundings) {
            go_round(function, label, &site, header, destination);
        } else if let Some(destination) = destination {
            destination.finish(function, label);
        }
    }
}

fn go_round(
    function: &mut Function,
    label: ContinuationId,
    site: &Site,
    header: ContinuationId,
    destination: Option<Destination>,
) {
    let mut after = take(&mut function[site.next]);
    let (Transfer::Call { call, .. }, Transfer::Return(returned)) =
        (take(&mut function[label].transfer), after.transfer)
    else {
        unreachable!("a site is a call and a return");
    };
    let Statement {
        result: Some(holder),
        operation: Operation::Allocate { record, pointer_tag },
        ..
    } = &mut after.statements[site.statement]
    else {
        unreachable!("a site stores the result in a record");
    };
    record.mutability = Mutability::Mutable;
    record.fields[site.field].value = Value::UNIT;
    let offset = i64::from(record.fields[site.field].offset) + 8
        - i64::from(pointer_tag_offset(*pointer_tag));
    let mut arguments = call.arguments;
    arguments.extend(call.closure.filter(|_| function.closure.is_some()));
    let whole = destination.map_or(returned[0], |destination| destination.whole.into());
    arguments.extend([whole, (*holder).into(), Value::int(offset)]);

    function[label].statements.append(&mut after.statements);
    function[label].statements.extend(destination.map(|destination| destination.fill(returned[0])));
    function[label].transfer = Transfer::Jump { target: header, arguments };
}

impl Destination {
    fn fill(self, value: Value) -> Statement {
        let address = Address {
            base: self.holder.into(),
            index: Some(self.offset.into()),
            scale: 1,
            offset: -8,
        };
        Statement::effect(Operation::Store { address, value, barrier: !value.is_constant() })
    }

    /// Makes a return or a tail call fill the hole. That takes one frame, where there was one for
    /// each record.
    fn finish(self, function: &mut Function, label: ContinuationId) {
        let (last, result) = match take(&mut function[label].transfer) {
            Transfer::Return(results) => (label, results[0]),
            Transfer::TailCall(call) => {
                let result = function.temporary(Representation::Traced);
                let next = function.continuation(&[result]);
                function[label].transfer = Transfer::Call { call, next, handler: None };
                (next, result.into())
            }
            other => return function[label].transfer = other,
        };
        function[last].statements.push(self.fill(result));
        function[last].transfer = Transfer::Return(smallvec![self.whole.into()]);
    }
}
