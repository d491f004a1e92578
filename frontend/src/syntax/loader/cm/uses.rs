//! Finds the modules that a source defines, and those that it takes from other files.
//!
//! After `open A`, the `B` of `B.x` may be `A.B` or another file's. To tell which, the walk works out
//! the [`Skeleton`] of each module, as in Blume's "Dependency analysis for Standard ML" (1999).

use std::collections::BTreeMap;
use std::rc::Rc;

use flint_ir::{Name, Span};
use hashbrown::HashMap;

use super::Symbol;
use crate::syntax::Parsed;
use crate::syntax::ast::{
    Constraint, ConstructorBinding, Datatypes, Declaration, DeclarationKind, ExceptionBinding,
    Expression, FunctorBinding, Identifier, ModuleDeclaration, ModuleDeclarationKind, ModuleKind,
    Path, Program, Signature, SignatureKind, Specification, SpecificationKind, Structure,
    StructureKind, Type, TypeKind, Walk,
};

/// The substructures of a structure or a signature, or of a functor's result.
#[derive(Clone, Default)]
pub(super) struct Skeleton(Rc<HashMap<Name, Skeleton>>);

/// The other files.
pub(super) trait Surroundings {
    /// Notes a use of a module that the source does not bind.
    fn mention(&mut self, symbol: Symbol, span: Span) -> Parsed<()>;

    /// The skeleton of a module that has been mentioned.
    fn skeleton(&mut self, symbol: Symbol) -> Skeleton;
}

/// The modules that `program` declares at top level.
pub(super) fn definitions(program: &Program) -> BTreeMap<Symbol, Span> {
    fn collect(declarations: &[ModuleDeclaration], all: &mut BTreeMap<Symbol, Span>) {
        for declaration in declarations {
            let mut add =
                |kind, Identifier { name, span }| _ = all.insert(Symbol { kind, name }, span);
            match &declaration.kind {
                ModuleDeclarationKind::Structure(bindings) => {
                    bindings.iter().for_each(|binding| add(ModuleKind::Structure, binding.name));
                }
                ModuleDeclarationKind::Signature(bindings) => {
                    bindings.iter().for_each(|binding| add(ModuleKind::Signature, binding.name));
                }
                ModuleDeclarationKind::Functor(bindings) => {
                    bindings.iter().for_each(|binding| add(ModuleKind::Functor, binding.name));
                }
                ModuleDeclarationKind::Local(_, visible) => collect(visible, all),
                ModuleDeclarationKind::Damaged(damage) => {
                    damage.modules().for_each(|(kind, name)| add(kind, name));
                }
                ModuleDeclarationKind::Core(_) | ModuleDeclarationKind::Expression(_) => {}
            }
        }
    }
    let mut all = BTreeMap::new();
    program.groups.iter().for_each(|group| collect(group, &mut all));
    all
}

/// Tells `surroundings` of each use, and gives the skeletons of the modules that `program` binds.
pub(super) fn walk(
    program: &Program,
    surroundings: &mut dyn Surroundings,
) -> Parsed<HashMap<Symbol, Skeleton>> {
    let mut walker =
        Walker { surroundings, scope: HashMap::new(), trail: Vec::new(), outcome: Ok(()) };
    program.groups.iter().for_each(|group| walker.module_declarations(group));
    let bindings = walker.unbind(0);
    walker.outcome.map(|()| bindings.into_iter().collect())
}

struct Walker<'a> {
    surroundings: &'a mut dyn Surroundings,
    /// The bindings of each name, the innermost last.
    scope: HashMap<Symbol, Vec<Skeleton>>,
    /// The names in the order in which they were bound.
    trail: Vec<Symbol>,
    /// The first mention that failed. None is made after it.
    outcome: Parsed<()>,
}

fn structure_named(name: Name) -> Symbol {
    Symbol { kind: ModuleKind::Structure, name }
}

