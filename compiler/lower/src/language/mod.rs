//! Rust's expressions, evaluated into IR with every call inlined.
//!
//! The stored syntax has none of rustc's implicit adjustments, so operands are borrowed and
//! dereferenced here as their uses need.

mod call;
mod closure;
mod coercion;
mod constant;
mod control;
mod equality;
mod expression;
mod frame;
mod intrinsic;
mod message;
mod operator;
mod ordering;
mod pattern;
mod place;
mod report;
mod subscript;
mod tail_call;
mod touch;
mod traits;

pub use closure::{Closure, is_stateless};
pub use frame::{CodeOrigin, Frame, Lowering};
pub use place::Intent;
pub use report::ReportWriter;

pub use traits::{CLONE, ORDER, PARTIAL_ORDER};
