//! The rules on how functions relate to each other: definitions, free variables and chunks.

use super::Fault;
use crate::flow::{Dominators, Predecessors};
use crate::graph::Lists;
use crate::{
    Callee, Continuation, ContinuationId, Free, Function, FunctionId, Operation, Program,
    Statement, Variable, id, position,
};

/// A continuation, and the number of one of its [`runs`].
type Place = (ContinuationId, usize);

#[derive(Clone, Copy)]
struct Definition {
    parent: FunctionId,
    place: Place,
}

pub(super) fn check(program: &Program) -> Result<(), Fault> {
    let mut definitions = vec![None; program.functions.len()];
    let mut is_called = vec![false; program.functions.len()];
    is_called[position(program.main)] = true;
    for (owner, function) in program.functions.iter() {
        for (label, continuation) in function.continuations.iter() {
            let require =
                |holds, fault| if holds { Ok(()) } else { Err(Fault::InCode(owner, label, fault)) };
            for (number, statement) in
                runs(continuation).flat_map(|(number, run)| run.iter().map(move |it| (number, it)))
            {
                if let Operation::Closure(defined) = statement.operation {
                    let definition = Definition { parent: owner, place: (label, number) };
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
    check_free_variables(program, &definitions)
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
        if let Some(Definition { parent, place }) = definitions[position(function)] {
            scopes[position(parent)].as_mut().expect("the walk is inside the parent").here = place;
        }
        let is_in_scope = |free: &Free| {
            scopes[position(free.owner)].as_ref().is_some_and(|it| it.has(free.variable))
        };
        if !program[function].free.iter().all(is_in_scope) {
            return Err(Fault::InCode(
                function,
                Function::ENTRY,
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
        Some(function) => {
            Err(Fault::InCode(function, Function::ENTRY, "a function is nested in itself"))
        }
        None => Ok(()),
    }
}

/// The variables of a function, as seen from one nested definition.
struct Scope {
    dominators: Dominators,
    /// The first place at which each variable can be used.
    bindings: Vec<Option<Place>>,
    here: Place,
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
