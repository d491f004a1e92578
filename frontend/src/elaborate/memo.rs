//! An answer about types that is worked out once, and again only if the types are rolled back.
//!
//! An environment from an early file may first be realised for a later one. What it then keeps
//! names nodes that are gone once the later file is undone.

use std::cell::{Ref, RefCell};

use crate::types::{Era, Types};

#[derive(Debug)]
pub(super) struct Memo<T>(RefCell<Option<(Era, T)>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(RefCell::new(None))
    }
}

impl<T> Memo<T> {
    pub(super) fn is_known(&self, types: &Types) -> bool {
        self.0.borrow().as_ref().is_some_and(|&(era, _)| types.stands(era))
    }

    pub(super) fn get_or_init(
        &self,
        types: &mut Types,
        find: impl FnOnce(&mut Types) -> T,
    ) -> Ref<'_, T> {
        if !self.is_known(types) {
            let answer = find(types);
            self.0.replace(Some((types.era(), answer)));
        }
        self.known()
    }

    /// The answer, for a caller that cannot have outlived it.
    pub(super) fn known(&self) -> Ref<'_, T> {
        Ref::map(self.0.borrow(), |memo| &memo.as_ref().expect("the answer has been found").1)
    }
}
