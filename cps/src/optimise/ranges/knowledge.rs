//! What is known about the integers at one point of a function.
//!
//! An integer is read as signed, and as a mathematical number: widening one, or adding a constant
//! without wrapping, gives a [`Term`] over the same root. Each root has an interval, and a list of
//! other terms that it does not exceed.

use smallvec::SmallVec;

use crate::{Arithmetic, Function, Representation, Table, Value, Variable};

/// How many bounds one proof may look at, and how many it may chain.
const PROOF_STEPS: u32 = 24;
const PROOF_DEPTH: u32 = 3;

/// The numbers from `low` to `high`. Only code that never runs can have an empty one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::optimise) struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    pub fn new(low: i128, high: i128) -> Self {
        Self { low, high }
    }

    /// Every value that is held in this way.
    pub fn of(representation: Representation) -> Self {
        let half = 1 << (8 * representation.bytes().min(8) - 1);
        Self::new(-half, half - 1)
    }

    pub fn join(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn meet(self, other: Self) -> Self {
        Self::new(self.low.max(other.low), self.high.min(other.high))
    }

    /// The results of arithmetic on two integers of at most 64 bits, if they were not cut to any width.
    pub fn combine(self, arithmetic: Arithmetic, other: Self) -> Self {
        let corner = |left, right| {
            let result = arithmetic.exact(left, right);
            Self::new(result, result)
        };
        (corner(self.low, other.low).join(corner(self.low, other.high)))
            .join(corner(self.high, other.low).join(corner(self.high, other.high)))
    }

    pub fn contains(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    /// The nearest interval within `bounds`, which is not empty even if this one is.
    pub fn clamp(self, bounds: Self) -> Self {
        let low = self.low.clamp(bounds.low, bounds.high);
        Self::new(low, self.high.clamp(low, bounds.high))
    }
}

/// `root + offset`, or just `offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Term {
    pub root: Option<Variable>,
    pub offset: i128,
}

impl Term {
    pub const ZERO: Self = Self::constant(0);

    pub const fn constant(offset: i128) -> Self {
        Self { root: None, offset }
    }

    pub fn plus(self, amount: i128) -> Self {
        Self { offset: self.offset + amount, ..self }
    }
}

enum Change {
    Narrowed(Variable, Interval),
    Bounded(Variable),
}

pub(super) struct Knowledge {
    terms: Table<Variable, Term>,
    intervals: Table<Variable, Interval>,
    ceilings: Table<Variable, SmallVec<[Term; 1]>>,
    changes: Vec<Change>,
}

impl Knowledge {
    pub fn new(function: &Function) -> Self {
        let variables = || function.variables.iter();
        let interval = |(_, declaration): (_, &crate::Declaration)| match declaration.is_length {
            true => Interval::new(0, flint_ir::MAXIMUM_LENGTH.into()),
            false => Interval::of(declaration.representation),
        };
        Self {
            terms: variables().map(|(root, _)| Term { root: Some(root), offset: 0 }).collect(),
            intervals: variables().map(interval).collect(),
            ceilings: Table::new(&function.variables, SmallVec::new()),
            changes: Vec::new(),
        }
    }

    /// A point to which [`forget`](Self::forget) can go back.
    pub fn mark(&self) -> usize {
        self.changes.len()
    }

    pub fn forget(&mut self, mark: usize) {
        for change in self.changes.drain(mark..).rev() {
            match change {
                Change::Narrowed(root, before) => self.intervals[root] = before,
                Change::Bounded(root) => drop(self.ceilings[root].pop()),
            }
        }
    }

    /// `value` is an integer.
    pub fn term(&self, value: Value) -> Term {
        match value {
            Value::Variable(variable) => self.terms[variable],
            Value::Int(_, number) => Term::constant(number.into()),
            _ => unreachable!("only an integer has a range"),
        }
    }

    /// Makes a variable, at its binding, another name for a term.
    pub fn equate(&mut self, variable: Variable, term: Term) {
        self.confine(term, self.intervals[variable]);
        self.terms[variable] = term;
    }

    pub fn interval(&self, Term { root, offset }: Term) -> Interval {
        let base = root.map_or(Interval::new(0, 0), |root| self.intervals[root]);
        Interval::new(base.low + offset, base.high + offset)
    }

    pub fn confine(&mut self, Term { root, offset }: Term, Interval { low, high }: Interval) {
        let Some(root) = root else { return };
        let before = self.intervals[root];
        let after = before.meet(Interval::new(low - offset, high - offset));
        // An empty interval would prove anything, but only about code that never runs.
        if after != before && after.low <= after.high {
            self.intervals[root] = after;
            self.changes.push(Change::Narrowed(root, before));
        }
    }

    /// Learns that `lower <= upper`.
    pub fn order(&mut self, lower: Term, upper: Term) {
        let between = Interval::new(self.interval(lower).low, self.interval(upper).high);
        self.confine(lower, between);
        self.confine(upper, between);
        if let Some(root) = lower.root.filter(|_| upper.root.is_some() && upper.root != lower.root)
        {
            self.ceilings[root].push(upper.plus(-lower.offset));
            self.changes.push(Change::Bounded(root));
        }
    }

    /// Whether `lower <= upper` follows from what is known.
    pub fn proves(&self, lower: Term, upper: Term) -> bool {
        self.search(lower, upper, PROOF_DEPTH, &mut { PROOF_STEPS })
    }

    fn search(&self, lower: Term, upper: Term, depth: u32, steps: &mut u32) -> bool {
        if lower.root == upper.root {
            return lower.offset <= upper.offset;
        } else if self.interval(lower).high <= self.interval(upper).low {
            return true;
        }
        let Some(root) = lower.root.filter(|_| depth > 0) else { return false };
        for ceiling in self.ceilings[root].iter().rev() {
            let Some(left) = steps.checked_sub(1) else { break };
            *steps = left;
            if self.search(ceiling.plus(lower.offset), upper, depth - 1, steps) {
                return true;
            }
        }
        false
    }
}
