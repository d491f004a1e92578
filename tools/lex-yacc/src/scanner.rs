//! The syntax that both kinds of specification share: names, directives, comments and embedded SML.

use flint_source::{Diagnostic, SourceFile, Span};

use crate::{Fallible, fail};

/// A name in a specification.
#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub text: &'a str,
    pub span: Span,
}

/// SML from a specification, which is copied to the output.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub text: &'a [u8],
    pub span: Span,
}

impl<'a> Code<'a> {
    /// What stands between the outer parentheses.
    pub fn inside(self) -> Self {
        let span = Span::new(self.span.start + 1, self.span.end - 1);
        Self { text: &self.text[1..self.text.len() - 1], span }
    }

    pub fn trim_end(self) -> Self {
        let text = self.text.trim_ascii_end();
        Self { text, span: Span::new(self.span.start, self.span.start + text.len() as u32) }
    }

    /// The unqualified alphanumeric words outside strings and comments. They include every variable
    /// that the code can take from its surroundings.
    pub fn words(self) -> impl Iterator<Item = &'a str> {
        let mut rest = self.text;
        let mut qualified = false;
        std::iter::from_fn(move || {
            while !rest.is_empty() {
                let (piece, after) = rest.split_at(piece_length(rest).unwrap_or(rest.len()));
                rest = after;
                let follows_dot = std::mem::replace(&mut qualified, piece == b".");
                if piece[0].is_ascii_alphabetic() && !follows_dot {
                    return Some(ascii(piece));
                }
            }
            None
        })
    }
}

/// A place in a specification.
pub struct Scanner<'a> {
    file: &'a SourceFile,
    pub offset: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(file: &'a SourceFile) -> Self {
        Self { file, offset: file.beginning() }
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.file.text()[self.offset..]
    }

    pub fn peek(&self) -> Option<u8> {
        self.rest().first().copied()
    }

    pub fn next_byte(&mut self) -> Option<u8> {
        self.peek().inspect(|_| self.offset += 1)
    }

    pub fn at(&self, text: &str) -> bool {
        self.rest().starts_with(text.as_bytes())
    }

    /// Passes `text` if it stands exactly here.
    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        self.offset += if found { text.len() } else { 0 };
        found
    }

    /// Passes the ASCII characters that satisfy `wanted`.
    pub fn eat_while(&mut self, wanted: impl Fn(&u8) -> bool) -> Word<'a> {
        let (start, rest) = (self.offset, self.rest());
        let length = rest.iter().take_while(|byte| wanted(byte)).count();
        self.offset += length;
        Word { text: ascii(&rest[..length]), span: self.span_from(start) }
    }

    pub fn span_from(&self, start: usize) -> Span {
        self.file.span(start..self.offset)
    }

    /// The span of the next byte.
    pub fn here(&self) -> Span {
        self.file.span(self.offset..self.offset + self.rest().len().min(1))
    }

    pub fn code_from(&self, start: usize) -> Code<'a> {
        Code { text: &self.file.text()[start..self.offset], span: self.span_from(start) }
    }

    /// Passes white space and comments.
    pub fn skip_blanks(&mut self) -> Fallible<()> {
        while self.at("(*") || self.peek().is_some_and(|byte| matches!(byte, b' ' | b'\t'..=b'\r'))
        {
            self.skip_piece()?;
        }
        Ok(())
    }

    /// Passes `text` if it is the next thing but for blanks.
    pub fn accept(&mut self, text: &str) -> Fallible<bool> {
        self.skip_blanks()?;
        Ok(self.eat(text))
    }

    pub fn expect(&mut self, text: &str) -> Fallible<()> {
        if self.accept(text)? { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    /// The error that what comes next is not `wanted`.
    pub fn expected<T>(&self, wanted: &str) -> Fallible<T> {
        let rest = self.rest();
        let (length, found) = match rest.first() {
            None => (0, "the end of the file".to_owned()),
            Some(byte) if byte.is_ascii_graphic() => {
                let length = word_length(rest).max(1);
                (length, format!("`{}`", ascii(&rest[..length])))
            }
            Some(byte) => (1, format!("the byte {byte}")),
        };
        let span = self.file.span(self.offset..self.offset + length);
        fail(span, format!("expected {wanted}, found {found}"))
    }

    pub fn at_end(&mut self) -> Fallible<bool> {
        self.skip_blanks()?;
        Ok(self.rest().is_empty())
    }

    pub fn optional_name(&mut self) -> Fallible<Option<Word<'a>>> {
        self.skip_blanks()?;
        let starts = self.peek().is_some_and(|byte| byte.is_ascii_alphabetic());
        Ok(starts.then(|| self.eat_while(is_in_word)))
    }

    /// A name, which a message would call `wanted`.
    pub fn name(&mut self, wanted: &str) -> Fallible<Word<'a>> {
        self.optional_name()?.map_or_else(|| self.expected(wanted), Ok)
    }

    /// Any number of names.
    pub fn names(&mut self) -> Fallible<Vec<Word<'a>>> {
        std::iter::from_fn(|| self.optional_name().transpose()).collect()
    }

    /// A word such as `%left`. Its text leaves out the sign.
    pub fn optional_directive(&mut self) -> Fallible<Option<Word<'a>>> {
        self.skip_blanks()?;
        let start = self.offset;
        Ok(self.eat("%").then(|| {
            let text = self.eat_while(is_in_word).text;
            Word { text, span: self.span_from(start) }
        }))
    }

    /// SML in parentheses, with them.
    pub fn parenthesised_code(&mut self) -> Fallible<Code<'a>> {
        self.skip_blanks()?;
        let (start, opening) = (self.offset, self.here());
        if !self.eat("(") {
            return self.expected("code in parentheses");
        }
        let mut depth = 1_usize;
        while depth > 0 {
            match self.peek() {
                None => return fail(opening, "this parenthesis is never closed"),
                Some(b'(') if !self.at("(*") => depth += 1,
                Some(b')') => depth -= 1,
                Some(_) => {}
            }
            self.skip_piece()?;
        }
        Ok(self.code_from(start))
    }

    /// SML up to the first of `ends` outside a string or comment, or to the end of the file.
    pub fn code_before(&mut self, ends: &[&str]) -> Fallible<Code<'a>> {
        let start = self.offset;
        while !self.rest().is_empty() && !ends.iter().any(|end| self.at(end)) {
            self.skip_piece()?;
        }
        Ok(self.code_from(start))
    }

    /// The first section of a specification, and the `%%` after it.
    pub fn user_declarations(&mut self) -> Fallible<Code<'a>> {
        let code = self.code_before(&["%%"])?;
        if self.eat("%%") {
            return Ok(code);
        }
        let error = Diagnostic::error(self.here(), "expected `%%`, found the end of the file")
            .with_note("a specification is SML declarations, `%%`, definitions, `%%` and rules")
            .with_note(
                "the formats of ml-ulex and ml-antlr, which have no `%%`, are not supported",
            );
        Err(error.into())
    }

    fn skip_piece(&mut self) -> Fallible<()> {
        let Some(length) = piece_length(self.rest()) else {
            let what = if self.at("(*") { "comment" } else { "string" };
            return fail(self.here(), format!("this {what} is never closed"));
        };
        self.offset += length;
        Ok(())
    }
}

