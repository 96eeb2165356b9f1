//! The end of a launch, which runs the native body unless a device has done the work.

use super::accumulators::Pairs;
use super::{Launch, Plan, Site, Staging, blocks};
use crate::device::Device;
use crate::error::OrPanic;
use crate::runtime::Runtime;
use crate::view::{Leaves, WrittenArray};
use omp_host::{Distribution, Grouping, Mode, Operator, Reducer};
use omp_plan::{Checks, MAX_AXES};
use std::marker::PhantomData;

/// Where a loop runs. `A` and `R` are those of its [`Accumulators`](super::Accumulators).
pub struct Placement<A, R> {
    /// The accumulators before the host runs the loop, or after a device has.
    values: A,
    host: Option<HostRun>,
    reducer: PhantomData<R>,
}

/// How the host is to run a loop.
pub(super) struct HostRun {
    pub(super) site: &'static Site,
    counts: [u64; MAX_AXES],
    pub(super) mode: Mode,
    checks: Checks,
    threads: usize,
    distribution: Option<Distribution>,
    /// How many blocks have copies of the reduced arrays, and what merges each array's copies.
    pub(super) copies: Option<u64>,
    merges: Vec<Box<dyn FnOnce()>>,
    /// The copies that a loop works on when it falls back from a device.
    pub(super) staging: Option<Box<Staging>>,
}

/// What the body is told of its run.
#[derive(Clone, Copy)]
pub struct Iteration {
    pub(super) site: &'static Site,
    /// Whether the unconditional and the conditional subscripts of the access table need checking.
    pub unconditional: bool,
    pub conditional: bool,
    /// Which copy of the reduced arrays to update.
    pub copy: usize,
    /// Whether a scan only asks for the iteration's contribution.
    pub is_first_pass: bool,
}

/// What a body gives, so that a `return` that is hidden in a macro doesn't compile.
pub struct EndOfIteration;

impl Iteration {
    #[cold]
    #[track_caller]
    pub fn note_race(&self, number: u32) {
        Runtime::get().and_then(|runtime| self.site.report_inner_race(runtime, number)).or_panic();
    }
}

impl HostRun {
    #[inline]
    pub(super) fn new(launch: &Launch<'_>, runtime: &Runtime, plan: Plan, in_order: bool) -> Self {
        let mut counts = [1; MAX_AXES];
        counts.iter_mut().zip(launch.numbers.axes).for_each(|(count, axis)| *count = axis.count);
        let mode = match plan.checks {
            _ if in_order || !plan.independent => Mode::Serial,
            Checks::All => Mode::Checked,
            Checks::None | Checks::Conditional => Mode::Unchecked,
        };
        Self {
            site: launch.site,
            counts,
            mode,
            checks: plan.checks,
            threads: launch.shape.host_threads(&runtime.settings),
            distribution: launch.shape.distribution(&runtime.settings),
            copies: None,
            merges: Vec::new(),
            staging: None,
        }
    }

    #[inline(always)]
    pub(super) fn counts<const N: usize>(&self) -> [u64; N] {
        *self.counts.first_chunk().expect("the macro limits `collapse`")
    }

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

    /// With `checked` as the host's back end gives it to the body.
    #[inline(always)]
    pub(super) fn iteration(&self) -> impl Fn(bool) -> Iteration + Copy + use<> {
        let (site, conditional) = (self.site, self.checks != Checks::None);
        #[inline(always)]
        move |checked| Iteration {
            site,
            unconditional: checked,
            conditional: checked | conditional,
            copy: 0,
            is_first_pass: false,
        }
    }

    #[inline]
    #[track_caller]
    fn around<A>(self, run: impl FnOnce(&Self) -> A) -> A {
        Device::host().count(|stats| stats.launches += 1);
        let values = run(&self);
        self.merges.into_iter().for_each(|merge| merge());
        if let Some(staging) = self.staging {
            staging.write_back().or_panic();
        }
        values
    }
}

impl<A, R> Placement<A, R> {
    pub(super) fn new(values: A, host: Option<HostRun>) -> Self {
        Self { values, host, reducer: PhantomData }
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
        // SAFETY: the run keeps the copies until the body is done, and then merges them.
        run.merges.push(unsafe { view.privatize::<O>(count as usize) });
    }

    /// Gives the accumulators' final values. `body` gets the counter of each axis, and the views.
    #[inline]
    #[track_caller]
    pub fn finish<const N: usize, V, F>(self, views: V, body: F) -> A
    where
        A: Copy + Send,
        R: Reducer<A>,
        V: Copy + Sync,
        F: Fn([u64; N], &V, &mut A, Iteration) -> EndOfIteration + Copy + Sync,
    {
        let Some(run) = self.host else { return self.values };
        run.around(|run| {
            let iteration = run.iteration();
            let total = omp_host::run::<N, A, R, _>(
                run.launch(run.counts()),
                #[inline(always)]
                move |counters, shares, checked| {
                    body(counters, &views, shares, iteration(checked));
                },
            );
            R::combine(self.values, total)
        })
    }

    /// [`finish`](Self::finish) for a loop with a scan or a reduced array.
    #[track_caller]
    pub fn finish_in_blocks<const N: usize, V, F>(self, views: V, body: F) -> A
    where
        A: Pairs,
        R: Reducer<A>,
        V: Copy + Sync,
        F: Fn([u64; N], &V, &mut A, Iteration) -> EndOfIteration + Copy + Sync,
    {
        let Some(run) = self.host else { return self.values };
        run.around(|run| blocks::run::<N, A, R, V, F>(run, self.values, views, body))
    }
}
