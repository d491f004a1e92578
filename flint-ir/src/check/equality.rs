//! Which datatypes admit equality.
//!
//! A datatype admits equality at some arguments if comparing two of its values can never come to
//! a real, a function, an exception or a tag. Each declaration is summed up by the parameters that
//! a comparison can come to, so instances are never unfolded and non-regular datatypes are no
//! trouble. Summaries start out optimistic and only get worse: the greatest fixed point.
//!
//! This admits more than SML does, which asks equality of every argument. It must, because a
//! datatype also takes the enclosing type variables as parameters, whether it holds them or not.

use hashbrown::HashSet;
use la_arena::ArenaMap;

use crate::{DatatypeId, Type, TypeId, Types};

/// For each datatype, which parameters are compared, or `None` if it never admits equality.
pub(super) struct EqualityTable(ArenaMap<DatatypeId, Option<Vec<bool>>>);

impl EqualityTable {
    pub(super) fn new(types: &Types) -> Self {
        let optimistic =
            |(id, _): (DatatypeId, _)| (id, Some(vec![false; types[id].parameters.len()]));
        let mut table = Self(types.datatypes().map(optimistic).collect());
        let mut readers: ArenaMap<DatatypeId, Vec<DatatypeId>> = ArenaMap::default();
        let mut pending: Vec<_> = types.datatypes().map(|(id, _)| id).collect();
        pending.reverse();
        let mut is_pending: HashSet<_> = pending.iter().copied().collect();
        while let Some(id) = pending.pop() {
            is_pending.remove(&id);
            let summary =
                table.summarise(types, id, |read| readers.entry(read).or_default().push(id));
            if summary != table.0[id] {
                table.0[id] = summary;
                let stale = readers.remove(id).into_iter().flatten();
                pending.extend(stale.filter(|&reader| is_pending.insert(reader)));
            }
        }
        table
    }

    /// Adds the parts that comparing a `ty` compares, or gives false if it cannot be compared.
    pub(super) fn compared_parts(
        &self,
        types: &Types,
        ty: TypeId,
        parts: &mut Vec<TypeId>,
    ) -> bool {
        match types[ty] {
            Type::Int(_) | Type::IntInf | Type::Variable(_) => {}
            Type::Ref(_) | Type::Object { .. } | Type::Array(_) => {}
            Type::Vector(_) | Type::Record(_) | Type::Apply(..) | Type::Lambda { .. } => {
                parts.extend(types.parts(ty))
            }
            Type::Data(datatype, arguments) => {
                let Some(compared) = &self.0[datatype] else { return false };
                let arguments = types[arguments].iter().zip(compared);
                parts.extend(arguments.filter(|&(_, &is_compared)| is_compared).map(|pair| pair.0));
            }
            Type::Real(_)
            | Type::Exn
            | Type::Tag(_)
            | Type::Function { .. }
            | Type::Forall { .. }
            | Type::Exists { .. } => return false,
        }
        true
    }

    fn summarise(
        &self,
        types: &Types,
        id: DatatypeId,
        mut read: impl FnMut(DatatypeId),
    ) -> Option<Vec<bool>> {
        let mut compared = vec![false; types[id].parameters.len()];
        let constructors = types[id].constructors.iter();
        let fields = constructors.flat_map(|each| types.to_vec(each.fields));
        // Each with the number of type functions around it. Who applies one compares its arguments.
        let mut pending: Vec<_> = fields.map(|field| (field, 0)).collect();
        let (mut seen, mut parts) = (HashSet::new(), Vec::new());
        while let Some((ty, bound)) = pending.pop() {
            if !seen.insert((ty, bound)) {
                continue;
            }
            match types[ty] {
                Type::Variable(variable) if variable.binder == bound => {
                    *compared.get_mut(variable.position as usize)? = true;
                }
                Type::Data(datatype, _) => read(datatype),
                _ => {}
            }
            if !self.compared_parts(types, ty, &mut parts) {
                return None;
            }
            let inner = bound + u32::from(types[ty].binds());
            pending.extend(parts.drain(..).map(|part| (part, inner)));
        }
        Some(compared)
    }
}
