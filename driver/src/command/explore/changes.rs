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
use similar::{Algorithm, DiffOp};

use super::listing::Line;

/// After this long, a diff settles for being correct rather than short.
const PATIENCE: Duration = Duration::from_secs(5);

/// A run of lines that differs: where it is before the step, and where after.
pub(super) type Change = (Range<usize>, Range<usize>);

pub(super) fn between(before: &[Line], after: &[Line]) -> Vec<Change> {
    let deadline = Instant::now() + PATIENCE;
    // Many lines have one shape, so those that also come from one place are paired first.
    let mut pairs = align(before, after, |line| (&line.shape, line.site.unscoped()), deadline);
    for (old, new) in gaps(&pairs, before.len(), after.len()) {
        let more = align(&before[old.clone()], &after[new.clone()], |line| &line.shape, deadline);
        pairs.extend(more.into_iter().map(|pair| (old.start + pair.0, new.start + pair.1)));
    }
    pairs.sort_unstable();

    let mut renaming = Renaming::default();
    pairs.retain(|&(old, new)| {
        let (old, new) = (&before[old], &after[new]);
        renaming.extend(&old.mentions, &new.mentions) || old.text.trim() == new.text.trim()
    });
    gaps(&pairs, before.len(), after.len())
}

/// The positions of lines that have the same key, in order.
fn align<'a, Key: Hash + Eq>(
    before: &'a [Line],
    after: &'a [Line],
    key: impl Fn(&'a Line) -> Key,
    deadline: Instant,
) -> Vec<(usize, usize)> {
    let mut numbers = HashMap::new();
    let [before, after] = [before, after].map(|lines| {
        let number = |line| {
            let next = numbers.len();
            *numbers.entry(key(line)).or_insert(next)
        };
        lines.iter().map(number).collect::<Vec<_>>()
    });
    let operations =
        similar::capture_diff_slices_deadline(Algorithm::Patience, &before, &after, Some(deadline));
    let equal = operations.iter().filter(|operation| matches!(operation, DiffOp::Equal { .. }));
    equal.flat_map(|run| run.old_range().zip(run.new_range())).collect()
}

/// What lies between the pairs, in listings of these lengths.
fn gaps(pairs: &[(usize, usize)], before: usize, after: usize) -> Vec<Change> {
    let starts = [(0, 0)].into_iter().chain(pairs.iter().map(|&(old, new)| (old + 1, new + 1)));
    let ends = pairs.iter().copied().chain([(before, after)]);
    let gaps = starts.zip(ends).filter(|(start, end)| start != end);
    gaps.map(|(start, end)| (start.0..end.0, start.1..end.1)).collect()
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
