//! The match compiler: from rules to a graph of tests on single values.
//!
//! ```text
//! fn (true, [])  => 1          switch #1 of  true  => switch #2 of nil => rule 1 | _ => rest
//!  | (_, [x])    => 2                      | false => rest
//!  | _           => 3          rest: switch #2 of :: => ... | _ => rule 3
//! ```
//!
//! We build a decision tree (Maranget, "Compiling pattern matching to good decision trees", 2008),
//! which tests no value twice, and keep it as a graph: equal subproblems are solved once and equal
//! subtrees are one node. Even that graph can be exponentially large. So it has a budget in
//! proportion to the patterns, and past it the rules are cut in two, with the first half failing
//! into the second. That is backtracking, which repeats some tests but keeps the code linear.
//!
//! The same graph, built without cuts, shows which cases are missing and which rules are dead.
//! Nothing here knows about the IR: `lower` turns the graph into code.

mod completion;
mod decision;
mod example;
mod requirement;
mod warnings;

pub(crate) use decision::{DEPTH_LIMIT, Decision, Node, NodeId};
pub(crate) use requirement::{Bindings, Head, PlaceId, Places, Step};
pub(crate) use warnings::check;
