//! Interrupts. A signal only sets a bit, which generated code polls.

use core::ffi::{c_int, c_void};
use core::sync::atomic::{AtomicU64, Ordering};
use core::{mem, ptr};

use super::{stack, state};

/// No process can catch these two signals, so their numbers stand for the collector's events.
pub(super) const WEAK_POINTER_EMPTIED: c_int = libc::SIGKILL;
pub(super) const COLLECTED: c_int = libc::SIGSTOP;
const EVENTS: u64 = bit(WEAK_POINTER_EMPTIED) | bit(COLLECTED);

static WANTED_EVENTS: AtomicU64 = AtomicU64::new(0);

const fn bit(signal: c_int) -> u64 {
    1 << (signal - 1)
}

fn interrupts() -> &'static AtomicU64 {
    // SAFETY: the state block is static, and generated code only loads this word.
    unsafe { AtomicU64::from_ptr(&raw mut (*state()).interrupts) }
}

fn note(signal: c_int) {
    interrupts().fetch_or(bit(signal), Ordering::Relaxed);
}

/// A fault cannot wait for a poll, since returning from it would only repeat it.
unsafe extern "C" fn on_signal(signal: c_int, details: *mut libc::siginfo_t, context: *mut c_void) {
    let is_memory = matches!(signal, libc::SIGSEGV | libc::SIGBUS);
    // SAFETY: the kernel passes the details, whose code is positive unless a process sent the signal.
    unsafe {
        if !(is_memory || matches!(signal, libc::SIGILL | libc::SIGFPE)) || (*details).si_code <= 0
        {
            return note(signal);
        }
        libc::signal(signal, libc::SIG_DFL);
        if is_memory {
            stack::on_fault(signal, details, context);
        }
    }
}

/// Tells the program of one of the collector's events, if it has asked.
pub(super) fn note_event(event: c_int) {
    if WANTED_EVENTS.load(Ordering::Relaxed) & bit(event) != 0 {
        note(event);
    }
}

/// Whether a signal is waiting for its handler, so that a system call should not be restarted.
pub(super) fn is_pending() -> bool {
    interrupts().load(Ordering::Relaxed) & !EVENTS != 0
}

pub(super) extern "C" fn take_pending() -> u64 {
    interrupts().swap(0, Ordering::Relaxed)
}

/// Without `SA_RESTART`, so that the handler can run even if the program is waiting for input.
pub(super) extern "C" fn catch(signal: c_int) {
    if bit(signal) & EVENTS != 0 {
        WANTED_EVENTS.fetch_or(bit(signal), Ordering::Relaxed);
        return;
    }
    // SAFETY: the handler has the type that `SA_SIGINFO` needs, and if the program is to go on,
    // only changes an atomic word.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = on_signal as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        libc::sigaction(signal, &action, ptr::null_mut());
    }
}
