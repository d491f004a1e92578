//! Random well-typed Standard ML programs.
//!
//! A program is a list of top-level declarations that follow [`PRELUDE`]. It is deterministic, it
//! handles its own exceptions, and it prints a hash of most values that it computes. It uses no name
//! of another program's, so any number of them can follow one prelude.
//!
//! Generation is directed by types: `expressions` is asked for a phrase of some type, and chooses
//! among the rules that can give one. Most rules are lines of `library.txt`. Loops are counted and
//! what could double is clipped, so nearly every program ends soon. A function in a ref can still
//! call itself for ever, and the interpreter's fuel finds those.

mod cells;
mod chains;
mod constants;
mod control;
mod declarations;
mod expressions;
pub mod forks;
mod functions;
mod library;
pub mod loops;
mod modules;
mod numbers;
mod observe;
mod patterns;
pub mod races;
pub mod records;
mod scope;
pub mod space;
pub mod temporaries;
mod types;

use std::fmt;

use fastrand::Rng;

use self::scope::Scope;
use self::types::Number;

/// What every program needs before it.
pub const PRELUDE: &str = include_str!("sml/prelude.sml");

/// The features whose mere presence changes how a whole compilation is optimised.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dialect {
    /// `callcc` and `throw`, also to continuations whose `callcc` has returned.
    pub continuations: bool,
    /// Threads that take turns.
    pub threads: bool,
}

/// A generated program. It displays as its source.
#[derive(Clone, Debug)]
pub struct Program {
    /// Its top-level declarations. The first prints the [`heading`].
    pub declarations: Vec<String>,
}

impl Program {
    /// The program that a seed stands for. It has from one to `parts` functions, values, statements
    /// or groups of modules, with the declarations that they use.
    pub fn generate(seed: u64, dialect: Dialect, parts: usize) -> Self {
        let mut writer = Writer::new(seed, dialect);
        let mut declarations = vec![format!("val () = start \"{}\"", heading(seed))];
        declarations.extend(writer.program(parts));
        Self { declarations }
    }
}

impl fmt::Display for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.declarations.iter().try_for_each(|declaration| writeln!(formatter, "{declaration}"))
    }
}

/// The first line that a program prints.
pub fn heading(seed: u64) -> String {
    format!("program {seed}")
}

/// The state of generation. Each module adds the methods for its own kind of phrase. Their `size`
/// is about how many phrases may be spent, and every expression that they give is atomic.
struct Writer {
    /// How many of the expressions that are being written, one inside another, had no size left.
    overdraft: usize,
    random: Rng,
    dialect: Dialect,
    /// Whether any expression may fork, which no other kind of control may then be mixed with.
    forks: bool,
    /// The program's few kinds of number, so that values of one type often meet.
    numbers: Vec<Number>,
    scope: Scope,
    names: usize,
}

impl Writer {
    fn new(seed: u64, dialect: Dialect) -> Self {
        let mut random = Rng::with_seed(seed);
        let mut numbers = random.choose_multiple(Number::ALL.iter().copied(), 3);
        numbers.push(Number::INT);
        Self {
            overdraft: 0,
            random,
            dialect,
            forks: false,
            numbers,
            scope: Scope::default(),
            names: 0,
        }
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.random.usize(..odds) == 0
    }

    fn choose<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    /// One of the choices, with odds in proportion to the weights.
    fn weighted<T: Clone>(&mut self, choices: &[(usize, T)]) -> T {
        let mut rest = self.random.usize(..choices.iter().map(|(weight, _)| weight).sum::<usize>());
        let falls_in =
            |(weight, _): &&(usize, T)| rest.checked_sub(*weight).map(|less| rest = less).is_none();
        choices.iter().find(falls_in).expect("the number is less than the sum").1.clone()
    }

    /// From `least` to `most` results of `make`.
    fn several<T>(
        &mut self,
        least: usize,
        most: usize,
        mut make: impl FnMut(&mut Self) -> T,
    ) -> Vec<T> {
        (0..self.random.usize(least..=most)).map(|_| make(self)).collect()
    }
}
