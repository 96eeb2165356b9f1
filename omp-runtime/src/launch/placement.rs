//! The end of a launch, which runs the native body unless a device has done the work.

use super::accumulators::Pairs;
use super::native::{EndOfIteration, Iteration, Native};
use super::outputs::{self, Lattices, Output, Streams};
use super::turn::Turn;
use super::{CaptureSite, Launch, Plan, Site, Staging, blocks};
use crate::device::Device;
use crate::error::OrPanic;
use crate::observe;
use crate::runtime::Runtime;
use crate::view::{Leaves, WrittenArray};
use omp_host::{Distribution, Grouping, Mode, Operator, Reducer};
use omp_plan::{Checks, MAX_AXES};
use std::marker::PhantomData;

/// Where a loop runs. `A` and `R` are those of its [`Accumulators`](super::Accumulators).
pub struct Placement<A, R> {
    /// The accumulators before the host runs the loop, or after a device has.
    pub(super) values: A,
    pub(super) host: Option<HostRun>,
    reducer: PhantomData<R>,
}

/// How the host is to run a loop.
pub(super) struct HostRun {
    pub(super) site: &'static Site,
    counts: [u64; MAX_AXES],
    pub(super) mode: Mode,
    pub(super) checks: Checks,
    threads: usize,
    distribution: Option<Distribution>,
    /// Whether its iterations are known to be cheap.
    pub(super) is_steady: bool,
    /// How many blocks have copies of the reduced arrays.
    pub(super) copies: Option<u64>,
    extras: Option<Box<Extras>>,
}

/// What few launches need.
#[derive(Default)]
pub(super) struct Extras {
    /// Empty unless the loop is long enough to stream its outputs.
    lattices: Lattices,
    /// What merges the copies of each reduced array.
    merges: Vec<Box<dyn FnOnce()>>,
    /// The copies that a loop works on when its arrays are on a device.
    pub(super) staging: Option<Staging>,
    turn: Option<Turn>,
}

impl Extras {
    #[inline]
    pub(super) fn if_observed(launch: &Launch<'_>, device: Device) -> Option<Box<Self>> {
        observe::is_on().then(|| Self::observed(launch, device))
    }

    #[cold]
    fn observed(launch: &Launch<'_>, device: Device) -> Box<Self> {
        Box::new(Self { turn: Some(Turn::new(launch, device)), ..Self::default() })
    }

    #[inline(never)]
    fn streaming(launch: &Launch<'_>, extras: Option<Box<Self>>) -> Box<Self> {
        let Launch { site, numbers, .. } = launch;
        let lattice = |capture: &CaptureSite| {
            outputs::lattice(&site.table, numbers, capture.array.filter(|_| capture.written)?)
        };
        let mut extras = extras.unwrap_or_default();
        extras.lattices = site.captures.iter().map(lattice).collect();
        extras
    }

    #[track_caller]
    fn put_back(self) {
        self.merges.into_iter().for_each(|merge| merge());
        let _scope = self.turn.map(|turn| turn.scope());
        if let Some(staging) = self.staging {
            staging.write_back().or_panic();
        }
    }
}

/// What is settled about a launch that the host runs.
pub(super) struct OnHost {
    pub(super) runtime: &'static Runtime,
    pub(super) plan: Plan,
    pub(super) in_order: bool,
    pub(super) extras: Option<Box<Extras>>,
}

impl HostRun {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(
        launch: &Launch<'_>,
        OnHost { runtime, plan, in_order, extras }: OnHost,
    ) -> Self {
        let mut counts = [1; MAX_AXES];
        counts.iter_mut().zip(launch.numbers.axes).for_each(|(count, axis)| *count = axis.count);
        let mode = match plan.checks {
            _ if in_order || !plan.independent => Mode::Serial,
            Checks::All => Mode::Checked,
            Checks::None | Checks::Conditional => Mode::Unchecked,
        };
        let threads = launch.shape.host_threads(&runtime.settings);
        let may_stream =
            mode == Mode::Unchecked && outputs::may_stream(launch.iterations(), threads);
        Self {
            site: launch.site,
            counts,
            mode,
            checks: plan.checks,
            threads,
            is_steady: false,
            distribution: launch.shape.distribution(&runtime.settings),
            copies: None,
            extras: if may_stream { Some(Extras::streaming(launch, extras)) } else { extras },
        }
    }

    #[inline(always)]
    pub(super) fn counts<const N: usize>(&self) -> [u64; N] {
        *self.counts.first_chunk().expect("the macro limits `collapse`")
    }

    #[inline]
    pub(super) fn iterations(&self) -> u64 {
        let product =
            self.counts.iter().try_fold(1u64, |product, &count| product.checked_mul(count));
        let empty = self.counts.contains(&0).then_some(0);
        empty.or(product).expect("a marked loop has fewer than 2^64 iterations")
    }

