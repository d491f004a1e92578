//! Finding where a pattern matches, and putting the replacement there.

use hashbrown::HashMap;

use super::Match;
use super::loading::{Loaded, Rule};
use crate::text::infer_arguments;
use crate::{
    Atom, Atoms, Binding, BodyId, Definitions, Depth, Place, Program, QualifiedNames, Revision,
    Rewrite, Rewriter, Span, Substitution, Term, Type, TypeId, TypeList, TypeVec, Variable,
};

/// A well-typed match of one rule's pattern.
pub(super) struct Found {
    pub(super) rule: usize,
    pub(super) root: Place,
    /// For the rule's parameters.
    pub(super) operands: Vec<Atom>,
    /// For its type parameters, as they are written at the root.
    types: TypeList,
    /// The other terms that do work, in the pattern's order. They move into the replacement.
    moved: Vec<Place>,
    /// Those that are only looked through.
    shared: Vec<Place>,
    /// The program's functions for those that the replacement mentions, or the remark if one is missing.
    functions: Result<Vec<(Variable, Variable)>, String>,
}

impl Loaded {
    /// Every match, by the order of its root and then of its rule.
    pub(super) fn matches(
        &self,
        program: &mut Program,
        definitions: &Definitions,
        names: &QualifiedNames,
    ) -> Vec<Found> {
        let mut shapes = Vec::new();
        for (root, term) in definitions.terms(program) {
            for (index, rule) in self.rules.iter().enumerate() {
                let mut matcher =
                    Matcher { program, definitions, loaded: self, rule, shape: Shape::default() };
                if matcher.term(rule.root(program).0, term) {
                    shapes.push((index, root, matcher.shape));
                }
            }
        }
        let complete = |(index, root, shape): (usize, Place, Shape)| {
            let rule = &self.rules[index];
            let types = shape.type_arguments(program, rule, root, definitions.depth(root.body))?;
            let functions = self.functions_of(program, definitions, names, (rule, types), root);
            let operands =
                rule.parameters.iter().map(|parameter| shape.operands[parameter]).collect();
            let places = program[rule.pattern]
                .bindings
                .iter()
                .filter_map(|it| shape.places.get(it.variables.first()?));
            let (shared, moved) =
                places.copied().partition(|place| is_shareable(program, definitions, *place));
            Some(Found { rule: index, root, operands, types, moved, shared, functions })
        };
        shapes.into_iter().filter_map(complete).collect()
    }

    /// What the replacement's declared functions, or its instances of them, are at `root`.
    fn functions_of(
        &self,
        program: &mut Program,
        definitions: &Definitions,
        names: &QualifiedNames,
        (rule, types): (&Rule, TypeList),
        root: Place,
    ) -> Result<Vec<(Variable, Variable)>, String> {
        let mut mentions = Vec::new();
        program.walk(rule.replacement, &mut |results, term| {
            let instance = match (term, results) {
                (Term::Instantiate { .. }, &[only]) if program[only].depth == rule.depth() => {
                    Some(only)
                }
                _ => None,
            };
            term.for_each_operand(|atom| {
                mentions.extend(
                    atom.variable()
                        .filter(|it| self.functions.contains_key(it))
                        .map(|it| (it, instance)),
                );
            });
        });
        let depth = definitions.depth(root.body);
        let find = |(declared, instance): (Variable, Option<Variable>)| {
            let name = program[declared].qualified_name();
            let candidates = if self.functions[&declared] {
                names.library_functions(name)
            } else {
                names.functions(name)
            };
            let mut wanted = vec![program[declared].ty];
            wanted.extend(instance.map(|it| instantiate(program, it, types)));
            let in_scope = candidates.iter().rev().filter(|&&it| {
                definitions.place(it).is_some_and(|it| definitions.precedes(it, root))
            });
            let mut found = in_scope.filter_map(|&candidate| {
                let actual = program.type_at(candidate.into(), depth);
                wanted.contains(&actual).then_some((declared, candidate))
            });
            found.next().ok_or_else(|| format!("no `{name}` of the right type is in scope"))
        };
        mentions.into_iter().map(find).collect()
    }
}

impl Rule {
    fn depth(&self) -> Depth {
        Depth::new(usize::from(!self.types.is_empty()))
    }
}

/// The type of one of a rule's variables, with these arguments for its type parameters.
fn instantiate(program: &mut Program, variable: Variable, arguments: TypeList) -> TypeId {
    let ty = program.types.list(&[program.variables[variable].ty]);
    let ty = program.types.instantiate(ty, arguments);
    program.types[ty][0]
}

