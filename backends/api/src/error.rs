//! What can go wrong in a back end.

/// The result of a back end's operation.
pub type Result<T> = std::result::Result<T, Error>;

/// A back end's failure. Each says what happened and, where it can, what to do.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// There is no driver, no compiler or no usable device. The text says why, and how to fix it.
    #[error("{0}")]
    Unavailable(String),
    /// An allocation failed. The device is still usable.
    #[error("the device has no room for {bytes} more bytes")]
    OutOfMemory {
        /// The size of the request.
        bytes: u64,
    },
    /// Loading a kernel failed for lack of memory. It may succeed once some is freed.
    #[error("the device has no room for the kernel's code; free some of its memory")]
    NoRoomForCode,
    /// This kernel can't be built or loaded for this device. The device is still usable.
    #[error("{0}")]
    Unsupported(String),
    /// A driver call failed.
    #[error("{call} failed with {code}: {advice}")]
    Driver {
        /// The driver's function.
        call: &'static str,
        /// The driver's name and number for the failure.
        code: String,
        /// The likely cause, and how to fix it.
        advice: String,
    },
}
