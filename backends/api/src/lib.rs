//! The interface between omp-offload's runtime and its back ends.
//!
//! A [`Backend`] finds devices and compiles for architectures by name. An [`Adapter`] describes one
//! device, and opens it as a [`Queue`], which holds memory and runs kernels.

mod backend;
mod disk_cache;
pub mod embedded;
mod error;
pub mod fork;
mod lock;
mod mapped;
mod queue;
mod staging;
mod stream;
mod switch;
pub mod thresholds;

pub use backend::{Adapter, Backend, DeviceInfo, DeviceKind, Image, Location, Vendor};
pub use disk_cache::DiskCache;
pub use error::{Error, Result};
pub use lock::{Mutex, MutexGuard, lock};
pub use mapped::MappedBlocks;
pub use omp_ir::MAX_PARAMETERS;
pub use queue::{Allocation, Bytes, Dispatch, HostCopy, Pointer, Program, Queue};
pub use staging::Staging;
pub use stream::Stream;
pub use switch::switch;
