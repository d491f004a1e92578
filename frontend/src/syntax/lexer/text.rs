//! String and character constants.

use flint_ir::Diagnostic;

use super::{Scanner, is_blank};
use crate::syntax::Parsed;
use crate::syntax::ast::Literal;

impl Scanner<'_> {
    /// Reads a string from its opening quote.
    pub(in crate::syntax) fn string(&mut self) -> Parsed<Vec<u32>> {
        let start = self.position;
        self.position += 1;
        let mut elements = Vec::new();
        loop {
            match self.peek(0) {
                None | Some(b'\n' | b'\r') => {
                    let message = "this string does not end on its line";
                    return Err(Diagnostic::error(self.span_from(start), message)
                        .with_help("to continue it, end this line and start the next with `\\`"));
                }
                Some(b'"') => {
                    self.position += 1;
                    return Ok(elements);
                }
                Some(b'\\') => elements.extend(self.escape()?),
                Some(byte) if byte.is_ascii_control() => {
                    let help = format!("in a string, write it as `\\{byte:03}`");
                    return Err(self.stray_character().with_help(help));
                }
                Some(byte) => {
                    self.position += 1;
                    elements.push(byte.into());
                }
            }
        }
    }

    pub(super) fn character(&mut self) -> Parsed<Literal> {
        let start = self.position;
        self.position += 1;
        match self.string()?[..] {
            [element] => Ok(Literal::Char(element)),
            ref elements => {
                let message =
                    format!("a character constant holds one character, not {}", elements.len());
                let error = Diagnostic::error(self.span_from(start), message);
                Err(if elements.iter().any(|&element| element > 127) {
                    error.with_note("each byte of a UTF-8 sequence is a character of its own")
                } else {
                    error
                })
            }
        }
    }

    /// Reads an escape sequence. A gap, `\ ... \`, stands for nothing.
    fn escape(&mut self) -> Parsed<Option<u32>> {
        let start = self.position;
        self.position += 1;
        let letter = self.peek(0);
        if letter.is_some_and(|byte| !byte.is_ascii_digit()) {
            self.position += 1;
        }
        let element = match letter {
            Some(b'a') => Ok(7),
            Some(b'b') => Ok(8),
            Some(b't') => Ok(9),
            Some(b'n') => Ok(10),
            Some(b'v') => Ok(11),
            Some(b'f') => Ok(12),
            Some(b'r') => Ok(13),
            Some(byte @ (b'"' | b'\\')) => Ok(byte.into()),
            Some(b'^') => self.control().ok_or("`\\^` needs a character from `@` to `_`"),
            Some(b'0'..=b'9') => self.code(3, 10).ok_or("a decimal escape needs three digits"),
            Some(b'u') => self.code(4, 16).ok_or("`\\u` needs four hexadecimal digits"),
            Some(b'U') => self.code(8, 16).ok_or("`\\U` needs eight hexadecimal digits"),
            Some(byte) if is_blank(byte) => {
                self.skip_while(is_blank);
                if self.eat(b"\\") {
                    return Ok(None);
                }
                Err("a gap in a string holds only white space, and ends with `\\`")
            }
            _ => Err("unknown escape sequence"),
        };
        element.map(Some).map_err(|message| Diagnostic::error(self.span_from(start), message))
    }

    fn control(&mut self) -> Option<u32> {
        let byte = self.peek(0).filter(|byte| (b'@'..=b'_').contains(byte))?;
        self.position += 1;
        Some((byte - b'@').into())
    }

    fn code(&mut self, length: usize, radix: u32) -> Option<u32> {
        (0..length).try_fold(0, |code, _| {
            let digit = char::from(self.peek(0)?).to_digit(radix)?;
            self.position += 1;
            Some(code * radix + digit)
        })
    }
}
