//! What must hold between a native run and the interpreter's, and on which programs.

use std::fmt;

use flintc::Level;
use flintc::testing::sml::{
    self, Dialect, Program, forks, loops, races, records, space, temporaries,
};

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
    /// Tasks without races print what a sequential run does
    Forks,
    /// Tasks that race read only what was written
    Races,
}

/// The run-time options of one native run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Run {
    workers: Option<u8>,
    options: &'static str,
}

/// How tasks are run on each number of workers. There are five, which shares no factor with the other
/// things that take turns.
const SCHEDULES: [&str; 5] =
    ["", "force-steals nursery 16k", "force-steals", "force-steals stress", "nursery 4k"];

impl Property {
    pub fn prelude(self) -> &'static str {
        match self {
            Self::Behaviour => sml::PRELUDE,
            Self::Space => space::PRELUDE,
            Self::Loops => loops::PRELUDE,
            Self::Records => records::PRELUDE,
            Self::Regions => temporaries::PRELUDE,
            Self::Forks => forks::PRELUDE,
            Self::Races => races::PRELUDE,
        }
    }

    pub fn program(self, seed: u64, dialect: Dialect, size: usize) -> Program {
        match self {
            Self::Behaviour => Program::generate(seed, dialect, size),
            Self::Space => space::program(seed, dialect, size),
            Self::Loops => loops::program(seed, size),
            Self::Records => records::program(seed, dialect, size),
            Self::Regions => temporaries::program(seed, size),
            Self::Forks => forks::program(seed, size),
            Self::Races => races::program(seed, size),
        }
    }

    /// How many programs are compiled as one. What `propagate` learns depends on all the callers of a
    /// function, so the programs about space have less company.
    pub fn batch(self) -> u64 {
        match self {
            Self::Behaviour | Self::Loops | Self::Forks | Self::Races => 100,
            Self::Space => 4,
            Self::Records | Self::Regions => 20,
        }
    }

    /// How many calls a program may make on the interpreter.
    pub fn fuel(self) -> u64 {
        match self {
            Self::Behaviour | Self::Forks | Self::Races => 20_000,
            Self::Space => 5_000_000,
            Self::Loops | Self::Records | Self::Regions => 200_000,
        }
    }

    pub fn levels(self) -> &'static [Level] {
        match self {
            Self::Behaviour => &[Level::O2, Level::O1, Level::O0],
            Self::Space | Self::Regions => &[Level::O2, Level::O1],
            Self::Loops | Self::Records => &[Level::O2],
            Self::Forks | Self::Races => &[Level::O2, Level::O0],
        }
    }

    /// Whether its programs fork, so that a fault may show in one run and not in the next.
    pub fn has_tasks(self) -> bool {
        matches!(self, Self::Forks | Self::Races)
    }

    /// How each executable is run. With the number of a `turn`, each number of workers has one schedule.
    pub fn runs(self, turn: Option<u64>) -> Vec<Run> {
        let alone = |options| Run { workers: None, options };
        let teams: &[u8] = match self {
            Self::Behaviour => return vec![alone(""), alone("stress")],
            Self::Space | Self::Loops | Self::Records => return vec![alone("")],
            Self::Regions => {
                return ["", "region-threshold 1 nursery 32k", "stress"].map(alone).into();
            }
            Self::Forks => &[1, 2, 8],
            Self::Races => &[2, 8],
        };
        let mut runs = Vec::new();
        for (team, &workers) in (0..).zip(teams) {
            for (schedule, options) in (0..).zip(SCHEDULES) {
                if turn.is_none_or(|turn| (turn + team) % SCHEDULES.len() as u64 == schedule) {
                    runs.push(Run { workers: Some(workers), options });
                }
            }
        }
        runs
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
            Self::Forks => "forks",
            Self::Races => "races",
        })
    }
}

impl fmt::Display for Run {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let workers = self.workers.map(|count| format!("procs {count} ")).unwrap_or_default();
        formatter.write_str((workers + self.options).trim_end())
    }
}
