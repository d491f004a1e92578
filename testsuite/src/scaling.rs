//! What ten times the program costs the compiler, for each of the [series](crate::series).

use std::path::PathBuf;
use std::time::Duration;
use std::{fs, io};

use crate::Flintc;
use crate::measure::{count_instructions, measure};
use crate::process::{about, excerpt};
use crate::series::{SERIES, Series};

/// The most that ten times the program may multiply the instructions or the memory by.
const BOUND: f64 = 13.0;

const PATIENCE: Duration = Duration::from_secs(1200);

/// Which series to measure, and how.
#[derive(Debug, clap::Args)]
pub struct Scaling {
    /// Measure only these series
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    only: Vec<String>,
    /// Multiply each series's sizes by this
    #[arg(long, value_name = "N", default_value_t = 1)]
    times: usize,
    /// Judge by memory alone, since counting instructions takes Valgrind and minutes
    #[arg(long)]
    quick: bool,
    /// Leave the programs here
    #[arg(long, value_name = "DIRECTORY")]
    keep: Option<PathBuf>,
    #[command(flatten)]
    flintc: Flintc,
}

struct Figures {
    seconds: f64,
    bytes: f64,
    instructions: Option<f64>,
}

impl Scaling {
    /// Prints a Markdown table, and says whether every series is within the bound.
    ///
    /// # Errors
    ///
    /// If a series is unknown or does not compile, or the system fails.
    pub fn run(&self) -> io::Result<bool> {
        let is_known = |name: &&String| SERIES.iter().any(|series| series.name == *name);
        if let Some(name) = self.only.iter().find(|name| !is_known(name)) {
            return Err(io::Error::other(format!("there is no series `{name}`")));
        }
        let is_chosen =
            |series: &&Series| self.only.is_empty() || self.only.iter().any(|it| it == series.name);

        println!("| Series | Size | Time, s | Peak, MB | Time × | Instructions × | Memory × |");
        println!("|---|--:|--:|--:|--:|--:|--:|");
        // What every build costs would flatter the ratios.
        let fixed = self.build("empty", "")?.instructions.unwrap_or(0.0);
        let mut is_within_bound = true;
        for series in SERIES.iter().filter(is_chosen) {
            let size = series.large * self.times;
            let build =
                |size| self.build(&format!("{}-{size}", series.name), &series.program(size).0);
            let (small, large) = (build(size / 10)?, build(size)?);
            let instructions = large.instructions.zip(small.instructions);
            let instructions = instructions.map(|(large, small)| (large - fixed) / (small - fixed));
            let memory = large.bytes / small.bytes;
            println!(
                "| {} | {size} | {:.2} | {:.0} | {:.1} | {} | {memory:.1} |",
                series.name,
                large.seconds,
                large.bytes / f64::from(1 << 20),
                large.seconds / small.seconds,
                instructions.map_or("–".into(), |ratio| format!("{ratio:.1}")),
            );
            is_within_bound &= memory <= BOUND && instructions.is_none_or(|ratio| ratio <= BOUND);
        }
        Ok(is_within_bound)
    }

    fn build(&self, name: &str, text: &str) -> io::Result<Figures> {
        let scratch = tempfile::tempdir()?;
        let folder = self.keep.as_deref().unwrap_or(scratch.path());
        let source = folder.join(format!("{name}.sml"));
        fs::create_dir_all(folder).map_err(about(folder))?;
        fs::write(&source, text).map_err(about(&source))?;

        // With more workers, the count would include their waiting for each other.
        let mut command = self.flintc.command()?;
        command.arg(&source).args(["-j", "1"]).args(self.flintc.flags());
        command.arg("-o").arg(scratch.path().join("executable"));
        let (finished, cost) = measure(&command, PATIENCE)?;
        let Some(cost) = cost else {
            let (name, output) = (source.display(), excerpt(&finished.output));
            return Err(io::Error::other(format!("{name}: {}\n{output}", finished.ending)));
        };
        let instructions = (!self.quick).then(|| count_instructions(&command, PATIENCE));
        Ok(Figures {
            seconds: cost.seconds,
            bytes: cost.bytes,
            instructions: instructions.transpose()?,
        })
    }
}
