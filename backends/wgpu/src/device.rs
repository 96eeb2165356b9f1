//! An open wgpu device that returns errors where wgpu would panic.

use crate::adapter::WgpuAdapter;
use omp_backend::{Error, Result};
use std::fmt::Display;
use std::pin::pin;
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll, Waker};
use wgpu::{Buffer, BufferDescriptor, BufferUsages, DeviceDescriptor, ErrorFilter, MemoryHints};

const LOST: &str = "the device is lost, perhaps because a kernel ran for too long; split the loop \
                    into shorter launches, and restart the program";

pub struct WgpuDevice {
    pub raw: wgpu::Device,
    pub queue: wgpu::Queue,
    /// The first uncaptured error or device loss. It is permanent, since work may have been
    /// dropped.
    failure: Arc<OnceLock<Error>>,
}

impl WgpuDevice {
    pub fn open(adapter: &WgpuAdapter) -> Result<Self> {
        let descriptor = DeviceDescriptor {
            required_features: adapter.features,
            required_limits: adapter.limits.clone(),
            // The runtime pools allocations itself, so wgpu needn't keep spare memory.
            memory_hints: MemoryHints::MemoryUsage,
            ..DeviceDescriptor::default()
        };
        let (raw, queue) =
            expect_ready(adapter.raw.request_device(&descriptor)).map_err(|error| {
                driver("request_device", error, "update the driver, or choose another device")
            })?;
        let failure = Arc::new(OnceLock::new());
        let [uncaught, lost] = [(); 2].map(|()| Arc::clone(&failure));
        raw.on_uncaptured_error(Arc::new(move |error| {
            _ = uncaught.set(driver("wgpu", error, "restart the program on another device"));
        }));
        raw.set_device_lost_callback(move |reason, message| {
            _ = lost.set(driver("wgpu", format_args!("{reason:?} {message}"), LOST));
        });
        Ok(Self { raw, queue, failure })
    }

    /// Fails if any earlier work did.
    pub fn check(&self) -> Result<()> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    /// Marks the device as lost, and returns the error that all later calls will report.
    pub fn lose(&self, call: &'static str, cause: impl Display) -> Error {
        self.failure.get_or_init(|| driver(call, cause, LOST)).clone()
    }

    /// Runs `work` inside error scopes. An error that `work` causes is the inner `Err`, and leaves
    /// the device usable.
    pub fn attempt<T>(&self, work: impl FnOnce() -> T) -> Result<std::result::Result<T, String>> {
        let filters = [ErrorFilter::Internal, ErrorFilter::Validation, ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| self.raw.push_error_scope(filter));
        let result = work();
        // Every scope must be popped, innermost first.
        let error =
            scopes.into_iter().rev().fold(None, |error, it| error.or(expect_ready(it.pop())));
        self.check()?;
        Ok(error.map_or(Ok(result), |error| Err(one_line(error))))
    }

    pub fn buffer(&self, size: u64, usage: BufferUsages) -> Result<Buffer> {
        let descriptor = BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        let buffer = self.attempt(|| self.raw.create_buffer(&descriptor))?;
        buffer.map_err(|_| Error::OutOfMemory { bytes: size })
    }

    /// Creates a zeroed buffer that kernels and copies can use.
    pub fn storage(&self, size: u64) -> Result<Buffer> {
        self.buffer(size, BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST)
    }

    /// Waits for all submitted work.
    pub fn wait(&self) -> Result<()> {
        // wgpu's own `poll` panics if the device is lost.
        let core = self.raw.as_core().expect("only a browser has a device without a core");
        core.poll(wgpu::wgt::PollType::wait_indefinitely()).map_err(|it| self.lose("poll", it))?;
        self.check()
    }
}

fn driver(call: &'static str, cause: impl Display, advice: &str) -> Error {
    Error::Driver { call, code: format!("`{}`", one_line(cause)), advice: advice.into() }
}

/// Shortens a message to one line of 80 words. wgpu's messages span many lines, and a shader
/// compiler's may have thousands.
pub fn one_line(message: impl Display) -> String {
    message.to_string().split_whitespace().take(80).collect::<Vec<_>>().join(" ")
}

/// Takes the result of a wgpu future. Outside a browser, they are ready at the first poll.
pub fn expect_ready<T>(future: impl Future<Output = T>) -> T {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => value,
        Poll::Pending => unreachable!("only a browser makes wgpu wait"),
    }
}
