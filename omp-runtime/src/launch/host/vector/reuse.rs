//! Keeps a launch's bound code for the next one, which mostly has the same numbers and arrays. That
//! saves binding it again, and other threads then still have it in their caches.

use super::VectorLaunch;
use std::ops::{Deref, DerefMut};

/// A launch's sole use of its vector code. It goes back to the loop's cache when it is dropped.
pub struct VectorLease(Option<Box<VectorLaunch>>);

impl VectorLease {
    pub(super) fn new(launch: Box<VectorLaunch>) -> Self {
        Self(Some(launch))
    }
}

impl Deref for VectorLease {
    type Target = VectorLaunch;

    fn deref(&self) -> &VectorLaunch {
        self.0.as_ref().expect("only `drop` takes it")
    }
}

impl DerefMut for VectorLease {
    fn deref_mut(&mut self) -> &mut VectorLaunch {
        self.0.as_mut().expect("only `drop` takes it")
    }
}

impl Drop for VectorLease {
    fn drop(&mut self) {
        if let Some(launch) = self.0.take() {
            launch.finish();
        }
    }
}
