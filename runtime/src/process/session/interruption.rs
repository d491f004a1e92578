//! Stops a phrase at Ctrl-C, or when its stack is full, and leaves the heap in order.
//!
//! Generated code does not poll. A signal closes the nursery instead, so the next allocation
//! collects, and the phrase stops after that, between two of its own steps. In case it allocates
//! nothing, a timer repeats the signal, which soon stops it at whichever instruction it is. That
//! is sound because generated code keeps the heap in order at all times: an object is whole before
//! it is stored, and the write barrier comes before the store. The runtime and C get longer to
//! finish, unless they are waiting for the system. A collection is always finished.

use core::ffi::{c_int, c_void};
use core::sync::atomic::Ordering::SeqCst;
use core::sync::atomic::{AtomicBool, AtomicI32, AtomicU32};
use core::{mem, ptr};

use flint_abi::{CODE_BASE, DESCRIPTOR};

use crate::process::backtrace::{self, Backtrace};
use crate::process::profile::timer::Collecting;
use crate::process::{output, real, stack, state};

/// The time between repetitions of the signal.
const PERIOD_NANOSECONDS: i64 = 1_000_000;
/// After so many, generated code is stopped wherever it is.
const PATIENCE: u32 = 10;
/// After so many, the runtime and C are too.
const LONG_PATIENCE: u32 = 500;

static IS_RUNNING: AtomicBool = AtomicBool::new(false);
static IS_DEFERRED: AtomicBool = AtomicBool::new(false);
/// Whether the runtime has been lent the reserve of the stack.
static HAS_OVERFLOWED: AtomicBool = AtomicBool::new(false);
/// How often the signal has come during this phrase.
static SIGNALS: AtomicU32 = AtomicU32::new(0);
static TIMER: AtomicI32 = AtomicI32::new(-1);

/// Without a timer, the user can still repeat the signal.
pub(super) fn install() {
    // SAFETY: the handler has the type that `SA_SIGINFO` needs, and the event is plain data.
    unsafe {
        let (mut action, mut event): (libc::sigaction, libc::sigevent) = mem::zeroed();
        action.sa_sigaction = on_interrupt as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        libc::sigaction(libc::SIGINT, &action, ptr::null_mut());
        (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_SIGNAL, libc::SIGINT);
        let clock = libc::CLOCK_MONOTONIC;
        libc::syscall(libc::SYS_timer_create, clock, &raw const event, TIMER.as_ptr());
    }
}

pub(super) fn begin_phrase() {
    SIGNALS.store(0, SeqCst);
    HAS_OVERFLOWED.store(false, SeqCst);
    IS_DEFERRED.store(false, SeqCst);
    IS_RUNNING.store(true, SeqCst);
}

/// It may be called in a handler, which will not return.
pub(super) fn end_phrase() {
    IS_RUNNING.store(false, SeqCst);
    repeat_after(0);
    // SAFETY: the set is plain data.
    unsafe {
        let mut handled: libc::sigset_t = mem::zeroed();
        libc::sigaddset(&mut handled, libc::SIGINT);
        libc::sigaddset(&mut handled, libc::SIGSEGV);
        libc::sigprocmask(libc::SIG_UNBLOCK, &handled, ptr::null_mut());
    }
}

pub(super) fn is_running() -> bool {
    IS_RUNNING.load(SeqCst)
}

pub(super) fn has_lent_reserve() -> bool {
    HAS_OVERFLOWED.load(SeqCst)
}

/// Does something that must not be left half done.
pub(super) fn deferring(work: impl FnOnce()) {
    IS_DEFERRED.store(true, SeqCst);
    work();
    IS_DEFERRED.store(false, SeqCst);
}

/// Stops the phrase if that is due.
///
/// # Safety
///
/// A collection must just have ended.
pub(in crate::process) unsafe fn heed_interruption() {
    // SAFETY: the program has called the runtime.
    let backtrace = || unsafe { backtrace::of_caller() };
    if HAS_OVERFLOWED.load(SeqCst) {
        stack::overflow(backtrace());
    } else if SIGNALS.load(SeqCst) > 0 {
        deferring(|| stop(backtrace()));
    }
}

