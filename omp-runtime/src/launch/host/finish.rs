//! The end of a launch, which gives the body's closure to `omp-host` unless a device has run it.

use super::HostRun;
use crate::error::{Error, OrPanic};
use crate::view::{ClaimLease, Claims, Reducible, WrittenArray};
use omp_host::{AccumulatorList, BlockLayout, EndOfIteration, IterationContext, OutputArray};
use omp_host::{Grouping, Operator, Reducer};
use std::marker::PhantomData;
use std::ops::Range;

/// A loop that a device has run, or that the host is ready to. `A` and `R` are those of its
/// [`Accumulators`](crate::launch::Accumulators).
pub struct PlacedLoop<A, R> {
    /// The accumulators before the host runs the loop, or after a device has.
    pub(super) values: A,
    /// The work that is left for the host. There is none once a device has run the loop.
    pub(super) host: Option<HostRun>,
    reducer: PhantomData<R>,
}

impl<A, R> PlacedLoop<A, R> {
    #[inline(always)]
    pub(in crate::launch) fn new(values: A, host: Option<HostRun>) -> Self {
        Self { values, host, reducer: PhantomData }
    }

    /// Notes that the body has no loop and calls nothing that could have one, so that it is cheap.
    #[inline]
    pub fn is_straight(&mut self) {
        if let Some(run) = &mut self.host {
            run.is_steady = true;
        }
    }

    /// Points the view of a reduced array at private copies. `bytes` counts all the reduced arrays.
    ///
    /// # Safety
    /// Afterwards, the view may be used only in [`finish_in_blocks`](Self::finish_in_blocks).
    pub unsafe fn privatize<O, T>(&mut self, view: &mut WrittenArray<'_, T>, bytes: usize)
    where
        O: Operator<T::Leaf> + 'static,
        T: Reducible,
    {
        let Some(run) = &mut self.host else { return };
        let count = run.copies.unwrap_or_else(|| {
            // The number of copies decides how floats round, so it may depend on the thread count
            // only if all that is reduced regroups exactly.
            let regroups = O::GROUPING == Grouping::Free && run.site.reduces_one_array();
            let useful = if regroups { 2 * run.threads as u64 } else { u64::MAX };
            omp_host::private_copies(run.mode, run.iterations(), run.is_steady, bytes, useful)
        });
        run.copies = Some(count);
        if count > 1 {
            let (original, _) = view.placement();
            // SAFETY: `merges` owns the copies until the body is done and is then called, within
            // the view's borrow. Our caller uses the view for nothing later.
            let merge = unsafe { view.privatize::<O>(count as usize) };
            let moved = (view.bytes() > 0).then(|| (original, view.placement()));
            run.slow_path.get_or_insert_default().add_copies(merge, moved);
        }
    }

    /// The claims on `array`, which is the capture with this number. None are taken if the elements
    /// that `scout` gives for each iteration are apart.
    ///
    /// # Safety
    /// The result may be used only in the body that finishes this loop. `scout` must give the same
    /// each time that it gets the same counters.
    #[track_caller]
    pub unsafe fn claims<T, S, const N: usize, const K: usize>(
        &mut self,
        capture: usize,
        array: *const [T],
        scout: S,
    ) -> Claims<T>
    where
        S: Fn([u64; N]) -> Option<[Range<usize>; K]> + Sync,
    {
        let (mut name, mut cells) = ("", Claims::<T>::SCOUTED_CELLS);
        if let Some(run) = &mut self.host {
            let (counts, iterations) = (run.parallel_for().counts, run.iterations());
            name = run.site.captures[capture].name;
            run.start_timing();
            if !omp_host::are_disjoint(counts, array.len(), run.threads, scout) {
                let lease = ClaimLease::new(array.len(), iterations)
                    .ok_or_else(|| Error::TooManyClaims(run.site.to_string()))
                    .or_panic();
                cells = lease.cells();
                run.slow_path.get_or_insert_default().claims.push(lease);
            }
            let address = cells.expose_provenance() as u64;
            let vector = run.slow_path.as_mut().and_then(|it| it.vector.as_mut());
            if vector.is_some_and(|it| !it.use_claims(array, address)) {
                run.drop_vector_code();
            }
        }
        // SAFETY: the run keeps the lease until the body is done. Without a lease, the scout's
        // elements are apart, or a device has run the loop and the body never runs.
        unsafe { Claims::new(name, array, cells) }
    }

    /// Runs the loop if it is left to the host, and gives the accumulators' final values. `body`
    /// gets the counter of each axis, and the views.
    #[inline(always)]
    #[track_caller]
    pub fn finish<const N: usize, const K: usize, V, F>(
        &mut self,
        outputs: [OutputArray; K],
        views: V,
        body: F,
    ) -> A
    where
        A: Copy + Send,
        R: Reducer<A>,
        V: Copy + Sync,
        F: Fn([u64; N], &V, &mut A, IterationContext<K>) -> EndOfIteration + Copy + Sync,
    {
        let (values, Some(run)) = (&mut self.values, &mut self.host) else { return self.values };
        run.around(outputs, (views, body), |run, body| {
            omp_host::accumulate::<N, A, R, _>(run.parallel_for(), body, values);
        });
        self.values
    }

    /// [`finish`](Self::finish) for a loop with a scan or a reduced array.
    #[track_caller]
    pub fn finish_in_blocks<const N: usize, const K: usize, V, F>(
        &mut self,
        outputs: [OutputArray; K],
        views: V,
        body: F,
    ) -> A
    where
        A: AccumulatorList,
        R: Reducer<A>,
        V: Copy + Sync,
        F: Fn([u64; N], &V, &mut A, IterationContext<K>) -> EndOfIteration + Copy + Sync,
    {
        let (values, Some(run)) = (&mut self.values, &mut self.host) else { return self.values };
        run.around(outputs, (views, body), |run, body| {
            let layout = BlockLayout {
                iterations: run.iterations(),
                copies: run.copies,
                scanned: run.site.scanned,
                first_pass: &run.site.memory.first_pass,
            };
            omp_host::run_in_blocks::<N, K, A, R, V, F>(run.parallel_for(), layout, body, values);
        });
        self.values
    }
}
