//! Decides what a dump shows, and surveys it before any of it is printed.

use hashbrown::{HashMap, HashSet};

use super::PrintOptions;
use crate::{
    Atom, Binding, BodyId, DatatypeId, Name, Operation, Origin, Program, Span, Term, Type, TypeId,
    Variable,
};

/// A binding, or a tail with no variables, under binders whose parameters have these names.
pub(super) struct Item<'a> {
    pub(super) variables: &'a [Variable],
    pub(super) term: &'a Term,
    pub(super) binders: Vec<Vec<Name>>,
}

/// The parts of a program to print.
pub(super) enum Selection<'a> {
    /// The top level: bindings, then either a tail, or the bindings and the tail of the body of a
    /// handler and the handler itself, unless that is library code.
    Program { outer: Vec<Item<'a>>, guarded: Vec<Item<'a>>, last: BodyId, guard: Option<Guard> },
    /// Some definitions.
    Definitions(Vec<Item<'a>>),
}

#[derive(Clone, Copy)]
pub(super) struct Guard {
    pub(super) exception: Variable,
    pub(super) handler: Option<BodyId>,
}

impl<'a> Selection<'a> {
    pub(super) fn new(program: &'a Program, options: &PrintOptions) -> Self {
        let sources = &program.sources;
        let hides =
            !options.library && sources.files().any(|file| file.origin() == Origin::Library);
        if let Some(name) = options.function {
            let is_named = |&variable: &Variable| {
                program[variable].qualified_name().answers_to(name.as_str())
                    && (!hides || sources.is_users(program[variable].span))
            };
            let mut found = Vec::new();
            let is_wanted = |variables: &[Variable], _: &Term| variables.iter().any(is_named);
            find_definitions(program, program.main, &is_wanted, &mut Vec::new(), &mut found);
            if found.is_empty() {
                let holds_code = |_: &[Variable], term: &Term| {
                    any_site(program, term, |site| sources.is_written_in(site, name.as_str()))
                };
                find_definitions(program, program.main, &holds_code, &mut Vec::new(), &mut found);
            }
            return Self::Definitions(found);
        }

        // Library code that was inlined among the user's own is part of what the user's code does,
        // so there only definitions are left out.
        let shown = |body: BodyId, is_users: bool| {
            let bindings = program[body].bindings.iter().filter(|binding| {
                !hides
                    || (is_users && !is_definition(&binding.term))
                    || has_users_code(program, binding)
            });
            bindings
                .map(|binding| Item {
                    variables: &binding.variables,
                    term: &binding.term,
                    binders: Vec::new(),
                })
                .collect()
        };
        match &program[program.main].tail {
            &Term::Handle { body, exception, handler } => {
                let is_users = sources.is_users(program[exception].span);
                Self::Program {
                    outer: shown(program.main, false),
                    guarded: shown(body, true),
                    last: body,
                    guard: Some(Guard {
                        exception,
                        handler: (is_users || !hides).then_some(handler),
                    }),
                }
            }
            _ => Self::Program {
                outer: shown(program.main, true),
                guarded: vec![],
                last: program.main,
                guard: None,
            },
        }
    }

    pub(super) fn survey(&self, program: &Program) -> Survey {
        let mut survey = Survey::default();
        match self {
            Self::Program { outer, guarded, last, guard } => {
                for item in outer.iter().chain(guarded) {
                    survey.nest(program, item.variables, item.term);
                }
                survey.nest(program, &[], &program[*last].tail);
                if let Some(Guard { exception, handler: Some(handler) }) = *guard {
                    survey.bound.insert(exception);
                    program.walk(handler, &mut |bound, term| survey.term(program, bound, term));
                }
            }
            Self::Definitions(items) => {
                items.iter().for_each(|item| survey.nest(program, item.variables, item.term));
            }
        }
        survey.free.retain(|variable| !survey.bound.contains(variable));
        survey.datatypes.sort();
        survey
    }
}

/// Whether any site in a binding is the user's. What a pass has made from nothing counts too.
fn has_users_code(program: &Program, binding: &Binding) -> bool {
    let is_shown = |&variable: &Variable| {
        !program.sources.is_library(program[variable].span)
            || program.sources.is_users(program[variable].span)
    };
    binding.variables.iter().any(is_shown)
        || any_site(program, &binding.term, |site| program.sources.is_users(site))
}

