//! Builds the syntax tree of IR text by recursive descent.
//!
//! Line breaks matter in one way only: what follows a name or `return` belongs to it only if it
//! starts on the same line.

mod rules;

pub(super) use self::rules::parse_rules;
use super::lexer::{Identifier, Token, TokenKind};
use super::syntax::{
    Abbreviation, Abstraction, Arm, Binding, Body, Datatype, File, Function, Head, Mark, Pattern,
    Term, TermKind, Type, TypeKind,
};
use super::{NESTING_LIMIT, Reading, VERSION, fail};
use crate::{Constraint, Inlining, Kind, Literal, Name, Primitive, Span};

pub(super) fn parse(tokens: &[Token]) -> Reading<File> {
    Parser { tokens, position: 0, nesting: 0 }.file()
}

struct Parser<'a> {
    tokens: &'a [Token],
    position: usize,
    nesting: usize,
}

/// Declarations and bodies.
impl Parser<'_> {
    fn file(&mut self) -> Reading<File> {
        self.version()?;
        let (mut datatypes, mut abbreviations, mut bindings) = (Vec::new(), Vec::new(), Vec::new());
        loop {
            if !self.type_declaration(&mut datatypes, &mut abbreviations)? {
                let Some(binding) = self.binding()? else { break };
                bindings.push(binding);
            }
        }
        let tail = match self.peek(0).kind {
            TokenKind::End => self.finish(self.peek(0).span, TermKind::Return(Vec::new())),
            _ => self.term()?,
        };
        match self.peek(0).kind {
            TokenKind::End => Ok(File { datatypes, abbreviations, main: Body { bindings, tail } }),
            _ => self.expected("the end of the text after the program's tail"),
        }
    }

    fn version(&mut self) -> Reading<()> {
        if let TokenKind::Literal(version) = &self.peek(1).kind
            && self.is_word("flint")
        {
            if !matches!(**version, Literal::Int(_, version) if version == VERSION.into()) {
                let message = format!("this flintc reads version {VERSION} of the text form only");
                return fail(self.peek(1).span, message);
            }
            self.position += 2;
        }
        Ok(())
    }

    /// Reads a datatype or an abbreviation, if one comes next.
    fn type_declaration(
        &mut self,
        datatypes: &mut Vec<Datatype>,
        abbreviations: &mut Vec<Abbreviation>,
    ) -> Reading<bool> {
        if self.eat_declaration("data") {
            datatypes.push(self.datatype()?);
        } else if self.eat_declaration("type") {
            abbreviations.push(self.abbreviation()?);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// `data` and `type` are good names for variables, so they are keywords only before a name.
    fn eat_declaration(&mut self, word: &str) -> bool {
        matches!(self.peek(1).kind, TokenKind::Identifier(_)) && self.eat_word(word)
    }

    fn datatype(&mut self) -> Reading<Datatype> {
        let (name, parameters) = (self.identifier()?, self.declared_parameters()?);
        let mut constructors = Vec::new();
        if self.eat("=") {
            self.eat("|");
            constructors = self.separated("|", |parser| {
                let name = parser.identifier()?;
                Ok((name, parser.attached("(", ")", Self::ty)?.unwrap_or_default()))
            })?;
        }
        Ok(Datatype { name, parameters, constructors })
    }

    fn abbreviation(&mut self) -> Reading<Abbreviation> {
        let (name, parameters) = (self.identifier()?, self.declared_parameters()?);
        self.expect("=")?;
        Ok(Abbreviation { name, parameters, definition: self.ty()? })
    }

    /// The parameters of a datatype or an abbreviation: `a`, or `(m: mono -> mono)`.
    fn declared_parameters(&mut self) -> Reading<Vec<(Identifier, Constraint)>> {
        let mut parameters = Vec::new();
        while !self.peek(0).starts_line {
            if let TokenKind::Identifier(_) = self.peek(0).kind {
                parameters.push((self.identifier()?, Constraint::ANY));
            } else if matches!(self.peek(2).kind, TokenKind::Fixed(":")) && self.eat("(") {
                let (name, constraint) = self.type_parameter()?;
                if constraint.equality || constraint.kind.is_boxed() {
                    return fail(
                        name.span,
                        "a declaration's parameter cannot ask for `eq` or `box`",
                    );
                }
                parameters.push((name, constraint));
                self.expect(")")?;
            } else {
                break;
            }
        }
        Ok(parameters)
    }

    fn body(&mut self) -> Reading<Body> {
        self.nested(|parser| {
            let mut bindings = Vec::new();
            while let Some(binding) = parser.binding()? {
                bindings.push(binding);
            }
            Ok(Body { bindings, tail: parser.bare_term()? })
        })
    }

    fn binding(&mut self) -> Reading<Option<Binding>> {
        Ok(Some(if self.eat("let") {
            let variables = self.separated(",", |parser| {
                Ok((parser.identifier()?, parser.eat(":").then(|| parser.ty()).transpose()?))
            })?;
            self.expect("=")?;
            let start = self.peek(0).span;
            let mut terms = self.separated(",", Self::bare_term)?;
            let term = match terms.len() {
                1 => terms.remove(0),
                _ => self.finish(start, TermKind::Return(terms)),
            };
            Binding::Let(variables, term)
        } else if self.eat("do") {
            Binding::Let(Vec::new(), self.bare_term()?)
        } else if self.eat("tfn") {
            let (name, parameters) = (self.identifier()?, self.type_parameters()?);
            let results = self.stated_results()?;
            self.expect("=")?;
            let body = self.body()?;
            Binding::Abstraction(Box::new(Abstraction { name, parameters, results, body }))
        } else if self.starts_named_function() {
            let mark = self.mark();
            self.expect("fn")?;
            let mut group = vec![(self.identifier()?, self.function(mark, "=")?)];
            // Before a bracket, `and` is the primitive.
            while !matches!(self.peek(1).kind, TokenKind::Fixed("(" | "[")) && self.eat("and") {
                let mark = self.mark();
                group.push((self.identifier()?, self.function(mark, "=")?));
            }
            Binding::Functions(group)
        } else {
            return Ok(None);
        }))
    }

    fn starts_named_function(&self) -> bool {
        let at = usize::from(self.is_mark());
        matches!(self.peek(at).kind, TokenKind::Fixed("fn"))
            && !matches!(self.peek(at + 1).kind, TokenKind::Fixed("("))
    }

    /// `noalloc` is no keyword. It is a mark only before `fn` or a name on the same line.
    fn is_mark(&self) -> bool {
        let next = self.peek(1);
        let marks = matches!(next.kind, TokenKind::Fixed("fn") | TokenKind::Identifier(_));
        self.is("inline")
            || self.is("noinline")
            || (self.is_word("noalloc") && marks && !next.starts_line)
    }

    fn mark(&mut self) -> Mark {
        let forbids_allocation = self.is_mark() && self.eat_word("noalloc");
        let inlining = if forbids_allocation || self.eat("noinline") {
            Inlining::Never
        } else if self.eat("inline") {
            Inlining::Always
        } else {
            Inlining::Automatic
        };
        Mark { inlining, forbids_allocation }
    }

    fn function(&mut self, mark: Mark, before_body: &str) -> Reading<Function> {
        let parameters = self.list("(", ")", |parser| {
            let name = parser.identifier()?;
            parser.expect(":")?;
            Ok((name, parser.ty()?))
        })?;
        let results = self.stated_results()?;
        self.expect(before_body)?;
        Ok(Function { mark, parameters, results, body: self.body()? })
    }
}

/// Terms.
impl Parser<'_> {
    fn term(&mut self) -> Reading<Term> {
        self.nested(Self::bare_term)
    }

    /// A term that does not count as a level of nesting, because its body does.
    fn bare_term(&mut self) -> Reading<Term> {
        let start = self.peek(0).span;
        let kind = if self.eat("return") {
            let is_empty = self.peek(0).starts_line || !self.starts_operand();
            TermKind::Return(if is_empty { Vec::new() } else { self.separated(",", Self::term)? })
        } else if self.eat("raise") {
            TermKind::Raise(self.term()?)
        } else if self.eat("unreachable") {
            TermKind::Unreachable
        } else if self.eat("if") {
            let test = self.term()?;
            self.expect("then")?;
            let then = self.body()?;
            self.expect("else")?;
            TermKind::If(test, then, self.body()?)
        } else if self.eat("switch") {
            TermKind::Switch(self.term()?, self.arms()?)
        } else if self.eat("try") {
            let body = self.body()?;
            self.expect("handle")?;
            let exception = self.identifier()?;
            self.expect("=>")?;
            TermKind::Try(body, exception, self.body()?)
        } else if self.is("fn") || self.is_mark() {
            let mark = self.mark();
            self.expect("fn")?;
            TermKind::Lambda(self.function(mark, "=>")?)
        } else if self.starts_unpack() {
            self.unpack()?
        } else {
            return self.selections();
        };
        Ok(self.finish(start, kind))
    }

    /// `unpack` is a good name for a variable, so it is a keyword only before `NAME ... as` on one line.
    fn starts_unpack(&self) -> bool {
        let mut line = self.tokens[self.position..]
            .iter()
            .skip(1)
            .take_while(|token| !token.starts_line && !token.is_word("unpack"));
        self.is_word("unpack")
            && line.next().is_some_and(|token| matches!(token.kind, TokenKind::Identifier(_)))
            && line.any(|token| token.is_word("as"))
    }

    fn unpack(&mut self) -> Reading<TermKind> {
        self.position += 1;
        let package = self.term()?;
        if !self.eat_word("as") {
            return self.expected("`as`");
        }
        let (hidden, contents) = (self.type_names()?, self.identifier()?);
        self.expect("=>")?;
        Ok(TermKind::Unpack { package, hidden, contents, body: self.body()? })
    }

    /// The rest of `pack[witnesses](contents) as type`, from `as` on.
    fn pack(&mut self, witnesses: Vec<Type>, operands: Vec<Term>) -> Reading<TermKind> {
        let Ok([contents]) = <[Term; 1]>::try_from(operands) else {
            return fail(self.peek(0).span, "a package holds one value: put several in a record");
        };
        self.position += 1;
        Ok(TermKind::Pack { witnesses, contents, ty: self.ty()? })
    }

    fn starts_operand(&self) -> bool {
        match self.peek(0).kind {
            TokenKind::Identifier(_) | TokenKind::Literal(_) => true,
            TokenKind::Fixed("(" | "{" | "foreign") => true,
            TokenKind::Fixed("and" | "fn") => {
                matches!(self.peek(1).kind, TokenKind::Fixed("(" | "["))
            }
            _ => false,
        }
    }

    fn arms(&mut self) -> Reading<Vec<Arm>> {
        self.expect("{")?;
        self.eat("|");
        if self.eat("}") {
            return Ok(Vec::new());
        }
        let arms = self.separated("|", |parser| {
            let span = parser.peek(0).span;
            let pattern = if let Some(literal) = parser.eat_literal() {
                Pattern::Literal(literal)
            } else {
                match (parser.identifier()?, parser.attached("(", ")", Self::identifier)?) {
                    (name, None) if name.spelling.as_str() == "_" => Pattern::Default,
                    (name, fields) => Pattern::Named(name, fields),
                }
            };
            parser.expect("=>")?;
            Ok(Arm { pattern, span, body: parser.body()? })
        })?;
        self.expect("}")?;
        Ok(arms)
    }

    fn selections(&mut self) -> Reading<Term> {
        let (start, outer_nesting) = (self.peek(0).span, self.nesting);
        let kind = self.simple_term()?;
        let mut term = self.finish(start, kind);
        loop {
            let kind = match self.peek(0).kind {
                TokenKind::Field(field) => {
                    self.position += 1;
                    TermKind::Select(term, field)
                }
                TokenKind::Fixed("(") if self.peek(0).span.start == term.span.end => {
                    TermKind::Call(term, self.list("(", ")", Self::term)?)
                }
                _ => break,
            };
            self.deepen()?;
            term = self.finish(start, kind);
        }
        self.nesting = outer_nesting;
        Ok(term)
    }

    fn simple_term(&mut self) -> Reading<TermKind> {
        let may_pack = self.is_word("pack");
        let head = if let Some(literal) = self.eat_literal() {
            return Ok(TermKind::Literal(literal));
        } else if self.eat("(") {
            self.expect(")")?;
            return Ok(TermKind::Literal(Literal::Unit));
        } else if self.is("{") {
            return Ok(TermKind::Record(self.list("{", "}", Self::term)?));
        } else if self.eat("and") {
            Head::Primitive(Primitive::And)
        } else if self.eat("foreign") {
            let (pure, span) = (self.eat_word("pure"), self.peek(0).span);
            let Some(Literal::String(symbol)) = self.eat_literal() else {
                return fail(span, "expected the name of a C function, in quotes");
            };
            let symbol = Name::new(&String::from_utf8_lossy(&symbol));
            Head::Primitive(Primitive::Foreign { symbol, pure })
        } else if let TokenKind::Identifier(name) = self.peek(0).kind {
            self.position += 1;
            Head::Identifier(name)
        } else {
            return self.expected("a term");
        };
        let types = self.attached("[", "]", Self::ty)?;
        match (types, self.attached("(", ")", Self::term)?) {
            (Some(witnesses), Some(operands))
                if may_pack && self.is_word("as") && !self.peek(0).starts_line =>
            {
                self.pack(witnesses, operands)
            }
            (types, operands) => Ok(TermKind::Use { head, types, operands }),
        }
    }

    fn finish(&self, start: Span, kind: TermKind) -> Term {
        Term { kind: Box::new(kind), span: self.span_from(start) }
    }

    fn span_from(&self, start: Span) -> Span {
        let last = self.tokens[self.position.saturating_sub(1)].span;
        Span::new(start.start, last.end.max(start.end))
    }
}

