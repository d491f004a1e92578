//! Objects, static or allocated.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use flint_abi::immediate;
use flint_ir::IBig;
use flint_ir::world::{Bytes, Datum};

use super::frames::Frame;
use super::regions::Regions;
use super::word::Word;
use super::{Step, stuck};
use crate::{
    Contents, FunctionId, Mutability, Program, Record, Representation, StaticId, position,
};

/// The most words that a run may keep alive. Each takes the interpreter 16 bytes or more.
pub(super) const CAPACITY: u64 = 1 << 27;

/// The least work between two collections, in words allocated and fuel spent.
const LEAST_INTERVAL: u64 = 1 << 18;

/// The statics come first, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ObjectId(pub(super) u32);

impl ObjectId {
    pub fn of_static(object: StaticId) -> Self {
        Self(position(object) as u32)
    }
}

/// `is_settled` says that a `select` has read the object, and so that it may never change again.
pub(super) enum Object<'a> {
    /// The fields are those of the layout, in its order. If it is mutable, each is settled apart.
    Record {
        layout: &'a Record,
        fields: Box<[Word]>,
        is_settled: Box<[bool]>,
    },
    Sequence {
        element: Representation,
        elements: Box<[Word]>,
        is_settled: bool,
    },
    /// A sequence of `i8`, which can also be read and written as wider numbers.
    Bytes(Bytes),
    Slot {
        word: Word,
        is_settled: bool,
    },
    Big(Rc<IBig>),
    /// Before closure conversion, a function with the values of its free variables.
    Closure(FunctionId, Box<[Word]>),
    /// A weak pointer, which holds null once it is empty.
    Weak(Word),
    Frame(Frame),
    /// What the end of a region has freed.
    Ended,
    Free,
}

impl<'a> Object<'a> {
    pub fn record(layout: &'a Record, fields: Box<[Word]>) -> Self {
        let changing = if layout.mutability == Mutability::Mutable { fields.len() } else { 0 };
        Self::Record { layout, fields, is_settled: vec![false; changing].into() }
    }

    /// Its size in native code, header included.
    pub fn bytes(&self) -> u64 {
        let contents = match self {
            Self::Record { layout, .. } => 8 * usize::from(layout.words),
            Self::Sequence { element, elements, .. } => {
                8 + elements.len() * element.bytes() as usize
            }
            Self::Bytes(bytes) => 8 + bytes.read().len(),
            Self::Big(number) => 16 + 8 * number.as_sign_words().1.len(),
            Self::Closure(_, captured) => 8 + 8 * captured.len(),
            Self::Frame(frame) => 8 * frame.words.len(),
            Self::Slot { .. } | Self::Weak(_) | Self::Ended | Self::Free => 8,
        };
        8 + contents.next_multiple_of(8) as u64
    }

    /// The words that it keeps alive.
    pub fn words(&self) -> &[Word] {
        match self {
            Self::Record { fields: words, .. }
            | Self::Sequence { element: Representation::Traced, elements: words, .. }
            | Self::Closure(_, words)
            | Self::Frame(Frame { words, .. }) => words,
            Self::Slot { word, .. } => std::slice::from_ref(word),
            Self::Sequence { .. }
            | Self::Bytes(_)
            | Self::Big(_)
            | Self::Weak(_)
            | Self::Ended
            | Self::Free => &[],
        }
    }

    /// What it costs the interpreter, in words.
    pub fn weight(&self) -> u64 {
        match self {
            Self::Sequence { elements, .. } => 4 + elements.len() as u64,
            _ => 3 + self.bytes() / 8,
        }
    }
}

pub(super) struct Heap<'a> {
    pub(super) objects: Vec<Object<'a>>,
    pub(super) free: Vec<ObjectId>,
    pub(super) statics: usize,
    pub(super) regions: Regions,
    /// The work that is left before the next collection.
    credit: u64,
}

impl<'a> Heap<'a> {
    pub fn new(program: &'a Program) -> Self {
        let objects = program.statics.values().map(|object| match &object.contents {
            Contents::Record(layout) => {
                let fields = layout.fields.iter().map(|it| Word::constant(it.value)).collect();
                Object::record(layout, fields)
            }
            Contents::String(text) => {
                let bytes = Bytes::new(text.to_vec());
                bytes.freeze();
                Object::Bytes(bytes)
            }
            Contents::BigInteger(number) => Object::Big(Rc::new(number.clone())),
            &Contents::Slot(held) => Object::Slot { word: Word::zero(held), is_settled: false },
        });
        let (objects, statics) = (objects.collect(), program.statics.len());
        Self {
            objects,
            free: Vec::new(),
            statics,
            regions: Regions::new(program),
            credit: LEAST_INTERVAL,
        }
    }

    pub fn allocate(&mut self, object: Object<'a>) -> ObjectId {
        self.credit = self.credit.saturating_sub(object.weight());
        let id = self.free.pop().unwrap_or_else(|| {
            self.objects.push(Object::Free);
            ObjectId(self.objects.len() as u32 - 1)
        });
        self[id] = object;
        self.regions.note_birth(id);
        id
    }

