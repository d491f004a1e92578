//! Edits a copy of a stub.

use flint_abi::DESCRIPTOR;
use object::LittleEndian as LE;
use object::elf::{self, FileHeader64, ProgramHeader64, SectionHeader64, Sym64};
use object::pod::{Pod, bytes_of, bytes_of_slice, from_bytes, from_bytes_mut};
use object::read::elf::ElfFile64;
use object::{Object, ObjectKind, U16, U32, U64};

use super::Symbol;
use crate::Error;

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
    pub(super) fn from_stub(stub: &[u8], more: usize) -> Result<Self, Error> {
        let mut bytes = Vec::with_capacity(2 * stub.len() + more + more / 4);
        bytes.extend(stub);
        let is_fit = ElfFile64::<LE>::parse(&*bytes)
            .is_ok_and(|file| file.kind() == ObjectKind::Executable && file.sections().count() > 0);
        if is_fit { Ok(Self { bytes }) } else { Err(Error::UnfitStub) }
    }

    pub(super) fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// Cuts off the sections that are not loaded, but for the one that names the others.
    pub(super) fn strip(&mut self) {
        let file: FileHeader64<LE> = self.read(0);
        let names = Section(file.e_shstrndx.get(LE).0.into());
        let text = self.contents(names).to_vec();
        let (mut table, mut end) = (Vec::new(), 0);
        for number in 0..file.e_shnum.get(LE).into() {
            let header: SectionHeader64<LE> = self.read(self.position_of(Section(number)));
            let is_loaded = header.sh_flags.get(LE).contains(elf::SHF_ALLOC);
            if is_loaded && header.sh_type.get(LE) != elf::SHT_NOBITS {
                end = end.max((header.sh_offset.get(LE) + header.sh_size.get(LE)) as usize);
            }
            // A header of zeros is inactive, and keeps the numbers of the others as they are.
            let is_kept = is_loaded || number == names.0;
            table.extend(bytes_of(&header).iter().map(|&byte| if is_kept { byte } else { 0 }));
        }
        self.bytes.truncate(end);
        let offset = end.next_multiple_of(8);
        self.bytes.resize(offset, 0);
        self.bytes.extend(table);
        self.update(0, |file: &mut FileHeader64<LE>| file.e_shoff.set(LE, offset as u64));
        self.replace_contents(names, &text, 1);
    }

    /// Gives new contents to a section, and to the segment that it has to itself.
    pub(super) fn fill_placeholder(
        &mut self,
        section: Section,
        address: u32,
        contents: &[u8],
    ) -> Result<(), Error> {
        let size = self.contents(section).len() as u64;
        let segment = self.find_segment(|segment| {
            (segment.p_type.get(LE), segment.p_vaddr.get(LE), segment.p_memsz.get(LE))
                == (elf::PT_LOAD, address.into(), size)
        });
        let segment = segment.ok_or(Error::UnfitStub)?;
        let offset = self.replace_contents(section, contents, PAGE);
        self.place_segment(segment, offset, address.into(), contents.len() as u64);
        Ok(())
    }

    /// Moves a loaded section to the end of the data segment, which must end the file, and gives it
    /// new contents. Returns its new address.
    pub(super) fn move_after_data(&mut self, section: Section, contents: &[u8]) -> u64 {
        let base = u64::from(DESCRIPTOR);
        let data = self.find_segment(|segment| segment.p_vaddr.get(LE) == base);
        let data = data.expect("the data should have its segment");
        let start = self.read::<ProgramHeader64<LE>>(data).p_offset.get(LE);
        let before = self.address_of(section);

        let offset = self.replace_contents(section, contents, 8);
        let (address, size) = (base + offset - start, contents.len() as u64);
        self.update(self.position_of(section), |header: &mut SectionHeader64<LE>| {
            header.sh_addr.set(LE, address);
        });
        self.place_segment(data, start, base, offset - start + size);
        let own = self.find_segment(|segment| {
            segment.p_type.get(LE) == elf::PT_DYNAMIC && segment.p_vaddr.get(LE) == before
        });
        own.into_iter().for_each(|segment| self.place_segment(segment, offset, address, size));
        address
    }

    /// Appends to the symbol table. The new symbols are global, because ELF wants local ones first.
    pub(super) fn add_symbols(&mut self, symbols: &[Symbol], code: Section, data: Section) {
        // The stub may be stripped.
        let (Some(table_section), Some(names_section)) =
            (self.find_section(".symtab"), self.find_section(".strtab"))
        else {
            return;
        };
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
    pub(super) fn replace_contents(
        &mut self,
        section: Section,
        contents: &[u8],
        alignment: usize,
    ) -> u64 {
        let offset = self.bytes.len().next_multiple_of(alignment);
        self.bytes.resize(offset, 0);
        self.bytes.extend(contents);
        self.update(self.position_of(section), |header: &mut SectionHeader64<LE>| {
            header.sh_offset.set(LE, offset as u64);
            header.sh_size.set(LE, contents.len() as u64);
        });
        offset as u64
    }

    /// Where the header of the first such segment lies in the file.
    fn find_segment(&self, is_wanted: impl Fn(ProgramHeader64<LE>) -> bool) -> Option<usize> {
        let header: FileHeader64<LE> = self.read(0);
        (0..usize::from(header.e_phnum.get(LE)))
            .map(|index| header.e_phoff.get(LE) as usize + index * size_of::<ProgramHeader64<LE>>())
            .find(|&position| is_wanted(self.read(position)))
    }

    fn place_segment(&mut self, position: usize, offset: u64, address: u64, size: u64) {
        self.update(position, |segment: &mut ProgramHeader64<LE>| {
            segment.p_offset.set(LE, offset);
            segment.p_vaddr.set(LE, address);
            segment.p_paddr.set(LE, address);
            segment.p_filesz.set(LE, size);
            segment.p_memsz.set(LE, size);
        });
    }

    pub(super) fn find_section(&self, name: &str) -> Option<Section> {
        let header: FileHeader64<LE> = self.read(0);
        let names = self.contents(Section(header.e_shstrndx.get(LE).0.into()));
        let is_named = |&section: &Section| {
            let start = self.read::<SectionHeader64<LE>>(self.position_of(section)).sh_name.get(LE);
            names[start as usize..].split(|&byte| byte == 0).next() == Some(name.as_bytes())
        };
        (0..header.e_shnum.get(LE).into()).map(Section).find(is_named)
    }

    /// Renames those of the sections that exist, and adds empty ones.
    pub(super) fn edit_sections(
        &mut self,
        renamings: &[(&str, &str)],
        additions: &[(&str, elf::SectionFlags)],
    ) {
        let file: FileHeader64<LE> = self.read(0);
        let names_section = Section(file.e_shstrndx.get(LE).0.into());
        let mut names = self.contents(names_section).to_vec();
        let mut add_name = |name: &str| {
            names.extend(name.bytes().chain([0]));
            U32::new(LE, (names.len() - name.len() - 1) as u32)
        };
        let numbers = 0..file.e_shnum.get(LE).into();
        let mut headers: Vec<SectionHeader64<LE>> =
            numbers.map(|number| self.read(self.position_of(Section(number)))).collect();
        for &(old, new) in renamings {
            if let Some(Section(number)) = self.find_section(old) {
                headers[number].sh_name = add_name(new);
            }
        }
        for &(name, flags) in additions {
            let mut header = SectionHeader64 { sh_name: add_name(name), ..headers[0] };
            header.sh_type.set(LE, elf::SHT_PROGBITS);
            header.sh_flags.set(LE, flags);
            header.sh_addralign.set(LE, 1);
            headers.push(header);
        }
        let offset = self.bytes.len().next_multiple_of(8);
        self.bytes.resize(offset, 0);
        self.bytes.extend(bytes_of_slice(&headers));
        self.update(0, |file: &mut FileHeader64<LE>| {
            file.e_shoff.set(LE, offset as u64);
            file.e_shnum.set(LE, headers.len() as u16);
        });
        self.replace_contents(names_section, &names, 1);
    }

    pub(super) fn address_of(&self, section: Section) -> u64 {
        self.read::<SectionHeader64<LE>>(self.position_of(section)).sh_addr.get(LE)
    }

    pub(super) fn is_compressed(&self, section: Section) -> bool {
        let header: SectionHeader64<LE> = self.read(self.position_of(section));
        header.sh_flags.get(LE).contains(elf::SHF_COMPRESSED)
    }

    pub(super) fn contents(&self, section: Section) -> &[u8] {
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