/// Types.
impl Parser<'_> {
    fn ty(&mut self) -> Reading<Type> {
        let start = self.peek(0).span;
        let kind = self.nested(Self::type_kind)?;
        Ok(Type { kind, span: self.span_from(start) })
    }

    fn type_kind(&mut self) -> Reading<TypeKind> {
        let binds = matches!(self.peek(1).kind, TokenKind::Fixed("["));
        if binds && self.eat("fn") {
            let parameters = self.type_names()?;
            self.expect("=>")?;
            return Ok(TypeKind::Lambda(parameters, self.ty()?.into()));
        }
        if binds && self.eat_word("exists") {
            return Ok(TypeKind::Exists(self.type_parameters()?, self.ty()?.into()));
        }
        if self.eat("fn") {
            let parameters = self.list("(", ")", Self::ty)?;
            self.expect("->")?;
            return Ok(TypeKind::Function(parameters, self.results()?));
        }
        if self.eat("forall") {
            return Ok(TypeKind::Forall(self.type_parameters()?, self.results()?));
        }
        let mut kind = self.atomic_type()?.kind;
        if let TypeKind::Named(_, arguments) = &mut kind {
            while let Token {
                kind: TokenKind::Identifier(_) | TokenKind::Fixed("(" | "{"),
                starts_line: false,
                ..
            } = self.peek(0)
                && !self.ends_package()
            {
                arguments.push(self.atomic_type()?);
            }
        }
        Ok(kind)
    }

    /// Whether `as [` follows, which ends the operand of an `unpack`.
    fn ends_package(&self) -> bool {
        self.is_word("as") && matches!(self.peek(1).kind, TokenKind::Fixed("["))
    }

    fn atomic_type(&mut self) -> Reading<Type> {
        let start = self.peek(0).span;
        let kind = if self.eat("{") {
            let is_empty = self.is("}") || self.is("|");
            let fields = if is_empty { Vec::new() } else { self.separated(",", Self::ty)? };
            let kind = match self.eat("|") {
                true => TypeKind::Object(fields, self.separated(",", Self::ty)?),
                false => TypeKind::Record(fields),
            };
            self.expect("}")?;
            kind
        } else if self.eat("(") {
            let ty = self.ty()?;
            self.expect(")")?;
            return Ok(ty);
        } else if let TokenKind::Identifier(name) = self.peek(0).kind {
            self.position += 1;
            TypeKind::Named(name, Vec::new())
        } else {
            return self.expected("a type");
        };
        Ok(Type { kind, span: self.span_from(start) })
    }

    fn stated_results(&mut self) -> Reading<Option<Vec<Type>>> {
        self.eat("->").then(|| self.results()).transpose()
    }

    fn results(&mut self) -> Reading<Vec<Type>> {
        if self.is("(") { self.list("(", ")", Self::ty) } else { Ok(vec![self.ty()?]) }
    }

    fn type_parameters(&mut self) -> Reading<Vec<(Identifier, Constraint)>> {
        self.binder(Self::type_parameter)
    }

    fn type_names(&mut self) -> Reading<Vec<Identifier>> {
        self.binder(Self::identifier)
    }

    fn binder<T>(&mut self, item: impl FnMut(&mut Self) -> Reading<T>) -> Reading<Vec<T>> {
        self.expect("[")?;
        let parameters = self.separated(",", item)?;
        self.expect("]")?;
        Ok(parameters)
    }

    fn type_parameter(&mut self) -> Reading<(Identifier, Constraint)> {
        let name = self.identifier()?;
        if !self.eat(":") {
            return Ok((name, Constraint::ANY));
        }
        let (equality, mut arity) = (self.eat_word("eq"), 0);
        while matches!(self.peek(1).kind, TokenKind::Fixed("->")) {
            if !self.eat_word("mono") {
                return self.expected("`mono`, the kind of every argument of a constructor");
            }
            self.position += 1;
            arity += 1;
        }
        let is_boxed = self.eat_word("box");
        if !is_boxed && !self.eat_word("mono") && (!equality || arity > 0) {
            return self.expected(if arity > 0 {
                "`box` or `mono`"
            } else {
                "`eq`, `box` or `mono`"
            });
        }
        Ok((name, Constraint { kind: Kind::new(arity, is_boxed), equality }))
    }
}

