//! The continuation-passing IR of flintc, and the passes on it.

#![forbid(unsafe_code)]