/// Whether using a term's operands in place of its result repeats no work and keeps nothing alive.
fn is_shareable(program: &Program, definitions: &Definitions, place: Place) -> bool {
    let is_number = |&atom: &Atom| {
        matches!(program.types[program.declared_type(atom)], Type::Int(_) | Type::Real(_))
    };
    match place.term(program) {
        Term::Primitive(operation) => {
            operation.primitive.effects().is_empty() && operation.operands.iter().all(is_number)
        }
        Term::Select { .. } => false,
        term => definitions.is_plumbing(program, term),
    }
}

fn uses(term: &Term, variable: Variable) -> bool {
    let mut is_user = false;
    term.for_each_operand(|atom| is_user |= atom == variable.into());
    is_user
}

/// A match whose types are still to be compared.
#[derive(Default)]
struct Shape {
    /// What each variable of the pattern has matched.
    operands: HashMap<Variable, Atom>,
    /// Where, for those that the pattern defines.
    places: HashMap<Variable, Place>,
}

impl Shape {
    fn type_arguments(
        &self,
        program: &mut Program,
        rule: &Rule,
        root: Place,
        depth: Depth,
    ) -> Option<TypeList> {
        let mut pairs: Vec<_> =
            self.operands.iter().map(|(&variable, &atom)| (variable, atom)).collect();
        pairs.sort_unstable();
        let mut wanted: TypeVec = pairs.iter().map(|&(variable, _)| program[variable].ty).collect();
        let mut actual: TypeVec =
            pairs.iter().map(|&(_, atom)| program.type_at(atom, depth)).collect();
        wanted.extend(program.result_types(&rule.root(program).0.clone(), rule.depth())?);
        actual.extend(program.result_types(&root.term(program).clone(), depth)?);
        let types = &mut program.types;
        let arguments = infer_arguments(types, rule.types.len(), &wanted, &actual)?;
        let (wanted, arguments) = (types.list(&wanted), types.list(&arguments));
        let instance = types.instantiate(wanted, arguments);
        (types[instance] == actual[..]).then_some(arguments)
    }
}

struct Matcher<'a> {
    program: &'a Program,
    definitions: &'a Definitions,
    loaded: &'a Loaded,
    rule: &'a Rule,
    shape: Shape,
}

impl Matcher<'_> {
    fn term(&mut self, pattern: &Term, term: &Term) -> bool {
        let is_alike = match (pattern, term) {
            (Term::Call { .. }, Term::Call { .. })
            | (Term::Record(_), Term::Record(_))
            | (Term::Instantiate { .. }, Term::Instantiate { .. }) => true,
            (Term::Primitive(one), Term::Primitive(other)) => one.primitive == other.primitive,
            (
                Term::Construct { constructor: one, .. },
                Term::Construct { constructor: other, .. },
            )
            | (Term::Select { field: one, .. }, Term::Select { field: other, .. }) => one == other,
            _ => false,
        };
        let operands = |term: &Term| {
            let mut operands = Atoms::new();
            term.for_each_operand(|atom| operands.push(atom));
            operands
        };
        is_alike && {
            let (wanted, actual) = (operands(pattern), operands(term));
            wanted.len() == actual.len()
                && wanted.into_iter().zip(actual).all(|(one, other)| self.operand(one, other))
        }
    }

    fn operand(&mut self, pattern: Atom, atom: Atom) -> bool {
        let Atom::Variable(variable) = pattern else { return pattern == atom };
        let bindings = &self.program[self.rule.pattern].bindings;
        let definition =
            bindings.iter().find(|it| it.variables[..] == [variable]).map(|it| &it.term);
        let named = match definition {
            Some(&Term::Instantiate { abstraction: Atom::Variable(abstraction), .. }) => {
                abstraction
            }
            _ => variable,
        };
        let matches = if self.loaded.functions.contains_key(&named) {
            let function = self.definitions.function(self.program, atom);
            function
                .is_some_and(|(function, _)| self.loaded.stands_for(self.program, named, function))
        } else if let Some(&earlier) = self.shape.operands.get(&variable) {
            return earlier == atom;
        } else if let Some(pattern) = definition {
            let place =
                self.definitions.place(atom).filter(|it| it.variables(self.program).len() == 1);
            place.is_some_and(|place| {
                self.term(pattern, place.term(self.program))
                    && self.shape.places.insert(variable, place).is_none()
            })
        } else {
            true
        };
        // A declared function that occurs twice could match two of one name, whose types must agree.
        let ty = |atom| self.program.declared_type(atom);
        matches
            && self
                .shape
                .operands
                .insert(variable, atom)
                .is_none_or(|earlier| ty(earlier) == ty(atom))
    }
}

impl Found {
    /// The terms that go.
    pub(super) fn changed(&self) -> impl Iterator<Item = Place> {
        self.moved.iter().copied().chain([self.root])
    }

    pub(super) fn places(&self) -> impl Iterator<Item = Place> {
        self.changed().chain(self.shared.iter().copied())
    }

