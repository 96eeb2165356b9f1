//! What the test-only stand-ins for GPU drivers share: tracked [`Memory`], a [`Timeline`] of
//! deferred work, and injected [`Failures`].
//!
//! | Variable | Meaning |
//! |---|---|
//! | `OMP_STAND_IN_FAIL` | See [`Failures`]. |
//! | `OMP_STAND_IN_MEMORY` | The device's memory, in MiB. |
//! | `OMP_STAND_IN_TRACE` | If it is set, each call is printed. |

#![cfg(unix)]

mod failures;
mod memory;
mod timeline;

pub use failures::{FAIL_VARIABLE, Failures, INJECTED, LaunchFailure};
pub use memory::{BadAddress, GARBAGE, Memory, PINNED_MEMORY};
pub use timeline::{Mark, Timeline};

/// A variable's value in lower case and without surrounding spaces, unless that leaves nothing.
pub fn setting(name: &str) -> Option<String> {
    Some(std::env::var(name).ok()?.trim().to_ascii_lowercase()).filter(|value| !value.is_empty())
}

/// The bytes of the device's memory, which are `usual` unless `OMP_STAND_IN_MEMORY` is set.
pub fn device_memory(usual: u64) -> u64 {
    match setting("OMP_STAND_IN_MEMORY").map(|mebibytes| mebibytes.parse::<u32>()) {
        None => usual,
        Some(Ok(mebibytes)) => u64::from(mebibytes) << 20,
        Some(Err(_)) => misuse("OMP_STAND_IN_MEMORY is not a number of MiB"),
    }
}

/// Ends the process over a call that breaks the driver's rules. An error code could be ignored, or
/// hidden by a fallback to the host.
pub fn misuse(what: impl std::fmt::Display) -> ! {
    eprintln!("stand-in driver: misuse: {what}");
    std::process::abort()
}
