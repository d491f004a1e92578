//! Finds the types whose values can grow behind whoever holds them.
//!
//! A lazy stream is the example: a program that walks along one needs only the current cell, but a
//! root that still has the first keeps them all. That takes a type that leads back to itself through
//! something that can change, which is a ref, an array, or a function with a ref in its closure.
//!
//! A ref or an array that merely holds such values, as a table does, is not counted. What it keeps
//! alive is what the program last put there.

use flint_ir::{DatatypeId, Type, TypeId, Types};
use hashbrown::{HashMap, HashSet};

use crate::graph::{self, Lists};
use crate::position;

/// A type with more nodes than this is not searched to its end.
const SEARCHED_NODES: u32 = 32;

pub(super) struct Growth {
    datatypes: Vec<bool>,
    /// Among the types that declarations mention.
    types: HashSet<TypeId>,
}

impl Growth {
    pub fn new(types: &Types) -> Self {
        let graph = Graph::new(types);
        let mut grows = vec![false; graph.can_change.len()];
        for members in graph::components(&Lists::group(grows.len(), &graph.edges)) {
            if members.len() > 1 && members.iter().any(|&it| graph.can_change[it as usize]) {
                members.into_iter().for_each(|member| grows[member as usize] = true);
            }
        }
        graph::mark_sources(&mut grows, &graph.fixed_edges);
        let growing = graph.nodes.iter().filter(|&(_, &node)| grows[node as usize]);
        Self { types: growing.map(|(&ty, _)| ty).collect(), datatypes: grows }
    }

    pub fn applies_to(&self, types: &Types, ty: TypeId) -> bool {
        !self.types.is_empty() && self.search(types, ty, &mut { SEARCHED_NODES })
    }

    fn search(&self, types: &Types, ty: TypeId, fuel: &mut u32) -> bool {
        let Some(left) = fuel.checked_sub(1) else { return false };
        *fuel = left;
        let (parts, is_fixed) = parts(types, ty);
        self.types.contains(&ty)
            || matches!(types[ty], Type::Data(datatype, _) if self.datatypes[position(datatype)])
            || is_fixed
                && parts.iter().take(left as usize).any(|&part| self.search(types, part, fuel))
    }
}

/// The types of what a value leads to, and whether it always leads to the same values.
fn parts(types: &Types, ty: TypeId) -> (&[TypeId], bool) {
    match &types[ty] {
        &Type::Record(list) | &Type::Data(_, list) => (&types[list], true),
        Type::Vector(element) => (std::slice::from_ref(element), true),
        Type::Ref(held) | Type::Array(held) => (std::slice::from_ref(held), false),
        &Type::Function { results, .. } => (&types[results], false),
        _ => (&[], true),
    }
}

/// A node for each datatype, and then for each type that their declarations mention.
#[derive(Default)]
struct Graph {
    nodes: HashMap<TypeId, u32>,
    can_change: Vec<bool>,
    edges: Vec<(u32, u32)>,
    /// The edges from a value to those that it holds for good.
    fixed_edges: Vec<(u32, u32)>,
    pending: Vec<TypeId>,
}

impl Graph {
    fn new(types: &Types) -> Self {
        let mut graph =
            Self { can_change: vec![false; types.datatypes().count()], ..Self::default() };
        let node_of = |datatype: DatatypeId| position(datatype) as u32;
        for (id, datatype) in types.datatypes() {
            for &field in datatype.constructors.iter().flat_map(|it| &types[it.fields]) {
                graph.link(node_of(id), field, true);
            }
        }
        let mut instances = Vec::new();
        while let Some(ty) = graph.pending.pop() {
            let (node, (parts, is_fixed)) = (graph.nodes[&ty], parts(types, ty));
            graph.can_change[node as usize] = !is_fixed;
            parts.iter().for_each(|&part| graph.link(node, part, is_fixed));
            if let Type::Data(datatype, arguments) = types[ty] {
                instances.push((node, node_of(datatype), !types[arguments].is_empty()));
                graph.edges.push((node, node_of(datatype)));
                graph.fixed_edges.push((node, node_of(datatype)));
            }
        }
        // An instance may hold its arguments in whatever its declaration has that can change.
        let mut reaches_change = graph.can_change.clone();
        graph::mark_sources(&mut reaches_change, &graph.edges);
        for (node, datatype, has_arguments) in instances {
            graph.can_change[node as usize] = has_arguments && reaches_change[datatype as usize];
        }
        graph
    }

    fn link(&mut self, source: u32, ty: TypeId, is_fixed: bool) {
        let target = *self.nodes.entry(ty).or_insert_with(|| {
            self.pending.push(ty);
            self.can_change.push(false);
            self.can_change.len() as u32 - 1
        });
        self.edges.push((source, target));
        self.fixed_edges.extend(is_fixed.then_some((source, target)));
    }
}
