//! A clock that is cheap enough to read around a loop of a few nanoseconds.
//!
//! It only steers the schedule, so it may be off by a factor of two.

/// A time or a duration.
pub(crate) type Ticks = u64;

/// Time-stamp counters run at two to four gigahertz.
pub(crate) const MICROSECOND: Ticks = if cfg!(target_arch = "x86_64") { 3000 } else { 1000 };

#[cfg(target_arch = "x86_64")]
pub(crate) fn now() -> Ticks {
    // SAFETY: every x86-64 CPU has the instruction.
    unsafe { std::arch::x86_64::_rdtsc() }
}

#[cfg(not(target_arch = "x86_64"))]
pub(crate) fn now() -> Ticks {
    use std::{sync::OnceLock, time::Instant};
    static ORIGIN: OnceLock<Instant> = OnceLock::new();
    omp_backend::fork::get_or_init(&ORIGIN, Instant::now).elapsed().as_nanos() as Ticks
}

/// The time since `start`, or zero if the thread has moved to a core whose counter is behind.
pub(crate) fn since(start: Ticks) -> Ticks {
    now().saturating_sub(start)
}
