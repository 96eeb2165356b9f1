//! `Capture` and `DeviceType` for `ndarray`'s arrays and views, and for references to them.

use super::{HostStrides, Layout, Strided};
use crate::decoy::OwnMethods;
use crate::dispatch::{Owner, Rival};
use crate::receiver::{Receiver, UserTypeKind};
use crate::{Capture, DeviceCopy, DeviceType, Placement, Scattered, Stager, Type, Visitor};
use ndarray::RawData;
use ndarray::{Array, ArrayBase, ArrayRef, ArrayView, ArrayViewMut, Axis, Data, Dim, Dimension};
use std::ptr;

// SAFETY: it is not said to be plain.
#[diagnostic::do_not_recommend]
unsafe impl<T: DeviceType, const N: usize> DeviceType for ArrayRef<T, Dim<[usize; N]>> {
    fn device_type() -> Type {
        Strided::<T, N>::device_type()
    }
}

// SAFETY: it is not said to be plain.
#[diagnostic::do_not_recommend]
unsafe impl<S: Data<Elem: DeviceType>, const N: usize> DeviceType
    for ArrayBase<S, Dim<[usize; N]>>
{
    fn device_type() -> Type {
        Strided::<S::Elem, N>::device_type()
    }
}

impl<T, D> Owner for ArrayRef<T, D> {
    /// Lists only the names that are also built in for std's types. For any other name, the trait's
    /// `impl` can ask rustc.
    fn rival(name: &str) -> Rival {
        const METHODS: &str = "abs cbrt ceil clamp cos exp exp2 exp_m1 fill first first_mut flatten \
            floor fold for_each fract get get_mut hypot is_empty is_infinite is_nan iter iter_mut last \
            last_mut len ln ln_1p log log10 log2 map powf powi product recip round signum sin sqrt sum \
            swap tan to_degrees to_radians trunc windows as_slice";
        Rival::among(METHODS, name, false)
    }
}

impl<S: RawData, D> Owner for ArrayBase<S, D> {
    fn rival(name: &str) -> Rival {
        ArrayRef::<S::Elem, D>::rival(name)
    }
}

impl<T, D> Receiver for ArrayRef<T, D> {
    type Kind = UserTypeKind;
}

/// A user's trait on an array would win over the methods of the `ArrayRef` behind it.
impl<S: RawData, D> OwnMethods for ArrayBase<S, D> {}

/// The slice that the elements of `array` fill, or else the elements with their gaps.
fn storage<T, const N: usize>(
    array: &ArrayRef<T, Dim<[usize; N]>>,
) -> Result<&[T], Scattered<'_, T>>
where
    Dim<[usize; N]>: Dimension,
{
    if let Some(elements) = array.as_slice_memory_order().or(array.is_empty().then_some(&[])) {
        return Ok(elements);
    }
    let (mut distinct, layout) = (array.view(), Layout::of(array));
    for broadcast in (0..N).filter(|&axis| layout.strides[axis] == 0) {
        distinct.collapse_axis(Axis(broadcast), 0);
    }
    // SAFETY: this is the layout of `array`, which is borrowed and not empty.
    let scattered = || unsafe { layout.scattered(array.as_ptr().wrapping_sub(layout.origin)) };
    distinct.to_slice_memory_order().ok_or_else(scattered)
}

/// Reports the fields of the [`Strided`] for `array`.
fn visit_parts<'a, T: DeviceCopy, const N: usize>(
    array: &'a ArrayRef<T, Dim<[usize; N]>>,
    visitor: &mut impl Visitor<'a>,
) where
    Dim<[usize; N]>: Dimension,
{
    let placement = match storage(array) {
        Ok(elements) => {
            visitor.array(elements);
            Placement::InPlace
        }
        Err(scattered) => visitor.scattered(scattered),
    };
    Layout::of(array).visit_placed(placement, visitor);
}

impl<const N: usize> Layout<N> {
    /// Reports the fields of a [`Strided`] that follow its elements.
    pub fn visit_placed<'a>(self, placement: Placement, visitor: &mut impl Visitor<'a>) {
        visitor.copied(if placement == Placement::Packed { self.packed() } else { self });
        visitor.copied(HostStrides(self.strides));
    }
}

