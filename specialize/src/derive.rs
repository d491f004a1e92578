//! Minimal type derivation: makes each abstraction only as polymorphic as its uses need.
//!
//! Here every use of `pair` passes `int` for `a`, so `a` can go:
//!
//! ```text
//! before                                  after
//! tfn pair[a, b] { ... }                  tfn pair[b] { ... }
//! let p = pair[int, string]               let p = pair[string]
//! let q = pair[int, real]                 let q = pair[real]
//! ```
//!
//! We visit an abstraction's scope before its body. By then we have seen every use, so one
//! traversal is enough, and what we decide becomes a substitution for the body, which may make the
//! uses in there alike in their turn.
//!
//! Equal instances are merged, and each is hoisted as far out as its types allow: to the
//! definition, or to just inside the innermost binder that it mentions. That is sound because the
//! body of an abstraction has no effects.
//!
//! A constructor is an argument like any other, and a type that an `unpack` opens is a parameter like
//! any other, but for having no instances.
//!
//! An abstraction that escapes stays as it is, since we cannot see all its uses. Nothing is copied
//! here: that is the job of [`crate::Cloning`]. The method is Bjørner's minimal typing derivation,
//! as FLINT uses it, but with a verdict for each parameter.

mod verdict;

use flint_ir::{
    Binding, BodyId, Census, Depth, Diagnostic, Pass, Placed, Program, Report, Rewrite, Rewriter,
    Term, Type, TypeList, TypeParameter, TypeVec, Variable, Variables,
};
use hashbrown::HashMap;

use self::verdict::{Bound, Fate, Verdict};
use crate::explain::Use;

/// Drops or narrows the type parameters that a program does not need.
#[derive(Clone, Copy, Debug, Default)]
pub struct Derive;

impl Pass for Derive {
    fn name(&self) -> &'static str {
        "derive"
    }

    fn description(&self) -> &'static str {
        "make each abstraction only as polymorphic as its uses need, without copying"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        let mut derivation = Derivation {
            census: Census::new(program),
            polymorphic: HashMap::new(),
            scopes: Vec::new(),
            scopes_opened: 0,
            report,
        };
        Rewriter::run(program, &mut derivation);
        Ok(())
    }
}

struct Derivation<'report> {
    census: Census,
    /// Each variable of quantified type whose scope is being visited.
    polymorphic: HashMap<Variable, Polymorphic>,
    /// The enclosing binders that stay, outermost first.
    scopes: Vec<Scope>,
    scopes_opened: usize,
    report: &'report mut Report,
}

#[derive(Default)]
struct Polymorphic {
    /// The abstraction that defines the variable. A parameter or a selected field has none.
    definition: Option<(Vec<TypeParameter>, BodyId)>,
    /// One for each type parameter, once there is an instance.
    bounds: Vec<Bound>,
    /// The results of each distinct instance. Arguments alone would confuse the variables of two
    /// binders at one depth, so the key also names the scope that the instance is hoisted to.
    merged: HashMap<(Option<usize>, Vec<Placed>), Variables>,
    /// The instances to bind beside the variable itself.
    beside: Vec<Instance>,
    /// Where the others have been bound, which was before the verdict was known.
    within: Vec<(BodyId, usize)>,
    /// For remarks only.
    uses: Vec<Use>,
}

struct Instance {
    of: Variable,
    /// Written at the depth at which the instance is bound.
    arguments: TypeList,
    results: Variables,
}

struct Scope {
    number: usize,
    /// The instances to bind just inside its binder.
    hoisted: Vec<Instance>,
}

