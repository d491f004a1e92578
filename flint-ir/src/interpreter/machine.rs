//! Runs instructions: calls, returns, handlers and jumps.

mod backtrace;
pub(super) mod control;
mod stack;

use std::ops::ControlFlow::{self, Break, Continue};
use std::rc::Rc;

use self::stack::{Bottom, Exhausted, Position, Stack};
use super::Ending;
use super::code::{Address, Application, Code, Instruction, Operand};
use super::collector::Collector;
use super::render::render;
use super::state::{Halt, State};
use crate::evaluate::value::{Block, Value};
use crate::{Primitive, Sources, Span};

/// So many operands are passed without an allocation. Only `object.new` and C can have more.
const MOST_OPERANDS: usize = 5;

pub(super) fn run(code: &Code, sources: &Sources, state: &mut State<'_>) -> Ending {
    let mut machine = Machine {
        code,
        stack: Stack::new(code),
        passed: Vec::new(),
        left: Vec::new(),
        sources,
        state,
        collector: Collector::default(),
        interrupt_handler: None,
    };
    loop {
        if let Break(ending) = machine.step() {
            return ending;
        }
    }
}

struct Machine<'a, 'host> {
    code: &'a Code,
    stack: Stack<'a>,
    /// Arguments, results or an exception, on their way from one frame to another.
    passed: Vec<Value>,
    /// The latest raise, and the calls that its exception has left since.
    left: Vec<Address>,
    sources: &'a Sources,
    state: &'a mut State<'host>,
    collector: Collector,
    interrupt_handler: Option<Value>,
}

impl Machine<'_, '_> {
    #[inline(always)]
    fn step(&mut self) -> ControlFlow<Ending> {
        let stack = &mut self.stack;
        let instruction = &self.code.instructions[stack.next as usize];
        stack.next += 1;
        match *instruction {
            Instruction::Move { ref values, to } => {
                for (&value, slot) in values.iter().zip(to..) {
                    stack.set(slot, stack.get(value).clone());
                }
            }
            Instruction::Block { species, ref fields, to } => {
                stack.set(to, Value::block(species, stack.copies(fields).collect()));
            }
            Instruction::Select { block, field, to } => {
                stack.set(to, stack.get(block).fields()[field as usize].clone());
            }
            Instruction::Unpack { block, to } => {
                let block = stack.get(block).clone();
                block
                    .fields()
                    .iter()
                    .zip(to.range())
                    .for_each(|(field, to)| stack.set(to, field.clone()));
            }
            Instruction::Primitive { ref application, to } => match self.apply(application) {
                Ok(value) => to.into_iter().for_each(|to| self.stack.set(to, value.clone())),
                Err(halt) => return self.halt(application.primitive, halt),
            },
            Instruction::Control(ref application) => return self.control(application),
            Instruction::Closures { ref functions, ref captured, to } => {
                let captured = Block::record(stack.copies(captured).collect());
                for (function, slot) in functions.clone().zip(to..) {
                    stack.set(slot, Value::Closure(function, Rc::clone(&captured)));
                }
            }
            Instruction::Sibling { function, to } => stack.set(to, stack.sibling(function)),
            Instruction::Call { function, ref arguments } => {
                return self.call(function, arguments, Position::Inner);
            }
            Instruction::TailCall { function, ref arguments } => {
                return self.call(function, arguments, Position::Tail);
            }
            Instruction::Receive(to) => {
                for (value, slot) in self.passed.drain(..).zip(to.range()) {
                    stack.set(slot, value);
                }
            }
            Instruction::Forward => return self.give_results(),
            Instruction::Return(ref values) => {
                self.passed.clear();
                self.passed.extend(stack.copies(values));
                return self.give_results();
            }
            Instruction::Jump(target) => stack.next = target,
            Instruction::Test { ref test, otherwise } => match self.apply(test) {
                Ok(value) if value.constructor() == 0 => self.stack.next = otherwise,
                Ok(_) => {}
                Err(halt) => return self.halt(test.primitive, halt),
            },
            Instruction::Switch { scrutinee, ref cases } => {
                let key = match stack.get(scrutinee) {
                    Value::Int(_, value) => *value,
                    value => value.constructor().into(),
                };
                if let Ok(position) = cases.binary_search_by_key(&key, |&(key, _)| key) {
                    stack.next = cases[position].1;
                }
            }
            Instruction::MatchTag { exception, tag, to, otherwise } => {
                match stack.get(exception).fields() {
                    [own, payload, ..] if own.is_same(stack.get(tag)) => {
                        stack.set(to, payload.clone())
                    }
                    _ => stack.next = otherwise,
                }
            }
            Instruction::Raise(exception) => {
                let exception = stack.get(exception).clone();
                return self.raise(exception);
            }
            Instruction::Unreachable => return self.stuck("control reached `unreachable`".into()),
        }
        Continue(())
    }

