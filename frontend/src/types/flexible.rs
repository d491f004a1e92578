//! Flexible records: the types of `{a, ...}` and `#a`, whose other labels the context must give.
//!
//! The Definition lets that context come after the binding has been generalised:
//!
//! ```text
//! let val get = #a in (get {a = 1, b = 1.0}, get {a = "one", b = false}) end
//! ```
//!
//! So a flexible record can itself stand in a list of parameters. Each instance has fields of its
//! own, but they all share a *spine*, which is the eventual set of labels. When the declaration ends,
//! the record's place in the list goes to one new parameter for each label that it lacked, and every
//! list of arguments is changed to suit.

use flint_ir::Span;
use hashbrown::HashMap;

use super::unify::Visited;
use super::{Conflict, Head, Kind, LabelSet, TypeId, TypeList, Types};
use crate::journal::Journal;
use crate::syntax::ast::Label;

#[derive(Clone, Copy, Debug)]
pub(super) struct FlexibleId(u32);

/// A flexible record whose labels were not determined, or not consistently.
#[derive(Clone, Copy, Debug)]
pub(crate) struct UnresolvedRecord {
    pub span: Span,
    /// A label that this record needs, and that another use of the same function lacks.
    pub missing: Option<Label>,
}

#[derive(Debug, Default)]
pub(super) struct Records {
    records: Vec<Record>,
    spines: Vec<Spine>,
    /// What is still to be resolved in the innermost context.
    pending: Pending,
    suspended: Vec<Pending>,
}

#[derive(Clone, Debug)]
struct Record {
    /// Sorted by label.
    fields: Vec<(Label, TypeId)>,
    spine: usize,
    is_equality: bool,
    is_generic: bool,
    span: Span,
}

#[derive(Clone, Copy, Debug)]
enum Spine {
    Open,
    Same(usize),
    Closed(LabelSet),
    /// An error has been reported that may be why the labels are not known.
    Excused,
}

#[derive(Debug, Default)]
struct Pending {
    nodes: Vec<TypeId>,
    /// Each list that must change, with the list of parameters that it follows. That may be itself.
    /// They are in the order in which they were made.
    lists: Vec<(TypeList, TypeList)>,
}

impl Records {
    /// Records are resolved by the end of their file, and do not change after that.
    pub(super) fn journals(&mut self) -> [&mut dyn Journal; 4] {
        [&mut self.records, &mut self.spines, &mut self.pending.nodes, &mut self.pending.lists]
    }

    pub(super) fn fields(&self, id: FlexibleId) -> impl DoubleEndedIterator<Item = TypeId> {
        self.labelled_fields(id).iter().map(|&(_, ty)| ty)
    }

    pub(super) fn labelled_fields(&self, id: FlexibleId) -> &[(Label, TypeId)] {
        &self.records[id.0 as usize].fields
    }

    pub(super) fn is_generic(&self, id: FlexibleId) -> bool {
        self.records[id.0 as usize].is_generic
    }

    pub(super) fn require_equality(&mut self, id: FlexibleId) {
        self.records[id.0 as usize].is_equality = true;
    }

    pub(super) fn generalize(&mut self, id: FlexibleId, parameters: TypeList) {
        self.records[id.0 as usize].is_generic = true;
        if self.pending.lists.last() != Some(&(parameters, parameters)) {
            self.note_instance(parameters, parameters);
        }
    }

    pub(super) fn note_instance(&mut self, parameters: TypeList, arguments: TypeList) {
        self.pending.lists.push((parameters, arguments));
    }

    pub(super) fn excuse(&mut self, id: FlexibleId) {
        let spine = self.spine(id);
        if let Spine::Open = self.spines[spine] {
            self.spines[spine] = Spine::Excused;
        }
    }

    fn spine(&mut self, id: FlexibleId) -> usize {
        let first = self.records[id.0 as usize].spine;
        let mut root = first;
        while let Spine::Same(next) = self.spines[root] {
            root = next;
        }
        let mut spine = first;
        while let Spine::Same(next) = &mut self.spines[spine] {
            spine = std::mem::replace(next, root);
        }
        root
    }

