//! What a pass can find out about a program. Each answer holds until the code that it read changes.

mod call_graph;
mod control;
mod uses;

pub use self::call_graph::{CallGraph, CallSite};
pub use self::control::Dominators;
pub(crate) use self::control::frontiers;
pub use self::uses::{Liveness, Use, Uses};
