//! Resolves each operator in a witness to the function that a kernel runs.
//!
//! An operator has no name by which to find a companion. So for each marked operator `impl`,
//! `#[declare_target]` adds a matching `impl` of [`Overload`].

use crate::receiver::Receiver;
use crate::witness::{Slot, never};
use crate::{Callee, Fact};
use std::marker::PhantomData;
use std::ops;

/// Says that kernels can apply `Operator` to `Self` and `Right`, which is `()` for a unary one.
#[diagnostic::on_unimplemented(
    message = "a kernel can't use this operator on `{Self}`",
    label = "not built in, and not marked `#[declare_target]`",
    note = "put `#[declare_target]` on the `impl` of the operator, or of `From`, `TryFrom`, `Sum` or `Product`",
    note = "for another crate's type, turn on omp-offload's feature `glam`, `half` or `num-complex`, or copy its numbers into a struct of your own",
    note = "for a type parameter, use the bound `omp::Num`, `omp::Float` or `omp::Int`"
)]
pub trait Overload<Operator, Right: ?Sized> {
    /// The operator's function.
    fn callee() -> Callee {
        Callee::BuiltIn
    }
}

macro_rules! operators {
    ($($name:ident)*) => {$(
        #[doc = concat!("Stands for std's `", stringify!($name), "`.")]
        pub struct $name;
    )*};
}

operators! {
    Neg Not Add Sub Mul Div Rem BitAnd BitOr BitXor Shl Shr
    AddAssign SubAssign MulAssign DivAssign RemAssign
    BitAndAssign BitOrAssign BitXorAssign ShlAssign ShrAssign
    Index IndexMut From TryFrom PartialEq PartialOrd Ord Sum Product Clone Default Iterator
}

/// An operator that lowering implements for another crate's types. Comparisons need no callee.
pub trait Operator {}

macro_rules! lowered {
    ($($name:ident)*) => {$(impl Operator for $name {})*};
}

lowered! {
    Neg Not Add Sub Mul Div Rem BitAnd BitOr BitXor Shl Shr
    AddAssign SubAssign MulAssign DivAssign RemAssign
    BitAndAssign BitOrAssign BitXorAssign ShlAssign ShrAssign
    Index IndexMut From Sum Product
}

/// An operand of the built-in operators.
pub trait Plain {}

macro_rules! plain {
    ($($ty:ty)*) => {$(
        impl Plain for $ty {}
        impl NamedPrimitive for $ty {}
    )*};
}

plain!(() bool char u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64);
impl<T: Plain> Plain for &T {}
impl<T: Plain> Plain for &mut T {}

#[diagnostic::do_not_recommend]
impl<Operator, Left: Plain, Right: Plain> Overload<Operator, Right> for Left {}

macro_rules! subscripts {
    ($($index:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T, Operator> Overload<Operator, $index> for [T] {}

        #[diagnostic::do_not_recommend]
        impl<T, Operator> Overload<Operator, $index> for Vec<T> {}

        #[diagnostic::do_not_recommend]
        impl<T, Operator> Overload<Operator, $index> for Box<[T]> {}
    )*};
}

subscripts! {
    usize, ops::Range<usize>, ops::RangeInclusive<usize>, ops::RangeFrom<usize>,
    ops::RangeTo<usize>, ops::RangeToInclusive<usize>, ops::RangeFull
}

/// `NumCast::from`, and std's conversion of a value to `Some`.
#[diagnostic::do_not_recommend]
impl<T: Plain, Source: Plain> Overload<From, Source> for Option<T> {}

/// The content of an operator's slot.
pub struct Operands<Left: ?Sized, Right: ?Sized>(PhantomData<(*const Left, *const Right)>);

/// Fills half of the slot with the type of the left operand.
pub fn left<L: ?Sized, R: ?Sized>(_: Slot<Operands<L, R>>, operand: &L) -> &L {
    operand
}

/// Fills half of the slot with the type of the right operand.
pub fn right<L: ?Sized, R: ?Sized>(_: Slot<Operands<L, R>>, operand: &R) -> &R {
    operand
}

/// An operator that Rust may have for these operands. Where it hasn't, rustc reports that itself.
pub trait Applies<Left: ?Sized, Right: ?Sized> {}

