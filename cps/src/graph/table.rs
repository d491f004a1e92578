//! Facts about nodes, kept beside them and found by id.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use la_arena::{Arena, Idx};

/// The name of one of some nodes that are numbered from 0.
pub trait Id: Copy + Ord + 'static {
    /// The node's number.
    fn number(self) -> usize;

    /// The node that has a number.
    fn numbered(number: usize) -> Self;
}

impl<T: 'static> Id for Idx<T> {
    #[inline]
    fn number(self) -> usize {
        crate::position(self)
    }

    #[inline]
    fn numbered(number: usize) -> Self {
        crate::id(number)
    }
}

impl Id for u32 {
    #[inline]
    fn number(self) -> usize {
        self as usize
    }

    #[inline]
    fn numbered(number: usize) -> Self {
        number as Self
    }
}

/// A value for each node that existed when the table was made. Indexing it with a later node panics,
/// whereas a [`SideTable`](flint_ir::SideTable) has a default for those.
///
/// An iterator of values, in the order of their nodes, collects into one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table<K, T> {
    values: Vec<T>,
    key: PhantomData<fn(K)>,
}

impl<Node, T: Clone> Table<Idx<Node>, T> {
    /// The same value for each node of an arena.
    pub fn new(arena: &Arena<Node>, value: T) -> Self {
        Self { values: vec![value; arena.len()], key: PhantomData }
    }
}

impl<K: Id, T> Table<K, T> {
    /// The same value for each of `count` nodes.
    pub fn filled(count: usize, value: T) -> Self
    where
        T: Clone,
    {
        Self { values: vec![value; count], key: PhantomData }
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Whether there are no nodes.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The value, unless the node is younger than the table.
    pub fn get(&self, key: K) -> Option<&T> {
        self.values.get(key.number())
    }

    /// The nodes, in order.
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = K> + Clone + use<K, T> {
        (0..self.len()).map(K::numbered)
    }

    /// The values, in the order of their nodes.
    pub fn values(&self) -> std::slice::Iter<'_, T> {
        self.values.iter()
    }

    /// Each node with its value.
    pub fn iter(&self) -> impl Iterator<Item = (K, &T)> {
        self.keys().zip(&self.values)
    }

    /// Gives up the values, in the order of their nodes.
    pub fn into_values(self) -> std::vec::IntoIter<T> {
        self.values.into_iter()
    }
}

impl<K, T> Default for Table<K, T> {
    fn default() -> Self {
        Self::from_iter([])
    }
}

impl<K, T> FromIterator<T> for Table<K, T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Self { values: values.into_iter().collect(), key: PhantomData }
    }
}

impl<K: Id, T> Index<K> for Table<K, T> {
    type Output = T;

    #[inline]
    fn index(&self, key: K) -> &T {
        &self.values[key.number()]
    }
}

impl<K: Id, T> IndexMut<K> for Table<K, T> {
    #[inline]
    fn index_mut(&mut self, key: K) -> &mut T {
        &mut self.values[key.number()]
    }
}

/// A list of items for each node, such as its successors, all in one allocation.
#[derive(Clone, Debug)]
pub struct Lists<K, T = K> {
    starts: Vec<u32>,
    items: Vec<T>,
    key: PhantomData<fn(K)>,
}

impl<K: Id, T: Copy> Lists<K, T> {
    /// Groups items by their keys, of which there are `count`. Each list keeps the given order.
    pub fn group(count: usize, pairs: &[(K, T)]) -> Self {
        let mut starts = vec![0; count + 2];
        for &(key, _) in pairs {
            starts[key.number() + 2] += 1;
        }
        for key in 2..starts.len() {
            starts[key] += starts[key - 1];
        }
        let mut items: Vec<T> = pairs.iter().map(|&(_, item)| item).collect();
        for &(key, item) in pairs {
            let next = &mut starts[key.number() + 1];
            items[*next as usize] = item;
            *next += 1;
        }
        starts.pop();
        Self { starts, items, key: PhantomData }
    }

    /// The number of nodes.
    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The nodes, in order.
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = K> + Clone + use<K, T> {
        (0..self.count()).map(K::numbered)
    }

    /// The list of one node.
    pub fn of(&self, key: K) -> &[T] {
        &self.items[self.starts[key.number()] as usize..self.starts[key.number() + 1] as usize]
    }
}
