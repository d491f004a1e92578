//! Choosing types and declaring datatypes.

use super::choices::Choices;
use super::{Escapes, Writer};
use crate::{
    Binder, Constraint, Constructor, DatatypeId, Kind, Name, Span, Type, TypeId, TypeList,
    TypeParameter, TypeVariable, TypeVec, Types,
};

/// A datatype whose first constructor is not recursive.
#[derive(Clone, Copy)]
pub(super) struct Declared {
    id: DatatypeId,
    /// Whether it admits equality when its arguments do.
    equality: bool,
}

impl Declared {
    pub(super) fn of_prelude(types: &Types) -> Vec<Self> {
        types.datatypes().map(|(id, _)| Self { id, equality: true }).collect()
    }
}

pub(super) const INTEGERS: [TypeId; 6] =
    [TypeId::INT, TypeId::INT, TypeId::INT, TypeId::INT32, TypeId::INT16, TypeId::INT8];
pub(super) const REALS: [TypeId; 3] = [TypeId::REAL, TypeId::REAL, TypeId::REAL32];

/// The most nodes in a type that is used to make others.
const TYPE_SIZE: usize = 9;

pub(super) fn parameters(constraints: &[Constraint]) -> Vec<TypeParameter> {
    let named = ["a", "b", "c"].iter().zip(constraints);
    named.map(|(&name, &constraint)| TypeParameter { name: name.into(), constraint }).collect()
}

