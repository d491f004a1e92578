//! Cloning: copies the abstractions that derivation leaves, once for each way they are used.
//!
//! ```text
//! before                       full                         shared by shape
//! tfn id[a] { ... }            fun id(x: int) ...           fun id(x: int) ...
//! let f = id[int]              fun id(x: string) ...        tfn id[a: box] { ... }
//! let g = id[string]           fun id(x: list int) ...      let g = id[string]
//! let h = id[list int]                                      let h = id[list int]
//! ```
//!
//! Copies are made on demand, from the uses inward: an abstraction's scope comes first and says
//! which [shapes](shape) it needs, and each copy of the body may then ask for copies of what was
//! defined earlier. No abstraction is in scope in itself, so this ends. It can still take exponentially
//! many copies, so past a budget an abstraction is shared in any mode, and past a limit the
//! program is refused.
//!
//! An abstraction that escapes keeps its original beside any copies. So that fewer do, [functors] are
//! expanded first.

mod functors;
mod shape;
mod sharing;

use flint_ir::{
    Atom, Binding, BodyId, Diagnostic, OptionInfo, Pass, Primitive, Program, Report, Rewrite,
    Rewriter, Term, Type, TypeList, TypeParameter, Types, Variable, Variables,
};
use hashbrown::HashMap;

use self::shape::Shape;
use self::sharing::{HOT, LARGE, SAVING, SMALL, Sharing};
use crate::explain::Use;

/// An abstraction may always have this many exact copies: real programs stay below it for all but
/// small functions.
const FREE_COPIES: usize = 256;

/// The further exact copies of all abstractions together may add up to this many terms, and
/// [`BUDGET_IN_PROGRAMS`] times the program. That is room for thousands of copies of `map`.
const BUDGET_IN_TERMS: usize = 100_000;
const BUDGET_IN_PROGRAMS: usize = 3;

/// All copies together may add up to this many terms, or as many new types, and [`LIMIT_IN_PROGRAMS`] times the program.
/// It keeps a refusal within seconds.
const LIMIT_IN_TERMS: usize = 1_000_000;
const LIMIT_IN_PROGRAMS: usize = 10;

/// How much [`Cloning`] copies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Specialization {
    /// One copy for each list of type arguments. No abstraction remains.
    #[default]
    Full,
    /// Where that saves much code, all types of kind `box` share a copy. Abstractions over that kind
    /// remain.
    Shape,
    /// They always do.
    AllShapes,
}

/// Copies abstractions until the representation of every value is known.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cloning {
    mode: Specialization,
}

impl Cloning {
    /// The pass that copies as much as `mode` says.
    pub fn new(mode: Specialization) -> Self {
        Self { mode }
    }
}

impl Pass for Cloning {
    fn name(&self) -> &'static str {
        "clone"
    }

    fn description(&self) -> &'static str {
        "copy each abstraction for the types, or the shapes, that it is used at"
    }

    fn options(&self) -> Vec<OptionInfo> {
        vec![SMALL.info(), HOT.info(), SAVING.info(), LARGE.info()]
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        let size = program.size();
        let budget = BUDGET_IN_TERMS + BUDGET_IN_PROGRAMS * size;
        functors::expand(program, budget, report)?;
        // Shared code changes the layout of enumerations, on which all phrases must agree.
        let must_be_exact = program.is_open || inspects_any_type(program);
        let mut cloner = Cloner {
            sharing: if must_be_exact {
                Sharing::Nothing
            } else {
                Sharing::new(self.mode, program, report)
            },
            must_be_exact,
            originals: HashMap::new(),
            spending: HashMap::new(),
            budget,
            spent: 0,
            limit: LIMIT_IN_TERMS + LIMIT_IN_PROGRAMS * size,
            terms: 0,
            first_type: program.types.count(),
            refusal: None,
            report,
        };
        Rewriter::run(program, &mut cloner);
        cloner.refusal.or_else(|| unreduced(program)).map_or(Ok(()), Err)
    }
}

/// The refusal of a program in which a type function could not be applied, for the depth of its types.
fn unreduced(program: &Program) -> Option<Diagnostic> {
    let types = &program.types;
    let is_redex = |(_, node)| matches!(node, Type::Apply(head, _) if types[head].binds());
    (types.is_overgrown() && types.iter().any(is_redex)).then(|| {
        let limit = Types::HEIGHT_LIMIT;
        Diagnostic::error(program.tail_site(program.main), "type functions make too deep a type")
            .with_note(format!("it is nested more than {limit} levels deep, the limit"))
    })
}

