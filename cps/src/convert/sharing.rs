//! Describes a type to the runtime, so that `sys.share` knows which objects it may merge.
//!
//! [`flint_abi::sharing`] has the form of a description.

use flint_abi::sharing::{NodeKind, ROOT};
use flint_ir::{DatatypeId, Type, TypeId, TypeList, Types};
use hashbrown::HashMap;

use crate::Representation;
use crate::layout::{Layouts, Variant};

/// A datatype that is not regular has endless instances. Those beyond this many are left alone.
const MOST_NODES: usize = 10_000;

/// A field: how it is held and, if it is traced, its node.
type Part = (Representation, u32);

const OPAQUE: Part = (Representation::Traced, 0);

/// A type, with the parts that its arguments have.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Node {
    Opaque,
    Object { is_mutable: bool, fields: Vec<Part> },
    Data(DatatypeId, Vec<Part>),
}

pub(super) fn describe(types: &Types, layouts: &Layouts<'_>, ty: TypeId) -> Vec<u8> {
    let mut graph = Graph {
        types,
        layouts,
        nodes: vec![Node::Opaque; ROOT as usize + 1],
        numbers: HashMap::new(),
        known: HashMap::new(),
    };
    let root = graph.part(ty, &[]);
    let mut definitions =
        vec![(NodeKind::Opaque, vec![]), (NodeKind::Transparent, vec![vec![root]])];
    while let Some(node) = graph.nodes.get(definitions.len()) {
        definitions.push(graph.define(node.clone()));
    }

    let mut words = vec![0; definitions.len()];
    for (number, (kind, variants)) in definitions.into_iter().enumerate() {
        let start = words.len();
        words[number] = start as u32;
        words.resize(start + 1 + variants.len(), kind as u32);
        for (tag, fields) in variants.into_iter().enumerate() {
            words[start + 1 + tag] = words.len() as u32;
            let traced = fields.iter().filter(|field| field.0 == Representation::Traced);
            words.push(fields.iter().map(|field| field.0.bytes()).sum());
            words.push(traced.clone().count() as u32);
            words.extend(traced.map(|field| field.1));
        }
    }
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

struct Graph<'a> {
    types: &'a Types,
    layouts: &'a Layouts<'a>,
    nodes: Vec<Node>,
    numbers: HashMap<Node, u32>,
    /// The parts found so far under the current arguments, so that a type is walked as a graph.
    known: HashMap<TypeId, Part>,
}

impl Graph<'_> {
    /// `arguments` are those of the datatype in whose declaration `ty` is written, if any.
    fn part(&mut self, ty: TypeId, arguments: &[Part]) -> Part {
        if let Some(&part) = self.known.get(&ty) {
            return part;
        }
        let representation = self.layouts.representation(ty);
        let object = |is_mutable, fields| Node::Object { is_mutable, fields };
        let node = match self.types[ty] {
            Type::Variable(variable) => {
                return arguments.get(variable.position as usize).copied().unwrap_or(OPAQUE);
            }
            _ if !self.layouts.may_be_pointer(ty) || self.nodes.len() >= MOST_NODES => {
                return (representation, 0);
            }
            Type::IntInf => object(false, vec![]),
            Type::Record(fields) => object(false, self.parts(fields, arguments)),
            Type::Vector(element) => object(false, vec![self.part(element, arguments)]),
            Type::Ref(held) | Type::Array(held) => object(true, vec![self.part(held, arguments)]),
            Type::Object { fixed, mutable } => {
                object(true, [fixed, mutable].map(|it| self.parts(it, arguments)).concat())
            }
            // A part does not say what a constructor makes of its arguments.
            Type::Data(datatype, _) if self.types[datatype].arities.iter().any(|&it| it > 0) => {
                return OPAQUE;
            }
            Type::Data(datatype, list) => Node::Data(datatype, self.parts(list, arguments)),
            _ => return OPAQUE,
        };
        let number = self.numbers.entry(node).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            self.nodes.len() as u32 - 1
        });
        self.known.insert(ty, (representation, *number));
        (representation, *number)
    }

    fn parts(&mut self, list: TypeList, arguments: &[Part]) -> Vec<Part> {
        self.types[list].iter().map(|&ty| self.part(ty, arguments)).collect()
    }

    /// A node's kind, and the fields of each of its variants.
    fn define(&mut self, node: Node) -> (NodeKind, Vec<Vec<Part>>) {
        match node {
            Node::Opaque => (NodeKind::Opaque, vec![]),
            Node::Object { is_mutable: true, fields } => (NodeKind::Mutable, vec![fields]),
            Node::Object { is_mutable: false, fields } => (NodeKind::Immutable, vec![fields]),
            Node::Data(datatype, arguments) => {
                self.known = HashMap::new();
                let variants = &self.layouts.datatype(datatype).variants;
                let is_transparent = variants.iter().any(|it| matches!(it, Variant::Transparent));
                let lists = self.types[datatype].constructors.iter().map(|it| it.fields);
                let blocks = lists.filter(|&fields| fields != TypeList::EMPTY);
                let kind = if is_transparent { NodeKind::Transparent } else { NodeKind::Immutable };
                (kind, blocks.map(|fields| self.parts(fields, &arguments)).collect())
            }
        }
    }
}
