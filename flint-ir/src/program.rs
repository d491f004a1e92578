//! A whole program: its arenas, and the traversal that every analysis shares.

use std::ops::{Index, IndexMut};

use la_arena::Arena;

use crate::{
    Atom, Body, BodyId, Constants, Declaration, Depth, Function, FunctionId, SideTable, Sources,
    Span, Term, Type, TypeId, TypeVec, Types, Variable,
};

/// A program in the typed lambda IR. Index it with a [`Variable`], a [`BodyId`] or a
/// [`FunctionId`].
///
/// The program is what `main` reaches. The arenas may also hold what passes have dropped, until
/// they are [compacted](Self::compact).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Program {
    /// The code that runs. Its results, of any closed types, are discarded.
    pub main: BodyId,
    /// The types and datatypes.
    pub types: Types,
    /// The constants.
    pub constants: Constants,
    /// The variables.
    pub variables: Arena<Declaration>,
    /// The bodies.
    pub bodies: Arena<Body>,
    /// The functions.
    pub functions: Arena<Function>,
    /// The files that spans point into.
    pub sources: Sources,
    /// Whether it is a phrase of the top level, which shares its process with code that is compiled
    /// apart from it. [`crossing_types`](Self::crossing_types) says what that forbids.
    pub is_open: bool,
    /// Whether it must poll for interrupts, because another phrase has `control.on_interrupt`.
    pub shares_interrupts: bool,
    /// The site of each body's tail, for the terms that hold none themselves.
    pub(crate) tail_sites: SideTable<Body, Span>,
}

impl Default for Program {
    /// The program that does nothing.
    fn default() -> Self {
        let mut bodies = Arena::default();
        Self {
            main: bodies.alloc(Body { bindings: Vec::new(), tail: Term::values(&[]) }),
            types: Types::default(),
            constants: Constants::default(),
            variables: Arena::default(),
            bodies,
            functions: Arena::default(),
            sources: Sources::default(),
            is_open: false,
            shares_interrupts: false,
            tail_sites: SideTable::default(),
        }
    }
}

impl Program {
    /// The type of an operand that is used at `depth`, as it is written there.
    pub fn type_at(&mut self, atom: Atom, depth: Depth) -> TypeId {
        match atom {
            Atom::Constant(constant) => self.constants[constant].ty(),
            Atom::Variable(variable) => {
                let declaration = self.variables[variable];
                self.types.shift(declaration.ty, declaration.depth, depth)
            }
        }
    }

    /// The type of an operand, as it is written where the operand is bound. This is enough for a
    /// closed type, and for finding a type's outermost node.
    #[inline]
    pub fn declared_type(&self, atom: Atom) -> TypeId {
        match atom {
            Atom::Constant(constant) => self.constants[constant].ty(),
            Atom::Variable(variable) => self[variable].ty,
        }
    }

    /// The types of the results of a well-typed term at `depth`, if its operands settle them. They
    /// do not for a term that holds bodies or never returns.
    pub fn result_types(&mut self, term: &Term, depth: Depth) -> Option<TypeVec> {
        let one = |ty| [ty].into_iter().collect();
        Some(match term {
            Term::Return(atoms) => atoms.iter().map(|&atom| self.type_at(atom, depth)).collect(),
            Term::Call { function, .. } => {
                let function = self.type_at(*function, depth);
                self.types.to_vec(self.types.function_parts(function).1)
            }
            Term::Record(fields) => {
                let fields: TypeVec =
                    fields.iter().map(|&atom| self.type_at(atom, depth)).collect();
                one(self.types.record(&fields))
            }
            Term::Select { record, field } => {
                let record = self.type_at(*record, depth);
                let Type::Record(fields) = self.types[record] else {
                    panic!("only a record has fields, but this is {:?}", self.types[record]);
                };
                one(self.types[fields][*field as usize])
            }
            Term::Construct { ty, .. } | Term::Pack { ty, .. } => one(*ty),
            Term::Primitive(operation) => self
                .types
                .primitive_result(operation.primitive, operation.types)
                .into_iter()
                .collect(),
            Term::Instantiate { abstraction, types } => {
                let abstraction = self.type_at(*abstraction, depth);
                let results = self.types.instance(abstraction, *types);
                self.types.to_vec(results)
            }
            Term::Switch { .. }
            | Term::Branch { .. }
            | Term::Handle { .. }
            | Term::Raise { .. }
            | Term::Unreachable
            | Term::Functions(_)
            | Term::Abstraction { .. }
            | Term::Unpack { .. } => return None,
        })
    }

