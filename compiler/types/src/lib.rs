//! How generated code tells omp-offload the types and callees of a kernel.
//!
//! The macro writes the kernel a second time, as a [`witness`] that is type-checked and never run.
//! Inference fills the witness's slots, and the traits here turn them into a [`Description`], or
//! into a compile error at the user's expression.

extern crate self as omp;

mod callee;
mod capture;
mod coercion;
#[cfg(feature = "num-complex")]
mod complex;
pub mod decoy;
mod description;
mod device_copy;
mod device_type;
pub mod dispatch;
mod equality;
pub mod fallible;
pub mod field;
#[cfg(any(feature = "glam", feature = "half"))]
mod foreign;
mod freeze;
pub mod gate;
pub mod inherited;
pub mod intrinsic;
pub mod lookup;
pub mod named;
pub mod needs;
mod overflowing;
pub mod overload;
pub mod packed;
pub mod parameter;
pub mod provided;
mod ranges;
pub mod receiver;
pub mod report;
mod scattered;
mod sequences;
mod skeleton;
mod std_types;
#[cfg(feature = "ndarray")]
pub mod strided;
mod total;
pub mod traits;
mod tuple;
mod types;
pub mod undescribed;
pub mod variants;
pub mod witness;

pub use capture::{Capture, Stager, ViewStruct, Visitor, restage_struct, visit_struct};
pub use description::{Callee, Constant, Describe, Description, Fact, Identity, Reporter};
pub use description::{DoubleRounding, Foreign};
pub use device_copy::{DeviceCopy, Words, variant_of};
pub use device_type::{DeviceType, KernelIterator};
pub use freeze::freeze;
pub use parameter::{DeviceView, KernelInto};
pub use scattered::{Placement, Scattered};
pub use traits::{Implementation, Traits};
pub use types::*;
pub use variants::Tag;

/// Whether glam is in use, and was built with the checks of its feature `glam-assert`.
pub fn glam_has_assertions() -> bool {
    #[cfg(feature = "glam")]
    return foreign::glam::has_assertions();
    #[cfg(not(feature = "glam"))]
    false
}

/// The path that `#[declare_target]` expands to, so that this crate can use the macro itself.
#[cfg(any(feature = "ndarray", feature = "num-complex"))]
mod __private {
    pub use crate as front;
}