    #[inline(always)]
    fn apply(&mut self, application: &Application) -> Result<Value, Halt> {
        let Application { primitive, target, ref operands } = *application;
        if operands.len() > MOST_OPERANDS {
            let values: Vec<_> = operands.iter().map(|&operand| self.stack.get(operand)).collect();
            return self.state.apply(primitive, target, &values);
        }
        let unused = Value::Unwritten;
        let mut values = [&unused; MOST_OPERANDS];
        for (value, &operand) in values.iter_mut().zip(operands) {
            *value = self.stack.get(operand);
        }
        self.state.apply(primitive, target, &values[..operands.len()])
    }

    fn call(
        &mut self,
        function: Operand,
        arguments: &[Operand],
        position: Position,
    ) -> ControlFlow<Ending> {
        if self.collector.is_due(self.state.calls) {
            // The call is made after the collection, and after any interrupt that it causes.
            self.stack.next -= 1;
            return self.collect();
        } else if !self.state.spend_fuel() {
            return Break(Ending::OutOfFuel);
        }
        self.passed.clear();
        self.passed.extend(self.stack.copies(arguments));
        self.enter(self.stack.get(function).clone(), position)
    }

    /// Applies a function to what is in `passed`.
    #[inline(always)]
    fn enter(&mut self, function: Value, position: Position) -> ControlFlow<Ending> {
        match self.stack.enter(function, &mut self.passed, position) {
            Ok(()) => Continue(()),
            Err(Exhausted) => self.stuck("the interpreter's stack is exhausted".into()),
        }
    }

    /// Returns what is in `passed`.
    fn give_results(&mut self) -> ControlFlow<Ending> {
        match self.stack.leave() {
            Ok(()) => Continue(()),
            Err(Bottom::Program) => {
                Break(Ending::Returned(self.passed.iter().map(render).collect()))
            }
            Err(Bottom::Abandoned) => self.stuck("a return follows `control.abandon`".into()),
        }
    }

    fn raise(&mut self, exception: Value) -> ControlFlow<Ending> {
        self.mark();
        self.reraise(exception)
    }

    fn mark(&mut self) {
        self.left.clear();
        self.left.push(self.stack.next - 1);
    }

    fn reraise(&mut self, exception: Value) -> ControlFlow<Ending> {
        match self.stack.unwind(&mut self.left) {
            Ok(()) => {
                self.passed.clear();
                self.passed.push(exception);
                Continue(())
            }
            Err(Bottom::Program) => {
                Break(Ending::Raised(String::from_utf8_lossy(exception.exception_name()).into()))
            }
            Err(Bottom::Abandoned) => self.stuck("a raise follows `control.abandon`".into()),
        }
    }

    #[cold]
    fn halt(&mut self, primitive: Primitive, halt: Halt) -> ControlFlow<Ending> {
        match halt.exception() {
            Some(it) => self.raise(Value::exception(Value::BuiltinTag(it), Value::Unit)),
            None => Break(halt.ending(primitive, self.site())),
        }
    }

    #[cold]
    fn stuck(&self, message: String) -> ControlFlow<Ending> {
        Break(Ending::stuck(self.site(), message))
    }

    fn site(&self) -> Span {
        self.code.sites[self.stack.next as usize - 1].span
    }
}
