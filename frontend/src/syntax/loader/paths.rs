//! From a path as an ML Basis file writes it to the file that it means.

use std::path::{Component, Path, PathBuf};

use flint_ir::{Diagnostic, Sources, Span};
use hashbrown::HashMap;

use crate::Options;
use crate::bundle::Bundle;
use crate::syntax::Parsed;
use crate::syntax::ast::Library;

pub(super) enum Target {
    Library(Library),
    File(PathBuf),
}

/// The path variables. `SML_LIB` is special: it is a search path, which ends with what is built in.
pub(super) struct PathMap {
    variables: HashMap<String, String>,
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
        let mut variables: HashMap<_, _> =
            predefined.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        for path in &options.path_maps {
            let file = super::read(sources, path, Span::NONE)?;
            let mut start = 0;
            for line in file.text().split(|&byte| byte == b'\n') {
                let text = String::from_utf8_lossy(line);
                let text = text.trim_start_matches('\u{FEFF}').trim();
                if let Some((name, value)) = text.split_once(char::is_whitespace) {
                    variables.insert(name.to_owned(), value.trim().to_owned());
                } else if !text.is_empty() {
                    let span = file.span(start..start + line.len());
                    return Err(Diagnostic::error(span, "expected a path variable and its value"));
                }
                start += line.len() + 1;
            }
        }
        variables.extend(options.path_variables.iter().cloned());

        let mut map = Self { variables, library_path: options.library_path.clone() };
        if let Some(value) = map.variables.remove("SML_LIB") {
            map.library_path.insert(0, map.expand(&value, Span::NONE)?.into());
        }
        map.library_path.extend(MLTON_LIBRARIES.map(PathBuf::from));
        Ok(map)
    }

    /// A relative path starts from the folder of `importer`.
    pub(super) fn resolve(&self, written: &str, importer: &Path, span: Span) -> Parsed<Target> {
        let expanded = self.expand(written, span)?;
        let Some(within) = expanded.strip_prefix(LIBRARY_PREFIX) else {
            let folder = importer.parent().unwrap_or(importer);
            return Ok(Target::File(normalise(&folder.join(expanded))));
        };
        let within = normalise(Path::new(within.trim_start_matches('/')));
        if let Ok(name) = within.strip_prefix("basis") {
            return built_in(name, span).map(Target::Library);
        }
        let mut candidates = self.library_path.iter().map(|folder| folder.join(&within));
        let bundled = || Bundle::at(&within).map(Library::Bundled).map(Target::Library);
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
    fn expand(&self, written: &str, span: Span) -> Parsed<String> {
        let mut path = written.to_owned();
        let mut settled = 0;
        let mut steps = 0;
        while let Some(start) = path[settled..].find("$(").map(|offset| settled + offset)
            && let Some(end) = path[start..].find(')').map(|offset| start + offset + 1)
        {
            if &path[start..end] == LIBRARY_PREFIX {
                settled = end;
                continue;
            }
            let name = &path[start + 2..end - 1];
            let Some(value) = self.variables.get(name) else {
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
            path.replace_range(start..end, value);
        }
        Ok(path)
    }
}

fn built_in(name: &Path, span: Span) -> Parsed<Library> {
    const LIBRARIES: [(&str, Library); 9] = [
        ("basis.mlb", Library::Basis),
        ("basis-2002.mlb", Library::Basis),
        ("basis-2015.mlb", Library::Bundled(Bundle::Basis2015)),
        ("pervasive.mlb", Library::Pervasive),
        ("mlton.mlb", Library::Mlton),
        ("sml-nj.mlb", Library::SmlNj),
        ("unsafe.mlb", Library::Unsafe),
        ("default.mlb", Library::Default),
        ("c-types.mlb", Library::CTypes),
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
fn normalise(path: &Path) -> PathBuf {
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
