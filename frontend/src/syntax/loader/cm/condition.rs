//! The conditions of `#if` and `#elif`. Truth is the number 1, and falsehood is 0.

use flint_ir::{Diagnostic, Span};

use super::Symbol;
use super::description::symbol;
use super::tokens::Tokens;
use crate::syntax::Parsed;

/// What SML/NJ 110.99 defines on this platform.
const VARIABLES: [(&str, i64); 7] = [
    ("SMLNJ_VERSION", 110),
    ("SMLNJ_MINOR_VERSION", 99),
    ("NEW_CM", 1),
    ("OPSYS_UNIX", 1),
    ("ARCH_AMD64", 1),
    ("LITTLE_ENDIAN", 1),
    ("SIZE_64", 1),
];

/// Fails on overflow and on division by zero.
type Operation = fn(i64, i64) -> Option<i64>;

/// The spellings of each connective, the looser first, and the truth of an operand that settles it.
const CONNECTIVES: [([&str; 2], bool); 2] = [(["orelse", "||"], true), (["andalso", "&&"], false)];

/// The other infix operators with their spellings, the loosest level first.
const LEVELS: [&[(&[&str], Operation)]; 3] = [
    &[
        (&["=", "=="], |a, b| Some((a == b).into())),
        (&["<>", "!="], |a, b| Some((a != b).into())),
        (&["<"], |a, b| Some((a < b).into())),
        (&["<="], |a, b| Some((a <= b).into())),
        (&[">"], |a, b| Some((a > b).into())),
        (&[">="], |a, b| Some((a >= b).into())),
    ],
    &[(&["+"], i64::checked_add), (&["-"], i64::checked_sub)],
    &[
        (&["*"], i64::checked_mul),
        (&["div", "/"], floor_divide),
        (&["mod", "%"], |a, b| a.checked_sub(floor_divide(a, b)?.checked_mul(b)?)),
    ],
];

pub(super) enum Condition {
    Number(i64),
    /// `defined (structure S)`
    Defines(Symbol),
    /// It has this truth if an operand has, and the operands after that one are not evaluated.
    Connective(bool, Vec<Condition>),
    /// A first operand, and what is then done to it from left to right.
    Chain(Box<Condition>, Vec<(Operation, Condition, Span)>),
}

impl Condition {
    pub(super) fn parse(tokens: &mut Tokens) -> Parsed<Self> {
        Self::connective(tokens, 0)
    }

    pub(super) fn value(&self, is_defined: &mut impl FnMut(Symbol) -> bool) -> Parsed<i64> {
        match self {
            &Self::Number(number) => Ok(number),
            &Self::Defines(symbol) => Ok(is_defined(symbol).into()),
            &Self::Connective(settling, ref operands) => {
                for operand in operands {
                    if (operand.value(is_defined)? != 0) == settling {
                        return Ok(settling.into());
                    }
                }
                Ok((!settling).into())
            }
            Self::Chain(first, steps) => {
                steps.iter().try_fold(first.value(is_defined)?, |left, (operation, right, span)| {
                    operation(left, right.value(is_defined)?).ok_or_else(|| {
                        Diagnostic::error(*span, "this overflows or divides by zero")
                    })
                })
            }
        }
    }

    fn connective(tokens: &mut Tokens, level: usize) -> Parsed<Self> {
        let Some(&(words, settling)) = CONNECTIVES.get(level) else {
            return Self::chain(tokens, 0);
        };
        let mut operands = vec![Self::connective(tokens, level + 1)?];
        while words.iter().any(|word| tokens.eat(word)) {
            operands.push(Self::connective(tokens, level + 1)?);
        }
        Ok(if operands.len() == 1 {
            operands.remove(0)
        } else {
            Self::Connective(settling, operands)
        })
    }

    fn chain(tokens: &mut Tokens, level: usize) -> Parsed<Self> {
        let Some(operators) = LEVELS.get(level) else { return tokens.nested(Self::operand) };
        let first = Self::chain(tokens, level + 1)?;
        let mut steps = Vec::new();
        while let Some(word) = tokens.keyword()
            && let Some(&(_, operation)) = operators.iter().find(|it| it.0.contains(&word))
        {
            let span = tokens.take().span;
            steps.push((operation, Self::chain(tokens, level + 1)?, span));
        }
        Ok(if steps.is_empty() { first } else { Self::Chain(first.into(), steps) })
    }

    fn operand(tokens: &mut Tokens) -> Parsed<Self> {
        let span = tokens.peek().span;
        let from_zero = |operation: Operation, tokens: &mut Tokens| {
            let operand = tokens.nested(Self::operand)?;
            Ok(Self::Chain(Self::Number(0).into(), vec![(operation, operand, span)]))
        };
        if tokens.eat("not") || tokens.eat("!") {
            from_zero(|zero, operand| Some((operand == zero).into()), tokens)
        } else if tokens.eat("~") || tokens.eat("-") {
            from_zero(i64::checked_sub, tokens)
        } else if tokens.eat("(") {
            let inner = Self::parse(tokens)?;
            tokens.expect(")").map(|()| inner)
        } else if tokens.eat("defined") {
            tokens.expect("(")?;
            let inner = match symbol(tokens)? {
                Some((symbol, _)) => Self::Defines(symbol),
                None => Self::Number(variable(tokens)?.is_some().into()),
            };
            tokens.expect(")").map(|()| inner)
        } else if let Some(number) = tokens.keyword().and_then(constant) {
            tokens.take();
            Ok(Self::Number(number))
        } else {
            Ok(Self::Number(variable(tokens)?.unwrap_or(0)))
        }
    }
}

fn constant(word: &str) -> Option<i64> {
    word.parse().ok().or_else(|| word.parse::<bool>().ok().map(i64::from))
}

fn variable(tokens: &mut Tokens) -> Parsed<Option<i64>> {
    let name = tokens.keyword().filter(|it| it.starts_with(|first: char| first.is_alphabetic()));
    let name = name.ok_or_else(|| tokens.expected("a number or a variable"))?;
    let value = VARIABLES.iter().find(|(known, _)| *known == name).map(|&(_, value)| value);
    tokens.take();
    Ok(value)
}

fn floor_divide(a: i64, b: i64) -> Option<i64> {
    Some(a.checked_div(b)? - i64::from(a % b != 0 && (a < 0) != (b < 0)))
}
