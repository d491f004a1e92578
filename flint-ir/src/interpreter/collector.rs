//! Finds what a program can reach, measures it, and empties the weak pointers to anything else.
//!
//! Reference counts free the storage, so nothing moves and nothing is swept.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use hashbrown::HashSet;

use crate::evaluate::value::{Elements, Value};

const WORD: usize = 8;

/// While a weak pointer holds something, collections come unasked, or a program that waits for it to
/// empty would wait for ever. At least this many calls lie between two of them.
const LEAST_INTERVAL: u64 = 100_000;

#[derive(Default)]
pub(super) struct Collector {
    /// The weak pointers that are not empty.
    weak_pointers: Vec<Weak<RefCell<Value>>>,
    /// The count of calls at which the next collection is due.
    due: Option<u64>,
}

pub(super) struct Collection {
    /// The size of what can be reached, apart from constants.
    pub(super) bytes: u64,
    pub(super) has_emptied: bool,
}

impl Collector {
    pub(super) fn weak_pointer(&mut self, target: Value, calls: u64) -> Value {
        let holds = is_object(&target);
        let pointer = Rc::new(RefCell::new(if holds { target } else { Value::Unwritten }));
        if holds {
            self.weak_pointers.push(Rc::downgrade(&pointer));
            self.due.get_or_insert(calls + LEAST_INTERVAL);
        }
        Value::Weak(pointer)
    }

    #[inline]
    pub(super) fn is_due(&self, calls: u64) -> bool {
        self.due.is_some_and(|due| due <= calls)
    }

    pub(super) fn collect(
        &mut self,
        constants: &[Value],
        roots: &[Value],
        calls: u64,
    ) -> Collection {
        let mut reached: HashSet<_> = constants.iter().filter_map(address).collect();
        let (mut pending, mut bytes) = (roots.to_vec(), 0);
        while let Some(value) = pending.pop() {
            if address(&value).is_some_and(|address| reached.insert(address)) {
                bytes += (WORD + scan(&value, &mut pending)) as u64;
            }
        }

        let mut has_emptied = false;
        self.weak_pointers.retain(|pointer| {
            let Some(pointer) = pointer.upgrade() else { return false };
            let holds = address(&pointer.borrow()).is_some_and(|at| reached.contains(&at));
            if !holds {
                pointer.take();
                has_emptied = true;
            }
            holds
        });
        // Waiting a call for each word that was traced keeps the cost of tracing in proportion.
        let interval = LEAST_INTERVAL.max(bytes / WORD as u64);
        self.due = (!self.weak_pointers.is_empty()).then_some(calls + interval);
        Collection { bytes, has_emptied }
    }
}

/// Whether a value has storage of its own.
pub(super) fn is_object(value: &Value) -> bool {
    address(value).is_some()
}

fn address(value: &Value) -> Option<usize> {
    Some(match value {
        Value::Big(number) => Rc::as_ptr(number).addr(),
        Value::Block(block) | Value::Closure(_, block) => Rc::as_ptr(block).addr(),
        Value::Ref(cell) | Value::Weak(cell) => Rc::as_ptr(cell).addr(),
        Value::Array(sequence) | Value::Vector(sequence) => Rc::as_ptr(sequence).addr(),
        Value::Tag(name) => Rc::as_ptr(name).addr(),
        Value::Unwritten
        | Value::Unit
        | Value::Int(..)
        | Value::Real(..)
        | Value::Enumerated(..)
        | Value::BuiltinTag(_) => return None,
    })
}

/// Adds what an object holds to `pending`, and gives the size of its contents.
fn scan(object: &Value, pending: &mut Vec<Value>) -> usize {
    let mut hold = |values: &[Value]| {
        pending.extend(values.iter().filter(|value| is_object(value)).cloned());
        values.len()
    };
    match object {
        Value::Block(block) => WORD * hold(&block.fields),
        Value::Closure(_, captured) => WORD + WORD * hold(&captured.fields),
        Value::Ref(cell) => WORD * hold(std::slice::from_ref(&cell.borrow())),
        Value::Array(sequence) | Value::Vector(sequence) => match &*sequence.elements() {
            Elements::Unwritten(_) | Elements::Bytes(_) => sequence.length(),
            Elements::Values(values) => match values.first() {
                Some(number @ (Value::Int(..) | Value::Real(..))) => {
                    number.encoding().1 * values.len()
                }
                _ => WORD * hold(values),
            },
        },
        Value::Big(number) => WORD * number.as_sign_words().1.len(),
        _ => WORD,
    }
}
