//! `a..b` and `a..=b`, which a kernel can also capture. Each is a struct of its two bounds.

use crate::{Capture, DeviceType, Field, Record, RecordKind, Stager, Traits, Type, Visitor};
use std::ops::{Bound, Range, RangeBounds, RangeInclusive};

impl Record {
    /// If it describes a range, whether that includes its end.
    pub fn range_is_inclusive(&self) -> Option<bool> {
        let (name, _) = self.name.strip_prefix("core::ops::range::Range")?.split_once('<')?;
        Some(name == "Inclusive")
    }
}

macro_rules! ranges {
    ($($name:ident)*) => {$(
        // SAFETY: it is not said to be plain.
        #[diagnostic::do_not_recommend]
        unsafe impl<T: DeviceType> DeviceType for $name<T> {
            fn device_type() -> Type {
                // No offset is used, since a range is never copied whole.
                let fields = ["start", "end"].map(|name| Field::public(name, 0, T::device_type()));
                Type::record::<Self>(RecordKind::View, fields.into(), Traits::STANDARD)
            }
        }
    )*};
}

ranges!(Range RangeInclusive);

// SAFETY: it is described as its two fields, which `visit_parts` reports in that order.
#[diagnostic::do_not_recommend]
unsafe impl<T: Capture> Capture for Range<T> {
    type Plain = ();

    fn visit_parts<'a>(&'a self, visitor: &mut impl Visitor<'a>) {
        self.start.visit_parts(visitor);
        self.end.visit_parts(visitor);
    }

    unsafe fn restage(&mut self, stager: &mut impl Stager) {
        for bound in [&mut self.start, &mut self.end] {
            // SAFETY: what our caller guarantees of `self` holds for each field.
            unsafe { bound.restage(stager) };
        }
    }
}

macro_rules! inclusive_ranges {
    ($($ty:ty)*) => {$(
        // SAFETY: it is described as two numbers, which `visit_parts` reports.
        #[diagnostic::do_not_recommend]
        unsafe impl Capture for RangeInclusive<$ty> {
            type Plain = ();

            fn visit_parts<'a>(&'a self, visitor: &mut impl Visitor<'a>) {
                // A kernel has no flag for a range that has given its last item.
                let bounds = match self.end_bound() {
                    Bound::Included(end) => [*self.start(), *end],
                    _ => [1u8 as $ty, 0u8 as $ty],
                };
                bounds.into_iter().for_each(|bound| visitor.copied(bound));
            }

            // Its bounds are private, so no loop has written them.
            unsafe fn restage(&mut self, _: &mut impl Stager) {}
        }
    )*};
}

inclusive_ranges!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 char);
