//! The syntax tree in one uniform form, for tools. The kinds' names are listed in
//! `docs/toolkit.md`, and are a promise that the typed tree in `ast` does not have to keep.

use std::fmt;
use std::sync::Arc;

use flint_ir::{Sources, Span};

use super::ast::*;

/// A phrase of a source file, as it is written: derived forms are not expanded, and a run of
/// applications and infix operators is one flat node, since fixity is resolved later.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SyntaxNode {
    /// What sort of phrase it is, such as `fun` or `tuple`.
    pub kind: &'static str,
    /// The name that it declares or mentions, or the text of a constant.
    pub text: Option<String>,
    /// Where it is.
    pub span: Span,
    /// Its parts, in the order of the source.
    pub children: Vec<SyntaxNode>,
}

/// A node of kind `file` for each source file that holds a declaration.
pub(crate) fn outline(project: &Project, sources: &Sources) -> Vec<SyntaxNode> {
    let file = |program: &Arc<Program>| {
        let file = joined("file", program.groups.iter().flat_map(|group| all(group)).collect());
        let source = sources.file(file.span)?;
        let mut file = file.named(source.path());
        file.quote_constants(&|span| {
            String::from_utf8_lossy(&source.text()[source.range(span)]).into()
        });
        Some(file)
    };
    project.programs.values().filter_map(file).collect()
}

impl SyntaxNode {
    fn named(self, text: impl fmt::Display) -> Self {
        Self { text: Some(text.to_string()), ..self }
    }

    fn quote_constants(&mut self, text: &impl Fn(Span) -> String) {
        if self.kind == "constant" {
            self.text = Some(text(self.span));
        }
        self.children.iter_mut().for_each(|child| child.quote_constants(text));
    }
}

fn node(kind: &'static str, span: Span, children: Vec<SyntaxNode>) -> SyntaxNode {
    SyntaxNode { kind, text: None, span, children }
}

/// A phrase that has no span of its own covers its parts.
fn joined(kind: &'static str, children: Vec<SyntaxNode>) -> SyntaxNode {
    let span = children.iter().map(|child| child.span).reduce(Span::to);
    node(kind, span.unwrap_or(Span::NONE), children)
}

fn binding(kind: &'static str, name: Identifier, children: Vec<SyntaxNode>) -> SyntaxNode {
    let span = children.iter().map(|child| child.span).fold(name.span, Span::to);
    node(kind, span, children).named(name.name)
}

trait Phrase {
    fn node(&self) -> SyntaxNode;
}

fn all<'a, T: Phrase + 'a>(phrases: &'a [T]) -> Vec<SyntaxNode> {
    phrases.iter().map(Phrase::node).collect()
}

fn chain<const N: usize>(parts: [Vec<SyntaxNode>; N]) -> Vec<SyntaxNode> {
    parts.into_iter().flatten().collect()
}

fn local<T: Phrase>(hidden: &[T], shown: &[T]) -> (&'static str, Vec<SyntaxNode>) {
    ("local", vec![joined("hidden", all(hidden)), joined("shown", all(shown))])
}

impl Phrase for Identifier {
    fn node(&self) -> SyntaxNode {
        node("name", self.span, Vec::new()).named(self.name)
    }
}

impl Phrase for Path {
    fn node(&self) -> SyntaxNode {
        node("name", self.span, Vec::new()).named(self)
    }
}

impl<T: Phrase> Phrase for Field<T> {
    fn node(&self) -> SyntaxNode {
        let value = self.value.node();
        node("field", self.label_span.to(value.span), vec![value]).named(self.label)
    }
}

impl Phrase for Expression {
    fn node(&self) -> SyntaxNode {
        use ExpressionKind::*;
        let leaf = |kind| node(kind, self.span, Vec::new());
        let (kind, children) = match &self.kind {
            Literal(_) => return leaf("constant"),
            Path(path) => return path.node(),
            Bare(name) => return leaf("name").named(name),
            Missing => return leaf("error"),
            Selector(label) => return leaf("selector").named(label),
            Flat(items) if items.len() == 1 => return items[0].node(),
            Flat(items) => ("run", all(items)),
            Record(fields) => ("record", all(fields)),
            Tuple(items) => ("tuple", all(items)),
            List(items) => ("list", all(items)),
            Vector(items) => ("vector", all(items)),
            Sequence(items) => ("sequence", all(items)),
            Let(declarations, body) => ("let", chain([all(declarations), vec![body.node()]])),
            Typed(value, ty) => ("typed", vec![value.node(), ty.node()]),
            AndAlso(left, right) => ("andalso", vec![left.node(), right.node()]),
            OrElse(left, right) => ("orelse", vec![left.node(), right.node()]),
            Handle(body, rules) => ("handle", chain([vec![body.node()], all(rules)])),
            Raise(exception) => ("raise", vec![exception.node()]),
            If(test, then, otherwise) => ("if", vec![test.node(), then.node(), otherwise.node()]),
            While(test, body) => ("while", vec![test.node(), body.node()]),
            Case(value, rules) => ("case", chain([vec![value.node()], all(rules)])),
            Fn(rules) => ("fn", all(rules)),
            Extension(extension) => {
                let kind = match extension.kind {
                    ExtensionKind::Primitive => "_prim",
                    ExtensionKind::Import => "_import",
                    ExtensionKind::Export => "_export",
                    ExtensionKind::Symbol => "_symbol",
                    ExtensionKind::Address => "_address",
                };
                let parts = chain([all(&extension.attributes), vec![extension.ty.node()]]);
                return node(kind, self.span, parts)
                    .named(extension.name.map_or("*", |name| name.as_str()));
            }
        };
        node(kind, self.span, children)
    }
}

