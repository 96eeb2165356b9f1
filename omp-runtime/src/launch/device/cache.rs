//! Compiles and loads a loop's kernels, once for each device and variant.

use super::embedded;
use crate::device::workspaces::Constants;
use crate::device::{Device, OpenDevice};
use crate::error::Result;
use crate::launch::kernel::{LoopInstance, keep};
use crate::observe::{self, EventKind, Stopwatch};
use crate::runtime::Runtime;
use omp_backend::Mutex;
use omp_backend::Program;
use omp_ir::Capabilities;
use omp_lower::{Lowered, Stage, Variant};

/// The kernels of one instance of a loop, or why a device can't run it.
#[derive(Default)]
pub struct KernelCache(Mutex<Vec<(Device, Variant, Result<&'static LoadedKernels>)>>);

/// A loop's kernels, loaded on a device for the rest of the process.
pub(super) struct LoadedKernels {
    pub(super) lowered: Lowered,
    /// One for each stage.
    pub(super) programs: Vec<Program>,
    pub(super) constants: Constants,
}

/// The kernels of `instance` for a device, which are compiled on first use.
pub(super) fn kernels(
    runtime: &Runtime,
    instance: &LoopInstance,
    open: &'static OpenDevice,
    capabilities: Capabilities,
    variant: Variant,
) -> Result<&'static LoadedKernels> {
    let mut cache = instance.loaded.0.lock();
    let known = cache.iter().find(|known| (known.0, known.1) == (open.device, variant));
    if let Some((.., kernels)) = known {
        return kernels.clone();
    }
    let kernels = compile(runtime, instance, open, capabilities, variant);
    // A driver's failure may be temporary, so only "unsupported" is cached as an error.
    if kernels.as_ref().err().is_none_or(|error| error.is_unsupported()) {
        cache.push((open.device, variant, kernels.clone()));
    }
    kernels
}

fn compile(
    runtime: &Runtime,
    instance: &LoopInstance,
    open: &'static OpenDevice,
    capabilities: Capabilities,
    variant: Variant,
) -> Result<&'static LoadedKernels> {
    let stopwatch = Stopwatch::start();
    let lowered = instance.lower(capabilities, variant)?;
    crate::exit::expect_handlers();
    let mut is_embedded = true;
    let load = |Stage { kernel, .. }: &Stage| {
        if let Some((kernel, image, program)) = embedded::load(open, kernel) {
            return keep(runtime, &kernel, &image).map(|()| program);
        }
        is_embedded = false;
        let image = open.queue().compile(kernel)?;
        keep(runtime, kernel, &image)?;
        // SAFETY: this queue has just compiled the image from the kernel.
        Ok(unsafe { open.queue().load(kernel, &image) }?)
    };
    let constants = Constants::upload(open, &lowered)?;
    let programs = lowered.stages.iter().map(load).collect::<Result<_>>()?;
    observe::emit(open.device, || EventKind::Compiled { is_embedded, time: stopwatch.read() });
    Ok(Box::leak(Box::new(LoadedKernels { lowered, programs, constants })))
}
