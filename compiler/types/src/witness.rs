//! The functions that a witness calls to fill its slots, and to turn them into facts.
//!
//! The witness is a copy of the kernel that follows a call of [`never()`], so it is type-checked
//! but neither borrow-checked nor compiled. Each [`Slot`] is declared before the witness, and gets
//! its type from one use inside it. A `_fact` function then turns the slot into a [`Fact`].

use crate::{Capture, Constant, Description, DeviceType, Fact, Identity, Words};
use std::any::type_name;
use std::borrow::Cow;
use std::marker::PhantomData;

pub use crate::callee::*;
pub use crate::decoy::is_into_of_std;
pub use crate::dispatch::{Receiving, unless_bound_hides, unless_bound_replaces};
pub use crate::equality::comparison;
pub use crate::fallible::{message, message_fact};
pub use crate::field::used_field;
pub use crate::gate::{Gate, Missing};
pub use crate::inherited::inheritance;
pub use crate::lookup::{first_step, is_decoy};
pub use crate::needs::{CalleeOf, ConstantOf, OperatorOf, SignatureType, TypeOf};
pub use crate::overload::{self, left, right};
pub use crate::provided;
pub use crate::report::argument;
pub use crate::skeleton::*;
pub use num_traits::Zero;

/// The traits whose methods the witness calls.
pub mod methods {
    pub use crate::coercion::{CoercedToReference as _, NotCoerced as _};
    #[cfg(feature = "num-complex")]
    pub use crate::complex::ComplexCompanions as _;
    pub use crate::decoy::{
        ByMutableReference as _, ByNoTrait as _, ByReference as _, ByValue as _,
    };
    pub use crate::decoy::{HasIntoOfStd as _, MayHideInto as _};
    pub use crate::dispatch::{ExactLength as _, InexactLength as _, OtherLength as _};
    pub use crate::dispatch::{GenericReceiver as _, OwnerReceiver as _, StdOwnerReceiver as _};
    pub use crate::dispatch::{HidesNothing as _, MayHideDerived as _};
    pub use crate::equality::{DeclaredComparison as _, StructuralComparison as _};
    pub use crate::fallible::{ConvertedError as _, NoError as _, OtherError as _, SameError as _};
    pub use crate::fallible::{PrintableError as _, UnprintableError as _};
    #[cfg(feature = "glam")]
    pub use crate::foreign::glam::traits::*;
    #[cfg(feature = "half")]
    pub use crate::foreign::half::traits::*;
    pub use crate::gate::methods::*;
    pub use crate::inherited::{Inherits as _, InheritsNothing as _};
    pub use crate::lookup::{AfterTheEnd as _, AtTheEnd as _, BeforeTheEnd as _, WithoutSize as _};
    pub use crate::lookup::{NoFurther as _, ThroughPointer as _};
    pub use crate::lookup::{NoSwizzledVector as _, SwizzledVector as _};
    pub use crate::needs::{MarkedCallee as _, UsableConstant as _};
    pub use crate::needs::{UsableOperator as _, UsableType as _};
    pub use crate::overload::{Indexed as _, OtherOperands as _, PrimitiveOperands as _};
    pub use crate::overload::{MarkedOperator as _, UnmarkedOperator as _};
    pub use crate::provided::NotImplemented as _;
    pub use crate::receiver::{AnyReceiver as _, MutableReceiver as _, StandardReceiver as _};
    #[cfg(feature = "ndarray")]
    pub use crate::strided::companions::{ArrayCompanions as _, LineCompanions as _};
    #[cfg(feature = "ndarray")]
    pub use crate::strided::companions::{IndicesCompanions as _, PartsCompanions as _};
    pub use crate::total::{IteratorTotal as _, OtherTotal as _};
    pub use crate::undescribed::{KnownReceiver as _, KnownReferent as _};
    pub use crate::undescribed::{UnusableReceiver as _, UnusableReferent as _};
    // With these in scope, a user's method that has a swizzle's name is ambiguous.
    #[cfg(feature = "glam")]
    pub use glam::{Vec2Swizzles as _, Vec3Swizzles as _, Vec4Swizzles as _};
}

/// The std macros that kernels support. A glob import of them makes any shadowing macro an error.
pub mod macros_that_kernels_run {
    pub use std::{assert, assert_eq, assert_ne, debug_assert, debug_assert_eq, debug_assert_ne};
    pub use std::{cfg, eprint, eprintln, matches, panic, print, println};
    pub use std::{todo, unimplemented, unreachable};
}

/// The std derives that kernels support. A glob import of them makes any shadowing derive an error.
pub mod derives_that_kernels_know {
    pub use std::clone::Clone;
    pub use std::cmp::{Ord, PartialEq, PartialOrd};
    pub use std::default::Default;
}

/// Holds a type for inference to fill in.
pub struct Slot<T: ?Sized>(PhantomData<fn() -> *const T>);

impl<T: ?Sized> Clone for Slot<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Slot<T> {}

