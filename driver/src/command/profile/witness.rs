//! Tells a signal that was sent to the whole process group from one for this process alone.
//!
//! Nothing in a signal says which it is. So an idle process stays in the group, and dies of the first kind.

use std::process::{Child, Command, Stdio};

/// The process, unless it could not be started.
pub(super) struct Witness(Option<Child>);

impl Witness {
    pub(super) fn start() -> Self {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", "ulimit -c 0; exec cat"]);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Self(command.spawn().ok())
    }

    /// Whether a signal has already ended it.
    pub(super) fn is_dead(&mut self) -> bool {
        let ending = self.0.as_mut().and_then(|child| child.try_wait().ok()?);
        ending.is_some_and(|ending| ending.code().is_none())
    }

    /// Ends it by closing its input, and says whether a signal came first.
    pub(super) fn has_seen_signal(self) -> bool {
        let ending = self.0.and_then(|mut child| child.wait().ok());
        ending.is_some_and(|ending| ending.code().is_none())
    }
}
