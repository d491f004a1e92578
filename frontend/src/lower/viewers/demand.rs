//! Finds the type variables whose values are ever shown.
//!
//! A variable is shown if it is part of a type that is, and then so is each type that a use of its
//! declaration gives for it.

use hashbrown::{HashMap, HashSet};

use crate::typed::{Declaration, ExpressionKind, PatternKind, Program, Value};
use crate::types::{TypeId, View};

/// Those that follow from showing these types.
pub(super) fn shown_variables(
    program: &Program,
    shown: impl Iterator<Item = TypeId>,
) -> HashSet<TypeId> {
    let types = &program.types;
    let (mut pending, mut seen) = (Vec::from_iter(shown), HashSet::new());
    let (mut variables, mut instances) = (HashSet::new(), None);
    while let Some(ty) = pending.pop() {
        if types.is_abstract(ty) || !seen.insert(types.canonical(ty)) {
            continue;
        }
        match types.view(ty) {
            View::Parameter { id, .. } => {
                variables.insert(id);
                let instances = instances.get_or_insert_with(|| self::instances(program));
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

/// The types that each parameter of a declaration is used at.
fn instances(Program { tree, types, library, user, .. }: &Program) -> HashMap<TypeId, Vec<TypeId>> {
    let local = tree.expressions.values().flat_map(|expression| match &expression.kind {
        ExpressionKind::Let(declarations, _) => &declarations[..],
        _ => &[],
    });
    let mut parameters_of = HashMap::new();
    for declaration in library.iter().chain(user).chain(local) {
        match *declaration {
            Declaration::Val { parameters, pattern, .. } => {
                tree.walk_pattern(pattern, &mut |kind| {
                    if let PatternKind::Variable(variable) | PatternKind::Layered(variable, _) =
                        *kind
                    {
                        parameters_of.insert(variable, parameters);
                    }
                })
            }
            Declaration::Functions { parameters, ref functions, .. } => {
                parameters_of.extend(functions.iter().map(|&(function, _)| (function, parameters)));
            }
            Declaration::Exception(..) => {}
        }
    }
    let mut instances: HashMap<_, Vec<_>> = HashMap::new();
    for expression in tree.expressions.values() {
        if let ExpressionKind::Value(Value::Variable(variable), arguments) = expression.kind
            && let Some(&parameters) = parameters_of.get(&variable)
        {
            for (&parameter, &argument) in types.list(parameters).iter().zip(types.list(arguments))
            {
                instances.entry(types.canonical(parameter)).or_default().push(argument);
            }
        }
    }
    instances
}
