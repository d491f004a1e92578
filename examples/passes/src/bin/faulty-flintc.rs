//! `flintc` with three passes that are wrong on purpose, to try `--verify`, `--validate` and `reduce`
//! on.

use flintc::cps::{self, Comparison, Test, Transfer};
use flintc::ir::{
    Atom, Diagnostic, Literal, Pass, Primitive, Program, Report, Rewrite, Rewriter, Term, TypeId,
};

fn main() -> std::process::ExitCode {
    flintc::CommandLine::new()
        .customise(|pipeline| {
            pipeline.cps.insert_after("simplify", Signed)?;
            pipeline.lambda.insert_after("equality", Faulty::Halve)?;
            pipeline.lambda.insert_after("equality", Faulty::Double)
        })
        .main()
}

#[derive(Clone, Copy)]
enum Faulty {
    /// Forgets that not every integer has 64 bits, and so breaks typing.
    Double,
    /// Forgets that `quot` rounds toward zero, and so changes behaviour.
    Halve,
}

impl Pass for Faulty {
    fn name(&self) -> &'static str {
        match self {
            Self::Double => "double",
            Self::Halve => "halve",
        }
    }

    fn description(&self) -> &'static str {
        match self {
            Self::Double => "turn `x * 2` into `x + x`, wrongly",
            Self::Halve => "turn `quot (x, 2)` into a shift, wrongly",
        }
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        Rewriter::run(program, &mut Weakening(*self, report));
        Ok(())
    }
}

struct Weakening<'a>(Faulty, &'a mut Report);

impl Rewrite for Weakening<'_> {
    fn term(&mut self, rewriter: &mut Rewriter, term: Term) -> Term {
        if let Term::Primitive(operation) = &term
            && let [x, Atom::Constant(constant)] = operation.operands[..]
            && let Literal::Int(_, 2) = rewriter.program.constants[constant]
        {
            let (ty, one) = (rewriter.type_of(x), rewriter.program.constants.int(1));
            let cheaper = match (self.0, operation.primitive) {
                (Faulty::Double, Primitive::MultiplyChecked) => {
                    rewriter.operation(Primitive::AddChecked, &[TypeId::INT], &[x, x])
                }
                (Faulty::Halve, Primitive::Quotient) => {
                    rewriter.operation(Primitive::ShiftRightSigned, &[ty], &[x, one])
                }
                _ => return term,
            };
            if self.1.permits("operations weakened", rewriter.span) {
                return Term::Primitive(cheaper);
            }
        }
        rewriter.descend(self, term)
    }
}

/// Forgets that an index may be negative, and so lets a load go out of bounds.
struct Signed;

impl Pass<cps::Program> for Signed {
    fn name(&self) -> &'static str {
        "signed"
    }

    fn description(&self) -> &'static str {
        "turn the unsigned comparison of a bounds check into a signed one, wrongly"
    }

    fn run(&self, program: &mut cps::Program, report: &mut Report) -> Result<(), Diagnostic> {
        cps::each_function(self.name(), program, report, |function, _, report| {
            for continuation in function.continuations.values_mut() {
                if let Transfer::Branch { test: Test::Compare(comparison, ..), .. } =
                    &mut continuation.transfer
                    && *comparison == Comparison::Below
                    && report.permits("comparisons made signed", continuation.span)
                {
                    *comparison = Comparison::Less;
                }
            }
        })
    }
}
