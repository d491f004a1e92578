//! Tells the dynamic linker which libraries a program needs, and what the program defines for them.
//!
//! The standard stub's dynamic tables have no room to grow, so longer copies follow the data. Each
//! starts with what the stub had, which keeps every index and offset into them valid.

use std::os::unix::ffi::OsStrExt;

use object::elf::{self, Dyn64, DynamicTag, Sym64};
use object::pod::{bytes_of, bytes_of_slice, slice_from_all_bytes};
use object::{I64, LittleEndian as LE, U16, U32, U64};

use super::Image;
use super::stub::{Executable, Section};

/// A library may use this one without saying so, since C programs are often linked with it.
const MATHEMATICS: &[u8] = b"libm.so.6";

pub(super) fn require_libraries(file: &mut Executable, image: &Image) {
    let [mut names, mut symbols, mut versions, mut hash, mut dynamic] =
        [".dynstr", ".dynsym", ".gnu.version", ".gnu.hash", ".dynamic"]
            .map(|name| Table::copy(file, name));

    for export in &image.exports {
        let mut symbol = Sym64 {
            st_name: U32::new(LE, names.add_text(export.name.as_bytes())),
            st_shndx: U16::new(LE, elf::SHN_ABS),
            st_value: U64::new(LE, export.address.into()),
            st_size: U64::new(LE, export.size.into()),
            ..Sym64::default()
        };
        symbol.set_st_info(elf::STB_GLOBAL, elf::STT_NOTYPE);
        symbols.bytes.extend(bytes_of(&symbol));
        versions.bytes.extend(elf::VER_NDX_GLOBAL.0.to_le_bytes());
    }
    hash.bytes = hash_table(&symbols.bytes, &names.bytes);

    // They come before the C library, so that theirs is the definition that everyone finds.
    let libraries = image.libraries.iter().map(|name| name.as_bytes()).chain([MATHEMATICS]);
    let mut entries: Vec<_> =
        libraries.map(|name| entry(elf::DT_NEEDED, names.add_text(name).into())).collect();
    if !image.run_path.is_empty() {
        let folders: Vec<_> = image.run_path.iter().map(|it| it.as_os_str().as_bytes()).collect();
        entries.push(entry(elf::DT_RUNPATH, names.add_text(&folders.join(&b':')).into()));
    }

    let changed = [
        entry(elf::DT_STRSZ, names.bytes.len() as u64),
        entry(elf::DT_STRTAB, names.write(file)),
        entry(elf::DT_SYMTAB, symbols.write(file)),
        entry(elf::DT_VERSYM, versions.write(file)),
        entry(elf::DT_GNU_HASH, hash.write(file)),
    ];
    let earlier: &[Dyn64<LE>] = slice_from_all_bytes(&dynamic.bytes).expect("entries are whole");
    // A linker may have added the older kind of hash table, which lacks the exports.
    let kept = earlier.iter().filter(|old| old.d_tag.get(LE) != elf::DT_HASH);
    entries
        .extend(kept.map(|old| changed.iter().find(|new| new.d_tag == old.d_tag).unwrap_or(old)));
    dynamic.bytes = bytes_of_slice(&entries).to_vec();
    dynamic.write(file);
}

/// New contents for a section of the stub.
struct Table {
    section: Section,
    bytes: Vec<u8>,
}

impl Table {
    fn copy(file: &Executable, name: &str) -> Self {
        let section = file.find_section(name);
        let section = section.unwrap_or_else(|| panic!("the stub should have a section {name}"));
        Self { section, bytes: file.contents(section).to_vec() }
    }

    /// Returns the text's offset.
    fn add_text(&mut self, text: &[u8]) -> u32 {
        let offset = self.bytes.len() as u32;
        self.bytes.extend(text.iter().chain(&[0]));
        offset
    }

    /// Returns the table's address.
    fn write(&self, file: &mut Executable) -> u64 {
        file.move_after_data(self.section, &self.bytes)
    }
}

fn entry(tag: DynamicTag, value: u64) -> Dyn64<LE> {
    Dyn64 { d_tag: I64::new(LE, tag), d_val: U64::new(LE, value) }
}

/// A GNU hash table with one bucket, which needs no sorting, and a filter that lets every name by.
/// It lists every symbol but the null one: a search skips those that are undefined.
fn hash_table(symbols: &[u8], names: &[u8]) -> Vec<u8> {
    let symbols: &[Sym64<LE>] = slice_from_all_bytes(symbols).expect("symbols are whole");
    let (buckets, first_symbol, filter_words, shift, filter) = (1, 1, 1, 0, [u32::MAX; 2]);
    let mut words = vec![buckets, first_symbol, filter_words, shift];
    words.extend(filter.into_iter().chain([first_symbol]));
    for (index, symbol) in symbols.iter().enumerate().skip(1) {
        let mut name = names[symbol.st_name.get(LE) as usize..].split(|&byte| byte == 0);
        // The lowest bit marks the end of the bucket.
        let is_last = index + 1 == symbols.len();
        words.push(elf::gnu_hash(name.next().unwrap_or_default()) & !1 | u32::from(is_last));
    }
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}