/// A current copy of `array` from its lowest element to its highest, if any of them is stale. It
/// keeps the gaps, since the strides decide the order of a sum.
fn stage<T: DeviceCopy, const N: usize>(
    array: &ArrayRef<T, Dim<[usize; N]>>,
    stager: &mut impl Stager,
) -> Option<*mut [T]>
where
    Dim<[usize; N]>: Dimension,
{
    let scattered = match storage(array) {
        Ok(elements) => return stager.stage(elements),
        Err(scattered) => scattered,
    };
    let span = scattered.span();
    let place = |copy: &mut Vec<T>, run: &[T], values: &[T]| {
        let start = (run.as_ptr().addr() - span.addr()) / size_of::<T>().max(1);
        copy[start..][..run.len()].copy_from_slice(values);
    };
    let mut copy = None;
    scattered.for_each_run(|run| {
        let Some(staged) = stager.stage(run) else { return };
        let copy = copy.get_or_insert_with(|| {
            let mut copy = vec![run[0]; span.len()];
            scattered.for_each_run(|run| place(&mut copy, run, run));
            copy
        });
        // SAFETY: `stage` returns a copy of the run, which lives as long as the stager.
        place(copy, run, unsafe { &*staged });
    });
    let mut copy = copy?;
    let staged = ptr::slice_from_raw_parts_mut(copy.as_mut_ptr(), copy.len());
    stager.keep(copy);
    Some(staged)
}

/// Moves `view` to memory that lasts as long as the stager.
fn keep<V>(view: V, stager: &mut impl Stager) -> *mut V {
    let room = stager.reserve(&view).cast::<V>();
    // SAFETY: `reserve` returns fresh memory with the size and alignment of a `V`.
    unsafe { room.write(view) };
    room
}

const SAME_SIZE: &str = "the staged elements reach as far as the array's";

macro_rules! captures {
    ($($ty:ty, $is_shared:literal, $(mutable($is_borrowed:literal),)? |$shape:ident, $staged:ident, $stager:pat_param| $rebuild:expr;)*) => {$(
        // SAFETY: each of these types is described as a `Strided` or a reference to one, and
        // `visit_parts` reports that struct's fields in order.
        #[diagnostic::do_not_recommend]
        unsafe impl<T: DeviceCopy, const N: usize> Capture for $ty
        where
            Dim<[usize; N]>: Dimension,
        {
            type Plain = ();

            fn visit_parts<'a>(&'a self, visitor: &mut impl Visitor<'a>) {
                visit_parts(self, visitor);
            }

            $(fn visit_parts_mut<'a>(&'a mut self, is_borrowed: bool, visitor: &mut impl Visitor<'a>) {
                if let Some(elements) = self.as_slice_memory_order_mut() {
                    visitor.array_mut(elements, is_borrowed || $is_borrowed);
                }
            })?

            unsafe fn restage(&mut self, stager: &mut impl Stager) {
                if (!$is_shared || stager.follows_shared())
                    && let Some($staged) = stage(self, stager)
                {
                    let ($shape, $stager) = (Layout::of(self).stride_shape(), stager);
                    // SAFETY: the staged elements have this array's extent and order, so its shape
                    // and strides fit them, and they live as long as the stager. Our caller
                    // guarantees that `self` is a bitwise copy that is never dropped.
                    unsafe { ptr::write(self, $rebuild) }
                }
            }
        }
    )*};
}

captures! {
    Array<T, Dim<[usize; N]>>, false, mutable(false), |shape, staged, _|
        Array::from_shape_vec_unchecked(shape, Box::from_raw(staged).into_vec());
    ArrayView<'_, T, Dim<[usize; N]>>, true, |shape, staged, _|
        ArrayView::from_shape(shape, &*staged).expect(SAME_SIZE);
    ArrayViewMut<'_, T, Dim<[usize; N]>>, false, mutable(true), |shape, staged, _|
        ArrayViewMut::from_shape(shape, &mut *staged).expect(SAME_SIZE);
    &ArrayRef<T, Dim<[usize; N]>>, true, |shape, staged, stager|
        &**keep(ArrayView::from_shape(shape, &*staged).expect(SAME_SIZE), stager);
    &mut ArrayRef<T, Dim<[usize; N]>>, false, mutable(true), |shape, staged, stager|
        &mut **keep(ArrayViewMut::from_shape(shape, &mut *staged).expect(SAME_SIZE), stager);
}
