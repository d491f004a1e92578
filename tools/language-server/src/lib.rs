//! A language server for Standard ML, on the [service](flint_frontend::service) of flintc's front
//! end. `docs/editors.md` describes it for its users.
//!
//! ```text
//! reader thread ─ messages ─▶ server ◀─ results ─ optimiser's thread
//!                               │
//!                           workspace: open documents, and a session for each of their projects
//! ```
//!
//! One thread owns all the state, and takes the messages in order. An edit only replaces a text.
//! Checking is done when no message waits, and any message that arrives interrupts it, so no work
//! is finished for a text that is out of date. Compiling takes seconds, and has its own thread.
//!
//! The front end speaks of canonical paths and byte offsets, and the editor of URIs and positions.
//! Only `editor`, `text` and `view` translate between them.
//!
//! Nothing here writes to the user's files, and a panic fails one request, never the server.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod catalogue;
mod diagnostics;
mod editor;
mod exports;
mod failure;
mod features;
mod optimiser;
mod server;
mod settings;
mod text;
mod transport;
mod view;
mod workspace;

use std::io::{self, BufRead, Write};
use std::sync::mpsc;

use flint_frontend::Options;

pub use optimiser::{Form, Optimiser, Remark};

/// Serves one editor until it says `exit` or closes `input`. Its settings add to `options`.
///
/// # Errors
///
/// If `output` cannot be written, or a thread cannot be started.
pub fn serve(
    input: impl BufRead + Send + 'static,
    mut output: impl Write + Send,
    options: Options,
    optimiser: impl Optimiser,
) -> io::Result<Ending> {
    let (sender, events) = mpsc::channel();
    let interrupter = transport::listen(input, sender.clone())?;
    let jobs = optimiser::start(optimiser, sender)?;
    flint_ir::on_deep_stack(move || {
        let workspace = workspace::Workspace::new(options, interrupter);
        server::Server::new(workspace, jobs).run(&events, &mut output)
    })?
}

/// How the conversation ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The editor had asked for a shutdown. The protocol wants the exit status 0.
    Orderly,
    /// It had not. The protocol wants the exit status 1.
    Abrupt,
}
