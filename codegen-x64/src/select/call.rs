//! The calling conventions: those of SML functions, of the runtime and of C.

use std::num::NonZeroU32;

use flint_abi::{ARGUMENTS as OVERFLOW_AREA, Convention, Entry};
use flint_cps::{
    self as cps, Call, ContinuationId, ForeignArgument, Representation, Routine, position,
};
use flint_ir::{Name, Primitive, RealWidth};
use smallvec::SmallVec;

use super::memory::{Heap, Place};
use super::{Selector, kind, width, workers};
use crate::machine::{Callee, Kind, Op, Operand, Role, Source, Width};
use crate::register::{
    ARGUMENTS, C_ARGUMENTS, C_FUNCTION, C_REAL_ARGUMENTS, CLOSURE, Class, RAX, REAL_ARGUMENTS,
    Register,
};

type Operands = SmallVec<[Operand; 8]>;

/// Deals out places to the arguments or the results of one call, in order.
struct Dealer {
    general: std::slice::Iter<'static, Register>,
    real: std::ops::Range<u8>,
    overflow_words: u32,
}

enum Dealt {
    Register(Register),
    Overflow(Place),
}

impl Dealer {
    fn for_sml() -> Self {
        Self { general: ARGUMENTS.iter(), real: 0..REAL_ARGUMENTS, overflow_words: 0 }
    }

    fn for_c() -> Self {
        Self { general: C_ARGUMENTS.iter(), real: 0..C_REAL_ARGUMENTS, overflow_words: 0 }
    }

    fn deal(&mut self, kind: Kind) -> Dealt {
        let register = match kind.class() {
            Class::General => self.general.next().copied(),
            Class::Real => self.real.next().map(Register::real),
        };
        register.map(Dealt::Register).unwrap_or_else(|| {
            self.overflow_words += 1;
            Dealt::Overflow(Place::absolute(OVERFLOW_AREA + 8 * (self.overflow_words - 1)))
        })
    }
}

