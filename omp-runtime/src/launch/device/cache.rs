//! Compiles and loads a loop's kernels, once for each device, variant and range of numbers.

use super::embedded;
use crate::device::workspaces::Constants;
use crate::device::{Device, OpenDevice};
use crate::error::Result;
use crate::launch::kernel::{LoopInstance, keep};
use crate::observe::{self, EventKind, Stopwatch};
use crate::runtime::Runtime;
use omp_backend::Error::NoRoomForCode;
use omp_backend::{Mutex, Program};
use omp_ir::{Capabilities, Kernel};
use omp_lower::{Assumptions, Lowered, Numbers, Variant};
use std::sync::Arc;

/// A variant is lowered for this many different launches exactly, and then for ever wider ranges.
const EXACT_LAUNCHES: usize = 3;

/// The kernels of one instance of a loop, or why a device can't run it.
#[derive(Default)]
pub struct KernelCache(Mutex<Vec<(Device, Variant, Result<&'static LoadedKernels>)>>);

/// A loop's kernels, loaded on a device for the rest of the process.
pub(super) struct LoadedKernels {
    pub(super) lowered: Lowered,
    /// One for each stage.
    pub(super) programs: Vec<Program>,
    pub(super) constants: Arc<Constants>,
}

/// A loop, and the device that it is compiled for.
#[derive(Clone, Copy)]
pub(super) struct Compiler<'a> {
    pub(super) runtime: &'a Runtime,
    pub(super) instance: &'a LoopInstance,
    pub(super) open: &'static OpenDevice,
    pub(super) capabilities: Capabilities,
}

impl Compiler<'_> {
    /// The kernels for a launch, which are compiled on first use. Its number of teams is ignored.
    pub(super) fn kernels(
        self,
        variant: Variant,
        numbers: &Numbers<'_>,
    ) -> Result<&'static LoadedKernels> {
        let mut cache = self.instance.loaded.0.lock();
        let known =
            cache.iter().filter(|it| (it.0, it.1) == (self.open.device, variant)).map(|it| &it.2);
        let serves = |it: &&Result<&LoadedKernels>| {
            it.as_ref().ok().is_none_or(|it| it.lowered.assumptions.admit(numbers))
        };
        if let Some(kernels) = known.clone().find(serves) {
            return kernels.clone();
        }
        let earlier: Vec<_> = known.flatten().copied().collect();
        let kernels = self.compile(variant, numbers, &earlier).map(|it| &*Box::leak(Box::new(it)));
        // A driver's failure may be temporary, so only "unsupported" is cached as an error.
        if kernels.as_ref().err().is_none_or(|error| error.is_unsupported()) {
            cache.push((self.open.device, variant, kernels.clone()));
        }
        kernels
    }

    fn compile(
        self,
        variant: Variant,
        numbers: &Numbers<'_>,
        earlier: &[&LoadedKernels],
    ) -> Result<LoadedKernels> {
        let stopwatch = Stopwatch::start();
        let announce = |is_embedded| {
            observe::emit(self.open.device, || EventKind::Compiled {
                is_embedded,
                time: stopwatch.read(),
            });
        };
        if earlier.is_empty()
            && let Some(kernels) = self.embedded(variant)?
        {
            announce(true);
            return Ok(kernels);
        }
        let assumptions = match earlier.get(EXACT_LAUNCHES - 1..).and_then(<[_]>::last) {
            Some(last) => last.lowered.assumptions.widened(numbers),
            None => Assumptions::exactly(numbers),
        };
        let lowered = self.instance.lower(self.capabilities, variant, &assumptions)?;
        if let Some(twin) = earlier.iter().find(|it| has_same_code(&it.lowered, &lowered)) {
            let (programs, constants) = (twin.programs.clone(), Arc::clone(&twin.constants));
            return Ok(LoadedKernels { lowered, programs, constants });
        }
        crate::exit::expect_handlers();
        let constants = Constants::upload(self.open, &lowered)?.into();
        let programs =
            lowered.stages.iter().map(|it| self.load(&it.kernel)).collect::<Result<_>>()?;
        announce(false);
        Ok(LoadedKernels { lowered, programs, constants })
    }

    /// The kernels that `cargo omp build` has made, which assume nothing of a launch's numbers.
    fn embedded(self, variant: Variant) -> Result<Option<LoadedKernels>> {
        if !embedded::has_images(self.open) {
            return Ok(None);
        }
        let lowered = self.instance.lower(self.capabilities, variant, &Assumptions::default())?;
        crate::exit::expect_handlers();
        let mut programs = Vec::new();
        for stage in &lowered.stages {
            let (kernel, image, program) = match embedded::load(self.open, &stage.kernel) {
                Ok(loaded) => loaded,
                Err(cause) => {
                    observe::emit(self.open.device, || EventKind::PassedOverImages {
                        reason: cause.to_string(),
                    });
                    return Ok(None);
                }
            };
            keep(self.runtime, &kernel, &image)?;
            programs.push(program);
        }
        let constants = Constants::upload(self.open, &lowered)?.into();
        Ok(Some(LoadedKernels { lowered, programs, constants }))
    }

    fn load(self, kernel: &Kernel) -> Result<Program> {
        let image = self.open.queue().compile(kernel)?;
        keep(self.runtime, kernel, &image)?;
        // SAFETY: this queue has just compiled the image from the kernel.
        let load = || unsafe { self.open.queue().load(kernel, &image) };
        match load() {
            Err(NoRoomForCode) => Ok(self.open.pool.release_cache().and_then(|()| load())?),
            result => Ok(result?),
        }
    }
}

fn has_same_code(a: &Lowered, b: &Lowered) -> bool {
    a.stages.len() == b.stages.len()
        && a.stages
            .iter()
            .zip(&b.stages)
            .all(|(a, b)| a.kernel == b.kernel && a.buffers == b.buffers)
}
