//! Records a profile, if the executable has a [`Plan`] for one.
//!
//! | File | Its part |
//! |---|---|
//! | [`recording`] | the shared memory, with its tree of calls or its counters |
//! | [`chain`] | the calls that are under way, at a bounded cost |
//! | [`timer`] | samples of time |
//! | [`Census`](super::heap::Census) | samples of the heap |
//!
//! A child that is forked has the same code at the same addresses, so it adds to the same recording.

pub(super) mod chain;
pub(super) mod recording;
pub(super) mod timer;

use flint_abi::profile::{Measure, Plan, STANDALONE_FILE};

use super::output::{Text, fail, report};
use super::program::Maps;
use super::program::elements;
use super::{Global, heap, system};
use recording::Recording;

static SESSION: Global<Option<Session>> = Global::new(None);

#[derive(Clone, Copy)]
struct Session {
    plan: Plan,
    recording: Recording,
    /// Whether this process is to write the recording out as it ends.
    is_saver: bool,
}

/// # Safety
///
/// The plan must be the descriptor's. The heap must be installed, and the program not yet started.
pub(super) unsafe fn start(plan: Plan, maps: Maps) {
    // SAFETY: each table has the element type that `Plan` documents, and nothing else is running.
    unsafe {
        let path: &[u8] = elements(plan.path);
        let recording = Recording::open(path).unwrap_or_else(|error| {
            fail(format_args!("cannot record a profile: {}", Text(system::error_text(error))))
        });
        *SESSION.get() = Some(Session { plan, recording, is_saver: path.is_empty() });
        if path.is_empty() {
            recording::note_directory();
        }
        match plan.measure {
            Measure::Time => timer::install(recording, maps, elements(plan.heights)),
            Measure::Counts => recording.claim_counters(plan.counter_bytes as usize),
            measure => {
                heap::with(|heap| heap.start_census(heap::Census::new(measure, recording, maps)))
            }
        }
        libc::pthread_atfork(None, None, Some(continue_in_child));
    }
}

unsafe extern "C" fn continue_in_child() {
    // SAFETY: the child has one thread, which is calling C, and no timer yet.
    unsafe {
        let Some(Session { plan, recording, is_saver }) = SESSION.get() else { return };
        *is_saver = false;
        system::preserving_errno(|| match plan.measure {
            Measure::Time => timer::start(),
            Measure::Counts => recording.claim_counters(plan.counter_bytes as usize),
            Measure::Allocation => {}
            // Two heaps have no common peak.
            Measure::Live => heap::with(|heap| heap.stop_publishing_census()),
        });
    }
}

/// Writes the recording out, if nobody else has it. This allocates nothing and takes no lock.
pub(super) fn finish() {
    // SAFETY: the program is ending, and the timer's handler does not use the session.
    let Some(Session { plan, recording, is_saver: true }) = unsafe { SESSION.get() }.take() else {
        return;
    };
    let command = plan.measure.command();
    // SAFETY: the preface is bytes.
    match recording.save(unsafe { elements(plan.preface) }) {
        Ok(()) => report(format_args!(
            "the profile is in {STANDALONE_FILE}: `flintc {command} {STANDALONE_FILE}` prints its report"
        )),
        Err(error) => {
            let reason = Text(system::error_text(error));
            report(format_args!("cannot write the profile to {STANDALONE_FILE}: {reason}"));
        }
    }
}
