//! Lays out the data segment: the descriptor, the program's static data, then the tables that the
//! descriptor points to.

use flint_abi::{
    DATA_BASE, DESCRIPTOR, Descriptor, References, RootRange, Table, encode_stack_maps,
};

use super::Image;

/// The bytes from [`DESCRIPTOR`] on.
pub(super) fn data_segment(image: &Image) -> Vec<u8> {
    let mut segment = Segment(vec![0; (DATA_BASE - DESCRIPTOR) as usize]);
    segment.0.extend(&image.data);

    let maps = encode_stack_maps(&image.safepoints);
    let References { held, sets, mentions } = &image.references;
    let range_words = |range: &RootRange| [range.address, range.words];
    let mut imports = Vec::new();
    for import in &image.imports {
        imports.extend([segment.text(&import.name).address, import.word]);
    }
    let descriptor = Descriptor {
        entry: image.entry,
        stack_maps: segment.table(maps.len(), maps),
        roots: segment.table(image.roots.len(), image.roots.iter().flat_map(range_words)),
        held: segment.table(held.len(), held.iter().flat_map(range_words)),
        sets: segment.table(sets.len(), sets.iter().copied()),
        mentions: segment
            .table(mentions.len(), mentions.iter().flat_map(|it| [it.address, it.set.0])),
        imports: segment.table(image.imports.len(), imports),
        options: segment.text(&image.runtime_options.join(" ")),
    };
    let bytes: Vec<u8> = descriptor.words().flat_map(u32::to_le_bytes).collect();
    segment.0[..bytes.len()].copy_from_slice(&bytes);
    segment.0
}

struct Segment(Vec<u8>);

impl Segment {
    /// Appends a table of `length` elements, which are made of `words`.
    fn table(&mut self, length: usize, words: impl IntoIterator<Item = u32>) -> Table {
        self.0.resize(self.0.len().next_multiple_of(8), 0);
        let table = self.starting_here(length);
        self.0.extend(words.into_iter().flat_map(u32::to_le_bytes));
        table
    }

    /// Appends text, and a NUL that its length does not count.
    fn text(&mut self, text: &str) -> Table {
        let table = self.starting_here(text.len());
        self.0.extend(text.bytes().chain([0]));
        table
    }

    fn starting_here(&self, length: usize) -> Table {
        Table { address: DESCRIPTOR + self.0.len() as u32, length: length as u32 }
    }
}