impl Selector<'_> {
    pub(super) fn receive_arguments(&mut self) {
        let closure = self.source.closure.map(|closure| self.written_to(closure, CLOSURE));
        self.receive(Op::Receive, closure.into_iter().collect(), cps::Function::ENTRY);
    }

    /// Starts the block of a continuation. After a call with a handler, that takes the results.
    pub(super) fn receive_parameters(&mut self, id: ContinuationId) {
        if self.labels[id].follows_call {
            self.receive(Op::Receive, Operands::new(), id);
        }
    }

    /// Adds an instruction after which the parameters of `target` are where the convention says.
    fn receive(&mut self, op: Op, mut operands: Operands, target: ContinuationId) {
        let mut dealer = Dealer::for_sml();
        let mut overflowing = Vec::new();
        for &parameter in &self.source[target].parameters {
            match dealer.deal(kind(self.source[parameter].representation)) {
                Dealt::Register(register) => operands.push(self.written_to(parameter, register)),
                Dealt::Overflow(place) => overflowing.push((parameter, place)),
            }
        }
        self.function.push(op, operands);
        for (parameter, place) in overflowing {
            self.variables[parameter] =
                Some(self.load(place, self.source[parameter].representation));
        }
        self.overflow_words = self.overflow_words.max(dealer.overflow_words);
    }

    fn written_to(&mut self, variable: cps::Variable, register: Register) -> Operand {
        let value = self.function.new_value(kind(self.source[variable].representation));
        self.bind_parameter(variable, value);
        Operand::new(value, Role::WriteTo(register))
    }

    pub(super) fn call(
        &mut self,
        call: &Call,
        next: ContinuationId,
        handler: Option<ContinuationId>,
    ) -> Option<ContinuationId> {
        let (callee, operands) = self.pass_call(call);
        self.heap = Heap::with_room(0);
        let Some(handler) = handler else {
            self.receive(Op::Call(callee), operands, next);
            return Some(next);
        };
        self.labels[next].follows_call = true;
        self.labels[handler].follows_call = true;
        self.fan_out(Op::Invoke(callee), operands, &[next, handler]);
        None
    }

    pub(super) fn tail_call(&mut self, call: &Call) {
        let (callee, operands) = self.pass_call(call);
        self.terminate(Op::TailCall(callee), operands, &[]);
    }

    pub(super) fn return_with(&mut self, results: &[cps::Value]) {
        let operands = self.pass_values(results);
        self.terminate(Op::Return, operands, &[]);
    }

    fn pass_call(&mut self, call: &Call) -> (Callee, Operands) {
        self.poll_before_call();
        let mut operands = self.pass_values(&call.arguments);
        operands.extend(
            call.closure
                .map(|closure| Operand::new(self.operand(closure), Role::ReadFrom(CLOSURE))),
        );
        let callee = match call.callee {
            cps::Callee::Known(function) => Callee::Function(position(function) as u32),
            cps::Callee::Unknown => Callee::Closure,
        };
        (callee, operands)
    }

    fn pass_values(&mut self, values: &[cps::Value]) -> Operands {
        let mut dealer = Dealer::for_sml();
        let mut operands = Operands::new();
        for &value in values {
            let argument = self.argument(value);
            operands.extend(self.pass(
                &mut dealer,
                kind(self.source.representation(value)),
                argument,
            ));
        }
        operands
    }

    /// Returns the operand for an argument that travels in a register, and stores any other.
    fn pass(&mut self, dealer: &mut Dealer, kind: Kind, argument: Source) -> Option<Operand> {
        match dealer.deal(kind) {
            Dealt::Register(register) => Some(Operand::new(argument, Role::ReadFrom(register))),
            Dealt::Overflow(place) => {
                self.store_bits(place, Width::W64, argument);
                self.overflow_words = self.overflow_words.max(dealer.overflow_words);
                None
            }
        }
    }

    /// Calls an entry of the runtime, which takes and gives a real as its bits.
    pub(super) fn call_runtime_with(
        &mut self,
        entry: Entry,
        operands: &[cps::Value],
        result: Option<Representation>,
    ) -> Option<Source> {
        let as_word = |&value| match self.source.representation(value) {
            Representation::Real(_) => {
                let bits = self.copy(Kind::Integer, self.operand(value));
                self.extend(self.width_of(value), false, bits)
            }
            _ => self.operand(value),
        };
        let operands: super::Sources = operands.iter().map(as_word).collect();
        match result.map(kind) {
            Some(Kind::Real) => {
                let bits = self.call_runtime(entry, &operands, Some(Kind::Integer))?;
                Some(self.copy(Kind::Real, bits))
            }
            kind => self.call_runtime(entry, &operands, kind),
        }
    }

    pub(super) fn call_runtime(
        &mut self,
        entry: Entry,
        operands: &[Source],
        result: Option<Kind>,
    ) -> Option<Source> {
        let operands =
            operands.iter().zip(C_ARGUMENTS).map(|(&o, r)| Operand::new(o, Role::ReadFrom(r)));
        let blocks = self.addresses.forks && entry.convention() == Convention::Blocking;
        let callee = if blocks { Callee::Blocking(entry) } else { Callee::Runtime(entry) };
        self.call_outside(callee, operands.collect(), result)
    }

    pub(super) fn call_foreign(
        &mut self,
        symbol: Name,
        pure: bool,
        mut arguments: &[ForeignArgument],
        result: Option<Representation>,
    ) -> Option<Source> {
        let mut dealer = Dealer::for_c();
        let mut operands = Operands::new();
        let word = if symbol.as_str() == Primitive::INDIRECT {
            let function = arguments.split_off_first().expect("an indirect call has an address");
            operands.push(Operand::new(self.operand(function.value), Role::ReadFrom(C_FUNCTION)));
            None
        } else {
            NonZeroU32::new(self.addresses.foreign.import(symbol))
        };
        for &ForeignArgument { value, offset } in arguments {
            let representation = self.source.representation(value);
            let argument = match representation {
                Representation::Traced => self.displace(value, offset.into(), Kind::Integer),
                // Some C compilers expect their callers to extend to 32 bits.
                Representation::Int(_) if width(representation) < Width::W32 => {
                    self.extend(width(representation), true, self.operand(value))
                }
                _ => self.operand(value),
            };
            operands.extend(self.pass(&mut dealer, kind(representation), argument));
        }

        let (stack_words, reals) = (dealer.overflow_words as u16, dealer.real.start);
        let callee = if self.addresses.forks && !workers::is_brief(symbol) {
            let lent = self.lend(arguments, dealer.overflow_words);
            Callee::Outside { word, stack_words, reals, lent }
        } else {
            let calls_back = !pure && self.addresses.foreign.has_exports();
            Callee::Foreign { word, stack_words, reals, calls_back }
        };
        self.call_outside(callee, operands, result.map(kind))
    }

    fn call_outside(
        &mut self,
        callee: Callee,
        mut operands: Operands,
        result: Option<Kind>,
    ) -> Option<Source> {
        let op = Op::Call(callee);
        // Even a call that cannot collect may end the program, and report what it allocated.
        self.commit_allocations();
        if op.is_safepoint() {
            self.heap = Heap::with_room(0);
        }
        let result = result.map(|kind| {
            let register = if kind == Kind::Real { Register::real(0) } else { RAX };
            Operand::new(self.function.new_value(kind), Role::WriteTo(register))
        });
        operands.extend(result);
        self.function.push(op, operands);
        result.map(|result| result.source)
    }
}

