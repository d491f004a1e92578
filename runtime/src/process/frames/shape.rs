//! What all the frames with one return address have in common, worked out once from its stack map.

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;
use core::sync::atomic::{AtomicPtr, Ordering};
use core::{mem, ptr, slice};

use flint_abi::{Header, mention_of};

use super::FIXED_WORDS;
use crate::process::Global;
use crate::process::stack::{self, Stack};

/// There follows the *order*: for each word of the copy in the heap, its index in the frame.
#[repr(C)]
pub(super) struct Shape {
    pub return_address: u32,
    /// The [`mention_of`] the return address.
    pub mention: u32,
    /// That of the record, if the shape can be [`RECENT`].
    pub header: u32,
    pub words: u32,
    /// How many of the words are roots. They come first.
    pub roots: u32,
    /// 1 if the frame starts with a handler's record, and 0 if not.
    pub has_handler: u32,
}

pub(super) const RECENT_COUNT: usize = 2048;

/// By the low bits of a return address, null or the last shape that was needed for such a one. Only
/// small frames are here, whose records have a narrow header and fit the slack of a heap check.
pub(super) static RECENT: [AtomicPtr<Shape>; RECENT_COUNT] =
    [const { AtomicPtr::new(ptr::null_mut()) }; RECENT_COUNT];

static ALL: Global<BTreeMap<usize, &'static Shape>> = Global::new(BTreeMap::new());

impl Shape {
    /// That of the frame above `slot`.
    ///
    /// # Safety
    ///
    /// The slot must hold the return address into a frame of generated code, and nothing else in the
    /// runtime may be running.
    #[inline(always)]
    pub unsafe fn of(stack: &mut Stack, slot: *mut usize, has_handler: bool) -> &'static Self {
        // SAFETY: the conditions are the caller's, and shapes are never freed.
        unsafe {
            let address = stack::return_address(slot);
            let recent = &RECENT[address % RECENT_COUNT];
            let known = recent.load(Ordering::Acquire).as_ref();
            known.filter(|shape| shape.return_address as usize == address).unwrap_or_else(|| {
                let new = || Self::new(address as u32, stack.frame_at(slot).1, has_handler);
                let shape = *ALL.get().entry(address).or_insert_with(new);
                if shape.header != 0 {
                    recent.store(ptr::from_ref(shape).cast_mut(), Ordering::Release);
                }
                shape
            })
        }
    }

    #[cold]
    fn new(return_address: u32, map: flint_abi::FrameMap<'_>, has_handler: bool) -> &'static Self {
        let (words, roots) = (map.frame_words as usize, map.slots.len());
        let header = Header::record(FIXED_WORDS + words, FIXED_WORDS + roots, 0);
        let shape = Self {
            return_address,
            mention: mention_of(return_address),
            header: header.and_then(|it| it.bits().try_into().ok()).unwrap_or(0),
            words: map.frame_words,
            roots: roots as u32,
            has_handler: has_handler.into(),
        };
        let mut is_root = vec![false; words];
        map.slots.iter().for_each(|&index| is_root[index as usize] = true);
        let others = (0..map.frame_words).filter(|&index| !is_root[index as usize]);
        // SAFETY: a shape is just its fields, which are all `u32`s.
        unsafe {
            let fields: [u32; size_of::<Self>() / 4] = mem::transmute(shape);
            let all: Vec<_> =
                fields.into_iter().chain(map.slots.iter().copied()).chain(others).collect();
            &*all.leak().as_ptr().cast()
        }
    }

    pub fn order(&'static self) -> &'static [u32] {
        // SAFETY: `new` has put them there.
        unsafe { slice::from_raw_parts(ptr::from_ref(self).add(1).cast(), self.words as usize) }
    }
}
