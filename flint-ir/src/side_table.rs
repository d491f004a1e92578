//! Dense facts about nodes, kept beside them.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use la_arena::Idx;

use crate::Declaration;

/// A value for every node of one arena, even those not made yet: the default, until it is set.
#[derive(Clone, Debug)]
pub struct SideTable<Node, T> {
    values: Vec<T>,
    default: T,
    node: PhantomData<fn() -> Node>,
}

/// A value for every variable.
pub type VariableMap<T> = SideTable<Declaration, T>;

impl<Node, T: Default> Default for SideTable<Node, T> {
    fn default() -> Self {
        Self { values: Vec::new(), default: T::default(), node: PhantomData }
    }
}

impl<Node, T> Index<Idx<Node>> for SideTable<Node, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: Idx<Node>) -> &T {
        self.values.get(id.into_raw().into_u32() as usize).unwrap_or(&self.default)
    }
}

impl<Node, T: Default> IndexMut<Idx<Node>> for SideTable<Node, T> {
    #[inline]
    fn index_mut(&mut self, id: Idx<Node>) -> &mut T {
        let index = id.into_raw().into_u32() as usize;
        if index >= self.values.len() {
            self.grow(index);
        }
        &mut self.values[index]
    }
}

impl<Node, T: Default> SideTable<Node, T> {
    #[cold]
    #[inline(never)]
    fn grow(&mut self, index: usize) {
        self.values.resize_with(index + 1 + index / 8, T::default);
    }
}
