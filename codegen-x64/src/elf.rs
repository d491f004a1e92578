//! Writes executables, with no linker.
//!
//! The runtime is already linked, as a stub with a placeholder segment for code and another for
//! data. Generated code is placed at those addresses and needs no relocation. So an executable is
//! the stub with the program appended, and a few headers pointed at what was appended:
//!
//! ```text
//! stub | code | descriptor, data, tables, unwind information | symbols | names | DWARF
//! ```
//!
//! The symbols are the stub's followed by the program's, for debuggers and profilers.
//!
//! A program that has C files has a stub of its own, which the system's linker makes from them, the
//! runtime and the [`glue`]. One that only needs shared libraries names them in the standard stub. A
//! static one takes the stub that has the C library in it, after [`bind_imports`].

mod binding;
mod debugging;
mod dynamic;
mod glue;
mod image;
mod stub;
mod tables;

use flint_abi::{CODE_BASE, DATA_END, DESCRIPTOR};
use flint_runtime::{CODE_SECTION, DATA_SECTION, STUB};

pub use binding::bind_imports;
pub use glue::glue;
pub(crate) use image::Origin;
pub use image::{FrameBase, Image, ImportedSymbol, ProfileRequest, ReturnSlot, Symbol};
use stub::Executable;
pub(crate) use tables::data_segment;

use crate::Error;
pub use crate::dwarf::Provenance;

/// Joins a program with the runtime, and returns the bytes of the executable file.
///
/// # Errors
///
/// If the code or the data does not fit the addresses set aside for it.
pub fn executable(image: &Image) -> Result<Vec<u8>, Error> {
    executable_from(STUB, image, None)
}

/// The same, with a stub that was linked with the program's [`glue`]. Given a `provenance`, the
/// executable describes itself to debuggers.
///
/// # Errors
///
/// As for [`executable`], and if the linker has not kept the placeholders as they must be.
pub fn executable_from(
    stub: &[u8],
    image: &Image,
    provenance: Option<Provenance<'_>>,
) -> Result<Vec<u8>, Error> {
    let fits = |bytes: &[u8], limit: u32| (bytes.len() <= limit as usize).then_some(());
    fits(&image.code, DESCRIPTOR - CODE_BASE).ok_or(Error::CodeTooLarge)?;
    fits(&image.data, DATA_END - DESCRIPTOR).ok_or(Error::DataTooLarge)?;
    let data = data_segment(image);
    fits(&data, DATA_END - DESCRIPTOR).ok_or(Error::DataTooLarge)?;

    let mut file = Executable::from_stub(stub, image.code.len() + data.len())?;
    if image.is_stripped {
        file.strip();
    }
    let placeholders = [CODE_SECTION, DATA_SECTION].map(|name| file.find_section(name));
    let [Some(code_section), Some(data_section)] = placeholders else {
        return Err(Error::UnfitStub);
    };
    if provenance.is_some() {
        debugging::prepare(&mut file);
    }
    file.fill_placeholder(code_section, CODE_BASE, &image.code)?;
    file.fill_placeholder(data_section, DESCRIPTOR, &data)?;
    if !image.libraries.is_empty() {
        dynamic::require_libraries(&mut file, image);
    }
    if provenance.is_some() {
        debugging::add_frames(&mut file, image);
    }
    file.add_symbols(&image.symbols, code_section, data_section);
    if let Some(provenance) = provenance {
        debugging::add_description(&mut file, image, provenance);
    }
    Ok(file.into_bytes())
}
