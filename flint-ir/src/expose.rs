//! Bringing together calls that small functions stand between.
//!
//! ```text
//! fun sum xs = foldl op+ 0 xs
//!
//! before                                  after
//! xs |> (map f o filter p) |> sum         foldl op+ 0 (map f (filter p xs))
//! ```
//!
//! A pass that knows the meaning of some functions has to run before the inliner, which would take
//! those apart too. So this inlines only *wrappers*, which are short and have no choice or loop, and
//! only where one of the wanted functions is then called on the result of another.

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use crate::{
    Atom, Atoms, Binding, Definitions, FunctionId, Inlining, Place, Program, Report, Revision,
    Rewrite, Rewriter, Substitution, Term, Variable,
};

/// The most terms in a wrapper, with those of the functions that it defines.
const LARGEST_WRAPPER: usize = 40;

/// The most wrappers that one call unfolds into, and that one question looks through.
const MOST_WRAPPERS: u32 = 16;

/// Inlines the wrappers and combinators, such as `o`, that stand between calls of the functions
/// that are `wanted`. Gives the definitions of the program that results.
pub fn expose_calls(
    program: &mut Program,
    report: &mut Report,
    wanted: impl Fn(&Program, Variable) -> bool,
) -> Definitions {
    let mut definitions = Definitions::new(program);
    // A wrapper that gives a function may give a combinator's, whose call is then for a second round.
    for _ in 0..2 {
        let (roles, partial) = Default::default();
        let mut survey = Survey { definitions: &definitions, wanted: &wanted, roles, partial };
        let mut places = survey.places(program);
        places.retain(|place| report.permits("wrappers inlined", place.site(program)));
        if places.is_empty() {
            break;
        }
        let mut results = places.iter().flat_map(|place| place.variables(program));
        let gives_function = results.any(|&result| definitions.census().applications(result) > 0);
        let mut revision = Revision::new(program, &definitions);
        for place in places {
            revision.replace(place, |rewriter| {
                let call = place.term(rewriter.program).clone();
                Unfolding { survey: &mut survey, made: HashMap::new(), fuel: MOST_WRAPPERS }
                    .term(rewriter, call)
            });
        }
        revision.finish();
        definitions = Definitions::new(program);
        if !gives_function {
            break;
        }
    }
    definitions
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    Wanted,
    /// It calls a wanted function, perhaps through others.
    Wrapper,
    /// It calls only what it is given.
    Combinator,
    Other,
}

struct Survey<'a> {
    definitions: &'a Definitions,
    wanted: &'a dyn Fn(&Program, Variable) -> bool,
    roles: HashMap<Variable, Role>,
    /// The roles of the partial applications that are given to combinators.
    partial: HashMap<Place, Role>,
}

