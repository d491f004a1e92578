//! Chooses the names that messages use: paths for types, and suggestions for misspellings.

use std::collections::VecDeque;

use flint_ir::{Diagnostic, Name, Span};
use hashbrown::{HashMap, HashSet};

use super::Elaborator;
use super::binding::Binding;
use super::environment::{Namespace, Structure};
use crate::types::{Definition, Printer, Time, TypeFunction, TypeId, TypeName};

/// How many structures to search for the path of a type.
const SEARCH_LIMIT: usize = 2_000;

impl Elaborator<'_> {
    /// A printer for `types` that calls each type name what the user would call it here.
    pub(super) fn printer(&mut self, types: &[TypeId]) -> Printer<'_> {
        let paths = self.paths(types);
        let explicit = self.types.parameters_in(types, Time::default());
        Printer::new(&self.types, paths, &explicit)
    }

    /// Marks `span`, unless it is nowhere or in the Basis Library.
    pub(super) fn with_user_label(
        &self,
        diagnostic: Diagnostic,
        span: Span,
        caption: impl Into<String>,
    ) -> Diagnostic {
        match span == Span::NONE || self.sources.is_library(span) {
            true => diagnostic,
            false => diagnostic.with_label(span, caption),
        }
    }

    /// The text that precedes `span` on its line.
    pub(super) fn line_before(&self, span: Span) -> &[u8] {
        let before =
            self.sources.file(span).map_or(&[][..], |file| &file.text()[..file.range(span).start]);
        before.rsplit(|byte| matches!(byte, b'\n' | b'\r')).next().unwrap_or_default()
    }

    /// The type names in `types`, apart from the primitive ones.
    pub(super) fn declared_names(&mut self, types: &[TypeId]) -> Vec<TypeName> {
        let mut names = Vec::new();
        self.types.for_each_name(types, |name| names.push(name));
        names.retain(|&name| !matches!(self.types.name(name).definition, Definition::Primitive(_)));
        names.sort_unstable();
        names.dedup();
        names
    }

    /// The shortest path in scope for each type name. One that ends in the declared name is better
    /// than an abbreviation of the same length.
    fn paths(&mut self, types: &[TypeId]) -> HashMap<TypeName, String> {
        let wanted: HashSet<_> = self.declared_names(types).into_iter().collect();
        let mut best: HashMap<TypeName, ((usize, bool), String)> = HashMap::new();
        let mut offer = |elaborator: &Self, function, prefix: &str, depth: usize, name: Name| {
            if let TypeFunction::Name(found) = function
                && wanted.contains(&found)
            {
                let cost = (depth, elaborator.types.name(found).name != name);
                if best.get(&found).is_none_or(|(least, _)| cost < *least) {
                    best.insert(found, (cost, format!("{prefix}{name}")));
                }
            }
        };
        if wanted.is_empty() {
            return HashMap::new();
        }

        for name in self.names_in_scope(Namespace::Type) {
            if let Some(Binding::Type(entry)) = self.peek(Namespace::Type, name) {
                offer(self, entry.function, "", 0, name);
            }
        }
        let mut queue: VecDeque<(String, usize, Structure)> = VecDeque::new();
        for name in self.names_in_scope(Namespace::Structure) {
            if let Some(Binding::Structure(entry)) = self.peek(Namespace::Structure, name) {
                queue.push_back((format!("{name}."), 1, entry.structure));
            }
        }
        for _ in 0..SEARCH_LIMIT {
            let Some((prefix, depth, structure)) = queue.pop_front() else { break };
            for (position, &(name, _)) in structure.table().types.iter().enumerate() {
                let function = structure.type_function(position, &mut self.types);
                offer(self, function, &prefix, depth, name);
            }
            let inner = structure.substructures();
            queue.extend(
                inner.map(|(name, inner)| (format!("{prefix}{name}."), depth + 1, inner.clone())),
            );
        }
        let mut paths: HashMap<_, _> =
            best.into_iter().map(|(name, (_, path))| (name, path)).collect();
        // A type that is out of sight is marked if another has its name, as other compilers do.
        let mut taken: HashSet<_> = paths.values().cloned().collect();
        for name in self.declared_names(types).into_iter().rev() {
            paths.entry(name).or_insert_with(|| {
                let mut path = self.types.name(name).name.to_string();
                while !taken.insert(path.clone()) {
                    path.insert_str(0, if path.starts_with('?') { "?" } else { "?." });
                }
                path
            });
        }
        paths
    }
}

/// What SML has in the place of a name from another language.
pub(super) fn native_spelling(namespace: Namespace, name: Name) -> Option<&'static str> {
    Some(match (namespace, name.as_str()) {
        (Namespace::Value, "==") => "=",
        (Namespace::Value, "!=" | "/=") => "<>",
        (Namespace::Value, "&&") => "andalso",
        (Namespace::Value, "||" | "or") => "orelse",
        (Namespace::Value, "%") => "mod",
        (Namespace::Value, "++") => "@",
        (Namespace::Type, "float" | "double") => "real",
        (Namespace::Type, "boolean") => "bool",
        _ => return None,
    })
}
