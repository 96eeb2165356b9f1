//! Hands what vector code has found of a checked total to the tally that the closure has for it.

use crate::launch::Site;
use omp_host::Tally;
use omp_lower::{Combiner, KernelPanic, TalliedTotal};

type Raiser = Box<dyn Fn() + Send + Sync>;

fn raiser(panic: KernelPanic) -> Raiser {
    Box::new(move || panic.clone().raise())
}

pub struct TallyReader {
    pub total: TalliedTotal,
    /// How many of the closure's accumulators come after the tally.
    later: usize,
    raises: Vec<Raiser>,
}

impl TallyReader {
    pub fn new(site: &Site, total: &TalliedTotal) -> Self {
        // The macro puts a tally for each sum and product that isn't scanned before the variables.
        let has_tally = |&it: &usize| {
            matches!(site.combiners[it], Combiner::Sum | Combiner::Product) && !site.scanned[it]
        };
        let variables = site.combiners.len();
        let later = variables + (total.accumulator + 1..variables).filter(has_tally).count();
        let raises = total.sites.iter().cloned().map(raiser);
        Self { total: total.clone(), later, raises: raises.collect() }
    }

    /// Adds the terms of a call that has left this `scratch` memory.
    ///
    /// # Safety
    /// `field` must find the accumulators of this loop's closure, which nothing else is using.
    pub unsafe fn absorb(&'static self, scratch: &[u64], field: &dyn Fn(usize) -> *mut [u8]) {
        let ((end, extremes), tally) = (self.total.read(scratch), field(self.later));
        assert_eq!(tally.len(), size_of::<Tally<1>>(), "the closure checks for overflow too");
        // SAFETY: a tally is at this position, its size shows that it checks, and our caller
        // guarantees that nothing else uses it.
        let tally = unsafe { &mut *tally.cast::<Tally<1>>() };
        tally.add_run(
            self.total.is_product(),
            end,
            extremes.map(|(at, site)| (at, &*self.raises[site] as _)),
        );
    }
}
