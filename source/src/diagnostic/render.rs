//! Shows a diagnostic with the source lines that it is about.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Renderer, Snippet};

use super::{Diagnostic, Severity};
use crate::{Location, SourceFile, Sources, Span};

/// The longest line that is quoted, in bytes. Laying a line out is slow, and a generated program may
/// have all its warnings on one.
const LINE_LIMIT: usize = 10_000;

impl Diagnostic {
    /// The text to show, which ends in a newline. It contains `FILE:LINE:COLUMN` unless the
    /// diagnostic has no place. With `colour` it contains ANSI escape sequences.
    pub fn render(&self, sources: &Sources, colour: bool) -> String {
        let level = match self.severity {
            Severity::Warning => Level::WARNING,
            Severity::Error => Level::ERROR,
        };
        let files = self.marks_by_file(sources).into_iter();
        let report = Group::with_title(level.primary_title(&self.message))
            .elements(files.flat_map(|(file, marks)| show(file, marks)))
            .elements(self.notes.iter().map(|note| Level::NOTE.message(note)))
            .elements(self.help.iter().map(|help| Level::HELP.message(help)));
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[report]) + "\n"
    }

    /// Each stretch of a file that has a mark, starting with that of the main one.
    fn marks_by_file<'a>(&'a self, sources: &'a Sources) -> Vec<(&'a SourceFile, Vec<Mark<'a>>)> {
        let main = self.labels.iter().position(|(span, _)| *span == self.span);
        let caption = main.map(|index| self.labels[index].1.as_str());
        let others = self.labels.iter().enumerate().filter(|&(index, _)| Some(index) != main);
        let marks = std::iter::once((self.span, AnnotationKind::Primary, caption))
            .chain(others.map(|(_, (span, text))| (*span, AnnotationKind::Context, Some(&**text))));

        let mut files: Vec<(&SourceFile, Vec<Mark<'a>>)> = Vec::new();
        for (span, kind, caption) in marks.filter(|&(span, ..)| span != Span::NONE) {
            let Some(file) = sources.file(span) else { continue };
            let Range { start, end } = file.range(span);
            let stretch = file.stretch(start).range;
            let mark = Mark { range: start..end.min(stretch.end), kind, caption };
            let is_near =
                |other: &Mark<'_>| file.stretch(other.range.start).range.start == stretch.start;
            match files
                .iter_mut()
                .find(|(known, marks)| std::ptr::eq(*known, file) && is_near(&marks[0]))
            {
                Some((_, marks)) => marks.push(mark),
                None => files.push((file, vec![mark])),
            }
        }
        files
    }
}

struct Mark<'a> {
    range: Range<usize>,
    kind: AnnotationKind,
    caption: Option<&'a str>,
}

/// The lines of `file` that the marks touch, or just the place and caption of each mark if one of
/// those lines is too long.
fn show<'a>(file: &'a SourceFile, marks: Vec<Mark<'a>>) -> Vec<Element<'a>> {
    let stretch = file.stretch(marks[0].range.start).range;
    let lines =
        quotable_lines(file, &marks).map(|it| it.start.max(stretch.start)..it.end.min(stretch.end));
    let Some(lines) = lines.filter(|lines| file.locate(lines.start).column <= LINE_LIMIT) else {
        return marks.iter().flat_map(|mark| place_and_caption(file, mark)).collect();
    };
    let (text, offsets) = decode(&file.text()[lines.clone()]);
    // After a line directive, the text may start in any column.
    let first = file.locate(lines.start);
    let margin = " ".repeat(first.column.saturating_sub(1));
    let offset = |byte: usize| margin.len() + offsets[byte - lines.start];
    let annotations = marks.into_iter().map(|Mark { range, kind, caption }| {
        kind.span(offset(range.start)..offset(range.end)).label(caption)
    });
    let snippet =
        Snippet::source(format!("{margin}{text}")).path(first.path).line_start(first.line);
    vec![snippet.annotations(annotations).into()]
}

/// The whole lines from the first mark to the last, unless one is longer than [`LINE_LIMIT`].
fn quotable_lines(file: &SourceFile, marks: &[Mark<'_>]) -> Option<Range<usize>> {
    let bytes = file.text();
    let is_break = |byte: &u8| matches!(byte, b'\n' | b'\r');
    let first = marks.iter().map(|mark| mark.range.start).min()?;
    let last = marks.iter().map(|mark| mark.range.end).max()?;
    let margin = first.min(file.beginning());
    let length = |rest: &mut dyn Iterator<Item = &u8>| {
        rest.take(LINE_LIMIT + 1).take_while(|byte| !is_break(byte)).count()
    };
    let start = first - length(&mut bytes[margin..first].iter().rev());
    let end = last + length(&mut bytes[last..].iter());
    bytes[start..end].split(is_break).all(|line| line.len() <= LINE_LIMIT).then_some(start..end)
}

fn place_and_caption<'a>(
    file: &'a SourceFile,
    mark: &Mark<'a>,
) -> impl Iterator<Item = Element<'a>> + use<'a> {
    let Location { path, line, column } = file.locate(mark.range.start);
    let place = annotate_snippets::Origin::path(path).line(line).char_column(column);
    let caption = mark.caption.map(|caption| Level::NOTE.message(caption).into());
    std::iter::once(place.into()).chain(caption)
}

impl SourceFile {
    /// The lines as a diagnostic would quote them.
    pub fn quoted_lines(&self) -> impl Iterator<Item = String> {
        self.lines().map(|(_, line)| decode(line).0)
    }
}

/// Reads what is not UTF-8 as Latin-1, and ends each line with a plain line feed. Also gives the new
/// offset of each byte, and of the end.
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
    fn a_huge_line_is_not_quoted() {
        let mut sources = Sources::default();
        let text = format!("one\n{}", "é".repeat(50_000)).into_bytes();
        let file = sources.add("a.sml", text, Origin::User).unwrap();
        let error = Diagnostic::error(file.span(60_004..60_006), "odd")
            .with_label(file.span(60_004..60_006), "this one")
            .with_label(file.span(0..3), "unlike this");
        assert_snapshot!(error.render(&sources, false), @"
        error: odd
        --> a.sml:2:30001
         = note: this one
        ::: a.sml:1:1
         = note: unlike this
        ");
    }

    #[test]
    fn a_diagnostic_may_have_no_place() {
        let warning = Diagnostic::warning(Span::NONE, "no file");
        assert_eq!(warning.render(&Sources::default(), false), "warning: no file\n");
    }
}
