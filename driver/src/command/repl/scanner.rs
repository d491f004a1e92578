//! Knows just enough of SML's tokens to find the end of a phrase, and to colour one.
//!
//! A phrase ends at a semicolon that nothing encloses. The real lexer wants a whole file, and this
//! takes a line at a time, and text that is half typed.

use std::borrow::Cow;

use crate::command::highlight::{self, Style};

const OPENERS: [&str; 5] = ["abstype", "let", "local", "sig", "struct"];

#[rustfmt::skip]
const KEYWORDS: [&str; 36] = [
    "and", "andalso", "as", "case", "datatype", "do", "else", "end", "eqtype", "exception", "fn", "fun",
    "functor", "handle", "if", "in", "include", "infix", "infixr", "nonfix", "of", "op", "open", "orelse",
    "raise", "rec", "sharing", "signature", "structure", "then", "type", "val", "where", "while", "with",
    "withtype",
];

/// A phrase or a command, as it was typed.
pub(super) struct Entry {
    text: Vec<u8>,
    line: usize,
    column: usize,
}

impl Entry {
    /// The text, after a directive that says where it is.
    pub(super) fn source(&self) -> Vec<u8> {
        let directive = match self.column {
            // A listing quotes whole lines.
            1 => format!("(*#line {}*)\n", self.line - 1),
            column => format!("(*#line {}.{column}*)", self.line),
        };
        [directive.as_bytes(), &self.text].concat()
    }

    /// The name and the operand, if this is a command.
    pub(super) fn command(&self) -> Option<(&str, Self)> {
        let rest = self.text.strip_prefix(b":")?;
        let (name, operand) =
            rest.split_at(rest.iter().take_while(|it| it.is_ascii_alphabetic()).count());
        let operand = Self { text: operand.into(), column: self.column + 1 + name.len(), ..*self };
        Some((str::from_utf8(name).ok()?, operand))
    }

    /// The text without blanks around it, or a semicolon.
    pub(super) fn words(&self) -> Cow<'_, str> {
        let text = self.text.trim_ascii();
        String::from_utf8_lossy(text.strip_suffix(b";").unwrap_or(text).trim_ascii())
    }
}

/// Cuts text into entries.
#[derive(Default)]
pub(super) struct Splitter {
    scanner: Scanner,
    /// The entry that has begun, or else the comments that may come before one.
    pending: Option<Entry>,
    has_code: bool,
    /// How many lines have been finished, and how many characters of the next.
    lines: usize,
    characters: usize,
}

impl Splitter {
    /// Takes whole lines, and gives the entries that they finish.
    pub(super) fn feed(&mut self, mut text: &[u8]) -> Vec<Entry> {
        if (self.lines, self.characters) == (0, 0) {
            text = flint_source::without_mark(text);
        }
        let mut entries = Vec::new();
        while !text.is_empty() {
            let (length, token) = self.scanner.token(text);
            let piece = text.split_off(..length).expect("a token is a part of the text");
            if !self.has_code && piece == b":" {
                self.pending = None;
            }
            if self.pending.is_some() || !matches!(token, Token::Blank | Token::LineEnd) {
                let (line, column) = (self.lines + 1, self.characters + 1);
                self.pending
                    .get_or_insert(Entry { text: Vec::new(), line, column })
                    .text
                    .extend(piece);
            }
            self.characters += piece.iter().filter(|&byte| byte & 0xc0 != 0x80).count();
            let is_command = self.pending.as_ref().is_some_and(|it| it.text.starts_with(b":"));
            match token {
                Token::LineEnd => (self.lines, self.characters) = (self.lines + 1, 0),
                Token::Blank | Token::Comment | Token::Semicolon => {}
                _ => self.has_code = true,
            }
            let ends = if is_command { Token::LineEnd } else { Token::Semicolon };
            // A broken string has taken the rest of its line, and any closing bracket there.
            if (token == ends && self.scanner.is_outside()) || self.scanner.has_broken_string {
                entries.extend(self.flush());
            }
        }
        entries
    }