/// Whether any site in the bodies of a term passes a test.
fn any_site(program: &Program, term: &Term, test: impl Fn(Span) -> bool) -> bool {
    let mut found = false;
    program.for_each_body(term, |_, body| {
        program.for_each_site(body, &mut |site| found = found || test(site))
    });
    found
}

fn is_definition(term: &Term) -> bool {
    matches!(term, Term::Functions(_) | Term::Abstraction { .. })
}

fn find_definitions<'a>(
    program: &'a Program,
    body: BodyId,
    wanted: &impl Fn(&[Variable], &Term) -> bool,
    binders: &mut Vec<Vec<Name>>,
    found: &mut Vec<Item<'a>>,
) {
    let bindings = program[body].bindings.iter();
    let bindings = bindings.map(|binding| (&binding.variables[..], &binding.term));
    for (variables, term) in bindings.chain([(&[][..], &program[body].tail)]) {
        if is_definition(term) && wanted(variables, term) {
            found.push(Item { variables, term, binders: binders.clone() });
            continue;
        }
        let outside = binders.len();
        if let parameters @ [_, ..] = term.type_parameters() {
            binders.push(parameters.iter().map(|parameter| parameter.name).collect());
        }
        program.for_each_body(term, |_, inner| {
            find_definitions(program, inner, wanted, binders, found);
        });
        binders.truncate(outside);
    }
}

/// What the selected code mentions.
#[derive(Default)]
pub(super) struct Survey {
    pub(super) uses: HashMap<Variable, u32>,
    /// The variables that are used and not bound, in the order of their first use.
    pub(super) free: Vec<Variable>,
    /// In the order of declaration, and without `bool`.
    pub(super) datatypes: Vec<DatatypeId>,
    bound: HashSet<Variable>,
    seen_types: HashSet<TypeId>,
    seen_datatypes: HashSet<DatatypeId>,
}

impl Survey {
    fn nest(&mut self, program: &Program, variables: &[Variable], term: &Term) {
        self.term(program, variables, term);
        program.for_each_body(term, |_, body| {
            program.walk(body, &mut |variables, term| self.term(program, variables, term));
        });
    }

    fn term(&mut self, program: &Program, variables: &[Variable], term: &Term) {
        let mut bind = |variables: &[Variable]| {
            for &variable in variables {
                self.bound.insert(variable);
                self.reach(program, program[variable].ty);
            }
        };
        bind(variables);
        program.for_each_body(term, |variables, _| bind(variables));
        term.for_each_operand(|atom| {
            if let Atom::Variable(variable) = atom {
                let uses = self.uses.entry(variable).or_default();
                *uses += 1;
                if *uses == 1 && !self.bound.contains(&variable) {
                    self.free.push(variable);
                    self.reach(program, program[variable].ty);
                }
            }
        });
        match *term {
            Term::Construct { ty, .. } => self.reach(program, ty),
            Term::Pack { ty, witnesses, .. } => {
                program.types[witnesses]
                    .iter()
                    .chain([&ty])
                    .for_each(|&ty| self.reach(program, ty));
            }
            Term::Primitive(Operation { types, .. })
            | Term::Branch { test: Operation { types, .. }, .. }
            | Term::Instantiate { types, .. } => {
                program.types[types].iter().for_each(|&ty| self.reach(program, ty));
            }
            _ => {}
        }
    }

    fn reach(&mut self, program: &Program, root: TypeId) {
        let types = &program.types;
        let mut pending = crate::TypeVec::from_slice(&[root]);
        while let Some(ty) = pending.pop() {
            if ty == TypeId::BOOL || !self.seen_types.insert(ty) {
                continue;
            }
            pending.extend(types.parts(ty));
            if let Type::Data(datatype, _) = types[ty]
                && self.seen_datatypes.insert(datatype)
            {
                self.datatypes.push(datatype);
                let constructors = types[datatype].constructors.iter();
                pending
                    .extend(constructors.flat_map(|constructor| types.to_vec(constructor.fields)));
            }
        }
    }
}
