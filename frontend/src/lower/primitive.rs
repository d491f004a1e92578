//! Overloaded operators, equality and `_prim`.
//!
//! `_prim "name" : argument -> result` names a row of the IR's table of primitives, and the type
//! gives its type arguments. Several operands are written as a tuple, and none as `unit`. A few
//! have no row. `identity` converts between types with one representation, and `not` negates a `bool`.
//! `inline` and `noinline` do nothing but mark the function in which they are applied.
//! `value.view` is a [viewer](super::viewers). `program.captures` and `program.exports` are constants, which
//! say whether the program has `control.capture` or `_export`.

use flint_ir::{
    Atom, Atoms, Diagnostic, Literal, Name, OperandType, Operation, Primitive, Term, Type,
    TypeClass, TypeId, TypeList, TypeVec, Types,
};

use super::Lowerer;
use super::condition::Test;
use super::known::{Argument, Kind, Known};
use crate::typed::{Expression, Operator};
use crate::types::{self as source, View};

/// A function that becomes a primitive or two.
#[derive(Clone, Copy)]
pub(super) enum Builtin {
    Plain(Primitive),
    /// A test with its operands exchanged, as `>` is `<`.
    Swapped(Primitive),
    /// An integer test of what `string.compare` gives, against zero.
    StringOrder {
        test: Primitive,
        is_swapped: bool,
    },
    Equality {
        is_negated: bool,
    },
    Not,
    Identity,
    /// A fact about the whole program.
    Fact(bool),
    /// A C function, with its type in the source.
    Import {
        symbol: Name,
        pure: bool,
        ty: source::TypeId,
    },
}

impl Builtin {
    pub(super) fn is_test(self) -> bool {
        match self {
            Self::Plain(primitive) => primitive.is_test(),
            Self::Identity | Self::Fact(_) | Self::Import { .. } => false,
            Self::Swapped(_) | Self::StringOrder { .. } | Self::Equality { .. } | Self::Not => true,
        }
    }
}