    fn close(&mut self, id: FlexibleId, label_set: LabelSet) -> Result<(), Conflict> {
        let spine = self.spine(id);
        match self.spines[spine] {
            Spine::Closed(known) if known != label_set => return Err(Conflict::Mismatch),
            _ => self.spines[spine] = Spine::Closed(label_set),
        }
        Ok(())
    }

    fn share_spine(&mut self, from: FlexibleId, to: FlexibleId) -> Result<(), Conflict> {
        let (from_spine, to_spine) = (self.spine(from), self.spine(to));
        if from_spine != to_spine {
            match self.spines[from_spine] {
                Spine::Closed(label_set) => self.close(to, label_set)?,
                Spine::Excused => self.excuse(to),
                Spine::Open | Spine::Same(_) => {}
            }
            self.spines[from_spine] = Spine::Same(to_spine);
        }
        Ok(())
    }
}

impl Types {
    /// A record with these fields, and perhaps others.
    pub(crate) fn flexible(&mut self, mut fields: Vec<(Label, TypeId)>, span: Span) -> TypeId {
        fields.sort_unstable_by_key(|&(label, _)| label);
        let spine = self.records.spines.len();
        self.records.spines.push(Spine::Open);
        self.add_flexible(Record { fields, spine, is_equality: false, is_generic: false, span })
    }

    /// Sets the unresolved records aside, until [`Self::resume_records`].
    pub(crate) fn suspend_records(&mut self) {
        self.records.suspended.push(std::mem::take(&mut self.records.pending));
    }

    pub(crate) fn resume_records(&mut self) {
        self.records.pending = self.records.suspended.pop().expect("some records were suspended");
    }

    /// A list with an item for each of `original`, which changes as that does when records are resolved.
    pub(crate) fn parallel_list(&mut self, original: TypeList, types: &[TypeId]) -> TypeList {
        let (list, waiting) = (self.new_list(types), &self.records.pending.lists);
        if let Ok(at) = waiting.binary_search_by_key(&original.0, |(_, list)| list.0) {
            self.records.note_instance(waiting[at].0, list);
        }
        list
    }

    /// Turns every flexible record into an ordinary one, and returns those for which that failed.
    pub(crate) fn resolve_records(&mut self) -> Vec<UnresolvedRecord> {
        let Pending { nodes, lists } = std::mem::take(&mut self.records.pending);
        let mut failures = Vec::new();
        let mut added_fields = HashMap::new();
        for node in nodes {
            let Kind::Flexible(id) = self.node(node).kind else { continue };
            let (ty, added) = self.complete(node, id).unwrap_or_else(|failure| {
                failures.extend(failure);
                (TypeId::ERROR, Vec::new())
            });
            self.node_mut(node).kind = Kind::Link(ty);
            added_fields.insert(node, added);
        }

        let spread = |types: &Self, parameters, arguments| {
            let mut spread = Vec::new();
            for (parameter, &argument) in types.list(parameters).iter().zip(types.list(arguments)) {
                let Some(added) = added_fields.get(parameter) else {
                    spread.push(argument);
                    continue;
                };
                let fields = types.as_record(argument).map_or(&[][..], |(_, fields)| fields);
                spread.extend(added.iter().map(|&at| fields.get(at).unwrap_or(&TypeId::ERROR)));
            }
            spread
        };
        let contents: Vec<_> =
            lists.iter().map(|&(parameters, list)| spread(self, parameters, list)).collect();
        for ((_, list), types) in lists.into_iter().zip(contents) {
            self.lists[list.0 as usize] = self.store(&types);
        }
        failures
    }

