//! Takes each phrase through the compiler and the host, and says what it has declared.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{env, io, slice};

use flint_abi::session::Message;
use flint_codegen_x64::session::Placement;
use flint_frontend::top_level::{Answer, Ending, Manner, Phrase, Prepared, Shown, TopLevel};
use flint_frontend::used_file;
use flint_ir::{Diagnostic, Span};
use flint_source::FileKind;

use super::Repl;
use super::host::Host;
use super::scanner::{self, Entry};
use crate::command::arguments::Settings;
use crate::command::messages::{self, Messages};
use crate::command::{output, status};
use crate::{Compiler, Error, Input};

/// Each is a frame of this thread's stack, and a file that uses itself has no other end.
const DEEPEST_USE: usize = 100;

/// The indentation of a value that has lines of its own.
const MARGIN: &str = "  ";

/// Why something has not been done.
pub(super) enum Stop {
    /// That has been reported, and the session can go on.
    Failed,
    /// The session is over, with this status.
    Exit(u8),
    /// The session cannot go on.
    Broken(Error),
}

impl<Cause: Into<Error>> From<Cause> for Stop {
    fn from(cause: Cause) -> Self {
        Self::Broken(cause.into())
    }
}

pub(super) struct Session<'a, 'observer> {
    repl: &'a Repl,
    pub compiler: &'a mut Compiler<'observer>,
    messages: Messages<'a>,
    pub has_colour: bool,
    is_interactive: bool,
    is_interrupted: Arc<AtomicBool>,
    pub top_level: TopLevel,
    host: Host,
    placement: Placement,
    /// The files that the user has asked for, for `:reload`.
    pub loaded: Vec<PathBuf>,
    /// The files that are being loaded, outermost first.
    loading: Vec<PathBuf>,
    /// How long phrases have run in all.
    pub running_time: Duration,
    pub has_failed: bool,
}

/// What a phrase has said as it ran.
#[derive(Default)]
struct Reply {
    values: Vec<String>,
    files: Vec<PathBuf>,
    is_within_line: bool,
}

impl<'a, 'observer> Session<'a, 'observer> {
    pub(super) fn new(
        repl: &'a Repl,
        compiler: &'a mut Compiler<'observer>,
        settings: &Settings,
        messages: Messages<'a>,
        is_interactive: bool,
    ) -> Result<Self, Error> {
        let is_interrupted = Arc::<AtomicBool>::default();
        if is_interactive {
            signal_hook::flag::register(signal_hook::consts::SIGINT, Arc::clone(&is_interrupted))?;
        }
        let mut session = Self {
            repl,
            host: Host::start(compiler, &repl.arguments)?,
            top_level: TopLevel::new(compiler.frontend.clone()),
            compiler,
            messages,
            has_colour: settings.color.applies_to(&io::stdout()),
            is_interactive,
            is_interrupted,
            placement: Placement::default(),
            loaded: Vec::new(),
            loading: Vec::new(),
            running_time: Duration::ZERO,
            has_failed: false,
        };
        session.begin()?;
        Ok(session)
    }

    fn begin(&mut self) -> Result<(), Error> {
        match self.run_own(TopLevel::first_phrase) {
            Ok(_) => Ok(()),
            Err(Stop::Broken(error)) => Err(error),
            Err(_) => Err(Error::message("the top level could not start")),
        }
    }

    /// Runs a phrase of the top level's own. Ctrl-C does not stop its compilation, and a crash ends the
    /// session, since there would be nothing to go back to.
    fn run_own(&mut self, prepare: fn(&mut TopLevel) -> Prepared) -> Result<Reply, Stop> {
        self.top_level.heed(None);
        let phrase = prepare(&mut self.top_level);
        let is_interactive = std::mem::take(&mut self.is_interactive);
        let outcome = self.run(phrase);
        self.is_interactive = is_interactive;
        self.top_level.heed(Some(Arc::clone(&self.is_interrupted).into()));
        outcome
    }

    /// Ends the program as a build would. It stops with the exit status.
    pub(super) fn finish(&mut self) -> Result<(), Stop> {
        self.run_own(TopLevel::last_phrase).map(drop)
    }

    pub(super) fn evaluate(&mut self, entry: &Entry) -> Result<(), Stop> {
        let manner = Manner { width: self.width(), is_typed: true };
        self.read(entry)?.iter().try_for_each(|phrase| self.take(phrase, manner))
    }

    /// The phrases of something that has been typed.
    pub(super) fn read(&mut self, entry: &Entry) -> Result<Vec<Phrase>, Stop> {
        self.is_interrupted.store(false, Ordering::Relaxed);
        let phrases = self.top_level.read(Input::Text { name: "stdin", text: &entry.source() });
        self.accept(phrases)
    }

