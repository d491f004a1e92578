//! Reads what a program has recorded, from the memory that it shared or from the file that it left.

use std::fs::{self, File};
use std::io::{self, Read};
use std::mem::offset_of;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::path::Path;

use flint_abi::profile::{Heading, Node, RECORDING_BYTES, RECORDS};
use rustix::fs::MemfdFlags;

use super::counter_bytes;
use super::legend::Legend;
use crate::Error;
use crate::error::describe;

/// A file starts with these words, the release that alone can read it, and then its legend on one line.
const MAGIC: &str = "flintc profile ";
const RELEASE: &str = env!("CARGO_PKG_VERSION");

pub(crate) struct Recording {
    pub legend: Legend,
    pub samples: u64,
    records: Vec<u8>,
}

/// A [`Node`], as it was left.
pub(super) struct Call {
    pub parent: usize,
    pub address: u32,
    pub weight: u64,
}

/// The memory in which a child of this process records.
pub(crate) struct SharedMemory(File);

impl SharedMemory {
    pub(crate) fn new() -> io::Result<Self> {
        let file = File::from(rustix::fs::memfd_create("flintc-profile", MemfdFlags::CLOEXEC)?);
        file.set_len(RECORDING_BYTES as u64)?;
        Ok(Self(file))
    }

    /// The name by which the child opens it.
    pub(crate) fn path(&self) -> io::Result<String> {
        // In a container, `/proc` may number this process otherwise than `getpid` does.
        let process = fs::canonicalize("/proc/self")?;
        Ok(format!("{}/fd/{}", process.display(), self.0.as_raw_fd()))
    }

    pub(crate) fn read(&self, legend: Legend) -> io::Result<Recording> {
        let mut heading = [0; size_of::<Heading>()];
        self.0.read_exact_at(&mut heading, 0)?;
        let used = long(&heading, offset_of!(Heading, used)) as usize;
        let mut records = vec![0; used.min(RECORDING_BYTES - RECORDS)];
        self.0.read_exact_at(&mut records, RECORDS as u64)?;
        Ok(Recording { legend, samples: long(&heading, offset_of!(Heading, samples)), records })
    }
}

/// What a program that runs alone writes ahead of its recording.
pub(super) fn preface(legend: &Legend) -> String {
    let legend = serde_json::to_string(legend).expect("a legend has no maps");
    format!("{MAGIC}{RELEASE}\n{legend}\n")
}

impl Recording {
    /// Whether a program left this file. A pipe is not looked at, since it can be read only once.
    pub(crate) fn is_in(path: &Path) -> bool {
        let mut start = [0; MAGIC.len()];
        path.is_file()
            && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == MAGIC.as_bytes()
    }

    pub(crate) fn load(path: &Path) -> Result<Self, Error> {
        let refuse = |reason| Error::message(format!("cannot read `{}`: {reason}", path.display()));
        let bytes = fs::read(path).map_err(|error| refuse(describe(&error)))?;
        let mut parts = bytes.splitn(3, |&byte| byte == b'\n');
        if parts.next() != Some(format!("{MAGIC}{RELEASE}").as_bytes()) {
            return Err(refuse("another release of flintc built the program".into()));
        }
        let mut whole = || {
            let legend = serde_json::from_slice(parts.next()?).ok().filter(Legend::is_sound)?;
            let (heading, records) = parts.next()?.split_at_checked(RECORDS)?;
            let samples = long(heading, offset_of!(Heading, samples));
            let records = records.get(..long(heading, offset_of!(Heading, used)) as usize)?.into();
            Some(Self { legend, samples, records })
        };
        whole().ok_or_else(|| refuse("the profile is cut short or damaged".into()))
    }

    pub(super) fn calls(&self) -> impl Iterator<Item = Call> {
        self.records.chunks_exact(size_of::<Node>()).map(|node| Call {
            parent: short(node, offset_of!(Node, parent)) as usize,
            address: short(node, offset_of!(Node, address)),
            weight: long(node, offset_of!(Node, weight)),
        })
    }

    /// Each counter's sum over all the processes.
    pub(crate) fn counters(&self) -> Vec<u64> {
        let blocks = self.records.chunks_exact(counter_bytes(&self.legend));
        let sum = |at| blocks.clone().map(|block| long(block, at)).fold(0, u64::saturating_add);
        (0..self.legend.coverage.counters as usize).map(|counter| sum(8 * counter)).collect()
    }
}

fn long(bytes: &[u8], offset: usize) -> u64 {
    u64::from_le_bytes(*bytes[offset..].first_chunk().expect("the field is within its record"))
}

fn short(bytes: &[u8], offset: usize) -> u32 {
    u32::from_le_bytes(*bytes[offset..].first_chunk().expect("the field is within its record"))
}
