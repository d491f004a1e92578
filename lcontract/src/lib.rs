//! Contraction and inlining for the typed lambda IR.
//!
//! [`Contract`] applies the reductions that only shrink a program, and tidies up after every other
//! pass. The rest may grow it, each within a stated budget: [`Uncurry`] merges curried functions,
//! [`StaticArguments`] prepares recursive higher-order ones, and [`Inline`] copies functions to
//! their calls. [`Fuse`] makes one loop of a chain of the Basis's sequence functions.
//!
//! Every pass works on polymorphic programs too, keeps a program well typed, and keeps its output,
//! its exception and the order of its effects, wherever that can be seen.

#![forbid(unsafe_code)]
#![warn(missing_docs, unnameable_types)]

mod contract;
mod fuse;
mod inline;
mod static_arguments;
mod uncurry;

pub use contract::Contract;
pub use fuse::Fuse;
pub use inline::Inline;
pub use static_arguments::StaticArguments;
pub use uncurry::Uncurry;
