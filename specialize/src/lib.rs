//! Type specialization and flattening for flintc's typed lambda IR.

#![forbid(unsafe_code)]
