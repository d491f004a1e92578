//! What one function gives as results, and what it does with those that it gets.

use crate::optimise::Surroundings;
use crate::optimise::blueprint::Blueprint;
use crate::optimise::families::Families;
use crate::optimise::fold::{Definitions, Folder};
use crate::{
    Callee, Comparison, Function, FunctionId, Operation, Statement, Table, Test, Transfer, Value,
    Variable,
};

/// Something that one function does with one result of a family.
pub(super) enum Event {
    GivesImmediate,
    GivesFresh(Blueprint),
    GivesStatic(Blueprint),
    GivesOther,
    TakesApart,
    NeedsWhole { is_in_family: bool },
}

/// Each event, after the family and the index of the result that it is about.
pub(super) fn events(
    id: FunctionId,
    function: &Function,
    surroundings: Surroundings<'_>,
    families: &Families,
) -> Vec<(FunctionId, usize, Event)> {
    let own = families.changeable(Callee::Known(id));
    // The family and the index of each variable that receives a result.
    let mut origins = Table::new(&function.variables, None);
    let mut received = Vec::new();
    for continuation in function.continuations.values() {
        if let Transfer::Call { call, next, .. } = &continuation.transfer
            && let Some(family) = families.changeable(call.callee)
        {
            for (index, &result) in function[*next].parameters.iter().enumerate() {
                origins[result] = Some((family, index));
                received.push((family, index, result));
            }
        }
    }
    let is_passed_on = |index, value: Value| {
        own.is_some_and(|own| value.variable().is_some_and(|it| origins[it] == Some((own, index))))
    };
    let is_kept = kept_whole(function);
    let mut is_returned = Table::new(&function.variables, false);
    let folder = Folder { function, definitions: &Definitions::new(function), surroundings };
    let mut events = Vec::new();
    for continuation in function.continuations.values() {
        let Transfer::Return(results) = &continuation.transfer else { continue };
        for (index, &result) in results.iter().enumerate().filter(|&(i, &it)| !is_passed_on(i, it))
        {
            let event = match (result, Blueprint::of(folder, result)) {
                (Value::Immediate(bits), _) if bits & 1 == 1 => Event::GivesImmediate,
                (Value::Variable(it), Some(blueprint)) if !is_kept[it] => {
                    Event::GivesFresh(blueprint)
                }
                (Value::Static { .. }, Some(blueprint)) => Event::GivesStatic(blueprint),
                _ => Event::GivesOther,
            };
            result.variable().into_iter().for_each(|it| is_returned[it] = true);
            events.extend(own.map(|own| (own, index, event)));
        }
    }
    for (family, index, result) in received {
        let event = match is_kept[result] || is_returned[result] {
            true => Event::NeedsWhole { is_in_family: own == Some(family) },
            false => Event::TakesApart,
        };
        events.push((family, index, event));
    }
    events
}

/// The variables that are used other than to be tested, loaded from or returned.
fn kept_whole(function: &Function) -> Table<Variable, bool> {
    let mut is_kept = Table::new(&function.variables, false);
    let mut keep = |value: Value| value.variable().into_iter().for_each(|it| is_kept[it] = true);
    for continuation in function.continuations.values() {
        for Statement { operation, .. } in &continuation.statements {
            if !matches!(operation, Operation::Load { .. }) {
                operation.for_each_operand(&mut keep);
            }
        }
        match &continuation.transfer {
            Transfer::Return(_)
            | Transfer::Switch { .. }
            | Transfer::Branch { test: Test::IsImmediate(_), .. }
            | Transfer::Branch {
                test: Test::Compare(Comparison::Equal, _, Value::Immediate(_)),
                ..
            } => {}
            transfer => transfer.for_each_operand(&mut keep),
        }
    }
    is_kept
}
