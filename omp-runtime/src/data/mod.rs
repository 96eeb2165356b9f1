//! OpenMP's data environment: which host arrays have a copy on a device, and when data moves.
//!
//! Arrays are known by their ranges of host addresses. An address is only ever a key: host memory
//! is read through a live `&`, and written through a live `&mut`.
//!
//! Each entry of a present table records, by range, which side has the newer values, and
//! `coherence` brings a side up to date before it is used. These terms recur:
//!
//! - *Results* are values that a device wrote and the host lacks. The host's copy is *stale* there.
//! - A *mirror* is a second host buffer with the current values, for host code that has only a `&`
//!   to a stale array.
//! - A *loan* is a range to which host code keeps a `&mut`. Writes through that can't be seen, so
//!   each loop copies the range in and out until the `Lender` ends the loan.
//! - A *shortcut* is a thread's cached answer that a range can be used without taking any lock.

mod activity;
mod audit;
mod branch;
mod checking_loop;
mod clause;
mod coherence;
mod entry;
pub mod host_code;
mod host_slice;
mod lender;
mod loop_array;
mod loop_mapping;
mod mappable;
mod mapped;
mod mapped_fields;
mod mirror;
mod name;
mod nowait;
pub(crate) mod packed_view;
mod part;
mod pointers;
mod present_table;
mod reach;
mod region;
mod residence;
mod resident;
mod restaged;
mod shortcut;
mod storage;
#[cfg(test)]
mod tests;
mod type_names;
mod update;

pub(crate) use activity::{Activity, is_idle};
pub(crate) use audit::Audit;
pub use branch::branch;
pub use clause::MapType;
pub(crate) use coherence::with_current;
pub(crate) use host_code::current;
pub(crate) use host_slice::HostExtent;
pub use host_slice::{HostSlice, HostSliceMut};
pub use lender::Lender;
pub(crate) use loop_array::{HostArray, LoopArray};
pub(crate) use loop_mapping::LoopMapping;
pub use mappable::{Mappable, MappableView};
pub use mapped::Mapped;
pub(crate) use name::ArrayName;
pub use nowait::{update_device_nowait, update_host_during};
pub(crate) use present_table::PresentTable;
pub use region::Region;
pub use resident::Resident;
pub(crate) use restaged::Copies;
pub use update::{update_device, update_host};

/// What logs and profiles call the copies that host statements cause.
const HOST_CODE: &str = "host code";
