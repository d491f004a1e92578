//! The line editor. It has a thread of its own, so that the prompt need not wait for the session.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::{env, fs, io, thread};

use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::{Hint, Hinter};
use rustyline::history::DefaultHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{ColorMode, CompletionType, Config, Context, Helper};

use super::commands::COMMANDS;
use super::scanner::{self, Splitter};
use crate::Error;
use crate::command::arguments::Colour;
use crate::command::highlight::{self, Style};
use crate::command::output;

const PROMPT: &str = "- ";
const HISTORY_ENTRIES: usize = 2000;

pub(super) enum Event {
    /// Whole entries.
    Text(String),
    /// Asks for the names that start so.
    Completion(String, Sender<Vec<String>>),
    End,
}

pub(super) struct Editor {
    prompts: Sender<()>,
    events: Receiver<Result<Event, ReadlineError>>,
    is_prompting: bool,
}

impl Editor {
    pub(super) fn start(colour: Colour) -> Result<Self, Error> {
        let version = env!("CARGO_PKG_VERSION");
        output::print(format!(
            "flintc {version}. End a phrase with a semicolon; :help says more.\n"
        ))?;
        let ((prompts, requests), (sender, events)) = (mpsc::channel(), mpsc::channel());
        let has_colour = colour.applies_to(&io::stdout());
        thread::Builder::new().spawn(move || {
            if let Err(error) = edit(has_colour, &requests, &sender) {
                _ = sender.send(Err(error));
            }
        })?;
        Ok(Self { prompts, events, is_prompting: false })
    }

    /// Shows the prompt, unless it is there.
    pub(super) fn prompt(&mut self) {
        if !std::mem::replace(&mut self.is_prompting, true) {
            _ = self.prompts.send(());
        }
    }

    pub(super) fn next_event(&mut self) -> Result<Event, Error> {
        let event = self.events.recv().unwrap_or(Ok(Event::End));
        self.is_prompting = matches!(event, Ok(Event::Completion(..)));
        event.map_err(|error| Error::message(format!("cannot read the terminal: {error}")))
    }
}

/// Reads an entry for each request.
fn edit(
    has_colour: bool,
    requests: &Receiver<()>,
    events: &Sender<Result<Event, ReadlineError>>,
) -> rustyline::Result<()> {
    let config = Config::builder()
        .max_history_size(HISTORY_ENTRIES)?
        .auto_add_history(true)
        .completion_type(CompletionType::List)
        .color_mode(if has_colour { ColorMode::Forced } else { ColorMode::Disabled });
    let mut editor = rustyline::Editor::<_, DefaultHistory>::with_config(config.build())?;
    editor.set_helper(Some(Assistant { events: events.clone(), files: FilenameCompleter::new() }));
    // Without a history there is only less to recall.
    let history = history_file().inspect(|path| _ = editor.load_history(path));
    for () in requests {
        let event = loop {
            match editor.readline(PROMPT) {
                Ok(text) => break Event::Text(text),
                Err(ReadlineError::Interrupted) => {}
                Err(ReadlineError::Eof) => break Event::End,
                Err(error) => return Err(error),
            }
        };
        history.iter().for_each(|path| _ = editor.append_history(path));
        _ = events.send(Ok(event));
    }
    Ok(())
}

/// Where the XDG Base Directory Specification puts it.
fn history_file() -> Option<PathBuf> {
    let chosen = env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|it| it.is_absolute());
    let folder = chosen.or_else(|| Some(env::home_dir()?.join(".local/state")))?.join("flintc");
    fs::create_dir_all(&folder).ok().map(|()| folder.join("history"))
}

struct Assistant {
    events: Sender<Result<Event, ReadlineError>>,
    files: FilenameCompleter,
}

impl Helper for Assistant {}

fn split(text: &str) -> Splitter {
    let mut splitter = Splitter::default();
    splitter.feed(format!("{text}\n").as_bytes());
    splitter
}

impl Validator for Assistant {
    fn validate(&self, context: &mut ValidationContext<'_>) -> rustyline::Result<ValidationResult> {
        let is_whole = !split(context.input()).is_within_entry();
        Ok(if is_whole { ValidationResult::Valid(None) } else { ValidationResult::Incomplete })
    }
}

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(
        &self,
        text: &str,
        cursor: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        let before = &text[..cursor];
        let line = before.rsplit('\n').next().unwrap_or_default();
        if line.matches('"').count() % 2 == 1 || line.starts_with(":load ") {
            return self.files.complete_path(text, cursor);
        }
        let length = before
            .bytes()
            .rev()
            .take_while(|&it| scanner::is_alphanumeric(it) || it == b'.')
            .count();
        let (earlier, word) = before.split_at(cursor - length);
        let names = if earlier == ":" {
            COMMANDS
                .iter()
                .filter(|it| it.name.starts_with(word))
                .map(|it| it.name.into())
                .collect()
        } else if word.is_empty() {
            vec!["  ".into()]
        } else {
            let (sender, reply) = mpsc::channel();
            _ = self.events.send(Ok(Event::Completion(word.into(), sender)));
            reply.recv().unwrap_or_default()
        };
        let qualifiers = word.rfind('.').map_or(0, |dot| dot + 1);
        let pair = |name: String| Pair { display: name[qualifiers..].into(), replacement: name };
        Ok((earlier.len(), names.into_iter().map(pair).collect()))
    }
}

/// Shown to one who has pressed Enter and is waiting for an answer.
struct Reminder;

impl Hint for Reminder {
    fn display(&self) -> &str {
        "  (* a semicolon ends the phrase *)"
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Hinter for Assistant {
    type Hint = Reminder;

    fn hint(&self, text: &str, cursor: usize, _: &Context<'_>) -> Option<Reminder> {
        (cursor == text.len() && text.ends_with('\n') && split(text).lacks_only_semicolon())
            .then_some(Reminder)
    }
}

impl Highlighter for Assistant {
    fn highlight<'text>(&self, text: &'text str, _: usize) -> Cow<'text, str> {
        scanner::paint(text).into()
    }

    fn highlight_hint<'hint>(&self, hint: &'hint str) -> Cow<'hint, str> {
        let mut painted = String::new();
        highlight::paint(&mut painted, hint, Some(Style::Faint));
        painted.into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}
