//! Keeps a session for each project that has an open file, and all of them up to date.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use flint_frontend::Options;
use flint_frontend::service::{Interrupter, Session};
use flint_source::FileKind;
use lsp_types::{
    Diagnostic, DidChangeTextDocumentParams, TextDocumentItem, TextDocumentPositionParams, Uri,
};
use serde_json::{Map, Value};

use crate::catalogue::{self, Catalogue, Program, Tier, is_description, is_source};
use crate::editor::{Document, Editor, path_of};
use crate::failure::{Answer, malformed, refusal};
use crate::settings::Settings;
use crate::text::Text;
use crate::view::{File, View};

pub(crate) struct Workspace {
    pub editor: Editor,
    pub settings: Settings,
    /// By root.
    pub projects: BTreeMap<PathBuf, Project>,
    /// Those of the command line, which the settings add to.
    base: Options,
    /// The settings that came with `initialize`. Later ones override them one by one.
    initial: Map<String, Value>,
    catalogue: Catalogue,
    doubt: Doubt,
    interrupter: Interrupter,
}

/// A program that is loaded.
pub(crate) struct Project {
    /// Its description, or the loose file that is all of it.
    pub root: PathBuf,
    pub session: Session,
    pub files: HashSet<PathBuf>,
    /// The latest for each file that has any.
    pub diagnostics: BTreeMap<PathBuf, Vec<Diagnostic>>,
    /// Whether they are all up to date.
    pub is_checked: bool,
}

/// What may have changed since the projects were [arranged](Workspace::arrange).
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Doubt {
    #[default]
    Nothing,
    /// Which files are in which projects.
    Membership,
    /// Any file on the disk too. Not every editor watches them.
    Disk,
}

impl Workspace {
    pub(crate) fn new(base: Options, interrupter: Interrupter) -> Self {
        let settings = Settings { options: base.clone(), ..Settings::default() };
        let (editor, projects, initial, catalogue, doubt) = Default::default();
        Self { editor, settings, projects, base, initial, catalogue, doubt, interrupter }
    }

    /// Takes the first settings, unless they are wrong.
    pub(crate) fn initialise(&mut self, value: &Value) -> Answer<()> {
        self.configure(value)?;
        self.initial = value.as_object().cloned().unwrap_or_default();
        Ok(())
    }

    /// Takes new settings, unless they are wrong.
    pub(crate) fn configure(&mut self, value: &Value) -> Answer<()> {
        let value = match value.clone() {
            Value::Null => Value::Object(self.initial.clone()),
            Value::Object(new) => self.initial.clone().into_iter().chain(new).collect(),
            wrong => wrong,
        };
        let folder = self.editor.folders.first().map_or(Path::new("."), |folder| &folder.path);
        self.settings = Settings::read(&value, self.base.clone(), folder)
            .map_err(|reason| malformed(format!("flintc's settings are ignored: {reason}")))?;
        self.reset();
        Ok(())
    }

    /// Forgets all that has been worked out.
    pub(crate) fn reset(&mut self) {
        (self.projects, self.catalogue) = Default::default();
        self.doubt(Doubt::Disk);
    }

    pub(crate) fn doubt(&mut self, doubt: Doubt) {
        self.doubt = self.doubt.max(doubt);
    }

    /// Whether any project's diagnostics may be out of date.
    pub(crate) fn has_work(&self) -> bool {
        self.doubt != Doubt::Nothing || self.projects.values().any(|project| !project.is_checked)
    }

    pub(crate) fn open(&mut self, item: TextDocumentItem) {
        let TextDocumentItem { uri, version, text, .. } = item;
        let (path, text) = (path_of(&uri), Text::in_editor(text.into(), self.editor.encoding));
        self.editor.remove(&uri);
        let (project, is_checked, remarks) = Default::default();
        self.enter(Document { uri, path, version, text, project, is_checked, remarks });
        self.doubt(Doubt::Disk);
    }

