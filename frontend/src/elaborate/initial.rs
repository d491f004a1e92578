//! The initial basis: the types and values that cannot be declared in Standard ML itself
//! (Definition, appendices C and E).

use std::rc::Rc;

use flint_ir::{Name, Span};

use super::Elaborator;
use super::binding::Binding;
use super::environment::{ConstructorEntry, Status, TypeEntry, ValueEntry};
use super::overloading::OPERATORS;
use crate::typed::{Exception, Operator, Value};
use crate::types::{Constructor, Primitive, Scheme, TypeFunction, TypeId, TypeName, Types};

/// A type that is built in, or a vector of one.
#[derive(Clone, Copy)]
pub(super) enum PrimitiveType {
    Plain(Primitive),
    VectorOf(Primitive),
}

/// The types that only Basis files can name directly, such as `int31`.
pub(super) fn primitive_type(name: Name) -> Option<PrimitiveType> {
    let width = |prefix| {
        let bits = name.as_str().strip_prefix(prefix)?.parse().ok();
        bits.filter(|bits| matches!(bits, 1..=32 | 64))
    };
    Some(PrimitiveType::Plain(match name.as_str() {
        "widestring" => return Some(PrimitiveType::VectorOf(Primitive::WideChar)),
        "widechar" => Primitive::WideChar,
        "intinf" => Primitive::IntInf,
        "real32" => Primitive::Real32,
        "real64" => Primitive::Real64,
        _ => width("int").map(Primitive::Int).or_else(|| width("word").map(Primitive::Word))?,
    }))
}

impl Elaborator {
    pub(super) fn initial_basis(&mut self) -> Vec<(Name, Binding)> {
        let mut bindings = Vec::new();
        self.initial_types(&mut bindings);
        self.initial_values(&mut bindings);
        bindings
    }

    pub(super) fn primitive_function(&mut self, ty: PrimitiveType) -> TypeFunction {
        match ty {
            PrimitiveType::Plain(primitive) => {
                TypeFunction::Name(self.types.primitive_name(primitive))
            }
            PrimitiveType::VectorOf(element) => {
                let element = self.types.primitive(element, &[]);
                TypeFunction::Lambda(Scheme::monomorphic(
                    self.types.primitive(Primitive::Vector, &[element]),
                ))
            }
        }
    }

    fn initial_types(&mut self, bindings: &mut Vec<(Name, Binding)>) {
        use PrimitiveType::{Plain, VectorOf};
        let builtin = &self.types.builtin;
        let (bool, list) = (builtin.bool, builtin.list);
        let primitives = [
            ("int", Plain(builtin.int)),
            ("word", Plain(builtin.word)),
            ("real", Plain(builtin.real)),
            ("char", Plain(Primitive::Char)),
            ("string", VectorOf(Primitive::Char)),
            ("exn", Plain(Primitive::Exn)),
            ("array", Plain(Primitive::Array)),
            ("vector", Plain(Primitive::Vector)),
        ];
        let unit = ("unit", TypeFunction::Lambda(Scheme::monomorphic(TypeId::UNIT)));
        let primitives = primitives.map(|(name, ty)| (name, self.primitive_function(ty)));
        for (name, function) in primitives.into_iter().chain([unit]) {
            bindings
                .push((name.into(), Binding::Type(TypeEntry::abbreviation(function, Span::NONE))));
        }

        let reference = self.types.primitive_name(Primitive::Ref);
        let scheme = self.scheme("'a", |types, contents| {
            let cell = types.apply(reference, &[contents]);
            types.function(contents, cell)
        });
        let constructor =
            ConstructorEntry { name: "ref".into(), scheme, value: Value::Ref, span: Span::NONE };
        let datatypes = [
            (bool, self.builtin_constructors(bool)),
            (list, self.builtin_constructors(list)),
            (reference, Rc::from([constructor])),
        ];
        for (name, constructors) in datatypes {
            bindings.extend(
                constructors.iter().map(|entry| (entry.name, Binding::Value(entry.as_value()))),
            );
            let entry = TypeEntry::abbreviation(TypeFunction::Name(name), Span::NONE);
            let entry = TypeEntry { constructors: Some(constructors), ..entry };
            bindings.push((self.types.name(name).name, Binding::Type(entry)));
        }
    }

    fn builtin_constructors(&mut self, name: TypeName) -> Rc<[ConstructorEntry]> {
        let datatype =
            self.types.implementation(TypeFunction::Name(name)).expect("it is a datatype");
        let parameters = self.types.datatype(datatype).parameters;
        let arguments = self.types.list(parameters).to_vec();
        let result = self.types.apply(name, &arguments);
        let infos = self.types.datatype(datatype).constructors.clone();
        let entries = infos.into_iter().zip(0..).map(|(info, index)| {
            let body =
                info.argument.map_or(result, |argument| self.types.function(argument, result));
            let value = Value::Constructor(Constructor { datatype, index });
            ConstructorEntry {
                name: info.name,
                scheme: Scheme { parameters, body },
                value,
                span: Span::NONE,
            }
        });
        entries.collect()
    }

    fn initial_values(&mut self, bindings: &mut Vec<(Name, Binding)>) {
        for name in ["Bind", "Match", "Div", "Overflow", "Size", "Subscript"].map(Name::new) {
            let exception =
                Exception { name, span: Span::NONE, argument: None, is_primitive: true };
            bindings.push((name, Binding::Value(self.exception_entry(exception).1)));
        }

        let bool = self.types.bool();
        let mut binary = |variable, result: Option<TypeId>| {
            self.scheme(variable, |types, operand| {
                let operands = types.tuple(&[operand, operand]);
                types.function(operands, result.unwrap_or(operand))
            })
        };
        let (equality, comparison, arithmetic) =
            (binary("''a", Some(bool)), binary("'a", Some(bool)), binary("'a", None));
        let unary = self.scheme("'a", |types, operand| types.function(operand, operand));
        let operators = OPERATORS.map(|(operator, name, _)| {
            use Operator::*;
            let scheme = match operator {
                Add | Subtract | Multiply | Divide | Div | Mod => arithmetic,
                Negate | Abs => unary,
                Less | LessOrEqual | Greater | GreaterOrEqual => comparison,
            };
            (name, scheme, Value::Overloaded(operator))
        });
        let equalities = [("=", equality, Value::Equal), ("<>", equality, Value::NotEqual)];
        for (name, scheme, value) in operators.into_iter().chain(equalities) {
            let entry = ValueEntry {
                scheme,
                status: Status::Variable,
                identity: value.into(),
                span: Span::NONE,
            };
            bindings.push((name.into(), Binding::Value(entry)));
        }
    }

    fn scheme(
        &mut self,
        variable: &str,
        body: impl FnOnce(&mut Types, TypeId) -> TypeId,
    ) -> Scheme {
        let variable = self.types.variable(variable.into());
        Scheme {
            parameters: self.types.new_list(&[variable]),
            body: body(&mut self.types, variable),
        }
    }
}
