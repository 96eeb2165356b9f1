//! The way from an element of a written array to a part of it.
//!
//! Iterations may share an element if they keep to different parts, or are atomic. That holds only
//! where each step is address arithmetic, and no `Deref` or `Index` of the program's borrows the
//! whole element. Types say which: in the body, method lookup fills each step's [`Route`] with a
//! kind, and the launch reads that before the body runs.

use super::prediction::Prediction;
use super::subscript::SliceSubscript;
use std::marker::PhantomData;
use std::ops::{Deref, Index, IndexMut, Range};
use std::{mem, ptr};

/// One step, whose kind `K` inference fills in.
pub struct Route<K>(PhantomData<fn() -> K>);

impl<K> Clone for Route<K> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K> Copy for Route<K> {}

impl<K: StepKind> Route<K> {
    pub const NEW: Self = Self(PhantomData);

    #[inline(always)]
    pub fn is_plain(self) -> bool {
        K::bytes().is_some()
    }

    /// Where a field lies in its struct, if the step is plain.
    #[inline(always)]
    pub fn bytes(self) -> Option<Range<usize>> {
        K::bytes()
    }
}

/// Whether all of these fields are plain and no two overlap, as those of a union do.
#[inline(always)]
pub fn are_apart<const N: usize>(fields: [Option<Range<usize>>; N]) -> bool {
    let apart = |a: usize, b: usize| match (&fields[a], &fields[b]) {
        (Some(a), Some(b)) => a.start.max(b.start) >= a.end.min(b.end),
        _ => false,
    };
    (0..N).all(|a| (0..a).all(|b| apart(a, b)))
}

pub trait StepKind {
    fn bytes() -> Option<Range<usize>>;
}

/// A step that may run the program's code.
pub struct OpaqueStep;

impl StepKind for OpaqueStep {
    #[inline(always)]
    fn bytes() -> Option<Range<usize>> {
        None
    }
}

/// A built-in subscript.
pub struct IndexStep;

impl StepKind for IndexStep {
    #[inline(always)]
    fn bytes() -> Option<Range<usize>> {
        Some(0..0)
    }
}

/// The field of a `T` that the closure `F` points to.
pub struct FieldStep<T, U, F>(PhantomData<(T, U, F)>);

impl<T, U, F: Fn(*const T) -> *const U + Copy> StepKind for FieldStep<T, U, F> {
    #[inline(always)]
    fn bytes() -> Option<Range<usize>> {
        const { assert!(size_of::<F>() == 0) };
        // SAFETY: it has no bytes, and a `Copy` closure's existence stands for nothing.
        let field: F = unsafe { mem::zeroed() };
        // On the heap, since an element may be larger than the stack. The optimizer removes it.
        let whole = Box::<T>::new_uninit();
        let start = field(whole.as_ptr()).addr() - whole.as_ptr().addr();
        Some(start..start + size_of::<U>())
    }
}

/// Something whose field is about to be named.
pub struct FieldBase<T>(PhantomData<T>);

impl<T> FieldBase<T> {
    #[inline(always)]
    pub fn at(_: *const T) -> Self {
        Self(PhantomData)
    }
}

impl<T: Deref> FieldBase<T> {
    /// # Safety
    /// Nothing is asked here; it stands in for the method of [`PlainRecord`].
    #[inline(always)]
    pub unsafe fn route<U: ?Sized>(self, _: Route<OpaqueStep>, _: impl Fn(*const T) -> *const U) {}
}

/// Method lookup reaches this only for a type with no `Deref`.
pub trait PlainRecord<T>: Sized {
    /// # Safety
    /// The closure does nothing but take the address of a field.
    #[inline(always)]
    unsafe fn route<U, F: Fn(*const T) -> *const U>(self, _: Route<FieldStep<T, U, F>>, _: F) {}
}

impl<T> PlainRecord<T> for FieldBase<T> {}

