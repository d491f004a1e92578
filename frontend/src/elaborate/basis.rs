//! The declarations of ML Basis files.
//!
//! A basis is the list of events that its declarations leave in the scope, which [`compact`] keeps
//! short. An ML Basis file is elaborated once, in an empty scope, and naming it replays those events.

use hashbrown::HashSet;
use la_arena::{ArenaMap, Idx};

use super::Elaborator;
use super::binding::{BasisId, Binding};
use super::components::WORTH_SHARING;
use super::environment::{Namespace, Structure, StructureEntry};
use super::exports::{Addition, Exports};
use super::scope::{Event, Layer, Mark};
use crate::syntax::ast::{self, Annotation, BasisDeclaration, BasisExpression, Identifier};

pub(super) type Basis = Box<[Event]>;

/// A project, and the files of it that have been elaborated.
struct Files<'a> {
    project: &'a ast::Project,
    elaborated: ArenaMap<Idx<ast::BasisFile>, BasisId>,
    programs: HashSet<Idx<ast::Program>>,
}

impl Elaborator<'_> {
    pub(super) fn project(&mut self, project: &ast::Project) {
        let mut files = Files { project, elaborated: ArenaMap::new(), programs: HashSet::new() };
        let root = self.basis_file(&project.root, &mut files);
        // The last warnings name types as they would be named after the program.
        self.open_basis(root);
    }

    fn basis_file(&mut self, declarations: &[BasisDeclaration], files: &mut Files<'_>) -> BasisId {
        let scope = std::mem::take(&mut self.context.scope);
        let outer = std::mem::take(&mut self.context.annotations);
        self.annotated(&files.project.default_annotations, declarations, files);
        self.context.annotations = outer;
        let basis = self.take_basis(Mark::default());
        self.context.scope = scope;
        basis
    }

    fn annotated(
        &mut self,
        annotations: &[Annotation],
        declarations: &[BasisDeclaration],
        files: &mut Files<'_>,
    ) {
        let (start, outer) = (self.context.scope.mark(), self.context.annotations);
        self.context.annotations = outer.with(annotations);
        if self.context.annotations.warn_unused {
            self.usage.track();
        }
        self.basis_declarations(declarations, files);
        self.context.annotations = outer;
        if annotations.contains(&Annotation::ForceUsed) {
            self.force_used(start);
        }
    }

    fn basis_declarations(&mut self, declarations: &[BasisDeclaration], files: &mut Files<'_>) {
        for declaration in declarations {
            if self.has_given_up {
                break;
            }
            match declaration {
                &BasisDeclaration::Program(id) => {
                    let program = &files.project.programs[id];
                    if !files.programs.insert(id) {
                        self.work.repeated_tokens += program.size;
                    }
                    self.program(program)
                }
                &BasisDeclaration::File(file) => {
                    if !files.elaborated.contains_idx(file) {
                        let basis =
                            self.basis_file(&files.project.basis_files[file].declarations, files);
                        files.elaborated.insert(file, basis);
                    }
                    self.open_basis(files.elaborated[file]);
                }
                &BasisDeclaration::Library(library) => {
                    self.context.scope.open(Layer::Library(library.into()), &mut self.types);
                }
                BasisDeclaration::Basis(bindings) => {
                    self.require_distinct("basis", bindings.iter().map(|binding| binding.0));
                    let bases: Vec<_> = bindings
                        .iter()
                        .map(|(_, basis)| self.basis_expression(basis, files))
                        .collect();
                    for ((name, _), basis) in bindings.iter().zip(bases) {
                        self.context.scope.bind(name.name, Binding::Basis(basis));
                    }
                }
                BasisDeclaration::Local(hidden, visible) => {
                    self.local(&**hidden, visible, |elaborator, part| {
                        elaborator.basis_declarations(part, files)
                    });
                }
                BasisDeclaration::Open(names) => {
                    let bases: Vec<_> =
                        names.iter().map(|&name| self.look_up_basis(name)).collect();
                    bases.into_iter().for_each(|basis| self.open_basis(basis));
                }
                BasisDeclaration::Structure(renamings) => {
                    self.renamings(Namespace::Structure, renamings)
                }
                BasisDeclaration::Signature(renamings) => {
                    self.renamings(Namespace::Signature, renamings)
                }
                BasisDeclaration::Functor(renamings) => {
                    self.renamings(Namespace::Functor, renamings)
                }
                BasisDeclaration::Annotated(annotations, inner) => {
                    self.annotated(annotations, inner, files)
                }
            }
        }
    }

    fn basis_expression(&mut self, expression: &BasisExpression, files: &mut Files<'_>) -> BasisId {
        let start = self.context.scope.mark();
        match expression {
            BasisExpression::Bas(declarations) => {
                self.basis_declarations(declarations, files);
                self.take_basis(start)
            }
            &BasisExpression::Name(name) => self.look_up_basis(name),
            BasisExpression::Let(declarations, body) => {
                self.basis_declarations(declarations, files);
                let basis = self.basis_expression(body, files);
                self.context.scope.undo(start);
                basis
            }
        }
    }

    fn look_up_basis(&mut self, name: Identifier) -> BasisId {
        match self.look_up(Namespace::Basis, name.into()) {
            Some(Binding::Basis(basis)) => basis,
            _ => self.add_basis(Box::new([Event::Open(Layer::Structure(Structure::error()))])),
        }
    }

    /// Forgets everything since `start`, and makes a basis of it.
    fn take_basis(&mut self, start: Mark) -> BasisId {
        self.work.components += self.context.scope.take_copy_count();
        let events = self.context.scope.take(start);
        self.add_basis(compact(&events))
    }

    fn add_basis(&mut self, basis: Basis) -> BasisId {
        self.bases.push(basis);
        BasisId(self.bases.len() - 1)
    }

    pub(super) fn open_basis(&mut self, basis: BasisId) {
        self.context.scope.replay(self.bases[basis.0].iter().cloned(), &mut self.types);
    }

    fn renamings(&mut self, namespace: Namespace, renamings: &[ast::Renaming]) {
        self.require_distinct(namespace.noun(), renamings.iter().map(|renaming| renaming.new));
        let look_up = |renaming: &ast::Renaming| {
            let Identifier { name, span } = renaming.new;
            let stand_in =
                || Binding::Structure(StructureEntry { structure: Structure::error(), span });
            let binding = self.look_up(namespace, renaming.old.into());
            Some((name, binding.or_else(|| (namespace == Namespace::Structure).then(stand_in))?))
        };
        for (name, binding) in renamings.iter().filter_map(look_up).collect::<Vec<_>>() {
            self.context.scope.bind(name, binding);
        }
    }
}

