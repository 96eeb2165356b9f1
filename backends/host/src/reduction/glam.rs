//! Sums of glam's vectors, matrices and quaternions, and products of its vectors.

use crate::{Arithmetic, Grouping, Overflow};
use glam::*;

macro_rules! componentwise {
    ($to:ident $from:ident; $number:ty; $($name:ident)*) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> Self {
            let (a, b) = (self.$to(), other.$to());
            componentwise!(@build $from std::array::from_fn(|i| <$number>::$name(a[i], b[i])))
        }
    )*};
    (@build from_array $numbers:expr) => { Self::from_array($numbers) };
    (@build from_cols_array $numbers:expr) => { Self::from_cols_array(&$numbers) };
}

macro_rules! arithmetic {
    ($to:ident $from:ident $product:tt $($number:ty: $($ty:ty)*;)*) => {$($(
        #[diagnostic::do_not_recommend]
        impl Arithmetic for $ty {
            const SUM_IDENTITY: Self = componentwise!(@build $from [<$number>::SUM_IDENTITY; _]);
            const PRODUCT_IDENTITY: Self = $product;
            const ARITHMETIC_GROUPING: Grouping = <$number>::ARITHMETIC_GROUPING;
            const OVERFLOW: Overflow = match <$number>::OVERFLOW {
                Overflow::Never => Overflow::Never,
                _ => Overflow::Otherwise,
            };

            fn to_wide(self) -> i128 {
                self.$to()[0].to_wide()
            }

            fn from_wide(wide: i128) -> Self {
                componentwise!(@build $from [<$number>::from_wide(wide); _])
            }

            componentwise! {
                $to $from; $number; modular_add modular_sub modular_mul guarded_add guarded_mul
            }
        }
    )*)*};
}

arithmetic! {
    to_array from_array { Self::ONE }
    f32: Vec2 Vec3 Vec3A Vec4;
    f64: DVec2 DVec3 DVec4;
    i32: IVec2 IVec3 IVec4;
    u32: UVec2 UVec3 UVec4;
    i64: I64Vec2 I64Vec3 I64Vec4;
    u64: U64Vec2 U64Vec3 U64Vec4;
    usize: USizeVec2 USizeVec3 USizeVec4;
}

/// Fails to compile a `*` reduction of a type whose product is not componentwise.
const fn no_product<T>() -> T {
    panic!("`*` can't reduce matrices or quaternions; implement `omp::Reduce` for a struct of one")
}

arithmetic! {
    to_array from_array { no_product() }
    f32: Quat;
    f64: DQuat;
}

arithmetic! {
    to_cols_array from_cols_array { no_product() }
    f32: Mat2 Mat3 Mat3A Mat4;
    f64: DMat2 DMat3 DMat4;
}
