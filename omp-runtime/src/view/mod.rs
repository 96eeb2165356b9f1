//! How a loop's body holds what it captures.
//!
//! Generated code borrows each captured place as a view, and hands the views to the body by value.
//! The optimizer then sees that no store changes a pointer or a length, and vectorizes. A view is
//! also where a launch finds the words and arrays for a device.

#![expect(missing_docs, reason = "only generated code names these items")]

pub mod atomic;
mod lent;
mod prediction;
mod probe;
mod read;
mod reduced;
pub mod route;
mod stand_in;
#[cfg(feature = "ndarray")]
mod strided;
mod subscript;
mod typed;
mod value;
mod windowed;
mod written;

pub use lent::{Lend, Shared};
pub use prediction::{Predicted, Prediction};
pub use probe::{Integer, Level, Probe};
pub use read::OwnSubscript;
pub(crate) use reduced::Leaves;
pub use stand_in::StandIn;
pub(crate) use typed::Typed;
pub(crate) use written::WrittenArray;
pub use written::{Writable, plainly_indexed};

use crate::launch::{Gathered, Staging};
use omp_front::Type;

/// A view whose type a device knows.
pub struct Offloadable<'v> {
    pub(crate) ty: fn() -> Type,
    pub(crate) view: &'v mut dyn View,
}

/// A captured place, as a device launch sees it.
pub(crate) trait View {
    /// Hands over its words and arrays.
    fn gather<'v>(&'v mut self, gathered: &mut Gathered<'v>);

    /// Points at staging copies of those of its arrays that are present.
    ///
    /// # Safety
    /// The view is not used once `staging` is gone, and its borrow outlasts `staging`.
    unsafe fn restage(&mut self, staging: &mut Staging);
}
