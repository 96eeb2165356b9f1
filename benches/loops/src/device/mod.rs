//! The loops on an offload device, with their data present.

mod argument;
mod contest;
mod cuda;
mod results;

pub use argument::Argument;
pub use contest::measure;

use crate::group::Loop;
use cuda::Cuda;
use omp::{Backend, Device};
use omp_harness::Error;
use omp_harness::native::Compiler;

/// The device of a run, and its peer.
pub struct Offload {
    pub device: Device,
    /// The peer, or why there is none.
    peer: Result<Cuda, &'static str>,
}

impl Offload {
    /// Takes the default device, or else the first that there is.
    pub fn prepare(loops: &[&Loop]) -> Result<Self, Error> {
        let mut devices = [omp::default_device()].into_iter().chain(omp::devices().iter().copied());
        let device = devices.find(|device| !device.is_host()).ok_or(Error::NoDevice)?;
        let peer = match device.backend() {
            Backend::Cuda if Compiler::NVCC.is_installed() => Ok(Cuda::compile(device, loops)?),
            Backend::Cuda => Err("nvcc is not on PATH"),
            _ => Err("the device's back end is not cuda"),
        };
        Ok(Self { device, peer })
    }

    /// What a reader of the table must know about the run.
    pub fn conditions(&self) -> String {
        let mut conditions = vec![format!("on {}", self.device)];
        conditions.extend(self.device.is_software().then(|| "a software device".to_owned()));
        conditions.extend(self.peer.as_ref().err().map(|why| format!("without CUDA since {why}")));
        conditions.join(", ")
    }
}
