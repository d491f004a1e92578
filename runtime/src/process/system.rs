//! The `sys.*` primitives that reach the operating system.

use alloc::vec::Vec;
use core::ffi::{CStr, c_char, c_int};
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::Relaxed;
use core::{mem, slice};

use super::sequence::{self, Sequence};
use super::workers::{self, outside};
use super::{Global, heap};

/// The program's name and arguments, each followed by a NUL.
static ARGUMENTS: Global<Vec<u8>> = Global::new(Vec::new());

static IS_LINE_OPEN: AtomicBool = AtomicBool::new(false);

unsafe extern "C" {
    static environ: *const *const c_char;
}

pub(super) unsafe extern "C" fn open(path: Sequence, flags: i64, mode: i64) -> i64 {
    // SAFETY: the operand is a string, and the call blocks.
    unsafe {
        let bytes = path.bytes();
        outside::during(&[path.0 as usize], || open_path(bytes, flags as c_int, mode as _))
    }
}

pub(super) fn open_path(path: &[u8], flags: c_int, mode: libc::mode_t) -> i64 {
    if path.contains(&0) {
        return -i64::from(libc::EINVAL);
    }
    let path = [path, b"\0"].concat();
    // SAFETY: the path ends with a NUL.
    retrying(|| unsafe { libc::open(path.as_ptr().cast(), flags, mode) } as isize)
}

pub(super) unsafe extern "C" fn close(descriptor: i64) -> i64 {
    // SAFETY: the call blocks.
    unsafe { outside::during(&[], || close_descriptor(descriptor)) }
}

pub(super) fn close_descriptor(descriptor: i64) -> i64 {
    // SAFETY: the runtime keeps no descriptor of its own. Linux closes the descriptor even when it
    // reports an interruption, so this must not be tried again.
    result(unsafe { libc::close(descriptor as c_int) } as isize)
}

pub(super) unsafe extern "C" fn read(file: i64, bytes: Sequence, from: usize, count: usize) -> i64 {
    // SAFETY: the range is in bounds.
    let buffer = unsafe { slice::from_raw_parts_mut(bytes.elements::<u8>().add(from), count) };
    let read = || match file as c_int {
        libc::STDIN_FILENO if super::session::is_active() => read_line(buffer),
        descriptor => read_some(descriptor, buffer),
    };
    // SAFETY: the call blocks, and so is a safepoint.
    unsafe { outside::during(&[bytes.0 as usize], read) }
}

pub(super) fn read_some(descriptor: c_int, buffer: &mut [u8]) -> i64 {
    // SAFETY: the slice is writable.
    retrying(|| unsafe { libc::read(descriptor, buffer.as_mut_ptr().cast(), buffer.len()) })
}

/// Reads no further than the end of a line, since the top level's next phrases may follow it.
fn read_line(buffer: &mut [u8]) -> i64 {
    for (count, byte) in (0..).zip(buffer.iter_mut()) {
        match read_some(libc::STDIN_FILENO, slice::from_mut(byte)) {
            1 if *byte == b'\n' => return count + 1,
            1 => {}
            outcome => return if count == 0 { outcome } else { count },
        }
    }
    buffer.len() as i64
}

pub(super) unsafe extern "C" fn write(
    file: i64,
    bytes: Sequence,
    from: usize,
    count: usize,
) -> i64 {
    // SAFETY: the range is in bounds, and the call blocks.
    unsafe {
        let range = &bytes.bytes()[from..from + count];
        let writing = &workers::current().writing;
        let write = || writing.during(bytes, || write_some(file as c_int, range));
        let written = outside::during(&[bytes.0 as usize], write);
        writing.forget();
        written
    }
}

/// Whether what has been written to standard output since the last call ends within a line.
pub(super) fn take_open_line() -> bool {
    IS_LINE_OPEN.swap(false, Relaxed)
}

fn write_some(descriptor: c_int, bytes: &[u8]) -> i64 {
    if let (libc::STDOUT_FILENO, Some(&last)) = (descriptor, bytes.last()) {
        IS_LINE_OPEN.store(last != b'\n', Relaxed);
    }
    // SAFETY: the slice is readable.
    retrying(|| unsafe { libc::write(descriptor, bytes.as_ptr().cast(), bytes.len()) })
}

/// Writes until all is written, waiting even if the descriptor is non-blocking. Fails with `errno`.
pub(super) fn write_all(descriptor: c_int, mut bytes: &[u8]) -> Result<(), c_int> {
    while !bytes.is_empty() {
        match write_some(descriptor, bytes) {
            written @ 1.. => bytes = &bytes[written as usize..],
            0 => return Err(libc::EIO),
            error => match -error as c_int {
                libc::EINTR | libc::EAGAIN => {
                    let mut request =
                        libc::pollfd { fd: descriptor, events: libc::POLLOUT, revents: 0 };
                    // SAFETY: there is one request.
                    unsafe { libc::poll(&mut request, 1, -1) };
                }
                error => return Err(error),
            },
        }
    }
    Ok(())
}

