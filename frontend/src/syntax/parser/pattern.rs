//! Patterns. From loosest to tightest: `|`, `as`, `:`, flat runs of atoms.

use flint_ir::{Diagnostic, Span};

use super::{Parser, check_labels};
use crate::syntax::ast::{Field, Identifier, Label, Literal, Pattern, PatternKind};
use crate::syntax::token::TokenKind;
use crate::syntax::{Extensions, Parsed};

impl Parser<'_> {
    pub(super) fn pattern(&mut self) -> Parsed<Pattern> {
        let first = self.alternative()?;
        if self.peek() != TokenKind::Bar {
            return Ok(first);
        }
        self.require(Extensions::OR_PATTERNS, "or-patterns")?;
        let start = first.span;
        let mut alternatives = vec![first];
        while self.eat(TokenKind::Bar) {
            alternatives.push(self.alternative()?);
        }
        Ok(self.pattern_from(start, PatternKind::Or(alternatives.into())))
    }

    fn pattern_from(&self, start: Span, kind: PatternKind) -> Pattern {
        Pattern { kind, span: self.span_from(start) }
    }

    fn alternative(&mut self) -> Parsed<Pattern> {
        self.nested(|parser| {
            let mut items = parser.atomic_patterns()?;
            // In `x :: y as p` the layer can only be the right operand.
            if parser.peek() == TokenKind::As
                && let [_, .., operator, _] = &items[..]
                && matches!(operator.kind, PatternKind::Bare(name) if is_symbolic(name.as_str()))
                && let Some(variable) = items.pop()
            {
                items.push(parser.constrained(vec![variable])?);
            }
            parser.constrained(items)
        })
    }

    /// Makes a pattern of a flat run, and parses any `: ty` and `as pattern` after it.
    fn constrained(&mut self, mut items: Vec<Pattern>) -> Parsed<Pattern> {
        let start = items[0].span;
        let mut pattern = match &items[..] {
            [only] if !matches!(only.kind, PatternKind::Bare(_)) => items.remove(0),
            _ => self.pattern_from(start, PatternKind::Flat(items.into())),
        };
        while self.eat(TokenKind::Colon) {
            self.link()?;
            let kind = PatternKind::Typed(Box::new(pattern), Box::new(self.ty()?));
            pattern = self.pattern_from(start, kind);
        }
        if !self.eat(TokenKind::As) {
            return Ok(pattern);
        }

        let (left, ty) = match pattern.kind {
            PatternKind::Typed(left, ty) => (*left, Some(ty)),
            _ => (pattern, None),
        };
        let variable = as_variable(&left)
            .ok_or_else(|| Diagnostic::error(left.span, "only a variable can stand before `as`"))?;
        let pattern = Box::new(self.alternative()?);
        Ok(self.pattern_from(start, PatternKind::Layered { variable, ty, pattern }))
    }

    /// Parses a flat run of one or more atoms.
    pub(super) fn atomic_patterns(&mut self) -> Parsed<Vec<Pattern>> {
        let mut items = vec![match self.atomic_pattern()? {
            Some(first) => first,
            None if self.is_guessing => Pattern { kind: PatternKind::Wildcard, span: self.gap() },
            None => return Err(self.expected("a pattern")),
        }];
        while let Some(item) = self.atomic_pattern()? {
            self.link()?;
            items.push(item);
        }
        Ok(items)
    }

    fn atomic_pattern(&mut self) -> Parsed<Option<Pattern>> {
        let start = self.span();
        let kind = match self.peek() {
            TokenKind::Underscore => {
                self.advance();
                PatternKind::Wildcard
            }
            TokenKind::Literal(index) => match self.literal(index) {
                Literal::Real(_) => {
                    return Err(Diagnostic::error(start, "a real constant cannot be a pattern")
                        .with_note("matching needs equality, which `real` does not admit"));
                }
                literal => PatternKind::Literal(literal),
            },
            TokenKind::Op | TokenKind::LongName => {
                PatternKind::Path(self.value_path("an identifier")?)
            }
            TokenKind::Name(_) | TokenKind::Star => {
                PatternKind::Bare(self.value_name("an identifier")?.name)
            }
            TokenKind::LeftParenthesis => {
                let components = self.bracketed(TokenKind::RightParenthesis, Self::pattern)?;
                match Box::<[Pattern; 1]>::try_from(components) {
                    Ok(only) => {
                        let [only] = *only;
                        only.kind
                    }
                    Err(components) => PatternKind::Tuple(components),
                }
            }
            TokenKind::LeftBracket => {
                PatternKind::List(self.bracketed(TokenKind::RightBracket, Self::pattern)?)
            }
            TokenKind::HashBracket => {
                self.require(Extensions::VECTOR_PATTERNS, "vector patterns")?;
                PatternKind::Vector(self.bracketed(TokenKind::RightBracket, Self::pattern)?)
            }
            TokenKind::LeftBrace => self.record_pattern()?,
            _ => return Ok(None),
        };
        Ok(Some(self.pattern_from(start, kind)))
    }

    fn record_pattern(&mut self) -> Parsed<PatternKind> {
        let mut flexible = false;
        let rows = self.bracketed(TokenKind::RightBrace, |parser| {
            flexible = parser.eat(TokenKind::Ellipsis);
            if flexible && parser.peek() == TokenKind::Comma {
                return Err(parser.expected("`}` after `...`"));
            }
            (!flexible).then(|| parser.pattern_field()).transpose()
        })?;
        let fields: Box<[_]> = rows.into_iter().flatten().collect();
        check_labels(&fields)?;
        Ok(PatternKind::Record { fields, flexible })
    }

    fn pattern_field(&mut self) -> Parsed<Field<Pattern>> {
        let (label, label_span) = self.label()?;
        let value = match label {
            Label::Name(name) if self.peek() != TokenKind::Equals => {
                let path = Identifier { name, span: label_span }.into();
                let variable = Pattern { kind: PatternKind::Path(path), span: label_span };
                self.nested(|parser| parser.constrained(vec![variable]))?
            }
            _ => {
                self.expect(TokenKind::Equals)?;
                self.pattern()?
            }
        };
        Ok(Field { label, label_span, value })
    }
}

fn as_variable(pattern: &Pattern) -> Option<Identifier> {
    match &pattern.kind {
        &PatternKind::Bare(name) => Some(Identifier { name, span: pattern.span }),
        PatternKind::Path(path) if path.qualifiers.is_empty() => {
            Some(Identifier { name: path.name, span: path.span })
        }
        PatternKind::Flat(items) if items.len() == 1 => as_variable(&items[0]),
        _ => None,
    }
}

fn is_symbolic(name: &str) -> bool {
    !name.starts_with(|first: char| first.is_ascii_alphabetic())
}
