//! Loads, stores and allocation.
//!
//! A heap check that passes guarantees [`ALLOCATION_SLACK`] bytes, however few are wanted. So no
//! lookahead is needed to merge checks: selection counts down the room that is left, across branches
//! and joins, and checks again only after a call, at the top of a loop, or when the room runs out.

use flint_abi::{ALLOCATION_SLACK, Entry, Header};
use flint_cps::{self as cps, Record, Representation};
use smallvec::SmallVec;

use super::{Selector, anywhere, kind, width};
use crate::HeapChecks;
use crate::machine::{
    Address, Base, BinaryOp, Condition, Kind, Op, Operand, Role, ShiftOp, Source, Width,
};

/// The most bytes of elements in a sequence that is allocated inline.
const INLINE_SEQUENCE_BYTES: u32 = 256;
/// The most traced elements that are cleared without a loop.
const UNROLLED_ELEMENTS: i64 = 8;

#[derive(Clone, Copy)]
pub(super) struct Heap {
    /// How many more bytes the last heap check covers.
    room: u32,
    /// How many bytes have been allocated beyond the allocation pointer.
    pending: u32,
}

impl Heap {
    pub(super) fn with_room(room: u32) -> Self {
        Self { room, pending: 0 }
    }

    pub(super) fn room(self) -> u32 {
        self.room
    }
}

/// An address, with the operands that it needs.
pub(super) struct Place {
    address: Address,
    parts: SmallVec<[Source; 2]>,
}

impl Place {
    pub(super) fn absolute(address: u32) -> Self {
        Self::fixed(Base::None, address)
    }

    /// So many bytes past the allocation pointer.
    fn fresh(offset: u32) -> Self {
        Self::fixed(Base::AllocationPointer, offset)
    }

    fn fixed(base: Base, displacement: u32) -> Self {
        let address = Address { base, index_shift: None, displacement: displacement as i32 };
        Self { address, parts: SmallVec::new() }
    }

    /// The place of `base + (index << shift)`.
    pub(super) fn sum(base: Source, index: Source, shift: u8) -> Self {
        let address = Address { base: Base::Operand, index_shift: Some(shift), displacement: 0 };
        Self { address, parts: [base, index].into() }
    }

    /// The operands of an instruction that takes this place, and then perhaps a `value`.
    pub(super) fn operands(self, value: Option<Operand>) -> impl Iterator<Item = Operand> {
        let parts = self.parts.into_iter().map(|part| Operand::new(part, Role::Read));
        [anywhere(Source::Memory(self.address))].into_iter().chain(value).chain(parts)
    }
}