/// The first page of a file, which is all that the kernel's small files have.
pub(super) fn read_small_file(path: &[u8]) -> Option<Vec<u8>> {
    let descriptor @ 0.. = open_path(path, libc::O_RDONLY | libc::O_CLOEXEC, 0) else {
        return None;
    };
    let mut page = [0_u8; 4096];
    // SAFETY: the array is writable.
    let count = unsafe { libc::read(descriptor as c_int, page.as_mut_ptr().cast(), page.len()) };
    close_descriptor(descriptor);
    Some(page[..usize::try_from(count).ok()?].to_vec())
}

/// Repeats a call for as long as a signal interrupts it, unless the program has a handler to run.
fn retrying(mut call: impl FnMut() -> isize) -> i64 {
    loop {
        let outcome = result(call());
        if outcome != -i64::from(libc::EINTR) || super::signals::is_pending() {
            return outcome;
        }
    }
}

/// Turns C's -1 into the negated `errno`.
pub(super) fn result(value: isize) -> i64 {
    // SAFETY: the C library gives every thread an `errno`.
    if value < 0 { -i64::from(unsafe { *libc::__errno_location() }) } else { value as i64 }
}

/// Runs `action`, and hides its effect on `errno` from a program that is about to read it.
pub(super) fn preserving_errno<T>(action: impl FnOnce() -> T) -> T {
    // SAFETY: the C library gives every thread an `errno`.
    let (location, saved) = unsafe { (libc::__errno_location(), *libc::__errno_location()) };
    let value = action();
    // SAFETY: as above.
    unsafe { *location = saved };
    value
}

pub(super) fn set_arguments(arguments: &[&[u8]]) {
    let terminated = arguments.iter().flat_map(|argument| argument.iter().copied().chain([0]));
    // SAFETY: the program has not started.
    unsafe { *ARGUMENTS.get() = terminated.collect() };
}

pub(super) unsafe extern "C" fn arguments() -> Sequence {
    // SAFETY: this is a safepoint, and the arguments no longer change.
    unsafe { sequence::string(ARGUMENTS.get()) }
}

pub(super) unsafe extern "C" fn environment() -> Sequence {
    let mut text = Vec::new();
    // SAFETY: this is a safepoint, and `environ` is null or a list of strings that ends with null.
    unsafe {
        let mut entry = environ;
        while !entry.is_null() && !(*entry).is_null() {
            text.extend_from_slice(CStr::from_ptr(*entry).to_bytes_with_nul());
            entry = entry.add(1);
        }
        sequence::string(&text)
    }
}

/// The value that an environment variable has at start-up.
pub(super) fn variable(name: &CStr) -> Option<&'static [u8]> {
    // SAFETY: the strings that a process starts with last as long as it does.
    unsafe {
        let value = libc::getenv(name.as_ptr());
        (!value.is_null()).then(|| CStr::from_ptr(value).to_bytes())
    }
}

pub(super) unsafe extern "C" fn error_message(error: i64) -> Sequence {
    // SAFETY: this is a safepoint.
    unsafe { sequence::string(error_text(error as c_int)) }
}

/// What an `errno` means. For an unknown one, the text lasts only until the next call.
pub(super) fn error_text(error: c_int) -> &'static [u8] {
    // SAFETY: `strerror` gives a string for any number.
    unsafe { CStr::from_ptr(libc::strerror(error)).to_bytes() }
}

pub(super) unsafe extern "C" fn measure(which: i64) -> u64 {
    let nanoseconds = |time: libc::timeval| (time.tv_sec * 1_000_000 + time.tv_usec) as u64 * 1000;
    match which {
        0 => clock(libc::CLOCK_REALTIME),
        1 => now(),
        2 => nanoseconds(usage().ru_utime),
        3 => nanoseconds(usage().ru_stime),
        _ => heap::measure(which),
    }
}

/// A monotonic clock, in nanoseconds.
pub(super) fn now() -> u64 {
    clock(libc::CLOCK_MONOTONIC)
}

pub(super) fn clock(clock: libc::clockid_t) -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `clock_gettime` only fills the structure.
    unsafe { libc::clock_gettime(clock, &mut time) };
    (time.tv_sec * 1_000_000_000 + time.tv_nsec) as u64
}

fn usage() -> libc::rusage {
    // SAFETY: the structure is plain data, and `getrusage` only fills it.
    unsafe {
        let mut usage = mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage
    }
}
