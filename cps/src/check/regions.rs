//! A region is named only by the operations on regions, so that dropping those leaves a program.
//! Whether an object outlives one is for the interpreter to find.

use hashbrown::HashMap;

use super::Place;
use crate::{Function, Operation, RegionOperation, Value};

pub(super) fn check(function: &Function) -> Result<(), (Place, &'static str)> {
    let mut kinds = HashMap::new();
    for (label, continuation) in function.continuations.iter() {
        let is_region = |kinds: &HashMap<Value, _>, value| kinds.contains_key(&value);
        for (statement, line) in continuation.statements.iter().zip(1..) {
            let mut uses = 0;
            statement.operation.for_each_operand(|it| uses += usize::from(is_region(&kinds, it)));
            if let Operation::Region(operation) = statement.operation {
                if let RegionOperation::Begin(kind) = operation {
                    kinds.extend(statement.result.map(|result| (result.into(), kind)));
                } else if operation.region().is_some_and(|(it, kind)| kinds.get(&it) == Some(&kind))
                {
                    uses -= 1;
                } else {
                    return Err((
                        Place { label, line },
                        "an operand is no region of the right kind",
                    ));
                }
            }
            if uses > 0 {
                return Err((Place { label, line }, AS_NUMBER));
            }
        }
        let mut is_used = false;
        continuation.transfer.for_each_operand(|value| is_used |= is_region(&kinds, value));
        if is_used {
            return Err((Place { label, line: continuation.statements.len() + 1 }, AS_NUMBER));
        }
    }
    Ok(())
}

const AS_NUMBER: &str = "a region is used as a number";
