//! Arithmetic over a stretch of small numbers, which meets the edges of what `ranges` works out.

use super::Writer;
use super::types::{Class, Head, Kind, Type};

const INTEGER_OPERATORS: &[&str] = &["+", "-", "*", "div", "mod", "quot", "rem", "min", "max"];
const WORD_OPERATORS: &[&str] =
    &["+", "-", "*", "div", "mod", "andb", "orb", "xorb", "min", "<<", ">>", "~>>"];

impl Writer {
    /// A loop that observes a formula and a comparison at each number, and then any expression.
    pub(super) fn sweep(&mut self, ty: &Type, size: usize) -> Option<String> {
        let class = self.choose(&[Class::Integer, Class::Integer, Class::Word]);
        let number = self.type_in(class);
        let Head::Number(inner) = number.head else { return None };
        let (structure, is_word) = (inner.structure, matches!(inner.kind, Kind::Word(_)));
        let (counter, name) = (self.fresh("i"), self.fresh("x"));
        let formula = self.formula(&name, structure, is_word, 3);
        let (comparison, bound) = (self.choose(&["<", "<=", "=", ">=", ">"]), self.small(is_word));
        let (first, hash) = (self.choose(&["~6", "zero - 6", "0"]), self.hashed("y", &number));
        Some(format!(
            "(let fun sweep ({counter}, sum) = if {counter} > 9 then sum else sweep ({counter} + 1, mix (sum, \
             let val {name} = {structure}.fromInt {counter} val y = {formula} \
             in if y {comparison} {bound} then {hash} else 0w1 end handle Overflow => 0w2 | Div => 0w3)) \
             in see (sweep ({first}, 0w0)); {} end)",
            self.expression(ty, size / 2),
        ))
    }

    fn formula(&mut self, name: &str, structure: &str, is_word: bool, depth: usize) -> String {
        if depth == 0 || (depth < 3 && self.one_in(3)) {
            return name.into();
        }
        let operator = self.choose(if is_word { WORD_OPERATORS } else { INTEGER_OPERATORS });
        let left = self.formula(name, structure, is_word, depth - 1);
        let right = if operator.ends_with(['<', '>']) || !self.one_in(4) {
            self.small(is_word)
        } else {
            self.formula(name, structure, is_word, depth - 1)
        };
        format!("({structure}.{operator} ({left}, {right}))")
    }

    fn small(&mut self, is_word: bool) -> String {
        let magnitude = self.choose(&[0, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 15]);
        let prefix = if is_word { "0w" } else { self.choose(&["", "", "", "", "~"]) };
        format!("{prefix}{magnitude}")
    }
}
