//! What an executable tells the runtime about its program. The ELF writer encodes it.

/// The record at [`DESCRIPTOR`](super::DESCRIPTOR). Every field is a little-endian `u32`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Descriptor {
    /// The address of the program's first instruction.
    pub entry: u32,
    /// 1 if the code needs a processor of the level x86-64-v3, and 0 if any will do.
    pub needs_v3: u32,
    /// 1 if the program [forks](super#workers), and 0 if not.
    pub forks: u32,
    /// The file descriptor from which the phrases of a [session](super::session) come, or else 0.
    pub channel: u32,
    /// The words that [`encode_stack_maps`](super::encode_stack_maps) made.
    pub stack_maps: Table,
    /// The [`RootRange`]s that are roots for good.
    pub roots: Table,
    /// [`References::held`](super::References::held).
    pub held: Table,
    /// [`References::sets`](super::References::sets).
    pub sets: Table,
    /// [`References::mentions`](super::References::mentions).
    pub mentions: Table,
    /// The [`Import`]s.
    pub imports: Table,
    /// The bytes of the run-time options that were fixed at compile time, separated by spaces.
    pub options: Table,
    /// The [`Plan`](super::profile::Plan), if the program is to record a profile.
    pub profile: Table,
    /// [`PlaceTable::bytes`](super::PlaceTable::bytes).
    pub places: Table,
    /// [`PlaceTable::index`](super::PlaceTable::index).
    pub place_index: Table,
}

/// An array in static data.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Table {
    /// The address of its first element.
    pub address: u32,
    /// The number of elements.
    pub length: u32,
}

/// Consecutive traced words of static data: slots, or the fields of mutable static objects.
///
/// Only a major collection scans them. A store into one needs the write barrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct RootRange {
    /// The address of the first word.
    pub address: u32,
    /// The number of words.
    pub words: u32,
}

/// A C symbol that the program needs.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Import {
    /// The address of its name, which ends with a NUL.
    pub name: u32,
    /// The address of the static word that receives its address.
    pub word: u32,
}

impl Descriptor {
    /// The descriptor's words, in the order of memory.
    pub fn words(&self) -> impl Iterator<Item = u32> {
        let tables = [
            self.stack_maps,
            self.roots,
            self.held,
            self.sets,
            self.mentions,
            self.imports,
            self.options,
            self.profile,
            self.places,
            self.place_index,
        ];
        [self.entry, self.needs_v3, self.forks, self.channel]
            .into_iter()
            .chain(tables.into_iter().flat_map(|t| [t.address, t.length]))
    }
}
