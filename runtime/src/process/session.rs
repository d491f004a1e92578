//! Runs the phrases of a top level, as [`flint_abi::session`] describes.
//!
//! Between phrases the process waits on C's stack, and the program's is empty. A phrase never
//! returns: however it ends, its frames are dropped and [`serve`] starts afresh. So whatever ends an
//! executable with a message ends only the phrase here. [`interruption`] stops one that is running.
//!
//! A session has one worker, so a lock that is held when a phrase ends is that phrase's.

mod interruption;

use alloc::vec;
use alloc::vec::Vec;
use core::arch::asm;
use core::ffi::c_int;
use core::ops::Range;
use core::slice;

use flint_abi::session::{FIRST_CODE, Message, Request, SLOTS};
use flint_abi::{Places, RootRange, StackMaps, Table};

pub(super) use self::interruption::{defers_overflow, heed_interruption};
use super::mapping::{Mapping, PAGE};
use super::output::{self, fail};
use super::profile::timer::Collecting;
use super::program::Program;
use super::sequence::Sequence;
use super::{Global, heap, segments, stack, state, system};

static SESSION: Global<Option<Session>> = Global::new(None);

struct Session {
    channel: c_int,
    /// A child of `fork` has another, and is no part of the session.
    process: libc::pid_t,
    /// Where on C's stack [`serve`] starts.
    home: usize,
    code: Mapping,
    /// The slots, and then the data of each phrase.
    data: Mapping,
    /// Those that the running phrase fills.
    own_slots: Range<u32>,
    /// Where each phrase's code starts, in increasing order.
    maps: Vec<(u32, StackMaps<'static>)>,
    places: Vec<u8>,
    place_index: Vec<[u32; 2]>,
}

fn session() -> Option<&'static mut Session> {
    // SAFETY: it changes only between phrases, when signals' handlers leave it alone.
    unsafe { SESSION.get() }.as_mut()
}

pub(super) fn is_active() -> bool {
    session().is_some()
}

/// The stack maps of the phrase that may have code at an address.
#[inline(never)]
pub(super) fn maps_at(address: u32) -> Option<StackMaps<'static>> {
    let maps = &session()?.maps;
    maps[..maps.partition_point(|&(start, _)| start <= address)].last().map(|&(_, maps)| maps)
}

/// The places of all phrases.
pub(super) fn places() -> Option<Places<'static>> {
    session().map(|session| Places { bytes: &session.places, index: &session.place_index })
}

/// Serves the top level at the other end of `channel`, for as long as that is open.
///
/// # Safety
///
/// The heap must be installed, and nothing may have run.
pub(super) unsafe fn host(channel: c_int) -> ! {
    let [Some(code), Some(data)] = [FIRST_CODE, SLOTS].map(|it| Mapping::at(it as usize, PAGE))
    else {
        fail(format_args!("cannot start: the addresses for phrases are taken"));
    };
    let (own_slots, maps, places, place_index) = Default::default();
    let home: usize;
    // SAFETY: nothing else is running, and this frame is never returned to.
    unsafe {
        libc::fcntl(channel, libc::F_SETFD, libc::FD_CLOEXEC);
        // A phrase that never ends would outlive a top level that is killed.
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGHUP);
        asm!("mov {}, rsp", out(reg) home, options(nomem, nostack));
        let (process, home) = (libc::getpid(), home & !15);
        *SESSION.get() = Some(Session {
            channel,
            process,
            home,
            code,
            data,
            own_slots,
            maps,
            places,
            place_index,
        });
        interruption::install();
        serve(false)
    }
}

/// Runs the next phrase.
unsafe extern "C" fn serve(has_failed: bool) -> ! {
    let session = session().expect("only a host serves");
    // SAFETY: no phrase is running, so the state block is ours, and the top level sends a program.
    unsafe {
        if has_failed || interruption::has_lent_reserve() {
            heap::HEAP.release();
            output::BUFFERS.release();
            heap::local().recover();
        }
        let base = stack::extent().end;
        let state = &mut *state();
        (state.stack_base, state.raised_from, state.raised_at) = (base, base, 0);
        (state.callers, state.segments, state.foreign_call, state.stack_pointer) = (0, 0, 0, 0);
        let program = session.load();
        interruption::begin_phrase();
        program.link();
        segments::enter(program.entry, 0)
    }
}

/// Ends the running phrase, and tells the top level.
unsafe fn end_phrase(session: &Session, message: Message, text: &[u8], has_failed: bool) -> ! {
    interruption::end_phrase();
    output::flush_standard_buffers();
    // SAFETY: a null stream means all of C's.
    unsafe { libc::fflush(core::ptr::null_mut()) };
    if system::take_open_line() {
        session.send(Message::WithinLine, &[]);
    }
    session.send(message, text);
    // SAFETY: nothing on either stack is needed again.
    unsafe {
        asm!(
            "mov rsp, {home}",
            "call {serve}",
            home = in(reg) session.home,
            serve = sym serve,
            in("rdi") usize::from(has_failed),
            options(noreturn),
        )
    }
}