/// Events with the same effect as `events`, in which each long run of bindings is one table.
fn compact(events: &[Event]) -> Basis {
    let mut compacted = Vec::new();
    for run in events.chunk_by(|one, next| addition(one).is_some() && addition(next).is_some()) {
        let additions: Vec<_> = run.iter().filter_map(addition).collect();
        let tables = additions.iter().enumerate().filter_map(|(index, addition)| match addition {
            Addition::Table(exports) => Some((index, exports)),
            Addition::Binding(..) => None,
        });
        let merged = match tables.max_by_key(|(_, exports)| exports.size()) {
            Some((index, base)) if run.len() > 1 => {
                base.between(&additions[..index], &additions[index + 1..])
            }
            None if run.len() > WORTH_SHARING => Exports::default().between(&[], &additions),
            _ => {
                compacted.extend_from_slice(run);
                continue;
            }
        };
        compacted.push(Event::Open(Layer::Exports(merged)));
    }
    compacted.into()
}

/// What `event` would add to a table, if a table can hold it.
fn addition(event: &Event) -> Option<Addition<'_>> {
    match event {
        Event::Bind(name, binding) => Some(Addition::Binding(*name, binding)),
        Event::Open(Layer::Exports(exports)) => Some(Addition::Table(exports)),
        Event::Open(Layer::Structure(_) | Layer::Library(_)) => None,
    }
}
