//! A thread's default device, which the workers of its loops inherit, as in OpenMP.

use std::any::Any;
use std::cell::Cell;

/// Where a thread has chosen to run its marked loops.
#[derive(Clone, Copy, Debug)]
pub enum DefaultDevice {
    /// The thread has not chosen, so the process's default applies.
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
    /// The calling thread's default device.
    #[inline]
    pub fn get() -> Self {
        CHOSEN.get()
    }

    /// Makes this the calling thread's default device, and gives the former one.
    #[inline]
    pub fn install(self) -> Self {
        CHOSEN.replace(self)
    }
}
