//! Random well-typed programs.
//!
//! A program is written forwards, one statement at a time, from the variables that are in scope.
//! New types are mostly made from the types of those variables, so that what one statement makes
//! another can use. Each program draws its own weights for the kinds of statement, and leaves some
//! out: a bug that needs three features to meet shows sooner in a program that has few others.
//!
//! Every program ends, and its behaviour is defined. Loops count down or follow a datatype,
//! datatypes and exception payloads are positive, and the only other way to recurse, through a
//! function in a mutable cell, draws on a ration of reads. Nothing prints the bits of a NaN.

mod arithmetic;
mod choices;
mod continuations;
mod control;
mod functions;
mod memory;
mod observe;
mod packages;
mod ranges;
mod scope;
mod state;
mod types;
mod values;

use std::sync::LazyLock;

use fastrand::Rng;

use self::choices::Choices;
use self::scope::Entry;
use self::types::Declared;
use crate::{
    Atom, Builder, BuiltinException, Constraint, Literal, Primitive, Program, Term, TypeId,
    Variable, VariableMap,
};

/// Makes well-typed programs that end and print what they compute. It is also a
/// [`Strategy`](proptest::strategy::Strategy), whose values shrink by [`reduce`](crate::reduce).
///
/// ```
/// let program = flint_ir::testing::Generator::default().with_size(500).program(7);
/// assert!(program.size() >= 500);
/// assert!(flint_ir::interpret(&program).ending.is_complete());
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Generator {
    size: usize,
    escapes: Escapes,
}

/// Which abstractions may be passed, stored and returned. If any may, there are packages too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Escapes {
    None,
    /// Those that native code can share.
    Boxed,
    Any,
}

impl Default for Generator {
    fn default() -> Self {
        Self { size: 250, escapes: Escapes::Any }
    }
}

impl Generator {
    /// Makes programs of at least this many terms, and not many more.
    #[must_use]
    pub fn with_size(self, size: usize) -> Self {
        Self { size, ..self }
    }

    /// Says whether abstractions may be passed, stored and returned, and types hidden in packages,
    /// as they are in about one program in five by default. SML cannot do that, and native code may refuse it.
    #[must_use]
    pub fn with_escapes(self, escapes: bool) -> Self {
        Self { escapes: if escapes { Escapes::Any } else { Escapes::None }, ..self }
    }

    /// Makes every program free to use packages, and to pass, store and return the abstractions that
    /// native code can share: those over boxed kinds, without equality.
    #[must_use]
    pub fn with_boxed_escapes(self) -> Self {
        Self { escapes: Escapes::Boxed, ..self }
    }

    /// The program for a seed. It is the same on every machine, but not in every release.
    pub fn program(&self, seed: u64) -> Program {
        let mut program = PRELUDE.clone();
        program.main =
            Writer::new(&mut program, Rng::with_seed(seed), self.escapes).main(self.size);
        program
    }
}

static PRELUDE: LazyLock<Program> = LazyLock::new(|| {
    crate::parse_file("<generated>", &include_bytes!("generate/prelude.flint")[..])
        .expect("the prelude parses")
});

/// What `prelude.flint` defines. None of it is in the scope that statements draw from.
#[derive(Clone, Copy)]
struct Prelude {
    zero: Atom,
    report: Atom,
    spend: Atom,
    print: Atom,
    print_int: Atom,
    print_real: Atom,
}

/// What the code being written may do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Licence {
    /// It is the body of an abstraction.
    Inert,
    /// It is the top level, where an exception would cut the rest of the program off.
    NoRaise,
    Anything,
}

/// Appends some bindings, or gives up if the scope has nothing to work on.
type Statement = fn(&mut Writer<'_>) -> Option<()>;

/// Each kind of statement, with the licence that it needs and its usual weight.
const STATEMENTS: &[(Statement, Licence, usize)] = &[
    (|writer| writer.build(), Licence::Inert, 6),
    (|writer| writer.select(), Licence::Inert, 5),
    (|writer| writer.copy(), Licence::Inert, 1),
    (|writer| writer.choice(), Licence::Inert, 8),
    (|writer| writer.function(), Licence::Inert, 8),
    (|writer| writer.counted_loop(), Licence::Inert, 3),
    (|writer| writer.fold(), Licence::Inert, 2),
    (|writer| writer.abstraction(), Licence::Inert, 10),
    (|writer| writer.instance(), Licence::Inert, 10),
    (|writer| writer.escape(), Licence::Inert, 3),
    (|writer| writer.package(), Licence::Inert, 5),
    (|writer| writer.unpack_something(), Licence::Inert, 4),
    (|writer| writer.equality(), Licence::NoRaise, 4),
    (|writer| writer.new_tag(), Licence::NoRaise, 1),
    (|writer| writer.new_cell(), Licence::NoRaise, 3),
    (|writer| writer.set_rounding(), Licence::NoRaise, 1),
    (|writer| writer.reenter(), Licence::NoRaise, 4),
    (|writer| writer.thread(), Licence::NoRaise, 2),
    (|writer| writer.weak_pointer(), Licence::NoRaise, 3),
    (|writer| writer.leave_early(), Licence::Anything, 3),
    (|writer| writer.arithmetic(), Licence::Anything, 12),
    (|writer| writer.call_something(), Licence::Anything, 12),
    (|writer| writer.handle(), Licence::Anything, 4),
    (|writer| writer.raise_if(), Licence::Anything, 2),
    (|writer| writer.range_test(), Licence::Anything, 2),
    (|writer| writer.index_loop(), Licence::Anything, 2),
    (|writer| writer.memory_traffic(), Licence::Anything, 3),
    (|writer| writer.use_ref(), Licence::Anything, 4),
    (|writer| writer.use_sequence(), Licence::Anything, 4),
    (|writer| writer.use_bytes(), Licence::Anything, 1),
    (|writer| writer.observe_something(), Licence::Anything, 5),
];

/// How many variables one top-level statement may make before it starts to wind up.
const STATEMENT_VARIABLES: usize = 45;

/// How deep bodies nest before they wind up.
const NESTING: usize = 7;

struct Writer<'program> {
    builder: Builder<'program>,
    random: Rng,
    prelude: Prelude,
    weights: Vec<usize>,
    escapes: Escapes,
    rounds: bool,
    /// Whether it has continuations, threads and weak pointers, any of which holds some passes back.
    controls: bool,
    /// How many constants in eight are hidden from the optimiser.
    opacity: usize,
    datatypes: Vec<Declared>,
    /// A few closed types that come up often, so that instances coincide.
    favourites: Vec<TypeId>,
    scope: Vec<Entry>,
    binders: Vec<Vec<Constraint>>,
    licence: Licence,
    nesting: usize,
    /// The number of variables at which the current top-level statement winds up.
    deadline: usize,
    /// About how many calls the function being written makes.
    cost: u32,
    /// About how many calls it takes to run the functions in each value.
    costs: VariableMap<u32>,
}