    /// Whether an entry has begun and not ended.
    pub(super) fn is_within_entry(&self) -> bool {
        self.has_code || !self.scanner.is_outside()
    }

    /// Whether a semicolon would end the entry.
    pub(super) fn lacks_only_semicolon(&self) -> bool {
        self.has_code && self.scanner.is_outside()
    }

    /// Ends the entry that has begun, if one has.
    pub(super) fn flush(&mut self) -> Option<Entry> {
        let has_entry = self.is_within_entry();
        (self.scanner, self.has_code) = Default::default();
        self.pending.take().filter(|_| has_entry)
    }
}

/// SML in colour.
pub(super) fn paint(mut text: &str) -> String {
    let (mut scanner, mut painted) = (Scanner::default(), String::new());
    while !text.is_empty() {
        let (length, token) = scanner.token(text.as_bytes());
        let (piece, rest) = text.split_at(text.ceil_char_boundary(length));
        let style = match token {
            Token::Comment => Some(Style::Faint),
            Token::Text => Some(Style::Green),
            Token::Number => Some(Style::Yellow),
            Token::Keyword => Some(Style::Magenta),
            Token::Blank | Token::LineEnd | Token::Semicolon | Token::Other => None,
        };
        highlight::paint(&mut painted, piece, style);
        text = rest;
    }
    painted
}

/// Whether a byte can be part of an alphanumeric name.
pub(super) fn is_alphanumeric(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_'".contains(&byte)
}