impl Lowerer<'_> {
    pub(super) fn apply_builtin(
        &mut self,
        builtin: Builtin,
        types: TypeList,
        argument: Argument,
    ) -> Term {
        match builtin {
            Builtin::Identity => Term::value(self.evaluate(argument)),
            Builtin::Fact(holds) => {
                self.evaluate(argument);
                Term::value(self.constant(Literal::Bool(holds)))
            }
            Builtin::Import { symbol, pure, ty } => self.call_c(symbol, pure, ty, None, argument),
            Builtin::Plain(primitive) => {
                let operands = self.operands(primitive, types, argument);
                let term = Term::Primitive(Operation {
                    primitive,
                    types,
                    operands,
                    span: self.builder.span,
                });
                if self.ir_types().primitive_result(primitive, types).is_some() {
                    return term;
                }
                self.builder.push([], term);
                Term::value(Atom::UNIT)
            }
            _ => {
                let test = self.test(builtin, types, argument);
                self.truth_value(test)
            }
        }
    }

    /// Evaluates the operands of a builtin that [is a test](Builtin::is_test).
    pub(super) fn test(&mut self, builtin: Builtin, types: TypeList, argument: Argument) -> Test {
        let (operation, is_negated) = match builtin {
            Builtin::Plain(primitive) | Builtin::Swapped(primitive) => {
                let mut operands = self.operands(primitive, types, argument);
                if let Builtin::Swapped(_) = builtin {
                    operands.reverse();
                }
                (Operation { primitive, types, operands, span: self.builder.span }, false)
            }
            Builtin::StringOrder { test, is_swapped } => {
                let mut operands = self.evaluate_fields(argument);
                if is_swapped {
                    operands.reverse();
                }
                (self.string_order(test, &operands), false)
            }
            Builtin::Equality { is_negated } => {
                let operands = self.evaluate_fields(argument);
                let ty = self.builder.program.types[types][0];
                (self.equality(ty, &operands), is_negated)
            }
            Builtin::Not => return Test::IsFalse(self.evaluate(argument)),
            Builtin::Identity | Builtin::Fact(_) | Builtin::Import { .. } => {
                unreachable!("this is not a test")
            }
        };
        Test::Primitive { operation, is_negated }
    }

    pub(super) fn string_order(&mut self, test: Primitive, operands: &[Atom]) -> Operation {
        let order = self.perform(Primitive::StringCompare, &[], operands);
        let zero = self.builder.program.constants.int(0);
        self.builder.operation(test, &[TypeId::INT], &[order, zero])
    }

    pub(super) fn equality(&mut self, ty: TypeId, operands: &[Atom]) -> Operation {
        let (primitive, types) = match self.builder.program.types[ty] {
            Type::Int(_) => (Primitive::IntEqual, &[ty][..]),
            Type::IntInf => (Primitive::BigEqual, &[][..]),
            Type::Vector(TypeId::INT8) => (Primitive::StringEqual, &[][..]),
            _ => (Primitive::Equal, &[ty][..]),
        };
        self.builder.operation(primitive, types, operands)
    }

    fn operands(&mut self, primitive: Primitive, types: TypeList, argument: Argument) -> Atoms {
        match self.ir_types().primitive_operands(primitive, types).len() {
            1 => Atoms::from_slice(&[self.evaluate(argument)]),
            _ => self.evaluate_fields(argument),
        }
    }

    /// An overloaded operator, at the type of its operands.
    pub(super) fn operator(&mut self, operator: Operator, operand: source::TypeId) -> Known {
        use source::Primitive::{Char, Int, IntInf, Real32, Real64, Vector, WideChar, Word};
        let View::Primitive(class, _) = self.types.view(operand) else {
            panic!("an overloaded operator has operands of a primitive type");
        };
        let is_swapped = matches!(operator, Operator::Greater | Operator::GreaterOrEqual);
        let primitive = match class {
            Int(_) | Vector => signed(operator),
            Word(_) | Char | WideChar => unsigned(operator),
            IntInf => big(operator),
            Real32 | Real64 => real(operator),
            _ => None,
        };
        let primitive = primitive.expect("an operator's class has only types that support it");
        let builtin = match class {
            Vector => Builtin::StringOrder { test: primitive, is_swapped },
            _ if is_swapped => Builtin::Swapped(primitive),
            _ => Builtin::Plain(primitive),
        };
        let operand = [self.ty(operand)];
        let types = self.ir_types().list(if class == IntInf { &[] } else { &operand });
        Known { kind: Kind::Builtin(builtin), types }
    }

    pub(super) fn named_primitive(&mut self, name: Name, expression: &Expression) -> Known {
        let (argument, result) = self.signature(expression.ty);
        let [argument, result] = [argument, result].map(|ty| self.ty(ty));
        let is_library = self.builder.program.sources.is_library(expression.span);
        let found = match (name.as_str(), Primitive::from_name(name.as_str())) {
            ("identity", _) => (argument == result).then_some((Builtin::Identity, TypeList::EMPTY)),
            ("not", _) if argument == TypeId::BOOL && result == TypeId::BOOL => {
                Some((Builtin::Not, TypeList::EMPTY))
            }
            ("program.captures", _) if is_library => {
                Some((Builtin::Fact(self.facts.captures_continuations), TypeList::EMPTY))
            }
            ("program.forks", _) if is_library => {
                Some((Builtin::Fact(self.facts.forks), TypeList::EMPTY))
            }
            ("program.exports", _) if is_library => {
                Some((Builtin::Fact(self.facts.exports_functions), TypeList::EMPTY))
            }
            (_, Some(primitive)) => type_arguments(self.ir_types(), primitive, argument, result)
                .map(|types| (Builtin::Plain(primitive), types)),
            (_, None) => return self.refuse(expression, format!("there is no primitive `{name}`")),
        };
        match found {
            Some((builtin, types)) => Known { kind: Kind::Builtin(builtin), types },
            None => {
                self.refuse(expression, format!("the primitive `{name}` cannot have this type"))
            }
        }
    }

    /// Reports a bad function, and gives a stand-in so that lowering can go on.
    pub(super) fn refuse(&mut self, expression: &Expression, message: String) -> Known {
        self.errors.push(Diagnostic::error(expression.span, message));
        Known { kind: Kind::Invalid, types: TypeList::EMPTY }
    }
}

