//! OpenMP's data environment: which host arrays have a copy on a device, and when data moves.
//!
//! Arrays are known by their ranges of host addresses. An address is only ever a key: host memory
//! is read through a live `&`, and written through a live `&mut`.
//!
//! Each entry knows, by range, which side is newer, and `coherence` brings a side up to date before
//! it is used. Host code with only a `&` reads a `mirror`. One that keeps a `&mut` has a `lender`.

mod activity;
mod audit;
mod branch;
mod clause;
mod coherence;
mod entry;
mod fallback;
pub mod host_code;
mod host_slice;
mod lender;
mod loop_array;
mod loop_mapping;
mod mappable;
mod mapped;
mod mirror;
mod name;
mod nowait;
mod part;
mod pointers;
mod present_table;
mod region;
mod residence;
mod resident;
mod shortcut;
mod stand_in;
mod storage;
#[cfg(test)]
mod tests;
mod update;

pub(crate) use activity::{Activity, is_idle};
pub(crate) use audit::Audit;
pub use branch::branch;
pub use clause::MapType;
pub(crate) use host_code::current;
pub(crate) use host_slice::Extent;
pub use host_slice::{HostSlice, HostSliceMut};
pub use lender::Lender;
pub(crate) use loop_array::{HostArray, LoopArray};
pub(crate) use loop_mapping::LoopMapping;
pub use mappable::Mappable;
pub use mapped::Mapped;
pub(crate) use name::Name;
pub use nowait::{update_device_nowait, update_host_during};
pub(crate) use present_table::PresentTable;
pub use region::Region;
pub use resident::Resident;
pub(crate) use stand_in::Copies;
pub use update::{update_device, update_host};

/// What logs and profiles call the copies that host statements cause.
const HOST_CODE: &str = "host code";
