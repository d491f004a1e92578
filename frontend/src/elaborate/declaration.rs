//! Declarations of the core language (Definition, rules 15 to 24, 30 and 31).

use flint_ir::{Diagnostic, Name};

use super::Elaborator;
use super::binding::Binding;
use super::environment::{Status, Structure, TypeEntry, ValueEntry};
use super::scope::{Layer, Mark};
use crate::syntax::ast::{self, DeclarationKind, ExceptionBinding, Identifier, ResolveScope};
use crate::typed::{Declaration, Exception, ExceptionId, Value};
use crate::types::{Scheme, TypeId};

impl Elaborator {
    /// Rules 23 and 24.
    pub(super) fn declarations(&mut self, declarations: &[ast::Declaration]) {
        declarations.iter().for_each(|declaration| self.declaration(declaration));
    }

    pub(super) fn declaration(&mut self, declaration: &ast::Declaration) {
        if self.has_given_up {
            return;
        }
        self.record_phrase(declaration.span);
        match self.context.annotations.resolve_scope {
            ResolveScope::Dec => self.settling(|elaborator| elaborator.declaration_of(declaration)),
            _ => self.declaration_of(declaration),
        }
        self.record_scope_after(declaration.span);
        self.is_within_limits(declaration.span);
    }

    fn declaration_of(&mut self, declaration: &ast::Declaration) {
        match &declaration.kind {
            DeclarationKind::Val { type_variables, plain, recursive } => {
                self.value_declaration(type_variables, plain, recursive);
            }
            DeclarationKind::Fun { type_variables, functions } => {
                self.function_declaration(type_variables, functions);
            }
            DeclarationKind::Do(expression) => self.do_declaration(expression),
            DeclarationKind::Overload(overload) => {
                self.overload_declaration(overload, declaration.span)
            }
            // Rule 16.
            DeclarationKind::Type(bindings) => {
                self.require_distinct("type", bindings.iter().map(|binding| binding.name));
                self.abbreviations(bindings);
            }
            DeclarationKind::Datatype(datatypes) => _ = self.datatype_declaration(datatypes),
            DeclarationKind::Replication(name, original) => self.replication(*name, original),
            DeclarationKind::Abstype(datatypes, body) => self.abstype(datatypes, body),
            DeclarationKind::Exception(bindings) => self.exception_declaration(bindings),
            // Rule 21.
            DeclarationKind::Local(hidden, visible) => {
                self.local(&**hidden, visible, Self::declarations)
            }
            // Rule 22.
            DeclarationKind::Open(paths) => {
                let look_up = |path: &ast::Path| self.look_up_structure(path.into());
                for structure in paths.iter().map(look_up).collect::<Vec<_>>() {
                    self.open(structure);
                }
            }
            DeclarationKind::Fixity(fixity, identifiers) => {
                for &identifier in identifiers {
                    self.define(identifier, Binding::Fixity(*fixity, identifier.span));
                }
            }
            DeclarationKind::Damaged(damage) => {
                self.damaged(damage, declaration.span, Self::declaration_of);
            }
        }
    }

    /// `local hidden in visible end`, in the core language or that of modules.
    pub(super) fn local<T: ?Sized>(
        &mut self,
        hidden: &T,
        visible: &T,
        mut elaborate: impl FnMut(&mut Self, &T),
    ) {
        let start = self.context.scope.mark();
        elaborate(self, hidden);
        let end = self.context.scope.mark();
        elaborate(self, visible);
        self.hide(start, end);
    }

    pub(super) fn hide(&mut self, start: Mark, end: Mark) {
        self.note_hidden(start, end);
        self.context.scope.hide(start, end, &mut self.types);
    }

    pub(super) fn open(&mut self, structure: Structure) {
        self.context.scope.open(Layer::Structure(structure), &mut self.types);
    }

    /// Stops reports of unbound names in this scope, since an error may have lost their bindings.
    pub(super) fn open_error_structure(&mut self) {
        if !self.is_scope_incomplete() {
            self.open(Structure::error());
        }
    }

