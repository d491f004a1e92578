//! Splits the bytes of a file into tokens (Definition, section 2).
//!
//! Outside comments and text constants the language is ASCII, so the encoding does not matter:
//! inside them, other bytes pass through as they are.

mod attribute;
mod directive;
mod number;
mod text;

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;

use flint_ir::{Diagnostic, Name, SourceFile, Span};
use flint_source::LineDirective;

use super::ast::{Attribute, Literal};
use super::token::{Token, TokenKind};
use super::{Extensions, Parsed};

/// The rest of a file with more lexical errors than this is left unread.
const ERROR_LIMIT: usize = 20;

/// A file's tokens, which end with `EndOfFile`, what they refer to, and the attributes among them.
#[derive(Default)]
pub(super) struct Tokens {
    pub tokens: Vec<Token>,
    pub literals: Vec<Literal>,
    pub errors: Vec<Diagnostic>,
    pub attributes: Vec<Attribute>,
}

pub(super) fn tokenize(file: &SourceFile, extensions: Extensions) -> Tokens {
    let mut scanner = Scanner::new(file, extensions);
    if flint_source::is_script(file.text()) {
        scanner.skip_while(|byte| !matches!(byte, b'\n' | b'\r'));
    }
    let mut all = Tokens { tokens: Vec::with_capacity(file.text().len() / 6), ..Tokens::default() };
    loop {
        // The end of the file is placed just after the last token, where something is missing.
        let end = scanner.position;
        let blanks = scanner.skip_blanks();
        let start =
            blanks.as_ref().map_or_else(|it| file.range(it.span).start, |()| scanner.position);
        if start == file.text().len() {
            all.tokens.push(Token { kind: TokenKind::EndOfFile, span: file.span(end..end) });
            file.set_line_directives(scanner.directives);
            return Tokens { attributes: scanner.attributes, ..all };
        }
        let kind = match blanks.and_then(|()| scanner.token(&mut all.literals)) {
            Ok(kind) => kind,
            Err(error) => {
                // An error without a place says that this is no text at all.
                if error.span == Span::NONE {
                    all.tokens.clear();
                }
                match error.span == Span::NONE || all.errors.len() == ERROR_LIMIT {
                    true => scanner.position = file.text().len(),
                    false => scanner.skip_invalid(start),
                }
                all.errors.push(error);
                TokenKind::Invalid(all.errors.len() as u32 - 1)
            }
        };
        all.tokens.push(Token { kind, span: scanner.span_from(start) });
    }
}

/// A position in a file. ML Basis files share its comments and strings.
pub(super) struct Scanner<'file> {
    file: &'file SourceFile,
    text: &'file [u8],
    pub position: usize,
    extensions: Extensions,
    directives: Vec<LineDirective>,
    attributes: Vec<Attribute>,
}

impl<'file> Scanner<'file> {
    pub(super) fn new(file: &'file SourceFile, extensions: Extensions) -> Self {
        Self {
            file,
            text: file.text(),
            position: file.beginning(),
            extensions,
            directives: Vec::new(),
            attributes: Vec::new(),
        }
    }

    /// Skips white space and comments.
    pub(super) fn skip_blanks(&mut self) -> Parsed<()> {
        loop {
            self.skip_while(is_blank);
            if !self.rest().starts_with(b"(*") {
                return Ok(());
            }
            let start = self.position;
            self.skip_comment()?;
            self.directives.extend(self.line_directive(start));
            self.attributes.extend(self.attribute(start));
        }
    }

    fn skip_comment(&mut self) -> Parsed<()> {
        let start = self.position;
        let mut depth = 0_usize;
        loop {
            if self.extensions.contains(Extensions::LINE_COMMENTS) && self.eat(b"(*)") {
                self.skip_while(|byte| !matches!(byte, b'\n' | b'\r'));
            } else if self.eat(b"(*") {
                depth += 1;
            } else if self.eat(b"*)") {
                depth -= 1;
            } else if self.peek(0).is_some() {
                self.position += 1;
                self.skip_while(|byte| !matches!(byte, b'(' | b'*'));
            } else {
                return Err(self.unclosed_comment(start));
            }
            if depth == 0 {
                return Ok(());
            }
        }
    }

    fn unclosed_comment(&self, start: usize) -> Diagnostic {
        let error = Diagnostic::error(self.file.span(start..start + 2), "this comment never ends");
        if self.text[start..].starts_with(b"(*)") {
            error.with_help("for line comments, use the annotation \"allowLineComments true\"")
        } else {
            error.with_note("comments nest, so each `(*` needs its own `*)`")
        }
    }

    fn token(&mut self, literals: &mut Vec<Literal>) -> Parsed<TokenKind> {
        let Some(literal) = self.literal()? else { return self.word() };
        literals.push(literal);
        Ok(TokenKind::Literal(literals.len() as u32 - 1))
    }

    /// Goes to the likely end of the faulty token that begins at `start`.
    fn skip_invalid(&mut self, start: usize) {
        let reached = std::mem::replace(&mut self.position, start);
        if self.eat(b"\"") || self.eat(b"#\"") {
            while !matches!(self.peek(0), None | Some(b'\n' | b'\r')) && !self.eat(b"\"") {
                self.position += if matches!(self.rest(), [b'\\', _, ..]) { 2 } else { 1 };
            }
        } else {
            self.position += 1;
            self.skip_while(|byte| !byte.is_ascii());
        }
        self.position = self.position.max(reached);
    }

