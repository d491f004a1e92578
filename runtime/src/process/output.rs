//! Output buffers, messages, and every way in which a program ends.
//!
//! Nothing on the way out allocates or waits long for a lock, since it may run in a signal handler or after
//! memory has run out.

use alloc::vec::Vec;
use core::ffi::c_int;
use core::fmt::{self, Write};
use core::ptr;
use core::sync::atomic::{AtomicBool, Ordering};

use flint_abi::{EXCEPTION_TAG, TAG_NAME};

use super::backtrace::{self, Backtrace};
use super::sequence::Sequence;
use super::workers::ending;
use super::workers::threads::Lock;
use super::{heap, profile, session, system};

/// The status after an uncaught exception, or when the stack or the heap is exhausted.
const FAILURE: c_int = 1;

/// The status after a bug in flintc.
const INTERNAL_ERROR: c_int = 101;

/// The open output buffers, oldest first. Being here keeps one alive only while it is not empty.
pub(super) static BUFFERS: Lock<Vec<Buffer>> = Lock::new(Vec::new());

static HAS_LOST_OUTPUT: AtomicBool = AtomicBool::new(false);

/// The bytes at the start of a buffer that count what is pending.
const COUNT_BYTES: usize = 8;

/// The descriptor of a buffer whose pending bytes tell of output that only the program could write.
const NOTICE: c_int = -1;

pub(super) struct Buffer {
    descriptor: c_int,
    /// A large sequence, so that it does not move.
    array: Sequence,
}

impl Buffer {
    fn pending(&self) -> &[u8] {
        // SAFETY: a listed array has not been freed, and starts with its count.
        let (count, bytes) = unsafe { (*self.array.elements::<usize>(), self.array.bytes()) };
        &bytes[COUNT_BYTES..][..count.min(bytes.len() - COUNT_BYTES)]
    }
}

pub(super) unsafe extern "C" fn open_buffer(descriptor: i64, capacity: usize) -> Sequence {
    // SAFETY: this is a safepoint, and the new array has room for its count.
    unsafe {
        let array = heap::allocate_unmoving(COUNT_BYTES + capacity);
        array.elements::<u64>().write(0);
        BUFFERS.with(|buffers| buffers.push(Buffer { descriptor: descriptor as c_int, array }));
        array
    }
}

pub(super) unsafe extern "C" fn close_buffer(array: Sequence) {
    BUFFERS.with(|buffers| {
        if let Some(index) = buffers.iter().rposition(|buffer| buffer.array == array) {
            buffers.remove(index);
        }
    });
}

/// Forgets the buffers that a collection is about to free. `survives` is told whether one is needed.
pub(super) fn sweep_buffers(mut survives: impl FnMut(Sequence, bool) -> bool) {
    BUFFERS.with(|all| all.retain(|buffer| survives(buffer.array, !buffer.pending().is_empty())));
}

/// Writes what is pending in every buffer, and reports each that cannot be written.
pub(super) fn flush_buffers() {
    flush(|_| true);
}

/// The same for standard output and standard error, which the top level is about to write to.
pub(super) fn flush_standard_buffers() {
    flush(|descriptor| matches!(descriptor, libc::STDOUT_FILENO | libc::STDERR_FILENO));
}

/// A session goes on, so what is pending for its own writers is not lost.
fn flush_before_failure() {
    flush(|descriptor| descriptor != NOTICE || !session::is_active());
}

fn flush(is_wanted: impl Fn(c_int) -> bool) {
    ending::claim();
    // SAFETY: the program or the phrase is ending, so whatever was using the list will not resume.
    let buffers = unsafe { BUFFERS.unguarded() };
    for buffer in buffers.iter().filter(|buffer| is_wanted(buffer.descriptor)) {
        let pending =
            buffer.pending().get(ending::already_written(buffer.array)..).unwrap_or_default();
        // SAFETY: the array starts with its count, which is no part of `pending`.
        unsafe { buffer.array.elements::<usize>().write(0) };
        if buffer.descriptor != NOTICE {
            write_at_exit(buffer.descriptor, pending);
        } else if !pending.is_empty() {
            HAS_LOST_OUTPUT.store(true, Ordering::Relaxed);
            _ = system::write_all(libc::STDERR_FILENO, pending);
        }
    }
}

/// A failure is reported, and becomes the program's.
pub(super) fn write_at_exit(descriptor: c_int, bytes: &[u8]) {
    if let Err(error) = system::write_all(descriptor, bytes) {
        HAS_LOST_OUTPUT.store(true, Ordering::Relaxed);
        let reason = Text(system::error_text(error));
        report(format_args!("cannot write to {} at exit: {reason}", File(descriptor)));
    }
}

