//! The `DeviceCopy` trait, for plain values whose bytes mean the same on the host and on a device.

use crate::{Capture, DeviceType, Primitive, RecordKind, Stager, Traits, Type, Visitor};
use std::any::TypeId;
use std::marker::PhantomData;

/// A value or an array element in kernels.
///
/// Numbers and `bool` are `DeviceCopy`, and so are tuples, arrays, options and results of such
/// types. For your own types, use `#[derive(DeviceCopy)]`.
///
/// # Safety
///
/// Only the derive implements this. The type must be valid for any valid values of
/// its fields, and the hidden methods must describe it truly.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be copied to a device",
    label = "not `DeviceCopy`",
    note = "arrays that a loop writes hold `bool`, numbers, tuples, arrays, `Option`, `Result`, and types with `#[derive(DeviceCopy)]`",
    note = "a struct that holds vectors takes `#[derive(DeviceView)]` instead, and stays outside such arrays",
    note = "for another crate's type, turn on omp-offload's feature `glam`, `half` or `num-complex`, or copy its numbers into a struct of your own",
    note = "a loop can only read a `Vec<Vec<T>>`, and calls methods on its rows only through `&`, as after `let rows = &rows;`",
    note = "to write rows, use a `Vec<[T; N]>`, or one `Vec<T>` indexed by `row * width + column`",
    note = "to run any Rust on host threads, write `#[parallel]` instead of `#[target]`"
)]
pub unsafe trait DeviceCopy: Capture + Copy + Send + 'static {
    /// The type inside any nesting of arrays. Slices of types that agree here can share storage.
    #[doc(hidden)]
    fn innermost() -> TypeId {
        TypeId::of::<Self>()
    }

    /// Appends a word for each of its primitives. Signed integers are sign-extended.
    #[doc(hidden)]
    fn to_words(&self, words: &mut Vec<u64>);

    /// The reverse of `to_words`.
    #[doc(hidden)]
    fn from_words(words: &mut Words<'_>) -> Self;
}

/// A cursor over words, which are consumed from the front.
#[derive(Clone, Debug)]
pub struct Words<'a>(pub &'a [u64]);

impl Words<'_> {
    /// Removes the first word.
    pub fn take(&mut self) -> u64 {
        *self.0.split_off_first().expect("there is a word for each primitive")
    }

    /// Stands for all of a printed `None` whose payload has no words.
    pub const BARE_NONE: u64 = 2;

    /// Removes the word that says whether an option is `Some`. Gives `None` if no payload follows.
    pub fn take_presence(&mut self) -> Option<bool> {
        Some(self.take()).filter(|&word| word != Self::BARE_NONE).map(|word| word & 1 != 0)
    }

    /// Removes the words of a `T`, and rebuilds it if `is_valid`. Those of an enum's other variants
    /// mean nothing.
    pub fn read_if<T: DeviceCopy>(&mut self, is_valid: bool) -> Option<T> {
        if is_valid {
            return Some(T::from_words(self));
        }
        let mut skipped = Vec::new();
        crate::variants::blank::<T>().to_words(&mut skipped);
        self.0 = &self.0[skipped.len()..];
        None
    }
}

/// The variant of a fieldless enum whose discriminant is `word`.
pub fn variant_of<T: Copy>(word: u64, variants: &[(u64, T)]) -> T {
    let found = variants.iter().find(|(discriminant, _)| *discriminant == word);
    found.expect("a kernel makes only valid values of an enum").1
}

macro_rules! primitives {
    ($($ty:ty: $primitive:expr, $to:expr, $from:expr;)*) => {$(
        // SAFETY: it is `DeviceCopy`.
        unsafe impl DeviceType for $ty {
            const IS_PLAIN: bool = true;

            fn device_type() -> Type {
                Type::Primitive($primitive)
            }
        }

        // SAFETY: a primitive is described as one word, which is what `visit_parts` reports, and it has
        // no interior mutability.
        unsafe impl Capture for $ty {
            type Plain = Self;

            fn visit_parts<'a>(&'a self, visitor: &mut impl Visitor<'a>) {
                visitor.value(self);
            }

            unsafe fn restage(&mut self, stager: &mut impl Stager) {
                crate::restage_struct(self, stager);
            }
        }

        // SAFETY: zero is a valid value of every primitive, and each is exactly one word.
        unsafe impl DeviceCopy for $ty {
            fn to_words(&self, words: &mut Vec<u64>) {
                words.push($to(*self));
            }

            fn from_words(words: &mut Words<'_>) -> Self {
                $from(words.take())
            }
        }
    )*};
}