/// An empty slot.
#[inline(always)]
pub const fn slot<T: ?Sized>() -> Slot<T> {
    Slot(PhantomData)
}

/// The slot of a value's type.
pub fn slot_of<T>(_: &T) -> Slot<T> {
    slot()
}

/// Makes the code after it unreachable, so that it is only type-checked.
pub fn never() -> ! {
    unreachable!("a witness is never run")
}

/// A value of any type, for code that is never run.
pub fn any<T>() -> T {
    never()
}

/// Fills the slot with the type of `value`.
#[inline(always)]
pub fn is<T: ?Sized>(_: Slot<T>, value: &T) -> &T {
    value
}

/// Fills the slot with the type that `value` is coerced to.
#[inline(always)]
pub fn of<T>(_: Slot<T>, value: T) -> T {
    value
}

/// Fills the slot with the type of `value`, which must be std's `Option`.
pub fn option<T>(_: Slot<Option<T>>, value: Option<T>) -> Option<T> {
    value
}

/// Constrains an iterator's item type, where the iterator's own type can't be written.
pub fn yields<Item, I: Iterator<Item = Item>>(_: I) {}

/// Compiles only if the function that the user wrote is std's.
pub fn same_function<'a, F>(written: &'a F, _of_std: &F) -> &'a F {
    written
}

/// A value of the slot's type, for code that is never run.
pub fn get<'a, T: ?Sized>(_: Slot<T>) -> &'a T {
    never()
}

/// Fills the slot with a constant's type, and a closure that passes the constant to a callback.
pub fn constant<'a, T, F: Fn(&mut dyn FnMut(&T)) + Copy>(_: Slot<(T, F)>, _: F) -> &'a T {
    never()
}

/// Fills the slot with a closure that formats a message.
pub fn reporter<F: Fn(&mut Words<'_>) + Copy>(_: Slot<F>, _: F) {}

/// Makes a value of a closure type that captures nothing.
///
/// Generated code knows such closures only by their types, since the expressions that create them
/// are never reached.
pub(crate) fn conjure<F: Copy>() -> F {
    const { assert!(size_of::<F>() == 0, "a kernel's constant can't be a local variable") };
    // SAFETY: the assertion shows that `F` has no bytes to be invalid. Every caller passes a
    // closure type, and a `Copy` closure without captures carries no invariant.
    unsafe { std::mem::zeroed() }
}

fn describe<F: Fn() -> Description + Copy>() -> Description {
    conjure::<F>()()
}

/// The [`Describe`](crate::Describe) that calls `closure`.
#[inline(always)]
pub fn erase<F: Fn() -> Description + Copy>(_closure: &F) -> crate::Describe {
    describe::<F>
}

/// Like [`erase`], for the closure in a slot.
pub fn erased<F: Fn() -> Description + Copy>(_: Slot<F>) -> crate::Describe {
    describe::<F>
}

/// The fact of a slot that [`is`] filled.
#[inline(always)]
pub(crate) fn type_fact<T: DeviceType + ?Sized>(_: Slot<T>) -> Fact {
    Fact::Type {
        describe: T::device_type,
        needs_drop: T::needs_drop(),
        is_mutable_reference: T::IS_MUTABLE_REFERENCE,
    }
}

/// The fact of a slot that [`is`] filled with a method's receiver. An iterator may have no
/// description, so the type's name tells.
pub fn sharing_fact<T: ?Sized>(_: Slot<T>) -> Fact {
    Fact::SharedReceiver(std::any::type_name::<T>().trim_start_matches("&mut ").starts_with('&'))
}

/// The fact of a slot that [`is`] filled with a function.
#[inline(always)]
pub fn identity_fact<F>(function: Slot<F>) -> Fact {
    Fact::Identity(identity(function))
}

/// The identity of the function in a slot.
pub fn identity<F>(_: Slot<F>) -> Identity {
    Identity { name: type_name::<F>(), id: typeid::of::<F>() }
}

/// The fact of a slot that [`constant`] filled.
#[inline(always)]
pub(crate) fn constant_fact<T: Capture, F: Fn(&mut dyn FnMut(&T)) + Copy>(_: Slot<(T, F)>) -> Fact {
    Fact::Constant(|| {
        let mut constant = None;
        conjure::<F>()(&mut |value| constant = Some(Constant::of(value)));
        constant.expect("the closure shows its constant")
    })
}

/// The fact of a slot that [`reporter`] filled.
#[inline(always)]
pub fn reporter_fact<F: Fn(&mut Words<'_>) + Copy>(_: Slot<F>) -> Fact {
    Fact::Reporter(|words| conjure::<F>()(words))
}

/// Panics at the caller's line. As in std, the payload of a message with no numbers is a `&str`.
#[track_caller]
#[cold]
pub fn raise(message: Cow<'static, str>) -> ! {
    match message {
        Cow::Borrowed(text) => std::panic::panic_any(text),
        Cow::Owned(text) => std::panic::panic_any(text),
    }
}
