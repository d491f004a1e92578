//! Splits a function that is both called and passed on into a worker and a wrapper.
//!
//! The calls keep the function, and every other mention gets a wrapper that calls it. The two are
//! then in different flow classes. If they end up with one type, contraction eta-reduces the wrapper.

use flint_ir::{
    Atom, Binding, BodyId, Builder, Census, FunctionId, Program, Rewrite, Rewriter, Span, Term,
    Type, Variable, VariableMap, Variables,
};

/// Adds the wrappers, and propagates any copies, which would hide where a value comes from. Gives a
/// census that is right for all but functions.
pub(super) fn wrap_escaping(program: &mut Program) -> Census {
    struct Unchanged;
    impl Rewrite for Unchanged {}

    let census = Census::new(program);
    let has_copies = add_wrappers(program, &census);
    if !has_copies {
        return census;
    }
    Rewriter::run(program, &mut Unchanged);
    Census::new(program)
}

/// So few terms change that they are changed where they stand. Says whether it has met a copy.
fn add_wrappers(program: &mut Program, census: &Census) -> bool {
    let (mut wrappers, mut has_copies) = (VariableMap::default(), false);
    let mut waiting: Vec<BodyId> = vec![program.main];
    while let Some(id) = waiting.pop() {
        let mut body = std::mem::take(&mut program[id]);
        for Binding { variables, term } in &mut body.bindings {
            has_copies |= matches!(term, Term::Return(values) if !values.is_empty());
            let Term::Functions(functions) = term else { continue };
            for position in 0..functions.len() {
                let (worker, function) = (variables[position], functions[position]);
                if needs_wrapper(program, census, worker, function) {
                    let (wrapper, function) = wrapper(program, worker, function);
                    wrappers[worker] = Some(wrapper);
                    variables.push(wrapper);
                    functions.push(function);
                }
            }
        }
        let wrap = |atom: &mut Atom| {
            if let Some(wrapper) = atom.variable().and_then(|it| wrappers[it]) {
                *atom = wrapper.into();
            }
        };
        let first_inner = waiting.len();
        for term in body.bindings.iter_mut().map(|it| &mut it.term).chain([&mut body.tail]) {
            match term {
                Term::Call { arguments, .. } => arguments.iter_mut().for_each(wrap),
                _ => term.for_each_operand_mut(wrap),
            }
            program.for_each_body(term, |_, inner| waiting.push(inner));
        }
        waiting[first_inner..].reverse();
        program[id] = body;
    }
    has_copies
}

fn needs_wrapper(program: &Program, census: &Census, worker: Variable, id: FunctionId) -> bool {
    let is_record = |&it: &Variable| matches!(program.types[program[it].ty], Type::Record(_));
    census.escapes(worker)
        && census.applications(worker) > 0
        && program[id].parameters.iter().any(is_record)
}

/// A wrapper has no site, and takes that of any call that it is inlined at.
fn wrapper(program: &mut Program, worker: Variable, id: FunctionId) -> (Variable, FunctionId) {
    let mut twin = |&model: &Variable| program.variables.alloc(program.variables[model]);
    let variable = twin(&worker);
    let parameters: Variables = program.functions[id].parameters.iter().map(twin).collect();
    let arguments = parameters.iter().copied().map(Atom::from).collect();
    let mut builder = Builder::new(program);
    let body =
        builder.body(|_| Term::Call { function: worker.into(), arguments, span: Span::NONE });
    (variable, builder.function(parameters, body))
}