    /// Allocates an object, and points to its start.
    pub fn pointer(&mut self, object: Object<'a>) -> Word {
        Word::Pointer(self.allocate(object), 0)
    }

    /// Counts a unit of fuel as work, so that weak pointers empty though nothing is allocated. Says
    /// whether a collection is due.
    #[inline(always)]
    pub fn tick(&mut self) -> bool {
        self.credit = self.credit.saturating_sub(1);
        self.credit == 0
    }

    /// Waiting for as much work as a collection has done keeps their cost in proportion.
    pub fn postpone_collection(&mut self, work: u64) {
        self.credit = LEAST_INTERVAL.max(work);
    }

    pub fn is_static(&self, object: ObjectId) -> bool {
        (object.0 as usize) < self.statics
    }

    /// The object whose start a word points to.
    pub fn at(&self, word: Word) -> Option<&Object<'a>> {
        if let Word::Pointer(object, 0) = word { Some(&self[object]) } else { None }
    }

    /// The result of a primitive, as it is held.
    #[inline(always)]
    pub fn word(&mut self, result: Datum) -> Option<Word> {
        Some(match result {
            Datum::Nothing => return None,
            Datum::Bool(truth) => Word::int(truth.into()),
            Datum::Int(width, bits) => Word::Int(width, bits),
            Datum::Real(width, bits) => Word::Real(width, bits),
            Datum::Big(number) => match i64::try_from(&*number) {
                Ok(small) if small.checked_mul(2).is_some() => Word::Immediate(immediate(small)),
                _ => self.pointer(Object::Big(number)),
            },
            Datum::Bytes(bytes) => self.pointer(Object::Bytes(bytes)),
        })
    }

    pub fn big(&self, word: Word) -> Step<Rc<IBig>> {
        match (word, self.at(word)) {
            (Word::Immediate(bits), _) if bits & 1 == 1 => Ok(Rc::new((bits >> 1).into())),
            (_, Some(Object::Big(number))) => Ok(Rc::clone(number)),
            _ => self.mistaken(word, "a big integer"),
        }
    }

    pub fn bytes(&self, word: Word) -> Step<Bytes> {
        match self.at(word) {
            Some(Object::Bytes(bytes)) => Ok(bytes.clone()),
            _ => self.mistaken(word, "a sequence of bytes"),
        }
    }

    /// The target of a weak pointer.
    pub fn weak(&self, word: Word) -> Step<Word> {
        match self.at(word) {
            Some(&Object::Weak(target)) => Ok(target),
            _ => self.mistaken(word, "a weak pointer"),
        }
    }

    pub fn frame(&self, object: ObjectId) -> &Frame {
        let Object::Frame(frame) = &self[object] else { unreachable!("the object is a frame") };
        frame
    }

    /// The function that an unknown call of a closure runs.
    pub fn code(&self, closure: Word) -> Step<FunctionId> {
        if let Word::Pointer(object, offset) = closure {
            match self[object] {
                Object::Closure(function, _) => return Ok(function),
                Object::Record { layout, .. }
                    if let Some(code) = layout.field_at(offset.into()).and_then(|it| it.code()) =>
                {
                    return Ok(code);
                }
                _ => {}
            }
        }
        self.mistaken(closure, "a closure")
    }

    /// The values of a nested function's free variables.
    pub fn captured(&self, closure: Word, callee: FunctionId) -> Step<&[Word]> {
        match self.at(closure) {
            Some(Object::Closure(function, captured)) if *function == callee => Ok(captured),
            _ => self.mistaken(closure, "the closure of the function that is called"),
        }
    }

    #[cold]
    pub fn mistaken<T>(&self, word: Word, wanted: &str) -> Step<T> {
        stuck(format!("{} is taken for {wanted}", self.describe(word)))
    }

    pub fn describe(&self, word: Word) -> String {
        let Word::Pointer(object, offset) = word else { return word.to_string() };
        let kind = match &self[object] {
            Object::Record { layout, .. } => {
                format!("a record of {} bytes", 8 * layout.words as u32)
            }
            Object::Sequence { elements, .. } => format!("a sequence of length {}", elements.len()),
            Object::Bytes(bytes) => format!("a sequence of {} bytes", bytes.read().len()),
            Object::Slot { .. } => "a slot".into(),
            Object::Big(_) => "a big integer".into(),
            Object::Closure(..) => "a closure that is yet to be laid out".into(),
            Object::Weak(_) => "a weak pointer".into(),
            Object::Frame(_) => "a continuation".into(),
            Object::Ended => "an object that has outlived its region".into(),
            Object::Free => unreachable!("the collector frees nothing that can be reached"),
        };
        if offset == 0 { kind } else { format!("a pointer {offset} bytes into {kind}") }
    }
}

impl<'a> Index<ObjectId> for Heap<'a> {
    type Output = Object<'a>;

    #[inline(always)]
    fn index(&self, id: ObjectId) -> &Object<'a> {
        &self.objects[id.0 as usize]
    }
}

impl IndexMut<ObjectId> for Heap<'_> {
    #[inline(always)]
    fn index_mut(&mut self, id: ObjectId) -> &mut Self::Output {
        &mut self.objects[id.0 as usize]
    }
}
