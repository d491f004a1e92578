//! Copying a wrapper's body to one call, and so on for the calls in that.

use hashbrown::HashMap;

use super::{LARGEST_WRAPPER, MOST_WRAPPERS, Role, Survey};
use crate::{
    Atom, Atoms, Binding, FunctionId, Program, Rewrite, Rewriter, Substitution, Term, TypeList,
    Variable,
};

/// Gives what stands for the results of `call`.
pub(super) fn unfold(survey: &mut Survey, rewriter: &mut Rewriter, call: Term) -> Term {
    Unfolding { survey, made: HashMap::new(), fuel: MOST_WRAPPERS }.term(rewriter, call)
}

struct Unfolding<'a, 'b> {
    survey: &'a mut Survey<'b>,
    /// The terms of the new variables, which the definitions do not know.
    made: HashMap<Variable, Option<Term>>,
    fuel: u32,
}

/// A function of the old code, as a call names it.
struct Callee {
    /// The variable that defines it.
    function: Variable,
    /// If that is in an abstraction: the abstraction, the variable of its instance, and the types.
    instance: Option<(Variable, Variable, TypeList)>,
    /// The arguments of each curried call, first to last.
    calls: Vec<Atoms>,
}

impl Rewrite for Unfolding<'_, '_> {
    fn binding(&mut self, rewriter: &mut Rewriter, Binding { variables, term }: Binding) {
        match self.term(rewriter, term) {
            Term::Return(atoms) => rewriter.replace_all(&variables, &atoms),
            term => {
                let own = || (variables.len() == 1).then(|| term.clone());
                self.made.extend(variables.iter().map(|&variable| (variable, own())));
                rewriter.append(Binding { variables, term });
            }
        }
    }

    fn term(&mut self, rewriter: &mut Rewriter, term: Term) -> Term {
        struct Copying;
        impl Rewrite for Copying {}

        match term {
            Term::Select { record, field } => {
                self.field(rewriter.program, record, field).map_or(term, Term::value)
            }
            Term::Call { .. } => self.inline(rewriter, &term).unwrap_or(term),
            _ => rewriter.descend(&mut Copying, term),
        }
    }
}

impl Unfolding<'_, '_> {
    fn inline(&mut self, rewriter: &mut Rewriter, call: &Term) -> Option<Term> {
        let fuel = self.fuel.checked_sub(1).filter(|_| !rewriter.program.types.is_overgrown())?;
        let program = &*rewriter.program;
        let Callee { function, instance, calls } = self.callee(program, call)?;
        let stages: Vec<_> = self.survey.definitions.stages(program, function).collect();
        let role = self.survey.role(program, function, MOST_WRAPPERS);
        if stages.len() != calls.len() || !matches!(role, Role::Wrapper | Role::Combinator) {
            return None;
        }
        let (binders, values) = self.arguments(program, &stages, calls)?;
        let body = program[*stages.last()?].body;
        self.fuel = fuel;
        let substitution = match instance {
            None => Substitution::identity(program[function].depth),
            Some((abstraction, instance, types)) => {
                let outer = Substitution::identity(program[abstraction].depth);
                let written_at = program[instance].depth;
                rewriter.program.types.extend(outer, types, written_at)
            }
        };
        Some(rewriter.splice_copy(self, body, substitution, (&binders, &values)))
    }

    fn callee<'p>(&'p self, program: &'p Program, mut term: &'p Term) -> Option<Callee> {
        let (mut calls, mut head) = (Vec::new(), None);
        while let Term::Call { function, arguments, .. } = term
            && calls.len() < LARGEST_WRAPPER
        {
            calls.insert(0, arguments.clone());
            (head, term) = (function.variable(), self.definition(program, *function)?);
        }
        let (head, is_old) = (head?, |variable| !self.made.contains_key(&variable));
        match *term {
            Term::Functions(_) if is_old(head) => {
                Some(Callee { function: head, instance: None, calls })
            }
            Term::Instantiate { abstraction: Atom::Variable(abstraction), types }
                if is_old(abstraction) =>
            {
                let &Term::Abstraction { body, .. } =
                    self.definition(program, abstraction.into())?
                else {
                    return None;
                };
                let ([only], Term::Return(results)) =
                    (&program[body].bindings[..], &program[body].tail)
                else {
                    return None;
                };
                let function = *only.variables.first()?;
                let is_plain =
                    matches!(only.term, Term::Functions(_)) && results[..] == [function.into()];
                is_plain.then_some(Callee {
                    function,
                    instance: Some((abstraction, head, types)),
                    calls,
                })
            }
            _ => None,
        }
    }

    /// The parameters of curried functions, and the fields that are taken between them, with their
    /// values. To take such a field only at the last call would keep its record alive until then.
    fn arguments(
        &self,
        program: &Program,
        stages: &[FunctionId],
        calls: Vec<Atoms>,
    ) -> Option<(Vec<Variable>, Vec<Atom>)> {
        let (mut binders, mut values) = (Vec::<Variable>::new(), Vec::new());
        for (index, (&stage, arguments)) in stages.iter().zip(calls).enumerate() {
            binders.extend(&program[stage].parameters);
            values.extend(arguments);
            for binding in
                program[program[stage].body].bindings.iter().filter(|_| index + 1 < stages.len())
            {
                let Term::Select { record, field } = binding.term else { break };
                let passed = binders.iter().position(|&binder| record == binder.into())?;
                values.push(self.field(program, values[passed], field)?);
                binders.push(binding.variables[0]);
            }
        }
        Some((binders, values))
    }

    fn field(&self, program: &Program, record: Atom, field: u32) -> Option<Atom> {
        let Term::Record(fields) = self.definition(program, record)? else { return None };
        Some(fields[field as usize])
    }

    fn definition<'p>(&'p self, program: &'p Program, atom: Atom) -> Option<&'p Term> {
        match self.made.get(&atom.variable()?) {
            Some(made) => made.as_ref(),
            None => Some(self.survey.definitions.place(atom)?.term(program)),
        }
    }
}
