//! The typed lambda IR of flintc, with its checker, text form, rewriter and interpreter.

#![forbid(unsafe_code)]
