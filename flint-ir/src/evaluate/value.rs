//! Run-time values. Types are erased, and each value says enough about itself to be compared and
//! shown. Storage is counted by reference, so a cycle is never freed.
//!
//! The program has been checked, so an accessor that meets the wrong kind of value panics.

use std::cell::{Cell, Ref, RefCell, RefMut};
use std::ops::Range;
use std::rc::Rc;
use std::sync::LazyLock;

use dashu_int::IBig;
use smallvec::SmallVec;

use super::{Computed, Trap};
use crate::{BuiltinException, IntWidth, Literal, Name, RealWidth, TypeId};

/// The most bytes in one object. A request for more is reported, where an attempt would abort.
pub(crate) const LARGEST_OBJECT: usize = 1 << 32;

static BOOLEANS: LazyLock<[Name; 2]> = LazyLock::new(|| ["false".into(), "true".into()]);

#[derive(Clone, Default)]
pub(crate) enum Value {
    /// What a slot or an array element holds before it is written.
    #[default]
    Unwritten,
    Unit,
    /// Sign-extended.
    Int(IntWidth, i64),
    /// The encoding, zero-extended.
    Real(RealWidth, u64),
    Big(Rc<IBig>),
    /// A constructor with no fields.
    Enumerated(u32, Name),
    /// A record, an exception or a constructor with fields.
    Block(Rc<Block>),
    /// A function's number, and the variables that its group captures.
    Closure(u32, Rc<Block>),
    Ref(Rc<RefCell<Value>>),
    /// A weak pointer, which holds `Unwritten` once it is empty.
    Weak(Rc<RefCell<Value>>),
    Array(Rc<Sequence>),
    Vector(Rc<Sequence>),
    BuiltinTag(BuiltinException),
    /// A tag is its allocation, which holds its name. A described one is a record of two fields, the
    /// first of which is such a tag.
    Tag(Rc<Vec<u8>>),
}

pub(crate) type Fields = SmallVec<[Value; 2]>;

pub(crate) struct Block {
    pub(crate) species: Species,
    pub(crate) fields: Fields,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Species {
    Record,
    /// The fields are the tag and the payload, and then any that `exn.trace` has added.
    Exception,
    Constructor(u32, Name),
    /// The results of an abstraction, or the contents of a package. Like a function, it is not looked
    /// into by equality or hashing.
    Sealed,
    /// A frame of a continuation, which goes on at this instruction. The fields are its caller's
    /// frame and what it still needs.
    Frame(u32),
}

impl Block {
    pub(crate) fn record(fields: Fields) -> Rc<Self> {
        Rc::new(Self { species: Species::Record, fields })
    }
}

/// Building values.
impl Value {
    pub(crate) fn int(value: i64) -> Self {
        Self::Int(IntWidth::W64, value)
    }

    pub(crate) fn real(width: RealWidth, value: f64) -> Self {
        match width {
            RealWidth::W32 => Self::Real(width, (value as f32).to_bits().into()),
            RealWidth::W64 => Self::Real(width, value.to_bits()),
        }
    }

    /// The number of type `ty` that the low bits encode.
    pub(crate) fn number(ty: TypeId, bits: u64) -> Self {
        let width = match ty {
            TypeId::REAL32 => return Self::Real(RealWidth::W32, (bits as u32).into()),
            TypeId::REAL => return Self::Real(RealWidth::W64, bits),
            TypeId::INT8 => IntWidth::W8,
            TypeId::INT16 => IntWidth::W16,
            TypeId::INT32 => IntWidth::W32,
            _ => IntWidth::W64,
        };
        Self::Int(width, width.signed(bits as i64))
    }

    pub(crate) fn string(bytes: impl Into<Vec<u8>>) -> Self {
        Self::Vector(Sequence::new(Elements::Bytes(bytes.into())))
    }

    pub(crate) fn block(species: Species, fields: Fields) -> Self {
        match species {
            Species::Record if fields.is_empty() => Self::Unit,
            Species::Constructor(index, name) if fields.is_empty() => Self::Enumerated(index, name),
            _ => Self::Block(Rc::new(Block { species, fields })),
        }
    }

