//! Leaves out the fields of a `DeviceView` struct whose types kernels can't use.

use crate::{Capture, DeviceType, Field, Stager, Type, Visibility, Visitor};
use std::any::{TypeId, type_name};
use std::cell::RefCell;
use std::marker::PhantomData;

/// A field of type `T`. A path finds the items below if `T` is `Capture`, and else [`HostField`]'s.
pub struct FieldOf<T>(PhantomData<T>);

impl<T: Capture> FieldOf<T> {
    /// Whether kernels see the field.
    pub const IS_SEEN: bool = true;

    /// Its description, if they do.
    pub fn device_type() -> Option<Type> {
        Some(T::device_type())
    }

    /// [`Capture::visit_parts`].
    pub fn visit_parts<'a>(field: &'a T, visitor: &mut impl Visitor<'a>) {
        field.visit_parts(visitor);
    }

    /// [`Capture::visit_parts_mut`].
    pub fn visit_parts_mut<'a>(
        field: &'a mut T,
        is_borrowed: bool,
        visitor: &mut impl Visitor<'a>,
    ) {
        field.visit_parts_mut(is_borrowed, visitor);
    }

    /// # Safety
    /// As for [`Capture::restage`].
    pub unsafe fn restage(field: &mut T, stager: &mut impl Stager) {
        // SAFETY: our caller guarantees that `field` is part of a bitwise copy of a borrowed value.
        unsafe { field.restage(stager) }
    }
}

/// The items of [`FieldOf`] for a field that stays on the host.
#[expect(missing_docs)]
pub trait HostField<T> {
    const IS_SEEN: bool = false;

    fn device_type() -> Option<Type> {
        None
    }

    fn visit_parts<'a>(_: &'a T, _: &mut impl Visitor<'a>) {}

    fn visit_parts_mut<'a>(_: &'a mut T, _: bool, _: &mut impl Visitor<'a>) {}

    /// # Safety
    /// The caller owes nothing. It is `unsafe` to match [`FieldOf::restage`].
    unsafe fn restage(_: &mut T, _: &mut impl Stager) {}
}

impl<T> HostField<T> for FieldOf<T> {}

/// Of the fields with these names and offsets, those that have a description.
pub fn seen<const N: usize>(
    fields: [(&'static str, usize, Option<Type>, Visibility); N],
) -> Vec<Field> {
    let field = |(name, offset, ty, visibility): (_, _, Option<_>, _)| {
        Some(Field { name, offset, ty: ty?, visibility })
    };
    fields.into_iter().filter_map(field).collect()
}

/// Describes the `fields` of `T`.
///
/// # Panics
/// If they lead through another struct back to `T`, whose description would then have no end.
pub fn unless_recursive<T>(fields: fn() -> Vec<Field>) -> Vec<Field> {
    thread_local!(static OPEN: RefCell<Vec<TypeId>> = const { RefCell::new(Vec::new()) });
    let id = typeid::of::<T>();
    let is_open = OPEN.try_with(|open| {
        let is_open = open.borrow().contains(&id);
        if is_open {
            open.borrow_mut().clear()
        } else {
            open.borrow_mut().push(id)
        }
        is_open
    });
    assert!(
        is_open != Ok(true),
        "omp: a kernel can't use `{}`, which contains itself; write `#[omp(skip)]` on the field \
         that leads back to it",
        type_name::<T>()
    );
    let described = fields();
    _ = OPEN.try_with(|open| open.borrow_mut().pop());
    described
}

/// The bound of a field that a kernel uses, under a name that has its own error message.
#[diagnostic::on_unimplemented(
    message = "a kernel can't use a field of type `{Self}`",
    label = "this field stays on the host",
    note = "kernels see the fields that hold plain values, or slices, vectors and arrays of them, or `DeviceView` structs",
    note = "for a type of your own, add `#[derive(DeviceCopy)]`, or `#[derive(DeviceView)]` if it holds vectors",
    note = "for another crate's type, turn on omp-offload's feature `glam`, `half`, `ndarray` or `num-complex`"
)]
pub trait KernelField<const IS_GENERIC: bool> {}

#[diagnostic::do_not_recommend]
impl<T: Capture + ?Sized> KernelField<false> for T {}

/// Generic code knows less of its types, and leaves the rest to lowering.
#[diagnostic::do_not_recommend]
impl<T: DeviceType + ?Sized> KernelField<true> for T {}

/// Compiles only for a field that kernels see.
pub fn used_field<const IS_GENERIC: bool, T: KernelField<IS_GENERIC> + ?Sized>(field: &T) -> &T {
    field
}
