//! Finds the programs to start from: source files, and the many small ones that are quoted in Rust
//! tests and in the manual. A quotation counts as a program of whichever language parses it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use flintc::frontend::{self, Options};
use flintc::ir::PrintOptions;
use flintc::{Compiler, Input};

use super::LARGEST_PARENT;
use crate::process::{about, entries};

/// Shorter quotations are names and messages.
const SHORTEST_QUOTATION: usize = 16;

/// What the functions that CPS tests quote take for granted.
const CPS_PREAMBLE: &str =
    "static @Failure = {0: #1}\nstatic @Stop = {0: #3}\nchunk main()\n    return ()\n";

/// Every form of declaration, on the [companions](Language::companions).
const BASIS_FILES: [&str; 2] = [
    r#"$(SML_LIB)/basis/basis.mlb (* comment *)
    basis A = let a.sml in bas structure T = S and S functor G = F signature I end end
      and B = bas "a.sml" ; ./a.sml end
    local open A B in ann "warnUnused true" "forceUsed" in structure S = T a.sml end end
    basis C = A open C functor F = G"#,
    r#"local lib.mlb in ann "allowFFI true" "nonexhaustiveMatch error" "mlton: allowOrPats false"
    in a.sml "b.sml" end end basis L = bas lib.mlb structure V = U end
    local open L in b.sml end $(SML_LIB)/basis/mlton.mlb structure M = MLton"#,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Language {
    Sml,
    Mlb,
    Flint,
    Cps,
}

impl Language {
    pub(super) fn extension(self) -> &'static str {
        match self {
            Self::Sml => "sml",
            Self::Mlb => "mlb",
            Self::Flint => "flint",
            Self::Cps => "cps",
        }
    }

    /// The names and contents of the files that a mutant finds beside itself.
    pub(super) fn companions(self) -> &'static [(&'static str, &'static str)] {
        if self != Self::Mlb {
            return &[];
        }
        &[
            (
                "a.sml",
                "signature I = sig end structure S = struct end
                 functor F (X : I) = X structure U = F (S)",
            ),
            ("b.sml", "infix 5 ++ fun x ++ _ = x structure W = U val y = SOME 1 ++ 2"),
            ("lib.mlb", "$(SML_LIB)/basis/basis.mlb a.sml"),
        ]
    }
}

/// Options under which the most programs are legal, and all of each is compiled.
pub(super) fn options() -> Options {
    let mut options = Options::default();
    options.default_annotations = vec!["allowSuccessorML true".into(), "allowFFI true".into()];
    options.keep_unused = true;
    options
}

/// The programs of a language in `corpus`. Each IR also gets those that the stage before it makes.
pub(super) fn collect(language: Language, corpus: &[PathBuf]) -> io::Result<Vec<Vec<u8>>> {
    let mut texts = BTreeSet::new();
    corpus.iter().try_for_each(|path| gather(path, &mut texts))?;
    let texts = texts.iter().map(String::as_str);

    let lambda = || {
        let lowered = texts.clone().filter(|text| text.len() < 400).filter_map(lowered);
        let quoted = texts.clone().filter(|text| flintc::ir::parse(text).is_ok());
        quoted.map(String::from).chain(lowered).filter(|text| text.len() <= LARGEST_PARENT / 4)
    };
    let mut seeds: Vec<String> = match language {
        Language::Sml => texts.flat_map(beginning).collect(),
        Language::Mlb => {
            let quoted = texts.filter(|text| text.contains(".sml") && text.len() < 400);
            // Only ours name files that exist, so they get more than their share.
            quoted.chain(BASIS_FILES.repeat(100)).map(String::from).collect()
        }
        Language::Flint => lambda().collect(),
        Language::Cps => {
            let quoted =
                texts.clone().flat_map(|text| [text.into(), [CPS_PREAMBLE, text].concat()]);
            let quoted = quoted.filter(|text| flintc::cps::parse(text).is_ok());
            quoted.chain(lambda().filter_map(|text| converted(&text)).flatten()).collect()
        }
    };
    seeds.retain(|text| text.len() <= LARGEST_PARENT);
    Ok(seeds.into_iter().map(String::into_bytes).collect())
}

