//! Runs a loop's iterations on the calling thread or on a team of workers.
//!
//! All of it sees a loop only as a [`Work`], so none of it is compiled again for each loop, and any
//! other producer of code can use the team by implementing that trait. `schedule` decides between
//! running inline and sharing, `job` divides the iterations, and `team` and `mailbox` hold the
//! threads. `tests/loom` includes these files, so they name each other through `super`.

pub(crate) mod clock;
mod default_device;
mod distribution;
mod history;
mod job;
mod mailbox;
mod membership;
mod schedule;
mod share;
mod stack;
mod sync;
mod team;

pub use default_device::DefaultDevice;
pub use distribution::Distribution;
pub use history::History;
pub(crate) use membership::Membership;
pub use membership::{num_threads, thread_num};
pub(crate) use schedule::{Schedule, Work};
pub(crate) use stack::{fits_a_worker, with_stack_for};
