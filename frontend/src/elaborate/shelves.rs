//! The parts of the built-in library, which ML Basis files bring into scope separately.

use crate::syntax::ast;
use crate::{DefaultTypes, IntType, RealType, WordType};

/// A set of the library's parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Shelves(u8);

impl Shelves {
    pub(super) const TOP_LEVEL: Self = Self(1);
    pub(super) const STANDARD: Self = Self(2);
    pub(super) const MLTON: Self = Self(4);
    pub(super) const SML_NJ: Self = Self(8);
    pub(super) const UNSAFE: Self = Self(16);
    pub(super) const INTERNAL: Self = Self(32);
    pub(super) const C_TYPES: Self = Self(64);
    pub(super) const ALL: Self = Self(127);

    pub(super) fn includes(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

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
            ast::Library::Basis => Self(Self::TOP_LEVEL.0 | Self::STANDARD.0),
            ast::Library::Pervasive => Self::TOP_LEVEL,
            ast::Library::Mlton => Self::MLTON,
            ast::Library::SmlNj => Self::SML_NJ,
            ast::Library::Unsafe => Self::UNSAFE,
            ast::Library::Default => Self(Self::ALL.0 & !Self::INTERNAL.0 & !Self::C_TYPES.0),
            ast::Library::CTypes => Self::C_TYPES,
        }
    }
}
