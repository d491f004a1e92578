//! Messages in and out.
//!
//! `lsp_server`'s own reader gives up at a message that it cannot parse, and loses its id. This one
//! reports it, and reads on.

use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc::Sender;
use std::thread;

use flint_frontend::service::Interrupter;
use lsp_server::{ErrorCode, Message, Notification, Request, ResponseError};
use serde_json::{Value, json};

use crate::failure::failure;
use crate::optimiser::Finished;

/// What the server waits for.
pub(crate) enum Event {
    Request(Request),
    Notification(Notification),
    /// Something that is no message, with its id or else null.
    Malformed(Value, ResponseError),
    Finished(Finished),
    Closed,
}

/// What the server has yet to send.
#[derive(Default)]
pub(crate) struct Outbox {
    messages: Vec<Message>,
    requests: i32,
}

impl Outbox {
    pub(crate) fn respond(&mut self, response: lsp_server::Response) {
        self.messages.push(response.into());
    }

    pub(crate) fn notify<N: lsp_types::notification::Notification>(&mut self, params: N::Params) {
        self.messages.push(Notification::new(N::METHOD.into(), params).into());
    }

    /// Asks the editor to do something. Nothing depends on its response.
    pub(crate) fn ask<R: lsp_types::request::Request>(&mut self, params: R::Params) {
        self.requests += 1;
        self.messages.push(Request::new(self.requests.into(), R::METHOD.into(), params).into());
    }

    pub(crate) fn show(&mut self, typ: lsp_types::MessageType, message: String) {
        let params = lsp_types::ShowMessageParams { typ, message };
        self.notify::<lsp_types::notification::ShowMessage>(params);
    }

    pub(crate) fn flush(&mut self, output: &mut impl Write) -> io::Result<()> {
        self.messages.drain(..).try_for_each(|message| message.write(output))
    }
}

/// Responds to what is [malformed](Event::Malformed). A `Response` cannot have a null id.
pub(crate) fn reject(id: &Value, error: &ResponseError, output: &mut impl Write) -> io::Result<()> {
    let body = json!({ "jsonrpc": "2.0", "id": id, "error": error }).to_string();
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    output.flush()
}

/// Reads on a thread of its own, and gives the interrupter that each message raises.
pub(crate) fn listen(
    mut input: impl BufRead + Send + 'static,
    events: Sender<Event>,
) -> io::Result<Interrupter> {
    let interrupter = Interrupter::default();
    let raised = interrupter.clone();
    thread::Builder::new().name("reader".into()).spawn(move || {
        let bodies = std::iter::from_fn(|| read_body(&mut input));
        for event in bodies.filter_map(|body| parse(&body)).chain([Event::Closed]) {
            if events.send(event).is_err() {
                return;
            }
            raised.interrupt();
        }
    })?;
    Ok(interrupter)
}

/// The next message's content, which is empty if its header gives no length.
fn read_body(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let (mut length, mut line) = (0, Vec::new());
    while !matches!(&line[..], b"\r\n" | b"\n") {
        line.clear();
        input.read_until(b'\n', &mut line).ok().filter(|&count| count > 0)?;
        // The rest of a message whose length was wrong may come first on the line.
        let header = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, value)) = header.rsplit_once("content-length:") {
            length = value.trim().parse().unwrap_or(0);
        }
    }
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok().filter(|&count| count as u64 == length)?;
    Some(body)
}

/// The event for a message, unless that is a response.
fn parse(body: &[u8]) -> Option<Event> {
    let message: Value = match serde_json::from_slice(body) {
        Ok(message) => message,
        Err(error) => {
            return Some(Event::Malformed(Value::Null, failure(ErrorCode::ParseError, error)));
        }
    };
    let has = |key| message.get(key).is_some();
    if !has("method") && (has("result") || has("error")) {
        return None;
    }
    let id = message.get("id").cloned();
    let event = match id {
        Some(_) => serde_json::from_value(message).map(Event::Request),
        None => serde_json::from_value(message).map(Event::Notification),
    };
    Some(event.unwrap_or_else(|error| {
        Event::Malformed(id.unwrap_or_default(), failure(ErrorCode::InvalidRequest, error))
    }))
}
