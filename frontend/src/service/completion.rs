//! The names that could be written at a place.
//!
//! What is being typed seldom parses, so the text before the place says what kind of name is wanted.

use std::collections::BTreeSet;
use std::path::Path;

use flint_ir::{Name, Span};

use super::{Completion, Completions, NameKind, Session, covers, point};
use crate::syntax::{Expectation, is_alphanumeric};

impl Session {
    /// What could end at `offset`: the members of the structure after `A.B.`, fields after `#`, and
    /// otherwise every name in scope, after the fields of the record if a label could stand here.
    /// Values are left out where a type or a module must stand, and everything in a comment or a string.
    pub fn completions(&mut self, path: &Path, offset: usize) -> Completions {
        let Some(file) = self.reach(path).filter(|&file| point(file, offset).is_some()) else {
            return Completions::default();
        };
        let text = self.sources().file(file).map_or(&[][..], |file| &file.text()[..offset]);
        let is_in_path = |&&byte: &&u8| is_alphanumeric(byte) || byte == b'.';
        let (before, written) =
            text.split_at(offset - text.iter().rev().take_while(is_in_path).count());
        let (start, previous) =
            (file.start + before.len() as u32, before.trim_ascii_end().last().copied());
        let (place, written) =
            (Span::new(start, start), String::from_utf8_lossy(written).into_owned());
        let mut parts = written.split('.');
        let prefix = parts.next_back().unwrap_or_default();
        let qualifiers: Vec<_> = parts.map(Name::new).collect();

        let range = offset - prefix.len()..offset;
        let source = self.sources().file(file);
        let expectation =
            source.map_or(Expectation::Anything, |it| Expectation::at(it, before.len()));
        if expectation == Expectation::Nothing {
            return Completions { range, names: Vec::new() };
        }

        let is_label = match previous {
            Some(b'#' | b'{') => qualifiers.is_empty(),
            Some(b',') => qualifiers.is_empty() && is_in_braces(before),
            _ => false,
        };
        let mut names = if is_label { self.elaborator.fields(place) } else { Vec::new() };
        if previous != Some(b'#') {
            names.extend(self.elaborator.completions(place, &qualifiers, prefix));
        } else if names.is_empty() {
            names = self.labels_in(file, place);
        }
        names.retain(|it| match expectation {
            Expectation::Structure => it.kind == NameKind::Structure,
            Expectation::Signature => it.kind == NameKind::Signature,
            Expectation::Constraint => {
                matches!(it.kind, NameKind::Type | NameKind::Structure | NameKind::Signature)
            }
            Expectation::Nothing | Expectation::Anything => true,
        });
        Completions { range, names }
    }

    /// The labels that `file` has elsewhere than at `place`, for a record whose type is not known.
    fn labels_in(&self, file: Span, place: Span) -> Vec<Completion> {
        let all = self.elaborator.record().occurrences.iter();
        let labels =
            all.filter(|it| it.is_label() && covers(file, it.span) && !covers(it.span, place));
        let labels: BTreeSet<_> = labels.map(|it| it.name).collect();
        let completion =
            |name: Name| Completion { name: name.to_string(), kind: NameKind::Field, ty: None };
        labels.into_iter().map(completion).collect()
    }
}

/// Whether the innermost bracket that is open at the end of `text` is a brace.
fn is_in_braces(text: &[u8]) -> bool {
    let mut closed = 0;
    let opener = text.iter().rev().find(|byte| {
        closed += i32::from(b")]}".contains(byte)) - i32::from(b"([{".contains(byte));
        closed < 0
    });
    opener == Some(&b'{')
}
