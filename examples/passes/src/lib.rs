//! Passes that live outside flintc. `docs/writing-a-pass.md` builds [`Reuse`] step by step.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod convert_closures;
mod count_calls;
mod defunctionalise;
mod hoist;
mod map_fusion;
mod reuse;

pub use convert_closures::ConvertClosures;
pub use count_calls::CountCalls;
pub use defunctionalise::Defunctionalise;
pub use hoist::Hoist;
pub use map_fusion::map_fusion;
pub use reuse::Reuse;
