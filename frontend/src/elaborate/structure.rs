//! Structures and top-level declarations (Definition, rules 50 to 61, and 87 to 89).

use std::ops::Range;
use std::rc::Rc;

use super::Elaborator;
use super::binding::Binding;
use super::environment::{Structure, StructureEntry};
use super::matching::Site;
use crate::syntax::ast::{self, ModuleDeclarationKind, ResolveScope, StructureKind};
use crate::typed::Declaration;

/// The deepest that structures may be nested, counting the bodies of the functors being expanded.
const DEPTH_LIMIT: usize = 30_000;

impl Elaborator {
    pub(super) fn program(&mut self, program: &ast::Program, groups: Range<usize>) {
        let start = self.context.output.len();
        if groups.start == 0 {
            self.misplaced(&program.stray_attributes);
        }
        for group in &program.groups[groups] {
            self.module_declarations(group);
            self.end_phrase(ResolveScope::Topdec);
        }
        self.end_phrase(ResolveScope::Program);
        for declaration in &mut self.context.output[start..] {
            if let Declaration::Val { is_dispensable, .. } = declaration {
                *is_dispensable = self.context.annotations.dead_code;
            }
        }
    }

    /// Rules 50 to 55.
    pub(super) fn structure(&mut self, structure: &ast::Structure) -> Structure {
        self.work.structures += 1;
        if self.module_depth == DEPTH_LIMIT {
            let message = format!(
                "functor applications are nested more than {DEPTH_LIMIT} levels deep, the limit"
            );
            self.give_up(structure.span, message);
        }
        if !self.is_within_limits(structure.span) {
            return Structure::error();
        }
        self.module_depth += 1;
        let start = self.context.scope.mark();
        let result = match &structure.kind {
            StructureKind::Struct(declarations) => {
                let outer = std::mem::replace(&mut self.context.scope_start, structure.span.start);
                self.record_scope(structure.span.start);
                self.module_declarations(declarations);
                self.context.scope_start = outer;
                let built = self.context.scope.take_structure(start, &mut self.types);
                self.admit(built, structure.span)
            }
            StructureKind::Path(path) => self.look_up_structure(path.into()),
            StructureKind::Ascription(inner, opacity, signature) => {
                let actual = self.structure(inner);
                let site = Site::Ascription(signature.span);
                let signature = self.signature_to_match(signature);
                let earlier = self.diagnostics.len();
                let ascribed = self.ascribe(&actual, &signature, *opacity, site);
                self.offer_missing_parts(earlier, inner, &actual, &signature);
                ascribed
            }
            StructureKind::Apply(functor, argument) => self.apply_functor(*functor, argument),
            StructureKind::Let(declarations, body) => {
                self.module_declarations(declarations);
                let result = self.structure(body);
                self.context.scope.undo(start);
                result
            }
        };
        self.module_depth -= 1;
        result
    }

    /// Rules 56 to 61, and 87 to 89.
    fn module_declarations(&mut self, declarations: &[ast::ModuleDeclaration]) {
        for declaration in declarations {
            match declaration.kind {
                ModuleDeclarationKind::Core(_) | ModuleDeclarationKind::Damaged(_) => {}
                ModuleDeclarationKind::Signature(_) | ModuleDeclarationKind::Functor(_) => {
                    self.end_phrase(ResolveScope::Topdec)
                }
                _ => self.end_phrase(ResolveScope::Strdec),
            }
            if self.has_given_up {
                break;
            }
            if !self.includes_file(declaration) {
                self.module_declaration(declaration);
            }
            self.is_within_limits(declaration.span);
        }
        self.end_phrase(ResolveScope::Strdec);
    }

    fn module_declaration(&mut self, declaration: &ast::ModuleDeclaration) {
        if let ModuleDeclarationKind::Core(declaration) = &declaration.kind {
            return self.declaration(declaration);
        }
        self.record_phrase(declaration.span);
        match &declaration.kind {
            ModuleDeclarationKind::Core(_) => {}
            ModuleDeclarationKind::Expression(expression) => self.top_level_expression(expression),
            ModuleDeclarationKind::Structure(bindings) => self.structure_declaration(bindings),
            ModuleDeclarationKind::Local(hidden, visible) => {
                self.local(&**hidden, visible, Self::module_declarations);
            }
            ModuleDeclarationKind::Signature(bindings) => self.signature_declaration(bindings),
            ModuleDeclarationKind::Functor(bindings) => self.functor_declaration(bindings),
            ModuleDeclarationKind::Damaged(damage) => {
                self.damaged(damage, declaration.span, Self::module_declaration);
            }
        }
        self.record_scope_after(declaration.span);
    }

    /// Rules 57 and 61.
    fn structure_declaration(&mut self, bindings: &[ast::StructureBinding]) {
        self.require_distinct("structure", bindings.iter().map(|binding| binding.name));
        let outer = self.context.structure;
        let elaborate = |binding: &ast::StructureBinding| {
            self.context.structure = Some(binding.name.name.within(outer));
            self.record_extent(binding.name.span.to(binding.body.span), bindings.len());
            self.structure(&binding.body)
        };
        let structures: Vec<_> = bindings.iter().map(elaborate).collect();
        self.context.structure = outer;
        for (ast::StructureBinding { name, .. }, structure) in bindings.iter().zip(structures) {
            self.declare(
                name.name,
                Binding::Structure(StructureEntry { structure, span: name.span }),
            );
        }
    }

    /// Rules 66 and 67.
    fn signature_declaration(&mut self, bindings: &[ast::SignatureBinding]) {
        self.require_distinct("signature", bindings.iter().map(|binding| binding.name));
        let elaborate = |binding: &ast::SignatureBinding| self.signature_to_match(&binding.body);
        let signatures: Vec<Rc<_>> = bindings.iter().map(elaborate).collect();
        for (ast::SignatureBinding { name, .. }, signature) in bindings.iter().zip(signatures) {
            self.declare(name.name, Binding::Signature(signature, name.span));
        }
    }
}
