//! The primitives that touch mutable state or the outside world.

use std::cell::RefCell;
use std::rc::Rc;

use hashbrown::HashMap;

use super::foreign::{self, ERRNO_ADDRESS};
use super::{Ending, Errno, Host};
use crate::evaluate::real::Rounding;
use crate::evaluate::value::{Elements, Fields, Sequence, Species, Value, in_bounds};
use crate::evaluate::{Trap, compute, load};
use crate::{BuiltinException, IntWidth, MAXIMUM_LENGTH, Primitive, Span, TypeId};

/// How many bytes at the start of an output buffer count its pending ones.
const BUFFER_HEADER: usize = 8;

/// The descriptor of a buffer whose pending bytes tell of lost output.
const NOTICE: i64 = -1;

/// The number of the interrupt that says that a weak pointer has been emptied. No signal reaches an
/// interpreted program, so it is the only one.
const EMPTIED: i64 = 9;

#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    pub(super) fuel: u64,
    pub(super) has_weak_pointers: bool,
    pub(super) has_backtraces: bool,
}

/// Why a primitive gives no value.
#[derive(Clone, Copy, Debug)]
pub(super) enum Halt {
    Trap(Trap),
    Exit(u8),
}

impl From<Trap> for Halt {
    fn from(trap: Trap) -> Self {
        Self::Trap(trap)
    }
}

impl Halt {
    pub(super) fn exception(self) -> Option<BuiltinException> {
        if let Self::Trap(Trap::Raises(exception)) = self { Some(exception) } else { None }
    }

    /// How the run ends, if nothing may be raised at `site`.
    pub(super) fn ending(self, primitive: Primitive, site: Span) -> Ending {
        let name = primitive.name();
        let message = match (self, primitive) {
            (Self::Exit(status), _) => return Ending::Exited(status),
            (Self::Trap(Trap::Raises(exception)), _) => {
                format!("`{name}` is undefined: nothing has checked for `{}`", exception.name())
            }
            (Self::Trap(Trap::Undefined(reason)), _) => format!("`{name}` is undefined: {reason}"),
            (Self::Trap(Trap::OutOfMemory), _) => {
                format!("`{name}` needs more memory than the interpreter allows")
            }
            (Self::Trap(Trap::Unsupported), Primitive::Foreign { symbol, .. }) => {
                format!("the interpreter cannot call the C function `{symbol}`")
            }
            (Self::Trap(Trap::Unsupported), _) => format!("the interpreter cannot run `{name}`"),
        };
        Ending::stuck(site, message)
    }
}

pub(super) struct State<'a> {
    host: &'a mut dyn Host,
    pub(super) limits: Limits,
    /// How much fuel has been spent.
    pub(super) calls: u64,
    catches_emptying: bool,
    /// A bit for each interrupt that has come and has not been taken.
    pub(super) pending_interrupts: i64,
    rounding: Rounding,
    /// C's variable of that name.
    errno: Errno,
    /// The open output buffers, each with its descriptor.
    buffers: Vec<(i64, Rc<Sequence>)>,
    /// What each descriptor was last opened on.
    names: HashMap<i64, String>,
}

impl<'a> State<'a> {
    pub(super) fn new(host: &'a mut dyn Host, limits: Limits) -> Self {
        Self {
            host,
            limits,
            calls: 0,
            catches_emptying: false,
            pending_interrupts: 0,
            rounding: Rounding::Nearest,
            errno: Errno(0),
            buffers: Vec::new(),
            names: HashMap::from([(1, "standard output".into())]),
        }
    }

    #[inline]
    pub(super) fn spend_fuel(&mut self) -> bool {
        let has_fuel = self.calls < self.limits.fuel;
        self.calls += u64::from(has_fuel);
        has_fuel
    }

    pub(super) fn collected(&mut self, bytes: u64, has_emptied: bool) {
        self.host.collected(bytes);
        if has_emptied && self.catches_emptying {
            self.pending_interrupts |= 1 << (EMPTIED - 1);
        }
    }

