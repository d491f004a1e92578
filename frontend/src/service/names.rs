//! The names of one file: all of them, those that it declares, and those that lack a type.

use std::cmp::Reverse;
use std::ops::Range;
use std::path::Path;

use flint_ir::Span;
use hashbrown::HashSet;

use super::{Binder, Mention, NameKind, Role, Session, Symbol, covers};
use crate::elaborate::Occurrence;
use crate::syntax::is_symbolic;

impl Session {
    /// The name at `offset`, if it means something.
    pub fn mention(&mut self, path: &Path, offset: usize) -> Option<Mention> {
        let span = self.occurrence_at(path, offset)?.span;
        let range = self.place(span)?.range;
        self.mentions(path).into_iter().find(|mention| mention.range == range)
    }

    /// Every name in the file that means something, in order.
    pub fn mentions(&mut self, path: &Path) -> Vec<Mention> {
        let Some(file) = self.reach(path) else { return Vec::new() };
        let occurrences = self.occurrences_in(file);
        let parameters = occurrences.iter().filter(|it| it.is_parameter());
        let parameters: HashSet<_> = parameters.filter_map(|it| it.entity()).collect();
        let mention = |occurrence: &Occurrence| {
            let entity = occurrence.entity();
            let is_parameter = entity.is_some_and(|it| it.is_value() && parameters.contains(&it));
            let kind = self.elaborator.kind(occurrence)?;
            let is_built_in = entity.is_some() && self.is_built_in(occurrence.implementation);
            let kind = if is_parameter { NameKind::Parameter } else { kind };
            Some(Mention {
                range: range(file, occurrence.span),
                kind,
                role: occurrence.role,
                is_built_in,
            })
        };
        occurrences.into_iter().filter_map(mention).collect()
    }

    /// What the file declares and specifies, apart from parameters, as a tree.
    pub fn symbols(&mut self, path: &Path) -> Vec<Symbol> {
        let Some(file) = self.reach(path) else { return Vec::new() };
        let mut phrases = self.elaborator.record().phrases.clone();
        phrases.retain(|&phrase| covers(file, phrase));
        phrases.sort_by_key(|phrase| (phrase.start, Reverse(phrase.end)));
        let (mut phrases, mut around) = (phrases.into_iter().peekable(), Vec::new());

        let mut tree = Tree::default();
        for occurrence in self.occurrences_in(file) {
            let is_symbol = occurrence.role == Role::Definition
                && !occurrence.is_parameter()
                && !occurrence.is_fixity();
            let Some(kind) = self.elaborator.kind(occurrence).filter(|_| is_symbol) else {
                continue;
            };
            let span = occurrence.span;
            around.extend(std::iter::from_fn(|| phrases.next_if(|it| it.start <= span.start)));
            while around.pop_if(|phrase| !covers(*phrase, span)).is_some() {}
            let extent = range(file, around.last().copied().unwrap_or(span));
            let (name, range) = (occurrence.name.to_string(), range(file, span));
            tree.add(Symbol { name, kind, range, extent, children: Vec::new() });
        }
        tree.close_while(|_| true);
        tree.roots
    }

    /// The variables that are bound within these bytes of the file, and that no type follows.
    pub fn binders(&mut self, path: &Path, within: Range<usize>) -> Vec<Binder> {
        let Some(file) = self.reach(path) else { return Vec::new() };
        let text = self.sources().file(file).map_or(&[][..], |file| file.text());
        let binder = |occurrence: &Occurrence| {
            let range = range(file, occurrence.span);
            let is_typed = matches!(text[range.end..].trim_ascii_start(), &[b':', next, ..] if !is_symbolic(next));
            let kind = match self.elaborator.kind(occurrence)? {
                _ if occurrence.role != Role::Definition || occurrence.is_fixity() => return None,
                NameKind::Variable | NameKind::Function if occurrence.is_parameter() => {
                    NameKind::Parameter
                }
                kind @ (NameKind::Variable | NameKind::Function) => kind,
                _ => return None,
            };
            (within.contains(&range.start) && !is_typed)
                .then(|| (occurrence.clone(), (range, kind)))
        };
        let (occurrences, places): (Vec<_>, Vec<_>) =
            self.occurrences_in(file).into_iter().filter_map(binder).unzip();
        let typed = places.into_iter().zip(self.elaborator.general_types(&occurrences));
        let binders = typed.filter_map(|((range, kind), ty)| Some(Binder { range, kind, ty: ty? }));
        // An error has left nothing known of these.
        binders.filter(|binder| binder.ty != "_").collect()
    }

    pub(super) fn is_built_in(&self, declaration: Span) -> bool {
        declaration == Span::NONE || self.sources().is_library(declaration)
    }
}

fn range(file: Span, span: Span) -> Range<usize> {
    (span.start - file.start) as usize..(span.end - file.start) as usize
}

/// Nests symbols, which come in the order of their names.
#[derive(Default)]
struct Tree {
    roots: Vec<Symbol>,
    /// Those that may have more children, outermost first.
    open: Vec<Symbol>,
}

impl Tree {
    fn add(&mut self, symbol: Symbol) {
        self.close_while(|outer| match outer.extent == symbol.extent {
            true => (outer.kind, symbol.kind) != (NameKind::Type, NameKind::Constructor),
            false => outer.extent.end < symbol.extent.end,
        });
        self.open.push(symbol);
    }

    fn close_while(&mut self, is_over: impl Fn(&Symbol) -> bool) {
        while let Some(symbol) = self.open.pop_if(|symbol| is_over(symbol)) {
            self.open.last_mut().map_or(&mut self.roots, |outer| &mut outer.children).push(symbol);
        }
    }
}
