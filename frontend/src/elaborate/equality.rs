//! MLton's rule for equality on the datatypes of a functor's result.
//!
//! ```text
//! functor Box (type t) = struct datatype box = Box of t end
//! structure B = Box (type t = int)
//! ```
//!
//! By the Definition `B.box` does not admit equality, since `t` did not where the functor was
//! declared. MLton decides anew at each application, and programs written for it may rely on that.
//! Expansion does the same with no help. For applications that are not expanded, we remember what
//! stands between each datatype and equality, and look again once those types are known.

use hashbrown::HashSet;

use crate::journal::JournalMap;
use crate::types::{Equality, TypeFunction, TypeName, Types};

/// For each datatype that might still gain equality, the type names that would have to admit it.
#[derive(Default)]
pub(super) struct Obstacles(pub JournalMap<TypeName, Vec<TypeName>>);

impl Obstacles {
    pub(super) fn record(&mut self, datatype: TypeName, needed: Vec<TypeName>) {
        self.0.insert(datatype, needed);
    }

    /// Decides on the equality of `copy`, which an application has made of `original`. `image`
    /// gives the argument's types.
    pub(super) fn reconsider(
        &mut self,
        types: &mut Types,
        (original, copy): (TypeName, TypeName),
        is_generative: impl Fn(TypeName) -> bool,
        image: impl Fn(TypeName) -> Option<TypeFunction>,
    ) {
        let (mut pending, mut seen, mut remaining) = (vec![original], HashSet::new(), Vec::new());
        while let Some(name) = pending.pop() {
            if types.name(name).equality != Equality::Never || !seen.insert(name) {
                continue;
            }
            if is_generative(name) {
                let Some(needed) = self.0.get(&name) else { return };
                pending.extend(needed);
                continue;
            }
            remaining.extend(match image(name).unwrap_or(TypeFunction::Name(name)) {
                TypeFunction::Name(actual) => vec![actual],
                TypeFunction::Lambda(scheme) => match types.names_needed_for_equality(scheme) {
                    Some(needed) => needed,
                    None => return,
                },
                TypeFunction::Error => Vec::new(),
            });
        }
        remaining.retain(|&name| types.name(name).equality == Equality::Never);
        match remaining.is_empty() {
            true => types.set_equality(copy, Equality::IfArgumentsDo),
            false => self.record(copy, remaining),
        }
    }
}
