//! The table through which generated code calls the runtime.

use core::mem::offset_of;

use super::{STATE, State};

/// What a call of an [`Entry`] does to the machine. Each is `call [entry.address()]`, with `rsp`
/// at any multiple of 8.
///
/// Unless an entry says otherwise, operands go in `rdi`, `rsi`, `rdx`, `rcx` and `r8`, and the
/// result comes in `rax`. All are 64-bit words: a real travels as its bits, an object as its
/// untagged pointer, a truth value as 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convention {
    /// A safepoint that preserves all general registers but `r15`, and the low halves of the real
    /// ones. Its stack map names the registers that are roots.
    HeapCheck,
    /// As `HeapCheck`, but it preserves the whole of each `ymm` register.
    VectorCheck,
    /// No safepoint. Changes only `r11` and the flags.
    Barrier,
    /// No safepoint. Preserves what C does: `rbx`, `rbp` and `r12` to `r15`.
    Leaf,
    /// A safepoint that advances `r15`, may change any other register, and voids earlier heap
    /// checks. The runtime keeps the operands alive for as long as it needs them.
    Allocating,
    /// `Allocating` in a program that forks, and `Leaf` in any other.
    Blocking,
    /// As `Allocating`, but it may return at another place on the stack, or more than once.
    Control,
}

