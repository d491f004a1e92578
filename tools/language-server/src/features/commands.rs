//! The commands that show what the optimiser does.
//!
//! Remarks are diagnostics of the lowest severity, and a listing is a file, because every editor
//! can show those.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use lsp_types::request::ShowDocument;
use lsp_types::{Command, ExecuteCommandParams, MessageType, ShowDocumentParams, Uri};
use serde_json::{Value, json};

use super::parameters;
use crate::failure::{Answer, malformed, refusal};
use crate::optimiser::{Form, Job, Product, Task};
use crate::text::Text;
use crate::transport::Outbox;
use crate::workspace::Workspace;

/// A command. Its arguments are a document's URI and, for a listing, the name of a function.
#[derive(Clone, Copy)]
pub(super) enum Order {
    ShowRemarks,
    HideRemarks,
    List(Form),
}

impl Order {
    pub(super) const ALL: [Self; 5] = [
        Self::ShowRemarks,
        Self::HideRemarks,
        Self::List(Form::Lambda),
        Self::List(Form::Cps),
        Self::List(Form::Machine),
    ];

    pub(super) fn name(self) -> &'static str {
        self.words().0
    }

    pub(super) fn command(self, uri: &Uri, function: Option<&String>) -> Command {
        let (name, title) = self.words();
        let title = function.map_or(title.into(), |function| format!("{title} of `{function}`"));
        let arguments = [json!(uri)].into_iter().chain(function.map(|name| json!(name)));
        Command::new(title, name.into(), Some(arguments.collect()))
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::ShowRemarks => ("flintc.showRemarks", "Show the optimiser's remarks"),
            Self::HideRemarks => ("flintc.hideRemarks", "Hide the optimiser's remarks"),
            Self::List(Form::Lambda) => ("flintc.showLambda", "Show the lambda IR"),
            Self::List(Form::Cps) => ("flintc.showCps", "Show the CPS"),
            Self::List(Form::Machine) => ("flintc.showMachineCode", "Show the machine code"),
        }
    }
}

/// Obeys a command, or gives the job that will.
pub(crate) fn execute(
    workspace: &mut Workspace,
    params: ExecuteCommandParams,
) -> Answer<Option<Job>> {
    let order = Order::ALL.into_iter().find(|order| order.name() == params.command);
    let order = order.ok_or_else(|| malformed(format!("no command is `{}`", params.command)))?;
    let argument = |index: usize| params.arguments.get(index).cloned().unwrap_or_default();
    let (view, file) = workspace.file(&parameters(argument(0))?)?;
    let root = view.project.root.clone();
    let mut documents = view.editor.documents.iter_mut();
    let remarks = documents.rfind(|it| it.path == file.path).map(|it| &mut it.remarks);
    let remarks = remarks.ok_or_else(|| refusal(format!("`{}` is not open", file.path.display())));
    match order {
        Order::HideRemarks => {
            *remarks? = None;
            Ok(None)
        }
        Order::ShowRemarks => {
            remarks?.get_or_insert_default();
            job(workspace, &root, None).map(Some)
        }
        Order::List(form) => {
            job(workspace, &root, Some(Task::Listing(parameters(argument(1))?, form))).map(Some)
        }
    }
}

/// The jobs that bring the remarks up to date, for each project of which nothing is unsaved.
pub(crate) fn after_save(workspace: &Workspace) -> Vec<Job> {
    let wanting = workspace.editor.documents.iter().filter(|it| it.remarks.is_some());
    let roots: BTreeSet<_> = wanting.filter_map(|it| it.project.as_ref()).collect();
    roots.into_iter().filter_map(|root| job(workspace, root, None).ok()).collect()
}

/// The job for a listing, or else for all the remarks that are wanted.
fn job(workspace: &Workspace, root: &Path, listing: Option<Task>) -> Answer<Job> {
    let Workspace { editor, settings, projects, .. } = workspace;
    let is_in_project = |path| projects.get(root).is_some_and(|it| it.files.contains(path));
    let mut wanting = Vec::new();
    for document in editor.documents.iter().filter(|document| is_in_project(&document.path)) {
        let path = &document.path;
        let saved = fs::read(path).ok().map(|bytes| Text::on_disk(bytes, editor.encoding));
        let saved = saved.filter(|saved| saved.reads_as(&document.text)).ok_or_else(|| {
            refusal(format!("save `{}` first: the optimiser reads the disk", path.display()))
        })?;
        if document.remarks.is_some() && document.project.as_deref() == Some(root) {
            wanting.push((path.clone(), saved));
        }
    }
    let mut options = settings.options.clone();
    options.entry_point.clone_from(&settings.main);
    Ok(Job {
        request: None,
        root: root.into(),
        options,
        task: listing.unwrap_or(Task::Remarks(wanting)),
    })
}

/// Shows what a job has made, and gives the result of its command.
pub(crate) fn deliver(
    workspace: &mut Workspace,
    product: Product,
    is_asked: bool,
    outbox: &mut Outbox,
) -> Answer<Value> {
    let editor = &mut workspace.editor;
    match product {
        Product::Remarks(files) => {
            if is_asked && files.iter().all(|(_, _, hints)| hints.is_empty()) {
                let message = "the optimiser has no remarks here; it drops code that is not used";
                outbox.show(MessageType::INFO, message.into());
            }
            for (path, text, hints) in files {
                let mut documents = editor.documents.iter_mut();
                let document = documents.rfind(|it| it.path == path && it.text.reads_as(&text));
                if let Some(remarks) = document.and_then(|document| document.remarks.as_mut()) {
                    *remarks = hints;
                }
            }
            Ok(Value::Null)
        }
        Product::Listing { function, form, text } => {
            let extension = match form {
                Form::Lambda => "flint",
                Form::Cps => "cps",
                Form::Machine => "s",
            };
            let name = format!("listings/{}.{extension}", function.replace('/', "_"));
            let path = editor.exports.write(name.as_ref(), text.as_bytes());
            let path = path.map_err(|error| refusal(format!("cannot write `{name}`: {error}")))?;
            let uri = editor.uri(&path);
            if editor.can("/window/showDocument/support") {
                let (uri, take_focus) = (uri.clone(), Some(true));
                let params =
                    ShowDocumentParams { uri, external: None, take_focus, selection: None };
                outbox.ask::<ShowDocument>(params);
            } else {
                outbox.show(MessageType::INFO, format!("the listing is in {}", path.display()));
            }
            Ok(json!({ "uri": uri }))
        }
    }
}
