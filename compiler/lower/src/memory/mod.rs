//! Values, and the places that hold them.
//!
//! Every binding gets [`Storage`], and the optimizer turns that back into plain values. The IR has
//! no pointers, so a reference is the [`Place`] that it points to. One that may point to several
//! carries a selector.

mod access;
mod atomic;
mod captured;
mod input;
mod place;
mod region;
mod shared;
mod sharing;
mod storage;
mod target;
mod value;

pub use atomic::Update;
pub use captured::Captured;
pub use input::Inputs;
pub use place::Place;
pub use region::{Memory, Region, primitives};
pub use sharing::Sharing;
pub use storage::Storage;
pub use value::{Shape, Value};