    /// A primitive with no result gives the empty record.
    #[inline(always)]
    pub(super) fn apply(
        &mut self,
        primitive: Primitive,
        target: TypeId,
        operands: &[&Value],
    ) -> Result<Value, Halt> {
        use Primitive as P;
        match primitive {
            P::RefNew => Ok(Value::Ref(Rc::new(RefCell::new(operands[0].clone())))),
            P::RefGet => Ok(operands[0].cell().borrow().clone()),
            P::RefSet => {
                operands[0].cell().replace(operands[1].clone());
                Ok(Value::Unit)
            }
            // An object is a ref of the record of its fields.
            P::ObjectNew => {
                let fields = operands.iter().copied().cloned().collect();
                Ok(Value::Ref(Rc::new(RefCell::new(Value::block(Species::Record, fields)))))
            }
            P::ObjectSelect | P::ObjectGet => {
                Ok(operands[0].cell().borrow().fields()[operands[1].as_int() as usize].clone())
            }
            P::ObjectSet => {
                let mut fields = Fields::from(operands[0].cell().borrow().fields());
                fields[operands[1].as_int() as usize] = operands[2].clone();
                operands[0].cell().replace(Value::block(Species::Record, fields));
                Ok(Value::Unit)
            }
            P::RefCompareAndSwap => {
                let contents = operands[0].cell().borrow().clone();
                if contents.is_same(operands[1]) {
                    operands[0].cell().replace(operands[2].clone());
                }
                Ok(contents)
            }
            P::WeakTouch => Ok(Value::Unit),
            P::TagDescribed => {
                let name = Value::Tag(Rc::new(operands[0].bytes().to_vec()));
                Ok(Value::block(Species::Record, [name, operands[1].clone()].into()))
            }
            P::ExceptionDescription => Ok(match &operands[0].fields()[0] {
                Value::Block(tag) => tag.fields[1].clone(),
                _ => operands[0].clone(),
            }),
            P::ExceptionPayload => Ok(operands[0].fields()[1].clone()),
            P::TagNew => Ok(Value::Tag(Rc::new(operands[0].bytes().to_vec()))),
            P::ArrayNew
            | P::ArrayAllocate
            | P::ArrayGet
            | P::ArraySet
            | P::ArrayGetUnchecked
            | P::ArraySetUnchecked
            | P::ArrayCompareAndSwap
            | P::ArrayCopy
            | P::ArrayCopyVector
            | P::ArrayFreeze
            | P::BytesLoad
            | P::BytesStore => Ok(array(primitive, target, operands)?),
            P::SetRoundingMode
            | P::GetRoundingMode
            | P::SystemOpen
            | P::SystemClose
            | P::SystemRead
            | P::SystemWrite
            | P::SystemWriteString
            | P::SystemBufferOpen
            | P::SystemBufferClose
            | P::SystemExit
            | P::SystemArguments
            | P::SystemEnvironment
            | P::SystemErrorMessage
            | P::SystemMeasure
            | P::SystemConfigure
            | P::SystemSize
            | P::SystemShare
            | P::ControlCatch
            | P::ControlPending
            | P::ControlTakePending
            | P::ForkWanted
            | P::ForkShared
            | P::ForkMeasure
            | P::PointerLoad
            | P::PointerStore
            | P::Foreign { .. } => self.system(primitive, target, operands),
            _ => Ok(compute(primitive, target, self.rounding, operands)?),
        }
    }

    /// The values that the runtime holds for the program.
    pub(super) fn roots(&self) -> impl Iterator<Item = Value> {
        self.buffers.iter().map(|(_, buffer)| Value::Array(Rc::clone(buffer)))
    }

    /// Does what the runtime does however a program ends. Lost output makes the ending a failure.
    pub(super) fn finish(&mut self, mut ending: Ending) -> Ending {
        for (descriptor, buffer) in std::mem::take(&mut self.buffers) {
            let pending = &buffer.bytes()[BUFFER_HEADER..][..pending_count(&buffer)];
            match (descriptor, pending) {
                (_, []) => continue,
                (NOTICE, _) => _ = self.write_all(2, pending),
                _ => {
                    let Err(error) = self.write_all(descriptor, pending) else { continue };
                    let name = self.names.remove(&descriptor);
                    let name = name.unwrap_or_else(|| format!("file descriptor {descriptor}"));
                    self.report(format!("cannot write to {name} at exit: {error}\n"));
                }
            }
            if let Ending::Returned(_) | Ending::Exited(_) = ending {
                ending = Ending::Exited(1);
            }
        }
        if let Ending::Raised(name) = &ending {
            self.report(format!("unhandled exception: {name}\n"));
        }
        ending
    }

