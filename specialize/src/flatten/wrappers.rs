//! Splits a function that is both called and passed on into a worker and a wrapper.
//!
//! The calls keep the function, and every other mention gets a wrapper that calls it. The two are
//! then in different flow classes. If they end up with one type, contraction eta-reduces the wrapper.

use flint_ir::{
    Atom, Binding, Census, Program, Rewrite, Rewriter, Span, Term, Type, Variable, Variables,
};
use hashbrown::HashMap;

pub(super) fn wrap_escaping(program: &mut Program) {
    let census = Census::new(program);
    Rewriter::run(program, &mut Wrapping { census, wrappers: HashMap::new() });
}

struct Wrapping {
    census: Census,
    wrappers: HashMap<Variable, Variable>,
}

impl Rewrite for Wrapping {
    fn binding(&mut self, rewriter: &mut Rewriter, mut binding: Binding) {
        let Term::Functions(functions) = &binding.term else {
            return rewriter.keep(self, binding);
        };
        let mut added = Vec::new();
        for (&worker, &function) in binding.variables.iter().zip(functions) {
            let program = &*rewriter.program;
            let models = program[function].parameters.clone();
            let is_record =
                |&it: &Variable| matches!(program.types[program[it].ty], Type::Record(_));
            if !self.census.escapes(worker)
                || self.census.applications(worker) == 0
                || !models.iter().any(is_record)
            {
                continue;
            }
            let mut twin = |model: Variable| {
                let declaration = rewriter.program[model];
                rewriter.program.variables.alloc(declaration)
            };
            let (wrapper, parameters) =
                (twin(worker), models.into_iter().map(twin).collect::<Variables>());
            let arguments = parameters.iter().copied().map(Atom::from).collect();
            // A wrapper has no site, and takes that of any call that it is inlined at.
            let call = Term::Call { function: worker.into(), arguments, span: Span::NONE };
            let body = rewriter.at(Span::NONE, |builder| builder.body(|_| call));
            added.push((wrapper, rewriter.function(parameters, body)));
            self.wrappers.insert(worker, wrapper);
        }
        let Term::Functions(mut functions) = rewriter.descend(self, binding.term) else {
            unreachable!("descending keeps the term")
        };
        for (wrapper, function) in added {
            binding.variables.push(wrapper);
            functions.push(function);
        }
        rewriter.push(binding.variables, Term::Functions(functions));
    }

    fn term(&mut self, rewriter: &mut Rewriter, mut term: Term) -> Term {
        let wrap = |atom: &mut Atom| {
            if let Some(&wrapper) = atom.variable().and_then(|it| self.wrappers.get(&it)) {
                *atom = wrapper.into();
            }
        };
        match &mut term {
            Term::Call { arguments, .. } => arguments.iter_mut().for_each(wrap),
            term => term.for_each_operand_mut(wrap),
        }
        rewriter.descend(self, term)
    }
}