    pub(crate) fn exception(tag: Self, payload: Self) -> Self {
        Self::block(Species::Exception, [tag, payload].into())
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Enumerated(value.into(), BOOLEANS[usize::from(value)])
    }
}

impl From<IBig> for Value {
    fn from(value: IBig) -> Self {
        Self::Big(Rc::new(value))
    }
}

impl From<&Literal> for Value {
    fn from(literal: &Literal) -> Self {
        match *literal {
            Literal::Unit => Self::Unit,
            Literal::Bool(value) => value.into(),
            Literal::Int(width, value) => Self::Int(width, width.signed(value)),
            Literal::Real(width, bits) => Self::Real(width, bits),
            Literal::IntInf(ref value) => value.clone().into(),
            Literal::String(ref bytes) => Self::string(&bytes[..]),
            Literal::Tag(exception) => Self::BuiltinTag(exception),
        }
    }
}

/// Inspecting values.
impl Value {
    pub(crate) fn literal(&self) -> Option<Literal> {
        Some(match *self {
            Self::Unit => Literal::Unit,
            Self::Int(width, value) => Literal::Int(width, value),
            Self::Real(width, bits) => Literal::Real(width, bits),
            Self::Big(ref value) => Literal::IntInf(IBig::clone(value)),
            Self::Enumerated(index, name) if BOOLEANS.get(index as usize) == Some(&name) => {
                Literal::Bool(index == 1)
            }
            Self::Vector(ref vector) => match &*vector.elements.borrow() {
                Elements::Bytes(bytes) => Literal::String(bytes[..].into()),
                _ => return None,
            },
            Self::BuiltinTag(exception) => Literal::Tag(exception),
            _ => return None,
        })
    }

    pub(crate) fn as_int(&self) -> i64 {
        let Self::Int(_, value) = self else { ill_typed("an integer") };
        *value
    }

    pub(crate) fn as_real(&self) -> f64 {
        match *self {
            Self::Real(RealWidth::W32, bits) => f32::from_bits(bits as u32).into(),
            Self::Real(RealWidth::W64, bits) => f64::from_bits(bits),
            _ => ill_typed("a real"),
        }
    }

    /// A number's bits, and how many bytes they fill.
    pub(crate) fn encoding(&self) -> (u64, usize) {
        match *self {
            Self::Int(width, value) => (value as u64, width as usize / 8),
            Self::Real(width, bits) => (bits, width as usize / 8),
            _ => ill_typed("a number"),
        }
    }

    pub(crate) fn constructor(&self) -> u32 {
        match self {
            Self::Enumerated(index, _) => *index,
            Self::Block(block) if let Species::Constructor(index, _) = block.species => index,
            _ => ill_typed("a constructor"),
        }
    }

    pub(crate) fn fields(&self) -> &[Self] {
        if let Self::Block(block) = self { &block.fields } else { &[] }
    }

    pub(crate) fn cell(&self) -> &RefCell<Self> {
        let Self::Ref(cell) = self else { ill_typed("a ref") };
        cell
    }

    pub(crate) fn sequence(&self) -> &Rc<Sequence> {
        let (Self::Array(sequence) | Self::Vector(sequence)) = self else {
            ill_typed("a sequence")
        };
        sequence
    }

    /// The contents of a string or a byte array.
    pub(crate) fn bytes(&self) -> Ref<'_, [u8]> {
        self.sequence().bytes()
    }

    pub(crate) fn exception_name(&self) -> &[u8] {
        match self.fields() {
            [Self::BuiltinTag(exception), ..] => exception.name().as_bytes(),
            [Self::Tag(name), ..] => name,
            [described @ Self::Block(_), ..] => described.exception_name(),
            _ => ill_typed("an exception"),
        }
    }

    /// The value itself, or the exception that `exn.trace` has made it from.
    pub(crate) fn original(&self) -> &Self {
        match self {
            Self::Block(block) if matches!(block.species, Species::Exception) => {
                block.fields.get(3).unwrap_or(self)
            }
            _ => self,
        }
    }

