//! Uncurrying: a curried function that gets all its arguments makes no closures on the way.
//!
//! ```text
//! before                              after
//! fun add(x) {                        fun add'(x, y) { ...body... }
//!   fun more(y) { ...body... }        fun add(x) { fun more(y) { add'(x, y) }  return more }
//!   return more
//! }
//! let partial = add(1)                fun partial(y) { add'(1, y) }
//! partial(2)                          add'(1, 2)
//! ```
//!
//! A function that does nothing but return another has no effect until the last argument comes,
//! so the body can move to a *worker* that takes them all. The function itself becomes a wrapper,
//! for the places where it escapes. Each partial application becomes a closure, and contraction
//! drops those that were only steps toward a full one. A closure must not hold an argument that the
//! body ignores, so the worker does not take one.

use std::rc::Rc;

use flint_ir::{
    Atom, Atoms, Binding, Body, BodyId, Census, Diagnostic, FunctionId, Inlining, Pass, Program,
    Report, Rewrite, Rewriter, Span, Term, TypeId, TypeVec, Variable, Variables,
};
use hashbrown::HashMap;

/// No worker merges more functions than this. A partial application writes a closure for each
/// argument still to come, so the code for one call is quadratic in this number.
const MOST_STAGES: usize = 12;

/// Gives curried functions a worker that takes all the arguments at once.
#[derive(Clone, Copy, Debug, Default)]
pub struct Uncurry;

impl Pass for Uncurry {
    fn name(&self) -> &'static str {
        "uncurry"
    }

    fn description(&self) -> &'static str {
        "call curried functions with all their arguments at once"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        let census = Census::new(program);
        Rewriter::run(program, &mut Uncurrying { census, partial: HashMap::new(), report });
        Ok(())
    }
}

struct Uncurrying<'report> {
    census: Census,
    /// The variables that hold a curried function, or one that has some of its arguments.
    partial: HashMap<Variable, Partial>,
    report: &'report mut Report,
}

#[derive(Clone)]
struct Partial {
    worker: Variable,
    /// The parameters of each function in the chain.
    stages: Rc<[Vec<Parameter>]>,
    /// How many stages have their arguments.
    applied: usize,
    arguments: Atoms,
}

#[derive(Clone, Copy)]
struct Parameter {
    /// The original, for its name and span.
    model: Variable,
    /// Whether the worker takes it.
    is_passed: bool,
}

impl Partial {
    fn apply(&self, arguments: impl IntoIterator<Item = Atom>) -> Self {
        let mut further = Self { applied: self.applied + 1, ..self.clone() };
        let passed = self.stages[self.applied].iter().zip(arguments).filter(|(it, _)| it.is_passed);
        further.arguments.extend(passed.map(|(_, argument)| argument));
        further
    }

    /// The term that gives this value, which has type `ty`.
    fn build(&self, rewriter: &mut Rewriter, ty: impl FnOnce() -> TypeId, span: Span) -> Term {
        if self.applied == self.stages.len() {
            return Term::Call {
                function: self.worker.into(),
                arguments: self.arguments.clone(),
                span,
            };
        }
        let closure = rewriter.variable_like(self.worker, ty());
        let (parameters, body) = self.next_stage(rewriter, rewriter.program[closure].ty);
        rewriter.define(closure, parameters, body);
        Term::value(closure)
    }

    /// The parameters and the body of the function of type `ty` that takes the next arguments.
    /// Its code has no site, and so takes that of any call that it is inlined at.
    fn next_stage(&self, rewriter: &mut Rewriter, ty: TypeId) -> (Variables, BodyId) {
        let (types, results) = rewriter.program.types.function_parts(ty);
        let (types, results) =
            (rewriter.program.types.to_vec(types), rewriter.program.types.to_vec(results));
        let models = self.stages[self.applied].iter().zip(types);
        let parameters: Variables =
            models.map(|(it, ty)| rewriter.variable_like(it.model, ty)).collect();
        let site = std::mem::take(&mut rewriter.span);
        rewriter.begin_body();
        let tail = self.apply(parameters.iter().copied().map(Atom::from)).build(
            rewriter,
            || results[0],
            Span::NONE,
        );
        let body = rewriter.end_body(tail);
        rewriter.span = site;
        (parameters, body)
    }
}

