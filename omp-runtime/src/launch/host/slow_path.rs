//! The parts of a host launch that allocate.

use super::observed::ObservedRun;
use super::vector::VectorLease;
use crate::device::Device;
use crate::error::OrPanic;
use crate::launch::Launch;
use crate::observe;
use crate::view::{ClaimLease, StagedArrays};
use omp_plan::Lattice;

/// State for streaming stores, array reductions, present arrays, vector code and profiling, boxed
/// because short launches use none.
#[derive(Default)]
pub(super) struct SlowPathState {
    /// Where the iterations write each capture. Empty unless the loop is long enough to stream.
    pub(super) lattices: Vec<Option<Lattice>>,
    /// For each reduced array, the closure that owns its private copies and merges them.
    pub(super) merges: Vec<Box<dyn FnOnce()>>,
    /// The copies that the loop works on while its arrays are present on a device.
    pub(super) staging: Option<StagedArrays>,
    pub(super) vector: Option<VectorLease>,
    /// The memory of each claimed array's claims.
    pub(super) claims: Vec<ClaimLease>,
    pub(super) observed: Option<ObservedRun>,
}

impl SlowPathState {
    #[inline]
    pub(super) fn if_observed(launch: &Launch<'_>, device: Device) -> Option<Box<Self>> {
        observe::is_on().then(|| Self::observed(launch, device))
    }

    #[cold]
    fn observed(launch: &Launch<'_>, device: Device) -> Box<Self> {
        Box::new(Self { observed: Some(ObservedRun::new(launch, device)), ..Self::default() })
    }

    /// Adds the lattices of a loop that may stream its outputs.
    #[inline(never)]
    pub(super) fn streaming(launch: &Launch<'_>, state: Option<Box<Self>>) -> Box<Self> {
        let mut state = state.unwrap_or_default();
        state.lattices = launch.site.captures.iter().map(|it| launch.output_lattice(it)).collect();
        state
    }

    /// Takes over a reduced array's private copies. `moved` has the array's address, and then the
    /// first copy's with the distance to the next, unless the array is empty.
    pub(super) fn add_copies(
        &mut self,
        merge: Box<dyn FnOnce()>,
        moved: Option<(u64, (u64, u64))>,
    ) {
        self.merges.push(merge);
        if let Some((vector, (original, copies))) = self.vector.as_mut().zip(moved) {
            vector.use_copies(original, copies);
        }
    }

    /// After the last iteration, moves the results from the copies to where they belong.
    #[track_caller]
    pub(super) fn write_back(self) {
        self.merges.into_iter().for_each(|merge| merge());
        let _scope = self.observed.map(|observed| observed.scope());
        if let Some(staging) = self.staging {
            staging.write_back().or_panic();
        }
    }
}