    pub(super) fn load_all(&mut self, paths: &[PathBuf]) -> Result<(), Stop> {
        self.is_interrupted.store(false, Ordering::Relaxed);
        for path in paths {
            self.remember(path);
        }
        paths.iter().try_for_each(|path| self.load(path))
    }

    /// The path is made absolute, since the program may change its folder before a reload.
    fn remember(&mut self, path: &Path) {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        if self.loading.is_empty() && !self.loaded.contains(&path) {
            self.loaded.push(path);
        }
    }

    /// A project declares too much to list.
    fn load(&mut self, path: &PathBuf) -> Result<(), Stop> {
        if self.loading.len() == DEEPEST_USE {
            let message =
                format!("`{}` is used {DEEPEST_USE} files deep, the limit", path.display());
            return self.refuse(message);
        }
        let is_source = matches!(FileKind::of(path), None | Some(FileKind::Sml));
        let manner = Manner { width: self.width().filter(|_| is_source), is_typed: false };
        let phrases = self.top_level.read(Input::Files(slice::from_ref(path)));
        let phrases = self.accept(phrases)?;
        self.loading.push(path.clone());
        let outcome = phrases.iter().try_for_each(|phrase| self.take(phrase, manner));
        self.loading.pop();
        outcome
    }

    pub(super) fn use_file(&mut self, name: &Path) -> Result<(), Stop> {
        // If the folder has gone, so have its files, and reading says so.
        _ = env::set_current_dir(self.host.directory());
        let path = used_file(name, self.loading.last().map(PathBuf::as_path));
        if path.exists() {
            self.remember(&path);
        }
        self.load(&path)
    }

    fn take(&mut self, phrase: &Phrase, manner: Manner) -> Result<(), Stop> {
        let prepared = self.top_level.prepare(phrase, manner);
        let mut prepared = self.accept(prepared)?;
        self.report(&prepared.warnings);
        let mut answers = std::mem::take(&mut prepared.answers);
        let reply = self.run(prepared);
        if let Err(Stop::Failed) = reply {
            self.run_own(TopLevel::recovery_phrase)?;
        }
        let Reply { values, files, is_within_line } = reply?;
        // The `()` of a `use` is no news.
        let is_news = |it: &Answer| !matches!(it, Answer::Value { name, ty, .. } if name == "it" && ty == "unit");
        if !files.is_empty() && !answers.iter().any(is_news) {
            answers.clear();
        }
        if let Some(width) = manner.width.filter(|_| !answers.is_empty() || self.is_interactive) {
            let text = describe(answers, values, width + MARGIN.len());
            self.print_code(&format!("{}{text}", if is_within_line { "\n" } else { "" }))?;
        }
        files.iter().try_for_each(|name| self.use_file(name))
    }

    /// Runs a phrase, and concludes it.
    fn run(&mut self, mut prepared: Prepared) -> Result<Reply, Stop> {
        let (mut reply, mut ending) = (Reply::default(), Ending::Unbegun);
        let Some(program) = prepared.program.take() else {
            self.top_level.conclude(prepared, Ending::Finished);
            return Ok(reply);
        };
        let request = match self.compile(program) {
            Ok(request) => request,
            Err(stop) => {
                self.top_level.conclude(prepared, ending);
                return Err(stop);
            }
        };
        let start = Instant::now();
        self.host.send(&request);
        loop {
            let Some((message, text)) = self.host.receive() else { return Err(self.lose_host()) };
            match message {
                Message::Begun => ending = Ending::Unfinished,
                Message::Value => reply.values.push(String::from_utf8_lossy(&text).into()),
                Message::Use => reply.files.push(OsString::from_vec(text).into()),
                Message::WithinLine => reply.is_within_line = true,
                Message::Finished if text == prepared.number.to_string().as_bytes() => {
                    ending = Ending::Finished;
                }
                Message::Finished => {
                    let text =
                        "a continuation has finished an earlier phrase in the place of this one";
                    self.report(&[Diagnostic::error(Span::NONE, text)]);
                }
                Message::Failed => {}
            }
            if message.is_last() {
                break;
            }
        }
        self.running_time += start.elapsed();
        self.top_level.conclude(prepared, ending);
        if ending == Ending::Finished { Ok(reply) } else { Err(self.fail()) }
    }