/// Whether the program looks into values whose type variables need not say so, as `eq` does.
fn inspects_any_type(program: &Program) -> bool {
    let mut inspects = false;
    program.walk(program.main, &mut |_, term| {
        if let Term::Primitive(operation) | Term::Branch { test: operation, .. } = term {
            inspects |=
                matches!(operation.primitive, Primitive::StructureEqual | Primitive::StructureHash);
        }
    });
    inspects
}

struct Cloner<'report> {
    sharing: Sharing,
    /// Whether no copy may be shared, whatever the mode and the budget.
    must_be_exact: bool,
    /// Each abstraction whose scope is being visited.
    originals: HashMap<Variable, Original>,
    /// By the abstraction's body, which the copies of an enclosing abstraction have in common.
    spending: HashMap<BodyId, Spending>,
    budget: usize,
    /// How much of the budget has been promised to copies.
    spent: usize,
    limit: usize,
    /// How many terms have been written.
    terms: usize,
    /// How many types there were before any copy.
    first_type: usize,
    refusal: Option<Diagnostic>,
    report: &'report mut Report,
}

struct Original {
    parameters: Vec<TypeParameter>,
    body: BodyId,
    escapes: bool,
    /// The copies that are wanted, each with the variables that it is to bind: an abstraction if
    /// the shape has parameters, and otherwise the body's results.
    copies: Vec<(Shape, Variables)>,
    positions: HashMap<Shape, usize>,
    /// For remarks only.
    uses: Vec<Use>,
}

#[derive(Default)]
struct Spending {
    copies: usize,
    /// Measured only once the free copies are spent.
    size: Option<usize>,
    /// Whether an instance has been shared for lack of budget.
    is_over_budget: bool,
}

impl Rewrite for Cloner<'_> {
    fn binding(&mut self, rewriter: &mut Rewriter, Binding { variables, term }: Binding) {
        match term {
            Term::Abstraction { parameters, body } => {
                let (copies, positions, uses) = Default::default();
                let original =
                    Original { parameters, body, escapes: false, copies, positions, uses };
                self.originals.insert(variables[0], original);
                rewriter.defer(variables[0]);
            }
            Term::Instantiate { abstraction: Atom::Variable(of), types }
                if self.originals.contains_key(&of) =>
            {
                self.demand(rewriter, of, types, variables);
            }
            // Another name for an abstraction is no escape.
            Term::Return(atoms) => rewriter.replace_all(&variables, &atoms),
            term => rewriter.keep(self, Binding { variables, term }),
        }
    }

    fn term(&mut self, rewriter: &mut Rewriter, term: Term) -> Term {
        self.terms += 1;
        term.for_each_operand(|atom| {
            if let Some(original) = atom.variable().and_then(|it| self.originals.get_mut(&it)) {
                original.escapes = true;
            }
        });
        rewriter.descend(self, term)
    }

    fn resume(&mut self, rewriter: &mut Rewriter, variable: Variable) {
        let original = self.originals.remove(&variable).expect("each is resumed once");
        self.explain(rewriter.program, variable, &original);
        for (shape, variables) in original.copies {
            self.refusal = self.refusal.take().or_else(|| self.excess(rewriter.program, variable));
            if self.refusal.is_some() {
                return;
            }
            let term = self.copy(rewriter, original.body, shape);
            rewriter.push(variables, term);
        }
        if original.escapes {
            let shape = Shape::generic(&mut rewriter.program.types, original.parameters);
            let term = self.copy(rewriter, original.body, shape);
            rewriter.push([variable], term);
        }
    }
}

