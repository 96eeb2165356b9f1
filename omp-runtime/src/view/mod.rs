//! Views: how a loop's body holds the variables that it captures.
//!
//! Generated code borrows each captured place as a view, and passes the views to the body by value.
//! LLVM then sees that no store changes a pointer or a length, and vectorizes. A view also gives a
//! launch its kernel's arguments (`gather`), and can be pointed at current values (`staging`).
//!
//! The macro doesn't know which view it gets, so all views have methods of the same names.

#![expect(missing_docs, reason = "only generated code names these items")]

mod approximate;
pub mod atomic;
mod claims;
pub mod closure;
mod gather;
mod held;
mod measured;
mod offloadable;
mod prediction;
mod probe;
mod reach;
mod read;
mod reduced;
pub mod route;
mod shared_array;
mod staging;
mod stand_in;
#[cfg(feature = "ndarray")]
mod strided;
#[cfg(feature = "ndarray")]
mod strided_parts;
mod subscript;
mod value;
mod windowed;
mod written;

pub(crate) use claims::{ClaimLease, Claims};
pub(crate) use gather::{CaptureUse, Gathered};
pub use held::{Held, Unheld, WritableStruct};
pub use measured::Measured;
pub(crate) use offloadable::{Offloadable, Typed};
pub use offloadable::{Offloaded, capture_checks};
pub use prediction::{ElementSpan, Predicted, Prediction};
pub use probe::{ArrayLevel, Integer, Probe};
pub use reach::Reach;
pub use read::OwnSubscript;
pub(crate) use reduced::Reducible;
pub use shared_array::{BehindSharedRef, Lend};
pub(crate) use staging::StagedArrays;
pub use stand_in::ArrayStandIn;
pub use subscript::Resliced;
pub(crate) use written::WrittenArray;
pub use written::{Reborrow, Writable, WrittenPlace};

/// What a launch under `#[target]` needs of any view.
trait View {
    /// Adds the capture's by-value words and its arrays to a kernel's arguments.
    fn gather<'v>(&'v mut self, gathered: &mut Gathered<'v>);

    /// Points the view at current values for those of its arrays that are present on a device.
    ///
    /// # Safety
    /// The view must not be used once `staging` is dropped, and its borrow must outlast `staging`.
    unsafe fn restage(&mut self, staging: &mut StagedArrays);
}