    /// The request that has the host run a program.
    fn compile(&mut self, mut program: flint_ir::Program) -> Result<Vec<u8>, Stop> {
        let (compiler, placement) = (&mut *self.compiler, &self.placement);
        let image = compiler.optimise_phrase(&mut program).and_then(|converted| {
            compiler.generate(&converted, |processor| placement.generate(&converted, processor))
        });
        let mut image = self.check(image)?;
        image.is_stripped = self.compiler.strip;
        if self.is_interactive && self.is_interrupted.load(Ordering::Relaxed) {
            return self.accept(Err(Vec::new()));
        }
        let (slots, released) = self.top_level.take_slots();
        let request = self.placement.request(&image, slots, &released);
        request.map_err(|error| Error::message(error.to_string()).into())
    }

    /// At a terminal a crash starts a new session.
    fn lose_host(&mut self) -> Stop {
        let signal = match self.host.wait().map(|ending| (ending.code(), ending.signal())) {
            Ok((Some(code), _)) => return Stop::Exit(code as u8),
            Ok((None, signal)) => signal.unwrap_or_default(),
            Err(error) => return error.into(),
        };
        let name = signal_hook::low_level::signal_name(signal)
            .map_or(format!("signal {signal}"), String::from);
        let error = Diagnostic::error(Span::NONE, format!("the program was ended by {name}"));
        if !self.is_interactive {
            self.report(&[error]);
            return Stop::Exit(status::REFUSED);
        }
        self.report(&[error.with_note("every binding is lost; `:reload` loads the files again")]);
        self.restart().map_or_else(Stop::Broken, |()| Stop::Failed)
    }

    fn restart(&mut self) -> Result<(), Error> {
        self.host = Host::start(self.compiler, &self.repl.arguments)?;
        self.top_level = TopLevel::new(self.compiler.frontend.clone());
        self.placement = Placement::default();
        self.begin()
    }

    pub(super) fn completions(&mut self, start: &str) -> Vec<String> {
        self.is_interrupted.store(false, Ordering::Relaxed);
        self.top_level.completions(start)
    }

    /// Reports what the front end has refused. A phrase that was interrupted has no errors.
    pub(super) fn accept<T>(&mut self, result: Result<T, Vec<Diagnostic>>) -> Result<T, Stop> {
        result.map_err(|diagnostics| {
            match self.is_interrupted.load(Ordering::Relaxed) {
                true => messages::print("interrupted\n"),
                false => self.report(&diagnostics),
            }
            self.fail()
        })
    }

    /// Reports what the rest of the compiler has refused, or its bug.
    pub(super) fn check<T>(&mut self, result: Result<T, Error>) -> Result<T, Stop> {
        result.map_err(|error| match error {
            Error::Io(_) => error.into(),
            _ => match self.messages.failure(&error) {
                status::BUG if !self.is_interactive => Stop::Exit(status::BUG),
                _ => self.fail(),
            },
        })
    }

    pub(super) fn refuse<T>(&mut self, message: String) -> Result<T, Stop> {
        self.report(&[Diagnostic::error(Span::NONE, message)]);
        Err(self.fail())
    }

    fn fail(&mut self) -> Stop {
        self.has_failed = true;
        Stop::Failed
    }

    fn report(&self, diagnostics: &[Diagnostic]) {
        diagnostics.iter().for_each(|it| self.messages.diagnostic(it, self.top_level.sources()));
    }

    /// Prints SML.
    pub(super) fn print_code(&self, text: &str) -> Result<(), Stop> {
        Ok(if self.has_colour { output::print(scanner::paint(text)) } else { output::print(text) }?)
    }

    /// That of a value on lines of its own, if values are shown.
    fn width(&self) -> Option<usize> {
        let columns = rustix::termios::tcgetwinsize(io::stdout()).map_or(0, |size| size.ws_col);
        let columns = if columns == 0 { 80 } else { usize::from(columns).clamp(40, 120) };
        (!self.repl.quiet).then_some(columns - MARGIN.len())
    }
}

/// The answers of a phrase, with the `values` that they await, in lines of `width`.
fn describe(answers: Vec<Answer>, values: Vec<String>, width: usize) -> String {
    let mut values = values.into_iter();
    let describe = |answer| match answer {
        Answer::Other(lines) => lines.join("\n") + "\n",
        Answer::Value { name, value, ty } => {
            let value = if value == Shown::Function { Some("fn".into()) } else { values.next() };
            let value = value.expect("a phrase that finishes has sent its values");
            let (head, typed) = (format!("val {name} ="), format!("{value} : {ty}"));
            let fits =
                |before: usize, text: &str| before + text.len() <= width && !text.contains('\n');
            if fits(head.len() + 1, &typed) {
                format!("{head} {typed}\n")
            } else if fits(head.len() + 1, &value) {
                format!("{head} {value}\n{MARGIN}: {ty}\n")
            } else {
                format!("{head}\n{value}\n: {ty}").replace('\n', &format!("\n{MARGIN}")) + "\n"
            }
        }
    };
    answers.into_iter().map(describe).collect()
}
