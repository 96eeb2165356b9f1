//! A loop's output on the default device, which all contenders write.

use bytemuck::Pod;
use omp::Device;
use omp::prelude::*;
use omp_harness::{Outputs, Reference};
use std::fmt::Debug;

pub struct Results<T: DeviceCopy> {
    pub actual: Mapped<T>,
    reference: Reference<T>,
    /// The device's copy, once the peer has asked for it in this sample.
    address: Option<u64>,
    /// The totals when the sample began.
    before: Totals,
}

/// Counts of what must not happen in a sample.
struct Totals {
    host_launches: u64,
    copied_bytes: u64,
}

impl Totals {
    fn now() -> Self {
        let stats = omp::default_device().stats();
        let copied_bytes = stats.bytes_to_device + stats.bytes_to_host;
        Self { host_launches: Device::host().stats().launches, copied_bytes }
    }
}

impl<T: DeviceCopy + Pod> Results<T> {
    pub fn new(len: usize, reference: Reference<T>) -> Self {
        let actual = Mapped::create(vec![T::zeroed(); len]);
        Self { actual, reference, address: None, before: Totals::now() }
    }

    /// Where the peer may write. Asking once in a sample makes the runtime fetch what it wrote.
    pub fn address(&mut self) -> u64 {
        *self.address.get_or_insert_with(|| {
            let start = omp::default_device().pointer_mut(self.actual.device_mut());
            start.expect("the output is present").addr() as u64
        })
    }
}

impl<T: DeviceCopy + Pod + Debug> Outputs for Results<T> {
    fn spoil(&mut self) {
        self.reference.spoil(self.actual.device_mut());
        update_device(self.actual.device());
        taskwait();
        (self.address, self.before) = (None, Totals::now());
    }

    fn verify(&mut self) -> Result<(), String> {
        let now = Totals::now();
        if now.host_launches != self.before.host_launches {
            return Err("it fell back to the host".into());
        }
        if let bytes @ 1.. = now.copied_bytes - self.before.copied_bytes {
            return Err(format!("it copied {bytes} bytes, though all its arrays are present"));
        }
        self.reference.verify(self.actual.host())
    }
}
