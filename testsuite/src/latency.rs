//! Measures the top level: how soon it answers, and how fast what it has loaded then runs.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, slice};

use flintc::frontend::{self, Options};
use tempfile::NamedTempFile;

use crate::process::{self, about, entries, excerpt};
use crate::{Flintc, Terminal, feeding};

const PATIENCE: Duration = Duration::from_secs(300);

/// Small phrases, which are typed in turn. `N` is the number of the round.
const PHRASES: [&str; 8] = [
    "val xN = N + 1;",
    "fun fN 0 = xN | fN n = n + fN (n - 1);",
    "fN 10;",
    "map fN [1, 2, 3];",
    "datatype tN = LN | BN of tN * string * tN;",
    "BN (LN, \"a\", LN);",
    "print (Int.toString xN ^ \"\\n\");",
    "foldl op+ 0 (List.tabulate (xN, fn i => i * i));",
];
const ROUNDS: usize = 250;
/// So many rounds stand for the first, and for the last.
const SAMPLE: usize = 11;

/// Ends a program by printing the microseconds of processor time that its process has used.
const REPORT: &str = "val () = let val {usr, sys} = Timer.checkCPUTimer (Timer.totalCPUTimer ()) in \
    print (\"\\n\" ^ LargeInt.toString (Time.toMicroseconds (Time.+ (usr, sys))) ^ \"\\n\") end;\n";

/// What to measure.
#[derive(Debug, clap::Args)]
pub struct Latency {
    /// Programs, or directories of them, whose last declaration is typed once the rest is loaded
    #[arg(default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/benchmarks"))]
    paths: Vec<PathBuf>,
    /// The measurements to make
    #[arg(long, value_delimiter = ',', default_value = "start,phrases,load,programs")]
    parts: Vec<Part>,
    /// An ML Basis file to load, here and in Poly/ML
    #[arg(long, value_name = "FILE")]
    project: Option<PathBuf>,
    /// How often to load it and to run each program; the best time counts
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    #[command(flatten)]
    flintc: Flintc,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Part {
    /// The first prompt, and the first answer
    Start,
    /// 2,000 small phrases
    Phrases,
    /// The project, if one is given
    Load,
    /// The programs, against their builds
    Programs,
}

impl Latency {
    /// Prints the figures.
    ///
    /// # Errors
    ///
    /// If anything that is measured fails.
    pub fn run(&self) -> io::Result<bool> {
        for part in &self.parts {
            match part {
                Part::Start => self.start(),
                Part::Phrases => self.phrases(),
                Part::Load => self.project.iter().try_for_each(|project| self.load(project)),
                Part::Programs => self.programs(),
            }?;
        }
        Ok(true)
    }

    fn command(&self, action: &str) -> io::Result<Command> {
        let mut command = self.flintc.command()?;
        command.arg(action).args(self.flintc.flags());
        Ok(command)
    }

    fn start(&self) -> io::Result<()> {
        let (mut prompts, mut answers) = (Vec::new(), Vec::new());
        for _ in 0..SAMPLE {
            let start = Instant::now();
            let mut terminal = Terminal::start(&self.command("repl")?)?;
            terminal.prompt()?;
            prompts.push(start.elapsed());
            terminal.press("1 + 1;\r")?;
            terminal.expect(": int")?;
            answers.push(start.elapsed());
        }
        let [prompt, answer] = [prompts, answers].map(median);
        println!(
            "first prompt {prompt:.1?}; a phrase that is typed at once is answered at {answer:.1?}"
        );
        Ok(())
    }

    /// From the key that ends a phrase to the next prompt.
    fn phrases(&self) -> io::Result<()> {
        let mut terminal = Terminal::start(&self.command("repl")?)?;
        terminal.prompt()?;
        let mut times = PHRASES.map(|_| Vec::new());
        for round in 0..ROUNDS {
            for (phrase, times) in PHRASES.iter().zip(&mut times) {
                terminal.press(&phrase.replace('N', &round.to_string()))?;
                terminal.expect(";")?;
                let start = Instant::now();
                terminal.press("\r")?;
                let answer = terminal.prompt()?;
                times.push(start.elapsed());
                if answer.contains("error") {
                    return Err(io::Error::other(answer));
                }
            }
        }
        println!("{:52}{:>10}{:>10}{:>10}", "phrase", "very first", "early", "late");
        for (phrase, times) in PHRASES.iter().zip(times) {
            let [early, late] =
                [&times[..SAMPLE], &times[ROUNDS - SAMPLE..]].map(|it| median(it.into()));
            println!("{phrase:52}{:>10.1?}{early:>10.1?}{late:>10.1?}", times[0]);
        }
        Ok(())
    }

