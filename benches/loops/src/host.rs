//! The contest of one loop on the host.

use crate::bench::{Bench, Shape};
use crate::contenders::{Contenders, Number, Versions};
use crate::peers::{Peers, Team};
use bytemuck::Pod;
use omp_harness::{Compared, Contest, Error, FAST_MATH, OURS, Reference, Row};
use std::fmt::Debug;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

pub fn measure<T: Pod + Debug>(
    bench: &Bench,
    peers: &Peers,
    size: &str,
    shape: &Shape,
    inputs: &dyn Contenders<T>,
    reference: Reference<T>,
) -> Result<Row, Error> {
    let mut contest = Contest::new(bench.name, size, Compared::with(reference));
    let Versions { ours, fast_math, serial, rayon } = inputs.rust();
    for (name, version) in [
        (OURS, Some(ours)),
        (FAST_MATH, fast_math),
        ("serial Rust", peers.has_serial.then_some(serial)),
        ("rayon", peers.has_rayon.then_some(rayon)),
    ] {
        if let Some(version) = version {
            contest.enter(name, move |out| version(&mut out.actual));
        }
    }
    let (n, grain) = (shape.iterations.to_c(), shape.grain.to_c());
    for library in &peers.c {
        // SAFETY: `call_c` casts it to its own type.
        let function = unsafe { library.function(bench.name) }?;
        contest.enter(&library.peer, move |out| {
            // SAFETY: it is the function of this loop's name, and `out` has the loop's shape.
            unsafe { inputs.call_c(function, n, out.actual.as_mut_ptr()) };
        });
    }
    for library in &peers.ispc {
        // SAFETY: `call_ispc` casts it to its own type.
        let function = unsafe { library.function(bench.name) }?;
        let team = Team::of(library)?;
        contest.enter(&library.peer, move |out| {
            let out = AtomicPtr::new(out.actual.as_mut_ptr());
            team.share(n, grain, &|begin, end| {
                // SAFETY: it is the function of this loop's name, `out` has the loop's shape,
                // and the team's chunks don't overlap.
                unsafe { inputs.call_ispc(function, begin, end, out.load(Relaxed)) };
            });
        });
    }
    omp::Device::host().install(|| contest.run(bench.effort))
}