impl Phrase for Rule {
    fn node(&self) -> SyntaxNode {
        joined("rule", vec![self.pattern.node(), self.body.node()])
    }
}

impl Phrase for Pattern {
    fn node(&self) -> SyntaxNode {
        use PatternKind::*;
        let (kind, children) = match &self.kind {
            Path(path) => return path.node(),
            Bare(name) => return node("name", self.span, Vec::new()).named(name),
            Flat(items) if items.len() == 1 => return items[0].node(),
            Wildcard => ("wildcard", Vec::new()),
            Literal(_) => ("constant", Vec::new()),
            Flat(items) => ("run", all(items)),
            Record { fields, flexible: false } => ("record", all(fields)),
            Record { fields, flexible: true } => ("flexible-record", all(fields)),
            Tuple(items) => ("tuple", all(items)),
            List(items) => ("list", all(items)),
            Vector(items) => ("vector", all(items)),
            Or(items) => ("or", all(items)),
            Typed(pattern, ty) => ("typed", vec![pattern.node(), ty.node()]),
            Layered { variable, ty, pattern } => {
                let ty = ty.iter().map(|ty| ty.node()).collect();
                ("as", chain([vec![variable.node()], ty, vec![pattern.node()]]))
            }
        };
        node(kind, self.span, children)
    }
}

impl Phrase for Type {
    fn node(&self) -> SyntaxNode {
        let here = |kind, children| node(kind, self.span, children);
        match &self.kind {
            TypeKind::Variable(name) => here("type-variable", Vec::new()).named(name),
            TypeKind::Record(fields) => here("record-type", all(fields)),
            TypeKind::Tuple(items) => here("tuple-type", all(items)),
            TypeKind::Constructor(arguments, path) => {
                here("named-type", all(arguments)).named(path)
            }
            TypeKind::Function(from, to) => here("function-type", vec![from.node(), to.node()]),
        }
    }
}

impl Phrase for Declaration {
    fn node(&self) -> SyntaxNode {
        use DeclarationKind::*;
        let (kind, children) = match &self.kind {
            Val { type_variables, plain, recursive } => {
                let recursive = all(recursive)
                    .into_iter()
                    .map(|each| SyntaxNode { kind: "rec-binding", ..each });
                ("val", chain([all(type_variables), all(plain), recursive.collect()]))
            }
            Fun { type_variables, functions } => {
                ("fun", chain([all(type_variables), all(functions)]))
            }
            Type(bindings) => ("type", all(bindings)),
            Datatype(datatypes) => ("datatype", datatypes.nodes()),
            Replication(name, original) => ("replication", vec![name.node(), original.node()]),
            Abstype(datatypes, body) => ("abstype", chain([datatypes.nodes(), all(body)])),
            Exception(bindings) => ("exception", all(bindings)),
            Local(hidden, shown) => local(hidden, shown),
            Open(paths) => ("open", all(paths)),
            Overload(overload) => {
                let head = vec![overload.name.node(), overload.ty.node()];
                ("_overload", chain([head, all(&overload.variants)]))
            }
            Damaged(_) => ("error", Vec::new()),
            Do(effect) => ("do", vec![effect.node()]),
            Fixity(fixity, names) => {
                let here = |kind| node(kind, self.span, all(names));
                return match fixity {
                    self::Fixity::Nonfix => here("nonfix"),
                    self::Fixity::Left(precedence) => here("infix").named(precedence),
                    self::Fixity::Right(precedence) => here("infixr").named(precedence),
                };
            }
        };
        node(kind, self.span, children)
    }
}

impl Phrase for ValueBinding {
    fn node(&self) -> SyntaxNode {
        joined("binding", vec![self.pattern.node(), self.expression.node()])
    }
}

impl Phrase for FunctionBinding {
    fn node(&self) -> SyntaxNode {
        let clause = |Clause { head, result, body }: &Clause| {
            let head = vec![joined("run", all(head))];
            joined("clause", chain([head, all(result.as_slice()), vec![body.node()]]))
        };
        node("function", self.span, self.clauses.iter().map(clause).collect())
    }
}

impl Phrase for TypeBinding {
    fn node(&self) -> SyntaxNode {
        binding("type-binding", self.name, chain([all(&self.parameters), vec![self.ty.node()]]))
    }
}

