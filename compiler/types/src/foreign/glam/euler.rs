//! Describes `EulerRot`, the order in which Euler angles turn.

use crate::{Capture, DeviceCopy, DeviceType, Stager, Traits, Type, Visitor, Words};
use glam::EulerRot::{self, *};

/// Lowering has the same list.
const ORDERS: [EulerRot; 24] = [
    ZYX, ZXY, YXZ, YZX, XYZ, XZY, ZYZ, ZXZ, YXY, YZY, XYX, XZX, ZYXEx, ZXYEx, YXZEx, YZXEx, XYZEx,
    XZYEx, ZYZEx, ZXZEx, YXYEx, YZYEx, XYXEx, XZXEx,
];

const _: () = {
    let mut at = 0;
    while at < ORDERS.len() {
        assert!(ORDERS[at] as usize == at, "glam has renumbered `EulerRot`");
        at += 1;
    }
};

// SAFETY: it has no fields, and zero is its first variant.
#[diagnostic::do_not_recommend]
unsafe impl DeviceType for EulerRot {
    const IS_PLAIN: bool = true;

    fn device_type() -> Type {
        let traits = Traits { default: crate::Implementation::Unknown, ..Traits::STANDARD };
        Type::enumeration::<Self>(&ORDERS.map(|order| order as i128), traits)
    }
}

// SAFETY: it is reported whole, as its description calls for.
#[diagnostic::do_not_recommend]
unsafe impl Capture for EulerRot {
    type Plain = Self;

    fn visit_parts<'a>(&'a self, visitor: &mut impl Visitor<'a>) {
        crate::visit_struct(self, visitor);
    }

    unsafe fn restage(&mut self, stager: &mut impl Stager) {
        crate::restage_struct(self, stager);
    }
}

// SAFETY: its one word is the discriminant, of which kernels make no others than these.
#[diagnostic::do_not_recommend]
unsafe impl DeviceCopy for EulerRot {
    fn to_words(&self, words: &mut Vec<u64>) {
        words.push(*self as u64);
    }

    fn from_words(words: &mut Words<'_>) -> Self {
        ORDERS[usize::from(u8::from_words(words))]
    }
}