impl Cloner<'_> {
    /// Rewrites `results = of[types]` to use a copy, which it asks for if none has that shape.
    fn demand(
        &mut self,
        rewriter: &mut Rewriter,
        of: Variable,
        types: TypeList,
        results: Variables,
    ) {
        let original = self.originals.get_mut(&of).expect("the caller has found it");
        let spending = self.spending.entry(original.body).or_default();
        spending.is_over_budget =
            !self.must_be_exact && spending.size.is_some() && self.spent > self.budget;
        let shares = spending.is_over_budget || self.sharing.shares(original.body);
        let defined_at = rewriter.program[of].depth;
        let (shape, arguments) =
            Shape::of(rewriter, &original.parameters, types, defined_at, shares);
        if self.report.wants_remarks() {
            original.uses.push(Use::here(rewriter, types));
        }

        let is_shared = !shape.parameters.is_empty();
        let wanted = original.copies.len();
        let position = *original.positions.entry(shape.clone()).or_insert(wanted);
        if position == wanted {
            spending.copies += 1;
            self.spent += spending.size.unwrap_or(0);
            if spending.copies == FREE_COPIES {
                spending.size = Some(rewriter.program.size_of(original.body));
            }
            let variables = if is_shared {
                [shape.declare(rewriter, of)].into_iter().collect()
            } else {
                results.iter().for_each(|&result| rewriter.hoist(result, defined_at));
                results.clone()
            };
            original.copies.push((shape, variables));
        }

        let variables = &original.copies[position].1;
        if is_shared {
            let abstraction = variables[0].into();
            rewriter.push(results, Term::Instantiate { abstraction, types: arguments });
        } else if position != wanted {
            results
                .iter()
                .zip(variables)
                .for_each(|(&result, &same)| rewriter.replace(result, same.into()));
        }
    }

    /// Writes one copy of an abstraction's body, and gives the term to bind.
    fn copy(&mut self, rewriter: &mut Rewriter, body: BodyId, shape: Shape) -> Term {
        let Shape { parameters, arguments } = shape;
        let splice = |this: &mut Self, rewriter: &mut Rewriter| {
            let substitution = rewriter.instantiation(rewriter.substitution(), arguments);
            rewriter.splice_copy(this, body, substitution, (&[], &[]))
        };
        if parameters.is_empty() {
            self.report.count("exact copies");
            return splice(self, rewriter);
        }
        self.report.count("shared copies");
        let body = rewriter.within_binder(&parameters, |rewriter| rewriter.nested(self, splice));
        Term::Abstraction { parameters, body }
    }

    fn explain(&mut self, program: &Program, variable: Variable, original: &Original) {
        if original.copies.is_empty() {
            return;
        }
        let is_over_budget = self.spending[&original.body].is_over_budget;
        let (budget, verdict) = (self.budget, self.sharing.verdict(original.body));
        self.report.remark(program[variable].span, || {
            let (name, count) = (program[variable].qualified_name(), original.copies.len());
            let copies = if count == 1 { "1 copy".to_owned() } else { format!("{count} copies") };
            let shared = original.copies.iter().filter(|(shape, _)| !shape.parameters.is_empty());
            let sharing = match shared.count() {
                0 => String::new(),
                shared if is_over_budget => format!(
                    ", {shared} shared by shape because the exact ones passed the budget of \
                     {budget} terms"
                ),
                shared => format!(", {shared} shared by shape"),
            };
            let uses = Use::summarize(program, &original.uses, 0..original.parameters.len());
            let reason = verdict.map(|it| format!("; {}", it.explain())).unwrap_or_default();
            format!("`{name}` is used at {uses}: {copies} made{sharing}{reason}")
        });
    }

    /// The limit that forbids a further copy of `abstraction`, if one does.
    fn excess(&self, program: &Program, abstraction: Variable) -> Option<Diagnostic> {
        let (fault, note) = if program.types.is_overgrown() {
            let limit = Types::HEIGHT_LIMIT;
            ("too deep a type", format!("it is nested more than {limit} levels deep, the limit"))
        } else if self.terms.max(program.types.count() - self.first_type) > self.limit {
            let unit = if self.terms > self.limit { "terms" } else { "types" };
            let copies = "the copies of this program's polymorphic code";
            ("too many types", format!("{copies} pass the limit of {} {unit}", self.limit))
        } else {
            return None;
        };
        let declaration = &program[abstraction];
        let message =
            format!("`{}` is used at {fault} to specialize", declaration.qualified_name());
        Some(Diagnostic::error(declaration.span, message).with_note(note).with_help(
            "look for a chain of functions that each use the one before at new types, \
             or for hundreds of polymorphic values in one declaration",
        ))
    }
}
