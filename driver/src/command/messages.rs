//! Errors, warnings and remarks on standard error, for people or as JSON.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::ValueEnum;
use flint_ir::{Diagnostic, Remark, Sources, Span};
use serde_json::{Value, json};

use super::arguments::{MessageFormat, Mode, PassSetting, Settings};
use super::status;
use crate::error::describe;
use crate::{Bug, Error};

/// The version of the JSON form.
const VERSION: u32 = 1;

#[derive(Clone, Copy)]
pub(super) struct Messages<'a> {
    /// How the user started this compiler, which may have passes of its own.
    command: &'a str,
    settings: &'a Settings,
    colour: bool,
}

impl<'a> Messages<'a> {
    pub(super) fn new(command: &'a str, settings: &'a Settings) -> Self {
        Self { command, settings, colour: settings.color.applies_to(&io::stderr()) }
    }

    /// Reports why the command failed, and gives its exit status.
    pub(super) fn failure(self, error: &Error) -> u8 {
        match error {
            Error::Refused { diagnostics, sources } => {
                diagnostics.iter().for_each(|diagnostic| self.diagnostic(diagnostic, sources));
                status::REFUSED
            }
            Error::Bug(bug) => {
                self.diagnostic(&explain(bug, self.command, self.settings), &bug.sources);
                status::BUG
            }
            // Whoever reads a dump, as `head` does, has seen enough.
            Error::Io(error) if error.kind() == io::ErrorKind::BrokenPipe => status::REFUSED,
            Error::Io(error) => self.failure(&Error::message(describe(error))),
        }
    }

    pub(super) fn diagnostic(self, diagnostic: &Diagnostic, sources: &Sources) {
        print(&match self.settings.message_format {
            MessageFormat::Human => diagnostic.render(sources, self.colour) + "\n",
            MessageFormat::Json => {
                let label = |(span, message): &(Span, String)| json!({ "span": span_json(*span, sources), "message": message });
                let object = json!({
                    "version": VERSION,
                    "severity": if diagnostic.is_error() { "error" } else { "warning" },
                    "message": diagnostic.message,
                    "span": span_json(diagnostic.span, sources),
                    "labels": diagnostic.labels.iter().map(label).collect::<Value>(),
                    "notes": diagnostic.notes,
                    "help": diagnostic.help,
                    "rendered": diagnostic.render(sources, false),
                });
                format!("{object}\n")
            }
        });
    }

    pub(super) fn remark(self, pass: &str, remark: &Remark, sources: &Sources) {
        let Remark { span, message, .. } = remark;
        print(&match self.settings.message_format {
            MessageFormat::Human => {
                let place = sources.locate(*span).map(|place| format!("{place}: "));
                let (on, off) = if self.colour { ("\x1b[1;36m", "\x1b[0m") } else { ("", "") };
                format!("{}{on}{pass}{off}: {message}\n", place.unwrap_or_default())
            }
            MessageFormat::Json => {
                let span = span_json(*span, sources);
                let object = json!({
                    "version": VERSION, "severity": "remark", "pass": pass,
                    "message": message, "span": span,
                });
                format!("{object}\n")
            }
        });
    }
}

/// Writes to standard error. If that fails there is nobody left to tell.
pub(super) fn print(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}

pub(super) fn span_json(span: Span, sources: &Sources) -> Value {
    let Some(file) = sources.file(span) else { return Value::Null };
    let position = |offset| {
        let place = file.locate(offset);
        json!({ "line": place.line, "column": place.column, "offset": offset })
    };
    let range = file.range(span);
    json!({ "file": file.locate(range.start).path, "start": position(range.start), "end": position(range.end) })
}

/// Adds how to reproduce a bug and how to report it.
fn explain(bug: &Bug, command: &str, settings: &Settings) -> Diagnostic {
    let version = env!("CARGO_PKG_VERSION");
    let diagnostic = bug.diagnostic.clone().with_note(format!(
        "this is a bug in the compiler (flintc {version}), not in your program"
    ));
    let report = "please report it to the compiler's maintainers";
    match bug.input.as_ref().and_then(|input| save(bug.step, input).ok()) {
        Some(path) => {
            let mut words =
                [command, "opt", "--validate", "--passes", bug.step].map(String::from).to_vec();
            let mode = settings
                .specialize
                .to_possible_value()
                .filter(|_| settings.specialize != Mode::Full);
            words.extend(mode.map(|mode| format!("--specialize={}", mode.get_name())));
            for PassSetting { pass, option, value } in &settings.pass_option {
                words.extend(["--pass-option".into(), format!("{pass}.{option}={value}")]);
            }
            words.push(path.display().to_string());
            let line = shlex::try_join(words.iter().map(String::as_str));
            diagnostic.with_help(format!(
                "{report}. The pass's input is saved; to reproduce:\n{}\n\
                 `{command} reduce` on the program finds a small one that shows the bug",
                line.expect("an argument has no NUL")
            ))
        }
        None => diagnostic.with_help(format!(
            "{report}, with this message, the command and the program.\n\
             `--verify` finds the first pass that goes wrong, and saves its input"
        )),
    }
}

fn save(step: &str, input: &str) -> io::Result<PathBuf> {
    let extension = if input.starts_with("flint ") { ".flint" } else { ".cps" };
    let prefix = format!("flintc-before-{step}-");
    let mut file = tempfile::Builder::new().prefix(&prefix).suffix(extension).tempfile()?;
    file.write_all(input.as_bytes())?;
    Ok(file.keep()?.1)
}
