//! Lays the ML Basis files of a project out as one list of steps.
//!
//! ```text
//! local a.sml in b.mlb end          0 mark    1 a.sml    2 mark    3 enter    4 b.sml
//!                                   5 leave   6 open basis 0       7 hide from mark 0 to mark 1
//! ```
//!
//! Between two steps nothing is left on the call stack. So the elaborator can stop there, and the
//! work on one project serves for another as far as their lists agree. Steps name the marks and
//! bases that earlier steps make by their numbers, which are known here.

use std::ops::Range;

use flint_ir::Span;
use hashbrown::HashSet;
use la_arena::{ArenaMap, Idx};

use super::annotations::Annotations;
use super::binding::BasisId;
use crate::syntax::ast::{
    self, Annotation, BasisDeclaration, BasisExpression, Identifier, Listing, ModuleKind, Renaming,
};

#[derive(PartialEq)]
pub(crate) struct Step(pub(super) Action);

#[derive(PartialEq)]
pub(super) enum Action {
    Source(Source),
    Library(ast::Library),
    /// Starts an ML Basis file, in an empty scope.
    Enter,
    /// Makes a basis of that scope, and returns to the one before.
    Leave,
    /// Makes a mark of the end of the scope.
    Mark,
    Hide(MarkId, MarkId),
    Undo(MarkId),
    ForceUsed(MarkId),
    /// Forgets everything since the mark, and makes a basis of it.
    Take(MarkId),
    /// Makes a basis that is the same as the one of this name.
    LookUp(Identifier),
    Open(BasisId),
    Bind(Box<[(Identifier, BasisId)]>),
    Rename(ModuleKind, Box<[Renaming]>),
    /// Gives the warnings that need the whole program.
    Conclude(Box<[Listing]>),
}

#[derive(PartialEq)]
pub(super) struct Source {
    pub file: ast::Included,
    /// Those of its groups of declarations to elaborate. Only the top level takes fewer than all.
    pub groups: Range<usize>,
    pub annotations: Annotations,
    pub is_repeated: bool,
}

/// A position in the elaborator's list of marks.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct MarkId(pub usize);

impl Step {
    /// The whole of the SML file that this step elaborates, if it does.
    pub(crate) fn source(&self) -> Option<Span> {
        match &self.0 {
            Action::Source(source) => Some(source.file.program.span),
            _ => None,
        }
    }
}

pub(crate) fn plan(project: &ast::Project) -> Vec<Step> {
    let (steps, files, programs, marks, bases) = Default::default();
    let mut planner = Planner { project, steps, files, programs, marks, bases };
    let root = planner.file(&project.root);
    // The last warnings name types as they would be named after the program.
    planner.add(Action::Open(root));
    planner.add(Action::Conclude(project.listings.as_slice().into()));
    planner.steps
}

/// The steps that add a project to the scope of a top level, which has so many marks and bases.
/// Of an SML file they take only some `groups`, if any are given.
pub(super) fn plan_addition(
    project: &ast::Project,
    groups: Option<Range<usize>>,
    (marks, bases): (usize, usize),
) -> Vec<Step> {
    let (steps, files, programs) = Default::default();
    let mut planner = Planner { project, steps, files, programs, marks, bases };
    // The scope has the library already, and it must not hide what has been declared since.
    let root = match &project.root[..] {
        [BasisDeclaration::Library(ast::Library::Default), rest @ ..] => rest,
        root => root,
    };
    planner.annotated(&project.default_annotations, root, Annotations::default());
    for Step(action) in &mut planner.steps {
        if let (Action::Source(source), Some(groups)) = (action, &groups) {
            source.groups = groups.clone();
        }
    }
    planner.steps
}

struct Planner<'a> {
    project: &'a ast::Project,
    steps: Vec<Step>,
    /// An ML Basis file is elaborated only where it is first named.
    files: ArenaMap<Idx<ast::BasisFile>, BasisId>,
    programs: HashSet<ast::ProgramId>,
    marks: usize,
    bases: usize,
}

