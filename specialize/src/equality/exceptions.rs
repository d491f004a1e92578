//! The code that compares exceptions, for `structure.equal`.
//!
//! Only a switch on its tag gives a payload its type, so the function has an arm for each built-in
//! tag and each that the top level makes. It is defined before those are made, and so reads each
//! from a cell, which until then holds a tag that no exception has. Any other exception, and any
//! object that only borrows the type `exn`, is compared by `same`.

use flint_ir::{
    Arm, Atom, Binding, BodyId, BuiltinException, Literal, Operation, Pattern, Primitive, Program,
    Rewriter, Term, Type, TypeId, Variable, Variables,
};
use hashbrown::HashMap;

use super::{Expansion, answer};

/// The tags that the top level makes.
#[derive(Default)]
pub(super) struct Tags {
    /// The bodies that are in no function and under no binder, the program's own first.
    bodies: Vec<BodyId>,
    variables: Vec<Variable>,
    /// The cell of each, once the function is defined.
    cells: HashMap<Variable, Variable>,
}

impl Tags {
    pub(super) fn new(program: &Program, main: BodyId) -> Self {
        let (mut tags, mut pending) = (Self::default(), vec![main]);
        while let Some(body) = pending.pop() {
            tags.bodies.push(body);
            for Binding { variables, term } in &program[body].bindings {
                let is_tag = || matches!(program.types[program[variables[0]].ty], Type::Tag(_));
                if let Term::Primitive(Operation { primitive, .. }) = *term
                    && (primitive.makes_tag() || primitive == Primitive::TopImport && is_tag())
                {
                    tags.variables.push(variables[0]);
                }
            }
            for term in program[body].terms() {
                if !matches!(term, Term::Functions(_)) && term.type_parameters().is_empty() {
                    program.for_each_body(term, |_, inner| pending.push(inner));
                }
            }
        }
        tags
    }

    /// Makes the cells at the start of the program, and stores each tag when it is made.
    pub(super) fn fill_cells(&self, rewriter: &mut Rewriter) {
        if self.cells.is_empty() {
            return;
        }
        let (mut start, nameless) = (Vec::new(), rewriter.program.constants.string(""));
        for &body in &self.bodies {
            for binding in std::mem::take(&mut rewriter.program[body].bindings) {
                let watched = binding.variables.first().and_then(|it| self.cells.get_key_value(it));
                rewriter.program[body].bindings.push(binding);
                let Some((&tag, &cell)) = watched else { continue };
                let ty = rewriter.type_of(tag);
                let (payload, unused) =
                    (rewriter.program.types.parts(ty)[0], rewriter.variable("tag", ty));
                let mut bind =
                    |result: Option<Variable>, primitive, ty, operands: &[Atom]| Binding {
                        variables: result.into_iter().collect(),
                        term: Term::Primitive(rewriter.operation(primitive, &[ty], operands)),
                    };
                start.push(bind(Some(unused), Primitive::TagNew, payload, &[nameless]));
                start.push(bind(Some(cell), Primitive::RefNew, ty, &[unused.into()]));
                let store = bind(None, Primitive::RefSet, ty, &[cell.into(), tag.into()]);
                rewriter.program[body].bindings.push(store);
            }
        }
        rewriter.program[self.bodies[0]].bindings.splice(..0, start);
    }

    /// Every tag that the function knows, in the body that is being built.
    fn load(&mut self, rewriter: &mut Rewriter) -> Vec<Atom> {
        let constants = &mut rewriter.program.constants;
        let built_in = BuiltinException::ALL.iter().map(|&it| constants.intern(Literal::Tag(it)));
        let mut tags: Vec<Atom> = built_in.map(Atom::from).collect();
        for &tag in &self.variables {
            let ty = rewriter.type_of(tag);
            let cell_type = rewriter.program.types.intern(Type::Ref(ty));
            let cell = rewriter.variable("tag_cell", cell_type);
            self.cells.insert(tag, cell);
            let read = rewriter.operation(Primitive::RefGet, &[ty], &[cell.into()]);
            tags.push(rewriter.bind("tag", Term::Primitive(read)).into());
        }
        tags
    }
}

impl Expansion<'_> {
    pub(super) fn exceptions(&mut self, rewriter: &mut Rewriter, left: Atom, right: Atom) -> Term {
        let mut arms = Vec::new();
        for tag in self.tags.load(rewriter) {
            let tag_type = rewriter.type_of(tag);
            let ty = rewriter.program.types.parts(tag_type)[0];
            let [one, other] = ["left", "right"].map(|name| rewriter.variable(name, ty));
            let arm = |payload, body| Arm {
                pattern: Pattern::Exception(tag),
                fields: Variables::from_iter([payload]),
                body,
            };
            rewriter.begin_body();
            let payloads = self.compare(rewriter, ty, one.into(), other.into()).into_term();
            let same = vec![arm(other, rewriter.end_body(payloads))];
            let default = Some(answer(rewriter, false));
            let inner = Term::Switch { scrutinee: right, arms: same, default };
            arms.push(arm(one, rewriter.body(|_| inner)));
        }
        let same = rewriter.operation(Primitive::Same, &[TypeId::EXN], &[left, right]);
        let default = Some(rewriter.body(|_| Term::Primitive(same)));
        Term::Switch { scrutinee: left, arms, default }
    }
}
