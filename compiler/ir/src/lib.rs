//! The kernel IR of omp-offload and its passes.
//!
//! A [`Kernel`] is one function with structured control flow over five register types. All that is
//! particular to Rust (narrow integers, saturating casts, checks, structs, calls) has been spelled
//! out in these terms before a back end sees it, so an emitter is a thin printer.

#![forbid(unsafe_code)]

mod arena;
mod builder;
mod capabilities;
mod evaluate;
#[cfg(feature = "interpreter")]
mod interpreter;
mod kernel;
mod op;
pub mod passes;
mod range;
mod signature;
mod text;
mod validate;
mod walk;

pub use arena::{Arena, Handle};
pub use builder::Builder;
pub use capabilities::Capabilities;
pub use evaluate::{Undefined, evaluate};
#[cfg(feature = "interpreter")]
pub use interpreter::{
    Access, Effect, Grid, InterpretError, Memory, Violation, interpret, interpret_watched,
};
pub use kernel::*;
pub use op::*;
pub use range::Range;
pub use text::ParseError;
pub use validate::{ValidationError, validate};
pub use walk::{visit, visit_mut};
