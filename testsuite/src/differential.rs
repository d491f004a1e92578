//! Runs generated SML natively in every mode, and compares each run with the interpreter's.
//!
//! Most of a small compilation is spent on the Basis Library, so programs are compiled in batches,
//! in this process. A batch that disagrees is searched for the program to blame, which is shrunk.

mod property;
mod shrink;
mod trial;

use flintc::testing::sml::{Dialect, Program, heading};
use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{fs, io};

use self::property::Property;
use self::trial::{Fault, Trial, Verdict};
use crate::process::{about, excerpt};

/// Batches take these in turn.
const DIALECTS: [Dialect; 5] = [
    Dialect { continuations: false, threads: false },
    Dialect { continuations: true, threads: false },
    Dialect { continuations: false, threads: true },
    Dialect { continuations: false, threads: false },
    Dialect { continuations: true, threads: true },
];

/// How often the totals are printed.
const REPORT_INTERVAL: Duration = Duration::from_secs(20);

/// Which programs to generate.
#[derive(Debug, clap::Args)]
pub struct Campaign {
    property: Property,
    /// How many programs
    #[arg(long, value_name = "N", default_value_t = 1000)]
    programs: u64,
    /// The seed of the first; the others count up from it
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many programs to compile as one [default: 100, or 4 for space and 20 for records]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    batch: Option<u64>,
    /// The most parts in a program
    #[arg(long, value_name = "N", default_value = "5")]
    size: NonZeroUsize,
    /// Let the modes, and the ways to run tasks, take turns, and verify one compilation in seven
    #[arg(long)]
    rotate: bool,
    /// Feed the programs to the top level, one declaration at a time, instead of building them
    #[arg(long, conflicts_with = "rotate")]
    prompt: bool,
    /// Where each disagreement is kept. After a crash or a hang, the culprit is `batch.sml` there
    #[arg(long, value_name = "DIRECTORY", default_value = "target/findings")]
    findings: PathBuf,
    /// How long to spend on shrinking each disagreement
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    shrink: u64,
    /// Print the programs, and run nothing
    #[arg(long)]
    print: bool,
}

#[derive(Default)]
struct Totals {
    agreed: usize,
    /// The programs that ran out of fuel on the interpreter.
    discarded: usize,
    disagreements: usize,
    lines: usize,
}

/// Programs with their seeds.
type Batch = [(u64, Program)];

