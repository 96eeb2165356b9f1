//! The end of a launch, which runs the native body unless a device has done the work.

use super::{Launch, Plan, Site, Staging};
use crate::device::Device;
use crate::error::OrPanic;
use crate::runtime::Runtime;
use omp_host::{Mode, Reducer};
use omp_plan::{Checks, MAX_AXES};
use std::marker::PhantomData;

/// Where a loop runs. `A` and `R` are those of its [`Accumulators`](super::Accumulators).
pub struct Placement<A, R>(State<A>, PhantomData<R>);

enum State<A> {
    Done(A),
    Host(HostRun),
}

/// How the host is to run a loop.
pub(super) struct HostRun {
    site: &'static Site,
    counts: [u64; MAX_AXES],
    mode: Mode,
    checks: Checks,
    threads: usize,
    /// The copies that a loop works on when it falls back from a device.
    pub(super) staging: Option<Box<Staging>>,
}

impl HostRun {
    #[inline]
    pub(super) fn new(launch: &Launch<'_>, runtime: &Runtime, plan: Plan, in_order: bool) -> Self {
        let mut counts = [0; MAX_AXES];
        counts.iter_mut().zip(launch.numbers.axes).for_each(|(count, axis)| *count = axis.count);
        let mode = match plan.checks {
            _ if in_order || !plan.independent => Mode::Serial,
            Checks::All => Mode::Checked,
            Checks::None | Checks::Conditional => Mode::Unchecked,
        };
        let threads = runtime.settings.num_threads.get();
        Self { site: launch.site, counts, mode, checks: plan.checks, threads, staging: None }
    }
}

/// Which subscripts of the access table an iteration must check.
#[derive(Clone, Copy)]
pub struct Checked {
    pub unconditional: bool,
    pub conditional: bool,
}

/// What a body gives, so that a `return` that is hidden in a macro doesn't compile.
pub struct EndOfIteration;

impl<A, R> Placement<A, R> {
    pub(super) fn done(total: A) -> Self {
        Self(State::Done(total), PhantomData)
    }

    pub(super) fn host(run: HostRun) -> Self {
        Self(State::Host(run), PhantomData)
    }

    /// Gives the accumulators' totals. `body` gets the counter of each axis, and the views.
    #[inline]
    #[track_caller]
    pub fn finish<const N: usize, V, F>(self, views: V, body: F) -> A
    where
        A: Copy + Send,
        R: Reducer<A>,
        V: Copy + Sync,
        F: Fn([u64; N], &V, &mut A, Checked) -> EndOfIteration + Copy + Sync,
    {
        let HostRun { site, counts, mode, checks, threads, staging } = match self.0 {
            State::Done(total) => return total,
            State::Host(run) => run,
        };
        Device::host().count(|stats| stats.launches += 1);
        let counts = *counts.first_chunk().expect("the macro limits `collapse`");
        let launch = omp_host::Launch { counts, mode, threads, history: &site.memory.history };
        let conditional = checks != Checks::None;
        let total = omp_host::run::<N, A, R, _>(
            launch,
            #[inline(always)]
            move |counters, accumulators, unconditional| {
                let checked = Checked { unconditional, conditional: unconditional | conditional };
                body(counters, &views, accumulators, checked);
            },
        );
        if let Some(staging) = staging {
            staging.write_back().or_panic();
        }
        total
    }
}
