//! Values, and the places that hold them.
//!
//! Every binding gets [`LocalStorage`], which the optimizer turns back into SSA values. The IR has
//! no pointers, so a reference is the [`Place`] that it points to. A reference that may point to
//! several places carries a run-time selector.

mod access;
mod atomic;
mod captured;
mod input;
mod place;
mod region;
mod rows;
mod sharing;
mod storage;
mod target;
mod team_region;
mod value;
mod variants;

pub use atomic::AtomicOp;
pub use captured::CapturedBinding;
pub use input::Inputs;
pub use place::Place;
pub use region::{MemoryPlace, MemoryRegion, primitives};
pub use sharing::Sharing;
pub use storage::LocalStorage;
pub use value::{RecordShape, Value};
pub use variants::variant_named;
