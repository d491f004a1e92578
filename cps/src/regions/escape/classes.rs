//! Classes of objects, as a union-find in which each class points to at most one other.

use std::iter::successors;

/// Classes further than this from a variable are merged, which bounds the size of a summary.
pub(super) const DEPTH: usize = 5;

pub(in crate::regions) type Class = u32;

pub(in crate::regions) const GLOBAL: Class = 0;

/// What is known about some object of a class.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::regions) struct Facts(pub(super) u8);

impl Facts {
    /// It is allocated by the function, or by a callee.
    pub const FRESH: Self = Self(1);
    /// It is fresh, and is a long sequence or one of many that are linked.
    pub const BULKY: Self = Self(2 | 1);
    /// It is a fresh and long sequence.
    pub const LONG: Self = Self(4 | 2 | 1);
    /// It is given a pointer.
    pub(super) const WRITTEN: Self = Self(8);

    pub(super) fn include(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    pub(super) contents: Option<Class>,
    pub(super) facts: Facts,
}

/// The classes of a function, or of some that call each other.
#[derive(Default)]
pub(in crate::regions) struct Classes {
    parents: Vec<Class>,
    pub(super) nodes: Vec<Node>,
}

impl Classes {
    pub(super) fn reset(&mut self) {
        self.parents.clear();
        self.nodes.clear();
        self.add(1);
        self.nodes[GLOBAL as usize].contents = Some(GLOBAL);
    }

    /// Gives the first of so many new classes.
    pub(super) fn add(&mut self, count: usize) -> Class {
        let first = self.nodes.len() as Class;
        self.parents.extend(first..first + count as Class);
        self.nodes.resize(self.parents.len(), Node::default());
        first
    }

    pub fn count(&self) -> usize {
        self.nodes.len()
    }

    fn find(&mut self, mut class: Class) -> Class {
        while self.parents[class as usize] != class {
            let parent = self.parents[class as usize];
            self.parents[class as usize] = self.parents[parent as usize];
            class = parent;
        }
        class
    }

    /// Shortens every path, so that [`name`](Self::name) takes constant time.
    pub(super) fn compress(&mut self) {
        for class in 0..self.count() as Class {
            self.parents[class as usize] = self.find(class);
        }
    }

    fn node(&mut self, class: Class) -> &mut Node {
        let class = self.find(class);
        &mut self.nodes[class as usize]
    }

    pub(super) fn note(&mut self, class: Class, facts: Facts) {
        self.node(class).facts.0 |= facts.0;
    }

    pub(super) fn contents(&mut self, class: Class) -> Class {
        self.node(class).contents.unwrap_or_else(|| {
            let contents = self.add(1);
            *self.node(class).contents.insert(contents)
        })
    }

    pub(super) fn unite(&mut self, mut one: Class, mut other: Class) {
        loop {
            (one, other) = (self.find(one), self.find(other));
            if one == other {
                return;
            }
            let (kept, gone) = (one.min(other), one.max(other));
            self.parents[gone as usize] = kept;
            let Node { contents, facts } = self.nodes[gone as usize];
            self.note(kept, facts);
            let Some(contents) = contents else { return };
            (one, other) = (*self.nodes[kept as usize].contents.get_or_insert(contents), contents);
        }
    }

    /// Merges what lies more than [`DEPTH`] below a class. If the code `repeats`, fresh objects that
    /// may point to their like are taken to be many.
    pub(super) fn settle(&mut self, mut class: Class, repeats: bool) {
        for _ in 0..DEPTH {
            let contents = self.node(class).contents;
            match contents {
                Some(contents) if self.find(contents) != self.find(class) => class = contents,
                _ => break,
            }
        }
        if let Some(contents) = self.node(class).contents {
            self.unite(class, contents);
            if repeats && self.node(class).facts.include(Facts::FRESH) {
                self.note(class, Facts::BULKY);
            }
        }
    }

    /// The name that a class has among those that it has been united with.
    pub fn name(&self, class: Class) -> Class {
        let parent = |&class: &Class| Some(self.parents[class as usize]).filter(|&it| it != class);
        successors(Some(class), parent).last().unwrap_or(class)
    }

    /// A class that has been settled, and those that it reaches.
    pub fn reached_from(&self, class: Class) -> impl Iterator<Item = Class> {
        successors(Some(self.name(class)), |&class| {
            Some(self.name(self.nodes[class as usize].contents?)).filter(|&next| next != class)
        })
    }

    pub fn has(&self, class: Class, facts: Facts) -> bool {
        self.nodes[self.name(class) as usize].facts.include(facts)
    }

    pub fn reaches(&self, class: Class, facts: Facts) -> bool {
        self.reached_from(class).any(|class| self.has(class, facts))
    }
}
