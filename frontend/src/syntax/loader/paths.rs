//! From a path as an ML Basis file writes it to the file that it means.
//!
//! Paths are bytes, as they are for the system, so the encoding of a file never changes one.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Component, Path, PathBuf};

use flint_ir::{Diagnostic, Sources, Span};

use super::library_source;
use crate::bundle::Bundle;
use crate::syntax::Parsed;
use crate::syntax::ast::{BasisDeclaration, Library};
use crate::{Options, PathDefinition};

pub(super) enum Target<BuiltIn> {
    BuiltIn(BuiltIn),
    File(PathBuf),
}

/// The path variables. `SML_LIB` is special: it is a search path, which ends with what is built in.
pub(super) struct PathMap {
    variables: BTreeMap<String, OsString>,
    library_path: Vec<PathBuf>,
}

const LIBRARY_PREFIX: &str = "$(SML_LIB)";
const MLTON_LIBRARIES: [&str; 3] =
    ["/usr/local/lib/mlton/sml", "/usr/lib/mlton/sml", "/usr/lib64/mlton/sml"];
/// No path on Linux is longer, and variables that double each other must stop somewhere.
const EXPANSION_LIMIT: usize = 4096;

impl PathMap {
    pub(super) fn new(options: &Options, sources: &mut Sources) -> Parsed<Self> {
        let predefined = options.predefined_path_variables();
        let mut variables: BTreeMap<_, _> =
            predefined.map(|(name, value)| (name.into(), value.into())).collect();
        for definition in &options.path_definitions {
            match definition {
                PathDefinition::Variable(name, value) => {
                    variables.insert(name.clone(), value.clone());
                }
                PathDefinition::Map(path) => variables.extend(read_map(path, sources)?),
            }
        }

        let mut map = Self { variables, library_path: options.library_path.clone() };
        if let Some(value) = map.variables.remove("SML_LIB") {
            map.library_path.insert(0, map.expand(&value, Span::NONE)?.into());
        }
        map.library_path.extend(MLTON_LIBRARIES.map(PathBuf::from));
        Ok(map)
    }

    /// `SML_LIB` is shown as the first folder of its search path.
    pub(super) fn into_variables(mut self) -> Vec<(String, OsString)> {
        let library = ("SML_LIB".into(), self.library_path.swap_remove(0).into());
        std::iter::once(library).chain(self.variables).collect()
    }

    pub(super) fn get(&self, name: &OsStr) -> Option<&OsStr> {
        self.variables.get(name.to_str()?).map(AsRef::as_ref)
    }

    /// A relative path starts from the folder of `importer`.
    pub(super) fn resolve(
        &self,
        written: &OsStr,
        importer: &Path,
        span: Span,
    ) -> Parsed<Target<BasisDeclaration>> {
        let expanded = self.expand(written, span)?;
        let Some(within) = expanded.as_bytes().strip_prefix(LIBRARY_PREFIX.as_bytes()) else {
            let folder = importer.parent().unwrap_or(importer);
            return Ok(Target::File(normalise(&folder.join(expanded))));
        };
        let within = Path::new(OsStr::from_bytes(within));
        let within = normalise(within.strip_prefix("/").unwrap_or(within));
        if let Ok(name) = within.strip_prefix("basis") {
            return built_in(name, span).map(BasisDeclaration::Library).map(Target::BuiltIn);
        }
        let mut candidates = self.library_path.iter().map(|folder| folder.join(&within));
        let bundled = || {
            let whole = Bundle::at(&within).map(Library::Bundled).map(BasisDeclaration::Library);
            whole.or_else(|| library_source::declaration(&within, span)).map(Target::BuiltIn)
        };
        candidates.find(|path| path.exists()).map(Target::File).or_else(bundled).ok_or_else(|| {
            let bundles = Bundle::ALL.map(Bundle::basis_file).join(", ");
            let folders: Vec<_> =
                self.library_path.iter().map(|path| path.to_string_lossy()).collect();
            Diagnostic::error(span, format!("cannot find the library `{}`", within.display()))
                .with_note(format!("`{LIBRARY_PREFIX}` was looked for in {}", folders.join(", ")))
                .with_note(format!("the built-in libraries are {bundles}"))
                .with_help("set the path variable SML_LIB to the folder that holds this library")
        })
    }

