//! The functions of `libamdhip64`. Their callers owe what `hip_runtime_api.h` says.

mod device;
mod memory;
mod module;
mod stream;

use crate::kernel::Program;
use crate::pose::POSE;
use omp_stand_in::{BadAddress, Failures, Mark, Memory, PINNED_MEMORY, Timeline, misuse};
use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::{LazyLock, Mutex};
use stream::Work;

/// A `hipError_t`.
type Status = u32;
type Outcome = Result<(), Status>;

const INVALID_VALUE: Status = 1;
const OUT_OF_MEMORY: Status = 2;
const INVALID_CONFIGURATION: Status = 9;
const NO_DEVICE: Status = 100;
const INVALID_DEVICE: Status = 101;
const INVALID_IMAGE: Status = 200;
const NO_BINARY_FOR_GPU: Status = 209;
const NOT_FOUND: Status = 500;
const LAUNCH_OUT_OF_RESOURCES: Status = 701;
const LAUNCH_FAILURE: Status = 719;

/// A stream, an event, a module or a function. No number is used twice.
type Handle = usize;

struct State {
    failures: Failures,
    is_lost: bool,
    device: Memory,
    pinned: Memory,
    streams: BTreeMap<Handle, Timeline<Work>>,
    /// Where each event was last recorded.
    events: BTreeMap<Handle, Option<(Handle, Mark)>>,
    /// A module's one function has the next handle.
    modules: BTreeMap<Handle, Program>,
    handles: Handle,
}

thread_local! {
    static HAS_DEVICE: Cell<bool> = const { Cell::new(false) };
}

/// Runs the body of `function`, unless the call is to fail.
fn enter(function: &str, body: impl FnOnce(&mut State) -> Outcome) -> Status {
    static STATE: LazyLock<Mutex<State>> = LazyLock::new(|| {
        Mutex::new(State {
            failures: Failures::from_env(),
            is_lost: false,
            device: Memory::new(POSE.memory),
            pinned: Memory::new(PINNED_MEMORY),
            streams: BTreeMap::new(),
            events: BTreeMap::new(),
            modules: BTreeMap::new(),
            handles: 0,
        })
    });
    let state = &mut *STATE.lock().expect("a panic in a C function ends the process");
    match state.failures.call(function) {
        Some(status) => status,
        None if state.failures.no_device() => NO_DEVICE,
        // Choosing a device doesn't touch it.
        None if state.is_lost && function != "hipSetDevice" => LAUNCH_FAILURE,
        None => body(state).err().unwrap_or(0),
    }
}

/// Like [`enter`], for a function that acts on the thread's current device.
fn enter_on_device(function: &str, body: impl FnOnce(&mut State) -> Outcome) -> Status {
    if !HAS_DEVICE.get() {
        misuse(format_args!("{function} without hipSetDevice on its thread always takes device 0"));
    }
    enter(function, body)
}

impl State {
    fn new_handle(&mut self) -> Handle {
        self.handles += 2;
        self.handles
    }
}

/// The object that `handle` stands for, which is a `kind`.
fn live<'a, T>(table: &'a mut BTreeMap<Handle, T>, handle: Handle, kind: &str) -> &'a mut T {
    table.get_mut(&handle).unwrap_or_else(|| misuse(format_args!("{handle} is not a live {kind}")))
}

/// The result of a look-up in memory, for which a bad address is a misuse by `what`.
fn valid<T>(what: &str, result: Result<T, BadAddress>) -> T {
    result.unwrap_or_else(|error| misuse(format_args!("{what}: {error}")))
}