/// Scopes and names.
impl Walker<'_> {
    fn bind(&mut self, symbol: Symbol, skeleton: Skeleton) {
        self.scope.entry(symbol).or_default().push(skeleton);
        self.trail.push(symbol);
    }

    /// Binds names that are joined by `and`, so that none sees another.
    fn bind_all<T>(
        &mut self,
        kind: ModuleKind,
        bindings: &[T],
        walk: impl Fn(&mut Self, &T) -> (Identifier, Skeleton),
    ) {
        for (name, skeleton) in
            bindings.iter().map(|binding| walk(self, binding)).collect::<Vec<_>>()
        {
            self.bind(Symbol { kind, name: name.name }, skeleton);
        }
    }

    fn open(&mut self, skeleton: &Skeleton) {
        skeleton
            .0
            .iter()
            .for_each(|(&name, inner)| self.bind(structure_named(name), inner.clone()));
    }

    /// Removes all but the first `count` bindings, and gives them in order.
    fn unbind(&mut self, count: usize) -> Vec<(Symbol, Skeleton)> {
        let mut removed = Vec::new();
        for symbol in self.trail.drain(count..).rev() {
            let skeleton = self.scope.get_mut(&symbol).and_then(Vec::pop);
            removed.push((symbol, skeleton.expect("each name on the trail is in scope")));
        }
        removed.reverse();
        removed
    }

    fn scoped<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let count = self.trail.len();
        let result = walk(self);
        self.unbind(count);
        result
    }

    /// The skeleton of what `walk` binds, which then goes out of scope.
    fn gathered(&mut self, walk: impl FnOnce(&mut Self)) -> Skeleton {
        let count = self.trail.len();
        walk(self);
        Skeleton(Rc::new(
            self.unbind(count).into_iter().map(|(it, skeleton)| (it.name, skeleton)).collect(),
        ))
    }

    fn local<T: ?Sized>(&mut self, hidden: &T, visible: &T, walk: fn(&mut Self, &T)) {
        let bindings = self.scoped(|walker| {
            walk(walker, hidden);
            let count = walker.trail.len();
            walk(walker, visible);
            walker.unbind(count)
        });
        bindings.into_iter().for_each(|(symbol, skeleton)| self.bind(symbol, skeleton));
    }

    /// Notes a use, and gives the module's skeleton if the source binds it.
    fn mention(&mut self, symbol: Symbol, span: Span) -> Option<Skeleton> {
        let bound = self.scope.get(&symbol).and_then(|skeletons| skeletons.last()).cloned();
        if bound.is_none() && self.outcome.is_ok() {
            self.outcome = self.surroundings.mention(symbol, span);
        }
        bound
    }

    fn module(&mut self, kind: ModuleKind, Identifier { name, span }: Identifier) -> Skeleton {
        let symbol = Symbol { kind, name };
        self.mention(symbol, span).unwrap_or_else(|| self.surroundings.skeleton(symbol))
    }

    fn structure_path(&mut self, path: &Path) -> Skeleton {
        let mut names = path.qualifiers.iter().copied().chain([path.name]);
        let root = Identifier { name: names.next().unwrap_or(path.name), span: path.span };
        let root = self.module(ModuleKind::Structure, root);
        names.fold(root, |skeleton, name| skeleton.0.get(&name).cloned().unwrap_or_default())
    }
}

/// The module language.
impl Walker<'_> {
    fn module_declarations(&mut self, declarations: &[ModuleDeclaration]) {
        for declaration in declarations {
            match &declaration.kind {
                ModuleDeclarationKind::Core(declaration) => self.declaration(declaration),
                ModuleDeclarationKind::Expression(expression) => self.expression(expression),
                ModuleDeclarationKind::Damaged(damage) => {
                    self.scoped(|walker| walker.module_declarations(damage.guess.as_slice()));
                    for (kind, Identifier { name, .. }) in damage.modules() {
                        self.bind(Symbol { kind, name }, Skeleton::default());
                    }
                }
                ModuleDeclarationKind::Local(hidden, visible) => {
                    self.local(&**hidden, visible, Self::module_declarations);
                }
                ModuleDeclarationKind::Structure(bindings) => {
                    self.bind_all(ModuleKind::Structure, bindings, |walker, binding| {
                        (binding.name, walker.structure(&binding.body))
                    });
                }
                ModuleDeclarationKind::Signature(bindings) => {
                    self.bind_all(ModuleKind::Signature, bindings, |walker, binding| {
                        (binding.name, walker.signature(&binding.body))
                    });
                }
                ModuleDeclarationKind::Functor(bindings) => {
                    self.bind_all(ModuleKind::Functor, bindings, |walker, binding| {
                        (binding.name, walker.scoped(|walker| walker.functor(binding)))
                    });
                }
            }
        }
    }

    fn functor(&mut self, functor: &FunctorBinding) -> Skeleton {
        let argument = self.signature(&functor.signature);
        match functor.parameter {
            Some(parameter) => self.bind(structure_named(parameter.name), argument),
            None => self.open(&argument),
        }
        self.structure(&functor.body)
    }

    fn structure(&mut self, structure: &Structure) -> Skeleton {
        match &structure.kind {
            StructureKind::Struct(body) => self.gathered(|walker| walker.module_declarations(body)),
            StructureKind::Path(path) => self.structure_path(path),
            StructureKind::Ascription(inner, _, signature) => {
                let skeleton = self.signature(signature);
                self.structure(inner);
                skeleton
            }
            StructureKind::Apply(functor, argument) => {
                let skeleton = self.module(ModuleKind::Functor, *functor);
                self.structure(argument);
                skeleton
            }
            StructureKind::Let(declarations, body) => self.scoped(|walker| {
                walker.module_declarations(declarations);
                walker.structure(body)
            }),
        }
    }

    fn signature(&mut self, signature: &Signature) -> Skeleton {
        match &signature.kind {
            SignatureKind::Sig(body) => {
                self.gathered(|walker| body.iter().for_each(|it| walker.specification(it)))
            }
            &SignatureKind::Name(name) => self.module(ModuleKind::Signature, name),
            SignatureKind::Where(inner, constraints) => {
                for constraint in constraints {
                    match constraint {
                        Constraint::Type(constraint) => self.ty(&constraint.ty),
                        Constraint::Structure { definition, .. } => {
                            _ = self.structure_path(definition)
                        }
                    }
                }
                self.signature(inner)
            }
        }
    }

    fn specification(&mut self, specification: &Specification) {
        match &specification.kind {
            SpecificationKind::Val(values) => values.iter().for_each(|(_, ty)| self.ty(ty)),
            SpecificationKind::Abbreviation(types) => types.iter().for_each(|it| self.ty(&it.ty)),
            SpecificationKind::Datatype(datatypes) => self.datatypes(datatypes),
            SpecificationKind::Replication(_, path) => self.path(path),
            SpecificationKind::Exception(all) => all.iter().for_each(|it| self.constructor(it)),
            SpecificationKind::Structure(bindings) => {
                self.bind_all(ModuleKind::Structure, bindings, |walker, (name, signature)| {
                    (*name, walker.signature(signature))
                });
            }
            SpecificationKind::Include(signatures) => {
                for signature in signatures {
                    let skeleton = self.signature(signature);
                    self.open(&skeleton);
                }
            }
            // Sharing concerns only what the signature itself specifies.
            SpecificationKind::SharingTypes(_) | SpecificationKind::SharingStructures(_) => {}
            SpecificationKind::Type(_) | SpecificationKind::Eqtype(_) => {}
            SpecificationKind::Damaged(damage) => {
                damage.guess.iter().for_each(|it| self.specification(it))
            }
        }
    }
}

