//! A line on the terminal that says what a long build is doing.

use std::io;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::arguments::{Action, MessageFormat, Settings, is_capable_terminal};
use super::messages;

/// A shorter build shows nothing.
const PATIENCE: Duration = Duration::from_secs(2);
const REFRESH: Duration = Duration::from_millis(100);
const ERASE_LINE: &str = "\r\x1b[K";

pub(super) struct Progress {
    line: Arc<Mutex<Line>>,
    /// Dropping this ends the thread that draws.
    _alive: mpsc::Sender<()>,
}

#[derive(Default)]
struct Line {
    step: Option<&'static str>,
    is_drawn: bool,
}

impl Progress {
    pub(super) fn new(action: &Action, settings: &Settings) -> Self {
        let (alive, ended) = mpsc::channel();
        let line = Arc::<Mutex<Line>>::default();
        let is_build = !matches!(action, Action::Repl(_));
        if is_build
            && settings.message_format == MessageFormat::Human
            && is_capable_terminal(&io::stderr())
        {
            let (line, start) = (Arc::clone(&line), Instant::now());
            // Without a thread there is no progress to see, which does no harm.
            _ = thread::Builder::new().spawn(move || {
                let mut delay = PATIENCE;
                while ended.recv_timeout(delay) == Err(RecvTimeoutError::Timeout) {
                    update(&line, |line| line.draw(start.elapsed()));
                    delay = REFRESH;
                }
            });
        }
        Self { line, _alive: alive }
    }

    pub(super) fn show(&self, step: &'static str) {
        update(&self.line, |line| line.step = Some(step));
    }

    /// Erases the line until the next step, so that something else can be printed.
    pub(super) fn hide(&self) {
        if update(&self.line, std::mem::take).is_drawn {
            messages::print(ERASE_LINE);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.hide();
    }
}

impl Line {
    fn draw(&mut self, elapsed: Duration) {
        if let Some(step) = self.step {
            let seconds = elapsed.as_secs_f64();
            messages::print(&format!("{ERASE_LINE}compiling, {seconds:.1} s: {step}"));
            self.is_drawn = true;
        }
    }
}

fn update<T>(line: &Mutex<Line>, change: impl FnOnce(&mut Line) -> T) -> T {
    change(&mut line.lock().unwrap_or_else(PoisonError::into_inner))
}
