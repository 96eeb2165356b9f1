//! What a marked loop runs over. Generated code evaluates its ranges and slices with these before
//! it makes a launch.

#![expect(missing_docs, reason = "only generated code names these items")]

mod axis;
mod collapsed;
mod slices;
pub mod traversed;
#[cfg(feature = "ndarray")]
pub(crate) mod traversed_arrays;
mod whole_array;

pub use axis::{Axis, Bounds, Counter};
pub use collapsed::{has_the_same_items_in_each_row, is_a_range};
pub use slices::{Pieces, cut, held_elements, slice_of};
pub(crate) use whole_array::OfSlices;
pub use whole_array::{SliceMethods, are_of_slices, check_copy};
