//! Which accesses of a loop may touch the same place, and what must hold to keep them apart.

use super::affine::Affine;
use super::body::{Access, Role};
use super::plan::Plan;
use super::terms::Node;
use super::{Attempt, Obstacle};
use crate::Representation;
use crate::optimise::memory;

/// Either two bases differ, or one of the `gaps` is not negative on any iteration.
#[derive(Clone)]
pub(super) struct Separation {
    /// None if they are the same term.
    pub bases: Option<(Node, Node)>,
    pub gaps: Vec<Affine>,
}

impl Plan {
    /// Requires that reading and writing once, for the whole loop, is as good as each time round.
    /// With `lanes`, so many iterations also do all their loads before any of their stores.
    pub fn separate(&mut self, lanes: Option<i128>) -> Attempt<()> {
        let accesses = self.body.accesses.clone();
        let is_still = |it: &Access| matches!(it.role, Role::Fixed | Role::Cell(_));
        for (place, store) in accesses.iter().enumerate().filter(|it| it.1.first_store.is_some()) {
            if store.role == Role::Fixed {
                return Err(Obstacle::Overlap);
            }
            for (other_place, other) in accesses.iter().enumerate() {
                let is_new = other_place > place || other.first_store.is_none();
                let moves = lanes.is_some() || is_still(store) || is_still(other);
                if is_new && moves && self.may_overlap(store, other) {
                    self.keep_apart(store, other, lanes.unwrap_or(1))?;
                }
            }
        }
        Ok(())
    }

    /// The pairs of bases that must differ for an iteration to do the same if it runs again, unless
    /// it never would.
    pub fn repeatable_if_apart(&self) -> Option<Vec<(Node, Node)>> {
        let (accesses, mut pairs) = (&self.body.accesses, Vec::new());
        for store in accesses.iter().filter(|it| it.first_store.is_some()) {
            if store.last_load.is_some() || store.role != Role::Moving {
                return None;
            }
            for other in
                accesses.iter().filter(|it| it.place != store.place && self.may_overlap(store, it))
            {
                let pair = Some((store.place.base, other.place.base)).filter(|it| it.0 != it.1)?;
                pairs.extend((!pairs.contains(&pair)).then_some(pair));
            }
        }
        Some(pairs)
    }

    fn may_overlap(&self, store: &Access, other: &Access) -> bool {
        let (one, two) = (store.place, other.place);
        if !other.is_mutable || store.is_own_object && other.is_own_object && one.base != two.base {
            false
        } else if self.is_plain(store) && self.is_plain(other) {
            (one.held, one.offset, one.index.is_some())
                == (two.held, two.offset, two.index.is_some())
        } else {
            memory::overlapping(store.class, one.held) >> other.class & 1 == 1
        }
    }

    /// Whether it is a field of a record or a whole element of a sequence.
    pub fn is_plain(&self, Access { place, .. }: &Access) -> bool {
        self.body.terms[place.base].held == Representation::Traced && place.index == place.element()
    }

    fn keep_apart(&mut self, store: &Access, other: &Access, lanes: i128) -> Attempt<()> {
        let (one, two) = (store.place, other.place);
        let varies = [one.base, two.base]
            .map(|it| self.body.terms[it])
            .iter()
            .any(|it| it.varies || it.is_inner);
        if varies || !(self.is_plain(store) && self.is_plain(other)) {
            return Err(Obstacle::Overlap);
        }
        let mut gaps = self.gaps(store, other, lanes).unwrap_or_default();
        let terms = &self.body.terms;
        if gaps.iter().any(|gap| gap.is_natural(terms)) {
            return Ok(());
        }
        gaps.retain(|gap| gap.start.range(terms).high >= 0);
        let bases =
            Some((one.base.min(two.base), one.base.max(two.base))).filter(|it| it.0 != it.1);
        if bases.is_none() && gaps.is_empty() {
            return Err(Obstacle::Overlap);
        }
        self.separations.push(Separation { bases, gaps });
        Ok(())
    }

    /// Each of these shows that the order of two accesses to one sequence is kept.
    fn gaps(&mut self, store: &Access, other: &Access, lanes: i128) -> Option<Vec<Affine>> {
        let indices = [store.place.index?, other.place.index?];
        if indices.iter().any(|&it| self.body.terms[it].is_inner) {
            return None;
        }
        self.form(indices[0]).and(self.form(indices[1]))?;
        let (written, touched) = (self.exact(indices[0])?, self.exact(indices[1])?);
        let distance = touched.plus(&written, -1);
        let (ahead, [lead, lag]) = match written.stride.as_constant() {
            // A load may run ahead of the stores, or a whole vector behind them.
            Some(direction @ (1 | -1)) if written.stride == touched.stride => {
                let lead = match other.first_store {
                    Some(_) => lanes,
                    None => {
                        i128::from(other.last_load > store.first_store || self.body.inner.is_some())
                    }
                };
                (distance.scaled(direction), [lead, lanes])
            }
            // One stands still, or they go opposite ways. So if they never pass, they never meet.
            _ => (distance, [1, 1]),
        };
        Some(vec![ahead.offset(-lead), ahead.scaled(-1).offset(-lag)])
    }
}
