//! The Standard ML front end of flintc, and its Basis Library.

#![forbid(unsafe_code)]

mod syntax;
