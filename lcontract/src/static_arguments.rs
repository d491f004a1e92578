//! The static argument transformation: a loop stops passing itself the same function.
//!
//! ```text
//! before                              after
//! fun app(f, list) {                  fun app(f, list) {
//!   ... f(head) ... app(f, tail)        fun app(list) { ... f(head) ... app(tail) }
//! }                                     app(list)
//!                                     }
//! ```
//!
//! The outer function is no longer recursive, so [`crate::Inline`] can copy it to a call that
//! passes a known function, and the loop there calls that function directly. Together the two
//! passes specialise higher-order functions. Only parameters that hold functions are taken out,
//! since nothing is gained on the others.

use flint_ir::{
    Atom, Atoms, Binding, BodyId, Census, Diagnostic, FunctionId, Inlining, Pass, Program, Report,
    Rewrite, Rewriter, Term, Type, TypeVec, Variable, Variables,
};
use hashbrown::HashMap;

/// Takes the function parameters that never change out of self-recursive functions.
#[derive(Clone, Copy, Debug, Default)]
pub struct StaticArguments;

impl Pass for StaticArguments {
    fn name(&self) -> &'static str {
        "static-arguments"
    }

    fn description(&self) -> &'static str {
        "make a recursive higher-order function a loop inside one that can be inlined"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        let mut search = Search { program, open: HashMap::new(), found: HashMap::new() };
        search.body(program.main, &Census::new(program));
        let candidates = search.found;
        if !candidates.is_empty() {
            Rewriter::run(
                program,
                &mut Transformation { candidates, loops: HashMap::new(), report },
            );
        }
        Ok(())
    }
}

/// For each parameter, whether it holds a function that every recursive call passes on unchanged.
type Statics = Vec<bool>;

struct Search<'program> {
    program: &'program Program,
    /// The candidates whose bodies enclose the search, with the recursive calls seen so far.
    open: HashMap<Variable, (FunctionId, Statics, u32)>,
    found: HashMap<Variable, Statics>,
}

impl Search<'_> {
    fn body(&mut self, body: BodyId, census: &Census) {
        let program = self.program;
        for Binding { variables, term } in &program[body].bindings {
            let (Term::Functions(functions), &[variable]) = (term, &variables[..]) else {
                self.term(term, census);
                continue;
            };
            let function = &program[functions[0]];
            let is_function = |&parameter: &Variable| {
                matches!(program.types[program[parameter].ty], Type::Function { .. })
            };
            if census.recursive_uses(variable) > 0 && function.inlining != Inlining::Never {
                let statics = function.parameters.iter().map(is_function).collect();
                self.open.insert(variable, (functions[0], statics, 0));
            }
            self.body(function.body, census);
            if let Some((_, statics, calls)) = self.open.remove(&variable)
                && calls == census.recursive_uses(variable)
                && statics.contains(&true)
            {
                self.found.insert(variable, statics);
            }
        }
        self.term(&program[body].tail, census);
    }

    fn term(&mut self, term: &Term, census: &Census) {
        let program = self.program;
        if let Term::Call { function: Atom::Variable(callee), arguments, .. } = term
            && let Some((function, statics, calls)) = self.open.get_mut(callee)
        {
            *calls += 1;
            let pairs = program[*function].parameters.iter().zip(arguments);
            for (is_static, (&parameter, &argument)) in statics.iter_mut().zip(pairs) {
                *is_static &= argument == parameter.into();
            }
        }
        program.for_each_body(term, |_, body| self.body(body, census));
    }
}

struct Transformation<'report> {
    candidates: HashMap<Variable, Statics>,
    /// For each candidate whose body is being read, its inner loop.
    loops: HashMap<Variable, Variable>,
    report: &'report mut Report,
}

impl Rewrite for Transformation<'_> {
    fn binding(&mut self, rewriter: &mut Rewriter, binding: Binding) {
        let (Term::Functions(functions), &[outer]) = (&binding.term, &binding.variables[..]) else {
            return rewriter.keep(self, binding);
        };
        let (inner_function, Some(statics)) = (functions[0], self.candidates.get(&outer)) else {
            return rewriter.keep(self, binding);
        };
        let declaration = rewriter.program[outer];
        if !self.report.permits("loops made", declaration.span) {
            return rewriter.keep(self, binding);
        }
        self.report.remark(declaration.span, || {
            format!(
                "`{}` always passes itself the same function, so it becomes a loop",
                declaration.qualified_name()
            )
        });

        let (mut parameters, mut varying, mut initial) =
            (Variables::new(), Variables::new(), Atoms::new());
        for (parameter, &is_static) in
            rewriter.program[inner_function].parameters.clone().into_iter().zip(statics)
        {
            if is_static {
                parameters.push(parameter);
            } else {
                let ty = rewriter.program[parameter].ty;
                let first = rewriter.variable_like(parameter, ty);
                parameters.push(first);
                initial.push(first.into());
                varying.push(parameter);
            }
        }
        let program = &mut *rewriter.program;
        let types: TypeVec = varying.iter().map(|&parameter| program[parameter].ty).collect();
        let results = program.types.to_vec(program.types.function_parts(declaration.ty).1);
        let ty = program.types.function(&types, &results);
        program[inner_function].parameters = varying;
        let inlining = std::mem::take(&mut program[inner_function].inlining);

        let inner = rewriter.variable_like(outer, ty);
        self.loops.insert(outer, inner);
        let inner_function = rewriter.descend_function(self, inner_function);
        self.loops.remove(&outer);
        // Both functions are parts of one in the source.
        let scope = rewriter
            .program
            .sources
            .host(rewriter.program.site_within(rewriter.program[inner_function].body));
        let span = declaration.span.within(scope);
        rewriter.program[inner].span = span;
        let body = rewriter.body(|builder| {
            builder.push([inner], Term::Functions([inner_function].into_iter().collect()));
            Term::Call { function: inner.into(), arguments: initial, span }
        });
        let function = rewriter.function(parameters, body);
        rewriter.program[function].inlining = inlining;
        rewriter.push([outer], Term::Functions([function].into_iter().collect()));
    }

    fn term(&mut self, rewriter: &mut Rewriter, term: Term) -> Term {
        if let Term::Call { function: Atom::Variable(callee), ref arguments, span } = term
            && let Some(&inner) = self.loops.get(&callee)
        {
            let varying = arguments
                .iter()
                .zip(&self.candidates[&callee])
                .filter(|(_, is_static)| !**is_static);
            return Term::Call {
                function: inner.into(),
                arguments: varying.map(|(&it, _)| it).collect(),
                span,
            };
        }
        rewriter.descend(self, term)
    }
}
