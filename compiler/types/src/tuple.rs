//! `DeviceType`, `Capture` and `DeviceCopy` for tuples whose fields all have them.

use crate::receiver::{self, Receiver};
use crate::{Capture, DeviceCopy, DeviceType, Field, RecordKind, Stager, Traits, Type};
use crate::{Visitor, Words};
use std::mem::offset_of;

macro_rules! tuples {
    ($(($($index:tt $T:ident)*))*) => {$(
        // SAFETY: a tuple is only its fields.
        #[diagnostic::do_not_recommend]
        unsafe impl<$($T: DeviceType),*> DeviceType for ($($T,)*) {
            const IS_PLAIN: bool = true $(&& $T::IS_PLAIN)*;
            const IS_ZEROABLE: bool = true $(&& $T::IS_ZEROABLE)*;

            #[allow(clippy::unused_unit, reason = "`()` has no fields")]
            fn any_valid_value() -> Self {
                ($($T::any_valid_value(),)*)
            }

            fn device_type() -> Type {
                let fields = vec![$(
                    Field::public(stringify!($index), offset_of!(Self, $index), $T::device_type())
                ),*];
                Type::record::<Self>(RecordKind::Tuple, fields, Traits::STANDARD)
            }
        }

        // SAFETY: a tuple is described field by field, and `visit_parts` forwards to each field in that
        // order.
        #[diagnostic::do_not_recommend]
        #[allow(unused_variables, reason = "`()` has no fields")]
        unsafe impl<$($T: Capture),*> Capture for ($($T,)*) {
            type Plain = ($($T::Plain,)*);

            fn visit_parts<'a>(&'a self, visitor: &mut impl Visitor<'a>) {
                $(self.$index.visit_parts(visitor);)*
            }

            fn visit_parts_mut<'a>(&'a mut self, is_borrowed: bool, visitor: &mut impl Visitor<'a>) {
                $(self.$index.visit_parts_mut(is_borrowed, visitor);)*
            }

            unsafe fn restage(&mut self, stager: &mut impl Stager) {
                // SAFETY: our caller guarantees that `self` is a bitwise copy of a borrowed value,
                // and is never dropped or written. That then holds for each field.
                $(unsafe { self.$index.restage(stager) };)*
            }
        }

        // SAFETY: a tuple is only its `DeviceCopy` fields, so it is valid whenever they are,
        // including when zeroed. `to_words` lists them in the description's order.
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

        impl<$($T),*> Receiver for ($($T,)*) {
            type Kind = receiver::ComparedKind;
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
