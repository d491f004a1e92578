//! The datatypes whose declarations no typed rewrite may change.

use flint_ir::{BodyId, DatatypeId, Program, Term, Type, TypeId, Types};
use hashbrown::{HashMap, HashSet};

/// The type that a term looks inside other than by a switch, if any.
pub(crate) fn inspected_type(program: &Program, term: &Term) -> Option<TypeId> {
    let (Term::Primitive(operation) | Term::Branch { test: operation, .. }) = term else {
        return None;
    };
    operation.primitive.is_structural().then(|| program.types[operation.types][0])
}

/// The datatypes that something looks inside other than by a switch: `bool`, which primitives give,
/// and those that the program's results, the `inspected` types of all its terms or the values of
/// other phrases can reach.
pub(crate) fn exposed_datatypes(
    program: &Program,
    mut inspected: Vec<TypeId>,
) -> HashSet<DatatypeId> {
    inspected.extend(program.crossing_types());
    inspected_datatypes(program, inspected)
}

/// Every type that values of the `crossing` ones can reach. A datatype that is not regular has
/// instances without end, so those past a limit are given back apart.
pub(crate) fn crossing_instances(
    types: &mut Types,
    mut crossing: Vec<TypeId>,
) -> (HashSet<TypeId>, Vec<TypeId>) {
    const MOST_INSTANCES: u32 = 500;
    let (mut reached, mut counts, mut excess) = (HashSet::new(), HashMap::new(), Vec::new());
    while let Some(ty) = crossing.pop() {
        if !reached.insert(ty) {
            continue;
        }
        crossing.extend(types.parts(ty));
        let Type::Data(datatype, _) = types[ty] else { continue };
        if *counts.entry(datatype).and_modify(|count| *count += 1).or_insert(1) > MOST_INSTANCES {
            excess.push(ty);
            continue;
        }
        for constructor in 0..types[datatype].constructors.len() as u32 {
            let fields = types.constructor_fields(ty, constructor);
            crossing.extend(&types[fields]);
        }
    }
    (reached, excess)
}

/// The same as [`exposed_datatypes`], leaving other phrases aside.
pub(crate) fn inspected_datatypes(
    program: &Program,
    inspected: Vec<TypeId>,
) -> HashSet<DatatypeId> {
    let mut waiting = with_type_arguments(program, inspected);
    waiting.push(TypeId::BOOL);
    result_types(program, program.main, &mut waiting);

    let types = &program.types;
    let (mut seen, mut exposed) = (HashSet::new(), HashSet::new());
    while let Some(ty) = waiting.pop() {
        if !seen.insert(ty) {
            continue;
        }
        waiting.extend(types.parts(ty));
        if let Type::Data(datatype, _) = types[ty]
            && exposed.insert(datatype)
        {
            waiting.extend(types[datatype].constructors.iter().flat_map(|it| &types[it.fields]));
        }
    }
    exposed
}

/// Types that are compared or hashed, and all that their variables may stand for: a comparison sees
/// through a type variable, though not into a cell.
pub(crate) fn with_type_arguments(program: &Program, mut compared: Vec<TypeId>) -> Vec<TypeId> {
    let (types, mut waiting, mut seen) = (&program.types, compared.clone(), HashSet::new());
    while let Some(ty) = waiting.pop() {
        match types[ty] {
            Type::Variable(_) => {
                program.walk(program.main, &mut |_, term| {
                    if let Term::Instantiate { types: list, .. }
                    | Term::Pack { witnesses: list, .. } = *term
                    {
                        compared.extend(&types[list]);
                    }
                });
                break;
            }
            Type::Ref(_) | Type::Array(_) => {}
            _ if !types.is_closed(ty) && seen.insert(ty) => waiting.extend(types.parts(ty)),
            _ => {}
        }
    }
    compared
}

fn result_types(program: &Program, body: BodyId, found: &mut Vec<TypeId>) {
    match &program[body].tail {
        Term::Return(atoms) => found.extend(atoms.iter().map(|&atom| program.declared_type(atom))),
        Term::Call { function, .. } => {
            let (_, results) = program.types.function_parts(program.declared_type(*function));
            found.extend(&program.types[results]);
        }
        tail => program.for_each_body(tail, |_, inner| result_types(program, inner, found)),
    }
}
