//! Finds names for the types of a message, that mean them at the place of the message.
//!
//! A type name goes by its shortest path, or is marked `?.t` if it has none. A record or function
//! that was declared as an abbreviation goes by that, if it is in reach, and is otherwise written out.

use std::collections::VecDeque;

use flint_ir::{Name, Span};
use hashbrown::{HashMap, HashSet};

use super::Elaborator;
use super::binding::Binding;
use super::environment::{Namespace, Structure};
use crate::types::{Definition, TypeFunction, TypeId, TypeList, TypeName, Vocabulary};

/// How many structures to search for the path of a type.
const SEARCH_LIMIT: usize = 2_000;

/// How many parts of a type to find abbreviations for. No more than this are printed.
const ABBREVIATION_LIMIT: usize = 100;

/// The top-level types of the Basis, each with a structure that has it too.
const TOP_LEVEL: [(&str, &str); 14] = [
    ("array", "Array"),
    ("bool", "Bool"),
    ("char", "Char"),
    ("exn", "General"),
    ("int", "Int"),
    ("list", "List"),
    ("option", "Option"),
    ("order", "General"),
    ("real", "Real"),
    ("ref", "?"),
    ("string", "String"),
    ("unit", "General"),
    ("vector", "Vector"),
    ("word", "Word"),
];

/// A type constructor that the user can write.
#[derive(Clone)]
pub(super) struct Candidate {
    /// The structures that lead to it, each with its dot.
    pub prefix: String,
    /// Where the first of them is declared.
    pub root: Span,
    pub name: Name,
    pub function: TypeFunction,
    is_built_in: bool,
}

impl Candidate {
    fn depth(&self) -> usize {
        self.prefix.matches('.').count()
    }

    /// Whether its structure is named after it, as `Word8Vector` is after `vector` and `Word8Array` is not.
    fn is_at_home(&self) -> bool {
        self.prefix.to_ascii_lowercase().ends_with(&format!("{}.", self.name))
    }

    fn path(&self) -> String {
        format!("{}{}", self.prefix, self.name)
    }
}

impl Elaborator {
    pub(super) fn vocabulary(
        &mut self,
        types: &[TypeId],
        candidates: &mut Option<Vec<Candidate>>,
    ) -> Vocabulary {
        let mut vocabulary = Vocabulary::default();
        for (name, structure) in TOP_LEVEL {
            if self.is_taken(name.into()) {
                vocabulary.qualified.insert(name, format!("{structure}.{name}"));
            }
        }
        let (names, mut compounds) = (self.declared_names(types), self.types.compounds_in(types));
        compounds.retain(|&(ty, head)| match head {
            Some(name) => !matches!(self.types.name(name).definition, Definition::Primitive(_)),
            None => self.types.spelling(ty).is_some(),
        });
        if names.is_empty() && compounds.is_empty() {
            return vocabulary;
        }
        let candidates = candidates.get_or_insert_with(|| self.candidates());
        let best = self.best_paths(&names, candidates);
        for &(ty, head) in compounds.iter().take(ABBREVIATION_LIMIT) {
            let head = head.map(|name| best.get(&name).copied());
            let abbreviation = self.abbreviation(ty, head, candidates);
            vocabulary.abbreviations.extend(abbreviation.map(|path| (ty, path)));
        }
        let mut hidden = HashSet::new();
        for &name in names.iter().rev() {
            let info = self.types.name(name);
            let spelling = info.name.as_str();
            let is_top_level =
                self.is_built_in(info.span) && TOP_LEVEL.iter().any(|row| row.0 == spelling);
            let path = match best.get(&name) {
                Some(candidate) => candidate.path(),
                // The top level has made it up, for a type that nothing determined.
                None if info.span == Span::NONE
                    && matches!(info.definition, Definition::Opaque(_)) =>
                {
                    spelling.into()
                }
                None if is_top_level => {
                    vocabulary.qualified.get(spelling).map_or(spelling, String::as_str).into()
                }
                None => {
                    let mut path = format!("?.{spelling}");
                    while !hidden.insert(path.clone()) {
                        path.insert(0, '?');
                    }
                    path
                }
            };
            vocabulary.paths.insert(name, path);
        }
        vocabulary
    }

