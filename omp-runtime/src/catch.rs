//! The library's errors as values.
//!
//! An error is always raised as a panic whose payload is its message, even inside [`catch`]. So it
//! crosses threads and other libraries as any panic does, and `catch` recognizes it by its text.

use crate::warning::warn_once;
use omp_backend::Mutex;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::mem::ManuallyDrop;
use std::panic::{self, AssertUnwindSafe};
use std::thread;

const PREFIX: &str = "omp: ";

/// The kind of each error raised so far, keyed by the hash of its message.
static RAISED: Mutex<BTreeMap<u64, ErrorKind>> = Mutex::new(BTreeMap::new());

thread_local! {
    /// Inside [`catch`], the messages that were raised without being printed. It has no destructor,
    /// so it is still usable while the thread's other locals are destroyed.
    static UNPRINTED: ManuallyDrop<Cell<Option<Vec<String>>>> =
        const { ManuallyDrop::new(Cell::new(None)) };
}

/// Why the library could not go on. It displays as the panic's message would, without `omp: `.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An `OMP_` variable has a bad value.
    Setting,
    /// The device is missing, or can't be opened.
    Unavailable,
    /// The device has no room for the data.
    OutOfMemory,
    /// The loop needs something that the device lacks, or is past one of its limits.
    Unsupported,
    /// The driver failed, or the device was lost.
    Driver,
    /// The program broke a rule of mapping, as by resizing a mapped vector.
    Mapping,
    /// Offload is mandatory, and the loop's iterations may conflict.
    Race,
}

impl Error {
    /// What kind of error it is.
    #[must_use]
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

/// Runs `work`, and returns an error of the library as a value instead of panicking.
///
/// Your own panics pass through, and so do a kernel's. A fallback to the host is not an error. A
/// `nowait` loop fails where it is waited for, so call [`taskwait`](crate::taskwait) inside.
///
/// After an error every array holds valid values, but those that `work` writes are unspecified.
/// The regions that it had entered are released without copying. Nothing is printed, unless the
/// error arose on another thread and its panic was passed on, as rayon does.
///
/// With `panic = "abort"` nothing can be caught: the error is printed, and ends the process.
///
/// ```
/// # use omp_runtime as omp;
/// match omp::catch(|| omp::Mapped::to(vec![0.0f32; 1000])) {
///     Ok(values) => assert_eq!(values.len(), 1000),
///     Err(error) if error.kind() == omp::ErrorKind::OutOfMemory => println!("try a smaller grid"),
///     Err(error) => println!("{error}"),
/// }
/// ```
///
/// # Errors
/// The error that ended `work`.
pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Error> {
    let outer = replace_unprinted(Some(Vec::new()));
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    let last = outcome.as_ref().err().and_then(|payload| payload.downcast_ref::<String>());
    // Print the errors whose panics other code caught, as rayon does for a job that this thread
    // stole. They would otherwise never be seen.
    for stray in replace_unprinted(outer).iter().flatten().filter(|&it| Some(it) != last) {
        warn_once(stray, &stray[PREFIX.len()..]);
    }
    let error = last.and_then(|text| recognize(text));
    outcome.map_err(|payload| error.unwrap_or_else(|| panic::resume_unwind(payload)))
}

/// Panics at the user's call site. Inside [`catch`] it skips the panic hook, and so prints nothing.
#[track_caller]
pub(crate) fn raise(kind: ErrorKind, message: &dyn std::fmt::Display) -> ! {
    let text = format!("{PREFIX}{message}");
    RAISED.lock().insert(hash(&text), kind);
    if cfg!(panic = "unwind")
        && !thread::panicking()
        && let Some(mut unprinted) = replace_unprinted(None)
    {
        if !unprinted.contains(&text) {
            unprinted.push(text.clone());
        }
        replace_unprinted(Some(unprinted));
        panic::resume_unwind(Box::new(text));
    }
    panic::panic_any(text)
}

fn recognize(text: &str) -> Option<Error> {
    let kind = *RAISED.lock().get(&hash(text))?;
    Some(Error { kind, message: text.strip_prefix(PREFIX)?.to_owned() })
}

fn replace_unprinted(messages: Option<Vec<String>>) -> Option<Vec<String>> {
    UNPRINTED.with(|unprinted| unprinted.replace(messages))
}

fn hash(text: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(text)
}
