//! `u128` and `i128`, on the edges of their ranges and of their halves.

use super::compare::pairs;
use omp_suite_macros::scenario;

fn edges() -> Vec<u128> {
    let powers = [0, 32, 63, 64, 96, 127].into_iter().flat_map(|it| [1 << it, (1 << it) - 1]);
    let mixed = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c834;
    // The last two are halfway between two floats, but for their lowest bit.
    let others = [
        3,
        100,
        !0,
        !6,
        mixed,
        mixed >> 40,
        mixed >> 64,
        (1 << 100) + (1 << 47) + 1,
        (1 << 100) + (1 << 76) + 1,
    ];
    powers.chain(others).collect()
}

macro_rules! shared {
    ($($name:ident: $ty:ty),*) => {$(
        #[scenario]
        fn $name() {
            let all: Vec<_> = edges().into_iter().map(|it| it as $ty).collect();
            each_agrees!(pairs(&all, &all), |(a, b): ($ty, $ty)| -> $ty {
                [
                    a + b, a - b, a * b, a / b, a % b, a & !b | a ^ b, a << b, a >> b,
                    a << (b as u32 % 128),
                    a >> (b as u8 % 128), (5u64 << b).into(), { let mut c = a; c /= 7; c ^= &b; c },
                    (a < b) as $ty + 2 * (a == b) as $ty, a.min(b), a.clamp(b, 100),
                    a.pow(b as u32 % 5), a.rem_euclid(b), a.div_euclid(b), a.abs_diff(b) as $ty,
                    [a, b].iter().sum(), a.wrapping_neg(), a.saturating_mul(b), a.saturating_sub(b),
                    a.checked_add(b).unwrap_or(9), a.checked_div(b).unwrap_or(9),
                    a.overflowing_mul(b).0,
                    a.rotate_left(b as u32), a.rotate_right(b as u32), a.midpoint(b),
                    a.unbounded_shl(b as u32), a.unbounded_shr(b as u32),
                ]
            });
            each_agrees!(all.clone(), |a: $ty| -> $ty {
                [
                    a.count_ones().into(), a.leading_zeros().into(), a.trailing_ones().into(),
                    a.ilog2().into(), a.ilog10().into(), a.checked_ilog2().unwrap_or(999).into(),
                    a.isqrt(), a.reverse_bits(), a.swap_bytes(), a.to_be(),
                    <$ty>::from_be_bytes(a.to_le_bytes()), a as i8 as $ty, a as u64 as $ty,
                    (a as f32).to_bits().into(), (a as f64).to_bits().into(),
                    (a as f32 * 1.5) as $ty, (a as f64 * -0.75) as $ty, (a as f64 / 0.0) as $ty,
                    match a { 0 => 1, 3..=0x1_0000_0000_0000_0000 => 2, <$ty>::MAX => 3, _ => 4 },
                    { assert!(a != 100, "{a} is {a:#x}"); <$ty>::MAX - 1 },
                ]
            });
        }
    )*};
}

shared!(unsigned: u128, signed: i128);

#[scenario]
fn methods_of_one_signedness() {
    each_agrees!(pairs(&edges(), &edges()), |(a, b): (u128, u128)| -> u128 {
        [
            a.div_ceil(b),
            a.is_power_of_two().into(),
            a.is_multiple_of(b).into(),
            a.next_power_of_two(),
            a.next_multiple_of(b),
            a.saturating_add_signed(b as i128),
            (a as i128).abs().cast_unsigned(),
            (a as i128).signum() as u128,
            (-(a as i128)) as u128,
            (a as i128).unsigned_abs(),
            (a as i128).saturating_sub_unsigned(b) as u128,
            (a as i128 > -170_141_183_460_469_231_731_687_303_715_884_105_728).into(),
        ]
    });
}

#[scenario]
fn ranges() {
    let starts = [0, 5, u128::from(u64::MAX) - 1, u128::MAX - 3];
    each_agrees!(pairs(&starts, &[0, 1, 3]), |(a, n): (u128, u128)| -> u128 {
        [
            (1..=30 + n).product(),
            (a..a + n).fold(1, |all, it| all << 1 ^ it),
            (a..=a + n).rev().fold(1, |all, it| all << 1 ^ it),
            (a + n..a).count() as u128,
            {
                let mut all = 0;
                for it in (a..a + n).rev().step_by(2) {
                    all ^= it
                }
                all
            },
            {
                let mut all = 0;
                for it in -2..n as i128 {
                    all += it
                }
                all as u128
            },
            (a..).take(n as usize + 1).last().unwrap_or(7),
            (0u8..9).zip(a..=a + n).map(|it| it.1).max().unwrap(),
            (a..a + n).contains(&5).into(),
            (..=a).contains(&5).into(),
            (a..=n).is_empty().into(),
        ]
    });
}
