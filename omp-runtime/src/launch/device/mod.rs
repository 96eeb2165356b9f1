//! A launch's way on a device.
//!
//! `run` maps the arrays, queues the kernels and reads the results. It gets the kernels from
//! `cache`, which compiles them or finds them `embedded`, and the grid from `teams`. If the device
//! fails before any data has changed, `fallback` decides whether the host takes over.

mod cache;
mod embedded;
mod fallback;
mod run;
mod teams;

pub(super) use cache::KernelCache;
pub(super) use fallback::Fallback;
pub(super) use run::{DeviceRun, Fold};
pub(super) use teams::bytes_per_team;
