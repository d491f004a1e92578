//! Where the program comes from: the files that are named, or standard input.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use flint_ir::{Diagnostic, Sources, Span};
use flint_source::{FileKind, without_mark};

use super::arguments::{Action, Settings};
use crate::error::describe;
use crate::ledger::Ledger;
use crate::{Error, Input};

pub(super) enum Source<'a> {
    Files(&'a [PathBuf]),
    Piped(Vec<u8>),
}

impl<'a> Source<'a> {
    pub(super) fn of(
        action: &'a Action,
        settings: &Settings,
        ledger: &Ledger,
    ) -> Result<Self, Error> {
        let files = action.files();
        let needs_names = matches!(
            action,
            Action::Compile { output: None, .. } | Action::Explore(_) | Action::Reduce(_)
        );
        if files != [Path::new("-")] {
            return stray_word(action, settings).map_or(Ok(Self::Files(files)), Err);
        } else if needs_names {
            return Err(Error::message(
                "standard input can be compiled only with `-o`, `run`, `profile`, `coverage`, `check`, `interpret` or `opt`",
            ));
        }
        ledger.note_input("/dev/stdin".as_ref())?;
        let mut text = Vec::new();
        let failure =
            |error| Error::message(format!("cannot read standard input: {}", describe(&error)));
        io::stdin().read_to_end(&mut text).map_err(failure)?;
        Ok(Self::Piped(text))
    }

    /// Piped text is IR if it starts with the version line that `opt` prints, and otherwise SML.
    pub(super) fn input(&self) -> Input<'_> {
        match self {
            Self::Files(files) => Input::Files(files),
            Self::Piped(text) => {
                let name = match without_mark(text) {
                    [b'f', b'l', b'i', b'n', b't', b' ', b'0'..=b'9', ..] => "stdin.flint",
                    [b'c', b'p', b's', b' ', b'0'..=b'9', ..] => "stdin.cps",
                    _ => "stdin.sml",
                };
                Input::Text { name, text }
            }
        }
    }
}

/// A file with an unknown extension may be SML. If it does not even parse, the language is at fault.
pub(super) fn refuse_foreign(file: &Path, options: &flint_frontend::Options) -> Result<(), Error> {
    // A pipe can be read only once.
    if FileKind::of(file).is_some() || file.extension().is_none() || !file.is_file() {
        return Ok(());
    }
    let outcome = flint_frontend::parse(Input::Files(&[file.into()]), options);
    let is_in_file = |error: &Diagnostic| {
        let place = outcome.sources.file(error.span);
        error.is_error() && place.is_some_and(|place| Path::new(place.path()) == file)
    };
    let Some(error) = outcome.diagnostics.iter().find(|error| is_in_file(error)) else {
        return Ok(());
    };
    let message = format!("`{}` is neither SML nor of a kind that flintc knows", file.display());
    let error = Diagnostic::error(error.span, message)
        .with_note(format!("as SML: {}", error.message))
        .with_help("if it is in another language than C or C++, compile it and name the `.o` file");
    Err(Error::refused(error, &outcome.sources))
}

/// A missing file with no extension was probably not meant as a file.
fn stray_word(action: &Action, settings: &Settings) -> Option<Error> {
    let is_stray = |file: &&PathBuf| file.extension().is_none() && !file.exists();
    let word = action.files().iter().find(is_stray).filter(|_| !settings.as_mlton)?.display();
    let is_bare = |names: &Option<Vec<String>>| names.as_ref().is_some_and(Vec::is_empty);
    let help = match action {
        _ if is_bare(&settings.dump_ir) => format!("a pass is named as in `--dump-ir={word}`"),
        _ if is_bare(&settings.remarks) => format!("a pass is named as in `--remarks={word}`"),
        Action::Run(_) | Action::Profile(_) | Action::Coverage(_) | Action::Interpret { .. } => {
            format!("the program's own arguments go after `--`, as in `-- {word}`")
        }
        Action::Compile { .. } => "it is no command either; `flintc help` lists those".into(),
        _ => return None,
    };
    let error =
        Diagnostic::error(Span::NONE, format!("cannot read `{word}`: there is no such file"));
    Some(Error::refused(error.with_help(help), &Sources::default()))
}
