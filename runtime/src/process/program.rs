//! Reads what the compiler recorded about the program.

use alloc::format;
use alloc::string::String;
use core::ffi::{CStr, c_char, c_void};
use core::slice;

use super::output::{Text, fail};
use super::system;
use crate::layout::{DESCRIPTOR, Descriptor, Import, Library, RootRange, StackMaps, Table};

pub(super) struct Program {
    pub entry: usize,
    pub stack_maps: StackMaps<'static>,
    pub roots: &'static [RootRange],
    pub options: &'static [u8],
    imports: &'static [Import],
    libraries: &'static [Library],
}

impl Program {
    /// # Safety
    ///
    /// The descriptor must be flintc's, or the zeros of the bare stub.
    pub unsafe fn load() -> Self {
        // SAFETY: the data segment starts with the descriptor.
        let descriptor = unsafe { *(DESCRIPTOR as usize as *const Descriptor) };
        if descriptor.entry == 0 {
            fail(format_args!("this is flintc's runtime, with no program added"));
        }
        // SAFETY: each table has the element type that `Descriptor` documents.
        unsafe {
            Self {
                entry: descriptor.entry as usize,
                stack_maps: StackMaps(elements(descriptor.stack_maps)),
                roots: elements(descriptor.roots),
                options: elements(descriptor.options),
                imports: elements(descriptor.imports),
                libraries: elements(descriptor.libraries),
            }
        }
    }

    /// Makes the symbols of each library visible to the imports and to the libraries after it.
    pub fn load_libraries(&self) {
        for library in self.libraries {
            // SAFETY: the name is static and ends with a NUL, and the contents are static bytes.
            // The program's author chose to run the library's code.
            unsafe {
                let name = CStr::from_ptr(library.name as usize as *const c_char);
                let embedded = (library.contents.length > 0)
                    .then(|| as_file(name, elements(library.contents)));
                let path = embedded.as_ref().map_or(name.as_ptr(), |path| path.as_ptr().cast());
                if libc::dlopen(path, libc::RTLD_LAZY | libc::RTLD_GLOBAL).is_null() {
                    let [name, reason] =
                        [name, CStr::from_ptr(libc::dlerror())].map(|text| Text(text.to_bytes()));
                    fail(format_args!("cannot start: cannot load the library `{name}`: {reason}"));
                }
            }
        }
    }

    /// Stores the address of each C symbol that the program uses, or fails with its name.
    pub fn resolve_imports(&self) {
        for import in self.imports {
            // SAFETY: the name is static and ends with a NUL.
            let name = unsafe { CStr::from_ptr(import.name as usize as *const c_char) };
            let Some(address) = find_symbol(name) else {
                let name = Text(name.to_bytes());
                fail(format_args!(
                    "cannot start: no C symbol `{name}` in libc, libm or a linked library"
                ));
            };
            // SAFETY: the compiler set this word of static data aside.
            unsafe { *(import.word as usize as *mut *mut c_void) = address };
        }
    }
}

/// # Safety
///
/// The table must hold values of type `T`.
unsafe fn elements<T>(table: Table) -> &'static [T] {
    // SAFETY: the table is static data that nothing writes to.
    unsafe { slice::from_raw_parts(table.address as usize as *const T, table.length as usize) }
}

/// A path, with its NUL, at which the loader finds these bytes. The descriptor stays open, because
/// the loader would take another file at the same path for this one.
fn as_file(name: &CStr, contents: &[u8]) -> String {
    // SAFETY: the name ends with a NUL.
    let descriptor = unsafe { libc::memfd_create(name.as_ptr(), libc::MFD_CLOEXEC) };
    system::write_all(descriptor, contents);
    format!("/proc/self/fd/{descriptor}\0")
}

/// Loads the mathematics library only on a miss, since it would slow every program's start.
fn find_symbol(name: &CStr) -> Option<*mut c_void> {
    // SAFETY: both names end with a NUL.
    let address = unsafe {
        let address = libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr());
        if address.is_null() {
            libc::dlopen(c"libm.so.6".as_ptr(), libc::RTLD_LAZY | libc::RTLD_GLOBAL);
            libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr())
        } else {
            address
        }
    };
    (!address.is_null()).then_some(address)
}
