//! Functions, loops, calls, abstractions and their instances.

use super::choices::Choices;
use super::scope::call;
use super::{Licence, Writer, atoms};
use crate::{
    Atom, Atoms, Constraint, FunctionId, Inlining, Primitive, Term, Type, TypeId, TypeVec, Variable,
};

/// How a function takes several arguments.
#[derive(Clone, Copy)]
enum Convention {
    Flat,
    Tupled,
    Curried,
}

/// Writes a function's body from its arguments, and gives the tail with its types.
type Definition<'a, 'program> =
    &'a mut dyn FnMut(&mut Writer<'program>, &[Atom]) -> (Term, TypeVec);

/// The most times that a counted loop goes round, whatever it is given.
const ITERATIONS: u32 = 5;

/// The guess at what a parameter costs to run.
const PARAMETER_COST: u32 = 4;

/// Definitions.
impl<'program> Writer<'program> {
    pub(super) fn function(&mut self) -> Option<()> {
        let function = self.new_function();
        self.try_out(function);
        Some(())
    }

    fn new_function(&mut self) -> Variable {
        let (convention, parameters) = (self.convention(), self.parameter_types());
        self.define(|writer| {
            writer.code(convention, &parameters, &[], &mut |writer, arguments| {
                let mark = writer.scope.len().saturating_sub(arguments.len());
                writer.statements(4);
                writer.conclude(mark)
            })
        })
    }

    /// A tail for a function whose result types are still open.
    fn conclude(&mut self, mark: usize) -> (Term, TypeVec) {
        if self.random.one_in(6) {
            let types = TypeVec::from_slice(&[self.data_type(&mut Self::any_type)]);
            let test = self.test();
            let [then, otherwise] =
                [(); 2].map(|()| self.body(|writer| Term::Return(writer.new_values(&types))));
            return (Term::Branch { test, then, otherwise }, types);
        }
        let mut own = self.since(mark);
        own.retain(|&variable| self.is_modest(self.builder.program[variable].ty));
        let count = self.random.choose(&[0, 1, 1, 1, 2, 2, 3]);
        let mut results: Atoms =
            (0..count).filter_map(|_| self.random.recent(&own)).map(Atom::from).collect();
        let is_tupled = results.len() > 1 && !self.random.one_in(3);
        if is_tupled {
            results = atoms(&self.bind(Term::Record(results))).into();
        }
        let types: TypeVec = results.iter().map(|&result| self.type_of(result)).collect();
        (if self.random.one_in(3) { self.finish(&types) } else { Term::Return(results) }, types)
    }

    /// A function of the type `ty`.
    pub(super) fn lambda(&mut self, ty: TypeId) -> Atom {
        let (parameters, results) = self.types().function_parts(ty);
        let (parameters, results) = (self.types().to_vec(parameters), self.types().to_vec(results));
        let wrapped = self.find(ty, false).filter(|_| self.random.one_in(3));
        let function = self.define(|writer| {
            writer.code(Convention::Flat, &parameters, &[], &mut |writer, arguments| {
                let tail = match wrapped {
                    Some(function) => call(function, arguments),
                    // `finish` could ask for arguments of ever more function types.
                    None if !writer.has_room() => Term::Return(writer.values(&results)),
                    None => writer.finish(&results),
                };
                (tail, results.clone())
            })
        });
        function.into()
    }

    /// One function or two that call each other, counting down their first argument.
    pub(super) fn counted_loop(&mut self) -> Option<()> {
        let mut parameters = self.parameter_types();
        let counter = self.random.below(parameters.len() + 1);
        parameters.insert(counter, TypeId::INT);
        let (convention, results) = (self.convention(), self.loop_results(&parameters));
        let ty = self.function_type(convention, &parameters, &results);
        let count = self.random.choose(&[1, 1, 1, 2]);
        let group = self.variables(&vec![ty; count]);
        self.define_group(&group, |writer| {
            writer.code(convention, &parameters, &[], &mut |writer, arguments| {
                let one = writer.small_int(1..2);
                let less =
                    writer.apply(Primitive::Subtract, &[TypeId::INT], &[arguments[counter], one]);
                let limit = writer.builder.program.constants.int(ITERATIONS.into());
                let test = writer.builder.operation(
                    Primitive::LessUnsigned,
                    &[TypeId::INT],
                    &[less, limit],
                );
                let then = writer.body(|writer| {
                    let callee = writer.random.choose(&group);
                    writer.recur(convention, callee, arguments, (counter, less), &results)
                });
                (Term::Branch { test, then, otherwise: writer.block(&results) }, results.clone())
            })
        });
        self.try_out(group[0]);
        Some(())
    }