/// Has C's `exit` end by flushing the buffers. C may call it, and its handlers may call the program.
pub(super) fn finish_at_exit() {
    extern "C" fn finish() {
        flush_buffers();
        // SAFETY: nothing else in the runtime is running, and a null stream means all of C's.
        unsafe {
            heap::report_summary();
            profile::finish();
            if HAS_LOST_OUTPUT.load(Ordering::Relaxed) {
                libc::fflush(ptr::null_mut());
                libc::_exit(FAILURE);
            }
        }
    }
    // SAFETY: the function is static.
    unsafe { libc::atexit(finish) };
}

pub(super) unsafe extern "C" fn exit(status: i64) -> ! {
    flush_buffers();
    // SAFETY: nothing else in the runtime is running. C's `exit` flushes C's own streams.
    unsafe { libc::exit(status as c_int) }
}

pub(super) unsafe extern "C" fn unhandled_exception(exception: *const *const Sequence) -> ! {
    flush_before_failure();
    // SAFETY: an exception holds its tag, and a tag its name.
    unsafe {
        let tag = *exception.byte_offset(EXCEPTION_TAG as isize);
        let name = *tag.byte_offset(TAG_NAME as isize);
        let mut backtrace = backtrace::of_unhandled(exception as usize);
        complain(format_args!(
            "unhandled exception: {}\n{}",
            Text(name.bytes()),
            backtrace.lines()
        ));
        session::abandon();
        exit(FAILURE.into())
    }
}

pub(super) extern "C" fn unreachable() -> ! {
    internal_error(format_args!("the program reached code that was marked unreachable"))
}

/// Ends a program that cannot go on.
pub(super) fn fail(message: fmt::Arguments) -> ! {
    stop(format_args!("{message}\n"), FAILURE)
}

/// The same, and says where the program was.
pub(super) fn fail_at(message: fmt::Arguments, mut backtrace: Backtrace) -> ! {
    stop(format_args!("{message}\n{}", backtrace.lines()), FAILURE)
}

/// Ends a program that has met a bug in the compiler or the runtime.
pub(super) fn internal_error(message: fmt::Arguments) -> ! {
    stop(format_args!("internal error: {message}\nThis is a bug in flintc.\n"), INTERNAL_ERROR)
}

fn stop(message: fmt::Arguments, status: c_int) -> ! {
    flush_before_failure();
    complain(message);
    if status == FAILURE {
        session::abandon();
    }
    profile::finish();
    // SAFETY: `_exit` may be called anywhere.
    unsafe { libc::_exit(status) }
}

/// Writes a line to standard error.
pub(super) fn report(message: fmt::Arguments) {
    complain(format_args!("{message}\n"));
}

pub(super) fn complain(text: fmt::Arguments) {
    let mut line = Line { bytes: [0; 256], length: 0 };
    _ = line.write_fmt(text);
    line.flush();
}

/// Gathers the pieces of a message, so that a line of ordinary length is one `write`.
struct Line {
    bytes: [u8; 256],
    length: usize,
}

impl Line {
    fn flush(&mut self) {
        _ = system::write_all(libc::STDERR_FILENO, &self.bytes[..self.length]);
        self.length = 0;
    }
}

impl Write for Line {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for byte in text.bytes() {
            if self.length == self.bytes.len() {
                self.flush();
            }
            self.bytes[self.length] = byte;
            self.length += 1;
        }
        Ok(())
    }
}

/// Shows what a file descriptor is open on.
struct File(c_int);

impl fmt::Display for File {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.0 == libc::STDOUT_FILENO {
            return f.write_str("standard output");
        }
        let (mut link, mut path) = (Line { bytes: [0; 256], length: 0 }, [0_u8; 1024]);
        write!(link, "/proc/self/fd/{}", self.0)?;
        // SAFETY: zeros follow the link's name, and the path is writable.
        let length = unsafe {
            libc::readlink(link.bytes.as_ptr().cast(), path.as_mut_ptr().cast(), path.len())
        };
        match usize::try_from(length) {
            Ok(length) if path[0] == b'/' => Text(&path[..length]).fmt(f),
            _ => write!(f, "file descriptor {}", self.0),
        }
    }
}

/// Shows bytes that are probably UTF-8.
pub(super) struct Text<'a>(pub &'a [u8]);

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0
            .utf8_chunks()
            .try_for_each(|chunk| write!(f, "{}{}", chunk.valid(), chunk.invalid().escape_ascii()))
    }
}

/// Shows a number of bytes in a convenient unit.
pub(super) struct Size(pub usize);

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            bytes if bytes < 10 << 10 => write!(f, "{bytes} B"),
            bytes if bytes < 10 << 20 => write!(f, "{} KB", bytes >> 10),
            bytes => write!(f, "{} MB", bytes >> 20),
        }
    }
}
