//! The runtime of programs compiled by flintc: heap, collector, stack and system calls.
