//! Shapes: what a copy of an abstraction knows about the type arguments.
//!
//! A shape is the arguments with some parts replaced by parameters of the copy. Where copies are shared,
//! `[int, string]` and `[int, list real]` both have the shape `[int, b]` with `b: box`. Equality is
//! generated for each type, so an equality parameter keeps its whole argument, apart from what lies
//! under `ref` or `array`, which equality never looks at.
//! A constructor is kept too, in either mode: the types that it makes decide representations.

use flint_ir::{
    Constraint, Depth, Kind, Name, Rewriter, Type, TypeId, TypeList, TypeParameter, TypeVec, Types,
    Variable,
};
use hashbrown::HashMap;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    /// The parameters of the copy. An exact copy has none.
    pub(super) parameters: Vec<TypeParameter>,
    /// The arguments for the original, written at its definition and under those parameters.
    pub(super) arguments: TypeList,
}

impl Shape {
    /// The shape of `arguments`, which are written here, for an abstraction over `parameters` that
    /// is defined at `definition`; and the arguments that this instance passes to the copy.
    pub(super) fn of(
        rewriter: &mut Rewriter,
        parameters: &[TypeParameter],
        arguments: TypeList,
        definition: Depth,
        shares: bool,
    ) -> (Self, TypeList) {
        let (known, shared, passed) = Default::default();
        let mut generalizer = Generalizer { rewriter, definition, shares, known, shared, passed };
        let written = generalizer.rewriter.program.types.to_vec(arguments);
        let mut generalize = |(&ty, parameter): (&TypeId, &TypeParameter)| {
            if parameter.constraint.kind.arity() > 0 {
                generalizer.outline(ty, parameter.name)
            } else if parameter.constraint.equality {
                generalizer.for_equality(ty, parameter.name)
            } else {
                generalizer.opaque(ty, parameter.name)
            }
        };
        let general: TypeVec = written.iter().zip(parameters).map(&mut generalize).collect();
        let Generalizer { rewriter, shared, passed, .. } = generalizer;
        let types = &mut rewriter.program.types;
        let mut arguments = types.list(&general);
        if shared.is_empty() {
            arguments = types
                .map_list(arguments, |types, ty| types.shift(ty, definition.inside(), definition));
        }
        (Self { parameters: shared, arguments }, types.list(&passed))
    }

    /// The shape that knows nothing: its copy is the original.
    pub(super) fn generic(types: &mut Types, parameters: Vec<TypeParameter>) -> Self {
        Self { arguments: types.parameters(parameters.len()), parameters }
    }

    /// A variable for the shared copy of `original` that has this shape, to be bound beside it.
    pub(super) fn declare(&self, rewriter: &mut Rewriter, original: Variable) -> Variable {
        let mut declaration = rewriter.program[original];
        let types = &mut rewriter.program.types;
        let binder = types.binder_of(&self.parameters);
        declaration.ty = types.reabstract(declaration.ty, binder, self.arguments);
        rewriter.program.variables.alloc(declaration)
    }
}

/// Turns types that are written here into types that are written under the copy's binder.
struct Generalizer<'a, 'program> {
    rewriter: &'a mut Rewriter<'program>,
    definition: Depth,
    shares: bool,
    /// The answers of `for_equality`, which follows a type as a graph.
    known: HashMap<TypeId, TypeId>,
    shared: Vec<TypeParameter>,
    passed: TypeVec,
}

impl Generalizer<'_, '_> {
    /// For a type that the copy only stores and passes on.
    fn opaque(&mut self, ty: TypeId, name: Name) -> TypeId {
        let kind = self.rewriter.kind_of(ty);
        let is_shared = self.shares && kind == Kind::Box;
        let exact = if is_shared { None } else { self.exact(ty) };
        exact.unwrap_or_else(|| self.share(ty, name, Constraint { kind, equality: false }))
    }

    /// For a type whose values the copy may compare.
    fn for_equality(&mut self, ty: TypeId, name: Name) -> TypeId {
        if let Some(&known) = self.known.get(&ty) {
            return known;
        }
        let general = if let Some(constraint) = self.rewriter.constraint_of(ty) {
            self.exact(ty).unwrap_or_else(|| self.share(ty, name, constraint))
        } else if let Type::Lambda { .. } = self.rewriter.program.types[ty] {
            self.outline(ty, name)
        } else if self.rewriter.program.types[ty].binds() {
            // It admits no equality, and so is an argument that its datatype does not compare.
            self.opaque(ty, name)
        } else {
            let is_cell = matches!(self.rewriter.program.types[ty], Type::Ref(_) | Type::Array(_));
            let mut parts = self.rewriter.program.types.parts(ty);
            for part in &mut parts {
                *part =
                    if is_cell { self.opaque(*part, name) } else { self.for_equality(*part, name) };
            }
            self.rewriter.program.types.with_parts(ty, &parts)
        };
        self.known.insert(ty, general);
        general
    }

    /// For a constructor: all of it, but for the variables that are not in scope at the definition.
    fn outline(&mut self, ty: TypeId, name: Name) -> TypeId {
        let mut variables = Vec::new();
        self.rewriter.program.types.map_free_variables(ty, |variable| {
            variables.push(variable);
            variable
        });
        variables.into_iter().for_each(|variable| _ = self.for_equality(variable, name));
        self.rewriter.program.types.map_free_variables(ty, |variable| self.known[&variable])
    }

    /// The type itself, unless it mentions a variable that is not in scope at the definition.
    fn exact(&mut self, ty: TypeId) -> Option<TypeId> {
        let here = self.rewriter.depth();
        let types = &mut self.rewriter.program.types;
        let placed = types.place(ty, here);
        (placed.depth() <= self.definition).then(|| types.at(placed, self.definition.inside()))
    }

    fn share(&mut self, ty: TypeId, name: Name, constraint: Constraint) -> TypeId {
        self.passed.push(ty);
        self.shared.push(TypeParameter { name, constraint });
        self.rewriter.program.types.parameter(self.shared.len() - 1)
    }
}
