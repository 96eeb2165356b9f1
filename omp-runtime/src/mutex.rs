//! Locks that a panic doesn't poison, and that no other thread holds at a fork.

use omp_backend::fork::NoFork;
use std::ops::{Deref, DerefMut};
use std::sync::{MutexGuard, PoisonError};

/// Regions and buffers take locks as a panic drops them, where a second panic would abort.
#[derive(Default)]
pub(crate) struct Mutex<T>(std::sync::Mutex<T>);

pub(crate) struct Guard<'a, T> {
    guard: MutexGuard<'a, T>,
    _no_fork: NoFork,
}

impl<T> Mutex<T> {
    pub(crate) const fn new(value: T) -> Self {
        Self(std::sync::Mutex::new(value))
    }

    pub(crate) fn lock(&self) -> Guard<'_, T> {
        let _no_fork = NoFork::new();
        Guard { guard: self.0.lock().unwrap_or_else(PoisonError::into_inner), _no_fork }
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.guard
    }
}

impl<T> DerefMut for Guard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.guard
    }
}