    /// The primitive `same`.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Unit, Self::Unit) => true,
            (Self::Int(_, one), Self::Int(_, other)) => one == other,
            (Self::Real(_, one), Self::Real(_, other)) => one == other,
            (Self::Big(one), Self::Big(other)) => one == other,
            (Self::Enumerated(one, _), Self::Enumerated(other, _)) => one == other,
            (Self::Block(_), Self::Block(_)) => match (self.original(), other.original()) {
                (Self::Block(one), Self::Block(other)) => Rc::ptr_eq(one, other),
                _ => false,
            },
            (Self::Closure(code, one), Self::Closure(other_code, other)) => {
                code == other_code && Rc::ptr_eq(one, other)
            }
            (Self::Ref(one), Self::Ref(other)) | (Self::Weak(one), Self::Weak(other)) => {
                Rc::ptr_eq(one, other)
            }
            (Self::Array(one), Self::Array(other)) | (Self::Vector(one), Self::Vector(other)) => {
                Rc::ptr_eq(one, other)
            }
            (Self::BuiltinTag(one), Self::BuiltinTag(other)) => one == other,
            (Self::Tag(one), Self::Tag(other)) => Rc::ptr_eq(one, other),
            _ => false,
        }
    }

    /// The primitive `equal`.
    pub(crate) fn equals(&self, other: &Self) -> bool {
        let mut pending = SmallVec::<[_; 8]>::new();
        pending.push((self.clone(), other.clone()));
        while let Some((one, other)) = pending.pop() {
            let mut compare = |one: &[Self], other: &[Self]| {
                pending.extend(one.iter().cloned().zip(other.iter().cloned()).rev());
                one.len() == other.len()
            };
            let agrees = match (one.original(), other.original()) {
                _ if one.is_same(&other) => true,
                (Self::Block(one), Self::Block(other)) => {
                    one.species == other.species
                        && one.species != Species::Sealed
                        && compare(&one.fields, &other.fields)
                }
                (Self::Vector(one), Self::Vector(other)) => {
                    match (&*one.elements.borrow(), &*other.elements.borrow()) {
                        (Elements::Bytes(one), Elements::Bytes(other)) => one == other,
                        (Elements::Values(one), Elements::Values(other)) => compare(one, other),
                        _ => one.length() == 0 && other.length() == 0,
                    }
                }
                _ => false,
            };
            if !agrees {
                return false;
            }
        }
        true
    }

    fn is_last_owner(&self) -> bool {
        match self {
            Self::Block(block) | Self::Closure(_, block) => Rc::strong_count(block) == 1,
            Self::Ref(cell) | Self::Weak(cell) => Rc::strong_count(cell) == 1,
            Self::Array(sequence) | Self::Vector(sequence) => Rc::strong_count(sequence) == 1,
            _ => false,
        }
    }
}

#[cold]
fn ill_typed(wanted: &str) -> ! {
    panic!("a well-typed program has {wanted} here")
}

/// Every chain of values that is longer than its type is deep runs through blocks. So they take
/// their contents apart in a loop, and dropping a long list needs no stack.
impl Drop for Block {
    fn drop(&mut self) {
        let mut pending = SmallVec::<[Value; 8]>::new();
        pending.extend(self.fields.drain(..).filter(Value::is_last_owner));
        while let Some(value) = pending.pop() {
            match value {
                Value::Block(block) | Value::Closure(_, block) => {
                    if let Some(mut block) = Rc::into_inner(block) {
                        pending.extend(block.fields.drain(..).filter(Value::is_last_owner));
                    }
                }
                Value::Ref(cell) | Value::Weak(cell) => {
                    pending.extend(Rc::into_inner(cell).map(RefCell::into_inner))
                }
                Value::Array(sequence) | Value::Vector(sequence) => {
                    let elements =
                        Rc::into_inner(sequence).map(|owned| owned.elements.into_inner());
                    if let Some(Elements::Values(values)) = elements {
                        pending.extend(values.into_iter().filter(Value::is_last_owner));
                    }
                }
                _ => {}
            }
        }
    }
}

/// The storage of an array, which the vector that it is frozen to shares.
pub(crate) struct Sequence {
    elements: RefCell<Elements>,
    length: usize,
    is_frozen: Cell<bool>,
}

/// Polymorphic code does not know whether it allocates bytes, so the first write decides.
pub(crate) enum Elements {
    Unwritten(usize),
    Bytes(Vec<u8>),
    Values(Vec<Value>),
}

impl Sequence {
    pub(crate) fn new(elements: Elements) -> Rc<Self> {
        let length = match &elements {
            Elements::Unwritten(length) => *length,
            Elements::Bytes(bytes) => bytes.len(),
            Elements::Values(values) => values.len(),
        };
        Rc::new(Self { elements: RefCell::new(elements), length, is_frozen: Cell::new(false) })
    }

