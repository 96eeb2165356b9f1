//! What a loop's file uses to measure it, on the host or on a device.

use crate::contenders::{Contenders, Versions};
use crate::device::{self, Offload};
use crate::host;
use crate::peers::Peers;
use bytemuck::Pod;
use omp::DeviceCopy;
use omp_harness::{Effort, Error, Reference, Row};
use std::fmt::Debug;

/// The lanes of ISPC's widest target.
const MOST_LANES: usize = 64;

/// A loop's output, and the outer loop of its C and ISPC functions.
pub struct Shape {
    pub outputs: usize,
    pub iterations: usize,
    /// A host thread gets a multiple of this many iterations.
    pub grain: usize,
    /// The length of a row, if an iteration writes one.
    pub width: Option<usize>,
}

impl Shape {
    /// Each of `n` iterations writes one element, and ISPC gives each a lane.
    pub fn flat(n: usize) -> Self {
        Self { outputs: n, iterations: n, grain: MOST_LANES, width: None }
    }

    /// Each of `height` iterations writes a row.
    pub fn rows(height: usize, width: usize) -> Self {
        Self { outputs: height * width, iterations: height, grain: 1, width: Some(width) }
    }
}

/// Where the loops run, with the peers there.
pub enum Place {
    Host(Peers),
    Device(Offload),
}

/// What a loop's file needs to measure it.
pub struct Bench<'a> {
    pub name: &'a str,
    pub place: &'a Place,
    pub is_small: bool,
    pub effort: Effort,
}

impl Bench<'_> {
    /// Chooses the size. A small one should leave a vector partly filled.
    pub fn size<T>(&self, gpu: T, host: T, small: T) -> T {
        match self.place {
            _ if self.is_small => small,
            Place::Host(_) => host,
            Place::Device(offload) if offload.device.is_software() => small,
            Place::Device(_) => gpu,
        }
    }

    /// Measures a loop whose contenders must all give the serial loop's bits.
    pub fn exactly<T: DeviceCopy + Pod + Debug>(
        &self,
        size: &str,
        shape: Shape,
        inputs: &dyn Contenders<T>,
    ) -> Result<Row, Error> {
        self.run(size, &shape, inputs, Reference::exactly(self.expected(&shape, inputs)))
    }

    /// Measures a loop with elementary functions. `tolerance` is a part of the largest result.
    pub fn within<T: DeviceCopy + Pod + Debug + Into<f64>>(
        &self,
        tolerance: f64,
        size: &str,
        shape: Shape,
        inputs: &dyn Contenders<T>,
    ) -> Result<Row, Error> {
        self.run(size, &shape, inputs, Reference::within(tolerance, self.expected(&shape, inputs)))
    }

    fn run<T: DeviceCopy + Pod + Debug>(
        &self,
        size: &str,
        shape: &Shape,
        inputs: &dyn Contenders<T>,
        reference: Reference<T>,
    ) -> Result<Row, Error> {
        match self.place {
            Place::Host(peers) => host::measure(self, peers, size, shape, inputs, reference),
            Place::Device(offload) => offload
                .device
                .install(|| device::measure(self, offload, size, shape, inputs, reference)),
        }
    }

    fn expected<T: Pod>(&self, shape: &Shape, inputs: &dyn Contenders<T>) -> Vec<T> {
        let mut values = vec![T::zeroed(); shape.outputs];
        let Versions { serial, rayon, .. } = inputs.rust();
        match self.place {
            Place::Host(_) => serial(&mut values),
            // A GPU's sizes take one thread too long. Rayon runs the same body, to the same bits.
            Place::Device(_) => rayon(&mut values),
        }
        values
    }
}
