//! Tells the loops whose first iterations are special cases. A wrong guess costs only space.

use flint_ir::{IntWidth, Primitive};

use crate::{
    Comparison, ContinuationId, Function, Operation, Predecessors, Statement, Test, Transfer,
    Value, Variable,
};

/// The reach of a stencil of five points in a row.
const WIDEST: i128 = 2;

/// How many iterations come before a counter has left its constant start behind, if the loop loads
/// elements and asks about that.
pub(super) fn width(
    function: &Function,
    predecessors: &Predecessors,
    members: &[ContinuationId],
) -> usize {
    let header = members[0];
    let mut entries = predecessors.of(header).filter(|&source| source < header);
    let (Some(entry), None) = (entries.next(), entries.next()) else { return 0 };
    // The counters, and their sums with constants, each with its first value.
    let mut firsts = Vec::new();
    for (&parameter, &start) in function[header].parameters.iter().zip(function[entry].arguments())
    {
        // A narrower one is a flag.
        if let Value::Int(IntWidth::W32 | IntWidth::W64, start) = start {
            firsts.push((Value::from(parameter), i128::from(start)));
        }
    }
    let first =
        |firsts: &[(Value, i128)], value| firsts.iter().find(|it| it.0 == value).map(|it| it.1);
    let note = |firsts: &mut Vec<_>, result: Variable, primitive, operands: &[Value]| {
        let (left, change) = match (primitive, operands) {
            (Primitive::Add, &[left, Value::Int(_, change)]) => (left, i128::from(change)),
            (Primitive::Subtract, &[left, Value::Int(_, change)]) => (left, -i128::from(change)),
            (Primitive::SignExtend, &[left]) => (left, 0),
            _ => return,
        };
        firsts.extend(first(firsts, left).map(|it| (result.into(), it + change)));
    };
    let (mut loads_element, mut width) = (false, 0);
    for &member in members {
        for Statement { result, operation, .. } in &function[member].statements {
            match (operation, *result) {
                (Operation::Load { address, .. }, _) => loads_element |= address.index.is_some(),
                (Operation::Primitive { primitive, operands }, Some(result)) => {
                    note(&mut firsts, result, *primitive, operands);
                }
                _ => {}
            }
        }
        if let Transfer::Checked { arithmetic, left, right, next, .. } = function[member].transfer {
            note(&mut firsts, function[next].parameters[0], arithmetic.wrapping(), &[left, right]);
        } else if let Transfer::Jump { target, ref arguments } = function[member].transfer {
            // A counter that has been clamped at the far edge is still itself at this one.
            let parameters = function[target].parameters.iter().filter(|_| target != header);
            for (&parameter, &argument) in parameters.zip(arguments) {
                firsts.extend(first(&firsts, argument).map(|it| (parameter.into(), it)));
            }
        } else if let Some((Test::Compare(comparison, left, right), then, otherwise)) =
            function.as_branch(member)
            && members.contains(&then)
            && members.contains(&otherwise)
        {
            let is_strict = matches!(comparison, Comparison::Less | Comparison::Below);
            // `max (i - 1, 0)` may choose the constant twice, but then both are equal.
            let until = |start: i128, edge: i64, includes_edge: bool| match i128::from(edge) - start
            {
                distance if comparison == Comparison::Equal => distance + 1,
                0 => includes_edge.into(),
                distance => distance,
            };
            let edge = match (first(&firsts, left), left, right, first(&firsts, right)) {
                // A negative index fails its bounds check.
                (Some(start @ ..0), ..) if comparison == Comparison::Below => -start,
                (Some(start), _, Value::Int(_, edge), _) => until(start, edge, !is_strict),
                (_, Value::Int(_, edge), _, Some(start)) => until(start, edge, is_strict),
                _ => 0,
            };
            width = width.max(if edge <= WIDEST { edge } else { 0 });
        }
    }
    if loads_element { width as usize } else { 0 }
}
