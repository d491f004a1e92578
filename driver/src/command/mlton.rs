//! MLton's command line, translated into ours.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;

use flint_frontend::Options;

use super::arguments::{Action, Settings, default_type};
use super::{libraries, messages, status};
use crate::Error;

/// The release whose flags and defaults these are. Build scripts read it from the banner.
const RELEASE: &str = "20210117";

/// Flags that tune MLton or the tools that it runs. Each takes one value.
#[rustfmt::skip]
const TUNING: &[&str] = &[
    "align", "as-opt", "as-opt-quote", "cc", "cc-opt", "cc-opt-quote", "chunkify", "codegen",
    "contify-into-main", "debug", "diag-pass", "disable-pass", "drop-pass", "enable-pass",
    "gc-check", "ieee-fp", "inline", "inline-into-main", "keep", "keep-pass", "link-opt",
    "link-opt-quote", "llvm-as", "llvm-as-opt", "llvm-llc", "llvm-llc-opt", "llvm-opt",
    "llvm-opt-opt", "loop-passes", "loop-unroll-limit", "loop-unswitch-limit", "mark-cards",
    "max-function-size", "native-commented", "native-live-stack", "native-optimize",
    "native-pic", "native-split", "opt-passes", "pi-style", "polyvariance", "polyvariance-hofo",
    "polyvariance-rounds", "polyvariance-small", "polyvariance-product", "prefer-abs-paths",
    "profile", "profile-branch", "profile-exclude", "profile-include", "profile-raise",
    "profile-stack", "profile-val", "warn-ann", "warn-deprecated",
];

/// Likewise, with a target before the value.
const TARGET_TUNING: &[&str] = &["target-as-opt", "target-cc-opt", "target-link-opt"];

/// Flags that ask for something that flintc does not make.
const UNSUPPORTED: &[&str] =
    &["export-header", "format", "libname", "show-basis", "show-def-use", "disable-ann"];

/// Gives what to do, or the exit status if all is done already.
pub(super) fn parse(words: &[OsString]) -> Result<(Action, Settings), u8> {
    let mut request = Request::default();
    request.settings.as_mlton = true;
    let action = request.read(words).and_then(|()| request.action());
    if !request.ignored.is_empty() {
        messages::print(&format!("note: no effect in flintc: {}\n", request.ignored.join(", ")));
    }
    match action {
        Ok(Reply::Act(action)) => Ok((action, request.settings)),
        Ok(Reply::Print(text)) => match io::stdout().write_all(text.as_bytes()) {
            Ok(()) => Err(status::SUCCESS),
            Err(_) => Err(status::REFUSED),
        },
        // MLton has one status for every failure.
        Err(mistake) => {
            messages::print(&format!(
                "error: {mistake}\nusage: mlton [option ...] file.{{mlb|sml}}\n"
            ));
            Err(status::REFUSED)
        }
    }
}

#[derive(Default)]
struct Request {
    settings: Settings,
    files: Vec<PathBuf>,
    output: Option<PathBuf>,
    stop: Stop,
    shows_path_map: bool,
    ignored: Vec<String>,
}

#[derive(Clone, Copy, Default)]
enum Stop {
    Files,
    TypeCheck,
    #[default]
    Executable,
}

enum Reply {
    Act(Action),
    Print(String),
}

