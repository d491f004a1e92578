//! From a path as a description writes it to the file or library that it means.
//!
//! `$anchor/rest` starts from the folder that the anchor stands for, and `$/name` is short for
//! `$name/name`.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use flint_ir::{Diagnostic, Span};

use super::tokens::Word;
use crate::bundle::Bundle;
use crate::syntax::Parsed;
use crate::syntax::ast::Library;
use crate::syntax::loader::paths::{PathMap, Target, normalise};

/// SML/NJ's Basis, which has the additions of 2015, and its Basis without them.
pub(super) const BASES: [Library; 2] = [Library::Bundled(Bundle::Basis2015), Library::Basis];

pub(super) const SML90: Library = Library::Bundled(Bundle::Extra);

const SYSTEM: Library = Library::Bundled(Bundle::SmlNjSystem);

/// The descriptions that come with SML/NJ. Each goes by several anchors, but by one name.
pub(super) const STANDARD: [(&str, Library); 8] = [
    ("basis.cm", BASES[0]),
    ("basis-2004.cm", BASES[1]),
    ("compiler.cm", SYSTEM),
    ("smlnj-lib.cm", Library::Bundled(Bundle::Util)),
    ("ml-yacc-lib.cm", Library::Bundled(Bundle::MlYacc)),
    ("pp-lib.cm", Library::Bundled(Bundle::PrettyPrinter)),
    ("json-lib.cm", Library::Bundled(Bundle::Json)),
    ("regexp-lib.cm", Library::Bundled(Bundle::RegExp)),
];

/// What SML/NJ counts as part of `library`. A later one hides an earlier one.
pub(super) fn companions(library: Library) -> &'static [Library] {
    match library {
        _ if BASES.contains(&library) => &[SML90, Library::SmlNj, Library::Unsafe, SYSTEM],
        Library::Bundled(Bundle::Util) => &[Library::Bundled(Bundle::TimeLimit)],
        _ => &[],
    }
}

/// The anchors that the enclosing descriptions have bound. The others are the path variables.
#[derive(Clone, Default)]
pub(super) struct Anchors(BTreeMap<OsString, PathBuf>);

impl Anchors {
    /// These, and the anchors of a member's `bind` options.
    pub(super) fn with(
        &self,
        bindings: &[(Word, Word)],
        importer: &Path,
        variables: &PathMap,
    ) -> Self {
        let mut inner = self.clone();
        for (anchor, value) in bindings {
            // To pass on one of SML/NJ's own anchors leaves the new one to its libraries too.
            match self.locate(value, importer, variables) {
                Ok(folder) => inner.0.insert(anchor.text.clone(), folder),
                Err(_) => inner.0.remove(&anchor.text),
            };
        }
        inner
    }

    pub(super) fn resolve(
        &self,
        path: &Word,
        importer: &Path,
        variables: &PathMap,
    ) -> Parsed<Target<Library>> {
        let name = Path::new(&path.text).file_name();
        let standard = STANDARD.iter().find(|(known, _)| name == Some(known.as_ref()));
        match (self.locate(path, importer, variables), standard) {
            // Before there were anchors, a library was found by its name alone.
            (Ok(file), Some(&(known, library))) if path.text == known && !file.exists() => {
                Ok(Target::BuiltIn(library))
            }
            (Ok(file), _) => Ok(Target::File(file)),
            (Err(_), Some(&(_, library))) => Ok(Target::BuiltIn(library)),
            (Err(anchor), None) => {
                let (written, anchor) = (path.text.display(), anchor.display());
                let known = STANDARD.map(|(name, _)| format!("$/{name}")).join(", ");
                let message = format!("`{written}` is not built in, and its anchor is not defined");
                Err(Diagnostic::error(path.span, message)
                    .with_note(format!("the built-in libraries are {known}"))
                    .with_help(format!("give its folder with `--path-var {anchor}=FOLDER`")))
            }
        }
    }

    /// Whether `anchor` is the same folder in both, or is defined in neither.
    pub(super) fn agree(&self, other: &Self, anchor: &OsStr, variables: &PathMap) -> bool {
        let [one, other] = [self, other].map(|anchors| anchors.folder(anchor, variables));
        let identity = |folder: &Path| Path::new(".").join(folder).canonicalize().ok();
        one == other
            || one.and_then(identity).is_some_and(|it| Some(it) == other.and_then(identity))
    }

    fn folder<'a>(&'a self, anchor: &OsStr, variables: &'a PathMap) -> Option<&'a Path> {
        self.0.get(anchor).map(AsRef::as_ref).or_else(|| variables.get(anchor)).map(Path::new)
    }

    /// Fails with the name of an anchor that is not defined.
    fn locate<'a>(
        &self,
        path: &'a Word,
        importer: &Path,
        variables: &PathMap,
    ) -> Result<PathBuf, &'a OsStr> {
        Ok(normalise(&match split(path) {
            Some([anchor, rest]) => self.folder(anchor, variables).ok_or(anchor)?.join(rest),
            None => importer.parent().unwrap_or(importer).join(&path.text),
        }))
    }
}

pub(super) fn anchor_of(path: &Word) -> Option<OsString> {
    split(path).map(|[anchor, _]| anchor.to_owned())
}

/// The anchor of a path that has one, and the rest.
fn split<'a>(path: &'a Word) -> Option<[&'a OsStr; 2]> {
    let anchored = path.text.as_bytes().strip_prefix(b"$").filter(|_| !path.is_quoted)?;
    let arcs = |path: &'a [u8]| {
        let mut arcs = path.splitn(2, |&byte| byte == b'/');
        [arcs.next(), arcs.next()].map(Option::unwrap_or_default)
    };
    let parts = match arcs(anchored) {
        [b"", rest] => [arcs(rest)[0], rest],
        arcs => arcs,
    };
    Some(parts.map(OsStr::from_bytes))
}

/// The error for a description that is named again, at `span`, with another value of `anchor`.
pub(super) fn clash(path: &Path, anchor: &OsStr, span: Span) -> Diagnostic {
    let (path, anchor) = (path.display(), anchor.display());
    Diagnostic::error(span, format!("`{path}` was read with another value of `${anchor}`"))
        .with_note("a description is built once, so the anchors that it uses have one value each")
}
