//! Polls for interrupts, in a program that takes them.
//!
//! ```text
//! before                  after
//! k1: ...                 k1: p = control.pending()
//!     jump k1                 if p == 0 then k3 else k2
//!                         k2: call [handler](control.take_pending()), then k3       cold
//!                         k3: ...
//!                             jump k1
//! ```
//!
//! There is one at the head of each loop and at the entry of each function that makes a call, so no
//! computation runs for long without. A loop can also be made of `control.resume`, so one precedes
//! that. One follows each operation that causes an interrupt or waits for one, so that the handler
//! has run when it returns. A poll is an ordinary call, and comes before any optimisation, so no pass
//! needs to know that another thread may run there. Code with none of these in it is atomic.

use std::mem::take;

use flint_ir::Primitive;
use smallvec::smallvec;

use crate::{
    Address, Call, Callee, Comparison, ContinuationId, Function, Mutability, Operation,
    Predecessors, Representation, Statement, StaticId, Test, Transfer, Value,
};

/// The functions of C that send a signal, unblock one, or return early because of one. Not every
/// foreign call can be followed by a poll: its result may be the bare address of an object.
const SIGNALLING: [&str; 8] =
    ["kill", "killpg", "nanosleep", "pause", "raise", "sigprocmask", "sleep", "usleep"];

pub(super) fn insert(function: &mut Function, handler: StaticId) {
    let predecessors = Predecessors::new(function);
    let calls = function.continuations.values().any(|block| block.transfer.call().is_some());
    for label in function.labels() {
        // The poll goes at the start, because a throw stores its value just before it resumes, and
        // no other thread may come between the two.
        let mut resumes = false;
        for index in (0..function[label].statements.len()).rev() {
            match function[label].statements[index].operation {
                Operation::Primitive { primitive: Primitive::ControlResume, .. } => resumes = true,
                Operation::Primitive { primitive: Primitive::SystemCollect, .. } => {
                    poll(function, label, index + 1, handler)
                }
                Operation::Foreign { symbol, .. } if SIGNALLING.contains(&symbol.as_str()) => {
                    poll(function, label, index + 1, handler)
                }
                _ => {}
            }
        }
        if resumes || predecessors.is_loop_header(label) || label == Function::ENTRY && calls {
            poll(function, label, 0, handler);
        }
    }
    function.reorder();
}

/// Splits a continuation before one of its statements.
fn poll(function: &mut Function, label: ContinuationId, index: usize, handler: StaticId) {
    let [pending, taken] = [(); 2].map(|()| function.temporary(Representation::INT));
    let [closure, unit] = [(); 2].map(|()| function.temporary(Representation::Traced));
    let [quiet, interrupted, rest] = [(); 3].map(|()| function.continuation(&[]));
    let resumed = function.continuation(&[unit]);
    function[rest].statements = function[label].statements.split_off(index);
    function[rest].transfer = take(&mut function[label].transfer);
    function[rest].span = take(&mut function[label].span);
    let site = function[rest].sites().next().unwrap_or(function.span);
    function[interrupted].span = site;
    function[rest].cold = function[label].cold;

    let read = |result, primitive| Statement::bind(result, Operation::primitive(primitive, &[]));
    let test = Test::Compare(Comparison::Equal, pending.into(), Value::int(0));
    function[label].statements.push(read(pending, Primitive::ControlPending));
    function[label].transfer = Transfer::Branch { test, then: quiet, otherwise: interrupted };

    let address = Address::field(Value::address_of(handler), 0);
    let load = Operation::Load { address, mutability: Mutability::Mutable };
    let call = Call {
        callee: Callee::Unknown,
        closure: Some(closure.into()),
        arguments: smallvec![taken.into()],
    };
    function[interrupted].cold = true;
    function[interrupted].statements =
        vec![read(taken, Primitive::ControlTakePending), Statement::bind(closure, load)];
    function[interrupted].transfer =
        Transfer::Call { call: Box::new(call), next: resumed, handler: None };
    function[resumed].transfer = Transfer::goto(rest);
    function[quiet].transfer = Transfer::goto(rest);
}
