//! The files, lines and sites that a record mentions, each stored once.

use flint_ir::{Name, Origin, SourceFile, Sources, Span};
use indexmap::{IndexMap, IndexSet};
use serde_json::{Value, json};

/// A site keeps this many of its innermost frames, or a long chain of inlined functions would take
/// quadratic space.
const DEEPEST_CHAIN: usize = 32;

/// The position of a file among those of the record, and a line of it, from one.
pub(super) type Place = (usize, usize);

/// A place, the function that it is written in, and the site of the call at which it was inlined.
type Site = (Place, Option<Name>, usize);

pub(super) struct Places {
    shows_basis: bool,
    /// By their first offsets.
    files: IndexMap<u32, Value>,
    sites: IndexSet<Site>,
}

impl Places {
    pub(super) fn new(shows_basis: bool) -> Self {
        Self { shows_basis, files: IndexMap::new(), sites: IndexSet::new() }
    }

    /// Adds the user's files, in order. The library's are added as they are mentioned.
    pub(super) fn read(&mut self, sources: &Sources) {
        sources.files().filter(|it| it.origin() == Origin::User).for_each(|it| _ = self.file(it));
    }

    /// Whether the page has the text that a span points into.
    pub(super) fn shows(&self, span: Span, sources: &Sources) -> bool {
        sources.file(span).is_some_and(|file| self.shows_file(file))
    }

    pub(super) fn place(&mut self, span: Span, sources: &Sources) -> Option<Place> {
        let file = sources.file(span)?;
        Some((self.file(file), file.line_up_to(file.range(span).start).0))
    }

    /// The number of a site, from one, or zero for code that has none.
    pub(super) fn site(&mut self, site: Span, sources: &Sources) -> usize {
        let frames: Vec<_> = sources.frames(site).take(DEEPEST_CHAIN).collect();
        frames.iter().rfold(0, |call, frame| match self.place(frame.span, sources) {
            Some(place) => self.sites.insert_full((place, frame.function, call)).0 + 1,
            None => call,
        })
    }

    /// The record's `files` and `sites`.
    pub(super) fn finish(self) -> (Value, Value) {
        let site = |((file, line), function, call): Site| {
            json!([file, line, function.map_or("", Name::as_str), call])
        };
        (self.files.into_values().collect(), self.sites.into_iter().map(site).collect())
    }

    fn shows_file(&self, file: &SourceFile) -> bool {
        self.shows_basis || file.origin() == Origin::User
    }

    fn file(&mut self, file: &SourceFile) -> usize {
        let is_shown = self.shows_file(file);
        let entry = self.files.entry(file.span(0..0).start);
        let position = entry.index();
        entry.or_insert_with(|| {
            let lines = is_shown.then(|| file.quoted_lines().collect::<Vec<_>>());
            json!({ "path": file.path(), "isLibrary": file.origin() != Origin::User, "lines": lines })
        });
        position
    }
}