/// Hands the table to `$then`, so that the enum and the trampolines come from one list.
#[macro_export]
macro_rules! for_each_entry {
    ($then:ident) => {
        $then! {
            /// The slow path of a heap check.
            Collect: HeapCheck = heap::collect;
            /// The slow path of a [poll](super#workers).
            Poll: HeapCheck = heap::poll;
            /// The same, where vectors may be live.
            PollWithVectors: VectorCheck = heap::poll;
            /// The slow path of the write barrier, before a store to the address in `r11`.
            Remember: Barrier = heap::remember_overflow;

            /// `(header, length) -> sequence`, for a length from 0 to `i32::MAX`. Traced words are
            /// null, and the others arbitrary. It may be old at birth, so stores into it need the
            /// barrier. Code may also allocate a sequence inline, as it does a record.
            SequenceNew: Allocating = sequence::new;
            /// `(sequence)`: copies the first element, if there is one, over all the others.
            SequenceFill: Leaf = sequence::fill;
            /// `(target, at, source, from, count)`: `array.copy`, barrier included.
            SequenceCopy: Leaf = sequence::copy;

            /// As `SequenceNew`, in the newest [region](super#regions).
            RegionSequence: Allocating = heap::regions::sequence;
            /// `()`: puts [`State::newest_large`] in the newest region. No total region that is yet to
            /// end may have begun since its allocation.
            RegionAdopt: Leaf = heap::regions::adopt;
            /// `(region)`: ends a total region.
            RegionEnd: Leaf = heap::regions::end_total;

            /// `intinf.add`. Every big-integer entry takes immediates too, so inline fast paths
            /// are optional.
            BigAdd: Allocating = integer::add;
            /// `intinf.sub`, and `intinf.neg` when the first operand is zero.
            BigSubtract: Allocating = integer::subtract;
            /// `intinf.mul`.
            BigMultiply: Allocating = integer::multiply;
            /// `intinf.abs`.
            BigAbsolute: Allocating = integer::absolute;
            /// `intinf.div`. Here and in the next three, the caller raises `Div`.
            BigDivide: Allocating = integer::divide;
            /// `intinf.mod`.
            BigModulo: Allocating = integer::modulo;
            /// `intinf.quot`.
            BigQuotient: Allocating = integer::quotient;
            /// `intinf.rem`.
            BigRemainder: Allocating = integer::remainder;
            /// `intinf.and`.
            BigAnd: Allocating = integer::and;
            /// `intinf.or`.
            BigOr: Allocating = integer::or;
            /// `intinf.xor`.
            BigXor: Allocating = integer::xor;
            /// `intinf.shl`.
            BigShiftLeft: Allocating = integer::shift_left;
            /// `intinf.sar`.
            BigShiftRight: Allocating = integer::shift_right;
            /// `intinf.bit_length`.
            BigBitLength: Leaf = integer::bit_length;
            /// `intinf.from_int`.
            BigFromInt: Allocating = integer::from_int;
            /// `intinf.from_word`.
            BigFromWord: Allocating = integer::from_word;
            /// `(n) -> truth`: whether `intinf.to_int` succeeds, giving the low bits.
            BigFitsInt: Leaf = integer::fits_int;
            /// `intinf.low_bits`.
            BigLowBits: Leaf = integer::low_bits;
            /// `intinf.to_string`.
            BigToString: Allocating = integer::to_string;
            /// `intinf.from_string`.
            BigFromString: Allocating = integer::from_string;
            /// `(a, b) -> -1, 0 or 1`.
            BigCompare: Leaf = integer::compare;

            /// `real.digits[real64]`.
            Real64Digits: Allocating = real::digits64;
            /// `real.digits[real32]`.
            Real32Digits: Allocating = real::digits32;
            /// `real.parse[real64]`.
            Real64Parse: Leaf = real::parse64;
            /// `real.parse[real32]`.
            Real32Parse: Leaf = real::parse32;
            /// `real.set_rounding`.
            SetRoundingMode: Leaf = real::set_rounding_mode;
            /// `real.get_rounding`.
            GetRoundingMode: Leaf = real::rounding_mode;

            /// `sys.open`.
            SystemOpen: Blocking = system::open;
            /// `sys.close`.
            SystemClose: Blocking = system::close;
            /// `sys.read`.
            SystemRead: Blocking = system::read;
            /// `sys.write` and `sys.write_string`.
            SystemWrite: Blocking = system::write;
            /// `sys.buffer_open`.
            SystemBufferOpen: Allocating = output::open_buffer;
            /// `sys.buffer_close`.
            SystemBufferClose: Leaf = output::close_buffer;
            /// `sys.exit`. It does not return.
            SystemExit: Leaf = output::exit;
            /// `sys.arguments`.
            SystemArguments: Allocating = system::arguments;
            /// `sys.environment`.
            SystemEnvironment: Allocating = system::environment;
            /// `sys.error_message`.
            SystemErrorMessage: Allocating = system::error_message;
            /// `sys.measure`.
            SystemMeasure: Leaf = system::measure;
            /// `sys.collect`.
            SystemCollect: Allocating = heap::collect_everything;
            /// `sys.configure`.
            SystemConfigure: Leaf = heap::configure;
            /// `sys.size`, of a traced word.
            SystemSize: Leaf = heap::reachable_bytes;
            /// `(value, description)`: `sys.share`, given the compiler's description of the type.
            Share: Leaf = heap::share;

            /// `control.capture`.
            Capture: Control = frames::capture;
            /// `control.suspend`.
            Suspend: Control = frames::suspend;
            /// `control.resume`. It does not return.
            Resume: Control = frames::resume;
            /// `control.abandon`.
            Abandon: Control = frames::abandon;
            /// `control.catch`.
            CatchSignal: Leaf = signals::catch;
            /// `control.take_pending`.
            TakeInterrupts: Leaf = signals::take_pending;
            /// `weak.new`, of a traced word. The object has that word at offset 0, or null.
            WeakNew: Allocating = heap::new_weak;

            /// `top.import`, of a traced word.
            TopImport: Leaf = session::import;
            /// `top.export`, of a traced word.
            TopExport: Leaf = session::export;
            /// `top.tell`.
            TopTell: Leaf = session::tell;
            /// What a function that C calls jumps to, as [the contract](super) describes.
            Callback: Control = segments::callback;

            /// Calls the C function in `r10`, whose arguments are in their registers, with the number of
            /// real ones in `eax`, while other workers may collect. The area for arguments has those for
            /// the stack, and then each object that one points into. Bits 0 and 16 of `r11` start their
            /// two counts.
            CallOutside: Control = workers::outside::call;
            /// `fork.offer`.
            ForkOffer: Leaf = workers::forks::offer;
            /// `fork.withdraw`.
            ForkWithdraw: Leaf = workers::forks::withdraw;
            /// `fork.await`.
            ForkAwait: Allocating = workers::forks::await_work;
            /// `fork.take`.
            ForkTake: Leaf = workers::forks::take;
            /// `fork.finish`.
            ForkFinish: Leaf = workers::forks::finish;
            /// `fork.hold`.
            ForkHold: Leaf = workers::ending::hold;
            /// `fork.measure`.
            ForkMeasure: Leaf = workers::forks::measure;

            /// `exn.trace`, as [the contract](super#backtraces) describes.
            TraceException: Control = backtrace::trace;
            /// `exn.backtrace`.
            Backtrace: Allocating = backtrace::describe;
            /// `(exception)`: reports an exception that no handler caught. It does not return.
            Unhandled: Leaf = output::unhandled_exception;
            /// `()`: reports that an `unreachable` was reached. It does not return.
            Unreachable: Leaf = output::unreachable;
        }
    };
}

macro_rules! define_entries {
    ($($(#[$documentation:meta])* $name:ident: $convention:ident = $($path:ident)::+;)*) => {
        /// A routine of the runtime. One that is named after a primitive has its operands.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Entry {
            $($(#[$documentation])* $name,)*
        }

        impl Entry {
            /// Every entry, in the order of the table.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// How to call it.
            pub const fn convention(self) -> Convention {
                match self {
                    $(Self::$name => Convention::$convention,)*
                }
            }
        }
    };
}
for_each_entry!(define_entries);

impl Entry {
    /// The address of the word that holds the entry's address.
    pub const fn address(self) -> u32 {
        STATE + offset_of!(State, entries) as u32 + 8 * self as u32
    }
}
