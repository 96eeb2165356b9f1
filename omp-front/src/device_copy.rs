//! Plain values, whose bytes mean the same on the host and on a device.

use crate::{Capture, DeviceType, Equality, Field, Primitive, Record, RecordKind, Stager};
use crate::{Type, Visitor};
use std::any::{TypeId, type_name};
use std::marker::PhantomData;
use std::mem::offset_of;
use std::sync::Arc;

/// A value or an array element in kernels.
///
/// Numbers, `bool`, and tuples and arrays of these are `DeviceCopy`. For your own types, use
/// `#[derive(DeviceCopy)]`.
///
/// # Safety
///
/// Only the derive implements this. The type must be valid when zeroed and for any valid values of
/// its fields, and the hidden methods must describe it truly.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be copied to a device",
    label = "not `DeviceCopy`",
    note = "arrays on a device hold `bool`, numbers of up to 64 bits, tuples, arrays, and types with `#[derive(DeviceCopy)]`",
    note = "in place of a `Vec<Vec<T>>`, use a `Vec<[T; N]>`, or one `Vec<T>` indexed by `row * width + column`",
    note = "to run any Rust on host threads, write `#[parallel]` instead of `#[target]`"
)]
pub unsafe trait DeviceCopy: Capture + Copy + Send + 'static {
    /// The type inside any nesting of arrays. Slices of types that agree here can share storage.
    #[doc(hidden)]
    fn innermost() -> TypeId {
        TypeId::of::<Self>()
    }

    /// Appends a word for each of its primitives. Signed integers are extended with their sign.
    #[doc(hidden)]
    fn to_words(&self, words: &mut Vec<u64>);

    /// The reverse of `to_words`.
    #[doc(hidden)]
    fn from_words(words: &mut Words<'_>) -> Self;
}

/// Words that are read in order.
#[derive(Clone, Debug)]
pub struct Words<'a>(pub &'a [u64]);

impl Words<'_> {
    /// Removes the first word.
    pub fn take(&mut self) -> u64 {
        *self.0.split_off_first().expect("there is a word for each primitive")
    }
}

/// The variant with this word, among a fieldless enum's.
pub fn variant_of<T: Copy>(word: u64, variants: &[(u64, T)]) -> T {
    let found = variants.iter().find(|(discriminant, _)| *discriminant == word);
    found.expect("a kernel makes only valid values of an enum").1
}

macro_rules! primitives {
    ($($ty:ty: $primitive:expr, $to:expr, $from:expr;)*) => {$(
        impl DeviceType for $ty {
            fn device_type() -> Type {
                Type::Primitive($primitive)
            }
        }

        // SAFETY: it has no interior, and is passed as its word.
        unsafe impl Capture for $ty {
            fn visit<'a>(&'a self, visitor: &mut impl Visitor<'a>) {
                self.to_words(visitor.words());
            }

            unsafe fn restage(&mut self, _: &mut impl Stager) {}
        }

        // SAFETY: zero is valid for each primitive.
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

// SAFETY: an array is its elements, side by side.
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

macro_rules! tuples {
    ($(($($index:tt $T:ident)*))*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($T: DeviceType),*> DeviceType for ($($T,)*) {
            fn device_type() -> Type {
                let fields = vec![$(Field {
                    name: stringify!($index),
                    offset: offset_of!(Self, $index),
                    ty: $T::device_type(),
                }),*];
                Type::record::<Self>(RecordKind::Tuple, fields, Equality::Fieldwise)
            }
        }

        // SAFETY: each field is visited and restaged, in the order of the description.
        #[diagnostic::do_not_recommend]
        #[allow(unused_variables, reason = "`()` has no fields")]
        unsafe impl<$($T: Capture),*> Capture for ($($T,)*) {
            fn visit<'a>(&'a self, visitor: &mut impl Visitor<'a>) {
                $(self.$index.visit(visitor);)*
            }

            unsafe fn restage(&mut self, stager: &mut impl Stager) {
                // SAFETY: a field of a bitwise copy is a bitwise copy.
                $(unsafe { self.$index.restage(stager) };)*
            }
        }

        // SAFETY: a tuple is its fields, at the offsets that `offset_of!` gives.
        #[diagnostic::do_not_recommend]
        #[allow(unused_variables, clippy::unused_unit, reason = "`()` has no fields")]
        unsafe impl<$($T: DeviceCopy),*> DeviceCopy for ($($T,)*) {
            fn to_words(&self, words: &mut Vec<u64>) {
                $(self.$index.to_words(words);)*
            }

            fn from_words(words: &mut Words<'_>) -> Self {
                ($($T::from_words(words),)*)
            }
        }

        impl<$($T),*> crate::receiver::Receiver for ($($T,)*) {
            type Kind = crate::receiver::RecordKind;
        }
    )*};
}