    /// Checks that the terms which have matched can run together at the root, in the pattern's order.
    pub(super) fn obstacle(
        &self,
        Match { program, definitions, summaries, retention, .. }: &mut Match,
    ) -> Result<(), String> {
        self.functions.as_ref().map_err(String::clone)?;
        for (index, &place) in self.moved.iter().enumerate() {
            let result = place.variables(program)[0];
            let name = program[result].name;
            if !self.is_private(program, definitions, result) {
                return Err(format!("`{name}` has another use"));
            }
            if place.body != self.root.body {
                return Err(format!("`{name}` is computed outside this function or branch"));
            }
            let between = summaries.between(place, self.root, &self.moved[index..]);
            let verdict = summaries.of_term(place).can_wait_for(between);
            verdict.map_err(|conflict| {
                format!("`{name}` cannot wait for the code that follows it: {conflict}")
            })?;
            let is_burden = |&it: &Variable| {
                self.reads(program, place, it)
                    && !self.reads(program, self.root, it)
                    && !retention.holds_little(it.into())
            };
            if between.allocates
                && let Some(large) =
                    self.operands.iter().filter_map(|it| it.variable()).find(is_burden)
            {
                let large = program[large].name;
                return Err(format!(
                    "`{large}` would be kept alive while the code after `{name}` allocates"
                ));
            }
        }
        Ok(())
    }

    /// Whether a term that has matched uses a variable, itself or through those that it shares.
    fn reads(&self, program: &Program, place: Place, variable: Variable) -> bool {
        let term = place.term(program);
        uses(term, variable)
            || self.shared.iter().any(|&it| {
                uses(term, it.variables(program)[0]) && self.reads(program, it, variable)
            })
    }

    /// Whether a variable is used once, by terms that all go with this match.
    fn is_private(&self, program: &Program, definitions: &Definitions, variable: Variable) -> bool {
        let mut users = self.places().filter(|place| uses(place.term(program), variable));
        let is_sole =
            definitions.census().uses(variable) == 1 && !self.operands.contains(&variable.into());
        is_sole
            && users.next().is_some_and(|user| {
                let is_plumbing = definitions.is_plumbing(program, user.term(program));
                !self.shared.contains(&user)
                    || (is_plumbing
                        && self.is_private(program, definitions, user.variables(program)[0]))
            })
    }

    pub(super) fn apply(&self, rule: &Rule, revision: &mut Revision) {
        self.moved.iter().for_each(|&place| revision.substitute(place, |_| {}));
        revision.replace(self.root, |rewriter| {
            let functions = self.functions.as_ref().expect("the match has no obstacle");
            let mut replacing = Replacing { site: rewriter.span, copies: Vec::new() };
            let (mut binders, mut values) = (rule.parameters.to_vec(), self.operands.clone());
            for &(declared, function) in functions {
                if rewriter.type_of(declared) != rewriter.type_of(function) {
                    replacing.copies.push((declared, function));
                } else if !binders.contains(&declared) {
                    binders.push(declared);
                    values.push(function.into());
                }
            }
            let top = Substitution::identity(Depth::TOP);
            let substitution =
                if rule.types.is_empty() { top } else { rewriter.instantiation(top, self.types) };
            rewriter.splice_copy(
                &mut replacing,
                rule.replacement,
                substitution,
                (&binders, &values),
            )
        });
    }
}

/// Copies a replacement, all of which gets the site of the term that it replaces.
struct Replacing {
    site: Span,
    /// Declared functions that the program has only as specialised copies, with those.
    copies: Vec<(Variable, Variable)>,
}

impl Rewrite for Replacing {
    fn body(&mut self, rewriter: &mut Rewriter, binders: &[Variable], body: BodyId) -> BodyId {
        binders.iter().for_each(|&binder| rewriter.program[binder].span = self.site);
        rewriter.nested(self, |this, rewriter| rewriter.splice(this, body))
    }

    fn binding(&mut self, rewriter: &mut Rewriter, binding: Binding) {
        binding.variables.iter().for_each(|&variable| rewriter.program[variable].span = self.site);
        if let Term::Instantiate { abstraction, .. } = binding.term {
            for &(_, copy) in self.copies.iter().filter(|it| abstraction == it.0.into()) {
                if rewriter.type_of(copy) == rewriter.type_of(binding.variables[0]) {
                    return rewriter.replace(binding.variables[0], copy.into());
                }
            }
        }
        rewriter.keep(self, binding);
    }

    fn term(&mut self, rewriter: &mut Rewriter, mut term: Term) -> Term {
        rewriter.span = self.site;
        term.span_mut().into_iter().for_each(|site| *site = self.site);
        rewriter.descend(self, term)
    }
}
