//! The table that says where in the source a call or a raise is. Only a failure reads it.
//!
//! A *point* is the address after a call, or that of a [mark](super#backtraces). It has a chain of
//! *frames*, one for the code itself and one for each call through which that has been inlined.
//! Chains share their ends, frames their places, and places their texts. Numbers are in LEB128, and
//! a record is named by its offset, which is never zero:
//!
//! ```text
//! text  = length, bytes
//! place = function or 0, path or 0, line, column        the library's code has only a function
//! frame = place, distance back to the caller's frame or 0
//! run   = frame, then (distance to the next point, frame) a few times, then 0
//! ```
//!
//! An index has the first point and the offset of each run.

use alloc::vec;
use alloc::vec::Vec;
use core::iter;
use core::num::NonZeroU32;

/// How many points share an entry of the index.
const RUN_POINTS: usize = 32;

/// The offset of a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextId(NonZeroU32);

/// The offset of a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PlaceId(NonZeroU32);

/// The offset of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FrameId(NonZeroU32);

/// Where some code is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// The qualified name of its function, unless it is at the top level.
    pub function: Option<TextId>,
    /// Its path, line and column, unless it is the library's.
    pub position: Option<(TextId, u32, u32)>,
}

/// The table, as it is written. The writer sees to it that equal records are added once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlaceTable {
    /// The records.
    pub bytes: Vec<u8>,
    /// The first point and the offset of each run.
    pub index: Vec<[u32; 2]>,
    /// The offset of the first byte. In a session, each phrase's table continues the last.
    base: u32,
}

impl Default for PlaceTable {
    fn default() -> Self {
        Self::at(0)
    }
}

impl PlaceTable {
    /// An empty table that is to follow so many bytes of others.
    pub fn at(base: u32) -> Self {
        Self { bytes: vec![0], index: Vec::new(), base }
    }

    /// The offset of the next record.
    pub fn end(&self) -> u32 {
        self.base + self.bytes.len() as u32
    }

    /// Adds a text.
    pub fn text(&mut self, text: &str) -> TextId {
        let id = TextId(self.record([text.len() as u32]));
        self.bytes.extend(text.bytes());
        id
    }

    /// Adds a place.
    pub fn place(&mut self, Place { function, position }: Place) -> PlaceId {
        let position = position.map_or([0; 3], |(path, line, column)| [path.0.get(), line, column]);
        PlaceId(self.record(iter::once(function.map_or(0, |name| name.0.get())).chain(position)))
    }

    /// Adds a frame.
    pub fn frame(&mut self, place: PlaceId, caller: Option<FrameId>) -> FrameId {
        let distance = caller.map_or(0, |caller| self.end() - caller.0.get());
        FrameId(self.record([place.0.get(), distance]))
    }

    /// Adds all the points, in increasing order.
    pub fn points(&mut self, points: &[(u32, FrameId)]) {
        for run in points.chunks(RUN_POINTS) {
            let distances = run.windows(2).map(|pair| pair[1].0 - pair[0].0).chain([0]);
            let numbers =
                run.iter().zip(distances).flat_map(|(point, next)| [point.1.0.get(), next]);
            let offset = self.record(numbers);
            self.index.push([run[0].0, offset.get()]);
        }
    }

    fn record(&mut self, numbers: impl IntoIterator<Item = u32>) -> NonZeroU32 {
        let offset = NonZeroU32::new(self.end()).expect("a byte precedes the records");
        for mut number in numbers {
            while number >= 0x80 {
                self.bytes.push(number as u8 | 0x80);
                number >>= 7;
            }
            self.bytes.push(number as u8);
        }
        offset
    }
}

/// A [`PlaceTable`], for lookup.
#[derive(Clone, Copy, Debug)]
pub struct Places<'a> {
    /// See [`PlaceTable::bytes`].
    pub bytes: &'a [u8],
    /// See [`PlaceTable::index`]. It is empty if the program is stripped.
    pub index: &'a [[u32; 2]],
}

impl<'a> Places<'a> {
    /// The frames of a point, innermost first. Any other address has none.
    pub fn frames(self, point: u32) -> impl Iterator<Item = (FrameId, PlaceId)> + Clone + use<'a> {
        let mut next = self.innermost(point);
        iter::from_fn(move || {
            let frame = next?;
            let mut record = self.at(frame.0);
            let (place, distance) = (record.offset()?, record.offset());
            next = distance.and_then(|it| NonZeroU32::new(frame.0.get() - it.get())).map(FrameId);
            Some((frame, PlaceId(place)))
        })
    }

    /// Reads a place.
    pub fn place(self, place: PlaceId) -> Place {
        let mut record = self.at(place.0);
        let [function, path] = [(); 2].map(|()| record.offset().map(TextId));
        Place { function, position: path.map(|path| (path, record.number(), record.number())) }
    }

    /// Reads a text.
    pub fn text(self, text: TextId) -> &'a [u8] {
        let mut record = self.at(text.0);
        let length = record.number();
        &record.0[..length as usize]
    }

    fn innermost(self, point: u32) -> Option<FrameId> {
        let run = self.index.partition_point(|&[first, _]| first <= point).checked_sub(1)?;
        let [mut address, offset] = self.index[run];
        let mut record = Reader(&self.bytes[offset as usize..]);
        loop {
            let frame = record.offset();
            if address == point {
                return frame.map(FrameId);
            }
            address += record.offset()?.get();
        }
    }

    fn at(self, offset: NonZeroU32) -> Reader<'a> {
        Reader(&self.bytes[offset.get() as usize..])
    }
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn number(&mut self) -> u32 {
        let (digits, rest) = self.0.split_at(1 + self.0.iter().take_while(|&&b| b >= 0x80).count());
        self.0 = rest;
        digits.iter().rfold(0, |number, digit| number << 7 | u32::from(digit & 0x7f))
    }

    fn offset(&mut self) -> Option<NonZeroU32> {
        NonZeroU32::new(self.number())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_point_has_its_chain_and_no_other_address_has_any() {
        let mut table = PlaceTable::default();
        let [function, path] = ["List.map", "main.sml"].map(|text| table.text(text));
        let library = Place { function: Some(function), position: None };
        let user = |line| Place { function: None, position: Some((path, line, 300)) };
        let inner = table.place(library);
        let chain = |number: u32| {
            let outer = table.place(user(number << 20));
            let caller = table.frame(outer, None);
            (0x1000_0000 + 200 * number, table.frame(inner, Some(caller)))
        };
        let points: Vec<_> = (0..100).map(chain).collect();
        table.points(&points);

        let places = Places { bytes: &table.bytes, index: &table.index };
        for (number, &(point, _)) in (0..).zip(&points) {
            let found: Vec<_> = places.frames(point).map(|(_, at)| places.place(at)).collect();
            assert_eq!(found, [library, user(number << 20)]);
            assert_eq!(places.frames(point - 1).count() + places.frames(point + 1).count(), 0);
        }
        assert_eq!(places.text(path), b"main.sml");
    }
}
