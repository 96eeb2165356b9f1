//! Iteration over an expression whose syntax doesn't show whether it is a range, a slice or a
//! collection, so that trait resolution must decide.
//!
//! The loop counts along an [`Axis`], and each iteration turns its count into an item. A range
//! counts through its own values, so that its items can still be subscripts of a written array.

#![expect(missing_docs, reason = "only generated code names these items")]

use crate::{DeviceCopy, DeviceView, declare_target};
use omp_plan::IntType;
use omp_runtime::generated::{Axis, Bounds, Counter, Integer};
use std::collections::{
    binary_heap, btree_map, btree_set, hash_map, hash_set, linked_list, vec_deque,
};
use std::marker::PhantomData;
use std::ops::{Range, RangeInclusive};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{array, mem, slice, vec};

/// An iterator whose items can be produced in any order, from their counts.
#[diagnostic::on_unimplemented(
    message = "a marked loop can't run over `{Self}`",
    label = "not a range of integers, a slice, or a collection of std",
    note = "write adaptors such as `zip` and `enumerate` in the `for` itself, and collect any other items into a `Vec` first"
)]
pub trait ItemSource {
    type Counter: Counter;
    type Items;

    fn open(self) -> (Axis<Self::Counter>, Self::Items);
}

/// `ItemSource::open` as a method, so that [`Unopenable`] can take its place.
pub trait Open: ItemSource + Sized {
    #[inline(always)]
    fn in_a_marked_loop(self) -> (Axis<Self::Counter>, Self::Items) {
        self.open()
    }
}

impl<I: ItemSource> Open for I {}

/// The fallback that method lookup finds when [`Open`] doesn't apply.
pub trait Unopenable {
    /// Draws the error. The result's type is unknown, so its uses draw no more.
    fn in_a_marked_loop<Unknown>(&self) -> Unknown
    where
        Self: ItemSource,
    {
        omp_front::witness::never()
    }
}

impl<I> Unopenable for I {}

macro_rules! ranges {
    ($($range:ident)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Counter> ItemSource for $range<T> where Self: Bounds<Counter = T> {
            type Counter = T;
            type Items = Counted;

            #[inline(always)]
            fn open(self) -> (Axis<T>, Counted) {
                (Axis::over(self), Counted(false))
            }
        }
    )*};
}

ranges!(Range RangeInclusive);

macro_rules! sequences {
    ($([$($generics:tt)*] $iterator:ty => $items:ty, $open:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> ItemSource for $iterator {
            type Counter = usize;
            type Items = $items;

            #[inline(always)]
            fn open(self) -> (Axis<usize>, $items) {
                (Axis::over(0..self.len()), $open(self))
            }
        }
    )*};
}

sequences! {
    ['a, T] slice::Iter<'a, T> => Referenced<'a, T>, |items: Self| Referenced(items.as_slice());
    ['a, T] slice::IterMut<'a, T> => Lent<'a, T>,
        |items: Self| Lent(items.into_slice().as_mut_ptr(), PhantomData);
    [T, const N: usize] array::IntoIter<T, N> => Moved<T>, Moved::new;
}

/// Iterators that run none of the user's code, so their items can be collected before the loop.
macro_rules! gathered {
    ($($generics:tt $($iterator:ty),*;)*) => {
        sequences! { $($($generics $iterator => Moved<<Self as Iterator>::Item>, Moved::new;)*)* }
    };
}

gathered! {
    [T] vec::IntoIter<T>, vec::Drain<'_, T>;
    [T] slice::Chunks<'_, T>, slice::ChunksExact<'_, T>, slice::RChunks<'_, T>, slice::Windows<'_, T>;
    [T] vec_deque::IntoIter<T>, vec_deque::Drain<'_, T>;
    [T] vec_deque::Iter<'_, T>, vec_deque::IterMut<'_, T>;
    [T] linked_list::IntoIter<T>, linked_list::Iter<'_, T>, linked_list::IterMut<'_, T>;
    [T] binary_heap::IntoIter<T>, binary_heap::Iter<'_, T>;
    [T] hash_set::IntoIter<T>, hash_set::Iter<'_, T>, hash_set::Drain<'_, T>;
    [T] btree_set::IntoIter<T>, btree_set::Iter<'_, T>;
    [K, V] hash_map::IntoIter<K, V>, hash_map::Iter<'_, K, V>, hash_map::IterMut<'_, K, V>;
    [K, V] hash_map::Keys<'_, K, V>, hash_map::Values<'_, K, V>, hash_map::ValuesMut<'_, K, V>;
    [K, V] hash_map::Drain<'_, K, V>;
    [K, V] btree_map::IntoIter<K, V>, btree_map::Iter<'_, K, V>, btree_map::IterMut<'_, K, V>;
    [K, V] btree_map::Keys<'_, K, V>, btree_map::Values<'_, K, V>, btree_map::ValuesMut<'_, K, V>;
}

/// Items that can be produced more than once, as kernels and `collapse` need.
#[diagnostic::on_unimplemented(
    message = "this loop can't take these items, which aren't `Copy`",
    label = "taken by value",
    note = "write `.iter()` or `.iter_mut()` in the `for`"
)]
pub trait Repeatable {
    type Shared<'a>
    where
        Self: 'a;