    #[inline(always)]
    pub(super) fn launch<const N: usize>(&self, counts: [u64; N]) -> omp_host::Launch<'static, N> {
        let Self { site, mode, threads, distribution, .. } = *self;
        omp_host::Launch { counts, mode, threads, distribution, history: &site.memory.history }
    }

    /// Shows `run` the body, and then does what is left of the launch.
    #[inline(always)]
    #[track_caller]
    fn around<const K: usize, V, F>(
        &mut self,
        outputs: [Output; K],
        (views, closure): (V, F),
        run: impl FnOnce(&Self, Native<'_, K, V, F>),
    ) {
        match self.extras.as_mut().and_then(|extras| extras.turn.as_mut()) {
            None => Device::host().count(|stats| stats.launches += 1),
            Some(turn) => turn.begin(),
        }
        let streams = match &self.extras {
            Some(extras) if K > 0 => {
                let counts = &{ self.counts }[..self.site.table.axes];
                Streams::new(&{ outputs }, &extras.lattices, counts, self.threads)
            }
            _ => None,
        };
        let iteration = Iteration::new(self.checks != Checks::None, outputs);
        let (is_steady, streams) = (self.is_steady, streams.as_deref());
        run(self, Native { closure, views, iteration, is_steady, streams });
        if let Some(extras) = self.extras.take() {
            extras.put_back();
        }
    }
}

impl<A, R> Placement<A, R> {
    #[inline(always)]
    pub(super) fn new(values: A, host: Option<HostRun>) -> Self {
        Self { values, host, reducer: PhantomData }
    }

    /// Notes that the body has no loop, and calls nothing that could have one.
    #[inline]
    pub fn is_straight(&mut self) {
        if let Some(run) = &mut self.host {
            run.is_steady = true;
        }
    }

    /// Points the view of a reduced array at its copies. `bytes` counts all the reduced arrays.
    ///
    /// # Safety
    /// The view is used only by [`finish_in_blocks`](Self::finish_in_blocks).
    pub unsafe fn privatize<O, T>(&mut self, view: &mut WrittenArray<'_, T>, bytes: usize)
    where
        O: Operator<T::Leaf> + 'static,
        T: Leaves,
    {
        let Some(run) = &mut self.host else { return };
        let count = run.copies.unwrap_or_else(|| {
            // The number of copies decides how floats round, so threads have no say in it there.
            let regroups = O::GROUPING == Grouping::Free && run.site.reduces_one_array();
            blocks::copies(run, bytes, if regroups { 2 * run.threads as u64 } else { u64::MAX })
        });
        run.copies = Some(count);
        if count > 1 {
            // SAFETY: the run keeps the copies until the body is done, and then merges them.
            run.extras
                .get_or_insert_default()
                .merges
                .push(unsafe { view.privatize::<O>(count as usize) });
        }
    }

    /// Gives the accumulators' final values. `body` gets the counter of each axis, and the views.
    #[inline(always)]
    #[track_caller]
    pub fn finish<const N: usize, const K: usize, V, F>(
        &mut self,
        outputs: [Output; K],
        views: V,
        body: F,
    ) -> A
    where
        A: Copy + Send,
        R: Reducer<A>,
        V: Copy + Sync,
        F: Fn([u64; N], &V, &mut A, Iteration<K>) -> EndOfIteration + Copy + Sync,
    {
        let (values, Some(run)) = (&mut self.values, &mut self.host) else { return self.values };
        run.around(outputs, (views, body), |run, native| {
            let launch = run.launch(run.counts());
            omp_host::with_stack_for::<A>(
                #[inline(always)]
                || {
                    if const { size_of::<A>() > 0 } && launch.mode == Mode::Serial {
                        return omp_host::run_in_order(launch.counts, &{ native }, values);
                    }
                    *values = R::combine(*values, omp_host::run_body::<N, A, R, _>(launch, native));
                },
            );
        });
        self.values
    }

    /// [`finish`](Self::finish) for a loop with a scan or a reduced array.
    #[track_caller]
    pub fn finish_in_blocks<const N: usize, const K: usize, V, F>(
        &mut self,
        outputs: [Output; K],
        views: V,
        body: F,
    ) -> A
    where
        A: Pairs,
        R: Reducer<A>,
        V: Copy + Sync,
        F: Fn([u64; N], &V, &mut A, Iteration<K>) -> EndOfIteration + Copy + Sync,
    {
        let (values, Some(run)) = (&mut self.values, &mut self.host) else { return self.values };
        run.around(outputs, (views, body), |run, native| {
            blocks::run::<N, K, A, R, V, F>(run, values, native);
        });
        self.values
    }
}
