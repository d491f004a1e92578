//! Keeps files off the standard descriptors of a process that starts without them.
//!
//! `open` gives the lowest free descriptor, so with standard output closed, the first file that a
//! program opened would receive all that it prints.

/// Fills each closed standard descriptor with one that acts as if it were still closed: reading and
/// writing fail with `EBADF`, and `exec` does not pass it on.
pub extern "C" fn reserve_standard_descriptors() {
    loop {
        // SAFETY: the path ends with a NUL.
        match unsafe { libc::open(c"/".as_ptr(), libc::O_PATH | libc::O_CLOEXEC) } {
            ..0 => return,
            0..=libc::STDERR_FILENO => {}
            spare => {
                // SAFETY: nothing else knows the descriptor.
                unsafe { libc::close(spare) };
                return;
            }
        }
    }
}

/// Has a Rust executable call [`reserve_standard_descriptors`] before `main`. Rust's own start-up
/// would put `/dev/null` there, where output vanishes with no error.
#[cfg(not(stub))]
#[doc(hidden)]
#[macro_export]
macro_rules! reserve_standard_descriptors_at_start {
    () => {
        #[used]
        #[unsafe(link_section = ".init_array")]
        static RESERVE_STANDARD_DESCRIPTORS: extern "C" fn() = $crate::reserve_standard_descriptors;
    };
}
