//! Samples the program's processor time, unseen by the program.
//!
//! Each worker's timer follows the clock of its thread. It is none of those that `setitimer` and
//! `alarm` set, and it stands still while the program waits, so it interrupts no system call. Its
//! signal is the last real-time one, which the C library gives up for it: `SIGRTMAX` is then one less,
//! and the Basis neither blocks nor catches a signal beyond that.
//!
//! A sample may fall on any instruction. In generated code, the table of heights says where the
//! return address is. Elsewhere, the newest frame is the one that has called the runtime or C.

use core::ffi::{c_int, c_void};
use core::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use core::sync::atomic::{AtomicBool, compiler_fence};
use core::{mem, ptr};

use flint_abi::profile::{Height, Node};
use flint_abi::{CODE_BASE, DESCRIPTOR, Entry};

use super::chain::{Chain, Start};
use super::recording::Recording;
use crate::process::output::fail;
use crate::process::program::Maps;
use crate::process::segments::Boundary;
use crate::process::{stack, state, system, workers};

unsafe extern "C" {
    /// Takes a signal out of the range from `SIGRTMIN` to `SIGRTMAX`: the last, if given zero.
    fn __libc_allocate_rtsig(is_urgent: c_int) -> c_int;
}

/// The kernel looks at the timer once a tick, which may be less often.
const PERIOD_NANOSECONDS: i64 = 2_000_000;

/// How many of the newest frames a sample has. So many take about a hundredth of the period.
const DEPTH: usize = 512;

/// How much of C's stack is searched for the stack pointer of the generated code that called it.
const FOREIGN_WORDS: usize = 16 << 10;

/// How many words of arguments a call of C is taken to push, at most.
const PUSHED_WORDS: usize = 16;

const RBX: u32 = 3;
const RSP: u32 = 4;

/// While objects and return addresses move, a sample does not look at them.
static IS_COLLECTING: AtomicBool = AtomicBool::new(false);

pub(in crate::process) struct Sampler {
    recording: Recording,
    heights: &'static [Height],
    chain: Chain,
    signal: c_int,
    /// The thread's clock at the last sample.
    last: u64,
}

/// For as long as this lasts, time is charged to the collector.
pub(in crate::process) struct Collecting(());

impl Collecting {
    pub fn end() {
        IS_COLLECTING.store(false, Release);
    }

    pub fn is_under_way() -> bool {
        IS_COLLECTING.load(Relaxed)
    }

    pub fn begin() -> Self {
        IS_COLLECTING.store(true, Relaxed);
        compiler_fence(SeqCst);
        Self(())
    }
}

impl Drop for Collecting {
    fn drop(&mut self) {
        Self::end();
    }
}

/// # Safety
///
/// The program must not have started, but it must have its stack.
pub(super) unsafe fn install(recording: Recording, maps: Maps, heights: &'static [Height]) {
    // SAFETY: no timer is running yet, and the handler has the type that `SA_SIGINFO` needs.
    unsafe {
        let signal = __libc_allocate_rtsig(0);
        for worker in workers::all() {
            let chain = Chain::new(DEPTH, maps);
            *worker.sampler.get() = Some(Sampler { recording, heights, chain, signal, last: 0 });
        }
        let (mut action, mut own): (libc::sigaction, libc::sigset_t) = mem::zeroed();
        action.sa_sigaction = on_timer as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESTART;
        libc::sigfillset(&raw mut action.sa_mask);
        libc::sigaction(signal, &raw const action, ptr::null_mut());
        // The parent may have blocked it.
        libc::sigaddset(&raw mut own, signal);
        libc::sigprocmask(libc::SIG_UNBLOCK, &raw const own, ptr::null_mut());
        start();
    }
}

/// Starts this worker's timer, if time is being sampled. Neither a child nor a program that replaces
/// this one inherits it.
///
/// # Safety
///
/// The worker must have no timer running.
pub(in crate::process) unsafe fn start() {
    let period = libc::timespec { tv_sec: 0, tv_nsec: PERIOD_NANOSECONDS };
    let setting = libc::itimerspec { it_interval: period, it_value: period };
    // SAFETY: the event is plain data, and the kernel only reads it and the setting.
    let has_started = unsafe {
        let Some(sampler) = workers::current().sampler.get() else { return };
        sampler.last = processor_time();
        let (mut event, mut timer): (libc::sigevent, c_int) = (mem::zeroed(), 0);
        event.sigev_notify = libc::SIGEV_THREAD_ID;
        event.sigev_signo = sampler.signal;
        event.sigev_notify_thread_id = libc::syscall(libc::SYS_gettid) as c_int;
        let clock = libc::CLOCK_THREAD_CPUTIME_ID;
        libc::syscall(libc::SYS_timer_create, clock, &raw const event, &raw mut timer) == 0
            && libc::syscall(libc::SYS_timer_settime, timer, 0, &raw const setting, 0) == 0
    };
    if !has_started {
        fail(format_args!("cannot record a profile: the system gives no timer"));
    }
}

fn processor_time() -> u64 {
    system::clock(libc::CLOCK_THREAD_CPUTIME_ID)
}

