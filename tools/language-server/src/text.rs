//! Between byte offsets and the editor's positions.

use std::ops;
use std::sync::Arc;

use flint_source::{Origin, SourceFile, Sources};
use lsp_types::{Position, Range};

/// What the editor counts columns in.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

/// What the editor takes a file's bytes for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Alphabet {
    Ascii,
    Utf8,
    /// As in the compiler's messages, what is not UTF-8 has a character for each byte.
    Latin1,
}

/// A file's bytes, and their positions. Cloning shares them.
#[derive(Clone)]
pub(crate) struct Text {
    file: Arc<SourceFile>,
    encoding: Encoding,
    alphabet: Alphabet,
    /// The offset of the first position.
    origin: usize,
}

impl Text {
    /// A text that the editor has sent, in which it counts every character.
    pub(crate) fn in_editor(bytes: Vec<u8>, encoding: Encoding) -> Self {
        let alphabet = match str::from_utf8(&bytes) {
            Ok(text) if text.is_ascii() => Alphabet::Ascii,
            Ok(_) => Alphabet::Utf8,
            Err(_) => Alphabet::Latin1,
        };
        let file = Sources::default().add("", bytes, Origin::User);
        Self { file: file.expect("a file has less than 4 GiB"), encoding, alphabet, origin: 0 }
    }

    /// A text as the editor will show it once it has read it: without a byte-order mark.
    pub(crate) fn on_disk(bytes: Vec<u8>, encoding: Encoding) -> Self {
        let text = Self::in_editor(bytes, encoding);
        Self { origin: text.file.beginning(), ..text }
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        self.file.text()
    }

    /// The text with `new` in the place of `range`, or of all of it.
    pub(crate) fn edited(&self, range: Option<Range>, new: &str) -> Self {
        let old = self.bytes();
        let ops::Range { start, end } = range.map_or(0..old.len(), |range| self.offsets(range));
        Self::in_editor([&old[..start], new.as_bytes(), &old[end..]].concat(), self.encoding)
    }

    /// Whether the two have the same lines, however they are encoded and ended.
    pub(crate) fn reads_as(&self, other: &Self) -> bool {
        self.lines().eq(other.lines())
    }

    pub(crate) fn position(&self, offset: usize) -> Position {
        let (line, mut before) = self.file.line_up_to(offset);
        if line == 1 {
            before = &self.bytes()[self.origin.min(offset)..offset];
        }
        let column = match self.alphabet {
            Alphabet::Ascii => before.len() as u32,
            _ => before.iter().map(|&byte| self.width(byte, self.encoding)).sum(),
        };
        Position::new(line as u32 - 1, column)
    }

    pub(crate) fn range(&self, offsets: &ops::Range<usize>) -> Range {
        Range::new(self.position(offsets.start), self.position(offsets.end))
    }

    /// A position past the end of its line, or of the text, stands for that end.
    pub(crate) fn offset(&self, position: Position) -> usize {
        self.offset_by(position, |byte| self.width(byte, self.encoding))
    }

    pub(crate) fn offsets(&self, range: Range) -> ops::Range<usize> {
        let start = self.offset(range.start);
        start..self.offset(range.end).max(start)
    }

    /// The offset of a place as the compiler's messages give it.
    pub(crate) fn offset_of(&self, line: usize, column: usize) -> usize {
        let [line, column] = [line, column].map(|count| count.saturating_sub(1) as u32);
        self.offset_by(Position::new(line, column), |byte| self.width(byte, Encoding::Utf16).min(1))
    }

    /// Where the line ends that has the byte at `offset`.
    pub(crate) fn line_end(&self, offset: usize) -> usize {
        let rest = self.bytes().iter().skip(offset);
        offset + rest.take_while(|byte| !matches!(byte, b'\n' | b'\r')).count()
    }

    fn offset_by(&self, position: Position, width: impl Fn(u8) -> u32) -> usize {
        let Some((start, line)) = self.file.lines().nth(position.line as usize) else {
            return self.bytes().len();
        };
        let (end, mut column) = (start + line.len(), 0);
        let mut offsets = if position.line == 0 { self.origin } else { start }..end;
        let is_past = |&offset: &usize| {
            column += width(self.bytes()[offset]);
            column > position.character
        };
        offsets.find(is_past).unwrap_or(end)
    }

    /// How many units of `encoding` a byte accounts for.
    fn width(&self, byte: u8, encoding: Encoding) -> u32 {
        match (self.alphabet, encoding, byte) {
            (Alphabet::Utf8, Encoding::Utf16, 0x80..=0xBF) => 0,
            (Alphabet::Utf8, Encoding::Utf16, 0xF0..) => 2,
            (Alphabet::Latin1, Encoding::Utf8, 0x80..) => 2,
            _ => 1,
        }
    }

    fn lines(&self) -> impl Iterator<Item = String> {
        self.file.lines().map(|(_, line)| match self.alphabet {
            Alphabet::Latin1 => line.iter().copied().map(char::from).collect(),
            _ => String::from_utf8_lossy(line).into(),
        })
    }
}
