//! The runtime's internal errors, their messages, and their conversion to panics.

use crate::catch::{self, ErrorKind};
use crate::data::ArrayName;
use crate::device::Device;
use crate::launch::Site;

pub(crate) type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Error {
    #[error("{variable}={value:?} is not valid: {cause}")]
    BadSetting { variable: &'static str, value: String, cause: String },
    #[error(
        "OMP_DEFAULT_DEVICE={selector} names a device that is missing: {cause}\n\
         Set it to one that is available: {available}"
    )]
    MissingDevice { selector: String, cause: String, available: String },
    #[error(
        "OMP_TARGET_OFFLOAD=mandatory, but there is no GPU to offload to:{causes}\n\
         Unset OMP_TARGET_OFFLOAD to run on the host."
    )]
    NoDevice { causes: String },
    #[error("{device} can't be opened: {cause}")]
    Open { device: Device, cause: omp_backend::Error },
    #[error(transparent)]
    Backend(#[from] omp_backend::Error),
    #[error("{bytes} bytes are more than the device allows in one allocation ({limit} bytes)")]
    TooLarge { bytes: u64, limit: u64 },
    #[error(
        "the device has no room for {bytes} more bytes: it has {memory} in all, and this program's \
         data takes {used}"
    )]
    NoRoom { bytes: u64, used: u64, memory: u64 },
    #[error("{name} can't be mapped on {device}: {cause}")]
    Mapping { name: ArrayName, device: Device, cause: Box<Error> },
    #[error(
        "{name} partly overlaps {present}, which is already present on the device. Map the whole \
         array first, or use only the part that is mapped."
    )]
    PartialOverlap { name: ArrayName, present: ArrayName },
    #[error(
        "{name} (elements of `{element}`) lies in the memory of {present} (elements of \
         `{present_element}`), which is present on the device, and their elements don't match. \
         Use a mapped array only as its own element type, and don't free it while it is mapped."
    )]
    TypeMismatch {
        name: ArrayName,
        element: &'static str,
        present: ArrayName,
        present_element: &'static str,
    },
    #[error(
        "{name} is mapped as `present`, but is not present on {device}. Map it in an enclosing \
         `#[target_data]`, or keep it in a `Mapped`."
    )]
    NotPresent { name: ArrayName, device: Device },
    #[error(
        "{name} was resized or moved by other code while it was mapped. Change it directly in the \
         region or outside it, and swap it only with another mapped array."
    )]
    Moved { name: ArrayName },
    #[error(
        "a `#[target_data]` region was left without copying {name} back, so the device's results \
         are lost. A `return`, `?`, `break` or `continue` inside a macro can't be seen: write it \
         directly in the region."
    )]
    ResultsLost { name: ArrayName },
    #[error(
        "{name} has results on the device that would be lost, since it is shared. Call \
         `update_host` on it before `into_inner`, or drop it to discard them."
    )]
    ResultsUnread { name: ArrayName },
    #[error(
        "this uses an array whose newest values are on a device, in a way that can't be given \
         them. Call `update_host` on the array first, or name the array itself, as in `a[i]` or \
         `a.iter()`."
    )]
    Stale,
    #[error(
        "{name} is already present on the device, as {present}. Associate an array that is not \
         mapped."
    )]
    AlreadyPresent { name: ArrayName, present: ArrayName },
    #[error("the memory of {device} has no addresses, so it can't be shared with other code")]
    NoAddresses { device: Device },
    #[error(
        "{at} may have a race: {meeting}. {}", if *can_claim { "If iterations never meet, add the clause `independent`, which checks that as the loop runs." } else { "Give each iteration elements of its own, or vouch for the loop with `unsafe(independent)`." }
)]
    Race { at: String, meeting: String, can_claim: bool },
    #[error(transparent)]
    Lowering(#[from] omp_lower::Unsupported),
    #[error(transparent)]
    Handover(omp_lower::Handover),
    #[error(
        "{0} checks its subscripts as it runs, and so has at most 2^30 - 1 iterations; split it"
    )]
    TooManyClaims(String),
    #[error(
        "a struct that a loop writes through its methods borrows an array whose current values are on a device; call `update_host` on that array first"
    )]
    HeldStale,
    #[error("a loop on a device has at most {0} iterations")]
    TooManyIterations(u64),
    #[error(
        "its driver ends a thread's loops after {0} iterations in all, and this one needs more \
         (a newer Mesa has no such limit)"
    )]
    LoopBudget(u32),
    #[error("{at} can't run on {device}: {cause}")]
    CannotRun { at: String, device: Device, cause: Box<Error> },
    #[error("{at} failed on {device} once it had begun, so its results are lost: {cause}")]
    Interrupted { at: String, device: Device, cause: Box<Error> },
}

