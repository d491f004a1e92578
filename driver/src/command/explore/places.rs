//! The files, lines and sites that a record mentions, each stored once.

use flint_ir::{Name, Origin, SourceFile, Sources, Span};
use indexmap::{IndexMap, IndexSet};
use serde_json::{Value, json};

/// The gaps in an excerpt are filled with empty lines, so a wild line number must not be believed.
const LONGEST_EXCERPT: usize = 1 << 20;

/// The position of a file among those of the record, and a line of it, from one.
pub(super) type Place = (usize, usize);

/// A place, the function that it is written in, and the site of the call at which it was inlined.
type Site = (Place, Option<Name>, usize);

pub(super) struct Places {
    shows_basis: bool,
    /// By their first offsets.
    files: IndexMap<u32, File>,
    sites: IndexSet<Site>,
}

struct File {
    entry: Value,
    /// The number that each line is shown at, if that is not its position.
    numbers: Option<Vec<usize>>,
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
        let (position, line) = (self.file(file), file.line_up_to(file.range(span).start).0);
        let numbers = self.files[position].numbers.as_deref().unwrap_or_default();
        Some((position, numbers.get(line - 1).copied().unwrap_or(line)))
    }

    /// The number of a site, from one, or zero for code that has none.
    pub(super) fn site(&mut self, site: Span, sources: &Sources) -> usize {
        let frames: Vec<_> = sources.chain(site).collect();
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
        let files = self.files.into_values().map(|file| file.entry);
        (files.collect(), self.sites.into_iter().map(site).collect())
    }

    fn shows_file(&self, file: &SourceFile) -> bool {
        self.shows_basis || file.origin() == Origin::User
    }

    fn file(&mut self, file: &SourceFile) -> usize {
        let is_shown = self.shows_file(file);
        let entry = self.files.entry(file.span(0..0).start);
        let position = entry.index();
        entry.or_insert_with(|| {
            let numbers = excerpt_numbers(file);
            let lines = is_shown.then(|| {
                let mut lines = Vec::new();
                for (at, line) in file.quoted_lines().enumerate() {
                    lines.resize(numbers.as_ref().map_or(at, |it| it[at] - 1), String::new());
                    lines.push(line);
                }
                lines
            });
            let is_library = file.origin() != Origin::User;
            let entry = json!({ "path": file.path(), "isLibrary": is_library, "lines": lines });
            File { entry, numbers }
        });
        position
    }
}

/// IR text with sites brings excerpts of its source, whose directives give each line's true number.
fn excerpt_numbers(file: &SourceFile) -> Option<Vec<usize>> {
    file.reported_paths().nth(1)?;
    let numbers: Vec<_> = file.lines().map(|(start, _)| file.locate(start).line).collect();
    let is_excerpt = file.reported_paths().all(|path| path == file.path())
        && numbers.is_sorted_by(|above, below| above < below)
        && numbers.iter().all(|number| (1..=LONGEST_EXCERPT).contains(number));
    is_excerpt.then_some(numbers)
}
