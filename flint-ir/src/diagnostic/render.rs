//! Shows a diagnostic with the source lines that it is about.

use std::ops::Range;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};

use super::{Diagnostic, Severity};
use crate::{SourceFile, Sources, Span};

impl Diagnostic {
    /// The text to show, which ends in a newline. It contains `FILE:LINE:COLUMN` unless the
    /// diagnostic has no place. With `colour` it contains ANSI escape sequences.
    pub fn render(&self, sources: &Sources, colour: bool) -> String {
        let level = match self.severity {
            Severity::Warning => Level::WARNING,
            Severity::Error => Level::ERROR,
        };
        let excerpts = self.excerpts(sources);
        let report = Group::with_title(level.primary_title(&self.message))
            .elements(excerpts.iter().map(Excerpt::snippet))
            .elements(self.notes.iter().map(|note| Level::NOTE.message(note)))
            .elements(self.help.iter().map(|help| Level::HELP.message(help)));
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[report]) + "\n"
    }

    /// One excerpt for each file that has a mark, starting with that of the main one.
    fn excerpts<'a>(&'a self, sources: &'a Sources) -> Vec<Excerpt<'a>> {
        let main = self.labels.iter().position(|(span, _)| *span == self.span);
        let caption = main.map(|index| self.labels[index].1.as_str());
        let others = self.labels.iter().enumerate().filter(|&(index, _)| Some(index) != main);
        let marks = std::iter::once((self.span, AnnotationKind::Primary, caption))
            .chain(others.map(|(_, (span, text))| (*span, AnnotationKind::Context, Some(&**text))));

        let mut files: Vec<(&SourceFile, Vec<Mark<'a>>)> = Vec::new();
        for (span, kind, caption) in marks.filter(|&(span, ..)| span != Span::NONE) {
            let Some(file) = sources.file(span) else { continue };
            let mark = Mark { range: file.range(span), kind, caption };
            match files.iter_mut().find(|(known, _)| std::ptr::eq(*known, file)) {
                Some((_, marks)) => marks.push(mark),
                None => files.push((file, vec![mark])),
            }
        }
        files.into_iter().map(|(file, marks)| Excerpt::new(file, marks)).collect()
    }
}

struct Mark<'a> {
    range: Range<usize>,
    kind: AnnotationKind,
    caption: Option<&'a str>,
}

/// Whole lines of a file as UTF-8 with plain line feeds, and marks whose ranges refer to that.
struct Excerpt<'a> {
    path: &'a str,
    first_line: usize,
    text: String,
    marks: Vec<Mark<'a>>,
}

impl<'a> Excerpt<'a> {
    fn new(file: &'a SourceFile, mut marks: Vec<Mark<'a>>) -> Self {
        let bytes = file.text();
        let is_break = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let first = marks.iter().map(|mark| mark.range.start).min().unwrap_or_default();
        let last = marks.iter().map(|mark| mark.range.end).max().unwrap_or_default();
        let margin = if bytes.starts_with("\u{FEFF}".as_bytes()) { first.min(3) } else { 0 };
        let start = bytes[..first].iter().rposition(is_break).map_or(margin, |index| index + 1);
        let end = bytes[last..].iter().position(is_break).map_or(bytes.len(), |index| last + index);

        let (text, offsets) = decode(&bytes[start..end]);
        for Mark { range, .. } in &mut marks {
            *range = offsets[range.start - start]..offsets[range.end - start];
        }
        Self { path: file.path(), first_line: file.line_and_column(start).0, text, marks }
    }

    fn snippet(&self) -> Snippet<'_, Annotation<'_>> {
        let annotate = |mark: &Mark<'a>| mark.kind.span(mark.range.clone()).label(mark.caption);
        Snippet::source(&self.text)
            .path(self.path)
            .line_start(self.first_line)
            .annotations(self.marks.iter().map(annotate))
    }
}

/// Reads what is not UTF-8 as Latin-1. Also gives the new offset of each byte, and of the end.
fn decode(bytes: &[u8]) -> (String, Vec<usize>) {
    let mut text = String::with_capacity(bytes.len());
    let mut offsets = Vec::with_capacity(bytes.len() + 1);
    for chunk in bytes.utf8_chunks() {
        let valid = chunk.valid().chars().map(|character| (character, character.len_utf8()));
        let invalid = chunk.invalid().iter().map(|&byte| (char::from(byte), 1));
        for (character, length) in valid.chain(invalid) {
            offsets.extend(std::iter::repeat_n(text.len(), length));
            match character {
                '\r' if bytes.get(offsets.len()) == Some(&b'\n') => {}
                '\r' => text.push('\n'),
                '\t' | '\n' => text.push(character),
                _ if character.is_control() => text.push(' '),
                _ => text.push(character),
            }
        }
    }
    offsets.push(text.len());
    (text, offsets)
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::{Diagnostic, Origin, Sources, Span};

    /// Renders an error at the `?` in `text`.
    fn render(text: &'static [u8]) -> String {
        let mut sources = Sources::default();
        let file = sources.add("a.sml", text, Origin::User).unwrap();
        let start = text.iter().position(|&byte| byte == b'?').unwrap();
        Diagnostic::error(file.span(start..start + 1), "odd").render(&sources, false)
    }

    #[test]
    fn encodings_and_line_ends_do_not_move_the_mark() {
        let clean = render("one\n(* é *) ?\nthree\n".as_bytes());
        assert!(clean.contains("a.sml:2:9"), "{clean}");
        assert_eq!(render(b"one\r\n(* \xE9 *) ?\r\nthree"), clean);
        assert_eq!(render("one\r(* é *)\x0C?".as_bytes()), clean);
        assert_eq!(render("\u{FEFF}x ?".as_bytes()), render(b"x ?"));
    }

    #[test]
    fn labels_may_lie_in_other_files() {
        let mut sources = Sources::default();
        let signature = sources.add("s.sig", &b"sig\nval x : int\nend"[..], Origin::User).unwrap();
        let structure = sources.add("s.sml", &b"val x = ()"[..], Origin::User).unwrap();
        let error = Diagnostic::error(structure.span(4..5), "wrong type")
            .with_label(signature.span(12..15), "specified here")
            .with_label(structure.span(4..5), "has type unit")
            .with_note("a note")
            .with_help("some help");
        assert_snapshot!(error.render(&sources, false), @"
        error: wrong type
         --> s.sml:1:5
          |
        1 | val x = ()
          |     ^ has type unit
          |
         ::: s.sig:2:9
          |
        2 | val x : int
          |         --- specified here
          |
          = note: a note
          = help: some help
        ");
    }

    #[test]
    fn a_diagnostic_may_have_no_place() {
        let warning = Diagnostic::warning(Span::NONE, "no file");
        assert_eq!(warning.render(&Sources::default(), false), "warning: no file\n");
    }
}
