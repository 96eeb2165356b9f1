//! Transformations that all back ends share. Each takes a valid kernel and leaves a valid one.

mod avoid_nvidia_faults;
mod bounds;
mod detect_cut_loops;
mod expand_divisions;
mod flatten_exits;
mod hoist_accesses;
mod hoist_invariants;
mod mark_read_only;
mod narrow_offsets;
mod optimize;
mod prune_parameters;
mod ranges;
mod remove_idle_barriers;
mod rewrite;
mod share_addresses;
mod split_atomics;
mod structure;
mod unroll_counted_loops;
mod widen_storage;

pub use avoid_nvidia_faults::avoid_nvidia_faults;
pub use detect_cut_loops::detect_cut_loops;
pub use expand_divisions::expand_divisions;
pub use flatten_exits::flatten_exits;
pub use hoist_accesses::hoist_accesses;
pub use hoist_invariants::{Preamble, hoist_invariants};
pub use mark_read_only::mark_read_only;
pub use narrow_offsets::narrow_offsets;
pub use optimize::optimize;
pub use prune_parameters::{KeptParameters, prune_parameters};
pub use ranges::{LaunchRanges, fold_conditions, narrow_integers};
pub use remove_idle_barriers::remove_idle_barriers;
pub use share_addresses::share_addresses;
pub use split_atomics::split_atomics;
pub use structure::structure;
pub use unroll_counted_loops::unroll_counted_loops;
pub use widen_storage::widen_storage;
