//! What identifiers stand for, and their applications.
//!
//! Constructors and primitives are functions in SML, and terms in the IR. So we keep track of what
//! is [`Known`] about an identifier, and make a function of it only where it is not applied. A `val`
//! that merely renames one, such as `val map = List.map`, passes the knowledge on and makes no code.

use flint_ir::{
    Atom, Atoms, Constant, Depth, Primitive, Substitution, Term, TypeId, TypeList, TypeVec,
    Variable,
};

use super::primitive::Builtin;
use super::{Lowerer, call};
use crate::typed::{ExpressionId, ExpressionKind, Value, VariableId};
use crate::types::{self as source, Constructor, View};

/// A value that no code has been made for yet.
#[derive(Clone, Copy)]
pub(super) struct Known {
    pub kind: Kind,
    /// The type arguments. A constructor has its result type instead.
    pub types: TypeList,
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Atom(Atom),
    Polymorphic(Polymorphic),
    Constructor(Constructor),
    /// An exception constructor with an argument.
    Exception {
        tag: Atom,
    },
    Selector {
        field: u32,
    },
    Builtin(Builtin),
    /// A value for which an error has been reported.
    Invalid,
}

/// One of the results of an abstraction.
#[derive(Clone, Copy)]
pub(super) struct Polymorphic {
    pub abstraction: Variable,
    pub access: Access,
    /// The declaration's parameters, if the abstraction yields a function that builds the results.
    /// It cannot itself build a vector, nor take the [viewers](super::viewers) of its parameters.
    pub delay: Option<source::TypeList>,
}

/// Where a value is among the results of its abstraction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Result(usize),
    /// It is a field of the only result.
    Field(u32),
}

/// What a variable of the source stands for.
#[derive(Clone, Copy)]
pub(super) struct Meaning {
    pub known: Known,
    /// The depth of the declaration.
    pub depth: Depth,
    /// Whether the types of `known` are written under a binder, that of the declaration's parameters.
    pub is_generic: bool,
}

impl Meaning {
    pub(super) fn atom(atom: Atom) -> Self {
        let known = Known { kind: Kind::Atom(atom), types: TypeList::EMPTY };
        Self { known, depth: Depth::TOP, is_generic: false }
    }
}

/// The argument of an application, before or after it is evaluated.
#[derive(Clone, Copy)]
pub(super) enum Argument {
    Expression(ExpressionId),
    Atom(Atom),
}

