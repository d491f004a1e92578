//! What must hold between a native run and the interpreter's, and on which programs.

use std::fmt;

use flintc::Level;
use flintc::testing::sml::{self, Dialect, Program, loops, records, space, temporaries};

/// How many more bytes native code may keep: well under the smallest of the large values.
const SLACK: u64 = 32 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Property {
    /// Programs of every kind print the same
    Behaviour,
    /// Optimised code keeps no more than the interpreter can reach
    Space,
    /// Loops over arrays of numbers leave the same state, also when they raise
    Loops,
    /// Refs keep their identities when they become mutable fields
    Records,
    /// No temporary outlives its region, natively or on the interpreter of CPS
    Regions,
}

impl Property {
    pub fn prelude(self) -> &'static str {
        match self {
            Self::Behaviour => sml::PRELUDE,
            Self::Space => space::PRELUDE,
            Self::Loops => loops::PRELUDE,
            Self::Records => records::PRELUDE,
            Self::Regions => temporaries::PRELUDE,
        }
    }

    pub fn program(self, seed: u64, dialect: Dialect, size: usize) -> Program {
        match self {
            Self::Behaviour => Program::generate(seed, dialect, size),
            Self::Space => space::program(seed, dialect, size),
            Self::Loops => loops::program(seed, size),
            Self::Records => records::program(seed, dialect, size),
            Self::Regions => temporaries::program(seed, size),
        }
    }

    /// How many programs are compiled as one. What `propagate` learns depends on all the callers of a
    /// function, so the programs about space have less company.
    pub fn batch(self) -> u64 {
        match self {
            Self::Behaviour | Self::Loops => 100,
            Self::Regions => 20,
            Self::Space => 4,
            Self::Records => 20,
        }
    }

    /// How many calls a program may make on the interpreter.
    pub fn fuel(self) -> u64 {
        match self {
            Self::Behaviour => 20_000,
            Self::Space => 5_000_000,
            Self::Loops | Self::Records | Self::Regions => 200_000,
        }
    }

    pub fn levels(self) -> &'static [Level] {
        match self {
            Self::Behaviour => &[Level::O2, Level::O1, Level::O0],
            Self::Space | Self::Regions => &[Level::O2, Level::O1],
            Self::Loops | Self::Records => &[Level::O2],
        }
    }

    /// The run-time options of each native run.
    pub fn runs(self) -> &'static [&'static str] {
        match self {
            Self::Behaviour => &["", "stress"],
            Self::Space | Self::Loops | Self::Records => &[""],
            Self::Regions => &["", "region-threshold 1 nursery 32k", "stress"],
        }
    }

    /// Whether native code may print this line where the interpreter printed that one.
    pub fn allows(self, interpreted: &str, native: &str) -> bool {
        let live = |line: &str| line.strip_prefix("live ")?.parse::<u64>().ok();
        match (self, live(interpreted), live(native)) {
            (Self::Space, Some(reachable), Some(kept)) => kept <= reachable + SLACK,
            _ => interpreted == native,
        }
    }
}

impl fmt::Display for Property {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Behaviour => "behaviour",
            Self::Space => "space",
            Self::Loops => "loops",
            Self::Records => "records",
            Self::Regions => "regions",
        })
    }
}