impl Survey<'_> {
    /// The calls to unfold, in order.
    fn places(&mut self, program: &Program) -> Vec<Place> {
        let definitions = self.definitions;
        // The calls that lead to a wanted function, and whether each has to be unfolded to show it.
        let (mut leading, mut chosen) = (HashMap::new(), HashSet::new());
        for (place, term) in definitions.terms(program) {
            let Term::Call { function, arguments, .. } = term else { continue };
            let source = |atom: Atom| {
                let source = definitions.place(atom).filter(|it| it.body == place.body)?;
                let is_sole = definitions.census().uses(atom.variable()?) == 1;
                leading.get(&source).filter(|_| is_sole).map(|&is_hidden| (source, is_hidden))
            };
            let role = self.role_of_call(program, term, MOST_WRAPPERS);
            let callee = source(*function).filter(|&(_, is_hidden)| is_hidden);
            if role == Role::Other && callee.is_none() {
                continue;
            }
            let is_hidden = matches!(role, Role::Wrapper | Role::Combinator);
            if is_hidden
                && definitions.application(program, term).is_some_and(|it| !it.is_saturated)
            {
                continue;
            }
            let operands = arguments.iter().flat_map(|it| self.spread(program, it));
            for (source, is_source_hidden) in operands.filter_map(|&operand| source(operand)) {
                chosen.extend(is_source_hidden.then_some(source));
                chosen.extend(is_hidden.then_some(place).into_iter().chain(callee.map(|it| it.0)));
            }
            chosen.extend((role == Role::Combinator).then_some(place));
            if role != Role::Wanted || !definitions.is_plumbing(program, term) {
                leading.insert(place, is_hidden);
            }
        }
        let mut chosen = Vec::from_iter(chosen);
        chosen.sort_unstable();
        chosen
    }

    /// The fields of an argument that is a new record, or else the argument.
    fn spread<'p>(&self, program: &'p Program, argument: &'p Atom) -> &'p [Atom] {
        self.definitions.fields(program, *argument).unwrap_or(std::slice::from_ref(argument))
    }

    /// That of the function that a term calls. A combinator counts only if it is given one that does.
    fn role_of_call(&mut self, program: &Program, call: &Term, fuel: u32) -> Role {
        let Some(application) = self.definitions.application(program, call) else {
            return Role::Other;
        };
        let role = self.role(program, application.function, fuel);
        if role != Role::Combinator {
            return role;
        }
        let operands: Atoms = application
            .arguments
            .iter()
            .flatten()
            .flat_map(|it| self.spread(program, it))
            .copied()
            .collect();
        let leads = |&operand: &Atom| {
            let inner = match (
                self.definitions.function(program, operand),
                self.definitions.place(operand),
            ) {
                (Some((function, _)), _) => {
                    Some(self.role(program, function, fuel)).filter(|&it| it != Role::Combinator)
                }
                (None, Some(place))
                    if fuel > 0 && self.definitions.is_plumbing(program, place.term(program)) =>
                {
                    let known = self.partial.get(&place).copied();
                    let role = known.unwrap_or_else(|| {
                        self.role_of_call(program, place.term(program), fuel - 1)
                    });
                    Some(*self.partial.entry(place).or_insert(role))
                }
                _ => None,
            };
            inner.is_some_and(|it| it != Role::Other)
        };
        if operands.iter().rev().any(leads) { Role::Combinator } else { Role::Other }
    }

    fn role(&mut self, program: &Program, function: Variable, fuel: u32) -> Role {
        if let Some(&role) = self.roles.get(&function) {
            return role;
        }
        let role = if (self.wanted)(program, function) {
            Role::Wanted
        } else {
            self.role_by_body(program, function, fuel).unwrap_or(Role::Other)
        };
        self.roles.insert(function, role);
        role
    }

    fn role_by_body(&mut self, program: &Program, function: Variable, fuel: u32) -> Option<Role> {
        let (definitions, fuel) = (self.definitions, fuel.checked_sub(1)?);
        let (_, first) = definitions.function(program, function.into())?;
        let stages: SmallVec<[_; 4]> =
            std::iter::successors(Some(first), |&it| definitions.curried(program, it)).collect();
        let (outer, body) = (program[first].body, program[*stages.last()?].body);
        let is_wrapper = definitions.census().recursive_uses(function) == 0
            && stages.iter().all(|&stage| program[stage].inlining != Inlining::Never)
            && definitions.extent(body).len() + program[body].bindings.len() < LARGEST_WRAPPER
            && program[body].terms().all(|term| {
                !matches!(term, Term::Switch { .. } | Term::Branch { .. } | Term::Handle { .. })
            });
        if !is_wrapper {
            return None;
        }
        let mut is_closed = true;
        for term in program[body].terms() {
            term.for_each_operand(|atom| {
                is_closed &= atom.variable().is_none_or(|it| definitions.is_bound_within(it, outer))
            });
            is_closed &= matches!(term, Term::Call { .. } | Term::Select { .. } | Term::Record(_));
        }
        if is_closed {
            return Some(Role::Combinator);
        }
        let leads =
            program[body].terms().any(|term| self.role_of_call(program, term, fuel) != Role::Other);
        (leads && program.size_of(body) <= LARGEST_WRAPPER).then_some(Role::Wrapper)
    }
}

/// Copies a wrapper's body to one call, and so on for the calls in that.
struct Unfolding<'a, 'b> {
    survey: &'a mut Survey<'b>,
    /// The terms of the new variables, which the definitions do not know.
    made: HashMap<Variable, Option<Term>>,
    fuel: u32,
}

impl Rewrite for Unfolding<'_, '_> {
    fn binding(&mut self, rewriter: &mut Rewriter, Binding { variables, term }: Binding) {
        match self.term(rewriter, term) {
            Term::Return(atoms) => rewriter.replace_all(&variables, &atoms),
            term => self.append(rewriter, Binding { variables, term }),
        }
    }

    fn term(&mut self, rewriter: &mut Rewriter, term: Term) -> Term {
        struct Copying;
        impl Rewrite for Copying {}

        match term {
            Term::Select { record, field } => match self.definition(rewriter.program, record) {
                Some(Term::Record(fields)) => Term::value(fields[field as usize]),
                _ => term,
            },
            Term::Call { .. } => self.unfold(rewriter, &term).unwrap_or(term),
            _ => rewriter.descend(&mut Copying, term),
        }
    }
}