/// A row whose elements can be found without borrowing them.
pub trait InnerArray<const ATOMIC: bool> {
    type Element;

    /// # Safety
    /// `row` is valid, and nothing resizes it meanwhile.
    unsafe fn elements(row: *const Self) -> *mut [Self::Element];
}

impl<T, const N: usize, const ATOMIC: bool> InnerArray<ATOMIC> for [T; N] {
    type Element = T;

    #[inline(always)]
    unsafe fn elements(row: *const Self) -> *mut [T] {
        row.cast_mut()
    }
}

/// A shared borrow of a vector allows only atomic writes.
impl<T> InnerArray<true> for Vec<T> {
    type Element = T;

    #[inline(always)]
    unsafe fn elements(row: *const Self) -> *mut [T] {
        // SAFETY: the caller vouches for the vector, and `as_ptr` doesn't borrow its elements.
        let row = unsafe { &*row };
        ptr::slice_from_raw_parts_mut(row.as_ptr().cast_mut(), row.len())
    }
}

/// Something that is about to be indexed.
pub struct Nested<R: ?Sized, I, const ATOMIC: bool>(pub *const R, pub I);

impl<R: InnerArray<ATOMIC>, I: SliceSubscript<R::Element>, const ATOMIC: bool>
    Nested<R, I, ATOMIC>
{
    /// The address of `row[index]`.
    ///
    /// # Safety
    /// The row is valid.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn follow(
        self,
        _: Route<IndexStep>,
        predicted: Prediction,
        _: impl FnOnce(*mut R, I) -> *const I::Part,
    ) -> *mut I::Part {
        // SAFETY: the caller vouches for the row, and the subscript is checked.
        unsafe {
            let elements = R::elements(self.0);
            self.1.claim(elements.cast(), 0..elements.len(), true, predicted)
        }
    }
}

/// Method lookup reaches this where the subscript is the type's own.
pub trait OwnNested<R: ?Sized, I> {
    /// The address that `index` gives.
    ///
    /// # Safety
    /// Nothing is asked here; it stands in for the method of [`Nested`].
    unsafe fn follow<U: ?Sized>(
        self,
        route: Route<OpaqueStep>,
        predicted: Prediction,
        index: impl FnOnce(*mut R, I) -> *const U,
    ) -> *mut U;
}

impl<R: ?Sized, I, const ATOMIC: bool> OwnNested<R, I> for Nested<R, I, ATOMIC> {
    #[inline(always)]
    unsafe fn follow<U: ?Sized>(
        self,
        _: Route<OpaqueStep>,
        _: Prediction,
        index: impl FnOnce(*mut R, I) -> *const U,
    ) -> *mut U {
        index(self.0.cast_mut(), self.1).cast_mut()
    }
}

/// Lends a method its receiver. rustc picks `Index` or `IndexMut` by how the method takes that, and
/// the subscript is a closure that finds the receiver in the same way.
pub struct OnDemand(());

impl OnDemand {
    /// # Safety
    /// Each subscript gives an address that may be borrowed while its result is in use, and mutably
    /// if the subscript is given `true`.
    #[inline(always)]
    pub unsafe fn lender<'a>() -> &'a mut Self {
        // It has no size, so nothing is allocated.
        Box::leak(Box::new(Self(())))
    }
}

impl<T: ?Sized, F: FnOnce(bool) -> *mut T> Index<F> for OnDemand {
    type Output = T;

    #[inline(always)]
    fn index(&self, find: F) -> &T {
        // SAFETY: whoever made the lender vouches for the address.
        unsafe { &*find(false) }
    }
}

impl<T: ?Sized, F: FnOnce(bool) -> *mut T> IndexMut<F> for OnDemand {
    #[inline(always)]
    fn index_mut(&mut self, find: F) -> &mut T {
        // SAFETY: whoever made the lender vouches for the address.
        unsafe { &mut *find(true) }
    }
}