    /// Frees the empty buffers that the program has dropped, each time that the list is full.
    fn forget_dropped_buffers(&mut self) {
        if self.buffers.len() == self.buffers.capacity() {
            self.buffers.retain(|(_, it)| Rc::strong_count(it) > 1 || pending_count(it) > 0);
            self.buffers.reserve(self.buffers.len());
        }
    }

    /// If standard error fails, there is nobody to tell.
    fn report(&mut self, message: String) {
        _ = self.write_all(2, message.as_bytes());
    }

    fn write_all(&mut self, descriptor: i64, mut bytes: &[u8]) -> Result<(), Errno> {
        while !bytes.is_empty() {
            match self.host.write(descriptor, bytes)? {
                0 => return Err(Errno(rustix::io::Errno::IO.raw_os_error())),
                written => bytes = &bytes[written..],
            }
        }
        Ok(())
    }

    fn system(
        &mut self,
        primitive: Primitive,
        target: TypeId,
        operands: &[&Value],
    ) -> Result<Value, Halt> {
        use Primitive as P;
        let status = |result: Result<i64, Errno>| {
            Value::int(result.unwrap_or_else(|errno| -i64::from(errno.0)))
        };
        let strings = |strings: Vec<Vec<u8>>| {
            let terminated = strings.into_iter().flat_map(|string| string.into_iter().chain([0]));
            Value::string(terminated.collect::<Vec<_>>())
        };
        Ok(match (primitive, operands) {
            (P::SetRoundingMode, [mode]) => {
                self.rounding = Rounding::ALL[mode.as_int() as usize % Rounding::ALL.len()];
                Value::Unit
            }
            (P::GetRoundingMode, []) => Value::int(self.rounding as i64),
            (P::SystemOpen, [path, flags, mode]) => {
                let path = path.bytes();
                let opened = self.host.open(&path, flags.as_int() as u32, mode.as_int() as u32);
                let name = |descriptor| (descriptor, String::from_utf8_lossy(&path).into_owned());
                self.names.extend(opened.map(name));
                status(opened)
            }
            (P::SystemClose, [descriptor]) => {
                status(self.host.close(descriptor.as_int()).map(|()| 0))
            }
            (P::SystemRead, [descriptor, array, from, count]) => {
                let mut bytes = array.sequence().bytes_mut()?;
                let range = in_bounds(from.as_int(), count.as_int(), bytes.len())?;
                status(
                    self.host.read(descriptor.as_int(), &mut bytes[range]).map(|read| read as i64),
                )
            }
            (P::SystemWrite | P::SystemWriteString, [descriptor, source, from, count]) => {
                let bytes = source.bytes();
                let range = in_bounds(from.as_int(), count.as_int(), bytes.len())?;
                status(
                    self.host.write(descriptor.as_int(), &bytes[range]).map(|count| count as i64),
                )
            }
            (P::SystemBufferOpen, [descriptor, capacity]) => {
                let capacity = length(capacity).map_err(|_| Trap::OutOfMemory)?;
                let buffer = Sequence::new(Elements::Bytes(vec![0; BUFFER_HEADER + capacity]));
                self.forget_dropped_buffers();
                self.buffers.push((descriptor.as_int(), Rc::clone(&buffer)));
                Value::Array(buffer)
            }
            (P::SystemBufferClose, [buffer]) => {
                self.buffers.retain(|(_, open)| !Rc::ptr_eq(open, buffer.sequence()));
                Value::Unit
            }
            (P::SystemExit, [status]) => return Err(Halt::Exit(status.as_int() as u8)),
            (P::SystemArguments, []) => strings(self.host.arguments()),
            (P::SystemEnvironment, []) => strings(self.host.environment()),
            (P::SystemErrorMessage, [errno]) => {
                Value::string(Errno(errno.as_int() as i32).to_string())
            }
            (P::SystemMeasure, [which]) => Value::int(self.host.measure(which.as_int())),
            (P::SystemConfigure | P::SystemShare, _) => Value::Unit,
            (P::ControlCatch, [Value::Int(_, EMPTIED)]) => {
                self.catches_emptying = true;
                Value::Unit
            }
            (P::ControlPending, []) => Value::int(self.pending_interrupts),
            (P::ControlTakePending, []) => Value::int(std::mem::take(&mut self.pending_interrupts)),
            (P::PointerLoad, [Value::Int(_, ERRNO_ADDRESS)]) if target == TypeId::INT32 => {
                Value::Int(IntWidth::W32, self.errno.0.into())
            }
            (P::PointerStore, [Value::Int(_, ERRNO_ADDRESS), Value::Int(IntWidth::W32, errno)]) => {
                self.errno = Errno(*errno as i32);
                Value::Unit
            }
            (P::SystemSize | P::ForkWanted | P::ForkShared, _) => Value::int(0),
            // There is one worker, and all else is zero.
            (P::ForkMeasure, [which]) => Value::int((which.as_int() == 0).into()),
            (P::Foreign { symbol, .. }, [Value::Int(_, status)]) if symbol.as_str() == "_exit" => {
                self.buffers.clear();
                return Err(Halt::Exit(*status as u8));
            }
            (P::Foreign { symbol, .. }, _) => {
                let is_as_declared = |result: &Value| {
                    target == TypeId::UNIT || result.literal().is_some_and(|it| it.ty() == target)
                };
                foreign::call(symbol.as_str(), operands, self.rounding, self.host, &mut self.errno)
                    .filter(is_as_declared)
                    .ok_or(Trap::Unsupported)?
            }
            _ => return Err(Trap::Unsupported.into()),
        })
    }
}

