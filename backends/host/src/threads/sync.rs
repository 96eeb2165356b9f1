//! The synchronization primitives that a team uses. `tests/loom` replaces them with loom's.

pub(crate) use std::sync::atomic::{AtomicPtr, AtomicU8, AtomicU64};
pub(crate) use std::sync::{Condvar, Mutex};
pub(crate) use std::{hint, thread};
