//! Truths as masks, and the lanes in which their comparisons are made.

use flint_ir::IntWidth;

use super::{WIDTHS, Writer, fits};
use crate::optimise::loops::terms::{Node, Term};
use crate::optimise::loops::{Attempt, Obstacle};
use crate::{Comparison, Lane, Shape, Value, VectorOperation as Vector};

impl Writer<'_, '_> {
    pub(super) fn mask(&mut self, truth: Node, width: IntWidth, part: u32) -> Attempt<Value> {
        let [least, greatest] = self.natural_widths(truth);
        let natural =
            WIDTHS[width.bits().clamp(least.bits(), greatest.bits()).ilog2() as usize - 3];
        match self.plan.body.terms[truth].term {
            Term::Truth(holds) => Ok(self.constant(width, -i128::from(holds))),
            _ if natural != width => self.resized(truth, natural, width, part, true),
            Term::Not(opposite) => {
                let operands = [self.get(opposite, width, part)?, self.constant(width, -1)];
                Ok(self.same(Vector::Xor, &operands))
            }
            Term::Both(left, right) => self.pairwise(Vector::And, left, right, width, part),
            Term::Either(left, right) => self.pairwise(Vector::Or, left, right, width, part),
            Term::Compare(comparison, left, right) => {
                let mut operands = [self.get(left, width, part)?, self.get(right, width, part)?];
                let (_, bias) = self.comparison_lanes(comparison, left, right);
                if bias != 0 {
                    let bias = self.constant(width, bias);
                    operands = operands.map(|it| self.same(Vector::Add, &[it, bias]));
                }
                let operation = match comparison {
                    Comparison::Equal => Vector::Equal,
                    Comparison::Less | Comparison::Below => Vector::Less,
                    Comparison::LessOrEqual | Comparison::BelowOrEqual => Vector::LessOrEqual,
                };
                Ok(self.apply(operation, &operands, Shape::whole(Lane::Int(width))))
            }
            _ => Err(Obstacle::Pointers),
        }
    }

    /// The narrowest and the widest lanes in which the comparisons of a truth are made.
    pub fn natural_widths(&mut self, truth: Node) -> [IntWidth; 2] {
        if let Some(&known) = self.natural.get(&truth) {
            return known;
        }
        let widths = match self.plan.body.terms[truth].term {
            Term::Compare(comparison, left, right) => {
                [self.comparison_lanes(comparison, left, right).0; 2]
            }
            term @ (Term::Not(_) | Term::Both(..) | Term::Either(..)) => {
                let mut all: Vec<_> =
                    term.operands().into_iter().flat_map(|it| self.natural_widths(it)).collect();
                all.sort_by_key(|width| width.bits());
                [all[0], all[all.len() - 1]]
            }
            _ => [self.narrowest; 2],
        };
        self.natural.insert(truth, widths);
        widths
    }

    /// The lanes for a comparison, and what to add to both sides so that a signed one will do.
    fn comparison_lanes(
        &self,
        comparison: Comparison,
        left: Node,
        right: Node,
    ) -> (IntWidth, i128) {
        let terms = &self.plan.body.terms;
        let (own, ranges) = (terms.width(left), [left, right].map(|it| terms[it].range));
        let both = ranges[0].join(ranges[1]);
        let bias = |width: IntWidth| {
            let (size, sign) = (1 << width.bits(), 1 << (width.bits() - 1));
            match comparison {
                _ if both.high - both.low >= size => None,
                Comparison::Equal => Some(0),
                // What is negative comes out above all that is not, as it would in wider lanes.
                Comparison::Below if both.low < 0 => {
                    (both.high >= -1 || width == own).then_some(sign)
                }
                _ if fits(both, width, true) => Some(0),
                _ => Some(-sign - both.low),
            }
        };
        let mut widths = WIDTHS
            .into_iter()
            .filter(|it| (self.narrowest.bits()..=own.bits()).contains(&it.bits()));
        widths.find_map(|width| Some((width, bias(width)?))).expect("a number fits its own width")
    }
}
