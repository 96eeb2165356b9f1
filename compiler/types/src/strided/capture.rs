//! `Capture` and `DeviceType` for `ndarray`'s arrays and views, and for references to them.

use super::Strided;
use crate::dispatch::{Owner, Rival};
use crate::receiver::{Receiver, UserTypeKind};
use crate::{Capture, DeviceCopy, DeviceType, Stager, Type, Visitor};
use ndarray::{Array, ArrayBase, ArrayRef, ArrayView, ArrayViewMut, Data, Dim, Dimension};
use ndarray::{RawData, ShapeBuilder, StrideShape};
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

fn stride_shape<T, D: Dimension>(array: &ArrayRef<T, D>) -> StrideShape<D> {
    let mut strides = array.raw_dim();
    for (axis, &stride) in array.strides().iter().enumerate() {
        // ndarray reads these back as signed.
        strides[axis] = stride as usize;
    }
    array.raw_dim().strides(strides)
}

/// Moves `view` to memory that lasts as long as the stager.
fn keep<V>(view: V, stager: &mut impl Stager) -> *mut V {
    let room = stager.reserve(&view).cast::<V>();
    // SAFETY: `reserve` returns fresh memory with the size and alignment of a `V`.
    unsafe { room.write(view) };
    room
}

const SAME_SIZE: &str = "the staged elements are as many as the array's";

macro_rules! captures {
    ($($ty:ty, $is_shared:literal, $(mutable($is_borrowed:literal),)? |$shape:ident, $staged:ident, $stager:pat_param| $rebuild:expr;)*) => {$(
        // SAFETY: each of these types is described as a `Strided` or a reference to one, and
        // `visit` reports that struct's fields in order.
        #[diagnostic::do_not_recommend]
        unsafe impl<T: DeviceCopy, const N: usize> Capture for $ty
        where
            Dim<[usize; N]>: Dimension,
        {
            type Plain = ();

            fn visit<'a>(&'a self, visitor: &mut impl Visitor<'a>) {
                if self.as_slice_memory_order().is_none() && visitor.tolerates_gaps() {
                    return;
                }
                let Strided { elements, layout } = Strided::of(self);
                visitor.array(elements);
                visitor.copied(layout);
            }

            $(fn visit_mut<'a>(&'a mut self, is_borrowed: bool, visitor: &mut impl Visitor<'a>) {
                if let Some(elements) = self.as_slice_memory_order_mut() {
                    visitor.array_mut(elements, is_borrowed || $is_borrowed);
                }
            })?

            unsafe fn restage(&mut self, stager: &mut impl Stager) {
                if (!$is_shared || stager.follows_shared())
                    && let Some($staged) = stager.stage(Strided::of(self).elements)
                {
                    let ($shape, $stager) = (stride_shape(self), stager);
                    // SAFETY: the staged elements have this array's length and order, so its shape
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
