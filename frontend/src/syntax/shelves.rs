//! The parts of the built-in library, which ML Basis files bring into scope separately.

use bitflags::bitflags;

use super::ast;
use crate::bundle::Bundle;
use crate::{DefaultTypes, IntType, RealType, WordType};

bitflags! {
    /// A set of the library's parts. Those with names are the Basis's, and are what `all` gives.
    /// Each bundle has two more, in the upper half of the bits.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Shelves: u64 {
        const TOP_LEVEL = 1;
        const STANDARD = 1 << 1;
        const MLTON = 1 << 2;
        const SML_NJ = 1 << 3;
        const UNSAFE = 1 << 4;
        const INTERNAL = 1 << 5;
        const C_TYPES = 1 << 6;
        /// The part of the top level that declares fixities.
        const INFIXES = 1 << 7;
        /// The part of the top level that `basis-none.mlb` has.
        const BARE = 1 << 8;
        const FORK_JOIN = 1 << 12;
        const MPL = 1 << 13;
    }
}

impl Shelves {
    /// Where the file at `path` belongs, unless it is for other default types.
    pub(crate) fn of(path: &str, defaults: DefaultTypes) -> Option<Self> {
        let is_internal = Self::is_internal(path);
        if let Some(bundle) = Bundle::holding(path) {
            return Some(if is_internal {
                Self::internal_to(bundle)
            } else {
                Self::exported_by(bundle)
            });
        }
        let int = match defaults.int {
            IntType::Int32 => "int32",
            IntType::Int64 => "int64",
            IntType::IntInf => "intinf",
        };
        let word = if defaults.word == WordType::Word32 { "word32" } else { "word64" };
        let real = if defaults.real == RealType::Real32 { "real32" } else { "real64" };
        let mut folders = path.split('/').skip(1);
        Some(match folders.next()? {
            "default" if ![int, word, real].contains(&folders.next()?) => return None,
            _ if is_internal => Self::INTERNAL,
            "mlton" => Self::MLTON,
            "sml-nj" => Self::SML_NJ,
            "unsafe" => Self::UNSAFE,
            "fork-join" => Self::FORK_JOIN,
            "mpl" => Self::MPL,
            "c-types" => Self::C_TYPES,
            _ => Self::STANDARD,
        })
    }

    /// Whether only the library sees the file at `path`.
    pub(crate) fn is_internal(path: &str) -> bool {
        path.split('/').any(|folder| folder == "internal")
    }

    /// What the files of `bundle` see in front of the Basis. No library sees the modules that
    /// take the names of the Basis's own.
    pub(crate) fn seen_by(bundle: Bundle) -> Self {
        let visible = Bundle::ALL.into_iter().filter(|other| !other.shadows_basis());
        Self::from_iter(visible.map(Self::exported_by)) | Self::internal_to(bundle)
    }

    /// What the top level starts with: all that takes no name of the Basis's own.
    pub(crate) fn at_prompt() -> Self {
        let bundles = Bundle::ALL.into_iter().filter(|bundle| !bundle.shadows_basis());
        Self::from_iter(bundles.map(Self::exported_by)) | (Self::all() - Self::INTERNAL)
    }

    fn exported_by(bundle: Bundle) -> Self {
        Self::from_bits_retain(1 << (32 + 2 * bundle as u32))
    }

    fn internal_to(bundle: Bundle) -> Self {
        Self::from_bits_retain(Self::exported_by(bundle).bits() << 1)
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
            ast::Library::ForkJoin => Self::FORK_JOIN,
            ast::Library::Mpl => Self::MPL,
            ast::Library::Default => Self::all() - Self::INTERNAL - Self::C_TYPES,
            ast::Library::CTypes => Self::C_TYPES,
            ast::Library::Bundled(Bundle::Basis2015) => {
                let additions = [Bundle::Either, Bundle::Fn, Bundle::Buffer, Bundle::Basis2015];
                Self::from(ast::Library::Basis) | Self::from_iter(additions.map(Self::exported_by))
            }
            ast::Library::Bundled(Bundle::Extra) => {
                Self::MLTON | Self::SML_NJ | Self::UNSAFE | Self::exported_by(Bundle::Extra)
            }
            ast::Library::Bundled(bundle @ Bundle::Basis1997) => {
                Self::from(ast::Library::Basis)
                    | Self::exported_by(Bundle::Extra)
                    | Self::exported_by(bundle)
            }
            ast::Library::Bundled(bundle @ Bundle::Build) => {
                Self::from(ast::Library::Default)
                    | Self::exported_by(Bundle::Extra)
                    | Self::exported_by(bundle)
            }
            ast::Library::Infixes => Self::INFIXES,
            ast::Library::Bare => Self::BARE,
            ast::Library::Bundled(bundle) => Self::exported_by(bundle),
        }
    }
}
