//! Places in generated code that stand for places in what it was generated from.

use std::ops::Range;

use crate::{Location, SourceFile};

/// Says where the text that follows it, up to the next directive, is to be reported.
#[derive(Clone, Debug)]
pub struct LineDirective {
    /// The bytes of the directive itself.
    pub range: Range<usize>,
    /// The file, as messages are to show it.
    pub path: String,
    /// The line of the byte after the directive.
    pub line: u32,
    /// Its column, counted from one.
    pub column: u32,
}

/// The text between two directives, or between one and an end of the file.
pub(crate) struct Stretch<'a> {
    pub range: Range<usize>,
    pub directive: Option<&'a LineDirective>,
}

impl SourceFile {
    /// Records the file's directives, in order. Only the first call counts.
    pub fn set_line_directives(&self, directives: Vec<LineDirective>) {
        self.directives.get_or_init(|| directives);
    }

    /// Where a byte of this file is to be reported.
    pub fn locate(&self, offset: usize) -> Location<'_> {
        let (line, column) = self.line_and_column(offset);
        let Some(directive) = self.stretch(offset).directive else {
            return Location { path: self.path(), line, column };
        };
        let (first_line, first_column) = self.line_and_column(directive.range.end);
        let column = match line == first_line {
            true => directive.column as usize + column.saturating_sub(first_column),
            false => column,
        };
        Location {
            path: &directive.path,
            line: directive.line as usize + (line - first_line),
            column,
        }
    }

    /// The file's own path, and then that of each directive.
    pub fn reported_paths(&self) -> impl Iterator<Item = &str> {
        let others = self.directives.get().into_iter().flatten();
        std::iter::once(self.path()).chain(others.map(|directive| directive.path.as_str()))
    }

    pub(crate) fn stretch(&self, offset: usize) -> Stretch<'_> {
        let directives = self.directives.get().map_or(&[][..], Vec::as_slice);
        let (before, after) =
            directives.split_at(directives.partition_point(|it| it.range.end <= offset));
        let start = before.last().map_or(0, |directive| directive.range.end);
        let end = after.first().map_or(self.text().len(), |next| next.range.start.max(offset));
        Stretch { range: start..end, directive: before.last() }
    }
}
