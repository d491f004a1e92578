//! A mutation fuzzer: whatever is done to a test program, flintc must accept it with every checker
//! content, or refuse it with a message that has a place.
//!
//! There is no instrumentation, so it needs no special build. Its feedback is what flintc answers: a
//! mutant joins the pool if it provokes a message not seen before, and accepted mutants take turns
//! in it, so that changes accumulate. Mutants are compiled and never run.

mod harness;
mod phrases;
mod seeds;
mod target;
mod tokens;

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{fs, io};

use fastrand::Rng;

use self::harness::Harness;
use self::target::{Target, Verdict};
use crate::process::{about, excerpt};

/// Larger mutants do not breed, because they would slow everything down.
const LARGEST_PARENT: usize = 16 << 10;

/// How many accepted mutants are in the pool at one time.
const OFFSPRING: usize = 512;

/// What to fuzz, and for how long.
#[derive(Debug, clap::Args)]
pub struct Campaign {
    target: Target,
    /// Stop after this long
    #[arg(long, default_value_t = 20)]
    minutes: u64,
    /// Stop after this many mutants
    #[arg(long, value_name = "N")]
    cases: Option<u64>,
    /// Choose other mutants
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Files and directories of programs to start from
    #[arg(long, value_name = "PATH", default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/.."))]
    corpus: Vec<PathBuf>,
    /// Where each fault is kept. After a crash or a hang, the culprit is the `mutant` file there
    #[arg(long, value_name = "DIRECTORY", default_value = "target/findings")]
    findings: PathBuf,
    /// A mutant that takes longer counts as a hang
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    timeout: u64,
}

impl Campaign {
    /// Tries mutants, prints each new fault and a summary, and says whether there was none.
    ///
    /// # Errors
    ///
    /// If the corpus has nothing for the target, or the system fails.
    pub fn run(&self) -> io::Result<bool> {
        let harness = Harness::new(self.target, &self.findings, Duration::from_secs(self.timeout))?;
        let mut pool = Pool::new(seeds::collect(self.target.language(), &self.corpus)?)?;
        let mut random = Rng::with_seed(self.seed);
        let (mut messages, mut faults) = (HashSet::new(), HashSet::new());
        let (mut tried, mut accepted) = (0, 0);

        let deadline = Instant::now() + Duration::from_secs(60 * self.minutes);
        while Instant::now() < deadline && self.cases.is_none_or(|cases| tried < cases) {
            let (parent, donor) = (pool.choose(&mut random), pool.choose(&mut random));
            let mutant = self.target.mutate(parent, donor, &mut random);
            tried += 1;
            match harness.judge(&mutant)? {
                Verdict::Accepted => {
                    accepted += 1;
                    pool.rotate(mutant, &mut random);
                }
                Verdict::Refused { gist } => {
                    if messages.insert(gist) {
                        pool.keep(mutant);
                    }
                }
                Verdict::Fault { gist, .. } => {
                    if faults.insert(gist.clone()) {
                        self.record(&harness, mutant, &gist, faults.len())?;
                    }
                }
            }
        }
        let (kinds, faults) = (messages.len(), faults.len());
        println!("{tried} mutants, {accepted} accepted, {kinds} kinds of refusal, {faults} faults");
        harness.clear()?;
        Ok(faults == 0)
    }

    /// Shrinks a mutant while it has the same fault, and keeps it.
    fn record(
        &self,
        harness: &Harness,
        mutant: Vec<u8>,
        gist: &str,
        number: usize,
    ) -> io::Result<()> {
        let has_fault = |text: &[u8]| matches!(harness.judge(text), Ok(Verdict::Fault { gist: found, .. }) if found == gist);
        let name = format!("fault-{}-{number}.{}", self.seed, self.target.language().extension());
        let path = self.findings.join(name);
        // Shrinking may meet a hang or a crash.
        fs::write(&path, &mutant).map_err(about(&path))?;
        let shrunk = tokens::shrink(mutant, has_fault);
        fs::write(&path, &shrunk).map_err(about(&path))?;
        println!("FAULT {}: {gist}", path.display());
        if let Verdict::Fault { report, .. } = harness.judge(&shrunk)? {
            print!("{}", excerpt(report.as_bytes()));
        }
        Ok(())
    }
}

/// The texts that mutants descend from.
struct Pool {
    seeds: Vec<Vec<u8>>,
    /// The first mutant to provoke each kind of message.
    novelties: Vec<Vec<u8>>,
    offspring: Vec<Vec<u8>>,
}

impl Pool {
    fn new(seeds: Vec<Vec<u8>>) -> io::Result<Self> {
        if seeds.is_empty() {
            return Err(io::Error::other("found no programs to start from"));
        }
        Ok(Self { seeds, novelties: Vec::new(), offspring: Vec::new() })
    }

    fn choose(&self, random: &mut Rng) -> &[u8] {
        let group = match random.u8(..8) {
            0 => &self.novelties,
            1..4 => &self.offspring,
            _ => &self.seeds,
        };
        random.choice(group).unwrap_or(&self.seeds[0])
    }

    fn keep(&mut self, mutant: Vec<u8>) {
        if mutant.len() <= LARGEST_PARENT {
            self.novelties.push(mutant);
        }
    }

    /// Deletions are accepted most readily, so the pool would wither if short mutants could enter.
    fn rotate(&mut self, mutant: Vec<u8>, random: &mut Rng) {
        if !(40..=LARGEST_PARENT).contains(&mutant.len()) {
            return;
        }
        if self.offspring.len() == OFFSPRING {
            self.offspring.swap_remove(random.usize(..OFFSPRING));
        }
        self.offspring.push(mutant);
    }
}
