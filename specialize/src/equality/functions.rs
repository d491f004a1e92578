//! The code that compares records, datatypes and vectors.

use flint_ir::{
    Arm, Atom, Constant, FunctionId, Pattern, Primitive, Rewriter, Term, Type, TypeId, TypeList,
    Types, Variable, Variables,
};

use super::{Expansion, answer};

impl Expansion<'_> {
    /// The function that compares two values of type `ty`.
    pub(super) fn define(&mut self, rewriter: &mut Rewriter, ty: TypeId) -> FunctionId {
        let (left, right) = (rewriter.variable("left", ty), rewriter.variable("right", ty));
        rewriter.begin_body();
        let tail = match rewriter.program.types[ty] {
            Type::Record(fields) => {
                let count = rewriter.program.types[fields].len() as u32;
                let mut select = |record: Variable| -> Variables {
                    let term = |field| Term::Select { record: record.into(), field };
                    (0..count).map(|field| rewriter.bind("field", term(field))).collect()
                };
                let (lefts, rights) = (select(left), select(right));
                self.all_equal(rewriter, &lefts, &rights)
            }
            Type::Vector(element) => self.vectors(rewriter, element, left.into(), right.into()),
            Type::Exn => self.exceptions(rewriter, left.into(), right.into()),
            // With one constructor, the value is likely to lose its box, which `same` would prevent.
            Type::Data(datatype, _) if rewriter.program.types[datatype].constructors.len() == 1 => {
                self.constructors(rewriter, ty, left.into(), right.into())
            }
            _ => {
                let test = rewriter.operation(Primitive::Same, &[ty], &[left.into(), right.into()]);
                let then = answer(rewriter, true);
                let switch = self.constructors(rewriter, ty, left.into(), right.into());
                Term::Branch { test, then, otherwise: rewriter.body(|_| switch) }
            }
        };
        let body = rewriter.end_body(tail);
        rewriter.function([left, right], body)
    }

    /// Compares pairs, the cheapest first and otherwise in order. The last comparison is the tail,
    /// so that lists need no stack.
    fn all_equal(
        &mut self,
        rewriter: &mut Rewriter,
        lefts: &[Variable],
        rights: &[Variable],
    ) -> Term {
        let mut pairs: Vec<_> = lefts.iter().zip(rights).collect();
        pairs
            .sort_by_key(|&(&left, _)| expense(&rewriter.program.types, rewriter.program[left].ty));
        let mut pairs = pairs.into_iter().rev();
        let mut compare = |rewriter: &mut Rewriter, (&left, &right): (&Variable, &Variable)| {
            let ty = rewriter.type_of(left);
            self.compare(rewriter, ty, left.into(), right.into())
        };
        let Some(last) = pairs.next() else { return Term::value(Constant::TRUE) };
        let mut tail = compare(rewriter, last).into_term();
        // The bodies nest, and are ended from the innermost out.
        (0..pairs.len()).for_each(|_| rewriter.begin_body());
        for pair in pairs {
            let (then, otherwise) = (rewriter.end_body(tail), answer(rewriter, false));
            tail = compare(rewriter, pair).choose(rewriter, then, otherwise);
        }
        tail
    }

    fn constructors(
        &mut self,
        rewriter: &mut Rewriter,
        ty: TypeId,
        left: Atom,
        right: Atom,
    ) -> Term {
        let mut arms = Vec::new();
        for constructor in self.buildable.constructors(&mut rewriter.program.types, ty) {
            let pattern = Pattern::Constructor(constructor);
            let types = rewriter.program.types.constructor_fields(ty, constructor);
            let (lefts, rights) =
                (fields(rewriter, "left", types), fields(rewriter, "right", types));
            rewriter.begin_body();
            let tail = self.all_equal(rewriter, &lefts, &rights);
            let same = Arm { pattern, fields: rights, body: rewriter.end_body(tail) };
            let default = Some(answer(rewriter, false));
            let body =
                rewriter.body(|_| Term::Switch { scrutinee: right, arms: vec![same], default });
            arms.push(Arm { pattern, fields: lefts, body });
        }
        let default = Some(rewriter.body(|_| Term::Unreachable));
        Term::Switch { scrutinee: left, arms, default }
    }

    fn vectors(
        &mut self,
        rewriter: &mut Rewriter,
        element: TypeId,
        left: Atom,
        right: Atom,
    ) -> Term {
        let apply = |rewriter: &mut Rewriter, name, primitive, ty, operands: &[Atom]| -> Atom {
            let operation = rewriter.operation(primitive, &[ty], operands);
            rewriter.bind(name, Term::Primitive(operation)).into()
        };
        let length = apply(rewriter, "length", Primitive::VectorLength, element, &[left]);
        let other_length = apply(rewriter, "length", Primitive::VectorLength, element, &[right]);
        let loop_type = rewriter.program.types.function(&[TypeId::INT], &[TypeId::BOOL]);
        let (from, index) =
            (rewriter.variable("equal_from", loop_type), rewriter.variable("index", TypeId::INT));
        let span = rewriter.span;
        let go_on = |at: Atom| Term::Call {
            function: from.into(),
            arguments: [at].into_iter().collect(),
            span,
        };
        let (zero, one) = (rewriter.program.constants.int(0), rewriter.program.constants.int(1));

        rewriter.begin_body();
        let next = apply(rewriter, "next", Primitive::Add, TypeId::INT, &[index.into(), one]);
        let (then, otherwise) = (rewriter.end_body(go_on(next)), answer(rewriter, false));
        rewriter.begin_body();
        let [left, right] = [left, right].map(|vector| {
            apply(
                rewriter,
                "element",
                Primitive::VectorGetUnchecked,
                element,
                &[vector, index.into()],
            )
        });
        let step = self.compare(rewriter, element, left, right).choose(rewriter, then, otherwise);
        let (then, otherwise) = (rewriter.end_body(step), answer(rewriter, true));
        let test = rewriter.operation(Primitive::Less, &[TypeId::INT], &[index.into(), length]);
        let body = rewriter.body(|_| Term::Branch { test, then, otherwise });
        rewriter.define(from, [index], body);

        let test = rewriter.operation(Primitive::IntEqual, &[TypeId::INT], &[length, other_length]);
        Term::Branch {
            test,
            then: rewriter.body(|_| go_on(zero)),
            otherwise: answer(rewriter, false),
        }
    }
}

/// Orders types by the work of comparing two of their values.
fn expense(types: &Types, ty: TypeId) -> u8 {
    match types[ty] {
        Type::Data(datatype, _) if !types[datatype].is_enumeration() => 2,
        Type::IntInf | Type::Vector(_) | Type::Record(_) => 1,
        _ => 0,
    }
}

pub(super) fn fields(rewriter: &mut Rewriter, name: &str, types: TypeList) -> Variables {
    rewriter.program.types.to_vec(types).into_iter().map(|ty| rewriter.variable(name, ty)).collect()
}
