//! The parts of the built-in library, which ML Basis files bring into scope separately.

use bitflags::bitflags;

use crate::syntax::ast;
use crate::{DefaultTypes, IntType, RealType, WordType};

bitflags! {
    /// A set of the library's parts.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(super) struct Shelves: u8 {
        const TOP_LEVEL = 1;
        const STANDARD = 1 << 1;
        const MLTON = 1 << 2;
        const SML_NJ = 1 << 3;
        const UNSAFE = 1 << 4;
        const INTERNAL = 1 << 5;
        const C_TYPES = 1 << 6;
    }
}

impl Shelves {
    /// Where the file at `path` belongs, unless it is for other default types.
    pub(super) fn of(path: &str, defaults: DefaultTypes) -> Option<Self> {
        let int = match defaults.int {
            IntType::Int32 => "int32",
            IntType::Int64 => "int64",
            IntType::IntInf => "intinf",
        };
        let word = if defaults.word == WordType::Word32 { "word32" } else { "word64" };
        let real = if defaults.real == RealType::Real32 { "real32" } else { "real64" };
        let mut folders = path.split('/');
        Some(match folders.next()? {
            "default" if ![int, word, real].contains(&folders.next()?) => return None,
            _ if path.split('/').any(|folder| folder == "internal") => Self::INTERNAL,
            "mlton" => Self::MLTON,
            "sml-nj" => Self::SML_NJ,
            "unsafe" => Self::UNSAFE,
            "c-types" => Self::C_TYPES,
            _ => Self::STANDARD,
        })
    }
}

impl From<ast::Library> for Shelves {
    fn from(library: ast::Library) -> Self {
        match library {
            ast::Library::Basis => Self::TOP_LEVEL | Self::STANDARD,
            ast::Library::Pervasive => Self::TOP_LEVEL,
            ast::Library::Mlton => Self::MLTON,
            ast::Library::SmlNj => Self::SML_NJ,
            ast::Library::Unsafe => Self::UNSAFE,
            ast::Library::Default => Self::all() - Self::INTERNAL - Self::C_TYPES,
            ast::Library::CTypes => Self::C_TYPES,
        }
    }
}
