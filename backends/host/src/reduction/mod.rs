//! The operators of reductions, and how the threads' partial results are combined.

#[cfg(feature = "num-complex")]
mod complex;
mod element;
#[cfg(feature = "glam")]
mod glam;
mod numbers;
mod operators;
mod reducer;
mod results;
mod summand;
mod tally;
mod tuples;
mod wrapping;

pub use element::Reducible;
pub use numbers::{Arithmetic, Bits, Ordered, Overflow};
pub use operators::{All, Any, BitAnd, BitOr, BitXor, Max, Min, Operator, Product, Sum};
pub(crate) use reducer::block_size;
pub use reducer::{Grouping, Reducer};
pub(crate) use results::PartialResults;
pub use summand::Summand;
pub use tally::{RaiseOverflow, Tally, Tallying};
