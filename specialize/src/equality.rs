//! Generates equality for each type that it is used at.
//!
//! ```text
//! before                                 after
//! let b = equal[{int, string}](p, q)     fun equal(x: {int, string}, y: {int, string}) ...
//! let c = equal[int](m, n)               let b = equal(p, q)
//! let d = equal[list int](l, nil)        let c = eq[int](m, n)
//!                                        let d = switch l { nil => true, _ => false }
//! ```
//!
//! It runs after cloning, when every such type is known but for what lies under `ref` or `array`.
//! The functions form one group at the start of the program, or of the innermost binder whose
//! parameters the type mentions; contraction then cuts the group apart. Equality at a type
//! variable, which only a package or an abstraction that escapes leaves, stays a primitive.
//!
//! `structure.equal` and `structure.hash`, which take any type, are generated in the same way.

mod buildable;
mod exceptions;
mod functions;
mod hash;

use flint_ir::{
    Arm, Atom, Binding, BodyId, Constant, Diagnostic, FunctionId, Operation, Pass, Pattern,
    Primitive, Program, Report, Rewrite, Rewriter, Term, Type, TypeId, Variable, Variables,
};
use hashbrown::HashMap;

use self::buildable::Buildable;
use self::exceptions::Tags;

/// Replaces the primitive `equal` by code for each type.
#[derive(Clone, Copy, Debug, Default)]
pub struct Equality;

impl Pass for Equality {
    fn name(&self) -> &'static str {
        "equality"
    }

    fn description(&self) -> &'static str {
        "generate polymorphic equality for each type that it is used at"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        let buildable = Buildable::new(program);
        let mut expansion = Expansion {
            buildable,
            scopes: Vec::new(),
            bare: HashMap::new(),
            tags: Tags::default(),
            report,
        };
        Rewriter::run(program, &mut expansion);
        Ok(())
    }
}

struct Expansion<'report> {
    buildable: Buildable,
    /// The top level and each enclosing binder.
    scopes: Vec<Scope>,
    /// The variables that hold a constructor with no fields.
    bare: HashMap<Variable, u32>,
    tags: Tags,
    report: &'report mut Report,
}

/// The functions that belong at one depth, by their task and their type as it is written there.
#[derive(Default)]
struct Scope {
    functions: HashMap<(Task, TypeId), Variable>,
    wanted: Vec<(Task, TypeId, Variable)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Task {
    Compare,
    Hash,
}

/// How two values are compared.
enum Comparison {
    Test(Operation),
    /// A term that gives a `bool`.
    Compute(Term),
}

impl Rewrite for Expansion<'_> {
    fn body(&mut self, rewriter: &mut Rewriter, _: &[Variable], body: BodyId) -> BodyId {
        let opens_scope = self.scopes.len() == rewriter.depth().binders();
        if opens_scope {
            self.scopes.push(Scope::default());
        }
        let body = rewriter.nested(self, |this, rewriter| rewriter.splice(this, body));
        if opens_scope {
            if self.scopes.len() == 1 {
                self.tags = Tags::new(rewriter.program, body);
            }
            let group = self.define_wanted(rewriter);
            rewriter.program[body].bindings.splice(..0, group);
            self.tags.fill_cells(rewriter);
            self.scopes.pop();
        }
        body
    }

    fn binding(&mut self, rewriter: &mut Rewriter, binding: Binding) {
        if let Term::Construct { constructor, fields, .. } = &binding.term
            && fields.is_empty()
        {
            self.bare.insert(binding.variables[0], *constructor);
        }
        let term = match &binding.term {
            Term::Primitive(hash @ Operation { primitive: Primitive::StructureHash, .. }) => {
                let ty = rewriter.program.types[hash.types][0];
                self.hash(rewriter, ty, hash.operands[0], hash.operands[1])
            }
            Term::Primitive(equal) if equal.primitive.is_structural() => {
                self.expand(rewriter, equal).into_term()
            }
            _ => return rewriter.keep(self, binding),
        };
        rewriter.push(binding.variables, term);
    }

    fn term(&mut self, rewriter: &mut Rewriter, term: Term) -> Term {
        match rewriter.descend(self, term) {
            Term::Branch { test, then, otherwise } if test.primitive.is_structural() => {
                self.expand(rewriter, &test).choose(rewriter, then, otherwise)
            }
            term => term,
        }
    }
}

