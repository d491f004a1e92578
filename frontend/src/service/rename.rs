//! Renames something, and proves that the program still means the same.
//!
//! A name can be captured in many ways: by a variable, a constructor, a fixity, a component that
//! `open` brings or a signature selects, or an export. So rather than list them, we make the change,
//! elaborate again, and compare what each occurrence refers to.

use std::path::Path;

use flint_ir::{Diagnostic, Span};
use hashbrown::{HashMap, HashSet};

use super::navigation::{Direction, Ties};
use super::{Place, Refusal, Role, Session};
use crate::elaborate::Entity;
use crate::syntax::is_identifier;

/// Which occurrences mean the same thing, and which things are tied, whatever they are called.
#[derive(PartialEq)]
struct Shape {
    occurrences: Vec<(Option<usize>, Role)>,
    ties: Vec<[usize; 2]>,
}

impl Session {
    /// The places that must change together with the name at `offset`, sorted. They include its
    /// specifications, all else that meets those, its fixity declarations, and the exports of ML
    /// Basis and CM files.
    ///
    /// # Errors
    ///
    /// If no new name would do.
    pub fn renaming(&mut self, path: &Path, offset: usize) -> Result<Vec<Place>, Refusal> {
        Ok(self.places_to_rename(path, offset)?.into_iter().map(|(place, _)| place).collect())
    }

    /// The edits that give the name at `offset` a new one: each of the places of a
    /// [renaming](Self::renaming) and its text, which for the punned field `{x}` is `x = new`.
    /// They are not made. To try them costs as much as two edits.
    ///
    /// # Errors
    ///
    /// If the program might then mean something else.
    pub fn rename(
        &mut self,
        path: &Path,
        offset: usize,
        new: &str,
    ) -> Result<Vec<(Place, String)>, Refusal> {
        let places = self.places_to_rename(path, offset)?;
        if !is_identifier(new) {
            return Err(Refusal::NotAnIdentifier);
        }
        let edit = |(place, label): (Place, Option<&str>)| {
            (place, label.map_or(new.into(), |label| format!("{label} = {new}")))
        };
        let edits: Vec<_> = places.into_iter().map(edit).collect();

        let (before, mut originals) = (self.shape(), Vec::new());
        for edits in edits.chunk_by(|(one, _), (next, _)| one.path == next.path) {
            let path = &edits[0].0.path;
            let old = self.file(path).expect("an occurrence is in a file").text();
            let (mut text, mut copied) = (Vec::new(), 0);
            for (Place { range, .. }, new) in edits {
                text.extend([&old[copied..range.start], new.as_bytes()].concat());
                copied = range.end;
            }
            text.extend(&old[copied..]);
            originals.push((path, self.store.unsaved(path)));
            self.set_text(path, text);
        }
        self.reach_end();
        let is_same = !self.has_errors() && self.shape() == before;
        for (path, text) in originals {
            self.is_stale |= self.store.set_text(path, text);
        }
        if is_same { Ok(edits) } else { Err(Refusal::Capture) }
    }

    /// Each place, with the label that it also is, if any.
    fn places_to_rename(
        &mut self,
        path: &Path,
        offset: usize,
    ) -> Result<Vec<(Place, Option<&'static str>)>, Refusal> {
        self.reach_end();
        let occurrence = self.occurrence_at(path, offset).filter(|it| !it.is_fixity());
        if self.has_errors() {
            return Err(Refusal::HasErrors);
        }
        let start = occurrence.and_then(|it| it.entity()).ok_or(Refusal::NothingToRename)?;
        let record = self.elaborator.record();
        let group = Ties::of(record, start.name, Direction::Any).closure(start);
        let group: HashSet<_> = group.into_iter().collect();

        let named: Vec<_> = record.occurrences.iter().filter(|it| it.name == start.name).collect();
        let fixities: HashSet<_> =
            named.iter().filter(|it| it.is_fixity()).map(|it| it.span).collect();
        let (mut spans, mut defined) = (HashSet::<Span>::new(), HashSet::new());
        for occurrence in &named {
            let Some(entity) = occurrence.entity().filter(|it| group.contains(it)) else {
                continue;
            };
            spans.insert(occurrence.span);
            defined.extend((occurrence.role == Role::Definition).then_some(entity));
            if entity.is_value() && !fixities.is_empty() {
                spans.extend(occurrence.fixity_declaration().filter(|it| fixities.contains(it)));
            }
        }
        if defined.len() < group.len() {
            return Err(Refusal::BuiltIn);
        }
        let labels: HashSet<_> =
            named.iter().filter(|it| it.is_label()).map(|it| it.span).collect();
        let place =
            |span| Some((self.place(span)?, labels.contains(&span).then(|| start.name.as_str())));
        let mut places: Vec<_> = spans.into_iter().filter_map(place).collect();
        places.sort_by(|(one, _), (other, _)| one.order().cmp(&other.order()));
        match places.iter().find(|(place, _)| self.store.file(&place.path).is_none()) {
            Some((place, _)) => Err(Refusal::Generated(place.path.clone())),
            None => Ok(places),
        }
    }

    fn has_errors(&self) -> bool {
        self.diagnostics.iter().chain(self.elaborator.diagnostics()).any(Diagnostic::is_error)
    }

    /// Numbers things in the order in which they are first met.
    fn shape(&self) -> Shape {
        let (record, mut numbers) = (self.elaborator.record(), HashMap::new());
        let mut number = |entity: Entity| {
            let next = numbers.len();
            *numbers.entry(entity).or_insert(next)
        };
        Shape {
            occurrences: record
                .occurrences
                .iter()
                .map(|it| (it.entity().map(&mut number), it.role))
                .collect(),
            ties: record.ties.iter().map(|tie| tie.entities.map(&mut number)).collect(),
        }
    }
}
