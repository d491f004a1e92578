//! The editor's side: what it can do, what it has open, and what it calls each file.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use lsp_types::{Diagnostic, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use serde_json::Value;

use crate::exports::Exports;
use crate::text::{Encoding, Text};

#[derive(Default)]
pub(crate) struct Editor {
    /// They are kept as they came, so that one which is oddly written costs only itself.
    capabilities: Value,
    pub encoding: Encoding,
    pub folders: Vec<Folder>,
    /// The one that was edited last is last.
    pub documents: Vec<Document>,
    pub exports: Exports,
}

/// A root of the editor's workspace.
#[derive(PartialEq)]
pub(crate) struct Folder {
    pub path: PathBuf,
    /// The editor's name for it, which may lead through links.
    alias: PathBuf,
}

/// A file that is open. The editor has its true text.
pub(crate) struct Document {
    pub uri: Uri,
    pub path: PathBuf,
    pub version: i32,
    pub text: Text,
    /// The root of the project that it is checked in, unless it is of no kind that we know.
    pub project: Option<PathBuf>,
    /// Whether this version's diagnostics have been sent.
    pub is_checked: bool,
    /// The optimiser's, if they are wanted. There are none from an edit to the next save.
    pub remarks: Option<Vec<Diagnostic>>,
}

impl Folder {
    pub(crate) fn new(uri: &Uri) -> Self {
        Self { path: path_of(uri), alias: decode(uri) }
    }
}

impl Editor {
    /// From the parameters of `initialize`.
    pub(crate) fn new(params: &Value) -> Self {
        let capabilities = params["capabilities"].clone();
        let encodings = capabilities["general"]["positionEncodings"].as_array();
        let has_utf8 = encodings.is_some_and(|all| all.contains(&"utf-8".into()));
        let uris = match params["workspaceFolders"].as_array() {
            Some(folders) if !folders.is_empty() => folders.iter().map(|it| &it["uri"]).collect(),
            _ => vec![&params["rootUri"]],
        };
        let folder = |uri: &Value| Some(Folder::new(&uri.as_str()?.parse().ok()?));
        Self {
            capabilities,
            encoding: if has_utf8 { Encoding::Utf8 } else { Encoding::Utf16 },
            folders: uris.into_iter().filter_map(folder).collect(),
            ..Self::default()
        }
    }

    /// Whether the capability at this JSON pointer is true.
    pub(crate) fn can(&self, pointer: &str) -> bool {
        self.capabilities.pointer(pointer) == Some(&true.into())
    }

    pub(crate) fn reads_markdown(&self) -> bool {
        let formats = self.capabilities["textDocument"]["hover"]["contentFormat"].as_array();
        formats.is_some_and(|all| all.contains(&"markdown".into()))
    }

    /// If the file is open under several names, the one that was edited last.
    pub(crate) fn document(&self, path: &Path) -> Option<&Document> {
        self.documents.iter().rfind(|document| document.path == path)
    }

    pub(crate) fn remove(&mut self, uri: &Uri) -> Option<Document> {
        let index = self.documents.iter().position(|document| document.uri == *uri)?;
        Some(self.documents.remove(index))
    }

    /// The editor's name for the file with this canonical path.
    pub(crate) fn uri(&self, path: &Path) -> Uri {
        const ESCAPED: &AsciiSet =
            &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
        if let Some(document) = self.document(path) {
            return document.uri.clone();
        }
        let inside = |it: &Folder| Some(it.alias.join(path.strip_prefix(&it.path).ok()?));
        let path = self.folders.iter().find_map(inside).unwrap_or_else(|| path.into());
        let uri = format!("file://{}", percent_encode(path.as_os_str().as_bytes(), ESCAPED));
        uri.parse().expect("all that a URI cannot have is escaped")
    }
}

/// The canonical path of a file.
pub(crate) fn path_of(uri: &Uri) -> PathBuf {
    canonical(&decode(uri))
}

/// The path without links of a file that need not exist yet.
pub(crate) fn canonical(path: &Path) -> PathBuf {
    let in_folder = || Some(fs::canonicalize(path.parent()?).ok()?.join(path.file_name()?));
    fs::canonicalize(path).ok().or_else(in_folder).unwrap_or_else(|| path.into())
}

/// What is no file, such as `untitled:1`, gets a path that no file has.
fn decode(uri: &Uri) -> PathBuf {
    let name: Vec<u8> = match uri.scheme() {
        Some(scheme) if scheme.eq_lowercase("file") => {
            percent_decode_str(uri.path().as_str()).collect()
        }
        _ => percent_encode(uri.as_str().as_bytes(), NON_ALPHANUMERIC).to_string().into(),
    };
    Path::new("/").join(OsStr::from_bytes(&name))
}
