//! Reads the files that a program names with `use "file"`, as Poly/ML's projects do.
//!
//! A program may have a `use` of its own, which only the elaborator can tell. So nothing is
//! reported here: a file that cannot be included is kept as its error.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use flint_ir::{Diagnostic, Span};
use flint_source::FileKind;
use hashbrown::HashMap;

use super::Loader;
use crate::syntax::ast::{
    DeclarationKind, Expression, ExpressionKind, Included, Inclusions, Literal, ModuleDeclaration,
    ModuleDeclarationKind, PatternKind, Program,
};
use crate::syntax::{Extensions, NESTING_LIMIT, Parsed, parse_program, too_deep};

/// The file that `use name` means in the file `user`. It is beside that one or what that links to, or
/// else under the working directory. The name may lack its `.sml` or `.ML`.
pub fn used_file(name: &Path, user: Option<&Path>) -> PathBuf {
    let beside = |file: &Path| Some(file.parent()?.join(name));
    let beside_target = user.and_then(|link| beside(&link.canonicalize().ok()?));
    let places =
        [user.and_then(beside), beside_target, Some(name.to_owned())].into_iter().flatten();
    let mut paths = places.flat_map(|it| ["", "sml", "ML"].map(|end| it.with_added_extension(end)));
    paths.find(|path| path.exists() && !path.is_dir()).unwrap_or_else(|| name.to_owned())
}

/// The files that have been included, by identity.
type Known = HashMap<(PathBuf, Extensions), Included>;

impl Loader<'_> {
    pub(super) fn include_used_files(&mut self) {
        let mut known = Known::new();
        for (id, extensions) in std::mem::take(&mut self.dialects) {
            let program = self.project.programs[id].clone();
            if program.mentions_use {
                let inclusions = self.inclusions(&program, extensions, &mut known);
                self.project.inclusions.insert(id, inclusions);
            }
        }
    }

    fn inclusions(
        &mut self,
        program: &Program,
        extensions: Extensions,
        known: &mut Known,
    ) -> Inclusions {
        let user = self.sources.file(program.span).map(|file| PathBuf::from(file.path()));
        let user = user.unwrap_or_default();
        self.open.push((self.store.identity(&user), user.clone()));
        let include = |declaration: &ModuleDeclaration| {
            let (name, span) = constant_use(declaration)?;
            let path = used_file(OsStr::from_bytes(&name).as_ref(), Some(&user));
            Some((declaration.span.start, self.include(&path, span, extensions, known)))
        };
        let inclusions = program.groups.iter().flatten().filter_map(include).collect();
        self.open.pop();
        inclusions
    }

    fn include(
        &mut self,
        path: &Path,
        span: Span,
        extensions: Extensions,
        known: &mut Known,
    ) -> Parsed<Included> {
        if let Some(kind) = FileKind::of(path).filter(|&kind| kind != FileKind::Sml) {
            let message = format!("a build cannot `use` {}", kind.description());
            return Err(Diagnostic::error(span, message).with_help("name it on the command line"));
        }
        let key = (self.store.identify(path, span)?, extensions);
        if self.open.iter().any(|(open, _)| *open == key.0) {
            return Err(self.cycle("`use`d", &key.0, span));
        } else if self.open.len() > NESTING_LIMIT as usize {
            return Err(too_deep(span));
        } else if let Some(included) = known.get(&key) {
            return Ok(included.clone());
        }
        let file = self.read(path, span)?;
        let program = self.store.program(&file, extensions);
        let program = program.unwrap_or_else(|| {
            self.store.keep(&file, extensions, parse_program(&file, extensions))
        });
        let included =
            Included { inclusions: self.inclusions(&program, extensions, known), program };
        known.insert(key, included.clone());
        Ok(included)
    }
}

/// The name in `use "name"`, which may stand alone or be bound to `_` or `()`.
fn constant_use(declaration: &ModuleDeclaration) -> Option<(Vec<u8>, Span)> {
    let expression = match &declaration.kind {
        ModuleDeclarationKind::Expression(expression) => expression,
        ModuleDeclarationKind::Core(core) => match &core.kind {
            DeclarationKind::Do(expression) => expression,
            DeclarationKind::Val { plain, recursive, .. } => match (&plain[..], &recursive[..]) {
                ([only], []) if binds_nothing(&only.pattern.kind) => &only.expression,
                _ => return None,
            },
            _ => return None,
        },
        _ => return None,
    };
    let ExpressionKind::Flat(items) = &expression.kind else { return None };
    match &items[..] {
        [
            Expression { kind: ExpressionKind::Bare(function), .. },
            Expression { kind: ExpressionKind::Literal(Literal::String(codes)), span },
        ] if function.as_str() == "use" => {
            Some((codes.iter().map(|&code| code.try_into().ok()).collect::<Option<_>>()?, *span))
        }
        _ => None,
    }
}

fn binds_nothing(pattern: &PatternKind) -> bool {
    match pattern {
        PatternKind::Wildcard => true,
        PatternKind::Tuple(parts) => parts.is_empty(),
        _ => false,
    }
}
