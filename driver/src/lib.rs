//! An optimising whole-program Standard ML compiler for x86-64 Linux.

#![forbid(unsafe_code)]
