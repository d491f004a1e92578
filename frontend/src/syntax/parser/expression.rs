//! Expressions. From loosest to tightest: `handle`, `orelse`, `andalso`, `:`, flat runs of atoms.

use flint_ir::{Diagnostic, Name, Span};

use super::{Parser, check_labels};
use crate::syntax::ast::{
    Expression, ExpressionKind, Extension, ExtensionKind, Field, Label, Literal, PatternKind, Rule,
};
use crate::syntax::token::{Token, TokenKind};
use crate::syntax::{Extensions, Parsed};

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expression> {
        self.nested(|parser| {
            let body = parser.disjunction()?;
            if parser.peek() != TokenKind::Handle {
                return Ok(body);
            }
            let (start, keyword) = (body.span, parser.advance());
            let kind = ExpressionKind::Handle(Box::new(body), parser.rules(keyword)?);
            Ok(parser.expression_from(start, kind))
        })
    }

    fn boxed_expression(&mut self) -> Parsed<Box<Expression>> {
        self.expression().map(Box::new)
    }

    fn expression_from(&self, start: Span, kind: ExpressionKind) -> Expression {
        Expression { kind, span: self.span_from(start) }
    }

    fn disjunction(&mut self) -> Parsed<Expression> {
        let left = self.conjunction()?;
        if !self.eat(TokenKind::OrElse) {
            return Ok(left);
        }
        let (start, right) = (left.span, self.nested(Self::disjunction)?);
        Ok(self.expression_from(start, ExpressionKind::OrElse(Box::new(left), Box::new(right))))
    }

    fn conjunction(&mut self) -> Parsed<Expression> {
        let left = self.operand()?;
        if !self.eat(TokenKind::AndAlso) {
            return Ok(left);
        }
        let (start, right) = (left.span, self.nested(Self::conjunction)?);
        Ok(self.expression_from(start, ExpressionKind::AndAlso(Box::new(left), Box::new(right))))
    }

    /// Parses a form that starts with a keyword and extends as far right as it can, or a flat run
    /// with its type constraints.
    fn operand(&mut self) -> Parsed<Expression> {
        if self.at_open_form() {
            return self.open_form();
        }
        let mut operand = self.flat_expression()?;
        while self.eat(TokenKind::Colon) {
            self.link()?;
            let start = operand.span;
            let kind = ExpressionKind::Typed(Box::new(operand), Box::new(self.ty()?));
            operand = self.expression_from(start, kind);
        }
        Ok(operand)
    }

    fn at_open_form(&self) -> bool {
        use TokenKind::{Case, Fn, If, Raise, While};
        matches!(self.peek(), Case | Fn | If | Raise | While)
    }

    fn open_form(&mut self) -> Parsed<Expression> {
        let keyword = self.advance();
        let kind = match keyword.kind {
            TokenKind::Fn => ExpressionKind::Fn(self.rules(keyword)?),
            TokenKind::Raise => ExpressionKind::Raise(self.boxed_expression()?),
            TokenKind::Case => {
                let subject = self.boxed_expression()?;
                self.close(TokenKind::Of, keyword)?;
                ExpressionKind::Case(subject, self.rules(keyword)?)
            }
            TokenKind::While => {
                let condition = self.boxed_expression()?;
                self.close(TokenKind::Do, keyword)?;
                ExpressionKind::While(condition, self.boxed_expression()?)
            }
            _ => {
                let condition = self.boxed_expression()?;
                self.close(TokenKind::Then, keyword)?;
                let consequent = self.boxed_expression()?;
                self.close(TokenKind::Else, keyword)?;
                ExpressionKind::If(condition, consequent, self.boxed_expression()?)
            }
        };
        Ok(self.expression_from(keyword.span, kind))
    }

    /// Parses the rules of the `case`, `fn` or `handle` at `keyword`.
    fn rules(&mut self, keyword: Token) -> Parsed<Box<[Rule]>> {
        self.alternatives(|parser| {
            let follows_bar = parser.tokens[parser.position - 1].kind == TokenKind::Bar;
            let start = [parser.peek(), parser.peek_second()];
            let pattern = parser.pattern()?;
            if parser.peek() == TokenKind::Equals {
                let is_clause = follows_bar
                    && matches!(pattern.kind, PatternKind::Flat(ref items) if items.len() > 1);
                return Err(parser.equals_in_rule(keyword, is_clause.then_some(start)));
            }
            parser.expect(TokenKind::DoubleArrow)?;
            Ok(Rule { pattern, body: parser.expression()? })
        })
    }

    /// The error for a rule with `=`. It has the `start` of the rule, if that has the form of a clause.
    fn equals_in_rule(&self, keyword: Token, start: Option<[TokenKind; 2]>) -> Diagnostic {
        let (error, form) = (self.expected("`=>`"), keyword.kind.description());
        let has_same_name = |(own, clause): ([_; 2], [_; 2])| {
            own[0] == clause[0]
                || (own[1] == clause[1]
                    && matches!(own[1], TokenKind::Name(name) if !name.as_str().starts_with(char::is_lowercase)))
        };
        match start.zip(self.clause).is_some_and(has_same_name) {
            true => error
                .with_label(
                    keyword.span,
                    format!("this {form} takes the next clause as one of its rules"),
                )
                .with_help(format!("put the {form} expression in parentheses")),
            false => {
                error.with_help(format!("a rule of {form} is written `pattern => expression`"))
            }
        }
    }

    fn flat_expression(&mut self) -> Parsed<Expression> {
        let start = self.span();
        let mut items = Vec::new();
        while let Some(item) = self.atomic_expression()? {
            if !items.is_empty() {
                self.link()?;
            }
            items.push(item);
        }
        if self.at_open_form() {
            let message = format!(
                "an operand that starts with {} needs parentheses",
                self.peek().description()
            );
            return Err(Diagnostic::error(self.span(), message));
        }
        match &items[..] {
            [] if self.is_guessing => {
                Ok(Expression { kind: ExpressionKind::Missing, span: self.gap() })
            }
            [] if self.peek() == TokenKind::Fun
                && matches!(self.peek_at(2), TokenKind::DoubleArrow | TokenKind::Arrow) =>
            {
                Err(self
                    .expected("an expression")
                    .with_help("a function without a name is written `fn x => ...`"))
            }
            [] => Err(self.expected("an expression")),
            [only] if !matches!(only.kind, ExpressionKind::Bare(_)) => Ok(items.remove(0)),
            _ => Ok(self.expression_from(start, ExpressionKind::Flat(items.into()))),
        }
    }

    fn atomic_expression(&mut self) -> Parsed<Option<Expression>> {
        let start = self.span();
        let kind = match self.peek() {
            TokenKind::Literal(index) => ExpressionKind::Literal(self.literal(index)),
            TokenKind::Op | TokenKind::LongName => {
                ExpressionKind::Path(self.value_path("an identifier")?)
            }
            TokenKind::Hash => {
                self.advance();
                match self.label() {
                    Err(_) if self.is_guessing => ExpressionKind::Missing,
                    label => ExpressionKind::Selector(label?.0),
                }
            }
            TokenKind::LeftParenthesis => self.parenthesised_expression()?,
            TokenKind::LeftBracket => {
                ExpressionKind::List(self.bracketed(TokenKind::RightBracket, Self::expression)?)
            }
            TokenKind::HashBracket => {
                self.require(Extensions::VECTOR_EXPRESSIONS, "vector expressions")?;
                ExpressionKind::Vector(self.bracketed(TokenKind::RightBracket, Self::expression)?)
            }
            TokenKind::LeftBrace => {
                let fields = self.bracketed(TokenKind::RightBrace, Self::expression_field)?;
                check_labels(&fields)?;
                ExpressionKind::Record(fields)
            }
            TokenKind::Let => self.let_expression()?,
            TokenKind::Invalid(_) if self.is_guessing => {
                self.advance();
                ExpressionKind::Missing
            }
            TokenKind::Prim => self.extension(ExtensionKind::Primitive)?,
            TokenKind::Import => self.extension(ExtensionKind::Import)?,
            TokenKind::Export => self.extension(ExtensionKind::Export)?,
            TokenKind::Symbol => self.extension(ExtensionKind::Symbol)?,
            TokenKind::Address => self.extension(ExtensionKind::Address)?,
            _ => {
                let Some(name) = self.peek_value_name() else { return Ok(None) };
                self.advance();
                ExpressionKind::Bare(name)
            }
        };
        Ok(Some(self.expression_from(start, kind)))
    }

    fn parenthesised_expression(&mut self) -> Parsed<ExpressionKind> {
        let opener = self.advance();
        if self.eat(TokenKind::RightParenthesis) {
            return Ok(ExpressionKind::Tuple(Box::default()));
        }
        let first = self.expression()?;
        let kind = if self.peek() == TokenKind::Comma {
            let mut components = vec![first];
            while self.eat(TokenKind::Comma) {
                components.push(self.expression()?);
            }
            ExpressionKind::Tuple(components.into())
        } else {
            self.rest_of_sequence(first, TokenKind::RightParenthesis)?.kind
        };
        self.close(TokenKind::RightParenthesis, opener)?;
        Ok(kind)
    }

    fn let_expression(&mut self) -> Parsed<ExpressionKind> {
        let keyword = self.advance();
        let declarations = self.declarations(TokenKind::In)?;
        self.close(TokenKind::In, keyword)?;
        let first = self.expression()?;
        let body = self.rest_of_sequence(first, TokenKind::End)?;
        self.close(TokenKind::End, keyword)?;
        Ok(ExpressionKind::Let(declarations, Box::new(body)))
    }

    fn rest_of_sequence(&mut self, first: Expression, closer: TokenKind) -> Parsed<Expression> {
        let mut rest = Vec::new();
        while self.peek() == TokenKind::Semicolon {
            if self.peek_second() == closer {
                self.require(Extensions::OPTIONAL_SEMICOLON, "`;` after the last expression")?;
                self.advance();
            } else {
                self.advance();
                rest.push(self.expression()?);
            }
        }
        if rest.is_empty() {
            return Ok(first);
        }
        let start = first.span;
        rest.insert(0, first);
        Ok(self.expression_from(start, ExpressionKind::Sequence(rest.into())))
    }

    fn expression_field(&mut self) -> Parsed<Field<Expression>> {
        let (label, label_span) = self.label()?;
        let value = match (label, self.peek()) {
            (Label::Name(name), TokenKind::Comma | TokenKind::RightBrace) if !self.is_guessing => {
                let construct = "fields without `=` in record expressions";
                self.extensions.require(Extensions::RECORD_PUNS, construct, label_span)?;
                let bare = Expression { kind: ExpressionKind::Bare(name), span: label_span };
                Expression { kind: ExpressionKind::Flat(Box::new([bare])), span: label_span }
            }
            _ => {
                self.expect(TokenKind::Equals)?;
                self.expression()?
            }
        };
        Ok(Field { label, label_span, value })
    }

    /// Parses `_import "name" attributes : ty;` and its like. Only `_prim` may omit the semicolon.
    fn extension(&mut self, kind: ExtensionKind) -> Parsed<ExpressionKind> {
        let keyword = self.advance();
        let may_be_indirect = matches!(kind, ExtensionKind::Import | ExtensionKind::Symbol);
        let indirect = may_be_indirect && self.eat(TokenKind::Star);
        let name = if indirect { None } else { Some(self.quoted_name()?) };
        let attributes = self.repeated(|parser| {
            parser.at_path().then(|| parser.module_name("an attribute")).transpose()
        })?;
        self.expect(TokenKind::Colon)?;
        let ty = self.ty()?;
        if kind != ExtensionKind::Primitive || self.peek() == TokenKind::Semicolon {
            self.close(TokenKind::Semicolon, keyword)?;
        }
        let attributes = attributes.into();
        Ok(ExpressionKind::Extension(Box::new(Extension { kind, name, attributes, ty })))
    }

    fn quoted_name(&mut self) -> Parsed<Name> {
        if let TokenKind::Literal(index) = self.peek()
            && let Literal::String(elements) = &self.literals[index as usize]
            && let Some(text) =
                elements.iter().copied().map(char::from_u32).collect::<Option<String>>()
        {
            self.advance();
            return Ok(Name::new(&text));
        }
        Err(self.expected("a name in quotes"))
    }
}
