//! The table of primitives: the one statement of each one's name, type and effects.
//!
//! Integers have a width and no sign; each operation says how it reads them. Numeric primitives
//! take their width as a type argument, as in `add[int32](x, y)`. Lengths, indices and shift
//! counts are always 64 bits wide. A primitive whose only result is `bool` is a *test*, and a
//! `branch` can use it directly.
//!
//! Breaking the precondition of a primitive marked `GUARDED` is undefined in native code, and the
//! interpreter stops with an error.

use crate::{Effects, Name};

/// The types that a type parameter of a primitive ranges over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TypeClass {
    /// Every type.
    Any,
    /// The types that admit equality.
    Equality,
    /// The integers of every fixed width.
    Integer,
    /// The reals of both widths.
    Float,
    /// Integers and reals.
    Number,
    /// The [objects](crate::Type::Object).
    Object,
    /// The function types that describe a C function. The operands and the results of the
    /// primitive are those of this type. A parameter is a number, or a vector, array or ref of
    /// numbers, passed as the address of its contents. There is at most one result, a number.
    CFunction,
}

/// The type of an operand or a result, in terms of the primitive's type parameters `A` and `B`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OperandType {
    /// The first type argument.
    A,
    /// The second type argument.
    B,
    /// `ref A`.
    RefOfA,
    /// `array A`.
    ArrayOfA,
    /// `vector A`.
    VectorOfA,
    /// `tag A`.
    TagOfA,
    /// `bool`.
    Bool,
    /// `int`, which has 64 bits.
    Int,
    /// `intinf`.
    IntInf,
    /// `string`, which is `vector int8`.
    Text,
    /// `array int8`.
    Bytes,
    /// `exn`.
    Exn,
}

/// One row of the table.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Signature {
    /// What each type argument may be.
    pub classes: &'static [TypeClass],
    /// The operands' types.
    pub operands: &'static [OperandType],
    /// The result's type, if there is a result.
    pub result: Option<OperandType>,
    /// What the primitive may do.
    pub effects: Effects,
}

macro_rules! primitives {
    (@result) => { None };
    (@result $result:ident) => { Some(OperandType::$result) };
    ($(
        $(#[$documentation:meta])*
        $variant:ident $name:literal [$($class:ident),*] ($($operand:ident),*)
            $(-> $result:ident)? $(: $($effect:ident)|+)?;
    )*) => {
        /// An operation built into the IR.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Primitive {
            $($(#[$documentation])* $variant,)*
            /// Calls a C function, whose type is the one type argument. Unless it is pure, it may
            /// call back.
            Foreign {
                /// The function's name in C, or [`Primitive::INDIRECT`].
                symbol: Name,
                /// Whether the result depends on the operands and the rounding mode alone, and
                /// the call does nothing else.
                pure: bool,
            },
        }

        impl Primitive {
            /// Every primitive but [`Primitive::Foreign`].
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name in IR text and in the Basis Library's `_prim`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                    Self::Foreign { .. } => "foreign",
                }
            }

            /// The member of [`Primitive::ALL`] with this name.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }

            /// The primitive's row of the table.
            pub fn signature(self) -> &'static Signature {
                match self {
                    $(Self::$variant => &const {
                        Signature {
                            classes: &[$(TypeClass::$class),*],
                            operands: &[$(OperandType::$operand),*],
                            result: primitives!(@result $($result)?),
                            effects: Effects::empty()$($(.union(Effects::$effect))+)?,
                        }
                    },)*
                    Self::Foreign { pure: true, .. } => &const { foreign(Effects::ROUNDS) },
                    Self::Foreign { pure: false, .. } => {
                        &const { foreign(Effects::READS.union(Effects::WRITES)) }
                    }
                }
            }
        }
    };
}

const fn foreign(effects: Effects) -> Signature {
    Signature { classes: &[TypeClass::CFunction], operands: &[], result: None, effects }
}

impl Primitive {
    /// The symbol of a [`Primitive::Foreign`] whose first operand is the address to call.
    pub const INDIRECT: &str = "*";

