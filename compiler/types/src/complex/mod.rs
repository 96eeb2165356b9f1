//! Support for `num_complex::Complex` in kernels.
//!
//! We can't put `#[declare_target]` on another crate's code, so kernels run the replacements in
//! `arithmetic` and `elementary`. Those round in the same order as num-complex, so the operators
//! give the same bits as on the host.

mod arithmetic;
mod elementary;
mod methods;
mod operators;

pub use methods::ComplexCompanions;

use crate::dispatch::{Owner, Rival};
use crate::overload::Plain;
use crate::receiver::{self, NumberKind, Receiver};
use crate::{Capture, DeviceCopy, DeviceType, Field, RecordKind, Stager, Traits, Type};
use crate::{Visitor, Words, visit_struct};
use num_complex::Complex;
use std::mem::offset_of;

/// The type of a complex number's parts.
pub trait ComplexPart: num_traits::Num + DeviceCopy + Plain + Receiver<Kind = NumberKind> {}

impl<T: num_traits::Num + DeviceCopy + Plain + Receiver<Kind = NumberKind>> ComplexPart for T {}

// SAFETY: it is only its two fields.
#[diagnostic::do_not_recommend]
unsafe impl<T: DeviceType> DeviceType for Complex<T> {
    const IS_PLAIN: bool = T::IS_PLAIN;
    const IS_ZEROABLE: bool = T::IS_ZEROABLE;

    fn any_valid_value() -> Self {
        Self { re: T::any_valid_value(), im: T::any_valid_value() }
    }

    fn device_type() -> Type {
        let parts = [("re", offset_of!(Self, re)), ("im", offset_of!(Self, im))];
        let fields = parts.map(|(name, offset)| Field::public(name, offset, T::device_type()));
        Type::record::<Self>(RecordKind::Struct, fields.into(), Traits::STANDARD)
    }
}

// SAFETY: `Complex` is described as a `DeviceCopy` struct, and `visit_struct` reports what that
// description calls for.
#[diagnostic::do_not_recommend]
unsafe impl<T: DeviceCopy> Capture for Complex<T> {
    type Plain = Self;

    fn visit_parts<'a>(&'a self, visitor: &mut impl Visitor<'a>) {
        visit_struct(self, visitor);
    }

    unsafe fn restage(&mut self, _: &mut impl Stager) {}
}

// SAFETY: `Complex` is just its two public `DeviceCopy` fields, so it is valid for
// any values of them. `to_words` lists them in the description's order.
#[diagnostic::do_not_recommend]
unsafe impl<T: DeviceCopy> DeviceCopy for Complex<T> {
    fn to_words(&self, words: &mut Vec<u64>) {
        [self.re, self.im].to_words(words);
    }

    fn from_words(words: &mut Words<'_>) -> Self {
        Self { re: T::from_words(words), im: T::from_words(words) }
    }
}

impl<T> Receiver for Complex<T> {
    type Kind = receiver::UserTypeKind;
}

impl<T> Owner for Complex<T> {
    fn rival(name: &str) -> Rival {
        const METHODS: &str = "norm_sqr scale unscale powu conj inv powi l1_norm norm arg to_polar \
            exp ln sqrt cbrt powf log powc expf sin cos tan asin acos atan sinh cosh tanh asinh acosh \
            atanh finv fdiv exp2 log2 log10 is_nan is_infinite is_finite is_normal";
        Rival::among(METHODS, name, true)
    }
}
