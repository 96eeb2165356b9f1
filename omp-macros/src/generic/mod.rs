//! The *hidden bounds* through which generic code tells kernels its types.
//!
//! rustc gives generic code only what its bounds promise. So a companion, a marked trait's `impl`
//! and a `#[target]` function each get the bounds that their kernels can't compile without. Tokens
//! and the crate's source choose them. A missing one is a compile error that names it, and no
//! choice changes what a kernel computes.
//!
//! A *subject* is what a bound stands on: a type parameter, an `impl Trait` or an associated type.
//! The *reach* of some code is the words in it, and in all the generic functions that it may call.

mod declarations;
mod enclosing;
mod implementors;
mod launches;
mod needs;
mod places;
mod scope;
mod words;

pub use declarations::Declarations;
pub use enclosing::marked;
pub use implementors::bound_trait;
pub use launches::{Captures, Launches, Use};
pub use needs::{HiddenBounds, bound_impl, takes_self};
pub use words::{Words, words};
