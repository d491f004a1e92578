//! Questions that typing asks about types: their kinds, their fields, and what primitives take.

use super::{Binder, Constraint, Kind, Type, TypeId, TypeList, TypeVariable, TypeVec, Types};
use crate::{OperandType, Primitive};

impl Types {
    /// The constraint on a variable that is written under `binders`, outermost first.
    pub fn constraint(&self, variable: TypeVariable, binders: &[Binder]) -> Constraint {
        let binder = binders[binders.len() - 1 - variable.binder as usize];
        self[binder][variable.position as usize]
    }

    /// The least kind of a type that is written under `binders`, outermost first.
    pub fn kind(&self, ty: TypeId, binders: &[Binder]) -> Kind {
        let Type::Lambda { arity, body } = self[ty] else {
            return self.kind_by(ty, &|variable| self.constraint(variable, binders).kind);
        };
        let result = self.kind_by(body, &|variable| match variable.binder.checked_sub(1) {
            Some(binder) => self.constraint(TypeVariable { binder, ..variable }, binders).kind,
            None => Kind::Mono,
        });
        Kind::new(arity as usize, result.is_boxed())
    }

    fn kind_by(&self, ty: TypeId, of_variable: &impl Fn(TypeVariable) -> Kind) -> Kind {
        match self[ty] {
            Type::Int(_) | Type::Real(_) => Kind::Mono,
            Type::Variable(variable) => of_variable(variable),
            Type::Apply(head, _) => Kind::new(0, self.kind_by(head, of_variable).is_boxed()),
            Type::Lambda { arity, .. } => Kind::new(arity as usize, false),
            Type::IntInf
            | Type::Exn
            | Type::Tag(_)
            | Type::Record(_)
            | Type::Data(..)
            | Type::Ref(_)
            | Type::Object { .. }
            | Type::Array(_)
            | Type::Vector(_)
            | Type::Function { .. }
            | Type::Forall { .. }
            | Type::Exists { .. } => Kind::Box,
        }
    }

    /// The types of the fields of one constructor of `ty`, which is a datatype's instance.
    pub fn constructor_fields(&mut self, ty: TypeId, constructor: u32) -> TypeList {
        let Type::Data(datatype, arguments) = self[ty] else {
            panic!("only a datatype has constructors, but this is {:?}", self[ty]);
        };
        self.instantiate(self[datatype].constructors[constructor as usize].fields, arguments)
    }

    /// The parameters and the results of `ty`, which is a function type.
    pub fn function_parts(&self, ty: TypeId) -> (TypeList, TypeList) {
        let Type::Function { parameters, results } = self[ty] else {
            panic!("only a function can be called, but this is {:?}", self[ty]);
        };
        (parameters, results)
    }

    /// The types of the values that an abstraction of type `ty` yields at `arguments`.
    pub fn instance(&mut self, ty: TypeId, arguments: TypeList) -> TypeList {
        let Type::Forall { results, .. } = self[ty] else {
            panic!("only an abstraction takes types, but this is {:?}", self[ty]);
        };
        self.instantiate(results, arguments)
    }

    /// The type of the value in a package of type `ty` that hides `witnesses`.
    pub fn packed(&mut self, ty: TypeId, witnesses: TypeList) -> TypeId {
        let (_, contents) = self.package_parts(ty);
        self.instantiate_one(contents, witnesses)
    }

    /// The binder of `ty`, which is an existential type, and the contents, written under that.
    pub fn package_parts(&self, ty: TypeId) -> (Binder, TypeId) {
        let Type::Exists { binder, contents } = self[ty] else {
            panic!("only a package hides types, but this is {:?}", self[ty]);
        };
        (binder, contents)
    }

    /// The types of a primitive's operands, at type arguments that are in its classes.
    pub fn primitive_operands(&mut self, primitive: Primitive, arguments: TypeList) -> TypeVec {
        if let Primitive::Foreign { .. } = primitive {
            return self.to_vec(self.function_parts(self[arguments][0]).0);
        } else if primitive == Primitive::ObjectNew {
            return self.parts(self[arguments][0]);
        }
        primitive.signature().operands.iter().map(|&slot| self.fill(slot, arguments)).collect()
    }

    /// The type of a primitive's result, if it has one, at type arguments that are in its classes.
    pub fn primitive_result(
        &mut self,
        primitive: Primitive,
        arguments: TypeList,
    ) -> Option<TypeId> {
        if let Primitive::Foreign { .. } = primitive {
            return self[self.function_parts(self[arguments][0]).1].first().copied();
        }
        primitive.signature().result.map(|slot| self.fill(slot, arguments))
    }

    fn fill(&mut self, slot: OperandType, arguments: TypeList) -> TypeId {
        match slot {
            OperandType::A => self[arguments][0],
            OperandType::B => self[arguments][1],
            OperandType::RefOfA => self.intern(Type::Ref(self[arguments][0])),
            OperandType::ArrayOfA => self.intern(Type::Array(self[arguments][0])),
            OperandType::VectorOfA => self.intern(Type::Vector(self[arguments][0])),
            OperandType::TagOfA => self.intern(Type::Tag(self[arguments][0])),
            OperandType::Bool => TypeId::BOOL,
            OperandType::Int => TypeId::INT,
            OperandType::IntInf => TypeId::INTINF,
            OperandType::Text => TypeId::STRING,
            OperandType::Bytes => TypeId::BYTES,
            OperandType::Exn => TypeId::EXN,
        }
    }
}
