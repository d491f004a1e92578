//! The continuation-passing IR of flintc, and the passes on it.
//!
//! The crate takes a typed lambda program whose values all have a known representation, and gives
//! independent first-order functions over explicit memory, ready for instruction selection. It
//! lays out objects as [`flint_abi`] says, and names no register or instruction.
//!
//! [`convert`] makes a [`Program`], and [`Globalize`], [`Close`], [`Sweep`] and [`Schedule`] take it
//! the rest of the way. The other passes optimise, anywhere between `Close` and `Schedule`.
//! [`check`] accepts the output of every pass, and [`parse`] reads what a [`Listing`] prints.
//! [`interpret`] runs a program at any of these stages, and [`reduce`] shrinks one.
//!
//! A pass of your own can use the [`CallGraph`], and for one function its [`Predecessors`],
//! [`Dominators`], [`Loops`], [`Uses`] and [`Liveness`]. It keeps its own facts in a [`Table`].
//! [`each_function`] runs it on all functions in parallel, and [`shrink`] simplifies after it.
//!
//! The IR's enums are exhaustive on purpose: a pass or a back end that missed a new form would emit
//! wrong code. Adding one is therefore a breaking change.

#![forbid(unsafe_code)]
#![warn(missing_docs, unnameable_types)]

mod analysis;
mod callers;
mod check;
mod close;
mod convert;
mod form;
mod globalize;
pub mod graph;
mod interpreter;
mod ir;
mod layout;
mod nesting;
mod no_allocation;
mod optimise;
mod parallel;
mod reduce;
mod regions;
mod schedule;
mod sweep;
mod text;

use self::ir::id;

pub use analysis::{CallGraph, CallSite, Dominators, Liveness, Use, Uses};
pub use callers::Callers;
pub use check::check;
pub use close::Close;
pub use convert::convert;
pub use globalize::Globalize;
pub use graph::{Loops, Predecessors, Table};
pub use interpreter::interpret;
pub use ir::{
    Address, Arithmetic, Call, Callee, Comparison, Contents, Continuation, ContinuationId,
    Declaration, Field, ForeignArgument, Free, Function, FunctionId, Key, Lane, Mutability,
    Operation, Program, Record, RegionKind, RegionOperation, Representation, Routine, Shape,
    Shared, Statement, Static, StaticId, Test, Transfer, Value, Values, Variable, Variables,
    VectorOperation, VectorWidth, position,
};
pub use no_allocation::NoAllocation;
pub use optimise::{
    Calls, Cells, Exceptions, FastLoops, Halts, Holes, Lists, Peel, Ranges, Redundancy, Results,
    Simplify, Sink, Substitution, Surroundings, Thread, Traces, Unbox, Unfold, Unroll,
    each_function, each_function_with, shrink, survey,
};
pub use reduce::reduce;
pub use regions::Regions;
pub use schedule::Schedule;
pub use sweep::Sweep;
pub use text::{Listing, parse, parse_file};
