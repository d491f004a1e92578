//! How each compiler builds a program and runs it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs, io};

use super::results::{Figures, Outcome, Setback};
use super::{Program, Yardstick};
use crate::Flintc;
use crate::measure::measure;
use crate::process::excerpt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Peer {
    Mlton,
    Polyml,
    Smlnj,
    Gcc,
    None,
}

pub(super) struct Contender {
    name: String,
    /// The ending of the names of its files, which tells apart its settings too.
    suffix: String,
    kind: Kind,
    /// Declarations that go before each program.
    preamble: &'static str,
}

enum Kind {
    Flintc(Flintc, Vec<String>),
    Mlton(PathBuf, Vec<String>),
    /// It has MLton's flags, but gives `ForkJoin` only to an ML Basis file.
    Mpl(PathBuf, Vec<String>),
    PolyMl,
    SmlNj,
    /// With the flag that gives the width of `int`.
    Gcc(String),
}

impl Contender {
    /// First flintc, then the peers that are wanted and installed, then flintc's variants.
    pub(super) fn installed(yardstick: &Yardstick) -> io::Result<Vec<Self>> {
        let bits = &yardstick.bits;
        let contender = |name, kind| Self::new(name, bits, kind);
        let flintc = |name, flags| Self::flintc(name, bits, &yardstick.flintc, flags);

        let mut contenders = vec![flintc("flintc", "")];
        for peer in &yardstick.peers {
            contenders.extend(match peer {
                Peer::Mlton => find(&yardstick.mlton)
                    .filter(|path| !is_flintc(path))
                    .map(|path| contender("MLton", Kind::Mlton(path, mlton_flags(bits)))),
                Peer::Polyml => find("polyc".as_ref()).map(|_| contender("Poly/ML", Kind::PolyMl)),
                Peer::Smlnj => find("sml".as_ref()).map(|_| contender("SML/NJ", Kind::SmlNj)),
                Peer::Gcc => find("gcc".as_ref())
                    .map(|_| contender("gcc", Kind::Gcc(format!("-DBITS={bits}")))),
                Peer::None => None,
            });
        }
        for variant in &yardstick.variant {
            let parts = variant.split_once('=');
            let (name, flags) = parts.ok_or_else(|| io::Error::other("a variant is NAME=FLAGS"))?;
            contenders.push(flintc(name, flags));
        }
        Ok(contenders)
    }

    pub(super) fn flintc(name: &str, bits: &str, flintc: &Flintc, flags: &str) -> Self {
        let types = format!("--default-type=int{bits},word{bits}");
        let flags = ["--as-mlton", &types].into_iter().chain(flags.split_whitespace());
        Self::new(name, bits, Kind::Flintc(flintc.clone(), flags.map(Into::into).collect()))
    }

    pub(super) fn mpl(bits: &str, path: PathBuf) -> Self {
        Self::new("MPL", bits, Kind::Mpl(path, mlton_flags(bits)))
    }

    fn new(name: &str, bits: &str, kind: Kind) -> Self {
        let suffix = format!("{}{bits}", name.to_lowercase().replace('/', ""));
        Self { name: name.into(), suffix, kind, preamble: "" }
    }

