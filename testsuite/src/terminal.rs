//! Runs a command on a pseudo-terminal, and types at it.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::process::{Child, Command, ExitStatus};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use rustix::fs::{Mode, OFlags};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{Winsize, tcsetwinsize};
use tempfile::TempDir;

/// Longer than anything takes that is not stuck.
const PATIENCE: Duration = Duration::from_secs(120);

/// A command that has a terminal of 80 columns as its own.
pub struct Terminal {
    child: Child,
    keyboard: File,
    screen: Receiver<Vec<u8>>,
    /// What has been written and not yet expected.
    unread: Vec<u8>,
    _state: TempDir,
}

impl Terminal {
    /// Starts `command`, with no history.
    ///
    /// # Errors
    ///
    /// Here and below: if the system fails.
    pub fn start(command: &Command) -> io::Result<Self> {
        let keyboard =
            File::from(openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC)?);
        grantpt(&keyboard).and_then(|()| unlockpt(&keyboard))?;
        tcsetwinsize(&keyboard, Winsize { ws_row: 40, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 })?;
        let name = ptsname(&keyboard, Vec::new())?;
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let line = rustix::fs::open(OsStr::from_bytes(name.as_bytes()), flags, Mode::empty())?;
        let state = tempfile::tempdir()?;
        // Ctrl-C becomes a signal only for the session that the terminal controls.
        let mut leader = Command::new("setsid");
        leader
            .args(["--ctty", "env", "--default-signal=INT"])
            .arg(command.get_program())
            .args(command.get_args());
        leader.env("TERM", "xterm").env("XDG_STATE_HOME", state.path()).env_remove("NO_COLOR");
        leader.current_dir(command.get_current_dir().unwrap_or(".".as_ref()));
        let child =
            leader.stdin(line.try_clone()?).stdout(line.try_clone()?).stderr(line).spawn()?;

        let ((sender, screen), mut reader) = (mpsc::channel(), keyboard.try_clone()?);
        thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = reader.read(&mut bytes) {
                _ = sender.send(bytes[..count].to_vec());
            }
        });
        Ok(Self { child, keyboard, screen, unread: Vec::new(), _state: state })
    }

    /// Types keys.
    pub fn press(&mut self, keys: &str) -> io::Result<()> {
        self.keyboard.write_all(keys.as_bytes())
    }

    /// Waits until `text` has been written, and gives what came before it.
    ///
    /// # Errors
    ///
    /// Also if it never is.
    pub fn expect(&mut self, text: &str) -> io::Result<String> {
        loop {
            if let Some(at) = self.unread.windows(text.len()).position(|it| it == text.as_bytes()) {
                let before = String::from_utf8_lossy(&self.unread[..at]).into_owned();
                self.unread.drain(..at + text.len());
                return Ok(before);
            }
            let Ok(more) = self.screen.recv_timeout(PATIENCE) else {
                let unread = String::from_utf8_lossy(&self.unread);
                return Err(io::Error::other(format!(
                    "expected {text:?}, but there is only {unread:?}"
                )));
            };
            self.unread.extend(more);
        }
    }

    /// Waits until the top level shows a new prompt, and gives what came before it.
    pub fn prompt(&mut self) -> io::Result<String> {
        // The editor asks for pastes to be marked each time that it starts.
        let before = self.expect("\x1b[?2004h")?;
        self.expect("- ").map(|_| before)
    }

    /// Waits for the command to end.
    pub fn wait(mut self) -> io::Result<ExitStatus> {
        self.child.wait()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