    /// A function that follows the recursive field of a datatype.
    pub(super) fn fold(&mut self) -> Option<()> {
        let is_data = |writer: &Self, ty| matches!(writer.node(ty), Type::Data(..));
        let model = self
            .pick(|writer, ty| ty != TypeId::BOOL && is_data(writer, ty) && writer.is_modest(ty))?;
        let data = self.type_of(model);
        let mut parameters = self.parameter_types();
        let at = self.random.below(parameters.len() + 1);
        parameters.insert(at, data);
        let (convention, results) = (self.convention(), self.loop_results(&parameters));
        let ty = self.function_type(convention, &parameters, &results);
        let group = self.variables(&[ty]);
        self.define_group(&group, |writer| {
            writer.code(convention, &parameters, &[], &mut |writer, arguments| {
                let switch = writer.switch(arguments[at], &mut |writer, fields| match fields
                    .iter()
                    .find(|&&field| writer.builder.program[field].ty == data)
                {
                    Some(&rest) => {
                        writer.recur(convention, group[0], arguments, (at, rest.into()), &results)
                    }
                    None => writer.finish(&results),
                });
                (switch, results.clone())
            })
        });
        self.try_out(group[0]);
        Some(())
    }

    fn loop_results(&mut self, parameters: &[TypeId]) -> TypeVec {
        if self.random.one_in(3) {
            let ty = self.data_type(&mut |writer| writer.random.choose(parameters));
            return TypeVec::from_slice(&[ty]);
        }
        (0..self.random.choose(&[0, 1, 1, 1, 2])).map(|_| self.random.choose(parameters)).collect()
    }

    /// A recursive call in which the argument at one position is smaller. Some others are static.
    fn recur(
        &mut self,
        convention: Convention,
        callee: Variable,
        arguments: &[Atom],
        (position, smaller): (usize, Atom),
        results: &[TypeId],
    ) -> Term {
        self.statements(3);
        let mut next: Atoms = arguments.into();
        for argument in &mut next {
            if self.random.one_in(2) {
                let ty = self.type_of(*argument);
                *argument = self.value(ty);
            }
        }
        next[position] = smaller;
        let term = match convention {
            Convention::Flat => call(callee, &next),
            Convention::Tupled => call(callee, &atoms(&self.bind_hidden(Term::Record(next)))),
            Convention::Curried => {
                let (last, rest) = next.split_last().expect("a loop has a parameter");
                let apply = |function, &argument| self.bind_hidden(call(function, &[argument]))[0];
                call(rest.iter().fold(callee, apply), &[*last])
            }
        };
        let builds = results.iter().any(|&ty| matches!(self.node(ty), Type::Data(..)));
        if builds && self.random.one_in(2) {
            self.bind(term);
            return Term::Return(self.new_values(results));
        }
        if self.random.one_in(3) {
            self.bind(term);
            return self.finish(results);
        }
        term
    }

    fn convention(&mut self) -> Convention {
        self.random.choose(&[
            Convention::Flat,
            Convention::Tupled,
            Convention::Tupled,
            Convention::Curried,
        ])
    }

    /// Most type variables that have no value yet get one, so that the body can work with them.
    fn parameter_types(&mut self) -> TypeVec {
        let mut types = TypeVec::new();
        for position in 0..self.binders.last().map_or(0, Vec::len) {
            let ty = self.own_type(position);
            if self.find(ty, true).is_none() && !self.random.one_in(10) {
                types.push(ty);
            }
        }
        let witnessed = types.clone();
        // Now and then there are more arguments than registers.
        let count =
            if self.random.one_in(40) { 14 } else { self.random.choose(&[0, 1, 1, 2, 2, 3]) };
        for _ in 0..count {
            let mut part = |writer: &mut Self| match witnessed[..] {
                [_, ..] if !writer.random.one_in(3) => writer.random.choose(&witnessed),
                _ => writer.any_type(),
            };
            let is_compound = !witnessed.is_empty() && self.random.one_in(2);
            let ty = if is_compound { self.compound(&mut part) } else { part(self) };
            types.insert(self.random.below(types.len() + 1), ty);
        }
        types
    }

