//! Unboxes a parameter that gets either a record or an immediate, as an option does.
//!
//! ```text
//! before                                   after
//! k1: some = allocate {0: x}               k1: jump k3(#0, x)
//!     jump k3(some)                        k2: jump k3(#1, 0)
//! k2: jump k3(#1)                          k3(option, y): ..
//! k3(option): ..                               if option is immediate then k4 else k5
//!     if option is immediate then k4 else k5
//! k5: y = select [option]
//! ```
//!
//! This is for the tests that are too far from the join for threading, and for options that go round
//! a loop. The parameter stays, with [`IS_RECORD`] in place of the record. The record is never built
//! again, so nothing may need it whole.

use std::mem::take;

use hashbrown::HashMap;

use super::super::blueprint::{Blueprint, IS_RECORD};
use super::super::substitution::Substitution;
use crate::{
    ContinuationId, Declaration, Function, Key, Operation, Test, Transfer, Value, Values, Variable,
    Variables,
};

/// Whether a value can stand for the lack of a record.
pub(super) fn is_absent(value: Value) -> bool {
    matches!(value, Value::Immediate(bits) if bits & 1 == 1)
}

/// Whether a transfer does the same with the marker as with the record.
pub(super) fn only_tests(transfer: &Transfer) -> bool {
    matches!(
        transfer,
        Transfer::Branch { test: Test::IsImmediate(_), .. }
            | Transfer::Switch { key: Key::Bits, .. }
    )
}

pub(super) fn unbox(function: &mut Function, unboxed: &[(ContinuationId, Variable, Blueprint)]) {
    let mut parts = HashMap::new();
    for &(_, parameter, ref blueprint) in unboxed {
        let Declaration { name, span, .. } = function[parameter];
        let declare = |held| {
            function.variables.alloc(Declaration { name, span, ..Declaration::temporary(held) })
        };
        parts
            .insert(parameter, (blueprint, blueprint.fields().map(declare).collect::<Variables>()));
    }
    let parts_of = |value: Value| parts.get(&value.variable()?);

    let mut substitution = Substitution::new(function);
    for label in function.labels() {
        for statement in &function[label].statements {
            if let (Operation::Load { address, .. }, Some(result)) =
                (&statement.operation, statement.result)
                && let Some((blueprint, fields)) = parts_of(address.base)
            {
                let position = blueprint.position(*address, function[result].representation);
                substitution.insert(result, fields[position.expect("it has been checked")].into());
            }
        }
        let is_replaced = |result: Variable| substitution.replaces(result);
        function[label].statements.retain(|it| !it.result.is_some_and(is_replaced));

        let mut transfer = take(&mut function[label].transfer);
        if let Transfer::Jump { target, arguments } = &mut transfer {
            let mut added = Values::new();
            for (index, argument) in arguments.iter_mut().enumerate() {
                let Some((blueprint, _)) = parts.get(&function[*target].parameters[index]) else {
                    continue;
                };
                if let Some((_, fields)) = parts_of(*argument) {
                    added.extend(fields.iter().map(|&field| Value::from(field)));
                } else if is_absent(*argument) {
                    added.extend(blueprint.fields().map(Value::blank));
                } else {
                    blueprint.take_apart(function, label, *argument, &mut added);
                    *argument = IS_RECORD;
                }
            }
            arguments.extend(added);
        }
        function[label].transfer = transfer;
    }
    for (join, parameter, _) in unboxed {
        function[*join].parameters.extend(parts[parameter].1.iter().copied());
    }
    function.for_each_operand_mut(|value| substitution.apply(value));
}
