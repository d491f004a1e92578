//! Continuations, threads and weak pointers.
//!
//! Each statement here is closed: the continuations that it makes are out of the scope of other
//! statements, and control comes back to its end. So it repeats only the code inside it, and only a
//! few times.

use super::choices::Choices;
use super::scope::call;
use super::{Licence, Writer};
use crate::{Atom, Primitive, Term, Type, TypeId};

impl Writer<'_> {
    /// Runs some statements again, by going back to before them.
    pub(super) fn reenter(&mut self) -> Option<()> {
        self.controls.then_some(())?;
        let (passes, before) = (self.counter(), self.cost);
        let start = self.apply_hidden(Primitive::ControlCapture, &[], &[]);
        self.statements(3);
        self.exercise(Self::observe_something);
        let repeats = self.random.choose(&[1, 1, 2]);
        self.for_first(passes, repeats, |writer| writer.throw(start));
        let again = self.cost.saturating_sub(before).saturating_mul(repeats as u32);
        self.cost = self.cost.saturating_add(again);
        Some(())
    }

    /// Leaves some statements early, perhaps from under a call.
    pub(super) fn leave_early(&mut self) -> Option<()> {
        self.controls.then_some(())?;
        let passes = self.counter();
        let exit = self.apply_hidden(Primitive::ControlCapture, &[], &[]);
        self.for_first(passes, 1, |writer| {
            writer.statements(2);
            let (test, then) = (writer.test(), writer.body(|writer| writer.throw(exit)));
            Term::Branch { test, then, otherwise: writer.block(&[]) }
        });
        Some(())
    }

    /// Starts a thread, which takes two turns.
    pub(super) fn thread(&mut self) -> Option<()> {
        self.controls.then_some(())?;
        let nothing = self.value(TypeId::EXN);
        let [parent, child] =
            [(); 2].map(|()| self.apply_hidden(Primitive::RefNew, &[TypeId::EXN], &[nothing]));
        self.suspend(parent, |writer| {
            writer.procedure(|writer| {
                writer.primitive(Primitive::ControlAbandon, &[], &[]);
                writer.take_turn();
                writer.suspend(child, |writer| writer.wake(parent));
                writer.take_turn();
                writer.wake(parent)
            })
        });
        self.statements(2);
        self.suspend(parent, |writer| writer.wake(child));
        Some(())
    }

    /// Reads a weak pointer to a cell that is kept alive. When a dead one goes is not defined.
    pub(super) fn weak_pointer(&mut self) -> Option<()> {
        self.controls.then_some(())?;
        let cell =
            self.pick(|writer, ty| matches!(writer.node(ty), Type::Ref(_) | Type::Array(_)))?;
        let ty = self.type_of(cell);
        let pointer = self.apply_hidden(Primitive::WeakNew, &[ty], &[cell.into()]);
        self.statements(2);
        self.primitive(Primitive::SystemCollect, &[], &[]);
        let target = self.apply_hidden(Primitive::WeakGet, &[ty], &[pointer]);
        let operands =
            [self.apply_hidden(Primitive::WeakHolds, &[], &[pointer]), self.small_int(0..1)];
        let test = self.builder.operation(Primitive::IntEqual, &[TypeId::INT], &operands);
        let then = self.body(|_| Term::values(&[]));
        let otherwise = self.body(|writer| {
            let is_same = writer.apply(Primitive::Same, &[ty], &[target, cell.into()]);
            writer.observe(is_same, 1);
            writer.observe(target, 2);
            Term::values(&[])
        });
        self.builder.push([], Term::Branch { test, then, otherwise });
        self.primitive(Primitive::WeakTouch, &[ty], &[cell.into()]);
        Some(())
    }

    /// A thread has no callers to raise to.
    fn take_turn(&mut self) {
        let body = self.with_licence(Licence::Anything, |writer| {
            writer.body(|writer| {
                writer.statements(2);
                writer.observe_something();
                Term::values(&[])
            })
        });
        let exception = self.variables(&[TypeId::EXN])[0];
        let handler = self.body(|writer| call(writer.prelude.report, &[exception.into()]));
        self.builder.push([], Term::Handle { body, exception, handler });
    }

    /// Stores the running thread in a cell, and goes elsewhere.
    fn suspend(&mut self, cell: Atom, leave: impl FnOnce(&mut Self) -> Term) {
        let passes = self.counter();
        let thread = self.apply_hidden(Primitive::ControlSuspend, &[], &[]);
        self.for_first(passes, 1, |writer| {
            writer.primitive(Primitive::RefSet, &[TypeId::EXN], &[cell, thread]);
            leave(writer)
        });
    }

    fn wake(&mut self, cell: Atom) -> Term {
        let thread = self.apply_hidden(Primitive::RefGet, &[TypeId::EXN], &[cell]);
        self.throw(thread)
    }

    fn throw(&mut self, continuation: Atom) -> Term {
        let resume = |writer: &mut Self| {
            writer.primitive(Primitive::ControlResume, &[], &[continuation]);
            Term::Unreachable
        };
        if self.random.one_in(2) { resume(self) } else { self.procedure(resume) }
    }

    /// A call of a new function that has no parameters or results.
    fn procedure(&mut self, write: impl FnOnce(&mut Self) -> Term) -> Term {
        let ty = self.types().function(&[], &[]);
        let (function, body) = (self.variables(&[ty])[0], self.body(write));
        self.builder.define(function, [], body);
        call(function, &[])
    }

    fn counter(&mut self) -> Atom {
        let zero = self.small_int(0..1);
        self.apply_hidden(Primitive::RefNew, &[TypeId::INT], &[zero])
    }

    /// Runs a body the first so many times that control comes here, as `counter` counts them.
    fn for_first(&mut self, counter: Atom, times: i64, write: impl FnOnce(&mut Self) -> Term) {
        let [one, times] = [1, times].map(|it| self.builder.program.constants.int(it));
        let count = self.apply_hidden(Primitive::RefGet, &[TypeId::INT], &[counter]);
        let more = self.apply_hidden(Primitive::Add, &[TypeId::INT], &[count, one]);
        self.primitive(Primitive::RefSet, &[TypeId::INT], &[counter, more]);
        let test = self.builder.operation(Primitive::Less, &[TypeId::INT], &[count, times]);
        let (then, otherwise) = (self.body(write), self.body(|_| Term::values(&[])));
        self.builder.push([], Term::Branch { test, then, otherwise });
    }

    /// Applies a primitive, and keeps its result out of scope.
    fn apply_hidden(&mut self, primitive: Primitive, types: &[TypeId], operands: &[Atom]) -> Atom {
        let operation = self.builder.operation(primitive, types, operands);
        self.bind_hidden(Term::Primitive(operation))[0].into()
    }
}