impl Rewrite for Derivation<'_> {
    fn body(&mut self, rewriter: &mut Rewriter, binders: &[Variable], body: BodyId) -> BodyId {
        let is_under_new_binder = self.scopes.len() < rewriter.depth().binders();
        if is_under_new_binder {
            self.scopes.push(Scope { number: self.scopes_opened, hoisted: Vec::new() });
            self.scopes_opened += 1;
        }
        let body = rewriter.nested(self, |this, rewriter| {
            this.await_instances(rewriter, binders);
            rewriter.splice(this, body)
        });
        if is_under_new_binder {
            self.close_scope(rewriter.program, body);
        }
        body
    }

    fn binding(&mut self, rewriter: &mut Rewriter, Binding { variables, term }: Binding) {
        match term {
            Term::Abstraction { parameters, body } => {
                let definition = Some((parameters, body));
                self.polymorphic
                    .insert(variables[0], Polymorphic { definition, ..Default::default() });
                rewriter.defer(variables[0]);
            }
            Term::Instantiate { abstraction, types } => {
                let abstraction = abstraction.variable().expect("no constant is polymorphic");
                self.record_instance(rewriter, abstraction, types, variables);
            }
            term => {
                let term = rewriter.descend(self, term);
                rewriter.push(variables.iter().copied(), term);
                self.await_instances(rewriter, &variables);
            }
        }
    }

    fn resume(&mut self, rewriter: &mut Rewriter, variable: Variable) {
        let mut polymorphic = self.polymorphic.remove(&variable).expect("each is resumed once");
        if let Some((parameters, body)) = polymorphic.definition.take() {
            let escapes = self.census.escapes(variable);
            let verdict = match rewriter.program.types.is_overgrown() {
                true => Verdict::Unchanged,
                false => Verdict::decide(&parameters, &polymorphic.bounds, escapes),
            };
            self.report.count(verdict.name());
            let program = &*rewriter.program;
            self.report.remark(program[variable].span, || {
                verdict.explain(
                    program,
                    program[variable].qualified_name(),
                    &parameters,
                    &polymorphic.uses,
                )
            });
            let fates = verdict.fates(&parameters);
            if let Verdict::Full(_) = verdict {
                let instance =
                    polymorphic.beside.pop().expect("exact bounds come from one instance");
                return self.dissolve(rewriter, body, instance);
            }
            self.rebuild(rewriter, variable, &fates, body);
            drop_arguments(rewriter.program, &mut polymorphic, &fates);
        }
        self.bind_instances(rewriter, polymorphic.beside);
    }
}

