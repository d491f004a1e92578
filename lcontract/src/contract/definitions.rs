//! Functions and abstractions: put aside, moved to their one use, or finished where they stand.

use std::mem::replace;

use flint_ir::{
    Atom, Binding, Body, BodyId, FunctionId, Inlining, Program, Rewriter, Substitution, Term,
    TypeParameter, Variable, Variables, strongly_connected_components,
};
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::Contraction;

/// Nothing is inlined into code that is nested deeper than this. A chain of functions that each
/// call the next once would otherwise nest as deep as the program is long.
const DEEPEST_INLINING: u32 = 1000;

/// The most bindings in a [slight](is_slight) function.
const LONGEST_SLIGHT: usize = 8;

/// The definitions that have been met and not yet contracted.
#[derive(Default)]
pub(super) struct Definitions {
    pending: HashMap<Variable, (Definition, Substitution)>,
    /// Under its first member: each recursive group, and how often it mentions its own members.
    groups: HashMap<Variable, (Variables, u32)>,
}

enum Definition {
    Function(FunctionId),
    Abstraction(Vec<TypeParameter>, BodyId),
}

impl Contraction<'_> {
    /// Puts a group aside, cut into its strongly connected parts. A function that is left alone
    /// may then be inlined, and a part that only its own members mention is seen to be dead.
    pub(super) fn define_functions(
        &mut self,
        rewriter: &mut Rewriter,
        variables: &[Variable],
        functions: &[FunctionId],
    ) {
        if let (&[variable], &[function]) = (variables, functions) {
            let inner_uses = self.known.census.recursive_uses(variable);
            return self.define_component(rewriter, &[(variable, function)], inner_uses);
        }
        let positions: HashMap<_, _> = variables.iter().copied().zip(0..).collect();
        let mentioned = |&member: &Variable| {
            self.known
                .census
                .siblings_mentioned(member)
                .iter()
                .map(|other| positions[other])
                .collect()
        };
        let graph: Vec<Vec<usize>> = variables.iter().map(mentioned).collect();
        for component in strongly_connected_components(&graph) {
            let mentions = component.iter().flat_map(|&member| &graph[member]);
            let inner_uses =
                mentions.filter(|other| component.binary_search(other).is_ok()).count();
            let members: Vec<_> =
                component.iter().map(|&at| (variables[at], functions[at])).collect();
            self.define_component(rewriter, &members, inner_uses as u32);
        }
    }

    fn define_component(
        &mut self,
        rewriter: &mut Rewriter,
        members: &[(Variable, FunctionId)],
        inner_uses: u32,
    ) {
        let (first, function) = members[0];
        if inner_uses > 0 {
            let variables = members.iter().map(|&(variable, _)| variable).collect();
            self.definitions.groups.insert(first, (variables, inner_uses));
        } else if let Some(target) = forwards_to(rewriter, function)
            && self.report.permits("eta-reductions", rewriter.program[first].span)
        {
            self.substitute(rewriter, first, target);
            return self.discard_body(rewriter, rewriter.program[function].body);
        }
        for &(variable, function) in members {
            let pending = (Definition::Function(function), rewriter.substitution());
            self.definitions.pending.insert(variable, pending);
        }
        rewriter.defer(first);
    }

    pub(super) fn define_abstraction(
        &mut self,
        rewriter: &mut Rewriter,
        variable: Variable,
        parameters: Vec<TypeParameter>,
        body: BodyId,
    ) {
        let pending = (Definition::Abstraction(parameters, body), rewriter.substitution());
        self.definitions.pending.insert(variable, pending);
        rewriter.defer(variable);
    }

    /// Contracts a call or an instantiation: if it is the only use of a definition, that moves here.
    pub(super) fn apply(&mut self, rewriter: &mut Rewriter, term: Term) -> Term {
        let (Term::Call { function: Atom::Variable(applied), .. }
        | Term::Instantiate { abstraction: Atom::Variable(applied), .. }) = term
        else {
            return term;
        };
        if self.known.uses(applied) != 1 || self.nesting > DEEPEST_INLINING {
            return term;
        }
        let (body, substitution) = match (self.definitions.pending.get(&applied), &term) {
            (
                Some(&(Definition::Function(id), substitution)),
                Term::Call { arguments, span, .. },
            ) if rewriter.program[id].inlining != Inlining::Never
                && (rewriter.program[applied].depth >= self.abstraction
                    || is_slight(rewriter.program, id))
                && self.report.permits("functions inlined", *span) =>
            {
                let callee = &rewriter.program[applied];
                self.report.remark_on_call(*span, callee.span, || {
                    format!("`{}` is inlined: no other use of it is left", callee.qualified_name())
                });
                let function = rewriter.program[id].clone();
                self.pass_values(rewriter, &function.parameters, arguments);
                (function.body, substitution)
            }
            (Some(&(Definition::Abstraction(_, body), outer)), Term::Instantiate { types, .. })
                if !rewriter.program.types.is_overgrown()
                    && self.report.permits("abstractions inlined", rewriter.span) =>
            {
                (body, rewriter.instantiation(outer, *types))
            }
            _ => return term,
        };
        self.definitions.pending.remove(&applied);
        self.known.release(applied.into());
        rewriter.under(substitution, |rewriter| self.splice(rewriter, body))
    }

    /// Comes back to a definition whose whole scope has been contracted.
    pub(super) fn finish_definition(&mut self, rewriter: &mut Rewriter, first: Variable) {
        let (mut members, inner_uses) = self
            .definitions
            .groups
            .remove(&first)
            .unwrap_or_else(|| (Variables::from_slice(&[first]), 0));
        let is_live =
            members.iter().map(|&member| self.known.uses(member)).sum::<u32>() > inner_uses;
        // A member with one use waits for the others, since one of them may inline it.
        members.sort_by_key(|&member| self.known.uses(member) == 1);
        let mut finished = SmallVec::<[_; 2]>::new();
        for member in members {
            let Some((definition, _)) = self.definitions.pending.remove(&member) else { continue };
            match definition {
                Definition::Function(function) if is_live => {
                    self.stretch.end();
                    finished.push((member, rewriter.descend_function(self, function)));
                }
                Definition::Abstraction(parameters, body) if is_live => {
                    let outer = replace(&mut self.abstraction, rewriter.depth().inside());
                    self.stretch.end();
                    let term = rewriter.descend(self, Term::Abstraction { parameters, body });
                    self.abstraction = outer;
                    rewriter.push([member], term);
                }
                Definition::Function(function) => {
                    self.report.count("dead functions");
                    self.discard_body(rewriter, rewriter.program[function].body);
                }
                Definition::Abstraction(_, body) => {
                    self.report.count("dead abstractions");
                    self.discard_body(rewriter, body);
                }
            }
        }
        if !finished.is_empty() {
            finished.sort_unstable();
            let (variables, functions): (Variables, _) = finished.into_iter().unzip();
            rewriter.append(Binding { variables, term: Term::Functions(functions) });
        }
    }
}

/// Whether a function is too short for its copies to matter. Any other stays out of an abstraction
/// that it was not defined in, since cloning would copy it for types that it does not mention.
fn is_slight(program: &Program, function: FunctionId) -> bool {
    let body = &program[program[function].body];
    let mut has_bodies = false;
    body.bindings.len() <= LONGEST_SLIGHT && {
        body.terms().for_each(|term| program.for_each_body(term, |_, _| has_bodies = true));
        !has_bodies
    }
}

/// The function to which this one only hands its arguments.
fn forwards_to(rewriter: &Rewriter, function: FunctionId) -> Option<Atom> {
    let function = &rewriter.program[function];
    let Body { bindings, tail: Term::Call { function: target, arguments, .. } } =
        &rewriter.program[function.body]
    else {
        return None;
    };
    let parameters = function.parameters.iter().map(|&parameter| Atom::from(parameter));
    (bindings.is_empty()
        && function.inlining != Inlining::Never
        && parameters.eq(arguments.iter().copied()))
    .then(|| rewriter.resolve(*target))
}