impl Rewrite for Uncurrying<'_> {
    fn binding(&mut self, rewriter: &mut Rewriter, Binding { variables, term }: Binding) {
        if let Term::Functions(functions) = &term {
            return self.group(rewriter, &variables, functions);
        }
        let further = self.further(&term).filter(|further| further.applied < further.stages.len());
        let further = further.map(|further| (variables[0], further));
        rewriter.keep(self, Binding { variables, term });
        if let Some((result, further)) = further
            && let Atom::Variable(closure) = rewriter.resolve(result.into())
        {
            self.partial.insert(closure, further);
        }
    }

    fn term(&mut self, rewriter: &mut Rewriter, term: Term) -> Term {
        let (Some(further), &Term::Call { function, span, .. }) = (self.further(&term), &term)
        else {
            return rewriter.descend(self, term);
        };
        self.report.count("calls uncurried");
        let ty = rewriter.type_of(function);
        let results = rewriter.program.types.to_vec(rewriter.program.types.function_parts(ty).1);
        further.build(rewriter, || results[0], span)
    }
}

impl Uncurrying<'_> {
    /// What a call gives, if it passes further arguments to a curried function.
    fn further(&self, term: &Term) -> Option<Partial> {
        let Term::Call { function, arguments, .. } = term else { return None };
        Some(self.partial.get(&function.variable()?)?.apply(arguments.iter().copied()))
    }

    fn group(&mut self, rewriter: &mut Rewriter, variables: &[Variable], functions: &[FunctionId]) {
        // Every worker is known before any body is read, so that recursive calls find theirs.
        let (mut workers, mut wrappers) = (Vec::new(), Vec::new());
        for (&variable, &function) in variables.iter().zip(functions) {
            let chain = self.chain(rewriter.program, variable, function);
            let span = rewriter.program[variable].span;
            if chain.len() == 1 || !self.report.permits("functions uncurried", span) {
                workers.push((variable, function));
                continue;
            }
            let (partial, worker) = self.split(rewriter, variable, &chain);
            workers.push((partial.worker, worker));
            let (parameters, body) = partial.next_stage(rewriter, rewriter.program[variable].ty);
            wrappers.push((variable, rewriter.function(parameters, body)));
            self.partial.insert(variable, partial);
        }
        for (_, function) in &mut workers {
            *function = rewriter.descend_function(self, *function);
        }
        let (variables, functions): (Variables, _) = workers.into_iter().chain(wrappers).unzip();
        rewriter.push(variables, Term::Functions(functions));
    }

    /// A function and those that it returns in turn, doing nothing else.
    fn chain(
        &self,
        program: &Program,
        variable: Variable,
        function: FunctionId,
    ) -> Vec<(Variable, FunctionId)> {
        let mut chain = vec![(variable, function)];
        if self.census.applications(variable) == 0 {
            return chain;
        }
        while let Some(&(_, last)) = chain.last()
            && chain.len() < MOST_STAGES
            && let Body { bindings, tail: Term::Return(results) } = &program[program[last].body]
            && let [Binding { variables, term: Term::Functions(functions) }] = &bindings[..]
            && let (&[inner], &[Atom::Variable(result)]) = (&variables[..], &results[..])
            && inner == result
            && self.census.uses(inner) == 1
        {
            chain.push((inner, functions[0]));
        }
        chain
    }

    /// Makes the worker for a chain. It gets all the parameters, and the innermost body.
    fn split(
        &mut self,
        rewriter: &mut Rewriter,
        variable: Variable,
        chain: &[(Variable, FunctionId)],
    ) -> (Partial, FunctionId) {
        let program = &mut *rewriter.program;
        let (name, count) = (program[variable].qualified_name(), chain.len());
        self.report.remark(program[variable].span, || {
            format!("`{name}` takes its {count} curried arguments at once")
        });
        let (innermost, worker) = chain[count - 1];
        let stage = |&(_, function): &(_, FunctionId)| {
            let is_passed = |model| function == worker || self.census.uses(model) > 0;
            let models = program[function].parameters.iter();
            models.map(|&model| Parameter { model, is_passed: is_passed(model) }).collect()
        };
        let stages: Rc<[Vec<_>]> = chain.iter().map(stage).collect();
        let inlining = chain.iter().rev().map(|&(_, function)| program[function].inlining);
        program[worker].inlining =
            inlining.into_iter().find(|&it| it != Inlining::Automatic).unwrap_or_default();
        program[worker].parameters =
            stages.iter().flatten().filter(|it| it.is_passed).map(|it| it.model).collect();

        let types: TypeVec = program[worker].parameters.iter().map(|&it| program[it].ty).collect();
        let results = program.types.to_vec(program.types.function_parts(program[innermost].ty).1);
        let ty = program.types.function(&types, &results);
        let partial = Partial {
            worker: rewriter.variable_like(variable, ty),
            stages,
            applied: 0,
            arguments: Atoms::new(),
        };
        (partial, worker)
    }
}
