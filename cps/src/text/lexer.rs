//! Cuts text into lines of tokens. A `;` starts a comment, and empty lines are dropped.

use flint_ir::{Attributes, SourceFile, Span};
use flint_source::unquote;

use super::vocabulary::Spelled;
use super::{Reading, fail};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// A keyword or a name, which may have dots in it.
    Word,
    /// A string, perhaps with a dot and a number after it if it is a name.
    Quoted,
    Number,
    Symbol,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a [u8],
    pub span: Span,
}

/// Where one symbol starts another, the longer comes first.
const SYMBOLS: &[&str] = &[
    "<=u", "<u", "<=", "==", "->", "<", "=", "+", "-", "*", "(", ")", "[", "]", "{", "}", ",", ":",
    "|", "@", "&", "^", "#", "?",
];

pub(super) fn lines(file: &SourceFile) -> Reading<Vec<Vec<Token<'_>>>> {
    let mut lines = Vec::new();
    for (line_start, line) in file.lines() {
        let (mut tokens, mut rest) = (Vec::new(), line.trim_ascii_start());
        while rest.first().is_some_and(|&first| first != b';') {
            let start = line_start + line.len() - rest.len();
            let (kind, length) = token(rest).or_else(|it| fail(file.span(start..start + 1), it))?;
            tokens.push(Token {
                kind,
                text: &rest[..length],
                span: file.span(start..start + length),
            });
            rest = rest[length..].trim_ascii_start();
        }
        lines.extend((!tokens.is_empty()).then_some(tokens));
    }
    Ok(lines)
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_'.".contains(&byte)
}

/// The kind and the length of the token at the start of `text`.
fn token(text: &[u8]) -> Result<(Kind, usize), &'static str> {
    let end_of_word =
        |from: usize| from + text[from..].iter().take_while(|&&it| is_in_word(it)).count();
    match text {
        [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => {
            let end = end_of_word(1);
            let has_exponent = matches!(text[end - 1..], [b'e', b'-', ..]);
            Ok((Kind::Number, if has_exponent { end_of_word(end + 1) } else { end }))
        }
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => Ok((Kind::Word, end_of_word(0))),
        [b'"', ..] => Ok((Kind::Quoted, end_of_word(unquote(text)?.1))),
        _ => {
            let is_next = |symbol: &&&str| {
                text.starts_with(symbol.as_bytes())
                    && (!symbol.ends_with('u') || end_of_word(symbol.len()) == symbol.len())
            };
            let symbol =
                SYMBOLS.iter().find(is_next).ok_or("this character has no meaning here")?;
            Ok((Kind::Symbol, symbol.len()))
        }
    }
}

/// What is left of one line.
pub(super) struct Cursor<'a> {
    rest: &'a [Token<'a>],
    /// The place just after the line's last token.
    end: Span,
}

impl<'a> Cursor<'a> {
    pub fn new(line: &'a [Token<'a>]) -> Self {
        let end = line.last().map_or(0, |last| last.span.end);
        Self { rest: line, end: Span::new(end, end) }
    }

    /// The place of the next token.
    pub fn span(&self) -> Span {
        self.rest.first().map_or(self.end, |token| token.span)
    }

    /// Whether the token so many ahead has this text.
    pub fn sees(&self, ahead: usize, text: &str) -> bool {
        self.rest.get(ahead).is_some_and(|token| token.text == text.as_bytes())
    }

    pub fn is_at_end(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn accept(&mut self, text: &str) -> bool {
        self.sees(0, text) && self.rest.split_off_first().is_some()
    }

    pub fn expect(&mut self, text: &str) -> Reading<()> {
        if self.accept(text) { Ok(()) } else { self.unexpected(&format!("`{text}`")) }
    }

    /// Takes the rest of the line, if that is attributes.
    pub fn attributes(&mut self) -> Reading<Attributes> {
        let text: Vec<u8> = self.rest.iter().flat_map(|token| token.text).copied().collect();
        let (attributes, length) = Attributes::read(&text).or_else(|it| fail(self.span(), it))?;
        if length == text.len() {
            self.rest = &[];
        }
        Ok(attributes)
    }

    pub fn finish(&self) -> Reading<()> {
        if self.is_at_end() { Ok(()) } else { self.unexpected("the end of the line") }
    }

    /// Takes the next token if `read` makes something of it.
    pub fn take<T>(
        &mut self,
        wanted: &str,
        read: impl FnOnce(Token<'a>) -> Option<T>,
    ) -> Reading<T> {
        let Some(value) = self.rest.first().copied().and_then(read) else {
            return self.unexpected(wanted);
        };
        self.rest.split_off_first();
        Ok(value)
    }

    pub fn name(&mut self) -> Reading<Token<'a>> {
        self.take("a name", |token| {
            matches!(token.kind, Kind::Word | Kind::Quoted).then_some(token)
        })
    }

    pub fn string(&mut self) -> Reading<Vec<u8>> {
        self.take("a string", |token| {
            let (bytes, length) =
                unquote(Some(token).filter(|it| it.kind == Kind::Quoted)?.text).ok()?;
            (length == token.text.len()).then_some(bytes)
        })
    }

    pub fn number<T: std::str::FromStr>(&mut self, wanted: &str) -> Reading<T> {
        self.take(wanted, |token| str::from_utf8(token.text).ok()?.parse().ok())
    }

    pub fn spelled<T: Spelled>(&mut self) -> Reading<T> {
        self.take(T::WHAT, |token| T::from_spelling(token.text))
    }

    /// Items with commas between them, inside brackets.
    pub fn list<T, Items: Default + Extend<T>>(
        &mut self,
        [open, close]: [&str; 2],
        mut item: impl FnMut(&mut Self) -> Reading<T>,
    ) -> Reading<Items> {
        self.expect(open)?;
        let (mut items, mut is_first) = (Items::default(), true);
        while !self.accept(close) {
            if !(std::mem::take(&mut is_first) || self.accept(",")) {
                return self.unexpected(&format!("`,` or `{close}`"));
            }
            items.extend([item(self)?]);
        }
        Ok(items)
    }

    pub fn unexpected<T>(&self, wanted: &str) -> Reading<T> {
        let found = self.rest.first().map_or("the end of the line".to_owned(), Token::shown);
        fail(self.span(), format!("expected {wanted}, but found {found}"))
    }
}

impl Token<'_> {
    pub fn shown(&self) -> String {
        format!("`{}`", String::from_utf8_lossy(self.text))
    }
}
