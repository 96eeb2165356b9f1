//! Checks the fields and inner subscripts that lead from an element of a written array to a part.
//!
//! Iterations may share an element if they keep to different parts, or are atomic. That holds only
//! where each step is plain address arithmetic, and no user's `Deref` or `Index` borrows the whole
//! element. Only types can tell. So method lookup in the body infers the [`StepKind`] of each
//! step's [`Route`], and the launch reads that before the body runs.

use super::prediction::Prediction;
use super::subscript::SliceSubscript;
use std::marker::PhantomData;
use std::ops::{Deref, Index, IndexMut, Range};
use std::{mem, ptr};

/// One field or subscript of an access. Type inference fills in its kind `K`.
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

/// Whether all of these fields are plain and no two overlap. The fields of a union overlap.
#[inline(always)]
pub fn are_apart<const N: usize>(fields: [Option<Range<usize>>; N]) -> bool {
    let apart = |a: usize, b: usize| match (&fields[a], &fields[b]) {
        (Some(a), Some(b)) => a.start.max(b.start) >= a.end.min(b.end),
        _ => false,
    };
    (0..N).all(|a| (0..a).all(|b| apart(a, b)))
}

/// What a step does. `bytes` gives `None` if it may run a user's code, and else a field's position.
pub trait StepKind {
    fn bytes() -> Option<Range<usize>>;
}

/// A step that may run a user's `Deref` or `Index`.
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
        // SAFETY: `F` is a zero-sized `Copy` closure, so it captures nothing and has no invariant.
        let field: F = unsafe { mem::zeroed() };
        // On the heap, since an element may be larger than the stack. The optimizer removes it.
        let whole = Box::<T>::new_uninit();
        let start = field(whole.as_ptr()).addr() - whole.as_ptr().addr();
        Some(start..start + size_of::<U>())
    }
}

/// The base of a field access, on which method lookup chooses between the two `route` methods.
pub struct FieldBase<T>(PhantomData<T>);

impl<T> FieldBase<T> {
    #[inline(always)]
    pub fn at(_: *const T) -> Self {
        Self(PhantomData)
    }
}

impl<T: Deref> FieldBase<T> {
    /// # Safety
    /// The caller owes nothing. It is `unsafe` to match the method of [`PlainRecord`].
    #[inline(always)]
    pub unsafe fn route<U: ?Sized>(self, _: Route<OpaqueStep>, _: impl Fn(*const T) -> *const U) {}
}

/// The fallback `route`, which method lookup reaches only for a type with no `Deref`.
pub trait PlainRecord<T>: Sized {
    /// # Safety
    /// The closure must do nothing but take the address of a field, since it is later called on
    /// uninitialized memory.
    #[inline(always)]
    unsafe fn route<U, F: Fn(*const T) -> *const U>(self, _: Route<FieldStep<T, U, F>>, _: F) {}
}

impl<T> PlainRecord<T> for FieldBase<T> {}

/// An array inside an element, whose own elements can be located without borrowing them.
pub trait InnerArray<const ATOMIC: bool> {
    type Element;

    /// # Safety
    /// `row` must be valid, and nothing may resize it while the result is used.
    unsafe fn elements(row: *const Self) -> *mut [Self::Element];
}

impl<T, const N: usize, const ATOMIC: bool> InnerArray<ATOMIC> for [T; N] {
    type Element = T;

    #[inline(always)]
    unsafe fn elements(row: *const Self) -> *mut [T] {
        row.cast_mut()
    }
}

/// Locating a vector's elements borrows the vector shared, which allows only atomic writes to them.
impl<T> InnerArray<true> for Vec<T> {
    type Element = T;

    #[inline(always)]
    unsafe fn elements(row: *const Self) -> *mut [T] {
        // SAFETY: our caller guarantees that the vector is valid and isn't resized. `as_ptr`
        // doesn't borrow its elements.
        let row = unsafe { &*row };
        ptr::slice_from_raw_parts_mut(row.as_ptr().cast_mut(), row.len())
    }
}

/// The base and the index of an inner subscript, on which method lookup chooses a `follow`.
pub struct Nested<R: ?Sized, I, const ATOMIC: bool>(pub *const R, pub I);

impl<R: InnerArray<ATOMIC>, I: SliceSubscript<R::Element>, const ATOMIC: bool>
    Nested<R, I, ATOMIC>
{
    /// The address of `row[index]`.
    ///
    /// # Safety
    /// The base must be valid, and nothing may resize it while the result is used.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn follow(
        self,
        _: Route<IndexStep>,
        predicted: Prediction,
        _: impl FnOnce(*mut R, I) -> *const I::Part,
    ) -> *mut I::Part {
        // SAFETY: our caller guarantees that the base is valid, and passing `true` turns on the
        // bounds check.
        unsafe {
            let elements = R::elements(self.0);
            self.1.claim(elements.cast(), 0..elements.len(), true, predicted)
        }
    }
}

/// The fallback `follow`, for a base or an index with a user's `Index`.
pub trait OwnNested<R: ?Sized, I> {
    /// The address that `index` gives.
    ///
    /// # Safety
    /// The caller owes nothing. It is `unsafe` to match the method of [`Nested`].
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

/// Borrows a method's receiver only as mutably as the method needs. rustc picks `Index` or
/// `IndexMut` by the method's `self`, and the subscript is a closure that locates the receiver and
/// is told which.
pub struct OnDemand(());

impl OnDemand {
    /// # Safety
    /// Each closure that indexes the result must give an address that may be borrowed while the
    /// reference is in use, and mutably if the closure is passed `true`.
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
        // SAFETY: the caller of `lender` guarantees that this address may be borrowed.
        unsafe { &*find(false) }
    }
}

impl<T: ?Sized, F: FnOnce(bool) -> *mut T> IndexMut<F> for OnDemand {
    #[inline(always)]
    fn index_mut(&mut self, find: F) -> &mut T {
        // SAFETY: the caller of `lender` guarantees that `find(true)` may be borrowed mutably.
        unsafe { &mut *find(true) }
    }
}