    pub(crate) fn change(&mut self, params: DidChangeTextDocumentParams) -> Answer<()> {
        let uri = &params.text_document.uri;
        let document = self.editor.remove(uri);
        let mut document =
            document.ok_or_else(|| malformed(format!("`{}` is not open", uri.as_str())))?;
        for change in params.content_changes {
            document.text = document.text.edited(change.range, &change.text);
        }
        document.remarks.iter_mut().for_each(Vec::clear);
        if is_description(&document.path) {
            self.doubt(Doubt::Membership);
        }
        let version = params.text_document.version;
        self.enter(Document { version, is_checked: false, ..document });
        Ok(())
    }

    pub(crate) fn close(&mut self, uri: &Uri) {
        if let Some(document) = self.editor.remove(uri) {
            self.share(&document.path);
            if let Some(project) = document.project.and_then(|root| self.projects.get_mut(&root)) {
                project.is_checked = false;
            }
            self.doubt(Doubt::Membership);
        }
    }

    fn enter(&mut self, document: Document) {
        let path = document.path.clone();
        self.editor.documents.push(document);
        self.share(&path);
    }

    /// Tells every session what the file at `path` holds.
    fn share(&mut self, path: &Path) {
        for project in self.projects.values_mut() {
            match self.editor.document(path) {
                Some(document) => project.session.set_text(path, document.text.bytes().into()),
                None => project.session.revert(path),
            }
            project.is_checked &= !project.files.contains(path);
        }
    }

    /// Gives each document its project, and drops the projects that have none.
    pub(crate) fn arrange(&mut self) {
        match std::mem::take(&mut self.doubt) {
            Doubt::Nothing => return,
            Doubt::Membership => {}
            Doubt::Disk => {
                self.search(None);
                for project in self.projects.values_mut() {
                    project.is_checked &= !project.session.reread();
                }
            }
        }
        for project in self.projects.values_mut() {
            let files: HashSet<_> = project.session.files().into_iter().collect();
            project.is_checked &= files == project.files;
            project.files = files;
        }
        // Descriptions come first: their unsaved texts count only once their projects are loaded.
        let mut order: Vec<_> = (0..self.editor.documents.len()).collect();
        order.sort_by_key(|&index| !is_description(&self.editor.documents[index].path));
        for index in order {
            let root = self.choose(&self.editor.documents[index].path.clone());
            root.iter().for_each(|root| _ = self.load(root));
            let old = std::mem::replace(&mut self.editor.documents[index].project, root.clone());
            // A project that is not whole says so in each of its documents.
            for root in old.iter().chain(&root).filter(|_| old != root) {
                self.projects.entry(root.clone()).and_modify(|project| project.is_checked = false);
            }
        }
        // An editor may close one file just before it opens the next.
        let documents = &self.editor.documents;
        self.projects.retain(|root, _| match &documents[..] {
            [] => is_description(root),
            _ => documents.iter().any(|document| document.project.as_ref() == Some(root)),
        });
    }

    /// Looks for the descriptions that might include the documents, or the file at `other`.
    fn search(&mut self, other: Option<&Path>) {
        if self.settings.projects.is_empty() {
            let folders = self.editor.folders.iter().map(|folder| &*folder.path);
            let files = self.editor.documents.iter().map(|document| &*document.path);
            self.catalogue.update(catalogue::search(folders, files.chain(other)));
        } else {
            self.catalogue.update(self.settings.projects.iter().cloned().collect());
        }
    }

    /// The root of the project in which to check the file at `path`.
    fn choose(&mut self, path: &Path) -> Option<PathBuf> {
        if let Some(original) = self.editor.exports.original(path) {
            return Some(original.project.clone());
        }
        if FileKind::of(path).is_some() && !is_source(path) && !is_description(path) {
            return None;
        }
        // Checked alone, a file that a broken description cannot reach would be full of echoes.
        let is_open = self.editor.document(path).is_some();
        let lists = |it: &Program| it.files.contains(path) || (is_open && it.may_lack(path));
        // A description that is being typed is often broken. It then keeps the files that it had.
        let mut includes = |program: &Program| match self.projects.get_mut(&program.root) {
            Some(loaded) if loaded.files.contains(path) => true,
            Some(loaded) => loaded.session.is_partial() && lists(program),
            None => lists(program),
        };
        let saved = Tier::ALL.into_iter().find_map(|tier| {
            let programs = self.catalogue.programs(tier, &self.settings.options).iter();
            let best = programs.filter(|it| includes(it)).min_by_key(|it| it.rank(path))?;
            Some(best.root.clone())
        });
        let unsaved = || {
            let mut described = self.projects.values().filter(|it| is_description(&it.root));
            Some(described.find(|project| project.files.contains(path))?.root.clone())
        };
        Some(saved.or_else(unsaved).unwrap_or_else(|| path.into()))
    }

