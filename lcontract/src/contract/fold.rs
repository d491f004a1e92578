//! Primitives whose result is known, or that can do less.

use flint_ir::{
    Atom, Effects, Evaluation, Literal, Operation, Primitive, Program, Rewriter, Term, Type,
    TypeId, evaluate,
};
use smallvec::SmallVec;

use super::Contraction;
use super::knowledge::Fact;

impl Contraction<'_> {
    pub(super) fn primitive(&mut self, rewriter: &mut Rewriter, operation: Operation) -> Term {
        let program = &mut *rewriter.program;
        let simpler = match self.fold(program, &operation) {
            Some(value) => Term::value(value),
            None => match weaken(program, &operation) {
                Some(weaker) => Term::Primitive(weaker),
                None => return Term::Primitive(operation),
            },
        };
        if !self.report.permits("folded operations", rewriter.span) {
            return Term::Primitive(operation);
        }
        self.exchange(&Term::Primitive(operation), simpler)
    }

    /// The operand that an operation gives without raising, if that is known.
    pub(super) fn fold(&self, program: &mut Program, operation: &Operation) -> Option<Atom> {
        self.evaluate(program, operation)
            .or_else(|| identity(program, operation))
            .or_else(|| self.round_trip(program, operation))
    }

    /// Runs an operation on constants now. One that would raise is left to do so when it runs.
    fn evaluate(&self, program: &mut Program, operation: &Operation) -> Option<Atom> {
        let Operation { primitive, types, operands, .. } = operation;
        if primitive.effects().contains(Effects::ROUNDS) && self.known.census.sets_rounding_mode() {
            return None;
        }
        let literals = operands.iter().map(|operand| Some(&program.constants[operand.constant()?]));
        let literals = literals.collect::<Option<SmallVec<[_; 4]>>>()?;
        let Evaluation::Value(value) = evaluate(*primitive, &program.types[*types], &literals)
        else {
            return None;
        };
        drop(literals);
        Some(program.constants.intern(value).into())
    }

    /// Sees a conversion undo another that lost nothing.
    fn round_trip(&self, program: &mut Program, outer: &Operation) -> Option<Atom> {
        use Primitive::*;
        let Fact::Computed(inner, _) = self.known.fact(*outer.operands.first()?)? else {
            return None;
        };
        let original = *inner.operands.first()?;
        let undoes = match (inner.primitive, outer.primitive) {
            (BigFromInt, BigToInt) | (BigFromInt | BigFromWord, BigLowBits) => true,
            (SignExtend, ConvertChecked) | (SignExtend | ZeroExtend, SignExtend | ZeroExtend) => {
                widens(program, inner)
                    && program.types[outer.types][1] == program.declared_type(original)
            }
            _ => false,
        };
        undoes.then_some(original)
    }
}

/// The same operation without a check that cannot fail.
fn weaken(program: &Program, operation: &Operation) -> Option<Operation> {
    (operation.primitive == Primitive::ConvertChecked && widens(program, operation))
        .then(|| Operation { primitive: Primitive::SignExtend, ..operation.clone() })
}

/// The operand that an operation gives back unchanged, as `x + 0` does.
fn identity(program: &Program, operation: &Operation) -> Option<Atom> {
    use Primitive::*;
    if let SignExtend | ZeroExtend | ConvertChecked | RealConvert = operation.primitive {
        let types = &program.types[operation.types];
        return (types[0] == types[1]).then_some(operation.operands[0]);
    }
    operation.primitive.identity(&operation.operands, |atom| {
        match program.constants[atom.constant()?] {
            Literal::Int(_, bits) => Some(bits),
            _ => None,
        }
    })
}

/// Whether a conversion between integers has room for every bit.
fn widens(program: &Program, conversion: &Operation) -> bool {
    let width = |ty: TypeId| match program.types[ty] {
        Type::Int(width) => width,
        other => panic!("an integer conversion is applied to {other:?}"),
    };
    let types = &program.types[conversion.types];
    width(types[0]) <= width(types[1])
}
