//! Reads what the compiler recorded about the program.

use core::ffi::{CStr, c_char, c_int, c_void};
use core::slice;

use flint_abi::profile::Plan;
use flint_abi::{DESCRIPTOR, Descriptor, Import, Places, StackMaps, Table};

use super::heap::StaticTables;
use super::output::{Text, fail};

pub(super) struct Program {
    pub entry: usize,
    pub stack_maps: StackMaps<'static>,
    pub statics: StaticTables,
    pub options: &'static [u8],
    pub profile: Option<Plan>,
    pub needs_v3: bool,
    pub forks: bool,
    imports: &'static [Import],
}

impl Program {
    /// # Safety
    ///
    /// The descriptor must be flintc's, or the zeros of the bare stub.
    pub unsafe fn load() -> Self {
        let descriptor = descriptor();
        if descriptor.entry == 0 {
            fail(format_args!("this is flintc's runtime, with no program added"));
        }
        // SAFETY: each table has the element type that `Descriptor` documents.
        unsafe {
            Self {
                entry: descriptor.entry as usize,
                stack_maps: stack_maps(),
                statics: StaticTables {
                    roots: elements(descriptor.roots),
                    held: elements(descriptor.held),
                    sets: elements(descriptor.sets),
                    mentions: elements(descriptor.mentions),
                },
                options: elements(descriptor.options),
                profile: elements(descriptor.profile).first().copied(),
                needs_v3: descriptor.needs_v3 != 0,
                forks: descriptor.forks != 0,
                imports: elements(descriptor.imports),
            }
        }
    }

    /// Stores the address of each C symbol that the program uses, or fails with its name.
    pub fn link(&self) {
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

/// The program's stack maps.
pub(super) fn stack_maps() -> StackMaps<'static> {
    // SAFETY: the table has words.
    StackMaps(unsafe { elements(descriptor().stack_maps) })
}

/// The places of the program's calls and raises.
pub(super) fn places() -> Places<'static> {
    let Descriptor { places, place_index, .. } = *descriptor();
    // SAFETY: each table has the element type that `Descriptor` documents.
    unsafe { Places { bytes: elements(places), index: elements(place_index) } }
}

fn descriptor() -> &'static Descriptor {
    // SAFETY: the data segment starts with the descriptor.
    unsafe { &*(DESCRIPTOR as usize as *const Descriptor) }
}

/// # Safety
///
/// The table must hold values of type `T`.
pub(super) unsafe fn elements<T>(table: Table) -> &'static [T] {
    // SAFETY: the table is static data that nothing writes to.
    unsafe { slice::from_raw_parts(table.address as usize as *const T, table.length as usize) }
}

/// Loads the mathematics library only on a miss, since it would slow every program's start.
fn find_symbol(name: &CStr) -> Option<*mut c_void> {
    let search = || {
        // SAFETY: the name ends with a NUL, and no library is ever closed.
        let address = unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) };
        (!address.is_null()).then_some(address)
    };
    search().or_else(|| linked_statically(name)).or_else(|| {
        // SAFETY: the name ends with a NUL.
        unsafe { libc::dlopen(c"libm.so.6".as_ptr(), libc::RTLD_LAZY | libc::RTLD_GLOBAL) };
        search()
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
