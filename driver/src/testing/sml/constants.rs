//! Constants, with a liking for the edges of their types.

use super::Writer;
use super::types::{Head, Kind, Number, Type};

impl Writer {
    /// A number, which the optimiser knows less than half of the time.
    pub(super) fn number(&mut self, number: Number) -> String {
        let (constant, structure) = (self.numeral(number.kind), number.structure);
        if self.random.usize(..5) < 2 {
            format!("({constant} : {})", Type::plain(Head::Number(number)))
        } else {
            format!("({structure}.fromInt zero + {constant})")
        }
    }

    pub(super) fn count(&mut self, size: usize) -> String {
        let count = self.choose(&[0, 1, 1, 2, 2, 3, 3, 4, 5]);
        match self.random.u8(..4) {
            0 => count.to_string(),
            1 => format!("({} mod {})", self.expression(&Type::INT, size / 2), count + 1),
            _ => format!("(zero + {count})"),
        }
    }

    /// A constant that can also be a pattern, unless it is a real.
    pub(super) fn numeral(&mut self, kind: Kind) -> String {
        let text = match kind {
            Kind::Int(bits) => {
                let spare = i128::BITS - bits;
                (self.integer(bits) << spare >> spare).to_string()
            }
            Kind::IntInf => {
                let bits = self.choose(&[32, 63, 64, 65, 120]);
                self.integer(bits).to_string()
            }
            Kind::Word(bits) => format!("0wx{:X}", self.integer(bits) & ((1 << bits) - 1)),
            Kind::Real(bits) if self.one_in(4) => {
                let (huge, tiny) = if bits == 32 { ("3e38", "1e-44") } else { ("1e308", "5e-324") };
                self.choose(&["0.0", "-0.0", "1.0", "0.5", "16777217.0", "9.3e18", huge, tiny])
                    .into()
            }
            Kind::Real(_) => format!("{:.1}", f64::from(self.random.i32(-50..150)) / 10.0),
        };
        text.replace('-', "~")
    }

    fn integer(&mut self, bits: u32) -> i128 {
        let nudge = self.random.i128(-1..=1);
        match self.random.u8(..14) {
            0 => (1 << (bits - 1)) + nudge,
            1 => (1 << self.random.u32(..bits)) + nudge,
            2 => self.random.i128(..) >> (i128::BITS - 1 - self.random.u32(..bits)),
            3 | 4 => self.random.i128(-4..0),
            5..8 => self.random.i128(0..100),
            _ => self.random.i128(0..6),
        }
    }

    pub(super) fn character(&mut self) -> String {
        format!("#\"{}\"", self.letter())
    }

    pub(super) fn text(&mut self) -> String {
        let most = self.choose(&[1, 3, 10]);
        format!("\"{}\"", self.several(0, most, Self::letter).concat())
    }

    fn letter(&mut self) -> &'static str {
        self.choose(&["a", "a", "b", "b", "Z", "7", " ", "\\000", "\\128", "\\255"])
    }
}
