//! What each worker has of the heap.

use alloc::vec::Vec;
use core::{mem, ptr};

use flint_abi::State;

use super::loans::Loan;
use super::nursery::Nursery;
use super::remembered::RememberedSet;
use super::with;
use crate::process::output::fail;
use crate::process::stack::{Frames, Stack};
use crate::process::workers::{self, Worker};

pub(in crate::process) struct Local {
    pub(super) nursery: Nursery,
    pub(super) remembered: RememberedSet,
    pub stack: Stack,
    pub(super) loans: Vec<Loan>,
    /// Whether it is in a call that may take long, which has frames of its own on the stack.
    pub(super) is_calling: bool,
    /// The room that it needs after the collection that it waits for.
    pub(super) request: usize,
    /// What the runtime's own code holds meanwhile.
    pub(super) roots: *mut [usize],
}

const NO_ROOTS: *mut [usize] = ptr::slice_from_raw_parts_mut(ptr::dangling_mut(), 0);

/// The running worker's part.
///
/// # Safety
///
/// The worker must be inside, and the reference must not be used after it has been outside, or
/// after another has been made.
#[inline(always)]
pub(in crate::process) unsafe fn local() -> &'static mut Local {
    // SAFETY: the conditions are the caller's.
    unsafe { workers::current().local.get() }
}

/// The parts of all workers.
///
/// # Safety
///
/// The others must be stopped, and no earlier reference to a part may be used again.
#[inline(always)]
pub(super) unsafe fn locals() -> impl Iterator<Item = &'static mut Local> {
    // SAFETY: the conditions are the caller's.
    workers::all().iter().map(|worker| unsafe { worker.local.get() })
}

/// Runs `wait`, during which any worker's collection updates the `roots` and meets the `request`.
///
/// # Safety
///
/// The worker must be inside, and the roots traced words.
#[inline(always)]
pub(super) unsafe fn waiting<T>(
    request: usize,
    roots: &mut [usize],
    wait: impl FnOnce() -> T,
) -> T {
    // SAFETY: the conditions are the caller's.
    let note = |request, roots| unsafe {
        let local = local();
        (local.request, local.roots) = (request, roots);
    };
    note(request, roots);
    let result = wait();
    note(0, NO_ROOTS);
    result
}

/// Calls `visit` on a worker's roots, apart from its remembered slots. Gives the bytes of stack walked.
///
/// # Safety
///
/// As for [`Stack::walk`], and no other reference to the worker's part may be in use.
#[inline(always)]
pub(super) unsafe fn visit_roots(
    worker: &Worker,
    frames: Frames,
    spacing: usize,
    mut visit: impl FnMut(*mut usize),
) -> usize {
    // SAFETY: the conditions are the caller's.
    unsafe {
        let Local { stack, loans, roots, .. } = worker.local.get();
        let walked = stack.walk(frames, spacing, &mut visit);
        // These are few, and need no copy of `visit` each.
        let visit: &mut dyn FnMut(*mut usize) = &mut visit;
        (0..roots.len()).for_each(|index| visit(roots.cast::<usize>().add(index)));
        loans.iter_mut().for_each(|loan| visit(&raw mut loan.object));
        worker.visit_jobs(frames == Frames::Recent, visit);
        walked
    }
}

impl Local {
    /// # Safety
    ///
    /// The heap must be installed, and the program not yet started.
    pub unsafe fn new(number: usize, state: *mut State, stack: Stack) -> Self {
        let (nursery, remembered) = with(|heap| {
            let (policy, stress) = (&heap.policy, heap.stress);
            let nursery = Nursery::new(state, policy.part(number), policy.nursery_bytes(), stress);
            (nursery, RememberedSet::new(state, policy.remembered_bytes()))
        });
        let no_memory = || fail(format_args!("out of memory: cannot map the initial heap"));
        Self {
            nursery: nursery.unwrap_or_else(no_memory),
            remembered,
            stack,
            loans: Vec::new(),
            is_calling: false,
            request: 0,
            roots: NO_ROOTS,
        }
    }

    /// Begins a call that may take long, and is given addresses within these objects.
    pub fn lend(&mut self, objects: &[usize]) {
        self.is_calling = true;
        self.loans.extend(objects.iter().map(|&object| Loan { object, original: object }));
    }

    /// # Safety
    ///
    /// That call must be over, and the worker inside.
    pub unsafe fn end_loans(&mut self) {
        self.is_calling = false;
        for loan in self.loans.drain(..).filter(|loan| loan.object != loan.original) {
            // SAFETY: the conditions are the caller's.
            with(|heap| unsafe { heap.shadows.carry_over(loan) });
        }
    }

    /// Goes on from a phrase that was stopped anywhere, and whose allocation pointer is unknown.
    pub fn recover(&mut self) {
        self.nursery.fill();
        self.stack.recover();
        (self.request, self.roots) = (0, NO_ROOTS);
    }

    /// Makes do with a worker whose thread has vanished at any instruction.
    pub fn abandon(&mut self) {
        self.nursery.fill();
        self.stack.abandon();
        self.remembered.abandon();
        // The list may be half changed.
        mem::forget(mem::take(&mut self.loans));
        (self.is_calling, self.request, self.roots) = (false, 0, NO_ROOTS);
    }
}
