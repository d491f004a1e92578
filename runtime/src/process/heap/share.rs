//! Merges the equal immutable objects that a value reaches, for `MLton.share`.
//!
//! An object is looked up by its bytes once its fields point to their own representatives. The
//! contents of mutable objects wait until no other work is open, and every cycle passes through
//! one, so no object is met while it is unfinished. The next collection frees the duplicates.

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;
use core::slice;

use flint_abi::sharing::{NodeKind, ROOT};
use flint_abi::{Format, Header, NURSERY_BASE, POINTER_TAG_BITS};

use crate::process::sequence::Sequence;

enum Task {
    /// Shares what a slot points to, which this node describes.
    Enter(*mut usize, u32),
    /// Replaces what a slot points to, which has so many bytes after its header.
    Merge(*mut usize, usize),
}

pub(crate) unsafe extern "C" fn share(mut value: usize, description: Sequence) {
    // It only saves space, and reads slots again that another task could have changed.
    if crate::process::workers::is_shared() {
        return;
    }
    // SAFETY: the description is an aligned string of 32-bit words, and it is true of the value.
    // Nothing is collected meanwhile, and an object does not change once it is a key.
    unsafe {
        let words = slice::from_raw_parts(description.elements(), description.length() / 4);
        let (description, root) = (Description(words), &raw mut value);
        let mut representatives = BTreeMap::<*mut usize, *mut usize>::new();
        let mut by_contents = BTreeMap::<&[u8], *mut usize>::new();
        let (mut open, mut waiting) = (vec![Task::Enter(root, ROOT)], Vec::new());

        while let Some(task) = open.pop().or_else(|| waiting.pop()) {
            let (Task::Enter(slot, _) | Task::Merge(slot, _)) = task;
            let object = (*slot & !POINTER_TAG_BITS) as *mut usize;
            if *slot & 1 == 1 || *slot == 0 {
                continue;
            }
            let representative = match task {
                // It may lead to a static ref, but another static could not point to its stand-in.
                Task::Merge(..) if *slot < NURSERY_BASE as usize => {
                    *representatives.entry(object).or_insert(object)
                }
                Task::Merge(_, bytes) => {
                    let contents = slice::from_raw_parts(object.sub(1).cast(), 8 + bytes);
                    let first = *by_contents.entry(contents).or_insert(object);
                    *representatives.entry(object).or_insert(first)
                }
                Task::Enter(_, node) => match representatives.get(&object) {
                    Some(&known) => known,
                    None => {
                        let node = description.resolve(node);
                        match description.kind(node) {
                            NodeKind::Opaque => {}
                            NodeKind::Mutable => {
                                representatives.insert(object, object);
                                description.fields(object, node, &mut waiting);
                            }
                            _ => {
                                let place = open.len();
                                let bytes = description.fields(object, node, &mut open);
                                open.insert(place, Task::Merge(slot, bytes));
                            }
                        }
                        continue;
                    }
                },
            };
            if representative != object && slot != root {
                super::store(slot, representative as usize | *slot & POINTER_TAG_BITS);
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Description<'a>(&'a [u32]);

impl<'a> Description<'a> {
    fn kind(self, node: u32) -> NodeKind {
        NodeKind::from_word(self.0[self.0[node as usize] as usize])
    }

    /// The bytes that a variant uses, and the nodes of its traced fields.
    fn variant(self, node: u32, tag: usize) -> (usize, &'a [u32]) {
        let start = self.0[self.0[node as usize] as usize + 1 + tag] as usize;
        (self.0[start] as usize, &self.0[start + 2..][..self.0[start + 1] as usize])
    }

    /// The node that describes the object itself, given that there is one.
    fn resolve(self, mut node: u32) -> u32 {
        while self.kind(node) == NodeKind::Transparent {
            node = self.variant(node, 0).1[0];
        }
        node
    }

    /// Adds a task for each traced field of an object, and returns how many bytes it uses.
    unsafe fn fields(self, object: *mut usize, node: u32, tasks: &mut Vec<Task>) -> usize {
        // SAFETY: the object has a header, and the node describes it.
        unsafe {
            let header = Header::from_bits(*object.sub(1) as u64);
            if let Format::Sequence { element_bytes, .. } = header.format() {
                let (sequence, mut nodes) =
                    (Sequence(object), self.variant(node, 0).1.iter().cycle());
                sequence.for_each_traced(0, sequence.length(), |slot| {
                    tasks.extend(nodes.next().map(|&node| Task::Enter(slot, node)));
                });
                return 8 + element_bytes * sequence.length();
            }
            let tag = object.cast::<u16>().byte_offset(Header::TAG_OFFSET as isize).read();
            let (bytes, nodes) = self.variant(node, tag.into());
            tasks.extend(
                (0..).zip(nodes).map(|(index, &node)| Task::Enter(object.add(index), node)),
            );
            bytes
        }
    }
}
