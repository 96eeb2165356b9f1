//! Runs ISPC's functions on all cores, through the OpenMP loop in `team.c`.

use omp_harness::Error;
use omp_harness::native::Library;
use std::ffi::c_void;

/// Runs the iterations from its first argument up to its second.
type Work<'a> = &'a (dyn Fn(i32, i32) + Sync);

type Share =
    unsafe extern "C" fn(i32, i32, unsafe extern "C" fn(*const c_void, i32, i32), *const c_void);

pub struct Team(Share);

impl Team {
    pub fn of(library: &Library) -> Result<Self, Error> {
        // SAFETY: `share` has this type in `team.c`.
        unsafe { library.function("share") }.map(Self)
    }

    /// Runs `work` on disjoint chunks that cover `0..n`, each but the last a multiple of `grain`.
    pub fn share(&self, n: i32, grain: i32, work: Work) {
        // SAFETY: `share` only hands the pointer to `run_chunk`, and returns after the last call.
        unsafe { self.0(n, grain, run_chunk, (&raw const work).cast()) };
    }
}

/// # Safety
/// `work` points to a live [`Work`].
unsafe extern "C" fn run_chunk(work: *const c_void, begin: i32, end: i32) {
    // SAFETY: our caller guarantees that `work` points to a live `Work`.
    let work = unsafe { *work.cast::<Work>() };
    work(begin, end);
}
