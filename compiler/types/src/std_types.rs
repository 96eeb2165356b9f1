//! `Option`, `Result`, `ControlFlow`, 128-bit integers, `char`, std's wrappers of one value, and the errors of its
//! conversions.

use crate::variants::{Variant, address, blank};
use crate::{
    Capture, DeviceCopy, DeviceType, Field, Record, RecordKind, Stager, Traits, Type, Visitor,
    Words, restage_struct, visit_struct,
};
use std::array::TryFromSliceError;
use std::cmp::Reverse;
use std::convert::Infallible;
use std::num::{Saturating, TryFromIntError, Wrapping};
use std::ops::ControlFlow::{self, Break, Continue};

macro_rules! variant {
    ($name:ident($payload:ty)) => {
        Variant {
            name: stringify!($name),
            fields: vec![("0", <$payload>::device_type())],
            assign: |value| {
                *value = $name(blank());
                let $name(field) = value else { unreachable!() };
                vec![address(field)]
            },
        }
    };
}

// SAFETY: zeros are either the tag of `None`, or a zeroed `T` in `Some`.
#[diagnostic::do_not_recommend]
unsafe impl<T: DeviceType> DeviceType for Option<T> {
    const IS_PLAIN: bool = T::IS_PLAIN;
    const IS_ZEROABLE: bool = T::IS_ZEROABLE;

    fn any_valid_value() -> Self {
        None
    }

    fn device_type() -> Type {
        let assign = |value: &mut Self| {
            *value = None;
            Vec::new()
        };
        let variants = [Variant { name: "None", fields: Vec::new(), assign }, variant!(Some(T))];
        let payload = variants[1].fields[0].1.clone();
        Type::Option(payload.into(), Record::of_variants(&variants, Traits::STANDARD).into())
    }
}

// SAFETY: zeros are either the tag of `Ok`, or the zeroed payload of the variant that has no tag.
#[diagnostic::do_not_recommend]
unsafe impl<T: DeviceType, E: DeviceType> DeviceType for Result<T, E> {
    const IS_PLAIN: bool = T::IS_PLAIN && E::IS_PLAIN;
    const IS_ZEROABLE: bool = T::IS_ZEROABLE && E::IS_ZEROABLE;

    fn any_valid_value() -> Self {
        Ok(T::any_valid_value())
    }

    fn device_type() -> Type {
        let variants = [variant!(Ok(T)), variant!(Err(E))];
        Type::Record(Record::of_variants::<Self>(&variants, Traits::STANDARD).into())
    }
}

// SAFETY: zeros are either the tag of `Continue`, or the zeroed payload of the variant without one.
#[diagnostic::do_not_recommend]
unsafe impl<B: DeviceType, C: DeviceType> DeviceType for ControlFlow<B, C> {
    const IS_PLAIN: bool = B::IS_PLAIN && C::IS_PLAIN;
    const IS_ZEROABLE: bool = B::IS_ZEROABLE && C::IS_ZEROABLE;

    fn any_valid_value() -> Self {
        Continue(C::any_valid_value())
    }

    /// The variants are in the order of `Ok` and `Err`, which they act like.
    fn device_type() -> Type {
        let variants = [variant!(Continue(C)), variant!(Break(B))];
        Type::Record(Record::of_variants::<Self>(&variants, Traits::STANDARD).into())
    }
}

macro_rules! wrappers {
    ($($name:ident)*) => {$(
        // SAFETY: it is only its field.
        #[diagnostic::do_not_recommend]
        unsafe impl<T: DeviceType> DeviceType for $name<T> {
            const IS_PLAIN: bool = T::IS_PLAIN;
            const IS_ZEROABLE: bool = T::IS_ZEROABLE;

            fn any_valid_value() -> Self {
                Self(T::any_valid_value())
            }

            fn device_type() -> Type {
                let fields = vec![Field::public("0", 0, T::device_type())];
                Type::record::<Self>(RecordKind::Struct, fields, Traits::STANDARD)
            }
        }

        plain_values! {
            [T: DeviceCopy] $name<T>, visit_struct,
                |wrapper, words| wrapper.0.to_words(words), Self(T::from_words(words));
        }
    )*};
}