tuples! {
    ()
    (0 A)
    (0 A 1 B)
    (0 A 1 B 2 C)
    (0 A 1 B 2 C 3 D)
    (0 A 1 B 2 C 3 D 4 E)
    (0 A 1 B 2 C 3 D 4 E 5 F)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I 9 J)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I 9 J 10 K)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I 9 J 10 K 11 L)
}

#[diagnostic::do_not_recommend]
impl<T: ?Sized> DeviceType for PhantomData<T> {
    fn device_type() -> Type {
        Type::record::<Self>(RecordKind::Struct, Vec::new(), Equality::Fieldwise)
    }
}

// SAFETY: it has no bytes, and is described as having no fields.
#[diagnostic::do_not_recommend]
unsafe impl<T: Sync + ?Sized> Capture for PhantomData<T> {
    fn visit<'a>(&'a self, _: &mut impl Visitor<'a>) {}

    unsafe fn restage(&mut self, _: &mut impl Stager) {}
}

// SAFETY: as for `Capture`.
#[diagnostic::do_not_recommend]
unsafe impl<T: Send + Sync + ?Sized + 'static> DeviceCopy for PhantomData<T> {
    fn to_words(&self, _: &mut Vec<u64>) {}

    fn from_words(_: &mut Words<'_>) -> Self {
        Self
    }
}

impl Type {
    /// Describes the record `T`.
    pub fn record<T>(kind: RecordKind, fields: Vec<Field>, equality: Equality) -> Self {
        let (name, bytes) = (type_name::<T>(), size_of::<T>());
        Self::Record(Arc::new(Record { name, bytes, fields, kind, equality }))
    }

    /// Describes the fieldless enum `T`, which is stored as its discriminant.
    pub fn enumeration<T>(discriminants: &[i128], equality: Equality) -> Self {
        let signed = discriminants.iter().any(|&discriminant| discriminant < 0);
        let ty = Self::Primitive(Primitive::Int { bits: size_of::<T>() as u32 * 8, signed });
        let kind = RecordKind::Enum(discriminants.iter().map(|&value| value as u64).collect());
        Self::record::<T>(kind, vec![Field { name: "discriminant", offset: 0, ty }], equality)
    }
}

/// std's enums that float methods give.
macro_rules! std_enums {
    ($($ty:ty: $($variant:ident)*;)*) => {$(
        impl DeviceType for $ty {
            fn device_type() -> Type {
                Type::enumeration::<Self>(&[$(Self::$variant as i128),*], Equality::Fieldwise)
            }
        }

        // SAFETY: it has no interior, and is passed as its discriminant.
        unsafe impl Capture for $ty {
            fn visit<'a>(&'a self, visitor: &mut impl Visitor<'a>) {
                visitor.words().push(*self as u64);
            }

            unsafe fn restage(&mut self, _: &mut impl Stager) {}
        }
    )*};
}

std_enums! {
    std::cmp::Ordering: Less Equal Greater;
    std::num::FpCategory: Nan Infinite Zero Subnormal Normal;
}
