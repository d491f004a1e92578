//! `_import`, `_export`, `_symbol` and `_address`: which types cross to C, and how.
//!
//! A number crosses as itself, a `bool` as a 32-bit integer, and a ref or a sequence of numbers as the
//! address of its contents. Opaque types are gone by now, so they cross as what implements them.

use flint_ir::{
    Atom, Diagnostic, IntWidth, Literal, Name, Primitive, Term, TypeId, TypeList, TypeVec,
};

use super::condition::{Test, choose};
use super::known::{Argument, Kind, Known};
use super::primitive::Builtin;
use super::{Lowerer, call};
use crate::typed::{Expression, Foreign};
use crate::types::{self as source, Printer, View};

/// The words of a callback's block: the integer registers, the real ones, and the stack's address.
const INTEGER_REGISTERS: std::ops::Range<i64> = 0..6;
const REAL_REGISTERS: std::ops::Range<i64> = 6..14;
const STACK_ARGUMENTS: i64 = 14;

/// A type that can cross.
#[derive(Clone, Copy)]
struct CType {
    ty: TypeId,
    class: Class,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Signed,
    Unsigned,
    Character,
    Real,
    Bool,
    /// The contents start so many bytes into the object.
    Object(i64),
}

struct CFunction {
    parameters: Vec<CType>,
    /// Whether the parameters are the fields of a record.
    is_spread: bool,
    result: Option<CType>,
}

/// Why a type cannot cross.
type Checked<T> = Result<T, String>;

