//! Types. From loosest to tightest: `->`, `*`, the application of a type constructor.

use flint_ir::Span;

use super::{Parser, check_labels};
use crate::syntax::Parsed;
use crate::syntax::ast::{Field, Identifier, Type, TypeKind};
use crate::syntax::token::TokenKind;

impl Parser<'_> {
    pub(super) fn ty(&mut self) -> Parsed<Type> {
        self.nested(|parser| {
            let start = parser.span();
            let domain = parser.product()?;
            let Some(range) = parser.after(TokenKind::Arrow, Self::ty)? else { return Ok(domain) };
            Ok(parser.type_from(start, TypeKind::Function(Box::new(domain), Box::new(range))))
        })
    }

    fn type_from(&self, start: Span, kind: TypeKind) -> Type {
        Type { kind, span: self.span_from(start) }
    }

    fn product(&mut self) -> Parsed<Type> {
        let start = self.span();
        let first = self.applied_type()?;
        if self.peek() != TokenKind::Star {
            return Ok(first);
        }
        let mut components = vec![first];
        while self.eat(TokenKind::Star) {
            components.push(self.nested(Self::applied_type)?);
        }
        Ok(self.type_from(start, TypeKind::Tuple(components.into())))
    }

    fn applied_type(&mut self) -> Parsed<Type> {
        let start = self.span();
        let kind = self.atomic_type()?;
        let mut ty = self.type_from(start, kind);
        while self.at_path() {
            self.link()?;
            let kind = TypeKind::Constructor(Box::new([ty]), self.path("a type constructor")?);
            ty = self.type_from(start, kind);
        }
        Ok(ty)
    }

    fn atomic_type(&mut self) -> Parsed<TypeKind> {
        Ok(match self.peek() {
            TokenKind::TypeVariable(_) => TypeKind::Variable(self.type_variable()?.name),
            TokenKind::LeftBrace => {
                let fields = self.bracketed(TokenKind::RightBrace, Self::type_field)?;
                check_labels(&fields)?;
                TypeKind::Record(fields)
            }
            TokenKind::LeftParenthesis => {
                let opener = self.advance();
                let mut arguments = self.separated(TokenKind::Comma, Self::ty)?.into_vec();
                self.close(TokenKind::RightParenthesis, opener)?;
                if arguments.len() == 1 {
                    return Ok(arguments.remove(0).kind);
                }
                let constructor = self.path("a type constructor").map_err(|error| {
                    error.with_help("the type of a tuple is written with `*`, as in `int * string`")
                })?;
                TypeKind::Constructor(arguments.into(), constructor)
            }
            _ => TypeKind::Constructor(Box::default(), self.path("a type")?),
        })
    }

    fn type_field(&mut self) -> Parsed<Field<Type>> {
        let (label, label_span) = self.label()?;
        self.expect(TokenKind::Colon)?;
        Ok(Field { label, label_span, value: self.ty()? })
    }

    /// Parses `'a`, `('a, 'b)` or nothing.
    pub(super) fn type_variables(&mut self) -> Parsed<Box<[Identifier]>> {
        match (self.peek(), self.peek_second()) {
            (TokenKind::TypeVariable(_), _) => Ok(Box::new([self.type_variable()?])),
            (TokenKind::LeftParenthesis, TokenKind::TypeVariable(_)) => {
                self.bracketed(TokenKind::RightParenthesis, Self::type_variable)
            }
            _ => Ok(Box::default()),
        }
    }

    fn type_variable(&mut self) -> Parsed<Identifier> {
        match self.peek() {
            TokenKind::TypeVariable(name) => Ok(Identifier { name, span: self.advance().span }),
            _ => Err(self.expected("a type variable")),
        }
    }
}
