//! Program tests: each is a source file beside what it must print. `docs/testing.md` has the rules.

mod case;
mod trial;

use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use self::case::Case;
use self::trial::Trial;
use crate::Flintc;

/// Which programs to run, and how.
#[derive(Debug, clap::Args)]
pub struct Suite {
    /// Test files, and directories to search for them
    #[arg(default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/programs"))]
    paths: Vec<PathBuf>,
    /// The ways to run each program
    #[arg(long, value_delimiter = ',', default_value = "full,stress,shape,O0,interpret,prompt")]
    modes: Vec<Mode>,
    /// Leave out the programs whose paths contain one of these
    #[arg(long, value_name = "TEXT,...", value_delimiter = ',')]
    skip: Vec<String>,
    /// Also run the programs that have no expected output; they must exit with 0
    #[arg(long)]
    all: bool,
    /// Every program must be rejected with an error
    #[arg(long)]
    rejected: bool,
    /// Compile as `flintc mlton` does
    #[arg(long)]
    mlton: bool,
    /// Run each program in its own directory instead of an empty one
    #[arg(long)]
    in_place: bool,
    /// Rewrite the expected output from the first mode, and check the others against that
    #[arg(long)]
    update: bool,
    /// Print a line for each program that passes, with its time
    #[arg(short, long)]
    verbose: bool,
    /// The limit on each compilation and each run
    #[arg(long, value_name = "SECONDS", default_value_t = 120)]
    timeout: u64,
    /// How many programs to test at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<usize>,
    #[command(flatten)]
    flintc: Flintc,
}

/// A way to run a program. Each runs the checker after every pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Mode {
    /// Natively, with the default optimisation
    Full,
    /// The same, with a collection at every allocation
    Stress,
    /// With --specialize=shape, sharing as a large program does
    Shape,
    /// With -O0
    #[value(name = "O0")]
    Unoptimised,
    /// On the reference interpreter
    Interpret,
    /// At the top level, one declaration at a time, and then again under stress
    Prompt,
}

impl Suite {
    /// Runs the programs, prints each failure and a summary, and says whether all passed.
    ///
    /// # Errors
    ///
    /// If there are no programs, or the system fails.
    pub fn run(&self) -> io::Result<bool> {
        let mut cases = Vec::new();
        for path in &self.paths {
            case::find(path, self.all || self.rejected, &mut cases)?;
        }
        cases.retain(|case| !self.skip.iter().any(|text| case.to_string().contains(text)));
        if cases.is_empty() {
            return Err(io::Error::other("found no programs to test"));
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.jobs.unwrap_or(0)).build();
        let verdicts = pool.map_err(io::Error::other)?.install(|| {
            cases.par_iter().map(|case| self.test(case)).collect::<io::Result<Vec<_>>>()
        })?;

        let failed: Vec<_> = cases.iter().zip(verdicts).filter(|(_, passed)| !passed).collect();
        failed.iter().for_each(|(case, _)| println!("failed: {case}"));
        println!("{} passed, {} failed", cases.len() - failed.len(), failed.len());
        Ok(failed.is_empty())
    }

    fn test(&self, case: &Case) -> io::Result<bool> {
        let start = Instant::now();
        let failure = Trial::new(self, case)?.first_failure()?;
        match &failure {
            Some(failure) => println!("FAIL {case}: {failure}"),
            None if self.verbose => println!("ok {:6.2} s {case}", start.elapsed().as_secs_f64()),
            None => {}
        }
        Ok(failure.is_none())
    }

    fn patience(&self) -> Duration {
        Duration::from_secs(self.timeout)
    }
}
