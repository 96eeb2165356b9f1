//! The nested data and the views that kernels take from the function around them.

#![expect(missing_docs)]

use ndarray::{Array2, ArrayViewMut2};
use omp::prelude::*;

#[derive(DeviceView)]
pub struct Bag<T> {
    fallback: T,
    items: Vec<T>,
}

impl<T: Copy> Bag<T> {
    pub fn of(fallback: T, items: &[T]) -> Self {
        Self { fallback, items: items.into() }
    }
}

#[declare_target]
impl<T: omp::DeviceCopy> Bag<T> {
    pub fn item(&self, at: usize) -> T {
        if at < self.items.len() { self.items[at] } else { self.fallback }
    }
}

/// Six rows of seven values, in no regular order.
pub fn sheet<T: Copy>(values: [T; 3]) -> Array2<T> {
    Array2::from_shape_fn((6, 7), |(y, x)| values[(y * 7 + x).pow(2) % 11 % 3])
}

pub fn with_columns<T>(values: &mut [T], columns: usize) -> ArrayViewMut2<'_, T> {
    ArrayViewMut2::from_shape((values.len() / columns, columns), values).expect("the rows are full")
}
