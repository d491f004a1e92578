//! Lays out the data segment: the descriptor, the program's static data, then the tables that the
//! descriptor points to.

use flint_abi::profile::Height;
use flint_abi::{
    CODE_BASE, DATA_BASE, DESCRIPTOR, Descriptor, PlaceTable, References, RootRange, Table,
    encode_stack_maps,
};

use super::{FrameBase, Image, ProfileRequest, ReturnSlot};
use crate::register::{RBX, RSP, SCRATCH};

/// The bytes from the descriptor on.
pub(crate) fn data_segment(image: &Image) -> Vec<u8> {
    let bytes = vec![0; (DATA_BASE - DESCRIPTOR) as usize];
    let mut segment = Segment { address: image.origin.descriptor, bytes };
    segment.bytes.extend(&image.data);

    let framed_marks = image.marks.iter().filter(|mark| mark.frame_words > 0);
    let maps = encode_stack_maps(image.safepoints.iter().chain(framed_marks));
    let PlaceTable { bytes: places, index, .. } =
        if image.is_stripped { &PlaceTable::default() } else { &image.places };
    let References { held, sets, mentions } = &image.references;
    let range_words = |range: &RootRange| [range.address, range.words];
    let mut imports = Vec::new();
    for import in &image.imports {
        imports.extend([segment.text(&import.name).address, import.word]);
    }
    let plan = image.profile.iter().flat_map(|it| segment.plan(it, image)).collect::<Vec<_>>();
    let descriptor = Descriptor {
        entry: image.entry,
        needs_v3: u32::from(image.processor == crate::Processor::V3),
        forks: image.forks.into(),
        channel: image.channel,
        stack_maps: segment.table(maps.len(), maps),
        roots: segment.table(image.roots.len(), image.roots.iter().flat_map(range_words)),
        held: segment.table(held.len(), held.iter().flat_map(range_words)),
        sets: segment.table(sets.len(), sets.iter().copied()),
        mentions: segment
            .table(mentions.len(), mentions.iter().flat_map(|it| [it.address, it.set.0])),
        imports: segment.table(image.imports.len(), imports),
        options: segment.text(image.runtime_options.join(" ")),
        profile: segment.table(image.profile.iter().len(), plan),
        // Last, so that a program which does not fail need not read these pages.
        place_index: segment.table(index.len(), index.iter().flatten().copied()),
        places: segment.text(places),
    };
    let bytes: Vec<u8> = descriptor.words().flat_map(u32::to_le_bytes).collect();
    segment.bytes[..bytes.len()].copy_from_slice(&bytes);
    segment.bytes
}

struct Segment {
    address: u32,
    bytes: Vec<u8>,
}

impl Segment {
    /// Appends a table of `length` elements, which are made of `words`.
    fn table(&mut self, length: usize, words: impl IntoIterator<Item = u32>) -> Table {
        self.bytes.resize(self.bytes.len().next_multiple_of(8), 0);
        let table = self.starting_here(length);
        self.bytes.extend(words.into_iter().flat_map(u32::to_le_bytes));
        table
    }

    /// Appends the tables of a profile, and gives the words of its `Plan`.
    fn plan(&mut self, request: &ProfileRequest, image: &Image) -> Vec<u32> {
        let end = (CODE_BASE + image.code.len() as u32, None);
        let heights = image.return_slots.iter().chain([&end]).flat_map(|&(address, slot)| {
            let Some(ReturnSlot { base, offset }) = slot else {
                return [address, Height::NO_FRAME, 0];
            };
            let register = match base {
                FrameBase::StackPointer => RSP,
                FrameBase::SavedStackPointer => RBX,
                FrameBase::HandlerRecord => SCRATCH,
            };
            [address, register.index() as u32, offset]
        });
        let heights = self.table(image.return_slots.len() + 1, heights);
        let tables = [heights, self.text(&request.path), self.text(&request.preface)];
        let tables = tables.into_iter().flat_map(|table| [table.address, table.length]);
        [request.measure as u32, request.counter_bytes].into_iter().chain(tables).collect()
    }

    /// Appends text, and a NUL that its length does not count.
    fn text(&mut self, text: impl AsRef<[u8]>) -> Table {
        let text = text.as_ref();
        let table = self.starting_here(text.len());
        self.bytes.extend(text.iter().chain(&[0]));
        table
    }

    fn starting_here(&self, length: usize) -> Table {
        Table { address: self.address + self.bytes.len() as u32, length: length as u32 }
    }
}