/// The length of the comment, string, word or other byte with which `text` starts, unless it is
/// never closed.
fn piece_length(text: &[u8]) -> Option<usize> {
    match text {
        [b'(', b'*', ..] => comment_length(text),
        [b'"', ..] => string_length(text),
        _ => Some(word_length(text).max(1)),
    }
}

fn comment_length(text: &[u8]) -> Option<usize> {
    let (mut length, mut depth) = (2, 1_usize);
    while depth > 0 {
        (length, depth) = match text.get(length..length + 2)? {
            b"(*" => (length + 2, depth + 1),
            b"*)" => (length + 2, depth - 1),
            _ => (length + 1, depth),
        };
    }
    Some(length)
}

fn string_length(text: &[u8]) -> Option<usize> {
    let mut length = 1;
    loop {
        length += match text.get(length..)? {
            [b'"', ..] => return Some(length + 1),
            [] | [b'\n' | b'\r', ..] => return None,
            [b'\\', b'^', _, ..] => 3,
            [b'\\', gap @ ..] if gap.first()?.is_ascii_whitespace() => {
                gap.iter().take_while(|byte| byte.is_ascii_whitespace()).count() + 2
            }
            [b'\\', ..] => 2,
            _ => 1,
        };
    }
}

fn word_length(text: &[u8]) -> usize {
    text.iter().take_while(|byte| is_in_word(byte)).count()
}

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'\'')
}

/// Whether SML forbids a value of this name.
pub fn is_reserved(word: &str) -> bool {
    const RESERVED: &str = "abstype and andalso as case datatype do else end eqtype exception false \
        fn fun functor handle if in include infix infixr let local nil nonfix of op open orelse \
        raise rec ref sharing sig signature struct structure then true type val where while with \
        withtype";
    RESERVED.split(' ').any(|reserved| reserved == word)
}

fn ascii(text: &[u8]) -> &str {
    std::str::from_utf8(text).expect("a word is ASCII")
}

/// The error that `word` is none of the `known` names.
pub fn unknown<'a>(
    word: Word<'_>,
    message: String,
    known: impl IntoIterator<Item = &'a str>,
) -> Diagnostic {
    let error = Diagnostic::error(word.span, message);
    match flint_source::Name::new(word.text).nearest(known.into_iter().map(Into::into)) {
        Some(nearest) => error.with_help(format!("did you mean `{nearest}`?")),
        None => error,
    }
}