    fn function_type(
        &mut self,
        convention: Convention,
        parameters: &[TypeId],
        results: &[TypeId],
    ) -> TypeId {
        match (convention, parameters) {
            (Convention::Tupled, _) => {
                let tuple = self.types().record(parameters);
                self.types().function(&[tuple], results)
            }
            (Convention::Curried, [first, rest @ ..]) if !rest.is_empty() => {
                let rest = self.function_type(convention, rest, results);
                self.types().function(&[*first], &[rest])
            }
            _ => self.types().function(parameters, results),
        }
    }

    /// A function and its type. `earlier` holds the arguments of the enclosing curried functions.
    fn code(
        &mut self,
        convention: Convention,
        parameters: &[TypeId],
        earlier: &[Atom],
        definition: Definition<'_, 'program>,
    ) -> (FunctionId, TypeId) {
        let (own, later): (TypeVec, _) = match convention {
            Convention::Flat => (parameters.into(), &[][..]),
            Convention::Tupled => (TypeVec::from_slice(&[self.types().record(parameters)]), &[]),
            Convention::Curried => {
                let (own, later) = parameters.split_at(parameters.len().min(1));
                (own.into(), later)
            }
        };
        let (variables, mut results) = (self.variables(&own), TypeVec::new());
        let write = |writer: &mut Self| {
            variables.iter().for_each(|&variable| writer.introduce(variable, PARAMETER_COST));
            let arguments = match convention {
                Convention::Tupled => writer.fields(variables[0].into()).to_vec(),
                _ => [earlier, &atoms(&variables)].concat(),
            };
            if later.is_empty() {
                let tail;
                (tail, results) = definition(writer, &arguments);
                return tail;
            }
            // Work between two arguments must not be moved by uncurrying.
            if writer.random.one_in(6) {
                writer.statements(1);
            }
            let rest =
                writer.define(|writer| writer.code(convention, later, &arguments, definition));
            results.push(writer.type_of(rest));
            Term::value(rest)
        };
        let body = self.with_licence(Licence::Anything, |writer| writer.body(write));
        let function = self.builder.function(variables, body);
        self.builder.program[function].inlining = match self.random.below(16) {
            0 => Inlining::Always,
            1..4 => Inlining::Never,
            _ => Inlining::Automatic,
        };
        (function, self.types().function(&own, &results))
    }

    fn define(&mut self, write: impl FnOnce(&mut Self) -> (FunctionId, TypeId)) -> Variable {
        let outer = std::mem::replace(&mut self.cost, 1);
        let (function, ty) = write(self);
        let variable = self.variables(&[ty])[0];
        self.builder.push([variable], Term::Functions([function].into_iter().collect()));
        let cost = std::mem::replace(&mut self.cost, outer);
        self.introduce(variable, cost);
        variable
    }

    /// The members come into scope only afterwards, so all recursion is what `write` plans.
    fn define_group(
        &mut self,
        group: &[Variable],
        mut write: impl FnMut(&mut Self) -> (FunctionId, TypeId),
    ) {
        let outer = std::mem::replace(&mut self.cost, 1);
        let functions = group.iter().map(|_| write(self).0).collect();
        self.builder.push(group.iter().copied(), Term::Functions(functions));
        let cost = std::mem::replace(&mut self.cost, outer).saturating_mul(ITERATIONS);
        group.iter().for_each(|&member| self.introduce(member, cost));
    }
}

/// Calls.
impl Writer<'_> {
    pub(super) fn signature(&mut self, function: Atom) -> (TypeVec, TypeVec) {
        let ty = self.type_of(function);
        let (parameters, results) = self.types().function_parts(ty);
        (self.types().to_vec(parameters), self.types().to_vec(results))
    }

    pub(super) fn call_something(&mut self) -> Option<()> {
        let function = self.pick(|writer, ty| matches!(writer.node(ty), Type::Function { .. }))?;
        self.use_up(function)
    }

    /// Calls or instantiates a value, and mostly goes on to do the same with the results.
    fn use_up(&mut self, value: Variable) -> Option<()> {
        let ty = self.type_of(value);
        let results = match self.node(ty) {
            Type::Function { .. } => {
                let parameters = self.signature(value.into()).0;
                let arguments = self.try_values(&parameters, 3)?;
                self.bind(call(value, &arguments))
            }
            Type::Forall { .. } => self.instantiate(value),
            Type::Exists { .. } => {
                self.unpack(value);
                return Some(());
            }
            _ => {
                self.sometimes_observe(value);
                return Some(());
            }
        };
        for result in results {
            if !self.random.one_in(8) {
                self.use_up(result);
            }
        }
        Some(())
    }

    /// Most definitions are used at once, or they would never run.
    pub(super) fn try_out(&mut self, value: Variable) {
        for _ in 0..self.random.choose(&[0, 1, 1, 1, 2, 2]) {
            self.exercise(|writer| writer.use_up(value));
        }
    }
}

