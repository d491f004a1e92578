//! The cost of a function: roughly, how many instructions a copy of it adds.

use flint_ir::{Atom, BodyId, Function, FunctionId, Primitive, Program, SideTable, Term, Variable};

/// Nothing dearer than this is ever inlined unasked, so its body is not searched. That keeps the
/// pass linear however deeply functions nest.
pub(super) const CEILING: usize = 1000;

/// What the decision needs to know about a function's body.
#[derive(Clone, Debug, Default)]
pub(super) struct Summary {
    pub(super) cost: usize,
    /// Whether it mentions itself or another member of its group.
    pub(super) is_recursive: bool,
    /// The positions of the parameters that it calls, or hands to another call.
    pub(super) applied: Vec<usize>,
}

/// The costs of the functions that have been summarised.
#[derive(Default)]
pub(super) struct Costs(SideTable<Function, usize>);

impl Costs {
    /// Summarises one member of `group`, after all the functions inside it.
    pub(super) fn summarize(
        &mut self,
        program: &Program,
        group: &[Variable],
        function: FunctionId,
    ) -> Summary {
        let Function { parameters, body, inlining, .. } = &program[function];
        let cost = self.of_body(program, *body);
        self.0[function] = cost;
        let mut summary = Summary { cost, is_recursive: group.len() > 1, applied: Vec::new() };
        if !summary.is_recursive && (cost <= CEILING || *inlining == flint_ir::Inlining::Always) {
            program.walk(*body, &mut |_, term| {
                term.for_each_operand(|atom| {
                    summary.is_recursive |= atom == group[0].into();
                    if let Term::Call { .. } = term {
                        summary
                            .applied
                            .extend(parameters.iter().position(|&it| Atom::from(it) == atom));
                    }
                });
            });
        }
        summary
    }

    fn of_body(&self, program: &Program, body: BodyId) -> usize {
        program[body].terms().map(|term| self.of_term(program, term)).sum()
    }

    fn of_term(&self, program: &Program, term: &Term) -> usize {
        let own = match term {
            Term::Functions(functions) => return functions.iter().map(|&it| 2 + self.0[it]).sum(),
            Term::Return(_)
            | Term::Unreachable
            | Term::Abstraction { .. }
            | Term::Instantiate { .. }
            | Term::Pack { .. }
            | Term::Unpack { .. } => 0,
            Term::Select { .. } | Term::Raise { .. } => 1,
            // Constants become static data.
            Term::Record(fields) | Term::Construct { fields, .. } => {
                if fields.iter().all(|field| field.constant().is_some()) {
                    0
                } else {
                    1 + fields.len()
                }
            }
            Term::Call { arguments, .. } => 2 + arguments.len(),
            Term::Switch { arms, .. } => arms.iter().map(|arm| 1 + arm.fields.len() / 2).sum(),
            Term::Branch { test, .. } => of_primitive(test.primitive),
            Term::Handle { .. } => 4,
            Term::Primitive(operation) => of_primitive(operation.primitive),
        };
        let mut inner = 0;
        program.for_each_body(term, |_, body| inner += self.of_body(program, body));
        own + inner
    }
}

fn of_primitive(primitive: Primitive) -> usize {
    use Primitive::*;
    match primitive {
        SignExtend | ZeroExtend | ArrayFreeze | ExceptionMake => 0,
        ArrayGet | ArraySet | VectorGet | RefNew => 2,
        Divide | Modulo | Quotient | Remainder | ArrayNew | ArrayAllocate | ArrayCopy
        | ArrayCopyVector => 4,
        BigAdd
        | BigSubtract
        | BigMultiply
        | BigEqual
        | BigLess
        | BigLessOrEqual
        | Foreign { .. } => 5,
        _ => 1,
    }
}
