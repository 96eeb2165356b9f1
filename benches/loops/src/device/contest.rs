//! The contest of one loop on a device.

use super::results::Results;
use super::{Offload, cuda};
use crate::bench::{Bench, Shape};
use crate::contenders::{Contenders, Versions};
use bytemuck::Pod;
use omp::DeviceCopy;
use omp_harness::{Contest, Error, FAST_MATH, OURS, Reference, Row};
use std::fmt::Debug;

type Contender<'a, T> = Box<dyn FnMut(&mut Results<T>) + 'a>;

/// The device of `offload` must be the default one.
pub fn measure<T: DeviceCopy + Pod + Debug>(
    bench: &Bench,
    offload: &Offload,
    size: &str,
    shape: &Shape,
    inputs: &dyn Contenders<T>,
    reference: Reference<T>,
) -> Result<Row, Error> {
    let arguments = inputs.arguments();
    let _present = Vec::from_iter(arguments.iter().filter_map(|argument| argument.map()));
    let mut results = Results::new(shape.outputs, reference);

    let mut contenders: Vec<(&str, Contender<T>)> = Vec::new();
    let Versions { ours, fast_math, .. } = inputs.rust();
    for (name, version) in [(OURS, Some(ours)), (FAST_MATH, fast_math)] {
        if let Some(version) = version {
            contenders.push((name, Box::new(move |out| version(out.actual.device_mut()))));
        }
    }
    if let Ok(peer) = &offload.peer {
        // SAFETY: these are the loop's own shape and inputs, which stay present until we return.
        // The address is that of `results`, which has this shape.
        let mut kernel = unsafe { peer.bind(bench.name, shape, &arguments) };
        contenders.push((cuda::NAME, Box::new(move |out| kernel(out.address()))));
    }

    // Drivers compile and load a kernel at its first launch.
    contenders.iter_mut().for_each(|(_, run)| run(&mut results));
    let mut contest = Contest::new(bench.name, size, results);
    contenders.into_iter().for_each(|(name, run)| contest.enter(name, run));
    contest.run(bench.effort)
}