    /// The record that `node` turned out to be, and the positions of the fields that it lacked.
    fn complete(
        &mut self,
        node: TypeId,
        id: FlexibleId,
    ) -> Result<(TypeId, Vec<usize>), Option<UnresolvedRecord>> {
        let spine = self.records.spine(id);
        let Record { fields, is_equality, is_generic, span, .. } =
            self.records.records[id.0 as usize].clone();
        let label_set = match self.records.spines[spine] {
            Spine::Closed(label_set) => label_set,
            Spine::Excused => return Err(None),
            Spine::Open | Spine::Same(_) => {
                self.records.excuse(id);
                return Err(Some(UnresolvedRecord { span, missing: None }));
            }
        };
        let (mut known, mut types, mut added) = (fields.into_iter().peekable(), vec![], vec![]);
        for position in 0..self.labels(label_set).len() {
            let label = self.labels(label_set)[position];
            if let Some((_, ty)) = known.next_if(|&(known, _)| known == label) {
                types.push(ty);
                continue;
            }
            let kind = match is_generic {
                true => Kind::Parameter { is_equality, name: None },
                false => Kind::Unknown { is_equality, class: None },
            };
            types.push(self.push(kind, self.node(node).time));
            added.push(position);
        }
        match known.next() {
            Some((label, _)) => Err(Some(UnresolvedRecord { span, missing: Some(label) })),
            None => Ok((self.compound(Head::Record(label_set), &types), added)),
        }
    }

    pub(super) fn instantiate_flexible(&mut self, generic: FlexibleId, types: &[TypeId]) -> TypeId {
        let mut record = self.records.records[generic.0 as usize].clone();
        record.is_generic = false;
        for ((_, field), &ty) in record.fields.iter_mut().zip(types) {
            *field = ty;
        }
        self.add_flexible(record)
    }

    pub(super) fn bind_flexible(
        &mut self,
        node: TypeId,
        id: FlexibleId,
        other: TypeId,
        visited: &mut Visited,
    ) -> Result<(), Conflict> {
        let pairs = self.pair_fields(node, id, other).inspect_err(|_| self.records.excuse(id))?;
        let outcome = self.unify_parts(pairs.len(), |_, index| pairs[index], visited);
        // After a conflict the two stay apart, so that the message can show both.
        if outcome.is_ok() {
            self.node_mut(node).kind = Kind::Link(other);
        }
        outcome
    }

    /// Prepares `other` to take the place of the flexible `node`, and pairs their common fields.
    fn pair_fields(
        &mut self,
        node: TypeId,
        id: FlexibleId,
        other: TypeId,
    ) -> Result<Vec<(TypeId, TypeId)>, Conflict> {
        let Record { fields, is_equality, .. } = self.records.records[id.0 as usize].clone();
        let mut pairs = Vec::new();
        self.make_room(node, other)?;
        match self.node(other).kind {
            Kind::Compound(Head::Record(label_set), children) => {
                for (label, ty) in fields {
                    let at =
                        self.labels(label_set).binary_search(&label).or(Err(Conflict::Mismatch))?;
                    pairs.push((ty, self.children[children.range()][at]));
                }
                self.records.close(id, label_set)?;
            }
            Kind::Flexible(target) => {
                self.make_room(other, node)?;
                self.records.share_spine(id, target)?;
                let merged = &mut self.records.records[target.0 as usize].fields;
                for (label, ty) in fields {
                    match merged.binary_search_by_key(&label, |&(label, _)| label) {
                        Ok(at) => pairs.push((ty, merged[at].1)),
                        Err(at) => merged.insert(at, (label, ty)),
                    }
                }
            }
            _ => return Err(Conflict::Mismatch),
        }
        let other_is_equality = matches!(self.node(other).kind,
            Kind::Flexible(target) if self.records.records[target.0 as usize].is_equality);
        if is_equality || other_is_equality {
            self.require_equality(other)?;
        }
        Ok(pairs)
    }

    fn add_flexible(&mut self, record: Record) -> TypeId {
        let id = FlexibleId(self.records.records.len() as u32);
        self.records.records.push(record);
        let node = self.leaf(Kind::Flexible(id));
        self.records.pending.nodes.push(node);
        node
    }
}
