//! The rules on how functions relate to each other: definitions, free variables and chunks.

use super::{Fault, Place};
use crate::graph::Lists;
use crate::nesting::Nesting;
use crate::{
    Call, Callee, Continuation, ContinuationId, Dominators, Free, Function, FunctionId, Operation,
    Predecessors, Program, Statement, Table, Value, Variable,
};

/// A continuation, and the number of one of its [`runs`].
type Point = (ContinuationId, usize);

#[derive(Clone, Copy)]
struct Definition {
    parent: FunctionId,
    point: Point,
}

pub(super) fn check(program: &Program) -> Result<(), Fault> {
    let mut definitions = Table::new(&program.functions, None);
    let mut is_called = Table::new(&program.functions, false);
    is_called[program.main] = true;
    for (owner, function) in program.functions.iter() {
        for (label, continuation) in function.continuations.iter() {
            let require = |holds, fault| {
                if holds { Ok(()) } else { Err(Fault::InCode(owner, Place::head(label), fault)) }
            };
            for (number, statement) in
                runs(continuation).flat_map(|(number, run)| run.iter().map(move |it| (number, it)))
            {
                if let Operation::Closure(defined) = statement.operation {
                    let definition = Definition { parent: owner, point: (label, number) };
                    let is_new = definitions[defined].replace(definition).is_none();
                    require(is_new && defined != program.main, "a function is defined twice")?;
                    require(
                        program[defined].closure.is_none(),
                        "a nested function reads a closure",
                    )?;
                }
            }
            if let Some(Callee::Known(callee)) =
                continuation.transfer.call().map(|call| call.callee)
                && program[callee].top_level
            {
                let is_first = !std::mem::replace(&mut is_called[callee], true);
                require(
                    is_first && function.top_level,
                    "a chunk is called twice, or not by a chunk",
                )?;
            }
        }
    }
    check_free_variables(program, &definitions)?;
    if definitions.values().any(Option::is_some) { check_calls(program) } else { Ok(()) }
}

/// Closure conversion finds what a caller must pass from the closure that the call names.
fn check_calls(program: &Program) -> Result<(), Fault> {
    let nesting = Nesting::new(program);
    let mut is_fresh = Table::filled(nesting.count(), false);
    for (owner, function) in program.functions.iter() {
        for statement in function.continuations.values().flat_map(|it| &it.statements) {
            if let Some(result) = statement.result
                && let Operation::Closure(_) | Operation::Allocate { .. } = statement.operation
            {
                is_fresh[nesting.global(owner, result)] = true;
            }
        }
    }
    for (owner, function) in program.functions.iter() {
        for (label, continuation) in function.continuations.iter() {
            if let Some(&Call { callee: Callee::Known(callee), closure, .. }) =
                continuation.transfer.call()
                && let Some(definition) = nesting.definition(callee)
            {
                let named = closure.and_then(Value::variable).map(|it| nesting.global(owner, it));
                // One that has been stored may come back under another name, but not as a new object.
                if !named.is_some_and(|it| {
                    it == definition.closure
                        || (nesting.escapes(definition.closure) && !is_fresh[it])
                }) {
                    let place = Place { label, line: continuation.statements.len() + 1 };
                    return Err(Fault::InCode(
                        owner,
                        place,
                        "a nested function is called without its closure",
                    ));
                }
            }
        }
    }
    Ok(())
}

/// Walks down the tree of definitions, to see that each free variable is in scope.
fn check_free_variables(
    program: &Program,
    definitions: &Table<FunctionId, Option<Definition>>,
) -> Result<(), Fault> {
    let functions = || definitions.keys();
    let with_parent = |child: FunctionId| Some((definitions[child]?.parent, child));
    let children: Vec<_> = functions().filter_map(with_parent).collect();
    let children = Lists::group(definitions.len(), &children);
    let mut scopes: Table<FunctionId, Option<Scope>> = functions().map(|_| None).collect();
    let mut is_seen = Table::new(&program.functions, false);
    let mut pending: Vec<_> = functions().filter(|&it| definitions[it].is_none()).collect();
    while let Some(function) = pending.pop() {
        if std::mem::replace(&mut is_seen[function], true) {
            scopes[function] = None;
            continue;
        }
        if let Some(Definition { parent, point }) = definitions[function] {
            scopes[parent].as_mut().expect("the walk is inside the parent").here = point;
        }
        let is_in_scope =
            |free: &Free| scopes[free.owner].as_ref().is_some_and(|it| it.has(free.variable));
        if !program[function].free.iter().all(is_in_scope) {
            return Err(Fault::InCode(
                function,
                Place::head(Function::ENTRY),
                "a free variable is not in scope",
            ));
        }
        if let children @ [_, ..] = children.of(function) {
            scopes[function] = Some(Scope::new(&program[function]));
            pending.push(function);
            pending.extend(children);
        }
    }
    match functions().find(|&function| !is_seen[function]) {
        Some(function) => Err(Fault::InCode(
            function,
            Place::head(Function::ENTRY),
            "a function is nested in itself",
        )),
        None => Ok(()),
    }
}

/// The variables of a function, as seen from one nested definition.
struct Scope {
    dominators: Dominators,
    /// The first point at which each variable can be used.
    bindings: Table<Variable, Option<Point>>,
    here: Point,
}

impl Scope {
    fn new(function: &Function) -> Self {
        let (mut bindings, here) = (Table::new(&function.variables, None), (Function::ENTRY, 0));
        function.closure.into_iter().for_each(|closure| bindings[closure] = Some(here));
        for (label, continuation) in function.continuations.iter() {
            continuation.parameters.iter().for_each(|&it| bindings[it] = Some((label, 0)));
            for (number, run) in runs(continuation) {
                let results = run.iter().filter_map(|statement| statement.result);
                results.for_each(|it| bindings[it] = Some((label, number)));
            }
        }
        Self { dominators: Dominators::new(&Predecessors::new(function)), bindings, here }
    }

    fn has(&self, variable: Variable) -> bool {
        self.bindings[variable].is_some_and(|binding| {
            binding <= self.here && self.dominators.dominates(binding.0, self.here.0)
        })
    }
}

/// The statements, numbered, with consecutive definitions of functions counting as one.
fn runs(continuation: &Continuation) -> impl Iterator<Item = (usize, &[Statement])> {
    let defines = |statement: &Statement| matches!(statement.operation, Operation::Closure(_));
    continuation.statements.chunk_by(move |one, next| defines(one) && defines(next)).enumerate()
}
