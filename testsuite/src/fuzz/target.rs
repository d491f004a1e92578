//! The parts of flintc that can be fuzzed, and what each must do with any input.

use std::path::Path;
use std::{fs, io};

use fastrand::Rng;
use flintc::ir::PrintOptions;
use flintc::{Compiler, Error, Input, Level, Pipeline, Specialization};

use super::seeds::Language;
use super::{phrases, tokens};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Target {
    /// The SML lexer and parser
    Parser,
    /// The ML Basis parser, and the elaboration of bases
    Mlb,
    /// Type checking, match compilation and lowering
    Elaborator,
    /// Every pass, on SML that type-checks
    Passes,
    /// The lambda IR's parser, checker and printer, and then every pass
    Flint,
    /// The CPS parser, checker and printer, and then every pass
    Cps,
}

pub(super) enum Verdict {
    Accepted,
    /// The gist is the first error, without its names and numbers.
    Refused {
        gist: String,
    },
    /// Faults with one gist probably have one cause.
    Fault {
        gist: String,
        report: String,
    },
}

impl Target {
    pub(super) fn language(self) -> Language {
        match self {
            Self::Parser | Self::Elaborator | Self::Passes => Language::Sml,
            Self::Mlb => Language::Mlb,
            Self::Flint => Language::Flint,
            Self::Cps => Language::Cps,
        }
    }

    /// Few changes of tokens get past the parser, so the later stages mostly get changes of phrases.
    pub(super) fn mutate(self, parent: &[u8], donor: &[u8], random: &mut Rng) -> Vec<u8> {
        let wants_syntax = matches!(self, Self::Elaborator | Self::Passes) && random.u8(..8) > 0;
        let grafted = wants_syntax.then(|| phrases::mutate(parent, donor, random)).flatten();
        grafted.unwrap_or_else(|| tokens::mutate(parent, donor, random))
    }

    pub(super) fn judge(self, path: &Path) -> io::Result<Verdict> {
        let (files, text) = ([path.to_owned()], fs::read(path)?);
        let (input, mut compiler) = (Input::Files(&files), compiler(text.len()));
        let outcome = match self {
            Self::Parser => compiler.parse(input).map_err(Stop::from),
            Self::Mlb | Self::Elaborator => elaborates(&mut compiler, input),
            Self::Passes => compiles(&mut compiler, input),
            Self::Flint => {
                reads_back(text, lambda_text).and_then(|()| compiles(&mut compiler, input))
            }
            Self::Cps => reads_back(text, cps_text).and_then(|()| compiles(&mut compiler, input)),
        };
        Ok(outcome.map_or_else(|Stop(verdict)| verdict, |()| Verdict::Accepted))
    }
}

/// A compiler that checks every step. Its settings follow from a mutant's length, so that all are
/// tried and a fault can be reproduced from its file alone.
pub(super) fn compiler(length: usize) -> Compiler<'static> {
    let mut compiler = Compiler::new();
    compiler.verify = true;
    compiler.frontend = super::seeds::options();
    compiler.pipeline = match length % 8 {
        0 => Pipeline::standard(Level::O0, Specialization::Full),
        1 => Pipeline::standard(Level::O2, Specialization::AllShapes),
        _ => Pipeline::default(),
    };
    compiler
}

/// Any end but acceptance.
struct Stop(Verdict);

impl Stop {
    fn fault(gist: impl Into<String>, report: impl ToString) -> Self {
        Self(Verdict::Fault { gist: gist.into(), report: report.to_string() })
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        // Rendering is under test too.
        let report = error.to_string();
        let Error::Refused { diagnostics, sources, .. } = &error else {
            return Self::fault(gist(report.lines().next().unwrap_or_default()), report);
        };
        let Some(first) = diagnostics.iter().find(|diagnostic| diagnostic.is_error()) else {
            return Self::fault("a refusal without an error", report);
        };
        // An error about a whole file names that.
        match sources.locate(first.span).is_some() || first.message.contains("mutant.") {
            true => Self(Verdict::Refused { gist: gist(&first.message) }),
            false => Self::fault(format!("no place: {}", gist(&first.message)), report),
        }
    }
}

fn compiles(compiler: &mut Compiler<'_>, input: Input<'_>) -> Result<(), Stop> {
    Ok(compiler.compile(input).map(drop)?)
}

/// Expanding functors and lowering must find nothing that checking did not.
fn elaborates(compiler: &mut Compiler<'_>, input: Input<'_>) -> Result<(), Stop> {
    compiler.check(input)?;
    compiler.lower(input).map(drop).map_err(|error| match Stop::from(error) {
        Stop(Verdict::Refused { gist }) => Stop::fault(format!("only a build finds: {gist}"), ""),
        fault => fault,
    })
}

/// What `reprint` makes of a text that it accepts, it must accept and leave as it is.
fn reads_back(text: Vec<u8>, reprint: fn(Vec<u8>) -> Result<String, Error>) -> Result<(), Stop> {
    let printed = reprint(text)?;
    match reprint(printed.clone().into()) {
        Ok(again) if again == printed => Ok(()),
        Ok(again) => {
            let difference = similar::TextDiff::from_lines(&printed, &again);
            Err(Stop::fault("the printed text reads back changed", difference.unified_diff()))
        }
        Err(error) => Err(Stop::fault("the printed text does not read back", error)),
    }
}

fn lambda_text(text: Vec<u8>) -> Result<String, Error> {
    let program = flintc::ir::parse_and_check("mutant.flint", text)?;
    Ok(program.display(&PrintOptions::default().with_version(true)).to_string())
}

fn cps_text(text: Vec<u8>) -> Result<String, Error> {
    Ok(flintc::cps::parse_file("mutant.cps", text)?.listing().as_file().to_string())
}

/// A message without what it quotes and counts.
fn gist(message: &str) -> String {
    let unquoted = message.split(['`', '"']).step_by(2).flat_map(str::chars);
    unquoted.filter(|character| !character.is_ascii_digit()).take(120).collect()
}
