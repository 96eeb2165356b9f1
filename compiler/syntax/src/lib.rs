//! The form in which omp-offload's macros store a kernel.
//!
//! A macro sees no types, so it stores the kernel's syntax, with names resolved, as bytes in the
//! user's binary. Wherever a type, a constant or a callee is needed, the syntax has a [`Slot`] that
//! rustc fills; see `omp-front`.

#![forbid(unsafe_code)]

pub mod builtin;
mod combiner;
mod pattern;
mod tree;

pub use combiner::Combiner;
pub use pattern::*;
pub use tree::*;