/// Tokens and lists.
impl<'a> Parser<'a> {
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Reading<T>) -> Reading<T> {
        self.deepen()?;
        let result = parse(self);
        self.nesting -= 1;
        result
    }

    fn deepen(&mut self) -> Reading<()> {
        self.nesting += 1;
        if self.nesting > NESTING_LIMIT {
            return fail(self.peek(0).span, format!("this is nested over {NESTING_LIMIT} deep"));
        }
        Ok(())
    }

    /// One item or more.
    fn separated<T>(
        &mut self,
        separator: &str,
        mut item: impl FnMut(&mut Self) -> Reading<T>,
    ) -> Reading<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        item: impl FnMut(&mut Self) -> Reading<T>,
    ) -> Reading<Vec<T>> {
        self.expect(open)?;
        let items = if self.is(close) { Vec::new() } else { self.separated(",", item)? };
        self.expect(close)?;
        Ok(items)
    }

    /// A list, if one opens on this line.
    fn attached<T>(
        &mut self,
        open: &str,
        close: &str,
        item: impl FnMut(&mut Self) -> Reading<T>,
    ) -> Reading<Option<Vec<T>>> {
        let is_attached = self.is(open) && !self.peek(0).starts_line;
        is_attached.then(|| self.list(open, close, item)).transpose()
    }

    fn identifier(&mut self) -> Reading<Identifier> {
        let TokenKind::Identifier(identifier) = self.peek(0).kind else {
            return self.expected("a name");
        };
        self.position += 1;
        Ok(identifier)
    }

    fn eat_literal(&mut self) -> Option<Literal> {
        let TokenKind::Literal(literal) = &self.peek(0).kind else { return None };
        self.position += 1;
        Some(Literal::clone(literal))
    }

    fn peek(&self, offset: usize) -> &'a Token {
        &self.tokens[(self.position + offset).min(self.tokens.len() - 1)]
    }

    fn is(&self, fixed: &str) -> bool {
        matches!(self.peek(0).kind, TokenKind::Fixed(found) if found == fixed)
    }

    fn is_word(&self, word: &str) -> bool {
        self.peek(0).is_word(word)
    }

    fn eat(&mut self, fixed: &str) -> bool {
        let is_next = self.is(fixed);
        self.position += usize::from(is_next);
        is_next
    }

    fn eat_word(&mut self, word: &str) -> bool {
        let is_next = self.is_word(word);
        self.position += usize::from(is_next);
        is_next
    }

    fn expect(&mut self, fixed: &str) -> Reading<()> {
        if self.eat(fixed) { Ok(()) } else { self.expected(&format!("`{fixed}`")) }
    }

    fn expected<T>(&self, wanted: &str) -> Reading<T> {
        let found = match &self.peek(0).kind {
            TokenKind::Fixed(fixed) => format!("`{fixed}`"),
            TokenKind::Identifier(identifier) => format!("`{}`", identifier.spelling),
            TokenKind::Literal(_) => "a constant".into(),
            TokenKind::Field(field) => format!("`.{field}`"),
            TokenKind::End => "the end of the text".into(),
        };
        fail(self.peek(0).span, format!("expected {wanted}, but found {found}"))
    }
}
