//! MLton's command line, translated into ours.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use flint_abi::profile::{Measure, STANDALONE_FILE};
use flint_frontend::PathDefinition;

use super::arguments::{Action, Settings, annotation, default_type};
use super::{messages, status};

/// The release whose flags and defaults these are. Build scripts read it from the banner.
const RELEASE: &str = "20210117";

const HELP: &str = "\
usage: mlton [option ...] file.{mlb|sml} [file.{c|o|a} ...]
options: -output FILE, -default-type TYPE, -default-ann ANN, -mlb-path-var 'NAME VALUE',
  -mlb-path-map FILE, -const 'NAME VALUE', -runtime OPTIONS, -link-opt OPTION, -cc-opt OPTION,
  -export-header FILE, -profile {no|time|alloc|count}, -stop {f|tc}, -show path-map,
  -show-basis FILE, -show-def-use FILE, -verbose {0|1|2|3}
";

/// Flags that cannot change what a program does, each with the family whose names go on after a
/// hyphen. They take one value, or a target and a value if they start with `target-`.
#[rustfmt::skip]
const TUNING: &[&str] = &[
    "align", "ar-script", "bounce-rssa", "chunk", "chunkify", "closure-convert",
    "codegen", "const-prop", "contify-into-main", "debug", "diag-pass", "disable-pass",
    "drop-pass", "enable-pass", "error-threshhold", "expert", "force-handles-signals", "gc-check",
    "globalize", "gmp-link-opt", "ieee-fp", "indentation", "inline", "keep", "layout-width",
    "limit-check", "llvm", "loop", "mark-cards", "max-function-size",
    "native", "opt-fuel", "opt-passes", "pi-style", "polyvariance", "prefer-abs-paths",
    "prof-pass", "profile", "seed-rand", "show-types", "signal-check", "split-types",
    "ssa-passes", "ssa2-passes", "stack-check", "sxml-passes", "warn-ann", "warn-deprecated", "xml-passes",
    "zone-cut-depth",
];

/// What a flag that starts with `target-` may call this machine.
const OUR_TARGETS: &[&str] = &["amd64", "linux", "amd64-linux"];

/// Flags that ask for something that flintc does not make.
const UNSUPPORTED: &[&str] = &["libname", "disable-ann", "enable-ann", "stop-pass"];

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
    if let (Ok(Reply::Act(Action::Compile { .. })), Some(measure)) =
        (&action, request.settings.profile)
    {
        messages::print(&format!(
            "note: the program will write its profile to {STANDALONE_FILE}, and \
             `flintc {} {STANDALONE_FILE}` prints the report\n",
            measure.command()
        ));
    }
    match action {
        Ok(Reply::Act(action)) => Ok((action, request.settings)),
        Ok(Reply::Print(text)) => match super::output::print(text) {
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
                    if OUR_TARGETS.iter().any(|ours| target.eq_ignore_ascii_case(ours)) {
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
        let spelling = format!("-{flag}");
        if !settings.given.contains(&spelling) {
            settings.given.push(spelling);
        }
        let value = &*raw.to_string_lossy();
        let pair = || PathDefinition::split(raw.as_bytes());
        // A flag that ends in `-quote` takes one word, spaces and all.
        let (name, words) = match flag.strip_suffix("-quote") {
            Some(name @ ("as-opt" | "cc-opt" | "link-opt")) => (name, vec![raw.clone()]),
            _ => {
                let words =
                    raw.as_bytes().split(u8::is_ascii_whitespace).filter(|it| !it.is_empty());
                (flag, words.map(|word| OsStr::from_bytes(word).into()).collect())
            }
        };
        let unsupported = || format!("`-{flag} {value}` is not supported");
        let invalid = || format!("invalid value `{value}` for `-{flag}`");
        match (name, value) {
            ("output", _) => self.output = Some(raw.into()),
            ("default-type", _) => settings.default_type.push(default_type(value)?),
            ("default-ann", _) => settings.default_ann.push(annotation(value)?),
            ("mlb-path-map", _) => settings.path_definitions.push(PathDefinition::Map(raw.into())),
            ("mlb-path-var", _) => {
                let (name, path) = pair().ok_or_else(invalid)?;
                settings.path_definitions.push(PathDefinition::Variable(name, path));
            }
            ("export-header", _) => settings.export_header = Some(raw.into()),
            ("show-basis", _) => settings.basis_listing = Some(raw.into()),
            ("show-def-use", _) => settings.use_listing = Some(raw.into()),
            ("cc", _) => settings.c_compiler = Some(raw.clone()),
            ("cc-opt", _) => {
                settings.cc_option.extend(words.iter().map(|word| word.to_string_lossy().into()));
            }
            ("as-opt", _) => settings.assembler_options.extend(words),
            ("link-opt" | "math-link-opt", _) => settings.link_option.extend(words),
            ("runtime", _) => settings.runtime.push(value.into()),
            ("const", _) => match value.split_whitespace().collect::<Vec<_>>()[..] {
                ["Exn.keepHistory", keep] => {
                    settings.exn_history = keep.parse().map_err(|_| invalid())?
                }
                ["MLton.detectOverflow" | "MLton.safe", "true"] | ["CallStack.keep", "false"] => {}
                ["MLton.detectOverflow" | "CallStack.keep", _] => return Err(unsupported()),
                // This only leaves undefined what would have raised an exception.
                ["MLton.safe", _] => {
                    self.ignore("-const MLton.safe (failed checks still raise exceptions)".into())
                }
                [name, _] => self.ignore(format!("-const {name}")),
                _ => return Err(invalid()),
            },
            ("profile", "no") => settings.profile = None,
            ("profile", "time" | "time-field" | "time-label") => {
                settings.profile = Some(Measure::Time)
            }
            ("profile", "alloc") => settings.profile = Some(Measure::Allocation),
            ("profile", "count") => settings.profile = Some(Measure::Counts),
            ("format", "executable") | ("emit-main", "true") => {}
            ("format" | "emit-main" | "profile", _) | ("stop", "g" | "o") | ("show", "anns") => {
                return Err(unsupported());
            }
            ("stop", "f") => self.stop = Stop::Files,
            ("stop", "tc") => self.stop = Stop::TypeCheck,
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

    fn ignore(&mut self, flag: String) {
        if !self.ignored.contains(&flag) {
            self.ignored.push(flag);
        }
    }

    fn action(&mut self) -> Result<Reply, String> {
        if self.shows_path_map {
            return Ok(Reply::Act(Action::PathMap));
        }
        flint_runtime::check_options(&self.settings.runtime.join(" "))?;
        let files = std::mem::take(&mut self.files);

        if files.is_empty() {
            return Ok(Reply::Print(format!(
                "MLton {RELEASE} (flintc {})\n",
                env!("CARGO_PKG_VERSION")
            )));
        }
        Ok(Reply::Act(match self.stop {
            Stop::Files => Action::Files { files },
            Stop::TypeCheck => Action::Check { files, types: false },
            Stop::Executable => Action::Compile { files, output: self.output.take() },
        }))
    }
}

fn is_among(families: &[&str], flag: &str) -> bool {
    let mut rests = families.iter().filter_map(|family| flag.strip_prefix(family));
    rests.any(|rest| rest.is_empty() || rest.starts_with('-'))
}
