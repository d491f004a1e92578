//! Analyses that passes share. Each is one traversal, and gives a side table.

mod boundary;
mod bounded;
mod call_graph;
mod census;
mod components;
mod definitions;
mod effects;
mod free_variables;
mod names;
mod retention;
mod summaries;

pub use bounded::BoundedTypes;
pub use call_graph::CallGraph;
pub use census::Census;
pub use components::{for_each_component, strongly_connected_components};
pub use definitions::{Application, Definitions, Place};
pub use effects::BodyEffects;
pub use free_variables::FreeVariables;
pub use names::QualifiedNames;
pub use retention::Retention;
pub use summaries::{Conflict, Exceptions, Summaries, Summary};