impl Derivation<'_> {
    /// Makes this the place for the instances of those `variables` that are polymorphic.
    fn await_instances(&mut self, rewriter: &mut Rewriter, variables: &[Variable]) {
        for &variable in variables {
            if self.track(rewriter.program, variable) {
                rewriter.defer(variable);
            }
        }
    }

    fn track(&mut self, program: &Program, variable: Variable) -> bool {
        let is_polymorphic = matches!(program.types[program[variable].ty], Type::Forall { .. });
        if is_polymorphic {
            self.polymorphic.insert(variable, Polymorphic::default());
        }
        is_polymorphic
    }

    /// Notes `results = of[types]`, which will be bound elsewhere or is merged with its equal.
    fn record_instance(
        &mut self,
        rewriter: &mut Rewriter,
        of: Variable,
        types: TypeList,
        results: Variables,
    ) {
        let (here, defined_at) = (rewriter.depth(), rewriter.program[of].depth);
        let polymorphic = self.polymorphic.get_mut(&of).expect("a variable is bound before use");
        let written = rewriter.program.types.to_vec(types);
        let placed: Vec<_> =
            written.iter().map(|&ty| rewriter.program.types.place(ty, here)).collect();
        let home = placed.iter().map(|argument| argument.depth()).fold(defined_at, Depth::max);
        let scope = (home > defined_at).then(|| &mut self.scopes[home.binders() - 1]);

        let key = (scope.as_ref().map(|scope| scope.number), placed);
        if let Some(earlier) = polymorphic.merged.get(&key) {
            self.report.count("instances merged");
            for (&result, &same) in results.iter().zip(earlier) {
                rewriter.replace(result, same.into());
            }
            return;
        }

        polymorphic.bounds.resize(written.len(), Bound::Unused);
        for ((bound, &ty), &argument) in polymorphic.bounds.iter_mut().zip(&written).zip(&key.1) {
            *bound = bound.join(Bound::of(argument, rewriter.kind_of(ty), defined_at));
        }
        if self.report.wants_remarks() {
            polymorphic.uses.push(Use::here(rewriter, types));
        }
        let arguments =
            rewriter.program.types.map_list(types, |types, ty| types.shift(ty, here, home));
        polymorphic.merged.insert(key, results.clone());
        let instance = Instance { of, arguments, results: results.clone() };
        scope.map_or(&mut polymorphic.beside, |scope| &mut scope.hoisted).push(instance);
        for result in results {
            rewriter.hoist(result, home);
            self.track(rewriter.program, result);
        }
    }

    /// The full verdict: the body takes the place of the abstraction and of its one instance.
    fn dissolve(&mut self, rewriter: &mut Rewriter, body: BodyId, instance: Instance) {
        let substitution = rewriter.instantiation(rewriter.substitution(), instance.arguments);
        let tail = rewriter.under(substitution, |rewriter| rewriter.splice(self, body));
        rewriter.push(instance.results.iter().copied(), tail);
        let further = self.instances_of_results(&instance.results);
        self.bind_instances(rewriter, further);
    }

    /// Every other verdict: the abstraction stays, with the parameters that are kept.
    fn rebuild(
        &mut self,
        rewriter: &mut Rewriter,
        variable: Variable,
        fates: &[Fate],
        body: BodyId,
    ) {
        let parameters: Vec<_> = fates.iter().filter_map(Fate::kept).collect();
        let inside = rewriter.depth().inside();
        let ty = rewriter.program[variable].ty;
        let types = &mut rewriter.program.types;
        let mut positions = 0..;
        let mut argument = |fate: &Fate| match *fate {
            Fate::Replaced(exact) => types.at(exact, inside),
            Fate::Kept(_) => types.parameter(positions.next().expect("positions do not run out")),
        };
        let arguments: TypeVec = fates.iter().map(&mut argument).collect();
        let (binder, arguments) = (types.binder_of(&parameters), types.list(&arguments));
        rewriter.program[variable].ty = types.reabstract(ty, binder, arguments);

        let body = rewriter.within_binder(&parameters, |rewriter| {
            let substitution = rewriter.instantiation(rewriter.substitution(), arguments);
            rewriter.under(substitution, |rewriter| self.body(rewriter, &[], body))
        });
        rewriter.push([variable], Term::Abstraction { parameters, body });
    }

    /// Binds the instances that were hoisted to the innermost binder, at the start of its `body`.
    fn close_scope(&mut self, program: &mut Program, body: BodyId) {
        let hoisted = self.scopes.pop().expect("this is the scope that was pushed").hoisted;
        for (position, instance) in hoisted.iter().enumerate() {
            let polymorphic = self.polymorphic.get_mut(&instance.of);
            polymorphic.expect("it is defined further out").within.push((body, position));
        }
        let bindings = self.bindings_for(hoisted);
        program[body].bindings.splice(..0, bindings);
    }

    fn bind_instances(&mut self, rewriter: &mut Rewriter, instances: Vec<Instance>) {
        for Binding { variables, term } in self.bindings_for(instances) {
            rewriter.push(variables, term);
        }
    }

    /// A binding for each instance, in order, and then for the instances of any results that are
    /// polymorphic themselves.
    fn bindings_for(&mut self, mut instances: Vec<Instance>) -> Vec<Binding> {
        let mut bindings = Vec::new();
        while let Some(Instance { of, arguments, results }) = instances.get(bindings.len()) {
            let term = Term::Instantiate { abstraction: (*of).into(), types: *arguments };
            let further = self.instances_of_results(results);
            bindings.push(Binding { variables: results.clone(), term });
            instances.extend(further);
        }
        bindings
    }

    fn instances_of_results(&mut self, results: &[Variable]) -> Vec<Instance> {
        let polymorphic = results.iter().filter_map(|result| self.polymorphic.remove(result));
        polymorphic.flat_map(|polymorphic| polymorphic.beside).collect()
    }
}

/// Removes the arguments of the parameters that are replaced, from every instance.
fn drop_arguments(program: &mut Program, polymorphic: &mut Polymorphic, fates: &[Fate]) {
    let Program { types, bodies, .. } = program;
    let mut narrow = |arguments: &mut TypeList| {
        let kept = types[*arguments].iter().zip(fates).filter(|(_, fate)| fate.kept().is_some());
        let kept: TypeVec = kept.map(|(&argument, _)| argument).collect();
        *arguments = types.list(&kept);
    };
    polymorphic.beside.iter_mut().for_each(|instance| narrow(&mut instance.arguments));
    for &(body, position) in &polymorphic.within {
        let Term::Instantiate { types, .. } = &mut bodies[body].bindings[position].term else {
            panic!("a hoisted instance stays where it was put");
        };
        narrow(types);
    }
}
