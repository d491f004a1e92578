//! Collections that can be taken back to an earlier state, at a cost that follows what has changed.

use std::hash::Hash;
use std::ops::{Deref, Index, IndexMut};

use hashbrown::HashMap;
use la_arena::{Idx, RawIdx};

/// Something whose history is a list, which can be cut short.
pub(crate) trait Journal {
    /// The length of the history so far.
    fn position(&mut self) -> usize;

    /// Undoes all that has happened since `position`.
    fn rewind(&mut self, position: usize);
}

/// A list that only grows is its own history.
impl<T> Journal for Vec<T> {
    fn position(&mut self) -> usize {
        self.len()
    }

    fn rewind(&mut self, position: usize) {
        self.truncate(position);
    }
}

/// As [`la_arena::Arena`], which cannot give up its latest items.
#[derive(Debug)]
pub(crate) struct Arena<T>(Vec<T>);

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Arena<T> {
    pub(crate) fn alloc(&mut self, item: T) -> Idx<T> {
        self.0.push(item);
        Idx::from_raw(RawIdx::from_u32(self.0.len() as u32 - 1))
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Idx<T>, &T)> {
        (0..).map(|index| Idx::from_raw(RawIdx::from_u32(index))).zip(&self.0)
    }

    pub(crate) fn values(&self) -> std::slice::Iter<'_, T> {
        self.0.iter()
    }
}

impl<T> Index<Idx<T>> for Arena<T> {
    type Output = T;

    fn index(&self, id: Idx<T>) -> &T {
        &self.0[id.into_raw().into_u32() as usize]
    }
}

impl<T> IndexMut<Idx<T>> for Arena<T> {
    fn index_mut(&mut self, id: Idx<T>) -> &mut T {
        &mut self.0[id.into_raw().into_u32() as usize]
    }
}

impl<T> Journal for Arena<T> {
    fn position(&mut self) -> usize {
        self.0.position()
    }

    fn rewind(&mut self, position: usize) {
        self.0.rewind(position);
    }
}

/// A map that remembers what each change has replaced, from the first time that its position is
/// taken. A build takes none, and so has an ordinary map.
#[derive(Debug)]
pub(crate) struct JournalMap<K, V> {
    map: HashMap<K, V>,
    replaced: Option<Vec<(K, Option<V>)>>,
}

pub(crate) type JournalSet<K> = JournalMap<K, ()>;

impl<K, V> Default for JournalMap<K, V> {
    fn default() -> Self {
        Self { map: HashMap::new(), replaced: None }
    }
}

impl<K, V> Deref for JournalMap<K, V> {
    type Target = HashMap<K, V>;

    fn deref(&self) -> &HashMap<K, V> {
        &self.map
    }
}

impl<K: Clone + Eq + Hash, V> JournalMap<K, V> {
    pub(crate) fn insert(&mut self, key: K, value: V) {
        match &mut self.replaced {
            Some(replaced) => replaced.push((key.clone(), self.map.insert(key, value))),
            None => _ = self.map.insert(key, value),
        }
    }

    pub(crate) fn remove(&mut self, key: &K) {
        if let (Some(value), Some(replaced)) = (self.map.remove(key), &mut self.replaced) {
            replaced.push((key.clone(), Some(value)));
        }
    }

    pub(crate) fn get_or_insert_with(&mut self, key: K, make: impl FnOnce() -> V) -> &V {
        self.map.entry(key).or_insert_with_key(|key| {
            self.replaced.iter_mut().for_each(|replaced| replaced.push((key.clone(), None)));
            make()
        })
    }
}

impl<K: Clone + Eq + Hash> Extend<K> for JournalSet<K> {
    fn extend<I: IntoIterator<Item = K>>(&mut self, keys: I) {
        keys.into_iter().for_each(|key| _ = self.get_or_insert_with(key, || ()));
    }
}

impl<K: Eq + Hash, V> Journal for JournalMap<K, V> {
    fn position(&mut self) -> usize {
        self.replaced.get_or_insert_default().len()
    }

    fn rewind(&mut self, position: usize) {
        for (key, value) in self.replaced.get_or_insert_default().drain(position..).rev() {
            match value {
                Some(value) => self.map.insert(key, value),
                None => self.map.remove(&key),
            };
        }
    }
}
