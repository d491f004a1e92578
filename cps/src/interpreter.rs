//! The interpreter, which defines what a program in CPS means, before or after closure conversion.
//!
//! It is an oracle for passes, so it is strict where a machine is not. Every [`Word`] knows its
//! representation, and every pointer its object. A run is stuck at the first thing that native code
//! leaves undefined: an access outside an object or to what was never written, a value read as
//! another representation, a broken precondition, a missing barrier or a false fact.
//!
//! There is one set of registers, which holds the variables of the running function. A call puts the
//! live ones into a frame in the [`heap`], so a continuation is one pointer, and [`frames`] say exactly
//! what the [`collector`] must keep. What primitives compute, and all that is outside the program, is
//! the lambda interpreter's [`World`].

mod collector;
mod frames;
mod heap;
mod memory;
mod operations;
mod regions;
mod trace;
mod vectors;
mod word;

use std::mem::take;

use flint_abi::{EXCEPTION_TAG, POINTER_TAG_BITS, TAG_NAME};
use flint_ir::world::{Datum, Stop, World};
use flint_ir::{CapturingHost, Diagnostic, Ending, Interpreter, Outcome, Primitive, Span, TypeId};

use self::frames::{Frame, Point, Rest, Saves};
use self::heap::{Heap, Object};
pub(crate) use self::trace::Trace;
use self::word::Word;
use crate::{
    Arithmetic, Call, Callee, Comparison, ContinuationId, Function, Key, Mutability, Program,
    Representation, Test, Transfer, Value, Variable, position,
};

/// Runs a program with no input and no files, and captures what it does. An [`Interpreter`] has more
/// settings.
pub fn interpret(program: &Program) -> Outcome {
    Interpreter::new(program).capture(CapturingHost::default())
}

/// The program has been checked.
pub(crate) fn run(
    program: &Program,
    world: &mut World<'_>,
    mut trace: Option<&mut Trace>,
) -> Ending {
    let program = &*frames::with_flat_closures(program);
    let most_variables = program.functions.values().map(|it| it.variables.len()).max();
    let mut machine = Machine {
        program,
        world,
        heap: Heap::new(program),
        saves: Saves::new(program),
        registers: vec![Word::Unwritten; most_variables.unwrap_or(0)],
        vectors: hashbrown::HashMap::new(),
        passed: Vec::new(),
        function: &program[program.main],
        point: Point::entry(program.main),
        rest: Rest::End,
    };
    loop {
        if let Some(trace) = &mut trace {
            trace.observe(&machine);
        }
        if let Err(halt) = machine.step() {
            return machine.ending(*halt);
        }
    }
}

struct Machine<'a, 'host> {
    program: &'a Program,
    world: &'a mut World<'host>,
    heap: Heap<'a>,
    saves: Saves<'a>,
    registers: Vec<Word>,
    /// The lanes of the registers that hold vectors.
    vectors: hashbrown::HashMap<Variable, vectors::Bits>,
    /// Arguments, results or an exception, on their way to the parameters of a continuation.
    passed: Vec<Word>,
    /// The function that `point` is in.
    function: &'a Function,
    point: Point,
    /// Where the running function returns to.
    rest: Rest,
}

/// Why the machine stops.
enum Halt {
    Ended(Ending),
    /// A primitive gave no result.
    Stopped(Stop),
    Stuck(String),
}

type Step<T = ()> = Result<T, Box<Halt>>;

impl From<Stop> for Box<Halt> {
    fn from(stop: Stop) -> Self {
        Box::new(Halt::Stopped(stop))
    }
}

#[cold]
fn stuck<T>(message: impl Into<String>) -> Step<T> {
    Err(Box::new(Halt::Stuck(message.into())))
}

fn end<T>(ending: Ending) -> Step<T> {
    Err(Box::new(Halt::Ended(ending)))
}

impl Machine<'_, '_> {
    #[inline(always)]
    fn step(&mut self) -> Step {
        let continuation = &self.function[self.point.label];
        match continuation.statements.get(self.point.index as usize) {
            Some(statement) => self.statement(statement),
            None => self.transfer(&continuation.transfer),
        }
    }

    #[inline(always)]
    fn word(&self, value: Value) -> Word {
        match value {
            Value::Variable(variable) => self.registers[position(variable)],
            constant => Word::constant(constant),
        }
    }