    /// `string.eq` compares a literal of at most so many bytes in place, with no call.
    pub const SHORT_LITERAL: usize = 16;

    /// What the primitive may do.
    pub fn effects(self) -> Effects {
        self.signature().effects
    }

    /// Whether the primitive stands for code that is generated from its type argument.
    pub fn is_structural(self) -> bool {
        matches!(self, Self::Equal | Self::StructureEqual | Self::StructureHash)
    }

    /// Whether the primitive makes a tag that is distinct from every other.
    pub fn makes_tag(self) -> bool {
        matches!(self, Self::TagNew | Self::TagDescribed)
    }

    /// Whether the primitive's second operand is the position of a field in its first.
    pub fn names_field(self) -> bool {
        matches!(self, Self::ObjectSelect | Self::ObjectGet | Self::ObjectSet)
    }

    /// Whether a `branch` can use the primitive. Tests have no effects.
    pub fn is_test(self) -> bool {
        self.signature().result == Some(OperandType::Bool)
    }
}

primitives! {
    /// Structural equality, as SML's `=`. It is generated for each type once cloning is over.
    Equal "equal" [Equality] (A, A) -> Bool;
    /// Whether two values are the same word. It is equality on refs, objects, arrays, tags and
    /// datatypes whose constructors have no fields, and compares the bits of numbers. On other types, true
    /// implies that they are equal.
    Same "same" [Any] (A, A) -> Bool;

    /// The sum, wrapping.
    Add "add" [Integer] (A, A) -> A;
    /// The difference, wrapping.
    Subtract "sub" [Integer] (A, A) -> A;
    /// The product, wrapping.
    Multiply "mul" [Integer] (A, A) -> A;
    /// The negation, wrapping.
    Negate "neg" [Integer] (A) -> A;
    /// The signed sum, or `Overflow`.
    AddChecked "add_checked" [Integer] (A, A) -> A: RAISES;
    /// The signed difference, or `Overflow`.
    SubtractChecked "sub_checked" [Integer] (A, A) -> A: RAISES;
    /// The signed product, or `Overflow`.
    MultiplyChecked "mul_checked" [Integer] (A, A) -> A: RAISES;
    /// The signed negation, or `Overflow`.
    NegateChecked "neg_checked" [Integer] (A) -> A: RAISES;
    /// The absolute value, or `Overflow`.
    AbsoluteChecked "abs_checked" [Integer] (A) -> A: RAISES;
    /// The signed quotient rounded down, or `Div` or `Overflow`.
    Divide "div" [Integer] (A, A) -> A: RAISES;
    /// The remainder with the divisor's sign, or `Div`.
    Modulo "mod" [Integer] (A, A) -> A: RAISES;
    /// The signed quotient rounded toward zero, or `Div` or `Overflow`.
    Quotient "quot" [Integer] (A, A) -> A: RAISES;
    /// The remainder with the dividend's sign, or `Div`.
    Remainder "rem" [Integer] (A, A) -> A: RAISES;
    /// The unsigned quotient, or `Div`.
    DivideUnsigned "udiv" [Integer] (A, A) -> A: RAISES;
    /// The unsigned remainder, or `Div`.
    RemainderUnsigned "urem" [Integer] (A, A) -> A: RAISES;
    /// Bitwise and.
    And "and" [Integer] (A, A) -> A;
    /// Bitwise or.
    Or "or" [Integer] (A, A) -> A;
    /// Bitwise exclusive or.
    Xor "xor" [Integer] (A, A) -> A;
    /// Bitwise complement.
    Not "not" [Integer] (A) -> A;
    /// Shifts left by an unsigned count. A count of the width or more gives zero.
    ShiftLeft "shl" [Integer] (A, Int) -> A;
    /// Shifts right by an unsigned count, filling with zeros, however large the count.
    ShiftRight "shr" [Integer] (A, Int) -> A;
    /// Shifts right by an unsigned count, filling with the sign, however large the count.
    ShiftRightSigned "sar" [Integer] (A, Int) -> A;
    /// Changes width, copying the sign into new bits or dropping high ones.
    SignExtend "sext" [Integer, Integer] (A) -> B;
    /// Changes width, clearing new bits or dropping high ones.
    ZeroExtend "zext" [Integer, Integer] (A) -> B;
    /// Changes width and keeps the signed value, or raises `Overflow`.
    ConvertChecked "convert_checked" [Integer, Integer] (A) -> B: RAISES;
    /// Equality of integers.
    IntEqual "eq" [Integer] (A, A) -> Bool;
    /// Signed `<`.
    Less "lt" [Integer] (A, A) -> Bool;
    /// Signed `<=`.
    LessOrEqual "le" [Integer] (A, A) -> Bool;
    /// Unsigned `<`.
    LessUnsigned "ult" [Integer] (A, A) -> Bool;
    /// Unsigned `<=`.
    LessOrEqualUnsigned "ule" [Integer] (A, A) -> Bool;

    /// The IEEE sum.
    RealAdd "real.add" [Float] (A, A) -> A: ROUNDS;
    /// The IEEE difference.
    RealSubtract "real.sub" [Float] (A, A) -> A: ROUNDS;
    /// The IEEE product.
    RealMultiply "real.mul" [Float] (A, A) -> A: ROUNDS;
    /// The IEEE quotient.
    RealDivide "real.div" [Float] (A, A) -> A: ROUNDS;
    /// The IEEE square root.
    RealSquareRoot "real.sqrt" [Float] (A) -> A: ROUNDS;
    /// Flips the sign bit.
    RealNegate "real.neg" [Float] (A) -> A;
    /// Clears the sign bit.
    RealAbsolute "real.abs" [Float] (A) -> A;
    /// Rounds down to a whole number, and keeps the sign.
    RealFloor "real.floor" [Float] (A) -> A;
    /// IEEE `==`: false if either operand is a NaN.
    RealEqual "real.eq" [Float] (A, A) -> Bool;
    /// IEEE `<`: false if either operand is a NaN.
    RealLess "real.lt" [Float] (A, A) -> Bool;
    /// IEEE `<=`: false if either operand is a NaN.
    RealLessOrEqual "real.le" [Float] (A, A) -> Bool;
    /// A signed integer as a real.
    RealFromInt "real.from_int" [Float] (Int) -> A: ROUNDS;
    /// Rounds toward zero. A NaN, or a result that does not fit, gives the least integer.
    RealTruncate "real.truncate" [Float] (A) -> Int;
    /// Changes width.
    RealConvert "real.convert" [Float, Float] (A) -> B: ROUNDS;
    /// The IEEE encoding, zero-extended.
    RealToBits "real.to_bits" [Float] (A) -> Int;
    /// The real that the low bits encode.
    RealFromBits "real.from_bits" [Float] (Int) -> A;
    /// `(x, mode, n)`: the magnitude of a finite `x` in decimal, correctly rounded, ties to even.
    /// Mode 0 gives the shortest digits that read back as `x`, and mode 1 gives `n` digits after
    /// the point, both in the form `1.25e-3` or `1e0`. Mode 2 gives `n` digits after the point in
    /// the form `0.001` or `12`.
    RealDigits "real.digits" [Float] (A, Int, Int) -> Text: GUARDED;
    /// The real nearest to a decimal of the form `12.5e-3`, with no sign in front.
    RealParse "real.parse" [Float] (Text) -> A: GUARDED;
    /// Sets the rounding mode: 0 to nearest, 1 down, 2 up, 3 toward zero.
    SetRoundingMode "real.set_rounding" [] (Int): WRITES;
    /// The rounding mode.
    GetRoundingMode "real.get_rounding" [] () -> Int: READS;

    /// The sum.
    BigAdd "intinf.add" [] (IntInf, IntInf) -> IntInf;
    /// The difference.
    BigSubtract "intinf.sub" [] (IntInf, IntInf) -> IntInf;
    /// The product.
    BigMultiply "intinf.mul" [] (IntInf, IntInf) -> IntInf;
    /// The negation.
    BigNegate "intinf.neg" [] (IntInf) -> IntInf;
    /// The absolute value.
    BigAbsolute "intinf.abs" [] (IntInf) -> IntInf;
    /// The quotient rounded down, or `Div`.
    BigDivide "intinf.div" [] (IntInf, IntInf) -> IntInf: RAISES;
    /// The remainder with the divisor's sign, or `Div`.
    BigModulo "intinf.mod" [] (IntInf, IntInf) -> IntInf: RAISES;
    /// The quotient rounded toward zero, or `Div`.
    BigQuotient "intinf.quot" [] (IntInf, IntInf) -> IntInf: RAISES;
    /// The remainder with the dividend's sign, or `Div`.
    BigRemainder "intinf.rem" [] (IntInf, IntInf) -> IntInf: RAISES;
    /// Bitwise and, in two's complement.
    BigAnd "intinf.and" [] (IntInf, IntInf) -> IntInf;
    /// Bitwise or, in two's complement.
    BigOr "intinf.or" [] (IntInf, IntInf) -> IntInf;
    /// Bitwise exclusive or, in two's complement.
    BigXor "intinf.xor" [] (IntInf, IntInf) -> IntInf;
    /// Multiplies by two to the power of an unsigned count.
    BigShiftLeft "intinf.shl" [] (IntInf, Int) -> IntInf;
    /// Divides by two to the power of an unsigned count, rounding down.
    BigShiftRight "intinf.sar" [] (IntInf, Int) -> IntInf;
    /// The number of bits in the magnitude; zero for zero.
    BigBitLength "intinf.bit_length" [] (IntInf) -> Int;
    /// A signed integer as a big one.
    BigFromInt "intinf.from_int" [] (Int) -> IntInf;
    /// An unsigned integer as a big one.
    BigFromWord "intinf.from_word" [] (Int) -> IntInf;
    /// The same value as a signed integer, or `Overflow`.
    BigToInt "intinf.to_int" [] (IntInf) -> Int: RAISES;
    /// The low 64 bits, in two's complement.
    BigLowBits "intinf.low_bits" [] (IntInf) -> Int;
    /// `(n, radix)`: the digits in upper case, after `~` if negative. The radix is from 2 to 36.
    BigToString "intinf.to_string" [] (IntInf, Int) -> Text: GUARDED;
    /// `(digits, radix)`: the value of one or more digits, in either case and with no sign.
    BigFromString "intinf.from_string" [] (Text, Int) -> IntInf: GUARDED;
    /// `=`.
    BigEqual "intinf.eq" [] (IntInf, IntInf) -> Bool;
    /// `<`.
    BigLess "intinf.lt" [] (IntInf, IntInf) -> Bool;
    /// `<=`.
    BigLessOrEqual "intinf.le" [] (IntInf, IntInf) -> Bool;

    /// A new cell.
    RefNew "ref.new" [Any] (A) -> RefOfA: GENERATES;
    /// The contents of a cell.
    RefGet "ref.get" [Any] (RefOfA) -> A: READS;
    /// Replaces the contents of a cell.
    RefSet "ref.set" [Any] (RefOfA, A): WRITES;
    /// `(cell, old, new)`: gives the contents, and replaces them by `new` if they are `same` as
    /// `old`, in one step that no other worker can divide.
    RefCompareAndSwap "ref.compare_and_swap" [Any] (RefOfA, A, A) -> A: READS | WRITES;

    /// A new object. There is an operand for each of its fields.
    ObjectNew "object.new" [Object] () -> A: GENERATES;
    /// `(object, position)`: a fixed field. Here and in the next two, the position is a constant.
    ObjectSelect "object.select" [Object, Any] (A, Int) -> B;
    /// `(object, position)`: the contents of a mutable field.
    ObjectGet "object.get" [Object, Any] (A, Int) -> B: READS;
    /// `(object, position, value)`: replaces the contents of a mutable field.
    ObjectSet "object.set" [Object, Any] (A, Int, B): WRITES;

    /// `(length, element)`: a new array, or `Size` if the length is negative or over
    /// [`MAXIMUM_LENGTH`].
    ArrayNew "array.new" [Any] (Int, A) -> ArrayOfA: GENERATES | RAISES;
    /// A new array whose elements must be written before they are read, or `Size`.
    ArrayAllocate "array.allocate" [Any] (Int) -> ArrayOfA: GENERATES | RAISES;
    /// The number of elements.
    ArrayLength "array.length" [Any] (ArrayOfA) -> Int;
    /// An element, or `Subscript`.
    ArrayGet "array.get" [Any] (ArrayOfA, Int) -> A: READS | RAISES;
    /// Replaces an element, or raises `Subscript`.
    ArraySet "array.set" [Any] (ArrayOfA, Int, A): WRITES | RAISES;
    /// An element, at an index that is in range.
    ArrayGetUnchecked "array.get_unchecked" [Any] (ArrayOfA, Int) -> A: READS | GUARDED;
    /// Replaces an element, at an index that is in range.
    ArraySetUnchecked "array.set_unchecked" [Any] (ArrayOfA, Int, A): WRITES | GUARDED;
    /// As `ref.compare_and_swap`, at an index that is in range.
    ArrayCompareAndSwap "array.compare_and_swap" [Any] (ArrayOfA, Int, A, A) -> A: READS | WRITES | GUARDED;
    /// `(target, at, source, from, count)`: copies elements between ranges that are in bounds
    /// and may overlap.
    ArrayCopy "array.copy" [Any] (ArrayOfA, Int, ArrayOfA, Int, Int): READS | WRITES | GUARDED;
    /// As `array.copy`, from a vector.
    ArrayCopyVector "array.copy_vector" [Any] (ArrayOfA, Int, VectorOfA, Int, Int): WRITES | GUARDED;
    /// The same elements as a vector, without a copy. The array is never written again.
    ArrayFreeze "array.freeze" [Any] (ArrayOfA) -> VectorOfA: READS | GUARDED;
    /// The number of elements.
    VectorLength "vector.length" [Any] (VectorOfA) -> Int;
    /// An element, or `Subscript`.
    VectorGet "vector.get" [Any] (VectorOfA, Int) -> A: RAISES;
    /// An element, at an index that is in range.
    VectorGetUnchecked "vector.get_unchecked" [Any] (VectorOfA, Int) -> A: GUARDED;

    /// Whether two strings have the same bytes.
    StringEqual "string.eq" [] (Text, Text) -> Bool;
    /// -1, 0 or 1, as the first string sorts before, with or after the second by unsigned bytes.
    StringCompare "string.compare" [] (Text, Text) -> Int;
    /// The little-endian number at a byte offset, all of which is in range.
    StringLoad "string.load" [Number] (Text, Int) -> A: GUARDED;
    /// The little-endian number at a byte offset, all of which is in range.
    BytesLoad "bytes.load" [Number] (Bytes, Int) -> A: READS | GUARDED;
    /// Writes a little-endian number at a byte offset, all of which is in range.
    BytesStore "bytes.store" [Number] (Bytes, Int, A): WRITES | GUARDED;
    /// The number at a C address.
    PointerLoad "pointer.load" [Number] (Int) -> A: READS | GUARDED;
    /// Writes a number at a C address.
    PointerStore "pointer.store" [Number] (Int, A): WRITES | GUARDED;

    /// A new exception constructor with this name, distinct from every other.
    TagNew "tag.new" [Any] (Text) -> TagOfA: GENERATES;
    /// As `tag.new`, with any value for `exn.description` to give.
    TagDescribed "tag.described" [Any] (Text, Exn) -> TagOfA: GENERATES;
    /// What an exception's tag was made with. If `tag.new` made it, the exception itself.
    ExceptionDescription "exn.description" [] (Exn) -> Exn;
    /// The payload of an exception whose tag `tag.described` has made at this type.
    ExceptionPayload "exn.payload" [Any] (Exn) -> A: GUARDED;
    /// An exception, from its tag and its payload.
    ExceptionMake "exn.make" [Any] (TagOfA, A) -> Exn;
    /// The name of an exception's tag.
    ExceptionName "exn.name" [] (Exn) -> Text;
    /// In a handler, before any other effect: the exception that was caught, which from now on also
    /// has the calls that it has left. Only `exn.backtrace` can tell the two apart.
    ExceptionTrace "exn.trace" [] (Exn) -> Exn: READS | GENERATES;
    /// In a handler, before any other effect: sends the exception that was caught on its way. Unlike
    /// `raise`, this is no new start for `exn.trace`.
    ExceptionReraise "exn.reraise" [] (Exn): RAISES;
    /// Makes this the start for `exn.trace`. It stands for a `raise` that a pass has removed.
    ExceptionMark "exn.mark" [] (): WRITES;
    /// `(exception, form)`: where a traced exception has come from. Form 0 is lines for people, and
    /// form 1 has each `FILE:LINE:COLUMN` followed by a NUL. Passes may change the answer.
    ExceptionBacktrace "exn.backtrace" [] (Exn, Int) -> Text: READS;

    /// `(path, flags, mode)`: Linux's `open`, on a path with no NUL at its end. Like the three
    /// that follow, it gives the negated `errno` if it fails.
    SystemOpen "sys.open" [] (Text, Int, Int) -> Int: READS | WRITES;
    /// Linux's `close`.
    SystemClose "sys.close" [] (Int) -> Int: READS | WRITES;
    /// `(descriptor, bytes, from, count)`: Linux's `read`, into a range that is in bounds.
    SystemRead "sys.read" [] (Int, Bytes, Int, Int) -> Int: READS | WRITES | GUARDED;
    /// `(descriptor, bytes, from, count)`: Linux's `write`, from a range that is in bounds.
    SystemWrite "sys.write" [] (Int, Bytes, Int, Int) -> Int: READS | WRITES | GUARDED;
    /// As `sys.write`, from a string.
    SystemWriteString "sys.write_string" [] (Int, Text, Int, Int) -> Int: READS | WRITES | GUARDED;
    /// `(descriptor, capacity)`: a new output buffer of `8 + capacity` bytes. Its first eight,
    /// zero at first, count the pending bytes that follow them. However the program ends, those
    /// are written to the descriptor, so that running out of memory loses no output. Descriptor -1
    /// makes it a *notice* of lost output: what is pending goes to standard error, and the status is 1.
    SystemBufferOpen "sys.buffer_open" [] (Int, Int) -> Bytes: GENERATES | WRITES;
    /// Makes an output buffer an ordinary array, without writing what is pending.
    SystemBufferClose "sys.buffer_close" [] (Bytes): WRITES;
    /// Writes out the output buffers and ends the program with this status, or with a message and
    /// status 1 if one cannot be written.
    SystemExit "sys.exit" [] (Int): READS | WRITES | DIVERGES;
    /// The program's name and its arguments, each followed by a NUL.
    SystemArguments "sys.arguments" [] () -> Text;
    /// The environment, as `NAME=value` entries, each followed by a NUL.
    SystemEnvironment "sys.environment" [] () -> Text: READS;
    /// What an `errno` means, in the words of `strerror`.
    SystemErrorMessage "sys.error_message" [] (Int) -> Text;
    /// A measure of the run so far. In nanoseconds: 0 the time since 1970, 1 a monotonic clock,
    /// 2 user time, 3 system time, 4 the collector's time. In bytes: 5 all that was allocated,
    /// 6 what the last full collection kept, 7 the most that one kept. Then the number of 8 minor
    /// and 9 full collections. Of the minor ones: 10 their nanoseconds, and the bytes that they
    /// 11 looked at and 12 kept; 13 and 14 are those bytes for the full ones. 15 is the heap's size.
    SystemMeasure "sys.measure" [] (Int) -> Int: READS | WRITES;
    /// Runs a full collection.
    SystemCollect "sys.collect" [] (): WRITES;
    /// `(report, on)`: turns on or off 0 the collector's messages, or 1 its summary.
    SystemConfigure "sys.configure" [] (Int, Int): WRITES;
    /// The bytes of all the objects that a value reaches, each counted once. The interpreter lays
    /// nothing out, and gives zero.
    SystemSize "sys.size" [Any] (A) -> Int: READS | WRITES;
    /// Makes equal immutable objects that a value reaches into one. Only `same` and `sys.size` can
    /// tell, and the interpreter does nothing.
    SystemShare "sys.share" [Any] (A): READS | WRITES;

    /// The rest of the computation, handlers included. It is an opaque object, which has the type
    /// `exn` so that it needs none of its own. Each `control.resume` makes this primitive return
    /// the same object again, so a binding that follows it may run many times.
    ControlCapture "control.capture" [] () -> Exn: READS | WRITES;
    /// As `control.capture`, for a thread: the code after its first return goes elsewhere for
    /// good, and it is resumed at most once.
    ControlSuspend "control.suspend" [] () -> Exn: READS | WRITES;
    /// Replaces the rest of the computation by one that was captured or suspended.
    ControlResume "control.resume" [] (Exn): READS | WRITES | GUARDED | DIVERGES;
    /// Forgets the callers of the running function, which must then neither return nor raise.
    ControlAbandon "control.abandon" [] (): READS | WRITES | GUARDED;
    /// Names the function that takes interrupts, a `fn(int) -> unit` that does not raise. When any
    /// are pending, the next call, loop or `sys.collect` passes it `control.take_pending`.
    ControlOnInterrupt "control.on_interrupt" [Any] (A): WRITES | GUARDED;
    /// Makes the signal with this number, `n`, set bit `n - 1` of the pending interrupts. No process
    /// can catch signals 9 and 19, so their bits say instead that the collector has emptied a weak
    /// pointer, and that it has run.
    ControlCatch "control.catch" [] (Int): WRITES;
    /// The pending interrupts.
    ControlPending "control.pending" [] () -> Int: READS | WRITES;
    /// The pending interrupts, which are then cleared.
    ControlTakePending "control.take_pending" [] () -> Int: READS | WRITES;

    /// Zero, unless this worker's next fork is worth offering. In the interpreters it never is.
    ForkWanted "fork.wanted" [] () -> Int: READS | WRITES;
    /// Zero, unless another worker may be running a task.
    ForkShared "fork.shared" [] () -> Int: READS | WRITES;
    /// `(job, serve)`: opens a fork that another worker may steal, or gives zero and does nothing.
    /// Each other worker runs `serve`, a `fn(int) -> unit` that neither returns nor raises. A program
    /// with this primitive *forks*: it may not use `control.*`, `c.export`, `c.expose` or `c.adopt`.
    ForkOffer "fork.offer" [Any] (Exn, A) -> Int: READS | WRITES | GUARDED;
    /// Closes this worker's newest open fork, or gives zero if that has been stolen.
    ForkWithdraw "fork.withdraw" [] () -> Int: READS | WRITES | GUARDED;
    /// Waits until it has stolen a fork, and gives a ticket for that. If the operand is not zero, it
    /// gives zero instead once the thief of the newest open fork has finished, and closes that fork.
    ForkAwait "fork.await" [] (Int) -> Int: READS | WRITES | GUARDED;
    /// The job that a ticket stands for. It is given only once.
    ForkTake "fork.take" [] (Int) -> Exn: READS | WRITES | GUARDED;
    /// Tells the owner of a ticket's fork that the job is finished.
    ForkFinish "fork.finish" [] (Int): READS | WRITES | GUARDED;
    /// Adds to the count of the locks that this worker holds. While it has any it offers no fork, and
    /// a worker that ends the program waits for it.
    ForkHold "fork.hold" [] (Int): READS | WRITES | GUARDED;
    /// 0 the number of workers, or 1 this one's own. Then totals so far: 2 forks offered, 3 forks
    /// stolen, 4 the nanoseconds that workers had no task, and 5 those that they had one. Last, 6 the
    /// most forks that one worker has had open.
    ForkMeasure "fork.measure" [] (Int) -> Int: READS | WRITES;

    /// A weak pointer, as an opaque object. It is empty from the start if the value is a number.
    WeakNew "weak.new" [Any] (A) -> Exn: GENERATES;
    /// What a weak pointer to this type holds. It is meaningful if `weak.holds` is then true.
    WeakGet "weak.get" [Any] (Exn) -> A: READS | WRITES | GUARDED;
    /// Zero if a weak pointer is empty, and some other number if not.
    WeakHolds "weak.holds" [] (Exn) -> Int: READS | WRITES | GUARDED;
    /// Keeps a value alive until here.
    WeakTouch "weak.touch" [Any] (A): WRITES;

    /// The address of a C symbol. Here and in the next two, the name is a constant.
    ForeignAddress "c.address" [] (Text) -> Int: GUARDED;
    /// Makes the program define a C variable of one word, zero at first.
    ForeignDefine "c.define" [] (Text): WRITES | GUARDED;
    /// Makes the program define a C function, and from now on answer it with a `fn(int) -> int`.
    /// That gets the address of fifteen words: the six integer and eight real argument registers,
    /// and the address of the arguments on the stack. It puts a result into the first, and returns
    /// the address that it got.
    ForeignExport "c.export" [Any] (Text, A): WRITES | GUARDED;
    /// The address of a ref or a sequence, which holds until something is allocated.
    ForeignExpose "c.expose" [Any] (A) -> Int: READS | WRITES | GUARDED;
    /// The ref or the sequence at such an address.
    ForeignAdopt "c.adopt" [Any] (Int) -> A: READS | WRITES | GUARDED;

    /// As `equal`, at any type: it is `same` on reals and functions. Exceptions are equal if their
    /// tags and payloads are, but it may be `same` on those whose tags the top level does not make.
    StructureEqual "structure.equal" [Any] (A, A) -> Bool;
    /// `(hash, value)`: for each word of the value in turn, the hash becomes `(hash xor word) *`
    /// [`HASH_MULTIPLIER`]. A number is its bits, a big integer its residue by [`HASH_MODULUS`], a
    /// constructor its index and then its fields, a vector its length and then its elements, and an
    /// array its length. Refs, tags, functions and exceptions have no words.
    StructureHash "structure.hash" [Any] (Int, A) -> Int;

    /// The value that an earlier phrase has left in the slot with this number. Only an
    /// [open](crate::Program::is_open) program has this primitive, or the next three.
    TopImport "top.import" [Any] (Int) -> A: READS | GUARDED;
    /// Leaves a value in a slot, for later phrases.
    TopExport "top.export" [Any] (Int, A): WRITES | GUARDED;
    /// `(kind, text)`: sends a message to the top level, which may end the phrase.
    TopTell "top.tell" [] (Int, Text): READS | WRITES | GUARDED;
    /// Whether the element at an index in range holds a value of its type. One that `array.allocate`
    /// has left unwritten may not, and the top level shows arrays that the program would never read.
    TopHasElement "top.has_element" [Any] (ArrayOfA, Int) -> Bool: READS | GUARDED;
}

/// The 64-bit prime of the Fowler-Noll-Vo hash.
pub const HASH_MULTIPLIER: i64 = 0x100_0000_01b3;

/// A prime, so that a residue depends on every bit, and less than 2^61, so that it needs no box.
pub const HASH_MODULUS: i64 = (1 << 61) - 31;

/// The most elements that an array or a vector can have, so that a length fits a 32-bit `int`.
pub const MAXIMUM_LENGTH: u64 = i32::MAX as u64;
