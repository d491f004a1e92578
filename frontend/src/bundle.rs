//! The libraries that are built in besides the Basis.
//!
//! Each is a folder of `libraries`, and stands for one ML Basis file under `$(SML_LIB)`. The
//! elaborator reads a file of it when a program names a module there, as it does with the Basis.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Bundle {
    Util,
    TimeLimit,
    PrettyPrinter,
    Json,
    RegExp,
    MlYacc,
    Either,
    Fn,
    Buffer,
    /// The whole Basis, with the three before this, and with more in some of its own modules.
    Basis2015,
    /// `SML90`, with the extensions of `default.mlb`.
    Extra,
    /// The whole Basis and `SML90`, with the modules of the draft of 1997 where those differ.
    Basis1997,
    /// `default.mlb`, with the unchecked operations that MLton's own library is built from.
    Build,
    /// The parts of SML/NJ's own system that its programs often use.
    SmlNjSystem,
}

impl Bundle {
    pub(crate) const ALL: [Self; 14] = [
        Self::Util,
        Self::TimeLimit,
        Self::PrettyPrinter,
        Self::Json,
        Self::RegExp,
        Self::MlYacc,
        Self::Either,
        Self::Fn,
        Self::Buffer,
        Self::Basis2015,
        Self::Extra,
        Self::Basis1997,
        Self::Build,
        Self::SmlNjSystem,
    ];

    /// The bundle whose ML Basis file has this path under `$(SML_LIB)`.
    pub(crate) fn at(path: &Path) -> Option<Self> {
        Self::ALL.into_iter().find(|bundle| path == Path::new(bundle.basis_file()))
    }

    /// The bundles whose ML Basis files are in a folder above this path under `$(SML_LIB)`.
    pub(crate) fn around(path: &Path) -> impl Iterator<Item = Self> {
        let folder = |bundle: &Self| Path::new(bundle.basis_file()).parent();
        Self::ALL.into_iter().filter(move |it| folder(it).is_some_and(|it| path.starts_with(it)))
    }

    /// The bundle that the crate's file at `path` belongs to, unless it is the Basis's.
    pub(crate) fn holding(path: &str) -> Option<Self> {
        let (folder, _) = path.strip_prefix("libraries/")?.split_once('/')?;
        let bundle = Self::ALL.into_iter().find(|bundle| bundle.places().0 == folder);
        Some(bundle.expect("each folder of `libraries` is a bundle"))
    }

    /// Whether it has modules with the names of the Basis's own.
    pub(crate) fn shadows_basis(self) -> bool {
        matches!(self, Self::Basis2015 | Self::Basis1997 | Self::Build | Self::SmlNjSystem)
    }

    pub(crate) fn basis_file(self) -> &'static str {
        self.places().1
    }

    /// Its folder in `libraries`, and its path under `$(SML_LIB)`.
    fn places(self) -> (&'static str, &'static str) {
        match self {
            Self::Util => ("util", "smlnj-lib/Util/smlnj-lib.mlb"),
            Self::TimeLimit => ("time-limit", "smlnj-lib/Util/time-limit.mlb"),
            Self::PrettyPrinter => ("pp", "smlnj-lib/PP/pp-lib.mlb"),
            Self::Json => ("json", "smlnj-lib/JSON/json-lib.mlb"),
            Self::RegExp => ("regexp", "smlnj-lib/RegExp/regexp-lib.mlb"),
            Self::MlYacc => ("mlyacc-lib", "mlyacc-lib/mlyacc-lib.mlb"),
            Self::Either => ("either", "smlnj-lib/Compat/either/sources.mlb"),
            Self::Fn => ("fn", "smlnj-lib/Compat/fn/sources.mlb"),
            Self::Buffer => ("buffer", "smlnj-lib/Compat/mono-buffer/sources.mlb"),
            Self::Basis2015 => ("basis-2015", "basis/basis-2015.mlb"),
            Self::Extra => ("basis-extra", "basis/libs/basis-extra/basis-extra.mlb"),
            Self::Basis1997 => ("basis-1997", "basis/basis-1997.mlb"),
            Self::Build => ("basis-build", "basis/build/sources.mlb"),
            Self::SmlNjSystem => ("sml-nj-system", "basis/sml-nj-system.mlb"),
        }
    }
}