impl Datatypes {
    fn nodes(&self) -> Vec<SyntaxNode> {
        let datatype = |DatatypeBinding { parameters, name, constructors }: &DatatypeBinding| {
            binding("datatype-binding", *name, chain([all(parameters), all(constructors)]))
        };
        self.bindings.iter().map(datatype).chain(all(&self.withtype)).collect()
    }
}

impl Phrase for ConstructorBinding {
    fn node(&self) -> SyntaxNode {
        binding("constructor", self.name, all(self.argument.as_slice()))
    }
}

impl Phrase for ExceptionBinding {
    fn node(&self) -> SyntaxNode {
        match self {
            Self::New(constructor) => constructor.node(),
            Self::Alias(name, original) => {
                joined("replication", vec![name.node(), original.node()])
            }
        }
    }
}

impl Phrase for ModuleDeclaration {
    fn node(&self) -> SyntaxNode {
        use ModuleDeclarationKind::*;
        let (kind, children) = match &self.kind {
            Core(declaration) => return declaration.node(),
            Damaged(_) => ("error", Vec::new()),
            Expression(expression) => ("expression", vec![expression.node()]),
            Local(hidden, shown) => local(hidden, shown),
            Structure(bindings) => {
                let node =
                    |each: &StructureBinding| binding("binding", each.name, vec![each.body.node()]);
                ("structure", bindings.iter().map(node).collect())
            }
            Signature(bindings) => {
                let node =
                    |each: &SignatureBinding| binding("binding", each.name, vec![each.body.node()]);
                ("signature", bindings.iter().map(node).collect())
            }
            Functor(bindings) => ("functor", bindings.iter().map(|each| each.node()).collect()),
        };
        node(kind, self.span, children)
    }
}

impl Phrase for FunctorBinding {
    fn node(&self) -> SyntaxNode {
        let parts = vec![self.signature.node(), self.body.node()];
        binding("binding", self.name, chain([all(self.parameter.as_slice()), parts]))
    }
}

impl Phrase for Structure {
    fn node(&self) -> SyntaxNode {
        let here = |kind, children| node(kind, self.span, children);
        match &self.kind {
            StructureKind::Struct(declarations) => here("struct", all(declarations)),
            StructureKind::Path(path) => path.node(),
            StructureKind::Ascription(structure, opacity, signature) => {
                let kind = if *opacity == Opacity::Opaque { "opaque" } else { "transparent" };
                here(kind, vec![structure.node(), signature.node()])
            }
            StructureKind::Apply(functor, argument) => {
                here("apply", vec![functor.node(), argument.node()])
            }
            StructureKind::Let(declarations, body) => {
                here("let", chain([all(declarations), vec![body.node()]]))
            }
        }
    }
}

impl Phrase for Signature {
    fn node(&self) -> SyntaxNode {
        match &self.kind {
            SignatureKind::Sig(specifications) => node("sig", self.span, all(specifications)),
            SignatureKind::Name(name) => name.node(),
            SignatureKind::Where(signature, realisations) => {
                node("where", self.span, chain([vec![signature.node()], all(realisations)]))
            }
        }
    }
}

impl Phrase for Constraint {
    fn node(&self) -> SyntaxNode {
        match self {
            Self::Type(constraint) => constraint.node(),
            Self::Structure { path, definition } => {
                joined("binding", path.iter().chain([definition]).map(Path::node).collect())
            }
        }
    }
}

impl Phrase for WhereType {
    fn node(&self) -> SyntaxNode {
        let parts = chain([all(&self.parameters), vec![self.ty.node()]]);
        let span = parts.iter().map(|part| part.span).fold(self.path.span, Span::to);
        node("type-binding", span, parts).named(&self.path)
    }
}

impl Phrase for Specification {
    fn node(&self) -> SyntaxNode {
        use SpecificationKind::*;
        let (kind, children) = match &self.kind {
            Val(descriptions) => ("val", all(descriptions)),
            Type(descriptions) => ("type", all(descriptions)),
            Eqtype(descriptions) => ("eqtype", all(descriptions)),
            Abbreviation(bindings) => ("type", all(bindings)),
            Datatype(datatypes) => ("datatype", datatypes.nodes()),
            Replication(name, original) => ("replication", vec![name.node(), original.node()]),
            Exception(constructors) => ("exception", all(constructors)),
            Structure(descriptions) => ("structure", all(descriptions)),
            Include(signatures) => ("include", all(signatures)),
            SharingTypes(paths) => ("sharing-type", all(paths)),
            SharingStructures(paths) => ("sharing", all(paths)),
            Damaged(_) => ("error", Vec::new()),
        };
        node(kind, self.span, children)
    }
}

impl<T: Phrase> Phrase for (Identifier, T) {
    fn node(&self) -> SyntaxNode {
        binding("description", self.0, vec![self.1.node()])
    }
}

impl Phrase for TypeDescription {
    fn node(&self) -> SyntaxNode {
        binding("description", self.name, all(&self.parameters))
    }
}