impl Lowerer<'_> {
    /// What `expression` is, if it is an identifier or as good as one. This makes no code.
    pub(super) fn known(&mut self, expression: ExpressionId) -> Option<Known> {
        let node = &self.tree.expressions[expression];
        let (value, arguments) = match node.kind {
            ExpressionKind::Value(value, arguments) => (value, arguments),
            ExpressionKind::Selector(label) => {
                let View::Record(labels, _) = self.types.view(self.signature(node.ty).0) else {
                    panic!("a selector takes a record");
                };
                let field = labels.binary_search(&label).expect("the record has the label") as u32;
                return Some(Known { kind: Kind::Selector { field }, types: TypeList::EMPTY });
            }
            ref kind if kind.is_view() && self.builder.program.sources.is_library(node.span) => {
                return None;
            }
            ExpressionKind::Primitive(name) => return Some(self.named_primitive(name, node)),
            ExpressionKind::Import { symbol, is_pure } => {
                return Some(self.import(symbol, is_pure, node));
            }
            _ => return None,
        };
        let kind = match value {
            Value::Variable(variable) if self.receiver(variable).is_some() => return None,
            Value::Variable(variable) => return Some(self.known_variable(variable, arguments)),
            Value::Constructor(constructor) => {
                let has_argument = self.types.constructor(constructor).argument.is_some();
                let result =
                    self.ty(if has_argument { self.signature(node.ty).1 } else { node.ty });
                let types = self.ir_types().list(&[result]);
                return Some(Known { kind: Kind::Constructor(constructor), types });
            }
            Value::Exception(exception) => {
                let payload = self.ty(self.tree.exceptions[exception].argument?);
                let kind = Kind::Exception { tag: self.tag(exception) };
                return Some(Known { kind, types: self.ir_types().list(&[payload]) });
            }
            Value::Overloaded(operator) => {
                return Some(self.operator(operator, self.types.list(arguments)[0]));
            }
            Value::Ref => Builtin::Plain(Primitive::RefNew),
            Value::Equal => Builtin::Equality { is_negated: false },
            Value::NotEqual => Builtin::Equality { is_negated: true },
            Value::Formal | Value::Variants(_) => {
                panic!("code that is lowered has only actual values")
            }
        };
        Some(Known { kind: Kind::Builtin(kind), types: self.type_list(arguments) })
    }

    /// The value of an identifier of type `ty` that is not being applied.
    pub(super) fn reify(&mut self, known: Known, ty: source::TypeId) -> Term {
        match known.kind {
            Kind::Atom(atom) => Term::value(atom),
            Kind::Polymorphic(value) => Term::value(self.instantiate(value, known.types, &[])),
            Kind::Constructor(which) if self.types.constructor(which).argument.is_none() => {
                construct(self.builder.program.types[known.types][0], which, Atoms::new())
            }
            Kind::Invalid => Term::Unreachable,
            _ => {
                let [ty, parameter] = [ty, self.signature(ty).0].map(|ty| self.ty(ty));
                let function = self.builder.variable(self.names.function, ty);
                let parameter = self.builder.variable(self.names.argument, parameter);
                let body = self.body(|this| this.apply(known, Argument::Atom(parameter.into())));
                self.builder.define(function, [parameter], body);
                Term::value(function)
            }
        }
    }

    pub(super) fn apply(&mut self, function: Known, argument: Argument) -> Term {
        let span = self.builder.span;
        match function.kind {
            Kind::Atom(function) => {
                let argument = self.evaluate(argument);
                call(function, [argument], span)
            }
            Kind::Polymorphic(value) => {
                let argument = self.evaluate(argument);
                let function = self.instantiate(value, function.types, &[]);
                call(function, [argument], span)
            }
            Kind::Constructor(constructor) => {
                let fields = match self.types.constructor(constructor).is_spread {
                    true => self.evaluate_fields(argument),
                    false => Atoms::from_slice(&[self.evaluate(argument)]),
                };
                construct(self.builder.program.types[function.types][0], constructor, fields)
            }
            Kind::Exception { tag } => {
                let operands = [tag, self.evaluate(argument)];
                let payload = self.builder.program.types[function.types][0];
                Term::value(self.perform(Primitive::ExceptionMake, &[payload], &operands))
            }
            Kind::Selector { field } => Term::Select { record: self.evaluate(argument), field },
            Kind::Builtin(builtin) => self.apply_builtin(builtin, function.types, argument),
            Kind::Invalid => Term::Unreachable,
        }
    }

    pub(super) fn evaluate(&mut self, argument: Argument) -> Atom {
        match argument {
            Argument::Expression(expression) => self.atom(expression),
            Argument::Atom(atom) => atom,
        }
    }

    /// The fields of an argument that is a record. If it is written out, it is never built.
    pub(super) fn evaluate_fields(&mut self, argument: Argument) -> Atoms {
        if let Argument::Expression(expression) = argument
            && let Some(fields) = self.written_fields(expression)
        {
            return fields;
        }
        let record = self.evaluate(argument);
        let ty = self.builder.program.declared_type(record);
        let width = self.ir_types().parts(ty).len() as u32;
        (0..width).map(|field| self.bind(Term::Select { record, field })).collect()
    }

    /// What a variable stands for, if its declaration takes viewers. Each use of it needs code.
    pub(super) fn receiver(&self, variable: VariableId) -> Option<Polymorphic> {
        let Kind::Polymorphic(value) = self.meanings[variable].known.kind else { return None };
        self.takes_viewers(value.delay?).then_some(value)
    }

    /// `arguments` are the same `types` in the source. Only a [receiver](Self::receiver) needs them.
    pub(super) fn instantiate(
        &mut self,
        value: Polymorphic,
        types: TypeList,
        arguments: &[source::TypeId],
    ) -> Atom {
        let name = self.builder.program[value.abstraction].name;
        let term = Term::Instantiate { abstraction: value.abstraction.into(), types };
        let mut results = self.builder.bind_all(name, term);
        if let Some(parameters) = value.delay {
            let term = call(results[0], self.viewers_for(parameters, arguments), self.builder.span);
            results = self.builder.bind_all(self.names.value, term);
        }
        match value.access {
            Access::Result(position) => results[position].into(),
            Access::Field(field) => self.bind(Term::Select { record: results[0].into(), field }),
        }
    }

    /// The argument and the result of a function type.
    pub(super) fn signature(&self, ty: source::TypeId) -> (source::TypeId, source::TypeId) {
        match self.types.view(ty) {
            View::Function(argument, result) => (argument, result),
            other => panic!("expected the type of a function, but found {other:?}"),
        }
    }

    pub(super) fn type_list(&mut self, list: source::TypeList) -> TypeList {
        let types: TypeVec = self.types.list(list).iter().map(|&ty| self.ty(ty)).collect();
        self.ir_types().list(&types)
    }

    fn known_variable(&mut self, variable: VariableId, arguments: source::TypeList) -> Known {
        let Meaning { known, depth, is_generic } = self.meanings[variable];
        if known.types == TypeList::EMPTY {
            return known;
        }
        let (mut substitution, here) = (Substitution::identity(depth), self.builder.depth());
        if is_generic {
            let arguments = self.type_list(arguments);
            substitution = self.ir_types().extend(substitution, arguments, here);
        }
        let types =
            self.ir_types().map_list(known.types, |types, ty| types.apply(substitution, ty, here));
        Known { types, ..known }
    }
}

pub(super) fn construct(ty: TypeId, constructor: Constructor, fields: Atoms) -> Term {
    match ty {
        TypeId::BOOL => Term::value(Constant::boolean(constructor.index == 1)),
        _ => Term::Construct { ty, constructor: constructor.index, fields },
    }
}