    /// The position that an operand [names](crate::Primitive::names_field), if it is a constant.
    pub fn field_position(&self, operand: Atom) -> Option<usize> {
        match self.constants[operand.constant()?] {
            crate::Literal::Int(_, position) => Some(position as usize),
            _ => None,
        }
    }

    /// Visits the bodies directly inside a term, each with the variables that are bound on entry
    /// to it: a function's parameters, an arm's fields, a handler's exception or a package's contents.
    #[inline(always)]
    pub fn for_each_body<'a>(
        &'a self,
        term: &'a Term,
        mut visit: impl FnMut(&'a [Variable], BodyId),
    ) {
        match term {
            Term::Switch { arms, default, .. } => {
                for arm in arms {
                    visit(&arm.fields, arm.body);
                }
                if let Some(default) = default {
                    visit(&[], *default);
                }
            }
            Term::Branch { then, otherwise, .. } => {
                visit(&[], *then);
                visit(&[], *otherwise);
            }
            Term::Handle { body, exception, handler } => {
                visit(&[], *body);
                visit(std::slice::from_ref(exception), *handler);
            }
            Term::Functions(functions) => {
                for &function in functions {
                    visit(&self[function].parameters, self[function].body);
                }
            }
            Term::Abstraction { body, .. } => visit(&[], *body),
            Term::Unpack { contents, body, .. } => visit(std::slice::from_ref(contents), *body),
            Term::Return(_)
            | Term::Call { .. }
            | Term::Raise { .. }
            | Term::Unreachable
            | Term::Record(_)
            | Term::Select { .. }
            | Term::Construct { .. }
            | Term::Primitive(_)
            | Term::Instantiate { .. }
            | Term::Pack { .. } => {}
        }
    }

    /// Visits every term in a body, at any nesting and in the order of the text, with the
    /// variables that are bound to its results. A tail has none.
    pub fn walk<'a>(&'a self, body: BodyId, visit: &mut impl FnMut(&'a [Variable], &'a Term)) {
        let Body { bindings, tail } = &self[body];
        let bindings = bindings.iter().map(|binding| (&binding.variables[..], &binding.term));
        for (variables, term) in bindings.chain([(&[][..], tail)]) {
            visit(variables, term);
            self.for_each_body(term, |_, inner| self.walk(inner, visit));
        }
    }

    /// The number of terms in a body, at any nesting. A group of functions counts as one term
    /// for each function.
    pub fn size_of(&self, body: BodyId) -> usize {
        let mut size = 0;
        self.walk(body, &mut |_, term| match term {
            Term::Functions(functions) => size += functions.len(),
            _ => size += 1,
        });
        size
    }

    /// The number of terms in the program.
    pub fn size(&self) -> usize {
        self.size_of(self.main)
    }
}

macro_rules! index_arena {
    ($($id:ty => $arena:ident: $node:ty),*) => {$(
        impl Index<$id> for Program {
            type Output = $node;

            fn index(&self, id: $id) -> &$node {
                &self.$arena[id]
            }
        }

        impl IndexMut<$id> for Program {
            fn index_mut(&mut self, id: $id) -> &mut $node {
                &mut self.$arena[id]
            }
        }
    )*};
}

index_arena!(
    Variable => variables: Declaration,
    BodyId => bodies: Body,
    FunctionId => functions: Function
);
