//! The values that contenders must give, and how closely.

use bytemuck::{Pod, bytes_of, cast_slice, cast_slice_mut};
use std::fmt::Debug;

/// Takes the actual array and the expected one. It gets whole arrays so that its loop is inlined.
type FirstWrong<T> = Box<dyn Fn(&[T], &[T]) -> Option<usize>>;

/// What an array should hold.
pub struct Reference<T> {
    pub(crate) expected: Vec<T>,
    first_wrong: FirstWrong<T>,
}

impl<T: Pod> Reference<T> {
    /// Results must have the very bits of `expected`.
    pub fn exactly(expected: Vec<T>) -> Self {
        let first_wrong = Box::new(|actual: &[T], expected: &[T]| {
            // Fast path: compares many elements at a time.
            if cast_slice::<T, u8>(actual) == cast_slice::<T, u8>(expected) {
                return None;
            }
            actual.iter().zip(expected).position(|(a, b)| bytes_of(a) != bytes_of(b))
        });
        Self { expected, first_wrong }
    }

    /// Results may differ from `expected` by `tolerance` times its largest magnitude.
    pub fn within(tolerance: f64, expected: Vec<T>) -> Self
    where
        T: Into<f64>,
    {
        let largest = expected.iter().map(|&value| value.into().abs()).fold(0.0, f64::max);
        let is_right = move |a: T, b: T| (a.into() - b.into()).abs() <= tolerance * largest;
        let first_wrong = Box::new(move |actual: &[T], expected: &[T]| {
            actual.iter().zip(expected).position(|(&a, &b)| !is_right(a, b))
        });
        Self { expected, first_wrong }
    }

    /// Makes all of `actual` wrong. It flips every bit, since any constant could be the right value
    /// of some element.
    pub fn spoil(&self, actual: &mut [T]) {
        let actual: &mut [u8] = cast_slice_mut(actual);
        let expected: &[u8] = cast_slice(&self.expected);
        actual.iter_mut().zip(expected).for_each(|(actual, expected)| *actual = !expected);
    }

    /// Names the first wrong element, if there is one.
    pub fn verify(&self, actual: &[T]) -> Result<(), String>
    where
        T: Debug,
    {
        match (self.first_wrong)(actual, &self.expected) {
            Some(at) => Err(format!("[{at}] is {:?}, not {:?}", actual[at], self.expected[at])),
            None => Ok(()),
        }
    }
}