fn pending_count(buffer: &Sequence) -> usize {
    let bytes = buffer.bytes();
    let count = load(TypeId::INT, &bytes, 0).map_or(0, |count| count.as_int() as usize);
    count.min(bytes.len() - BUFFER_HEADER)
}

fn array(primitive: Primitive, target: TypeId, operands: &[&Value]) -> Result<Value, Trap> {
    use Primitive as P;
    let index = |array: &Value, index: &Value| match primitive {
        P::ArrayGet | P::ArraySet => array.sequence().checked_index(index),
        _ => Ok(in_bounds(index.as_int(), 1, array.sequence().length())?.start),
    };
    match (primitive, operands) {
        (P::ArrayNew | P::ArrayAllocate, [count, element @ ..]) => {
            let array = Sequence::new(Elements::Unwritten(length(count)?));
            element.iter().try_for_each(|element| array.fill(0..array.length(), element))?;
            return Ok(Value::Array(array));
        }
        (P::ArrayGet | P::ArrayGetUnchecked, [array, at]) => {
            return array.sequence().get(index(array, at)?);
        }
        (P::ArrayFreeze, [array]) => {
            array.sequence().freeze();
            return Ok(Value::Vector(Rc::clone(array.sequence())));
        }
        (P::BytesLoad, [array, offset]) => return load(target, &array.bytes(), offset.as_int()),
        (P::ArraySet | P::ArraySetUnchecked, [array, at, element]) => {
            let at = index(array, at)?;
            array.sequence().fill(at..at + 1, element)?;
        }
        (P::ArrayCompareAndSwap, [array, at, old, new]) => {
            let at = index(array, at)?;
            let element = array.sequence().get(at)?;
            if element.is_same(old) {
                array.sequence().fill(at..at + 1, new)?;
            }
            return Ok(element);
        }
        (P::ArrayCopy | P::ArrayCopyVector, [array, at, source, from, count]) => {
            let (array, source) = (array.sequence(), source.sequence());
            let at = in_bounds(at.as_int(), count.as_int(), array.length())?.start;
            array.copy(at, source, in_bounds(from.as_int(), count.as_int(), source.length())?)?;
        }
        (P::BytesStore, [array, offset, number]) => {
            let ((bits, size), mut bytes) = (number.encoding(), array.sequence().bytes_mut()?);
            let range = in_bounds(offset.as_int(), size as i64, bytes.len())?;
            bytes[range].copy_from_slice(&bits.to_le_bytes()[..size]);
        }
        _ => return Err(Trap::Unsupported),
    }
    Ok(Value::Unit)
}

fn length(value: &Value) -> Result<usize, Trap> {
    match value.as_int() as u64 {
        length @ ..=MAXIMUM_LENGTH => Ok(length as usize),
        _ => Err(Trap::Raises(BuiltinException::Size)),
    }
}
