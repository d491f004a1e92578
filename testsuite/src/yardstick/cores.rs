//! Measures what programs that fork gain from more workers, beside a sequential build and MPL's.
//!
//! As in the yardstick, the runs of one program take turns, each keeps its best round, and a run counts
//! only if it prints what the first does. Here the time is the elapsed one, so the machine must be quiet.

mod table;

use std::num::NonZeroU8;
use std::path::{self, Path, PathBuf};
use std::time::Duration;
use std::{fs, io, thread};

use self::table::{Lane, Row, Shares, Table, Timing};
use super::Program;
use super::contender::Contender;
use super::results::Setback;
use crate::Flintc;
use crate::measure::measure;
use crate::process::{about, excerpt};

/// What the sequential build has before each program.
const SEQUENTIAL: &str = include_str!("cores/sequential.sml");

/// The width of `int` and `word`.
const BITS: &str = "64";

/// A crowd is so many workers to a core.
const CROWDING: usize = 4;

/// What to measure, and how.
#[derive(Debug, clap::Args)]
pub struct Cores {
    /// A directory of .sml programs that use `ForkJoin`
    #[arg(default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/parallel"))]
    directory: PathBuf,
    /// Take only the programs with these names
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    only: Vec<String>,
    /// Also compare with this MPL
    #[arg(long, value_name = "PATH")]
    mpl: Option<PathBuf>,
    /// How many cores to use [default: all]
    #[arg(long, value_name = "N")]
    cores: Option<NonZeroU8>,
    /// How many times to make each run
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// The limit on each compilation and each run
    #[arg(long, value_name = "SECONDS", default_value_t = 300)]
    timeout: u64,
    /// Keep executables here, and reuse MPL's while their sources stay the same
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    #[command(flatten)]
    flintc: Flintc,
}

impl Cores {
    /// Prints the figures as Markdown, and says whether all of flintc's runs agreed.
    ///
    /// # Errors
    ///
    /// If there are no programs, GNU `time` or the given MPL is missing, or the system fails.
    pub fn run(&self) -> io::Result<bool> {
        let programs = Program::all_in(&self.directory, &self.only, None)?;
        let cores = match self.cores {
            Some(cores) => cores.get().into(),
            None => thread::available_parallelism()?.get(),
        };
        let scratch = tempfile::tempdir()?;
        let place = path::absolute(self.cache.as_deref().unwrap_or(scratch.path()))?;
        super::copy_data(&self.directory, &place)?;

        let flintc = |name| Contender::flintc(name, BITS, &self.flintc, "");
        let mut entrants = vec![
            (flintc("sequential").with_preamble(SEQUENTIAL), vec![(Lane::Sequential, 1)]),
            (
                flintc("flintc"),
                vec![(Lane::One, 1), (Lane::All, cores), (Lane::Crowd, CROWDING * cores)],
            ),
        ];
        if let Some(mpl) = &self.mpl {
            let mpl = fs::canonicalize(mpl).map_err(about(mpl))?;
            entrants.push((Contender::mpl(BITS, mpl), vec![(Lane::Mpl, cores)]));
        }

        let mut table = Table { cores, crowd: CROWDING * cores, rows: Vec::new() };
        for program in &programs {
            let row = self.race(program, &entrants, &place)?;
            eprintln!("{row}");
            table.rows.push(row);
        }
        print!("{table}");
        Ok(table.is_complete())
    }

    /// Each entrant is a compiler, and the numbers of workers that its executable runs on.
    fn race(
        &self,
        program: &Program,
        entrants: &[(Contender, Vec<(Lane, usize)>)],
        place: &Path,
    ) -> io::Result<Row> {
        let patience = Duration::from_secs(self.timeout);
        let mut row = Row::new(&program.name);
        let mut runs = Vec::new();
        for (contender, lanes) in entrants {
            let built = contender.build(program, place, patience)?;
            for &(lane, workers) in lanes {
                match built {
                    Ok(_) => runs.push((contender, lane, workers)),
                    Err(setback) => row.record(lane, Err(setback)),
                }
            }
        }

        let (summary, mut reference) = (tempfile::NamedTempFile::new()?, None);
        for _ in 0..self.rounds {
            for &(contender, lane, workers) in &runs {
                if row.has_failed(lane) {
                    continue;
                }
                let mut command = contender.runner(program, place);
                command.args(["@mpl", "procs", &workers.to_string()]);
                if lane == Lane::All {
                    command.arg("gc-summary-file").arg(summary.path());
                }
                fs::write(&summary, "")?;
                let (finished, cost) = measure(command.arg("--"), patience)?;
                let outcome = match cost {
                    None => {
                        let output = excerpt(&finished.output);
                        eprint!("{}: {lane} failed ({})\n{output}", program.name, finished.ending);
                        Err(Setback::Fails)
                    }
                    Some(_)
                        if *reference.get_or_insert(finished.output.clone()) != finished.output =>
                    {
                        Err(Setback::Differs)
                    }
                    Some(cost) => Ok(Timing {
                        seconds: cost.elapsed,
                        peak_bytes: cost.bytes,
                        shares: Shares::read(&fs::read_to_string(&summary)?),
                    }),
                };
                row.record(lane, outcome);
            }
        }
        Ok(row)
    }
}
