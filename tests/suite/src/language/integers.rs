//! The operators and methods of integers, on the edges of their ranges.

use super::compare::pairs;
use omp_suite_macros::scenario;

macro_rules! edges {
    ($ty:ty) => {{
        let small = [0i64, 1, 2, 3, 7, 8, 31, 32, 63, 64, 100, -1, -2, -7, 0x5a17_c3e9_0f64_b28d];
        let extreme = [<$ty>::MIN, <$ty>::MIN + 1, <$ty>::MAX, <$ty>::MAX - 1, <$ty>::MAX / 2 + 1];
        let all = [&small.map(|it| it as $ty)[..], &extreme].concat();
        pairs(&all, &all)
    }};
}

#[omp::declare_target]
fn plain<T: omp::Int>(option: Option<T>) -> (T, bool) {
    (option.unwrap_or(T::zero()), option.is_some())
}

macro_rules! shared {
    ($($ty:ty),*) => {
        #[scenario]
        fn operators() {$(
            each_agrees!(edges!($ty), |(a, b): ($ty, $ty)| -> $ty {
                [
                    a + b, a - b, a * b, a / b, a % b, a & b, a | b, a ^ b, !a, a << b, a >> b,
                    a / 7, a % 8, { let mut c = a; c += b; c ^= &a; c >>= 1u8; c },
                    (a < b) as $ty + 2 * (a <= b) as $ty, (a == b) as $ty + 2 * (a >= b) as $ty,
                ]
            });
        )*}

        #[scenario]
        fn methods() {$(
            each_agrees!(edges!($ty), |(a, b): ($ty, $ty)| -> $ty {
                [
                    a.min(b), a.max(b), a.clamp(b, 100), a.pow(b as u32 % 70), a.pow(3), a.isqrt(),
                    a.div_euclid(b), a.rem_euclid(b), a.midpoint(b), a.abs_diff(b) as $ty,
                    a.ilog2() as $ty, a.count_ones() as $ty, a.count_zeros() as $ty,
                    a.leading_zeros() as $ty, a.leading_ones() as $ty, a.trailing_zeros() as $ty,
                    a.trailing_ones() as $ty, a.reverse_bits(), a.swap_bytes(),
                    a.rotate_left(b as u32), a.rotate_right(b as u32),
                    <$ty>::from_be_bytes(a.to_le_bytes()), <$ty>::from_le_bytes(a.to_be_bytes()),
                    <$ty>::from_ne_bytes(a.to_ne_bytes()),
                ]
            });
        )*}

        #[scenario]
        fn overflow_policies() {$(
            each_agrees!(edges!($ty), |(a, b): ($ty, $ty)| -> $ty {
                [
                    a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b), a.wrapping_div(b),
                    a.wrapping_rem(b), a.wrapping_div_euclid(b), a.wrapping_rem_euclid(b),
                    a.wrapping_neg(), a.wrapping_pow(b as u32 % 70), a.wrapping_shl(b as u32),
                    a.wrapping_shr(b as u32), a.saturating_add(b), a.saturating_sub(b),
                    a.saturating_mul(b), a.saturating_div(b), a.saturating_pow(b as u32 % 70),
                ]
            });
            each_agrees!(edges!($ty), |(a, b): ($ty, $ty)| -> ($ty, bool) {
                [
                    a.overflowing_add(b), a.overflowing_sub(b), a.overflowing_mul(b),
                    a.overflowing_div(b), a.overflowing_rem_euclid(b), a.overflowing_neg(),
                    a.overflowing_pow(b as u32 % 70), a.overflowing_shl(b as u32),
                    plain(a.checked_add(b)), plain(a.checked_sub(b)), plain(a.checked_mul(b)),
                    plain(a.checked_div(b)), plain(a.checked_rem(b)), plain(a.checked_neg()),
                    plain(a.checked_pow(b as u32 % 70)), plain(a.checked_shr(b as u32)),
                ]
            });
        )*}
    };
}

shared!(i8, u16, i32, u32, i64, u64);

