//! Writes executables.

mod image;

pub use image::{Image, ImportedSymbol, Symbol};
