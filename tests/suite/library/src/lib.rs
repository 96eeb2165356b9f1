//! Functions and types that the suite's kernels take from another crate.

#![forbid(unsafe_code)]
#![warn(clippy::pedantic)]

use omp::prelude::*;
use std::ops::Add;

/// A closed interval. Its fields are private.
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub struct Interval<T> {
    low: T,
    high: T,
}

#[declare_target]
impl<T: omp::Num> Interval<T> {
    /// The interval between two numbers in any order.
    pub fn between(a: T, b: T) -> Self {
        let (low, high) = ordered(a, b);
        Self { low, high }
    }
}

#[declare_target]
impl<T: omp::Num> Add for Interval<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self::Output {
        Self { low: self.low + other.low, high: self.high + other.high }
    }
}

/// Something with a size.
#[declare_target]
pub trait Measure<T: omp::Num> {
    /// Its size.
    fn measure(&self) -> T;

    /// The size of it and `other` together.
    fn measure_with(&self, other: &Self) -> T {
        self.measure() + other.measure()
    }
}

#[declare_target]
impl<T: omp::Num> Measure<T> for Interval<T> {
    fn measure(&self) -> T {
        self.high - self.low
    }
}

#[declare_target]
fn ordered<T: omp::Num>(a: T, b: T) -> (T, T) {
    if a < b {
        (a, b)
    } else {
        (b, a)
    }
}

/// The sum of a pair, made in a copy: before edition 2024, `mut` binds by value behind a reference.
#[declare_target]
pub fn sum_in_a_copy(pair: &mut (u32, u32)) -> u32 {
    let (mut sum, other) = pair;
    sum += *other;
    *other = 0;
    sum
}

/// The elements from the first that is not zero.
///
/// # Panics
/// If all are zero.
#[declare_target]
#[must_use]
pub fn significant(digits: &[u8]) -> &[u8] {
    let Some(first) = digits.iter().position(|&digit| digit != 0) else {
        panic!("all {} digits are zero", digits.len());
    };
    &digits[first..]
}

/// Adds one on the default device, in a kernel that belongs to this crate.
#[target]
#[must_use]
pub fn offloaded_successor(mut number: u32) -> u32 {
    #[serial]
    {
        number += 1;
    }
    number
}
