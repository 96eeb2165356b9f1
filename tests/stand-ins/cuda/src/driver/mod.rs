//! The driver's state, and the rules that all its functions share.

/// Defines exported functions. Each body runs under the driver's lock, once what it `needs` has
/// been checked, and gives an [`Outcome`].
macro_rules! export {
    ($(
        fn $name:ident($driver:pat $(, $parameter:ident: $ty:ty)* $(,)?)
        needs $needs:ident $body:block
    )+) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($parameter: $ty),*) -> u32 {
            super::enter(stringify!($name), super::Needs::$needs, |$driver| $body)
        }
    )+};
}

mod code;
mod context;
mod device;
mod memory;
mod module;
mod stream;

use code::Code;
use context::Context;
use omp_stand_in::{Failures, misuse};
use std::cell::Cell;
use std::fmt::Display;
use std::sync::{LazyLock, Mutex};

type Outcome = Result<(), Code>;

/// A context, stream, event, module or function. No number is used twice.
type Handle = usize;

struct Driver {
    failures: Failures,
    initialized: bool,
    /// The primary context, while it is retained.
    context: Option<Context>,
    handles: Handle,
}

/// What must be in place before a function is called.
#[derive(PartialEq, PartialOrd)]
enum Needs {
    Nothing,
    Initialization,
    /// A current context. A device that has been lost makes the call fail.
    Context,
}

thread_local! {
    static CALL: Cell<&'static str> = const { Cell::new("") };
}

static DRIVER: LazyLock<Mutex<Driver>> = LazyLock::new(|| {
    let failures = Failures::from_env();
    Mutex::new(Driver { failures, initialized: false, context: None, handles: 0x1000 })
});

fn enter(name: &'static str, needs: Needs, body: impl FnOnce(&mut Driver) -> Outcome) -> u32 {
    CALL.set(name);
    let driver = &mut *DRIVER.lock().expect("a panic in the driver ends the process");
    require(needs == Needs::Nothing || driver.initialized, "cuInit has not succeeded");
    if needs == Needs::Context
        && let Some(code) = driver.current().lost
    {
        return code as u32;
    }
    let injected = driver.failures.call(name.trim_end_matches("_v2"));
    injected.unwrap_or_else(|| body(driver).map_or_else(|code| code as u32, |()| 0))
}

impl Driver {
    fn new_handle(&mut self) -> Handle {
        self.handles += 8;
        self.handles
    }
}

/// Ends the process, blaming the call that this thread is making.
fn reject(what: impl Display) -> ! {
    misuse(format_args!("{}: {what}", CALL.get()))
}

fn require(condition: bool, otherwise: &str) {
    if !condition {
        reject(otherwise);
    }
}

/// A pointer through which a function gives a result.
#[repr(transparent)]
struct Out<T>(*mut T);

impl<T> Out<T> {
    fn set(self, value: T) -> Outcome {
        require(!self.0.is_null() && self.0.is_aligned(), "the result's pointer is bad");
        // SAFETY: only the driver's callers make an `Out`, and the API has them provide room.
        unsafe { self.0.write(value) };
        Ok(())
    }
}
