//! Reads what the compiler recorded about the program.

use alloc::vec::Vec;
use core::ffi::{CStr, c_char, c_int, c_void};
use core::slice;

use flint_abi::profile::Plan;
use flint_abi::{DESCRIPTOR, Descriptor, FrameMap, Import, Places, StackMaps, Table};

use super::heap::StaticTables;
use super::output::{Text, fail};
use super::session;

pub(super) struct Program {
    pub entry: usize,
    pub stack_maps: Maps,
    pub places: Places<'static>,
    pub channel: u32,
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
    /// The address must be that of a descriptor of flintc's, or of the zeros of the bare stub.
    pub unsafe fn load(address: u32) -> Self {
        // SAFETY: the condition is the caller's.
        let descriptor = unsafe { &*(address as usize as *const Descriptor) };
        if descriptor.entry == 0 && descriptor.channel == 0 {
            fail(format_args!("this is flintc's runtime, with no program added"));
        }
        // SAFETY: each table has the element type that `Descriptor` documents.
        unsafe {
            Self {
                entry: descriptor.entry as usize,
                stack_maps: Maps(StackMaps(elements(descriptor.stack_maps))),
                places: places_of(descriptor),
                channel: descriptor.channel,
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

/// The stack maps of all the code in the process: the executable's, and those of a session's phrases.
#[derive(Clone, Copy)]
pub(super) struct Maps(pub StackMaps<'static>);

impl Maps {
    #[inline(always)]
    pub fn find(self, address: u32) -> Option<FrameMap<'static>> {
        self.0.find(address).or_else(|| session::maps_at(address)?.find(address))
    }

    #[inline(always)]
    pub fn frame_words(self, address: u32) -> Option<u32> {
        self.0.frame_words(address).or_else(|| session::maps_at(address)?.frame_words(address))
    }

    /// The slots of a frame, the resident ones included.
    pub fn all_slots(self, address: u32) -> Option<Vec<u32>> {
        Some(session::maps_at(address).unwrap_or(self.0).all_slots(self.find(address)?))
    }
}

/// The program's stack maps.
pub(super) fn stack_maps() -> Maps {
    // SAFETY: the table has words.
    Maps(StackMaps(unsafe { elements(descriptor().stack_maps) }))
}

/// The places of the program's calls and raises.
pub(super) fn places() -> Places<'static> {
    session::places().unwrap_or_else(|| places_of(descriptor()))
}

fn places_of(&Descriptor { places, place_index, .. }: &Descriptor) -> Places<'static> {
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
