//! Tells the loops whose first iteration is a special case. A wrong guess costs only space.

use flint_ir::{IntWidth, Primitive};

use crate::{
    Comparison, ContinuationId, Function, Operation, Predecessors, Statement, Test, Transfer,
    Value, Variable,
};

/// Whether the loop loads elements, and asks if a counter is at its constant start or above that.
pub(super) fn has_edge(
    function: &Function,
    predecessors: &Predecessors,
    members: &[ContinuationId],
) -> bool {
    let header = members[0];
    let mut entries = predecessors.of(header).filter(|&source| source < header);
    let (Some(entry), None) = (entries.next(), entries.next()) else { return false };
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
    let (mut loads_element, mut asks) = (false, false);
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
        } else if let Some((Test::Compare(comparison, left, right), then, otherwise)) =
            function.as_branch(member)
            && members.contains(&then)
            && members.contains(&otherwise)
        {
            let holds = |round: i128| {
                let [left, right] = [left, right].map(|value| match value {
                    Value::Int(_, constant) => Some(constant.into()),
                    _ => first(&firsts, value).map(|it| it + round),
                });
                let order = left?.cmp(&right?);
                Some(match comparison {
                    Comparison::Equal => order.is_eq(),
                    Comparison::Less | Comparison::Below => order.is_lt(),
                    Comparison::LessOrEqual | Comparison::BelowOrEqual => order.is_le(),
                })
            };
            // `max (i - 1, 0)` may choose the constant twice, but then both are equal.
            asks |= holds(0) != holds(2);
        }
    }
    loads_element && asks
}
