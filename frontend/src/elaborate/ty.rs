//! Type expressions (Definition, rules 44 to 49), and the scopes of explicit type variables
//! (section 4.6).

use flint_ir::{Diagnostic, Name};
use smallvec::SmallVec;

use super::{Elaborator, count};
use crate::syntax::ast::{
    self, Datatypes, Declaration, DeclarationKind, ExceptionBinding, Expression, Identifier, Path,
    Type, TypeKind, Walk,
};
use crate::types::{Scheme, TypeFunction, TypeId, TypeList};

impl Elaborator {
    pub(super) fn ty(&mut self, ty: &Type) -> TypeId {
        match &ty.kind {
            // Rule 44.
            &TypeKind::Variable(name) => {
                self.record_type_variables(&[Identifier { name, span: ty.span }]);
                self.type_variable(name).unwrap_or_else(|| {
                    self.error(ty.span, format!("unbound type variable `{name}`"));
                    TypeId::ERROR
                })
            }
            // Rules 45 and 49.
            TypeKind::Record(fields) => {
                let field = |field: &ast::Field<_>| {
                    let ty = self.ty(&field.value);
                    self.record_label(field.label, field.label_span, ty);
                    (field.label, ty)
                };
                let fields = fields.iter().map(field).collect();
                self.types.record(fields)
            }
            TypeKind::Tuple(components) => {
                let components = self.type_sequence(components);
                self.types.tuple(&components)
            }
            // Rule 46.
            TypeKind::Constructor(arguments, path) => {
                let earlier_errors = self.error_count;
                let arguments = self.type_sequence(arguments);
                let Some(entry) = self.look_up_type(path.into()) else { return TypeId::ERROR };
                if let Some(arity) = self.types.arity(entry.function)
                    && arity != arguments.len()
                {
                    let (wanted, given) = (count(arity, "argument"), arguments.len());
                    let message = format!("the type `{path}` takes {wanted}, but is given {given}");
                    let mut error = Diagnostic::error(ty.span, message);
                    if given == 0 {
                        error =
                            error.with_help("a type's arguments come before it, as in `int list`");
                    }
                    // `list int` is one mistake.
                    if self.error_count == earlier_errors {
                        self.report(self.with_user_label(error, entry.span, "declared here"));
                    }
                    return TypeId::ERROR;
                }
                self.types.apply_function(entry.function, &arguments)
            }
            // Rule 47.
            TypeKind::Function(argument, result) => {
                let (argument, result) = (self.ty(argument), self.ty(result));
                self.types.function(argument, result)
            }
        }
    }

    /// `Λ parameters. ty`, which messages may call `name` (rule 27).
    pub(super) fn type_function(
        &mut self,
        parameters: &[Identifier],
        name: Name,
        ty: &Type,
    ) -> TypeFunction {
        let parameters = self.type_parameters(parameters);
        let mut body = self.with_type_variables(&parameters, |elaborator| elaborator.ty(ty));
        if parameters.is_empty() {
            body = self.types.spelled(body, name);
        }
        let parameters = self.parameter_list(&parameters);
        self.types.type_function(Scheme { parameters, body })
    }

    /// `ty`, closed over all its type variables (rule 79).
    pub(super) fn closed_scheme(&mut self, ty: &Type) -> Scheme {
        let mut free = Unguarded::default();
        free.ty(ty);
        let variables = self.new_type_variables(&free.names);
        let body = self.with_type_variables(&variables, |elaborator| elaborator.ty(ty));
        Scheme { parameters: self.parameter_list(&variables), body }
    }

    /// New type variables for a `tyvarseq`.
    pub(super) fn type_parameters(&mut self, parameters: &[Identifier]) -> Vec<(Name, TypeId)> {
        self.require_distinct("type variable", parameters.iter().copied());
        self.record_type_variables(parameters);
        parameters
            .iter()
            .map(|parameter| (parameter.name, self.types.variable(parameter.name)))
            .collect()
    }

    pub(super) fn new_type_variables(&mut self, names: &[Name]) -> Vec<(Name, TypeId)> {
        names.iter().map(|&name| (name, self.types.variable(name))).collect()
    }

    pub(super) fn parameter_list(&mut self, variables: &[(Name, TypeId)]) -> TypeList {
        let types: SmallVec<[_; 8]> = variables.iter().map(|&(_, ty)| ty).collect();
        self.types.new_list(&types)
    }

    pub(super) fn with_type_variables<T>(
        &mut self,
        variables: &[(Name, TypeId)],
        elaborate: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.context.type_variables.len();
        self.context.type_variables.extend(variables);
        let result = elaborate(self);
        self.context.type_variables.truncate(outer);
        result
    }

