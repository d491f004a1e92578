//! The code that hashes a value, as `structure.hash` describes.

use flint_ir::{
    Arm, Atom, FunctionId, HASH_MODULUS, HASH_MULTIPLIER, Pattern, Primitive, Rewriter, Term, Type,
    TypeId, Variable,
};

use super::functions::fields;
use super::{Expansion, Task};

impl Expansion<'_> {
    /// The term that mixes `value`, of type `ty`, into `hash`.
    pub(super) fn hash(
        &mut self,
        rewriter: &mut Rewriter,
        ty: TypeId,
        hash: Atom,
        value: Atom,
    ) -> Term {
        if !self.buildable.is_known(&mut rewriter.program.types, ty) {
            return Term::Primitive(rewriter.operation(
                Primitive::StructureHash,
                &[ty],
                &[hash, value],
            ));
        }
        let word = match rewriter.program.types[ty] {
            Type::Int(_) => apply(rewriter, Primitive::SignExtend, &[ty, TypeId::INT], &[value]),
            Type::Real(_) => apply(rewriter, Primitive::RealToBits, &[ty], &[value]),
            Type::IntInf => {
                let modulus = rewriter.program.constants.int(HASH_MODULUS);
                let modulus = apply(rewriter, Primitive::BigFromInt, &[], &[modulus]);
                let residue = apply(rewriter, Primitive::BigModulo, &[], &[value, modulus]);
                apply(rewriter, Primitive::BigLowBits, &[], &[residue])
            }
            Type::Array(element) => apply(rewriter, Primitive::ArrayLength, &[element], &[value]),
            Type::Record(_) | Type::Vector(_) | Type::Data(..) => {
                let function = self.function_for(rewriter, Task::Hash, ty);
                return call(rewriter, function, [hash, value]);
            }
            _ => return Term::value(hash),
        };
        Term::value(mix(rewriter, hash, word))
    }

    /// The function that hashes a record, a vector or a datatype.
    pub(super) fn define_hash(&mut self, rewriter: &mut Rewriter, ty: TypeId) -> FunctionId {
        let (hash, value) =
            (rewriter.variable("hash", TypeId::INT), rewriter.variable("value", ty));
        rewriter.begin_body();
        let tail = match rewriter.program.types[ty] {
            Type::Record(types) => {
                let select = |field| Term::Select { record: value.into(), field };
                let count = rewriter.program.types[types].len() as u32;
                let parts: Vec<_> =
                    (0..count).map(|field| rewriter.bind("field", select(field))).collect();
                self.hash_all(rewriter, hash.into(), &parts)
            }
            Type::Vector(element) => self.hash_vector(rewriter, element, hash.into(), value.into()),
            _ => self.hash_constructors(rewriter, ty, hash.into(), value.into()),
        };
        let body = rewriter.end_body(tail);
        rewriter.function([hash, value], body)
    }

    /// The last part is the tail, so that lists need no stack.
    fn hash_all(&mut self, rewriter: &mut Rewriter, hash: Atom, parts: &[Variable]) -> Term {
        parts.iter().fold(Term::value(hash), |so_far, &part| {
            let (hash, ty) = (rewriter.bind("hash", so_far), rewriter.type_of(part));
            self.hash(rewriter, ty, hash.into(), part.into())
        })
    }

    fn hash_constructors(
        &mut self,
        rewriter: &mut Rewriter,
        ty: TypeId,
        hash: Atom,
        value: Atom,
    ) -> Term {
        let mut arms = Vec::new();
        for constructor in self.buildable.constructors(&mut rewriter.program.types, ty) {
            let types = rewriter.program.types.constructor_fields(ty, constructor);
            let fields = fields(rewriter, "field", types);
            let index = rewriter.program.constants.int(constructor.into());
            rewriter.begin_body();
            let hash = mix(rewriter, hash, index);
            let tail = self.hash_all(rewriter, hash, &fields);
            let body = rewriter.end_body(tail);
            arms.push(Arm { pattern: Pattern::Constructor(constructor), fields, body });
        }
        Term::Switch { scrutinee: value, arms, default: Some(rewriter.body(|_| Term::Unreachable)) }
    }

    fn hash_vector(
        &mut self,
        rewriter: &mut Rewriter,
        element: TypeId,
        hash: Atom,
        vector: Atom,
    ) -> Term {
        let length = apply(rewriter, Primitive::VectorLength, &[element], &[vector]);
        let loop_type = rewriter.program.types.function(&[TypeId::INT; 2], &[TypeId::INT]);
        let from = rewriter.variable("hash_from", loop_type);
        let [so_far, index] = ["hash", "index"].map(|name| rewriter.variable(name, TypeId::INT));
        let [zero, one] = [0, 1].map(|number| rewriter.program.constants.int(number));

        rewriter.begin_body();
        let part =
            apply(rewriter, Primitive::VectorGetUnchecked, &[element], &[vector, index.into()]);
        let mixed = self.hash(rewriter, element, so_far.into(), part);
        let mixed = rewriter.bind("hash", mixed).into();
        let next = apply(rewriter, Primitive::Add, &[TypeId::INT], &[index.into(), one]);
        let again = call(rewriter, from, [mixed, next]);
        let (then, otherwise) = (rewriter.end_body(again), rewriter.body(|_| Term::value(so_far)));
        let test = rewriter.operation(Primitive::Less, &[TypeId::INT], &[index.into(), length]);
        let body = rewriter.body(|_| Term::Branch { test, then, otherwise });
        rewriter.define(from, [so_far, index], body);

        let hash = mix(rewriter, hash, length);
        call(rewriter, from, [hash, zero])
    }
}

fn mix(rewriter: &mut Rewriter, hash: Atom, word: Atom) -> Atom {
    let multiplier = rewriter.program.constants.int(HASH_MULTIPLIER);
    let both = apply(rewriter, Primitive::Xor, &[TypeId::INT], &[hash, word]);
    apply(rewriter, Primitive::Multiply, &[TypeId::INT], &[both, multiplier])
}

fn apply(
    rewriter: &mut Rewriter,
    primitive: Primitive,
    types: &[TypeId],
    operands: &[Atom],
) -> Atom {
    let operation = rewriter.operation(primitive, types, operands);
    rewriter.bind("t", Term::Primitive(operation)).into()
}

fn call(rewriter: &Rewriter, function: Variable, arguments: [Atom; 2]) -> Term {
    Term::Call { function: function.into(), arguments: arguments.into(), span: rewriter.span }
}
