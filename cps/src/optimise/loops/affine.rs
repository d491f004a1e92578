//! Integers of the form `start + stride * t`, where `t` counts the iterations of the fast loop.
//!
//! Both parts are sums of invariant terms, the *atoms*. The guard tests that each atom fits 32 bits,
//! and the coefficients are small. So 64 bits hold every sum exactly, and it can be reasoned about
//! as a mathematical integer.

use flint_ir::{IntWidth, Primitive};
use smallvec::SmallVec;

use super::terms::{Interval, Node, Terms};
use crate::Arithmetic;

/// The values of an atom.
pub(super) const SMALL: Interval = Interval { low: i32::MIN as i128, high: i32::MAX as i128 };
/// A bound on constants, and on a form whose stride is not constant.
pub(super) const LARGE: i128 = 1 << 40;
const LARGEST_COEFFICIENT: i128 = 1 << 16;
const MOST_ATOMS: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Linear {
    pub constant: i128,
    /// Each atom with its coefficient, which is not zero, in the order of the nodes.
    pub atoms: SmallVec<[(Node, i128); 2]>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Affine {
    pub start: Linear,
    pub stride: Linear,
}

impl Linear {
    pub fn constant(constant: i128) -> Self {
        Self { constant, ..Self::default() }
    }

    /// An invariant integer, with its sign.
    pub fn of(terms: &Terms, node: Node) -> Self {
        let atom = || Self { constant: 0, atoms: smallvec::smallvec![(node, 1)] };
        terms.as_constant(node).map_or_else(atom, Self::constant)
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.atoms.is_empty().then_some(self.constant)
    }

    /// `self + other * factor`.
    pub fn plus(&self, other: &Self, factor: i128) -> Self {
        let mut atoms = self.atoms.clone();
        for &(atom, coefficient) in &other.atoms {
            match atoms.binary_search_by_key(&atom, |it| it.0) {
                Ok(place) => atoms[place].1 += coefficient * factor,
                Err(place) => atoms.insert(place, (atom, coefficient * factor)),
            }
        }
        atoms.retain(|it| it.1 != 0);
        Self { constant: self.constant + other.constant * factor, atoms }
    }

    /// The product with an invariant integer. It is right in its low 64 bits.
    fn times(&self, terms: &mut Terms, factor: Node) -> Self {
        match self.as_constant().filter(|it| it.abs() <= LARGEST_COEFFICIENT) {
            Some(constant) => Self::default().plus(&Self::of(terms, factor), constant),
            None => {
                let (left, right) = (self.node(terms), terms.resize(factor, IntWidth::W64));
                let product = terms.binary(Primitive::Multiply, left, right);
                Self::of(terms, product)
            }
        }
    }

    pub fn range(&self, terms: &Terms) -> Interval {
        let start = Interval::new(self.constant, self.constant);
        self.atoms.iter().fold(start, |sum, &(atom, coefficient)| {
            let factor = Interval::new(coefficient, coefficient);
            let part = terms[atom].range.clamp(SMALL).combine(Arithmetic::Multiply, factor);
            sum.combine(Arithmetic::Add, part)
        })
    }

    /// The 64-bit term that computes it.
    pub fn node(&self, terms: &mut Terms) -> Node {
        let mut sum = terms.constant(IntWidth::W64, 0);
        let (added, subtracted): (Vec<_>, Vec<_>) = self.atoms.iter().partition(|it| it.1 > 0);
        for &(atom, coefficient) in added.into_iter().chain(subtracted) {
            let atom = terms.resize(atom, IntWidth::W64);
            let part = terms.with(Primitive::Multiply, atom, coefficient.abs());
            sum = terms.binary(
                if coefficient > 0 { Primitive::Add } else { Primitive::Subtract },
                sum,
                part,
            );
        }
        terms.with(Primitive::Add, sum, self.constant)
    }

    fn is_modest(&self) -> bool {
        self.constant.abs() <= LARGE
            && self.atoms.len() <= MOST_ATOMS
            && self.atoms.iter().all(|it| it.1.abs() <= LARGEST_COEFFICIENT)
    }
}

impl Affine {
    pub fn invariant(start: Linear) -> Self {
        Self { start, stride: Linear::default() }
    }

    /// `self + other * factor`.
    pub fn plus(&self, other: &Self, factor: i128) -> Self {
        Self {
            start: self.start.plus(&other.start, factor),
            stride: self.stride.plus(&other.stride, factor),
        }
    }

    pub fn offset(&self, constant: i128) -> Self {
        self.plus(&Self::invariant(Linear::constant(constant)), 1)
    }

    pub fn scaled(&self, factor: i128) -> Self {
        Self::default().plus(self, factor)
    }

    pub fn times(&self, terms: &mut Terms, factor: Node) -> Self {
        match terms.as_constant(factor) {
            Some(factor) => self.scaled(factor),
            None => Self {
                start: self.start.times(terms, factor),
                stride: self.stride.times(terms, factor),
            },
        }
    }

    /// Whether it is small enough to be sure of.
    pub fn is_modest(&self) -> bool {
        self.start.is_modest()
            && self.stride.is_modest()
            && self.stride.constant.abs() <= LARGEST_COEFFICIENT
    }

    /// Whether it is never negative, whatever the atoms and the iteration.
    pub fn is_natural(&self, terms: &Terms) -> bool {
        self.start.range(terms).low >= 0 && self.stride.range(terms).low >= 0
    }
}
