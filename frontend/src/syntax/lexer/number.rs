//! Integer, word and real constants.

use dashu_int::{IBig, UBig};

use super::Scanner;
use crate::syntax::ast::Literal;
use crate::syntax::{Extensions, Parsed};

impl Scanner<'_> {
    /// Reads the longest numeric constant, so `0wx` is `0` and then `wx`.
    pub(super) fn number(&mut self) -> Parsed<Literal> {
        let start = self.position;
        let negative = self.eat(b"~");
        if !negative {
            for (prefix, radix) in [("0w", 10), ("0wx", 16), ("0wb", 2)] {
                if self.digits_after(prefix, radix) {
                    return Ok(Literal::Word(self.magnitude(start, prefix.len(), radix)?));
                }
            }
        }

        let (prefix, radix) = [("0x", 16), ("0b", 2), ("", 10)]
            .into_iter()
            .find(|&(prefix, radix)| self.digits_after(prefix, radix))
            .expect("a number starts with a digit");
        if radix == 10 {
            let fraction = self.digits_after(".", 10);
            let exponent = ["e", "E", "e~", "E~"].iter().any(|mark| self.digits_after(mark, 10));
            if fraction || exponent {
                return Ok(Literal::Real(self.plain_text(start)?.replace('~', "-").into()));
            }
        }
        let skipped = usize::from(negative) + prefix.len();
        let magnitude = IBig::from(self.magnitude(start, skipped, radix)?);
        Ok(Literal::Int(if negative { -magnitude } else { magnitude }))
    }

    /// Skips `prefix` and the digits after it, if there are any. Underscores may separate digits.
    fn digits_after(&mut self, prefix: &str, radix: u32) -> bool {
        let is_digit = |byte: u8| char::from(byte).is_digit(radix);
        if !(self.peek(prefix.len()).is_some_and(is_digit) && self.eat(prefix.as_bytes())) {
            return false;
        }
        loop {
            self.skip_while(is_digit);
            let underscores = self.rest().iter().take_while(|&&byte| byte == b'_').count();
            if !self.peek(underscores).is_some_and(is_digit) {
                return true;
            }
            self.position += underscores;
        }
    }

    fn magnitude(&self, start: usize, skipped: usize, radix: u32) -> Parsed<UBig> {
        if radix == 2 {
            let span = self.span_from(start);
            self.extensions.require(Extensions::NUMBERS, "binary constants", span)?;
        }
        let digits = &self.plain_text(start)?[skipped..];
        Ok(UBig::from_str_radix(digits, radix).expect("only digits were skipped"))
    }

    /// The constant without its underscores.
    fn plain_text(&self, start: usize) -> Parsed<String> {
        let text = self.ascii_from(start);
        if text.contains('_') {
            let span = self.span_from(start);
            self.extensions.require(Extensions::NUMBERS, "underscores in numbers", span)?;
        }
        Ok(text.replace('_', ""))
    }
}
