//! Source files, and positions in them.
//!
//! All the files of a program share one space of byte offsets, so a [`Span`] is two numbers and
//! names its file implicitly. Lines and columns are worked out only when one is shown.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use crate::LineDirective;
use crate::Span;
use crate::site::{PublicNames, Scopes};

/// Who wrote a file. Dumps and remarks leave out the library unless asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// The program being compiled.
    User,
    /// The Basis Library.
    Library,
}

/// One file. Its text is bytes, because SML source need not be UTF-8.
#[derive(Debug)]
pub struct SourceFile {
    path: String,
    text: Cow<'static, [u8]>,
    origin: Origin,
    start: u32,
    line_starts: OnceLock<Vec<u32>>,
    pub(crate) directives: OnceLock<Vec<LineDirective>>,
}

impl SourceFile {
    /// The path, as messages show it.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The contents.
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// Who wrote the file.
    pub fn origin(&self) -> Origin {
        self.origin
    }

    /// The span of a range of this file's bytes.
    pub fn span(&self, range: Range<usize>) -> Span {
        // `Sources::add` has seen to it that the whole file fits.
        Span::new(self.start + range.start as u32, self.start + range.end as u32)
    }

    /// The range of this file's bytes that `span` covers.
    pub fn range(&self, span: Span) -> Range<usize> {
        let local = |offset: u32| (offset.saturating_sub(self.start) as usize).min(self.text.len());
        local(span.start)..local(span.end)
    }

    /// The line and column of a byte of this file, both counted from one. A column counts the
    /// characters of a line that is UTF-8, and the bytes of any other.
    pub fn line_and_column(&self, offset: usize) -> (usize, usize) {
        let (line, before) = self.line_up_to(offset);
        let width = std::str::from_utf8(before).map_or(before.len(), |text| text.chars().count());
        (line, width + 1)
    }

    /// The number of the line that has this byte, and what precedes the byte on it.
    pub fn line_up_to(&self, offset: usize) -> (usize, &[u8]) {
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start as usize <= offset).max(1);
        (line, self.text.get(starts[line - 1] as usize..offset).unwrap_or_default())
    }

    /// Each line's offset, and its bytes without those that end it.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &[u8])> {
        let starts = self.line_starts().iter().map(|&start| start as usize);
        starts.filter(|&start| start < self.text.len()).map(|start| {
            let mut pieces = self.text[start..].split(|byte| matches!(byte, b'\n' | b'\r'));
            (start, pieces.next().unwrap_or_default())
        })
    }

    /// The offset at which the first line starts.
    pub fn beginning(&self) -> usize {
        self.text.len() - without_mark(&self.text).len()
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| line_starts(&self.text, self.beginning()))
    }
}

/// What follows the byte-order mark, if `text` has one.
pub fn without_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(text)
}

/// Whether the first line of `text` names the program that runs it, as `#!/usr/bin/env` does.
pub fn is_script(text: &[u8]) -> bool {
    matches!(without_mark(text), [b'#', b'!', b'/', ..] | [b'#', b'!', b' ', b'/', ..])
}

/// Lines end in LF, CRLF or a lone CR.
fn line_starts(text: &[u8], first: usize) -> Vec<u32> {
    let ends_line = |&index: &usize| {
        text[index] == b'\n' || (text[index] == b'\r' && text.get(index + 1) != Some(&b'\n'))
    };
    let later = (0..text.len()).filter(ends_line).map(|index| index + 1);
    std::iter::once(first).chain(later).map(|start| start as u32).collect()
}

/// The files of one program, and the [scopes](crate::Scope) of its code. Cloning shares the texts.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    /// In the order of their offsets. A top level has thousands, and each pass copies its sources.
    files: Arc<Vec<Arc<SourceFile>>>,
    /// Whether files have been removed, so that a new one may fit between two others.
    has_gaps: bool,
    pub(crate) paths_read: Vec<PathBuf>,
    pub(crate) scopes: Scopes,
    pub(crate) public_names: PublicNames,
}

impl Sources {
    /// Adds a file, or gives `None` if the files would then pass 4 GiB in all.
    pub fn add(
        &mut self,
        path: impl Into<String>,
        text: impl Into<Cow<'static, [u8]>>,
        origin: Origin,
    ) -> Option<Arc<SourceFile>> {
        let text = text.into();
        // A gap before each file gives its end an offset of its own, and keeps zero for no file.
        let length = u32::try_from(text.len() + 1).ok()?;
        let start_at = |index: usize| {
            self.files[..index].last().map_or(0, |last| last.start + last.text.len() as u32) + 1
        };
        let mut gaps = 0..if self.has_gaps { self.files.len() } else { 0 };
        let index = gaps.find(|&index| self.files[index].start - start_at(index) >= length);
        let index = index.unwrap_or(self.files.len());
        let start = start_at(index);
        start.checked_add(length)?;
        let file = SourceFile {
            path: path.into(),
            text,
            origin,
            start,
            line_starts: OnceLock::new(),
            directives: OnceLock::new(),
        };
        Arc::make_mut(&mut self.files).insert(index, Arc::new(file));
        Some(self.files[index].clone())
    }

    /// Removes the files that are not wanted, whose offsets later files may then take. The others
    /// keep their spans. The list of the [paths read](Self::paths_read) starts anew.
    pub fn retain(&mut self, mut is_wanted: impl FnMut(&SourceFile) -> bool) {
        let count = self.files.len();
        Arc::make_mut(&mut self.files).retain(|file| is_wanted(file));
        self.has_gaps |= self.files.len() < count;
        self.paths_read.clear();
    }

    /// The files in the order of their spans, which is that of their addition if none was removed.
    pub fn files(&self) -> impl Iterator<Item = &SourceFile> {
        self.files.iter().map(Arc::as_ref)
    }

    /// The file in which `span` starts.
    pub fn file(&self, span: Span) -> Option<&SourceFile> {
        let later = self.files.partition_point(|file| file.start <= span.start);
        Some(&self.files[later.checked_sub(1)?])
    }

    /// Whether `span` lies in the Basis Library.
    pub fn is_library(&self, span: Span) -> bool {
        self.file(span).is_some_and(|file| file.origin == Origin::Library)
    }

    /// Where `span` starts.
    pub fn locate(&self, span: Span) -> Option<Location<'_>> {
        let file = self.file(span)?;
        Some(file.locate(file.range(span).start))
    }
}

/// A position as people read it. It displays as `FILE:LINE:COLUMN`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location<'a> {
    /// The file's path.
    pub path: &'a str,
    /// The line, counted from one.
    pub line: usize,
    /// The column, counted from one.
    pub column: usize,
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}:{}", self.path, self.line, self.column)
    }
}
