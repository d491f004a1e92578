//! Reads what the compiler recorded about the program.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ffi::{CStr, c_char, c_int, c_void};
use core::{mem, ptr, slice};

use super::heap::StaticTables;
use super::output::{Text, fail};
use super::system;
use crate::layout::{DESCRIPTOR, Descriptor, Import, Library, StackMaps, Table};

pub(super) struct Program {
    pub entry: usize,
    pub stack_maps: StackMaps<'static>,
    pub statics: StaticTables,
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
                statics: StaticTables {
                    roots: elements(descriptor.roots),
                    held: elements(descriptor.held),
                    sets: elements(descriptor.sets),
                    mentions: elements(descriptor.mentions),
                },
                options: elements(descriptor.options),
                imports: elements(descriptor.imports),
                libraries: elements(descriptor.libraries),
            }
        }
    }

    /// Loads the libraries and finds the imports, or fails with the name of what is missing.
    pub fn link(&self) {
        self.resolve_imports(&self.load_libraries());
    }

    /// Makes the symbols of each library visible to the libraries after it, and returns the handles.
    fn load_libraries(&self) -> Vec<*mut c_void> {
        if !self.libraries.is_empty() {
            load_mathematics();
        }
        let mut handles = Vec::new();
        for library in self.libraries {
            // SAFETY: the name is static and ends with a NUL, and the contents are static bytes.
            // The program's author chose to run the library's code.
            unsafe {
                let name = CStr::from_ptr(library.name as usize as *const c_char);
                let embedded = (library.contents.length > 0)
                    .then(|| as_file(name, elements(library.contents)));
                let path = embedded.as_ref().map_or(name.as_ptr(), |path| path.as_ptr().cast());
                let handle = libc::dlopen(path, libc::RTLD_NOW | libc::RTLD_GLOBAL);
                if handle.is_null() {
                    let name = Text(name.to_bytes());
                    let reason = CStr::from_ptr(libc::dlerror()).to_bytes();
                    // The path of an embedded library would mean nothing to the user.
                    match reason.strip_prefix(CStr::from_ptr(path).to_bytes()) {
                        Some(rest) if embedded.is_some() => fail(format_args!(
                            "cannot start: cannot load the C code linked with `{name}`{}",
                            Text(rest)
                        )),
                        _ => fail(format_args!(
                            "cannot start: cannot load the library `{name}`: {}",
                            Text(reason)
                        )),
                    }
                }
                handles.push(handle);
            }
        }
        handles
    }

    /// Stores the address of each C symbol that the program uses, or fails with its name.
    fn resolve_imports(&self, libraries: &[*mut c_void]) {
        for import in self.imports {
            // SAFETY: the name is static and ends with a NUL.
            let name = unsafe { CStr::from_ptr(import.name as usize as *const c_char) };
            let Some(address) = find_symbol(name, libraries) else {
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

fn load_mathematics() {
    // SAFETY: the name ends with a NUL.
    unsafe { libc::dlopen(c"libm.so.6".as_ptr(), libc::RTLD_LAZY | libc::RTLD_GLOBAL) };
}

/// The program's libraries come before the C library, and the last loaded first, as for a linker.
/// Loads the mathematics library only on a miss, since it would slow every program's start.
fn find_symbol(name: &CStr, libraries: &[*mut c_void]) -> Option<*mut c_void> {
    let search = |handle| {
        // SAFETY: the name ends with a NUL, and no library is ever closed.
        let address = unsafe { libc::dlsym(handle, name.as_ptr()) };
        (!address.is_null()).then_some(address)
    };
    let global = search(libc::RTLD_DEFAULT);
    // A search of a library also finds what its dependencies define.
    let own = libraries.iter().rev().find_map(|&library| {
        search(library).filter(|&address| Some(address) != global && lies_in(address, library))
    });
    own.or(global).or_else(|| linked_statically(name)).or_else(|| {
        load_mathematics();
        search(libc::RTLD_DEFAULT)
    })
}

/// The functions that glibc keeps in `libc_nonshared.a`, where only a linker finds them.
fn linked_statically(name: &CStr) -> Option<*mut c_void> {
    unsafe extern "C" {
        fn at_quick_exit(action: extern "C" fn()) -> c_int;
    }
    Some(match name.to_bytes() {
        b"atexit" => libc::atexit as *mut c_void,
        b"at_quick_exit" => at_quick_exit as *mut c_void,
        b"pthread_atfork" | b"__pthread_atfork" => libc::pthread_atfork as *mut c_void,
        _ => return None,
    })
}

fn lies_in(address: *mut c_void, library: *mut c_void) -> bool {
    const RTLD_DL_LINKMAP: c_int = 2;
    let [mut wanted, mut found] = [ptr::null_mut::<c_void>(); 2];
    // SAFETY: each call stores the address of a library's link map, and the details are plain data.
    unsafe {
        libc::dlinfo(library, libc::RTLD_DI_LINKMAP, (&raw mut wanted).cast());
        libc::dladdr1(address, &mut mem::zeroed(), &raw mut found, RTLD_DL_LINKMAP);
    }
    found == wanted
}
