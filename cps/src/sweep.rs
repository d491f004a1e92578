//! Drops the functions and the static data that nothing reaches.
//!
//! Most of them are the static closures of functions that are only ever called directly.

use std::mem::take;

use flint_ir::{Diagnostic, Pass, Report};
use la_arena::{Arena, Idx};

use crate::{
    Call, Callee, Contents, FunctionId, Operation, Program, StaticId, Table, Value, id, parallel,
};

/// Drops unused functions and static data.
#[derive(Clone, Copy, Debug)]
pub struct Sweep;

impl Pass<Program> for Sweep {
    fn name(&self) -> &'static str {
        "sweep"
    }

    fn description(&self) -> &'static str {
        "drop the functions and the static data that nothing reaches"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        program.require_closed(self.name())?;
        let (functions, statics) = (program.functions.len(), program.statics.len());
        sweep(program);
        report.add("functions dropped", (functions - program.functions.len()) as u64);
        report.add("statics dropped", (statics - program.statics.len()) as u64);
        Ok(())
    }
}

/// Closures need not have been converted.
pub(crate) fn sweep(program: &mut Program) {
    let (live_functions, live_statics) = mark(program);
    let functions = compact(&mut program.functions, &live_functions);
    let statics = compact(&mut program.statics, &live_statics);
    let rename = |value: &mut Value| match value {
        Value::Code(function) => *function = functions[*function],
        Value::Static { object, .. } => *object = statics[*object],
        _ => {}
    };
    program.main = functions[program.main];
    for object in program.statics.values_mut() {
        if let Contents::Record(record) = &mut object.contents {
            record.fields.iter_mut().for_each(|field| rename(&mut field.value));
        }
    }
    parallel::for_each(&mut program.functions, |_, function| {
        function.for_each_operand_mut(rename);
        function.free.iter_mut().for_each(|free| free.owner = functions[free.owner]);
        for continuation in function.continuations.values_mut() {
            for statement in &mut continuation.statements {
                if let Operation::Closure(nested) = &mut statement.operation {
                    *nested = functions[*nested];
                }
            }
            if let Some(Call { callee: Callee::Known(callee), .. }) =
                continuation.transfer.call_mut()
            {
                *callee = functions[*callee];
            }
        }
    });
}

fn mark(program: &Program) -> (Table<FunctionId, bool>, Table<StaticId, bool>) {
    let mut functions = Table::new(&program.functions, false);
    let mut statics = Table::new(&program.statics, false);
    let is_new = |mark: &mut bool| !std::mem::replace(mark, true);
    let mut pending = vec![Value::Code(program.main)];
    while let Some(value) = pending.pop() {
        match value {
            Value::Code(function) if is_new(&mut functions[function]) => {
                pending.extend(program[function].free.iter().map(|free| Value::Code(free.owner)));
                for continuation in program[function].continuations.values() {
                    for statement in &continuation.statements {
                        if let Operation::Closure(nested) = statement.operation {
                            pending.push(Value::Code(nested));
                        }
                    }
                    continuation.for_each_operand(|value| {
                        if let Value::Code(_) | Value::Static { .. } = value {
                            pending.push(value);
                        }
                    });
                    if let Some(Callee::Known(callee)) =
                        continuation.transfer.call().map(|call| call.callee)
                    {
                        pending.push(Value::Code(callee));
                    }
                }
            }
            Value::Static { object, .. } if is_new(&mut statics[object]) => {
                if let Contents::Record(record) = &program[object].contents {
                    pending.extend(record.fields.iter().map(|field| field.value));
                }
            }
            _ => {}
        }
    }
    (functions, statics)
}

/// Keeps the live nodes in their order, and gives the new id of each.
fn compact<T: 'static>(arena: &mut Arena<T>, live: &Table<Idx<T>, bool>) -> Table<Idx<T>, Idx<T>> {
    let nodes = take(arena).into_iter().zip(live.values());
    nodes.map(|((_, node), &is_live)| if is_live { arena.alloc(node) } else { id(0) }).collect()
}
