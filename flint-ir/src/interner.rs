//! Dense numbers for distinct values, each value stored once.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};

use hashbrown::{DefaultHashBuilder, HashTable};

#[derive(Clone, Debug)]
pub(crate) struct Interner<T> {
    values: Vec<T>,
    numbers: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { values: Vec::new(), numbers: HashTable::new(), hasher: Default::default() }
    }
}

impl<T> Interner<T> {
    /// The number of `key`. Only a new key is turned into a value, with `own`.
    pub(crate) fn intern<K>(&mut self, key: &K, own: impl FnOnce() -> T) -> u32
    where
        K: Hash + Eq + ?Sized,
        T: Borrow<K>,
    {
        let Self { values, numbers, hasher } = self;
        let hash = hasher.hash_one(key);
        if let Some(&number) = numbers.find(hash, |&number| values[number as usize].borrow() == key)
        {
            return number;
        }
        let number = u32::try_from(values.len()).expect("a table has fewer than 2^32 entries");
        values.push(own());
        numbers.insert_unique(hash, number, |&number| {
            hasher.hash_one::<&K>(values[number as usize].borrow())
        });
        number
    }

    pub(crate) fn get(&self, number: u32) -> &T {
        &self.values[number as usize]
    }
}
