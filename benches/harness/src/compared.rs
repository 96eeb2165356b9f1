//! An array in the host's memory that contenders must fill with known values.

use crate::{Outputs, Reference};
use bytemuck::Pod;
use std::fmt::Debug;

/// The array, and what it should hold.
pub struct Compared<T> {
    /// What contenders write to.
    pub actual: Vec<T>,
    reference: Reference<T>,
}

impl<T: Pod> Compared<T> {
    /// Results must agree with `reference`.
    pub fn with(reference: Reference<T>) -> Self {
        Self { actual: reference.expected.clone(), reference }
    }

    /// Results must have the very bits of `expected`.
    pub fn exactly(expected: Vec<T>) -> Self {
        Self::with(Reference::exactly(expected))
    }

    /// Results may differ from `expected` by `tolerance` times its largest magnitude.
    pub fn within(tolerance: f64, expected: Vec<T>) -> Self
    where
        T: Into<f64>,
    {
        Self::with(Reference::within(tolerance, expected))
    }
}

impl<T: Pod + Debug> Outputs for Compared<T> {
    fn spoil(&mut self) {
        self.reference.spoil(&mut self.actual);
    }

    fn verify(&mut self) -> Result<(), String> {
        self.reference.verify(&self.actual)
    }
}
