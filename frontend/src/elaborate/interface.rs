//! What the library shows of itself, for reports that should speak as its users do.
//!
//! `TextIO.openIn` is declared as `FileInput.openIn`, and a substring is a `Slice`. No program can
//! write either name, so a backtrace and a printed value do not have them.

use flint_ir::Name;
use hashbrown::{HashMap, HashSet};

use super::Elaborator;
use super::binding::Binding;
use super::environment::{Namespace, Structure, StructureEntry};
use crate::syntax::shelves::Shelves;
use crate::typed::{Declaration, ExpressionKind, PatternKind, Showing, Value, VariableId};
use crate::types::{DatatypeId, TypeId};

impl Elaborator {
    /// Tells the sources the public names of the library's values, and finds the datatypes of the
    /// Basis whose constructors have none.
    pub(crate) fn publish_library(&mut self) -> Showing {
        let mut public = Vec::new();
        for (name, binding) in self.library.public_bindings() {
            match binding {
                Binding::Value(entry) => public.push((None, name, entry.identity.value)),
                Binding::Structure(entry) => add_values(name, &entry.structure, &mut public),
                _ => {}
            }
        }
        let (declared, written) = (self.names_as_declared(), self.written_names());
        let (mut best, mut shown) = (HashMap::new(), HashSet::new());
        for (structure, name, value) in public {
            match value {
                Value::Constructor(constructor) => _ = shown.insert(constructor.datatype),
                Value::Variable(variable) if let Some(&own) = declared.get(&variable) => {
                    let name = name.within(structure);
                    let text = name.as_str();
                    let is_written = written.contains(text.as_bytes());
                    let rank = (structure.is_none(), !is_written, name != own, text.len(), name);
                    let known = best.entry(own).or_insert(rank);
                    *known = rank.min(*known);
                }
                _ => {}
            }
        }
        drop(written);
        let name = |own: Name| (own, best.get(&own).map(|rank| rank.4));
        self.sources.set_public_names(declared.into_values().map(name));

        let is_private = |&datatype: &DatatypeId| {
            let file = self.sources.file(self.types.datatype(datatype).span);
            !shown.contains(&datatype) && file.is_some_and(|it| it.path().starts_with("<basis>"))
        };
        let private_datatypes = self.types.datatype_ids().filter(is_private).collect();
        Showing { view: self.view_type(), private_datatypes }
    }

    fn view_type(&mut self) -> Option<TypeId> {
        let text = self.library.ready(Shelves::all(), Namespace::Structure, "ValueText".into());
        let Binding::Structure(StructureEntry { structure, .. }) = text? else { return None };
        let position = structure.table().position(Namespace::Type, "view".into())?;
        let function = structure.type_function(position, &mut self.types);
        Some(self.types.apply_function(function, &[]))
    }

    /// The qualified name of the declaration that each top-level variable of the library stands for.
    fn names_as_declared(&self) -> HashMap<VariableId, Name> {
        let (tree, mut names) = (&self.tree, HashMap::new());
        let own = |variable: VariableId, structure| tree.variables[variable].name.within(structure);
        for declaration in &self.library.declarations {
            match *declaration {
                Declaration::Functions { ref functions, structure, .. } => {
                    names.extend(functions.iter().map(|&(it, _)| (it, own(it, structure))));
                }
                Declaration::Val { pattern, expression, structure, .. } => {
                    let PatternKind::Variable(variable) = tree.patterns[pattern].kind else {
                        continue;
                    };
                    let alias = match tree.expressions[expression].kind {
                        ExpressionKind::Value(Value::Variable(other), _) => names.get(&other),
                        _ => None,
                    };
                    let name = alias.copied().unwrap_or_else(|| own(variable, structure));
                    names.insert(variable, name);
                }
                Declaration::Exception(..) => {}
            }
        }
        names
    }

    /// The qualified names in the user's code. They choose among the names of one function.
    fn written_names(&self) -> HashSet<&[u8]> {
        let values = self.tree.expressions.values();
        let values = values.filter(|it| matches!(it.kind, ExpressionKind::Value(..)));
        let texts = values.filter(|it| !self.sources.is_library(it.span)).filter_map(|it| {
            let file = self.sources.file(it.span)?;
            file.text().get(file.range(it.span))
        });
        texts.filter(|text| text.contains(&b'.')).collect()
    }
}

fn add_values(path: Name, structure: &Structure, found: &mut Vec<(Option<Name>, Name, Value)>) {
    found.extend(structure.values().map(|(name, value)| (Some(path), name, value)));
    for (name, inner) in structure.substructures() {
        add_values(name.within(Some(path)), inner, found);
    }
}