macro_rules! integers {
    ($($ty:ty)*) => {
        primitives! {$(
            $ty: Primitive::Int { bits: <$ty>::BITS, signed: <$ty>::MIN != 0 },
                |value| value as u64, |word| word as $ty;
        )*}
    };
}

integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);
primitives! {
    bool: Primitive::Bool, u64::from, |word| word & 1 != 0;
    f32: Primitive::F32, |value: f32| value.to_bits().into(), |word| f32::from_bits(word as u32);
    f64: Primitive::F64, f64::to_bits, f64::from_bits;
}

// SAFETY: an array is only its `DeviceCopy` elements, so it is valid whenever they are.
// `to_words` lists them in order.
#[diagnostic::do_not_recommend]
unsafe impl<T: DeviceCopy, const N: usize> DeviceCopy for [T; N] {
    fn innermost() -> TypeId {
        T::innermost()
    }

    fn to_words(&self, words: &mut Vec<u64>) {
        self.iter().for_each(|element| element.to_words(words));
    }

    fn from_words(words: &mut Words<'_>) -> Self {
        std::array::from_fn(|_| T::from_words(words))
    }
}

// SAFETY: it is `DeviceCopy`.
#[diagnostic::do_not_recommend]
unsafe impl<T: ?Sized> DeviceType for PhantomData<T> {
    const IS_PLAIN: bool = true;

    fn device_type() -> Type {
        Type::record::<Self>(RecordKind::Struct, Vec::new(), Traits::STANDARD)
    }
}

// SAFETY: `PhantomData` is described as a struct without fields, so `visit_parts` reports nothing.
#[diagnostic::do_not_recommend]
unsafe impl<T: Sync + ?Sized> Capture for PhantomData<T> {
    type Plain = ();

    fn visit_parts<'a>(&'a self, _: &mut impl Visitor<'a>) {}

    unsafe fn restage(&mut self, _: &mut impl Stager) {}
}

// SAFETY: `PhantomData` has no bytes, so it is always valid and has no words.
#[diagnostic::do_not_recommend]
unsafe impl<T: Send + Sync + ?Sized + 'static> DeviceCopy for PhantomData<T> {
    fn to_words(&self, _: &mut Vec<u64>) {}

    fn from_words(_: &mut Words<'_>) -> Self {
        Self
    }
}

/// Describes the fieldless enums of std that float methods return.
macro_rules! std_enums {
    ($($ty:ty: $($variant:ident)*;)*) => {$(
        // SAFETY: it is `DeviceCopy`.
        unsafe impl DeviceType for $ty {
            const IS_PLAIN: bool = true;

            fn device_type() -> Type {
                Type::enumeration::<Self>(&[$(Self::$variant as i128),*], Traits::STANDARD)
            }
        }

        // SAFETY: a fieldless enum is described as its discriminant, which is the word that `visit_parts`
        // reports, and it has no interior mutability.
        unsafe impl Capture for $ty {
            type Plain = Self;

            fn visit_parts<'a>(&'a self, visitor: &mut impl Visitor<'a>) {
                visitor.value(self);
            }

            unsafe fn restage(&mut self, stager: &mut impl Stager) {
                crate::restage_struct(self, stager);
            }
        }

        // SAFETY: each of these enums has a variant whose value is 0.
        unsafe impl DeviceCopy for $ty {
            fn to_words(&self, words: &mut Vec<u64>) {
                words.push(*self as u64);
            }

            fn from_words(words: &mut Words<'_>) -> Self {
                variant_of(words.take(), &[$((Self::$variant as u64, Self::$variant)),*])
            }
        }
    )*};
}

std_enums! {
    std::cmp::Ordering: Less Equal Greater;
    std::num::FpCategory: Nan Infinite Zero Subnormal Normal;
}