unsafe extern "C" fn on_timer(_: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes the interrupted registers, and this handler never interrupts itself.
    unsafe {
        let Some(sampler) = workers::current().sampler.get() else { return };
        let registers = Registers(&(*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs);
        let node = if IS_COLLECTING.load(Relaxed) {
            sampler.recording.node_for(&[Node::COLLECTOR])
        } else {
            let start = sampler.newest_frame(registers);
            sampler.recording.node_for(sampler.chain.walk(start))
        };
        let now = processor_time();
        node.weight.fetch_add(now - mem::replace(&mut sampler.last, now), Relaxed);
        sampler.recording.count_sample();
    }
}

#[derive(Clone, Copy)]
struct Registers<'a>(&'a [libc::greg_t; 23]);

impl Registers<'_> {
    /// The register with this number, which is one that a [`Height`] may name.
    fn get(self, register: u32) -> usize {
        let index = match register {
            RSP => libc::REG_RSP,
            RBX => libc::REG_RBX,
            _ => libc::REG_R11,
        };
        self.0[index as usize] as usize
    }

    fn instruction(self) -> usize {
        self.0[libc::REG_RIP as usize] as usize
    }
}

impl Sampler {
    /// # Safety
    ///
    /// The registers must be those of the program, which is not collecting.
    unsafe fn newest_frame(&self, registers: Registers) -> Start {
        // SAFETY: the program is interrupted.
        let (foreign_call, runtime_call) =
            unsafe { ((*state()).foreign_call, (*state()).stack_pointer) };
        let top = registers.get(RSP);
        if foreign_call != 0 {
            return self.called_from(foreign_call, top).unwrap_or_default();
        }
        if is_code(registers.instruction()) {
            let address = registers.instruction() as u32;
            let height = self.height_at(address).filter(|it| it.register != Height::NO_FRAME);
            let slot = height.map(|it| registers.get(it.register) + it.offset as usize);
            return Start { running: Some(address), slot };
        }
        // A trampoline has not yet said where it was called from, or like the write barrier never does.
        let unannounced = || {
            let slots = [top, top + 8].into_iter();
            slots
                .filter(|&slot| self.has_called_runtime(slot))
                .find_map(|it| self.called_from(it, top))
        };
        (self.called_from(runtime_call, top).or_else(unannounced))
            .or_else(|| self.caller_of_c(registers))
            .unwrap_or_default()
    }

    /// The frame whose call, made with nothing pushed out of turn, left its return address in `slot`.
    fn called_from(&self, slot: usize, top: usize) -> Option<Start> {
        let address = code_in(slot).filter(|_| slot >= top)?;
        let height = self.height_at(address - 1).filter(|it| it.register == RSP)?;
        Some(Start { running: Some(address - 1), slot: Some(slot + 8 + height.offset as usize) })
    }

    /// Whether `slot` holds the address after a `call [entry]`.
    fn has_called_runtime(&self, slot: usize) -> bool {
        let entries = Entry::ALL[0].address()..=Entry::ALL[Entry::ALL.len() - 1].address();
        code_in(slot).is_some_and(|address| {
            // SAFETY: the height is that of an earlier instruction, so these bytes are code.
            self.height_at(address - 4).is_some()
                && entries.contains(&unsafe { ptr::read_unaligned((address - 4) as *const u32) })
        })
    }

    /// Generated code keeps its stack pointer in `rbx` while C runs, and C either leaves that register
    /// alone or saves it on the stack. The right value has the return address of such a call just below
    /// it, and a frame above.
    fn caller_of_c(&self, registers: Registers) -> Option<Start> {
        let top = registers.get(RSP);
        let saved = (0..FOREIGN_WORDS).map_while(|index| word(top + 8 * index));
        [registers.get(RBX)].into_iter().chain(saved).find_map(|bottom| {
            word(bottom).filter(|_| bottom > top)?;
            let slots =
                (0..PUSHED_WORDS).step_by(2).map(|pushed| (bottom & !15) - 8 * (pushed + 1));
            let address = slots.take_while(|&it| it >= top).find_map(code_in)?;
            let height = self.height_at(address - 1).filter(|it| it.register == RBX)?;
            let slot = bottom + height.offset as usize;
            self.is_frame(slot).then_some(Start { running: Some(address - 1), slot: Some(slot) })
        })
    }

    /// Whether a function could have its return address in `slot`.
    fn is_frame(&self, slot: usize) -> bool {
        code_in(slot).is_some_and(|address| self.chain.maps.find(address).is_some())
            // SAFETY: the program is interrupted.
            || Boundary::above(slot as *mut usize) as usize == unsafe { (*state()).stack_base }
    }

    /// The table ends with the end of the code, beyond which there is no height.
    fn height_at(&self, address: u32) -> Option<Height> {
        let later = self.heights.partition_point(|height| height.address <= address);
        self.heights.get(later.checked_sub(1)?).copied().filter(|_| later < self.heights.len())
    }
}

/// What `slot` stands for, if it is a word of the program's stack.
fn word(slot: usize) -> Option<usize> {
    let is_on_stack = slot.is_multiple_of(8) && stack::extent().contains(&slot);
    // SAFETY: the slot is on the stack.
    is_on_stack.then(|| unsafe { stack::return_address(slot as *mut usize) })
}

fn code_in(slot: usize) -> Option<u32> {
    word(slot).filter(|&word| is_code(word)).map(|address| address as u32)
}

fn is_code(address: usize) -> bool {
    (CODE_BASE as usize..DESCRIPTOR as usize).contains(&address)
}
