//! MLton's command line, translated into ours.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;

use flint_frontend::Options;

use super::arguments::{Action, Settings, default_type};
use super::{messages, status};
use crate::Error;

/// The release whose flags and defaults these are. Build scripts read it from the banner.
const RELEASE: &str = "20210117";

const HELP: &str = "\
usage: mlton [option ...] file.{mlb|sml} [file.{c|o|a} ...]
options: -output FILE, -default-type TYPE, -default-ann ANN, -mlb-path-var 'NAME VALUE',
  -mlb-path-map FILE, -const 'NAME VALUE', -runtime OPTIONS, -link-opt OPTION, -cc-opt OPTION,
  -export-header FILE, -stop {f|tc}, -show path-map, -verbose {0|1|2|3}
";

/// Flags that tune MLton or the tools that it runs, each with the family whose names go on after a
/// hyphen. They take one value, or a target and a value if they start with `target-`.
#[rustfmt::skip]
const TUNING: &[&str] = &[
    "align", "ar-script", "as-opt", "bounce-rssa", "cc", "chunk", "chunkify", "closure-convert",
    "codegen", "const-prop", "contify-into-main", "debug", "diag-pass", "disable-pass",
    "drop-pass", "enable-pass", "error-threshhold", "expert", "force-handles-signals", "gc-check",
    "globalize", "gmp-link-opt", "ieee-fp", "indentation", "inline", "keep", "layout-width",
    "limit-check", "llvm", "loop", "mark-cards", "math-link-opt", "max-function-size",
    "native", "opt-fuel", "opt-passes", "pi-style", "polyvariance", "prefer-abs-paths",
    "prof-pass", "profile", "seed-rand", "show-types", "signal-check", "split-types",
    "ssa-passes", "ssa2-passes", "stack-check", "sxml-passes", "warn-ann", "warn-deprecated", "xml-passes",
    "zone-cut-depth",
];

/// What a flag that starts with `target-` may call this machine.
const OUR_TARGETS: &[&str] = &["amd64", "linux", "amd64-linux"];

/// Flags that ask for something that flintc does not make.
const UNSUPPORTED: &[&str] =
    &["format", "libname", "show-basis", "show-def-use", "disable-ann", "emit-main", "stop-pass"];

/// Gives what to do, or the exit status if all is done already.
pub(super) fn parse(words: &[OsString]) -> Result<(Action, Settings), u8> {
    let mut request = Request::default();
    request.settings.as_mlton = true;
    let action = match words {
        [only] if only == "-help" || only == "--help" => Ok(Reply::Print(HELP.into())),
        _ => request.read(words).and_then(|()| request.action()),
    };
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
            messages::print(&format!("error: {mistake}\n{HELP}"));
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
                let mut value = || words.next().ok_or(format!("`-{flag}` needs a value"));
                if let Some(flag) = flag.strip_prefix("target-") {
                    let (target, value) = (value()?, value()?);
                    if OUR_TARGETS.iter().any(|ours| target == ours) {
                        self.flag(flag, value)?;
                    }
                } else {
                    self.flag(flag, value()?)?;
                }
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
            ("export-header", _) => settings.export_header = Some(raw.into()),
            ("cc-opt", _) => settings.cc_option.extend(value.split_whitespace().map(Into::into)),
            ("cc-opt-quote", _) => settings.cc_option.push(value.into()),
            ("link-opt", _) => self.link_options(value.split_whitespace()),
            ("link-opt-quote", _) => self.link_options(std::iter::once(value)),
            ("runtime", _) => settings.runtime.push(value.into()),
            ("const", _) => match pair().ok_or_else(invalid)? {
                ("Exn.keepHistory", keep @ ("false" | "true")) => {
                    settings.exn_history = keep == "true"
                }
                (name @ ("MLton.detectOverflow" | "MLton.safe"), "false") => {
                    self.ignore(format!("-const {name} (failed checks still raise exceptions)"));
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
            _ if is_among(TUNING, flag) => {
                self.ignore(format!("-{flag}"));
            }
            _ if is_among(UNSUPPORTED, flag) => return Err(format!("`-{flag}` is not supported")),
            _ => return Err(format!("unknown flag `-{flag}`")),
        }
        Ok(())
    }

    fn link_options<'a>(&mut self, mut words: impl Iterator<Item = &'a str>) {
        while let Some(word) = words.next() {
            let mut value = |flag| {
                word.strip_prefix(flag)
                    .and_then(|rest| if rest.is_empty() { words.next() } else { Some(rest) })
            };
            if let Some(name) = value("-l") {
                self.settings.libraries.push(name.into());
            } else if let Some(directory) = value("-L") {
                self.settings.library_directories.push(directory.into());
            } else if crate::Linkage::takes(word.as_ref()) {
                self.files.push(word.into());
            } else {
                self.settings.cc_option.push(word.into());
            }
        }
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
        let options = self.settings.frontend_options();
        let library = options.library_path.first().map(|path| path.to_string_lossy());
        let mut text =
            format!("SML_LIB {}\n", library.unwrap_or("/usr/local/lib/mlton/sml".into()));
        let predefined = options.predefined_path_variables();
        text.extend(predefined.map(|(name, value)| format!("{name} {value}\n")));
        text.extend(self.settings.path_var.iter().map(|(name, path)| format!("{name} {path}\n")));
        text
    }
}

fn is_among(families: &[&str], flag: &str) -> bool {
    let mut rests = families.iter().filter_map(|family| flag.strip_prefix(family));
    rests.any(|rest| rest.is_empty() || rest.starts_with('-'))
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
