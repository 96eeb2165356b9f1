//! Rust's expressions, evaluated into IR with every call inlined.
//!
//! The syntax has none of rustc's adjustments, so operands are borrowed and dereferenced here as
//! their uses need.

mod call;
mod constant;
mod control;
mod equality;
mod expression;
mod frame;
mod intrinsic;
mod message;
mod operator;
mod pattern;
mod probe;
mod report;
mod subscript;

pub use call::Closure;
pub use frame::{Frame, Lowering, Origin};
pub use report::Reports;
