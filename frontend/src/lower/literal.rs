//! Special constants, and the vectors that are written out.

use flint_ir::{self as ir, Atom, IntWidth, Primitive, RealWidth, Type, TypeId};

use super::Lowerer;
use crate::syntax::ast::Literal;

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
                let character =
                    |&code| self.constant(ir::Literal::Int(IntWidth::W32, i64::from(code)));
                let characters: Vec<_> = codes.iter().map(character).collect();
                return self.vector(element, &characters);
            }
            (_, ty) => panic!("the constant {literal:?} cannot have the type {ty:?}"),
        };
        self.constant(constant)
    }

    pub(super) fn vector(&mut self, element: TypeId, elements: &[Atom]) -> Atom {
        let length = self.builder.program.constants.int(elements.len() as i64);
        let array = self.perform(Primitive::ArrayAllocate, &[element], &[length]);
        for (index, &value) in (0..).zip(elements) {
            let index = self.builder.program.constants.int(index);
            self.perform(Primitive::ArraySetUnchecked, &[element], &[array, index, value]);
        }
        self.perform(Primitive::ArrayFreeze, &[element], &[array])
    }
}
