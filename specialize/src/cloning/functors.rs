//! Expands functors, so that cloning sees the instances of the abstractions that pass through them.
//!
//! ```text
//! before                                           after
//! tfn id[a] = ...                                  tfn id[a] = ...
//! fn both(f: forall[a] fn(a) -> a) =               let f = id[int]
//!   return f[int](1), f[real](2.0)                 let g = id[real]
//! both(id)                                         return f(1), g(2.0)
//! ```
//!
//! An abstraction over `mono` has no machine code of its own, so neither has a *functor*: a definition
//! whose type holds such a quantifier, other than outermost. It may be a function, an abstraction, a
//! record, a constructor or a package. Each call or instance of one becomes a copy of its body, each
//! look into one gets its answer, and those that nothing else mentions are dropped.
//!
//! What is chosen at run time, stored in a cell or passed round a loop stays, for conversion to
//! refuse. SML makes no functor in this sense, and costs one look at each type.

use flint_ir::{
    Atom, Binding, BodyId, DatatypeId, Diagnostic, FunctionId, Pattern, Program, Report, Rewrite,
    Rewriter, Substitution, Term, Type, TypeId, Types, Variable, VariableMap,
    strongly_connected_components,
};
use hashbrown::{HashMap, HashSet};

/// No copy is made inside this many others. A functor that is handed itself in a datatype never ends.
const DEEPEST: usize = 200;

/// The copies may add up to `budget` terms.
pub(super) fn expand(
    program: &mut Program,
    budget: usize,
    report: &mut Report,
) -> Result<(), Diagnostic> {
    let mut functors = FunctorTypes::new(&program.types);
    if !program.types.iter().any(|(ty, _)| functors.contains(&program.types, ty)) {
        return Ok(());
    }
    let mut expansion = Expansion {
        functors,
        definitions: HashMap::new(),
        budget,
        copies_open: 0,
        refusal: None,
        report,
    };
    Rewriter::run(program, &mut expansion);
    let mut sweep = Sweep { functors: expansion.functors, is_used: VariableMap::default() };
    sweep.body(program, program.main);
    expansion.refusal.map_or(Ok(()), Err)
}

/// Tells the types of functors.
struct FunctorTypes {
    /// For each type so far, whether it is or holds a quantifier over a kind that is not boxed.
    is_unshareable: Vec<bool>,
    /// The datatypes with a field of such a type.
    datatypes: HashSet<DatatypeId>,
}

impl FunctorTypes {
    fn new(types: &Types) -> Self {
        let mut this = Self { is_unshareable: Vec::new(), datatypes: HashSet::new() };
        // Each round sees through one more datatype, and few hold a quantifier even at first hand.
        for _ in 0..DEEPEST {
            this.catch_up(types);
            let known = this.datatypes.len();
            for (id, datatype) in types.datatypes() {
                let mut fields = datatype.constructors.iter().flat_map(|it| &types[it.fields]);
                this.datatypes
                    .extend(fields.any(|it| this.is_unshareable[it.index()]).then_some(id));
            }
            if this.datatypes.len() == known {
                break;
            }
            this.is_unshareable.clear();
        }
        this
    }

    fn catch_up(&mut self, types: &Types) {
        for (ty, node) in types.iter_from(self.is_unshareable.len()) {
            let is_itself = matches!(node, Type::Forall { binder, .. }
                if !types[binder].iter().all(|it| it.kind.is_boxed()));
            self.is_unshareable.push(is_itself || self.holds_one(types, ty));
        }
    }

    fn holds_one(&self, types: &Types, ty: TypeId) -> bool {
        matches!(types[ty], Type::Data(id, _) if self.datatypes.contains(&id))
            || types.parts(ty).iter().any(|part| self.is_unshareable[part.index()])
    }

    fn contains(&mut self, types: &Types, ty: TypeId) -> bool {
        self.catch_up(types);
        self.holds_one(types, ty)
    }

    /// The variable of a binding that defines a functor.
    fn defined_by(&mut self, program: &Program, binding: &Binding) -> Option<Variable> {
        let &[variable] = &binding.variables[..] else { return None };
        let is_definition = matches!(
            binding.term,
            Term::Functions(_)
                | Term::Abstraction { .. }
                | Term::Record(_)
                | Term::Construct { .. }
                | Term::Pack { .. }
        );
        (is_definition && self.contains(&program.types, program[variable].ty)).then_some(variable)
    }
}

struct Expansion<'report> {
    functors: FunctorTypes,
    /// The functors whose own bodies have been expanded.
    definitions: HashMap<Variable, Term>,
    /// How many more terms may be copied.
    budget: usize,
    copies_open: usize,
    refusal: Option<Diagnostic>,
    report: &'report mut Report,
}

