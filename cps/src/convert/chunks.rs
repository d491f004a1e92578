//! Where top-level code is cut, so that no function is as large as the program.
//!
//! Top-level code is the program's body, and the bodies inside the tail of top-level code. Each
//! chunk ends by calling the next, which is nested in it. The body of a top-level `handle` always
//! starts a chunk, so that the calls and checks in the user's declarations need no handler of their
//! own.

use flint_ir::{BodyId, Program, Term};
use hashbrown::{HashMap, HashSet};

use super::split;

/// A chunk ends once it has this many terms. A value that outlives its chunk goes through memory,
/// which is reason enough not to cut a small program at all.
const CHUNK_TERMS: usize = 1500;

pub(super) struct Cuts {
    /// The bindings that start a chunk, in increasing order and never the first.
    within: HashMap<BodyId, Vec<usize>>,
    guarded: HashSet<BodyId>,
}

impl Cuts {
    pub fn new(program: &Program) -> Self {
        let mut cuts = Self { within: HashMap::new(), guarded: HashSet::new() };
        let mut pending = vec![(program.main, 0)];
        while let Some((body, mut size)) = pending.pop() {
            let (bindings, tail) = split(&program[body]);
            for (index, binding) in bindings.iter().enumerate() {
                if size >= CHUNK_TERMS && index > 0 {
                    cuts.within.entry(body).or_default().push(index);
                    size = 0;
                }
                size += own_size(program, &binding.term);
            }
            if let &Term::Handle { body, handler, .. } = tail {
                cuts.guarded.insert(body);
                pending.extend([(body, 0), (handler, size)]);
            } else {
                program.for_each_body(tail, |_, arm| pending.push((arm, size + 1)));
            }
        }
        cuts
    }

    /// The first binding of `body` after `start` that starts a chunk.
    pub fn after(&self, body: BodyId, start: usize) -> Option<usize> {
        let cuts = self.within.get(&body)?;
        cuts.get(cuts.partition_point(|&cut| cut <= start)).copied()
    }

    /// Whether the body of a `handle` is a chunk.
    pub fn is_chunk(&self, body: BodyId) -> bool {
        self.guarded.contains(&body)
    }
}

/// The number of terms in a term, leaving out the bodies of functions.
fn own_size(program: &Program, term: &Term) -> usize {
    let mut size = 1;
    if !matches!(term, Term::Functions(_)) {
        program.for_each_body(term, |_, body| {
            let terms = program[body].bindings.iter().map(|binding| &binding.term);
            size += terms.chain([&program[body].tail]).map(|t| own_size(program, t)).sum::<usize>();
        });
    }
    size
}
