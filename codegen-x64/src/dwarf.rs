//! Describes a program's code in DWARF 5, for debuggers and system profilers.
//!
//! There are lines, functions, inlined calls and the way to unwind each frame. Variables are not
//! described: the optimiser has taken most values apart. The code is cut into units of like size,
//! which are built in parallel, and which a debugger reads only when it needs them.

mod frames;
mod unit;

use std::path::Path;

use flint_ir::Sources;
use gimli::write::{Dwarf, EndianVec, Sections, Writer};
use gimli::{LittleEndian, SectionId};
use rayon::prelude::*;

pub(crate) use self::frames::exception_frames;
use crate::elf::{Image, Symbol};

/// A unit is closed once it spans this many bytes of code.
const UNIT_BYTES: u32 = 64 << 10;

/// The sections that are written.
pub(crate) const SECTIONS: [SectionId; 5] = [
    SectionId::DebugAbbrev,
    SectionId::DebugInfo,
    SectionId::DebugLine,
    SectionId::DebugRngLists,
    SectionId::DebugFrame,
];

/// What a debugger needs to get from a program's sites to its files.
#[derive(Clone, Copy, Debug)]
pub struct Provenance<'a> {
    /// What the sites point into.
    pub sources: &'a Sources,
    /// The folder that relative paths start from.
    pub directory: &'a Path,
}

/// The contents of each of [`SECTIONS`]. Each starts with what `existing` has for it, which is C's.
pub(crate) fn describe<'a>(
    image: &Image,
    provenance: Provenance<'_>,
    existing: impl Fn(SectionId) -> &'a [u8],
) -> [Vec<u8>; SECTIONS.len()] {
    const FITS: &str = "the description of less than 1 GB of code should fit DWARF's 32-bit format";
    let mut sections = Sections::new(EndianVec::new(LittleEndian));
    sections.for_each_mut(|id, section| section.write(existing(id))).expect(FITS);

    let functions = image.functions();
    let in_one_unit = |a: &Symbol, b: &Symbol| a.address / UNIT_BYTES == b.address / UNIT_BYTES;
    let groups: Vec<_> = functions.chunk_by(in_one_unit).collect();
    // A unit takes far more memory than its bytes, so only a few are alive at a time.
    for batch in groups.chunks(8 * rayon::current_num_threads()) {
        let units: Vec<_> =
            batch.par_iter().map(|functions| unit::build(image, functions, provenance)).collect();
        for unit in units {
            let mut dwarf = Dwarf::new();
            dwarf.units.add(unit);
            dwarf.write(&mut sections).expect(FITS);
        }
    }
    frames::debug_frames(image).write_debug_frame(&mut sections.debug_frame).expect(FITS);
    SECTIONS.map(|id| sections.get_mut(id).expect("gimli writes these").take())
}

/// The facts of one function: those of `changes` that lie within it, each with its offset.
fn within<T: Copy>(changes: &[(u32, T)], function: &Symbol) -> impl Iterator<Item = (u32, T)> {
    let first = changes.partition_point(|&(address, _)| address < function.address);
    let offsets =
        changes[first..].iter().map(|&(address, fact)| (address - function.address, fact));
    offsets.take_while(|&(offset, _)| offset < function.size)
}
