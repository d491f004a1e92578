//! Tests for passes on either IR: snapshots, laws, and generators of programs to try them on.
//!
//! | To | Use |
//! |---|---|
//! | See what a pass does to one program, and know that it behaves the same | [`snapshot`], or [`Snapshot`] for several passes |
//! | Test a pass on generated IR | [`assert_sound`] |
//! | Test it on generated SML, on programs of your own, or at another place | [`Law`] |
//! | Test another property | [`assert_for_all`] with the [`laws`], or a [`Generator`] as a strategy of proptest |
//!
//! Runs are repeatable. `FLINT_CASES` in the environment sets how many programs are generated, and
//! `FLINT_SEED` chooses other ones. The module is there unless the feature `testing` is turned off.

mod folder;
mod law;
pub mod sml;

#[doc(inline)]
pub use flint_ir::testing::{
    Generator, Sample, Shrinker, Snapshot, assert_for_all, config, laws, nested_abstractions,
    proptest, snapshot,
};

pub use self::law::{Law, Subject, Tally, assert_sound};
