//! Printing values, which is what makes a wrong one show.

use super::choices::Choices;
use super::scope::call;
use super::{Licence, Writer};
use crate::{Atom, Pattern, Primitive, Term, Type, TypeId, Variable};

impl Writer<'_> {
    pub(super) fn observe_something(&mut self) -> Option<()> {
        let variable = self.pick(|writer, ty| writer.is_modest(ty))?;
        self.observe(variable.into(), 2);
        Some(())
    }

    /// Much code prints nothing, so that there is some to drop and to move.
    pub(super) fn sometimes_observe(&mut self, variable: Variable) {
        if self.licence == Licence::NoRaise || self.random.one_in(3) {
            self.exercise(|writer| {
                writer.observe(variable.into(), 2);
                Some(())
            });
        }
    }

    /// Prints a value down to so many levels of datatypes, cells and functions.
    pub(super) fn observe(&mut self, value: Atom, levels: usize) {
        let (ty, mark) = (self.type_of(value), self.scope.len());
        let parts = self.types().parts(ty);
        match self.node(ty) {
            Type::Int(_) => self.print_as(self.prelude.print_int, Primitive::SignExtend, value),
            Type::Real(_) => self.print_as(self.prelude.print_real, Primitive::RealConvert, value),
            Type::Object { .. } => unreachable!("no generated type is an object"),
            Type::IntInf => {
                let radix = self.small_int(16..17);
                let digits = self.apply(Primitive::BigToString, &[], &[value, radix]);
                self.observe(digits, 0);
            }
            Type::Vector(TypeId::INT8) => drop(self.bind(call(self.prelude.print, &[value]))),
            Type::Exn => {
                let name = self.apply(Primitive::ExceptionName, &[], &[value]);
                self.observe(name, 0);
            }
            Type::Record(_) => {
                // A field that is never read can be removed, which is worth testing too.
                for field in 0..parts.len() as u32 {
                    if !self.random.one_in(6) {
                        let field = self.bind(Term::Select { record: value, field })[0];
                        self.observe(field.into(), levels);
                    }
                }
            }
            _ if levels == 0 => {}
            Type::Data(..) => self.observe_data(value, levels - 1),
            Type::Ref(content) => {
                let content = self.read(Primitive::RefGet, content, &[value]);
                self.observe(content, levels - 1);
            }
            Type::Array(element) | Type::Vector(element) => {
                let is_array = matches!(self.node(ty), Type::Array(_));
                let get = if is_array { Primitive::ArrayGet } else { Primitive::VectorGet };
                let (index, length) = (self.small_int(0..3), self.length(value));
                let index =
                    self.apply(Primitive::RemainderUnsigned, &[TypeId::INT], &[index, length]);
                let element = self.read(get, element, &[value, index]);
                self.observe(element, levels - 1);
            }
            Type::Function { .. } => {
                let parameters = self.signature(value).0;
                if let Some(arguments) = self.try_values(&parameters, 1) {
                    for result in self.bind(call(value, &arguments)) {
                        self.observe(result.into(), levels - 1);
                    }
                }
            }
            Type::Exists { .. } => value.variable().into_iter().for_each(|it| self.unpack(it)),
            Type::Variable(_) | Type::Apply(..) if self.admits_equality(ty) => {
                let other = self.find(ty, true).unwrap_or(value);
                let truth = self.apply(Primitive::Equal, &[ty], &[value, other]);
                self.observe(truth, 1);
            }
            Type::Variable(_)
            | Type::Apply(..)
            | Type::Lambda { .. }
            | Type::Tag(_)
            | Type::Forall { .. } => {}
        }
        self.scope.truncate(mark);
    }

    /// Widens a number to what `printer` takes, and prints it.
    fn print_as(&mut self, printer: Atom, widen: Primitive, number: Atom) {
        let (ty, wide) = (self.type_of(number), self.signature(printer).0[0]);
        let number = if ty == wide { number } else { self.apply(widen, &[ty, wide], &[number]) };
        self.bind(call(printer, &[number]));
    }

    fn observe_data(&mut self, value: Atom, levels: usize) {
        let switch = self.switch(value, &mut |writer, fields| {
            fields.iter().for_each(|&field| writer.observe(field.into(), levels));
            Term::values(&[])
        });
        if let Term::Switch { arms, .. } = &switch {
            for arm in arms {
                if let Pattern::Constructor(constructor) = arm.pattern {
                    let number = self.builder.program.constants.int(constructor.into());
                    self.builder.program[arm.body].tail = call(self.prelude.print_int, &[number]);
                }
            }
        }
        self.builder.push([], switch);
    }
}