/// Whether to go on from a fault in the guard, since it is the runtime's own.
pub(in crate::process) fn defers_overflow(context: &libc::ucontext_t) -> bool {
    if !is_running() {
        return false;
    } else if is_in_generated_code(context) || HAS_OVERFLOWED.swap(true, SeqCst) {
        keep_rounding_mode(context);
        return false;
    }
    close_nursery();
    let reserve = (stack::extent().start - stack::RESERVE_BYTES) as *mut c_void;
    // SAFETY: those pages are the stack's own.
    unsafe {
        libc::mprotect(reserve, stack::RESERVE_BYTES, libc::PROT_READ | libc::PROT_WRITE) == 0
    }
}

unsafe extern "C" fn on_interrupt(_: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    if !is_running() {
        return;
    }
    // SAFETY: the kernel passes the registers.
    let context = unsafe { &*context.cast::<libc::ucontext_t>() };
    let patience = if is_in_generated_code(context) { PATIENCE } else { LONG_PATIENCE };
    let is_due = SIGNALS.fetch_add(1, SeqCst) >= patience || was_waiting(context);
    if is_due && !IS_DEFERRED.load(SeqCst) && !Collecting::is_under_way() {
        keep_rounding_mode(context);
        let (stack, pointer) = (stack::extent(), register(context, libc::REG_RSP) & !7);
        // SAFETY: the address is in the stack.
        stop(unsafe { backtrace::of_full_stack(pointer.clamp(stack.start, stack.end)) });
    }
    close_nursery();
    repeat_after(PERIOD_NANOSECONDS);
}

fn stop(mut backtrace: Backtrace) -> ! {
    output::flush_standard_buffers();
    output::complain(format_args!("interrupted\n{}", backtrace.lines()));
    super::abandon();
    // SAFETY: this is a child of `fork`, which ends as a shell would report it.
    unsafe { libc::_exit(128 + libc::SIGINT) }
}

fn close_nursery() {
    // SAFETY: any heap check may fail.
    unsafe { (&raw mut (*state()).allocation_limit).write_volatile(0) };
}

/// Zero cancels it.
fn repeat_after(nanoseconds: i64) {
    let time = |tv_nsec| libc::timespec { tv_sec: 0, tv_nsec };
    let setting = libc::itimerspec { it_interval: time(0), it_value: time(nanoseconds) };
    // SAFETY: the kernel only reads the setting.
    unsafe { libc::syscall(libc::SYS_timer_settime, TIMER.load(SeqCst), 0, &raw const setting, 0) };
}

/// A handler starts with the default mode, and only its return would bring the program's back.
fn keep_rounding_mode(context: &libc::ucontext_t) {
    // SAFETY: the kernel has saved these registers too, if it says where.
    if let Some(registers) = unsafe { context.uc_mcontext.fpregs.as_ref() } {
        real::set_rounding_mode((registers.mxcsr >> real::SSE_ROUNDING_SHIFT).into());
    }
}

fn register(context: &libc::ucontext_t, number: c_int) -> usize {
    context.uc_mcontext.gregs[number as usize] as usize
}

fn is_in_generated_code(context: &libc::ucontext_t) -> bool {
    (CODE_BASE as usize..DESCRIPTOR as usize).contains(&register(context, libc::REG_RIP))
}

/// Whether the signal has cut a system call short.
fn was_waiting(context: &libc::ucontext_t) -> bool {
    const SYSCALL: [u8; 2] = [0x0f, 0x05];
    let before = (register(context, libc::REG_RIP) - SYSCALL.len()) as *const [u8; 2];
    !is_in_generated_code(context)
        && register(context, libc::REG_RAX) == -libc::EINTR as usize
        // SAFETY: no function starts at the start of its library's code.
        && unsafe { before.read() } == SYSCALL
}
