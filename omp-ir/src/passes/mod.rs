//! Transformations that all back ends share. Each takes a valid kernel and leaves a valid one.

mod detect_cut_loops;
mod flatten_exits;
mod widen_storage;

pub use detect_cut_loops::detect_cut_loops;
pub use flatten_exits::flatten_exits;
pub use widen_storage::widen_storage;