/// The core language.
impl Walker<'_> {
    fn declarations(&mut self, declarations: &[Declaration]) {
        declarations.iter().for_each(|declaration| self.declaration(declaration));
    }

    fn declaration(&mut self, declaration: &Declaration) {
        match &declaration.kind {
            DeclarationKind::Val { plain, recursive, .. } => {
                for binding in plain.iter().chain(recursive) {
                    self.pattern(&binding.pattern);
                    self.expression(&binding.expression);
                }
            }
            DeclarationKind::Fun { functions, .. } => {
                for clause in functions.iter().flat_map(|function| &function.clauses) {
                    clause.head.iter().for_each(|pattern| self.pattern(pattern));
                    clause.result.iter().for_each(|ty| self.ty(ty));
                    self.expression(&clause.body);
                }
            }
            DeclarationKind::Type(types) => types.iter().for_each(|binding| self.ty(&binding.ty)),
            DeclarationKind::Datatype(datatypes) => self.datatypes(datatypes),
            DeclarationKind::Replication(_, path) => self.path(path),
            DeclarationKind::Abstype(datatypes, body) => {
                self.datatypes(datatypes);
                self.declarations(body);
            }
            DeclarationKind::Exception(bindings) => {
                for binding in bindings {
                    match binding {
                        ExceptionBinding::New(constructor) => self.constructor(constructor),
                        ExceptionBinding::Alias(_, path) => self.path(path),
                    }
                }
            }
            DeclarationKind::Local(hidden, visible) => {
                self.local(&**hidden, visible, Self::declarations);
            }
            DeclarationKind::Open(paths) => {
                let skeletons: Vec<_> =
                    paths.iter().map(|path| self.structure_path(path)).collect();
                skeletons.iter().for_each(|skeleton| self.open(skeleton));
            }
            DeclarationKind::Do(expression) => self.expression(expression),
            DeclarationKind::Overload(overload) => {
                self.ty(&overload.ty);
                overload.variants.iter().for_each(|path| self.path(path));
            }
            DeclarationKind::Fixity(..) => {}
            DeclarationKind::Damaged(damage) => self.declarations(damage.guess.as_slice()),
        }
    }

    fn datatypes(&mut self, Datatypes { bindings, withtype, .. }: &Datatypes) {
        bindings.iter().flat_map(|it| &it.constructors).for_each(|it| self.constructor(it));
        withtype.iter().for_each(|binding| self.ty(&binding.ty));
    }

    fn constructor(&mut self, constructor: &ConstructorBinding) {
        constructor.argument.iter().for_each(|ty| self.ty(ty));
    }
}

impl Walk for Walker<'_> {
    /// The path of a value or a type.
    fn path(&mut self, path: &Path) {
        if let Some(&root) = path.qualifiers.first() {
            self.mention(structure_named(root), path.span);
        }
    }

    fn let_in(&mut self, declarations: &[Declaration], body: &Expression) {
        self.scoped(|walker| {
            walker.declarations(declarations);
            walker.expression(body);
        });
    }

    fn ty(&mut self, ty: &Type) {
        match &ty.kind {
            TypeKind::Variable(_) => {}
            TypeKind::Record(fields) => fields.iter().for_each(|field| self.ty(&field.value)),
            TypeKind::Tuple(parts) => parts.iter().for_each(|part| self.ty(part)),
            TypeKind::Constructor(arguments, path) => {
                arguments.iter().for_each(|argument| self.ty(argument));
                self.path(path);
            }
            TypeKind::Function(from, to) => [from, to].into_iter().for_each(|part| self.ty(part)),
        }
    }
}
