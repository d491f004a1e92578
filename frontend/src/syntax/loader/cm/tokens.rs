//! The tokens of a description. A line that starts with `#` has tokens of its own.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use flint_ir::{Diagnostic, SourceFile, Span};

use crate::syntax::lexer::{Scanner, is_alphanumeric};
use crate::syntax::{Extensions, NESTING_LIMIT, Parsed, too_deep};

/// A keyword, an operator, punctuation, a name or a path. A directive such as `#if` is one word.
/// Its line ends in the word [`END_OF_LINE`], and the file in an empty one.
#[derive(Clone)]
pub(super) struct Word {
    pub text: OsString,
    pub is_quoted: bool,
    pub span: Span,
}

pub(super) const END_OF_LINE: &str = "\n";

pub(super) struct Tokens {
    words: Vec<Word>,
    position: usize,
    depth: u32,
}

impl Tokens {
    pub(super) fn new(file: &SourceFile) -> Parsed<Self> {
        let scanner = &mut Scanner::new(file, Extensions::empty());
        let mut words = Vec::new();
        let mut is_in_directive = false;
        loop {
            let end = scanner.position;
            scanner.skip_blanks()?;
            let (start, rest) = (scanner.position, scanner.rest());
            let mut push = |text: &[u8], range| {
                let text = OsStr::from_bytes(text).into();
                words.push(Word { text, is_quoted: false, span: file.span(range) });
            };
            if is_in_directive && (rest.is_empty() || file.text()[end..start].iter().any(ends_line))
            {
                push(END_OF_LINE.as_bytes(), end..end);
                is_in_directive = false;
            }
            match rest {
                [] => {
                    push(b"", end..end);
                    return Ok(Self { words, position: 0, depth: 0 });
                }
                [b'"', ..] => {
                    let text = scanner.path()?;
                    words.push(Word { text, is_quoted: true, span: scanner.span_from(start) });
                }
                [b'#', after @ ..] if !is_in_directive => {
                    let line = &after[..run(after, |byte| !ends_line(&byte))];
                    let blanks = line.len() - line.trim_ascii_start().len();
                    let (name, text) =
                        line[blanks..].split_at(run(&line[blanks..], is_alphanumeric));
                    scanner.position += 1 + line.len() - text.len();
                    let (directive, from) = ([b"#", name].concat(), scanner.position);
                    is_in_directive = !matches!(name, b"error" | b"line");
                    scanner.position += if is_in_directive { 0 } else { text.len() };
                    if name != b"line" {
                        push(&directive, start..from);
                    }
                    if name == b"error" {
                        push(text.trim_ascii(), start..scanner.position);
                    }
                }
                _ => {
                    let length = if is_in_directive { operand(rest) } else { path(rest) };
                    if length == 0 {
                        return Err(scanner.stray_character());
                    }
                    scanner.position += length;
                    push(&rest[..length], start..scanner.position);
                }
            }
        }
    }

    pub(super) fn peek(&self) -> &Word {
        &self.words[self.position]
    }

    /// The next word's text, unless it is quoted.
    pub(super) fn keyword(&self) -> Option<&str> {
        self.peek().text.to_str().filter(|_| !self.peek().is_quoted)
    }

    /// Passes the next word, unless it is the end of the file.
    pub(super) fn take(&mut self) -> Word {
        let word = self.peek().clone();
        self.position += usize::from(self.position + 1 < self.words.len());
        word
    }

    pub(super) fn eat(&mut self, keyword: &str) -> bool {
        let found = self.keyword() == Some(keyword);
        self.position += usize::from(found);
        found
    }

    pub(super) fn skip_word_in_parentheses(&mut self) {
        if let [open, _, close, ..] = &self.words[self.position..]
            && open.text == "("
            && close.text == ")"
        {
            self.position += 3;
        }
    }

    pub(super) fn expect(&mut self, keyword: &str) -> Parsed<()> {
        if self.eat(keyword) { Ok(()) } else { Err(self.expected(&describe(keyword.as_ref()))) }
    }

    pub(super) fn expected(&self, wanted: &str) -> Diagnostic {
        let Word { text, span, .. } = self.peek();
        Diagnostic::error(*span, format!("expected {wanted}, found {}", describe(text)))
    }

    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == NESTING_LIMIT {
            return Err(too_deep(self.peek().span));
        }
        self.depth += 1;
        let phrase = parse(self);
        self.depth -= 1;
        phrase
    }
}

fn describe(word: &OsStr) -> String {
    match word.to_str() {
        Some("") => "the end of the file".to_owned(),
        Some(END_OF_LINE) => "the end of the line".to_owned(),
        _ => format!("`{}`", word.display()),
    }
}

/// The length of the word that `text` starts with, outside a directive.
fn path(text: &[u8]) -> usize {
    match text {
        [b'(' | b')' | b':', ..] => 1,
        _ => run(text, |it| {
            is_alphanumeric(it) || it >= 0x80 || b".;,!%&$+/<=>?@~|#*-^".contains(&it)
        }),
    }
}

/// The same inside one.
fn operand(text: &[u8]) -> usize {
    match text {
        [b'<', b'>', ..] | [b'<' | b'>' | b'=' | b'!', b'=', ..] => 2,
        [b'&', b'&', ..] | [b'|', b'|', ..] => 2,
        [first, ..] if b"()<>=!+-*/%~".contains(first) => 1,
        _ => run(text, is_alphanumeric),
    }
}

fn run(text: &[u8], wanted: impl Fn(u8) -> bool) -> usize {
    text.iter().take_while(|&&byte| wanted(byte)).count()
}

fn ends_line(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}