    #[inline(always)]
    fn bind(&mut self, variable: Variable, word: Word) -> Step {
        let declaration = &self.function[variable];
        if word.representation() != Some(declaration.representation) {
            return stuck(format!(
                "{word} is taken for {}",
                word::kind(declaration.representation)
            ));
        } else if declaration.is_length && !word.is_length() {
            return stuck(format!("{word} is said to be a length"));
        }
        self.registers[position(variable)] = word;
        Ok(())
    }

    fn pass(&mut self, values: &[Value]) {
        let mut passed = take(&mut self.passed);
        passed.extend(values.iter().map(|&value| self.word(value)));
        self.passed = passed;
    }

    fn transfer(&mut self, transfer: &Transfer) -> Step {
        let target = match *transfer {
            Transfer::Jump { target, ref arguments } => {
                self.pass(arguments);
                if !self.vectors.is_empty() {
                    self.pass_vectors(target, arguments);
                }
                target
            }
            Transfer::Branch { test, then, otherwise } => match self.test(test)? {
                true => then,
                false => otherwise,
            },
            Transfer::Switch { scrutinee, key, ref cases, default } => {
                let scrutinee = self.word(scrutinee);
                let find = |key| cases.binary_search_by_key(&key, |&(case, _)| case).ok();
                match self.key(scrutinee, key)?.and_then(find).map(|it| cases[it].1).or(default) {
                    Some(target) => target,
                    None => return stuck(format!("a switch has no case for {scrutinee}")),
                }
            }
            Transfer::Checked { arithmetic, left, right, next, overflow } => {
                let result = self.checked(arithmetic, self.word(left), self.word(right));
                self.passed.extend(result);
                if result.is_some() { next } else { overflow }
            }
            Transfer::Call { ref call, .. } => {
                self.rest = Rest::Frame(self.freeze());
                return self.call(call);
            }
            Transfer::TailCall(ref call) => return self.call(call),
            Transfer::Return(ref results) => {
                self.pass(results);
                return self.give_results();
            }
            Transfer::Raise(exception) | Transfer::Reraise(exception) => {
                return self.raise(self.word(exception));
            }
            Transfer::Unreachable => return stuck("control reached `unreachable`"),
        };
        let closes_loop = target <= self.point.label;
        self.enter(target)?;
        if closes_loop { self.tick() } else { Ok(()) }
    }

    /// Goes to a continuation of the running function, with what has been `passed`.
    #[inline(always)]
    fn enter(&mut self, label: ContinuationId) -> Step {
        let parameters = &self.function[label].parameters;
        if parameters.len() != self.passed.len() {
            let (wanted, given) = (parameters.len(), self.passed.len());
            return stuck(format!("a call passes or returns {given} values in place of {wanted}"));
        }
        for (index, &parameter) in parameters.iter().enumerate() {
            self.bind(parameter, self.passed[index])?;
        }
        self.passed.clear();
        (self.point.label, self.point.index) = (label, 0);
        Ok(())
    }

    /// Every run that goes on for long comes here again and again.
    #[inline(always)]
    fn tick(&mut self) -> Step {
        if !self.world.spend_fuel() {
            return end(Ending::OutOfFuel);
        }
        if self.heap.tick() { self.collect() } else { Ok(()) }
    }

    fn test(&mut self, test: Test) -> Step<bool> {
        let (comparison, left, right) = match test {
            Test::IsImmediate(value) => {
                return Ok(matches!(self.word(value), Word::Immediate(bits) if bits & 1 == 1));
            }
            Test::Compare(comparison, left, right) => {
                (comparison, self.word(left), self.word(right))
            }
        };
        let primitive = match (comparison, left) {
            (Comparison::Equal, Word::Real(..)) => Primitive::RealEqual,
            (Comparison::Equal, _) => return Ok(left == right),
            (Comparison::Less, Word::Real(..)) => Primitive::RealLess,
            (Comparison::Less, _) => Primitive::Less,
            (Comparison::LessOrEqual, Word::Real(..)) => Primitive::RealLessOrEqual,
            (Comparison::LessOrEqual, _) => Primitive::LessOrEqual,
            (Comparison::Below, _) => Primitive::LessUnsigned,
            (Comparison::BelowOrEqual, _) => Primitive::LessOrEqualUnsigned,
        };
        let truth = self.world.apply(primitive, TypeId::BOOL, [left.number(), right.number()])?;
        Ok(matches!(truth, Datum::Bool(true)))
    }