impl Writer<'_> {
    /// Brings in new datatypes and favourite types.
    pub(super) fn change_types(&mut self) {
        for _ in 0..self.random.below(3) {
            self.declare_group();
        }
        self.favourites.truncate(1);
        for _ in 0..3 {
            let ty = self.compound(&mut |writer| writer.ground());
            self.favourites.push(ty);
        }
    }

    /// A type whose abstractions, if any, may escape. Its variables are those of values in scope.
    pub(super) fn any_type(&mut self) -> TypeId {
        if self.random.one_in(3) {
            self.compound(&mut |writer| writer.familiar_type())
        } else {
            self.familiar_type()
        }
    }

    pub(super) fn any_types(&mut self, counts: &[usize]) -> TypeVec {
        (0..self.random.choose(counts)).map(|_| self.any_type()).collect()
    }

    fn familiar_type(&mut self) -> TypeId {
        let is_open = |writer: &Self, ty| !writer.builder.program.types.is_closed(ty);
        let found = match self.random.below(6) {
            0 => return self.ground(),
            1 => None,
            2 | 3 => self.pick(|writer, ty| writer.is_modest(ty)),
            _ => self.pick(|writer, ty| is_open(writer, ty) && writer.is_modest(ty)),
        };
        match found {
            Some(variable) => self.type_of(variable),
            None => self.random.choose(&self.favourites),
        }
    }

    pub(super) fn type_arguments(&mut self, binder: Binder) -> TypeList {
        let constraints = self.types()[binder].to_vec();
        let arguments: TypeVec = constraints.iter().map(|&each| self.type_argument(each)).collect();
        self.types().list(&arguments)
    }

    pub(super) fn under_binder<T>(
        &mut self,
        constraints: &[Constraint],
        write: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.builder.enter_binder(&parameters(constraints));
        self.binders.push(constraints.to_vec());
        let written = write(self);
        self.binders.pop();
        self.builder.leave_binder();
        written
    }

    /// An argument for a type parameter. It may mention variables that have no value in scope.
    pub(super) fn type_argument(&mut self, constraint: Constraint) -> TypeId {
        if let Kind::Constructor { arity, is_boxed } = constraint.kind {
            let each = Constraint { kind: Kind::Mono, ..constraint };
            let result = Constraint { kind: Kind::new(0, is_boxed), ..constraint };
            let body = self
                .under_binder(&vec![each; arity as usize], |writer| writer.type_argument(result));
            return self.types().intern(Type::Lambda { arity, body });
        }
        for _ in 0..8 {
            let ty = match self.type_variable() {
                Some(variable) if self.random.one_in(3) => variable,
                Some(variable) if self.random.one_in(4) => self.compound(&mut |_| variable),
                _ => self.any_type(),
            };
            if self.builder.kind_of(ty).is_subkind_of(constraint.kind)
                && (!constraint.equality || self.admits_equality(ty))
            {
                return ty;
            }
        }
        TypeId::STRING
    }

    pub(super) fn type_variable(&mut self) -> Option<TypeId> {
        let binder = self.random.below(self.binders.len()) * self.random.below(2);
        let count = self.binders.iter().rev().nth(binder).map(Vec::len).filter(|&it| it > 0)?;
        let position = self.random.below(count);
        Some(self.applied(binder, position))
    }

    /// The type that a parameter of the innermost binder is, or makes.
    pub(super) fn own_type(&mut self, position: usize) -> TypeId {
        self.applied(0, position)
    }

    /// A variable, at some arguments if it takes any. They are few, so that types coincide.
    fn applied(&mut self, binder: usize, position: usize) -> TypeId {
        let constraints = self.binders[self.binders.len() - 1 - binder].clone();
        let mut variable = |position: usize| {
            let variable = TypeVariable { binder: binder as u32, position: position as u32 };
            self.types().intern(Type::Variable(variable))
        };
        let (head, arity) = (variable(position), constraints[position].kind.arity());
        if arity == 0 {
            return head;
        }
        let sibling = constraints.iter().position(|it| it.kind.arity() == 0).map(variable);
        let choices = [sibling.unwrap_or(TypeId::INT), TypeId::INT, TypeId::REAL];
        let arguments: TypeVec = (0..arity).map(|_| self.random.choose(&choices)).collect();
        let arguments = self.types().list(&arguments);
        self.types().intern(Type::Apply(head, arguments))
    }

    pub(super) fn constraint(&mut self) -> Constraint {
        let is_boxed = self.random.one_in(if self.escapes == Escapes::Boxed { 2 } else { 5 });
        let arity = if self.random.one_in(8) { self.random.choose(&[1, 1, 2]) } else { 0 };
        Constraint { kind: Kind::new(arity, is_boxed), equality: self.random.one_in(4) }
    }

    pub(super) fn ground(&mut self) -> TypeId {
        match self.random.below(10) {
            0..4 => self.random.choose(&INTEGERS),
            4 | 5 => self.random.choose(&REALS),
            6 => TypeId::STRING,
            7 => TypeId::BOOL,
            _ => self.random.choose(&[TypeId::UNIT, TypeId::INTINF]),
        }
    }

    /// A type whose parts `part` chooses.
    pub(super) fn compound(&mut self, part: &mut dyn FnMut(&mut Self) -> TypeId) -> TypeId {
        let mut parts = |writer: &mut Self, counts: &[usize]| -> TypeVec {
            (0..writer.random.choose(counts)).map(|_| part(writer)).collect()
        };
        match self.random.below(16) {
            0..5 => {
                let fields = parts(self, &[1, 2, 2, 2, 2, 3, 3, 5]);
                self.types().record(&fields)
            }
            5..8 => {
                let (parameters, results) =
                    (parts(self, &[0, 1, 1, 1, 2]), parts(self, &[0, 1, 1, 1, 2]));
                self.types().function(&parameters, &results)
            }
            8..11 => {
                let wrap = self.random.choose(&[Type::Ref, Type::Array, Type::Vector]);
                let element = parts(self, &[1])[0];
                self.types().intern(wrap(element))
            }
            11 if self.random.one_in(2) => TypeId::EXN,
            _ => self.data_type(part),
        }
    }

    pub(super) fn data_type(&mut self, argument: &mut dyn FnMut(&mut Self) -> TypeId) -> TypeId {
        let id = self.datatype().id;
        let constraints: Vec<_> = self.types()[id].constraints().collect();
        let choose = |constraint: Constraint| match constraint.kind.arity() {
            0 => argument(self),
            _ => self.simple_constructor(),
        };
        let arguments: TypeVec = constraints.into_iter().map(choose).collect();
        self.types().data(id, &arguments)
    }

    /// A closed type function of one argument.
    fn simple_constructor(&mut self) -> TypeId {
        let (own, other, list) = (self.types().parameter(0), self.ground(), self.datatypes[1].id);
        let types = self.types();
        let bodies = [own, other, types.record(&[own, other]), types.data(list, &[own])];
        let body = self.random.choose(&bodies);
        self.types().intern(Type::Lambda { arity: 1, body })
    }

    fn datatype(&mut self) -> Declared {
        // The prelude's `list`, `option` and `nest` follow `bool`.
        if self.random.one_in(3) {
            return self.datatypes[self.random.choose(&[1, 1, 2, 3])];
        }
        let recent = self.datatypes.len().saturating_sub(4);
        self.random.choose(&self.datatypes[recent..])
    }

    /// Declares one datatype, or two that mention each other.
    fn declare_group(&mut self) {
        let arity = self.random.choose(&[0, 0, 1, 1, 2]);
        let mut parameters: Vec<Name> =
            ["a", "b"][..arity].iter().map(|&name| name.into()).collect();
        let mut arities = vec![0; arity];
        if self.random.one_in(6) {
            parameters.push("f".into());
            arities.push(1);
        }
        let group: Vec<_> = (0..self.random.choose(&[1, 1, 1, 2]))
            .map(|_| self.types().declare("t".into(), Span::NONE, parameters.clone()))
            .collect();
        group.iter().for_each(|&id| self.types()[id].arities.clone_from(&arities));
        let own = self.types()[group[0]]
            .constraints()
            .map(|it| Constraint { equality: true, ..it })
            .collect();
        self.binders.push(own);
        let mut equality = true;
        for &id in &group {
            let is_enumeration = self.random.one_in(8);
            for name in &["A", "B", "C", "D", "E"][..self.random.choose(&[1, 1, 2, 2, 2, 3, 5])] {
                let count =
                    if is_enumeration { 0 } else { self.random.choose(&[0, 1, 1, 1, 2, 3]) };
                let mut fields: TypeVec = (0..count).map(|_| self.field(1)).collect();
                equality &= fields.iter().all(|&field| self.admits_equality(field));
                // One recursive field at most, so that no value is exponentially large as a tree.
                if *name != "A" && !is_enumeration && self.random.one_in(2) {
                    let at = self.random.below(fields.len() + 1);
                    fields.insert(at, self.recursive_field(&group, arity));
                }
                let fields = self.types().list(&fields);
                self.types()[id].constructors.push(Constructor { name: (*name).into(), fields });
            }
        }
        self.binders.pop();
        self.datatypes.extend(group.iter().map(|&id| Declared { id, equality }));
    }

    fn field(&mut self, levels: usize) -> TypeId {
        if levels > 0 && self.random.one_in(3) {
            return self.compound(&mut |writer| writer.field(levels - 1));
        }
        self.type_variable().filter(|_| self.random.one_in(2)).unwrap_or_else(|| self.ground())
    }

    fn recursive_field(&mut self, group: &[DatatypeId], arity: usize) -> TypeId {
        let mut arguments: TypeVec = (0..arity).map(|at| self.types().parameter(at)).collect();
        match self.random.below(8) {
            0 => arguments.reverse(),
            1 if arity > 0 => arguments[0] = self.types().record(&[arguments[0], TypeId::INT]),
            _ => {}
        }
        let constructors = arity..self.types()[group[0]].parameters.len();
        arguments.extend(constructors.map(|at| self.types().parameter(at)));
        let id = self.random.choose(group);
        let ty = self.types().data(id, &arguments);
        match self.random.below(8) {
            0 => self.types().intern(Type::Ref(ty)),
            1 | 2 => self.types().record(&[TypeId::INT, ty]),
            _ => ty,
        }
    }

    pub(super) fn admits_equality(&self, ty: TypeId) -> bool {
        self.is_comparable(ty, 0)
    }

    /// Under so many type functions, whose own parameters admit equality.
    fn is_comparable(&self, ty: TypeId, bound: u32) -> bool {
        let types = &self.builder.program.types;
        let parts_do = || types.parts(ty).iter().all(|&part| self.is_comparable(part, bound));
        match types[ty] {
            Type::Int(_) | Type::IntInf | Type::Ref(_) | Type::Object { .. } | Type::Array(_) => {
                true
            }
            Type::Vector(_) | Type::Record(_) | Type::Apply(..) => parts_do(),
            Type::Data(id, _) => {
                self.datatypes[id.into_raw().into_u32() as usize].equality && parts_do()
            }
            Type::Lambda { body, .. } => self.is_comparable(body, bound + 1),
            Type::Variable(TypeVariable { binder, position }) => {
                binder.checked_sub(bound).is_none_or(|binder| {
                    self.binders[self.binders.len() - 1 - binder as usize][position as usize]
                        .equality
                })
            }
            Type::Real(_)
            | Type::Exn
            | Type::Tag(_)
            | Type::Function { .. }
            | Type::Forall { .. }
            | Type::Exists { .. } => false,
        }
    }

    /// Whether a value of this type may be passed, stored and returned, as far as its outermost node says.
    pub(super) fn may_escape(&self, ty: TypeId) -> bool {
        let types = &self.builder.program.types;
        let Type::Forall { binder, .. } = types[ty] else { return true };
        match self.escapes {
            Escapes::None => false,
            Escapes::Boxed => types[binder].iter().all(|it| it.kind.is_boxed() && !it.equality),
            Escapes::Any => true,
        }
    }

    /// Whether a type is small, and all of it may escape.
    pub(super) fn is_modest(&self, ty: TypeId) -> bool {
        let types = &self.builder.program.types;
        let mut pending = TypeVec::from_slice(&[ty]);
        for _ in 0..=TYPE_SIZE {
            match pending.pop() {
                None => return true,
                Some(ty) if !self.may_escape(ty) => return false,
                Some(ty) => pending.extend(types.parts(ty)),
            }
        }
        false
    }

    /// Whether a function might be reached from a value of this type.
    pub(super) fn may_hold_code(&self, ty: TypeId) -> bool {
        let types = &self.builder.program.types;
        match types[ty] {
            Type::Function { .. } | Type::Variable(_) | Type::Exn => true,
            Type::Forall { .. } | Type::Exists { .. } => true,
            // Only the prelude's datatypes are known to hold nothing but their arguments.
            Type::Data(id, _) if id.into_raw().into_u32() > 3 => true,
            _ => types.parts(ty).iter().any(|&part| self.may_hold_code(part)),
        }
    }
}