macro_rules! applies {
    (subscripts $($name:ident)*) => {$(
        impl<L: ops::Index<R> + ?Sized, R> Applies<L, R> for $name {}
    )*};
    (binary $($name:ident)*) => {$(impl<L: ops::$name<R>, R> Applies<L, R> for $name {})*};
    (others $($name:ident)*) => {$(impl<L: ?Sized, R: ?Sized> Applies<L, R> for $name {})*};
}

applies!(subscripts Index IndexMut);
applies!(binary Add Sub Mul Div Rem BitAnd BitOr BitXor Shl Shr);
applies!(binary AddAssign SubAssign MulAssign DivAssign RemAssign);
applies!(binary BitAndAssign BitOrAssign BitXorAssign ShlAssign ShrAssign);
applies!(others Neg Not From TryFrom);

/// An operator that a kernel may turn out not to need, so a missing [`Overload`] is no compile
/// error. Autoref specialization picks [`MarkedOperator`] if it applies, else [`UnmarkedOperator`].
pub struct Optional<Operator, Operands>(PhantomData<(Operator, Operands)>);

/// The operator `O` on the operands in a slot.
#[inline(always)]
pub fn optional<O, T>(_: O, _: Slot<T>) -> Optional<O, T> {
    Optional(PhantomData)
}

/// The case of [`Optional`] for an operator that kernels can run.
pub trait MarkedOperator {
    /// The fact that names the operator's function.
    fn optional_fact(self) -> Fact;
}

impl<O, L: Overload<O, R> + ?Sized, R: ?Sized> MarkedOperator for Optional<O, Operands<L, R>> {
    fn optional_fact(self) -> Fact {
        Fact::Callee(L::callee())
    }
}

/// The fallback of [`Optional`], for an operator that kernels can't run.
pub trait UnmarkedOperator {
    /// The fact [`Callee::Unmarked`].
    fn optional_fact(&self) -> Fact {
        Fact::Callee(Callee::Unmarked)
    }
}

impl<O, T> UnmarkedOperator for Optional<O, T> {}

/// A concrete primitive type. A type parameter never has this bound.
pub trait NamedPrimitive {}

/// Implemented for the slot of an `op=` on primitives, where Rust evaluates the right operand
/// first.
pub trait PrimitiveOperands: Sized {
    /// The fact of a slot that [`left`] and [`right`] filled.
    fn order_fact(self) -> Fact {
        Fact::PrimitiveOperands(true)
    }
}

impl<L: NamedPrimitive, R: NamedPrimitive> PrimitiveOperands for Slot<Operands<L, R>> {}

/// The fallback that method lookup finds when [`PrimitiveOperands`] doesn't apply.
pub trait OtherOperands {
    /// The fact of a slot that [`left`] and [`right`] filled.
    fn order_fact(&self) -> Fact {
        Fact::PrimitiveOperands(false)
    }
}

impl<T> OtherOperands for Slot<T> {}

/// Auto-dereferences a subscript's base, as indexing does.
pub trait Indexed {
    /// The value that is finally indexed.
    fn indexed_in_a_kernel(&self) -> &Self {
        never()
    }
}

impl<T: Receiver + ?Sized> Indexed for T {}

/// Dereferencing stops at a `Vec` or a `Box`, which may have `Index` impls that its slice lacks.
impl<T> Indexed for Vec<T> {}
impl<T> Indexed for Box<[T]> {}

/// Implemented for the operands of a marked `Index`, if a reference to the type has one too.
pub trait IndexedByReference: Sized {
    /// A refusal, since lowering doesn't tell the two apart.
    fn or_hidden(self, _: Callee) -> Callee {
        Callee::Hidden(crate::dispatch::Rival::Unknown)
    }
}

impl<L: ?Sized, R> IndexedByReference for Slot<Operands<L, R>> where for<'a> &'a L: ops::Index<R> {}

/// The fallback that method lookup finds when [`IndexedByReference`] doesn't apply.
pub trait IndexedBehindReference {
    /// The marked `callee`.
    fn or_hidden(&self, callee: Callee) -> Callee {
        callee
    }
}

impl<T> IndexedBehindReference for Slot<T> {}
