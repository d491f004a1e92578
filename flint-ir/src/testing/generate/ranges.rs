//! Code from which an optimiser can learn the range of an integer, and be wrong by one.

use super::Writer;
use super::choices::Choices;
use super::scope::call;
use super::types::INTEGERS;
use crate::{Atom, Inlining, Literal, Operation, Primitive, Term, Type, TypeId};

const COMPARISONS: [Primitive; 7] = [
    Primitive::Less,
    Primitive::Less,
    Primitive::LessOrEqual,
    Primitive::LessOrEqual,
    Primitive::IntEqual,
    Primitive::LessUnsigned,
    Primitive::LessOrEqualUnsigned,
];

const STEPS: [Primitive; 4] =
    [Primitive::AddChecked, Primitive::SubtractChecked, Primitive::Add, Primitive::Subtract];

impl Writer<'_> {
    /// Compares an integer, and works with it on both sides.
    pub(super) fn range_test(&mut self) -> Option<()> {
        let (ty, sequence) = (self.random.choose(&INTEGERS), self.some_sequence());
        let number = self.value(ty);
        let term = self.narrowing(number, sequence, 2);
        self.builder.push([], term);
        Some(())
    }

    fn narrowing(&mut self, number: Atom, sequence: Atom, levels: usize) -> Term {
        let bound = self.bound_for(number, sequence);
        let test = self.compare(number, bound);
        let [then, otherwise] = [(); 2].map(|()| {
            self.body(|writer| {
                if levels > 0 && writer.random.one_in(2) {
                    return writer.narrowing(number, sequence, levels - 1);
                }
                let result = writer.use_index(number, sequence);
                writer.observe(result, 0);
                Term::values(&[])
            })
        });
        Term::Branch { test, then, otherwise }
    }

    /// A loop that steps an index toward a bound, or away from it. A second counter ends it.
    pub(super) fn index_loop(&mut self) -> Option<()> {
        let (ty, sequence) = (self.random.choose(&INTEGERS), self.some_sequence());
        let signature = self.types().function(&[ty, TypeId::INT, ty], &[ty]);
        let (function, parameters) =
            (self.variables(&[signature])[0], self.variables(&[ty, TypeId::INT, ty]));
        let [index, left, total] = [0, 1, 2].map(|at| Atom::from(parameters[at]));
        let bound = self.bound_for(index, sequence);
        let start = if self.random.one_in(2) { self.near(bound) } else { self.int_of(ty, 0) };
        let again = |writer: &mut Self| {
            let used = writer.use_index(index, sequence);
            let total = writer.apply(Primitive::Xor, &[ty], &[total, used]);
            let (step, one) = (writer.random.choose(&STEPS), writer.small_int(1..2));
            let stride = writer.random.choose(&[1, 1, 1, 2, -1]);
            let operands = [index, writer.int_of(ty, stride)];
            let next = writer.apply(step, &[ty], &operands);
            call(
                function,
                &[next, writer.apply(Primitive::Subtract, &[TypeId::INT], &[left, one]), total],
            )
        };
        let body = self.body(|writer| {
            writer.introduce(parameters[0], 0);
            let test = writer.compare(index, bound);
            let mut arms = [
                writer.body(|_| Term::value(total)),
                writer.body(|writer| {
                    let operands = [left, writer.small_int(0..1)];
                    let test =
                        writer.builder.operation(Primitive::IntEqual, &[TypeId::INT], &operands);
                    Term::Branch {
                        test,
                        then: writer.body(|_| Term::value(index)),
                        otherwise: writer.body(again),
                    }
                }),
            ];
            arms.rotate_left(writer.random.below(2));
            Term::Branch { test, then: arms[0], otherwise: arms[1] }
        });
        let id = self.builder.function(parameters, body);
        self.builder.program[id].inlining =
            self.random.choose(&[Inlining::Automatic, Inlining::Never]);
        self.builder.push([function], Term::Functions([id].into_iter().collect()));
        let arguments = [start, self.small_int(8..12), self.value(ty)];
        let result = self.bind(call(function, &arguments))[0];
        self.observe(result.into(), 0);
        Some(())
    }

    fn some_sequence(&mut self) -> Atom {
        let ty = self.random.choose(&[Type::Array, Type::Vector])(self.random.choose(&INTEGERS));
        let ty = self.types().intern(ty);
        self.value(ty)
    }

    fn bound_for(&mut self, number: Atom, sequence: Atom) -> Atom {
        let ty = self.type_of(number);
        if ty == TypeId::INT && self.random.one_in(2) {
            let length = self.length(sequence);
            return if self.random.one_in(3) { self.near(length) } else { length };
        }
        self.fresh(ty, 0).unwrap_or(number)
    }

    fn compare(&mut self, number: Atom, bound: Atom) -> Operation {
        let (ty, mut operands) = (self.type_of(number), [number, bound]);
        operands.rotate_left(self.random.below(2));
        self.builder.operation(self.random.choose(&COMPARISONS), &[ty], &operands)
    }

    /// Something of the same type as `index`, got by an operation that has a check.
    fn use_index(&mut self, index: Atom, sequence: Atom) -> Atom {
        let (ty, sequence_type) = (self.type_of(index), self.type_of(sequence));
        let index = if self.random.one_in(3) { self.near(index) } else { index };
        if self.random.one_in(2) {
            let index = if ty == TypeId::INT {
                index
            } else {
                self.apply(Primitive::SignExtend, &[ty, TypeId::INT], &[index])
            };
            let is_array = matches!(self.node(sequence_type), Type::Array(_));
            let get = if is_array { Primitive::ArrayGet } else { Primitive::VectorGet };
            let element = self.types().parts(sequence_type)[0];
            let value = self.apply(get, &[element], &[sequence, index]);
            return self.apply(Primitive::ZeroExtend, &[element, ty], &[value]);
        }
        let primitive = self.random.choose(&[
            Primitive::AddChecked,
            Primitive::SubtractChecked,
            Primitive::MultiplyChecked,
            Primitive::Divide,
            Primitive::Modulo,
            Primitive::Quotient,
            Primitive::Remainder,
            Primitive::And,
        ]);
        let mut operands = [index, self.fresh(ty, 0).unwrap_or(index)];
        operands.rotate_left(usize::from(self.random.one_in(4)));
        self.apply(primitive, &[ty], &operands)
    }

    fn near(&mut self, number: Atom) -> Atom {
        let (ty, distance) = (self.type_of(number), self.random.choose(&[-3, -1, -1, 1, 1, 2]));
        let operands = [number, self.int_of(ty, distance)];
        let step = self.random.choose(&STEPS);
        self.apply(step, &[ty], &operands)
    }

    fn int_of(&mut self, ty: TypeId, value: i64) -> Atom {
        let Type::Int(width) = self.node(ty) else { panic!("an index is an integer") };
        self.literal(Literal::Int(width, value))
    }
}
