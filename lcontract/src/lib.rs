//! Contraction and inlining for flintc's typed lambda IR.

#![forbid(unsafe_code)]