impl Request {
    fn read(&mut self, words: &[OsString]) -> Result<(), String> {
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let text = word.to_string_lossy();
            if text == "@MLton" {
                // These tune the heap of MLton itself.
                words.find(|&word| word == "--").ok_or("`@MLton` needs a closing `--`")?;
            } else if let Some(flag) = text.strip_prefix('-') {
                let count = if TARGET_TUNING.contains(&flag) { 2 } else { 1 };
                let value = words.nth(count - 1).ok_or(format!("`-{flag}` needs a value"))?;
                self.flag(flag, value)?;
            } else {
                self.files.push(word.into());
            }
        }
        Ok(())
    }

    fn flag(&mut self, flag: &str, raw: &OsString) -> Result<(), String> {
        let settings = &mut self.settings;
        let value = &*raw.to_string_lossy();
        let pair = || {
            let (name, rest) = value.trim().split_once(char::is_whitespace)?;
            Some((name, rest.trim()))
        };
        let invalid = || format!("invalid value `{value}` for `-{flag}`");
        match (flag, value) {
            ("output", _) => self.output = Some(raw.into()),
            ("default-type", _) => settings.default_type.push(default_type(value)?),
            ("default-ann", _) => settings.default_ann.push(value.into()),
            ("mlb-path-map", _) => settings.path_map.push(raw.into()),
            ("mlb-path-var", _) => {
                let (name, path) = pair().ok_or_else(invalid)?;
                settings.path_var.push((name.into(), path.into()));
            }
            ("runtime", _) => settings.runtime.push(value.into()),
            ("const", _) => match pair().ok_or_else(invalid)? {
                ("Exn.keepHistory", keep @ ("false" | "true")) => {
                    settings.exn_history = keep == "true"
                }
                (name, _) => self.ignore(format!("-const {name}")),
            },
            ("stop", "f") => self.stop = Stop::Files,
            ("stop", "tc") => self.stop = Stop::TypeCheck,
            ("stop", "g" | "o") => return Err(format!("`-stop {value}` is not supported")),
            ("show", "path-map") => self.shows_path_map = true,
            ("verbose", "0" | "1" | "2" | "3") => settings.time_passes = value != "0",
            ("type-check", "false" | "true") => settings.verify = value == "true",
            ("target", "self" | "amd64-linux" | "x86_64-linux" | "x86_64-linux-gnu") => {}
            ("target", _) => return Err(format!("the target `{value}` is not supported")),
            ("stop" | "show" | "verbose" | "type-check", _) => return Err(invalid()),
            _ if TUNING.contains(&flag) || TARGET_TUNING.contains(&flag) => {
                self.ignore(format!("-{flag}"));
            }
            _ if UNSUPPORTED.contains(&flag) => return Err(format!("`-{flag}` is not supported")),
            _ => return Err(format!("unknown flag `-{flag}`")),
        }
        Ok(())
    }

    fn ignore(&mut self, flag: String) {
        if !self.ignored.contains(&flag) {
            self.ignored.push(flag);
        }
    }

    fn action(&mut self) -> Result<Reply, String> {
        if self.shows_path_map {
            return Ok(Reply::Print(self.path_map()));
        }
        let files = std::mem::take(&mut self.files);
        let is_foreign = |file: &&PathBuf| {
            file.extension().is_some_and(|end| ["c", "o", "s", "a", "ll"].iter().any(|e| end == *e))
        };
        if let Some(file) = files.iter().find(is_foreign) {
            return Err(format!("linking with `{}` is not supported", file.display()));
        }
        if files.is_empty() {
            return Ok(Reply::Print(format!(
                "MLton {RELEASE} (flintc {})\n",
                env!("CARGO_PKG_VERSION")
            )));
        }
        Ok(Reply::Act(match self.stop {
            Stop::Files => Action::Files { files },
            Stop::TypeCheck => Action::Check { files },
            Stop::Executable => Action::Compile { files, output: self.output.take() },
        }))
    }

    fn path_map(&self) -> String {
        let library = libraries::search_path(&[]).into_iter().next();
        let library = library.unwrap_or_else(|| "/usr/local/lib/mlton/sml".into());
        let mut text =
            format!("SML_LIB {}\nTARGET_ARCH amd64\nTARGET_OS linux\n", library.display());
        text.extend(self.settings.path_var.iter().map(|(name, path)| format!("{name} {path}\n")));
        text
    }
}

/// The files that a program is made of, one a line, as a Makefile wants them.
pub(super) fn source_files(files: &[PathBuf], options: &Options) -> Result<String, Error> {
    match flint_frontend::source_files(files, options) {
        Ok(paths) => Ok(paths.iter().map(|path| format!("{}\n", path.display())).collect()),
        Err(outcome) => {
            Err(Error::Refused { diagnostics: outcome.diagnostics, sources: outcome.sources })
        }
    }
}
