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

/// Gives the tokens of a file, which end with `EndOfFile`, the literals that they refer to, and the
/// attributes among them.
pub(super) fn tokenize(
    file: &SourceFile,
    extensions: Extensions,
) -> Parsed<(Vec<Token>, Vec<Literal>, Vec<Attribute>)> {
    let mut scanner = Scanner::new(file, extensions);
    let scanned = scan(&mut scanner);
    file.set_line_directives(scanner.directives);
    scanned.map(|(tokens, literals)| (tokens, literals, scanner.attributes))
}

fn scan(scanner: &mut Scanner<'_>) -> Parsed<(Vec<Token>, Vec<Literal>)> {
    let file = scanner.file;
    let mut tokens: Vec<Token> = Vec::with_capacity(file.text().len() / 6);
    let mut literals = Vec::new();
    loop {
        // The end of the file is placed just after the last token, where something is missing.
        let end = scanner.position;
        scanner.skip_blanks()?;
        let start = scanner.position;
        if scanner.peek(0).is_none() {
            tokens.push(Token { kind: TokenKind::EndOfFile, span: file.span(end..end) });
            return Ok((tokens, literals));
        }
        let kind = match scanner.literal()? {
            Some(literal) => {
                literals.push(literal);
                TokenKind::Literal(literals.len() as u32 - 1)
            }
            None => scanner.word()?,
        };
        tokens.push(Token { kind, span: scanner.span_from(start) });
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

pub(super) fn is_alphanumeric(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'\'' | b'_')
}

fn is_symbolic(byte: u8) -> bool {
    b"!%&$#+-/:<=>?@\\~`^|*".contains(&byte)
}
