//! Special constants, and the lists and vectors that are written out.
//!
//! The elements of a short one are all evaluated first. Doing that for a long one would keep n values
//! live across n calls, which makes liveness and stack maps quadratic. So there, each element is put
//! in its place as soon as it has been evaluated.

use flint_ir::{self as ir, Arm, Atom, Atoms, IntWidth, Primitive, RealWidth, Term, Type, TypeId};

use super::{Lowerer, call};
use crate::syntax::ast::Literal;
use crate::typed::ExpressionId;

/// A list or vector with more elements than this is long.
const SHORT: usize = 64;

impl Lowerer<'_> {
    /// A constant of type `ty`. Only a wide string needs code.
    pub(super) fn literal(&mut self, literal: &Literal, ty: TypeId) -> Atom {
        const CHECKED: &str = "the elaborator has checked each constant's range";
        let constant = match (literal, self.builder.program.types[ty]) {
            (Literal::Int(value), Type::IntInf) => ir::Literal::IntInf(value.clone()),
            (Literal::Int(value), Type::Int(width)) => {
                ir::Literal::Int(width, value.try_into().expect(CHECKED))
            }
            (Literal::Word(value), Type::Int(width)) => {
                ir::Literal::Int(width, u64::try_from(value).expect(CHECKED) as i64)
            }
            (&Literal::Char(code), Type::Int(width)) => ir::Literal::Int(width, code.into()),
            (Literal::Real(digits), Type::Real(width)) => {
                let bits = match width {
                    RealWidth::W32 => digits.parse().map(|real| f32::to_bits(real).into()),
                    RealWidth::W64 => digits.parse().map(f64::to_bits),
                };
                ir::Literal::Real(width, bits.expect(CHECKED))
            }
            (Literal::String(codes), Type::Vector(TypeId::INT8)) => {
                ir::Literal::String(codes.iter().map(|&code| code as u8).collect())
            }
            (Literal::String(codes), Type::Vector(element)) => {
                return self.vector(element, codes.len(), |this, index| {
                    this.constant(ir::Literal::Int(IntWidth::W32, codes[index].into()))
                });
            }
            (_, ty) => panic!("the constant {literal:?} cannot have the type {ty:?}"),
        };
        self.constant(constant)
    }

    /// A list of type `ty`.
    pub(super) fn list(&mut self, elements: &[ExpressionId], ty: TypeId) -> Atom {
        let nil = |this: &mut Self| {
            this.bind(Term::Construct { ty, constructor: 0, fields: Atoms::new() })
        };
        if elements.len() <= SHORT {
            let (elements, nil) = (self.atoms(elements), nil(self));
            return elements.into_iter().rfold(nil, |rest, first| self.cons(first, rest, ty));
        }
        let nil = nil(self);
        let is_pure = elements.iter().all(|&element| self.tree.is_pure(element));
        let add = |rest, &element| {
            let first = self.atom(element);
            self.cons(first, rest, ty)
        };
        // Built from the end, a list of constants stays a constant.
        if is_pure {
            return elements.iter().rfold(nil, add);
        }
        let backwards = elements.iter().fold(nil, add);
        self.reverse_onto([backwards, nil], ty)
    }

    /// A vector of type `ty`.
    pub(super) fn vector_expression(&mut self, elements: &[ExpressionId], ty: TypeId) -> Atom {
        let element = self.ir_types().parts(ty)[0];
        if elements.len() > SHORT {
            return self.vector(element, elements.len(), |this, index| this.atom(elements[index]));
        }
        let elements = self.atoms(elements);
        self.vector(element, elements.len(), |_, index| elements[index])
    }

    fn vector(
        &mut self,
        element: TypeId,
        length: usize,
        mut evaluate: impl FnMut(&mut Self, usize) -> Atom,
    ) -> Atom {
        let count = self.builder.program.constants.int(length as i64);
        let array = self.perform(Primitive::ArrayAllocate, &[element], &[count]);
        for index in 0..length {
            let value = evaluate(self, index);
            let index = self.builder.program.constants.int(index as i64);
            self.perform(Primitive::ArraySetUnchecked, &[element], &[array, index, value]);
        }
        self.perform(Primitive::ArrayFreeze, &[element], &[array])
    }

    fn cons(&mut self, first: Atom, rest: Atom, ty: TypeId) -> Atom {
        self.bind(Term::Construct { ty, constructor: 1, fields: [first, rest].into() })
    }

    /// A loop that moves the elements of the first list onto the second.
    fn reverse_onto(&mut self, lists: [Atom; 2], ty: TypeId) -> Atom {
        let (element, span) = (self.ir_types().parts(ty)[0], self.builder.span);
        let function = self.ir_types().function(&[ty, ty], &[ty]);
        let [reverse, from, to, first, rest] =
            [("reverse", function), ("from", ty), ("to", ty), ("first", element), ("rest", ty)]
                .map(|(name, ty)| self.builder.variable(name, ty));
        let body = self.body(|this| {
            let step = this.body(|this| {
                call(reverse, [rest.into(), this.cons(first.into(), to.into(), ty)], span)
            });
            let fields = [first, rest].into_iter().collect();
            let arms = vec![Arm { pattern: ir::Pattern::Constructor(1), fields, body: step }];
            Term::Switch {
                scrutinee: from.into(),
                arms,
                default: Some(this.body(|_| Term::value(to))),
            }
        });
        self.builder.define(reverse, [from, to], body);
        self.bind(call(reverse, lists, span))
    }
}