    /// The bits of a pointer equal no case.
    fn key(&self, scrutinee: Word, key: Key) -> Step<Option<i64>> {
        Ok(match (key, scrutinee) {
            (Key::Bits, Word::Int(_, bits) | Word::Immediate(bits)) => Some(bits),
            (Key::Bits, _) => None,
            (Key::PointerTag, Word::Pointer(_, offset)) => {
                Some(i64::from(offset & POINTER_TAG_BITS as i32) / 2)
            }
            (Key::HeaderTag, Word::Pointer(object, 0))
                if let Object::Record { layout, .. } = &self.heap[object] =>
            {
                Some(layout.tag.into())
            }
            _ => return stuck(format!("a switch needs a tag, and {scrutinee} has no such one")),
        })
    }

    /// The result, unless it overflows.
    fn checked(&mut self, arithmetic: Arithmetic, left: Word, right: Word) -> Option<Word> {
        let primitive = match arithmetic {
            Arithmetic::Add => Primitive::AddChecked,
            Arithmetic::Subtract => Primitive::SubtractChecked,
            Arithmetic::Multiply => Primitive::MultiplyChecked,
        };
        let result = self.world.apply(primitive, TypeId::INT, [left.number(), right.number()]);
        self.heap.word(result.ok()?)
    }

    fn call(&mut self, call: &Call) -> Step {
        let closure = call.closure.map_or(Word::Unwritten, |closure| self.word(closure));
        let callee = match call.callee {
            Callee::Known(callee) => callee,
            Callee::Unknown => self.heap.code(closure)?,
        };
        self.pass(&call.arguments);
        let function = &self.program[callee];
        if let Some(variable) = function.closure {
            self.registers[position(variable)] = closure;
        }
        if !function.free.is_empty() {
            for (free, &word) in function.free.iter().zip(self.heap.captured(closure, callee)?) {
                self.registers[position(free.local)] = word;
            }
        }
        // Arguments that do not suit are the caller's fault, so the point moves last.
        self.function = function;
        self.enter(Function::ENTRY)?;
        self.point.function = callee;
        self.tick()
    }

    fn give_results(&mut self) -> Step {
        match self.rest {
            Rest::Frame(frame) => {
                self.thaw(frame);
                self.enter(self.call_at(self.point).0)
            }
            Rest::End if self.passed.is_empty() => end(Ending::Returned(Vec::new())),
            Rest::End => stuck("the program returns a value"),
            Rest::Abandoned => stuck("a return follows `control.abandon`"),
        }
    }

    fn raise(&mut self, exception: Word) -> Step {
        while let Rest::Frame(frame) = self.rest {
            let &Frame { point, below, .. } = self.heap.frame(frame);
            if let (_, Some(handler)) = self.call_at(point) {
                self.thaw(frame);
                self.passed.push(exception);
                return self.enter(handler);
            }
            self.rest = below;
        }
        if let Rest::Abandoned = self.rest {
            return stuck("a raise follows `control.abandon`");
        }
        let mut select = |base, offset: i32| {
            self.heap.load(base, offset.into(), Representation::Traced, Mutability::Mutable)
        };
        let name = select(exception, EXCEPTION_TAG).and_then(|tag| select(tag, TAG_NAME));
        match name.and_then(|name| self.heap.bytes(name)) {
            Ok(name) => end(Ending::Raised(String::from_utf8_lossy(&name.read()).into())),
            Err(_) => stuck("nothing handles an exception, and it has no tag with a name"),
        }
    }

    /// Where the call at a point returns to, and its handler.
    fn call_at(&self, point: Point) -> (ContinuationId, Option<ContinuationId>) {
        match self.program[point.function][point.label].transfer {
            Transfer::Call { next, handler, .. } => (next, handler),
            _ => unreachable!("only a call leaves a frame below the running one"),
        }
    }

    fn ending(&self, halt: Halt) -> Ending {
        let Point { function, label, index } = self.point;
        let function = &self.program[function];
        let statements = function[label].statements.iter().map(|statement| statement.span);
        let so_far = statements.chain([function[label].span]).take(index as usize + 1);
        let site = so_far.filter(|&site| site != Span::NONE).last().unwrap_or(function.span);
        let mut ending = match halt {
            Halt::Ended(ending) => ending,
            Halt::Stopped(stop) => stop.ending(site),
            Halt::Stuck(message) => Ending::Stuck(Box::new(Diagnostic::error(site, message))),
        };
        if let Ending::Stuck(error) = &mut ending {
            error.notes.push(format!("this is in `{}` at k{}", function.name, position(label)));
        }
        ending
    }
}
