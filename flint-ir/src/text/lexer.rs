//! Cuts IR text into tokens.

use dashu_int::IBig;

use super::{Reading, fail};
use crate::{Attributes, Diagnostic, IntWidth, Literal, Name, RealWidth, SourceFile, Span};

pub(super) const KEYWORDS: &[&str] = &[
    "and",
    "do",
    "else",
    "fn",
    "forall",
    "foreign",
    "handle",
    "if",
    "inline",
    "let",
    "noinline",
    "raise",
    "return",
    "switch",
    "tfn",
    "then",
    "try",
    "unreachable",
];

/// A longer one comes before its prefix.
const PUNCTUATION: &[&str] = &["=>", "->", "=", "(", ")", "[", "]", "{", "}", ",", ":", "|"];

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub(super) kind: TokenKind,
    pub(super) span: Span,
    pub(super) starts_line: bool,
}

impl Token {
    /// Whether this is a name that is spelt so. Some names are keywords in certain places.
    pub(super) fn is_word(&self, word: &str) -> bool {
        matches!(self.kind, TokenKind::Identifier(found) if found.spelling.as_str() == word)
    }
}

#[derive(Clone, Debug)]
pub(super) enum TokenKind {
    /// A keyword or a punctuation mark.
    Fixed(&'static str),
    Identifier(Identifier),
    Literal(Box<Literal>),
    /// `.0`, `.1` and so on.
    Field(u32),
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Identifier {
    /// The token as it is written, which is what tells two identifiers apart.
    pub(super) spelling: Name,
    /// The name without its backquotes and its `#2`, which is what the program records.
    pub(super) name: Name,
    /// Those that are written before it.
    pub(super) attributes: Attributes,
    pub(super) span: Span,
}

/// The tokens of a file, the last of which is [`TokenKind::End`].
pub(super) fn tokens(file: &SourceFile) -> Reading<Vec<Token>> {
    let text = file.text();
    let position = file.beginning();
    let mut lexer = Lexer { file, text, start: position, position };
    let mut tokens = Vec::new();
    loop {
        let starts_line = lexer.skip_blanks();
        lexer.start = lexer.position;
        let kind = lexer.token()?;
        let is_end = matches!(kind, TokenKind::End);
        tokens.push(Token { kind, span: lexer.span(), starts_line });
        if is_end {
            return Ok(tokens);
        }
    }
}

/// Whether `text` can be written without backquotes, if it is no keyword.
pub(super) fn is_plain_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && word_length(text.as_bytes()) == text.len()
}

/// The length of the word that starts with the first byte. A dot belongs to it before a letter.
fn word_length(text: &[u8]) -> usize {
    let continues = |index: usize| match text[index] {
        b'.' => text.get(index + 1).is_some_and(u8::is_ascii_alphabetic),
        byte => byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'\''),
    };
    (1..text.len()).find(|&index| !continues(index)).unwrap_or(text.len())
}

struct Lexer<'a> {
    file: &'a SourceFile,
    text: &'a [u8],
    /// Where the current token starts.
    start: usize,
    position: usize,
}

impl<'a> Lexer<'a> {
    /// Skips space and comments, and says whether a line ended among them.
    fn skip_blanks(&mut self) -> bool {
        let mut line_ended = false;
        loop {
            match self.peek(0) {
                Some(b';') => _ = self.take_while(|byte| !matches!(byte, b'\n' | b'\r')),
                Some(byte) if byte.is_ascii_whitespace() => {
                    line_ended |= matches!(byte, b'\n' | b'\r');
                    self.position += 1;
                }
                _ => return line_ended,
            }
        }
    }

