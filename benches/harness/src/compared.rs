//! An array in the host's memory that contenders must fill with known values.

use crate::Outputs;
use bytemuck::{Pod, bytes_of, cast_slice, cast_slice_mut};
use std::fmt::Debug;

/// Takes an actual element and the expected one.
type IsRight<T> = Box<dyn Fn(&T, &T) -> bool>;

/// The array, and what it should hold.
pub struct Compared<T> {
    /// What contenders write to.
    pub actual: Vec<T>,
    expected: Vec<T>,
    is_right: IsRight<T>,
}

impl<T: Pod> Compared<T> {
    /// Results must have the very bits of `expected`.
    pub fn exactly(expected: Vec<T>) -> Self {
        let is_right = Box::new(|actual: &T, expected: &T| bytes_of(actual) == bytes_of(expected));
        Self { actual: expected.clone(), expected, is_right }
    }

    /// Results may differ from `expected` by `tolerance` times its largest magnitude.
    pub fn within(tolerance: f64, expected: Vec<T>) -> Self
    where
        T: Into<f64>,
    {
        let largest = expected.iter().map(|&value| value.into().abs()).fold(0.0, f64::max);
        let is_right = Box::new(move |&actual: &T, &expected: &T| {
            (actual.into() - expected.into()).abs() <= tolerance * largest
        });
        Self { actual: expected.clone(), expected, is_right }
    }
}

impl<T: Pod + Debug> Outputs for Compared<T> {
    /// Flips every bit, since any constant could be the right value of some element.
    fn spoil(&mut self) {
        let actual: &mut [u8] = cast_slice_mut(&mut self.actual);
        let expected: &[u8] = cast_slice(&self.expected);
        actual.iter_mut().zip(expected).for_each(|(actual, expected)| *actual = !expected);
    }

    fn verify(&mut self) -> Result<(), String> {
        let mut pairs = self.actual.iter().zip(&self.expected).enumerate();
        match pairs.find(|(_, (actual, expected))| !(self.is_right)(actual, expected)) {
            Some((at, (actual, expected))) => {
                Err(format!("[{at}] is {actual:?}, not {expected:?}"))
            }
            None => Ok(()),
        }
    }
}