impl Campaign {
    /// Tries the programs on one core, prints each disagreement and the totals, and says whether all
    /// agreed.
    ///
    /// # Errors
    ///
    /// If the system fails.
    pub fn run(&self) -> io::Result<bool> {
        if self.print {
            print!("{}", self.property.prelude());
            for (number, seeds) in self.batches() {
                print!("{}", source(&self.generate(number, seeds)));
            }
            return Ok(true);
        }
        fs::create_dir_all(&self.findings).map_err(about(&self.findings))?;
        flintc::ir::on_deep_stack(|| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread();
            pool.build_global().map_err(io::Error::other)?;
            self.try_all()
        })?
    }

    fn try_all(&self) -> io::Result<bool> {
        let (start, mut reported, mut totals) = (Instant::now(), Instant::now(), Totals::default());
        let report = |Totals { agreed, discarded, disagreements, lines }: &Totals| {
            println!(
                "{agreed} programs agree on {lines} lines, {discarded} discarded, \
                 {disagreements} disagreements, {:.0} s",
                start.elapsed().as_secs_f64(),
            );
        };
        let current = self.findings.join("batch.sml");
        for (number, seeds) in self.batches() {
            let batch = self.generate(number, seeds);
            let text = self.property.prelude().to_owned() + &source(&batch);
            fs::write(&current, text).map_err(about(&current))?;
            let trial = match self.prompt {
                true => Trial::at_prompt(self.property),
                false => Trial::new(self.property, self.rotate.then_some(number)),
            };
            self.try_batch(&trial, batch, &mut totals)?;
            if reported.elapsed() > REPORT_INTERVAL {
                report(&totals);
                reported = Instant::now();
            }
        }
        report(&totals);
        if current.exists() {
            fs::remove_file(&current).map_err(about(&current))?;
        }
        Ok(totals.disagreements == 0)
    }

    /// The number and the seeds of each batch.
    fn batches(&self) -> impl Iterator<Item = (u64, Range<u64>)> {
        let size = self.batch.unwrap_or(self.property.batch());
        let end = self.seed.saturating_add(self.programs);
        let batch = move |first: u64| (first / size, first..first.saturating_add(size).min(end));
        (self.seed..end).step_by(size as usize).map(batch)
    }

    fn generate(&self, number: u64, seeds: Range<u64>) -> Vec<(u64, Program)> {
        let dialect = DIALECTS[number as usize % DIALECTS.len()];
        seeds.map(|seed| (seed, self.property.program(seed, dialect, self.size.get()))).collect()
    }

    /// Takes out each program that is endless or to blame, until the others agree.
    fn try_batch(
        &self,
        trial: &Trial,
        mut batch: Vec<(u64, Program)>,
        totals: &mut Totals,
    ) -> io::Result<()> {
        while !batch.is_empty() {
            match trial.judge(&source(&batch), batch.len())? {
                Verdict::Agreed { lines } => {
                    totals.agreed += batch.len();
                    totals.lines += lines;
                    break;
                }
                Verdict::Endless { output } => {
                    let has_started =
                        |(seed, _): &(u64, _)| output.contains(&(heading(*seed) + "\n"));
                    batch.remove(batch.iter().rposition(has_started).unwrap_or(0));
                    totals.discarded += 1;
                }
                Verdict::Fault(fault) => {
                    let culprits = isolate(&trial.narrowed_to(&fault), &batch, &fault)?;
                    self.record(trial, &culprits, fault)?;
                    batch.retain(|(seed, _)| culprits.iter().all(|(culprit, _)| culprit != seed));
                    totals.disagreements += 1;
                }
            }
        }
        Ok(())
    }

    /// Keeps the programs as they are, and shrunk.
    fn record(&self, trial: &Trial, culprits: &Batch, mut fault: Fault) -> io::Result<()> {
        let keep = |suffix: &str, text: &str| {
            let path =
                self.findings.join(format!("{}-{}{suffix}.sml", self.property, culprits[0].0));
            fs::write(&path, self.property.prelude().to_owned() + text).map_err(about(&path))?;
            io::Result::Ok(path)
        };
        let (trial, mut text) = (trial.narrowed_to(&fault), source(culprits));
        let mut path = keep("", &text)?;
        // Almost any damage would be refused too.
        if !fault.is_refusal() {
            let deadline = Instant::now() + Duration::from_secs(self.shrink);
            text = shrink::shrink(text, deadline, |text| trial.has(&fault, text, culprits.len()))?;
            path = keep("-shrunk", &text)?;
        }
        if let Verdict::Fault(latest) = trial.judge(&text, culprits.len())? {
            fault = latest;
        }
        print!("FAULT {}: {fault}\n{}", path.display(), excerpt(fault.details.as_bytes()));
        Ok(())
    }
}

/// Takes programs away, many at a time and then fewer, while the rest have the fault. More than one
/// may be left, since the programs of a batch share the prelude's functions.
fn isolate(trial: &Trial, batch: &Batch, fault: &Fault) -> io::Result<Vec<(u64, Program)>> {
    let (mut kept, mut stride) = (batch.to_vec(), batch.len());
    while stride > 1 {
        stride = stride.div_ceil(2);
        let mut start = 0;
        while start < kept.len() && stride < kept.len() {
            let rest = [&kept[..start], &kept[kept.len().min(start + stride)..]].concat();
            if trial.has(fault, &source(&rest), rest.len())? {
                kept = rest;
            } else {
                start += stride;
            }
        }
    }
    Ok(kept)
}

fn source(batch: &Batch) -> String {
    batch.iter().map(|(_, program)| program.to_string()).collect()
}
