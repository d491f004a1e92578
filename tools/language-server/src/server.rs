//! The life of the server, and its loop.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::sync::mpsc::{Receiver, Sender};

use lsp_server::{ErrorCode, Notification, Request, RequestId, Response};
use lsp_types::notification::{
    Cancel, DidChangeConfiguration, DidChangeTextDocument, DidChangeWatchedFiles,
    DidChangeWorkspaceFolders, DidCloseTextDocument, DidOpenTextDocument, DidSaveTextDocument,
    Exit, Initialized, Notification as _,
};
use lsp_types::request::{ExecuteCommand, Initialize, RegisterCapability, Request as _, Shutdown};
use lsp_types::{
    DidChangeWorkspaceFoldersParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams,
    MessageType, Registration, RegistrationParams,
};
use serde_json::{Value, json};

use crate::Ending;
use crate::diagnostics::Publisher;
use crate::editor::{Editor, Folder};
use crate::failure::{Answer, catching, failure, malformed};
use crate::features::{self, commands, parameters};
use crate::optimiser::{Finished, Job};
use crate::transport::{self, Event, Outbox};
use crate::workspace::{Doubt, Workspace};

/// A request of our own, for scripts and tests. It is answered once all diagnostics have been sent.
const SETTLE: &str = "flintc/settle";

/// The name of our part of the editor's settings.
const SECTION: &str = "flintc";

pub(crate) struct Server {
    stage: Stage,
    workspace: Workspace,
    publisher: Publisher,
    outbox: Outbox,
    jobs: Sender<Job>,
    /// Whether there may be diagnostics to work out or to send.
    has_work: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Starting,
    Serving,
    ShutDown,
}

impl Server {
    pub(crate) fn new(workspace: Workspace, jobs: Sender<Job>) -> Self {
        let (publisher, outbox) = Default::default();
        Self { stage: Stage::Starting, workspace, publisher, outbox, jobs, has_work: false }
    }

    pub(crate) fn run(
        mut self,
        events: &Receiver<Event>,
        output: &mut impl Write,
    ) -> io::Result<Ending> {
        let mut queue = VecDeque::new();
        loop {
            self.outbox.flush(output)?;
            queue.extend(events.try_iter());
            if queue.is_empty() && self.has_work && self.stage == Stage::Serving {
                self.work();
                continue;
            }
            match queue.pop_front().or_else(|| events.recv().ok()).unwrap_or(Event::Closed) {
                Event::Closed => break,
                Event::Notification(it) if it.method == Exit::METHOD => break,
                Event::Malformed(id, error) => transport::reject(&id, &error, output)?,
                Event::Request(it) if queue.iter().any(|later| cancels(later, &it.id)) => {
                    self.respond(it.id, Err(failure(ErrorCode::RequestCanceled, "cancelled")));
                }
                Event::Request(request) => {
                    let id = request.id.clone();
                    if let Some(answer) = self.guarded(|it| it.answer(request)).transpose() {
                        self.respond(id, answer);
                    }
                }
                Event::Notification(_) if self.stage != Stage::Serving => {}
                Event::Notification(notification) => {
                    let outcome = self.guarded(|server| server.heed(notification));
                    self.complain(outcome);
                    self.has_work = true;
                }
                Event::Finished(Finished { request, product }) => {
                    let (workspace, outbox) = (&mut self.workspace, &mut self.outbox);
                    let is_asked = request.is_some();
                    let answer =
                        product.and_then(|it| commands::deliver(workspace, it, is_asked, outbox));
                    // After a save, the diagnostics already say why a program does not compile.
                    request.into_iter().for_each(|id| self.respond(id, answer.clone()));
                    self.has_work = true;
                }
            }
        }
        Ok(if self.stage == Stage::ShutDown { Ending::Orderly } else { Ending::Abrupt })
    }

    /// After a panic, work waits for the next notification: the same texts would only cause another.
    fn work(&mut self) {
        let step = |it: &mut Self| Ok(it.publisher.advance(&mut it.workspace, &mut it.outbox));
        let outcome = self.guarded(step);
        self.has_work = matches!(outcome, Ok(true));
        self.complain(outcome.map(drop));
    }