// SAFETY: zero is a valid `char`.
unsafe impl DeviceType for char {
    const IS_PLAIN: bool = true;

    fn device_type() -> Type {
        let fields = vec![Field::public("code", 0, u32::device_type())];
        Type::record::<Self>(RecordKind::Char, fields, Traits::STANDARD)
    }
}

macro_rules! plain_values {
    ($([$($generics:tt)*] $ty:ty, $visit:path, |$this:ident, $words:ident| $to:expr, $from:expr;)*) => {$(
        // SAFETY: it is reported whole, as its description calls for, and has no interior
        // mutability.
        #[diagnostic::do_not_recommend]
        unsafe impl<$($generics)*> Capture for $ty {
            type Plain = Self;

            fn visit_parts<'a>(&'a self, visitor: &mut impl Visitor<'a>) {
                $visit(self, visitor);
            }

            unsafe fn restage(&mut self, stager: &mut impl Stager) {
                restage_struct(self, stager);
            }
        }

        // SAFETY: its parts are `DeviceCopy`, and the words follow the description.
        #[diagnostic::do_not_recommend]
        unsafe impl<$($generics)*> DeviceCopy for $ty {
            fn to_words(&self, $words: &mut Vec<u64>) {
                let $this = *self;
                $to
            }

            fn from_words($words: &mut Words<'_>) -> Self {
                $from
            }
        }
    )*};
}

fn visit_value<'a>(value: &'a impl DeviceCopy, visitor: &mut impl Visitor<'a>) {
    visitor.value(value);
}

plain_values! {
    [T: DeviceCopy] Option<T>, visit_value,
        |option, words| (option.is_some(), option.unwrap_or(blank())).to_words(words),
        {
            let is_some = words.take_presence()?;
            words.read_if(is_some)
        };
    [T: DeviceCopy, E: DeviceCopy] Result<T, E>, visit_struct,
        |result, words| {
            (result.is_err(), result.unwrap_or(blank()), result.err().unwrap_or(blank())).to_words(words)
        },
        {
            let is_err = bool::from_words(words);
            let (ok, err) = (words.read_if(!is_err), words.read_if(is_err));
            ok.ok_or_else(|| err.expect("it is one of the two"))
        };
    [B: DeviceCopy, C: DeviceCopy] ControlFlow<B, C>, visit_struct,
        |flow, words| match flow {
            Continue(value) => Ok::<C, B>(value).to_words(words),
            Break(value) => Err::<C, B>(value).to_words(words),
        },
        Result::from_words(words).map_or_else(Break, Continue);
    // The payload of a `None` is read too, and may be any number.
    [] char, visit_value,
        |letter, words| words.push(letter.into()),
        Self::from_u32(u32::from_words(words)).unwrap_or(Self::REPLACEMENT_CHARACTER);
    [] u128, visit_value,
        |wide, words| words.extend([wide as u64, (wide >> 64) as u64]),
        u128::from(words.take()) | u128::from(words.take()) << 64;
    [] i128, visit_value,
        |wide, words| wide.cast_unsigned().to_words(words), u128::from_words(words).cast_signed();
}

wrappers!(Reverse Wrapping Saturating);

macro_rules! wide_integers {
    ($($ty:ty)*) => {$(
        // SAFETY: zero is a valid integer.
        unsafe impl DeviceType for $ty {
            const IS_PLAIN: bool = true;

            fn device_type() -> Type {
                let half = |(name, offset)| Field::public(name, offset, u64::device_type());
                let (kind, halves) = (RecordKind::Wide { signed: Self::MIN != 0 }, [("low", 0), ("high", 8)]);
                Type::record::<Self>(kind, halves.map(half).into(), Traits::STANDARD)
            }
        }
    )*};
}

wide_integers!(u128 i128);

macro_rules! errors {
    ($($ty:ty)*) => {$(
        // SAFETY: it is not said to be plain.
        unsafe impl DeviceType for $ty {
            fn device_type() -> Type {
                Type::record::<Self>(RecordKind::View, Vec::new(), Traits::STANDARD)
            }
        }
    )*};
}

errors!(TryFromIntError TryFromSliceError Infallible);
