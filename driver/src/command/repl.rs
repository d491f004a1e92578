//! `flintc repl`, which `docs/top-level.md` describes.
//!
//! | File | Its part |
//! |---|---|
//! | [`scanner`] | where each phrase ends, and its colours |
//! | [`editor`] | the terminal |
//! | [`commands`] | `:type` and the like |
//! | [`session`] | compiling a phrase, running it and answering |
//! | [`host`] | the process in which phrases run |

mod commands;
mod editor;
mod host;
mod scanner;
mod session;

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::Args;

use self::editor::{Editor, Event};
use self::scanner::{Entry, Splitter};
use self::session::{Session, Stop};
use super::arguments::Settings;
use super::messages::{self, Messages};
use super::status;
use crate::error::describe;
use crate::{Compiler, Error};

#[derive(Args, Debug, PartialEq)]
pub(super) struct Repl {
    /// .sml, .mlb or .cm files to load first
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,

    /// Do not print what each phrase declares
    #[arg(short, long)]
    quiet: bool,

    /// What CommandLine.arguments gives
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
}

impl Repl {
    /// Gives the exit status.
    pub(super) fn run(
        &self,
        compiler: &mut Compiler<'_>,
        settings: &Settings,
        messages: Messages<'_>,
    ) -> Result<u8, Error> {
        // With nothing to load, the user can start typing while the session starts.
        let is_interactive = io::stdin().is_terminal();
        let mut editor = is_interactive.then(|| Editor::start(settings.color)).transpose()?;
        editor.iter_mut().filter(|_| self.files.is_empty()).for_each(Editor::prompt);
        let mut session = Session::new(self, compiler, settings, messages, is_interactive)?;
        let stop = match &mut editor {
            Some(editor) => self.converse(&mut session, editor),
            None => self.read_pipe(&mut session),
        };
        match stop.and_then(|()| session.finish()) {
            Err(Stop::Exit(status::SUCCESS)) if session.has_failed && !is_interactive => {
                Ok(status::REFUSED)
            }
            Err(Stop::Exit(code)) => Ok(code),
            Err(Stop::Broken(error)) => Err(error),
            Ok(()) | Err(Stop::Failed) => Ok(status::REFUSED),
        }
    }

    fn converse(&self, session: &mut Session<'_, '_>, editor: &mut Editor) -> Result<(), Stop> {
        let mut splitter = Splitter::default();
        go_on(session.load_all(&self.files))?;
        loop {
            editor.prompt();
            match editor.next_event()? {
                Event::Completion(start, reply) => _ = reply.send(session.completions(&start)),
                Event::Text(text) => {
                    let mut entries = splitter.feed(format!("{text}\n").as_bytes());
                    entries.extend(splitter.flush());
                    // What was pasted after a phrase that fails would only fail too.
                    let mut rest = entries.iter();
                    go_on(rest.try_for_each(|entry| obey(session, entry)))?;
                    if rest.next().is_some() {
                        messages::print("the phrases after that one have not run\n");
                    }
                }
                Event::End => return Ok(()),
            }
        }
    }

    fn read_pipe(&self, session: &mut Session<'_, '_>) -> Result<(), Stop> {
        let mut splitter = Splitter::default();
        go_on(session.load_all(&self.files))?;
        while let Some(line) = read_line()? {
            splitter.feed(&line).iter().try_for_each(|entry| go_on(obey(session, entry)))?;
        }
        splitter.flush().map_or(Ok(()), |entry| go_on(obey(session, &entry)))
    }
}

fn obey(session: &mut Session<'_, '_>, entry: &Entry) -> Result<(), Stop> {
    match entry.command() {
        Some((name, operand)) => commands::obey(session, name, &operand),
        None => session.evaluate(entry),
    }
}

/// A failure has been reported, and is no reason to stop.
fn go_on(outcome: Result<(), Stop>) -> Result<(), Stop> {
    if let Err(Stop::Failed) = outcome { Ok(()) } else { outcome }
}

/// Reads no further than the line's end, since a phrase may read what follows.
fn read_line() -> Result<Option<Vec<u8>>, Error> {
    let (mut line, mut byte) = (Vec::new(), [0]);
    while line.last() != Some(&b'\n') {
        match rustix::io::retry_on_intr(|| rustix::io::read(io::stdin(), &mut byte)) {
            Ok(0) => break,
            Ok(_) => line.extend(byte),
            Err(error) => {
                let reason = describe(&error.into());
                return Err(Error::message(format!("cannot read standard input: {reason}")));
            }
        }
    }
    Ok(Some(line).filter(|line| !line.is_empty()))
}
