//! An iterator that serves the items of another.
//!
//! std's `Map` would step through the items that `nth` or `count` passes over. That bypasses the
//! iterator's own methods, and can turn one jump into billions of steps.

use crate::data::type_names::may_borrow;
use std::iter::FusedIterator;

/// Passes each item through `F`, which changes only items that borrow.
#[derive(Clone)]
pub struct Serving<I, F>(pub(super) I, pub(super) F);

impl<I: Iterator, F: FnMut(I::Item) -> I::Item> Iterator for Serving<I, F> {
    type Item = I::Item;

    #[inline(always)]
    fn next(&mut self) -> Option<I::Item> {
        self.0.next().map(&mut self.1)
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }

    #[inline(always)]
    fn nth(&mut self, n: usize) -> Option<I::Item> {
        self.0.nth(n).map(&mut self.1)
    }

    #[inline(always)]
    fn count(self) -> usize {
        self.0.count()
    }

    #[inline(always)]
    fn last(self) -> Option<I::Item> {
        self.0.last().map(self.1)
    }

    #[inline(always)]
    fn fold<B, G: FnMut(B, I::Item) -> B>(self, first: B, step: G) -> B {
        self.0.map(self.1).fold(first, step)
    }

    #[inline(always)]
    fn min(self) -> Option<I::Item>
    where
        I::Item: Ord,
    {
        if may_borrow::<I::Item>() { self.0.map(self.1).min() } else { self.0.min() }
    }

    #[inline(always)]
    fn max(self) -> Option<I::Item>
    where
        I::Item: Ord,
    {
        if may_borrow::<I::Item>() { self.0.map(self.1).max() } else { self.0.max() }
    }
}

impl<I: DoubleEndedIterator, F: FnMut(I::Item) -> I::Item> DoubleEndedIterator for Serving<I, F> {
    #[inline(always)]
    fn next_back(&mut self) -> Option<I::Item> {
        self.0.next_back().map(&mut self.1)
    }

    #[inline(always)]
    fn nth_back(&mut self, n: usize) -> Option<I::Item> {
        self.0.nth_back(n).map(&mut self.1)
    }

    #[inline(always)]
    fn rfold<B, G: FnMut(B, I::Item) -> B>(self, first: B, step: G) -> B {
        self.0.map(self.1).rfold(first, step)
    }
}

impl<I: ExactSizeIterator, F: FnMut(I::Item) -> I::Item> ExactSizeIterator for Serving<I, F> {}
impl<I: FusedIterator, F: FnMut(I::Item) -> I::Item> FusedIterator for Serving<I, F> {}