#[scenario]
fn signed_methods() {
    macro_rules! signed {
        ($($ty:ty),*) => {$(
            each_agrees!(edges!($ty), |(a, b): ($ty, $ty)| -> $ty {
                [
                    -a, a.abs(), a.wrapping_abs(), a.saturating_abs(), a.saturating_neg(),
                    a.signum(), a.checked_abs().unwrap_or(-5), a.checked_isqrt().unwrap_or(-5),
                    a.unsigned_abs().cast_signed(), a.is_positive() as $ty - a.is_negative() as $ty,
                    a.saturating_add_unsigned(b.cast_unsigned()),
                    a.saturating_sub_unsigned(b.cast_unsigned()),
                ]
            });
        )*};
    }
    signed!(i16, i64);
}

#[scenario]
fn unsigned_methods() {
    macro_rules! unsigned {
        ($($ty:ty),*) => {$(
            each_agrees!(edges!($ty), |(a, b): ($ty, $ty)| -> $ty {
                [
                    a.div_ceil(b), a.next_multiple_of(b),
                    a.checked_next_multiple_of(b).unwrap_or(5), a.next_power_of_two(),
                    a.checked_next_power_of_two().unwrap_or(5), a.is_multiple_of(b).into(),
                    a.is_power_of_two().into(), a.saturating_add_signed(b.cast_signed()),
                    a.saturating_sub_signed(b.cast_signed()),
                    a.checked_ilog2().unwrap_or(99) as $ty,
                ]
            });
        )*};
    }
    unsigned!(u8, usize);
}

#[scenario]
fn casts() {
    type Unsigned = (u8, u16, u32, u64);
    type Signed = (i8, i16, i32, i64);
    macro_rules! from {
        ($($ty:ty: $inputs:expr),*) => {$(
            each_agrees!($inputs, |x: $ty| -> (Unsigned, Signed, f32, f64) {
                [(
                    (x as u8, x as u16, x as u32, x as u64),
                    (x as i8, x as i16, x as i32, x as i64),
                    x as f32,
                    x as f64,
                )]
            });
        )*};
    }
    let floats = [0.0, -0.0, 0.9, -0.9, -1.0, 127.5, 128.0, -129.0, 255.9, 65536.0, 2147483647.5]
        .into_iter()
        .chain(
            [31, 32, 63, 64]
                .into_iter()
                .flat_map(|it| [1.0, -1.0].map(|sign| sign * 2f64.powi(it))),
        )
        .chain([1e300, f64::INFINITY, f64::NEG_INFINITY, f64::NAN])
        .collect::<Vec<_>>();
    from! {
        i8: [0, -1, i8::MIN, i8::MAX],
        u16: [0, 200, 40_000, u16::MAX],
        i32: [-1, 16_777_217, i32::MIN, i32::MAX],
        u32: [16_777_219, u32::MAX],
        i64: [-1, (1 << 53) + 1, (1 << 60) + (1 << 36) + 1, i64::MIN, i64::MAX],
        u64: [300, (1 << 63) + (1 << 39) + 1, u64::MAX],
        f32: floats.iter().map(|&it| it as f32),
        f64: floats.iter().copied()
    }
    each_agrees!([0, 1, 200], |x: u8| -> f64 {
        [
            f64::from(x),
            f32::from(x).into(),
            i64::from(x > 0) as f64,
            (x as f64) + (200 as u8) as f64,
            (!0 as u8) as f64,
            (-128 as i8) as f64,
            (0.1 as f32) as f64,
            b'a' as f64,
        ]
    });
}

#[scenario]
fn carries() {
    let words = [0, 1, 0xff, 0x8000_0001, 0x9e37_79b9_7f4a_7c15, u64::MAX];
    each_agrees!(super::compare::pairs(&words, &words), |(a, b): (u64, u64)| -> (u64, u64) {
        [
            a.carrying_mul(b, !a),
            a.carrying_mul(b, b),
            {
                let (low, high) = (a as u32).carrying_mul(b as u32, a as u32);
                (low.into(), high.into())
            },
            {
                let (low, high) = (a as u8).carrying_mul(b as u8, a as u8);
                (low.into(), high.into())
            },
            {
                let (sum, carry) = a.carrying_add(b, a != 1);
                (sum, carry.into())
            },
            {
                let (sum, carry) = (a as u16).carrying_add(b as u16, b != 1);
                (sum.into(), carry.into())
            },
        ]
    });
}