/// The type arguments at which `primitive` takes `argument` and gives `result`, if there are any.
fn type_arguments(
    types: &mut Types,
    primitive: Primitive,
    argument: TypeId,
    result: TypeId,
) -> Option<TypeList> {
    let signature = primitive.signature();
    let operands = match (signature.operands.len(), types[argument]) {
        (1, _) => TypeVec::from_slice(&[argument]),
        (_, Type::Record(fields)) => types.to_vec(fields),
        _ => return None,
    };
    let mut found = [None; 2];
    let slots = signature.operands.iter().zip(&operands);
    for (slot, &ty) in slots.chain(signature.result.iter().zip([&result])) {
        match (slot, types[ty]) {
            (OperandType::A, _) => found[0] = Some(ty),
            (OperandType::B, _) => found[1] = Some(ty),
            (OperandType::RefOfA, Type::Ref(inner))
            | (OperandType::ArrayOfA, Type::Array(inner))
            | (OperandType::VectorOfA, Type::Vector(inner)) => found[0] = Some(inner),
            _ => {}
        }
    }
    let member =
        |(&class, ty): (&TypeClass, Option<TypeId>)| ty.filter(|&ty| belongs(types[ty], class));
    let arguments: TypeVec =
        signature.classes.iter().zip(found).map(member).collect::<Option<_>>()?;
    let arguments = types.list(&arguments);
    let agrees = types.primitive_operands(primitive, arguments) == operands
        && types.primitive_result(primitive, arguments).unwrap_or(TypeId::UNIT) == result;
    agrees.then_some(arguments)
}

fn belongs(ty: Type, class: TypeClass) -> bool {
    match class {
        TypeClass::Any => true,
        TypeClass::Integer => matches!(ty, Type::Int(_)),
        TypeClass::Float => matches!(ty, Type::Real(_)),
        TypeClass::Number => matches!(ty, Type::Int(_) | Type::Real(_)),
        // SML has `=` and `_import` for these.
        _ => false,
    }
}

fn signed(operator: Operator) -> Option<Primitive> {
    Some(match operator {
        Operator::Add => Primitive::AddChecked,
        Operator::Subtract => Primitive::SubtractChecked,
        Operator::Multiply => Primitive::MultiplyChecked,
        Operator::Div => Primitive::Divide,
        Operator::Mod => Primitive::Modulo,
        Operator::Negate => Primitive::NegateChecked,
        Operator::Abs => Primitive::AbsoluteChecked,
        Operator::Less | Operator::Greater => Primitive::Less,
        Operator::LessOrEqual | Operator::GreaterOrEqual => Primitive::LessOrEqual,
        Operator::Divide => return None,
    })
}

fn unsigned(operator: Operator) -> Option<Primitive> {
    Some(match operator {
        Operator::Add => Primitive::Add,
        Operator::Subtract => Primitive::Subtract,
        Operator::Multiply => Primitive::Multiply,
        Operator::Div => Primitive::DivideUnsigned,
        Operator::Mod => Primitive::RemainderUnsigned,
        Operator::Negate => Primitive::Negate,
        Operator::Less | Operator::Greater => Primitive::LessUnsigned,
        Operator::LessOrEqual | Operator::GreaterOrEqual => Primitive::LessOrEqualUnsigned,
        Operator::Divide | Operator::Abs => return None,
    })
}

fn big(operator: Operator) -> Option<Primitive> {
    Some(match operator {
        Operator::Add => Primitive::BigAdd,
        Operator::Subtract => Primitive::BigSubtract,
        Operator::Multiply => Primitive::BigMultiply,
        Operator::Div => Primitive::BigDivide,
        Operator::Mod => Primitive::BigModulo,
        Operator::Negate => Primitive::BigNegate,
        Operator::Abs => Primitive::BigAbsolute,
        Operator::Less | Operator::Greater => Primitive::BigLess,
        Operator::LessOrEqual | Operator::GreaterOrEqual => Primitive::BigLessOrEqual,
        Operator::Divide => return None,
    })
}

fn real(operator: Operator) -> Option<Primitive> {
    Some(match operator {
        Operator::Add => Primitive::RealAdd,
        Operator::Subtract => Primitive::RealSubtract,
        Operator::Multiply => Primitive::RealMultiply,
        Operator::Divide => Primitive::RealDivide,
        Operator::Negate => Primitive::RealNegate,
        Operator::Abs => Primitive::RealAbsolute,
        Operator::Less | Operator::Greater => Primitive::RealLess,
        Operator::LessOrEqual | Operator::GreaterOrEqual => Primitive::RealLessOrEqual,
        Operator::Div | Operator::Mod => return None,
    })
}
