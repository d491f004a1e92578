//! What ML Basis files export, in tables that they share.
//!
//! Most files of a project export all that they import, and a little more:
//!
//! ```text
//! a.mlb:  a.sml          b.mlb:  a.mlb b.sml          c.mlb:  a.mlb b.mlb c.sml
//! ```
//!
//! If each had its own list of bindings, the lists would be quadratic in the project. So a file's
//! table extends the largest that it imports. The other imports tend to descend from the same
//! tables, and then only what has changed since they parted needs a look.

use std::rc::Rc;

use flint_ir::Name;

use super::binding::Binding;
use super::components::Components;
use super::environment::Namespace;

/// A binding is shared too, so that its address shows that two tables agree on it.
type Bindings = Components<Rc<Binding>>;

/// The bindings of each namespace. Cloning it is cheap.
#[derive(Clone, Debug, Default)]
pub(super) struct Exports(Rc<[Rc<Bindings>; Namespace::COUNT]>);

/// Something to add to a table.
#[derive(Clone, Copy)]
pub(super) enum Addition<'a> {
    Binding(Name, &'a Binding),
    Table(&'a Exports),
}

impl Exports {
    pub(super) fn get(&self, namespace: Namespace, name: Name) -> Option<&Binding> {
        let bindings = &self.0[namespace as usize];
        Some(&bindings[bindings.position(name)?].1)
    }

    pub(super) fn size(&self) -> usize {
        self.0.iter().map(|bindings| bindings.len()).sum()
    }

    pub(super) fn names(&self, namespace: Namespace) -> impl Iterator<Item = Name> {
        self.0[namespace as usize].iter().map(|entry| entry.0)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Name, &Binding)> {
        let entries = self.0.iter().flat_map(|bindings| bindings.iter());
        entries.map(|(name, binding)| (*name, &**binding))
    }

    /// Whether this binds every name that `other` does.
    pub(super) fn covers(&self, other: &Self) -> bool {
        self.0.iter().zip(&*other.0).all(|(own, other)| {
            own.len() >= other.len()
                && other.added_since_parting(own).all(|name| own.position(name).is_some())
        })
    }

    /// The bindings of `before`, then these, and then those of `after`.
    pub(super) fn between(&self, before: &[Addition<'_>], after: &[Addition<'_>]) -> Self {
        let mut merged = self.0.each_ref().map(Bindings::extending);
        // Going outwards from this table, an earlier addition only fills gaps.
        let before = before.iter().rev().map(|&addition| (addition, false));
        for (addition, is_later) in before.chain(after.iter().map(|&addition| (addition, true))) {
            match addition {
                Addition::Binding(name, binding) => {
                    let merged = &mut merged[binding.namespace() as usize];
                    if is_later || merged.position(name).is_none() {
                        merged.insert(name, Rc::new(binding.clone()));
                    }
                }
                Addition::Table(other) => {
                    for (merged, other) in merged.iter_mut().zip(&*other.0) {
                        absorb(merged, other, is_later);
                    }
                }
            }
        }
        Self(Rc::new(merged.map(Bindings::finish)))
    }
}

/// Adds the bindings of `other`, which win over those of the same name if it `is_later`.
fn absorb(merged: &mut Bindings, other: &Bindings, is_later: bool) {
    for position in other.positions_that_may_differ(merged) {
        let (name, binding) = &other[position];
        let known = merged.position(*name).map(|position| &merged[position].1);
        if known.is_none_or(|known| is_later && !Rc::ptr_eq(known, binding)) {
            merged.insert(*name, Rc::clone(binding));
        }
    }
}
