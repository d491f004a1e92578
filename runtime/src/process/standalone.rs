//! What makes the crate an executable without Rust's standard library.
//!
//! Going without it keeps programs small, and spares them loading `libgcc_s` at every start.

use core::alloc::{GlobalAlloc, Layout};
use core::ffi::{c_char, c_int};
use core::panic::PanicInfo;

use super::output;

#[link(name = "c")]
unsafe extern "C" {}

#[unsafe(no_mangle)]
unsafe extern "C" fn main(count: c_int, arguments: *const *const c_char) -> c_int {
    // SAFETY: this is C's `main`.
    unsafe { super::run(count as usize, arguments) }
}

#[panic_handler]
fn panic(information: &PanicInfo) -> ! {
    output::internal_error(format_args!("{information}"))
}

// The precompiled `core` and `alloc` mention these two, although nothing here unwinds. They are local,
// so that C++ or Rust that is linked with the runtime keeps the real ones.
core::arch::global_asm!("rust_eh_personality:", "_Unwind_Resume:", "ud2");

/// C's allocator, for the runtime's own tables and the temporaries of big integers.
struct Malloc;

#[global_allocator]
static ALLOCATOR: Malloc = Malloc;

/// What `malloc` guarantees on x86-64.
const MALLOC_ALIGNMENT: usize = 16;

// SAFETY: these are C's functions, and blocks that need more alignment use `memalign`.
unsafe impl GlobalAlloc for Malloc {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: both accept any size, and the alignment is a power of two.
        let block = unsafe {
            if layout.align() <= MALLOC_ALIGNMENT {
                libc::malloc(layout.size())
            } else {
                libc::memalign(layout.align(), layout.size())
            }
        };
        if block.is_null() {
            output::fail(format_args!("out of memory: cannot allocate {} bytes", layout.size()));
        }
        block.cast()
    }

    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        // SAFETY: the block came from `alloc`.
        unsafe { libc::free(block.cast()) }
    }
}

// The placeholders that flintc fills, and the end of its addresses. `R` makes the linker keep them.
core::arch::global_asm!(
    ".pushsection .flint.code, \"axR\", @progbits",
    "ud2",
    ".popsection",
    ".pushsection .flint.data, \"awR\", @progbits",
    ".zero 128",
    ".popsection",
    ".pushsection .flint.end, \"aR\", @progbits",
    ".zero 8",
    ".popsection",
);
