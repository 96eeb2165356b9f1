//! OpenMP's data environment: which host arrays have a copy on a device, and when data moves.
//!
//! Arrays are known by their ranges of host addresses. An address is only ever a key: host memory
//! is read and written through a live [`HostSlice`] or [`HostSliceMut`].

mod clause;
mod entry;
mod fallback;
mod host_slice;
mod loop_array;
mod loop_mapping;
mod mapped;
mod name;
mod present_table;
mod region;
mod residence;
mod storage;
#[cfg(test)]
mod tests;
mod update;

pub use clause::MapType;
pub use host_slice::{HostSlice, HostSliceMut};
pub use mapped::Mapped;
pub(crate) use name::Name;
pub(crate) use present_table::PresentTable;
pub use region::Region;
pub use update::{update_device, update_host};
#[cfg_attr(not(test), expect(unused_imports))]
pub(crate) use {
    clause::Clause,
    loop_array::{HostArray, LoopArray},
    loop_mapping::LoopMapping,
};
