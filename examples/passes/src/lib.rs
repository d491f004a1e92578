//! Passes that live outside flintc. `docs/writing-a-pass.md` builds [`Reuse`] step by step.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod count_calls;
mod defunctionalise;
mod reuse;

pub use count_calls::CountCalls;
pub use defunctionalise::Defunctionalise;
pub use reuse::Reuse;