    /// The type variables that a value declaration scopes: those that it lists, and those that are
    /// unguarded in it and not yet in scope.
    pub(super) fn scoped_type_variables(
        &mut self,
        listed: &[Identifier],
        unguarded: Unguarded,
    ) -> Vec<Name> {
        self.require_distinct("type variable", listed.iter().copied());
        self.record_type_variables(listed);
        for &Identifier { name, span } in listed {
            if self.type_variable(name).is_some() {
                let message = format!(
                    "the type variable `{name}` is already bound by an enclosing declaration"
                );
                self.error(span, message);
            }
        }
        let mut names: Vec<_> = listed.iter().map(|variable| variable.name).collect();
        for name in unguarded.names {
            if self.type_variable(name).is_none() && !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    fn type_variable(&self, name: Name) -> Option<TypeId> {
        self.context
            .type_variables
            .iter()
            .rfind(|variable| variable.0 == name)
            .map(|variable| variable.1)
    }

    fn type_sequence(&mut self, types: &[Type]) -> SmallVec<[TypeId; 8]> {
        types.iter().map(|ty| self.ty(ty)).collect()
    }
}

/// Collects the type variables that occur in a phrase outside any inner value declaration. Since
/// it stops at those, every phrase is searched only once.
#[derive(Default)]
pub(super) struct Unguarded {
    names: Vec<Name>,
}

impl Unguarded {
    pub(super) fn of_values<'a>(bindings: impl Iterator<Item = &'a ast::ValueBinding>) -> Self {
        let mut found = Self::default();
        for binding in bindings {
            found.pattern(&binding.pattern);
            found.expression(&binding.expression);
        }
        found
    }

    pub(super) fn of_functions(functions: &[ast::FunctionBinding]) -> Self {
        let mut found = Self::default();
        for clause in functions.iter().flat_map(|function| &function.clauses) {
            clause.head.iter().for_each(|pattern| found.pattern(pattern));
            clause.result.iter().for_each(|ty| found.ty(ty));
            found.expression(&clause.body);
        }
        found
    }

    pub(super) fn of_expression(expression: &Expression) -> Self {
        let mut found = Self::default();
        found.expression(expression);
        found
    }

    fn declarations(&mut self, declarations: &[Declaration]) {
        use DeclarationKind::*;
        for declaration in declarations {
            match &declaration.kind {
                Val { .. }
                | Fun { .. }
                | Do(_)
                | Overload(_)
                | Replication(..)
                | Open(_)
                | Fixity(..)
                | Damaged(_) => {}
                Type(bindings) => self.abbreviations(bindings),
                Datatype(datatypes) => self.datatypes(datatypes),
                Abstype(datatypes, body) => {
                    self.datatypes(datatypes);
                    self.declarations(body);
                }
                Exception(bindings) => {
                    for binding in bindings {
                        if let ExceptionBinding::New(exception) = binding {
                            exception.argument.iter().for_each(|ty| self.ty(ty));
                        }
                    }
                }
                Local(hidden, visible) => {
                    self.declarations(hidden);
                    self.declarations(visible);
                }
            }
        }
    }

    fn datatypes(&mut self, datatypes: &Datatypes) {
        for binding in &datatypes.bindings {
            for argument in
                binding.constructors.iter().flat_map(|constructor| &constructor.argument)
            {
                self.type_under(&binding.parameters, argument);
            }
        }
        self.abbreviations(&datatypes.withtype);
    }

    fn abbreviations(&mut self, bindings: &[ast::TypeBinding]) {
        bindings.iter().for_each(|binding| self.type_under(&binding.parameters, &binding.ty));
    }

    fn type_under(&mut self, bound: &[Identifier], ty: &Type) {
        match &ty.kind {
            TypeKind::Variable(name) => {
                if !self.names.contains(name) && bound.iter().all(|bound| bound.name != *name) {
                    self.names.push(*name);
                }
            }
            TypeKind::Record(fields) => {
                fields.iter().for_each(|field| self.type_under(bound, &field.value))
            }
            TypeKind::Tuple(parts) | TypeKind::Constructor(parts, _) => {
                parts.iter().for_each(|part| self.type_under(bound, part));
            }
            TypeKind::Function(argument, result) => {
                self.type_under(bound, argument);
                self.type_under(bound, result);
            }
        }
    }
}

impl Walk for Unguarded {
    fn path(&mut self, _: &Path) {}

    fn let_in(&mut self, declarations: &[Declaration], body: &Expression) {
        self.declarations(declarations);
        self.expression(body);
    }

    fn ty(&mut self, ty: &Type) {
        self.type_under(&[], ty);
    }
}
