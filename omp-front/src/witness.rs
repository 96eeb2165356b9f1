//! What the witness calls.
//!
//! The witness is a copy of the kernel that stands after a call of [`never`], so it is type-checked
//! but neither borrow-checked nor compiled. Each [`Slot`] is declared before it, gets its type from
//! one use in it, and becomes a [`Fact`] through the function named for the fact.

use crate::receiver::{Among, Receiver};
use crate::{Callee, Capture, Constant, Description, DeviceType, Fact, Words};
use std::any::type_name;
use std::marker::PhantomData;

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

/// Starts code that is only there to be type-checked.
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

/// Fills the slot with a closure that shows a constant to its argument.
pub fn constant<T, F: Fn(&mut dyn FnMut(&T)) + Copy>(_: Slot<(T, F)>, _: F) -> &'static T {
    never()
}

/// Fills the slot with a closure that formats a message.
pub fn reporter<F: Fn(&mut Words<'_>) + Copy>(_: Slot<F>, _: F) {}

/// Fills the slot with the callee that a companion gave, and ties the companion's generics to the
/// result of the real call.
pub fn call<C, R>(_: Slot<C>, _companion: (R, C), result: &R) -> &R {
    result
}

/// Makes a value of a closure type that captures nothing.
///
/// Generated code names such closures only by their types, since the place where they are written
/// is never reached.
fn conjure<F: Copy>() -> F {
    const { assert!(size_of::<F>() == 0, "a kernel's constant can't be a local variable") };
    // SAFETY: it has no bytes, and a `Copy` closure's existence stands for nothing.
    unsafe { std::mem::zeroed() }
}

/// The [`Describe`](crate::Describe) that calls a closure of type `F`.
pub fn describe<F: Fn() -> Description + Copy>() -> Description {
    conjure::<F>()()
}

/// The [`Describe`](crate::Describe) that calls `closure`.
#[inline(always)]
pub fn erase<F: Fn() -> Description + Copy>(_closure: &F) -> crate::Describe {
    describe::<F>
}

/// A companion's answer: which function to run.
pub trait Resolved<const RECEIVERS: u8> {
    /// The answer.
    const CALLEE: Callee;
}

/// A `#[declare_target]` function, described by the closure `F`.
pub struct Declared<F>(pub F);

/// A built-in method of `T`, if it has one of that name.
pub struct BuiltIn<T: ?Sized>(PhantomData<T>);

/// A free function without a companion.
pub struct Function;

impl<F: Fn() -> Description + Copy, const RECEIVERS: u8> Resolved<RECEIVERS> for Declared<F> {
    const CALLEE: Callee = Callee::Declared(describe::<F>);
}

impl<T: Receiver + ?Sized, const RECEIVERS: u8> Resolved<RECEIVERS> for BuiltIn<T>
where
    T::Kind: Among<RECEIVERS>,
{
    const CALLEE: Callee = Callee::BuiltIn;
}

/// Lets a free function pass only if its name is that of a built-in one.
#[diagnostic::on_unimplemented(
    message = "a kernel can't call this function",
    label = "not marked `#[declare_target]`",
    note = "put `#[declare_target]` on the function, or call it before the loop and use the result",
    note = "to run any Rust on host threads, write `#[parallel]` instead of `#[target]`"
)]
pub trait CallableInKernels {}

/// Whether a function's name is that of a built-in one.
pub struct Listed<const LISTED: u8>;

#[diagnostic::do_not_recommend]
impl CallableInKernels for Listed<1> {}

impl<const LISTED: u8> Resolved<LISTED> for Function
where
    Listed<LISTED>: CallableInKernels,
{
    const CALLEE: Callee = Callee::BuiltIn;
}

/// The fact of a slot that [`is`] filled.
#[inline(always)]
pub fn type_fact<T: DeviceType + ?Sized>(_: Slot<T>) -> Fact {
    Fact::Type(T::device_type)
}

/// The fact of a slot that [`is`] filled with a function.
#[inline(always)]
pub fn identity_fact<F>(_: Slot<F>) -> Fact {
    Fact::Identity(type_name::<F>())
}

/// The fact of a slot that [`constant`] filled.
#[inline(always)]
pub fn constant_fact<T: Capture, F: Fn(&mut dyn FnMut(&T)) + Copy>(_: Slot<(T, F)>) -> Fact {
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

/// The fact of a slot that [`call`] filled, for a name that is built in for `RECEIVERS`.
#[inline(always)]
pub fn callee_fact<const RECEIVERS: u8, C: Resolved<RECEIVERS>>(_: Slot<C>) -> Fact {
    Fact::Callee(C::CALLEE)
}

/// Panics at the caller's line.
#[track_caller]
#[cold]
pub fn raise(message: String) -> ! {
    panic!("{message}")
}

/// Stands for one binding, in a skeleton of the kernel's scopes. If rustc resolves a name to
/// another binding than the macro did, as hygiene can make it, the skeleton doesn't compile.
#[derive(Clone, Copy)]
pub struct Binding<const NUMBER: u32>;

/// Says that a name is the binding that the macro took it for.
#[diagnostic::on_unimplemented(
    message = "this name means two different variables in one marked loop",
    label = "a macro's hygiene keeps this apart from another variable of the same name",
    note = "rename one of them"
)]
pub trait SameVariable<const NUMBER: u32> {}

#[diagnostic::do_not_recommend]
impl<const NUMBER: u32> SameVariable<NUMBER> for Binding<NUMBER> {}

/// A use of a name in the skeleton.
pub fn resolves_to<const NUMBER: u32>(_: &impl SameVariable<NUMBER>) {}