impl Error {
    /// Whether the device failed rather than the program, so that the host could do the work.
    pub(crate) fn is_device_failure(&self) -> bool {
        matches!(
            self,
            Self::Open { .. }
                | Self::Backend(_)
                | Self::TooLarge { .. }
                | Self::NoRoom { .. }
                | Self::Mapping { .. }
                | Self::Lowering(_)
                | Self::Handover(_)
                | Self::TooManyIterations(_)
                | Self::LoopBudget(_)
        )
    }

    /// Whether compiling the kernel again would fail again.
    pub(crate) fn is_unsupported(&self) -> bool {
        use omp_backend::Error::{Unavailable, Unsupported};
        matches!(self, Self::Lowering(_) | Self::Backend(Unsupported(_) | Unavailable(_)))
    }

    /// Wraps a device's failure with the name of the array that was being mapped.
    pub(crate) fn while_mapping(self, name: ArrayName, device: Device) -> Self {
        match self {
            Self::Backend(_) | Self::TooLarge { .. } | Self::NoRoom { .. } => {
                Self::Mapping { name, device, cause: Box::new(self) }
            }
            other => other,
        }
    }

    /// Wraps a device's failure in the middle of a loop, when it is too late to fall back to the
    /// host.
    pub(crate) fn interrupting(self, site: &Site, device: Device) -> Self {
        Self::Interrupted { at: site.to_string(), device, cause: Box::new(self) }
    }

    /// Panics at the user's call.
    #[cold]
    #[track_caller]
    pub(crate) fn raise(self) -> ! {
        catch::raise(self.kind(), &self)
    }

    fn kind(&self) -> ErrorKind {
        use omp_backend::Error::{Driver, NoRoomForCode, OutOfMemory, Unavailable, Unsupported};
        match self {
            Self::BadSetting { .. } => ErrorKind::Setting,
            Self::MissingDevice { .. }
            | Self::NoDevice { .. }
            | Self::Open { .. }
            | Self::Backend(Unavailable(_)) => ErrorKind::Unavailable,
            Self::TooLarge { .. }
            | Self::NoRoom { .. }
            | Self::Backend(OutOfMemory { .. } | NoRoomForCode) => ErrorKind::OutOfMemory,
            Self::NoAddresses { .. }
            | Self::Lowering(_)
            | Self::Handover(_)
            | Self::TooManyIterations(_)
            | Self::LoopBudget(_)
            | Self::Backend(Unsupported(_)) => ErrorKind::Unsupported,
            Self::Interrupted { .. } | Self::Backend(Driver { .. }) => ErrorKind::Driver,
            Self::PartialOverlap { .. }
            | Self::TypeMismatch { .. }
            | Self::NotPresent { .. }
            | Self::Moved { .. }
            | Self::ResultsLost { .. }
            | Self::ResultsUnread { .. }
            | Self::Stale
            | Self::HeldStale
            | Self::AlreadyPresent { .. } => ErrorKind::Mapping,
            Self::Race { .. } | Self::TooManyClaims(_) => ErrorKind::Race,
            Self::Mapping { cause, .. } | Self::CannotRun { cause, .. } => cause.kind(),
        }
    }
}

pub(crate) trait OrPanic<T> {
    /// The value, or a panic at the user's call.
    #[track_caller]
    fn or_panic(self) -> T;
}

impl<T> OrPanic<T> for Result<T> {
    fn or_panic(self) -> T {
        match self {
            Ok(value) => value,
            Err(error) => error.raise(),
        }
    }
}
