//! A thread's default device, which the members of its loops inherit, as in OpenMP.

use std::any::Any;
use std::cell::Cell;

/// Where a thread has chosen to run its marked loops.
#[derive(Clone, Copy, Debug)]
pub enum DefaultDevice {
    /// It has not chosen.
    Unset,
    /// On host threads.
    Host,
    /// On a device, whose type only the runtime knows.
    Offload(&'static (dyn Any + Send + Sync)),
}

thread_local! {
    static CHOSEN: Cell<DefaultDevice> = const { Cell::new(DefaultDevice::Unset) };
}

impl DefaultDevice {
    /// The calling thread's.
    #[inline]
    pub fn get() -> Self {
        CHOSEN.get()
    }

    /// Makes it the calling thread's, and gives the former one.
    #[inline]
    pub fn install(self) -> Self {
        CHOSEN.replace(self)
    }
}