impl Lowerer<'_> {
    pub(super) fn import(&mut self, symbol: Name, pure: bool, expression: &Expression) -> Known {
        let kind = Kind::Builtin(Builtin::Import { symbol, pure, ty: expression.ty });
        match self.c_function(expression.ty, "_import") {
            Ok(_) if symbol.as_str() == Primitive::INDIRECT => {
                self.refuse(expression, "`*` is no name in C".into())
            }
            Ok(_) => Known { kind, types: TypeList::EMPTY },
            Err(message) => self.refuse(expression, message),
        }
    }

    pub(super) fn foreign(&mut self, foreign: Foreign, ty: source::TypeId) -> Term {
        let span = self.builder.span;
        let value = match foreign {
            Foreign::Indirect { is_pure } => self.indirect(is_pure, ty),
            Foreign::Address(name) => {
                self.require_pointer(ty, "_address").map(|()| self.address(name))
            }
            Foreign::Symbol { name, is_defined } => self.symbol(name, is_defined, ty),
            Foreign::Export(name) => self.export(name, ty),
        };
        value.map(Term::value).unwrap_or_else(|message| {
            self.errors.push(Diagnostic::error(span, message));
            Term::Unreachable
        })
    }

    /// Applies a C function whose type has been checked.
    pub(super) fn call_c(
        &mut self,
        symbol: Name,
        pure: bool,
        ty: source::TypeId,
        address: Option<Atom>,
        argument: Argument,
    ) -> Term {
        let function = self.c_function(ty, "_import").expect("the type was checked");
        let arguments = match function.is_spread {
            true => self.evaluate_fields(argument),
            false => [self.evaluate(argument)].into_iter().collect(),
        };
        let mut operands: Vec<_> = address.into_iter().collect();
        for (parameter, argument) in function.parameters.into_iter().zip(arguments) {
            // An object stays one, so that it can move until the call.
            let is_object = matches!(parameter.class, Class::Object(_));
            operands.push(if is_object { argument } else { self.outgoing(parameter, argument) });
        }
        let parameters: TypeVec =
            operands.iter().map(|&operand| self.builder.type_of(operand)).collect();
        let result = function.result.map(CType::in_c);
        let ty = self.ir_types().function(&parameters, result.as_slice());
        let value = self.perform(Primitive::Foreign { symbol, pure }, &[ty], &operands);
        Term::value(function.result.map_or(Atom::UNIT, |result| self.incoming(result, value)))
    }

    /// `pointer -> arguments -> result`.
    fn indirect(&mut self, pure: bool, ty: source::TypeId) -> Checked<Atom> {
        let (pointer, function) =
            self.arrow(ty, "`_import *` needs a type `pointer -> argument -> result`")?;
        self.require_pointer(pointer, "_import *")?;
        self.c_function(function, "_import *")?;
        Ok(self.lambda(ty, |this, address| {
            this.lambda(function, |this, argument| {
                let call = this.call_c(
                    Primitive::INDIRECT.into(),
                    pure,
                    function,
                    Some(address),
                    Argument::Atom(argument),
                );
                this.bind(call)
            })
        }))
    }

    /// `(unit -> t) * (t -> unit)`, or without a name, `(pointer -> t) * (pointer * t -> unit)`.
    fn symbol(
        &mut self,
        name: Option<Name>,
        is_defined: bool,
        ty: source::TypeId,
    ) -> Checked<Atom> {
        let expected = match name {
            Some(_) => "`_symbol` needs a type `(unit -> t) * (t -> unit)`",
            None => "`_symbol *` needs a type `(pointer -> t) * (pointer * t -> unit)`",
        };
        let View::Record(_, &[getter, setter]) = self.types.view(ty) else {
            return Err(expected.into());
        };
        let (key, held) = self.arrow(getter, expected)?;
        let (update, done) = self.arrow(setter, expected)?;
        let contents = self.c_type(held, "_symbol")?;
        let wanted = match name {
            Some(_) => [TypeId::UNIT, contents.ty, TypeId::UNIT],
            None => {
                [TypeId::INT, self.ir_types().record(&[TypeId::INT, contents.ty]), TypeId::UNIT]
            }
        };
        if [key, update, done].map(|ty| self.ty(ty)) != wanted {
            return Err(expected.into());
        }
        if let Class::Object(_) = contents.class {
            return Err(
                "a `_symbol` cannot hold a ref or a sequence, which the collector may move".into(),
            );
        }
        if let Some(name) = name.filter(|_| is_defined) {
            self.declare_in_c(name, format!("extern {} {name};", contents.name()))?;
            let name = self.builder.program.constants.string(name.as_str());
            self.perform(Primitive::ForeignDefine, &[], &[name]);
        }

        let getter = self.lambda(getter, |this, key| {
            let address = name.map_or(key, |name| this.address(name));
            this.load(contents, address)
        });
        let setter = self.lambda(setter, |this, update| {
            let [address, value] = match name {
                Some(name) => [this.address(name), update],
                None => [0, 1].map(|field| this.bind(Term::Select { record: update, field })),
            };
            let value =
                if contents.class == Class::Bool { this.outgoing(contents, value) } else { value };
            this.perform(Primitive::PointerStore, &[contents.in_c()], &[address, value])
        });
        Ok(self.bind(Term::Record([getter, setter].into_iter().collect())))
    }

    /// `(arguments -> result) -> unit`.
    fn export(&mut self, name: Name, ty: source::TypeId) -> Checked<Atom> {
        let expected = "`_export` needs a type `(argument -> result) -> unit`";
        let (exported, done) = self.arrow(ty, expected)?;
        if self.ty(done) != TypeId::UNIT {
            return Err(expected.into());
        }
        let function = self.c_function(exported, "_export")?;
        let parameters: Vec<_> =
            function.parameters.iter().map(|parameter| parameter.name()).collect();
        let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
        let result = function.result.map_or("void".into(), CType::name);
        self.declare_in_c(name, format!("{result} {name}({parameters});"))?;

        Ok(self.lambda(ty, |this, callee| {
            let ty = this.ir_types().function(&[TypeId::INT], &[TypeId::INT]);
            let (answer, block) =
                (this.builder.variable(name, ty), this.builder.variable("block", TypeId::INT));
            let body = this.body(|this| {
                this.answer(&function, callee, block.into());
                // By this the runtime tells whether it is the newest callback that returns.
                Term::value(Atom::from(block))
            });
            this.builder.define(answer, [block], body);
            let name = this.builder.program.constants.string(name.as_str());
            this.perform(Primitive::ForeignExport, &[ty], &[name, answer.into()])
        }))
    }

    /// Records what the program defines for C, where a name has one type.
    fn declare_in_c(&mut self, name: Name, declaration: String) -> Checked<()> {
        let index = *self.c_definitions.entry(name).or_insert(self.c_declarations.len());
        match self.c_declarations.get(index) {
            None => self.c_declarations.push(declaration),
            Some(earlier) if *earlier == declaration => {}
            Some(earlier) => {
                return Err(format!(
                    "`{name}` is defined for C with two types: `{earlier}` and `{declaration}`"
                ));
            }
        }
        Ok(())
    }

    /// Calls `callee` with the arguments in a callback's block, and puts the result there.
    fn answer(&mut self, function: &CFunction, callee: Atom, block: Atom) {
        let (mut integers, mut reals, mut stacked) = (INTEGER_REGISTERS, REAL_REGISTERS, 0);
        let mut arguments = flint_ir::Atoms::new();
        for &parameter in &function.parameters {
            let registers = if parameter.class == Class::Real { &mut reals } else { &mut integers };
            let address = match registers.next() {
                Some(word) => self.offset(block, 8 * word),
                None => {
                    let link = self.offset(block, 8 * STACK_ARGUMENTS);
                    let stack = self.perform(Primitive::PointerLoad, &[TypeId::INT], &[link]);
                    stacked += 1;
                    self.offset(stack, 8 * (stacked - 1))
                }
            };
            arguments.push(self.load(parameter, address));
        }
        let argument = match function.is_spread {
            true if arguments.is_empty() => Atom::UNIT,
            true => self.bind(Term::Record(arguments)),
            false => arguments[0],
        };
        let result_type = function.result.map_or(TypeId::UNIT, |result| result.ty);
        let value = self.bind_as(call(callee, [argument], self.builder.span), result_type);
        let Some(result) = function.result else { return };
        let value = self.outgoing(result, value);
        let ty = self.builder.type_of(value);
        self.perform(Primitive::PointerStore, &[ty], &[block, value]);
    }

    /// A value as C takes it in a register. Some C compilers rely on narrow ones being extended.
    fn outgoing(&mut self, ty: CType, value: Atom) -> Atom {
        let widths = [ty.ty, TypeId::INT32];
        match ty.class {
            Class::Bool => {
                let [one, zero] =
                    [1, 0].map(|number| self.body(|this| Term::value(this.int32(number))));
                self.bind_as(choose(Test::IsTrue(value), one, zero), TypeId::INT32)
            }
            Class::Object(start) => {
                let object = self.perform(Primitive::ForeignExpose, &[ty.ty], &[value]);
                self.offset(object, start)
            }
            _ if ![TypeId::INT8, TypeId::INT16].contains(&ty.ty) => value,
            Class::Signed => self.perform(Primitive::SignExtend, &widths, &[value]),
            _ => self.perform(Primitive::ZeroExtend, &widths, &[value]),
        }
    }

    fn incoming(&mut self, ty: CType, value: Atom) -> Atom {
        match ty.class {
            Class::Bool => {
                let zero = self.int32(0);
                self.perform(Primitive::LessUnsigned, &[TypeId::INT32], &[zero, value])
            }
            Class::Object(start) => {
                let object = self.offset(value, -start);
                self.perform(Primitive::ForeignAdopt, &[ty.ty], &[object])
            }
            _ => value,
        }
    }

    fn load(&mut self, ty: CType, address: Atom) -> Atom {
        let value = self.perform(Primitive::PointerLoad, &[ty.in_c()], &[address]);
        self.incoming(ty, value)
    }

    fn address(&mut self, name: Name) -> Atom {
        let name = self.builder.program.constants.string(name.as_str());
        self.perform(Primitive::ForeignAddress, &[], &[name])
    }

    fn offset(&mut self, address: Atom, bytes: i64) -> Atom {
        let bytes = self.builder.program.constants.int(bytes);
        self.perform(Primitive::Add, &[TypeId::INT], &[address, bytes])
    }

    fn int32(&mut self, number: i64) -> Atom {
        self.builder.program.constants.intern(Literal::Int(IntWidth::W32, number)).into()
    }

    /// A function of type `ty`, whose result `build` computes from its argument.
    fn lambda(&mut self, ty: source::TypeId, build: impl FnOnce(&mut Self, Atom) -> Atom) -> Atom {
        let [ty, parameter] = [ty, self.signature(ty).0].map(|ty| self.ty(ty));
        let function = self.builder.variable(self.names.function, ty);
        let parameter = self.builder.variable(self.names.argument, parameter);
        let body = self.body(|this| Term::value(build(this, parameter.into())));
        self.builder.define(function, [parameter], body);
        function.into()
    }

    fn c_function(&mut self, ty: source::TypeId, keyword: &str) -> Checked<CFunction> {
        let (argument, result) =
            self.arrow(ty, &format!("the type of `{keyword}` must be a function type"))?;
        let (parameters, is_spread) = match self.types.view(argument) {
            View::Record(_, fields) if fields.len() != 1 => (fields.to_vec(), true),
            _ => (vec![argument], false),
        };
        let parameters =
            parameters.into_iter().map(|ty| self.c_type(ty, keyword)).collect::<Checked<_>>()?;
        let result =
            (self.ty(result) != TypeId::UNIT).then(|| self.c_type(result, keyword)).transpose()?;
        Ok(CFunction { parameters, is_spread, result })
    }

    fn c_type(&mut self, source: source::TypeId, keyword: &str) -> Checked<CType> {
        use source::Primitive::{Array, Ref, Vector};
        let ty = self.ty(source);
        let class = match self.types.view(source) {
            _ if ty == TypeId::BOOL => Some(Class::Bool),
            View::Primitive(Ref, &[element]) => self.number(element).map(|_| Class::Object(0)),
            View::Primitive(Array | Vector, &[element]) => {
                self.number(element).map(|_| Class::Object(8))
            }
            _ => self.number(source),
        };
        class.map(|class| CType { ty, class }).ok_or_else(|| {
            let shown = Printer::new(self.types, Default::default(), &[]).show(source);
            format!(
                "`{keyword}` has a type that cannot cross to C, `{shown}`: only numbers of 8, 16, 32 or 64 \
                 bits, characters, pointers, refs and sequences of those, and `bool` can"
            )
        })
    }

    fn number(&self, ty: source::TypeId) -> Option<Class> {
        use source::Primitive::{Char, Int, Real32, Real64, WideChar, Word};
        match self.types.view(ty) {
            View::Primitive(Int(8 | 16 | 32 | 64), _) => Some(Class::Signed),
            View::Primitive(Word(8 | 16 | 32 | 64), _) => Some(Class::Unsigned),
            View::Primitive(Char | WideChar, _) => Some(Class::Character),
            View::Primitive(Real32 | Real64, _) => Some(Class::Real),
            _ => None,
        }
    }

    fn require_pointer(&mut self, ty: source::TypeId, keyword: &str) -> Checked<()> {
        let message = || format!("`{keyword}` needs `MLton.Pointer.t` for the address");
        (self.ty(ty) == TypeId::INT).then_some(()).ok_or_else(message)
    }

    fn arrow(
        &self,
        ty: source::TypeId,
        expected: &str,
    ) -> Checked<(source::TypeId, source::TypeId)> {
        match self.types.view(ty) {
            View::Function(argument, result) => Ok((argument, result)),
            _ => Err(expected.into()),
        }
    }
}

impl CType {
    /// The number that C keeps it as.
    fn in_c(self) -> TypeId {
        match self.class {
            Class::Bool => TypeId::INT32,
            Class::Object(_) => TypeId::INT,
            _ => self.ty,
        }
    }

    /// Its name in MLton's headers.
    fn name(self) -> String {
        let bits = match self.ty {
            TypeId::INT8 => 8,
            TypeId::INT16 => 16,
            TypeId::INT32 | TypeId::REAL32 => 32,
            _ => 64,
        };
        match self.class {
            Class::Signed => format!("Int{bits}"),
            Class::Unsigned => format!("Word{bits}"),
            Class::Character => format!("Char{bits}"),
            Class::Real => format!("Real{bits}"),
            Class::Bool => "Bool".into(),
            Class::Object(_) => "Pointer".into(),
        }
    }
}
