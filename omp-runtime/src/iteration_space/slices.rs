//! Recovers the slice behind an iterator, so that a loop over it can become a loop over subscripts.

use std::ops::Range;
use std::slice::{Chunks, ChunksExact, ChunksExactMut, ChunksMut, Iter, IterMut, Windows};

/// The slice behind `iter()` or `iter_mut()`.
#[inline(always)]
pub fn slice_of<I: SliceIterator>(iterator: I) -> I::Slice {
    iterator.into_slice()
}

#[diagnostic::on_unimplemented(
    message = "a marked loop can't run over `{Self}`",
    label = "not the iterator of a slice",
    note = "a marked loop runs over ranges, slices, vectors and arrays; collect the items into a `Vec` first"
)]
pub trait SliceIterator {
    type Slice;

    fn into_slice(self) -> Self::Slice;
}

impl<'a, T> SliceIterator for Iter<'a, T> {
    type Slice = &'a [T];

    #[inline(always)]
    fn into_slice(self) -> &'a [T] {
        self.as_slice()
    }
}

impl<'a, T> SliceIterator for IterMut<'a, T> {
    type Slice = &'a mut [T];

    #[inline(always)]
    fn into_slice(self) -> &'a mut [T] {
        IterMut::into_slice(self)
    }
}

/// Iterates by reference over a vector or an array that the loop consumes by value.
#[inline(always)]
pub fn held_elements<T>(variable: &impl OwnedElements<T>) -> Iter<'_, T> {
    variable.as_ref().iter()
}

#[diagnostic::on_unimplemented(
    message = "a marked loop can't take the items of `{Self}`",
    label = "not a vector or an array",
    note = "a marked loop runs over ranges, slices, vectors and arrays; collect the items into a `Vec` first"
)]
pub trait OwnedElements<T>: AsRef<[T]> {}

impl<T> OwnedElements<T> for Vec<T> {}
impl<T, const N: usize> OwnedElements<T> for [T; N] {}

/// The pieces that the program's own call of `chunks` or `windows` gives. They are measured from
/// the iterator, because the method may be a user's.
pub struct Pieces {
    address: usize,
    /// The number of elements that the pieces cover.
    len: usize,
    /// The number of elements in each piece. The last chunk may have fewer.
    pub size: usize,
    pub count: usize,
}

/// The iterator type that the slice method `Name` returns.
#[diagnostic::on_unimplemented(
    message = "a marked loop can't run over `{Self}`",
    label = "not the iterator that a slice's method of this name gives",
    note = "call the method on a slice, or loop over a range and find each item in the body"
)]
pub trait PieceIterator<Name>: ExactSizeIterator + DoubleEndedIterator {
    const OVERLAPS: bool;

    /// The address and the length of a piece.
    fn extent(piece: Self::Item) -> (usize, usize);
}

macro_rules! cuts {
    ($($name:ident: $iterator:ident, $overlaps:literal;)*) => {
        /// A marker type for each method that cuts a slice into pieces.
        #[expect(non_camel_case_types, reason = "generated code repeats the method's name")]
        pub mod cut {$(
            pub struct $name;
        )*}

        $(impl<T> PieceIterator<cut::$name> for $iterator<'_, T> {
            const OVERLAPS: bool = $overlaps;

            #[inline(always)]
            fn extent(piece: Self::Item) -> (usize, usize) {
                (piece.as_ptr().addr(), piece.len())
            }
        })*
    };
}

cuts! {
    chunks: Chunks, false;
    chunks_mut: ChunksMut, false;
    chunks_exact: ChunksExact, false;
    chunks_exact_mut: ChunksExactMut, false;
    windows: Windows, true;
}

impl Pieces {
    #[inline(always)]
    pub fn of<Name, I: PieceIterator<Name>>(_: Name, mut pieces: I) -> Self {
        let count = pieces.len();
        let Some((address, size)) = pieces.next().map(I::extent) else {
            return Self { address: 0, len: 0, size: 1, count };
        };
        let last = pieces.next_back().map_or(size, |last| I::extent(last).1);
        let len = (count - 1) * if I::OVERLAPS { 1 } else { size } + last;
        Self { address, len, size, count }
    }

    /// The part of `whole` that the pieces cover.
    #[inline(always)]
    #[track_caller]
    pub fn within<'a, T>(&self, whole: &'a [T]) -> &'a [T] {
        &whole[self.range_in(whole)]
    }

    #[inline(always)]
    #[track_caller]
    pub fn within_mut<'a, T>(&self, whole: &'a mut [T]) -> &'a mut [T] {
        let range = self.range_in(whole);
        &mut whole[range]
    }

    #[inline(always)]
    #[track_caller]
    fn range_in<T>(&self, whole: &[T]) -> Range<usize> {
        let bytes =
            if self.len == 0 { 0 } else { self.address.wrapping_sub(whole.as_ptr().addr()) };
        let start = bytes.checked_div(size_of::<T>()).unwrap_or(0);
        assert!(
            start <= whole.len() && self.len <= whole.len() - start,
            "omp: these pieces are not among the elements that `iter` gives; cut a slice instead"
        );
        start..start + self.len
    }
}
