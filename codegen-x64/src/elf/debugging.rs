//! Puts a program's [DWARF](crate::dwarf) into its executable.

use flint_runtime::CODE_SECTION;
use object::elf;

use super::Image;
use super::stub::Executable;
use crate::dwarf::{self, Provenance};

/// The program's own entries, in the format of `.eh_frame`.
const FRAMES: &str = ".flint.eh_frame";
const INDEX: &str = ".eh_frame_hdr";
const RUNTIME_INDEX: &str = ".eh_frame_hdr.runtime";

/// An index starts with its version, and the encodings of its three parts: an offset from the field
/// itself, a count, and pairs of offsets from the index. All have 32 bits. Every linker writes these.
const INDEX_FORMAT: [u8; 4] = [1, 0x1b, 0x03, 0x3b];

/// Adds the sections, empty, and renames some of the stub's.
///
/// Valgrind looks for lines only in `.text`, and `perf` finds the index by its name. C++ finds it by its
/// segment, and goes on using the stub's, so that an exception never unwinds a frame of SML.
pub(super) fn prepare(file: &mut Executable) {
    let renamings = [(".text", ".text.runtime"), (CODE_SECTION, ".text"), (INDEX, RUNTIME_INDEX)];
    let described = dwarf::SECTIONS.map(|id| (id.name(), elf::SectionFlags::default()));
    let described = described.into_iter().filter(|(name, _)| file.find_section(name).is_none());
    let additions =
        [(FRAMES, elf::SHF_ALLOC), (INDEX, elf::SHF_ALLOC)].into_iter().chain(described);
    file.edit_sections(&renamings, &additions.collect::<Vec<_>>());
}

/// Appends the unwind information that must be loaded. The data segment must end the file.
pub(super) fn add_frames(file: &mut Executable, image: &Image) {
    let [frames, index] =
        [FRAMES, INDEX].map(|name| file.find_section(name).expect("it has been added"));
    let (bytes, offsets) = dwarf::exception_frames(image);
    // An entry of no length ends the table.
    let start = file.move_after_data(frames, &[&bytes[..], &[0; 4]].concat()) as u32;
    let functions = image.functions().iter().zip(offsets);
    let mut entries: Vec<_> =
        functions.map(|(function, at)| [function.address, start + at]).collect();
    entries.extend(runtime_entries(file));
    entries.sort_unstable();

    let address = file.move_after_data(index, &[]) as u32;
    let first = file.find_section(".eh_frame").map_or(start, |it| file.address_of(it) as u32);
    let head =
        [u32::from_le_bytes(INDEX_FORMAT), first.wrapping_sub(address + 4), entries.len() as u32];
    let pairs = entries.iter().flatten().map(|it| it.wrapping_sub(address));
    let words = head.into_iter().chain(pairs);
    file.move_after_data(index, &words.flat_map(u32::to_le_bytes).collect::<Vec<_>>());
}

/// The address of each function in the stub's index, and that of its entry.
fn runtime_entries(file: &Executable) -> Vec<[u32; 2]> {
    let Some(index) = file.find_section(RUNTIME_INDEX) else { return Vec::new() };
    let ([INDEX_FORMAT, _, _, pairs @ ..], _) = file.contents(index).as_chunks() else {
        return Vec::new();
    };
    let address = |offset| u32::from_le_bytes(offset).wrapping_add(file.address_of(index) as u32);
    pairs.as_chunks().0.iter().map(|pair: &[_; 2]| pair.map(address)).collect()
}

/// Appends the sections that are not loaded.
pub(super) fn add_description(file: &mut Executable, image: &Image, provenance: Provenance<'_>) {
    let sections =
        dwarf::SECTIONS.map(|id| file.find_section(id.name()).expect("it has been added"));
    // C's description can be extended only if the linker has left it plain.
    if sections.iter().any(|&section| file.is_compressed(section)) {
        return;
    }
    let existing = |id| {
        let position = dwarf::SECTIONS.iter().position(|&other| other == id);
        position.map_or(&[][..], |position| file.contents(sections[position]))
    };
    for (section, contents) in
        sections.into_iter().zip(dwarf::describe(image, provenance, existing))
    {
        file.replace_contents(section, &contents, 1);
    }
}
