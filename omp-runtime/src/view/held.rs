//! A `DeviceView` struct whose arrays the body writes through the struct's own methods.
//!
//! Kernels and vector code reach only the elements that they touch. The closure needs a `&mut` to
//! the whole struct, so it runs one iteration at a time: on one thread, or under the vector code's
//! replay lock.

use super::offloadable::Typed;
use super::prediction::Prediction;
use super::windowed::Replaced;
use super::{ArrayLevel, Gathered, StagedArrays, View};
use omp_front::{DeviceType, Type, ViewStruct};
use omp_host::{OutputArray, Window};

use std::marker::PhantomData;
use std::ops::{Deref, Index, IndexMut};

/// With `IS_REFERENCE`, the body names the struct through a `&mut`.
pub struct Held<'a, T, const IS_REFERENCE: bool> {
    value: *mut T,

    borrow: PhantomData<&'a mut T>,
}

impl<T, const R: bool> Clone for Held<'_, T, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const R: bool> Copy for Held<'_, T, R> {}

// SAFETY: threads use the struct in turns, which needs `Send`.
unsafe impl<T: Send, const R: bool> Sync for Held<'_, T, R> {}

/// A struct that a loop may write through.
#[diagnostic::on_unimplemented(
    message = "this uses all of a `{Self}` while other iterations write to it, which is a race",
    label = "used as a whole",
    note = "pass only this iteration's part, as in `&a[start..end]`, or write to a second array",
    note = "on a struct with `#[derive(DeviceView)]`, the launch checks what the methods touch"
)]
pub trait Holdable: ViewStruct {}

#[diagnostic::do_not_recommend]
impl<T: ViewStruct> Holdable for T {}

/// [`Writable`](super::Writable) for a struct with its own `IndexMut`.
pub trait WritableStruct: ViewStruct + Sized {
    #[inline(always)]
    fn array_written_by_a_marked_loop(&mut self) -> Held<'_, Self, false> {
        Held::new(self)
    }
}

impl<T: ViewStruct> WritableStruct for T {}

/// No type has it.
#[diagnostic::on_unimplemented(
    message = "`independent` can't check the subscripts of a `{Self}`, which has its own `IndexMut`",
    label = "not a slice, a vector or an array",
    note = "borrow its elements as a slice before the loop, and index that"
)]
pub trait Claimable {}

/// The method that only a [`Held`] needs, for all other views.
pub trait Unheld {
    #[inline(always)]
    fn reading(&self) -> &Self {
        self
    }
}

impl<T> Unheld for super::WrittenArray<'_, T> {}
impl<T> Unheld for super::shared_array::SharedArray<'_, T> {}
#[cfg(feature = "ndarray")]
impl<T, const N: usize> Unheld for super::strided::WrittenStrided<'_, T, N> {}
#[cfg(feature = "ndarray")]
impl<T, const N: usize, const M: usize> Unheld for super::strided_parts::WrittenParts<'_, T, N, M> {}

impl<'a, T, const R: bool> Held<'a, T, R> {
    #[inline(always)]
    pub fn new(value: &'a mut T) -> Self
    where
        T: Holdable,
    {
        Self { value, borrow: PhantomData }
    }

    /// Only the copy of a team's inner loop that never runs has this call.
    pub fn on_host(&mut self, _: &crate::data::Lender) {
        unreachable!("a `#[parallel]` loop holds no struct")
    }

    /// # Safety
    /// The result must be the iteration's only use of the view, and end with its turn.
    #[inline(always)]
    pub unsafe fn borrow_in_turn(&self) -> &'a mut T {
        // SAFETY: the view holds the mutable borrow, and only this iteration has a turn.
        unsafe { &mut *self.value }
    }

    /// The address that the struct's `IndexMut` gives.
    ///
    /// # Safety
    /// The iteration must have its turn, and use the result as the serial loop would.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn at<I, const N: usize>(
        &self,
        index: I,
        _: bool,
        _: [Prediction; N],
    ) -> *mut T::Output
    where
        T: IndexMut<I>,
    {
        // SAFETY: the view holds the mutable borrow, and the serial loop has been borrow-checked.
        unsafe { T::index_mut(&mut *self.value, index) }
    }

    #[inline(always)]
    pub fn reading(&self) -> Reading<'_, T> {
        Reading(self)
    }

    #[inline(always)]
    pub fn shape(&self) -> ArrayLevel<()> {
        ArrayLevel::NONE
    }

    /// A `DeviceView` struct is always `Sync`.
    #[inline(always)]
    pub fn share_elements(&self) {}

    /// Only there for its error.
    pub fn memory<E>(&self) -> *const [E]
    where
        T: Claimable,
    {
        &[]
    }

    /// It is never streamed.
    #[inline(always)]
    pub fn output(&self, _capture: usize) -> OutputArray {
        OutputArray::NONE
    }

    #[inline(always)]
    pub fn through<E>(&self, _: Window) -> Replaced<Self, E> {
        Replaced::new(*self)
    }
}

/// For the struct's own `len` and `is_empty`, which the body calls on the view.
impl<T, const R: bool> Deref for Held<'_, T, R> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the view holds the borrow, and generated code uses it only in its turn.
        unsafe { &*self.value }
    }
}

/// A held struct that is indexed to be read.
pub struct Reading<'a, T>(&'a T);

impl<T> Reading<'_, T> {
    /// The address that the struct's `Index` gives.
    ///
    /// # Safety
    /// The caller owes nothing. It is `unsafe` to match [`Held::at`].
    #[inline(always)]
    #[track_caller]
    pub unsafe fn at<I, const N: usize>(
        &self,
        index: I,
        _: bool,
        _: [Prediction; N],
    ) -> *mut T::Output
    where
        T: Index<I>,
    {
        std::ptr::from_ref(self.0.index(index)).cast_mut()
    }
}

impl<T: DeviceType, const R: bool> Typed for Held<'_, T, R> {
    const TYPE: fn() -> Type = if R { <&T>::device_type } else { T::device_type };
}

impl<T: Holdable, const R: bool> View for Held<'_, T, R> {
    fn gather<'v>(&'v mut self, gathered: &mut Gathered<'v>) {
        // SAFETY: the view holds the mutable borrow, and no iteration is running.
        unsafe { gathered.held(self.value) }
    }

    unsafe fn restage(&mut self, staging: &mut StagedArrays) {
        // SAFETY: our caller keeps the view's mutable borrow for as long as `staging` lives.
        staging.stage_held(unsafe { &mut *self.value });
    }
}
