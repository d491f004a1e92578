//! Runs instructions: calls, returns, handlers and jumps.

use std::ops::ControlFlow::{self, Break, Continue};
use std::rc::Rc;

use super::code::{Address, Application, Code, Instruction, Operand, Receiver, Slot};
use super::render::render;
use super::state::{Halt, State};
use super::{Ending, Host};
use crate::Primitive;
use crate::evaluate::Trap;
use crate::evaluate::value::{Block, Fields, Shape, Value};

/// The most slots and frames that the stack may hold between them: about 2 GiB.
const STACK_LIMIT: usize = 1 << 27;

/// The most operands of any primitive that the interpreter can run.
const MOST_OPERANDS: usize = 5;

pub(super) fn run(code: &Code, fuel: u64, host: &mut dyn Host) -> Ending {
    let captured = Rc::new(Block { shape: Shape::Record, fields: Fields::new() });
    let mut machine = Machine {
        store: Store {
            constants: &code.constants,
            slots: vec![Value::Unwritten; code.globals as usize],
            base: 0,
            captured,
        },
        code,
        next: 0,
        callers: Vec::new(),
        handlers: Vec::new(),
        passed: Vec::new(),
        fuel,
        state: State::new(host),
    };
    let ending = loop {
        if let Break(ending) = machine.step() {
            break ending;
        }
    };
    machine.state.finish(ending)
}

struct Machine<'a> {
    code: &'a Code,
    next: Address,
    store: Store<'a>,
    callers: Vec<Caller>,
    handlers: Vec<Handler>,
    /// Arguments or results on their way from one frame to another.
    passed: Vec<Value>,
    fuel: u64,
    state: State<'a>,
}

/// Where operands are found.
struct Store<'a> {
    constants: &'a [Value],
    /// The frames, end to end.
    slots: Vec<Value>,
    /// Where the running function's frame starts.
    base: usize,
    captured: Rc<Block>,
}

struct Caller {
    resume: Address,
    base: u32,
    receiver: Receiver,
    captured: Rc<Block>,
}

struct Handler {
    address: Address,
    to: Slot,
    /// How many callers there were when it was pushed.
    depth: usize,
}

impl Store<'_> {
    #[inline]
    fn get(&self, operand: Operand) -> &Value {
        match operand {
            Operand::Local(slot) => &self.slots[self.base + slot as usize],
            Operand::Global(slot) => &self.slots[slot as usize],
            Operand::Captured(position) => &self.captured.fields[position as usize],
            Operand::Constant(position) => &self.constants[position as usize],
        }
    }

    #[inline]
    fn set(&mut self, slot: Slot, value: Value) {
        self.slots[self.base + slot as usize] = value;
    }

    fn copies(&self, operands: &[Operand]) -> impl Iterator<Item = Value> {
        operands.iter().map(|&operand| self.get(operand).clone())
    }
}

