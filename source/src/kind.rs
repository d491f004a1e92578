//! What kind of file a name stands for.

use std::path::Path;

/// What a file holds, as its extension says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// Standard ML.
    Sml,
    /// An ML Basis file.
    Basis,
    /// The text of the lambda IR.
    Lambda,
    /// The text of CPS.
    Cps,
    /// C.
    C,
    /// C++.
    CPlusPlus,
    /// A header of C or C++.
    Header,
    /// Assembly language.
    Assembly,
    /// An object file, an archive or a shared library.
    Binary,
    /// A description for SML/NJ's Compilation Manager.
    CompilationManager,
    /// A grammar for ML-Yacc.
    Grammar,
    /// A specification for ML-Lex.
    Lexer,
}

impl FileKind {
    /// The kind that the extension of `path` gives it, in capitals or not.
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        let path = path.as_ref();
        let extension = path.extension()?.to_str()?;
        Some(match extension.to_ascii_lowercase().as_str() {
            "sml" | "sig" | "fun" | "ml" => Self::Sml,
            "mlb" => Self::Basis,
            "flint" => Self::Lambda,
            "cps" => Self::Cps,
            "c" => Self::C,
            "cc" | "cp" | "cpp" | "cxx" | "c++" => Self::CPlusPlus,
            "h" | "hh" | "hpp" | "hxx" | "h++" => Self::Header,
            "s" => Self::Assembly,
            "o" | "a" | "so" => Self::Binary,
            "cm" => Self::CompilationManager,
            "grm" => Self::Grammar,
            "lex" => Self::Lexer,
            // A shared library's version follows its extension, as in `libz.so.1.3`.
            _ if extension.bytes().all(|byte| byte.is_ascii_digit()) => {
                return Self::of(path.file_stem()?).filter(|&kind| kind == Self::Binary);
            }
            _ => return None,
        })
    }

    /// The kind as a message names it, with its article.
    pub fn description(self) -> &'static str {
        match self {
            Self::Sml => "an SML source",
            Self::Basis => "an ML Basis file",
            Self::Lambda => "a program in the lambda IR",
            Self::Cps => "a program in CPS",
            Self::C => "a C source",
            Self::CPlusPlus => "a C++ source",
            Self::Header => "a C header",
            Self::Assembly => "an assembly source",
            Self::Binary => "an object file or a library",
            Self::CompilationManager => "a CM file",
            Self::Grammar => "an ML-Yacc grammar",
            Self::Lexer => "an ML-Lex specification",
        }
    }
}