impl Expansion<'_> {
    fn expand(&mut self, rewriter: &mut Rewriter, equal: &Operation) -> Comparison {
        let ty = rewriter.program.types[equal.types][0];
        let (left, right) = (equal.operands[0], equal.operands[1]);
        let bare = |atom: Atom| self.bare.get(&atom.variable()?).copied();
        match (bare(left), bare(right)) {
            (_, Some(constructor)) => is_constructor(rewriter, left, constructor),
            (Some(constructor), _) => is_constructor(rewriter, right, constructor),
            (None, None) => self.compare(rewriter, ty, left, right),
        }
    }

    fn compare(
        &mut self,
        rewriter: &mut Rewriter,
        ty: TypeId,
        left: Atom,
        right: Atom,
    ) -> Comparison {
        let is_known = self.buildable.is_known(&mut rewriter.program.types, ty);
        let types = &rewriter.program.types;
        let (primitive, arguments) = match types[ty] {
            _ if !is_known => (Primitive::Equal, &[ty][..]),
            Type::Int(_) => (Primitive::IntEqual, &[ty][..]),
            Type::IntInf => (Primitive::BigEqual, &[][..]),
            _ if ty == TypeId::STRING => (Primitive::StringEqual, &[][..]),
            Type::Ref(_) | Type::Object { .. } | Type::Array(_) | Type::Tag(_) => {
                (Primitive::Same, &[ty][..])
            }
            // Only `structure.equal` comes to these.
            Type::Real(_) | Type::Function { .. } | Type::Forall { .. } | Type::Exists { .. } => {
                (Primitive::Same, &[ty][..])
            }
            Type::Data(datatype, _) if types[datatype].is_enumeration() => {
                (Primitive::Same, &[ty][..])
            }
            Type::Variable(_) | Type::Apply(..) | Type::Lambda { .. } => {
                unreachable!("nothing is known of these")
            }
            Type::Record(_) | Type::Vector(_) | Type::Data(..) | Type::Exn => {
                let function = self.function_for(rewriter, Task::Compare, ty).into();
                let arguments = [left, right].into();
                return Comparison::Compute(Term::Call {
                    function,
                    arguments,
                    span: rewriter.span,
                });
            }
        };
        Comparison::Test(rewriter.operation(primitive, arguments, &[left, right]))
    }

    /// The function for values of type `ty`, which is defined when its scope ends.
    fn function_for(&mut self, rewriter: &mut Rewriter, task: Task, ty: TypeId) -> Variable {
        let here = rewriter.depth();
        let placed = rewriter.program.types.place(ty, here);
        let at_home = rewriter.program.types.at(placed, placed.depth());
        let scope = &mut self.scopes[placed.depth().binders()];
        *scope.functions.entry((task, at_home)).or_insert_with(|| {
            let (name, first, result) = match task {
                Task::Compare => ("equal", ty, TypeId::BOOL),
                Task::Hash => ("hash", TypeId::INT, TypeId::INT),
            };
            let function_type = rewriter.program.types.function(&[first, ty], &[result]);
            let function = rewriter.variable(name, function_type);
            rewriter.hoist(function, placed.depth());
            scope.wanted.push((task, at_home, function));
            function
        })
    }

    /// Defines the functions of the innermost scope, and those that they want in their turn.
    fn define_wanted(&mut self, rewriter: &mut Rewriter) -> Option<Binding> {
        let mut group: Vec<(Variable, FunctionId)> = Vec::new();
        while let Some((task, ty, variable)) = self.scopes.last_mut()?.wanted.pop() {
            self.report.count("functions generated");
            // The code has no site, and takes that of any comparison that it is inlined at.
            let site = std::mem::take(&mut rewriter.span);
            let function = match task {
                Task::Compare => self.define(rewriter, ty),
                Task::Hash => self.define_hash(rewriter, ty),
            };
            group.push((variable, function));
            rewriter.span = site;
        }
        let (variables, functions): (Variables, _) = group.into_iter().unzip();
        (!variables.is_empty()).then_some(Binding { variables, term: Term::Functions(functions) })
    }
}

impl Comparison {
    fn into_term(self) -> Term {
        match self {
            Self::Test(test) => Term::Primitive(test),
            Self::Compute(term) => term,
        }
    }

    /// The term that runs `then` if the values are equal, and `otherwise` if not.
    fn choose(self, rewriter: &mut Rewriter, then: BodyId, otherwise: BodyId) -> Term {
        match self {
            Self::Test(test) => Term::Branch { test, then, otherwise },
            Self::Compute(term) => {
                let outcome = rewriter.variable("is_equal", TypeId::BOOL);
                rewriter.push([outcome], term);
                let arm =
                    Arm { pattern: Pattern::Constructor(1), fields: Variables::new(), body: then };
                Term::Switch {
                    scrutinee: outcome.into(),
                    arms: vec![arm],
                    default: Some(otherwise),
                }
            }
        }
    }
}

fn is_constructor(rewriter: &mut Rewriter, value: Atom, constructor: u32) -> Comparison {
    let pattern = Pattern::Constructor(constructor);
    let arms = vec![Arm { pattern, fields: Variables::new(), body: answer(rewriter, true) }];
    Comparison::Compute(Term::Switch {
        scrutinee: value,
        arms,
        default: Some(answer(rewriter, false)),
    })
}

fn answer(rewriter: &mut Rewriter, value: bool) -> BodyId {
    rewriter.body(|_| Term::value(Constant::boolean(value)))
}
