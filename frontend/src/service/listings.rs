//! What a program declares, as text.

use std::fmt::Write;
use std::path::Path;

use flint_ir::Span;
use hashbrown::HashMap;

use super::{NameKind, Role, Session};
use crate::elaborate::Occurrence;

impl Session {
    /// The specifications of all that the SML file at `path` leaves in scope, in order.
    pub fn signatures(&mut self, path: &Path) -> Option<String> {
        let file = self.reach(path)?;
        self.elaborator.signatures(file)
    }

    /// All that the program leaves in scope, apart from the libraries that are built in, in the
    /// layout of MLton's `-show-basis`.
    pub fn basis(&mut self) -> String {
        self.reach_end();
        let mut text = String::new();
        for (lines, span) in self.elaborator.basis() {
            text += &lines.join("\n");
            let last = Span::new(span.end.saturating_sub(1), span.end);
            if let Some((first, last)) =
                self.sources().locate(span).zip(self.sources().locate(last))
            {
                text += if lines.len() > 1 { "\n   " } else { " " };
                let (from, to) = ((first.line, first.column), (last.line, last.column));
                text += &format!("(* @ {} {}.{}-{}.{} *)", first.path, from.0, from.1, to.0, to.1);
            }
            text.push('\n');
        }
        text
    }

    /// Each definition with its uses, in the layout of MLton's `-show-def-use`. A use belongs to the
    /// declaration behind any signature. Of the libraries that are built in, there is what is used.
    pub fn definitions_and_uses(&mut self) -> String {
        self.reach_end();
        let (mut firsts, mut uses, mut numbers) =
            (Vec::new(), Vec::<Vec<Span>>::new(), HashMap::new());
        for occurrence in self.elaborator.record().occurrences.iter().filter(|it| !it.is_fixity()) {
            let Some(entity) = occurrence.implementer().filter(|it| it.declaration != Span::NONE)
            else {
                continue;
            };
            let number = *numbers.entry(entity).or_insert(firsts.len());
            if number == firsts.len() {
                firsts.push(occurrence.clone());
                uses.push(Vec::new());
            }
            match occurrence.role {
                Role::Definition => firsts[number] = occurrence.clone(),
                Role::Repetition => {}
                Role::Use => uses[number].push(occurrence.span),
            }
        }
        let types = self.elaborator.general_types(&firsts);
        let mut text = String::new();
        for ((occurrence, ty), mut uses) in firsts.iter().zip(types).zip(uses) {
            let place = |span| self.sources().locate(span).map(|at| (at.path, at.line, at.column));
            let is_defined_here = occurrence.role == Role::Definition;
            let own = if is_defined_here { occurrence.span } else { occurrence.implementation };
            let Some((path, line, column)) = place(own) else { continue };
            let ty = ty.map(|ty| format!(" \"{ty}\"")).unwrap_or_default();
            let (noun, name) = (self.noun(occurrence), occurrence.name);
            writeln!(text, "{noun} {name} {path} {line}.{column}{ty}")
                .expect("a string takes any text");
            uses.sort_by_cached_key(|&span| place(span));
            uses.dedup();
            for (path, line, column) in uses.into_iter().filter_map(place) {
                writeln!(text, "    {path} {line}.{column}").expect("a string takes any text");
            }
        }
        text
    }

    fn noun(&self, occurrence: &Occurrence) -> &'static str {
        match self.elaborator.kind(occurrence) {
            Some(NameKind::Constructor) => "constructor",
            Some(NameKind::Exception) => "exception",
            Some(NameKind::Type) => "type",
            Some(NameKind::Structure) => "structure",
            Some(NameKind::Signature) => "signature",
            Some(NameKind::Functor) => "functor",
            Some(NameKind::Basis) => "basis",
            _ => "variable",
        }
    }
}
