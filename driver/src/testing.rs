//! Tests for passes on either IR.

pub mod sml;

pub use flint_ir::testing::*;
