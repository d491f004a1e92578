//! Analyses that passes share. Each is one traversal, and gives a side table.

mod call_graph;
mod census;
mod components;
mod effects;
mod free_variables;

pub use call_graph::CallGraph;
pub use census::Census;
pub use components::strongly_connected_components;
pub use effects::BodyEffects;
pub use free_variables::FreeVariables;
