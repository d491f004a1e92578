//! Replaces opaque types by their implementations, for lowering, and remembers what they hid.

use flint_ir::Name;
use hashbrown::HashSet;

use super::{
    Definition, Head, Kind, Primitive, Scheme, Time, TypeFunction, TypeId, TypeName, Types, View,
};

impl Types {
    /// Reveals every type, and shortens every chain of links.
    pub(crate) fn reveal(&mut self) {
        self.reveal_nodes((0..self.nodes.len() as u32).map(TypeId));
    }

    /// The same for only the types that `pending` reach, be it through a datatype or an
    /// implementation.
    pub(crate) fn reveal_from(&mut self, mut pending: Vec<TypeId>) {
        let (mut nodes, mut seen, mut seen_names) = (Vec::new(), HashSet::new(), HashSet::new());
        while let Some(ty) = pending.pop() {
            if !seen.insert(ty) {
                continue;
            }
            nodes.push(ty);
            let mut next = None;
            match self.node(ty).kind {
                Kind::Link(target) => pending.push(target),
                Kind::Compound(head, children) => {
                    pending.extend(&self.children[children.range()]);
                    next = if let Head::Name(name) = head { Some(name) } else { None };
                }
                _ => {}
            }
            while let Some(name) = next.take().filter(|&name| seen_names.insert(name)) {
                let info = &self.names[name];
                pending.extend(info.constant);
                pending.extend(info.specified.iter().map(|(_, scheme)| scheme.body));
                match info.definition {
                    Definition::Opaque(TypeFunction::Name(hidden)) => next = Some(hidden),
                    Definition::Opaque(TypeFunction::Lambda(hidden)) => pending.push(hidden.body),
                    Definition::Datatype(datatype) => {
                        let constructors = &self.datatype(datatype).constructors;
                        pending.extend(constructors.iter().filter_map(|it| it.argument));
                    }
                    _ => {}
                }
            }
        }
        self.reveal_nodes(nodes.iter().copied());
    }

    fn reveal_nodes(&mut self, nodes: impl Iterator<Item = TypeId> + Clone) {
        self.hiders.clear();
        for ty in nodes.clone() {
            let root = self.find(ty);
            if let Kind::Compound(Head::Name(name), _) = self.node(root).kind
                && let Definition::Opaque(_) = self.names[name].definition
            {
                self.hiders.insert(ty, name);
            }
        }
        let mut new = self.nodes.len();
        nodes.for_each(|ty| self.reveal_node(ty));
        while new < self.nodes.len() {
            self.reveal_node(TypeId(new as u32));
            new += 1;
        }
    }

    fn reveal_node(&mut self, ty: TypeId) {
        if let Kind::Compound(Head::Name(name), children) = self.node(ty).kind
            && let Definition::Opaque(implementation) = self.names[name].definition
            && !self.is_exhausted()
        {
            let arguments = self.children[children.range()].to_vec();
            let revealed = self.apply_function(implementation, &arguments);
            self.node_mut(ty).kind = Kind::Link(revealed);
        }
        self.find(ty);
    }

    /// Whether the program saw `ty` as opaque. The library's arrays, vectors and slices, such as
    /// `Word8Array.array`, hide nothing from a reader.
    pub(crate) fn is_abstract(&self, ty: TypeId) -> bool {
        let is_sequence = match self.view(ty) {
            View::Primitive(primitive, _) => {
                matches!(primitive, Primitive::Array | Primitive::Vector)
            }
            View::Datatype(datatype, _) => self.datatype(datatype).is_named_slice(),
            _ => false,
        };
        let hider = self.hiders.get(&ty).map(|&name| &self.names[name]);
        hider.is_some_and(|it| !it.has_constructors && (!is_sequence || it.time >= Time::USER))
    }

    /// The name by which the program saw `ty`, if it is a datatype behind an opaque signature.
    pub(crate) fn seal(&self, ty: TypeId) -> Option<TypeName> {
        self.hiders.get(&ty).copied().filter(|&name| !self.names[name].specified.is_empty())
    }

    /// Notes the types that an opaque signature gives to the constructors of a datatype.
    pub(crate) fn specify(&mut self, name: TypeName, constructors: Box<[(Name, Scheme)]>) {
        self.name_mut(name).specified = constructors;
    }
}
