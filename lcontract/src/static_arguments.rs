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
    Atom, Atoms, Binding, Body, BodyId, Diagnostic, Function, FunctionId, Inlining, Pass, Program,
    Report, Rewrite, Rewriter, SideTable, Term, Type, TypeVec, Variable, Variables,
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
        let (open, found, encloses) = Default::default();
        let mut search = Search { program, open, found, encloses };
        search.body(program.main);
        let Search { found: candidates, encloses, .. } = search;
        let loops = HashMap::new();
        Rewriter::run(program, &mut Transformation { candidates, encloses, loops, report });
        Ok(())
    }
}

/// For each parameter, whether it holds a function that every recursive call passes on unchanged.
type Statics = Vec<bool>;

struct Search<'program> {
    program: &'program Program,
    /// The higher-order functions whose bodies enclose the search, unless they escape there.
    open: HashMap<Variable, Recursion>,
    found: HashMap<Variable, Statics>,
    /// Whether a body has any of those inside it.
    encloses: SideTable<Body, bool>,
}

/// What a function's calls of itself have shown so far.
struct Recursion {
    function: FunctionId,
    statics: Statics,
    has_call: bool,
}

impl Search<'_> {
    fn body(&mut self, body: BodyId) {
        let (program, found) = (self.program, self.found.len());
        for Binding { variables, term } in &program[body].bindings {
            match (term, &variables[..]) {
                (Term::Functions(functions), &[variable]) => self.function(variable, functions[0]),
                _ => self.term(term),
            }
        }
        self.term(&program[body].tail);
        if self.found.len() > found {
            self.encloses[body] = true;
        }
    }

    fn function(&mut self, variable: Variable, function: FunctionId) {
        let program = self.program;
        let Function { parameters, body, inlining, .. } = &program[function];
        let is_function = |&parameter: &Variable| {
            matches!(program.types[program[parameter].ty], Type::Function { .. })
        };
        if *inlining != Inlining::Never && parameters.iter().any(is_function) {
            let statics = parameters.iter().map(is_function).collect();
            self.open.insert(variable, Recursion { function, statics, has_call: false });
        }
        self.body(*body);
        if let Some(Recursion { statics, has_call: true, .. }) = self.open.remove(&variable)
            && statics.contains(&true)
        {
            self.found.insert(variable, statics);
        }
    }

    fn term(&mut self, term: &Term) {
        let program = self.program;
        match term {
            _ if self.open.is_empty() => {}
            Term::Call { function, arguments, .. } => {
                if let Some(recursion) = function.variable().and_then(|it| self.open.get_mut(&it)) {
                    recursion.has_call = true;
                    let pairs = program[recursion.function].parameters.iter().zip(arguments);
                    for (is_static, (&parameter, &argument)) in
                        recursion.statics.iter_mut().zip(pairs)
                    {
                        *is_static &= argument == parameter.into();
                    }
                }
                arguments.iter().for_each(|&argument| self.escape(argument));
            }
            _ => term.for_each_operand(|atom| self.escape(atom)),
        }
        program.for_each_body(term, |_, body| self.body(body));
    }

    fn escape(&mut self, atom: Atom) {
        if let Atom::Variable(variable) = atom {
            self.open.remove(&variable);
        }
    }
}

/// It reads only the candidates and the bodies around them. So it can replace no variable, and a
/// copy stays a binding.
struct Transformation<'report> {
    candidates: HashMap<Variable, Statics>,
    encloses: SideTable<Body, bool>,
    /// For each candidate whose body is being read, its inner loop.
    loops: HashMap<Variable, Variable>,
    report: &'report mut Report,
}

impl Transformation<'_> {
    fn keep(&mut self, rewriter: &mut Rewriter, Binding { variables, term }: Binding) {
        let term = self.term(rewriter, term);
        rewriter.append(Binding { variables, term });
    }
}

impl Rewrite for Transformation<'_> {
    fn body(&mut self, rewriter: &mut Rewriter, _: &[Variable], body: BodyId) -> BodyId {
        if self.loops.is_empty() && !self.encloses[body] {
            return body;
        }
        rewriter.nested(self, |this, rewriter| rewriter.splice(this, body))
    }

    fn binding(&mut self, rewriter: &mut Rewriter, binding: Binding) {
        let (Term::Functions(functions), &[outer]) = (&binding.term, &binding.variables[..]) else {
            return self.keep(rewriter, binding);
        };
        let (inner_function, Some(statics)) = (functions[0], self.candidates.get(&outer)) else {
            return self.keep(rewriter, binding);
        };
        let declaration = rewriter.program[outer];
        if !self.report.permits("loops made", declaration.span) {
            return self.keep(rewriter, binding);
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
