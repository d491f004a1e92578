//! Program tests, properties and benchmarks for flintc.

#![forbid(unsafe_code)]
