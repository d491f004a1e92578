//! Finds the type variables whose values are ever shown.
//!
//! A variable is shown if it is part of a type that is, and then so is each type that a use of its
//! declaration gives for it.

use hashbrown::{HashMap, HashSet};

use crate::typed::{Declaration, ExpressionKind, Node, Tree, Value};
use crate::types::{TypeId, TypeList, Types, View};

/// Those that `code` shows.
pub(super) fn shown_variables<'a>(
    tree: &'a Tree,
    types: &Types,
    code: Vec<Node<'a>>,
) -> HashSet<TypeId> {
    let (viewers, mut instances) = survey(tree, types, code);
    let shown = viewers.iter().filter_map(|&viewer| match types.view(viewer) {
        View::Function(shown, _) => Some(shown),
        _ => None,
    });
    let (mut pending, mut seen) = (Vec::from_iter(shown), HashSet::new());
    let mut variables = HashSet::new();
    while let Some(ty) = pending.pop() {
        if types.is_abstract(ty) || !seen.insert(types.canonical(ty)) {
            continue;
        }
        match types.view(ty) {
            View::Parameter { id, .. } => {
                variables.insert(id);

                pending.extend(instances.remove(&id).into_iter().flatten());
            }
            View::Primitive(_, parts) | View::Record(_, parts) => pending.extend(parts),
            View::Datatype(datatype, parts) => {
                pending.extend(parts.iter().copied().chain(types.captured(datatype)));
            }
            View::Function(..) | View::Formal => {}
        }
    }
    variables
}

/// The types of the uses of `value.view`, and those that each parameter of a declaration is used at.
fn survey<'a>(
    tree: &'a Tree,
    types: &Types,
    mut code: Vec<Node<'a>>,
) -> (Vec<TypeId>, HashMap<TypeId, Vec<TypeId>>) {
    let (mut viewers, mut uses, mut parameters_of) = (Vec::new(), Vec::new(), HashMap::new());
    tree.walk(&mut code, |node| match node {
        Node::Declaration(
            declaration @ &(Declaration::Val { parameters, .. }
            | Declaration::Functions { parameters, .. }),
        ) if parameters != TypeList::EMPTY => {
            tree.for_each_bound(declaration, |it| _ = parameters_of.insert(it, parameters));
        }
        Node::Expression(expression) => match tree.expressions[expression].kind {
            ExpressionKind::Value(Value::Variable(it), arguments)
                if arguments != TypeList::EMPTY =>
            {
                uses.push((it, arguments));
            }
            ref kind if kind.is_view() => viewers.push(tree.expressions[expression].ty),
            _ => {}
        },
        Node::Declaration(_) | Node::Pattern(_) => {}
    });
    let mut instances: HashMap<_, Vec<_>> = HashMap::new();
    for (variable, arguments) in uses {
        let parameters = parameters_of.get(&variable).map_or(&[][..], |&it| types.list(it));
        for (&parameter, &argument) in parameters.iter().zip(types.list(arguments)) {
            instances.entry(types.canonical(parameter)).or_default().push(argument);
        }
    }
    (viewers, instances)
}