impl Unfolding<'_, '_> {
    fn unfold(&mut self, rewriter: &mut Rewriter, call: &Term) -> Option<Term> {
        let fuel = self.fuel.checked_sub(1)?;
        let (program, definitions) = (&*rewriter.program, self.survey.definitions);
        let (mut calls, mut term, mut head) = (Vec::new(), call, None);
        while let Term::Call { function, arguments, .. } = term
            && calls.len() < LARGEST_WRAPPER
        {
            calls.push(arguments.clone());
            (head, term) = (function.variable(), self.definition(program, *function)?);
        }
        let (head, known) = (head?, |variable| !self.made.contains_key(&variable));
        let (function, instance) = match *term {
            Term::Functions(_) if known(head) => (head, None),
            Term::Instantiate { abstraction: Atom::Variable(abstraction), types }
                if known(abstraction) =>
            {
                let &Term::Abstraction { body, .. } =
                    self.definition(program, abstraction.into())?
                else {
                    return None;
                };
                let ([Binding { variables, term: Term::Functions(_) }], Term::Return(results)) =
                    (&program[body].bindings[..], &program[body].tail)
                else {
                    return None;
                };
                (results[..] == [variables[0].into()])
                    .then_some((variables[0], Some((abstraction, types))))?
            }
            _ => return None,
        };
        let first = definitions.function(program, function.into()).map(|(_, id)| id);
        let stages: Vec<FunctionId> =
            std::iter::successors(first, |&it| definitions.curried(program, it)).collect();
        let role = self.survey.role(program, function, MOST_WRAPPERS);
        if stages.len() != calls.len()
            || !matches!(role, Role::Wrapper | Role::Combinator)
            || program.types.is_overgrown()
        {
            return None;
        }
        self.fuel = fuel;
        let substitution = match instance {
            None => Substitution::identity(program[function].depth),
            Some((abstraction, types)) => {
                let (outer, from, here) =
                    (program[abstraction].depth, program[head].depth, rewriter.depth());
                let types =
                    rewriter.program.types.map_list(types, |types, ty| types.shift(ty, from, here));
                rewriter.instantiation(Substitution::identity(outer), types)
            }
        };
        let (binders, values) = self.pass_arguments(rewriter, &stages, calls);
        let body = rewriter.program[stages[stages.len() - 1]].body;
        Some(rewriter.splice_copy(self, body, substitution, (&binders, &values)))
    }

    /// The parameters of curried functions, and the fields that are taken between them, with their values.
    fn pass_arguments(
        &mut self,
        rewriter: &mut Rewriter,
        stages: &[FunctionId],
        mut calls: Vec<Atoms>,
    ) -> (Vec<Variable>, Vec<Atom>) {
        let (mut binders, mut values) = (Vec::<Variable>::new(), Vec::new());
        for &stage in stages {
            binders.extend(&rewriter.program[stage].parameters);
            values.extend(calls.pop().expect("the call is saturated"));
            let bindings = if calls.is_empty() {
                &[][..]
            } else {
                &rewriter.program[rewriter.program[stage].body].bindings
            };
            for binding in bindings.to_vec() {
                let Term::Select { record, field } = binding.term else { break };
                let passed = binders.iter().position(|&binder| record == binder.into());
                let select = Term::Select { record: passed.map_or(record, |at| values[at]), field };
                let value = match self.term(rewriter, select) {
                    Term::Return(atoms) => atoms[0],
                    select => {
                        let variable = rewriter.bind("field", select);
                        self.made.insert(variable, None);
                        variable.into()
                    }
                };
                binders.push(binding.variables[0]);
                values.push(value);
            }
        }
        (binders, values)
    }

    fn append(&mut self, rewriter: &mut Rewriter, binding: Binding) {
        let is_single = binding.variables.len() == 1;
        self.made.extend(
            binding.variables.iter().map(|&it| (it, is_single.then(|| binding.term.clone()))),
        );
        rewriter.append(binding);
    }

    fn definition<'p>(&'p self, program: &'p Program, atom: Atom) -> Option<&'p Term> {
        match self.made.get(&atom.variable()?) {
            Some(made) => made.as_ref(),
            None => Some(self.survey.definitions.place(atom)?.term(program)),
        }
    }
}