pub(super) fn entry_for_routine(routine: Routine) -> Entry {
    match routine {
        Routine::SequenceFill => Entry::SequenceFill,
        Routine::Share => Entry::Share,
        Routine::BigCompare => Entry::BigCompare,
        Routine::BigFitsInt => Entry::BigFitsInt,
    }
}

/// The entry of the runtime that implements a primitive, unless it is inline code.
pub(super) fn entry_for(
    primitive: Primitive,
    function: &cps::Function,
    operands: &[cps::Value],
    result: Option<Representation>,
) -> Option<Entry> {
    const REAL32: Representation = Representation::Real(RealWidth::W32);
    Some(match primitive {
        Primitive::RealDigits if function.representation(operands[0]) == REAL32 => {
            Entry::Real32Digits
        }
        Primitive::RealDigits => Entry::Real64Digits,
        Primitive::RealParse if result == Some(REAL32) => Entry::Real32Parse,
        Primitive::RealParse => Entry::Real64Parse,
        Primitive::ArrayCopy => Entry::SequenceCopy,
        Primitive::SystemWriteString => Entry::SystemWrite,
        Primitive::SetRoundingMode => Entry::SetRoundingMode,
        Primitive::GetRoundingMode => Entry::GetRoundingMode,

        Primitive::BigAdd => Entry::BigAdd,
        Primitive::BigSubtract => Entry::BigSubtract,
        Primitive::BigMultiply => Entry::BigMultiply,
        Primitive::BigAbsolute => Entry::BigAbsolute,
        Primitive::BigDivide => Entry::BigDivide,
        Primitive::BigModulo => Entry::BigModulo,
        Primitive::BigQuotient => Entry::BigQuotient,
        Primitive::BigRemainder => Entry::BigRemainder,
        Primitive::BigAnd => Entry::BigAnd,
        Primitive::BigOr => Entry::BigOr,
        Primitive::BigXor => Entry::BigXor,
        Primitive::BigShiftLeft => Entry::BigShiftLeft,
        Primitive::BigShiftRight => Entry::BigShiftRight,
        Primitive::BigBitLength => Entry::BigBitLength,
        Primitive::BigFromInt => Entry::BigFromInt,
        Primitive::BigFromWord => Entry::BigFromWord,
        Primitive::BigLowBits => Entry::BigLowBits,
        Primitive::BigToString => Entry::BigToString,
        Primitive::BigFromString => Entry::BigFromString,
        Primitive::ControlCapture => Entry::Capture,
        Primitive::ControlSuspend => Entry::Suspend,
        Primitive::ControlResume => Entry::Resume,
        Primitive::ControlAbandon => Entry::Abandon,
        Primitive::ControlCatch => Entry::CatchSignal,
        Primitive::ControlTakePending => Entry::TakeInterrupts,
        Primitive::ExceptionTrace => Entry::TraceException,
        Primitive::ExceptionBacktrace => Entry::Backtrace,
        Primitive::WeakNew => Entry::WeakNew,
        Primitive::ForkOffer => Entry::ForkOffer,
        Primitive::ForkWithdraw => Entry::ForkWithdraw,
        Primitive::ForkAwait => Entry::ForkAwait,
        Primitive::ForkTake => Entry::ForkTake,
        Primitive::ForkFinish => Entry::ForkFinish,
        Primitive::ForkHold => Entry::ForkHold,
        Primitive::ForkMeasure => Entry::ForkMeasure,
        Primitive::TopImport => Entry::TopImport,
        Primitive::TopExport => Entry::TopExport,
        Primitive::TopTell => Entry::TopTell,
        Primitive::SystemOpen => Entry::SystemOpen,
        Primitive::SystemClose => Entry::SystemClose,
        Primitive::SystemRead => Entry::SystemRead,
        Primitive::SystemWrite => Entry::SystemWrite,
        Primitive::SystemBufferOpen => Entry::SystemBufferOpen,
        Primitive::SystemBufferClose => Entry::SystemBufferClose,
        Primitive::SystemExit => Entry::SystemExit,
        Primitive::SystemArguments => Entry::SystemArguments,
        Primitive::SystemEnvironment => Entry::SystemEnvironment,
        Primitive::SystemErrorMessage => Entry::SystemErrorMessage,
        Primitive::SystemMeasure => Entry::SystemMeasure,
        Primitive::SystemCollect => Entry::SystemCollect,
        Primitive::SystemConfigure => Entry::SystemConfigure,
        Primitive::SystemSize => Entry::SystemSize,
        _ => return None,
    })
}
