//! How a loop's body holds what it captures.
//!
//! Generated code borrows each captured place as a view, and hands the views to the body by value.
//! The optimizer then sees that no store changes a pointer or a length, and vectorizes. A view is
//! also where a launch finds the words and arrays for a device.

#![expect(missing_docs, reason = "only generated code names these items")]

pub mod atomic;
mod gather;
mod lent;
mod offloadable;
mod prediction;
mod probe;
mod read;
mod reduced;
pub mod route;
mod staging;
mod stand_in;
#[cfg(feature = "ndarray")]
mod strided;
mod subscript;
mod value;
mod windowed;
mod written;

pub(crate) use gather::{CaptureUse, Gathered};
pub use lent::{BehindSharedRef, Lend};
pub(crate) use offloadable::{Offloadable, Typed};
pub use prediction::{Predicted, Prediction};
pub use probe::{ArrayLevel, Integer, Probe};
pub use read::OwnSubscript;
pub(crate) use reduced::Reducible;
pub(crate) use staging::StagedArrays;
pub use stand_in::ArrayStandIn;
pub(crate) use written::WrittenArray;
pub use written::{Writable, plainly_indexed};

/// A captured place, as a device launch sees it.
trait View {
    /// Hands over its words and arrays.
    fn gather<'v>(&'v mut self, gathered: &mut Gathered<'v>);

    /// Points at staging copies of those of its arrays that are present.
    ///
    /// # Safety
    /// The view is not used once `staging` is gone, and its borrow outlasts `staging`.
    unsafe fn restage(&mut self, staging: &mut StagedArrays);
}