    fn literal(&mut self) -> Parsed<Option<Literal>> {
        Ok(Some(match self.rest() {
            [b'0'..=b'9', ..] | [b'~', b'0'..=b'9', ..] => self.number()?,
            [b'"', ..] => Literal::String(self.string()?.into()),
            [b'#', b'"', ..] => self.character()?,
            _ => return Ok(None),
        }))
    }

    /// Reads an identifier, a reserved word or punctuation.
    fn word(&mut self) -> Parsed<TokenKind> {
        let start = self.position;
        match self.rest() {
            [b'\'', ..] => {
                self.skip_while(is_alphanumeric);
                return Ok(TokenKind::TypeVariable(Name::new(self.ascii_from(start))));
            }
            [b'_', ..] => {
                self.skip_while(is_alphanumeric);
                // Unless this is `_import` or the like, it is a wildcard with something after it.
                if TokenKind::reserved(self.ascii_from(start)).is_none() {
                    self.position = start + 1;
                }
            }
            [b'a'..=b'z' | b'A'..=b'Z', ..] => {
                self.skip_while(is_alphanumeric);
                if self.skip_qualified() {
                    return Ok(TokenKind::LongName);
                }
            }
            [b'#', b'[', ..] => self.position += 2,
            [b'.', b'.', b'.', ..] => self.position += 3,
            [b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b';', ..] => self.position += 1,
            &[byte, ..] if is_symbolic(byte) => self.skip_while(is_symbolic),
            _ => return Err(self.stray_character()),
        }
        let text = self.ascii_from(start);
        Ok(TokenKind::reserved(text).unwrap_or_else(|| TokenKind::Name(Name::new(text))))
    }

    /// Skips the `.B.x` of `A.B.x`, and says whether there was any.
    fn skip_qualified(&mut self) -> bool {
        let start = self.position;
        while let &[b'.', next, ..] = self.rest() {
            if next.is_ascii_alphabetic() {
                self.position += 1;
                self.skip_while(is_alphanumeric);
                continue;
            }
            if is_symbolic(next) {
                self.position += 1;
                self.skip_while(is_symbolic);
            }
            break;
        }
        self.position > start
    }

    /// A string in an ML Basis or CM file.
    pub(super) fn path(&mut self) -> Parsed<OsString> {
        let start = self.position;
        let bytes = self.string()?.into_iter().map(|element| u8::try_from(element).ok());
        let error = || Diagnostic::error(self.span_from(start), "this string has a wide character");
        Ok(OsString::from_vec(bytes.collect::<Option<_>>().ok_or_else(error)?))
    }

    pub(super) fn stray_character(&self) -> Diagnostic {
        let rest = self.rest();
        if self.text.iter().filter(|&&byte| byte == 0).count() > 1 {
            // With a place, the message would quote a line of it.
            let message = format!("`{}` is not a text file", self.file.path());
            return Diagnostic::error(Span::NONE, message);
        }
        let chunk = rest[..rest.len().min(4)].utf8_chunks().next();
        let (length, what) = match chunk.and_then(|chunk| chunk.valid().chars().next()) {
            Some('\u{A0}') => (2, "no-break space".into()),
            Some('\u{1A}') => (1, "Ctrl-Z".into()),
            Some(character) => (character.len_utf8(), format!("character {character:?}")),
            None => (1, format!("byte 0x{:02X}", rest[0])),
        };
        let span = self.file.span(self.position..self.position + length);
        Diagnostic::error(span, format!("unexpected {what}"))
    }

    pub(super) fn rest(&self) -> &'file [u8] {
        &self.text[self.position..]
    }

    fn peek(&self, ahead: usize) -> Option<u8> {
        self.text.get(self.position + ahead).copied()
    }

    fn eat(&mut self, prefix: &[u8]) -> bool {
        let found = self.rest().starts_with(prefix);
        if found {
            self.position += prefix.len();
        }
        found
    }

    fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) {
        self.position += self.rest().iter().take_while(|&&byte| wanted(byte)).count();
    }

    pub(super) fn span_from(&self, start: usize) -> Span {
        self.file.span(start..self.position)
    }

    fn ascii_from(&self, start: usize) -> &'file str {
        str::from_utf8(&self.text[start..self.position]).expect("only ASCII was skipped")
    }
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// Whether `text` is one unqualified identifier that a declaration can bind.
pub(crate) fn is_identifier(text: &str) -> bool {
    let is_word =
        text.starts_with(|it: char| it.is_ascii_alphabetic()) && text.bytes().all(is_alphanumeric);
    let is_symbol = !text.is_empty() && text.bytes().all(is_symbolic);
    (is_word || is_symbol) && matches!(TokenKind::reserved(text), None | Some(TokenKind::Star))
}

pub(crate) fn is_alphanumeric(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'\'' | b'_')
}

pub(crate) fn is_symbolic(byte: u8) -> bool {
    b"!%&$#+-/:<=>?@\\~`^|*".contains(&byte)
}
