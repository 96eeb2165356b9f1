//! Back ends and devices in host memory, and a runtime for each test.

mod driver;
mod gpu;

pub(crate) use driver::{MockDriver, info};
pub(crate) use gpu::MockGpu;

use crate::device::{Backend, Device, OpenDevice, Registration};
use crate::runtime::Runtime;
use omp_backend::{DeviceInfo, DeviceKind, Vendor};
use std::cell::{Cell, RefCell};
use std::ffi::OsString;
use std::ops::Range;
use std::panic::AssertUnwindSafe;

thread_local! {
    static RUNTIME: Cell<Option<&'static Runtime>> = const { Cell::new(None) };
    static WARNINGS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

pub(crate) fn runtime() -> &'static Runtime {
    RUNTIME.get().expect("the test calls `start` first")
}

pub(crate) fn environment(variables: &[(&str, &str)]) -> impl Fn(&str) -> Option<OsString> {
    |name| variables.iter().find(|(variable, _)| *variable == name).map(|(_, value)| value.into())
}

pub(crate) fn registrations(drivers: &[&'static MockDriver]) -> Vec<Registration> {
    drivers.iter().map(|&driver| (driver.backend, driver as _)).collect()
}

/// Gives this thread a new runtime.
pub(crate) fn start(variables: &[(&str, &str)], drivers: &[&'static MockDriver]) {
    let runtime = Runtime::new(environment(variables), &registrations(drivers)).unwrap();
    RUNTIME.set(Some(Box::leak(Box::new(runtime))));
}

/// A runtime with one GPU, which is the default device.
#[derive(Clone, Copy)]
pub(crate) struct Machine {
    runtime: &'static Runtime,
    pub(crate) gpu: &'static MockGpu,
    pub(crate) device: Device,
}

impl Machine {
    pub(crate) fn new() -> Self {
        Self::with(&[], |_| {})
    }

    pub(crate) fn with(variables: &[(&str, &str)], adjust: impl FnOnce(&mut DeviceInfo)) -> Self {
        let mut info = info("Mock", Vendor::Nvidia, DeviceKind::Discrete);
        adjust(&mut info);
        let driver = MockDriver::new(Backend::Cuda, [info]);
        start(variables, &[driver]);
        Self { runtime: runtime(), gpu: driver.gpus[0], device: crate::default_device() }
    }

    pub(crate) fn open(self) -> &'static OpenDevice {
        self.device.offload().unwrap().open().unwrap()
    }

    /// The bytes that this thread has copied to the device and to the host.
    pub(crate) fn traffic(self) -> (u64, u64) {
        (self.device.stats().bytes_to_device, self.device.stats().bytes_to_host)
    }

    /// Runs `work` on `count` threads that start together.
    pub(crate) fn on_threads(self, count: usize, work: impl Fn(usize) + Sync) {
        let barrier = std::sync::Barrier::new(count);
        std::thread::scope(|scope| {
            for index in 0..count {
                let (barrier, work) = (&barrier, &work);
                scope.spawn(move || {
                    RUNTIME.set(Some(self.runtime));
                    barrier.wait();
                    work(index);
                });
            }
        });
    }
}

pub(crate) fn record_warning(line: &str) {
    WARNINGS.with_borrow_mut(|lines| lines.push(line.to_owned()));
}

/// Takes the lines that this thread would have printed.
pub(crate) fn warnings() -> Vec<String> {
    WARNINGS.take()
}

#[track_caller]
pub(crate) fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in {text:?}");
    }
}

#[track_caller]
pub(crate) fn assert_panics<R>(parts: &[&str], work: impl FnOnce() -> R) {
    let payload = std::panic::catch_unwind(AssertUnwindSafe(work)).err().expect("a panic");
    let literal = payload.downcast_ref::<&str>().copied();
    assert_mentions(literal.unwrap_or_else(|| payload.downcast_ref::<String>().unwrap()), parts);
}

/// A range within `0..len`, which may be empty.
pub(crate) fn random_range(rng: &mut fastrand::Rng, len: usize) -> Range<usize> {
    let start = rng.usize(0..=len);
    start..rng.usize(start..=len)
}