    pub(super) fn with_preamble(self, preamble: &'static str) -> Self {
        Self { preamble, ..self }
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    /// Builds the program in `place`. Its figures for running are left infinite.
    pub(super) fn build(
        &self,
        program: &Program,
        place: &Path,
        patience: Duration,
    ) -> io::Result<Outcome> {
        let stem = self.stem(program);
        let source = place.join(format!("{stem}.sml"));
        let record = place.join(format!("{stem}.seconds"));
        let text = [self.preamble.as_bytes(), &self.adapt(program)].concat();
        let is_reusable = !matches!(self.kind, Kind::Flintc(..) | Kind::Gcc(_))
            && fs::read(&source).is_ok_and(|old| old == text);
        let recorded = fs::read_to_string(&record).ok().and_then(|text| text.parse().ok());

        let compile_seconds = match recorded.filter(|_| is_reusable) {
            Some(seconds) => seconds,
            None => {
                fs::write(&record, "")?;
                fs::write(&source, text)?;
                let (finished, cost) =
                    measure(self.compiler(program, place)?.current_dir(place), patience)?;
                let Some(cost) = cost else {
                    if let Kind::Flintc(..) = self.kind {
                        eprint!("{stem} did not compile\n{}", excerpt(&finished.output));
                    }
                    return Ok(Err(Setback::DoesNotCompile));
                };
                fs::write(&record, cost.seconds.to_string())?;
                cost.seconds
            }
        };
        let Some(file_bytes) = self.size(&place.join(stem)) else {
            return Ok(Err(Setback::DoesNotCompile));
        };
        let unknown = f64::INFINITY;
        Ok(Ok(Figures { run_seconds: unknown, peak_bytes: unknown, compile_seconds, file_bytes }))
    }

    /// The command that runs what [`Self::build`] made.
    pub(super) fn runner(&self, program: &Program, place: &Path) -> Command {
        let mut command = match self.kind {
            Kind::SmlNj => {
                let mut command = Command::new("sml");
                command.arg(format!("@SMLload={}", self.stem(program)));
                command
            }
            _ => Command::new(place.join(self.stem(program))),
        };
        command.current_dir(place);
        command
    }

    fn stem(&self, program: &Program) -> String {
        format!("{}-{}", program.name, self.suffix)
    }

    /// Poly/ML and SML/NJ run each declaration as they compile it, so the last is put in a function.
    fn adapt(&self, program: &Program) -> Vec<u8> {
        let text = program.text.trim_ascii_end();
        let start = text.iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1);
        let last = String::from_utf8_lossy(&text[start..]);
        let deferred =
            format!("fun deferred () = let {last}\nin TextIO.flushOut TextIO.stdOut end;\n");
        let ending = match self.kind {
            Kind::Flintc(..) | Kind::Mlton(..) | Kind::Mpl(..) | Kind::Gcc(_) => {
                return program.text.clone();
            }
            // The usual way to exit waits for most of a second.
            Kind::PolyMl => {
                "fun main () : unit = (deferred (); OS.Process.terminate OS.Process.success);\n"
                    .into()
            }
            Kind::SmlNj => format!(
                "SMLofNJ.exportFn (\"{}\", fn _ => (deferred (); OS.Process.success));\n",
                self.stem(program)
            ),
        };
        [&text[..start], b";", deferred.as_bytes(), ending.as_bytes()].concat()
    }

    fn compiler(&self, program: &Program, place: &Path) -> io::Result<Command> {
        let stem = &self.stem(program);
        let mut command;
        match &self.kind {
            Kind::Flintc(flintc, flags) => {
                command = flintc.command()?;
                command.args(flintc.flags()).args(flags).args(["-o", stem]);
            }
            Kind::Mlton(path, flags) => {
                command = Command::new(path);
                command.args(flags).args(["-output", stem]);
            }
            Kind::Mpl(path, flags) => {
                let basis = format!("{stem}.mlb");
                let libraries = ["basis", "mlton", "fork-join"]
                    .map(|it| format!("$(SML_LIB)/basis/{it}.mlb\n"));
                fs::write(place.join(&basis), format!("{}\"{stem}.sml\"\n", libraries.concat()))?;
                command = Command::new(path);
                command.args(flags).args(["-output", stem, &basis]);
                return Ok(command);
            }
            Kind::PolyMl => {
                command = Command::new("polyc");
                command.args(["-o", stem]);
            }
            Kind::SmlNj => command = Command::new("sml"),
            Kind::Gcc(bits) => {
                command = Command::new("gcc");
                command.args(["-O3", "-march=native", "-ffp-contract=off", bits]);
                command.arg(&program.twin).args(["-lm", "-o", stem]);
                return Ok(command);
            }
        }
        command.arg(format!("{stem}.sml"));
        Ok(command)
    }

    /// The size of the executable, or of SML/NJ's heap image.
    fn size(&self, stem: &Path) -> Option<f64> {
        let endings: &[&str] =
            if let Kind::SmlNj = self.kind { &[".amd64-linux", ".x86-linux"] } else { &[""] };
        let metadata = |ending| fs::metadata(format!("{}{ending}", stem.display())).ok();
        endings.iter().find_map(metadata).map(|file| file.len() as f64)
    }
}

fn mlton_flags(bits: &str) -> Vec<String> {
    format!("-default-type int{bits} -default-type word{bits}").split(' ').map(Into::into).collect()
}

/// Finds a command as the shell would.
fn find(command: &Path) -> Option<PathBuf> {
    if command.components().count() > 1 {
        return std::path::absolute(command).ok();
    }
    let folders = env::var_os("PATH")?;
    env::split_paths(&folders).map(|folder| folder.join(command)).find(|path| path.is_file())
}

/// Whether this `mlton` is a link to flintc.
fn is_flintc(mlton: &Path) -> bool {
    let banner = Command::new(mlton).output();
    banner.is_ok_and(|banner| String::from_utf8_lossy(&banner.stdout).contains("(flintc "))
}
