//! Objects that C or the kernel is using while a collection runs.
//!
//! The call has their addresses, and cannot be told of new ones. So an object moves as any other does,
//! but its old memory is left alone until the call returns. Then the bytes that the call has changed
//! there, and only those, are carried over, since tasks may have written to the rest meanwhile. An
//! object that is lent holds only numbers. A call that meets no collection pays for none of this.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::Range;
use core::slice;

use flint_abi::Header;

use super::copy::total_bytes;

#[derive(Default)]
pub(super) struct Loans(Vec<Loan>);

struct Loan {
    /// A root.
    object: usize,
    /// Where the call takes it to be.
    original: usize,
    /// What it held when it first moved.
    snapshot: Option<Box<[u8]>>,
}

impl Loans {
    pub fn lend(&mut self, objects: &[usize]) {
        self.0.extend(objects.iter().map(|&it| Loan { object: it, original: it, snapshot: None }));
    }

    pub fn roots(&mut self) -> impl Iterator<Item = *mut usize> {
        self.0.iter_mut().map(|loan| &raw mut loan.object)
    }

    /// Notes the objects that have moved, and gives the memory that must be left alone.
    ///
    /// # Safety
    ///
    /// The copy must be finished, and the program not yet resumed.
    pub unsafe fn after_copy(&mut self) -> impl Iterator<Item = Range<usize>> {
        self.0.iter_mut().filter(|loan| loan.object != loan.original).map(|loan| {
            let object = loan.object as *mut usize;
            // SAFETY: an object follows its header.
            let contents = || unsafe {
                let bytes = total_bytes(*object.cast::<Header>().sub(1), object) - 8;
                slice::from_raw_parts(object.cast::<u8>(), bytes).into()
            };
            loan.original..loan.original + loan.snapshot.get_or_insert_with(contents).len()
        })
    }

    /// # Safety
    ///
    /// The call must be over, and the worker inside.
    pub unsafe fn end(&mut self) {
        for Loan { object, original, snapshot } in self.0.drain(..) {
            for (offset, &before) in snapshot.iter().flatten().enumerate() {
                // SAFETY: both the original and the object have so many bytes.
                unsafe {
                    let after = *(original as *const u8).add(offset);
                    if after != before {
                        (object as *mut u8).add(offset).write_volatile(after);
                    }
                }
            }
        }
    }
}