    /// Rule 27. The abbreviations cannot see each other.
    pub(super) fn abbreviations(&mut self, bindings: &[ast::TypeBinding]) {
        let elaborate = |binding: &ast::TypeBinding| {
            self.type_function(&binding.parameters, binding.name.name, &binding.ty)
        };
        let functions: Vec<_> = bindings.iter().map(elaborate).collect();
        for (ast::TypeBinding { name, .. }, function) in bindings.iter().zip(functions) {
            self.declare(name.name, Binding::Type(TypeEntry::abbreviation(function, name.span)));
        }
    }

    /// A new exception, and the value that is its constructor (rules 30 and 83).
    pub(super) fn new_exception(
        &mut self,
        binding: &ast::ConstructorBinding,
    ) -> (ExceptionId, ValueEntry) {
        let Identifier { name, span } = binding.name;
        let argument = binding.argument.as_ref().map(|argument| self.ty(argument));
        self.exception_entry(Exception { name, span, argument, is_primitive: false })
    }

    pub(super) fn exception_entry(&mut self, exception: Exception) -> (ExceptionId, ValueEntry) {
        let (span, exn) = (exception.span, self.types.exn());
        let ty = exception.argument.map_or(exn, |argument| self.types.function(argument, exn));
        let exception = self.tree.exceptions.alloc(exception);
        let (scheme, identity) = (Scheme::monomorphic(ty), Value::Exception(exception).into());
        (exception, ValueEntry { scheme, status: Status::Exception, identity, span })
    }

    /// Refuses the identifiers that the derived forms rely on (Definition, sections 2.4, 2.9, 3.5).
    pub(super) fn require_bindable(&mut self, identifier: Identifier, status: Status) {
        let Identifier { name, span } = identifier;
        if is_reserved(name) {
            self.error(span, format!("`{name}` cannot be bound again"));
        } else if name.as_str() == "it" && status != Status::Variable {
            self.error(span, "`it` cannot be a constructor");
        }
    }

    /// Rules 20, 30 and 31.
    fn exception_declaration(&mut self, bindings: &[ExceptionBinding]) {
        let name = |binding: &ExceptionBinding| match binding {
            ExceptionBinding::New(exception) => exception.name,
            ExceptionBinding::Alias(name, _) => *name,
        };
        self.require_distinct("exception", bindings.iter().map(name));
        let mut entries = Vec::new();
        for binding in bindings {
            self.require_bindable(name(binding), Status::Exception);
            entries.push(match binding {
                ExceptionBinding::New(exception) => {
                    let (exception, entry) = self.new_exception(exception);
                    self.context
                        .output
                        .push(Declaration::Exception(exception, self.context.structure));
                    entry
                }
                ExceptionBinding::Alias(name, original) => {
                    ValueEntry { span: name.span, ..self.look_up_exception(original) }
                }
            });
        }
        for (binding, entry) in bindings.iter().zip(entries) {
            self.declare(name(binding).name, Binding::Value(entry));
        }
    }

    fn look_up_exception(&mut self, path: &ast::Path) -> ValueEntry {
        match self.look_up_value(path.into()) {
            Some(entry) if entry.status == Status::Exception => return entry,
            Some(entry) => {
                let error = Diagnostic::error(path.span, format!("`{path}` is not an exception"));
                self.report(self.with_user_label(error, entry.span, "declared here"));
            }
            None => {}
        }
        let (scheme, identity) = (Scheme::monomorphic(TypeId::ERROR), Value::Formal.into());
        ValueEntry { scheme, status: Status::Exception, identity, span: path.span }
    }
}

/// Whether no declaration may bind `name` (Definition, sections 2.4 and 2.9).
pub(super) fn is_reserved(name: Name) -> bool {
    matches!(name.as_str(), "true" | "false" | "nil" | "::" | "ref" | "=")
}
