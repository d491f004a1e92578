//! The declarations of the core language.

use flint_ir::Diagnostic;

use super::Parser;
use crate::syntax::ast::{
    Attribute, Clause, ConstructorBinding, DatatypeBinding, Datatypes, Declaration,
    DeclarationKind, ExceptionBinding, Fixity, FunctionBinding, Identifier, Overload, Path,
    TypeBinding, ValueBinding,
};
use crate::syntax::token::TokenKind;
use crate::syntax::{Extensions, Parsed};

impl Parser<'_> {
    pub(super) fn declarations(&mut self, closer: TokenKind) -> Parsed<Box<[Declaration]>> {
        let declarations = self.sequence(closer, |parser| parser.nested(Self::declaration))?;
        if matches!(self.peek(), TokenKind::Structure | TokenKind::Signature | TokenKind::Functor) {
            let keyword = self.peek().description();
            let message = format!("a {keyword} declaration cannot stand inside the core language");
            return Err(Diagnostic::error(self.span(), message));
        }
        Ok(declarations)
    }

    /// Parses a declaration, if one starts here.
    pub(super) fn declaration(&mut self) -> Parsed<Option<Declaration>> {
        let start = self.span();
        let kind = match self.peek() {
            TokenKind::Val => self.val_declaration()?,
            TokenKind::Fun => {
                let mut first = Some(self.position);
                self.advance();
                let type_variables = self.type_variables()?;
                let functions = self.separated(TokenKind::And, |parser| {
                    parser.function_binding(first.take().unwrap_or(parser.position - 1))
                })?;
                DeclarationKind::Fun { type_variables, functions }
            }
            TokenKind::Type => DeclarationKind::Type(self.bindings(Self::type_binding)?),
            TokenKind::Datatype => match self.replication()? {
                Some((name, original)) => DeclarationKind::Replication(name, original),
                None => DeclarationKind::Datatype(self.datatypes()?),
            },
            TokenKind::Abstype => {
                let keyword = self.tokens[self.position];
                let datatypes = self.datatypes()?;
                self.close(TokenKind::With, keyword)?;
                let declarations = self.declarations(TokenKind::End)?;
                self.close(TokenKind::End, keyword)?;
                DeclarationKind::Abstype(datatypes, declarations)
            }
            TokenKind::Exception => {
                DeclarationKind::Exception(self.bindings(Self::exception_binding)?)
            }
            TokenKind::Local => {
                let (hidden, visible) = self.scoped(Self::declarations, Self::declarations)?;
                DeclarationKind::Local(hidden, visible)
            }
            TokenKind::Open => {
                self.advance();
                let mut paths = vec![self.path("the name of a structure")?];
                while self.at_path() {
                    paths.push(self.path("the name of a structure")?);
                }
                DeclarationKind::Open(paths.into())
            }
            TokenKind::Infix | TokenKind::Infixr | TokenKind::Nonfix => {
                self.fixity_declaration()?
            }
            TokenKind::Do => {
                self.require(Extensions::DO, "`do` declarations")?;
                self.advance();
                DeclarationKind::Do(self.expression()?)
            }
            TokenKind::Overload => DeclarationKind::Overload(Box::new(self.overload()?)),
            _ => return Ok(None),
        };
        Ok(Some(Declaration { kind, span: self.span_from(start) }))
    }

    /// Parses `local first in second end`, or the same after `let`. Each part is told what ends it.
    pub(super) fn scoped<A, B>(
        &mut self,
        first: impl FnOnce(&mut Self, TokenKind) -> Parsed<A>,
        second: impl FnOnce(&mut Self, TokenKind) -> Parsed<B>,
    ) -> Parsed<(A, B)> {
        let keyword = self.advance();
        let first = first(self, TokenKind::In)?;
        self.close(TokenKind::In, keyword)?;
        let second = second(self, TokenKind::End)?;
        self.close(TokenKind::End, keyword)?;
        Ok((first, second))
    }

    fn val_declaration(&mut self) -> Parsed<DeclarationKind> {
        let mut keyword = self.position;
        self.advance();
        let type_variables = self.type_variables()?;
        let (mut plain, mut recursive) = (Vec::new(), Vec::new());
        let mut is_recursive = false;
        loop {
            while self.eat(TokenKind::Rec) {
                is_recursive = true;
            }
            let attributes = self.attributes(keyword);
            let pattern = self.pattern()?;
            self.expect(TokenKind::Equals)?;
            let binding = ValueBinding { attributes, pattern, expression: self.expression()? };
            if is_recursive { &mut recursive } else { &mut plain }.push(binding);
            keyword = self.position;
            if !self.eat(TokenKind::And) {
                let (plain, recursive) = (plain.into(), recursive.into());
                return Ok(DeclarationKind::Val { type_variables, plain, recursive });
            }
        }
    }

    /// Takes the attributes of the binding that starts here. They may stand on either side of the
    /// `val`, `fun` or `and` that is the token at `keyword`.
    fn attributes(&mut self, keyword: usize) -> Box<[Attribute]> {
        let start = keyword.checked_sub(1).map_or(0, |before| self.tokens[before].span.end);
        let taken = self.attributes.extract_if(start..self.span().start, |_, _| true);
        taken.map(|(_, attribute)| attribute).collect()
    }

    fn function_binding(&mut self, keyword: usize) -> Parsed<FunctionBinding> {
        let (start, attributes) = (self.span(), self.attributes(keyword));
        let clauses = self.alternatives(|parser| {
            let start = [parser.peek(), parser.peek_second()];
            let head = parser.nested(Self::atomic_patterns)?.into();
            let result = parser.after(TokenKind::Colon, Self::ty)?;
            parser.expect(TokenKind::Equals)?;
            let outer = parser.clause.replace(start);
            let body = parser.expression();
            parser.clause = outer;
            Ok(Clause { head, result, body: body? })
        })?;
        Ok(FunctionBinding { attributes, clauses, span: self.span_from(start) })
    }

    pub(super) fn type_binding(&mut self) -> Parsed<TypeBinding> {
        let (parameters, name) = (self.type_variables()?, self.type_name()?);
        self.expect(TokenKind::Equals)?;
        Ok(TypeBinding { parameters, name, ty: self.ty()? })
    }

    /// Parses `datatype name = datatype original`, if that is what follows.
    pub(super) fn replication(&mut self) -> Parsed<Option<(Identifier, Path)>> {
        if !self
            .tokens
            .get(self.position + 3)
            .is_some_and(|token| token.kind == TokenKind::Datatype)
        {
            return Ok(None);
        }
        self.advance();
        let name = self.type_name()?;
        self.expect(TokenKind::Equals)?;
        self.advance();
        Ok(Some((name, self.path("the name of a datatype")?)))
    }

    /// Parses from `datatype` or `abstype` to the end of any `withtype`.
    fn datatypes(&mut self) -> Parsed<Datatypes> {
        let bindings = self.bindings(Self::datatype_binding)?;
        self.withtype(bindings)
    }

    pub(super) fn withtype(&mut self, bindings: Box<[DatatypeBinding]>) -> Parsed<Datatypes> {
        let withtype = match self.peek() {
            TokenKind::Withtype => self.bindings(Self::type_binding)?,
            _ => Box::default(),
        };
        let is_sequential = self.extensions.contains(Extensions::SEQUENTIAL_WITHTYPE);
        Ok(Datatypes { bindings, withtype, is_sequential })
    }

    pub(super) fn datatype_binding(&mut self) -> Parsed<DatatypeBinding> {
        let (parameters, name) = (self.type_variables()?, self.type_name()?);
        self.expect(TokenKind::Equals)?;
        let constructors = self.alternatives(Self::constructor_binding)?;
        Ok(DatatypeBinding { parameters, name, constructors })
    }

    pub(super) fn constructor_binding(&mut self) -> Parsed<ConstructorBinding> {
        let name = self.value_name("the name of a constructor")?;
        Ok(ConstructorBinding { name, argument: self.after(TokenKind::Of, Self::ty)? })
    }

    fn exception_binding(&mut self) -> Parsed<ExceptionBinding> {
        let binding = self.constructor_binding()?;
        if binding.argument.is_none() && self.eat(TokenKind::Equals) {
            let original = self.value_path("the name of an exception")?;
            return Ok(ExceptionBinding::Alias(binding.name, original));
        }
        Ok(ExceptionBinding::New(binding))
    }

    fn overload(&mut self) -> Parsed<Overload> {
        let keyword = self.advance();
        let has_priority = matches!(self.peek(), TokenKind::Literal(_));
        let priority = has_priority.then(|| self.precedence()).transpose()?;
        let name = self.value_name("the name of a value")?;
        self.expect(TokenKind::Colon)?;
        let ty = self.ty()?;
        self.close(TokenKind::As, keyword)?;
        let variants =
            self.separated(TokenKind::And, |parser| parser.value_path("the name of a value"))?;
        Ok(Overload { priority, name, ty, variants })
    }

    fn fixity_declaration(&mut self) -> Parsed<DeclarationKind> {
        let fixity = match self.advance().kind {
            TokenKind::Infix => Fixity::Left(self.precedence()?),
            TokenKind::Infixr => Fixity::Right(self.precedence()?),
            _ => Fixity::Nonfix,
        };
        let mut names = Vec::new();
        while let Some(name) = self.peek_value_name() {
            names.push(Identifier { name, span: self.advance().span });
        }
        if names.is_empty() {
            return Err(self.expected("an identifier"));
        }
        Ok(DeclarationKind::Fixity(fixity, names.into()))
    }

    fn precedence(&mut self) -> Parsed<u8> {
        match (self.peek(), self.text()) {
            (TokenKind::Literal(_), &[digit]) => {
                self.advance();
                Ok(digit - b'0')
            }
            (TokenKind::Literal(_), _) => {
                Err(Diagnostic::error(self.span(), "a precedence is one digit, from 0 to 9"))
            }
            _ => Ok(0),
        }
    }
}
