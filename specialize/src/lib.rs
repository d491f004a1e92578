//! Makes polymorphism cost nothing.
//!
//! [`Derive`] removes the polymorphism that a program does not use, and never copies code.
//! [`Cloning`] copies what is left until every value's representation is known, and [`Equality`]
//! then generates `=` for each type. The other passes are typed rewrites that choose better
//! representations for the monomorphic program.
//!
//! Every pass keeps a program well typed, and keeps its output, its exception and the order of its
//! effects. They leave copies and dead code behind for contraction to remove.

#![forbid(unsafe_code)]
#![warn(missing_docs, unnameable_types)]

mod burden;
mod cloning;
mod datatypes;
mod derive;
mod equality;
mod explain;
mod exposure;
mod flatten;
mod flatten_data;
mod flow;
mod placement;
mod propagate;
mod prune;
mod reshape;
mod traffic;

pub use cloning::{Cloning, Specialization};
pub use datatypes::Datatypes;
pub use derive::Derive;
pub use equality::Equality;
pub use flatten::Flatten;
pub use flatten_data::FlattenData;
pub use propagate::Propagate;
pub use prune::Prune;
