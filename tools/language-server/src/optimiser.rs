//! What the server asks of the rest of the compiler, and the thread on which it asks.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};
use std::thread;

use flint_frontend::Options;
use flint_frontend::service::Place;
use lsp_server::RequestId;
use lsp_types::{Diagnostic, DiagnosticSeverity, NumberOrString};

use crate::diagnostics::plain;
use crate::editor::canonical;
use crate::failure::{Answer, catching, refusal};
use crate::text::Text;
use crate::transport::Event;

/// Compiles the program at `root` as it is on the disk. An error is a message for the user.
pub trait Optimiser: Send + 'static {
    /// What the passes decide about the user's code.
    fn remarks(&self, root: &Path, options: &Options) -> Result<Vec<Remark>, String>;

    /// The optimised code of a function. Its name is qualified by the declarations around it.
    fn listing(
        &self,
        root: &Path,
        options: &Options,
        function: &str,
        form: Form,
    ) -> Result<String, String>;
}

/// One decision of a pass.
#[derive(Clone, Debug)]
pub struct Remark {
    /// What it is about. The path need not be canonical.
    pub place: Place,
    /// The name of the pass.
    pub pass: &'static str,
    /// The outcome and the reason.
    pub message: String,
}

/// A form in which code can be listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// The lambda IR, after its last pass.
    Lambda,
    /// CPS, after its last pass.
    Cps,
    /// Assembly language.
    Machine,
}

pub(crate) struct Job {
    /// The request that waits for it. A job without one follows a save.
    pub request: Option<RequestId>,
    pub root: PathBuf,
    pub options: Options,
    pub task: Task,
}

pub(crate) enum Task {
    /// For these files, which have these texts on the disk.
    Remarks(Vec<(PathBuf, Text)>),
    Listing(String, Form),
}

pub(crate) struct Finished {
    pub request: Option<RequestId>,
    pub product: Answer<Product>,
}

pub(crate) enum Product {
    Remarks(Vec<(PathBuf, Text, Vec<Diagnostic>)>),
    Listing { function: String, form: Form, text: String },
}

/// Starts the thread that does the jobs, one at a time.
pub(crate) fn start(optimiser: impl Optimiser, events: Sender<Event>) -> io::Result<Sender<Job>> {
    let (sender, jobs) = mpsc::channel::<Job>();
    let work = move || {
        let mut queue = VecDeque::new();
        while let Some(job) = queue.pop_front().or_else(|| jobs.recv().ok()) {
            queue.extend(jobs.try_iter());
            let is_again = |later: &Job| later.request.is_none() && later.root == job.root;
            if job.request.is_some() || !queue.iter().any(is_again) {
                let request = job.request.clone();
                let product = catching(|| job.run(&optimiser)).and_then(|it| it.map_err(refusal));
                _ = events.send(Event::Finished(Finished { request, product }));
            }
        }
    };
    thread::Builder::new().name("optimiser".into()).spawn(|| flint_ir::on_deep_stack(work))?;
    Ok(sender)
}

impl Job {
    fn run(self, optimiser: &impl Optimiser) -> Result<Product, String> {
        Ok(match self.task {
            Task::Listing(function, form) => {
                let text = optimiser.listing(&self.root, &self.options, &function, form)?;
                Product::Listing { function, form, text }
            }
            Task::Remarks(files) => {
                let mut by_name = HashMap::<_, Vec<_>>::new();
                for remark in optimiser.remarks(&self.root, &self.options)? {
                    by_name.entry(remark.place.path.clone()).or_default().push(remark);
                }
                let by_path: HashMap<_, _> =
                    by_name.into_iter().map(|(name, all)| (canonical(&name), all)).collect();
                let hints = |(path, text): (PathBuf, Text)| {
                    let remarks = by_path.get(&path).into_iter().flatten();
                    let hints = remarks.filter_map(|remark| hint(remark, &text)).collect();
                    (path, text, hints)
                };
                Product::Remarks(files.into_iter().map(hints).collect())
            }
        })
    }
}

/// It marks one line at most, since a remark may be about a whole function.
fn hint(remark: &Remark, text: &Text) -> Option<Diagnostic> {
    let range = &remark.place.range;
    // The file may have been saved again since the job was given.
    text.bytes().get(range.clone())?;
    let range = text.range(&(range.start..range.end.min(text.line_end(range.start))));
    let hint = plain(range, DiagnosticSeverity::HINT, remark.message.clone());
    Some(Diagnostic { code: Some(NumberOrString::String(remark.pass.into())), ..hint })
}
