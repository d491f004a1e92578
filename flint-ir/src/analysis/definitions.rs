//! Where each variable is bound, and so what an operand is.

use std::ops::Range;

use smallvec::SmallVec;

use crate::{
    Atom, Atoms, Body, BodyId, Census, Depth, FunctionId, Program, SideTable, Span, Term, Variable,
    VariableMap,
};

/// How far one question follows copies, instances or curried calls, so that it takes constant time.
const LONGEST_TRAIL: usize = 16;

/// Where a term stands. It holds until its body is changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    /// The body.
    pub body: BodyId,
    /// How many bindings come before it. The tail comes after all of them.
    pub position: u32,
}

impl Place {
    /// The term that stands here.
    pub fn term(self, program: &Program) -> &Term {
        let body = &program[self.body];
        body.bindings.get(self.position as usize).map_or(&body.tail, |binding| &binding.term)
    }

    /// The variables that are bound to its results. A tail has none.
    pub fn variables(self, program: &Program) -> &[Variable] {
        program[self.body].bindings.get(self.position as usize).map_or(&[], |it| &it.variables)
    }

    /// The term's site.
    pub fn site(self, program: &Program) -> Span {
        let binding = program[self.body].bindings.get(self.position as usize);
        binding.map_or_else(|| program.tail_site(self.body), |binding| program.site_of(binding))
    }

    /// Where its function's own source leads to the term: its span, or that of the call through which
    /// it was inlined. A remark about one inlined copy belongs there.
    pub fn outermost_span(self, program: &Program) -> Span {
        program.sources.frames(self.site(program)).last().map_or(Span::NONE, |frame| frame.span)
    }
}

/// A call of a known function, with the calls that gave it its earlier curried arguments.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Application {
    /// The variable that defines the function, which has its [name](Program::library_name). It may
    /// lie inside an abstraction.
    pub function: Variable,
    /// The arguments of each call, first to last. They are in scope at the last.
    pub arguments: SmallVec<[Atoms; 3]>,
    /// Whether the function has all its curried arguments. If not, the call only builds a closure.
    pub is_saturated: bool,
}

/// The way from each use of a variable back to its definition.
///
/// ```
/// # use flint_ir::Definitions;
/// let source = "tfn Pair.make[a] = fn(x: a) => fn(y: a) => {x, y}
///               let first = Pair.make[int](1)
///               first(2)";
/// let program = flint_ir::parse(source)?;
/// let call = &program[program.main].tail;
/// let found = Definitions::new(&program).application(&program, call).unwrap();
/// assert_eq!(program[found.function].qualified_name().as_str(), "Pair.make");
/// assert!(found.arguments.len() == 2 && found.is_saturated);
/// # Ok::<(), flint_ir::ParseError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Definitions {
    census: Census,
    /// Each with its position among the variables that are bound together.
    variables: VariableMap<Option<(Definition, u32)>>,
    contexts: SideTable<Body, Context>,
    /// In the order of the text.
    bodies: Vec<BodyId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Definition {
    /// A result of this term.
    Result(Place),
    /// Bound on entry to this body: a parameter, a field or an exception.
    Entry(BodyId),
}

#[derive(Clone, Debug, Default)]
struct Context {
    /// The term that holds the body.
    owner: Option<Place>,
    /// Which of that term's bodies it is.
    index: u32,
    depth: Depth,
    /// The part of `bodies` that is this one and all those inside it.
    extent: Range<u32>,
}

impl Definitions {
    /// Analyses a whole program.
    pub fn new(program: &Program) -> Self {
        let (variables, contexts, bodies) = Default::default();
        let mut definitions = Self { census: Census::new(program), variables, contexts, bodies };
        definitions.collect(program, program.main, None, 0, Depth::TOP);
        definitions
    }

    /// The uses of the variables.
    pub fn census(&self) -> &Census {
        &self.census
    }

