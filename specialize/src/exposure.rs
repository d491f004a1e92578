//! The datatypes whose declarations no typed rewrite may change.

use flint_ir::{BodyId, DatatypeId, Program, Term, Type, TypeId};
use hashbrown::HashSet;

/// The type that a term looks inside other than by a switch, if any.
pub(crate) fn inspected_type(program: &Program, term: &Term) -> Option<TypeId> {
    let (Term::Primitive(operation) | Term::Branch { test: operation, .. }) = term else {
        return None;
    };
    operation.primitive.is_structural().then(|| program.types[operation.types][0])
}

/// The datatypes that something looks inside other than by a switch: `bool`, which primitives give,
/// and those that the program's results or the `inspected` types of all its terms can reach.
pub(crate) fn exposed_datatypes(program: &Program, inspected: Vec<TypeId>) -> HashSet<DatatypeId> {
    let mut waiting = inspected;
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
