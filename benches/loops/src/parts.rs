//! Lets rayon run a body that indexes the whole output, as in `out[y * width + x] = ..`.

use rayon::prelude::*;
use std::ops::{Index, IndexMut};
use std::slice;

/// One iteration's elements, under their indices in the whole output. The optimizer cancels the
/// offset.
pub struct Part<'a, T> {
    first: usize,
    elements: &'a mut [T],
}

/// Each index, with its element.
pub fn elements<T: Send>(out: &mut [T]) -> impl ParallelIterator<Item = (usize, Part<'_, T>)> {
    let part = |(first, element)| (first, Part { first, elements: slice::from_mut(element) });
    out.par_iter_mut().enumerate().map(part)
}

/// Each row's number, with its elements.
pub fn rows<T: Send>(
    out: &mut [T],
    width: usize,
) -> impl ParallelIterator<Item = (usize, Part<'_, T>)> {
    let part = move |(row, elements)| (row, Part { first: row * width, elements });
    out.par_chunks_mut(width).enumerate().map(part)
}

impl<T> Index<usize> for Part<'_, T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        &self.elements[index - self.first]
    }
}

impl<T> IndexMut<usize> for Part<'_, T> {
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut self.elements[index - self.first]
    }
}
