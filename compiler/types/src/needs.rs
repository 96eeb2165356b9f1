//! The facts that a kernel may fail to get, each as a [`Need`] that a gate checks.

use crate::callee::CallableInKernels;
use crate::gate::{Met, Need, ReportedElsewhere};
use crate::overload::{Applies, Operands, Overload};
use crate::witness::{Slot, constant_fact, type_fact};
use crate::{Callee, Capture, DeviceType, Fact};

/// A type whose derive reports each field that kernels can't use.
pub trait Derived {}

/// A type that kernels can use unless the derive of a [`Derived`] type has drawn an error.
pub trait HoldsDerived {}

impl<T: HoldsDerived + ?Sized> HoldsDerived for &T {}
impl<T: HoldsDerived + ?Sized> HoldsDerived for &mut T {}
impl<T: Derived> HoldsDerived for [T] {}
impl<T: Derived> HoldsDerived for Vec<T> {}
impl<T: Derived, const N: usize> HoldsDerived for [T; N] {}

/// Compiles only for a `Copy` type.
pub const fn is_copy<T: Copy>() {}

/// The description of the type in a slot.
pub struct TypeOf<T: ?Sized>(pub Slot<T>);

impl<T: ?Sized> Need for TypeOf<T> {
    type Output = Fact;
}

impl<T: DeviceType + ?Sized> Met for TypeOf<T> {
    #[inline(always)]
    fn output(self) -> Fact {
        type_fact(self.0)
    }
}

impl<T: HoldsDerived + ?Sized> ReportedElsewhere for TypeOf<T> {}

/// That kernels can use a type in a function's signature. If they can't, the function's caller has
/// such a value too, and reports it.
pub struct SignatureType<T: ?Sized>(pub Slot<T>);

impl<T: ?Sized> Need for SignatureType<T> {
    type Output = ();

    fn unmet() {}
}

impl<T: DeviceType + ?Sized> Met for SignatureType<T> {
    fn output(self) {}
}

impl<T: ?Sized> ReportedElsewhere for SignatureType<T> {}

/// The value of the constant in a slot.
pub struct ConstantOf<T, F>(pub Slot<(T, F)>);

impl<T, F> Need for ConstantOf<T, F> {
    type Output = Fact;
}

impl<T: Capture, F: Fn(&mut dyn FnMut(&T)) + Copy> Met for ConstantOf<T, F> {
    #[inline(always)]
    fn output(self) -> Fact {
        constant_fact(self.0)
    }
}

impl<T: HoldsDerived, F> ReportedElsewhere for ConstantOf<T, F> {}

/// The function that a call runs, from the two slots that `call` filled. `RECEIVERS` is the set of
/// receiver kinds on which the called name is built in.
pub struct CalleeOf<const RECEIVERS: u8, R, C>(pub Slot<R>, pub Slot<C>);

impl<const RECEIVERS: u8, R, C> Need for CalleeOf<RECEIVERS, R, C> {
    type Output = Fact;

    fn unmet() -> Fact {
        Fact::Callee(Callee::Unmarked)
    }
}

impl<const RECEIVERS: u8, R, C: CallableInKernels<RECEIVERS>> Met for CalleeOf<RECEIVERS, R, C> {
    #[inline(always)]
    fn output(self) -> Fact {
        Fact::Callee(C::callee())
    }
}

/// A call's result type, if kernels can call `C`. While that type is unknown, as it often is for a
/// call that rustc has refused, this bound isn't tested and draws no second error.
pub trait ResultOf<C, const RECEIVERS: u8> {}

impl<R, C: CallableInKernels<RECEIVERS>, const RECEIVERS: u8> ResultOf<C, RECEIVERS> for R {}

/// The function that the operator `O` runs, on the operands in a slot.
pub struct OperatorOf<O, L: ?Sized, R: ?Sized>(pub O, pub Slot<Operands<L, R>>);

impl<O, L: ?Sized, R: ?Sized> Need for OperatorOf<O, L, R> {
    type Output = Fact;

    fn unmet() -> Fact {
        Fact::Callee(Callee::Unmarked)
    }
}

impl<O, L: Overload<O, R> + ?Sized, R: ?Sized> Met for OperatorOf<O, L, R> {
    #[inline(always)]
    fn output(self) -> Fact {
        Fact::Callee(L::callee())
    }
}

// A result or an operand that kernels can't use is the cause, and has an error of its own.
crate::reports! {
    UsableType[T: ?Sized] where [T: DeviceType] {
        impl[T: ?Sized] [T] for TypeOf<T>;
    }
    UsableConstant[T] where [T: Capture] {
        impl[T, F] [T] for ConstantOf<T, F>;
    }
    MarkedCallee[R, C, const RECEIVERS: u8] where [R: ResultOf<C, RECEIVERS>] {
        impl[R: DeviceType, C, const RECEIVERS: u8] [R, C, RECEIVERS] for CalleeOf<RECEIVERS, R, C>;
    }
    UsableOperator[O, L: ?Sized, R: ?Sized] where [L: Overload<O, R>] {
        impl[O: Applies<L, R>, L: DeviceType + ?Sized, R: DeviceType + ?Sized] [O, L, R]
            for OperatorOf<O, L, R>;
    }
}
