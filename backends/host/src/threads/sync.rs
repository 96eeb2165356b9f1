//! All that a team's threads synchronize with. `tests/loom` puts loom's in their place.

pub(crate) use std::sync::atomic::{AtomicPtr, AtomicU8, AtomicU64};
pub(crate) use std::sync::{Condvar, Mutex};
pub(crate) use std::{hint, thread};