    /// The project at `root`, which is loaded if need be. It stays while a document needs it.
    pub(crate) fn load(&mut self, root: &Path) -> View<'_> {
        if !self.projects.contains_key(root) {
            let mut session = self.session(root, self.settings.options.clone());
            let (files, diagnostics) = (session.files().into_iter().collect(), BTreeMap::new());
            let project =
                Project { root: root.into(), session, files, diagnostics, is_checked: false };
            self.projects.insert(root.into(), project);
        }
        View::new(self.projects.get_mut(root).expect("it is loaded"), &mut self.editor)
    }

    /// A new session for the program at `root`, with the editor's texts.
    pub(crate) fn session(&self, root: &Path, options: Options) -> Session {
        let mut session = Session::new(vec![root.into()], options);
        for document in &self.editor.documents {
            session.set_text(&document.path, document.text.bytes().into());
        }
        session.with_interrupter(self.interrupter.clone())
    }

    /// The programs of one kind, as the disk has them.
    pub(crate) fn saved_programs(&self, tier: Tier) -> Vec<Rc<Program>> {
        self.catalogue.programs(tier, &self.settings.options).to_vec()
    }

    /// All the programs that are described, loaded or not, as the editor's texts have them.
    pub(crate) fn programs(&mut self) -> Vec<Rc<Program>> {
        let tiers = Tier::ALL.map(|tier| self.saved_programs(tier));
        let open = self.editor.documents.iter().filter(|it| is_description(&it.path));
        let (doubtful, mut programs): (Vec<_>, Vec<_>) =
            tiers.concat().into_iter().partition(|it| {
                self.projects.contains_key(&it.root)
                    || open.clone().any(|open| it.files.contains(&open.path))
            });
        let loaded = self.projects.keys().filter(|root| is_description(root));
        let roots: BTreeSet<_> =
            loaded.chain(doubtful.iter().map(|it| &it.root)).cloned().collect();
        // A description that an edit has left out is a program of its own.
        let parts = doubtful.iter().flat_map(|it| &it.files);
        let parts: BTreeSet<_> = parts.filter(|it| is_description(it) && it.is_file()).collect();
        for root in roots.iter().chain(parts) {
            if !programs
                .iter()
                .any(|it| it.root == *root || (!roots.contains(root) && it.files.contains(root)))
            {
                programs.push(Program::of(root, self.load(root).session()).into());
            }
        }
        self.doubt(Doubt::Membership);
        programs
    }

    /// The file that a request is about, in its project. It need not be open.
    pub(crate) fn file(&mut self, uri: &Uri) -> Answer<(View<'_>, File)> {
        self.arrange();
        let path = path_of(uri);
        let root = match self.editor.document(&path) {
            Some(document) => document.project.clone(),
            None if path.is_file() => {
                self.search(Some(&path));
                self.doubt(Doubt::Disk);
                self.choose(&path)
            }
            None => return Err(malformed(format!("there is no file `{}`", uri.as_str()))),
        };
        let root = root.ok_or_else(|| refusal(format!("`{}` is not SML", path.display())))?;
        let original = self.editor.exports.original(&path).map(|it| it.path.clone());
        let mut view = self.load(&root);
        if original.is_some() {
            // A file of a library is read only when the program first needs it.
            while view.project.session.analyse().is_err() {}
        }
        let path = original.unwrap_or(path);
        let text = view.text(&path);
        let text = text.ok_or_else(|| refusal(format!("cannot read `{}`", path.display())))?;
        Ok((view, File { path, text }))
    }

    /// The same, with the offset of a position.
    pub(crate) fn at(
        &mut self,
        params: &TextDocumentPositionParams,
    ) -> Answer<(View<'_>, File, usize)> {
        let (view, file) = self.file(&params.text_document.uri)?;
        let offset = file.text.offset(params.position);
        Ok((view, file, offset))
    }
}
