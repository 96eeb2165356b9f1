//! A host launch in the terms that `omp-host` takes.

use super::HostSetup;
use super::observed::ObservedRun;
use super::slow_path::SlowPathState;
use crate::device::Device;
use crate::launch::kernel::LoopInstance;
use crate::launch::{Launch, Site};
use omp_host::{
    ClosureBody, Distribution, IterationContext, OutputArray, RunMode, StreamedOutputs, VectorLoop,
};
use omp_plan::{Checks, MAX_AXES};

/// How the host is to run a loop.
pub struct HostRun {
    pub(super) site: &'static Site,
    pub(super) instance: Option<&'static LoopInstance>,
    counts: [u64; MAX_AXES],
    pub(super) mode: RunMode,
    pub(super) checks: Checks,
    pub(super) threads: usize,
    distribution: Option<Distribution>,
    /// Whether the iterations are known to be cheap.
    pub(super) is_steady: bool,
    /// The number of private copies of each reduced array, once one has been privatized.
    pub(super) copies: Option<u64>,
    pub(super) slow_path: Option<Box<SlowPathState>>,
}

impl HostRun {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(
        launch: &Launch<'_>,
        HostSetup { runtime, plan, in_order, instance, slow_path }: HostSetup,
    ) -> Self {
        let mut counts = [1; MAX_AXES];
        counts.iter_mut().zip(launch.numbers.axes).for_each(|(count, axis)| *count = axis.count);
        let mode = match plan.checks {
            _ if in_order || plan.runner.is_none() => RunMode::Serial,
            Checks::All => RunMode::Checked,
            Checks::None | Checks::Conditional => RunMode::Unchecked,
        };
        let threads = launch.shape.host_threads(&runtime.settings);
        let may_stream =
            mode == RunMode::Unchecked && omp_host::may_stream(launch.iterations(), threads);
        Self {
            site: launch.site,
            instance,
            counts,
            mode,
            checks: plan.checks,
            threads,
            is_steady: false,
            distribution: launch.shape.distribution(&runtime.settings),
            copies: None,
            slow_path: if may_stream {
                Some(SlowPathState::streaming(launch, slow_path))
            } else {
                slow_path
            },
        }
    }

    /// Leaves all iterations to the closure, on one thread.
    pub(super) fn run_in_order(&mut self) {
        self.mode = RunMode::Serial;
        self.drop_vector_code();
    }

    /// Leaves all iterations to the closure. If the code was required, the closure may be unfit for threads.
    pub(super) fn drop_vector_code(&mut self) {
        if let Some(vector) = self.slow_path.as_mut().and_then(|it| it.vector.take()) {
            vector.contest().concede(self.iterations());
            if vector.is_required() {
                self.mode = RunMode::Serial;
            }
        }
    }

    #[inline]
    pub(super) fn iterations(&self) -> u64 {
        let product =
            self.counts.iter().try_fold(1u64, |product, &count| product.checked_mul(count));
        let empty = self.counts.contains(&0).then_some(0);
        empty.or(product).expect("omp: a marked loop must have fewer than 2^64 iterations")
    }

    #[inline(always)]
    pub(super) fn parallel_for<const N: usize>(&self) -> omp_host::ParallelFor<'_, N> {
        let Self { site, mode, threads, distribution, .. } = *self;
        let counts = *self.counts.first_chunk().expect("the macro limits `collapse`");
        let vector =
            self.slow_path.as_ref().and_then(|it| Some(it.vector.as_deref()? as &dyn VectorLoop));
        omp_host::ParallelFor {
            counts,
            mode,
            threads,
            distribution,
            history: &site.memory.history,
            vector,
        }
    }

    /// Lets the profile see work that comes before the body.
    pub(super) fn start_timing(&mut self) {
        self.slow_path
            .iter_mut()
            .filter_map(|it| it.observed.as_mut())
            .for_each(ObservedRun::begin);
    }

    /// Counts the launch, builds the body and calls `run` with it, and then writes back any copies.
    #[inline(always)]
    #[track_caller]
    pub(super) fn around<const K: usize, V, F>(
        &mut self,
        outputs: [OutputArray; K],
        (views, closure): (V, F),
        run: impl FnOnce(&Self, ClosureBody<'_, K, V, F>),
    ) {
        match self.slow_path.as_mut().and_then(|slow_path| slow_path.observed.as_mut()) {
            None => Device::host().count(|stats| stats.launches += 1),
            Some(observed) => observed.begin(),
        }
        let streams = match &self.slow_path {
            Some(slow_path) if K > 0 => {
                let counts = &{ self.counts }[..self.site.table.axes];
                StreamedOutputs::new(&{ outputs }, &slow_path.lattices, counts, self.threads)
            }
            _ => None,
        };
        let iteration = IterationContext::new(self.checks != Checks::None, outputs);
        let (is_steady, streams) = (self.is_steady, streams.as_deref());
        run(self, ClosureBody { closure, views, iteration, is_steady, streams });
        if let Some(slow_path) = self.slow_path.take() {
            slow_path.write_back();
        }
    }
}