/// Ends the phrase wherever it is. Returns if there is none, or if the heap is not in order.
pub(super) fn abandon() {
    let is_possible = interruption::is_running() && !Collecting::is_under_way();
    if let Some(session) = session().filter(|session| is_possible && session.is_own()) {
        // SAFETY: the heap is in order.
        unsafe { end_phrase(session, Message::Failed, &[], true) }
    }
}

pub(super) unsafe extern "C" fn import(number: u32) -> usize {
    // SAFETY: an earlier phrase has filled the slot.
    unsafe { slot(number).read() }
}

/// A continuation may run an earlier phrase again. The values that it bound stay as they were.
pub(super) unsafe extern "C" fn export(number: u32, value: usize) {
    if session().is_some_and(|session| session.own_slots.contains(&number)) {
        // SAFETY: the slot is mapped, and nothing else in the runtime is running.
        unsafe { heap::store(slot(number), value) }
    }
}

pub(super) unsafe extern "C" fn tell(number: u8, text: Sequence) {
    let (Some(session), Some(message)) = (session(), Message::from_number(number)) else {
        fail(format_args!("this program is a phrase, and only the top level can run it"));
    };
    // SAFETY: the operand is a string, and the trampoline has stored the allocation pointer.
    unsafe {
        match (session.is_own(), message.is_last()) {
            (true, true) => end_phrase(session, message, text.bytes(), false),
            (true, false) => interruption::deferring(|| session.send(message, text.bytes())),
            (false, true) => output::exit((message != Message::Finished).into()),
            (false, false) => {}
        }
    }
}

fn slot(number: u32) -> *mut usize {
    (SLOTS as usize + 8 * number as usize) as *mut usize
}

impl Session {
    fn is_own(&self) -> bool {
        // SAFETY: this call has no conditions.
        unsafe { libc::getpid() == self.process }
    }

    /// # Safety
    ///
    /// No phrase may be running.
    unsafe fn load(&mut self) -> Program {
        let mut words = [0_u32; 6];
        // SAFETY: a request is so many words, and describes what follows it.
        unsafe {
            self.receive(words.as_mut_ptr().cast(), size_of::<Request>());
            let Request { code, data, slots, released } = words.as_ptr().cast::<Request>().read();
            let start = code.address as usize;
            let has_room = cover(&mut self.code, code) && cover(&mut self.data, data);
            if !(has_room && self.code.set_executable(start, false)) {
                fail(format_args!("out of memory: cannot map another phrase"));
            }
            self.receive(start as *mut u8, code.length as usize);
            if !self.code.set_executable(start, true) {
                fail(format_args!("the system does not let a phrase's code run"));
            }
            self.receive(data.address as usize as *mut u8, data.length as usize);
            let mut numbers = vec![0_u32; released as usize];
            self.receive(numbers.as_mut_ptr().cast(), size_of_val(&numbers[..]));
            numbers.into_iter().for_each(|number| slot(number).write(0));

            let program = Program::load(data.address);
            self.own_slots = self.own_slots.end..slots;
            self.maps.push((code.address, program.stack_maps.0));
            self.places.extend(program.places.bytes);
            self.place_index.extend(program.places.index);
            let slots = RootRange { address: SLOTS, words: slots };
            heap::with(|heap| heap.add_phrase(program.statics, code.address, data.address, slots));
            program
        }
    }

    /// Ends the process if the top level has gone.
    ///
    /// # Safety
    ///
    /// The bytes must be writable.
    unsafe fn receive(&self, start: *mut u8, bytes: usize) {
        // SAFETY: the condition is the caller's.
        let mut rest = unsafe { slice::from_raw_parts_mut(start, bytes) };
        while !rest.is_empty() {
            match system::read_some(self.channel, rest) {
                count @ 1.. => rest = &mut rest[count as usize..],
                error if error == -i64::from(libc::EINTR) => {}
                // SAFETY: no phrase is running.
                _ => unsafe { output::exit(0) },
            }
        }
    }

    /// If the top level has gone, [`Self::receive`] will find out.
    fn send(&self, message: Message, text: &[u8]) {
        output::flush_standard_buffers();
        let [a, b, c, d] = (text.len() as u32).to_le_bytes();
        for bytes in [&[message as u8, a, b, c, d], text] {
            _ = system::write_all(self.channel, bytes);
        }
    }
}

/// Extends a mapping to the end of some bytes, and says whether that was possible.
fn cover(mapping: &mut Mapping, bytes: Table) -> bool {
    let size = ((bytes.address + bytes.length) as usize).next_multiple_of(PAGE) - mapping.start();
    size <= mapping.bytes() || mapping.extend(size)
}