    fn load(&self, project: &PathBuf) -> io::Result<()> {
        let files = frontend::source_files(slice::from_ref(project), &Options::default());
        let files = files.map_err(|outcome| io::Error::other(flintc::Error::from(outcome)))?;
        let sources = files.iter().filter(|file| file.extension().is_none_or(|it| it != "mlb"));
        let script =
            file_of(sources.map(|it| format!("use \"{}\";\n", it.display())).collect::<String>())?;
        let time = |command: &mut Command| {
            self.best(|| {
                let start = Instant::now();
                succeed(command, None).map(|_| start.elapsed())
            })
        };
        let ours = time(self.command("repl")?.arg(project))?;
        let theirs =
            time(Command::new("poly").args(["-q", "--error-exit", "--use"]).arg(script.path()))?;
        let ratio = ours.div_duration_f64(theirs);
        println!(
            "{} loads in {ours:.2?}, and in Poly/ML in {theirs:.2?}: {ratio:.2}",
            project.display()
        );
        Ok(())
    }

    fn programs(&self) -> io::Result<()> {
        println!("{:24}{:>10}{:>10}{:>8}", "program", "built", "loaded", "ratio");
        let mut logarithms = Vec::new();
        for path in &self.paths {
            let paths = if path.is_dir() { entries(path)? } else { vec![path.clone()] };
            for path in paths.iter().filter(|path| path.extension().is_some_and(|it| it == "sml")) {
                let [built, loaded] = self.program(path).map_err(about(path))?;
                let (name, ratio) =
                    (path.file_stem().unwrap_or_default(), loaded.div_duration_f64(built));
                println!("{:24}{built:>10.0?}{loaded:>10.0?}{ratio:>8.2}", name.to_string_lossy());
                logarithms.push(ratio.ln());
            }
        }
        let mean = logarithms.iter().sum::<f64>() / logarithms.len() as f64;
        println!("{:44}{:>8.2}", "geometric mean", mean.exp());
        Ok(())
    }

    /// The processor time of a program when it is built, and when it is loaded and called.
    fn program(&self, path: &Path) -> io::Result<[Duration; 2]> {
        let text = fs::read(path)?;
        let last = feeding::declarations(&text, &Options::default()).pop();
        let (body, call) = text.split_at(last.ok_or(io::Error::other("it does not parse"))?.start);
        let call = [call, b";\n", REPORT.as_bytes()].concat();
        let (whole, body, call) =
            (file_of([body, &call].concat())?, file_of(body)?, file_of(call)?);
        let time = |command: &mut Command, input: Option<&Path>| {
            self.best(|| {
                let output = succeed(command, input)?;
                let microseconds = output.lines().last().and_then(|line| line.parse().ok());
                microseconds
                    .map(Duration::from_micros)
                    .ok_or(io::Error::other("it reported no time"))
            })
        };
        let folder = tempfile::tempdir()?;
        let executable = folder.path().join("built");
        let mut build = self.flintc.command()?;
        succeed(
            build.args(self.flintc.flags()).arg(whole.path()).arg("-o").arg(&executable),
            None,
        )?;
        let built = time(&mut Command::new(executable), None)?;
        Ok([built, time(self.command("repl")?.arg("--quiet").arg(body.path()), Some(call.path()))?])
    }

    fn best(&self, mut time: impl FnMut() -> io::Result<Duration>) -> io::Result<Duration> {
        (0..self.runs).try_fold(Duration::MAX, |best, _| Ok(best.min(time()?)))
    }
}

/// The output of a command that succeeds.
fn succeed(command: &mut Command, input: Option<&Path>) -> io::Result<String> {
    let process::Finished { ending, output } = process::run(command, input, PATIENCE)?;
    match ending.code() {
        Some(0) => Ok(String::from_utf8_lossy(&output).into()),
        _ => Err(io::Error::other(format!("{ending}\n{}", excerpt(&output)))),
    }
}

fn file_of(text: impl AsRef<[u8]>) -> io::Result<NamedTempFile> {
    let mut file = NamedTempFile::with_suffix(".sml")?;
    file.write_all(text.as_ref()).map(|()| file)
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort_unstable();
    times[times.len() / 2]
}