impl Selector<'_> {
    /// Finds the addressing mode, folding into the displacement whatever constants fit.
    pub(super) fn place(&mut self, address: cps::Address) -> Place {
        let mut displacement = address.offset;
        let mut absorb = |constant: i64, scale: u8| {
            let sum = i128::from(displacement) + i128::from(constant) * i128::from(scale);
            i32::try_from(sum).map(|sum| displacement = sum).is_ok()
        };
        let mut parts = SmallVec::new();
        let mut part = |source: Source, is_used_once: bool, scale: u8, selector: &mut Self| {
            parts.push(match (source, selector.definition(source)) {
                (Source::Constant(constant), _) if absorb(constant, scale) => return false,
                (Source::Constant(_), _) => selector.copy(Kind::Integer, source),
                (_, Some((Op::Binary { op: BinaryOp::Add, width: Width::W64, checked: false }, sum)))
                    if is_used_once
                        && matches!((sum[0].source, sum[1].source), (Source::Value(_), Source::Constant(c)) if absorb(c, scale)) =>
                {
                    sum[0].source
                }
                _ => source,
            });
            true
        };
        let has_base = part(self.operand(address.base), self.is_used_once(address.base), 1, self);
        let mut shift = address.scale.ilog2();
        let is_indexed = address.index.is_some_and(|index| {
            let (mut source, mut is_used_once) = (self.operand(index), self.is_used_once(index));
            if let Some((unscaled, count)) = self.as_shift(ShiftOp::Left, Width::W64, source)
                && shift + count <= 3
            {
                (source, is_used_once, shift) = (unscaled, false, shift + count);
            }
            // With an offset that does not pass the length, a negative index would miss the elements.
            let is_natural = address.offset <= 8
                && self.source.representation(address.base) == Representation::Traced;
            let narrow = self
                .as_extension(source)
                .filter(|&narrow| is_natural && self.facts(narrow).unsigned_in <= Width::W32);
            part(narrow.unwrap_or(source), is_used_once, 1 << shift, self)
        });
        let base = if has_base { Base::Operand } else { Base::None };
        let index_shift = is_indexed.then_some(shift as u8);
        Place { address: Address { base, index_shift, displacement }, parts }
    }

    /// The address so many bytes from `base`.
    pub(super) fn displace(&mut self, base: cps::Value, offset: i32, kind: Kind) -> Source {
        if offset == 0 && kind == Kind::Traced {
            return self.operand(base);
        }
        let place = self.place(cps::Address::field(base, offset));
        match place.address.base {
            Base::None => Source::Constant(place.address.displacement.into()),
            _ => self.address_of(place, kind),
        }
    }

    fn address_of(&mut self, place: Place, kind: Kind) -> Source {
        self.define(Op::LoadAddress(Width::W64), kind, place.operands(None))
    }

    /// The sum of the allocation pointer and a number.
    pub(super) fn past_allocation_pointer(&mut self, offset: Source) -> Source {
        let mut place = Place::fresh(0);
        place.address.index_shift = Some(0);
        place.parts.push(offset);
        self.address_of(place, Kind::Integer)
    }

    pub(super) fn load(&mut self, place: Place, representation: Representation) -> Source {
        if let Some(shape) = representation.shape() {
            return self.load_vector(place, shape);
        }
        let width = width(representation);
        let result = self.define(Op::Load(width), kind(representation), place.operands(None));
        self.known_unsigned(result, width)
    }

    pub(super) fn store(&mut self, place: Place, value: cps::Value, barrier: bool) {
        match self.operand(value) {
            source @ Source::Value(_) if barrier => {
                let value = Operand::new(source, Role::Read);
                let fresh = matches!(self.definition(source), Some((Op::LoadAddress(_), [Operand { source: Source::Memory(address), .. }, _])) if address.base == Base::AllocationPointer);
                self.function.push(Op::StoreWithBarrier { fresh }, place.operands(Some(value)));
            }
            source if let Some(shape) = self.source.representation(value).shape() => {
                self.store_vector(place, source, shape);
            }
            source => self.store_bits(place, self.width_of(value), source),
        }
    }

    pub(super) fn store_bits(&mut self, place: Place, width: Width, value: Source) {
        self.function.push(Op::Store(width), place.operands(Some(anywhere(value))));
    }

    pub(super) fn allocate_record(&mut self, record: &Record, pointer_tag: u8) -> Source {
        let object = self.allocate(crate::data::record_header(record), 8 * u32::from(record.words));
        for field in &record.fields {
            self.store(Place::fresh(object + field.offset), field.value, false);
        }
        self.address_of(Place::fresh(object + 2 * u32::from(pointer_tag)), Kind::Traced)
    }

    /// A short sequence is allocated inline, and a long one by this entry of the runtime.
    pub(super) fn allocate_sequence(
        &mut self,
        entry: Entry,
        element: Representation,
        length: cps::Value,
    ) -> Source {
        let traced = element == Representation::Traced;
        let header = Header::sequence(element.bytes() as usize, traced.into())
            .expect("an element is at most a word");
        let limit = i64::from(INLINE_SEQUENCE_BYTES / element.bytes());
        let length = self.operand(length);
        let from_runtime = |selector: &mut Self| {
            let operands = [Source::Constant(header.bits() as i64), length];
            let sequence = selector.call_runtime(entry, &operands, Some(Kind::Traced));
            sequence.expect("a result was asked for")
        };

        match length {
            Source::Constant(count) if !(0..=limit).contains(&count) => from_runtime(self),
            Source::Constant(count) if !traced || count <= UNROLLED_ELEMENTS => {
                let bytes = (count as u32 * element.bytes()).next_multiple_of(8);
                let object = self.allocate(header, 8 + bytes);
                self.store_bits(Place::fresh(object), Width::W64, length);
                for offset in (0..bytes).step_by(8).filter(|_| traced) {
                    self.store_bits(
                        Place::fresh(object + 8 + offset),
                        Width::W64,
                        Source::Constant(0),
                    );
                }
                self.address_of(Place::fresh(object), Kind::Traced)
            }
            _ if self.checks == HeapChecks::Each => from_runtime(self),
            _ => {
                self.commit_allocations();
                let join = self.function.new_block([Kind::Traced]);
                let [long, short] = self.split(Width::W64, length, limit, Condition::Above);
                self.block = short;
                let sequence = self.allocate_short_sequence(header, element, length);
                self.jump_to_block(join, &[sequence]);

                self.block = long;
                self.function.mark_cold(long);
                let sequence = from_runtime(self);
                self.jump_to_block(join, &[sequence]);
                self.block = join;
                self.function.parameters(join).next().expect("the join has a parameter").into()
            }
        }
    }

    fn allocate_short_sequence(
        &mut self,
        header: Header,
        element: Representation,
        length: Source,
    ) -> Source {
        self.reserve(16 + INLINE_SEQUENCE_BYTES);
        if element == Representation::Traced {
            self.clear_elements(length);
        }
        self.store_bits(Place::fresh(0), Width::W64, Source::Constant(header.bits() as i64));
        self.store_bits(Place::fresh(8), Width::W64, length);
        let sequence = self.address_of(Place::fresh(8), Kind::Traced);

        let padding = 8 - i64::from(element.bytes());
        let bytes = self.binary(
            BinaryOp::Multiply,
            Width::W64,
            length,
            Source::Constant(element.bytes().into()),
        );
        let mut bytes =
            self.binary(BinaryOp::Add, Width::W64, bytes, Source::Constant(16 + padding));
        if padding != 0 {
            bytes = self.binary(BinaryOp::And, Width::W64, bytes, Source::Constant(-8));
        }
        self.function.push(Op::Advance, [anywhere(bytes)]);
        sequence
    }

    /// Clears the elements of the sequence at the allocation pointer, last first. If there are none,
    /// it clears the length, which is yet to be written.
    fn clear_elements(&mut self, length: Source) {
        let header = self.function.new_block([Kind::Integer]);
        self.jump_to_block(header, &[length]);
        self.block = header;
        let count = self.function.parameters(header).next().expect("the loop has a parameter");
        let mut place = Place::fresh(8);
        place.address.index_shift = Some(3);
        place.parts.push(count.into());
        self.store_bits(place, Width::W64, Source::Constant(0));
        let count = self.binary(BinaryOp::Subtract, Width::W64, count.into(), Source::Constant(1));
        let [again, done] = self.split(Width::W64, count, 0, Condition::Greater);
        self.block = again;
        self.jump_to_block(header, &[count]);
        self.block = done;
    }

    /// Writes the header of an object of `bytes` bytes. Returns the object's distance from the
    /// allocation pointer.
    fn allocate(&mut self, header: Header, bytes: u32) -> u32 {
        self.reserve(8 + bytes);
        let start = self.heap.pending;
        self.heap.pending += 8 + bytes;
        self.store_bits(Place::fresh(start), Width::W64, Source::Constant(header.bits() as i64));
        start + 8
    }

    pub(super) fn reserve(&mut self, bytes: u32) {
        if bytes > self.heap.room {
            self.commit_allocations();
            let (request, room) = match self.checks {
                HeapChecks::Merged => (bytes, bytes.max(ALLOCATION_SLACK)),
                // With the slack taken up, the check fails just if this object passes the limit.
                HeapChecks::Each => (bytes + ALLOCATION_SLACK, bytes),
            };
            self.function.push(Op::HeapCheck { bytes: request }, []);
            self.heap.room = room;
            self.polls.iter_mut().for_each(|polls| polls.is_made = true);
        }
        self.heap.room -= bytes;
    }

    /// Moves the allocation pointer past the objects of this run. It changes the flags.
    pub(super) fn commit_allocations(&mut self) {
        let bytes = std::mem::take(&mut self.heap.pending);
        if bytes != 0 {
            self.function.push(Op::Advance, [anywhere(Source::Constant(bytes.into()))]);
        }
    }
}