    /// A panic may leave a session in any state, so it costs them all. The documents are kept.
    fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> Answer<T>) -> Answer<T> {
        catching(|| work(self)).inspect_err(|_| self.workspace.reset())?
    }

    fn respond(&mut self, id: RequestId, answer: Answer<Value>) {
        self.outbox.respond(Response { id, response_result: answer });
    }

    /// Shows the user a failure that no request is there to take.
    fn complain(&mut self, outcome: Answer<()>) {
        if let Err(error) = outcome {
            self.outbox.show(MessageType::ERROR, error.message);
        }
    }

    /// The result, unless it is left to the optimiser's thread.
    fn answer(&mut self, Request { id, method, params }: Request) -> Answer<Option<Value>> {
        let out_of_turn = |reason| Err(failure(ErrorCode::InvalidRequest, reason));
        match (self.stage, method.as_str()) {
            (Stage::Starting, Initialize::METHOD) => self.initialise(&params).map(Some),
            (Stage::Starting, _) => {
                Err(failure(ErrorCode::ServerNotInitialized, "`initialize` must come first"))
            }
            (Stage::ShutDown, _) => out_of_turn("the server has been shut down"),
            (Stage::Serving, Initialize::METHOD) => out_of_turn("the server is initialised"),
            (Stage::Serving, Shutdown::METHOD) => {
                self.stage = Stage::ShutDown;
                Ok(Some(Value::Null))
            }
            (Stage::Serving, SETTLE) => {
                while self.publisher.advance(&mut self.workspace, &mut self.outbox) {}
                Ok(Some(Value::Null))
            }
            (Stage::Serving, ExecuteCommand::METHOD) => {
                self.has_work = true;
                let job = commands::execute(&mut self.workspace, parameters(params)?)?;
                let Some(job) = job else { return Ok(Some(Value::Null)) };
                self.give(Job { request: Some(id), ..job }).map(|()| None)
            }
            (Stage::Serving, _) => {
                let answer =
                    features::answer(&mut self.workspace, &method, params, &mut self.outbox);
                self.has_work |= self.workspace.has_work();
                answer.map(Some)
            }
        }
    }

    fn initialise(&mut self, params: &Value) -> Answer<Value> {
        if !params["capabilities"].is_object() {
            return Err(malformed("`capabilities` must be an object"));
        }
        (self.stage, self.workspace.editor) = (Stage::Serving, Editor::new(params));
        let options = &params["initializationOptions"];
        let outcome = self.workspace.initialise(options.get(SECTION).unwrap_or(options));
        self.complain(outcome);
        Ok(json!({
            "capabilities": features::capabilities(&self.workspace.editor),
            "serverInfo": { "name": "flintc", "version": env!("CARGO_PKG_VERSION") },
        }))
    }

    fn heed(&mut self, Notification { method, params }: Notification) -> Answer<()> {
        let workspace = &mut self.workspace;
        match method.as_str() {
            Initialized::METHOD => self.watch_files(),
            DidOpenTextDocument::METHOD => {
                workspace.open(parameters::<DidOpenTextDocumentParams>(params)?.text_document);
            }
            DidChangeTextDocument::METHOD => workspace.change(parameters(params)?)?,
            DidCloseTextDocument::METHOD => {
                let DidCloseTextDocumentParams { text_document } = parameters(params)?;
                workspace.close(&text_document.uri);
            }
            DidSaveTextDocument::METHOD => {
                workspace.doubt(Doubt::Disk);
                commands::after_save(workspace).into_iter().try_for_each(|job| self.give(job))?;
            }
            DidChangeWatchedFiles::METHOD => workspace.doubt(Doubt::Disk),
            DidChangeConfiguration::METHOD => {
                params["settings"].get(SECTION).map_or(Ok(()), |it| workspace.configure(it))?;
            }
            DidChangeWorkspaceFolders::METHOD => {
                let DidChangeWorkspaceFoldersParams { event } = parameters(params)?;
                let folders = &mut workspace.editor.folders;
                folders.retain(|old| event.removed.iter().all(|it| Folder::new(&it.uri) != *old));
                folders.extend(event.added.iter().map(|it| Folder::new(&it.uri)));
                workspace.doubt(Doubt::Disk);
            }
            _ => {}
        }
        Ok(())
    }

    fn give(&self, job: Job) -> Answer<()> {
        let gone = |_| failure(ErrorCode::InternalError, "the optimiser's thread could not start");
        self.jobs.send(job).map_err(gone)
    }

    fn watch_files(&mut self) {
        if self.workspace.editor.can("/workspace/didChangeWatchedFiles/dynamicRegistration") {
            let watcher = json!({ "globPattern": "**/*.{sml,sig,fun,ML,mlb,cm,lex,grm}" });
            let registrations = vec![Registration {
                id: "sources".into(),
                method: DidChangeWatchedFiles::METHOD.into(),
                register_options: Some(json!({ "watchers": [watcher] })),
            }];
            self.outbox.ask::<RegisterCapability>(RegistrationParams { registrations });
        }
    }
}

fn cancels(event: &Event, id: &RequestId) -> bool {
    matches!(event, Event::Notification(it) if it.method == Cancel::METHOD && it.params["id"] == json!(id))
}

#[cfg(test)]
mod tests {
    use flint_frontend::Options;
    use flint_frontend::service::Interrupter;

    use super::*;

    /// No message is known to cause a panic, so this test cannot speak the protocol.
    #[test]
    fn a_panic_costs_the_sessions_and_keeps_the_documents() {
        let test = || {
            let workspace = Workspace::new(Options::default(), Interrupter::default());
            let mut server = Server::new(workspace, std::sync::mpsc::channel().0);
            server.initialise(&json!({ "capabilities": {} })).unwrap();
            let item = json!({ "uri": "untitled:1", "languageId": "sml", "version": 1, "text": "val x = 1" });
            server.workspace.open(parameters(item).unwrap());
            let hover = |server: &mut Server| {
                let params = json!({
                    "textDocument": { "uri": "untitled:1" }, "position": { "line": 0, "character": 4 },
                });
                let answer =
                    server.answer(Request::new(1.into(), "textDocument/hover".into(), params));
                assert_eq!(answer.unwrap().unwrap()["contents"]["value"], "val x : int");
            };
            hover(&mut server);
            let outcome: Answer<()> = server.guarded(|server| {
                let project = server.workspace.projects.values_mut().next().unwrap();
                project.session.set_text(&project.root, "val x = ()".into());
                panic!("half done")
            });
            assert_eq!(outcome.unwrap_err().message, "this is a bug in flintc: half done");
            hover(&mut server);
        };
        flint_ir::on_deep_stack(test).unwrap();
    }
}