fn gather(path: &Path, texts: &mut BTreeSet<String>) -> io::Result<()> {
    if path.is_dir() {
        let is_ours = |entry: &&PathBuf| !entry.ends_with("target") && !entry.ends_with(".git");
        return entries(path)?.iter().filter(is_ours).try_for_each(|entry| gather(entry, texts));
    }
    let read = || {
        Ok::<_, io::Error>(
            String::from_utf8_lossy(&fs::read(path).map_err(about(path))?).into_owned(),
        )
    };
    let is_test = path.components().any(|part| part.as_os_str() == "tests");
    let is_long = |text: &&str| text.len() >= SHORTEST_QUOTATION;
    match path.extension().and_then(|extension| extension.to_str()) {
        // The Basis Library's own files need its primitives in scope.
        Some("sml")
            if path
                .parent()
                .is_some_and(|up| up.ancestors().any(|it| it.ends_with("frontend/basis"))) => {}
        Some("sml" | "sig" | "fun" | "mlb" | "flint" | "cps") => drop(texts.insert(read()?)),
        Some("rs") if is_test => {
            texts.extend(string_literals(&read()?).filter(is_long).map(String::from))
        }
        Some("md") => texts.extend(code_blocks(&read()?).map(String::from)),
        _ => {}
    }
    Ok(())
}

/// Roughly, since what is not a program is dropped anyway.
fn string_literals(mut rust: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (before, rest) = rust.split_once('"')?;
        let mut is_escaped = false;
        let is_end = |character| {
            let is_end = character == '"' && !is_escaped;
            is_escaped = character == '\\' && !is_escaped;
            is_end
        };
        let (literal, after) =
            if before.ends_with("r#") { rest.split_once("\"#") } else { rest.split_once(is_end) }?;
        rust = after;
        Some(literal.trim_start_matches(['\\', '\n']))
    })
}

fn code_blocks(markdown: &str) -> impl Iterator<Item = &str> {
    markdown.split("```").skip(1).step_by(2).filter_map(|block| Some(block.split_once('\n')?.1))
}

/// As many whole declarations of an SML program as make a small seed.
fn beginning(text: &str) -> Option<String> {
    let outcome =
        frontend::parse(Input::Text { name: "seed.sml", text: text.as_bytes() }, &options());
    let file = outcome.syntax.first()?;
    let source = outcome.sources.file(file.span)?;
    // Many a message parses as an application.
    let declarations = file.children.iter().filter(|child| child.kind != "expression");
    let ends = declarations.map(|declaration| source.range(declaration.span).end);
    Some(text[..ends.take_while(|&end| end <= LARGEST_PARENT / 2).last()?].into())
}

fn lowered(text: &str) -> Option<String> {
    let text = beginning(text)?;
    let input = Input::Text { name: "seed.sml", text: text.as_bytes() };
    let program = frontend::compile(input, &options()).program?;
    Some(program.display(&PrintOptions::default().with_version(true)).to_string())
}

/// A lambda program as CPS, before and after the passes on that.
fn converted(text: &str) -> Option<[String; 2]> {
    let mut compiler = Compiler::new();
    compiler.pipeline = flintc::Pipeline::standard(flintc::Level::O0, Default::default());
    let mut program =
        compiler.lower(Input::Text { name: "seed.flint", text: text.as_bytes() }).ok()?;
    compiler.run_lambda_passes(&mut program).ok()?;
    let mut program = compiler.convert(&program).ok()?;
    let open = program.listing().as_file().to_string();
    compiler.run_cps_passes(&mut program).ok()?;
    Some([open, program.listing().as_file().to_string()])
}