/// Polymorphism.
impl Writer<'_> {
    pub(super) fn abstraction(&mut self) -> Option<()> {
        let constraints: Vec<_> =
            (0..self.random.choose(&[1, 1, 1, 2, 2, 3])).map(|_| self.constraint()).collect();
        let abstraction = self.abstract_over(&constraints, |writer| {
            let mark = writer.scope.len();
            // An instance under a binder is what derivation has to shift, hoist and tell apart.
            for _ in 0..writer.random.below(3) {
                writer.instance();
            }
            writer.statements(2);
            let last = match writer.random.below(8) {
                0 => writer.counted_loop(),
                1 => {
                    let ty = writer.compound(&mut |writer| writer.own_type(0));
                    writer.fresh(ty, 2).map(drop)
                }
                _ => None,
            };
            if last.is_none() {
                writer.new_function();
            }
            let mut own = writer.since(mark);
            own.retain(|&each| writer.may_escape(writer.builder.program[each].ty));
            let count = writer.random.choose(&[1, 1, 1, 2, 3]);
            own.iter().rev().take(count).map(|&result| result.into()).collect()
        });
        self.try_out(abstraction);
        Some(())
    }

    /// A new abstraction of the type `ty`, if it yields only functions.
    pub(super) fn abstraction_of(&mut self, ty: TypeId) -> Option<Atom> {
        let Type::Forall { binder, .. } = self.node(ty) else { return None };
        let (constraints, results) = (self.types()[binder].to_vec(), self.types().parts(ty));
        results.iter().all(|&result| matches!(self.node(result), Type::Function { .. })).then(
            || {
                let write =
                    |writer: &mut Self| results.iter().map(|&ty| writer.lambda(ty)).collect();
                self.abstract_over(&constraints, write).into()
            },
        )
    }

    fn abstract_over(
        &mut self,
        constraints: &[Constraint],
        write: impl FnOnce(&mut Self) -> Atoms,
    ) -> Variable {
        let parameters = super::types::parameters(constraints);
        let mark = self.scope.len();
        self.builder.begin_abstraction(&parameters);
        self.binders.push(constraints.to_vec());
        self.nesting += 1;
        let results = self.with_licence(Licence::Inert, write);
        self.nesting -= 1;
        self.binders.pop();
        self.scope.truncate(mark);
        let cost = self.cost_of_operands(&Term::Return(results.clone()));
        let variable = self.builder.end_abstraction("poly", parameters, &results);
        self.introduce(variable, cost);
        variable
    }

    pub(super) fn instance(&mut self) -> Option<()> {
        let abstraction = self.pick(|writer, ty| matches!(writer.node(ty), Type::Forall { .. }))?;
        for result in self.instantiate(abstraction) {
            self.exercise(|writer| writer.use_up(result));
        }
        Some(())
    }

    fn instantiate(&mut self, abstraction: Variable) -> crate::Variables {
        let ty = self.type_of(abstraction);
        let Type::Forall { binder, .. } = self.node(ty) else {
            panic!("only an abstraction takes types")
        };
        let types = self.type_arguments(binder);
        self.bind(Term::Instantiate { abstraction: abstraction.into(), types })
    }

    /// Stores an abstraction, chooses between two, or passes one to a function that returns it.
    pub(super) fn escape(&mut self) -> Option<()> {
        let abstraction = self.pick(|writer, ty| {
            matches!(writer.node(ty), Type::Forall { .. }) && writer.may_escape(ty)
        })?;
        let ty = self.type_of(abstraction);
        let escaped = match self.random.below(3) {
            0 => {
                let record = self.bind(Term::Record([abstraction.into(), Atom::UNIT].into()))[0];
                self.bind(Term::Select { record: record.into(), field: 0 })[0]
            }
            1 => self.bind_as(&[ty], |writer| {
                let test = writer.test();
                Term::Branch { test, then: writer.block(&[ty]), otherwise: writer.block(&[ty]) }
            })[0],
            _ => {
                let function = self.types().function(&[ty], &[TypeId::INT, ty]);
                self.lambda(function).variable()?
            }
        };
        self.try_out(escaped);
        Some(())
    }
}
