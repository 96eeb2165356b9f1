//! The events and the timing of a host loop under `OMP_INFO`, `OMP_PROFILE` or `OMP_CHECK`.

use crate::check::InLoop;
use crate::device::Device;
use crate::launch::Launch;
use crate::observe::{self, EventKind, Scope, Stopwatch, Trigger};

/// Emits the loop's end when it is dropped, so after a panic too.
pub(super) struct ObservedRun {
    /// The host, or the checking device.
    device: Device,
    cause: Trigger,
    iterations: u64,
    running: Option<(Stopwatch, Option<InLoop>)>,
}

impl ObservedRun {
    #[cold]
    pub(super) fn new(launch: &Launch<'_>, device: Device) -> Self {
        let (cause, iterations) = (Trigger::of_loop(launch.site), launch.iterations());
        Self { device, cause, iterations, running: None }
    }

    pub(super) fn scope(&self) -> Scope {
        Scope::new(self.cause)
    }

    #[cold]
    pub(super) fn begin(&mut self) {
        if self.running.is_some() {
            return;
        }
        self.device.count(|stats| stats.launches += 1);
        let _scope = self.scope();
        observe::emit(self.device, || EventKind::Launching { iterations: self.iterations });
        self.running = Some((Stopwatch::start(), self.device.is_checking().then(InLoop::enter)));
    }
}

impl Drop for ObservedRun {
    fn drop(&mut self) {
        if let Some((stopwatch, _)) = self.running.take() {
            let (_scope, iterations) = (self.scope(), self.iterations);
            observe::emit(self.device, || EventKind::Ran { iterations, time: stopwatch.read() });
        }
    }
}
