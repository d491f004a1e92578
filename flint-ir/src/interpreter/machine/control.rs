//! The primitives that need the stack: continuations, collections, and what they set off.

use std::ops::ControlFlow::{self, Break, Continue};

use super::Machine;
use super::stack::Position;
use crate::Primitive as P;
use crate::evaluate::Trap;
use crate::evaluate::value::{Species, Value};
use crate::interpreter::code::Application;
use crate::interpreter::{Ending, collector};

pub(in crate::interpreter) fn needs_stack(primitive: P) -> bool {
    matches!(
        primitive,
        P::ControlCapture
            | P::ControlSuspend
            | P::ControlResume
            | P::ControlAbandon
            | P::ControlOnInterrupt
            | P::ExceptionTrace
            | P::ExceptionReraise
            | P::ExceptionMark
            | P::ExceptionBacktrace
            | P::WeakNew
            | P::WeakGet
            | P::WeakHolds
            | P::SystemCollect
    )
}

impl Machine<'_, '_> {
    /// Leaves the result in `passed`.
    pub(super) fn control(&mut self, application: &Application) -> ControlFlow<Ending> {
        let primitive = application.primitive;
        let operand = self.stack.copies(&application.operands).next().unwrap_or_default();
        self.passed.clear();
        match (primitive, operand) {
            (P::ControlCapture | P::ControlSuspend, _) => {
                self.passed.push(Value::Block(self.stack.capture()));
            }
            (P::ControlResume, Value::Block(frame))
                if matches!(frame.species, Species::Frame(_)) =>
            {
                if !self.state.spend_fuel() {
                    return Break(Ending::OutOfFuel);
                }
                self.stack.resume(&frame);
                self.passed.push(Value::Block(frame));
            }
            (P::ControlAbandon, _) => self.stack.abandon(),
            (P::ControlOnInterrupt, handler @ Value::Closure(..)) => {
                self.interrupt_handler = Some(handler);
            }
            (P::ExceptionMark, _) => self.mark(),
            (P::ExceptionReraise, exception) => return self.reraise(exception),
            (P::ExceptionTrace, exception) => {
                let traced = self.traced(&exception);
                self.passed.push(traced);
            }
            (P::ExceptionBacktrace, exception) => {
                let as_places = self.stack.get(application.operands[1]).as_int() != 0;
                self.passed.push(self.backtrace(&exception, as_places));
            }
            (P::WeakNew, target) if self.state.limits.has_weak_pointers => {
                let target = target.original().clone();
                self.passed.push(self.collector.weak_pointer(target, self.state.calls));
            }
            (P::WeakGet, Value::Weak(target)) => self.passed.push(target.borrow().clone()),
            (P::WeakHolds, Value::Weak(target)) => {
                self.passed.push(Value::int(collector::is_object(&target.borrow()).into()));
            }
            (P::SystemCollect, _) => return self.collect(),
            (P::WeakNew, _) => {
                return self.halt(primitive, Trap::Unsupported.into());
            }
            _ => {
                let trap = Trap::Undefined("the operand is another kind of object");
                return self.halt(primitive, trap.into());
            }
        }
        Continue(())
    }

    /// Collects, and takes any interrupt before the next instruction.
    pub(super) fn collect(&mut self) -> ControlFlow<Ending> {
        let mut roots = vec![Value::Block(self.stack.capture())];
        roots.extend(self.state.roots().chain(self.interrupt_handler.clone()));
        let collection = self.collector.collect(&self.code.constants, &roots, self.state.calls);
        self.state.collected(collection.bytes, collection.has_emptied);
        match &self.interrupt_handler {
            Some(handler) if self.state.pending_interrupts != 0 => {
                self.passed = vec![Value::int(std::mem::take(&mut self.state.pending_interrupts))];
                self.enter(handler.clone(), Position::Inner)
            }
            _ => Continue(()),
        }
    }
}
