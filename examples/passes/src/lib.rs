//! Two passes that live outside flintc. `docs/writing-a-pass.md` builds the first step by step.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod count_calls;
mod reuse;

pub use count_calls::CountCalls;
pub use reuse::Reuse;
