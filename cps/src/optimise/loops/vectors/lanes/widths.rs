//! Moves a term from lanes of one width to those of another.

use flint_ir::{IntWidth, RealWidth};

use super::{WIDTHS, Writer, fits, whole};
use crate::optimise::loops::terms::{Interval, Node, Term};
use crate::optimise::loops::{Attempt, Obstacle};
use crate::{Lane, Mutability, Operation, Representation, Shape, Value, VectorOperation as Vector};

impl Writer<'_, '_> {
    /// The narrowest lanes that hold every value in `range`, or else the `own` ones.
    pub(super) fn holding(&self, range: Interval, is_signed: bool, own: IntWidth) -> IntWidth {
        let mut narrower = WIDTHS
            .into_iter()
            .filter(|it| (self.narrowest.bits()..own.bits()).contains(&it.bits()));
        narrower.find(|&width| fits(range, width, is_signed)).unwrap_or(own)
    }

    /// Computes a term in lanes of one width, and moves it to those of another.
    pub(super) fn resized(
        &mut self,
        node: Node,
        from: IntWidth,
        to: IntWidth,
        part: u32,
        is_signed: bool,
    ) -> Attempt<Value> {
        let rank = to.bits().ilog2() as usize - 3;
        if from == to {
            self.get(node, from, part)
        } else if from.bits() * 2 == to.bits()
            && let Some(half) = self.load_half(node, from, part)?
        {
            Ok(self.widen_half(half, is_signed))
        } else if from.bits() < to.bits() {
            let narrower = self.resized(node, from, WIDTHS[rank - 1], part / 2, is_signed)?;
            Ok(self.widen(narrower, part, is_signed))
        } else {
            let low = self.resized(node, from, WIDTHS[rank + 1], 2 * part, is_signed)?;
            let high = self.resized(node, from, WIDTHS[rank + 1], 2 * part + 1, is_signed)?;
            let lane = if let Lane::Real(_) = self.shape(low).lane {
                Lane::Real(RealWidth::W32)
            } else {
                Lane::Int(to)
            };
            Ok(self.apply(Vector::Narrow, &[low, high], Shape::whole(lane)))
        }
    }

    /// The half of a vector that becomes this part of a wider one.
    pub(super) fn widen(&mut self, vector: Value, part: u32, is_signed: bool) -> Value {
        let lane = self.shape(vector).lane;
        let half = self.apply(
            if part.is_multiple_of(2) { Vector::Low } else { Vector::High },
            &[vector],
            Shape::half(lane),
        );
        self.widen_half(half, is_signed)
    }

    /// Loads the half of an element's vector that becomes this part of a wider one, which is cheaper than
    /// to take it from the whole. No element is loaded twice if another task could change it.
    fn load_half(&mut self, node: Node, width: IntWidth, part: u32) -> Attempt<Option<Value>> {
        let Term::Element(place) = self.terms()[node].term else { return Ok(None) };
        if self.the_loop.is_shared || self.terms().width(node) != width {
            return Ok(None);
        }
        let (mut address, is_reversed) = self.address(place, part / 2)?;
        if is_reversed {
            return Ok(None);
        }
        let shape = Shape::half(whole(place.held).lane);
        let half = Representation::Vector(shape);
        address.offset = address
            .offset
            .checked_add((part % 2 * half.bytes()) as i32)
            .ok_or(Obstacle::Scattered)?;
        let load = Operation::Load { address, mutability: Mutability::Mutable };
        Ok(Some(
            *self
                .applied
                .entry((load.clone(), shape))
                .or_insert_with(|| self.fast.function.bind(self.fast.label, half, load)),
        ))
    }

    fn widen_half(&mut self, half: Value, is_signed: bool) -> Value {
        let wider = Shape::whole(self.shape(half).lane.doubled().expect("there are wider lanes"));
        self.apply(if is_signed { Vector::Widen } else { Vector::WidenUnsigned }, &[half], wider)
    }
}
