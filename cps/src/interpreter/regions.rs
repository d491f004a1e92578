//! Regions, whose ends leave a marker in place of each object, whatever its size. A run is stuck if it
//! uses one, or if a collection can reach one.

use super::heap::{Heap, Object, ObjectId};
use super::word::Word;
use super::{Machine, Step, stuck};
use crate::{Operation, Program, RegionKind, RegionOperation};

/// The objects that the end of a region could free, oldest first, each with its time.
#[derive(Default)]
pub(super) struct Regions {
    has_total: bool,
    time: i64,
    /// The total regions that may yet end.
    open: Vec<i64>,
    stack: Vec<(i64, ObjectId)>,
    births: Vec<(i64, ObjectId)>,
}

impl Regions {
    pub fn new(program: &Program) -> Self {
        let continuations = program.functions.values().flat_map(|it| it.continuations.values());
        let begin = Operation::Region(RegionOperation::Begin(RegionKind::Total));
        let has_total = continuations.flat_map(|it| &it.statements).any(|it| it.operation == begin);
        Self { has_total, ..Self::default() }
    }

    pub fn note_birth(&mut self, object: ObjectId) {
        if self.has_total {
            self.births.push((self.time, object));
        }
    }

    /// Forgets the objects that a collection frees.
    pub fn retain(&mut self, is_kept: impl Fn(ObjectId) -> bool) {
        self.stack.retain(|&(_, object)| is_kept(object));
        self.births.retain(|&(_, object)| is_kept(object));
    }
}

impl Machine<'_, '_> {
    pub(super) fn region(&mut self, operation: RegionOperation) -> Step<Option<Word>> {
        Ok(match operation {
            RegionOperation::Begin(kind) => {
                let Regions { time, open, .. } = &mut self.heap.regions;
                *time += 1;
                open.extend((kind == RegionKind::Total).then_some(*time));
                Some(Word::int(*time))
            }
            RegionOperation::End { kind, region } => {
                self.heap.end_region(kind, self.word(region).integer())?;
                None
            }
            RegionOperation::Sequence { element, length, .. } => {
                let sequence = self.heap.sequence(element, self.word(length))?;
                self.heap.put_in_region(sequence);
                Some(sequence)
            }
            RegionOperation::Adopt { value, .. } => {
                self.heap.put_in_region(self.word(value));
                None
            }
        })
    }
}

impl Heap<'_> {
    fn put_in_region(&mut self, word: Word) {
        if let Some(object) = word.object().filter(|&object| !self.is_static(object))
            && let Object::Sequence { .. } | Object::Bytes(_) | Object::Big(_) = self[object]
        {
            self.regions.stack.push((self.regions.time, object));
        }
    }

    fn end_region(&mut self, kind: RegionKind, begun: i64) -> Step {
        let Regions { open, stack, births, .. } = &mut self.regions;
        if kind == RegionKind::Total {
            let Ok(index) = open.binary_search(&begun) else {
                return stuck("a total region ends twice, or after an older one");
            };
            open.truncate(index);
        }
        let objects = if kind == RegionKind::Plain { stack } else { births };
        while let Some((_, object)) = objects.pop_if(|&mut (time, _)| time >= begun) {
            self.objects[object.0 as usize] = Object::Ended;
        }
        Ok(())
    }
}
