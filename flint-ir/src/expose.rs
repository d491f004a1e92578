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

mod unfolding;

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use crate::{Atom, Atoms, Definitions, Inlining, Place, Program, Report, Revision, Term, Variable};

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
                unfolding::unfold(&mut survey, rewriter, call)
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
        let arguments = application.arguments.iter().flatten();
        let operands: Atoms = arguments.flat_map(|it| self.spread(program, it)).copied().collect();
        let leads = operands.into_iter().any(|operand| self.leads(program, operand, fuel));
        if leads { Role::Combinator } else { Role::Other }
    }

    /// Whether an operand is a function that leads to a wanted one.
    fn leads(&mut self, program: &Program, operand: Atom, fuel: u32) -> bool {
        if let Some((function, _)) = self.definitions.function(program, operand) {
            return matches!(self.role(program, function, fuel), Role::Wanted | Role::Wrapper);
        }
        let is_partial =
            |place: &Place| fuel > 0 && self.definitions.is_plumbing(program, place.term(program));
        let Some(place) = self.definitions.place(operand).filter(is_partial) else { return false };
        let known = self.partial.get(&place).copied();
        let role =
            known.unwrap_or_else(|| self.role_of_call(program, place.term(program), fuel - 1));
        *self.partial.entry(place).or_insert(role) != Role::Other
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
        let stages: SmallVec<[_; 4]> = definitions.stages(program, function).collect();
        let (outer, body) = (program[*stages.first()?].body, program[*stages.last()?].body);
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
