//! The contest of one loop.

use crate::contenders::{Contenders, Number, Versions};
use crate::peers::{Peers, Team};
use bytemuck::Pod;
use omp_harness::{Compared, Contest, Effort, Error, FAST_MATH, OURS, Row};
use std::fmt::Debug;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

/// The lanes of ISPC's widest target.
const MOST_LANES: usize = 64;

/// A loop's output, and the outer loop of its C and ISPC functions.
pub struct Shape {
    outputs: usize,
    iterations: usize,
    /// A thread gets a multiple of this many iterations.
    grain: usize,
}

impl Shape {
    /// Each of `n` iterations writes one element, and ISPC gives each a lane.
    pub fn flat(n: usize) -> Self {
        Self { outputs: n, iterations: n, grain: MOST_LANES }
    }

    /// Each of `height` iterations writes a row.
    pub fn rows(height: usize, width: usize) -> Self {
        Self { outputs: height * width, iterations: height, grain: 1 }
    }
}

/// What a loop's file needs to measure it.
pub struct Bench<'a> {
    pub name: &'a str,
    pub peers: &'a Peers,
    pub is_small: bool,
    pub effort: Effort,
}

impl Bench<'_> {
    /// Chooses the size. A small one should leave a vector partly filled.
    pub fn size<T>(&self, full: T, small: T) -> T {
        if self.is_small { small } else { full }
    }

    /// Measures a loop whose contenders must all give the serial loop's bits.
    pub fn exactly<T: Pod + Debug>(
        &self,
        size: &str,
        shape: Shape,
        inputs: &dyn Contenders<T>,
    ) -> Result<Row, Error> {
        self.run(size, &shape, inputs, Compared::exactly(expected(&shape, inputs)))
    }

    /// Measures a loop with elementary functions. `tolerance` is a part of the largest result.
    pub fn within<T: Pod + Debug + Into<f64>>(
        &self,
        tolerance: f64,
        size: &str,
        shape: Shape,
        inputs: &dyn Contenders<T>,
    ) -> Result<Row, Error> {
        self.run(size, &shape, inputs, Compared::within(tolerance, expected(&shape, inputs)))
    }

    fn run<T: Pod + Debug>(
        &self,
        size: &str,
        shape: &Shape,
        inputs: &dyn Contenders<T>,
        outputs: Compared<T>,
    ) -> Result<Row, Error> {
        let mut contest = Contest::new(self.name, size, outputs);
        let Versions { ours, fast_math, serial, rayon } = inputs.rust();
        for (name, version) in [
            (OURS, Some(ours)),
            (FAST_MATH, fast_math),
            ("serial Rust", self.peers.has_serial.then_some(serial)),
            ("rayon", self.peers.has_rayon.then_some(rayon)),
        ] {
            if let Some(version) = version {
                contest.enter(name, move |out| version(&mut out.actual));
            }
        }
        let (n, grain) = (shape.iterations.to_c(), shape.grain.to_c());
        for library in &self.peers.c {
            // SAFETY: `call_c` casts it to its own type.
            let function = unsafe { library.function(self.name) }?;
            contest.enter(&library.peer, move |out| {
                // SAFETY: it is the function of this loop's name, and `out` has the loop's shape.
                unsafe { inputs.call_c(function, n, out.actual.as_mut_ptr()) };
            });
        }
        for library in &self.peers.ispc {
            // SAFETY: `call_ispc` casts it to its own type.
            let function = unsafe { library.function(self.name) }?;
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
        omp::Device::host().install(|| contest.run(self.effort))
    }
}

fn expected<T: Pod>(shape: &Shape, inputs: &dyn Contenders<T>) -> Vec<T> {
    let mut values = vec![T::zeroed(); shape.outputs];
    (inputs.rust().serial)(&mut values);
    values
}
