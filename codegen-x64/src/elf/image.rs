//! A compiled program, before it is joined with the runtime.

use std::ffi::OsString;
use std::path::PathBuf;

use flint_abi::profile::Measure;
use flint_abi::{CODE_BASE, DATA_BASE, DESCRIPTOR, PlaceTable, References, RootRange, Safepoint};
use flint_ir::Span;

/// Machine code and static data, placed at their final addresses. Nothing in it needs relocation.
///
/// [`flint_abi`] says what the code may assume and must do. The tables that only the
/// runtime reads are hidden here, and may change in any release.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Image {
    /// The bytes from [`CODE_BASE`](flint_abi::CODE_BASE), readable and executable.
    pub code: Vec<u8>,
    /// The bytes from [`DATA_BASE`](flint_abi::DATA_BASE), readable and writable.
    pub data: Vec<u8>,
    /// The address of the code that the runtime calls.
    pub entry: u32,
    /// The oldest processor that can run the code.
    pub processor: crate::Processor,
    /// Whether the code can run on several workers.
    #[doc(hidden)]
    pub forks: bool,
    /// Every call during which the collector may run, in any order.
    #[doc(hidden)]
    pub safepoints: Vec<Safepoint>,
    /// The point of every mark, with the size of its frame.
    #[doc(hidden)]
    pub marks: Vec<Safepoint>,
    /// Where the safepoints and the marks are in the source.
    #[doc(hidden)]
    pub places: PlaceTable,
    /// The words of `data` that are roots for good.
    #[doc(hidden)]
    pub roots: Vec<RootRange>,
    /// The other words that may point into the heap, and the code that holds them.
    #[doc(hidden)]
    pub references: References,
    /// The C symbols to look up before the program starts.
    #[doc(hidden)]
    pub imports: Vec<ImportedSymbol>,
    /// The functions and variables that the program defines for C.
    pub exports: Vec<Symbol>,
    /// The shared libraries for the dynamic linker to load. The C and mathematics libraries need no
    /// mention.
    pub libraries: Vec<OsString>,
    /// Where it looks for them, after `LD_LIBRARY_PATH` and before the system's directories.
    pub run_path: Vec<PathBuf>,
    /// Each address of code at which the site changes, in increasing order.
    pub sites: Vec<(u32, Span)>,
    /// Each address of code at which the return address moves, in increasing order. Where there is
    /// none, the code is leaving its frame by a raise.
    pub return_slots: Vec<(u32, Option<ReturnSlot>)>,
    /// Names for debuggers and profilers.
    pub symbols: Vec<Symbol>,
    /// How many of those, at the start, are the functions'.
    pub(crate) function_count: usize,
    /// Whether the executable is to have only what the program needs to run.
    pub is_stripped: bool,
    /// Run-time options that apply before those of the environment and the command line.
    pub runtime_options: Vec<String>,
    /// The profile that the program is to record.
    #[doc(hidden)]
    pub profile: Option<ProfileRequest>,
    /// Where it lies, if it is a phrase of a session.
    pub(crate) origin: Origin,
    /// [`Descriptor::channel`](flint_abi::Descriptor::channel).
    pub(crate) channel: u32,
}

/// Where the parts of an image start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Origin {
    pub code: u32,
    pub descriptor: u32,
    /// The offset of its table of places.
    pub places: u32,
}

impl Origin {
    pub fn data(self) -> u32 {
        self.descriptor + (DATA_BASE - DESCRIPTOR)
    }
}

impl Default for Origin {
    /// That of an executable.
    fn default() -> Self {
        Self { code: CODE_BASE, descriptor: DESCRIPTOR, places: 0 }
    }
}

impl Image {
    /// Gives an import its address, so that the runtime need not look for it.
    pub(crate) fn bind(&mut self, word: u32, address: u32) {
        let offset = (word - self.origin.data()) as usize;
        self.data[offset..][..4].copy_from_slice(&address.to_le_bytes());
    }

    /// Binds each import for which `find` has an address.
    pub(crate) fn bind_imports(&mut self, find: impl Fn(&str) -> Option<u32>) {
        for import in std::mem::take(&mut self.imports) {
            match find(&import.name) {
                Some(address) => self.bind(import.word, address),
                None => self.imports.push(import),
            }
        }
    }

    /// The symbols of the program's functions, in the order of their addresses.
    pub fn functions(&self) -> &[Symbol] {
        &self.symbols[..self.function_count]
    }

    /// The site of the instruction at an address.
    pub fn site_at(&self, address: u32) -> Span {
        let earlier = &self.sites[..self.sites.partition_point(|&(start, _)| start <= address)];
        earlier.last().map_or(Span::NONE, |&(_, site)| site)
    }
}

/// Where the return address of the running function lies: so many bytes above a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ReturnSlot {
    /// The register.
    pub base: FrameBase,
    /// The distance in bytes.
    pub offset: u32,
}

/// A register that points into the newest frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameBase {
    /// `rsp`.
    StackPointer,
    /// `rbx`, while `rsp` is aligned for C.
    SavedStackPointer,
    /// `r11`, at the start of a handler.
    HandlerRecord,
}

/// The parts of a [`Plan`](flint_abi::profile::Plan) that do not follow from the code.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct ProfileRequest {
    pub measure: Measure,
    pub counter_bytes: u32,
    pub path: String,
    pub preface: String,
}

/// A C function or variable that the program uses.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct ImportedSymbol {
    /// Its name in C.
    pub name: String,
    /// The address of the word of static data that receives its address.
    pub word: u32,
    /// A place that uses it.
    pub span: Span,
}

/// A named range of code or data.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    /// The name, which need not be unique.
    pub name: String,
    /// The address of its first byte.
    pub address: u32,
    /// Its size in bytes.
    pub size: u32,
}

impl Symbol {
    /// A function's name without the number that tells it from its namesakes.
    pub fn source_name(&self) -> &str {
        let numbered = self.name.rsplit_once('.').filter(|(_, last)| last.parse::<u32>().is_ok());
        numbered.map_or(&self.name, |(name, _)| name)
    }
}
