//! Primitives on values whose representation changes.

use flint_ir::{
    Atom, Atoms, OperandType, Operation, Primitive, Rewriter, Term, Type, Types, Variable,
};

use super::values::select_all;
use super::{Layout, Reshaping};
use crate::flow::Class;

impl Reshaping<'_> {
    /// Rewrites a primitive. One on a cell that has become a record of cells is done on each.
    pub(super) fn operation(
        &mut self,
        rewriter: &mut Rewriter,
        operation: Operation,
        result: Option<Variable>,
    ) -> Term {
        let flow = self.planned.flow;
        let Operation { primitive, operands, .. } = &operation;
        let mut atoms = operands.iter().copied().chain(result.map(Atom::from));
        if !atoms.any(|atom| self.planned.changes(flow.class(atom))) {
            return Term::Primitive(operation);
        }
        if let Some(term) = self.operation_at_home(rewriter, &operation, result) {
            return term;
        }
        let signature = primitive.signature();
        let roles = || signature.operands.iter().copied();
        let typed = roles()
            .zip(operands.iter().copied())
            .chain(signature.result.zip(result.map(Atom::from)));
        let is_cell = |role| {
            matches!(
                role,
                OperandType::RefOfA
                    | OperandType::ArrayOfA
                    | OperandType::VectorOfA
                    | OperandType::TagOfA
            )
        };
        let witness = typed
            .filter(|&(role, _)| is_cell(role) || role == OperandType::A)
            .max_by_key(|&(role, _)| is_cell(role));
        let Some((role, witness)) = witness.filter(|&(_, atom)| flow.class(atom) != Class::PLAIN)
        else {
            return Term::Primitive(operation);
        };
        let (ty, class) = (rewriter.type_of(witness), flow.class(witness));
        let former = rewriter.program.types[rewriter.program.types[operation.types][0]];
        let holds_cells =
            is_cell(role) || matches!(former, Type::Ref(_) | Type::Array(_) | Type::Vector(_));
        let (layout, contents) =
            if holds_cells { self.planned.slot(class, 0) } else { (&Layout::Whole, class) };
        let argument = |types: &Types, ty| if is_cell(role) { types.parts(ty)[0] } else { ty };
        let Layout::Spread(layouts) = layout else {
            let argument = argument(&rewriter.program.types, ty);
            return Term::Primitive(rewriter.operation(*primitive, &[argument], operands));
        };

        let cells = rewriter.program.types.parts(ty);
        let mut columns = Vec::new();
        for (role, &operand) in roles().zip(operands) {
            let mut column = Atoms::new();
            if is_cell(role) || *primitive == Primitive::Same {
                column = select_all(rewriter, operand, 0..cells.len() as u32);
            } else if role == OperandType::A {
                self.spread(rewriter, layout, contents, operand, &mut column);
            } else {
                column.resize(cells.len(), operand);
            }
            columns.push(column);
        }
        let mut values = Atoms::new();
        for (position, cell) in cells.into_iter().enumerate() {
            let operands: Atoms = columns.iter().map(|column| column[position]).collect();
            let argument = argument(&rewriter.program.types, cell);
            let term = Term::Primitive(rewriter.operation(*primitive, &[argument], &operands));
            // The cells have one length, and are made together.
            if matches!(signature.result, Some(OperandType::Int | OperandType::Bool)) {
                return term;
            }
            values.extend(rewriter.bind_all("field", term).into_iter().map(Atom::from));
        }
        match signature.result {
            None => Term::Return(values),
            Some(OperandType::A) => {
                self.assemble(rewriter, layouts, contents, &mut values.into_iter())
            }
            Some(_) => Term::Record(values),
        }
    }
}