impl Planner<'_> {
    fn file(&mut self, declarations: &[BasisDeclaration]) -> BasisId {
        self.add(Action::Enter);
        self.annotated(&self.project.default_annotations, declarations, Annotations::default());
        self.basis(Action::Leave)
    }

    fn annotated(&mut self, own: &[Annotation], inner: &[BasisDeclaration], outer: Annotations) {
        let start = own.contains(&Annotation::ForceUsed).then(|| self.mark());
        self.declarations(inner, outer.with(own));
        self.steps.extend(start.map(|start| Step(Action::ForceUsed(start))));
    }

    fn declarations(&mut self, declarations: &[BasisDeclaration], annotations: Annotations) {
        declarations.iter().for_each(|declaration| self.declaration(declaration, annotations));
    }

    fn declaration(&mut self, declaration: &BasisDeclaration, annotations: Annotations) {
        let action = match declaration {
            &BasisDeclaration::Program(id) => {
                let program = self.project.programs[id].clone();
                let is_repeated = !self.programs.insert(id);
                let inclusions = self.project.inclusions.get(&id).cloned().unwrap_or_default();
                let (groups, file) =
                    (0..program.groups.len(), ast::Included { program, inclusions });
                Action::Source(Source { file, groups, annotations, is_repeated })
            }
            &BasisDeclaration::File(file) => {
                if !self.files.contains_idx(file) {
                    let basis = self.file(&self.project.basis_files[file].declarations);
                    self.files.insert(file, basis);
                }
                Action::Open(self.files[file])
            }
            &BasisDeclaration::Library(library) => Action::Library(library),
            BasisDeclaration::Basis(bindings) => {
                let bind = |(name, basis): &(_, _)| (*name, self.expression(basis, annotations));
                Action::Bind(bindings.iter().map(bind).collect())
            }
            BasisDeclaration::Local(hidden, visible) => {
                let start = self.mark();
                self.declarations(hidden, annotations);
                let end = self.mark();
                self.declarations(visible, annotations);
                Action::Hide(start, end)
            }
            BasisDeclaration::Open(names) => {
                let bases: Vec<_> =
                    names.iter().map(|&it| self.basis(Action::LookUp(it))).collect();
                return bases.into_iter().for_each(|basis| self.add(Action::Open(basis)));
            }
            BasisDeclaration::Structure(all) => Action::Rename(ModuleKind::Structure, all.clone()),
            BasisDeclaration::Signature(all) => Action::Rename(ModuleKind::Signature, all.clone()),
            BasisDeclaration::Functor(all) => Action::Rename(ModuleKind::Functor, all.clone()),
            BasisDeclaration::Annotated(own, inner) => {
                return self.annotated(own, inner, annotations);
            }
        };
        self.add(action);
    }

    fn expression(&mut self, expression: &BasisExpression, annotations: Annotations) -> BasisId {
        match expression {
            BasisExpression::Bas(declarations) => {
                let start = self.mark();
                self.declarations(declarations, annotations);
                self.basis(Action::Take(start))
            }
            &BasisExpression::Name(name) => self.basis(Action::LookUp(name)),
            BasisExpression::Let(declarations, body) => {
                let start = self.mark();
                self.declarations(declarations, annotations);
                let basis = self.expression(body, annotations);
                self.add(Action::Undo(start));
                basis
            }
        }
    }

    fn mark(&mut self) -> MarkId {
        self.add(Action::Mark);
        self.marks += 1;
        MarkId(self.marks - 1)
    }

    /// Adds a step that makes a basis.
    fn basis(&mut self, action: Action) -> BasisId {
        self.add(action);
        self.bases += 1;
        BasisId(self.bases - 1)
    }

    fn add(&mut self, action: Action) {
        self.steps.push(Step(action));
    }
}