    fn token(&mut self) -> Reading<TokenKind> {
        let literal = |literal| TokenKind::Literal(Box::new(literal));
        Ok(match (self.peek(0), self.peek(1)) {
            (None, _) => TokenKind::End,
            (Some(b'0'..=b'9'), _) | (Some(b'-'), Some(b'0'..=b'9')) => literal(self.number()?),
            (Some(b'"'), _) => literal(Literal::String(self.quoted(b'"')?.into())),
            (Some(b'#'), Some(b'"')) => {
                self.position += 1;
                let [byte] = self.quoted(b'"')?[..] else {
                    return fail(self.span(), "a character is exactly one byte");
                };
                literal(Literal::Int(IntWidth::W8, byte.into()))
            }
            (Some(b'.'), Some(b'0'..=b'9')) => {
                self.position += 1;
                match self.take_while(|byte| byte.is_ascii_digit()).parse() {
                    Ok(field) => TokenKind::Field(field),
                    Err(_) => return fail(self.span(), "no record has so many fields"),
                }
            }
            (Some(b'.'), Some(b'.')) => {
                self.take_while(|byte| byte == b'.');
                let error = Diagnostic::error(self.span(), "this is a dump that leaves code out");
                return Err(error
                    .with_help("`flintc opt` and `--show-basis` print whole programs")
                    .into());
            }
            (Some(b'@'), _) => self.attributed()?,
            (Some(b'`'), _) => {
                let name = Name::new(&String::from_utf8_lossy(&self.quoted(b'`')?));
                self.identifier(name)
            }
            (Some(b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'\'' | b'$'), _) => {
                self.position += word_length(&self.text[self.position..]);
                let word = self.since(self.start);
                match KEYWORDS.iter().find(|&&keyword| keyword == word) {
                    Some(keyword) => TokenKind::Fixed(keyword),
                    None => self.identifier(Name::new(&word)),
                }
            }
            (Some(byte), _) => {
                let rest = &self.text[self.position..];
                let mark = PUNCTUATION.iter().find(|mark| rest.starts_with(mark.as_bytes()));
                self.position += mark.map_or(1, |mark| mark.len());
                let Some(mark) = mark else {
                    return fail(self.span(), format!("`{}` starts no token", byte.escape_ascii()));
                };
                TokenKind::Fixed(mark)
            }
        })
    }

    fn attributed(&mut self) -> Reading<TokenKind> {
        let mark = self.file.span(self.position..self.position + 1);
        let (attributes, length) =
            Attributes::read(&self.text[self.position..]).or_else(|reason| fail(mark, reason))?;
        self.position += length;
        self.start = self.position;
        match self.token()? {
            TokenKind::Identifier(name) => {
                Ok(TokenKind::Identifier(Identifier { attributes, ..name }))
            }
            _ => fail(mark, "an attribute stands just before the name of a variable"),
        }
    }

    fn identifier(&mut self, name: Name) -> TokenKind {
        if self.peek(0) == Some(b'#') && self.peek(1).is_some_and(|byte| byte.is_ascii_digit()) {
            self.position += 1;
            self.take_while(|byte| byte.is_ascii_digit());
        }
        let text = self.since(self.start);
        let spelling = if text == name.as_str() { name } else { Name::new(&text) };
        TokenKind::Identifier(Identifier {
            spelling,
            name,
            attributes: Attributes::NONE,
            span: self.span(),
        })
    }

    fn quoted(&mut self, quote: u8) -> Reading<Vec<u8>> {
        let mut bytes = Vec::new();
        self.position += 1;
        loop {
            let Some(byte) = self.peek(0).filter(|&byte| byte != b'\n') else {
                return fail(self.span(), "this quotation does not end on its line");
            };
            self.position += 1;
            match byte {
                b'\\' => bytes.push(self.escape()?),
                _ if byte == quote => return Ok(bytes),
                _ => bytes.push(byte),
            }
        }
    }