impl<'program> Writer<'program> {
    fn new(program: &'program mut Program, mut random: Rng, escapes: Escapes) -> Self {
        let main = program.main;
        let main = std::mem::take(&mut program[main]);
        let Term::Return(definitions) = main.tail else { panic!("the prelude returns its names") };
        let [zero, report, spend, print, print_int, print_real] = definitions[..] else {
            panic!("the prelude returns six names")
        };
        let datatypes = Declared::of_prelude(&program.types);
        let mut builder = Builder::new(program);
        builder.begin_body();
        builder.bindings.extend(main.bindings);
        let weights = STATEMENTS.iter().map(|each| each.2 * random.choose(&[0, 0, 1, 1, 1, 2, 6]));
        Self {
            builder,
            prelude: Prelude { zero, report, spend, print, print_int, print_real },
            weights: weights.collect(),
            escapes: if escapes == Escapes::Boxed || random.one_in(4) {
                escapes
            } else {
                Escapes::None
            },
            opacity: random.choose(&[0, 1, 3, 6]),
            rounds: random.one_in(8),
            controls: random.one_in(5),
            random,
            datatypes,
            favourites: vec![TypeId::INT],
            scope: Vec::new(),
            binders: Vec::new(),
            licence: Licence::NoRaise,
            nesting: 0,
            deadline: 0,
            cost: 0,
            costs: VariableMap::default(),
        }
    }

    fn main(mut self, size: usize) -> crate::BodyId {
        let (mut written, mut counted) = (0, 0);
        self.set_rounding();
        for round in 0.. {
            if round % 64 == 0 {
                self.change_types();
            }
            self.deadline = self.builder.program.variables.len() + STATEMENT_VARIABLES;
            self.statement();
            self.forget();
            let program = &*self.builder.program;
            for binding in &self.builder.bindings[counted..] {
                written += 1;
                program.for_each_body(&binding.term, |_, body| written += program.size_of(body));
            }
            counted = self.builder.bindings.len();
            if written >= size {
                break;
            }
        }
        for _ in 0..3 {
            self.exercise(Self::observe_something);
        }
        let ending = self.ending();
        self.builder.end_body(ending)
    }

    fn ending(&mut self) -> Term {
        match self.random.below(12) {
            0 => self.raise(),
            1 => {
                let status = self.small_int(0..4);
                self.primitive(Primitive::SystemExit, &[], &[status]);
                Term::values(&[])
            }
            _ => Term::values(&[]),
        }
    }

    fn statement(&mut self) {
        for _ in 0..8 {
            let (write, needed, _) = STATEMENTS[self.random.weighted(&self.weights)];
            let written = match self.licence {
                licence if licence >= needed => write(self),
                Licence::NoRaise => {
                    self.guarded(|writer| write(writer).map(|()| writer.statements(3)))
                }
                _ => None,
            };
            if written.is_some() {
                return;
            }
        }
        self.build();
    }

    fn statements(&mut self, most: usize) {
        for _ in 0..self.random.below(most + 1) {
            if self.has_room() {
                self.statement();
            }
        }
    }

    fn has_room(&self) -> bool {
        self.nesting < NESTING && self.builder.program.variables.len() < self.deadline
    }

    /// Writes code that may raise. At the top level it goes under a handler, and what it makes is
    /// printed. In an abstraction it is left out.
    fn exercise(&mut self, write: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        match self.licence {
            Licence::Inert => None,
            Licence::Anything => write(self),
            Licence::NoRaise => self.guarded(write),
        }
    }

    fn tag(&mut self, exception: BuiltinException) -> Atom {
        self.literal(Literal::Tag(exception))
    }

    fn literal(&mut self, literal: Literal) -> Atom {
        self.builder.program.constants.intern(literal).into()
    }
}

fn atoms(variables: &[Variable]) -> Vec<Atom> {
    variables.iter().copied().map(Atom::from).collect()
}