impl Rewrite for Expansion<'_> {
    fn binding(&mut self, rewriter: &mut Rewriter, mut binding: Binding) {
        if let Term::Functions(group) = &binding.term
            && let parts @ [_, _, ..] = &components(rewriter.program, &binding.variables, group)[..]
        {
            return parts.iter().for_each(|part| self.binding(rewriter, part.clone()));
        }
        let Some(functor) = self.functors.defined_by(rewriter.program, &binding) else {
            return rewriter.keep(self, binding);
        };
        binding.term = rewriter.descend(self, binding.term);
        if !is_recursive(rewriter.program, functor, &binding.term) {
            self.definitions.insert(functor, binding.term.clone());
        }
        rewriter.append(binding);
    }

    fn term(&mut self, rewriter: &mut Rewriter, term: Term) -> Term {
        self.budget = self.budget.saturating_sub(usize::from(self.copies_open > 0));
        let functor = term.head().and_then(Atom::variable);
        let Some((&functor, definition)) =
            functor.and_then(|it| self.definitions.get_key_value(&it))
        else {
            return rewriter.descend(self, term);
        };
        let depth = rewriter.program[functor].depth;
        let outer = Substitution::identity(depth);
        let may_copy =
            self.budget > 0 && self.copies_open < DEEPEST && !rewriter.program.types.is_overgrown();
        match (&term, definition) {
            (Term::Call { arguments, .. }, Term::Functions(functions)) if may_copy => {
                let function = rewriter.program[functions[0]].clone();
                if function.forbids_allocation {
                    self.refusal.get_or_insert_with(|| unchecked(rewriter.program, functor));
                }
                self.copy(
                    rewriter,
                    functor,
                    function.body,
                    outer,
                    (&function.parameters, arguments),
                )
            }
            (&Term::Instantiate { types, .. }, &Term::Abstraction { body, .. }) if may_copy => {
                let substitution = rewriter.instantiation(outer, types);
                self.copy(rewriter, functor, body, substitution, (&[], &[]))
            }
            (&Term::Select { field, .. }, Term::Record(fields)) => {
                Term::value(fields[field as usize])
            }
            (Term::Switch { arms, default, .. }, Term::Construct { constructor, fields, .. }) => {
                let arm = arms.iter().find(|arm| arm.pattern == Pattern::Constructor(*constructor));
                arm.inspect(|arm| rewriter.replace_all(&arm.fields, fields));
                let body = arm.map(|arm| arm.body).or(*default);
                rewriter.splice(self, body.expect("a switch is exhaustive"))
            }
            (
                &Term::Unpack { contents, body, .. },
                &Term::Pack { witnesses, contents: held, .. },
            ) => {
                rewriter.replace(contents, held);
                let revealed = rewriter.revelation(witnesses, depth);
                rewriter.under(revealed, |rewriter| rewriter.splice(self, body))
            }
            _ => rewriter.descend(self, term),
        }
    }
}

impl Expansion<'_> {
    fn copy(
        &mut self,
        rewriter: &mut Rewriter,
        functor: Variable,
        body: BodyId,
        substitution: Substitution,
        arguments: (&[Variable], &[Atom]),
    ) -> Term {
        let declaration = rewriter.program[functor];
        let is_call = matches!(rewriter.program.types[declaration.ty], Type::Function { .. });
        self.report.count("functors expanded");
        self.report.remark(rewriter.span, || {
            let (name, role) = (declaration.qualified_name(), if is_call { "call" } else { "instance" });
            format!("this {role} of `{name}` is expanded: values that are polymorphic over `mono` pass through it")
        });
        self.copies_open += 1;
        let tail = rewriter.splice_copy(self, body, substitution, arguments);
        self.copies_open -= 1;
        tail
    }
}

fn unchecked(program: &Program, functor: Variable) -> Diagnostic {
    let message = format!("`{}` cannot be `noalloc`", program[functor].qualified_name());
    Diagnostic::error(program[functor].span, message).with_note(
        "values that are polymorphic over `mono` pass through it, so it is expanded at each call, \
         and has no code of its own to check",
    )
}

/// A group of functions cut into its recursive parts, each after those that it mentions.
fn components(program: &Program, variables: &[Variable], group: &[FunctionId]) -> Vec<Binding> {
    if group.len() == 1 {
        return Vec::new();
    }
    let positions: HashMap<_, _> = variables.iter().map(|&it| Atom::from(it)).zip(0..).collect();
    let mentioned = |&function: &FunctionId| {
        let mut found = Vec::new();
        program.walk(program[function].body, &mut |_, term| {
            term.for_each_operand(|atom| found.extend(positions.get(&atom)));
        });
        found
    };
    let part = |members: Vec<usize>| Binding {
        variables: members.iter().map(|&at| variables[at]).collect(),
        term: Term::Functions(members.iter().map(|&at| group[at]).collect()),
    };
    let graph: Vec<Vec<usize>> = group.iter().map(mentioned).collect();
    strongly_connected_components(&graph).into_iter().map(part).collect()
}

fn is_recursive(program: &Program, functor: Variable, definition: &Term) -> bool {
    let Term::Functions(functions) = definition else { return false };
    let mut is_mentioned = false;
    program.walk(program[functions[0]].body, &mut |_, term| {
        term.for_each_operand(|atom| is_mentioned |= atom == functor.into());
    });
    is_mentioned
}

/// Drops the functors that nothing mentions, reading each body backwards.
struct Sweep {
    functors: FunctorTypes,
    is_used: VariableMap<bool>,
}

impl Sweep {
    fn body(&mut self, program: &mut Program, id: BodyId) {
        let mut body = std::mem::take(&mut program[id]);
        self.term(program, &body.tail);
        body.bindings.reverse();
        body.bindings.retain(|binding| {
            let stays =
                self.functors.defined_by(program, binding).is_none_or(|it| self.is_used[it]);
            if stays {
                self.term(program, &binding.term);
            }
            stays
        });
        body.bindings.reverse();
        program[id] = body;
    }

    fn term(&mut self, program: &mut Program, term: &Term) {
        term.for_each_operand(|atom| {
            atom.variable().into_iter().for_each(|it| self.is_used[it] = true)
        });
        let mut bodies = Vec::new();
        program.for_each_body(term, |_, body| bodies.push(body));
        bodies.into_iter().for_each(|body| self.body(program, body));
    }
}