    fn share(&self) -> Self::Shared<'_>;
}

/// The clone of an outer item, which each iteration of a collapsed loop makes anew.
#[inline(always)]
pub fn repeated_clone<T: RepeatedClone>(item: &T) -> T {
    item.clone()
}

#[diagnostic::on_unimplemented(
    message = "`collapse` would clone this `{Self}` in each iteration of the inner loop",
    label = "cloned for each iteration",
    note = "remove `.cloned()`, or collapse fewer loops"
)]
pub trait RepeatedClone: Clone {}

#[diagnostic::do_not_recommend]
impl<T: Copy> RepeatedClone for T {}

/// The items of a range, which are the counts themselves. The field is a dummy, since a kernel's
/// values need at least one.
#[derive(Clone, Copy, DeviceCopy)]
pub struct Counted(bool);

/// The access table writes an item as the count plus this value, which is zero for a range. Other
/// kinds of items don't implement `Integer`, so subscripts that use them are unknown.
impl Integer for Counted {
    const TYPE: IntType = IntType::USIZE;

    #[inline(always)]
    fn value(&self) -> i128 {
        0
    }
}

#[declare_target]
impl Counted {
    #[inline(always)]
    pub fn shared_item<T>(&self, count: T) -> T {
        count
    }
}

impl Counted {
    /// # Safety
    /// The caller owes nothing. It is `unsafe` so that generated code can call every `sole_item`
    /// alike.
    #[inline(always)]
    pub unsafe fn sole_item<T>(&self, count: T) -> T {
        count
    }
}

#[diagnostic::do_not_recommend]
impl Repeatable for Counted {
    type Shared<'a> = Self;

    #[inline(always)]
    fn share(&self) -> Self {
        *self
    }
}

/// References to the elements of a slice.
#[derive(DeviceView)]
pub struct Referenced<'a, T>(&'a [T]);

#[declare_target]
impl<'a, T> Referenced<'a, T> {
    #[inline(always)]
    pub fn shared_item(&self, count: usize) -> &'a T {
        &self.0[count]
    }
}

impl<'a, T> Referenced<'a, T> {
    /// # Safety
    /// `count` is on the axis.
    #[inline(always)]
    pub unsafe fn sole_item(&self, count: usize) -> &'a T {
        // SAFETY: our caller passes a count of the axis, which is `0..len` of this slice.
        unsafe { &*self.0.as_ptr().add(count) }
    }
}

#[diagnostic::do_not_recommend]
impl<'s, T> Repeatable for Referenced<'s, T> {
    type Shared<'a>
        = Referenced<'s, T>
    where
        Self: 'a;

    #[inline(always)]
    fn share(&self) -> Self {
        Self(self.0)
    }
}

/// Copies of the elements of a slice.
#[derive(DeviceView)]
pub struct Duplicated<'a, T>(&'a [T]);

#[declare_target]
impl<T: Copy> Duplicated<'_, T> {
    #[inline(always)]
    pub fn shared_item(&self, count: usize) -> T {
        self.0[count]
    }
}

