//! Chooses the names that messages use: paths for types, and suggestions for misspellings.

use std::collections::VecDeque;

use flint_ir::{Diagnostic, Name, Span};
use hashbrown::{HashMap, HashSet};

use super::Elaborator;
use super::environment::{Namespace, Structure};
use super::scope::Binding;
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
        best.into_iter().map(|(name, (_, path))| (name, path)).collect()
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

/// The candidate that `name` is most likely a misspelling of.
pub(super) fn nearest(name: Name, candidates: Vec<Name>) -> Option<Name> {
    let text = name.as_str();
    let tolerance = (text.len() / 3).min(4);
    let score = |candidate: Name| {
        let other = candidate.as_str();
        let distance = match other.eq_ignore_ascii_case(text) {
            true => 0,
            false if other.len().abs_diff(text.len()) > tolerance || text.len() > 100 => {
                return None;
            }
            false => edit_distance(text.as_bytes(), other.as_bytes()),
        };
        (distance <= tolerance && candidate != name).then_some((distance, candidate))
    };
    candidates.into_iter().filter_map(score).min().map(|(_, candidate)| candidate)
}

/// The fewest insertions, deletions, replacements and swaps of neighbours between two texts.
fn edit_distance(left: &[u8], right: &[u8]) -> usize {
    let mut rows: Vec<Vec<usize>> = vec![(0..=right.len()).collect()];
    for (i, &own) in left.iter().enumerate() {
        let mut row = vec![i + 1];
        for (j, &other) in right.iter().enumerate() {
            let mut least =
                (rows[i][j] + usize::from(own != other)).min(rows[i][j + 1] + 1).min(row[j] + 1);
            if i > 0 && j > 0 && own == right[j - 1] && other == left[i - 1] {
                least = least.min(rows[i - 1][j - 1] + 1);
            }
            row.push(least);
        }
        rows.push(row);
    }
    rows[left.len()][right.len()]
}
