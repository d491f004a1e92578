//! Compares flintc with the other SML compilers that are installed, and with C.
//!
//! Every compiler builds every program. The executables of one program then take turns to run, so
//! that a change in the machine's load touches all alike, and each keeps its best time. A peer's
//! figures count only if its executable prints what flintc's does.

mod chart;
mod contender;
mod cores;
mod results;

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use self::contender::Contender;
pub use self::cores::Cores;
use self::results::{Figures, Outcome, Results, Setback};
use crate::Flintc;
use crate::measure::measure;
use crate::process::{about, entries, excerpt};

/// What to compare, and how.
#[derive(Debug, clap::Args)]
pub struct Yardstick {
    /// A directory of .sml programs. The last line of each must start it. For gcc, each needs a twin in C
    #[arg(default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/benchmarks"))]
    directory: PathBuf,
    /// Lines of `NAME COUNT`: take only these programs, and end each with `Main.doit COUNT`
    #[arg(long, value_name = "FILE")]
    counts: Option<PathBuf>,
    /// Take only the programs with these names
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    only: Vec<String>,
    /// The peers to look for on PATH, or `none`
    #[arg(long, value_delimiter = ',', default_value = "mlton,polyml,smlnj")]
    peers: Vec<contender::Peer>,
    /// The MLton to use
    #[arg(long, value_name = "PATH", default_value = "mlton")]
    mlton: PathBuf,
    /// Also compare with flintc under other flags, as in `shape=--specialize=shape`
    #[arg(long, value_name = "NAME=FLAGS")]
    variant: Vec<String>,
    /// The width of `int` and `word`, for the compilers that have a choice
    #[arg(long, default_value = "32", value_parser = ["32", "64"])]
    bits: String,
    /// How many times to run each executable
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// The limit on each compilation and each run
    #[arg(long, value_name = "SECONDS", default_value_t = 300)]
    timeout: u64,
    /// Keep executables here, and reuse those of peers while their sources stay the same
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Draw the ratios of run time in an SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    #[command(flatten)]
    flintc: Flintc,
}

struct Program {
    name: String,
    text: Vec<u8>,
    /// Where the same program in C would be.
    twin: PathBuf,
}

impl Yardstick {
    /// Prints the comparison as Markdown, and says whether flintc built and ran every program.
    ///
    /// # Errors
    ///
    /// If there are no programs, GNU `time` is missing, or the system fails.
    pub fn run(&self) -> io::Result<bool> {
        let counts = self.counts.as_ref().map(|path| fs::read_to_string(path).map_err(about(path)));
        let programs =
            Program::all_in(&self.directory, &self.only, counts.transpose()?.as_deref())?;
        let contenders = Contender::installed(self)?;
        let scratch = tempfile::tempdir()?;
        let place = std::path::absolute(self.cache.as_deref().unwrap_or(scratch.path()))?;
        copy_data(&self.directory, &place)?;

        let mut results = Results::new(contenders.iter().map(Contender::name));
        for program in &programs {
            let outcomes = self.race(program, &contenders, &place)?;
            eprintln!("{}", results.add(&program.name, outcomes));
        }
        print!("{results}");
        if let Some(path) = &self.chart {
            fs::write(path, chart::draw(&results)).map_err(about(path))?;
        }
        Ok(results.is_complete())
    }

    /// Builds and runs one program. The first contender is flintc.
    fn race(
        &self,
        program: &Program,
        contenders: &[Contender],
        place: &Path,
    ) -> io::Result<Vec<Outcome>> {
        let mut outcomes = Vec::new();
        for contender in contenders {
            outcomes.push(contender.build(program, place, self.patience())?);
        }
        let mut reference = None;
        for _ in 0..self.rounds {
            for (contender, outcome) in contenders.iter().zip(&mut outcomes) {
                let Ok(figures) = outcome else { continue };
                let (finished, cost) = measure(&contender.runner(program, place), self.patience())?;
                let Some(cost) = cost else {
                    let (name, output) = (contender.name(), excerpt(&finished.output));
                    eprint!("{}: {name} failed ({})\n{output}", program.name, finished.ending);
                    *outcome = Err(Setback::Fails);
                    continue;
                };
                if *reference.get_or_insert_with(|| finished.output.clone()) != finished.output {
                    *outcome = Err(Setback::Differs);
                } else if cost.seconds < figures.run_seconds {
                    *figures =
                        Figures { run_seconds: cost.seconds, peak_bytes: cost.bytes, ..*figures };
                }
            }
        }
        Ok(outcomes)
    }

    fn patience(&self) -> Duration {
        Duration::from_secs(self.timeout)
    }
}

impl Program {
    /// Those of a directory that have `only` these names, if there are any, and that `counts` lists.
    fn all_in(directory: &Path, only: &[String], counts: Option<&str>) -> io::Result<Vec<Self>> {
        let mut programs = Vec::new();
        for path in entries(directory)? {
            let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let is_wanted = only.is_empty() || only.contains(&name);
            if !is_wanted || path.extension().is_none_or(|extension| extension != "sml") {
                continue;
            }
            let mut text = fs::read(&path)?;
            if let Some(counts) = counts {
                let Some(count) = count_of(counts, &name) else { continue };
                text.extend(format!("\nval _ = Main.doit {count}\n").bytes());
            }
            programs.push(Self {
                name,
                text,
                twin: std::path::absolute(path.with_extension("c"))?,
            });
        }
        if programs.is_empty() {
            return Err(io::Error::other("found no programs to compare"));
        }
        Ok(programs)
    }
}

fn count_of<'a>(counts: &'a str, name: &str) -> Option<&'a str> {
    counts.lines().find_map(|line| {
        let mut words = line.split_whitespace();
        (words.next() == Some(name)).then(|| words.next())?
    })
}

/// Copies the folders in `from`, where programs find their input and may write.
fn copy_data(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to).map_err(about(to))?;
    for folder in entries(from)?.iter().filter(|entry| entry.is_dir()) {
        let copy = to.join(folder.file_name().unwrap_or_default());
        copy_data(folder, &copy)?;
        for file in entries(folder)?.iter().filter(|entry| entry.is_file()) {
            fs::write(copy.join(file.file_name().unwrap_or_default()), fs::read(file)?)?;
        }
    }
    Ok(())
}
