//! The pieces of code that loops are made of.

use flint_ir::{
    Arm, Atom, Atoms, Builder, BuiltinException, Literal, MAXIMUM_LENGTH, Pattern, Primitive, Term,
    Type, TypeId, Variables,
};

/// The constructor with no fields of `list` and of `option`, and the other.
pub(super) const EMPTY: u32 = 0;
pub(super) const FULL: u32 = 1;

/// Raises `Size` as `tabulate` does.
pub(super) fn check_size(builder: &mut Builder, count: Atom, is_length: bool) {
    let count = convert(builder, count, TypeId::INT);
    // As unsigned numbers, negative ones are above either limit.
    let limit =
        builder.program.constants.int(if is_length { MAXIMUM_LENGTH as i64 } else { i64::MAX });
    let test = builder.operation(Primitive::LessOrEqualUnsigned, &[TypeId::INT], &[count, limit]);
    builder.require(test, BuiltinException::Size);
}

pub(super) fn call(builder: &Builder, function: Atom, arguments: Atoms) -> Term {
    Term::Call { function, arguments, span: builder.span }
}

/// Switches on a list, an option or a boolean. `full` is given the fields of the second constructor.
pub(super) fn inspect(
    builder: &mut Builder,
    scrutinee: Atom,
    empty: impl FnOnce(&mut Builder) -> Term,
    full: impl FnOnce(&mut Builder, &[Atom]) -> Term,
) -> Term {
    let ty = builder.type_of(scrutinee);
    let types = builder.program.types.constructor_fields(ty, FULL);
    let types = builder.program.types.to_vec(types);
    let fields: Variables = ["element", "rest"]
        .into_iter()
        .zip(types)
        .map(|(name, ty)| builder.variable(name, ty))
        .collect();
    let atoms: Atoms = fields.iter().map(|&field| field.into()).collect();
    let arms = vec![
        Arm {
            pattern: Pattern::Constructor(EMPTY),
            fields: Variables::new(),
            body: builder.body(empty),
        },
        Arm {
            pattern: Pattern::Constructor(FULL),
            fields,
            body: builder.body(|builder| full(builder, &atoms)),
        },
    ];
    Term::Switch { scrutinee, arms, default: None }
}

pub(super) fn if_less(
    builder: &mut Builder,
    operands: [Atom; 2],
    then: impl FnOnce(&mut Builder) -> Term,
    otherwise: impl FnOnce(&mut Builder) -> Term,
) -> Term {
    let test = builder.operation(Primitive::Less, &[TypeId::INT], &operands);
    Term::Branch { test, then: builder.body(then), otherwise: builder.body(otherwise) }
}

/// Applies a primitive at the type of the elements of its first operand.
pub(super) fn on_elements(
    builder: &mut Builder,
    primitive: Primitive,
    operands: &[Atom],
) -> Variables {
    let sequence = builder.type_of(operands[0]);
    let element = builder.program.types.parts(sequence);
    let operation = builder.operation(primitive, &element, operands);
    builder.bind_all("result", Term::Primitive(operation))
}

/// Adds or subtracts one.
pub(super) fn step(builder: &mut Builder, primitive: Primitive, number: Atom) -> Atom {
    let ty = builder.type_of(number);
    let one = integer(builder, ty, 1);
    let operation = builder.operation(primitive, &[ty], &[number, one]);
    builder.bind("next", Term::Primitive(operation)).into()
}

/// The same integer at another width.
pub(super) fn convert(builder: &mut Builder, number: Atom, to: TypeId) -> Atom {
    let from = builder.type_of(number);
    if from == to {
        return number;
    }
    let operation = builder.operation(Primitive::SignExtend, &[from, to], &[number]);
    builder.bind("index", Term::Primitive(operation)).into()
}

pub(super) fn integer(builder: &mut Builder, ty: TypeId, value: i64) -> Atom {
    let Type::Int(width) = builder.program.types[ty] else {
        unreachable!("counts have a fixed width")
    };
    builder.program.constants.intern(Literal::Int(width, value)).into()
}
