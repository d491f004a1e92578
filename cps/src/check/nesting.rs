//! The rules on how functions relate to each other: definitions, free variables and chunks.

use super::{Fault, Place};
use crate::flow::{Dominators, Predecessors};
use crate::graph::Lists;
use crate::nesting::Nesting;
use crate::{
    Call, Callee, Continuation, ContinuationId, Free, Function, FunctionId, Operation, Program,
    Statement, Value, Variable, id, position,
};

/// A continuation, and the number of one of its [`runs`].
type Point = (ContinuationId, usize);

#[derive(Clone, Copy)]
struct Definition {
    parent: FunctionId,
    point: Point,
}

pub(super) fn check(program: &Program) -> Result<(), Fault> {
    let mut definitions = vec![None; program.functions.len()];
    let mut is_called = vec![false; program.functions.len()];
    is_called[position(program.main)] = true;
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
                    let is_new = definitions[position(defined)].replace(definition).is_none();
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
                let is_first = !std::mem::replace(&mut is_called[position(callee)], true);
                require(
                    is_first && function.top_level,
                    "a chunk is called twice, or not by a chunk",
                )?;
            }
        }
    }
    check_free_variables(program, &definitions)?;
    if definitions.iter().any(Option::is_some) { check_calls(program) } else { Ok(()) }
}

/// Closure conversion finds what a caller must pass from the closure that the call names.
fn check_calls(program: &Program) -> Result<(), Fault> {
    let nesting = Nesting::new(program);
    let mut is_fresh = vec![false; nesting.count()];
    for (owner, function) in program.functions.iter() {
        for statement in function.continuations.values().flat_map(|it| &it.statements) {
            if let Some(result) = statement.result
                && let Operation::Closure(_) | Operation::Allocate { .. } = statement.operation
            {
                is_fresh[nesting.global(owner, result) as usize] = true;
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
                        || (nesting.escapes(definition.closure) && !is_fresh[it as usize])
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
    definitions: &[Option<Definition>],
) -> Result<(), Fault> {
    let functions = || (0..definitions.len()).map(id::<Function>);
    let with_parent = |child| Some((position(definitions[position(child)]?.parent) as u32, child));
    let children: Vec<_> = functions().filter_map(with_parent).collect();
    let children = Lists::group(definitions.len(), &children);
    let mut scopes: Vec<Option<Scope>> = functions().map(|_| None).collect();
    let mut is_seen = vec![false; definitions.len()];
    let mut pending: Vec<_> =
        functions().filter(|&it| definitions[position(it)].is_none()).collect();
    while let Some(function) = pending.pop() {
        if std::mem::replace(&mut is_seen[position(function)], true) {
            scopes[position(function)] = None;
            continue;
        }
        if let Some(Definition { parent, point }) = definitions[position(function)] {
            scopes[position(parent)].as_mut().expect("the walk is inside the parent").here = point;
        }
        let is_in_scope = |free: &Free| {
            scopes[position(free.owner)].as_ref().is_some_and(|it| it.has(free.variable))
        };
        if !program[function].free.iter().all(is_in_scope) {
            return Err(Fault::InCode(
                function,
                Place::head(Function::ENTRY),
                "a free variable is not in scope",
            ));
        }
        if let children @ [_, ..] = children.of(position(function)) {
            scopes[position(function)] = Some(Scope::new(&program[function]));
            pending.push(function);
            pending.extend(children);
        }
    }
    match functions().find(|&function| !is_seen[position(function)]) {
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
    bindings: Vec<Option<Point>>,
    here: Point,
}

impl Scope {
    fn new(function: &Function) -> Self {
        let (mut bindings, here) = (vec![None; function.variables.len()], (Function::ENTRY, 0));
        function.closure.into_iter().for_each(|closure| bindings[position(closure)] = Some(here));
        for (label, continuation) in function.continuations.iter() {
            continuation
                .parameters
                .iter()
                .for_each(|&it| bindings[position(it)] = Some((label, 0)));
            for (number, run) in runs(continuation) {
                let results = run.iter().filter_map(|statement| statement.result);
                results.for_each(|it| bindings[position(it)] = Some((label, number)));
            }
        }
        Self { dominators: Dominators::new(&Predecessors::new(function)), bindings, here }
    }

    fn has(&self, variable: Variable) -> bool {
        self.bindings[position(variable)].is_some_and(|binding| {
            binding <= self.here && self.dominators.dominates(binding.0, self.here.0)
        })
    }
}

/// The statements, numbered, with consecutive definitions of functions counting as one.
fn runs(continuation: &Continuation) -> impl Iterator<Item = (usize, &[Statement])> {
    let defines = |statement: &Statement| matches!(statement.operation, Operation::Closure(_));
    continuation.statements.chunk_by(move |one, next| defines(one) && defines(next)).enumerate()
}
