//! Reads and lays out the text around a place.

use std::fmt;

use flint_ir::SourceFile;

use crate::syntax::is_alphanumeric;

/// What a fix writes where the user has yet to say.
pub(crate) const STUB: &str = "raise Fail \"not implemented\"";

/// Displays as white space of the same width as the text.
pub(crate) struct Blanked<'a>(pub &'a [u8]);

impl fmt::Display for Blanked<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let blank = |character| if character == '\t' { "\t" } else { " " };
        String::from_utf8_lossy(self.0).chars().try_for_each(|it| formatter.write_str(blank(it)))
    }
}

/// How the first line of `file` ends.
pub(crate) fn line_end(file: &SourceFile) -> &'static str {
    let first = file.lines().next().map_or(0, |(start, line)| start + line.len());
    match file.text()[first..] {
        [b'\r', b'\n', ..] => "\r\n",
        [b'\r', ..] => "\r",
        _ => "\n",
    }
}

/// The comment that ends on the line above the name at `offset`, if that name is what its line declares.
pub(super) fn comment_above(file: &SourceFile, offset: usize) -> Option<String> {
    const KEYWORDS: &str = "abstype and datatype eqtype exception fun functor op rec signature structure type val withtype";
    let (line, before) = file.line_up_to(offset);
    let is_introduction = |word: &[u8]| {
        matches!(word, [] | [b'\'', ..]) || KEYWORDS.split(' ').any(|it| it.as_bytes() == word)
    };
    if !before.split(|&byte| !is_alphanumeric(byte)).all(is_introduction) {
        return None;
    }
    let mut above = file.text()[..offset - before.len()].trim_ascii_end();
    let mut expected = line - 1;
    // Attributes stand between a declaration and its comment.
    loop {
        let start = comment_start(above).filter(|_| file.line_up_to(above.len()).0 == expected)?;
        let (first, margin) = file.line_up_to(start);
        if !margin.trim_ascii().is_empty() {
            return None;
        } else if !above[start..].starts_with(b"(*@") {
            return Some(without_margin(&String::from_utf8_lossy(
                &above[start + 2..above.len() - 2],
            )));
        }
        (above, expected) = (above[..start].trim_ascii_end(), first - 1);
    }
}

/// Where the comment starts that `text` ends with.
fn comment_start(text: &[u8]) -> Option<usize> {
    let (mut rest, mut depth) = (text.strip_suffix(b"*)")?, 1);
    while depth > 0 {
        rest = match rest {
            [rest @ .., b'(', b'*'] => {
                depth -= 1;
                rest
            }
            [rest @ .., b'*', b')'] => {
                depth += 1;
                rest
            }
            _ => rest.split_last()?.1,
        };
    }
    Some(rest.len())
}

/// The lines of a comment, without the indentation or the column of stars that they share.
fn without_margin(comment: &str) -> String {
    let comment = comment.replace("\r\n", "\n");
    let mut lines = comment.trim_matches('*').split(['\n', '\r']).map(str::trim_end);
    let first = lines.next().unwrap_or_default().trim_start();
    let is_margin = |it: char| matches!(it, ' ' | '\t' | '*');
    let margin = |line: &str| line.find(|it| !is_margin(it));
    let shared = lines.clone().filter_map(margin).min().unwrap_or(usize::MAX);
    let rest = lines.map(|line| line.get(shared..).unwrap_or_default());
    [first].into_iter().chain(rest).collect::<Vec<_>>().join("\n").trim().into()
}
