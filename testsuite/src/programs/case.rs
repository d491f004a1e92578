//! Finds tests, and reads what each asks for.

use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use super::Mode;
use crate::process::{about, entries};

/// What replaces a source's extension in the name of its expected output. Ours is `ok`; MLton's
/// suite refines that by platform, and the MLKit's keeps the source's extension.
const EXPECTED: [&str; 5] = ["amd64-linux.ok", "x86_64-linux.ok", "linux.ok", "ok", "sml.out.ok"];

pub(super) struct Case {
    pub source: PathBuf,
    pub expected: Option<PathBuf>,
    pub directives: Directives,
}

/// What a test's comments of the form `(* test: ... *)` say.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Directives {
    pub status: i32,
    pub is_rejected: bool,
    pub as_mlton: bool,
    pub excluded: Vec<Mode>,
    pub flags: Vec<String>,
    pub arguments: Vec<String>,
}

/// Adds the tests at `path`. A file in a folder needs expected output, unless `all` are wanted.
pub(super) fn find(path: &Path, all: bool, cases: &mut Vec<Case>) -> io::Result<()> {
    if !path.is_dir() {
        cases.push(Case::read(path)?);
        return Ok(());
    }
    for entry in entries(path)? {
        let is_program = entry.extension().is_some_and(|extension| {
            extension == "mlb" || extension == "sml" && !entry.with_extension("mlb").exists()
        });
        if entry.is_dir() || is_program && (all || expected_output(&entry).is_some()) {
            find(&entry, all, cases)?;
        }
    }
    Ok(())
}

fn expected_output(source: &Path) -> Option<PathBuf> {
    EXPECTED.iter().map(|extension| source.with_extension(extension)).find(|path| path.exists())
}

impl Case {
    fn read(source: &Path) -> io::Result<Self> {
        let text = fs::read(source).map_err(about(source))?;
        let directives = Directives::parse(&String::from_utf8_lossy(&text));
        let directives = directives.map_err(io::Error::other).map_err(about(source))?;
        Ok(Self { source: source.into(), expected: expected_output(source), directives })
    }

    /// The file that is the program's standard input.
    pub(super) fn input(&self) -> Option<PathBuf> {
        Some(self.source.with_extension("in")).filter(|path| path.exists())
    }
}

impl fmt::Display for Case {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.source.display().fmt(formatter)
    }
}

impl Directives {
    fn parse(text: &str) -> Result<Self, String> {
        let mut directives = Self::default();
        let comments = text.split("(* test: ").skip(1).filter_map(|rest| rest.split_once("*)"));
        for (comment, _) in comments {
            let owned = |words: &[&str]| words.iter().map(|&word| word.into()).collect::<Vec<_>>();
            let unknown = || format!("unknown directive `{}`", comment.trim());
            match comment.split_whitespace().collect::<Vec<_>>()[..] {
                ["status", status] => directives.status = status.parse().map_err(|_| unknown())?,
                ["rejected"] => directives.is_rejected = true,
                ["mlton"] => directives.as_mlton = true,
                ["native"] => directives.excluded.push(Mode::Interpret),
                ["whole"] => directives.excluded.push(Mode::Prompt),
                ["no-stress"] => directives.excluded.push(Mode::Stress),
                ["optimised"] => {
                    directives.excluded.extend([Mode::Interpret, Mode::Stress, Mode::Unoptimised]);
                }
                ["flags", ref words @ ..] => directives.flags.extend(owned(words)),
                ["arguments", ref words @ ..] => directives.arguments.extend(owned(words)),
                ["annotation", ref words @ ..] => {
                    directives.flags.push(format!("--default-ann={}", words.join(" ")));
                }
                ["runtime", ref words @ ..] => {
                    directives.flags.push(format!("--runtime={}", words.join(" ")));
                    directives.excluded.push(Mode::Interpret);
                }
                _ => return Err(unknown()),
            }
        }
        Ok(directives)
    }
}
