//! What naming a top-level function would keep alive.
//!
//! Code that names a function holds that function's free variables, for as long as it can run. That
//! is harmless only if all they can reach is bounded: by their types, or because they are constants
//! of the program's own text.

use flint_ir::{
    Binding, BodyId, BoundedTypes, Operation, Primitive, Program, Term, Variable, VariableMap,
};

use crate::placement::TopLevel;

/// For each top-level variable, a variable of unbounded size that its value may hold, if any.
pub(crate) fn burdens(program: &Program, top_level: &TopLevel) -> VariableMap<Option<Variable>> {
    let bounded = BoundedTypes::new(&program.types);
    let is_bounded = |variable: Variable| bounded.contains(&program.types, program[variable].ty);
    let mut survey = Survey { program, burdens: VariableMap::default() };
    for (binders, body) in top_level.bodies() {
        for &binder in binders.iter().filter(|&&binder| !is_bounded(binder)) {
            survey.burdens[binder] = Some(binder);
        }
        for Binding { variables, term } in &program[*body].bindings {
            let inherited = only_assembles(term).then(|| survey.term(term));
            for &variable in variables.iter().filter(|&&variable| !is_bounded(variable)) {
                survey.burdens[variable] = inherited.unwrap_or(Some(variable));
            }
        }
    }
    survey.burdens
}

/// Whether a term's value is made only of the values that it mentions, and a fixed amount more.
fn only_assembles(term: &Term) -> bool {
    matches!(
        term,
        Term::Return(_)
            | Term::Record(_)
            | Term::Select { .. }
            | Term::Construct { .. }
            | Term::Functions(_)
            | Term::Abstraction { .. }
            | Term::Instantiate { .. }
            | Term::Pack { .. }
            | Term::Primitive(Operation { primitive: Primitive::ExceptionMake, .. })
    )
}

struct Survey<'a> {
    program: &'a Program,
    burdens: VariableMap<Option<Variable>>,
}

impl Survey<'_> {
    /// The burden of the first variable that has one, among those that a term mentions.
    fn term(&self, term: &Term) -> Option<Variable> {
        let mut found = None;
        term.for_each_operand(|atom| found = found.or_else(|| self.burdens[atom.variable()?]));
        self.program.for_each_body(term, |_, body| found = found.or_else(|| self.body(body)));
        found
    }

    fn body(&self, body: BodyId) -> Option<Variable> {
        self.program[body].terms().find_map(|term| self.term(term))
    }
}
