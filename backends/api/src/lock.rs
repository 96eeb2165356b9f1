//! Locks that a panic doesn't poison.
//!
//! Regions, buffers and queues take locks in their destructors, where a second panic would abort.

use crate::fork::NoFork;
use std::ops::{Deref, DerefMut};
use std::sync::{self, PoisonError};

/// Locks `mutex` even if it is poisoned. Its state must be consistent wherever a panic can occur.
///
/// This is enough for a back end's locks, since a forked child never calls its parent's drivers.
pub fn lock<T>(mutex: &sync::Mutex<T>) -> sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A mutex for state that a forked child goes on using: a `fork` waits until it is unlocked.
#[derive(Default)]
pub struct Mutex<T>(sync::Mutex<T>);

/// Holds a [`Mutex`], and delays other threads' forks, until it is dropped.
pub struct MutexGuard<'a, T> {
    guard: sync::MutexGuard<'a, T>,
    _no_fork: NoFork,
}

impl<T> Mutex<T> {
    /// An unlocked mutex around `value`.
    pub const fn new(value: T) -> Self {
        Self(sync::Mutex::new(value))
    }

    /// Waits for any fork in progress, and then locks as [`lock()`] does.
    pub fn lock(&self) -> MutexGuard<'_, T> {
        let _no_fork = NoFork::new();
        MutexGuard { guard: lock(&self.0), _no_fork }
    }
}

impl<T> Deref for MutexGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.guard
    }
}

impl<T> DerefMut for MutexGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.guard
    }
}
