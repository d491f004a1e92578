//! Programs, structures, signatures and functors.

use std::sync::Arc;

use flint_ir::{Diagnostic, Span};

use super::{Parser, higher_order};
use crate::syntax::ast::{
    Constraint, Declaration, DeclarationKind, FunctorBinding, Identifier, ModuleDeclaration,
    ModuleDeclarationKind, Opacity, Program, Signature, SignatureBinding, SignatureKind,
    Specification, SpecificationKind, Structure, StructureBinding, StructureKind, TypeBinding,
    TypeDescription, WhereType,
};
use crate::syntax::token::TokenKind;
use crate::syntax::{Extensions, Parsed};

impl Parser<'_> {
    pub(super) fn program(&mut self) -> Program {
        let mut groups = Vec::new();
        while self.peek() != TokenKind::EndOfFile {
            if !self.eat(TokenKind::Semicolon) {
                groups.push(self.group());
            }
        }
        let name_of_use = TokenKind::Name("use".into());
        Program {
            groups: groups.into(),
            errors: std::mem::take(&mut self.errors).into(),
            span: self.file.span(0..self.file.text().len()),
            size: self.size_from(0),
            mentions_use: self.tokens.iter().any(|token| token.kind == name_of_use),
            stray_attributes: std::mem::take(&mut self.attributes).into_values().collect(),
        }
    }

    /// Parses up to a top-level semicolon.
    fn group(&mut self) -> Box<[ModuleDeclaration]> {
        let start = self.position;
        let is_over =
            |parser: &Self| matches!(parser.peek(), TokenKind::Semicolon | TokenKind::EndOfFile);
        let mut phrase = |parser: &mut Self| match parser.top_declaration()? {
            None if parser.position == start => {
                let expression = parser.expression()?;
                if !is_over(parser) && !parser.is_guessing {
                    return Err(parser.expected("`;` after a top-level expression"));
                }
                let span = expression.span;
                Ok(Some(ModuleDeclaration {
                    kind: ModuleDeclarationKind::Expression(expression),
                    span,
                }))
            }
            None if !is_over(parser) => Err(parser.expected("a declaration")),
            declaration => Ok(declaration),
        };
        let group = self.repeated(|parser| parser.recovering(TokenKind::EndOfFile, &mut phrase));
        group.expect("the top level recovers from every error").into()
    }

    fn top_declaration(&mut self) -> Parsed<Option<ModuleDeclaration>> {
        let start = self.span();
        let kind = match self.peek() {
            TokenKind::Signature => {
                ModuleDeclarationKind::Signature(self.bindings(Self::signature_binding)?)
            }
            TokenKind::Functor => {
                ModuleDeclarationKind::Functor(self.bindings(Self::functor_binding)?)
            }
            TokenKind::Local if self.extensions.contains(Extensions::TOP_LEVEL_LOCAL) => {
                let part = |parser: &mut Self, closer| {
                    parser.sequence(closer, |it| it.nested(Self::top_declaration))
                };
                let (hidden, visible) = self.scoped(part, part)?;
                local(hidden, visible, self.span_from(start))
            }
            _ => return self.nested(Self::module_declaration),
        };
        Ok(Some(ModuleDeclaration { kind, span: self.span_from(start) }))
    }

    fn module_declarations(&mut self, closer: TokenKind) -> Parsed<Box<[ModuleDeclaration]>> {
        let declarations =
            self.sequence(closer, |parser| parser.nested(Self::module_declaration))?;
        match self.peek() {
            TokenKind::Signature => Err(Diagnostic::error(
                self.span(),
                "a `signature` declaration can stand only at top level",
            )),
            TokenKind::Functor => Err(higher_order(
                self.span(),
                "a `functor` declaration can stand only at top level",
            )),
            _ => Ok(declarations),
        }
    }

    fn module_declaration(&mut self) -> Parsed<Option<ModuleDeclaration>> {
        let start = self.span();
        let kind = match self.peek() {
            TokenKind::Structure => {
                ModuleDeclarationKind::Structure(self.bindings(Self::structure_binding)?)
            }
            TokenKind::Local => {
                let (hidden, visible) =
                    self.scoped(Self::module_declarations, Self::module_declarations)?;
                local(hidden, visible, self.span_from(start))
            }
            _ => match self.declaration()? {
                Some(declaration) => ModuleDeclarationKind::Core(declaration),
                None => return Ok(None),
            },
        };
        Ok(Some(ModuleDeclaration { kind, span: self.span_from(start) }))
    }

    fn structure_binding(&mut self) -> Parsed<StructureBinding> {
        let name = self.module_name("the name of a structure")?;
        Ok(StructureBinding { name, body: self.ascribed_body()? })
    }

    fn signature_binding(&mut self) -> Parsed<SignatureBinding> {
        let name = self.module_name("the name of a signature")?;
        self.expect(TokenKind::Equals)?;
        Ok(SignatureBinding { name, body: self.signature()? })
    }

    fn functor_binding(&mut self) -> Parsed<Arc<FunctorBinding>> {
        let name = self.module_name("the name of a functor")?;
        if matches!(self.peek(), TokenKind::Equals | TokenKind::Colon | TokenKind::Seal) {
            return Err(higher_order(self.span(), "a functor needs a parameter in parentheses"));
        }
        let opener = self.expect(TokenKind::LeftParenthesis)?;
        let (parameter, signature) = if self.at_path() {
            let parameter = self.module_name("the name of a structure")?;
            self.expect(TokenKind::Colon)?;
            (Some(parameter), self.signature()?)
        } else {
            let kind = SignatureKind::Sig(
                self.sequence(TokenKind::RightParenthesis, Self::specification)?,
            );
            (None, Signature { kind, span: opener.span.to(self.span()) })
        };
        self.close(TokenKind::RightParenthesis, opener)?;
        self.refuse_currying()?;
        let start = self.position;
        let body = self.ascribed_body()?;
        Ok(Arc::new(FunctorBinding {
            name,
            parameter,
            signature,
            body,
            size: self.size_from(start),
        }))
    }

    fn refuse_currying(&self) -> Parsed<()> {
        match self.peek() {
            TokenKind::LeftParenthesis => {
                Err(higher_order(self.span(), "a functor takes only one argument"))
            }
            _ => Ok(()),
        }
    }

    /// Parses `: signature = structure`, where the signature is optional.
    fn ascribed_body(&mut self) -> Parsed<Structure> {
        let ascription = self.ascription()?;
        self.expect(TokenKind::Equals)?;
        let body = self.structure()?;
        Ok(match ascription {
            Some(ascription) => ascribe(body, ascription),
            None => body,
        })
    }

    fn ascription(&mut self) -> Parsed<Option<(Opacity, Signature)>> {
        let opacity = match self.peek() {
            TokenKind::Colon => Opacity::Transparent,
            TokenKind::Seal => Opacity::Opaque,
            _ => return Ok(None),
        };
        self.advance();
        Ok(Some((opacity, self.signature()?)))
    }

    fn structure(&mut self) -> Parsed<Structure> {
        self.nested(|parser| {
            let start = parser.span();
            let kind = parser.atomic_structure()?;
            let mut structure = Structure { kind, span: parser.span_from(start) };
            while let Some(ascription) = parser.ascription()? {
                parser.link()?;
                structure = ascribe(structure, ascription);
            }
            Ok(structure)
        })
    }

    fn atomic_structure(&mut self) -> Parsed<StructureKind> {
        Ok(match (self.peek(), self.peek_second()) {
            (TokenKind::Struct, _) => {
                let keyword = self.advance();
                let declarations = self.module_declarations(TokenKind::End)?;
                self.close(TokenKind::End, keyword)?;
                StructureKind::Struct(declarations)
            }
            (TokenKind::Let, _) => {
                let (declarations, body) =
                    self.scoped(Self::module_declarations, |parser, _| parser.structure())?;
                StructureKind::Let(declarations, Box::new(body))
            }
            (TokenKind::Name(_), TokenKind::LeftParenthesis) => {
                let functor = self.module_name("the name of a functor")?;
                let opener = self.advance();
                let argument = if self.at_path()
                    || matches!(self.peek(), TokenKind::Struct | TokenKind::Let)
                {
                    self.structure()?
                } else {
                    let kind = StructureKind::Struct(
                        self.module_declarations(TokenKind::RightParenthesis)?,
                    );
                    Structure { kind, span: opener.span.to(self.span()) }
                };
                self.close(TokenKind::RightParenthesis, opener)?;
                self.refuse_currying()?;
                StructureKind::Apply(functor, Box::new(argument))
            }
            (TokenKind::LongName, TokenKind::LeftParenthesis) => {
                return Err(higher_order(self.span(), "a functor cannot be part of a structure"));
            }
            _ => StructureKind::Path(self.path("a structure")?),
        })
    }

    fn signature(&mut self) -> Parsed<Signature> {
        let start = self.span();
        let kind = if self.peek() == TokenKind::Sig {
            let keyword = self.advance();
            let specifications =
                self.nested(|parser| parser.sequence(TokenKind::End, Self::specification))?;
            self.close(TokenKind::End, keyword)?;
            SignatureKind::Sig(specifications)
        } else {
            SignatureKind::Name(self.module_name("a signature")?)
        };
        let signature = Signature { kind, span: self.span_from(start) };
        if self.peek() != TokenKind::Where {
            return Ok(signature);
        }

        let mut constraints = Vec::new();
        while self.peek() == TokenKind::Where || self.at_further_constraint() {
            self.advance();
            constraints.push(self.constraint()?);
        }
        let kind = SignatureKind::Where(Box::new(signature), constraints.into());
        Ok(Signature { kind, span: self.span_from(start) })
    }

    /// Whether an `and` here continues a `where`. As in SML/NJ, `and S = T` does if it may.
    fn at_further_constraint(&self) -> bool {
        use TokenKind::{And, Equals, LongName, Name, Type};
        match [0, 1, 2, 3].map(|ahead| self.peek_at(ahead)) {
            [And, Type, ..] => true,
            [And, Name(_) | LongName, Equals, Name(_) | LongName] => {
                self.extensions.contains(Extensions::WHERE_STRUCTURE)
            }
            _ => false,
        }
    }

    fn constraint(&mut self) -> Parsed<Constraint> {
        if self.at_path() && self.text()[0].is_ascii_uppercase() {
            self.require(Extensions::WHERE_STRUCTURE, "`where` for structures")?;
        }
        if self.at_path() && self.extensions.contains(Extensions::WHERE_STRUCTURE) {
            let path = Some(self.path("the name of a structure")?);
            self.expect(TokenKind::Equals)?;
            return Ok(Constraint::Structure { path, definition: self.path("a structure")? });
        }
        self.expect(TokenKind::Type)?;
        let (parameters, path) = (self.type_variables()?, self.path("the name of a type")?);
        self.expect(TokenKind::Equals)?;
        Ok(Constraint::Type(WhereType { parameters, path, ty: self.ty()? }))
    }

    fn structure_description(&mut self) -> Parsed<(Identifier, Signature)> {
        let name = self.module_name("the name of a structure")?;
        self.expect(TokenKind::Colon)?;
        let signature = self.signature()?;
        if self.peek() != TokenKind::Equals {
            return Ok((name, signature));
        }
        self.require(Extensions::STRUCTURE_DEFINITIONS, "definitions of structures in signatures")?;
        self.advance();
        let definition =
            Constraint::Structure { path: None, definition: self.path("a structure")? };
        let span = self.span_from(signature.span);
        let kind = SignatureKind::Where(Box::new(signature), Box::new([definition]));
        Ok((name, Signature { kind, span }))
    }

    fn specification(&mut self) -> Parsed<Option<Specification>> {
        let start = self.span();
        let kind = match self.peek() {
            TokenKind::Val => SpecificationKind::Val(self.bindings(|parser| {
                let name = parser.value_name("the name of a value")?;
                parser.expect(TokenKind::Colon)?;
                Ok((name, parser.ty()?))
            })?),
            TokenKind::Type => self.type_specification()?,
            TokenKind::Eqtype => SpecificationKind::Eqtype(self.bindings(Self::type_description)?),
            TokenKind::Datatype => self.datatype_specification()?,
            TokenKind::Exception => {
                SpecificationKind::Exception(self.bindings(Self::constructor_binding)?)
            }
            TokenKind::Structure => {
                SpecificationKind::Structure(self.bindings(Self::structure_description)?)
            }
            TokenKind::Functor => {
                return Err(higher_order(start, "a functor cannot be specified in a signature"));
            }
            TokenKind::Include => self.include_specification()?,
            TokenKind::Sharing => self.sharing_specification()?,
            _ => return Ok(None),
        };
        Ok(Some(Specification { kind, span: self.span_from(start) }))
    }

    fn type_description(&mut self) -> Parsed<TypeDescription> {
        Ok(TypeDescription { parameters: self.type_variables()?, name: self.type_name()? })
    }

    /// The first description decides whether all are abbreviations or none is.
    fn type_specification(&mut self) -> Parsed<SpecificationKind> {
        self.advance();
        let first = self.type_description()?;
        let Some(ty) = self.after(TokenKind::Equals, Self::ty)? else {
            let rest =
                self.repeated(|parser| parser.after(TokenKind::And, Self::type_description))?;
            return Ok(SpecificationKind::Type([first].into_iter().chain(rest).collect()));
        };
        let first = TypeBinding { parameters: first.parameters, name: first.name, ty };
        let rest = self.repeated(|parser| parser.after(TokenKind::And, Self::type_binding))?;
        Ok(SpecificationKind::Abbreviation([first].into_iter().chain(rest).collect()))
    }

    fn datatype_specification(&mut self) -> Parsed<SpecificationKind> {
        if let Some((name, original)) = self.replication()? {
            return Ok(SpecificationKind::Replication(name, original));
        }
        let bindings = self.bindings(Self::datatype_binding)?;
        if self.peek() == TokenKind::Withtype {
            self.require(Extensions::SIGNATURE_WITHTYPE, "`withtype` in signatures")?;
        }
        Ok(SpecificationKind::Datatype(self.withtype(bindings)?))
    }

    fn include_specification(&mut self) -> Parsed<SpecificationKind> {
        self.advance();
        let mut signatures = vec![self.signature()?];
        while matches!(signatures[0].kind, SignatureKind::Name(_)) && self.at_path() {
            let name = self.module_name("the name of a signature")?;
            signatures.push(Signature { kind: SignatureKind::Name(name), span: name.span });
        }
        Ok(SpecificationKind::Include(signatures.into()))
    }

    fn sharing_specification(&mut self) -> Parsed<SpecificationKind> {
        self.advance();
        let of_types = self.eat(TokenKind::Type);
        let what = if of_types { "the name of a type" } else { "the name of a structure" };
        let paths = self.separated(TokenKind::Equals, |parser| parser.path(what))?;
        match (paths.len(), of_types) {
            (1, _) => Err(self.expected("`=`")),
            (_, true) => Ok(SpecificationKind::SharingTypes(paths)),
            (_, false) => Ok(SpecificationKind::SharingStructures(paths)),
        }
    }
}

fn ascribe(structure: Structure, (opacity, signature): (Opacity, Signature)) -> Structure {
    let span = structure.span.to(signature.span);
    let kind = StructureKind::Ascription(Box::new(structure), opacity, Box::new(signature));
    Structure { kind, span }
}

/// A `local` that could be either a core or a module declaration is a core one (Definition,
/// section 3.4).
fn local(
    hidden: Box<[ModuleDeclaration]>,
    visible: Box<[ModuleDeclaration]>,
    span: Span,
) -> ModuleDeclarationKind {
    let is_core = |part: &ModuleDeclaration| matches!(part.kind, ModuleDeclarationKind::Core(_));
    if !hidden.iter().chain(&visible).all(is_core) {
        return ModuleDeclarationKind::Local(hidden, visible);
    }
    let core = |part: ModuleDeclaration| match part.kind {
        ModuleDeclarationKind::Core(declaration) => Some(declaration),
        _ => None,
    };
    let [hidden, visible] =
        [hidden, visible].map(|part| part.into_iter().filter_map(core).collect());
    ModuleDeclarationKind::Core(Declaration { kind: DeclarationKind::Local(hidden, visible), span })
}
