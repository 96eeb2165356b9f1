//! Describes the vectors, masks, quaternions, matrices and affine transforms of `glam`.

mod assertions;
mod euler;
mod functions;

pub use assertions::has_assertions;
pub use functions::traits;

use super::foreign_type;
use crate::{DeviceType, Field, Foreign};
use glam::*;
use std::mem::offset_of;

/// Fields of one type that lie side by side.
fn side_by_side<T: DeviceType>(names: &[&'static str]) -> Vec<Field> {
    let field = |(position, &name): (usize, &&'static str)| {
        Field::public(name, position * size_of::<T>(), T::device_type())
    };
    names.iter().enumerate().map(field).collect()
}

/// Types that are an array of parts in memory. The fourth lane of a `Vec3A` is left as padding.
macro_rules! arrays {
    (
        |$value:ident| $to:expr, |$parts:ident| $from:expr;
        $($names:tt $($ty:ident: $part:ty),*;)*
    ) => {$($(
        const _: () = assert!(size_of::<$ty>() >= $names.len() * size_of::<$part>());
        foreign_type! {
            $ty: Foreign::Glam, side_by_side::<$part>(&$names),
            |$value| <[$part; $names.len()]>::from($to),
            |$parts| { let $parts: [$part; $names.len()] = $parts; $from }
        }
    )*)*};
}

arrays! {
    |value| value, |parts| Self::from_array(parts);
    ["x", "y"] Vec2: f32, DVec2: f64, IVec2: i32, UVec2: u32, I64Vec2: i64, U64Vec2: u64,
        USizeVec2: usize, U8Vec2: u8, BVec2: bool;
    ["x", "y", "z"] Vec3: f32, Vec3A: f32, DVec3: f64, IVec3: i32, UVec3: u32, I64Vec3: i64,
        U64Vec3: u64, USizeVec3: usize, U8Vec3: u8, BVec3: bool;
    ["x", "y", "z", "w"] Vec4: f32, DVec4: f64, IVec4: i32, UVec4: u32, I64Vec4: i64, U64Vec4: u64,
        USizeVec4: usize, U8Vec4: u8, BVec4: bool, Quat: f32, DQuat: f64;
}

macro_rules! components {
    ($($number:ty: $($ty:ident)*;)*) => {$($(
        // SAFETY: glam lays out a vector's components in order, and any numbers make a vector.
        #[diagnostic::do_not_recommend]
        unsafe impl crate::intrinsic::Components for $ty {
            type Number = $number;
            const LEN: usize = Self::AXES.len();
        }
    )*)*};
}

components! {
    f32: Vec2 Vec3 Vec3A Vec4;
    f64: DVec2 DVec3 DVec4;
    i32: IVec2 IVec3 IVec4;
    u32: UVec2 UVec3 UVec4;
    i64: I64Vec2 I64Vec3 I64Vec4;
    u64: U64Vec2 U64Vec3 U64Vec4;
    usize: USizeVec2 USizeVec3 USizeVec4;
}

// Each lane of these masks has all bits set or none.
arrays! {
    |mask| mask, |lanes| Self::from_array(lanes.map(|lane| lane != 0));
    ["x", "y", "z"] BVec3A: u32;
    ["x", "y", "z", "w"] BVec4A: u32;
}

arrays! {
    |m| [m.x_axis, m.y_axis], |c| Self::from_cols(c[0], c[1]);
    ["x_axis", "y_axis"] Mat2: Vec2, DMat2: DVec2;
}

arrays! {
    |m| [m.x_axis, m.y_axis, m.z_axis], |c| Self::from_cols(c[0], c[1], c[2]);
    ["x_axis", "y_axis", "z_axis"] Mat3: Vec3, Mat3A: Vec3A, DMat3: DVec3;
}

arrays! {
    |m| [m.x_axis, m.y_axis, m.z_axis, m.w_axis], |c| Self::from_cols(c[0], c[1], c[2], c[3]);
    ["x_axis", "y_axis", "z_axis", "w_axis"] Mat4: Vec4, DMat4: DVec4;
}

macro_rules! transforms {
    ($($ty:ident: $linear:ident $matrix:ident, $vector:ident;)*) => {$(
        foreign_type! {
            $ty: Foreign::Glam,
            vec![
                Field::public(
                    stringify!($linear), offset_of!(Self, $linear), $matrix::device_type(),
                ),
                Field::public("translation", offset_of!(Self, translation), $vector::device_type()),
            ],
            |value| (value.$linear, value.translation),
            |parts| { let ($linear, translation) = parts; Self { $linear, translation } }
        }
    )*};
}

transforms! {
    Affine2: matrix2 Mat2, Vec2;
    Affine3: matrix3 Mat3, Vec3;
    Affine3A: matrix3 Mat3A, Vec3A;
    DAffine2: matrix2 DMat2, DVec2;
    DAffine3: matrix3 DMat3, DVec3;
}
