//! The generator as a proptest strategy.

use std::fmt;

use proptest::prelude::any;
use proptest::strategy::{NewTree, Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use super::Generator;
use crate::Program;
use crate::reduce::Search;

/// A generated program, or a reduction of one. It shows as IR text.
#[derive(Clone)]
#[non_exhaustive]
pub struct Sample {
    /// The program. Once reduced it is still well typed, but it may loop or be undefined.
    pub program: Program,
    /// What [`Generator::program`] was given.
    pub seed: u64,
}

impl fmt::Debug for Sample {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "; from seed {}\n{}", self.seed, self.program)
    }
}

impl Strategy for Generator {
    type Tree = Shrinker;
    type Value = Sample;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let seed = any::<u64>().new_tree(runner)?.current();
        Ok(Shrinker { seed, search: Search::new(self.program(seed)), candidate: None })
    }
}

/// Offers proptest the candidates of [`reduce`](crate::reduce).
pub struct Shrinker {
    seed: u64,
    search: Search,
    candidate: Option<Program>,
}

impl ValueTree for Shrinker {
    type Value = Sample;

    fn current(&self) -> Sample {
        Sample {
            program: self.candidate.as_ref().unwrap_or(&self.search.best).clone(),
            seed: self.seed,
        }
    }

    /// The candidate failed the test, so it is the best so far.
    fn simplify(&mut self) -> bool {
        if let Some(candidate) = self.candidate.take() {
            self.search.accept(candidate);
        }
        self.candidate = self.search.next_candidate();
        self.candidate.is_some()
    }

    /// The candidate passed the test, so it is dropped.
    fn complicate(&mut self) -> bool {
        self.candidate = None;
        self.simplify()
    }
}
