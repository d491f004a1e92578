//! Makes what a program defines visible to the shared libraries that it loads.
//!
//! The stub's own dynamic symbols are fixed. But the program's addresses are absolute, so a library
//! that has nothing but a table of absolute symbols can define them, if it is loaded first.
//!
//! The C library is loaded earlier still, and would win where it has the same name. So each symbol
//! has a second name, the one that a linker's `--wrap` makes references use.

use object::elf;

use super::{Image, Library, Symbol};

const HEADER_BYTES: u64 = 64;
const SEGMENT_BYTES: u64 = 56;
const SYMBOL_BYTES: u64 = 24;
const SEGMENTS: u64 = 3;
const DYNAMIC_BYTES: u64 = 6 * 16;

/// That library, unless no other could use it.
pub(super) fn library(image: &Image) -> Option<Library> {
    if image.exports.is_empty() || image.libraries.is_empty() {
        return None;
    }
    let wrapped = |export: &Symbol| Symbol { name: format!("__wrap_{}", export.name), ..*export };
    let exports: Vec<_> = image.exports.iter().flat_map(|it| [it.clone(), wrapped(it)]).collect();
    // Symbol 0 is reserved.
    let count = exports.len() as u64 + 1;
    let name_bytes = 1 + exports.iter().map(|export| export.name.len() as u64 + 1).sum::<u64>();
    let dynamic = HEADER_BYTES + SEGMENTS * SEGMENT_BYTES;
    let symbols = dynamic + DYNAMIC_BYTES;
    let hash = symbols + count * SYMBOL_BYTES;
    let names = hash + 4 * (3 + count);

    let mut file = File(b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0".to_vec());
    file.put(2, [elf::ET_DYN.0.into(), elf::EM_X86_64.0.into()]).put(4, [1]);
    file.put(8, [0, HEADER_BYTES, 0])
        .put(4, [0])
        .put(2, [HEADER_BYTES, SEGMENT_BYTES, SEGMENTS, 0, 0, 0]);
    for (kind, start, bytes, alignment) in [
        (elf::PT_LOAD, 0, names + name_bytes, 4096),
        (elf::PT_DYNAMIC, dynamic, DYNAMIC_BYTES, 8),
        // Without this, the loader would make the stack executable.
        (elf::PT_GNU_STACK, 0, 0, 16),
    ] {
        file.put(4, [kind.0.into(), (elf::PF_R | elf::PF_W).0.into()]);
        file.put(8, [start, start, start, bytes, bytes, alignment]);
    }
    for (tag, value) in [
        (elf::DT_HASH, hash),
        (elf::DT_SYMTAB, symbols),
        (elf::DT_SYMENT, SYMBOL_BYTES),
        (elf::DT_STRTAB, names),
        (elf::DT_STRSZ, name_bytes),
        (elf::DT_NULL, 0),
    ] {
        file.put(8, [tag.0 as u64, value]);
    }

    file.put(8, [0; 3]);
    let mut name = 1;
    for export in &exports {
        file.put(4, [name])
            .put(1, [u64::from(elf::STB_GLOBAL.0) << 4, 0])
            .put(2, [elf::SHN_ABS.0.into()]);
        file.put(8, [export.address.into(), export.size.into()]);
        name += export.name.len() as u64 + 1;
    }
    // One bucket, whose chain runs from the last symbol down to the first.
    file.put(4, [1, count, count - 1, 0]).put(4, 0..count - 1).put(1, [0]);
    file.0.extend(exports.iter().flat_map(|export| export.name.bytes().chain([0])));
    Some(Library { name: "exports".into(), contents: Some(file.0) })
}

struct File(Vec<u8>);

impl File {
    /// Appends fields of so many bytes each.
    fn put(&mut self, bytes: usize, fields: impl IntoIterator<Item = u64>) -> &mut Self {
        self.0.extend(
            fields.into_iter().flat_map(|field| field.to_le_bytes().into_iter().take(bytes)),
        );
        self
    }
}