    /// Every term, a body at a time.
    pub fn terms<'a>(&'a self, program: &'a Program) -> impl Iterator<Item = (Place, &'a Term)> {
        self.bodies.iter().flat_map(|&body| {
            program[body]
                .terms()
                .zip(0..)
                .map(move |(term, position)| (Place { body, position }, term))
        })
    }

    /// The term whose result an operand is.
    pub fn place(&self, atom: impl Into<Atom>) -> Option<Place> {
        match self.definition(atom.into().variable()?) {
            (Definition::Result(place), _) => Some(place),
            (Definition::Entry(_), _) => None,
        }
    }

    /// The depth of a body.
    pub fn depth(&self, body: BodyId) -> Depth {
        self.contexts[body].depth
    }

    /// The term that holds a body. Only `main` has none.
    pub fn owner(&self, body: BodyId) -> Option<Place> {
        self.contexts[body].owner
    }

    /// Whether a variable is bound in a body or on entry to it, at any nesting.
    pub fn is_bound_within(&self, variable: Variable, body: BodyId) -> bool {
        let (Definition::Result(Place { body: own, .. }) | Definition::Entry(own)) =
            self.definition(variable).0;
        self.extent(body).contains(&self.extent(own).start)
    }

    /// Whether a binding comes before a term, in the term's body or in one around that.
    pub fn precedes(&self, binding: Place, term: Place) -> bool {
        std::iter::successors(Some(term), |inner| self.owner(inner.body))
            .find(|outer| outer.body == binding.body)
            .is_some_and(|outer| binding.position < outer.position)
    }

    /// The fields of an operand that is bound to a new record.
    pub fn fields<'a>(&self, program: &'a Program, record: Atom) -> Option<&'a [Atom]> {
        match self.place(record)?.term(program) {
            Term::Record(fields) => Some(fields),
            _ => None,
        }
    }

    /// The function that an operand is, or is a copy or an instance of, with its own variable.
    pub fn function(&self, program: &Program, mut atom: Atom) -> Option<(Variable, FunctionId)> {
        for _ in 0..LONGEST_TRAIL {
            let variable = atom.variable()?;
            let (Definition::Result(place), index) = self.definition(variable) else { break };
            let results = match place.term(program) {
                Term::Functions(functions) => return Some((variable, functions[index as usize])),
                &Term::Instantiate { abstraction, .. } => {
                    match self.place(abstraction)?.term(program) {
                        &Term::Abstraction { body, .. } => &program[body].tail,
                        _ => break,
                    }
                }
                term => term,
            };
            let Term::Return(atoms) = results else { break };
            atom = atoms[index as usize];
        }
        None
    }

    /// The function that takes the next curried argument, if this one does nothing but return it.
    pub fn curried(&self, program: &Program, function: FunctionId) -> Option<FunctionId> {
        let Body { bindings, tail: Term::Return(results) } = &program[program[function].body]
        else {
            return None;
        };
        let (last, earlier) = bindings.split_last()?;
        let (Term::Functions(inner), &[variable]) = (&last.term, &last.variables[..]) else {
            return None;
        };
        let is_idle = results[..] == [variable.into()]
            && self.census.uses(variable) == 1
            && earlier.len() < LONGEST_TRAIL
            && earlier.iter().all(|binding| matches!(binding.term, Term::Select { .. }));
        is_idle.then(|| inner[0])
    }

    /// The function that a variable is, and then each that takes a further curried argument.
    pub(crate) fn stages(
        &self,
        program: &Program,
        function: Variable,
    ) -> impl Iterator<Item = FunctionId> {
        let first = self.function(program, function.into()).map(|(_, id)| id);
        std::iter::successors(first, |&stage| self.curried(program, stage))
    }

    /// The variable of the function whose first curried arguments lead to this one, or else its own.
    pub(crate) fn uncurried(&self, program: &Program, mut function: FunctionId) -> Variable {
        loop {
            let Context { owner, index, .. } = self.contexts[program[function].body];
            let place = owner.expect("a function is bound");
            let outer =
                self.contexts[place.body].owner.and_then(|owner| match owner.term(program) {
                    Term::Functions(group) => Some(group[self.contexts[place.body].index as usize]),
                    _ => None,
                });
            match outer {
                Some(outer) if self.curried(program, outer) == Some(function) => function = outer,
                _ => return place.variables(program)[index as usize],
            }
        }
    }

    /// What a call applies, if that is a known function or a partial application of one.
    pub fn application<'a>(&self, program: &'a Program, mut term: &'a Term) -> Option<Application> {
        let mut calls = SmallVec::<[_; 3]>::new();
        let (function, mut definition) = loop {
            let Term::Call { function, arguments, .. } = term else { return None };
            calls.push(arguments);
            match self.function(program, *function) {
                Some(found) => break found,
                None if calls.len() == LONGEST_TRAIL => return None,
                None => term = self.place(*function)?.term(program),
            }
        };
        for _ in 1..calls.len() {
            definition = self.curried(program, definition)?;
        }
        let arguments = calls.into_iter().rev().map(|it| Atoms::from_slice(it)).collect();
        let is_saturated = self.curried(program, definition).is_none();
        Some(Application { function, arguments, is_saturated })
    }

    /// Whether a term only builds or takes apart a small value, as a partial application does. It may
    /// be dropped, and costs little to repeat.
    pub fn is_plumbing(&self, program: &Program, term: &Term) -> bool {
        match term {
            Term::Return(_)
            | Term::Record(_)
            | Term::Select { .. }
            | Term::Construct { .. }
            | Term::Instantiate { .. } => true,
            _ => self.application(program, term).is_some_and(|it| !it.is_saturated),
        }
    }

    pub(crate) fn definition(&self, variable: Variable) -> (Definition, u32) {
        self.variables[variable].expect("the variable is bound in the program that was analysed")
    }

    /// The numbers, in the order of the text, of a body and of all those inside it.
    pub(crate) fn extent(&self, body: BodyId) -> Range<u32> {
        self.contexts[body].extent.clone()
    }

    fn collect(
        &mut self,
        program: &Program,
        body: BodyId,
        owner: Option<Place>,
        index: u32,
        depth: Depth,
    ) {
        let start = self.bodies.len() as u32;
        self.bodies.push(body);
        let Body { bindings, tail } = &program[body];
        for (binding, position) in bindings.iter().zip(0..) {
            let place = Place { body, position };
            self.define(&binding.variables, Definition::Result(place));
            self.collect_inside(program, &binding.term, place, depth);
        }
        self.collect_inside(program, tail, Place { body, position: bindings.len() as u32 }, depth);
        self.contexts[body] =
            Context { owner, index, depth, extent: start..self.bodies.len() as u32 };
    }

    #[inline(always)]
    fn collect_inside(&mut self, program: &Program, term: &Term, place: Place, depth: Depth) {
        let mut index = 0;
        program.for_each_body(term, |binders, inner| {
            self.define(binders, Definition::Entry(inner));
            let depth = if term.type_parameters().is_empty() { depth } else { depth.inside() };
            self.collect(program, inner, Some(place), index, depth);
            index += 1;
        });
    }

    #[inline]
    fn define(&mut self, variables: &[Variable], definition: Definition) {
        for (&variable, index) in variables.iter().zip(0..) {
            self.variables[variable] = Some((definition, index));
        }
    }
}
