//! The components of a structure in one namespace, found by name or by position.
//!
//! `struct open S val x = 1 end` should cost one component, however many `S` has. So a list is a run
//! of changes to an earlier list, which it shares. Runs of about equal length are merged, as the digits
//! of a counter carry, so a list has logarithmically many, and a component is copied as seldom.

use std::ops::Index;
use std::rc::Rc;

use flint_ir::Name;
use hashbrown::HashMap;

use super::footprint::Footprint;

/// Up to this many components cost less to copy than to share, which slows each lookup.
pub(super) const WORTH_SHARING: usize = 32;

#[derive(Debug)]
pub(super) struct Components<T> {
    earlier: Option<Rc<Self>>,
    /// The length of `earlier`, and so the position of the first that is `added`.
    start: usize,
    added: Vec<(Name, T)>,
    /// Of those that are `added`.
    positions: HashMap<Name, u32>,
    /// What has taken the place of earlier components.
    replaced: HashMap<usize, (Name, T)>,
    footprint: Footprint,
}

impl<T> Default for Components<T> {
    fn default() -> Self {
        let (earlier, start, added, positions, replaced, footprint) = Default::default();
        Self { earlier, start, added, positions, replaced, footprint }
    }
}

impl<T: Clone> Components<T> {
    /// A list that starts as `earlier`.
    pub(super) fn extending(earlier: &Rc<Self>) -> Self {
        Self { earlier: Some(Rc::clone(earlier)), start: earlier.len(), ..Self::default() }
    }

    pub(super) fn len(&self) -> usize {
        self.start + self.added.len()
    }

    pub(super) fn position(&self, name: Name) -> Option<usize> {
        let own = self.positions.get(&name).map(|&position| position as usize);
        own.or_else(|| self.earlier.as_ref()?.position(name))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &(Name, T)> {
        (0..self.len()).map(|position| &self[position])
    }

    /// Adds a component, or replaces the one of that name. Returns its position.
    pub(super) fn insert(&mut self, name: Name, item: T) -> usize {
        if let Some(position) = self.earlier.as_ref().and_then(|earlier| earlier.position(name)) {
            self.replaced.insert(position, (name, item));
            return position;
        }
        let next = self.len() as u32;
        let position = *self.positions.entry(name).or_insert(next) as usize;
        match self.added.get_mut(position - self.start) {
            Some(slot) => *slot = (name, item),
            None => self.added.push((name, item)),
        }
        position
    }

    pub(super) fn finish(mut self) -> Rc<Self> {
        while let Some(earlier) = &self.earlier {
            if self.changes() == 0 {
                return Rc::clone(earlier);
            } else if earlier.changes() > 2 * self.changes() {
                break;
            }
            let mut merged = earlier.earlier.as_ref().map_or_else(Self::default, Self::extending);
            for run in [earlier, &self] {
                for (name, item) in run.replaced.values().chain(&run.added) {
                    merged.insert(*name, item.clone());
                }
            }
            self = merged;
        }
        self.footprint = Footprint::new(2 * self.changes() * size_of::<(Name, T)>());
        Rc::new(self)
    }

    /// The names that this list has beyond the runs that it shares with `other`.
    pub(super) fn added_since_parting(&self, other: &Self) -> impl Iterator<Item = Name> {
        self.runs_apart_from(other).flat_map(|run| run.added.iter().rev()).map(|entry| entry.0)
    }

    /// The positions, in order, of all the components that `other` may lack or have replaced.
    pub(super) fn positions_that_may_differ(&self, other: &Self) -> Vec<usize> {
        let apart = || self.runs_apart_from(other).chain(other.runs_apart_from(self));
        if apart().map(Self::changes).sum::<usize>() >= self.len() {
            return (0..self.len()).collect();
        }
        let changes = apart().flat_map(|run| run.replaced.values().chain(&run.added));
        let mut positions: Vec<_> = changes.filter_map(|entry| self.position(entry.0)).collect();
        positions.sort_unstable();
        positions.dedup();
        positions
    }

    fn runs_apart_from(&self, other: &Self) -> impl Iterator<Item = &Self> {
        self.runs().take_while(|&run| !other.runs().any(|shared| std::ptr::eq(run, shared)))
    }

    /// Latest first.
    fn runs(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |run| run.earlier.as_deref())
    }

    fn changes(&self) -> usize {
        self.added.len() + self.replaced.len()
    }
}

impl<T> Index<usize> for Components<T> {
    type Output = (Name, T);

    fn index(&self, position: usize) -> &(Name, T) {
        match &self.earlier {
            Some(earlier) if position < self.start => {
                self.replaced.get(&position).unwrap_or_else(|| &earlier[position])
            }
            _ => &self.added[position - self.start],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_version_keeps_its_components_in_few_runs() {
        let name = |number: usize| Name::new(&format!("x{number}"));
        let mut versions = vec![(Rc::new(Components::default()), Vec::new())];
        for step in 0..400 {
            let (earlier, plain) = &versions[step];
            let (mut components, mut plain) = (Components::extending(earlier), plain.clone());
            plain.push((name(step), step));
            plain[step * 7 % 31 % (step + 1)].1 = step;
            for number in [step, step * 7 % 31 % (step + 1)] {
                assert_eq!(components.insert(name(number), step), number);
            }
            versions.push((components.finish(), plain));
        }
        for (components, plain) in &versions {
            assert!(components.iter().eq(plain));
            assert!((0..).zip(plain).all(|(at, &(name, _))| components.position(name) == Some(at)));
            assert!(components.runs().count() < 10);
        }
    }
}