    fn escape(&mut self) -> Reading<u8> {
        let digit = |offset| self.peek(offset).and_then(|byte| char::from(byte).to_digit(16));
        let (byte, length) = match (self.peek(0), digit(1).zip(digit(2))) {
            (Some(b'n'), _) => (b'\n', 1),
            (Some(b't'), _) => (b'\t', 1),
            (Some(byte @ (b'\\' | b'"' | b'`')), _) => (byte, 1),
            (Some(b'x'), Some((high, low))) => ((high * 16 + low) as u8, 3),
            _ => {
                let span = self.file.span(self.position - 1..self.position);
                return fail(span, r#"the escapes are \n, \t, \\, \", \` and \xHH"#);
            }
        };
        self.position += length;
        Ok(byte)
    }

    fn number(&mut self) -> Reading<Literal> {
        let is_negative = self.peek(0) == Some(b'-');
        self.position += usize::from(is_negative);
        let is_hexadecimal = self.text[self.position..].starts_with(b"0x");
        self.position += if is_hexadecimal { 2 } else { 0 };
        let radix = if is_hexadecimal { 16 } else { 10 };
        let digits = self.take_while(|byte| char::from(byte).is_digit(radix));
        let is_real = !is_hexadecimal && self.fraction_and_exponent();
        let number = self.since(self.start);
        let suffix = self.take_while(|byte| byte.is_ascii_alphanumeric());

        let real = |width| match width {
            RealWidth::W32 => number.parse().ok().map(|real: f32| real.to_bits().into()),
            RealWidth::W64 => number.parse().ok().map(f64::to_bits),
        };
        let integer = || {
            let magnitude = IBig::from_str_radix(&digits, radix).ok()?;
            Some(if is_negative { -magnitude } else { magnitude })
        };
        // Integers have no sign, so a literal may fit either as signed or as unsigned.
        let bits = |bits: u32| {
            let value = i128::try_from(integer()?).ok()?;
            (-(1 << (bits - 1))..1 << bits).contains(&value).then_some(value as i64)
        };
        let int = |width: IntWidth| bits(width.bits()).map(|value| Literal::Int(width, value));
        let literal = match (&*suffix, is_real, is_hexadecimal && !is_negative) {
            ("", true, _) => real(RealWidth::W64).map(|bits| Literal::Real(RealWidth::W64, bits)),
            ("r32", true, _) => real(RealWidth::W32).map(|x| Literal::Real(RealWidth::W32, x)),
            ("r32", _, true) => bits(32).map(|bits| Literal::Real(RealWidth::W32, bits as u64)),
            ("r64", _, true) => bits(64).map(|bits| Literal::Real(RealWidth::W64, bits as u64)),
            ("", false, _) => int(IntWidth::W64),
            ("i8", false, _) => int(IntWidth::W8),
            ("i16", false, _) => int(IntWidth::W16),
            ("i32", false, _) => int(IntWidth::W32),
            ("n", false, _) => integer().map(Literal::IntInf),
            _ => return fail(self.span(), format!("`{suffix}` is no suffix for this number")),
        };
        literal.map_or_else(|| fail(self.span(), "this number does not fit its type"), Ok)
    }

    /// Skips what makes a number a real, and says whether there was any.
    fn fraction_and_exponent(&mut self) -> bool {
        let before = self.position;
        for marks in [&b"."[..], b"e", b"e-"] {
            let is_digit = |byte: u8| byte.is_ascii_digit();
            if self.text[self.position..].starts_with(marks)
                && self.peek(marks.len()).is_some_and(is_digit)
            {
                self.position += marks.len();
                self.take_while(is_digit);
            }
        }
        self.position > before
    }

    fn peek(&self, offset: usize) -> Option<u8> {
        self.text.get(self.position + offset).copied()
    }

    fn take_while(&mut self, belongs: impl Fn(u8) -> bool) -> std::borrow::Cow<'a, str> {
        let start = self.position;
        self.position += self.text[start..].iter().take_while(|&&byte| belongs(byte)).count();
        self.since(start)
    }

    fn since(&self, start: usize) -> std::borrow::Cow<'a, str> {
        String::from_utf8_lossy(&self.text[start..self.position])
    }

    fn span(&self) -> Span {
        self.file.span(self.start..self.position)
    }
}
