//! Regions: promises that objects are dead, so that they can be freed without the collector.
//!
//! A region is a moment, held in a 64-bit integer. Its end frees objects that are newer than that
//! moment, and so ends every region of its kind that began later. It need not end on every path:
//! what an exception or a tail call leaves goes with the end of an older region, or else to the
//! collector. So a program means the same without its regions.

use super::{Function, Operation, Representation, Value};

/// What the end of a region frees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RegionKind {
    /// The sequences that have been put in a region since it began.
    Plain,
    /// All other objects that have been allocated since it began, by any function. It must not end
    /// twice, or after an older one has.
    Total,
}

/// A statement about a region. A `region` is the result of a `Begin`, which has no other use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RegionOperation {
    /// Gives a new region.
    Begin(RegionKind),
    /// Frees objects, none of which may be reachable.
    End {
        /// That of the region.
        kind: RegionKind,
        /// Which one.
        region: Value,
    },
    /// As [`Operation::AllocateSequence`], in a region.
    Sequence {
        /// A plain one.
        region: Value,
        /// What each element is.
        element: Representation,
        /// The number of elements.
        length: Value,
    },
    /// Puts a call's result in a region, if it is a sequence.
    Adopt {
        /// A plain one.
        region: Value,
        /// An immediate, a static, or what the call just before has allocated.
        value: Value,
    },
}

impl RegionOperation {
    /// Its name in text and in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Begin(RegionKind::Plain) => "region.begin",
            Self::Begin(RegionKind::Total) => "region.begin_total",
            Self::End { kind: RegionKind::Plain, .. } => "region.end",
            Self::End { kind: RegionKind::Total, .. } => "region.end_total",
            Self::Sequence { .. } => "region.sequence",
            Self::Adopt { .. } => "region.adopt",
        }
    }

    /// The region that it names, and the kind that this must have.
    pub fn region(self) -> Option<(Value, RegionKind)> {
        match self {
            Self::Begin(_) => None,
            Self::End { kind, region } => Some((region, kind)),
            Self::Sequence { region, .. } | Self::Adopt { region, .. } => {
                Some((region, RegionKind::Plain))
            }
        }
    }
}

impl Function {
    /// Leaves all its objects to the collector. A pass that moves code must do this first.
    pub fn drop_regions(&mut self) {
        for continuation in self.continuations.values_mut() {
            continuation.statements.retain_mut(|statement| match statement.operation {
                Operation::Region(RegionOperation::Sequence { element, length, .. }) => {
                    statement.operation = Operation::AllocateSequence { element, length };
                    true
                }
                Operation::Region(_) => false,
                _ => true,
            });
        }
    }
}