impl Machine<'_> {
    #[inline(always)]
    fn step(&mut self) -> ControlFlow<Ending> {
        let instruction = &self.code.instructions[self.next as usize];
        self.next += 1;
        let store = &mut self.store;
        match *instruction {
            Instruction::Move { ref values, to } => {
                for (&value, slot) in values.iter().zip(to..) {
                    store.set(slot, store.get(value).clone());
                }
            }
            Instruction::Block { shape, ref fields, to } => {
                store.set(to, Value::block(shape, store.copies(fields).collect()));
            }
            Instruction::Select { block, field, to } => {
                store.set(to, store.get(block).fields()[field as usize].clone());
            }
            Instruction::Unpack { block, to } => {
                let block = store.get(block).clone();
                block
                    .fields()
                    .iter()
                    .zip(to..)
                    .for_each(|(field, to)| store.set(to, field.clone()));
            }
            Instruction::Primitive { ref application, to } => match self.apply(application) {
                Ok(value) => to.into_iter().for_each(|to| self.store.set(to, value.clone())),
                Err(halt) => return self.halt(application.primitive, halt),
            },
            Instruction::Closures { ref functions, ref captured, to } => {
                let fields = store.copies(captured).collect();
                let captured = Rc::new(Block { shape: Shape::Record, fields });
                for (function, slot) in functions.clone().zip(to..) {
                    store.set(slot, Value::Closure(function, Rc::clone(&captured)));
                }
            }
            Instruction::Sibling { function, to } => {
                store.set(to, Value::Closure(function, Rc::clone(&store.captured)));
            }
            Instruction::Call { function, ref arguments, to } => {
                return self.call(function, arguments, Some(to));
            }
            Instruction::TailCall { function, ref arguments } => {
                return self.call(function, arguments, None);
            }
            Instruction::Return(ref values) => {
                self.passed.extend(store.copies(values));
                return self.give_results();
            }
            Instruction::Jump(target) => self.next = target,
            Instruction::Test { ref test, otherwise } => match self.apply(test) {
                Ok(value) if value.constructor() == 0 => self.next = otherwise,
                Ok(_) => {}
                Err(halt) => return self.halt(test.primitive, halt),
            },
            Instruction::Switch { scrutinee, ref cases } => {
                let key = match store.get(scrutinee) {
                    Value::Int(_, value) => *value,
                    value => value.constructor().into(),
                };
                if let Ok(position) = cases.binary_search_by_key(&key, |&(key, _)| key) {
                    self.next = cases[position].1;
                }
            }
            Instruction::MatchTag { exception, tag, to, otherwise } => {
                match store.get(exception).fields() {
                    [own, payload] if own.is_same(store.get(tag)) => store.set(to, payload.clone()),
                    _ => self.next = otherwise,
                }
            }
            Instruction::PushHandler { handler, to } => {
                self.handlers.push(Handler { address: handler, to, depth: self.callers.len() });
            }
            Instruction::PopHandler => _ = self.handlers.pop(),
            Instruction::Raise(exception) => {
                let exception = store.get(exception).clone();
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
            return Err(Trap::Unsupported.into());
        }
        let unused = Value::Unwritten;
        let mut values = [&unused; MOST_OPERANDS];
        for (value, &operand) in values.iter_mut().zip(operands) {
            *value = self.store.get(operand);
        }
        self.state.apply(primitive, target, &values[..operands.len()])
    }

    /// With no receiver, this is a tail call.
    fn call(
        &mut self,
        function: Operand,
        arguments: &[Operand],
        receiver: Option<Receiver>,
    ) -> ControlFlow<Ending> {
        let Some(fuel) = self.fuel.checked_sub(1) else { return Break(Ending::OutOfFuel) };
        self.fuel = fuel;
        let store = &mut self.store;
        let Value::Closure(function, captured) = store.get(function) else {
            panic!("a well-typed program calls only functions");
        };
        let (entry, captured) = (self.code.functions[*function as usize], Rc::clone(captured));
        self.passed.extend(store.copies(arguments));
        let captured = std::mem::replace(&mut store.captured, captured);
        match receiver {
            // Under `ulimit -v`, memory can run out before the limit.
            Some(_)
                if store.slots.len() + self.callers.len() > STACK_LIMIT
                    || store.slots.try_reserve(entry.slots as usize).is_err()
                    || self.callers.try_reserve(1).is_err() =>
            {
                return self.stuck("the interpreter's stack is exhausted".into());
            }
            Some(receiver) => {
                let base = std::mem::replace(&mut store.base, store.slots.len()) as u32;
                self.callers.push(Caller { resume: self.next, base, receiver, captured });
            }
            None => store.slots.truncate(store.base),
        }
        store.slots.append(&mut self.passed);
        store.slots.resize_with(store.base + entry.slots as usize, Value::default);
        self.next = entry.address;
        Continue(())
    }

    /// Returns what is in `passed`.
    fn give_results(&mut self) -> ControlFlow<Ending> {
        loop {
            while self.handlers.pop_if(|handler| handler.depth == self.callers.len()).is_some() {}
            match self.leave_frame() {
                None => return Break(Ending::Returned(self.passed.iter().map(render).collect())),
                Some(Receiver::Caller) => {}
                Some(Receiver::Slots(to)) => {
                    for (value, slot) in self.passed.drain(..).zip(to..) {
                        self.store.set(slot, value);
                    }
                    return Continue(());
                }
            }
        }
    }

    fn leave_frame(&mut self) -> Option<Receiver> {
        let Caller { resume, base, receiver, captured } = self.callers.pop()?;
        self.store.slots.truncate(self.store.base);
        (self.next, self.store.base, self.store.captured) = (resume, base as usize, captured);
        Some(receiver)
    }

    fn raise(&mut self, exception: Value) -> ControlFlow<Ending> {
        let Some(Handler { address, to, depth }) = self.handlers.pop() else {
            return Break(Ending::Raised(
                String::from_utf8_lossy(exception.exception_name()).into(),
            ));
        };
        while self.callers.len() > depth {
            self.leave_frame();
        }
        self.store.set(to, exception);
        self.next = address;
        Continue(())
    }

    #[cold]
    fn halt(&mut self, primitive: Primitive, halt: Halt) -> ControlFlow<Ending> {
        let name = primitive.name();
        self.stuck(match (halt, primitive) {
            (Halt::Exit(status), _) => return Break(Ending::Exited(status)),
            (Halt::Trap(Trap::Raises(exception)), _) => {
                return self.raise(Value::exception(Value::BuiltinTag(exception), Value::Unit));
            }
            (Halt::Trap(Trap::Undefined(reason)), _) => format!("`{name}` is undefined: {reason}"),
            (Halt::Trap(Trap::OutOfMemory), _) => {
                format!("`{name}` needs more memory than the interpreter allows")
            }
            (Halt::Trap(Trap::Unsupported), Primitive::Foreign { symbol, .. }) => {
                format!("the interpreter cannot call the C function `{symbol}`")
            }
            (Halt::Trap(Trap::Unsupported), _) => format!("the interpreter cannot run `{name}`"),
        })
    }

    #[cold]
    fn stuck(&self, message: String) -> ControlFlow<Ending> {
        Break(Ending::stuck(self.code.spans[self.next as usize - 1], message))
    }
}
