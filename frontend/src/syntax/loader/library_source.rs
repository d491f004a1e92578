//! The source files of the built-in libraries, for ML Basis files that name them one by one.
//!
//! Our sources are divided differently from those that such a project was written for. So a path
//! stands for the modules that its file declares there, which nearly always are what it is named
//! after: `ord-map-sig.sml` has `ORD_MAP`, and `redblack-map-fn.sml` has `RedBlackMapFn`.

use std::path::Path;

use flint_ir::{Name, Span};

use crate::bundle::Bundle;
use crate::syntax::ast::{BasisDeclaration, Identifier, Library, ModuleKind};
use crate::syntax::embedded;

/// The files that are not named after their modules. Those with none serve only their library.
#[rustfmt::skip]
const IRREGULAR: &[(&str, &[&str])] = &[
    ("mlyacc-lib/base.sig", &[
        "STREAM", "LR_TABLE", "TOKEN", "LR_PARSER", "LEXER", "ARG_LEXER", "PARSER_DATA", "PARSER",
        "ARG_PARSER",
    ]),
    ("mlyacc-lib/join.sml", &["Join", "JoinWithArg"]),
    ("mlyacc-lib/parser2.sml", &["LrParser"]),
    ("smlnj-lib/Compat/mono-buffer/mono-buffer.fun", &[]),
    ("smlnj-lib/Compat/mono-buffer/mono-buffer.sml", &["CharBuffer", "Word8Buffer"]),
    ("smlnj-lib/JSON/errors.sml", &[]),
    ("smlnj-lib/JSON/json-source.sml", &[]),
    ("smlnj-lib/PP/devices/char-buffer-dev.sml", &[]),
    ("smlnj-lib/PP/devices/default-device-fn.sml", &[]),
    ("smlnj-lib/RegExp/BackEnd/bt-engine.sml", &["BackTrackEngine"]),
    ("smlnj-lib/RegExp/BackEnd/engine-sig.sml", &["REGEXP_ENGINE"]),
    ("smlnj-lib/RegExp/BackEnd/fsm.sml", &[]),
    ("smlnj-lib/RegExp/FrontEnd/parser-sig.sml", &["REGEXP_PARSER"]),
    ("smlnj-lib/RegExp/FrontEnd/syntax-sig.sml", &["REGEXP_SYNTAX"]),
    ("smlnj-lib/RegExp/FrontEnd/syntax.sml", &["RegExpSyntax"]),
    ("smlnj-lib/RegExp/Glue/match-tree.sml", &["MATCH_TREE", "MatchTree"]),
    ("smlnj-lib/Util/Target64Bit/native.sml", &["NativeInt", "NativeWord"]),
    ("smlnj-lib/Util/engine.mlton.sml", &[]),
    ("smlnj-lib/Util/fmt-fields.sml", &[]),
    ("smlnj-lib/Util/hash-table-rep.sml", &[]),
    ("smlnj-lib/Util/max-hash-table-size.sml", &[]),
    ("smlnj-lib/Util/plist-sig.sml", &["PROP_LIST"]),
    ("smlnj-lib/Util/plist.sml", &["PropList"]),
    ("smlnj-lib/Util/real-format.sml", &[]),
    ("smlnj-lib/Util/time-limit.mlton.sml", &["TimeLimit"]),
];

/// Binds the modules of the file with this path under `$(SML_LIB)`, if they are built in.
pub(super) fn declaration(path: &Path, span: Span) -> Option<BasisDeclaration> {
    let listed = IRREGULAR.iter().find(|(file, _)| path == Path::new(file));
    let file = path.file_name()?.to_str()?;
    let is_declared = |&(kind, name): &(ModuleKind, Name)| match listed {
        Some((_, names)) => names.contains(&name.as_str()),
        None => is_named_after(file, kind, name),
    };
    let mut imports = Vec::new();
    for library in Bundle::around(path).map(Library::Bundled) {
        for (kind, name) in embedded::modules(library).filter(is_declared) {
            let library = BasisDeclaration::Library(library);
            imports.push(BasisDeclaration::import(library, kind, Identifier { name, span }));
        }
    }
    let is_known = listed.is_some() || !imports.is_empty();
    is_known.then(|| BasisDeclaration::Local(Box::default(), imports.into()))
}

fn is_named_after(file: &str, kind: ModuleKind, name: Name) -> bool {
    let endings: &[&str] =
        if kind == ModuleKind::Signature { &["-sig.sml", ".sig"] } else { &[".sml"] };
    let letters = |text: &str| text.replace(['-', '_'], "").to_ascii_lowercase();
    let mut stems = endings.iter().filter_map(|ending| file.strip_suffix(ending));
    stems.any(|stem| letters(stem) == letters(name.as_str()))
}
