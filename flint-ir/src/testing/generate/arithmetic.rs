//! Primitives on numbers and strings, and equality.

use std::sync::LazyLock;

use dashu_int::IBig;

use super::choices::Choices;
use super::types::{INTEGERS, REALS};
use super::{Licence, Writer};
use crate::{
    Atom, Constraint, Effects, Literal, Operation, Primitive, Term, Type, TypeClass, TypeId,
    TypeVec,
};

/// The primitives that are defined on all operands and need no more than the table says of them.
static TOTAL: LazyLock<Vec<Primitive>> = LazyLock::new(|| {
    let is_total = |primitive: &Primitive| {
        let signature = primitive.signature();
        (Effects::RAISES | Effects::ROUNDS).contains(signature.effects)
            && signature.result.is_some()
            && signature
                .classes
                .iter()
                .all(|class| matches!(class, TypeClass::Integer | TypeClass::Float))
            && !primitive.name().starts_with("sys.")
            && !matches!(primitive, Primitive::RealToBits | Primitive::BigShiftLeft)
    };
    Primitive::ALL.iter().copied().filter(is_total).collect()
});

impl Writer<'_> {
    pub(super) fn arithmetic(&mut self) -> Option<()> {
        for _ in 0..=self.random.below(3) {
            if self.random.one_in(16) {
                self.conversion();
                continue;
            }
            let primitive = self.favoured_primitive();
            let operation = self.operation(primitive);
            let result = self.bind_hidden(Term::Primitive(operation))[0];
            if primitive == Primitive::BigMultiply {
                self.bound(result.into());
            } else {
                self.introduce(result, 0);
                self.sometimes_observe(result);
            }
        }
        Some(())
    }

    /// Optimisers know most about integers, and the rounding mode matters only to reals.
    fn favoured_primitive(&mut self) -> Primitive {
        let favoured = if self.rounds { TypeClass::Float } else { TypeClass::Integer };
        let [first, second] = [(); 2].map(|()| self.random.choose(&TOTAL));
        if first.signature().classes.contains(&favoured) { first } else { second }
    }

    /// Keeps a big integer from growing for ever.
    fn bound(&mut self, number: Atom) {
        let modulus = self.literal(Literal::IntInf((IBig::ONE << 130) - 5));
        self.apply(Primitive::BigRemainder, &[], &[number, modulus]);
    }

    /// A primitive that has a precondition, or a C function.
    fn conversion(&mut self) {
        match self.random.below(4) {
            0 => {
                let operands = [self.value(TypeId::INTINF), self.small_int(0..70)];
                let shift = self.builder.operation(Primitive::BigShiftLeft, &[], &operands);
                let result = self.bind_hidden(Term::Primitive(shift))[0];
                self.bound(result.into());
            }
            1 => {
                let (number, radix) = (self.value(TypeId::INTINF), self.small_int(2..37));
                let magnitude = self.apply(Primitive::BigAbsolute, &[], &[number]);
                let digits = self.apply(Primitive::BigToString, &[], &[magnitude, radix]);
                self.apply(Primitive::BigFromString, &[], &[digits, radix]);
            }
            2 => {
                let (ty, number) = (self.random.choose(&REALS), self.value(TypeId::INT));
                let finite = self.apply(Primitive::RealFromInt, &[ty], &[number]);
                let operands = [finite, self.small_int(0..3), self.small_int(0..5)];
                let digits = self.apply(Primitive::RealDigits, &[ty], &operands);
                if !self.rounds {
                    self.apply(Primitive::RealParse, &[ty], &[digits]);
                }
            }
            _ => {
                // These are exact, so every C library agrees on them.
                let (symbol, arity) = self.random.choose(&[("floor", 1), ("ceil", 1), ("fmod", 2)]);
                let parameters = vec![TypeId::REAL; arity];
                let ty = self.types().function(&parameters, &[TypeId::REAL]);
                let operands = self.values(&parameters);
                self.apply(
                    Primitive::Foreign { symbol: symbol.into(), pure: true },
                    &[ty],
                    &operands,
                );
            }
        }
    }

    fn operation(&mut self, primitive: Primitive) -> Operation {
        let argument = |class: &TypeClass| {
            let pool: &[TypeId] = if *class == TypeClass::Integer { &INTEGERS } else { &REALS };
            match self.pick(|_, ty| pool.contains(&ty)) {
                Some(variable) if !self.random.one_in(3) => self.type_of(variable),
                _ => self.random.choose(pool),
            }
        };
        let types: TypeVec = primitive.signature().classes.iter().map(argument).collect();
        let types = self.types().list(&types);
        let wanted = self.types().primitive_operands(primitive, types);
        let mut operands = self.values(&wanted);
        // Folding and instruction selection have many cases for a constant on one side.
        for (operand, &ty) in operands.iter_mut().zip(&wanted) {
            let special = self.random.choose(&[0, 0, 1, -1, 2]);
            match (self.random.below(6), self.node(ty)) {
                (0, Type::Int(width)) => *operand = self.literal(Literal::Int(width, special)),
                (0 | 1, _) => *operand = self.fresh(ty, 0).unwrap_or(*operand),
                _ => {}
            }
        }
        Operation { primitive, types, operands, span: self.builder.span }
    }

    pub(super) fn test(&mut self) -> Operation {
        if self.licence != Licence::Inert
            && self.random.one_in(4)
            && let Some(comparison) = self.comparison()
        {
            return comparison;
        }
        loop {
            let primitive = self.random.choose(&TOTAL);
            if primitive.is_test() {
                return self.operation(primitive);
            }
        }
    }

    pub(super) fn equality(&mut self) -> Option<()> {
        let comparison = self.comparison()?;
        let result = self.bind(Term::Primitive(comparison))[0];
        self.sometimes_observe(result);
        Some(())
    }

    fn comparison(&mut self) -> Option<Operation> {
        let ty = self.type_argument(Constraint { equality: true, ..Constraint::ANY });
        let left = self.try_value(ty, 3)?;
        // Building a value twice from the same choices gives two that are equal but not the same.
        let operands = if self.random.one_in(3) {
            let (seed, mark) = (self.random.u64(..), self.scope.len());
            let mut twin = || {
                self.scope.truncate(mark);
                self.random = fastrand::Rng::with_seed(seed);
                self.fresh(ty, 3).unwrap_or(left)
            };
            [twin(), twin()]
        } else {
            [left, self.try_value(ty, 3)?]
        };
        let has_identity = matches!(self.node(ty), Type::Ref(_) | Type::Array(_));
        let primitive =
            if has_identity && self.random.one_in(2) { Primitive::Same } else { Primitive::Equal };
        Some(self.builder.operation(primitive, &[ty], &operands))
    }

    pub(super) fn set_rounding(&mut self) -> Option<()> {
        self.rounds.then(|| {
            let mode = self.small_int(0..4);
            self.primitive(Primitive::GetRoundingMode, &[], &[]);
            self.primitive(Primitive::SetRoundingMode, &[], &[mode]);
        })
    }
}
