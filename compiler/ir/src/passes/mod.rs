//! Transformations that all back ends share. Each takes a valid kernel and leaves a valid one.

mod avoid_wide_idioms;
mod bounds;
mod detect_cut_loops;
mod expand_divisions;
mod hoist_invariants;
mod flatten_exits;
mod mark_read_only;
mod narrow_offsets;
mod optimize;
mod prune_parameters;
mod remove_idle_barriers;
mod rewrite;
mod share_addresses;
mod split_atomics;
mod structure;
mod widen_storage;

pub use avoid_wide_idioms::avoid_wide_idioms;
pub use detect_cut_loops::detect_cut_loops;
pub use expand_divisions::expand_divisions;
pub use hoist_invariants::{Preamble, hoist_invariants};
pub use flatten_exits::flatten_exits;
pub use mark_read_only::mark_read_only;
pub use narrow_offsets::narrow_offsets;
pub use optimize::optimize;
pub use prune_parameters::{KeptParameters, prune_parameters};
pub use remove_idle_barriers::remove_idle_barriers;
pub use share_addresses::share_addresses;
pub use split_atomics::split_atomics;
pub use structure::structure;
pub use widen_storage::widen_storage;
