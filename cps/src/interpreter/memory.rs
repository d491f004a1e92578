//! Loads, stores and bulk copies, each checked against the object that it touches.

use std::ops::Range;

use flint_abi::{SEQUENCE_ELEMENTS, SEQUENCE_LENGTH};
use flint_ir::IntWidth;
use flint_ir::world::Bytes;

use super::heap::{CAPACITY, Heap, Object, ObjectId};
use super::word::{Word, kind};
use super::{Step, stuck};
use crate::{Mutability, Representation, Value};

const BYTE: Representation = Representation::Int(IntWidth::W8);

/// What an address names.
enum Place<'a> {
    /// A field, an element or a slot.
    Word {
        word: &'a mut Word,
        held: Representation,
        /// There is none if it could never change.
        is_settled: Option<&'a mut bool>,
    },
    Bytes(&'a Bytes, Range<usize>),
    Length(usize),
}

impl Heap<'_> {
    /// Reads what lies `offset` bytes from where `base` points. The caller checks that it is held as
    /// `wanted`.
    #[inline]
    pub fn load(
        &mut self,
        base: Word,
        offset: i64,
        wanted: Representation,
        mutability: Mutability,
    ) -> Step<Word> {
        let is_select = mutability == Mutability::Immutable;
        match self.place(base, offset, wanted) {
            Some(Place::Word { word, is_settled, .. }) => {
                is_settled.into_iter().for_each(|is_settled| *is_settled |= is_select);
                Ok(*word)
            }
            Some(Place::Bytes(bytes, range)) => {
                if is_select {
                    bytes.freeze();
                }
                let mut bits = [0; 8];
                bits[..range.len()].copy_from_slice(&bytes.read()[range]);
                Ok(Word::from_bits(wanted, u64::from_le_bytes(bits)))
            }
            Some(Place::Length(length)) => Ok(Word::int(length as i64)),
            None => self.astray("load", base, offset, wanted),
        }
    }

    #[inline]
    pub fn store(&mut self, base: Word, offset: i64, value: Word) -> Step {
        let given = value.representation().expect("an operand has a representation");
        match self.place(base, offset, given) {
            Some(Place::Word { held, .. }) if held != given => {
                stuck(format!("{value} is stored in place of {}", kind(held)))
            }
            Some(Place::Word { word, is_settled: Some(false), .. }) => {
                *word = value;
                Ok(())
            }
            Some(Place::Bytes(bytes, range)) => {
                let Some(mut bytes) = bytes.write() else { return immutable() };
                let bits = value.bits().expect("bytes hold only numbers").to_le_bytes();
                bytes[range.clone()].copy_from_slice(&bits[..range.len()]);
                Ok(())
            }
            Some(Place::Word { .. } | Place::Length(_)) => immutable(),
            None => self.astray("store", base, offset, given),
        }
    }

    #[inline(always)]
    fn place(&mut self, base: Word, offset: i64, access: Representation) -> Option<Place<'_>> {
        let Word::Pointer(object, start) = base else { return None };
        let offset = offset.checked_add(start.into())?;
        let within = || usize::try_from(offset.checked_sub(SEQUENCE_ELEMENTS.into())?).ok();
        let is_length = offset == i64::from(SEQUENCE_LENGTH);
        Some(match &mut self[object] {
            Object::Record { layout, fields, is_settled } => {
                let index = layout.fields.binary_search_by_key(&offset, |it| it.offset.into());
                let (word, is_settled) =
                    (&mut fields[index.ok()?], is_settled.get_mut(index.ok()?));
                Place::Word { held: word.representation()?, word, is_settled }
            }
            Object::Slot { word, is_settled } if offset == 0 => {
                Place::Word { held: word.representation()?, word, is_settled: Some(is_settled) }
            }
            Object::Sequence { elements, .. } if is_length => Place::Length(elements.len()),
            Object::Sequence { element, elements, is_settled } => {
                let size = element.bytes() as usize;
                let index = within().filter(|within| within.is_multiple_of(size))? / size;
                let word = elements.get_mut(index)?;
                Place::Word { word, held: *element, is_settled: Some(is_settled) }
            }
            Object::Bytes(bytes) if is_length => Place::Length(bytes.read().len()),
            Object::Bytes(bytes) if access != Representation::Traced => {
                let length = bytes.read().len();
                Place::Bytes(bytes, range(within()? as i64, access.bytes().into(), length)?)
            }
            _ => return None,
        })
    }

    #[cold]
    fn astray<T>(&self, verb: &str, base: Word, offset: i64, access: Representation) -> Step<T> {
        if base.object().is_some_and(|object| matches!(self[object], Object::Ended)) {
            return stuck(format!("a {verb} uses an object that has outlived its region"));
        }
        let (access, base) = (kind(access), self.describe(base));
        stuck(format!("a {verb} of {access} is out of bounds, at offset {offset} from {base}"))
    }

    /// Another closure of a block, which the collector must be able to find the start from.
    pub fn sibling(&self, closure: Word, distance: i32) -> Step<Word> {
        if let Word::Pointer(object, start) = closure
            && let Object::Record { layout, .. } = self[object]
            && let Some(offset) = start.checked_add(distance)
            && (offset == 0
                || matches!(layout.field_at(i64::from(offset) - 8),
                    Some(Value::Infix(words)) if 8 * i32::from(words) == offset))
        {
            return Ok(Word::Pointer(object, offset));
        }
        stuck(format!("no closure lies {distance} bytes from {}", self.describe(closure)))
    }

    /// Bytes that were never written read as zero, as they do in the lambda IR.
    pub fn sequence(&mut self, element: Representation, length: Word) -> Step<Word> {
        if !length.is_length() {
            return stuck(format!("{length} is no length of a sequence"));
        }
        let length = length.integer() as usize;
        if element == BYTE {
            return Ok(self.pointer(Object::Bytes(Bytes::new(vec![0; length]))));
        }
        let mut elements = Vec::new();
        if length as u64 > CAPACITY || elements.try_reserve_exact(length).is_err() {
            return stuck("a sequence needs more memory than the interpreter allows");
        }
        let is_traced = element == Representation::Traced;
        elements.resize(length, if is_traced { Word::NULL } else { Word::Unwritten });
        Ok(self.pointer(Object::Sequence { element, elements: elements.into(), is_settled: false }))
    }

    /// Copies the first element over the others.
    pub fn fill(&mut self, sequence: Word) -> Step {
        fn fill<T: Copy>(elements: &mut [T]) {
            if let Some(&first) = elements.first() {
                elements.fill(first);
            }
        }
        let (object, ..) = self.shape(sequence)?;
        match &mut self[object] {
            Object::Bytes(bytes) if let Some(mut bytes) = bytes.write() => fill(&mut bytes),
            Object::Sequence { elements, is_settled: false, .. } => fill(elements),
            _ => return immutable(),
        }
        Ok(())
    }

    /// The primitive `array.copy`.
    pub fn copy(&mut self, [target, at, source, from, count]: [Word; 5]) -> Step {
        let (target, element, room) = self.shape(target)?;
        let (source, other, length) = self.shape(source)?;
        let [at, from, count] = [at, from, count].map(Word::integer);
        let (Some(to), Some(from)) = (range(at, count, room), range(from, count, length)) else {
            return stuck("`array.copy` is undefined: the index is out of bounds");
        };
        if count == 0 {
            return Ok(());
        }
        match (&self[source], &self[target]) {
            _ if element != other => {
                return stuck(format!("{} is copied over {}", kind(other), kind(element)));
            }
            (Object::Bytes(source), Object::Bytes(target)) => {
                let moved = source.read()[from].to_vec();
                let Some(mut target) = target.write() else { return immutable() };
                target[to].copy_from_slice(&moved);
            }
            (Object::Sequence { elements, .. }, Object::Sequence { is_settled: false, .. }) => {
                let moved = elements[from].to_vec();
                if let Object::Sequence { elements, .. } = &mut self[target] {
                    elements[to].copy_from_slice(&moved);
                }
            }
            _ => return immutable(),
        }
        Ok(())
    }

    /// A sequence, what its elements are, and how many.
    fn shape(&self, sequence: Word) -> Step<(ObjectId, Representation, usize)> {
        match (sequence.object(), self.at(sequence)) {
            (Some(id), Some(Object::Bytes(bytes))) => Ok((id, BYTE, bytes.read().len())),
            (Some(id), Some(Object::Sequence { element, elements, .. })) => {
                Ok((id, *element, elements.len()))
            }
            _ => self.mistaken(sequence, "a sequence"),
        }
    }
}

/// `count` places from `start`, if they lie within `length`.
fn range(start: i64, count: i64, length: usize) -> Option<Range<usize>> {
    let (start, count) = (usize::try_from(start).ok()?, usize::try_from(count).ok()?);
    (start + count <= length).then_some(start..start + count)
}

fn immutable() -> Step {
    stuck("a store changes what is immutable, or what a `select` has read")
}
