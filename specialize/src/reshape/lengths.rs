//! A sequence whose elements are dropped becomes its length. Of its operations, only the checks stay.

use flint_ir::{
    BuiltinException, MAXIMUM_LENGTH, Operation, Primitive, Rewriter, Term, TypeId, Variable,
};

use super::{Layout, Reshaping};
use crate::traffic::sequences;

impl Reshaping<'_> {
    /// Rewrites a binding if it is an operation on such a sequence, and says whether it was.
    pub(super) fn keeps_only_length(
        &self,
        rewriter: &mut Rewriter,
        variables: &[Variable],
        term: &Term,
    ) -> bool {
        use Primitive::*;
        let Term::Primitive(operation @ Operation { primitive, operands, span, .. }) = term else {
            return false;
        };
        let is_dropped = |sequence| {
            let class = self.planned.flow.class(sequence);
            self.planned.changes(class) && *self.planned.slot(class, 0).0 == Layout::Dropped
        };
        if !sequences(operation, variables.first().copied()).next().is_some_and(is_dropped) {
            return false;
        }
        rewriter.at(*span, |builder| match primitive {
            ArrayNew | ArrayAllocate => {
                let limit = builder.program.constants.int(MAXIMUM_LENGTH as i64);
                let fits =
                    builder.operation(LessOrEqualUnsigned, &[TypeId::INT], &[operands[0], limit]);
                builder.require(fits, BuiltinException::Size);
            }
            ArrayGet | ArraySet | VectorGet => {
                let within =
                    builder.operation(LessUnsigned, &[TypeId::INT], &[operands[1], operands[0]]);
                builder.require(within, BuiltinException::Subscript);
            }
            _ => {}
        });
        if let ArrayNew | ArrayAllocate | ArrayFreeze | ArrayLength | VectorLength = primitive {
            rewriter.push([variables[0]], Term::Return(operands[..1].into()));
        }
        true
    }
}
