//! Edits a copy of the runtime's stub. The stub is ours, so a surprise in it is a panic.

use flint_runtime::STUB;
use flint_runtime::layout::DESCRIPTOR;
use object::LittleEndian as LE;
use object::elf::{self, FileHeader64, ProgramHeader64, SectionHeader64, Sym64};
use object::pod::{Pod, bytes_of, from_bytes, from_bytes_mut};
use object::{U16, U32, U64};

use super::Symbol;

/// A segment's offset in the file and its address must agree modulo this.
const PAGE: usize = 4096;

pub(super) struct Executable {
    bytes: Vec<u8>,
}

/// The number of a section.
#[derive(Clone, Copy)]
pub(super) struct Section(usize);

impl Executable {
    /// Copies the stub, with room for about `more` bytes.
    pub(super) fn from_stub(more: usize) -> Self {
        let mut bytes = Vec::with_capacity(2 * STUB.len() + more + more / 4);
        bytes.extend(STUB);
        Self { bytes }
    }

    pub(super) fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// Gives new contents to the section `name`, and to the segment that it has to itself.
    pub(super) fn fill_placeholder(
        &mut self,
        name: &str,
        address: u32,
        contents: &[u8],
    ) -> Section {
        let section = self.find_section(name);
        let offset = self.replace_contents(section, contents, PAGE);

        let header: FileHeader64<LE> = self.read(0);
        let position = (0..usize::from(header.e_phnum.get(LE)))
            .map(|index| header.e_phoff.get(LE) as usize + index * size_of::<ProgramHeader64<LE>>())
            .find(|&position| {
                let segment: ProgramHeader64<LE> = self.read(position);
                segment.p_type.get(LE) == elf::PT_LOAD && segment.p_vaddr.get(LE) == address.into()
            });
        let position = position.expect("each placeholder of the stub should start a segment");
        self.update(position, |segment: &mut ProgramHeader64<LE>| {
            segment.p_offset.set(LE, offset);
            segment.p_filesz.set(LE, contents.len() as u64);
            segment.p_memsz.set(LE, contents.len() as u64);
        });
        section
    }

    /// Appends to the symbol table. The new symbols are global, because ELF wants local ones first.
    pub(super) fn add_symbols(&mut self, symbols: &[Symbol], code: Section, data: Section) {
        let (table_section, names_section) =
            (self.find_section(".symtab"), self.find_section(".strtab"));
        let mut table = self.contents(table_section).to_vec();
        let mut names = self.contents(names_section).to_vec();
        for symbol in symbols {
            let (section, kind) = match symbol.address {
                ..DESCRIPTOR => (code, elf::STT_FUNC),
                _ => (data, elf::STT_OBJECT),
            };
            let mut entry = Sym64 {
                st_name: U32::new(LE, names.len() as u32),
                st_shndx: U16::new(LE, elf::SymbolSection(section.0 as u16)),
                st_value: U64::new(LE, symbol.address.into()),
                st_size: U64::new(LE, symbol.size.into()),
                ..Sym64::default()
            };
            entry.set_st_info(elf::STB_GLOBAL, kind);
            table.extend(bytes_of(&entry));
            names.extend(symbol.name.bytes().chain([0]));
        }
        self.replace_contents(table_section, &table, 8);
        self.replace_contents(names_section, &names, 1);
    }

    /// Appends `contents` to the file, points the section at them, and returns their offset.
    fn replace_contents(&mut self, section: Section, contents: &[u8], alignment: usize) -> u64 {
        let offset = self.bytes.len().next_multiple_of(alignment);
        self.bytes.resize(offset, 0);
        self.bytes.extend(contents);
        self.update(self.position_of(section), |header: &mut SectionHeader64<LE>| {
            header.sh_offset.set(LE, offset as u64);
            header.sh_size.set(LE, contents.len() as u64);
        });
        offset as u64
    }

    fn find_section(&self, name: &str) -> Section {
        let header: FileHeader64<LE> = self.read(0);
        let names = self.contents(Section(header.e_shstrndx.get(LE).0.into()));
        let is_named = |&section: &Section| {
            let start = self.read::<SectionHeader64<LE>>(self.position_of(section)).sh_name.get(LE);
            names[start as usize..].split(|&byte| byte == 0).next() == Some(name.as_bytes())
        };
        let section = (0..header.e_shnum.get(LE).into()).map(Section).find(is_named);
        section.unwrap_or_else(|| panic!("the stub should have a section {name}"))
    }

    fn contents(&self, section: Section) -> &[u8] {
        let header: SectionHeader64<LE> = self.read(self.position_of(section));
        &self.bytes[header.sh_offset.get(LE) as usize..][..header.sh_size.get(LE) as usize]
    }

    /// Where a section's header lies in the file.
    fn position_of(&self, section: Section) -> usize {
        let table = self.read::<FileHeader64<LE>>(0).e_shoff.get(LE) as usize;
        table + section.0 * size_of::<SectionHeader64<LE>>()
    }

    fn read<T: Pod>(&self, position: usize) -> T {
        *from_bytes(&self.bytes[position..]).expect("the stub's headers should be whole").0
    }

    fn update<T: Pod>(&mut self, position: usize, change: impl FnOnce(&mut T)) {
        let header = from_bytes_mut(&mut self.bytes[position..]);
        change(header.expect("the stub's headers should be whole").0);
    }
}
