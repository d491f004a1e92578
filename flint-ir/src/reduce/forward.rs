//! Moves definitions to their uses: calls and instantiations are inlined, and selections,
//! switches and unpackings get their answers. This keeps the program's meaning, and removes the indirections
//! that stand between a cause and its symptom.

use hashbrown::{HashMap, HashSet};

use crate::{
    Atom, Binding, Census, Pattern, Program, Rewrite, Rewriter, Substitution, Term, Variable,
};

/// The definitions that are sure to get no larger by moving.
pub(super) fn sites(program: &Program) -> Vec<Variable> {
    let (census, mut sites) = (Census::new(program), Vec::new());
    program.walk(program.main, &mut |variables, term| {
        let &[variable] = variables else { return };
        let is_site = match term {
            Term::Record(_) | Term::Construct { .. } | Term::Pack { .. } => true,
            Term::Functions(_) | Term::Abstraction { .. } => {
                let mut size = 0;
                program.for_each_body(term, |_, body| size += program.size_of(body));
                census.recursive_uses(variable) == 0 && (census.uses(variable) == 1 || size <= 2)
            }
            _ => false,
        };
        sites.extend(is_site.then_some(variable));
    });
    sites
}

pub(super) fn apply(program: &mut Program, sites: &HashSet<Variable>) {
    Rewriter::run(program, &mut Forwarding { sites, definitions: HashMap::new() });
}

struct Forwarding<'a> {
    sites: &'a HashSet<Variable>,
    definitions: HashMap<Variable, Term>,
}

impl Rewrite for Forwarding<'_> {
    fn binding(&mut self, rewriter: &mut Rewriter, mut binding: Binding) {
        match binding.variables[..] {
            [variable] if self.sites.contains(&variable) => {
                binding.term = rewriter.descend(self, binding.term);
                self.definitions.insert(variable, binding.term.clone());
                rewriter.push(binding.variables, binding.term);
            }
            _ => rewriter.keep(self, binding),
        }
    }

    fn term(&mut self, rewriter: &mut Rewriter, term: Term) -> Term {
        let known = term.head().and_then(Atom::variable).and_then(|head| {
            Some((rewriter.program[head].depth, self.definitions.get(&head)?.clone()))
        });
        let Some((depth, definition)) = known else { return rewriter.descend(self, term) };
        let outer = Substitution::identity(depth);
        match (&term, definition) {
            (Term::Select { field, .. }, Term::Record(fields)) => {
                Term::value(fields[*field as usize])
            }
            (Term::Call { arguments, .. }, Term::Functions(functions)) => {
                let function = rewriter.program[functions[0]].clone();
                rewriter.splice_copy(
                    &mut Keep,
                    function.body,
                    outer,
                    (&function.parameters, arguments),
                )
            }
            (Term::Instantiate { types, .. }, Term::Abstraction { body, .. }) => {
                let substitution = rewriter.instantiation(outer, *types);
                rewriter.splice_copy(&mut Keep, body, substitution, (&[], &[]))
            }
            (Term::Switch { arms, default, .. }, Term::Construct { constructor, fields, .. }) => {
                let arm = arms.iter().find(|arm| arm.pattern == Pattern::Constructor(constructor));
                if let Some(arm) = arm {
                    rewriter.replace_all(&arm.fields, &fields);
                }
                let body = arm.map(|arm| arm.body).or(*default);
                rewriter.splice(self, body.expect("a switch is exhaustive"))
            }
            (
                &Term::Unpack { contents, body, .. },
                Term::Pack { witnesses, contents: value, .. },
            ) => {
                rewriter.replace(contents, value);
                let opened = rewriter.revelation(witnesses, depth);
                rewriter.under(opened, |rewriter| rewriter.splice(self, body))
            }
            _ => rewriter.descend(self, term),
        }
    }
}

/// Changes nothing, but that copies become replacements.
pub(super) struct Keep;

impl Rewrite for Keep {}
