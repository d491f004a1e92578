//! From a name to the other places where it is written.

use std::path::Path;

use flint_ir::{Name, Span};
use hashbrown::{HashMap, HashSet};

use super::text::comment_above;
use super::{Hover, Place, Role, Session, covers};
use crate::elaborate::{Entity, Record};

impl Session {
    /// What the name at `offset` stands for.
    pub fn hover(&mut self, path: &Path, offset: usize) -> Option<Hover> {
        let occurrence = self.occurrence_at(path, offset)?;
        let (specification, instance) = self.elaborator.describe(&occurrence)?;
        let comment = |span: Span| {
            let file = self.sources().file(span)?;
            comment_above(file, file.range(span).start)
        };
        let mut declarations =
            [occurrence.entity(), occurrence.implementer()].into_iter().flatten();
        let comment = declarations.find_map(|entity| comment(entity.declaration));
        Some(Hover { range: self.place(occurrence.span)?.range, specification, instance, comment })
    }

    /// The declaration or specification that gives the name at `offset` its type.
    pub fn declaration(&mut self, path: &Path, offset: usize) -> Option<Place> {
        let entity = self.occurrence_at(path, offset)?.entity()?;
        self.place(entity.declaration)
    }

    /// Where the thing named at `offset` is made: behind signatures, `open`, `include`, functors and
    /// the renamings of ML Basis files.
    ///
    /// A specification, and so a part of a functor's parameter, leads to every declaration that meets
    /// it, or to itself if none does. What the language itself provides, such as `+`, has no place.
    pub fn definitions(&mut self, path: &Path, offset: usize) -> Vec<Place> {
        let Some(start) = self.occurrence_at(path, offset).and_then(|it| it.implementer()) else {
            return Vec::new();
        };
        let mut signatures = self.elaborator.record().signatures.iter();
        if signatures.any(|&signature| covers(signature, start.declaration)) {
            self.reach_end();
        }
        let ties = Ties::of(self.elaborator.record(), start.name, Direction::Down);
        let mut found = ties.closure(start);
        found.retain(|entity| !ties.0.contains_key(entity));
        let found = if found.is_empty() { vec![start] } else { found };
        found.into_iter().filter_map(|entity| self.place(entity.declaration)).collect()
    }

    /// Every place in the program's own files that names what is named at `offset`, or a
    /// specification that it meets, or a declaration that meets it. They are sorted.
    pub fn references(&mut self, path: &Path, offset: usize) -> Vec<(Place, Role)> {
        self.reach_end();
        let Some(start) = self.occurrence_at(path, offset).and_then(|it| it.implementer()) else {
            return Vec::new();
        };
        let record = self.elaborator.record();
        let related = [Direction::Down, Direction::Up].into_iter();
        let related: HashSet<_> =
            related.flat_map(|way| Ties::of(record, start.name, way).closure(start)).collect();
        let named = record.occurrences.iter().filter(|it| it.name == start.name);
        let found = named.filter(|it| it.implementer().is_some_and(|it| related.contains(&it)));
        let mut found: Vec<_> =
            found.filter_map(|it| Some((self.place(it.span)?, it.role))).collect();
        found.sort_by(|(one, _), (other, _)| one.order().cmp(&other.order()));
        found.dedup_by(|(one, _), (other, _)| one == other);
        found
    }
}

impl Place {
    pub(super) fn order(&self) -> (&Path, usize) {
        (&self.path, self.range.start)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    /// From a specification to what meets it.
    Down,
    Up,
    /// Along every tie, in both directions.
    Any,
}

/// What each thing of one name is tied to.
pub(super) struct Ties(HashMap<Entity, Vec<Entity>>);

impl Ties {
    pub(super) fn of(record: &Record, name: Name, direction: Direction) -> Self {
        let mut neighbours: HashMap<_, Vec<_>> = HashMap::new();
        for tie in record.ties.iter().filter(|tie| tie.entities[0].name == name) {
            let [first, second] = tie.entities;
            for (from, to, way) in
                [(first, second, Direction::Down), (second, first, Direction::Up)]
            {
                if direction == Direction::Any || (direction == way && tie.is_implementation) {
                    neighbours.entry(from).or_default().push(to);
                }
            }
        }
        Self(neighbours)
    }

    /// `start`, and all that it leads to.
    pub(super) fn closure(&self, start: Entity) -> Vec<Entity> {
        let (mut all, mut seen, mut next) = (vec![start], HashSet::<_>::from([start]), 0);
        while let Some(entity) = all.get(next) {
            all.extend(self.0.get(entity).into_iter().flatten().filter(|&&it| seen.insert(it)));
            next += 1;
        }
        all
    }
}