    /// Whether the top-level type `name` of the Basis has been shadowed by a different one.
    fn is_taken(&mut self, name: Name) -> bool {
        let original = self.library.top_level(Namespace::Type, name).cloned();
        match (original, self.peek(Namespace::Type, name)) {
            (Some(Binding::Type(original)), Some(Binding::Type(here))) => {
                !self.types.are_equal_functions(original.function, here.function)
            }
            _ => false,
        }
    }

    /// The shortest path for each of `names` that has one. One that ends in the declared name is
    /// better than an abbreviation of the same length.
    fn best_paths<'a>(
        &self,
        names: &[TypeName],
        candidates: &'a [Candidate],
    ) -> HashMap<TypeName, &'a Candidate> {
        let mut best = HashMap::new();
        for candidate in candidates {
            if let TypeFunction::Name(name) = candidate.function
                && names.binary_search(&name).is_ok()
            {
                let cost = |it: &Candidate| {
                    (it.depth(), it.name != self.types.name(name).name, !it.is_at_home())
                };
                let known = best.entry(name).or_insert(candidate);
                if cost(candidate) < cost(known) {
                    *known = candidate;
                }
            }
        }
        best
    }

    /// The path of an abbreviation that shows `ty` better than its parts would. If it applies a type
    /// name, `head` has the path of that, if any.
    fn abbreviation(
        &mut self,
        ty: TypeId,
        head: Option<Option<&Candidate>>,
        candidates: &[Candidate],
    ) -> Option<String> {
        let spelling = self.types.spelling(ty);
        let equal = candidates.iter().filter_map(|candidate| {
            let TypeFunction::Lambda(scheme) = candidate.function else { return None };
            let is_better = match head {
                None => Some(candidate.name) == spelling,
                Some(None) => true,
                // `substring`, and not `char VectorSlice.slice`.
                Some(Some(head)) => {
                    candidate.is_built_in && candidate.depth() == 0 && head.depth() > 0
                }
            };
            let is_equal = is_better
                && scheme.parameters == TypeList::EMPTY
                && self.types.are_equal(scheme.body, ty)
                && !self.types.have_error(&[scheme.body]);
            let is_original = head.is_none() && self.types.canonical(scheme.body) == ty;
            is_equal
                .then_some(((!is_original, candidate.depth(), !candidate.is_at_home()), candidate))
        });
        equal.min_by_key(|&(cost, _)| cost).map(|(_, candidate)| candidate.path())
    }

    /// The type constructors in scope and in its structures, the nearest first.
    pub(super) fn candidates(&mut self) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        for name in self.names_in_scope(Namespace::Type) {
            if let Some(Binding::Type(entry)) = self.peek(Namespace::Type, name) {
                let (function, is_built_in) = (entry.function, self.is_built_in(entry.span));
                let (prefix, root) = (String::new(), Span::NONE);
                candidates.push(Candidate { prefix, root, name, function, is_built_in });
            }
        }
        let mut queue: VecDeque<(String, Span, Structure)> = VecDeque::new();
        for name in self.names_in_scope(Namespace::Structure) {
            if let Some(Binding::Structure(entry)) = self.peek(Namespace::Structure, name) {
                queue.push_back((format!("{name}."), entry.span, entry.structure));
            }
        }
        for _ in 0..SEARCH_LIMIT {
            let Some((prefix, root, structure)) = queue.pop_front() else { break };
            for (position, (name, entry)) in structure.table().types.iter().enumerate() {
                let function = structure.type_function(position, &mut self.types);
                let is_built_in = self.is_built_in(entry.span);
                candidates.push(Candidate {
                    prefix: prefix.clone(),
                    root,
                    name: *name,
                    function,
                    is_built_in,
                });
            }
            let inner = structure.substructures();
            queue.extend(
                inner.map(|(name, inner)| (format!("{prefix}{name}."), root, inner.clone())),
            );
        }
        candidates
    }
}
