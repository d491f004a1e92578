//! The lines that a step has rewritten, as against those that it has only renumbered or indented.
//!
//! ```text
//! before                      after
//! let t = neg(x)                                          removed
//! let t#2 = neg(y)            let t = neg(y)              kept
//! let t#3 = neg(z)            let t#2 = neg(z)            kept
//! sub(t#2, t#3)               sub(t#2, t)                 changed: the operands have been swapped
//! ```
//!
//! Lines are first paired by their shapes, which have no numbers. That alone would hide the swap, so
//! a pair then stands only if its variables agree with the one renaming that the pairs above imply.

use std::hash::Hash;
use std::ops::Range;
use std::time::{Duration, Instant};

use hashbrown::HashMap;
use indexmap::IndexSet;
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::listing::Line;

/// After this long, a diff settles for being correct rather than short.
const PATIENCE: Duration = Duration::from_secs(5);

/// A run of lines that differs: where it is before the step, and where after.
pub(super) type Change = (Range<usize>, Range<usize>);

pub(super) fn between<'a>(before: &'a [Line], after: &'a [Line]) -> Vec<Change> {
    let deadline = Instant::now() + PATIENCE;
    let mut pairing = Pairing { before, after, pairs: Vec::new(), deadline };
    // Many lines have one shape, so those that also come from one place are paired first.
    let placed = |line: &'a Line| (&line.shape, line.site.unscoped());
    pairing.fill_gaps(placed, placed);
    pairing.fill_gaps(|line| &line.shape, |line| &line.shape);

    let mut renaming = Renaming::default();
    pairing.pairs.retain(|&(old, new)| {
        let (old, new) = (&before[old], &after[new]);
        renaming.extend(&old.mentions, &new.mentions) || old.text.trim() == new.text.trim()
    });
    // A line that was paired with its twin's partner may now find its own.
    pairing.fill_gaps(
        |line| (&line.shape, renaming.apply(&line.mentions)),
        |line| (&line.shape, Some(line.mentions.clone())),
    );
    pairing.gaps()
}

struct Pairing<'a> {
    before: &'a [Line],
    after: &'a [Line],
    /// The positions of the lines that are taken to be the same, in order.
    pairs: Vec<(usize, usize)>,
    deadline: Instant,
}

impl<'a> Pairing<'a> {
    /// Within each gap, pairs lines that have the same key.
    fn fill_gaps<Key: Hash + Eq>(
        &mut self,
        old_key: impl Fn(&'a Line) -> Key,
        new_key: impl Fn(&'a Line) -> Key,
    ) {
        for (old, new) in self.gaps() {
            let mut keys = IndexSet::new();
            let mut number = |key| keys.insert_full(key).0;
            let before: Vec<_> =
                self.before[old.clone()].iter().map(|it| number(old_key(it))).collect();
            let after: Vec<_> =
                self.after[new.clone()].iter().map(|it| number(new_key(it))).collect();
            let runs = capture_diff_slices_deadline(
                Algorithm::Patience,
                &before,
                &after,
                Some(self.deadline),
            );
            let equal = runs.iter().filter(|run| run.tag() == DiffTag::Equal);
            let pairs = equal.flat_map(|run| run.old_range().zip(run.new_range()));
            self.pairs.extend(pairs.map(|pair| (old.start + pair.0, new.start + pair.1)));
        }
        self.pairs.sort_unstable();
    }

    /// What lies between the pairs.
    fn gaps(&self) -> Vec<Change> {
        let pairs = || self.pairs.iter().copied();
        let starts = [(0, 0)].into_iter().chain(pairs().map(|(old, new)| (old + 1, new + 1)));
        let ends = pairs().chain([(self.before.len(), self.after.len())]);
        let gaps = starts.zip(ends).filter(|(start, end)| start != end);
        gaps.map(|(start, end)| (start.0..end.0, start.1..end.1)).collect()
    }
}

/// A one-to-one map between the variables of two listings.
#[derive(Default)]
struct Renaming {
    forward: HashMap<u32, u32>,
    backward: HashMap<u32, u32>,
}

impl Renaming {
    /// Pairs the variables that are new to it, and says whether the others were paired already.
    fn extend(&mut self, before: &[u32], after: &[u32]) -> bool {
        let mut agrees = true;
        for (&old, &new) in before.iter().zip(after) {
            match (self.forward.get(&old), self.backward.get(&new)) {
                (None, None) => {
                    self.forward.insert(old, new);
                    self.backward.insert(new, old);
                }
                (partner, _) => agrees &= partner == Some(&new),
            }
        }
        agrees
    }

    fn apply(&self, before: &[u32]) -> Option<Vec<u32>> {
        before.iter().map(|old| self.forward.get(old).copied()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::super::listing::Listing;
    use super::*;
    use crate::Product;

    #[track_caller]
    fn added(before: Product<'_>, after: Product<'_>) -> Vec<String> {
        let [before, after] = [before, after].map(|product| {
            let mut lines = Listing::of(product, true).unwrap().lines;
            // The two texts are different files, so their sites have nothing in common.
            lines.iter_mut().for_each(|line| line.site = flint_ir::Span::NONE);
            lines
        });
        let changes = between(&before, &after).into_iter();
        changes.flat_map(|(_, new)| &after[new]).map(|line| line.text.trim().to_owned()).collect()
    }

    #[test]
    fn renumbering_the_lambda_ir_is_no_change_but_a_swap_is() {
        let program = |first: &str, last: &str| {
            let text = format!("{first}  let t#2 = neg(2)  let t#3 = neg(3)  {last}");
            flint_ir::parse(&format!("fn f() = {text}  f()")).unwrap()
        };
        let before = program("let t = neg(1)", "return t#2, t#3, \"#2\"");
        for (last, expected) in [
            ("return t#2, t#3, \"#2\"", &[][..]),
            ("return t#3, t#2, \"#2\"", &["return t#2, t, \"#2\""]),
            ("return t#2, t#3, \"#3\"", &["return t, t#2, \"#3\""]),
        ] {
            assert_eq!(
                added(Product::Lambda(&before), Product::Lambda(&program("", last))),
                expected
            );
        }
    }

    #[test]
    fn merging_two_continuations_adds_no_line() {
        let [before, after] = ["k2:  jump k3  k3:  return ()", "k2:  return ()"].map(|rest| {
            let text =
                format!("function main()  if 1 == 2 then k1 else k2  k1:  unreachable  {rest}");
            flint_cps::parse_file("a.cps", text.replace("  ", "\n").into_bytes()).unwrap()
        });
        assert_eq!(added(Product::Cps(&before), Product::Cps(&after)), [""; 0]);
    }

    #[test]
    fn renumbering_cps_is_no_change_but_a_swap_is() {
        let program = |first: &str, last: &str| {
            let text = format!(
                "function main()\n {first}\n t.2: i64 = neg(2)\n t.3: i64 = neg(3)\n {last}\n return ()"
            );
            flint_cps::parse_file("a.cps", text.into_bytes()).unwrap()
        };
        let before = program("t: i64 = neg(1)", "r: i64 = sub(t.2, t.3)");
        for (last, expected) in [
            ("r: i64 = sub(t.2, t.3)", &[][..]),
            ("r: i64 = sub(t.3, t.2)", &["r: i64 = sub(t.2, t)"]),
        ] {
            assert_eq!(added(Product::Cps(&before), Product::Cps(&program("", last))), expected);
        }
    }
}
