//! Whether the host may run a loop that a device has failed to, and the warning if it does.

use crate::device::Device;
use crate::error::{Error, Result};
use crate::launch::Site;
use crate::observe::{self, EventKind};
use crate::runtime::Runtime;
use crate::warning::warn_once;

/// A device's failure that has left all data as it was, so that the host can run the loop.
pub struct Fallback {
    site: &'static Site,
    device: Device,
    reason: Error,
}

impl Fallback {
    /// Fails if `cause` is not the device's fault, or if the program has forbidden fallbacks.
    #[cold]
    pub fn new(
        runtime: &Runtime,
        site: &'static Site,
        device: Device,
        cause: Error,
    ) -> Result<Self> {
        if !cause.is_device_failure() {
            return Err(cause);
        }
        let reason = Error::CannotRun { at: site.to_string(), device, cause: Box::new(cause) };
        if runtime.may_fall_back() { Ok(Self { site, device, reason }) } else { Err(reason) }
    }

    pub fn into_error(self) -> Error {
        self.reason
    }

    #[cold]
    pub fn warn(&self) {
        let Self { site, device, reason } = self;
        observe::emit(*device, || EventKind::FellBack { reason: reason.to_string() });
        let message = format_args!("{reason}; using the host instead");
        match reason {
            // A device that can't be opened fails every loop, so it gets one warning in all.
            Error::CannotRun { cause, .. } if matches!(**cause, Error::Open { .. }) => {
                warn_once(*device, message)
            }
            _ => warn_once((*device, site.identity()), message),
        }
    }
}