    pub(crate) fn length(&self) -> usize {
        self.length
    }

    pub(crate) fn elements(&self) -> Ref<'_, Elements> {
        self.elements.borrow()
    }

    pub(crate) fn freeze(&self) {
        self.is_frozen.set(true);
    }

    pub(crate) fn checked_index(&self, index: &Value) -> Computed<usize> {
        let index = usize::try_from(index.as_int()).ok().filter(|&index| index < self.length);
        index.ok_or(Trap::Raises(BuiltinException::Subscript))
    }

    pub(crate) fn get(&self, index: usize) -> Computed {
        match &*self.elements.borrow() {
            Elements::Bytes(bytes) => Ok(Value::Int(IntWidth::W8, (bytes[index] as i8).into())),
            Elements::Values(values) if !matches!(values[index], Value::Unwritten) => {
                Ok(values[index].clone())
            }
            _ => Err(Trap::Undefined("the element was never written")),
        }
    }

    pub(crate) fn fill(&self, range: Range<usize>, value: &Value) -> Computed<()> {
        match *value {
            Value::Int(IntWidth::W8, byte) => self.bytes_mut()?[range].fill(byte as u8),
            _ => self.values_mut()?[range].fill(value.clone()),
        }
        Ok(())
    }

    /// Overwrites the elements from `at` with a range of `source`, which may be this sequence.
    pub(crate) fn copy(&self, at: usize, source: &Self, range: Range<usize>) -> Computed<()> {
        let target = at..at + range.len();
        let copy = match &*source.elements.borrow() {
            Elements::Bytes(bytes) if !range.is_empty() => Elements::Bytes(bytes[range].to_vec()),
            Elements::Values(values) if !range.is_empty() => {
                Elements::Values(values[range].to_vec())
            }
            _ => return Ok(()),
        };
        match copy {
            Elements::Bytes(bytes) => self.bytes_mut()?[target].copy_from_slice(&bytes),
            Elements::Values(mut values) => self.values_mut()?[target].swap_with_slice(&mut values),
            Elements::Unwritten(_) => {}
        }
        Ok(())
    }

    /// Bytes that were never written read as zero.
    pub(crate) fn bytes(&self) -> Ref<'_, [u8]> {
        self.settle_as_bytes();
        Ref::map(self.elements.borrow(), |elements| match elements {
            Elements::Bytes(bytes) => &bytes[..],
            _ => ill_typed("bytes"),
        })
    }

    pub(crate) fn bytes_mut(&self) -> Computed<RefMut<'_, [u8]>> {
        self.settle_as_bytes();
        Ok(RefMut::map(self.writable()?, |elements| match elements {
            Elements::Bytes(bytes) => &mut bytes[..],
            _ => ill_typed("bytes"),
        }))
    }

    fn settle_as_bytes(&self) {
        if matches!(*self.elements.borrow(), Elements::Unwritten(_)) {
            self.elements.replace(Elements::Bytes(vec![0; self.length]));
        }
    }

    fn values_mut(&self) -> Computed<RefMut<'_, [Value]>> {
        let mut elements = self.writable()?;
        if let Elements::Unwritten(length) = *elements {
            if length > LARGEST_OBJECT / size_of::<Value>() {
                return Err(Trap::OutOfMemory);
            }
            *elements = Elements::Values(vec![Value::Unwritten; length]);
        }
        Ok(RefMut::map(elements, |elements| match elements {
            Elements::Values(values) => &mut values[..],
            _ => ill_typed("elements that are not bytes"),
        }))
    }

    fn writable(&self) -> Computed<RefMut<'_, Elements>> {
        if self.is_frozen.get() {
            return Err(Trap::Undefined("the array has been frozen"));
        }
        Ok(self.elements.borrow_mut())
    }
}

/// The range of `count` elements from `start`, which a precondition says is within `length`.
pub(crate) fn in_bounds(start: i64, count: i64, length: usize) -> Computed<Range<usize>> {
    match (usize::try_from(start), usize::try_from(count)) {
        (Ok(start), Ok(count)) if start + count <= length => Ok(start..start + count),
        _ => Err(Trap::Undefined("the index is out of bounds")),
    }
}