/// A number ends where its grammar does, since a keyword may follow at once, as in `1end`.
fn number_length(text: &[u8]) -> usize {
    let part = |start: usize, prefixes: &[&str], is_digit: fn(&u8) -> bool| {
        prefixes.iter().find_map(|prefix| {
            let rest = text[start..].strip_prefix(prefix.as_bytes())?;
            let digits = rest.iter().take_while(|byte| is_digit(byte)).count();
            (digits > 0).then_some(start + prefix.len() + digits)
        })
    };
    let decimal = |start, prefixes| part(start, prefixes, u8::is_ascii_digit).unwrap_or(start);
    part(0, &["0x", "0wx"], u8::is_ascii_hexdigit).unwrap_or_else(|| {
        let fraction = decimal(decimal(0, &["0w", ""]), &["."]);
        decimal(fraction, &["e", "E", "e~", "E~"])
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Token {
    Blank,
    /// Also within a comment or a string, which then go on as another token.
    LineEnd,
    Comment,
    Text,
    Number,
    Keyword,
    Semicolon,
    Other,
}

#[derive(Default)]
struct Scanner {
    /// How many brackets and keywords are open.
    depth: u32,
    comments: u32,
    /// Whether a string has reached a `\` and the end of a line.
    is_in_gap: bool,
    /// Whether one has reached the end of a line without.
    has_broken_string: bool,
}

impl Scanner {
    fn is_outside(&self) -> bool {
        self.depth == 0 && self.comments == 0 && !self.is_in_gap
    }

    /// The length and the class of the token that `text` starts with.
    fn token(&mut self, text: &[u8]) -> (usize, Token) {
        match text {
            [b'\r', b'\n', ..] => (2, Token::LineEnd),
            [b'\r' | b'\n', ..] => (1, Token::LineEnd),
            _ if self.comments > 0 => (self.comment(text), Token::Comment),
            [first, ..] if first.is_ascii_whitespace() => (1, Token::Blank),
            _ if self.is_in_gap => (self.string(text), Token::Text),
            [b'(', b'*', ..] => (self.comment(text), Token::Comment),
            [b'"', ..] => (1 + self.string(&text[1..]), Token::Text),
            [b';', ..] => (1, Token::Semicolon),
            [bracket @ (b'(' | b'[' | b'{' | b')' | b']' | b'}'), ..] => {
                self.nest(b"([{".contains(bracket));
                (1, Token::Other)
            }
            [b'0'..=b'9', ..] => (number_length(text), Token::Number),
            &[first, ..] if is_alphanumeric(first) => {
                let length =
                    text.iter().take_while(|&&it| is_alphanumeric(it) || it == b'.').count();
                (length, self.word(&text[..length]))
            }
            _ => (1, Token::Other),
        }
    }

    fn word(&mut self, word: &[u8]) -> Token {
        let is_among = |words: &[&str]| words.iter().any(|it| it.as_bytes() == word);
        if is_among(&OPENERS) || word == b"end" {
            self.nest(word != b"end");
        }
        if is_among(&OPENERS) || is_among(&KEYWORDS) { Token::Keyword } else { Token::Other }
    }

    fn nest(&mut self, opens: bool) {
        self.depth = if opens { self.depth + 1 } else { self.depth.saturating_sub(1) };
    }

    /// The length of a comment, as far as the end of the line.
    fn comment(&mut self, text: &[u8]) -> usize {
        let mut length = 0;
        loop {
            (length, self.comments) = match text[length..] {
                [] | [b'\r' | b'\n', ..] => return length,
                [b'(', b'*', ..] => (length + 2, self.comments + 1),
                [b'*', b')', ..] => (length + 2, self.comments - 1),
                _ => (length + 1, self.comments),
            };
            if self.comments == 0 {
                return length;
            }
        }
    }

    /// The length of the rest of a string. One that lacks its quote ends with the line.
    fn string(&mut self, text: &[u8]) -> usize {
        let mut length = 0;
        loop {
            length += match text[length..] {
                [] | [b'\r' | b'\n', ..] => {
                    self.has_broken_string = !self.is_in_gap;
                    return length;
                }
                [byte, ..] if self.is_in_gap => {
                    self.is_in_gap = byte.is_ascii_whitespace();
                    1
                }
                [b'"', ..] => return length + 1,
                [b'\\', next, ..] if next.is_ascii_whitespace() => {
                    self.is_in_gap = true;
                    1
                }
                [b'\\', b'^', b'@'..=b'_', ..] => 3,
                [b'\\', _, ..] => 2,
                _ => 1,
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(lines: &str, expected: &[&str]) {
        let mut splitter = Splitter::default();
        let lines = lines.split_inclusive('\n');
        let mut entries: Vec<_> = lines.flat_map(|line| splitter.feed(line.as_bytes())).collect();
        entries.extend(splitter.flush());
        let show =
            |it: &Entry| format!("{}.{} {}", it.line, it.column, String::from_utf8_lossy(&it.text));
        assert_eq!(entries.iter().map(show).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn only_a_semicolon_that_nothing_encloses_ends_a_phrase() {
        check(
            "1; (2; 3);;\nlet val x = 1;\nin x end; 4",
            &["1.1 1;", "1.4 (2; 3);", "2.1 let val x = 1;\nin x end;", "3.11 4"],
        );
        check(
            r#"";\";" ^ #";"; (* (* ; *) ; *) x;"#,
            &[r#"1.1 ";\";" ^ #";";"#, "1.16 (* (* ; *) ; *) x;"],
        );
        check("\"a\\\n \\;\"; ended;", &["1.1 \"a\\\n \\;\";", "2.7 ended;"]);
    }

    #[test]
    fn a_keyword_may_touch_a_number() {
        for number in ["1", "0w1", "1.5", "1e~3", "2.0E5"] {
            let phrase = format!("let in {number}end;");
            let second = format!("1.{} x;", phrase.len() + 2);
            check(&format!("{phrase} x;"), &[&format!("1.1 {phrase}"), &second]);
        }
    }

    #[test]
    fn a_command_ends_with_its_line_unless_a_bracket_is_open() {
        check("(* c *)\n:type (1,\n2)\nx\n: int;", &["2.1 :type (1,\n2)\n", "4.1 x\n: int;"]);
    }

    #[test]
    fn a_mistake_does_not_swallow_what_follows() {
        check("(\"open);\n1); 2;\r3;", &["1.1 (\"open);", "2.1 1);", "2.5 2;", "3.1 3;"]);
    }
}
