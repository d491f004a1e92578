//! Gives a program's imports their addresses in the static stub, which cannot look for any as it runs.

use flint_runtime::SYMBOL_SECTION;
use hashbrown::HashMap;
use object::read::elf::ElfFile64;
use object::{LittleEndian, Object, ObjectSection};

use super::Image;

/// Binds each import of `image` that `stub` lists, and leaves the others as imports.
///
/// # Panics
///
/// If `stub` is not [`flint_runtime::STATIC_STUB`].
pub fn bind_imports(stub: &[u8], image: &mut Image) {
    let addresses = symbols(stub).expect("the static stub should list its symbols");
    image.bind_imports(|name| addresses.get(name.as_bytes()).map(|&&it| u32::from_le_bytes(it)));
}

fn symbols(stub: &[u8]) -> Option<HashMap<&[u8], &[u8; 4]>> {
    let file = ElfFile64::<LittleEndian>::parse(stub).ok()?;
    let mut entries = file.section_by_name(SYMBOL_SECTION)?.data().ok()?;
    let mut addresses = HashMap::new();
    while let Some((address, rest)) = entries.split_first_chunk() {
        let length = rest.iter().position(|&byte| byte == 0)?;
        addresses.insert(&rest[..length], address);
        entries = &rest[length + 1..];
    }
    Some(addresses)
}
