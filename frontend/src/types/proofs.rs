//! What long traversals have shown about types, so that they need not be repeated.
//!
//! A wide record that is passed to one function a thousand times should be compared with the
//! parameter's type once. Linking the two nodes would do that, but messages would then call both
//! by one abbreviation. So equal nodes are joined in a table beside the graph.

use hashbrown::{HashMap, HashSet};

use super::TypeId;

/// A traversal of no more nodes than this is cheaper to repeat than to remember.
pub(super) const FREE_STEPS: usize = 64;

#[derive(Debug, Default)]
pub(super) struct Proofs {
    /// Leads from a node to an older one that has been unified with it.
    equal: HashMap<TypeId, TypeId>,
    /// The nodes that have been made to admit equality.
    pub admitting_equality: HashSet<TypeId>,
}

impl Proofs {
    pub(super) fn are_equal(&mut self, left: TypeId, right: TypeId) -> bool {
        self.representative(left) == self.representative(right)
    }

    pub(super) fn note_equal(&mut self, left: TypeId, right: TypeId) {
        let (left, right) = (self.representative(left), self.representative(right));
        if left != right {
            self.equal.insert(TypeId(left.0.max(right.0)), TypeId(left.0.min(right.0)));
        }
    }

    fn representative(&mut self, mut ty: TypeId) -> TypeId {
        while let Some(&parent) = self.equal.get(&ty) {
            let Some(&grandparent) = self.equal.get(&parent) else { return parent };
            self.equal.insert(ty, grandparent);
            ty = grandparent;
        }
        ty
    }
}