/// Mutable references to the elements of a slice.
pub struct Lent<'a, T>(*mut T, PhantomData<&'a mut [T]>);

// SAFETY: `sole_item` hands each element to only one thread, which `T: Send` allows.
unsafe impl<T: Send> Sync for Lent<'_, T> {}

impl<'a, T> Lent<'a, T> {
    /// # Safety
    /// `count` is on the axis, and no other call has the same `count`.
    #[inline(always)]
    pub unsafe fn sole_item(&self, count: usize) -> &'a mut T {
        // SAFETY: the element is in the borrowed slice, and no other reference to it is made.
        unsafe { &mut *self.0.add(count) }
    }
}

/// Owned items. Dropping it drops the items that no iteration took.
pub struct Moved<T> {
    /// The items' storage. Its length is zero, so dropping it frees the memory but no item.
    room: Vec<T>,
    len: usize,
    /// Empty unless the items have a destructor.
    is_taken: Vec<AtomicBool>,
}

// SAFETY: each item is moved to one thread, or is shared only by copying it.
unsafe impl<T: Send> Sync for Moved<T> {}

impl<T> Moved<T> {
    /// Collecting a `vec::IntoIter` reuses its allocation, so that case copies nothing.
    fn new(items: impl Iterator<Item = T>) -> Self {
        let mut room: Vec<T> = items.collect();
        let len = room.len();
        // SAFETY: a length of zero is always valid. `Moved` takes over dropping the items.
        unsafe { room.set_len(0) };
        let flags = if mem::needs_drop::<T>() { len } else { 0 };
        Self { room, len, is_taken: (0..flags).map(|_| AtomicBool::new(false)).collect() }
    }

    /// # Safety
    /// `count` is on the axis, and no other call has the same `count`.
    #[inline(always)]
    pub unsafe fn sole_item(&self, count: usize) -> T {
        if mem::needs_drop::<T>() {
            self.is_taken[count].store(true, Relaxed);
        }
        // SAFETY: our caller guarantees that `count < len`, and that this item was not moved out
        // yet.
        unsafe { self.room.as_ptr().add(count).read() }
    }
}

impl<T> Drop for Moved<T> {
    fn drop(&mut self) {
        for (count, is_taken) in self.is_taken.iter_mut().enumerate() {
            if !*is_taken.get_mut() {
                // SAFETY: `count < len`, and the item's flag shows that no iteration moved it out.
                unsafe { self.room.as_mut_ptr().add(count).drop_in_place() };
            }
        }
    }
}

#[diagnostic::do_not_recommend]
impl<T: Copy> Repeatable for Moved<T> {
    type Shared<'a>
        = Duplicated<'a, T>
    where
        T: 'a;

    #[inline(always)]
    fn share(&self) -> Duplicated<'_, T> {
        // SAFETY: `room` holds `len` items, which are `Copy` and so stay valid after being read
        // out.
        Duplicated(unsafe { slice::from_raw_parts(self.room.as_ptr(), self.len) })
    }
}

/// An `ndarray` view, whose items are references to its elements.
#[cfg(feature = "ndarray")]
mod viewed {
    use super::{Axis, ItemSource, Repeatable};
    use omp_front::strided::{Dim, Dimension, Parts, Viewed};

    #[diagnostic::do_not_recommend]
    impl<T, const N: usize> ItemSource for Viewed<'_, T, N>
    where
        Dim<[usize; N]>: Dimension,
    {
        type Counter = usize;
        type Items = Self;

        #[inline(always)]
        fn open(self) -> (Axis<usize>, Self) {
            (Axis::over(0..self.0.len()), self)
        }
    }

    #[diagnostic::do_not_recommend]
    impl<T, const N: usize> Repeatable for Viewed<'_, T, N>
    where
        Dim<[usize; N]>: Dimension,
    {
        type Shared<'a>
            = &'a Parts<T, N, 0>
        where
            Self: 'a;

        #[inline(always)]
        fn share(&self) -> &Parts<T, N, 0> {
            self.elements()
        }
    }
}