    /// Replaces variables, also within their values, except for `$(SML_LIB)`.
    fn expand(&self, written: &OsStr, span: Span) -> Parsed<OsString> {
        let mut path = written.as_bytes().to_vec();
        let mut settled = 0;
        let mut steps = 0;
        while let Some(offset) = path[settled..].windows(2).position(|pair| pair == b"$(")
            && let start = settled + offset
            && let Some(length) = path[start..].iter().position(|&byte| byte == b')')
        {
            let end = start + length + 1;
            if &path[start..end] == LIBRARY_PREFIX.as_bytes() {
                settled = end;
                continue;
            }
            let name = String::from_utf8_lossy(&path[start + 2..end - 1]);
            let Some(value) = self.variables.get(&*name) else {
                return Err(Diagnostic::error(
                    span,
                    format!("the path variable `{name}` is not defined"),
                )
                .with_help("define it with `--path-var`, or with `-mlb-path-var` in MLton mode"));
            };
            steps += 1;
            if steps > EXPANSION_LIMIT || path.len() > EXPANSION_LIMIT {
                let message = format!("the path variable `{name}` expands without end");
                return Err(Diagnostic::error(span, message));
            }
            path.splice(start..end, value.as_bytes().iter().copied());
        }
        Ok(OsString::from_vec(path))
    }
}

fn read_map(path: &Path, sources: &mut Sources) -> Parsed<Vec<(String, OsString)>> {
    let file = sources.read(path, Span::NONE).map_err(|error| *error)?;
    let definition = |(start, line): (usize, &[u8])| {
        PathDefinition::split(line).ok_or_else(|| {
            let span = file.span(start..start + line.len());
            Diagnostic::error(span, "expected a path variable and its value")
        })
    };
    file.lines().filter(|(_, line)| !line.trim_ascii().is_empty()).map(definition).collect()
}

impl PathDefinition {
    /// The name and the value in a line of a path map, which white space separates.
    pub fn split(line: &[u8]) -> Option<(String, OsString)> {
        let line = line.trim_ascii();
        let (name, value) = line.split_at(line.iter().position(u8::is_ascii_whitespace)?);
        Some((String::from_utf8_lossy(name).into(), OsStr::from_bytes(value.trim_ascii()).into()))
    }
}

fn built_in(name: &Path, span: Span) -> Parsed<Library> {
    const LIBRARIES: [(&str, Library); 16] = [
        ("basis.mlb", Library::Basis),
        ("basis-2002.mlb", Library::Basis),
        ("basis-2015.mlb", Library::Bundled(Bundle::Basis2015)),
        ("pervasive.mlb", Library::Pervasive),
        ("mlton.mlb", Library::Mlton),
        ("sml-nj.mlb", Library::SmlNj),
        ("unsafe.mlb", Library::Unsafe),
        ("fork-join.mlb", Library::ForkJoin),
        ("mpl.mlb", Library::Mpl),
        ("default.mlb", Library::Default),
        ("c-types.mlb", Library::CTypes),
        ("infixes.mlb", Library::Infixes),
        ("basis-none.mlb", Library::Bare),
        ("basis-1997.mlb", Library::Bundled(Bundle::Basis1997)),
        ("libs/basis-extra/basis-extra.mlb", Library::Bundled(Bundle::Extra)),
        ("build/sources.mlb", Library::Bundled(Bundle::Build)),
    ];
    let found = LIBRARIES.iter().find(|(file, _)| name == Path::new(file));
    found.map(|&(_, library)| library).ok_or_else(|| {
        let known = LIBRARIES.map(|(file, _)| file).join(", ");
        Diagnostic::error(
            span,
            format!("`{LIBRARY_PREFIX}/basis/{}` is not supported", name.display()),
        )
        .with_note(format!("the built-in files are {known}"))
    })
}

/// Removes `.` and `folder/..`, so that messages show short paths. A link is kept, because `..`
/// after it leads somewhere else.
pub(super) fn normalise(path: &Path) -> PathBuf {
    let mut short = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if short.file_name().is_some() && !short.is_symlink() => {
                short.pop();
            }
            _ => short.push(component),
        }
    }
    short
}
